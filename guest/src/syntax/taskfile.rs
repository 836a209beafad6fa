//! A Taskfile: its variables, includes and tasks.

use super::yaml::{self, Node};

#[derive(Default)]
pub struct Taskfile {
    pub settings: Settings,
    /// Each with its namespace, which is empty if its tasks keep their own names.
    pub includes: Vec<(String, Include)>,
    pub tasks: Vec<Task>,
}

/// What a file, an include, a task or a call of one may set.
#[derive(Default)]
pub struct Settings {
    pub variables: Vec<Variable>,
    pub environment: Vec<Variable>,
    pub folder: Option<String>,
}

pub struct Include {
    pub path: String,
    pub settings: Settings,
}

pub struct Variable {
    pub line: u32,
    pub name: String,
    pub value: Value,
}

pub enum Value {
    Text(String),
    /// What a command prints.
    Command(String),
    Other,
}

pub struct Task {
    /// Its name, then its aliases.
    pub names: Vec<String>,
    pub settings: Settings,
    /// Its dependencies, then its checks, then its commands, each with its line.
    pub steps: Vec<(u32, Step)>,
}

pub enum Step {
    Command(String),
    Task(String, Settings),
}

pub fn parse(text: &str) -> Option<Taskfile> {
    let root = yaml::document(text.as_bytes()).ok()?;
    let include = |(namespace, node): (&str, &Node)| {
        let path = node.get("taskfile").unwrap_or(node).scalar()?.to_owned();
        let is_flat = node.get("flatten").and_then(Node::scalar) == Some("true");
        Some((if is_flat { String::new() } else { namespace.to_owned() }, Include { path, settings: settings(node) }))
    };
    Some(Taskfile {
        settings: settings(&root),
        includes: members(&root, "includes").filter_map(include).collect(),
        tasks: members(&root, "tasks").map(|(name, node)| task(name, node)).collect(),
    })
}

fn members<'n, 'a>(node: &'n Node<'a>, key: &str) -> impl Iterator<Item = (&'n str, &'n Node<'a>)> + use<'n, 'a> {
    node.get(key).into_iter().flat_map(Node::members)
}

fn settings(node: &Node) -> Settings {
    let variable = |(name, node): (&str, &Node)| {
        let value = match (node.scalar(), node.get("sh").and_then(Node::scalar)) {
            (Some(text), _) => Value::Text(text.to_owned()),
            (_, Some(command)) => Value::Command(command.to_owned()),
            _ => Value::Other,
        };
        Variable { line: node.line() as u32, name: name.to_owned(), value }
    };
    Settings {
        variables: members(node, "vars").map(variable).collect(),
        environment: members(node, "env").map(variable).collect(),
        folder: node.get("dir").and_then(Node::scalar).map(str::to_owned),
    }
}

fn task(name: &str, node: &Node) -> Task {
    let items = |key| node.get(key).map_or(&[][..], Node::one_or_many).iter();
    let dependencies = items("deps").filter_map(|it| Some((it.line() as u32, call(it.get("task").unwrap_or(it), it)?)));
    // A task may be no more than its commands.
    let commands = ["preconditions", "status", "cmds", "cmd"]
        .into_iter()
        .flat_map(items)
        .chain(node.one_or_many().iter().filter(|_| !node.is_mapping()));
    Task {
        names: [name].into_iter().chain(items("aliases").filter_map(Node::scalar)).map(str::to_owned).collect(),
        settings: settings(node),
        steps: dependencies.chain(commands.filter_map(step)).collect(),
    }
}

fn call(name: &Node, node: &Node) -> Option<Step> {
    Some(Step::Task(name.scalar()?.to_owned(), settings(node)))
}

fn step(node: &Node) -> Option<(u32, Step)> {
    let node = node.get("defer").unwrap_or(node);
    if let Some(name) = node.get("task") {
        return Some((node.line() as u32, call(name, node)?));
    }
    let command = node.get("cmd").or(node.get("sh")).unwrap_or(node);
    Some((command.line() as u32, Step::Command(command.scalar()?.to_owned())))
}
