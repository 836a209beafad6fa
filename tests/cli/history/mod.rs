//! Past sessions: importing and replaying them. Every command here is text to judge; none is ever run.

mod import;
mod recovery;
mod replay;
mod shapes;

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::{TestRepo, project_file, skip};

/// The outside transcripts, with the number of tool calls in each.
pub fn real_transcripts() -> Option<[(PathBuf, u64); 7]> {
    let folder = project_file("../shared/corpus/transcripts");
    if !folder.is_dir() {
        skip("../shared/corpus is absent");
        return None;
    }
    let counts = [
        ("claude-code-1", 303),
        ("claude-code-2", 494),
        ("claude-code-3", 167),
        ("claude-code-4", 76),
        ("codex-1", 591),
        ("codex-2", 268),
        ("codex-3", 102),
    ];
    Some(counts.map(|(name, calls)| (folder.join(format!("{name}.jsonl")), calls)))
}

/// A Claude Code call and, unless `result` is null, its result. `result` holds the fields of its block.
pub fn claude_call(cwd: &Path, id: &str, tool: &str, input: Value, mut result: Value) -> String {
    let line = |kind: &str, block: Value| json!({ "type": kind, "cwd": cwd, "sessionId": "s1", "message": { "content": [block] } });
    let call = line("assistant", json!({ "type": "tool_use", "id": id, "name": tool, "input": input }));
    if result.is_null() {
        return format!("{call}\n");
    }
    let denial = result["denial"].take();
    (result["type"], result["tool_use_id"]) = ("tool_result".into(), id.into());
    let mut result = line("user", result);
    result["toolDenialKind"] = denial;
    format!("{call}\n{result}\n")
}

pub fn claude_shell(cwd: &Path, id: &str, command: &str) -> String {
    claude_call(cwd, id, "Bash", json!({ "command": command }), json!({ "content": "ok" }))
}

pub fn claude_write(cwd: &Path, id: &str, name: &str) -> String {
    claude_call(cwd, id, "Write", json!({ "file_path": cwd.join(name), "content": "1" }), json!({ "content": "ok" }))
}

pub fn codex_line(kind: &str, payload: Value) -> String {
    format!("{}\n", json!({ "timestamp": "2026-12-01T09:30:00.000Z", "type": kind, "payload": payload }))
}

pub fn codex_shell(id: &str, command: &str, output: Value) -> String {
    let arguments = json!({ "cmd": command }).to_string();
    codex_line(
        "response_item",
        json!({ "type": "function_call", "name": "exec_command", "arguments": arguments, "call_id": id }),
    ) + &codex_line("response_item", json!({ "type": "function_call_output", "call_id": id, "output": output }))
}

impl TestRepo {
    #[track_caller]
    pub fn import(&self, transcript: impl AsRef<[u8]>) -> Value {
        self.write("session.jsonl", transcript);
        self.run(&["memory", "import", "session.jsonl", "--json", "--now", crate::support::NOW]).ok().json()
    }

    /// Every count, whatever its entity and stamps.
    pub fn counts(&self) -> Vec<Value> {
        self.rows("SELECT feature_key, role, count, round(mean, 9), round(m2, 6) FROM baseline_counts ORDER BY 1, 2")
    }
}
