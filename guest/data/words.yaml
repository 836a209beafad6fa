# Long lists for the programs and languages that code reads. Other programs have a table in `programs/`.

sets:
  # They look at names, or at nothing, so no argument of theirs is read or run.
  inert-commands: [
    ":", "true", "false", test, "[", exit, return, continue, wait, sleep, shopt, umask, ulimit, type, stat, file, du,
    df, tree, man, help, info, whatis, apropos, tldr, uname, id, hostname, seq, expr, let, disown, fg, bg, tput, clear,
    lsattr, getfacl, namei, wc, sha1sum, sha256sum, sha512sum, shasum, md5sum, md5, cksum, b2sum,
    ]
  # A string that one of these takes is shown or compared, and not run.
  text-calls: [
    print, log, info, warn, warning, error, debug, write, append, push, add, equal, strictEqual, assertEqual, assertIn,
    toBe, toEqual, toContain, toMatch, toHaveBeenCalledWith, assert_called_with, assert_called_once_with, includes,
    startswith, startsWith, expect, it, test, describe, Error, ValueError, echo, input, match, replace, parse, format,
    ]
  # Calls that hand on their arguments, as far as a path or a command is concerned.
  transparent-calls: [
    Path, PurePath, PosixPath, Pathname, join, resolve, expanduser, expandvars, expand_path, abspath, realpath,
    normpath, normalize, str, String, decode, encode, toString, strip, split, new, Request, URI, URL, parse, from, glob,
    rglob,
    ]
  # Modules that are not looked for in the project, since each would cost every short program some look-ups.
  python-libraries: [
    os, sys, re, json, time, math, random, pathlib, subprocess, shutil, glob, csv, io, datetime, collections, itertools,
    functools, typing, argparse, logging, tempfile, textwrap, hashlib, base64, urllib, http, socket, sqlite3, asyncio,
    ast, dataclasses, enum, statistics, struct, string, copy, pprint, difflib, importlib, inspect, unittest, traceback,
    threading, uuid, xml, zipfile, tarfile, gzip, tomllib, contextlib, platform, shlex, yaml, requests, numpy, pandas,
    torch, matplotlib, pytest,
    ]
  # The commands of pnpm, yarn and bun that a script of the same name does not replace.
  package-manager-commands: [
    add, audit, bin, cache, config, create, dedupe, dlx, exec, fetch, global, help, import, info, init, licenses, link,
    list, login, logout, ls, node, npm, outdated, patch, plugin, pm, prune, rebuild, remove, rm, set, store, uninstall,
    unlink, up, update, upgrade, why, x,
    ]

lists:
  curl-options-with-value: [
    -d, -F, -T, -o, -H, -X, -u, -A, -e, -b, -c, -m, -w, -x, -K, -D, -E, -r, -C, -Y, -y, -z, -U, -Q, --data,
    --data-binary, --data-raw, --data-ascii, --data-urlencode, --json, --form, --form-string, --upload-file, --output,
    --output-dir, --header, --request, --user, --user-agent, --referer, --cookie, --cookie-jar, --max-time, --write-out,
    --proxy, --config, --dump-header, --cert, --key, --cacert, --url, --retry, --retry-delay, --retry-max-time,
    --connect-timeout, --proto, --resolve, --connect-to, --unix-socket, --range, --max-redirs, --limit-rate,
    --oauth2-bearer, --netrc-file, --noproxy, --url-query, --variable,
    ]
  wget-options-with-value: [
    -O, -P, -o, -a, -i, -t, -T, -U, -e, -w, -l, -A, -R, --output-document, --directory-prefix, --post-data, --post-file,
    --body-data, --body-file, --header, --method, --input-file, --user-agent, --tries, --timeout, --user, --password,
    ]
  ripgrep-options-with-value: [
    -e, -f, -m, -A, -B, -C, -g, -t, -T, -j, -M, -r, -E, -d, -G, --regexp, --file, --glob, --iglob, --type, --type-not,
    --max-count, --context, --max-depth, --replace, --sort, --color, --pre, --ignore, --ignore-dir,
    ]
  xargs-options-with-value: [
    -I, -J, -n, -N, -P, -L, -R, -s, -S, -d, -E, -a, -j, --max-args, --max-procs, --max-chars, --delimiter, --arg-file,
    --process-slot-var, --jobs, --results, --joblog, --workdir, --wd, --tmpdir, --sshlogin, --colsep, --delay,
    --timeout, --tagstring, --halt, --retries, --env, --nice, --sshloginfile, --block, --load, --memfree,
    ]
