//! Finding the program that an interpreter will run: on its command line, on its input, or in a file.

use super::inline::Language;
use super::{Args, Run, inline, mention, unknown};
use crate::analysis::posix::Interpreter;
use crate::model::effects::{Access, Cause};
use crate::model::value::{Flow, Value};

/// Names, their language, the options that hold code, and the other options that take a value.
#[rustfmt::skip]
const INTERPRETERS: &[(&str, Language, &str, &str)] = &[
    ("python pythonw py pypy ipython micropython", Language::Python, "-c", "-m -W -X"),
    ("node nodejs deno bun tsx ts-node zx", Language::JavaScript, "-e -p --eval --print -pe", "-r --require --import --loader --env-file"),
    ("perl", Language::Perl, "-e -E", "-M -m -I"),
    ("ruby irb", Language::Perl, "-e", "-r -I"),
    ("php", Language::Perl, "-r", "-d -c -S -t"),
    ("lua luajit r rscript julia osascript groovy elixir tclsh wish swift jshell guile racket", Language::Other, "-e", "-l"),
];

pub fn run(shell: &mut Interpreter, run: &Run) -> Option<Value> {
    let &(_, language, inline_options, valued) = INTERPRETERS.iter().find(|(names, ..)| run.is(names))?;
    // `-i` takes an attached suffix, whose letters are no options.
    let plain = |arg: &Value| match arg.text.split_once('.') {
        Some((options, _)) if options.starts_with('-') && options.ends_with('i') && options.len() < 6 => options.into(),
        _ => arg.clone(),
    };
    let words: Vec<Value> = run.args.iter().map(plain).collect();
    let module = words.iter().position(|word| word.text.starts_with("-m")).filter(|_| language == Language::Python);
    let end =
        module.map_or(words.len(), |place| words.len().min(place + if words[place].text == "-m" { 2 } else { 1 }));
    let valued = format!("{inline_options} {valued}");
    let (args, mut rest) = Args::leading(&words[..end], &valued);
    if let Some(module) = args.value("-m").filter(|_| language == Language::Python && !args.has("-c")) {
        let file = shell.content(&module.with(format!("{}.py", module.text))).unwrap_or_default();
        inline::follow(shell, &file, language, &[], run.input);
        // Any part of Doberman's package is Doberman, but `http.server` is not the program `http`.
        let program = if module.text.starts_with("doberman.") {
            "doberman".into()
        } else {
            module.with(module.text.trim_end_matches(".__main__"))
        };
        return Some(shell.run(&[&[program], &words[end..]].concat(), run.input));
    }
    let mut code = Value::join(args.values(inline_options), "\n");
    if language == Language::JavaScript && args.has("-p -pe --print") && code.text.starts_with("process.env") {
        code.text.insert_str(0, "print ");
    }
    if run.is("deno bun")
        && let [verb, after @ ..] = rest
        && matches!(&*verb.text, "run" | "eval")
    {
        rest = Args::leading(after, "").1;
        if verb.text == "eval" {
            code = rest.split_off_first().cloned().unwrap_or_default();
        }
    }
    if args.has("-v -V --version -h --check") && code.text.is_empty() && rest.is_empty() {
        return Some(run.output());
    }
    let mut flow = run.output().flow;
    for preloaded in args.values("-r --require --import").filter(|_| !run.is("php")) {
        let content = shell.content(preloaded).unwrap_or_default();
        flow |= inline::follow(shell, &content, language, &[], run.input);
    }
    // With `-i`, it goes on to read more code from its input.
    shell
        .loses_track_if(args.has("-i") && !run.is("perl ruby") && run.input.flow.has(Flow::NETWORK), Cause::Downloaded);
    if code.text.is_empty() {
        match rest.split_off_first().filter(|path| !shell.names_input(path)) {
            None if run.input.is_local_script() => return Some(unknown(shell, run)),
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
                        return Some(unknown(shell, run));
                    }
                }
            }
        }
    }
    if run.is("perl ruby") && args.has("-i") {
        shell.touch_all(Access::Write, rest);
        shell.store(replacement(&code.text));
    } else if run.is("perl ruby") && args.has("-n -p") {
        flow |= shell.touch_all(Access::Read, rest);
    } else {
        flow |= mention(shell, rest);
    }
    Some(Value::unknown(flow | inline::follow(shell, &code, language, rest, run.input)))
}

/// What follows the pattern of a script that opens with `s/…/`.
fn replacement(script: &str) -> &str {
    let mut characters = script.trim_start().strip_prefix('s').unwrap_or_default().chars();
    let delimiter = characters.next().unwrap_or('/');
    let mut rest = characters.as_str();
    crate::text::until_unescaped(&mut rest, if delimiter == '{' { '}' } else { delimiter });
    rest
}
