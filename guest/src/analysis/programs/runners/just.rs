//! The recipes that `just` would run.

use std::rc::Rc;

use super::super::{Args, Run};
use super::{command, file_in, nearest, output_of};
use crate::Map;
use crate::analysis::posix::{File, Interpreter};
use crate::model::files::absolute;
use crate::model::script::{Origin, Part};
use crate::model::value::{Flow, Value};
use crate::syntax::justfile::{Expression, Item, Recipe, interpolated, parse};

const NAMES: &[&str] = &["justfile", "Justfile", ".justfile", "JUSTFILE"];
/// With one of these, it runs no recipe.
#[rustfmt::skip]
const IDLE: &[&str] = &[
    "-n", "-l", "-s", "-e", "-h", "-V", "--dry-run", "--list", "--show", "--summary", "--dump", "--edit", "--evaluate",
    "--fmt", "--init", "--variables", "--groups", "--completions", "--choose", "--help", "--version",
];

type Variables = Map<String, Value>;

/// A justfile with all that it imports.
struct Module<'a> {
    file: File,
    items: Vec<(File, u32, Rc<Item>)>,
    /// What the command line sets, then each variable once it has been worked out.
    variables: Variables,
    invoked_in: &'a str,
    /// Where recipes run.
    folder: String,
    input: &'a Value,
    /// The recipes that have run, each with its arguments.
    done: Map<String, ()>,
}

#[rustfmt::skip]
const OPTIONS_WITH_VALUE: &[&str] = &[
    "-f", "-d", "-E", "--justfile", "--working-directory", "--dotenv-path", "--dotenv-filename", "--shell", "--color",
];

pub fn follow(shell: &mut Interpreter, run: &Run) -> Flow {
    let (mut words, mut variables) = (run.args.to_vec(), Variables::default());
    while let Some(place) = words
        .iter()
        .position(|word| word.text == "--set")
        .filter(|place| place + 2 < words.len() && shell.spend(words.len()))
    {
        variables.insert(words[place + 1].text.clone(), words[place + 2].clone());
        words.drain(place..place + 3);
    }
    let (args, mut rest) = Args::leading(&words, OPTIONS_WITH_VALUE);
    if args.has(IDLE) {
        return Flow::NONE;
    }
    while let Some((word, (name, text))) = rest.first().and_then(|word| Some((word, word.text.split_once('=')?))) {
        variables.insert(name.to_owned(), word.with(text));
        rest = &rest[1..];
    }
    let (invoked_in, mut words) = (shell.folder().to_owned(), rest.to_vec());
    // `just web/build` runs `build` from the justfile in `web`.
    if let Some((folder, recipe)) = rest.first().and_then(|word| word.text.rsplit_once('/')) {
        shell.change_folder(&folder.into());
        words.splice(..1, (!recipe.is_empty()).then(|| recipe.into()));
    }
    let file = match args.value(&["-f", "--justfile"]) {
        Some(path) => shell.script_file(path, Part::Run),
        None => nearest(shell, NAMES),
    };
    let Some(file) = file else { return Flow::NONE };
    let folder = args.value(&["-d", "--working-directory"]).map(|folder| shell.absolute(folder));
    start(
        shell,
        file,
        &words,
        |module| Module { variables, folder: folder.unwrap_or(module.folder), ..module },
        &invoked_in,
        run.input,
    )
}

fn start<'a>(
    shell: &mut Interpreter,
    file: File,
    words: &[Value],
    adjust: impl FnOnce(Module<'a>) -> Module<'a>,
    invoked_in: &'a str,
    input: &'a Value,
) -> Flow {
    let (folder, variables, done) = (file.folder().to_owned(), Map::default(), Map::default());
    let mut module =
        adjust(Module { file: file.clone(), items: Vec::new(), variables, invoked_in, folder, input, done });
    shell.within(&file, &Value::join(words, " ").text, |shell| {
        module.read(shell, &file);
        shell.isolated(|shell| module.run(shell, words))
    })
}

impl Module<'_> {
    fn read(&mut self, shell: &mut Interpreter, file: &File) {
        if self.items.iter().any(|(known, ..)| known.path == file.path)
            || !shell.spend(file.text.content.len() * 4 + self.items.len())
        {
            return;
        }
        let items: Vec<_> =
            parse(&file.text.content).into_iter().map(|(line, item)| (file.clone(), line, Rc::new(item))).collect();
        self.items.extend(items.iter().cloned());
        for (_, _, item) in items {
            if let Item::Import(path) = &*item
                && let Some(imported) = shell.script_file(&absolute(file.folder(), path).into(), Part::Run)
            {
                shell.loses_track_of_rest(&imported);
                shell.nested(|shell| self.read(shell, &imported));
            }
        }
    }

    fn find(&self, shell: &mut Interpreter, is_wanted: impl Fn(&Item) -> bool) -> Vec<(File, u32, Rc<Item>)> {
        let searched = if shell.spend(self.items.len() * 2) { &self.items[..] } else { &[] };
        searched.iter().filter(|(_, _, item)| is_wanted(item)).cloned().collect()
    }

    fn is_set(&self, shell: &mut Interpreter, setting: &str) -> bool {
        let is_off = |value: &Expression| matches!(value, Expression::Joined(pieces) if pieces[..] == [Expression::Variable("false".to_owned())]);
        !self
            .find(shell, |item| matches!(item, Item::Setting(name, value) if name == setting && !is_off(value)))
            .is_empty()
    }

    fn run(&mut self, shell: &mut Interpreter, mut words: &[Value]) -> Flow {
        shell.change_folder(&self.folder.as_str().into());
        let exports_all = self.is_set(shell, "export");
        // All variables are worked out before any recipe runs.
        for (file, line, item) in self.find(shell, |item| matches!(item, Item::Variable { .. } | Item::Setting(..))) {
            match &*item {
                Item::Variable { name, exports, .. } => {
                    let value = self.variable(shell, name);
                    if *exports || exports_all {
                        shell.set(name, vec![value]);
                    }
                }
                Item::Setting(name, folder) if name == "working-directory" => {
                    let folder = self.evaluate(shell, folder, file.line(line), &Map::default());
                    shell.change_folder(&folder);
                }
                _ => {}
            }
        }
        let mut flow = Flow::NONE;
        if words.is_empty() {
            let recipes = self.find(shell, |item| matches!(item, Item::Recipe(_)));
            let mut recipes = recipes
                .iter()
                .filter_map(|(_, _, item)| if let Item::Recipe(recipe) = &**item { Some(recipe) } else { None });
            let default = recipes.clone().find(|recipe| attribute(recipe, "default").is_some()).or(recipes.next());
            flow = default.map_or(flow, |recipe| self.call(shell, &recipe.name, &mut &[][..]));
        }
        while let Some(name) = words.split_off_first() {
            flow |= self.call(shell, &name.text, &mut words);
        }
        flow
    }

    /// Runs a recipe, which takes its arguments from `words`.
    fn call(&mut self, shell: &mut Interpreter, called: &str, words: &mut &[Value]) -> Flow {
        let (first, inner) = called.split_once("::").map_or((called, None), |(first, inner)| (first, Some(inner)));
        let is_called = |item: &Item| matches!(item, Item::Recipe(Recipe { name, .. }) | Item::Alias { name, .. } | Item::Module { name, .. } if name == first);
        let (mut flow, given) = (Flow::NONE, *words);
        // A recipe may be written once for each system.
        for (file, line, item) in self.find(shell, is_called) {
            *words = given;
            flow |= shell.nested(|shell| match &*item {
                Item::Alias { recipe, .. } if recipe != called => self.call(shell, recipe, words),
                Item::Recipe(recipe) if attribute(recipe, "windows").is_none() => {
                    shell.isolated(|shell| self.recipe(shell, &file, line, recipe, words))
                }
                Item::Module { name, path } => {
                    let path = absolute(file.folder(), path.as_ref().unwrap_or(name));
                    let module = [path.clone(), format!("{path}.just")]
                        .into_iter()
                        .find_map(|path| shell.script_file(&path.into(), Part::Run));
                    let Some(module) = module.or_else(|| file_in(shell, &path, &[&["mod.just"], NAMES].concat()))
                    else {
                        return Flow::NONE;
                    };
                    let words: Vec<Value> =
                        inner.map(Value::from).into_iter().chain(std::mem::take(words).iter().cloned()).collect();
                    start(shell, module, &words, std::convert::identity, self.invoked_in, self.input)
                }
                _ => Flow::NONE,
            });
        }
        flow
    }

    fn recipe(
        &mut self,
        shell: &mut Interpreter,
        file: &File,
        line: u32,
        recipe: &Recipe,
        words: &mut &[Value],
    ) -> Flow {
        let (mut parameters, mut arguments, origin) = (Variables::default(), Vec::new(), file.line(line));
        for parameter in &recipe.parameters {
            let count = if parameter.takes_rest { words.len() } else { words.len().min(1) };
            let given = match (words.split_off(..count).unwrap_or_default(), &parameter.default) {
                ([], Some(default)) => vec![self.evaluate(shell, default, origin, &parameters)],
                // `just` refuses to run it.
                ([], None) if !parameter.takes_rest => return Flow::NONE,
                (given, _) => given.to_vec(),
            };
            parameters.insert(parameter.name.clone(), Value::join(&given, " "));
            arguments.extend(given);
        }
        if self.done.insert(format!("{} {line} {}", file.path, Value::join(&arguments, " ").text), ()).is_some() {
            return Flow::NONE;
        }
        let mut flow = Flow::NONE;
        for (name, given) in &recipe.dependencies {
            let given: Vec<Value> = given.iter().map(|it| self.evaluate(shell, it, origin, &parameters)).collect();
            flow |= self.call(shell, name, &mut &given[..]);
        }
        let exports_all = self.is_set(shell, "export");
        for parameter in recipe.parameters.iter().filter(|parameter| parameter.exports || exports_all) {
            shell.set(&parameter.name, parameters.get(&parameter.name).cloned().into_iter().collect());
        }
        let moved_to = attribute(recipe, "working-directory").or(attribute(recipe, "no-cd").map(|_| self.invoked_in));
        moved_to.iter().for_each(|&folder| shell.change_folder(&folder.into()));
        let mut filled = |shell: &mut Interpreter, (line, text): &(u32, String)| {
            shell.spend(text.len());
            (file.line(*line), self.evaluate(shell, &interpolated(text), file.line(*line), &parameters))
        };
        let lines: Vec<(Origin, Value)> = recipe.body.iter().map(|line| filled(shell, line)).collect();
        let shebang = lines.first().and_then(|(_, line)| line.text.strip_prefix("#!"));
        match (shebang.or(attribute(recipe, "script")), lines.first()) {
            (Some(interpreter), Some(&(origin, _))) => {
                let script = Value::join(lines.iter().map(|(_, line)| line), "\n");
                flow | script_in(shell, interpreter, &script, origin, &arguments, self.input).flow
            }
            _ => flow | self.lines(shell, &lines, &arguments),
        }
    }

    fn lines(&self, shell: &mut Interpreter, lines: &[(Origin, Value)], arguments: &[Value]) -> Flow {
        let follow = |lines: &[(Origin, Value)]| {
            let line = Value::join(lines.iter().map(|(_, line)| line), "\n");
            command(shell, lines[0].0, &line.with(line.text.trim_start_matches(['@', '-'])), arguments, self.input).flow
        };
        lines.split_inclusive(|(_, line)| !line.text.ends_with('\\')).map(follow).collect()
    }

    fn variable(&mut self, shell: &mut Interpreter, wanted: &str) -> Value {
        if let Some(value) = self.variables.get(wanted) {
            return value.clone();
        }
        // It stays unknown to a definition that leads back to it.
        self.variables.insert(wanted.to_owned(), Value::unknown(Flow::NONE));
        for (file, line, item) in self.find(shell, |item| matches!(item, Item::Variable { name, .. } if name == wanted))
        {
            if let Item::Variable { value, .. } = &*item {
                let value = self.evaluate(shell, value, file.line(line), &Map::default());
                self.variables.insert(wanted.to_owned(), value);
            }
        }
        self.variable(shell, wanted)
    }

    fn evaluate(
        &mut self,
        shell: &mut Interpreter,
        expression: &Expression,
        origin: Origin,
        parameters: &Variables,
    ) -> Value {
        let mut all = |shell: &mut Interpreter, expressions: &[Expression]| -> Vec<Value> {
            shell.nested(|shell| expressions.iter().map(|it| self.evaluate(shell, it, origin, parameters)).collect())
        };
        let value = match expression {
            Expression::Text(text) => text.as_str().into(),
            Expression::Variable(name) => parameters.get(name).cloned().unwrap_or_else(|| self.variable(shell, name)),
            Expression::Command(line) => output_of(shell, origin, &line.as_str().into()),
            Expression::Joined(pieces) => Value::join(&all(shell, pieces), ""),
            Expression::IfEqual(parts) => match &all(shell, &parts[..2])[..] {
                [left, right] if left.is_certain() && right.is_certain() => {
                    Value::join(&all(shell, &parts[if left.text == right.text { 2..3 } else { 3..4 }]), "")
                }
                _ => Value::unknown(Flow::NONE),
            },
            Expression::Call(name, arguments) => match (&**name, &all(shell, arguments)[..]) {
                ("justfile_directory" | "justfile_dir" | "source_directory" | "source_dir", []) => {
                    self.file.folder().into()
                }
                ("invocation_directory" | "invocation_dir", []) => self.invoked_in.into(),
                ("home_directory" | "home_dir", []) => shell.variable("HOME"),
                ("just_executable", []) => "just".into(),
                ("justfile", []) => self.file.path.as_str().into(),
                ("env" | "env_var" | "env_var_or_default", [name, default @ ..]) => {
                    match (shell.variable(&name.text), default) {
                        (value, [default]) if !value.is_known() => default.clone(),
                        (value, _) => value,
                    }
                }
                ("quote", [text]) => text.with(super::super::quote(&text.text)),
                ("trim" | "clean" | "absolute_path" | "canonicalize" | "require", [text]) => text.clone(),
                ("join", pieces) => Value::join(pieces, "/"),
                ("shell", [line, ..]) => output_of(shell, origin, line),
                _ => Value::unknown(Flow::NONE),
            },
            Expression::Other => Value::unknown(Flow::NONE),
        };
        if shell.spend(value.text.len() + 16) { value } else { Value::unknown(Flow::NONE) }
    }
}

/// Its argument, which may be empty.
fn attribute<'r>(recipe: &'r Recipe, wanted: &str) -> Option<&'r str> {
    recipe
        .attributes
        .iter()
        .find(|(name, _)| name == wanted)
        .map(|(_, argument)| argument.as_deref().unwrap_or_default())
}

/// Follows a recipe that is one script, for a shell or for another interpreter.
fn script_in(
    shell: &mut Interpreter,
    interpreter: &str,
    script: &Value,
    origin: Origin,
    arguments: &[Value],
    input: &Value,
) -> Value {
    let is_shell = |word| super::super::shells::is_posix_shell(crate::model::files::name(word));
    if interpreter.is_empty() || interpreter.split_whitespace().any(is_shell) {
        return shell.process(arguments, |shell| shell.source_lines(&script.text, origin, input));
    }
    let words: Vec<Value> = interpreter.split_whitespace().map(Value::from).collect();
    shell.at_line(origin, |shell| shell.run(&words, script))
}
