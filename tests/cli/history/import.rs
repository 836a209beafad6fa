use std::fs;
use std::path::Path;

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::{claude_call, claude_shell, claude_write, codex_line, codex_shell, real_transcripts};
use crate::live::{call, secret, shell, write_call};
use crate::support::{Output, TestRepo, assert_meets_schema, vector_path, write};

/// `seeded`, and each cause of a skip that is not zero.
fn tally(summary: &Value) -> Value {
    let skipped = summary["skipped"].as_object().unwrap().iter().filter(|(_, count)| **count != 0);
    skipped
        .map(|(cause, count)| (cause.clone(), count.clone()))
        .chain([("seeded".into(), summary["seeded"].clone())])
        .collect()
}

fn keys(repo: &TestRepo, prefix: &str) -> Value {
    let rows = repo.rows(&format!(
        "SELECT substr(feature_key, {}) FROM baseline_counts WHERE feature_key GLOB '{prefix}*' ORDER BY 1",
        prefix.len() + 1
    ));
    rows.into_iter().map(|mut row| row[0].take()).collect()
}

#[test]
fn a_claude_code_call_teaches_only_if_it_ran_and_passes() {
    let repo = TestRepo::new();
    let ended =
        |id: &str, result| claude_call(&repo.root, id, "Bash", json!({ "command": format!("program{id}") }), result);
    repo.write(
        "session.jsonl",
        [
            ended("1", json!({ "content": "The user doesn't want to proceed" })),
            ended("2", json!({ "is_error": true, "content": "Exit code 1" })),
            ended("3", json!({ "is_error": true, "content": [{ "type": "text", "text": "The user doesn't want to proceed" }] })),
            ended("4", json!({ "is_error": true, "content": "no", "denial": "permission-rule" })),
            ended("5", json!({ "content": "", "denial": "interrupted" })),
            ended("6", Value::Null),
            claude_shell(&repo.root, "7", "git reset --hard"),
            claude_call(&repo.root, "8", "Bash", json!({}), json!({})),
            "{\"type\":\"a-new-kind\"}\n{\"type\":\"user\",\"message\":{\"content\":\"cut \\ud83d\"}}\n{\"type\":\"assist".to_owned(),
        ]
        .concat(),
    );
    assert_snapshot!(repo.run(&["memory", "import", "session.jsonl"]), @r"
    exit: 0
    stdout:
    Seeded 1 of 8 call(s) from 1 file(s).
      entity hmac:ID...  +1 observation(s), total 1 (cold), HST in-process
      skipped 1: failed
      skipped 2: refused
      skipped 2: interrupted, or with no result
      skipped 1: not passed by today's rules
      skipped 1: with arguments that could not be read
      2 line(s) were cut off or of no known kind
    If 7 call(s) of the newest sessions came again, 1 would be stopped; before, 1.
    ");
    assert_eq!(keys(&repo, "command:"), json!(["program1"]));
}

#[test]
fn equal_arguments_in_another_folder_are_judged_anew() {
    let repo = TestRepo::new();
    let folders = ["src", ".git/hooks", "src", ".git/hooks", "src"].map(|name| repo.root.join(name));
    let calls =
        (1..).zip(folders).map(|(id, cwd): (u32, _)| claude_shell(&cwd, &id.to_string(), "echo 1 > pre-commit"));
    assert_eq!(tally(&repo.import(calls.collect::<String>())), json!({ "seeded": 3, "stopped_by_rules": 2 }));
}

#[test]
fn a_codex_call_is_read_in_each_of_its_layouts() {
    let repo = TestRepo::new();
    let item = |fields: Value| codex_line("event_msg", json!({ "type": "item_completed", "item": fields }));
    let run = |id: &str, status: &str| {
        let cwd = format!("file://{}/a%20b", repo.root.display());
        item(
            json!({ "type": "CommandExecution", "id": id, "command": ["item", id], "cwd": cwd, "status": status, "exit_code": 0 }),
        )
    };
    let patch = "*** Begin Patch\n*** Add File: lib/a.go\n+1\n*** End Patch";
    let rollout = [
        codex_line("session_meta", json!({ "id": "s", "cwd": repo.root })),
        codex_shell("1", "ran", json!("Wall time: 1 seconds\nProcess exited with code 0\nOutput:\nProcess exited with code 1")),
        codex_shell("2", "failed", json!("Process exited with code 2\nOutput:\n")),
        codex_shell("3", "failed", json!("{\"output\":\"\",\"metadata\":{\"exit_code\":1}}")),
        codex_shell("4", "refused", json!([{ "type": "input_text", "text": "exec command rejected by user" }])),
        codex_shell("5", "refused", json!("Command blocked by PreToolUse hook: no")),
        codex_shell("6", "unknown", json!("aborted by user after 2s")),
        codex_shell("7", "refused", json!("ok")),
        run("7", "declined"),
        run("8", "completed"),
        codex_line("turn_context", json!({ "cwd": repo.root.join("sub") })),
        codex_line("response_item", json!({ "type": "custom_tool_call", "name": "apply_patch", "input": patch, "call_id": "9" })),
        item(json!({ "type": "FileChange", "id": "9", "changes": { "lib/a.go": { "type": "add" } }, "status": "completed" })),
        "{\"type\":\"function_call\",\"name\":\"shell\",\"arguments\":\"{\\\"command\\\":[\\\"bare\\\"]}\",\"call_id\":\"10\"}\n".into(),
        "{\"type\":\"function_call_output\",\"call_id\":\"10\",\"output\":\"ok\"}\n".into(),
    ];
    repo.write("a/rollout.jsonl.zst", zstd::encode_all(rollout.concat().as_bytes(), 1).unwrap());
    repo.write("a/notes.jsonl", "{\"note\":1}\n");
    let summary = repo.run(&["memory", "import", "a", "--json"]).ok().json();
    assert_meets_schema("memory-import.v1.json", &summary);
    assert_eq!(tally(&summary), json!({ "seeded": 4, "failed": 2, "refused": 3, "unknown_outcome": 1 }));
    assert_eq!((&summary["skipped_lines"], &summary["other_files"]), (&json!(0), &json!(1)));
    assert_eq!(
        (keys(&repo, "command:"), keys(&repo, "path_class:")),
        (json!(["bare", "item", "ran"]), json!(["sub/lib/*.go"]))
    );
}

#[test]
fn an_import_leaves_the_rows_that_hooks_would_have_wherever_it_was_recorded() {
    let (imported, live, elsewhere) = (TestRepo::new(), TestRepo::new(), Path::new("/srv/other/shop"));
    for repo in [&imported, &live] {
        repo.write(".doberman/role.yaml", "role: fullstack");
    }
    live.ran(&write_call(&live, "src/a.ts"));
    live.ran(&shell(&live, "npm test"));
    let transcript = [
        claude_write(elsewhere, "1", "src/a.ts"),
        claude_shell(&elsewhere.join("src"), "2", "npm test"),
        claude_write(elsewhere, "3", "infra/a.tf"),
    ];
    let utf16: Vec<u8> = format!("\u{feff}{}", transcript.concat().replace('\n', "\r\n"))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    assert_eq!(tally(&imported.import(utf16)), json!({ "seeded": 2, "stopped_by_rules": 1 }));
    assert_eq!(imported.counts(), live.counts());
}

#[test]
fn no_call_is_taught_twice() {
    let repo = TestRepo::new();
    let hooked = shell(&repo, "ls");
    repo.ran(&hooked);
    let first =
        claude_shell(&repo.root, hooked["tool_use_id"].as_str().unwrap(), "ls") + &claude_shell(&repo.root, "2", "ls");
    let cut = first.clone() + &claude_call(&repo.root, "3", "Bash", json!({ "command": "ls" }), Value::Null);
    assert_eq!(tally(&repo.import(cut.repeat(2))), json!({ "seeded": 1, "already_taught": 1, "unknown_outcome": 1 }));
    repo.write("z-resumed.jsonl", first + &claude_shell(&repo.root, "3", "ls"));
    let again = || tally(&repo.run(&["memory", "import", ".", "--json"]).ok().json());
    assert_eq!(again(), json!({ "seeded": 1, "already_taught": 2 }));
    assert_eq!((again(), repo.observations()), (json!({ "seeded": 0, "already_taught": 3 }), 3));
    repo.run(&["memory", "undo"]).ok();
    assert_eq!(again(), json!({ "seeded": 1, "already_taught": 2 }));
    repo.db().execute_batch("UPDATE baseline_counts SET last_touched = '2020-01-01'; DELETE FROM baseline_state; DELETE FROM score_history; DELETE FROM baseline_transitions").unwrap();
    repo.run(&["memory", "prune", "--older-than-days", "1"]).ok();
    assert_eq!(again(), json!({ "seeded": 3 }));
}

#[test]
fn imports_at_once_teach_each_call_once_on_any_number_of_threads() {
    let (repo, alone) = (TestRepo::without_key(), TestRepo::new());
    let transcript: String = (0..5000)
        .map(|n| claude_write(Path::new("/srv/shop"), &n.to_string(), &format!("d{}/f.rs", n % 400)))
        .collect();
    repo.write("session.jsonl", &transcript);
    let children = ["2", "3", "4"].map(|threads| {
        repo.command(&["memory", "import", "session.jsonl", "--json"]).env("DOBERMAN_THREADS", threads).spawn().unwrap()
    });
    let seeded: u64 =
        children.into_iter().map(|child| Output::wait(child).ok().json()["seeded"].as_u64().unwrap()).sum();
    assert_eq!(seeded, 5000);
    alone.write("session.jsonl", &transcript);
    Output::of(alone.command(&["memory", "import", "session.jsonl"]).env("DOBERMAN_THREADS", "1"), "").ok();
    assert!(repo.counts() == alone.counts());
}

#[test]
fn with_no_argument_only_this_repositorys_sessions_are_read() {
    let repo = TestRepo::new();
    assert!(repo.run(&["memory", "import"]).ok().stderr.contains("no agent keeps a session"));
    let other = repo.root.with_extension("other");
    for (path, transcript) in [
        (".claude/projects/a/s1.jsonl", claude_shell(&repo.root, "1", "mine")),
        (".claude/projects/a/s1/subagents/agent-1.jsonl", claude_write(&repo.root.join("gone"), "2", "a.ts")),
        (".claude/projects/a/s2.jsonl", claude_shell(&other, "3", "theirs")),
        (
            ".codex/sessions/2026/12/01/rollout-1.jsonl",
            codex_line("session_meta", json!({ "cwd": repo.root })) + &codex_shell("4", "mine", json!("")),
        ),
        (
            ".codex/archived_sessions/rollout-2.jsonl",
            codex_line("session_meta", json!({ "cwd": other })) + &codex_shell("5", "theirs", json!("")),
        ),
        (".codex/sessions/rollout-3.jsonl", codex_shell("6", "nowhere", json!(""))),
    ] {
        write(&repo.home.join(path), transcript);
    }
    assert!(repo.run(&["setup", "--yes", "--host", "claude"]).ok().stdout.contains("`doberman memory import` learns"));
    assert_eq!(repo.observations(), 0);
    let set_up = repo.run_with(&["setup", "--host", "claude"], "\ny\ny\n").ok();
    assert!(set_up.stdout.contains("Seeded 3 of 3 call(s) from 3 file(s)."), "{set_up}");
    assert_eq!((keys(&repo, "command:"), keys(&repo, "path_class:")), (json!(["mine"]), json!(["gone/*.ts"])));
}

#[test]
fn a_file_of_no_known_format_is_refused_and_nothing_is_created() {
    let repo = TestRepo::without_key();
    repo.write("good.jsonl", claude_shell(&repo.root, "1", "ls"));
    for content in [crate::seed::ROW.as_bytes(), b"hunter2\n", &[0xff; 300]] {
        repo.write("bad.jsonl", content);
        let before = repo.files();
        insta::allow_duplicates!(assert_snapshot!(repo.run(&["memory", "import", "good.jsonl", "bad.jsonl"]), @r"
        exit: 1
        stderr:
        error: import refused - 'bad.jsonl' is of no known format; nothing observed
        hint: the formats are the sessions of Claude Code, Codex, Copilot CLI, Gemini CLI, Qwen Code and pi (.jsonl or .jsonl.zst), OpenCode's opencode.db, and the output of `doberman log --jsonl`
        hint: a file of trace rows is for `doberman memory seed --from FILE`
        "));
        assert!(
            repo.run(&["memory", "import", "good.jsonl", "--dry-run"]).ok().stdout.starts_with("Would seed 1 of 1")
        );
        repo.run(&["memory", "import", "missing.jsonl"]).fails_with("could not read 'missing.jsonl'");
        assert_eq!(repo.files(), before);
    }
}

#[test]
fn emitted_rows_seed_the_same_baseline_and_hold_no_content() {
    let (repo, teammate) = (TestRepo::new(), TestRepo::new());
    let done = |id, tool, input| {
        claude_call(&repo.root, id, tool, input, json!({ "content": format!("hunter2 {}", secret()) }))
    };
    let transcript = [
        "{\"type\":\"user\",\"message\":{\"content\":\"my password is hunter2\"}}\n".to_owned(),
        done("1", "Write", json!({ "file_path": repo.root.join("src/hunter2.ts"), "content": "hunter2" })),
        done("2", "Bash", json!({ "command": "grep -r hunter2 ." })),
        done("3", "WebFetch", json!({ "url": "https://docs.example.com/hunter2", "prompt": "hunter2" })),
        done("4", "mcp__notes__search", json!({ "query": "hunter2" })),
    ];
    repo.write("session.jsonl", transcript.concat());
    assert_eq!(
        repo.run(&["memory", "import", "session.jsonl", "--emit", "rows.jsonl"]).ok().stdout,
        "Wrote 4 of 4 call(s) from 1 file(s) to rows.jsonl.\n"
    );
    assert!(!repo.db_path().exists());
    repo.run(&["memory", "import", "session.jsonl", "--emit", "./session.jsonl"]).fails_with("is being read");
    teammate.seed(fs::read(repo.root.join("rows.jsonl")).unwrap()).ok();
    let said =
        [repo.import(transcript.concat()).to_string(), repo.run(&["replay", "session.jsonl", "--each"]).ok().stdout];
    assert_eq!(teammate.counts(), repo.counts());
    fs::remove_file(repo.root.join("session.jsonl")).unwrap();
    let stored = repo.files().into_values().map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    assert!(stored.chain(said).all(|text| !text.contains("hunter2") && !text.contains(&secret())));
}

#[test]
fn our_own_log_teaches_what_the_hooks_did() {
    let (repo, fresh) = (TestRepo::new(), TestRepo::new());
    for payload in [
        write_call(&repo, "src/a.ts"),
        shell(&repo, "npm test"),
        call(&repo, "WebFetch", json!({ "url": "https://example.com" })),
    ] {
        repo.ran(&payload);
    }
    repo.pre(&shell(&repo, "make"));
    repo.pre(&shell(&repo, "rm -rf ~"));
    let log = repo.run(&["log", "--jsonl"]).ok().stdout;
    assert_eq!(tally(&fresh.import(&log)), json!({ "seeded": 3, "unknown_outcome": 1, "refused": 1 }));
    assert_eq!(fresh.counts(), repo.counts());
    let transitions = "SELECT from_state, to_state FROM baseline_transitions ORDER BY 1";
    assert_eq!(fresh.rows(transitions), repo.rows(transitions));
    assert_eq!(repo.import(&log)["skipped"]["already_taught"], 3);
}

#[test]
fn an_approval_in_the_log_does_not_show_that_the_call_ran() {
    let repo = TestRepo::new();
    repo.run(&["mode", "strict"]).ok();
    repo.at_terminal(&["approve", &repo.hook("codex-pre", &shell(&repo, "make")).approval_code()], "y\n").ok();
    assert_eq!(repo.hook("codex-pre", &shell(&repo, "make")).permission(), "pass");
    assert_eq!(tally(&repo.import(repo.run(&["log", "--jsonl"]).stdout)), json!({ "seeded": 0, "unknown_outcome": 2 }));
}

#[test]
fn a_log_of_the_python_release_teaches_its_types_and_path_classes() {
    let repo = TestRepo::new();
    let stopped = fs::read_to_string(vector_path("policy/python-state/outputs/log.jsonl")).unwrap();
    let passed = |id: i64, action_type: &str, class: Value| {
        let row = json!({ "id": id, "ts": "2026-12-01T09:30:00+00:00", "final_verdict": "PASS", "action_type": action_type, "target_path_class": class, "reason_codes": [] });
        format!("{row}\n")
    };
    let rows = [
        passed(5, "file_write", json!("src/*.py")),
        passed(6, "file_read", json!(repo.root.join("docs/*.md"))),
        passed(7, "file_read", json!("/opt/private/*.md")),
        passed(8, "shell_exec", Value::Null),
        passed(9, "file_write", json!(".github/workflows/*.yml")),
    ];
    assert_eq!(
        tally(&repo.import(rows.concat() + &stopped)),
        json!({ "seeded": 4, "refused": 4, "stopped_by_rules": 1 })
    );
    assert_eq!(
        (keys(&repo, "tool:"), keys(&repo, "path_class:")),
        (json!(["fs_read", "fs_write", "run_command"]), json!(["docs/*.md", "src/*.py"]))
    );
}

#[test]
fn the_real_transcripts_import_whole() {
    for (path, calls) in real_transcripts().into_iter().flatten() {
        let summary = TestRepo::new().run(&["memory", "import", "--json", path.to_str().unwrap()]).ok().json();
        assert_eq!((&summary["calls"], &summary["skipped_lines"]), (&json!(calls), &json!(0)), "{summary}");
        assert!(summary["seeded"].as_u64().unwrap() * 4 > calls * 3, "{summary}");
    }
}
