//! pi's built-in tools.

use anyhow::Result;

use crate::agents::json::Object;
use crate::agents::tool::{Action, Tool, file_of_uri};
use crate::base::wit::decisions::Shell;

pub fn translate(name: &str, input: Object) -> Result<Tool> {
    Ok(match name {
        "bash" => Tool::command(input, Shell::Posix)?,
        "powershell" => Tool::command(input, Shell::Powershell)?,
        "read" => Tool::read(with_plain_path(input))?,
        "grep" => Tool::search(with_plain_path(input)),
        "find" | "ls" => Tool::list(with_plain_path(input)),
        "write" | "edit" => Tool::write(with_plain_path(input))?,
        "list_mcp_resources" | "list_mcp_resource_templates" | "read_mcp_resource" => Tool::mcp_resource(input),
        // A script can only call other tools, and each of those calls comes by itself.
        "codemode" => Tool::action(Action::StartSubagent),
        "tool_search" => Tool::action(Action::LookUp),
        _ => Tool::other(name, input),
    })
}

/// Its file tools also take a `file://` URL.
fn with_plain_path(mut input: Object) -> Object {
    if let Some(path) = input.get("path").and_then(|path| file_of_uri(path.as_str()?)) {
        input.insert("path".to_owned(), path.into());
    }
    input
}
