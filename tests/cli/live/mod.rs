//! The live guard. Every command here is text to judge; none is ever run.

mod allowing;
mod approvals;
mod cursor;
mod faults;
mod hosts;
mod install;
mod learning;
mod log;
mod loss;
mod recorded;
mod scripts;
mod taint;

use std::sync::atomic::{AtomicU32, Ordering};

use serde_json::{Value, json};

use crate::support::{Output, TestRepo};

pub const PASSWORD: &str = "correct horse battery";

/// A Claude Code or Codex payload, with a call id of its own.
pub fn call(repo: &TestRepo, tool: &str, input: Value) -> Value {
    static CALLS: AtomicU32 = AtomicU32::new(0);
    json!({
        "session_id": "s1", "cwd": repo.root, "permission_mode": "default", "hook_event_name": "PreToolUse",
        "tool_name": tool, "tool_input": input, "tool_use_id": format!("toolu_{}", CALLS.fetch_add(1, Ordering::Relaxed)),
    })
}

pub fn shell(repo: &TestRepo, command: &str) -> Value {
    call(repo, "Bash", json!({ "command": command, "description": "Some words" }))
}

pub fn write_call(repo: &TestRepo, name: &str) -> Value {
    call(repo, "Write", json!({ "file_path": repo.root.join(name), "content": "export const n = 1;\n" }))
}

pub fn with(mut payload: Value, fields: Value) -> Value {
    payload.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    payload
}

/// Made here, so that no file holds what a scanner would report.
pub fn secret() -> String {
    ["ghp", "_", "Zq8vN3xK7mP2wR5tY9bC4dF6gH1jL0sA"].concat()
}

impl TestRepo {
    pub fn hook(&self, name: &str, payload: &Value) -> Output {
        self.run_with(&["hook", name], payload.to_string())
    }

    /// Claude Code's answer: `pass` for silence, `ask` or `deny`.
    #[track_caller]
    pub fn pre(&self, payload: &Value) -> String {
        self.hook("pre", payload).permission()
    }

    pub fn post(&self, payload: &Value, response: Value) -> Output {
        self.hook(
            "post",
            &with(payload.clone(), json!({ "hook_event_name": "PostToolUse", "tool_response": response })),
        )
        .ok()
    }

    /// A call that passes, runs and returns nothing of note.
    #[track_caller]
    pub fn ran(&self, payload: &Value) {
        assert_eq!(self.pre(payload), "pass");
        assert_eq!(self.post(payload, json!({ "stdout": "ok" })).stdout, "");
    }

    pub fn enrol_password(&self) {
        self.run_with(&["password", "set"], format!("{PASSWORD}\n{PASSWORD}\n")).ok();
    }
}

impl Output {
    #[track_caller]
    pub fn permission(&self) -> String {
        assert_eq!((self.code, self.stderr.as_str()), (0, ""), "{self}");
        if self.stdout.is_empty() {
            return "pass".to_owned();
        }
        self.json()["hookSpecificOutput"]["permissionDecision"].as_str().unwrap_or_else(|| panic!("{self}")).to_owned()
    }

    #[track_caller]
    pub fn approval_code(&self) -> String {
        self.stdout.split_once("doberman approve ").unwrap_or_else(|| panic!("no code in {self}")).1[..8].to_owned()
    }
}
