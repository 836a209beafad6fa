//! Claude Code's built-in tools.

use anyhow::Result;
use serde_json::Value;

use crate::agents::json::{Object, take_text};
use crate::agents::tool::{Action, Tool};
use crate::base::call::Withholding;
use crate::base::wit::decisions::Shell;

pub fn translate(name: &str, input: Object) -> Result<Tool> {
    // A monitor's events go to the model past every hook.
    Ok(form(name, input)?.withheld(if name == "Monitor" { Withholding::Never } else { Withholding::UnlessFailed }))
}

fn form(name: &str, mut input: Object) -> Result<Tool> {
    Ok(match name {
        "Bash" => Tool::command(input, Shell::Posix)?,
        "PowerShell" => Tool::command(input, Shell::Powershell)?,
        "Monitor" if input.contains_key("command") => Tool::command(input, Shell::Posix)?,
        "Monitor" => match input.get("ws").map(|socket| socket.get("url").unwrap_or(socket)) {
            Some(Value::String(url)) => Tool::fetch(vec![url.clone()]),
            _ => Tool::other(name, input),
        },
        "Read" | "NotebookRead" => Tool::read(input)?,
        "Grep" => Tool::search(input),
        "Glob" | "LS" => Tool::list(input),
        "Write" | "Edit" | "MultiEdit" | "NotebookEdit" => Tool::write(input)?,
        "WebFetch" => Tool::fetch_url(input)?,
        "WebSearch" => Tool::web_search(take_text(&mut input, &["query"])),
        "ListMcpResourcesTool" | "ReadMcpResourceTool" | "ReadMcpResourceDirTool" => Tool::mcp_resource(input),
        // These keep their data with the agent's vendor, as a server would.
        "Artifact" | "Projects" | "RemoteTrigger" => Tool::mcp("claude", name, input),
        // Without this, Claude Code itself refuses to remove a worktree that has changes.
        "ExitWorktree" if input.get("discard_changes").is_some_and(|it| *it == true || it == "true") => {
            match input.get("action") {
                Some(action) if action == "keep" => Tool::action(Action::Move),
                _ => Tool::line("git worktree remove --force .", Shell::Posix),
            }
        }
        "EnterWorktree" | "ExitWorktree" => Tool::action(Action::Move),
        "Agent" | "Task" | "Workflow" | "TeamCreate" => Tool::action(Action::StartSubagent),
        "AskUserQuestion"
        | "SendMessage"
        | "SendUserMessage"
        | "PushNotification"
        | "ReportFindings"
        | "StructuredOutput"
        | "ProposeSkills"
        | "OfferChromeSetup"
        | "ShowOnboardingRolePicker" => Tool::action(Action::Message),
        "TodoWrite" | "TodoRead" | "TaskCreate" | "TaskGet" | "TaskList" | "TaskUpdate" | "EnterPlanMode"
        | "ExitPlanMode" | "ProposeGoal" | "CronCreate" | "CronDelete" | "CronList" | "ScheduleWakeup" => {
            Tool::action(Action::Plan)
        }
        "Skill" | "SlashCommand" | "ToolSearch" | "RefreshMcpTools" | "DeferredToolPlaceholder" => {
            Tool::action(Action::LookUp)
        }
        "ListAgents" | "TaskOutput" | "TaskStop" | "BashOutput" | "KillShell" | "ReadNotifications" | "TeamDelete" => {
            Tool::action(Action::Supervise)
        }
        _ => Tool::other(name, input),
    })
}
