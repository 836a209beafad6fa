//! Payloads that real agents sent, from the shared corpus.

use std::fs;

use serde_json::Value;

use super::secret;
use crate::support::{TestRepo, project_file, skip};

#[test]
fn every_recorded_payload_is_understood_and_no_secret_comes_back() {
    let folder = project_file("../shared/corpus/payloads");
    if !folder.is_dir() {
        return skip("../shared/corpus is absent");
    }
    for (file, before, after) in [
        ("claude", "pre", "post"),
        ("codex", "codex-pre", "codex-post"),
        ("gemini", "gemini", "gemini"),
        ("qwen", "qwen", "qwen"),
        ("copilot", "copilot-pre", "copilot-post"),
        ("copilot-claude-format", "pre", "post"),
    ] {
        let repo = TestRepo::new();
        let text = fs::read_to_string(folder.join(format!("{file}.jsonl"))).unwrap();
        let text = text.replace("/home/test/project", repo.root.to_str().unwrap()).replace("{GITHUB_TOKEN}", &secret());
        for line in text.lines() {
            let payload: Value = line.parse().unwrap();
            let ending =
                ["tool_response", "tool_result", "toolResult", "error"].iter().find_map(|key| payload.get(key));
            if payload["hook_event_name"] == "SessionStart" {
                continue;
            }
            let output = repo.hook(if ending.is_some() { after } else { before }, &payload).ok();
            assert!(!output.stdout.contains("could not") && !output.stdout.contains(&secret()), "{line}\n{output}");
            // The rest of an edit's result is only for the user's screen.
            let is_edit = payload["tool_name"] == "Edit" || ending.is_some_and(|it| it.get("bashEditDiff").is_some());
            if !is_edit && ending.is_some_and(|it| it.get("llmContent").unwrap_or(it).to_string().contains(&secret())) {
                let words = if payload.get("error").is_some() { "holds a secret" } else { "Doberman removed" };
                assert!(output.stdout.contains(words), "{line}\n{output}");
            }
        }
    }
}
