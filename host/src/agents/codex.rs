//! Codex CLI. It ignores `ask`, and runs the call.

use anyhow::{Context, Result, ensure};

use super::json::{Object, take_text};
use super::{Caller, Event, Tool};
use crate::platform::SYSTEM_SHELL;

/// Hooks call every shell tool `Bash`. Rollouts keep the tools' own names.
pub fn translate(name: &str, mut input: Object) -> Result<Tool> {
    Ok(match name {
        "Bash" | "exec_command" | "shell" | "shell_command" | "local_shell" => Tool::command(input, SYSTEM_SHELL)?,
        "apply_patch" => patch(&take_text(&mut input, &["command", "input", "patch"]).context("its patch is empty")?)?,
        "view_image" => Tool::read(input)?,
        _ => Tool::other(name, input),
    })
}

pub fn event(caller: &Caller, mut payload: Object) -> Result<Event> {
    let mut event = caller.plain_event(&caller.tool_name, &mut payload)?;
    event.failed =
        event.output.as_str().and_then(exit_code).is_some_and(|code| code != 0) || event.output["isError"] == true;
    Ok(event)
}

/// The exit code in the header of a command's output. The command could print anything below that.
pub fn exit_code(output: &str) -> Option<i64> {
    let mut header = output.lines().take(8).take_while(|line| !line.starts_with("Output:"));
    header.find_map(|line| {
        line.strip_prefix("Process exited with code ").or(line.strip_prefix("Exit code: "))?.trim().parse().ok()
    })
}

fn patch(patch: &str) -> Result<Tool> {
    let (mut written, mut deleted, mut added) = (Vec::new(), Vec::new(), String::new());
    for line in patch.lines() {
        // Codex also trims a line before it looks for a header.
        let header = line.trim().strip_prefix("*** ").and_then(|header| header.split_once(": "));
        match header.map(|(verb, path)| (verb, path.trim().to_owned())) {
            Some(("Add File" | "Update File", path)) => written.push(path),
            Some(("Delete File", path)) => deleted.push(path),
            Some(("Move to", path)) => {
                deleted.extend(written.pop());
                written.push(path);
            }
            _ => added.extend(line.strip_prefix('+').into_iter().flat_map(|text| [text, "\n"])),
        }
    }
    ensure!(!(written.is_empty() && deleted.is_empty()), "its patch names no file");
    Ok(Tool::change(written, added, deleted))
}
