//! The code that a framework's console is handed, and runs with the project's database at hand.

use super::super::inline::{self, Purpose};
use super::super::{Args, Run};
use crate::analysis::posix::Interpreter;
use crate::model::files::name;
use crate::model::script::Part;
use crate::model::value::{Flow, Value};
use crate::syntax::code::Language;

/// A program, and its arguments, also where an interpreter starts it.
pub fn program_of<'a>(run: &Run<'a>) -> (&'a str, &'a [Value]) {
    match (run.name, run.args) {
        ("python" | "php" | "ruby" | "sail", [script, rest @ ..]) => (name(&script.text), rest),
        other => other,
    }
}

pub fn follow(shell: &mut Interpreter, run: &Run) -> Flow {
    let (program, [verb, rest @ ..]) = program_of(run) else { return Flow::NONE };
    let (language, environment) = match (program, &*verb.text) {
        ("artisan", "tinker") => (Language::Perl, "APP_ENV"),
        ("rails", "runner" | "r" | "console" | "c") => (Language::Perl, "RAILS_ENV"),
        ("manage.py" | "django-admin" | "flask", "shell" | "shell_plus") => (Language::Python, "APP_ENV"),
        _ => return Flow::NONE,
    };
    let args = Args::parse(
        rest,
        &["-c", "-e", "-i", "--command", "--execute", "--environment", "--env", "--settings", "--interface"],
    );
    let assigned = shell.assigned(environment);
    let chosen = args.value(&["-e", "--environment", "--env"]).or(assigned.as_ref().and_then(|values| values.first()));
    if chosen.is_some_and(|it| matches!(&*it.text, "test" | "testing")) || args.has(&["--sandbox"]) {
        return Flow::NONE;
    }
    let (paths, lines): (Vec<&Value>, Vec<&Value>) =
        args.from(0).partition(|word| word.text.ends_with(".rb") || word.text.ends_with(".php"));
    let mut files = shell.piped_scripts(run.input);
    files.extend(paths.into_iter().filter_map(|path| shell.script_file(path, Part::Run)));
    let input = Some(run.input).filter(|input| input.is_known());
    let code = Value::join(args.values(&["-c", "--command", "--execute"]).chain(lines).chain(input), "\n");
    let nothing = Value::default();
    let in_files: Flow =
        files.iter().map(|file| inline::follow_file(shell, file, language, Purpose::Program(&[]), &nothing)).collect();
    in_files | inline::follow(shell, &code, language, &[], &nothing)
}
