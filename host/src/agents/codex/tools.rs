//! Codex's built-in tools. Hooks call every shell tool `Bash`, and rollouts keep the tools' own names.

use anyhow::Result;
use serde_json::Value;

use crate::agents::SYSTEM_SHELL;
use crate::agents::json::Object;
use crate::agents::tool::{Action, Tool};
use crate::base::call::{Oversight, Withholding};

pub const RESOURCE_TOOLS: [&str; 3] = ["read_mcp_resource", "list_mcp_resources", "list_mcp_resource_templates"];
/// Hooks join these to a tool's name with nothing between.
const NAMESPACES: [&str; 5] = ["collaboration", "multi_agent_v1", "multi_agent_v2", "clock", "goals"];

pub fn translate(name: &str, mut input: Object) -> Result<Tool> {
    let bare = NAMESPACES.iter().find_map(|namespace| name.strip_prefix(namespace)).unwrap_or(name);
    Ok(match bare.trim_start_matches('_') {
        "Bash" | "exec_command" | "shell" | "shell_command" | "local_shell" => {
            input.get_mut("command").into_iter().for_each(unwrap_line);
            let mut command = Tool::command(input, SYSTEM_SHELL)?;
            // `write_stdin` fires no hook, nor does what a command prints while it still runs.
            command.oversight = Oversight { withholding: Withholding::OnceEnded, takes_later_input: true };
            command
        }
        "apply_patch" => Tool::patch(input)?,
        "view_image" => Tool::read(input)?,
        _ if RESOURCE_TOOLS.contains(&name) => Tool::mcp_resource(input),
        "spawn_agent" | "resume_agent" | "followup_task" => Tool::action(Action::StartSubagent),
        "request_user_input"
        | "request_user_input_async"
        | "send_message_to_user_async"
        | "request_permissions"
        | "send_message"
        | "send_input" => Tool::action(Action::Message),
        "update_plan" | "create_goal" | "get_goal" | "update_goal" | "sleep" => Tool::action(Action::Plan),
        "tool_search" | "list_agent_models" | "curr_time" => Tool::action(Action::LookUp),
        "wait" | "write_stdin" | "wait_agent" | "list_agents" | "interrupt_agent" | "close_agent" => {
            Tool::action(Action::Supervise)
        }
        // A server's error fires no hook.
        _ => Tool::other(name, input).withheld(Withholding::UnlessFailed),
    })
}

/// A rollout has the shell's own arguments, where the hook got only the line.
fn unwrap_line(command: &mut Value) {
    if let Some([Value::String(shell), option, line @ Value::String(_)]) = command.as_array_mut().map(Vec::as_mut_slice)
        && matches!(shell.rsplit('/').next(), Some("sh" | "bash" | "zsh"))
        && (*option == "-lc" || *option == "-c")
    {
        *command = line.take();
    }
}
