//! OpenCode's built-in tools.

use anyhow::Result;

use crate::agents::SYSTEM_SHELL;
use crate::agents::json::{Object, take_text};
use crate::agents::tool::{Action, Tool, mcp_name};

pub fn translate(name: &str, mut input: Object) -> Result<Tool> {
    Ok(match name {
        "bash" => Tool::command(input, SYSTEM_SHELL)?,
        "read" | "lsp" => Tool::read(input)?,
        "grep" => Tool::search(input),
        "glob" | "list" => Tool::list(input),
        "write" | "edit" | "multiedit" => Tool::write(input)?,
        "apply_patch" | "patch" => Tool::patch(input)?,
        "webfetch" => Tool::fetch_url(input)?,
        "websearch" | "codesearch" => Tool::web_search(take_text(&mut input, &["query"])),
        "list_mcp_resources" | "list_mcp_resource_templates" | "read_mcp_resource" => Tool::mcp_resource(input),
        "task" => Tool::action(Action::StartSubagent),
        "question" | "StructuredOutput" => Tool::action(Action::Message),
        "todowrite" | "todoread" | "plan_enter" | "plan_exit" => Tool::action(Action::Plan),
        // `invalid` tells the model that it has misspelled a call.
        "skill" | "invalid" => Tool::action(Action::LookUp),
        _ => Tool::other(name, input),
    })
}

/// The neutral name of `SERVER_TOOL`, if one of `servers` fits and no built-in tool does.
pub fn of_server(name: &str, servers: impl Iterator<Item = String>) -> Option<String> {
    let spelled = |server: String| server.replace(|it: char| !it.is_ascii_alphanumeric() && it != '-', "_");
    let tools = servers.map(spelled).filter_map(|server| name.strip_prefix(&server)?.strip_prefix('_'));
    let tool = tools.min_by_key(|tool| tool.len())?;
    let is_built_in = translate(name, Object::new()).ok().is_none_or(|form| !form.is_named(name));
    (!is_built_in).then(|| mcp_name(&name[..name.len() - tool.len() - 1], tool))
}
