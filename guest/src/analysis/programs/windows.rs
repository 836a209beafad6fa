//! PowerShell's cmdlets and cmd's commands.

use super::files::{emit, inside, lands};
use super::{Run, filters, powershell, transfers};
use crate::analysis::posix::{Interpreter, names_credential};
use crate::model::effects::{Access, Cause};
use crate::model::files::Kind;
use crate::model::operation::{Resource, Verb};
use crate::model::value::{Flow, Value};
use crate::text::listed;

/// Each cmdlet, and the other names that it has in PowerShell and cmd.
#[rustfmt::skip]
const ALIASES: &[(&str, &str)] = &[
    ("remove-item", "rm ri del erase rd rmdir"),
    ("get-content", "cat gc type"),
    ("get-childitem", "ls dir gci get-item gi"),
    ("copy-item", "cp copy cpi xcopy robocopy"),
    ("move-item", "mv move mi ren rename-item rni"),
    ("set-content", "add-content ac out-file clear-content clc tee-object export-csv"),
    ("set-location", "cd sl chdir pushd push-location"),
    ("invoke-expression", "iex"),
    ("invoke-webrequest", "iwr irm invoke-restmethod start-bitstransfer"),
    ("write-output", "echo write write-host"),
    ("select-string", "sls findstr"),
    ("where-object", "where ? select-object select sort-object sort out-string format-table format-list convertto-json"),
    ("foreach-object", "%"),
    ("start-process", "start saps"),
];

/// Parameters that take no value.
const SWITCHES: &str = "recurse force whatif confirm raw append usebasicparsing useb nonewline passthru wait file directory \
    hidden verbose noprofile noninteractive nologo nop noni noexit nonewwindow sta rf fr r f";

/// The cmdlet that `name` stands for, or else `name`.
pub fn cmdlet(name: &str) -> &str {
    let lower = name.to_ascii_lowercase();
    ALIASES.iter().find(|(_, aliases)| listed(aliases, &lower)).map_or(name, |(cmdlet, _)| cmdlet)
}

/// Whether a line starts with a command that only Windows has, and holds backslashes that a POSIX shell would eat.
pub fn is_meant_for_windows(line: &str) -> bool {
    let first = line.split_whitespace().next().unwrap_or_default().to_ascii_lowercase();
    line.contains('\\')
        && (listed("del erase rd copy move ren xcopy", &first) || ALIASES.iter().any(|(cmdlet, _)| *cmdlet == first))
}

/// Named parameters, in lower case and without the dash, and the arguments that have no name.
struct Parameters<'a> {
    named: Vec<(String, Option<&'a Value>)>,
    positional: Vec<&'a Value>,
}

impl<'a> Parameters<'a> {
    fn parse(mut words: &'a [Value]) -> Self {
        let mut parameters = Self { named: Vec::new(), positional: Vec::new() };
        while let Some(word) = words.split_off_first() {
            let lower = word.text.to_ascii_lowercase();
            let is_cmd_switch =
                lower.starts_with('/') && (lower.len() == 2 && lower != "/*" || listed("/mir /purge", &lower));
            match lower.strip_prefix('-') {
                _ if is_cmd_switch => parameters.named.push((lower, None)),
                Some(name)
                    if name.contains(':')
                        || listed(SWITCHES, name)
                        || "recurse".starts_with(name)
                        || "force".starts_with(name) =>
                {
                    parameters.named.push((name.trim_end_matches(":true").to_owned(), None));
                }
                Some(name) => parameters.named.push((name.to_owned(), words.split_off_first())),
                None => parameters.positional.push(word),
            }
        }
        parameters
    }

    /// A parameter may be cut short.
    fn find(&self, names: &str) -> impl Iterator<Item = Option<&'a Value>> {
        let fits = |given: &str| !given.is_empty() && names.split(' ').any(|name| name.starts_with(given));
        self.named.iter().filter(move |(given, _)| fits(given)).map(|(_, value)| *value)
    }

    fn has(&self, names: &str) -> bool {
        self.find(names).next().is_some()
    }

    fn value(&self, names: &str) -> Option<&'a Value> {
        self.find(names).flatten().next()
    }
}

/// A Windows path as a POSIX one. A POSIX shell on the way may have eaten the backslash after the drive.
pub fn path(value: &Value) -> Value {
    let text = value.text.replace('\\', "/");
    let text = match text.as_bytes() {
        [drive, b':', next, ..] if drive.is_ascii_alphabetic() && *next != b'/' => {
            format!("{}/{}", &text[..2], &text[2..])
        }
        [b'~'] | [b'~', b'/', ..] => text.replacen('~', "/home/~", 1),
        _ => text,
    };
    Value { is_pattern: text.contains('*'), ..value.with(text) }
}

pub fn run(shell: &mut Interpreter, run: &Run) -> Option<Value> {
    match run.name {
        "powershell" | "pwsh" => return Some(shell.isolated(|shell| start_powershell(shell, run))),
        "cmd" => {
            let start = run.args.iter().position(|arg| listed("/c /k //c /r", &arg.text.to_ascii_lowercase()));
            let line = start.map_or_else(|| run.input.clone(), |start| Value::join(&run.args[start + 1..], " "));
            return Some(shell.isolated(|shell| powershell::source_cmd(shell, &line)));
        }
        "certutil" | "bitsadmin" | "mshta" | "regsvr32" | "msiexec" => {
            let urls = run.args.iter().filter(|arg| arg.text.contains("://"));
            shell.loses_track_if(urls.clone().next().is_some() && !run.is("certutil bitsadmin"), Cause::Downloaded);
            let response = transfers::request(shell, urls, run.flow(), false);
            return Some(emit(
                shell,
                run.args.last().filter(|_| response.flow != Flow::NONE).map(path).as_ref(),
                response,
            ));
        }
        _ => {}
    }
    let name = cmdlet(run.name);
    if !ALIASES.iter().any(|(cmdlet, _)| *cmdlet == name)
        && !listed("new-item join-path get-location compress-archive", name)
    {
        return None;
    }
    let parameters = Parameters::parse(run.args);
    let named = parameters.find("path literalpath filepath").flatten();
    let mut paths: Vec<Value> = named.chain(parameters.positional.iter().copied()).map(path).collect();
    if parameters.has("whatif") && !parameters.named.iter().any(|(name, _)| name == "w") {
        return Some(Value::default());
    }
    if let Some(variable) =
        paths.first().and_then(|path| path.text.to_ascii_uppercase().strip_prefix("ENV:").map(str::to_owned))
    {
        let variable = variable.trim_start_matches('/');
        let flow = if variable.is_empty() || variable == "*" {
            Flow::ENVIRONMENT
        } else if names_credential(variable) {
            Flow::TOKEN
        } else {
            Flow::NONE
        };
        return Some(Value::unknown(flow));
    }
    let is_recursive = parameters.has("recurse rf /s");
    match name {
        "remove-item" => {
            paths.extend(run.input.lines());
            shell.does_if(
                paths.iter().any(|path| path.text.to_ascii_lowercase().starts_with("hklm:")),
                Verb::Change,
                Resource::Machine,
            );
            shell.touch_all(if is_recursive { Access::DeleteTree } else { Access::Delete }, &paths);
            if shell.effects.perils.lists_deeply {
                shell.touch_all(Access::DeleteFound, &run.input.lines().filter(|it| it.is_pattern).collect::<Vec<_>>());
            }
        }
        "get-content" => return Some(shell.read_all(&paths, run.input)),
        "select-string" => {
            return Some(Value::unknown(
                shell.read_all(paths.iter().filter(|it| it.text.contains(['.', '/'])), run.input).flow,
            ));
        }
        "get-childitem" => {
            let sought = parameters.value("filter include").map_or("*", |filter| &filter.text);
            let folder = paths.pop().unwrap_or_else(|| ".".into());
            // What a later command removes may then lie at any depth.
            shell.effects.perils.lists_deeply |= is_recursive;
            return Some(if folder.is_pattern { folder } else { Value::pattern(format!("{}/{sought}", folder.text)) });
        }
        "copy-item" | "move-item" | "compress-archive" => {
            let target =
                parameters.value("destinationpath newname").map(path).or_else(|| paths.pop()).unwrap_or_default();
            for source in &paths {
                let content = shell.read_tree(source);
                shell.touch_all(Access::Move, (name == "move-item").then_some(source));
                shell.write(
                    &if target.text.ends_with(['/', '.']) { inside(&target, source) } else { target.clone() },
                    content,
                    false,
                );
                if name != "compress-archive" {
                    let absolute = shell.absolute(&target);
                    let is_inside = !run.is("robocopy xcopy") && shell.effects.site.kind(&absolute) == Kind::Directory;
                    lands(shell, source, &target, is_inside);
                }
            }
            shell.touch_all(Access::DeleteTree, parameters.has("/mir /purge").then_some(&target));
        }
        "set-content" | "new-item" => {
            let content = parameters.value("value").or(paths.get(1)).unwrap_or(run.input);
            let appends = run.is("add-content ac") || parameters.named.iter().any(|(name, _)| name == "append");
            paths.iter().take(1).for_each(|path| shell.write(path, content.clone(), appends));
        }
        "set-location" => paths.iter().take(1).for_each(|folder| shell.change_folder(folder)),
        "get-location" => return Some(shell.folder().into()),
        "join-path" => return Some(Value::join(paths.iter().chain(parameters.value("childpath")), "/")),
        "invoke-expression" => {
            let given = parameters.value("command").or(parameters.positional.first().copied());
            return Some(powershell::source(shell, given.unwrap_or(run.input)));
        }
        "invoke-webrequest" => {
            let sent = run.flow() | shell.touch_all(Access::Read, &parameters.value("infile").map(path));
            let changes = parameters.value("method").is_some_and(|method| !method.text.eq_ignore_ascii_case("get"));
            let url = parameters.value("uri source").or(parameters.positional.first().copied());
            let response = transfers::request(shell, url, sent, changes || parameters.has("body infile form"));
            return Some(emit(shell, parameters.value("outfile destination").map(path).as_ref(), response));
        }
        "start-process" => {
            let arguments =
                parameters.value("argumentlist").into_iter().chain(parameters.positional.iter().skip(1).copied());
            return Some(powershell::source(shell, &Value::join(paths.iter().take(1).chain(arguments), " ")));
        }
        "write-output" | "foreach-object" => return Some(Value::join(parameters.positional, " ")),
        // A filter leaves some of what it is given, and which is not known.
        "where-object" if run.input.is_pattern => return Some(Value::unknown(run.input.flow)),
        _ => return Some(run.input.clone()),
    }
    Some(Value::default())
}

fn start_powershell(shell: &mut Interpreter, run: &Run) -> Value {
    let mut words = run.args;
    while let [option, rest @ ..] = words
        && let Some(name) =
            option.text.strip_prefix(['-', '/']).map(str::to_ascii_lowercase).filter(|name| !name.is_empty())
    {
        words = rest;
        if "command".starts_with(&name) {
            break;
        } else if "encodedcommand".starts_with(&name) || name == "ec" {
            return powershell::source(shell, &filters::decode(&rest.first().cloned().unwrap_or_default(), false));
        } else if "file".starts_with(&name) {
            let read = |file: &Value| {
                if shell.names_input(file) { Some(run.input.clone()) } else { shell.content(&path(file)) }
            };
            let content = rest.first().and_then(read).unwrap_or_default();
            return powershell::source(shell, &content);
        } else if !listed(SWITCHES, &name) {
            words.split_off_first();
        }
    }
    let line = Value::join(words, " ");
    powershell::source(shell, if listed("-", &line.text) || line.text.is_empty() { run.input } else { &line })
}

/// The result of `word(arguments)`, which is a .NET call if `word` ends in a method's name.
pub fn method(shell: &mut Interpreter, word: &Value, arguments: Value) -> Value {
    let name = word.text.rsplit(['.', ':']).next().unwrap_or_default().to_ascii_lowercase();
    let mut given = arguments.text.split(' ').map(|text| arguments.with(text));
    let first = given.next().unwrap_or_default();
    match &*name {
        "downloadstring" | "downloaddata" => transfers::request(shell, [&first], arguments.flow, false),
        "downloadfile" => {
            let response = transfers::request(shell, [&first], arguments.flow, false);
            emit(shell, given.next().as_ref().map(path).as_ref(), response)
        }
        "uploadfile" | "uploadstring" | "uploaddata" => {
            let file = given.next_back().filter(|_| name == "uploadfile").map(|file| path(&file));
            let sent = arguments.flow | shell.touch_all(Access::Read, &file);
            transfers::request(shell, [&first], sent, true)
        }
        "readalltext" | "readallbytes" | "readalllines" => shell.read(&path(&first), &Value::default()),
        "writealltext" | "writeallbytes" | "appendalltext" => {
            emit(shell, Some(&path(&first)), Value::unknown(arguments.flow))
        }
        // `(Get-Item x).Delete($true)` acts on what it is called on.
        "delete" if word.is_pattern => {
            let item = word.text.rsplit_once('.').map_or("", |(item, _)| item);
            Value::unknown(shell.touch(Access::DeleteTree, &word.with(item)))
        }
        "delete" => Value::unknown(shell.touch(Access::DeleteTree, &path(&first))),
        "frombase64string" => filters::decode(&first, false),
        "getenvironmentvariables" => Value::unknown(Flow::ENVIRONMENT),
        "getstring" => arguments,
        _ if word.text.is_empty() => arguments,
        _ => Value::unknown(word.flow | arguments.flow),
    }
}
