//! Copilot CLI's built-in tools. To Claude Code's hooks it gives that agent's names, with its own arguments.

use anyhow::Result;

use crate::agents::SYSTEM_SHELL;
use crate::agents::json::{Object, take_text};
use crate::agents::tool::{Action, Tool};
use crate::base::call::Withholding;
use crate::base::wit::decisions::Shell;

pub fn translate(name: &str, mut input: Object) -> Result<Tool> {
    let mut typed = |shell| match take_text(&mut input, &["input"]) {
        Some(line) => Tool::line(line, shell),
        None => Tool::action(Action::Supervise),
    };
    Ok(match name {
        "write_bash" => typed(Shell::Posix),
        "write_powershell" => typed(Shell::Powershell),
        "bash" => Tool::command(input, Shell::Posix)?,
        "powershell" => Tool::command(input, Shell::Powershell)?,
        "Bash" | "local_shell" => Tool::command(input, SYSTEM_SHELL)?,
        "str_replace_editor" | "Edit" if input.get("command").is_some_and(|verb| verb == "view") => Tool::read(input)?,
        "view" | "Read" | "show_file" => Tool::read(input)?,
        "apply_patch" => Tool::patch(input)?,
        "Edit" if input.contains_key("input") => Tool::patch(input)?,
        "create" | "edit" | "str_replace" | "insert" | "str_replace_editor" | "Write" | "Edit" => Tool::write(input)?,
        "grep" | "rg" | "Grep" => Tool::search(input),
        "glob" | "Glob" => Tool::list(input),
        "web_fetch" | "WebFetch" => Tool::fetch_url(input)?,
        "web_search" | "WebSearch" => Tool::web_search(take_text(&mut input, &["query"])),
        "task" | "Task" | "Agent" => Tool::action(Action::StartSubagent),
        "ask_user" | "AskUserQuestion" | "write_agent" | "report_intent" | "task_complete" => {
            Tool::action(Action::Message)
        }
        // `sql` works on the session's own list of things to do.
        "sql" | "update_todo" | "TodoWrite" | "exit_plan_mode" | "ExitPlanMode" => Tool::action(Action::Plan),
        "skill" | "Skill" | "session_store_sql" | "fetch_copilot_cli_documentation" | "tool_search_tool" => {
            Tool::action(Action::LookUp)
        }
        "read_bash" | "stop_bash" | "list_bash" | "read_powershell" | "stop_powershell" | "list_powershell"
        | "read_agent" | "list_agents" => Tool::action(Action::Supervise),
        _ => match server_and_tool(name) {
            // A server's error cannot be replaced.
            Some((server, tool)) => Tool::mcp(server, tool, input).withheld(Withholding::UnlessFailed),
            None => Tool::other(name, input),
        },
    })
}

/// Both halves of `server-tool` may hold `-`. A tool whose name has `_` seldom has that too.
fn server_and_tool(name: &str) -> Option<(&str, &str)> {
    let dash = name.find('_').and_then(|underscore| name[..underscore].rfind('-')).or_else(|| name.find('-'))?;
    Some((&name[..dash], &name[dash + 1..]))
}
