//! Gemini CLI. Its `ask` is undocumented, and would override a deny of Gemini's own policy.

use anyhow::Result;
use serde_json::Value;

use super::json::{Object, take_text};
use super::{Caller, Event, Phase, Tool};
use crate::platform::SYSTEM_SHELL;
use crate::platform::path_from_env;

pub fn phase(event_name: &str) -> Phase {
    match event_name {
        "BeforeTool" => Phase::Before,
        "AfterTool" => Phase::After,
        _ => Phase::Other,
    }
}

pub fn translate(name: &str, mut input: Object) -> Result<Tool> {
    Ok(match name {
        "run_shell_command" => Tool::command(input, SYSTEM_SHELL)?,
        "read_file" => Tool::read(input)?,
        "read_many_files" => {
            let globs = ["include", "paths"].into_iter().filter_map(|key| input.get(key)?.as_array()).flatten();
            Tool::read_all(globs.filter_map(Value::as_str).map(str::to_owned).collect())
        }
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
        _ => Tool::other(name, input),
    })
}

pub fn event(caller: &Caller, mut payload: Object) -> Result<Event> {
    // `mcp_<server>_<tool>` cannot be split, since both names may hold `_`.
    let mcp_name = |key| payload.get("mcp_context")?.get(key)?.as_str();
    let name = match (mcp_name("server_name"), mcp_name("tool_name")) {
        (Some(server), Some(tool)) => format!("mcp__{server}__{tool}"),
        _ => caller.tool_name.clone(),
    };
    let event = caller.plain_event(&name, &mut payload)?;
    Ok(Event { project: path_from_env("GEMINI_PROJECT_DIR"), failed: !event.output["error"].is_null(), ..event })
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
