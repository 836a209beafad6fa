//! Gemini CLI's built-in tools.

use anyhow::Result;

use crate::agents::SYSTEM_SHELL;
use crate::agents::json::{Object, take_text};
use crate::agents::tool::{Action, Tool, texts};

pub fn translate(name: &str, mut input: Object) -> Result<Tool> {
    Ok(match name {
        "run_shell_command" => Tool::command(input, SYSTEM_SHELL)?,
        "read_file" => Tool::read(input)?,
        "read_many_files" => Tool::read_all(texts(input.get("include")).chain(texts(input.get("paths"))).collect()),
        "list_directory" | "glob" => Tool::list(input),
        "grep_search" | "search_file_content" => Tool::search(input),
        "write_file" | "replace" => Tool::write(input)?,
        "web_fetch" => {
            let prompt = take_text(&mut input, &["prompt", "url"]);
            match prompt.as_deref().map(urls).filter(|urls| !urls.is_empty()) {
                Some(urls) => Tool::fetch(urls),
                None => Tool::web_search(prompt),
            }
        }
        "google_web_search" => Tool::web_search(take_text(&mut input, &["query"])),
        "list_mcp_resources" | "read_mcp_resource" => Tool::mcp_resource(input),
        "invoke_agent" => Tool::action(Action::StartSubagent),
        "ask_user" | "complete_task" | "update_topic" => Tool::action(Action::Message),
        "write_todos" | "enter_plan_mode" | "exit_plan_mode" => Tool::action(Action::Plan),
        _ if name.starts_with("tracker_") => Tool::action(Action::Plan),
        "activate_skill" | "get_internal_docs" => Tool::action(Action::LookUp),
        "list_background_processes" | "read_background_output" => Tool::action(Action::Supervise),
        _ => Tool::other(name, input),
    })
}

/// Like Gemini, it takes each word that holds `://` for a URL.
fn urls(prompt: &str) -> Vec<String> {
    let words = prompt.split_whitespace().filter(|word| word.contains("://"));
    words
        .map(|word| {
            word.trim_start_matches(['(', '<', '"', '\'']).trim_end_matches([')', '>', '"', '\'', ',', '.']).to_owned()
        })
        .collect()
}
