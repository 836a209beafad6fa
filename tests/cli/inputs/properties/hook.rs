//! Hook payloads. Each is read as every agent's.

use doberman::for_tests::{Answer, Caller, Hook, Phase, Route, describe, parse_json};
use serde_json::{Value, json};

use super::PRIVATE;

pub fn seeds() -> Vec<Vec<u8>> {
    let patch = "*** Begin Patch\n*** Update File: a\n*** Move to: b\n+hunter2\n*** Delete File: c\n*** End Patch";
    let calls = [
        ("Bash", json!({ "command": "echo hunter2", "workdir": "web" })),
        ("Shell", json!(r#"{"command":["ls","hunter2"]}"#)),
        ("run_shell_command", json!({ "command": "ls", "dir_path": "hunter2" })),
        ("Monitor", json!({ "ws": { "url": "wss://hunter2.example" } })),
        ("MultiEdit", json!({ "file_path": "hunter2", "edits": [{ "new_string": "é𝄞" }] })),
        ("Grep", json!({ "pattern": "hunter2", "glob": "*.rs" })),
        ("apply_patch", json!({ "command": patch })),
        ("read_many_files", json!({ "include": ["hunter2", "b"] })),
        ("web_fetch", json!({ "prompt": "Read (https://hunter2.example)." })),
        ("MCP:hunter2", Value::Null),
        ("MCP:", Value::Null),
    ];
    let frames = [
        json!({ "hook_event_name": "PreToolUse", "cwd": "/w", "permission_mode": "plan", "session_id": "s" }),
        json!({ "hook_event_name": "PostToolUseFailure", "error": "hunter2", "tool_response": "Exit code: 1\nOutput:" }),
        json!({ "hook_event_name": "PostToolUse", "timestamp": "2027-01-02T10:15:49.249Z", "tool_result": { "text_result_for_llm": "hunter2" } }),
        json!({ "sessionId": "s", "timestamp": 1, "toolName": "a-b_c", "toolArgs": "{}", "error": "hunter2" }),
        json!({ "hook_event_name": "AfterTool", "mcp_context": { "server_name": "a", "tool_name": "b" } }),
        json!({ "hook_event_name": "beforeShellExecution", "cursor_version": "2", "command": "ls", "cwd": "/w" }),
        json!({ "hook_event_name": "postToolUse", "workspace_roots": ["/w", "/x"], "tool_output": "[\"\\ud83d\"]" }),
    ];
    let payload = |(mut frame, (tool, input)): (Value, (&str, Value))| {
        (frame["tool_name"], frame["tool_input"]) = (tool.into(), input);
        frame.to_string().into_bytes()
    };
    frames.iter().flat_map(|frame| calls.clone().map(|call| (frame.clone(), call))).map(payload).collect()
}

pub fn check(bytes: &[u8]) {
    let parsed = parse_json(bytes);
    assert!(parsed.as_ref().err().is_none_or(|error| !error.to_string().contains(PRIVATE)), "an error echoes input");
    if let Ok(strictly) = serde_json::from_slice::<Value>(bytes) {
        assert_eq!(parsed.as_ref().ok(), Some(&strictly));
    }
    let payload = parsed.unwrap_or_default();
    for name in Hook::names() {
        let caller = Caller::new(Hook::named(name, Route::Settings).unwrap(), &payload);
        if caller.phase == Phase::Before {
            let refusal = caller.reply(Answer::Deny("No.".to_owned())).stdout.unwrap();
            let places = [
                &refusal["decision"],
                &refusal["permission"],
                &refusal["permissionDecision"],
                &refusal["hookSpecificOutput"]["permissionDecision"],
            ];
            assert!(places.contains(&&json!("deny")) || refusal["deny"] == "No.", "a refusal does not refuse");
        }
        let event = match caller.event(payload.clone()) {
            Ok(event) => event,
            Err(error) => {
                assert!(!describe(&error).contains(PRIVATE), "an error echoes input");
                continue;
            }
        };
        assert!(event.origin.cwd.is_absolute() && event.call.cwd.is_absolute() && !event.call.tool.is_empty());
        let is_shell_tool = payload["tool_name"] == "Bash" && ["claude", "codex"].contains(&caller.agent.about().name);
        if let Some(command) = payload["tool_input"].get("command").filter(|it| is_shell_tool && it.is_string()) {
            assert_eq!((&*event.call.tool, &event.call.arguments["command"]), ("run_command", command));
        }
    }
}
