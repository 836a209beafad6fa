//! Installing packages, and running a command in a project's environment.

use super::tabled::{Invocation, merged};
use super::{Run, wrappers};
use crate::analysis::posix::Interpreter;
use crate::knowledge::{Handler, Line, Role, Trait};
use crate::model::address::Address;
use crate::model::effects::{Cause, Package, Registry, Transfer};
use crate::model::operation::{Resource, Verb};
use crate::model::value::{Flow, Value};

const SOURCE_VARIABLES: [&str; 5] =
    ["PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "UV_INDEX_URL", "NPM_CONFIG_REGISTRY", "npm_config_registry"];

pub fn names_guard(run: &Run) -> bool {
    run.args.iter().any(|arg| {
        matches!(package_name(&arg.text).as_str(), "doberman" | "doberman-core" | "doberman_core" | "doberman.core")
    })
}

/// The name in a requirement such as `lodash@4` or `requests[socks]>=2`.
fn package_name(requirement: &str) -> String {
    let end = requirement.char_indices().skip(1).find(|(_, it)| "@=<>~![;: ".contains(*it));
    requirement[..end.map_or(requirement.len(), |(end, _)| end)].to_ascii_lowercase()
}

fn fetch(shell: &mut Interpreter, call: &Invocation, name: String) {
    let registry = call.table.traits.iter().find_map(|it| match it {
        Trait::Npm => Some(Registry::Npm),
        Trait::Pypi => Some(Registry::PyPi),
        Trait::Crates => Some(Registry::Crates),
        Trait::Gems => Some(Registry::Gems),
        _ => None,
    });
    shell.effects.packages.extend(registry.map(|registry| Package::Named(registry, name)));
}

pub fn install(shell: &mut Interpreter, call: &Invocation) -> Value {
    let Invocation { run, line, .. } = *call;
    shell.does_if(names_guard(run), Verb::Delete, Resource::Guard);
    run.download(shell);
    let sources = line.values_for(Role::Source).filter(|source| source.text.contains("://"));
    let overrides: Vec<Value> =
        SOURCE_VARIABLES.iter().filter_map(|name| shell.assigned(name)?.first().cloned()).collect();
    for requirement in call.operands().chain(line.values(&["-e", "-r"])).chain(sources).chain(&overrides) {
        match requirement.text.split_once("://") {
            Some((scheme, _)) if scheme.ends_with("file") => {}
            Some((_, rest)) => {
                let url = requirement.with(format!("https://{}", rest.trim_start_matches("git@")));
                if !shell.effects.send(Transfer::Fetch, &url, Flow::NONE) {
                    shell.effects.packages.push(Package::At(Address::parse(&url.text)));
                }
            }
            None => fetch(shell, call, package_name(&requirement.text)),
        }
        let is_downloaded = shell.content(requirement).is_some_and(|content| content.flow.has(Flow::NETWORK));
        shell.loses_track_if(is_downloaded, Cause::Downloaded);
    }
    run.output()
}

/// Runs the command that the rest of the line holds.
pub fn start(shell: &mut Interpreter, call: &Invocation, handler: Handler) -> Option<Value> {
    let words = &call.line.words[call.end..];
    let mark = words.iter().position(|word| matches!(word.text.as_str(), "--" | "-c" | "--command"));
    let cuts = match mark.filter(|_| handler == Handler::RunMarked) {
        Some(mark) => vec![(call.table.parse(&[]), &words[mark + 1..])],
        None => call.line.cuts(call.end),
    };
    let follow = |(args, command): (Line, &[Value])| {
        shell.isolated(|shell| start_command(shell, call, &args, command, handler == Handler::RunPackage))
    };
    merged(cuts.into_iter().map(follow).collect())
}

fn start_command(shell: &mut Interpreter, call: &Invocation, args: &Line, command: &[Value], fetches: bool) -> Value {
    let input = call.run.input;
    args.values(&["--directory", "--cwd"]).for_each(|folder| shell.change_folder(folder));
    if let Some(line) = args.values(&["-c", "--call", "--command"]).last() {
        return shell.source(&Value::join([line, &wrappers::quoted(command)], " "), input);
    }
    let Some((program, rest)) = command.split_first() else {
        return call.run.output();
    };
    if rest.is_empty() && program.text.contains(' ') {
        return shell.source(program, input);
    }
    shell.loses_track_if(program.text.contains("://"), Cause::Downloaded);
    let name = package_name(&program.text);
    if fetches {
        fetch(shell, call, name.clone());
    }
    let rest = rest.strip_prefix(&["--".into()]).unwrap_or(rest);
    let start: Vec<Value> = match () {
        () if args.has(&["-m", "--module"]) => vec!["python".into(), "-m".into(), program.clone()],
        () if program.text.ends_with(".py") || program.text == "-" => vec!["python".into(), program.clone()],
        () if fetches && program.is_known() => vec![name.into()],
        () => vec![program.clone()],
    };
    shell.run(&[&start, rest].concat(), input)
}

/// The command is itself a program's name. Alone, it is one of the project's scripts.
pub fn start_binary(shell: &mut Interpreter, call: &Invocation) -> Option<Value> {
    let words = call.line.words.get(call.end.checked_sub(1)?..).filter(|words| words.len() > 1)?;
    Some(shell.run(words, call.run.input))
}

/// In Doberman's own checkout, this starts Doberman.
pub fn cargo_run(shell: &mut Interpreter, call: &Invocation) -> Option<Value> {
    let own = call.line.after_dashes.unwrap_or_default();
    names_guard(call.run).then(|| shell.run(&[&["doberman".into()], own].concat(), call.run.input))
}
