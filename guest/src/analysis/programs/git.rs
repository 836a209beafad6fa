//! Git.

use super::{Args, Run, discards, files::patched, mention, transfers, wrappers};
use crate::analysis::posix::Interpreter;
use crate::model::address::Address;
use crate::model::effects::{Access, Cause, Rewrite, Transfer};
use crate::model::files::{Kind, PathSensitivity, Zone, fold, kinds, name};
use crate::model::operation::{Operation, Resource, Verb};
use crate::model::value::{Flow, HOLE, Value};
use crate::text::starts_with_any;

/// The last part of each setting whose value git runs.
#[rustfmt::skip]
const COMMAND_SETTINGS: &[&str] = &[
    "sshcommand", "pager", "editor", "fsmonitor", "askpass", "external", "textconv", "clean", "smudge", "process",
    "helper", "gitproxy", "command", "cmd", "driver", "program", "uploadpack", "receivepack",
];

/// Settings given for one run, with their keys in lower case.
type Settings = Vec<(String, Value)>;

pub fn run(shell: &mut Interpreter, run: &Run) -> Option<Value> {
    let is_git_command = |it: &&str| {
        matches!(*it, "reset" | "clean" | "checkout" | "restore" | "push" | "filter-branch")
            || it.starts_with("credential")
    };
    if let Some(command) = run.name.strip_prefix("git-").filter(is_git_command) {
        return Some(shell.run(&[&["git".into(), command.into()], run.args].concat(), run.input));
    }
    run.is(&["git", "hub"]).then(|| shell.isolated(|shell| with_options(shell, run)))
}

fn with_options(shell: &mut Interpreter, run: &Run) -> Value {
    let (options, rest) = Args::leading(
        run.args,
        &["-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env", "--attr-source", "--super-prefix"],
    );
    options.values(&["-C", "--work-tree"]).for_each(|folder| shell.change_folder(folder));
    let is_elsewhere = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"].iter().any(|name| shell.assigned(name).is_some());
    shell.effects.perils.is_unsure |= is_elsewhere || options.has(&["--git-dir", "--work-tree", "-c", "--config-env"]);
    let settings = settings(shell, &options);
    for (key, value) in &settings {
        if COMMAND_SETTINGS.contains(&kinds::extension(key)) {
            shell.subshell(&value.with(value.text.trim_start_matches('!')), run.input);
        }
    }
    let Some((command, args)) = rest.split_first() else {
        return run.output();
    };
    let alias = format!("alias.{}", command.text.to_ascii_lowercase());
    if let Some((_, text)) = settings.iter().rfind(|(key, _)| *key == alias) {
        // An alias may name another, so the others stay in force. It cannot replace a built-in command.
        let others = settings.iter().filter(|(key, _)| *key != alias);
        let others: Vec<Value> =
            others.flat_map(|(key, it)| ["-c".into(), it.with(format!("{key}={}", it.text))]).collect();
        let line = match text.text.strip_prefix('!') {
            Some(line) => text.with(line),
            None => text.with(format!("git {} {}", wrappers::quoted(&others).text, text.text)),
        };
        shell.set("GIT_CONFIG_COUNT", Vec::new());
        shell.subshell(&Value::join([&line, &wrappers::quoted(args)], " "), run.input);
    }
    shell.loses_track_if(!command.is_known(), Cause::Computed);
    shell.enter(&command.text);
    let run = Run { name: &command.text, args, input: run.input };
    if matches!(args, [only] if matches!(only.text.as_str(), "-h" | "--help")) {
        return run.output();
    }
    shell.does_if(
        run.is(&["commit", "push", "merge", "am", "rebase"]) && skips_checks(shell, &run, &settings),
        Verb::Bypass,
        Resource::Checks,
    );
    for (key, value) in &settings {
        let expires = run.is(&["gc", "maintenance"])
            && key.starts_with("gc.")
            && key.contains("expire")
            && matches!(value.text.as_str(), "now" | "all");
        let forces = run.name == "push"
            && key.starts_with("remote.")
            && (key.ends_with(".mirror") || value.text.starts_with('+'));
        shell.does_if(expires || forces, Verb::Delete, Resource::History);
    }
    subcommand(shell, &run)
}

fn settings(shell: &Interpreter, options: &Args) -> Settings {
    let split = |pair: &Value| pair.text.split_once('=').map(|(key, text)| (key.to_ascii_lowercase(), pair.with(text)));
    let mut settings: Settings = options.values(&["-c"]).filter_map(split).collect();
    settings.extend(
        options.values(&["--config-env"]).filter_map(split).map(|(key, name)| (key, shell.variable(&name.text))),
    );
    for place in 0..shell.variable("GIT_CONFIG_COUNT").text.parse().unwrap_or(0).min(64) {
        let key = shell.variable(&format!("GIT_CONFIG_KEY_{place}")).text.to_ascii_lowercase();
        settings.push((key, shell.variable(&format!("GIT_CONFIG_VALUE_{place}"))));
    }
    let packed = shell.variable("GIT_CONFIG_PARAMETERS");
    settings.extend(packed.text.split("' '").filter_map(|pair| split(&packed.with(pair.replace('\'', "")))));
    settings
}

fn skips_checks(shell: &Interpreter, run: &Run, settings: &Settings) -> bool {
    let args = run.parse(COMMIT_OPTIONS_WITH_VALUE);
    let is_off = |value: &Value| matches!(value.text.to_ascii_lowercase().as_str(), "false" | "0" | "no" | "off");
    args.has(&["--no-verify", "--no-verif", "--no-veri", "--no-gpg-sign"])
        || (run.name == "commit" && args.has(&["-n"]))
        || settings.iter().any(|(key, value)| key == "core.hookspath" || (key == "commit.gpgsign" && is_off(value)))
        || ["HUSKY", "LEFTHOOK"].iter().any(|variable| is_off(&shell.variable(variable)))
}

const COMMIT_OPTIONS_WITH_VALUE: &[&str] =
    &["-m", "-F", "-C", "-c", "-t", "--message", "--file", "--author", "--date", "--fixup", "--squash", "--trailer"];

fn subcommand(shell: &mut Interpreter, run: &Run) -> Value {
    let args = run.parse(match run.name {
        "checkout" | "switch" => &["-b", "-B", "-c", "-C", "--orphan", "--conflict", "--pathspec-from-file"],
        "restore" | "reset" => &["-s", "--source", "--conflict", "--pathspec-from-file"],
        "clean" => &["-e", "--exclude"],
        "commit" => COMMIT_OPTIONS_WITH_VALUE,
        "tag" | "stash" | "merge" | "notes" => &["-m", "-F", "--message", "--file"],
        "rebase" | "difftool" => &["-x", "--exec", "--extcmd"],
        "push" => &["-o", "--push-option", "--repo", "--receive-pack", "--exec", "--recurse-submodules"],
        "clone" | "fetch" | "pull" | "ls-remote" => {
            &["-b", "-o", "-c", "-j", "--branch", "--depth", "--origin", "--filter", "--upload-pack", "--config"]
        }
        "config" => &["-f", "--file", "--type"],
        "grep" => &["-e", "-O"],
        "log" | "show" | "diff" => &["-S", "-G", "-e", "-n", "--grep", "--author"],
        _ => &[],
    });
    if run.is(&["reset", "checkout", "switch", "restore", "clean", "push"]) && args.has(&["-h", "--help"]) {
        return run.output();
    }
    let action = args.word(0);
    let is_dry = args.has_abbreviated(&["-n", "--dry-run"]) && !args.has(&["--no-dry-run"]);
    for command in
        args.values(&["-x", "-O", "--open-files-in-pager", "--exec", "--extcmd", "--upload-pack", "--receive-pack"])
    {
        shell.subshell(command, run.input);
    }
    shell.touch_all(Access::Write, args.values(&["--output"]));
    let is_discard = discards::follow(shell, run, &args);
    discards::note_aftermath(shell, run, &args);
    match run.name {
        _ if is_discard => {}
        "submodule" | "bisect" if matches!(action, "foreach" | "run") => {
            let start = run.args.iter().position(|arg| arg.text == action).map_or(0, |place| place + 1);
            return match Args::leading(&run.args[start..], &[]).1 {
                [line] => shell.subshell(line, run.input),
                words => shell.run(words, run.input),
            };
        }
        "filter-branch" | "filter-repo" => {
            shell.does_if(!args.has(&["--analyze", "--dry-run"]), Verb::Delete, Resource::History)
        }
        "reflog" => {
            shell.does_if(matches!(action, "expire" | "delete" | "drop") && !is_dry, Verb::Delete, Resource::History)
        }
        "gc" => shell.does_if(
            run.args.iter().any(|arg| arg.text.ends_with("=now") || arg.text.ends_with("=all")),
            Verb::Delete,
            Resource::History,
        ),
        "prune" => shell.does_if(!is_dry, Verb::Delete, Resource::History),
        "update-ref" if args.has(&["--stdin"]) => {
            shell.does_if(run.input.text.contains("delete"), Verb::Delete, Resource::History)
        }
        "update-ref" if action == "HEAD" && args.has(&["-d"]) => shell.does(Verb::Delete, Resource::History),
        "update-ref" if args.has(&["-d"]) || action.starts_with("refs/heads/") => {
            rewrite(shell, Rewrite::Local, action)
        }
        "mv" => return shell.run(&[&["mv".into()], run.args].concat(), run.input),
        "apply" | "am" if !args.has(&["--check", "--stat"]) => patched(shell, run.input),
        "config" => configure(shell, &args),
        "remote" if matches!(action, "add" | "set-url") => {
            let url = args.operands.last().and_then(|url| remote(url));
            shell.does_if(url.is_some_and(|url| !is_trusted(&url)), Verb::Change, Resource::ToolSetting);
        }
        "push" | "send-pack" if is_dry => run.download(shell),
        "push" | "send-pack" => push(shell, run, &args),
        "clone" | "fetch" | "pull" | "ls-remote" => fetch(shell, run, &args),
        _ if run.name.starts_with("credential") && matches!(action, "fill" | "get") => {
            return Value::unknown(if is_made_up(run.input) { Flow::NONE } else { Flow::TOKEN });
        }
        "rev-parse"
            if args.has(&["--show-toplevel"]) && fold(shell.folder()).starts_with(&fold(&shell.effects.site.root)) =>
        {
            return shell.effects.site.root.as_str().into();
        }
        "rev-parse" if args.has(&["--git-dir", "--git-common-dir", "--absolute-git-dir"]) => {
            return format!("{}/.git", shell.effects.site.root).into();
        }
        "ls-files" if args.operands.is_empty() && !args.has(&["-d", "-m", "--deleted", "--modified"]) => {
            return Value::pattern("*");
        }
        "commit" | "tag" | "notes" => _ = shell.read_all(args.values(&["-F", "--file"]), run.input),
        "add" | "show" | "diff" | "log" | "cat-file" | "blame" | "grep" | "archive" | "hash-object" => {
            return show(shell, run, &args);
        }
        // Only a reset takes this option, so the name is an alias for one.
        _ if args.has(&["--hard"]) => discards::sweep(shell),
        _ => {}
    }
    Value::unknown(Flow::NONE)
}

fn is_scratch(shell: &mut Interpreter, path: Option<&Value>) -> bool {
    path.is_some_and(|path| matches!(shell.effects.site.zone(&fold(&shell.absolute(path))), Zone::Scratch(_)))
}

fn show(shell: &mut Interpreter, run: &Run, args: &Args) -> Value {
    let shows_content = !args.has(&["--stat", "--name-only", "--name-status", "--quiet"])
        && (run.name != "log" || args.has(&["-p", "--patch"]));
    let skipped = usize::from(run.name == "grep" && !args.has(&["-e"]));
    let paths = args.from(skipped).filter(|path| shows_content && !starts_with_any(&path.text, &[":!", ":^", ":("]));
    let mut flow = Flow::FILE;
    for path in paths.map(|path| path.with(path.text.rsplit(':').next().unwrap_or_default())) {
        // Git only reads what it is given here, so settings are safe with it.
        if !kinds::is_guard_setting(shell.effects.site, &fold(&shell.absolute(&path))) {
            let (site, absolute) = (shell.effects.site, shell.absolute(&path));
            // A policy may guard any path. An operand that is no file is a revision.
            if !matches!(run.name, "add" | "hash-object")
                && kinds::secrecy(site, &fold(&absolute)) == PathSensitivity::None
                && site.kind(&absolute) != Kind::Missing
            {
                shell.touch(Access::Mention, &path);
            }
            flow |= mention(shell, &[path]);
        }
    }
    Value::unknown(flow)
}

#[rustfmt::skip]
const WEIGHTY_SETTINGS: &[&str] = &[
    "hookspath", "insteadof", "pushinsteadof", "url", "pushurl", "proxy", "sslverify", "gpgsign", "templatedir",
    "requireforce",
];

fn configure(shell: &mut Interpreter, args: &Args) {
    let start = usize::from(matches!(args.word(0), "set" | "unset"));
    let key = args.word(start).to_ascii_lowercase();
    let writes = start == 1
        || args.operands.len() > 1
        || args.has(&["--unset", "--unset-all", "--remove-section", "-e", "--edit"]);
    if !writes || args.has(&["--get", "--get-all", "--get-regexp"]) {
        shell.touch_all(Access::Read, args.values(&["-f", "--file"]));
        return;
    }
    shell.touch_all(Access::Write, args.values(&["-f", "--file"]));
    let is_weighty = COMMAND_SETTINGS.contains(&kinds::extension(&key))
        || WEIGHTY_SETTINGS.contains(&kinds::extension(&key))
        || starts_with_any(&key, &["alias.", "include"]);
    // As `git remote set-url` does.
    let is_plain_remote = key.starts_with("remote.")
        && matches!(kinds::extension(&key), "url" | "pushurl")
        && args.from(start + 1).next().is_none_or(|url| remote(url).is_some_and(|url| is_trusted(&url)));
    let lasts = args.has(&["--global", "--system"]) || !is_scratch(shell, Some(&".".into()));
    shell.does_if(is_weighty && !is_plain_remote && lasts, Verb::Change, Resource::ToolSetting);
}

fn is_trusted(url: &Value) -> bool {
    Address::parse(&url.text).is_some_and(|to| to.is_trusted() || to.host == "localhost")
}

/// Whether `git credential` is asked about a host for which nobody has a real one.
fn is_made_up(request: &Value) -> bool {
    let host = request.text.lines().find_map(|line| line.strip_prefix("host=")).unwrap_or_default();
    let host = host.split(':').next().unwrap_or_default();
    !request.text.contains("url=")
        && (host == "example.com" || matches!(kinds::extension(host), "invalid" | "test" | "example"))
}

/// The address of a remote that is written out, rather than named or local.
fn remote(operand: &Value) -> Option<Value> {
    let host = transfers::remote_host(operand).filter(|_| !operand.text.starts_with("file:"))?;
    Some(host.with(host.text.replacen("://git@", "://", 1)))
}

fn fetch(shell: &mut Interpreter, run: &Run, args: &Args) {
    let source = args.from(0).next();
    if let Some(command) = args.word(0).strip_prefix("ext::") {
        shell.subshell(&command.replace("% ", " ").into(), run.input);
    }
    let Some(url) = source.and_then(remote) else {
        if run.name != "clone" {
            run.download(shell);
        }
        return;
    };
    shell.effects.send(Transfer::Fetch, &url, run.flow());
    if run.name == "clone" {
        let folder = args.from(1).next().cloned().unwrap_or_else(|| name(args.word(0)).trim_end_matches(".git").into());
        shell.write(&folder, Value::unknown(Flow::NETWORK), false);
    }
}

fn push(shell: &mut Interpreter, run: &Run, args: &Args) {
    match args.from(0).next().and_then(remote) {
        Some(url) => _ = shell.effects.send(Transfer::Upload, &url, run.flow()),
        None => run.contact(shell, Flow::NONE),
    }
    // A push to such a remote is how its host is told to deploy.
    if matches!(args.word(0), "heroku" | "dokku" | "prod" | "production" | "live") {
        let operation = shell.operation(Verb::Deploy, Resource::Service);
        shell.effects.operate(Operation { context: Some("production".to_owned()), ..operation });
    }
    let is_forced = args.has_abbreviated(&["-f", "-d", "--force", "--delete", "--mirror", "--prune"]);
    let is_leased = args.options().any(|(option, _)| option.starts_with("--force-w"));
    let how = if is_forced { Some(Rewrite::Forced) } else { is_leased.then_some(Rewrite::Leased) };
    match how.filter(|_| args.operands.len() < 2) {
        Some(Rewrite::Leased) if !args.has(&["--tags"]) => lease_current_branch(shell),
        Some(how) => shell.effects.rewritten_branches.push((how, None)),
        None => {}
    }
    for refspec in args.from(1) {
        if let Some(how) = refspec.text.starts_with(['+', ':']).then_some(Rewrite::Forced).or(how) {
            match (how, refspec.text.rsplit([':', '+']).next().unwrap_or_default()) {
                (Rewrite::Leased, "HEAD" | "@") => lease_current_branch(shell),
                (_, branch) => rewrite(shell, how, branch),
            }
        }
    }
}

fn lease_current_branch(shell: &mut Interpreter) {
    let (site, folder) = (shell.effects.site, shell.folder());
    let work = site.disk.work().filter(|_| site.kind(folder) == Kind::Directory);
    let branch = work.and_then(|work| shell.effects.perils.head.clone().or_else(|| work.current_branch(folder)));
    rewrite(shell, Rewrite::Leased, branch.as_deref().unwrap_or("HEAD"));
}

pub fn rewrite(shell: &mut Interpreter, how: Rewrite, reference: &str) {
    let branch = reference.trim_start_matches("refs/").trim_start_matches("heads/").to_lowercase();
    let is_named = !branch.contains(['*', HOLE]) && !matches!(branch.as_str(), "head" | "@");
    shell.effects.rewritten_branches.push((how, is_named.then_some(branch)));
}
