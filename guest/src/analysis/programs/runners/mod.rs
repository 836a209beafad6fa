//! Programs that take their commands from the project's files. What is found there adds to what the program is known to do.

mod frameworks;
mod just;
mod make;
mod migrations;
mod package_scripts;
mod suites;
mod task;
mod workspaces;

pub use package_scripts::spelled_out;

use super::Run;
use crate::analysis::posix::{File, Interpreter};
use crate::model::effects::Cause;
use crate::model::files::{below, kinds, name};
use crate::model::script::{Origin, Part};
use crate::model::value::{Flow, Value};
use crate::text::glob;

/// How many folders are searched for a file, on the way up.
const MOST_ANCESTORS: usize = 16;
const MOST_MATCHES: usize = 128;

/// Returns the sources of what the commands print.
pub fn follow(shell: &mut Interpreter, program: &Value, run: &Run) -> Flow {
    let mut flow = frameworks::follow(shell, run);
    if shell.effects.site.disk.scripts().is_none() {
        return flow;
    } else if program.text.contains('/') {
        flow |= start_file(shell, program, run);
    }
    if matches!(run.args, [only] if matches!(&*only.text, "--help" | "--version")) {
        return flow;
    }
    suites::follow(shell, run);
    migrations::follow(shell, run);
    let runner = match run.name {
        "npm" | "pnpm" | "yarn" | "bun" => package_scripts::manager,
        "prisma" => package_scripts::seed,
        "node" => package_scripts::node,
        "npm-run-all" | "npm-run-all2" | "run-s" | "run-p" => package_scripts::run_all,
        "turbo" | "lerna" | "nx" => package_scripts::in_workspaces,
        "make" | "gmake" | "mingw32-make" => make::follow,
        "just" => just::follow,
        "task" | "go-task" => task::follow,
        _ => return flow,
    };
    flow | shell.isolated(|shell| runner(shell, run))
}

/// Follows a file that is started by its path, with the interpreter that its first line names.
fn start_file(shell: &mut Interpreter, program: &Value, run: &Run) -> Flow {
    // One that the call has written out was followed from there.
    let is_followed = shell.content(program).is_some_and(|content| content.is_known());
    let Some(file) = (!is_followed).then(|| shell.program_file(program)).flatten() else { return Flow::NONE };
    let interpreter = match file.text.content.lines().next().and_then(|line| line.strip_prefix("#!")) {
        Some(interpreter) => interpreter,
        None if matches!(kinds::extension(name(&file.path)), "" | "sh" | "bash") => "sh",
        None => return Flow::NONE,
    };
    let words =
        interpreter.split_whitespace().map(Value::from).chain([program.clone()]).chain(run.args.iter().cloned());
    let words: Vec<Value> = words.collect();
    let entry = format!("#!{}", Value::join(run.args, " ").text);
    shell.within(&file, &entry, |shell| shell.isolated(|shell| shell.run(&words, run.input).flow))
}

/// Follows a line that a runner hands to a shell.
fn command(shell: &mut Interpreter, origin: Origin, line: &Value, arguments: &[Value], input: &Value) -> Value {
    shell.at_line(origin, |shell| shell.process(arguments, |shell| shell.source(line, input)))
}

/// What a line prints, less its last line end, as a value that settles no condition.
fn output_of(shell: &mut Interpreter, origin: Origin, line: &Value) -> Value {
    let output = command(shell, origin, line, &[], &Value::default());
    Value { flow: output.flow | Flow::GUESS, ..output.text.trim_end_matches('\n').into() }
}

/// The first of `names` in `folder`.
fn file_in(shell: &mut Interpreter, folder: &str, names: &[&str]) -> Option<File> {
    names.iter().find_map(|name| {
        let path = format!("{folder}/{name}").into();
        let is_download = shell.is_download(&path);
        shell.loses_track_if(is_download, Cause::Downloaded);
        shell.script_file(&path, Part::Run)
    })
}

/// The working folder and those above it, up to the project's root.
fn ancestors(shell: &Interpreter) -> Vec<String> {
    let (folder, root) = (shell.folder(), &shell.effects.site.root);
    let shortest = if below(folder, root).is_some() { root.len() } else { 1 };
    let ends = [folder.len()].into_iter().chain(folder.rmatch_indices('/').map(|(end, _)| end));
    ends.filter(|&end| end >= shortest).take(MOST_ANCESTORS).map(|end| folder[..end].to_owned()).collect()
}

fn nearest(shell: &mut Interpreter, names: &[&str]) -> Option<File> {
    ancestors(shell).iter().find_map(|folder| file_in(shell, folder, names))
}

/// The absolute paths that a glob stands for. A `**` is taken for one folder.
pub fn matches(shell: &mut Interpreter, pattern: &Value) -> Vec<String> {
    let absolute = shell.absolute(pattern);
    let known = shell.folder().len().min(absolute.len());
    // The working folder's own name is no glob.
    let start = if below(&absolute, shell.folder()).is_some() { known } else { 0 };
    let mut paths = vec![absolute[..start].to_owned()];
    for piece in absolute[start..].split('/').filter(|piece| !piece.is_empty()) {
        if !glob::has_wildcard(piece) {
            paths.iter_mut().for_each(|path| path.extend(["/", piece]));
            continue;
        }
        let work = shell.effects.site.disk.work();
        let inside = |folder: &String| {
            let listing = work.filter(|_| shell.may_look(8)).and_then(|work| work.list_folder(folder, piece));
            let mut names: Vec<String> = listing.into_iter().flat_map(|it| it.entries).map(|it| it.name).collect();
            names.retain(|name| name != "node_modules" && glob::matches_path(piece, name));
            names.sort_unstable();
            names.iter().map(|name| format!("{folder}/{name}")).collect::<Vec<_>>()
        };
        paths = paths.iter().flat_map(inside).take(MOST_MATCHES).collect();
    }
    paths
}
