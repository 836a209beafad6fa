//! Claude Code transcripts, Codex rollouts and decision logs.

use std::fs;

use doberman::Repository;
use doberman::for_tests::{Files, PastId, PastOutcome as Outcome, Progress, Reader, Record, describe};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::PRIVATE;

thread_local! {
    static SCRATCH: (TempDir, Repository) = {
        let folder = tempfile::tempdir().unwrap();
        let repository = Repository::open(Some(folder.path())).unwrap();
        (folder, repository)
    };
}

fn claude(block: Value) -> Value {
    json!({ "type": "user", "cwd": "/w", "timestamp": "2026-12-01T09:30:00Z", "message": { "content": [block] } })
}

pub fn seeds() -> Vec<Vec<u8>> {
    let codex = |kind: &str, payload: Value| json!({ "type": kind, "payload": payload });
    let output = |output: Value| json!({ "type": "function_call_output", "call_id": "b", "output": output });
    let completed = |item: Value| codex("event_msg", json!({ "type": "item_completed", "item": item }));
    let shell =
        json!({ "type": "function_call", "name": "shell", "call_id": "b", "arguments": r#"{"cmd":"hunter2"}"# });
    let files = [
        vec![
            claude(json!({ "type": "tool_use", "id": "a", "name": "Edit", "input": { "file_path": "hunter2" } })),
            claude(json!({ "type": "tool_result", "tool_use_id": "a", "is_error": true, "content": "é ".repeat(210) })),
            claude(
                json!({ "type": "tool_result", "tool_use_id": "a", "content": [{ "text": "The user doesn't want to" }] }),
            ),
            json!({ "type": "user", "toolDenialKind": "interrupted", "message": { "content": "hunter2" } }),
        ],
        vec![
            codex("session_meta", json!({ "cwd": "/w" })),
            codex("response_item", shell.clone()),
            codex("response_item", output("Process exited with code 1\nOutput:\nhunter2".into())),
            codex(
                "event_msg",
                json!({ "type": "exec_command_end", "call_id": "b", "status": "declined", "exit_code": 0 }),
            ),
        ],
        vec![shell, output(r#"{"output":"hunter2","metadata":{"exit_code":2}}"#.into())],
        vec![
            completed(json!({ "type": "CommandExecution", "id": "c", "command": ["ls"], "cwd": "file:///w%20x" })),
            completed(json!({ "type": "FileChange", "id": "d", "changes": { "a": { "type": "delete" } } })),
            codex(
                "response_item",
                json!({ "type": "custom_tool_call", "namespace": "mcp__a", "name": "b", "call_id": "e" }),
            ),
        ],
        vec![json!({ "id": 1, "ts": "2026", "final_verdict": "AUTH", "auth_result": "totp", "human_confirmed": 1 })],
    ];
    files.iter().map(|lines| lines.iter().map(|line| format!("{line}\n")).collect::<String>().into_bytes()).collect()
}

pub fn check(bytes: &[u8]) {
    let calls = read(bytes);
    let Some(text) = str::from_utf8(bytes).ok().filter(|text| !text.starts_with('\u{feff}')) else {
        return;
    };
    let from_windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    assert_eq!(calls, read(&from_windows.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>()));

    let id = "a call that no mutation would name";
    let call = claude(json!({ "type": "tool_use", "id": id, "name": "Bash", "input": { "command": "ls" } }));
    let mut refusal = claude(json!({ "type": "tool_result", "tool_use_id": id }));
    refusal["toolDenialKind"] = "user-rejected".into();
    let around = read(format!("{call}\n{text}\n{refusal}\n").as_bytes()).unwrap();
    assert_eq!(around[0], (id.to_owned(), Outcome::Refused), "the lines between hide a refusal");
}

/// Each call's id and outcome, unless the file is rejected.
fn read(bytes: &[u8]) -> Option<Vec<(String, Outcome)>> {
    let without_echo = |error: anyhow::Error| assert!(!describe(&error).contains(PRIVATE), "an error echoes input");
    SCRATCH.with(|(folder, repository)| {
        let path = folder.path().join("session.jsonl");
        // Some file systems flush a file that is overwritten.
        fs::remove_file(&path).ok();
        fs::write(&path, bytes).unwrap();
        let mut reader = Reader::new(Files::named(&[path]).unwrap(), repository, true, Progress::NONE);
        let mut calls = Vec::new();
        while let Some(past) = reader.next_call().map_err(without_echo).ok()? {
            if let Record::Call(recorded) = &past.record {
                recorded.call().map_err(without_echo).ok();
            }
            let (PastId::Call(id) | PastId::Fingerprint(id)) = past.id;
            calls.push((id.to_string(), past.outcome));
        }
        Some(calls)
    })
}
