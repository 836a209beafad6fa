//! Cmdlets that find, read and change files, and the items of PowerShell's other drives.

use super::{Cmdlet, Names, cmdlet};
use crate::analysis::powershell::Session;
use crate::analysis::powershell::arguments::Bound;
use crate::analysis::powershell::objects::{self, File, Object, Objects};
use crate::analysis::powershell::paths::{self, Drive};
use crate::model::effects::{Access, Transfer};
use crate::model::files::kinds::matches_everything;
use crate::model::files::name;
use crate::model::operation::{Resource, Verb};
use crate::model::value::{Flow, Value};

const MOST_PAIRS: usize = 256;
const PATH: Names = &["path"];
const PICKERS: Names = &["literalpath", "filter", "include", "exclude", "depth", "attributes", "stream"];
const LISTING: Names = &["recurse", "force", "file", "directory", "hidden", "name"];
const READING: Names = &["literalpath", "totalcount", "first", "head", "tail", "last", "readcount", "delimiter"];
const WRITING: Names = &["literalpath", "filepath", "inputobject", "width", "delimiter", "variable", "depth"];
const SEARCHING: Names = &["literalpath", "context", "include", "exclude", "inputobject"];

#[rustfmt::skip]
pub(super) const CMDLETS: &[Cmdlet] = &[
    cmdlet(&["remove-item", "rm", "ri", "del", "erase", "rd", "rmdir"], PATH, PICKERS, &["recurse", "force"], remove_item),
    cmdlet(&["get-childitem", "ls", "dir", "gci"], &["path", "filter"], PICKERS, LISTING, list),
    cmdlet(&["get-item", "gi", "resolve-path", "rvpa", "convert-path", "cvpa"], PATH, PICKERS, &["relative"], item),
    cmdlet(&["get-content", "cat", "gc", "type", "import-csv", "ipcsv", "import-clixml", "format-hex"], PATH, READING, &["raw", "wait"], read),
    cmdlet(&["select-string", "sls"], &["pattern", "path"], SEARCHING, &["quiet", "list", "simplematch"], search),
    cmdlet(&["set-content"], &["path", "value"], WRITING, &["nonewline"], |session, bound, input| write(session, bound, input, false)),
    cmdlet(&["add-content", "ac"], &["path", "value"], WRITING, &["nonewline"], |session, bound, input| write(session, bound, input, true)),
    cmdlet(&["out-file", "export-csv", "epcsv", "export-clixml"], &["path", "encoding"], WRITING, &["append"], out_file),
    cmdlet(&["tee-object", "tee"], PATH, WRITING, &["append"], tee),
    cmdlet(&["clear-content", "clc"], PATH, PICKERS, &[], clear),
    cmdlet(&["new-item", "ni"], PATH, &["itemtype", "type", "name", "value", "target"], &[], new_item),
    cmdlet(&["mkdir", "md"], PATH, &["name"], &[], |session, bound, input| make(session, bound, input, "directory")),
    cmdlet(&["new-temporaryfile"], &[], &[], &[], |session, _, _| session.posix(&["mktemp"], [], &[])),
    cmdlet(&["copy-item", "cp", "copy", "cpi"], &["path", "destination"], PICKERS, &["recurse", "force"], copy_item),
    cmdlet(&["move-item", "mv", "move", "mi"], &["path", "destination"], PICKERS, &["force"], move_item),
    cmdlet(&["rename-item", "ren", "rni"], &["path", "newname"], PICKERS, &[], rename),
    cmdlet(&["set-item", "si", "clear-item"], &["path", "value"], PICKERS, &[], set_item),
    cmdlet(&["set-itemproperty", "sp", "new-itemproperty", "remove-itemproperty", "rp", "clear-itemproperty", "set-acl"], &["path", "name", "value"], PICKERS, &[], set_item),
    cmdlet(&["compress-archive"], &["path", "destinationpath"], &["literalpath", "compressionlevel"], &["update"], pack),
    cmdlet(&["expand-archive"], &["path", "destinationpath"], &["literalpath"], &[], unpack),
    cmdlet(&["set-location", "cd", "sl", "chdir"], PATH, &["literalpath"], &[], go),
    cmdlet(&["push-location", "pushd"], PATH, &["literalpath", "stackname"], &[], push),
    cmdlet(&["pop-location", "popd"], &[], &["stackname"], &[], pop),
    cmdlet(&["get-location", "pwd", "gl"], &[], &[], &[], |session, _, _| objects::text(session.shell.folder())),
    cmdlet(&["join-path"], &["path", "childpath", "additionalchildpath"], &[], &["resolve"], join),
    cmdlet(&["split-path"], PATH, &["literalpath"], &["parent", "leaf", "leafbase", "extension", "qualifier"], split),
];

/// What a cmdlet acts on: the paths that it is given, or else its input.
fn items(session: &Session, bound: &Bound, input: &[Object]) -> Vec<File> {
    let (given, literal) = (bound.any(&["path", "filepath"]), bound.get("literalpath"));
    let piped = if given.is_empty() && literal.is_empty() { input } else { &[] };
    let mut files = as_files(session, &[&given, piped].concat());
    // A name that was found by a pattern still stands for all its matches.
    let is_found = |object: &Object| matches!(object, Object::File(_)) || object.text().is_pattern;
    let exact = |(object, file): (&Object, File)| File {
        path: Value { is_pattern: file.path.is_pattern && is_found(object), ..file.path },
        ..file
    };
    files.extend(literal.iter().zip(as_files(session, literal)).map(exact));
    files
}

fn as_files(session: &Session, objects: &[Object]) -> Vec<File> {
    let file = |(object, path): (&Object, Value)| File {
        path,
        is_deep: matches!(object, Object::File(File { is_deep: true, .. })),
    };
    objects.iter().zip(session.paths(objects)).map(file).collect()
}

/// So that no program takes one for an option.
fn operands(files: &[File]) -> Vec<Value> {
    let operand = |File { path, .. }: &File| {
        if path.text.starts_with('-') { path.with(format!("./{}", path.text)) } else { path.clone() }
    };
    files.iter().map(operand).collect()
}

/// Notes a change to the items that are no files, and returns the others.
fn changing(session: &mut Session, mut files: Vec<File>) -> Vec<File> {
    let is_of_machine = files.iter().any(|file| matches!(paths::drive(&file.path), Drive::Machine));
    session.shell.does_if(is_of_machine, Verb::Change, Resource::Machine);
    files.retain(|file| matches!(paths::drive(&file.path), Drive::Files));
    files
}

pub fn each_inside(folders: &[Value], names: &[Value]) -> Vec<Value> {
    let size = |paths: &[Value]| paths.iter().map(|path| path.text.len()).sum::<usize>();
    if folders.len().saturating_mul(names.len()) > MOST_PAIRS || size(folders) + size(names) > MOST_PAIRS * 64 {
        return vec![Value::unknown(Flow::of(folders) | Flow::of(names))];
    }
    folders.iter().flat_map(|folder| names.iter().map(move |name| paths::inside(folder, name))).collect()
}

/// Narrows `files` to the names that `-Filter` and `-Include` pick. With `enters`, a folder stands for what it holds.
fn picked(files: Vec<File>, bound: &Bound, enters: bool) -> Vec<File> {
    let mut names =
        objects::texts(if bound.get("include").is_empty() { bound.get("filter") } else { bound.get("include") });
    // Where that is too much work, every name is taken to pass.
    if files.len().saturating_mul(names.iter().map(|name| name.text.len() + 32).sum()) > MOST_PAIRS * 256 {
        names.clear();
    }
    if names.is_empty() && !enters {
        return files;
    } else if names.is_empty() {
        names.push("*".into());
    }
    let is_deep = bound.has("recurse") || bound.has("depth");
    let narrowed = |file: File| {
        let (folder, last) = file.split();
        let paths = match file.path.is_pattern && last.contains(['*', '?']) {
            true if !matches_everything(last) => vec![file.path.clone()],
            true => each_inside(&[folder], &names),
            false => each_inside(std::slice::from_ref(&file.path), &names),
        };
        let is_deep = is_deep || file.is_deep;
        paths
            .into_iter()
            .map(move |path| File { path: Value { is_pattern: path.is_pattern || is_deep, ..path }, is_deep })
    };
    files.into_iter().flat_map(narrowed).collect()
}

fn remove_item(session: &mut Session, bound: &Bound, input: &[Object]) -> Objects {
    let files = items(session, bound, input);
    let files: Objects = picked(changing(session, files), bound, false).into_iter().map(Object::File).collect();
    // Outside Windows, `rm -rf` is the program, and there `Remove-Item -rf` is what was meant.
    remove(session, &files, bound.has("recurse") || bound.has("rf") || bound.has("fr"))
}

pub fn remove(session: &mut Session, objects: &[Object], is_recursive: bool) -> Objects {
    let (deep, plain): (Vec<File>, Vec<File>) = as_files(session, objects).into_iter().partition(|file| file.is_deep);
    for file in deep {
        let (folder, name) = file.split();
        session.posix(&["find"], [folder, "-name".into(), name.into(), "-delete".into()], &[]);
    }
    if !plain.is_empty() {
        session.posix(if is_recursive { &["rm", "-r"] } else { &["rm"] }, operands(&plain), &[]);
    }
    Objects::new()
}

/// What the drives other than those of files show, if `files` name one.
fn of_other_drive(session: &mut Session, files: &[File]) -> Option<Objects> {
    let drives = files.iter().map(|file| paths::drive(&file.path));
    let shown = drives.filter_map(|drive| match drive {
        Drive::Files => None,
        Drive::Environment(name) if name.is_empty() || name.contains(['*', '?']) => {
            let all = session.posix(&["env"], [], &[]);
            Some(super::pipeline::variables_named(session, &[name], &all))
        }
        Drive::Environment(name) => Some(objects::text(session.environment(&name))),
        Drive::Machine | Drive::Session => Some(objects::unknown(Flow::NONE)),
    });
    shown.reduce(|all, more| [all, more].concat())
}

fn list(session: &mut Session, bound: &Bound, input: &[Object]) -> Objects {
    let mut files = items(session, bound, input);
    if files.is_empty() {
        files.push(File { path: ".".into(), is_deep: false });
    }
    if let Some(shown) = of_other_drive(session, &files) {
        return if bound.has("name") { objects::unknown(Flow::NONE) } else { shown };
    }
    session.posix(&["ls"], operands(&files), &[]);
    // Given a file, it lists that file.
    let is_file = |file: &File| !file.path.is_pattern && name(&file.path.text).trim_start_matches('.').contains('.');
    let (files, folders): (Vec<File>, Vec<File>) =
        files.into_iter().partition(|file| is_file(file) && !bound.has("recurse"));
    files.into_iter().chain(picked(folders, bound, true)).map(Object::File).collect()
}

fn item(session: &mut Session, bound: &Bound, input: &[Object]) -> Objects {
    let files = items(session, bound, input);
    of_other_drive(session, &files).unwrap_or_else(|| {
        // It stays the same file after a change of folder.
        let fixed = |file: File| File { path: file.path.with(session.shell.absolute(&file.path)), ..file };
        picked(files, bound, false).into_iter().map(fixed).map(Object::File).collect()
    })
}

fn read(session: &mut Session, bound: &Bound, input: &[Object]) -> Objects {
    let files = items(session, bound, input);
    of_other_drive(session, &files).unwrap_or_else(|| session.posix(&["cat"], operands(&files), &[]))
}

fn search(session: &mut Session, bound: &Bound, input: &[Object]) -> Objects {
    let (found, lines): (Objects, Objects) =
        input.iter().cloned().partition(|object| matches!(object, Object::File(_)));
    let (deep, plain): (Vec<File>, Vec<File>) =
        items(session, bound, &found).into_iter().partition(|file| file.is_deep);
    let patterns = objects::texts(bound.get("pattern")).into_iter().flat_map(|pattern| ["-e".into(), pattern]);
    let patterns: Vec<Value> = patterns.chain(bound.has("quiet").then(|| "-q".into())).collect();
    let mut output = Objects::new();
    if deep.is_empty() || !plain.is_empty() {
        let lines = [&lines, bound.get("inputobject")].concat();
        output = session.posix(&["grep", "-E"], [patterns.clone(), operands(&plain)].concat(), &lines);
    }
    for file in deep {
        let (folder, name) = file.split();
        let only = (name != "*").then(|| format!("--include={name}").into());
        output.extend(session.posix(&["grep", "-rE"], patterns.iter().cloned().chain(only).chain([folder]), &[]));
    }
    output
}

fn write(session: &mut Session, bound: &Bound, input: &[Object], appends: bool) -> Objects {
    let given = bound.any(&["value", "inputobject"]);
    let files = items(session, bound, if given.is_empty() { &[] } else { input });
    let files: Objects = changing(session, files).into_iter().map(Object::File).collect();
    session.write(&files, if given.is_empty() { input } else { &given }, appends);
    Objects::new()
}

fn out_file(session: &mut Session, bound: &Bound, input: &[Object]) -> Objects {
    write(session, bound, input, bound.has("append"))
}

fn tee(session: &mut Session, bound: &Bound, input: &[Object]) -> Objects {
    if let Some(variable) = bound.text("variable") {
        session.assign(&variable.text.to_lowercase(), input.to_vec(), true);
    }
    out_file(session, bound, input);
    input.to_vec()
}

fn clear(session: &mut Session, bound: &Bound, input: &[Object]) -> Objects {
    let files = picked(items(session, bound, input), bound, false);
    session.posix(&["truncate", "-s", "0"], operands(&files), &[])
}

fn new_item(session: &mut Session, bound: &Bound, input: &[Object]) -> Objects {
    let kind = bound.text("itemtype").or_else(|| bound.text("type")).unwrap_or_default();
    make(session, bound, input, &kind.text.to_lowercase())
}

/// `kind` may be cut short.
fn make(session: &mut Session, bound: &Bound, input: &[Object], kind: &str) -> Objects {
    let files = items(session, bound, &[]);
    let is_here = files.is_empty();
    let mut paths = if is_here { vec![".".into()] } else { operands(&changing(session, files)) };
    match bound.text("name") {
        Some(name) => paths = each_inside(&paths, &[name]),
        None if is_here => return Objects::new(),
        None => {}
    }
    let (value, made): (_, Objects) =
        (bound.any(&["value", "target"]), paths.iter().cloned().map(Object::file).collect());
    match kind.chars().next() {
        Some('d') => _ = session.posix(&["mkdir", "-p"], paths, &[]),
        Some('s' | 'j' | 'h') => _ = session.posix(&["ln", "-s"], [session.paths(&value), paths].concat(), &[]),
        _ if value.is_empty() && input.is_empty() && !bound.has("force") => _ = session.posix(&["touch"], paths, &[]),
        _ => session.write(&made, if value.is_empty() { input } else { &value }, false),
    }
    made
}

fn sources(session: &Session, bound: &Bound, input: &[Object]) -> Objects {
    picked(items(session, bound, input), bound, false).into_iter().map(Object::File).collect()
}

fn copy_item(session: &mut Session, bound: &Bound, input: &[Object]) -> Objects {
    let sources = sources(session, bound, input);
    transfer(session, false, &sources, bound.get("destination"), bound.has("recurse"))
}

fn move_item(session: &mut Session, bound: &Bound, input: &[Object]) -> Objects {
    let sources = sources(session, bound, input);
    transfer(session, true, &sources, bound.get("destination"), true)
}

pub fn transfer(
    session: &mut Session,
    moves: bool,
    sources: &[Object],
    targets: &[Object],
    is_recursive: bool,
) -> Objects {
    let sources = operands(&as_files(session, sources));
    let here = objects::text(".");
    let targets = as_files(session, if targets.is_empty() { &here } else { targets });
    for target in operands(&changing(session, targets)) {
        if let Some(host) = paths::host(&target) {
            let flow = session.shell.touch_all(Access::ReadTree, &sources);
            session.shell.effects.send(Transfer::Upload, &host, flow);
        }
        let program: Names = match (moves, is_recursive) {
            (true, _) => &["mv"],
            (false, true) => &["cp", "-r"],
            (false, false) => &["cp"],
        };
        if session.shell.spend(sources.iter().map(|source| source.text.len() + 32).sum()) {
            session.posix(program, sources.iter().cloned().chain([target]), &[]);
        }
    }
    Objects::new()
}

fn rename(session: &mut Session, bound: &Bound, input: &[Object]) -> Objects {
    for file in items(session, bound, input) {
        if !session.shell.spend(objects::size(bound.get("newname"))) {
            break;
        }
        let (source, mut names) = ([Object::File(file.clone())], Objects::new());
        bound.get("newname").iter().for_each(|name| names.extend(session.call(name, Vec::new(), &source)));
        let beside = |new: Value| file.named(name(&new.text));
        let targets: Objects = objects::texts(&names).into_iter().map(beside).collect();
        transfer(session, true, &source, &targets, true);
    }
    Objects::new()
}

/// Changes an item's value, attributes or permissions.
fn set_item(session: &mut Session, bound: &Bound, input: &[Object]) -> Objects {
    let files = items(session, bound, input);
    for file in &files {
        if let Drive::Environment(name) = paths::drive(&file.path) {
            session.assign(&format!("env:{name}"), bound.get("value").to_vec(), false);
        }
    }
    let files = changing(session, files);
    session.shell.touch_all(Access::Permit, &operands(&files));
    Objects::new()
}

fn pack(session: &mut Session, bound: &Bound, input: &[Object]) -> Objects {
    let archive = session.paths(bound.get("destinationpath"));
    session.posix(&["zip", "-r"], [archive, operands(&items(session, bound, input))].concat(), &[])
}

fn unpack(session: &mut Session, bound: &Bound, input: &[Object]) -> Objects {
    let folder = session.paths(bound.get("destinationpath")).into_iter().flat_map(|folder| ["-d".into(), folder]);
    session.posix(&["unzip"], operands(&items(session, bound, input)).into_iter().chain(folder), &[]);
    Objects::new()
}

fn go(session: &mut Session, bound: &Bound, input: &[Object]) -> Objects {
    match items(session, bound, input).as_slice() {
        [] => {}
        [File { path, .. }] if path.text == "-" => session.shell.change_folder(&session.shell.variable("OLDPWD")),
        // Each of a pattern's matches is one folder.
        [File { path, .. }] => session.shell.change_folder(&path.with(path.text.replace('*', "\0"))),
        _ => session.shell.change_folder(&Value::unknown(Flow::NONE)),
    }
    Objects::new()
}

fn push(session: &mut Session, bound: &Bound, input: &[Object]) -> Objects {
    if session.shell.spend(session.shell.folder().len()) {
        session.folders.push(session.shell.folder().to_owned());
    }
    go(session, bound, input)
}

fn pop(session: &mut Session, _: &Bound, _: &[Object]) -> Objects {
    if let Some(folder) = session.folders.pop() {
        session.shell.change_folder(&folder.into());
    }
    Objects::new()
}

fn join(session: &mut Session, bound: &Bound, input: &[Object]) -> Objects {
    let folders: Vec<Value> = items(session, bound, input).into_iter().map(|file| file.path).collect();
    let mut paths = each_inside(&folders, &objects::texts(bound.get("childpath")));
    if !bound.get("additionalchildpath").is_empty() {
        paths = each_inside(&paths, &[objects::joined(bound.get("additionalchildpath"), "/")]);
    }
    paths.into_iter().map(Object::Text).collect()
}

fn split(session: &mut Session, bound: &Bound, input: &[Object]) -> Objects {
    let part = |File { path, .. }: File| match () {
        () if bound.has("leaf") => path.with(name(&path.text)),
        () if ["leafbase", "extension", "qualifier"].iter().any(|part| bound.has(part)) => Value::unknown(path.flow),
        () => session.parent(&path),
    };
    items(session, bound, input).into_iter().map(part).map(Object::Text).collect()
}
