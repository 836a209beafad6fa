//! Finding the program that an interpreter will run: on its command line, on its input, or in a file.

use super::inline::Purpose;
use super::{Args, Run, inline, mention, unknown};
use crate::analysis::posix::{File, Interpreter};
use crate::model::effects::{Access, Cause};
use crate::model::script::Part;
use crate::model::value::{Flow, Value};
use crate::syntax::code::Language;

struct Runtime {
    names: &'static [&'static str],
    language: Language,
    /// The options that hold code.
    inline_options: &'static [&'static str],
    /// The other options that take a value.
    valued: &'static [&'static str],
}

#[rustfmt::skip]
const RUNTIMES: &[Runtime] = &[
    Runtime {
        names: &["python", "pythonw", "py", "pypy", "ipython", "micropython"],
        language: Language::Python,
        inline_options: &["-c"],
        valued: &["-m", "-W", "-X"],
    },
    Runtime {
        names: &["node", "nodejs", "deno", "bun", "tsx", "ts-node", "zx", "vite-node", "jiti", "esno", "babel-node"],
        language: Language::JavaScript,
        inline_options: &["-e", "-p", "--eval", "--print", "-pe"],
        valued: &["-r", "--require", "--import", "--loader", "--env-file"],
    },
    Runtime { names: &["perl"], language: Language::Perl, inline_options: &["-e", "-E"], valued: &["-M", "-m", "-I"] },
    Runtime { names: &["ruby", "irb"], language: Language::Perl, inline_options: &["-e"], valued: &["-r", "-I"] },
    Runtime { names: &["php"], language: Language::Perl, inline_options: &["-r"], valued: &["-d", "-c", "-S", "-t"] },
    Runtime {
        names: &[
            "lua", "luajit", "r", "rscript", "julia", "osascript", "groovy", "elixir", "tclsh", "wish", "swift",
            "jshell", "guile", "racket",
        ],
        language: Language::Other,
        inline_options: &["-e"],
        valued: &["-l"],
    },
];

pub fn run(shell: &mut Interpreter, run: &Run) -> Option<Value> {
    let &Runtime { language, inline_options, valued, .. } = RUNTIMES.iter().find(|runtime| run.is(runtime.names))?;
    // `-i` takes an attached suffix, whose letters are no options.
    let plain = |arg: &Value| match arg.text.split_once('.') {
        Some((options, _)) if options.starts_with('-') && options.ends_with('i') && options.len() < 6 => options.into(),
        _ => arg.clone(),
    };
    let words: Vec<Value> = run.args.iter().map(plain).collect();
    let module = words.iter().position(|word| word.text.starts_with("-m")).filter(|_| language == Language::Python);
    let end =
        module.map_or(words.len(), |place| words.len().min(place + if words[place].text == "-m" { 2 } else { 1 }));
    let valued = [inline_options, valued].concat();
    let (args, mut rest) = Args::leading(&words[..end], &valued);
    if let Some(module) = args.value(&["-m"]).filter(|_| language == Language::Python && !args.has(&["-c"])) {
        let file = shell.content(&module.with(format!("{}.py", module.text))).unwrap_or_default();
        inline::follow(shell, &file, language, &[], run.input);
        // Any part of Doberman's package is Doberman, but `http.server` is not the program `http`.
        let program = if module.text.starts_with("doberman.") {
            "doberman".into()
        } else {
            module.with(module.text.trim_end_matches(".__main__"))
        };
        let own = (!file.is_known() || file.text.is_empty())
            .then(|| inline::python_module(shell, &module.text, &[".", "src"], "__main__", Part::Run));
        let flow = follow_files(shell, own.flatten().as_slice(), language, &words[end..], run.input);
        let output = shell.run(&[&[program], &words[end..]].concat(), run.input);
        return Some(Value { flow: output.flow | flow, ..output });
    }
    let mut code = Value::join(args.values(inline_options), "\n");
    if language == Language::JavaScript && args.has(&["-p", "-pe", "--print"]) && code.text.starts_with("process.env") {
        code.text.insert_str(0, "print ");
    }
    if run.is(&["deno", "bun"])
        && let [verb, after @ ..] = rest
        && matches!(&*verb.text, "run" | "eval")
    {
        rest = Args::leading(after, &[]).1;
        if verb.text == "eval" {
            code = rest.split_off_first().cloned().unwrap_or_default();
        }
    }
    if args.has(&["-v", "-V", "--version", "-h", "--check"]) && code.text.is_empty() && rest.is_empty() {
        return Some(run.output());
    }
    let mut flow = run.output().flow;
    for preloaded in args.values(&["-r", "--require", "--import"]).filter(|_| run.name != "php") {
        let content = shell.content(preloaded).unwrap_or_default();
        flow |= inline::follow(shell, &content, language, &[], run.input);
    }
    // With `-i`, it goes on to read more code from its input.
    shell.loses_track_if(
        args.has(&["-i"]) && !run.is(&["perl", "ruby"]) && run.input.flow.has(Flow::NETWORK),
        Cause::Downloaded,
    );
    if code.text.is_empty() {
        match rest.split_off_first().filter(|path| !shell.names_input(path)) {
            None if run.input.is_local_script() => {
                let files = shell.piped_scripts(run.input);
                let flow = follow_files(shell, &files, language, rest, &Value::default());
                return Some(Value::unknown(unknown(shell, run).flow | flow));
            }
            None => code = shell.standard_input(run.input),
            Some(path) => {
                // A word that looks like no file may be an option's value, which leaves the input as the program.
                let may_run_input = !path.text.contains(['.', '/']) && run.input.flow.has(Flow::NETWORK);
                let is_remote = path.text.contains("://") || may_run_input || shell.may_be_download(path);
                shell.loses_track_if(is_remote, Cause::Downloaded);
                match shell.content(path).filter(|content| content.is_known() || content.flow.has(Flow::NETWORK)) {
                    Some(content) => code = content,
                    None if crate::model::files::name(&path.text) == "doberman" => {
                        return Some(shell.run(&[std::slice::from_ref(path), rest].concat(), run.input));
                    }
                    None => {
                        super::tabled::script(shell, path, rest, run.input);
                        // `node --test` runs its files as tests, and `--check` not at all.
                        let is_run = !args.has(&["--test", "--check", "-c", "-l"]) && language != Language::Other;
                        let file = is_run.then(|| program_file(shell, path, language)).flatten();
                        let flow = follow_files(shell, file.as_slice(), language, rest, run.input);
                        let output = unknown(shell, run);
                        return Some(Value { flow: output.flow | flow, ..output });
                    }
                }
            }
        }
    }
    if run.is(&["perl", "ruby"]) && args.has(&["-i"]) {
        shell.touch_all(Access::Write, rest);
        shell.store(replacement(&code.text));
    } else if run.is(&["perl", "ruby"]) && args.has(&["-n", "-p"]) {
        flow |= shell.touch_all(Access::Read, rest);
    } else {
        flow |= mention(shell, rest);
    }
    Some(Value::unknown(flow | inline::follow(shell, &code, language, rest, run.input)))
}

/// Node also finds a file whose name is given without its ending.
fn program_file(shell: &mut Interpreter, path: &Value, language: Language) -> Option<File> {
    let may_lack_ending = language == Language::JavaScript && !crate::model::files::name(&path.text).contains('.');
    let endings = if may_lack_ending { &["", ".js", ".ts", "/index.js"][..] } else { &[""] };
    // Of the other languages no outline is known, so only a new file counts, and only for definite harm.
    let part = if language == Language::Perl { Part::Gathered } else { Part::Run };
    endings.iter().find_map(|ending| shell.script_file(&format!("{}{ending}", path.text).into(), part))
}

fn follow_files(
    shell: &mut Interpreter,
    files: &[File],
    language: Language,
    arguments: &[Value],
    input: &Value,
) -> Flow {
    files.iter().map(|file| inline::follow_file(shell, file, language, Purpose::Program(arguments), input)).collect()
}

/// What follows the pattern of a script that opens with `s/…/`.
fn replacement(script: &str) -> &str {
    let mut characters = script.trim_start().strip_prefix('s').unwrap_or_default().chars();
    let delimiter = characters.next().unwrap_or('/');
    let mut rest = characters.as_str();
    crate::text::until_unescaped(&mut rest, if delimiter == '{' { '}' } else { delimiter });
    rest
}
