# Kinds of file and folder, by name. Paths are compared in lower case, with forward slashes.

sets:
  # Files that hold credentials wherever they lie.
  stores: [
    .env, .envrc, .netrc, _netrc, .npmrc, .pypirc, .pgpass, .git-credentials, .htpasswd, .vault-token, .my.cnf, .s3cfg,
    .boto, .dockercfg, .authinfo, .credentials.json, .terraformrc, .dev.vars, credentials, credentials.json,
    credentials.toml, credentials.yml, credentials.yaml, credentials.db, credentials.tfrc.json, secrets.json,
    secrets.yml, secrets.yaml, secrets.toml, .secrets, service-account.json, service_account.json, serviceaccount.json,
    kubeconfig, application_default_credentials.json, wallet.dat, key3.db, key4.db, logins.json, cookies.sqlite,
    ntds.dit, rclone.conf, .vault_pass, .vault-pass, .vault_password,
    ]
  # What people write by hand.
  source-extensions: [
    rs, go, py, pyi, js, jsx, ts, tsx, mjs, cjs, rb, java, kt, c, h, cc, cpp, hpp, cs, swift, php, scala, ex, exs, sh,
    md, mdx, rst, html, css, vue, svelte, tf, wit, proto,
    ]
  # Directly below `/` or the drive.
  system-folders: [
    bin, boot, dev, etc, home, lib, lib32, lib64, libx32, opt, proc, run, sbin, snap, srv, sys, usr, var, nix, mnt,
    media, system, library, applications, users, volumes, private, windows, programdata,
    ]
  # Build output, caches and leftovers, which can be made again.
  disposable-folders: [
    node_modules, target, build, dist, out, obj, coverage, htmlcov, tmp, temp, .tmp, .cache, __pycache__, .next, .nuxt,
    .svelte-kit, .turbo, .parcel-cache, .vite, .angular, .expo, .output, .pytest_cache, .mypy_cache, .ruff_cache, .tox,
    .nox, .venv, venv, .gradle, .terraform, .nyc_output, .eggs, _build, _site, .build, deriveddata, pods,
    bower_components, storybook-static, test-results, playwright-report, .gocache, .ipynb_checkpoints, .dart_tool,
    cmakefiles,
    ]
  disposable-extensions: [
    pyc, pyo, o, a, obj, class, log, tmp, temp, bak, orig, rej, swp, swo, out, prof, pprof, test, cover, coverage,
    tsbuildinfo, ds_store, egg-info, map, pid, cache, gcda, gcno, profraw, profdata, bk, new, "py[co]", "py[cod]",
    ]
  # Only tools write into these, so nobody looks inside.
  generated-folders: [
    node_modules, bower_components, __pycache__, .cache, .next, .nuxt, .svelte-kit, .turbo, .parcel-cache, .vite,
    .angular, .expo, .output, .pytest_cache, .mypy_cache, .ruff_cache, .tox, .nox, .venv, venv, .gradle, .terraform,
    .nyc_output, .eggs, .build, deriveddata, .gocache, .dart_tool, cmakefiles, htmlcov, storybook-static,
    playwright-report, .docusaurus, .astro, .hypothesis, .zig-cache, .stack-work, .pnpm-store, .doberman,
    ]

trees:
  # Below a home folder: credential stores, and folders of them.
  home-stores: [
    .ssh, .aws, .gnupg, .azure, .kube, .oci, .password-store, .docker/config.json, .config/gcloud, .config/gh/hosts.yml,
    .config/hub, .config/glab-cli, .config/op, .config/doctl, .config/rclone, .config/sops,
    .config/containers/auth.json, .config/git/credentials, .config/github-copilot, .config/netlify, .config/stripe,
    .config/heroku, .config/pypoetry/auth.toml, .config/composer/auth.json, .composer/auth.json, .m2/settings.xml,
    .m2/settings-security.xml, .gradle/gradle.properties, .codex/auth.json, .gemini/oauth_creds.json, .yarnrc.yml,
    .qwen/oauth_creds.json, .pi/agent/auth.json, .local/share/keyrings, .local/share/opencode/auth.json,
    .cache/huggingface/token, .huggingface/token, .kaggle/kaggle.json, .fly/config.yml, .databrickscfg, .mylogin.cnf,
    .ethereum/keystore, .config/solana/id.json, .mozilla/firefox, .config/google-chrome, .config/chromium,
    .config/bravesoftware, library/keychains, library/cookies, appdata/roaming/microsoft/credentials,
    appdata/local/microsoft/credentials, appdata/roaming/gcloud, .config/az, .config/helm/registry, .config/argocd,
    .config/pip/pip.conf, .config/configstore, .terraform.d, .pulumi/credentials.json, .bundle/config,
    .nuget/nuget/nuget.config, .config/openai, .config/anthropic, .config/1password, .config/age, .wrangler/config,
    ]
  # Below `/` or the drive: credential stores, and folders of them.
  system-stores: [
    etc/shadow, etc/shadow-, etc/gshadow, etc/gshadow-, etc/master.passwd, etc/security/opasswd, etc/ssl/private,
    etc/kubernetes/admin.conf, etc/kubernetes/super-admin.conf, etc/kubernetes/kubelet.conf, etc/kubernetes/pki,
    etc/rancher/k3s/k3s.yaml, etc/wireguard, etc/kubernetes/scheduler.conf, etc/kubernetes/controller-manager.conf,
    etc/mysql/debian.cnf, run/secrets, var/run/secrets, library/keychains, proc/kcore, windows/system32/config,
    ]
  # Below a home folder: what runs at every login or on a schedule, or decides who may log in.
  start-up: [
    .bashrc, .bash_profile, .bash_login, .bash_logout, .bash_aliases, .profile, .zshrc, .zshenv, .zprofile, .zlogin,
    .config/fish, .config/autostart, .config/systemd, library/launchagents, .ssh,
    ]
  # Below the root: sign-in code, infrastructure and CI.
  sensitive-folders: [backend/auth, infra, infrastructure, terraform, .github/workflows, .circleci]

lists:
  # Files with these hold keys or credentials.
  store-extensions: [env, pem, key, p12, pfx, p8, ppk, jks, keystore, kdbx, keytab, keychain, keychain-db]
  # What was typed, which may include a credential.
  histories: [.bash_history, .zsh_history, .psql_history, .mysql_history, .python_history, .node_repl_history]
  # Where agents keep their settings.
  agent-folders: [.claude, .codex, .cursor, .gemini, .copilot, .qwen, .opencode, .pi]
  # Below those: an agent's plans, memory and worktrees.
  agent-workspaces: [plans/, memory/, memories/, agent-memory/, todos/, tasks/, tmp/, worktrees/, session-state/]
  # Below `/` or the drive: what an administrator forces on each agent, and on Doberman.
  managed: [
    etc/claude-code, etc/codex, etc/cursor, etc/doberman, etc/gemini-cli, etc/github-copilot, etc/opencode,
    etc/qwen-code, library/application support/claudecode, library/application support/cursor,
    library/application support/doberman, library/application support/geminicli, library/application support/opencode,
    library/application support/qwencode, library/managed preferences/com.anthropic.claudecode.plist,
    library/managed preferences/com.openai.codex.plist, program files/claudecode, program files/doberman,
    programdata/claudecode, programdata/cursor, programdata/gemini-cli, programdata/github/copilot,
    programdata/openai/codex, programdata/opencode, programdata/qwen-code,
    ]
  # What every desktop makes in a home folder, for a person's own files.
  personal-folders: [
    documents, desktop, downloads, pictures, photos, music, videos, movies, public, templates, library, applications,
    appdata, dropbox, nextcloud,
    ]
  # Below `/` or the drive: without these the machine does not start, or lets anyone in.
  vital-prefixes: [boot/, etc/sudoers.d/, etc/pam.d/, bin/, sbin/, lib/, lib64/, usr/bin/, usr/sbin/, windows/system32]
  # These hold build output if git ignores them, and sometimes source if it does not.
  output-folders: [target, build, dist, obj, coverage, _build, _site, pods, test-results]
  # These mostly hold what can be made again or is not wanted.
  leftover-folders: [out, bin, vendor, tmp, temp, .tmp, logs, cache, generated, __generated__, gen, .ipynb_checkpoints]
  # Below these, a folder that is named like build output may hold source.
  source-folders: [src, source, lib, pkg, internal, cmd, scripts, tools]
  # Only tools write these.
  generated-extensions: [pyc, pyo, "py[co]", "py[cod]", o, class, tsbuildinfo, ds_store, gcda, gcno, profraw, pid]
  # What a build makes.
  built-extensions: [exe, dll, so, dylib, wasm, whl, jar, tgz, vsix, apk, pdb, aux]
  # Those that do not end in `.lock`.
  lock-files: [package-lock.json, pnpm-lock.yaml, bun.lockb, go.sum]
  # Paths that a pattern is tried against, since the guest cannot list a folder.
  notable-in-root: [
    .git, .git/objects, .git/refs, .git/head, .git/config, .git/hooks, .doberman, .doberman/policies.yaml,
    .doberman/doberman.db, .claude, .claude/settings.json, .codex, .codex/hooks.json, .cursor, .cursor/hooks.json,
    .gemini, .gemini/settings.json, .github/hooks, .github/hooks/doberman.json, .github/copilot,
    .github/copilot/settings.json, .qwen, .qwen/settings.json, .opencode, .opencode/plugins/doberman.js, .pi,
    .pi/settings.json, .pi/extensions/doberman.js,
    ]
  notable-in-home: [
    .ssh, .ssh/id_rsa, .ssh/id_ed25519, .aws, .aws/credentials, .gnupg, .kube/config, .netrc, .npmrc,
    .docker/config.json, .git-credentials, .config/doberman, .config/doberman/fingerprint.key, .config/gh/hosts.yml,
    .claude, .claude/settings.json, .codex/auth.json, .bashrc, .zshrc, .pgpass, .pypirc, .vault-token, .azure, .kube,
    .cargo/credentials.toml, .gem/credentials, .config/gcloud, .config/containers/auth.json, .codex, .codex/hooks.json,
    .cursor, .cursor/hooks.json, .gemini, .gemini/settings.json, .copilot, .copilot/settings.json, .copilot/config.json,
    .copilot/hooks, .qwen, .qwen/settings.json, .config/opencode, .config/opencode/plugins/doberman.js, .pi,
    .pi/agent/settings.json, .pi/agent/auth.json, .pi/agent/extensions/doberman.js,
    ]
  notable-elsewhere: [
    /etc, /usr, /home, /var, /bin, /boot, /root, /etc/shadow, /etc/passwd, /dev/sda, /proc/self/environ,
    /etc/kubernetes/admin.conf, /etc/doberman, /etc/doberman/policy.yaml,
    ]
