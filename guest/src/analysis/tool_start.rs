//! A call of a server's tool, as the command line that would say the same.

use serde_json::Value as Json;

use crate::analysis::tool::words;
use crate::model::action::Arguments;
use crate::model::starts::{Conduct, Start, chooses_environment, is_one_word};

/// Only switches and the arguments that choose an action, an environment or everything count. The rest is content.
pub fn of(tool: &str, arguments: &Arguments, conduct: Conduct) -> Start {
    let (mut args, mut environment) = (Vec::new(), Vec::new());
    for (key, value) in arguments {
        match value {
            Json::Bool(true) if is_one_word(key) => args.push(format!("--{}", words(key).join("-"))),
            Json::String(text) if !is_one_word(text) => {}
            Json::String(text) if matches!(&**text, "all" | "*") => args.push("--all".to_owned()),
            Json::String(text) if chooses_action(key) => args.insert(0, text.clone()),
            Json::String(text) if chooses_environment(key) || matches!(&**key, "app" | "project" | "database") => {
                environment.push(text.as_str());
            }
            _ => {}
        }
    }
    Start {
        program: tool.to_ascii_lowercase(),
        path: tool.to_owned(),
        args: args.join(" "),
        environment: environment.join(" "),
        conduct: Conduct { is_foreign: true, is_tool: true, ..conduct },
        script: None,
    }
}

fn chooses_action(key: &str) -> bool {
    matches!(key, "action" | "operation" | "op" | "method" | "verb" | "job" | "task" | "workflow" | "pipeline")
}
