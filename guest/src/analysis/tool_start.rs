//! A call of a server's tool, as the command line that would say the same.

use serde_json::Value as Json;

use crate::analysis::tool::words;
use crate::model::action::Arguments;
use crate::model::starts::{Conduct, Start, chooses_environment, is_one_word};

/// What lies deeper is content.
const DEEPEST: usize = 4;

/// Only switches and the arguments that choose an action, an environment or everything count. The rest is content.
pub fn of(tool: &str, arguments: &Arguments, conduct: Conduct) -> Start {
    let mut line = Line::default();
    for (key, value) in arguments {
        line.note(key, value, 0, false);
    }
    Start {
        program: tool.to_ascii_lowercase(),
        path: tool.to_owned(),
        args: line
            .actions
            .into_iter()
            .rev()
            .chain(line.options.iter().map(String::as_str))
            .collect::<Vec<_>>()
            .join(" "),
        environment: line.environment.join(" "),
        surroundings: String::new(),
        conduct: Conduct { is_foreign: true, is_tool: true, ..conduct },
        script: None,
    }
}

#[derive(Default)]
struct Line<'a> {
    actions: Vec<&'a str>,
    options: Vec<String>,
    environment: Vec<&'a str>,
}

impl<'a> Line<'a> {
    /// A nested value may speak of only a part of the call, so it cannot make the whole harmless.
    fn note(&mut self, key: &str, value: &'a Json, depth: usize, is_listed: bool) {
        let is_nested = depth > 0;
        match value {
            Json::Array(items) if depth < DEEPEST => {
                items.iter().for_each(|item| self.note(key, item, depth + 1, true))
            }
            Json::Object(fields) if depth < DEEPEST => {
                for (field, value) in fields {
                    // `{"environment": {"name": "production"}}`
                    let names_parent = matches!(&**field, "name" | "id") && value.is_string();
                    self.note(if names_parent { key } else { field }, value, depth + 1, is_listed);
                }
            }
            Json::Bool(true) if is_nested && matches!(key, "check" | "help" | "list" | "version") => {}
            Json::Bool(true) if is_listed && key.starts_with("dry") => {}
            Json::Bool(true) if is_one_word(key) => self.options.push(format!("--{}", words(key).join("-"))),
            Json::String(text) if !is_one_word(text) || (is_nested && text == "local") => {}
            Json::String(text) if matches!(&**text, "all" | "*") => self.options.push("--all".to_owned()),
            // A list of actions is most often the steps of an edit, or of a visit to a page.
            Json::String(_) if chooses_action(key) && is_listed => {}
            Json::String(text) if chooses_action(key) && is_nested => self.options.push(format!("--action={text}")),
            Json::String(text) if chooses_action(key) => self.actions.push(text),
            Json::String(text) if chooses_place(key.strip_suffix('s').unwrap_or(key)) => self.environment.push(text),
            _ => {}
        }
    }
}

fn chooses_place(key: &str) -> bool {
    chooses_environment(key) || matches!(key, "app" | "project" | "database")
}

fn chooses_action(key: &str) -> bool {
    matches!(key, "action" | "operation" | "op" | "method" | "verb" | "job" | "task" | "workflow" | "pipeline")
}
