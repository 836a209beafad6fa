//! Qwen Code's built-in tools.

use anyhow::Result;
use serde_json::json;

use crate::agents::SYSTEM_SHELL;
use crate::agents::json::{Object, take_text, unwrapped};
use crate::agents::tool::{Action, Tool, arguments};
use crate::base::call::Withholding;
use crate::base::wit::decisions::Shell;

pub fn translate(name: &str, mut input: Object) -> Result<Tool> {
    // A transcript has this wrapper, where a hook is told of the tool inside.
    let inner = (name == "tool_call").then(|| take_text(&mut input, &["name"])).flatten();
    if inner.is_some() {
        input = arguments(unwrapped(input.remove("arguments").unwrap_or_default()));
    }
    let name = inner.as_deref().unwrap_or(name);
    // What these print later goes to the model past every hook.
    let runs_on = name == "monitor" || input.get("is_background").is_some_and(|it| *it == true);
    Ok(form(name, input)?.withheld(if runs_on { Withholding::Never } else { Withholding::UnlessFailed }))
}

fn form(name: &str, mut input: Object) -> Result<Tool> {
    Ok(match name {
        "run_shell_command" | "monitor" => Tool::command(input, SYSTEM_SHELL)?,
        "read_file" | "zoom_image" => Tool::read(input)?,
        "grep_search" | "lsp" => Tool::search(input),
        "glob" | "list_directory" => Tool::list(input),
        "write_file" | "edit" | "notebook_edit" => Tool::write(input)?,
        "web_fetch" => Tool::fetch_url(input)?,
        "web_search" => Tool::web_search(take_text(&mut input, &["query"])),
        "read_mcp_resource" => Tool::mcp_resource(input),
        // Without this, Qwen Code itself refuses to remove a worktree that has changes.
        "exit_worktree" if input.get("discard_changes").is_some_and(|it| *it == true || it == "true") => {
            let worktree = format!(".qwen/worktrees/{}", take_text(&mut input, &["name"]).unwrap_or_default());
            match input.get("action") {
                Some(action) if action == "keep" => Tool::action(Action::Move),
                _ => Tool::line(json!(["git", "worktree", "remove", "--force", worktree]), Shell::Posix),
            }
        }
        "enter_worktree" | "exit_worktree" => Tool::action(Action::Move),
        "agent" | "workflow" | "create_sub_session" | "team_create" => Tool::action(Action::StartSubagent),
        "ask_user_question" | "send_message" | "structured_output" | "report_findings" | "team_plan_approval" => {
            Tool::action(Action::Message)
        }
        "todo_write" | "task_create" | "task_update" | "task_list" | "enter_plan_mode" | "exit_plan_mode"
        | "get_goal" | "update_goal" | "propose_goal" | "cron_create" | "cron_list" | "cron_delete" | "loop_wakeup" => {
            Tool::action(Action::Plan)
        }
        "skill" | "tool_search" | "tool_call" => Tool::action(Action::LookUp),
        "list_agents" | "task_stop" | "request_shutdown" | "team_delete" => Tool::action(Action::Supervise),
        _ => Tool::other(name, input),
    })
}
