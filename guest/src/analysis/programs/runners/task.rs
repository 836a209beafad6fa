//! The commands that `task` would run.

use super::super::wrappers::quoted;
use super::super::{Run, quote};
use super::{file_in, nearest, output_of};
use crate::Map;
use crate::analysis::posix::{File, Interpreter};
use crate::model::effects::Cause;
use crate::model::files::absolute;
use crate::model::script::Part;
use crate::model::value::{Flow, Value};
use crate::syntax::taskfile::{self, Settings, Step, Task, Taskfile};

const NAMES: &[&str] =
    &["Taskfile.yml", "Taskfile.yaml", "taskfile.yml", "taskfile.yaml", "Taskfile.dist.yml", "Taskfile.dist.yaml"];
/// With one of these, it runs no task.
#[rustfmt::skip]
const IDLE: &[&str] = &[
    "-n", "-l", "-a", "-i", "-h", "--dry", "--list", "--list-all", "--summary", "--init", "--version", "--help",
    "--completion",
];

type Variables = Map<String, Value>;

/// A Taskfile, as it was included.
struct Namespace<'a> {
    file: &'a File,
    taskfile: &'a Taskfile,
    /// The one that the command named, unless this is it.
    root: Option<&'a Namespace<'a>>,
    folder: String,
    variables: Variables,
    input: &'a Value,
}

pub fn follow(shell: &mut Interpreter, run: &Run) -> Flow {
    let args =
        run.parse(&["-t", "-d", "-o", "-C", "-I", "--taskfile", "--dir", "--output", "--concurrency", "--interval"]);
    if args.has(IDLE) {
        return Flow::NONE;
    }
    let invoked_in = Value::from(shell.folder());
    args.values(&["-d", "--dir"]).for_each(|folder| shell.change_folder(folder));
    let file = match args.value(&["-t", "--taskfile"]) {
        Some(path) => open(shell, path),
        None => nearest(shell, NAMES),
    };
    let Some(file) = file else { return Flow::NONE };
    let (words, passed) = args.operands.split_at(args.before_dashes.unwrap_or(args.operands.len()));
    let assigned = |word: &&Value| word.text.split_once('=').map(|(name, text)| (name.to_owned(), word.with(text)));
    let mut given: Variables = words.iter().filter_map(assigned).collect();
    given.insert("CLI_ARGS".to_owned(), quoted(&passed.iter().map(|&it| it.clone()).collect::<Vec<_>>()));
    given.extend(
        [("ROOT_DIR", file.folder().into()), ("USER_WORKING_DIR", invoked_in), ("TASK_EXE", "task".into())]
            .map(|(name, value)| (name.to_owned(), value)),
    );
    let mut names: Vec<&str> = words.iter().map(|word| &*word.text).filter(|word| !word.contains('=')).collect();
    names.extend(names.is_empty().then_some("default"));
    shell.within(&file, &Value::join(run.args, " ").text, |shell| {
        let Some(taskfile) = read(shell, &file) else { return Flow::NONE };
        let folder = file.folder().to_owned();
        let mut root = Namespace {
            file: &file,
            taskfile: &taskfile,
            root: None,
            folder,
            variables: given.clone(),
            input: run.input,
        };
        root.variables = root.with(shell, &taskfile.settings, &given, &given);
        names.iter().map(|name| root.call(shell, name, &Map::default())).collect()
    })
}

/// `path` is a Taskfile, or the folder of one.
fn open(shell: &mut Interpreter, path: &Value) -> Option<File> {
    shell.script_file(path, Part::Run).or_else(|| file_in(shell, &path.text, NAMES))
}

fn read(shell: &mut Interpreter, file: &File) -> Option<Taskfile> {
    let taskfile = shell.spend(file.text.content.len() * 4).then(|| taskfile::parse(&file.text.content))?;
    if taskfile.is_none() {
        shell.loses_track_at(file.line(1), Cause::Computed);
    }
    taskfile
}

impl Namespace<'_> {
    /// `variables` with those that `settings` add, of which none replaces one of the `fixed`. It also sets their environment.
    fn with(
        &self,
        shell: &mut Interpreter,
        settings: &Settings,
        variables: &Variables,
        fixed: &Variables,
    ) -> Variables {
        if !shell.spend(variables.values().map(|value| value.text.len() + 64).sum()) {
            return Map::default();
        }
        let mut variables = variables.clone();
        variables.insert("TASKFILE_DIR".to_owned(), self.file.folder().into());
        let own = settings.variables.iter().filter(|it| !fixed.contains_key(&it.name)).map(|it| (it, false));
        for (variable, is_exported) in own.chain(settings.environment.iter().map(|it| (it, true))) {
            let value = match &variable.value {
                taskfile::Value::Text(text) => filled(shell, text, &variables),
                taskfile::Value::Command(line) => {
                    let line = filled(shell, line, &variables);
                    output_of(shell, self.file.line(variable.line), &line)
                }
                taskfile::Value::Other => Value::unknown(Flow::NONE),
            };
            if !is_exported {
                variables.insert(variable.name.clone(), value);
            } else if shell.assigned(&variable.name).is_none() {
                shell.set(&variable.name, vec![value]);
            }
        }
        variables
    }

    fn call(&self, shell: &mut Interpreter, name: &str, given: &Variables) -> Flow {
        if let Some(name) = name.strip_prefix(':') {
            return self.root.unwrap_or(self).call(shell, name.trim_start_matches(':'), given);
        } else if !shell.spend(self.taskfile.tasks.len() * 16 + self.taskfile.includes.len() * 16) {
            return Flow::NONE;
        }
        let tasks = || self.taskfile.tasks.iter().flat_map(|task| task.names.iter().map(move |name| (name, task)));
        let matched = |(pattern, task): (&String, _)| {
            let (start, end) = pattern.split_once('*')?;
            Some((task, name.strip_prefix(start)?.strip_suffix(end)?))
        };
        let found =
            tasks().find(|(known, _)| *known == name).map(|(_, task)| (task, "")).or_else(|| tasks().find_map(matched));
        let mut passed: Vec<String> = given.iter().map(|(name, value)| format!("{name}={}", value.text)).collect();
        passed.sort_unstable();
        let entry = format!("task {name} {}", passed.join(" "));
        shell.isolated(|shell| match found {
            Some((task, matched)) => shell.within(self.file, &entry, |shell| self.run(shell, task, matched, given)),
            None => shell.within(self.file, &entry, |shell| self.call_included(shell, name, given)),
        })
    }

    fn call_included(&self, shell: &mut Interpreter, name: &str, given: &Variables) -> Flow {
        let mut flow = Flow::NONE;
        for (namespace, include) in &self.taskfile.includes {
            let inner = match name.strip_prefix(&**namespace) {
                _ if namespace.is_empty() => name,
                Some("") => "default",
                Some(inner) if let Some(inner) = inner.strip_prefix(':') => inner,
                _ => continue,
            };
            let mut beside = |path: &str| absolute(self.file.folder(), &filled(shell, path, &self.variables).text);
            let (path, folder) = (beside(&include.path), include.settings.folder.as_deref().map(beside));
            let Some(file) = open(shell, &path.into()) else { continue };
            let Some(taskfile) = read(shell, &file) else { continue };
            let variables = self.with(shell, &include.settings, &self.variables, &Map::default());
            let folder = folder.unwrap_or_else(|| self.folder.clone());
            let mut included = Namespace {
                file: &file,
                taskfile: &taskfile,
                root: Some(self.root.unwrap_or(self)),
                folder,
                variables,
                input: self.input,
            };
            included.variables = included.with(shell, &taskfile.settings, &included.variables, &Map::default());
            flow |= included.call(shell, inner, given);
        }
        flow
    }

    fn run(&self, shell: &mut Interpreter, task: &Task, matched: &str, given: &Variables) -> Flow {
        let mut variables = self.with(shell, &Settings::default(), &self.variables, given);
        variables.extend(given.iter().map(|(name, value)| (name.clone(), value.clone())));
        variables
            .extend([("TASK", &*task.names[0]), ("MATCH", matched)].map(|(name, text)| (name.to_owned(), text.into())));
        shell.change_folder(&self.folder.as_str().into());
        let variables = self.with(shell, &task.settings, &variables, &Map::default());
        if let Some(folder) = &task.settings.folder {
            let folder = filled(shell, folder, &variables);
            shell.change_folder(&folder);
        }
        let follow = |(line, step): &(u32, Step)| match step {
            Step::Command(text) => {
                let text = filled(shell, text, &variables).text;
                shell.process(&[], |shell| shell.source_lines(&text, self.file.line(*line), self.input).flow)
            }
            Step::Task(name, settings) => {
                let mut given = self.with(shell, settings, &variables, &Map::default());
                given.retain(|name, _| settings.variables.iter().any(|variable| variable.name == *name));
                let name = filled(shell, name, &variables);
                self.call(shell, &name.text, &given)
            }
        };
        task.steps.iter().map(follow).collect()
    }
}

/// A template with its values. Both sides of a condition stay in.
fn filled(shell: &mut Interpreter, mut text: &str, variables: &Variables) -> Value {
    let mut filled = Value::default();
    while let Some((before, after)) = text.split_once("{{") {
        let action;
        (action, text) = after.split_once("}}").unwrap_or((after, ""));
        let term = |word: &str| match word.strip_prefix('.') {
            Some(name) => variables.get(name).cloned().or_else(|| Some(shell.variable(name)).filter(Value::is_known)),
            None => word.strip_prefix('"')?.strip_suffix('"').map(Value::from),
        };
        let words: Vec<&str> = action.trim_matches(['-', ' ']).split_whitespace().collect();
        let value = match words[..] {
            ["if" | "else" | "end" | "range" | "with" | "exeExt", ..] => Some(Value::default()),
            [word] | ["index", word @ ".MATCH", "0"] => term(word),
            [word, "|", "default", default] | ["default", default, word] => {
                term(word).filter(|it| !it.text.is_empty()).or_else(|| term(default))
            }
            [word, "|", "shellQuote" | "q"] | ["shellQuote" | "q", word] => {
                term(word).map(|it| it.with(quote(&it.text)))
            }
            _ => None,
        };
        filled.text.push_str(before);
        filled.push(&value.unwrap_or_else(|| Value::unknown(Flow::NONE)));
        if !shell.spend(filled.text.len()) {
            return Value::unknown(Flow::NONE);
        }
    }
    filled.text.push_str(text);
    filled
}
