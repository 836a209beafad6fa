//! Programs that create, copy, move, pack and delete files.

use super::{Args, Run, outputs, transfers};
use crate::analysis::posix::Interpreter;
use crate::model::effects::{Access, Cause};
use crate::model::files::perils::{Peril, Source};
use crate::model::files::{Kind, extent, kinds, name};
use crate::model::operation::{Resource, Verb};
use crate::model::value::{Flow, Value};
use crate::syntax::patch::Patch;

const MOST_SPARED: usize = 64;

pub fn run(shell: &mut Interpreter, run: &Run) -> Option<Value> {
    match run.name {
        "rm" | "unlink" | "safe-rm" => {
            let args = run.parse(&[]);
            let is_recursive = args.has_abbreviated(&["-r", "-R", "--recursive"]);
            if !args.has(&["--help", "--version"]) {
                shell.touch_all(if is_recursive { Access::DeleteTree } else { Access::Delete }, args.from(0));
            }
        }
        "rimraf" | "premove" | "del-cli" | "rmrf" | "rm-rf" => remove_trees(shell, run),
        "trash" | "trash-put" | "trash-cli" => shell.sparing(|shell| remove_trees(shell, run)),
        "shred" | "srm" | "wipe" => {
            shell.does(Verb::Erase, Resource::File);
            shell.touch_all(Access::DeleteTree, run.parse(&["-n", "-s", "--iterations", "--size"]).from(0));
        }
        // With this switch it is cmd's.
        "rmdir" if run.has_arg(&["/s", "/S", "//s", "//S"]) => return None,
        // These two can lose no data.
        "mkdir" | "rmdir" => {
            super::mention(shell, run.args);
            run.parse(&["-m", "--mode"]).from(0).for_each(|path| shell.note_folder(path, run.name == "mkdir"));
        }
        "mkfifo" | "mknod" => run.parse(&["-m"]).from(0).for_each(|path| {
            shell.remember(path, Value::unknown(Flow::NONE), true);
            // Its reader may come first in the line, and meet the writer's data only on another reading.
            shell.doubt();
        }),
        "touch" | "fallocate" => {
            let args = run.parse(&["-d", "-t", "-r", "-l", "-o", "--date", "--reference"]);
            shell.sparing(|shell| shell.touch_all(Access::Write, args.from(0)));
        }
        "truncate" => {
            // Emptying a file loses as much as deleting it.
            let args = run.parse(&["-s", "-r", "--size", "--reference"]);
            shell.touch_all(Access::Write, args.from(0));
            shell.touch_all(
                Access::Delete,
                args.from(0).filter(|path| path.is_pattern || kinds::is_database(&path.text)),
            );
        }
        "cp" | "mv" | "install" | "ln" | "link" | "ditto" => copy(shell, run),
        "rsync" => return Some(rsync(shell, run)),
        "dd" => {
            let operand =
                |key| run.args.iter().filter_map(|arg| Some(arg.with(arg.text.strip_prefix(key)?))).collect::<Vec<_>>();
            let content = shell.read_all(&operand("if="), run.input);
            let Some(path) = operand("of=").pop() else { return Some(content) };
            shell.write(&path, content, false);
        }
        "chmod" | "chown" | "chgrp" | "chattr" | "setfacl" | "chflags" => permit(shell, run),
        "vi" | "vim" | "nvim" | "nano" | "emacs" | "ed" | "ex" | "pico" | "sudoedit" | "dos2unix" | "unix2dos" => {
            let args = run.parse(&["-c", "-u", "-S", "--cmd", "--eval"]);
            for command in args.values(&["-c", "--cmd"]).chain(args.from(0).filter(|it| it.text.starts_with('+'))) {
                if let Some(line) =
                    command.text.trim_start_matches([':', '+']).trim_start_matches("silent ").strip_prefix('!')
                {
                    shell.subshell(&command.with(line), run.input);
                }
            }
            shell.touch_all(Access::Write, args.from(0).filter(|it| !it.text.starts_with('+')));
        }
        "patch" => {
            let args = run.parse(&["-p", "-i", "-o", "-d", "-r", "--input", "--output"]);
            shell.touch_all(Access::Write, args.from(0).take(1).chain(args.values(&["-o", "--output"])));
            patched(shell, run.input);
            if args.has(&["-R", "--reverse"]) {
                outputs::risks(shell, &".".into());
            }
        }
        "apply_patch" | "applypatch" => patched(shell, run.args.first().unwrap_or(run.input)),
        "tar" | "bsdtar" => return Some(tar(shell, run)),
        "zip" | "7z" | "7za" | "rar" | "jar" => {
            let end = run.args.iter().position(|arg| arg.text == "-x").unwrap_or(run.args.len());
            let args = Args::parse(&run.args[..end], &["-P", "-b"]);
            let start = usize::from(run.name != "zip");
            if run.name == "zip" || args.word(0).starts_with(['a', 'c', 'u']) {
                let flow = shell.touch_all(Access::ReadTree, args.from(start + 1));
                if args.has(&["-m", "--move"]) && run.name == "zip" {
                    shell.sparing(|shell| shell.touch_all(Access::DeleteTree, args.from(1)));
                }
                return Some(emit(shell, args.from(start).next(), Value::unknown(flow)));
            }
        }
        "cpio" | "pax" if run.has_arg(&["-o", "-ov", "-w", "-p", "-pd", "-pdm", "--create"]) => {
            return Some(Value::unknown(shell.touch_all(Access::ReadTree, &run.input.lines().collect::<Vec<_>>())));
        }
        "unzip" => {
            let args = run.parse(&["-d", "-P", "-x"]);
            let content = shell.read_all(args.from(0).take(1), run.input);
            if !args.has(&["-l", "-t", "-p", "-Z"]) {
                unpack(shell, args.value(&["-d"]), content.flow, args.has(&["-o"]));
            }
            return Some(Value::unknown(content.flow));
        }
        "gzip" | "gunzip" | "bzip2" | "bunzip2" | "xz" | "unxz" | "zstd" | "lz4" | "pigz" | "brotli" => {
            let args = run.parse(&["-o", "-S"]);
            let content = Value::unknown(shell.read_all(args.from(0), run.input).flow);
            if !args.has(&["-c", "-l", "-t", "--stdout"]) {
                for path in args.from(0) {
                    shell.sparing(|shell| shell.touch(Access::Write, path));
                    let packed = ["gz", "bz2", "xz", "zst"].map(|ending| format!("{}.{ending}", path.text));
                    let unpacked = path.text.rsplit_once('.').map(|(stem, _)| stem.to_owned());
                    for made in packed.into_iter().chain(unpacked).filter(|_| content.flow != Flow::FILE) {
                        shell.remember(&path.with(made), content.clone(), false);
                    }
                }
            }
            return Some(content);
        }
        _ => return None,
    }
    Some(Value::default())
}

/// Writes `content` to `path`, or returns it as output if there is none.
pub fn emit(shell: &mut Interpreter, path: Option<&Value>, content: Value) -> Value {
    match path.filter(|path| !matches!(&*path.text, "-" | "/dev/stdout")) {
        Some(path) => shell.write(path, content, false),
        None => return content,
    }
    Value::default()
}

/// These work alike on every system, so they expand their own globs.
fn remove_trees(shell: &mut Interpreter, run: &Run) {
    let args = run.parse(&["--cwd", "--impl", "--max-retries", "--retry-delay", "--tmp"]);
    if args.has(&["-h", "--help", "--version"]) || args.is_dry_run() {
        return;
    }
    // Beside a `!`, a glob no longer says what goes.
    let spares_some = args.from(0).any(|path| path.text.starts_with('!'));
    shell.isolated(|shell| {
        args.values(&["--cwd"]).for_each(|folder| shell.change_folder(folder));
        for path in args.from(0).filter(|path| !path.text.starts_with('!')) {
            let is_quoted_glob = !path.is_pattern && path.text.contains('*');
            match path.text.split_once("**/") {
                _ if spares_some && is_quoted_glob => {
                    outputs::risks(shell, &Value { is_pattern: true, ..path.clone() })
                }
                Some((folder, name)) if is_quoted_glob && !name.contains('/') => {
                    // It enters no hidden folder.
                    let start = Value::pattern(format!("{folder}*"));
                    shell.run(&["find".into(), start, "-name".into(), name.into(), "-delete".into()], run.input);
                    shell.touch(Access::DeleteTree, &Value::pattern(format!("{folder}{name}")));
                }
                _ => {
                    shell.touch(
                        Access::DeleteTree,
                        &Value { is_pattern: path.is_pattern || is_quoted_glob, ..path.clone() },
                    );
                }
            }
        }
    });
}

fn copy(shell: &mut Interpreter, run: &Run) {
    let args = run.parse(if run.name == "install" {
        &["-t", "-m", "-o", "-g", "--target-directory"]
    } else {
        &["-t", "-S", "--target-directory", "--suffix"]
    });
    let mut sources = args.operands.clone();
    let here = Value::from(".");
    let only_links = run.name == "ln" && sources.len() == 1;
    let Some(target) =
        args.value(&["-t", "--target-directory"]).or_else(|| if only_links { Some(&here) } else { sources.pop() })
    else {
        return;
    };
    let is_tree = run.is(&["mv", "ditto", "ln"]) || args.has(&["-r", "-R", "-a", "--recursive", "--archive"]);
    let stated_folder = match () {
        () if args.has(&["-T", "--no-target-directory"]) => Some(false),
        () if args.has(&["-t", "--target-directory"]) || sources.len() > 1 || spells_folder(target) => Some(true),
        () => None,
    };
    // `ln` replaces a link, and never writes through it. Without `-n` it enters one that leads to a folder.
    let relinks =
        |shell: &mut Interpreter, path: &Value| run.name == "ln" && !spells_folder(path) && shell.is_link(path);
    let stops_at_link = args.has(&["-n", "-h", "--no-dereference"]) && relinks(shell, target);
    let is_folder = stated_folder.unwrap_or_else(|| !stops_at_link && names_folder(shell, target));
    let keeps_old = args.has(&["-n", "--no-clobber"]);
    let is_beside = args.has(&["-s", "--symbolic"]) && !args.has(&["-r", "--relative"]);
    // A link is only put in a file's place by force.
    let replaces =
        !keeps_old && !args.has(&["-b", "--backup"]) && (!run.is(&["ln", "link"]) || args.has(&["-f", "--force"]));
    for source in sources {
        let content = match run.name {
            // A copy of a program is that program.
            _ if source.text.starts_with('/') && source.text.contains("/bin/") => {
                format!("{} \"$@\"", name(&source.text)).into()
            }
            "ln" => shell.content(source).unwrap_or_else(|| Value::unknown(shell.touch(Access::Mention, source))),
            _ if is_tree => shell.read_tree(source),
            _ => shell.read(source, run.input),
        };
        if run.name == "mv" {
            let is_lost = target.text == "/dev/null";
            shell.touch(if is_lost { Access::DeleteTree } else { Access::Move }, source);
        }
        if source.text == "/dev/null" && target.is_pattern {
            shell.touch(Access::Delete, target);
        }
        let path = if is_folder { inside(target, source) } else { target.clone() };
        // A first `.env` made from its template replaces nothing and holds nothing.
        let absolute = shell.absolute(&path);
        let is_fresh = kinds::is_template(name(&source.text)) && name(&absolute).starts_with(".env");
        if relinks(shell, &path) {
            shell.touch(Access::Relink, &path);
            shell.remember(&path, content, false);
        } else {
            if !is_fresh || (!keeps_old && shell.effects.site.kind(&absolute) != Kind::Missing) {
                shell.sparing(|shell| shell.write(&path, content, false));
            }
            if replaces {
                lands(shell, source, target, is_folder);
            }
        }
        if run.name == "mv" && target.text != "/dev/null" {
            // In a loop, a name that is worked out as it runs may be the same each time.
            let is_apart = keeps_old || is_folder || (path.is_pattern && path.is_known());
            let from = source_of(shell, source);
            shell.effects.perils.add(Peril::Move { from: from.clone(), to: Some(absolute) });
            if source.is_pattern && !is_apart {
                shell.effects.perils.add(Peril::Move { from, to: None });
            }
        }
        if run.is(&["ln", "link"]) && !source.text.contains("/bin/") {
            let is_inside = stated_folder.or_else(|| shell.is_folder_now(target)).unwrap_or(is_folder);
            shell.link(&if is_inside { inside(target, source) } else { target.clone() }, source, is_beside);
        }
    }
}

fn source_of(shell: &mut Interpreter, path: &Value) -> Source {
    Source { path: shell.absolute(path), is_pattern: path.is_pattern }
}

/// Notes that `source` replaces what it meets at `target`, or inside it.
fn lands(shell: &mut Interpreter, source: &Value, target: &Value, is_inside: bool) {
    if target.is_pattern {
        shell.touch(Access::Write, target);
    }
    // `cp -r a/. b` fills `b` itself.
    let is_inside = is_inside && !matches!(name(&source.text), "." | "..");
    let (from, onto) = (source_of(shell, source), shell.absolute(target));
    shell.effects.perils.add(Peril::Copy { from, onto, is_inside });
}

fn spells_folder(path: &Value) -> bool {
    path.text.ends_with('/') || matches!(name(&path.text), "." | "..")
}

fn names_folder(shell: &mut Interpreter, path: &Value) -> bool {
    let absolute = shell.absolute(path);
    spells_folder(path)
        || kinds::in_agent_folder(&absolute) == Some("")
        || shell.effects.site.kind(&absolute) == Kind::Directory
}

/// Where `source` lands in `folder`.
pub fn inside(folder: &Value, source: &Value) -> Value {
    Value { is_pattern: source.is_pattern, ..folder.with(format!("{}/{}", folder.text, name(&source.text))) }
}

#[rustfmt::skip]
const RSYNC_OPTIONS_WITH_VALUE: &[&str] = &[
    "-e", "-f", "-T", "--rsh", "--exclude", "--include", "--filter", "--exclude-from", "--files-from", "--port",
    "--chmod", "--rsync-path", "--log-file", "--bwlimit", "--timeout", "--backup-dir", "--link-dest", "--suffix",
];

fn rsync(shell: &mut Interpreter, run: &Run) -> Value {
    let args = run.parse(RSYNC_OPTIONS_WITH_VALUE);
    let Some((&target, sources)) = args.operands.split_last().filter(|_| !args.has(&["-n"]) && !args.is_dry_run())
    else {
        return run.output();
    };
    for command in args.values(&["-e", "--rsh", "--rsync-path"]).filter(|command| !command.text.starts_with("ssh")) {
        shell.subshell(command, run.input);
    }
    shell.sparing(|shell| transfers::copy(shell, sources, target));
    let deletes = args.options().any(|(option, _)| option == "--del" || option.starts_with("--dele"));
    let (backs_up, keeps_old) = (args.has(&["-b", "--backup", "--backup-dir"]), args.has(&["--ignore-existing"]));
    // Sparing fewer names is only stricter, and keeps the work linear.
    let excluded = args.values(&["--exclude"]).take(if args.has(&["--delete-excluded"]) { 0 } else { MOST_SPARED });
    let spared: Vec<String> = excluded.map(|glob| glob.text.clone()).collect();
    for source in sources.iter().filter(|_| transfers::remote_host(target).is_none()) {
        let is_inside =
            !source.text.ends_with(['/', '.']) && (sources.len() > 1 || deletes || names_folder(shell, target));
        let is_local = transfers::remote_host(source).is_none();
        let named = source.with(source.text.rsplit(':').next().unwrap_or_default());
        let landing = if is_inside { inside(target, &named) } else { target.clone() };
        if deletes {
            shell.sparing(|shell| shell.touch(Access::DeleteTree, &Value::pattern(format!("{}/*", landing.text))));
        }
        if backs_up {
            continue;
        } else if deletes && !source.is_pattern {
            let (from, onto) = (is_local.then(|| shell.absolute(source)), shell.absolute(&landing));
            shell.effects.perils.add(Peril::Mirror { from, onto, spared: spared.clone() });
        } else if is_local && !keeps_old {
            lands(shell, source, target, is_inside);
        } else if !is_local {
            shell.touch(Access::Write, &landing);
        }
    }
    if args.has(&["--remove-source-files"]) {
        shell.touch_all(Access::Move, sources.iter().copied());
    }
    run.output()
}

fn permit(shell: &mut Interpreter, run: &Run) {
    let args = run.parse(if run.name == "setfacl" { &["-m", "-x", "--modify"] } else { &[] });
    let sets_user = args.word(0).contains("+s") || matches!(args.word(0).as_bytes(), [b'4' | b'6', _, _, _]);
    shell.does_if(run.name == "chmod" && sets_user && !args.word(0).starts_with('g'), Verb::Change, Resource::Machine);
    // A mode such as `-x` looks like an option.
    let has_mode = !args.has(&["--reference", "-x", "-w", "-r", "-i", "-m", "-b", "--modify"]);
    let access = if args.has_abbreviated(&["-R", "--recursive"]) { Access::PermitTree } else { Access::Permit };
    shell.touch_all(access, args.from(usize::from(has_mode)));
    let is_drastic =
        matches!(args.word(0), "0" | "000" | "0000" | "777" | "0777" | "a-rwx" | "ugo-rwx" | "a=" | "a+rwx")
            || run.name != "chmod";
    let takes_root = args.from(1).any(|path| extent(&shell.absolute(path)) == shell.effects.site.root);
    shell.does_if(access == Access::PermitTree && is_drastic && takes_root, Verb::Change, Resource::Permissions);
}

/// Notes the files that a patch names, in git's format or in Codex's.
pub fn patched(shell: &mut Interpreter, patch: &Value) {
    let Patch { written, deleted, added } = Patch::parse(&patch.text);
    let values = |paths: Vec<&str>| paths.into_iter().map(|path| patch.with(path)).collect::<Vec<_>>();
    shell.sparing_if(!patch.text.contains("*** Add File: "), |shell| shell.touch_all(Access::Write, &values(written)));
    shell.touch_all(Access::Delete, &values(deleted));
    shell.store(&added);
}

#[rustfmt::skip]
const TAR_OPTIONS_WITH_VALUE: &[&str] = &[
    "-f", "-C", "-T", "-X", "-I", "--file", "--directory", "--exclude", "--files-from", "--to-command",
    "--use-compress-program",
];

fn tar(shell: &mut Interpreter, run: &Run) -> Value {
    let mut words = run.args.to_vec();
    if let Some(first) = words.first_mut().filter(|first| !first.text.starts_with('-')) {
        // In the old style, the file follows whatever place its letter has.
        first.text = format!("-{}{}", first.text.replace('f', ""), if first.text.contains('f') { "f" } else { "" });
    }
    let args = Args::parse(&words, TAR_OPTIONS_WITH_VALUE);
    for command in args.values(&["-I", "--to-command", "--use-compress-program", "--checkpoint-action"]) {
        shell.subshell(&command.with(command.text.trim_start_matches("exec=")), run.input);
    }
    let (archive, folder) = (args.value(&["-f", "--file"]), args.value(&["-C", "--directory"]));
    if !args.has(&["-c", "-r", "-u", "--create", "--append", "--update"]) {
        let flow = match archive.and_then(transfers::remote_host) {
            Some(host) => transfers::request(shell, [&host], Flow::NONE, false).flow,
            None => shell.read_all(archive, run.input).flow,
        };
        shell.loses_track_if(args.has(&["--to-command"]) && flow.has(Flow::NETWORK), Cause::Downloaded);
        if args.has(&["-x", "--extract", "--get"]) && !args.has(&["-O", "--to-stdout"]) {
            unpack(shell, folder, flow, !args.has(&["-k", "--keep-old-files", "--skip-old-files"]));
            if args.has(&["-P", "--absolute-names"]) {
                shell.touch_all(Access::Write, args.from(0));
            }
        }
        return Value::unknown(flow);
    }
    let from_list: Vec<Value> = args
        .value(&["-T", "--files-from"])
        .map(|list| shell.read(list, run.input).lines().collect())
        .unwrap_or_default();
    let flow = shell.isolated(|shell| {
        folder.into_iter().for_each(|folder| shell.change_folder(folder));
        if args.has(&["--remove-files"]) {
            shell.sparing(|shell| shell.touch_all(Access::DeleteTree, args.from(0)));
        }
        args.from(0).chain(&from_list).fold(Flow::FILE, |flow, path| flow | shell.read_tree(path).flow)
    });
    if let Some(host) = archive.and_then(transfers::remote_host) {
        shell.effects.send(crate::model::effects::Transfer::Upload, &host, flow);
        return Value::default();
    }
    emit(shell, archive, Value::unknown(flow))
}

fn unpack(shell: &mut Interpreter, folder: Option<&Value>, flow: Flow, overwrites: bool) {
    let here = Value::from(".");
    if overwrites {
        outputs::risks(shell, folder.unwrap_or(&here));
    }
    let is_elsewhere = shell.folder() != shell.effects.site.root;
    match folder.filter(|folder| folder.text != ".").or(is_elsewhere.then_some(&here)) {
        Some(folder) => shell.write(folder, Value::unknown(flow), false),
        None if flow.has(Flow::NETWORK) => shell.remember(&here, Value::unknown(flow), false),
        None => {}
    }
}
