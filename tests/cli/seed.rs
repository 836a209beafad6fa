//! `memory seed`, as a user sees it.

use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;

use insta::assert_snapshot;
use serde_json::json;

use crate::support::{NOW, Output, TestRepo, assert_meets_schema, project_file, vector_path};

pub const ROW: &str = r#"{"verdict":"PASS","agent_role":"unknown","action_type":"file_write","tool_name":"fs_write","target":"src/*.tsx"}
"#;

/// Rows of three roles with many distinct keys. A few thousand fill several chunks.
pub fn varied_rows(count: usize) -> String {
    let row = |n: usize| {
        let (action_type, tool, target) = match n * n % 7 {
            0 => ("network_request", "http_request", format!("https://h{}.example.com/{n}", n % 90)),
            1 => ("shell_exec", "run_command", format!("tool{} {n}", n % 50)),
            _ => ("file_read", "fs_read", format!("src/d{}/f{n}.rs", n % 701)),
        };
        let row = json!({
            "allowed": true, "agent_role": (["unknown", "b", "c"][n % 5 % 3]), "action_type": action_type, "tool_name": tool,
            "external_destination": target.starts_with("https").then_some(&target), "target": target, "target_count": n % 9 + 1,
        });
        format!("{row}\n")
    };
    (0..count).map(row).collect()
}

#[test]
fn the_worked_example() {
    let repo = TestRepo::new();
    assert_snapshot!(repo.seed(fs::read(vector_path("baseline/scenarios/example.jsonl")).unwrap()), @r"
    exit: 0
    stdout:
    Seeded 3 allowed-action trace(s).
      entity hmac:ID...  +3 observation(s), total 3 (cold), HST in-process
    stderr:
    note: 3 row(s) are for another role than the one live calls use (`unknown`, as no role is active); they count once .doberman/role.yaml makes their role the active one
    ");
}

#[test]
fn the_shipped_example_warms_the_baseline_that_live_calls_use() {
    let repo = TestRepo::new();
    let example = project_file("examples/traces.jsonl");
    let output = repo.run(&["memory", "seed", "--json", "--from", example.to_str().unwrap()]).ok();
    assert_eq!(output.stderr, "");
    assert_meets_schema("memory-seed.v1.json", &output.json());
    let shown = &repo.run(&["memory", "show", "--json"]).json()["entities"][0];
    assert_eq!((&shown["warm"], &shown["live"]), (&json!(true), &json!(true)));
}

#[test]
fn bad_rows_refuse_the_file_and_create_nothing() {
    let repo = TestRepo::without_key();
    let (denied, unknown_key) = (ROW.replace("PASS", "BLOCK"), ROW.replace("target", "hunter2"));
    repo.write("traces.jsonl", [ROW, &denied, "\n", &denied, &unknown_key].concat());
    let before = repo.files();
    assert_snapshot!(repo.run(&["memory", "seed", "--from", "traces.jsonl", "--json"]), @r#"
    exit: 1
    stderr:
    error: seed refused - 3 invalid row(s) at line(s): 2, 4, 5; nothing observed
    hint: 2 row(s), first at line 2: `verdict` must be "PASS" and `allowed` must be true
    hint: 1 row(s), first at line 5: unknown key; the keys are verdict, allowed, agent_role, action_type, tool_name, target, external_destination, reversibility, target_count, algebra
    "#);
    assert_eq!(repo.files(), before);
}

#[test]
fn a_refusal_counts_every_bad_line_and_lists_a_hundred() {
    let output = TestRepo::new().seed([&ROW.repeat(99), "x\n"].concat().repeat(150));
    let listed: Vec<String> = (1..=100).map(|n| (n * 100).to_string()).collect();
    output.fails_with(&format!(
        "150 invalid row(s) at line(s): {}, ...; nothing observed\nhint: 150 row(s)",
        listed.join(", ")
    ));
}

#[test]
fn other_layouts_of_json_are_named() {
    let repo = TestRepo::new();
    let row: serde_json::Value = serde_json::from_str(ROW).unwrap();
    repo.seed(json!([row, row]).to_string()).fails_with("this is a JSON array");
    repo.seed(format!("{:#}", json!([row]))).fails_with("first at line 1: this is a JSON array");
    repo.seed(format!("{row:#}")).fails_with("first at line 1: this is pretty-printed JSON");
    repo.seed(ROW.repeat(2).replace('\n', "\r")).fails_with("not in a lone CR");
    repo.seed(format!("{ROW}\u{feff}{ROW}")).fails_with("line 2: a BOM may only open the file");
    repo.seed(ROW.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>()).fails_with("UTF-16 with a BOM");
}

#[test]
fn a_line_may_have_one_mebibyte() {
    let line = |bytes: usize| format!("{}{}\r\n", ROW.trim(), " ".repeat(bytes - ROW.trim().len()));
    let repo = TestRepo::new();
    repo.seed([ROW, &line(1 << 20), ROW].concat()).ok();
    for bytes in [(1 << 20) + 1, 2 << 20, 9 << 20] {
        let output = repo.seed([ROW, &line(bytes), ROW, "x\n", line(bytes).trim_end_matches(['\r', '\n'])].concat());
        output.fails_with("at line(s): 2, 4, 5; nothing observed\nhint: 2 row(s), first at line 2: the line is longer than the limit of 1 MiB");
    }
}

#[test]
fn the_number_of_roles_is_limited() {
    let roles = |count: usize| (0..count).map(|n| ROW.replace("unknown", &format!("r{n}"))).collect::<String>();
    let repo = TestRepo::new();
    repo.seed(roles(4097)).fails_with("error: seed refused - more than 4096 distinct roles; nothing observed");
    assert!(!repo.root.join(".doberman").exists());
    assert_eq!(repo.seed(roles(4096)).ok().stdout.lines().count(), 4097);
}

#[test]
fn an_empty_file_and_a_dry_run_create_nothing() {
    let repo = TestRepo::without_key();
    let before = repo.files();
    assert_eq!(
        repo.run_with(&["memory", "seed", "--from", "-"], "\n\n").ok().stdout,
        "Seeded 0 allowed-action trace(s).\n"
    );
    assert_snapshot!(repo.run_with(&["memory", "seed", "--from", "-", "--dry-run"], ROW), @r"
    exit: 0
    stdout:
    Would seed 1 allowed-action trace(s).
      entity hmac:ID...  +1 observation(s), total 1 (cold), HST in-process
    stderr:
    note: there is no key yet, so a real seed will show other entity ids
    ");
    assert_eq!(repo.files(), before);
}

#[test]
fn a_dry_run_reports_what_the_seed_then_does() {
    let repo = TestRepo::new();
    repo.seed(ROW.repeat(60)).ok();
    let before = repo.files();
    let preview = repo.run(&["memory", "seed", "--from", "traces.jsonl", "--dry-run"]).ok();
    assert_eq!(repo.files(), before);
    let seeded = repo.seed(ROW.repeat(60));
    assert_eq!(preview.stdout.replace("Would seed", "Seeded"), seeded.stdout);
    assert_snapshot!(seeded, @r"
    exit: 0
    stdout:
    Seeded 60 allowed-action trace(s).
      entity hmac:ID...  +60 observation(s), total 120 (warm), HST in-process
    stderr:
    note: this file was already seeded here, stamped 2026-06-09T00:00:00+00:00, and its rows now count again; `doberman memory undo` takes that back
    ");
    assert_eq!(repo.seed(ROW).ok().stderr, "");
}

#[test]
fn bad_arguments_name_their_cause() {
    let repo = TestRepo::new();
    repo.run(&["memory", "seed", "--from", "nope"]).fails_with("error: could not read 'nope': FileNotFoundError\n");
    repo.run(&["memory", "seed", "--from", "."]).fails_with("error: could not read '.': IsADirectoryError\n");
    repo.run(&["memory", "seed", "--from", "-", "--now", "junk"])
        .fails_with("error: --now 'junk' is not a valid ISO-8601 timestamp\n");
    assert_eq!(repo.run(&["memory", "seed"]).code, 2);
    assert_eq!(repo.run(&["memory", "seed", "--from", "-", "--path", "nope"]).code, 2);
}

#[test]
fn the_same_input_leaves_the_same_bytes_with_any_threads_or_encoding() {
    let repo = TestRepo::new();
    let rows = varied_rows(20_000);
    let utf16: Vec<u8> = format!("\u{feff}{rows}").encode_utf16().flat_map(u16::to_be_bytes).collect();
    let stored = |threads: &str, input: &[u8]| {
        let mut command = repo.command(&["memory", "seed", "--from", "-", "--now", NOW]);
        let output = Output::of(command.env("DOBERMAN_THREADS", threads), input).ok();
        let bytes = fs::read(repo.db_path()).unwrap();
        for state in [repo.root.join(".doberman"), repo.user_file("copies"), repo.user_file("anchors")] {
            fs::remove_dir_all(state).unwrap();
        }
        (output, bytes)
    };
    let first = stored("1", rows.as_bytes());
    for (threads, input) in [("1", rows.as_bytes()), ("2", rows.as_bytes()), ("7", rows.as_bytes()), ("2", &utf16)] {
        assert!(stored(threads, input) == first, "{threads} thread(s)");
    }
}

#[test]
fn a_long_seed_equals_its_parts_whatever_is_stored_while_it_reads() {
    // Enough for folding to start before reading ends. One role comes late, and one is rare.
    let of_role = |role| ROW.replace("unknown", role);
    let parts = [of_role("rare") + &varied_rows(35_000), varied_rows(35_000), varied_rows(35_000)];
    let (start, end) = (parts.concat(), of_role("late") + &of_role("rare") + &varied_rows(300));
    for meanwhile in ["", ROW, &of_role("late")] {
        let (whole, in_parts) = (TestRepo::new(), TestRepo::new());
        whole.seed(varied_rows(50)).ok();
        let mut seeding = whole.command(&["memory", "seed", "--from", "-"]).spawn().unwrap();
        let mut input = seeding.stdin.take().unwrap();
        input.write_all(start.as_bytes()).unwrap();
        whole.seed(meanwhile).ok();
        input.write_all(end.as_bytes()).unwrap();
        drop(input);
        Output::wait(seeding).ok();

        for rows in [&varied_rows(50), meanwhile, &parts[0], &parts[1], &parts[2], &end] {
            in_parts.seed(rows).ok();
        }
        assert_same_baselines(&whole, &in_parts);
    }
}

#[test]
fn one_seed_equals_the_same_rows_in_several() {
    let rows = varied_rows(4000);
    let (whole, parts) = (TestRepo::new(), TestRepo::new());
    whole.seed(&rows).ok();
    for part in rows.split_inclusive('\n').collect::<Vec<_>>().chunks(333) {
        parts.seed(part.concat()).ok();
    }
    assert_same_baselines(&whole, &parts);
}

fn assert_same_baselines(whole: &TestRepo, parts: &TestRepo) {
    for query in [
        "SELECT role, feature_key, count, mean, m2, ewma_var FROM baseline_counts ORDER BY 1, 2",
        "SELECT role, from_state, to_state, t.count FROM baseline_transitions t JOIN baseline_counts USING (entity_id)
         WHERE feature_key = '__total__' ORDER BY 1, 2, 3",
        "SELECT role, kind, value FROM score_history JOIN baseline_counts USING (entity_id) WHERE feature_key = '__total__' ORDER BY 1, id",
    ] {
        assert!(whole.rows(query) == parts.rows(query), "{query}");
    }
}

#[test]
fn planted_secrets_appear_nowhere() {
    // Joined here, so that this file holds nothing that a scanner would report.
    let token = ["ghp", "_", "Zq8vN3xK7mP2wR5tY9bC4dF6gH1jL0sA"].concat();
    let secrets = [&token, "hunter2hunter2", "Xk9fQ2mZ7vB4nL8pW3rT6yH1", "hidden-host", "private-person"];
    let rows = [
        json!({"action_type": "shell_exec", "target": format!("deploy --token {token}")}),
        json!({"action_type": "shell_exec", "target": token}),
        json!({"action_type": "shell_exec", "target": "PGPASSWORD=hunter2hunter2 psql"}),
        json!({"action_type": "shell_exec", "target": "Xk9fQ2mZ7vB4nL8pW3rT6yH1 now"}),
        json!({"action_type": "file_read", "target": format!("keys/{token}")}),
        json!({"action_type": "file_read", "target": format!("{token}/a.txt"), "algebra": {}}),
        json!({"action_type": "network_request", "external_destination": "https://u:hunter2hunter2@hidden-host.example/"}),
        json!({"action_type": "other", "external_destination": "private-person@hidden-host.example"}),
        json!({"action_type": "other", "tool_name": token, "agent_role": token}),
    ];
    let file = rows.map(|fields| {
        let mut row = json!({"allowed": true, "agent_role": "unknown", "tool_name": "t"});
        row.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        format!("{row}\n")
    });
    let (repo, file) = (TestRepo::new(), file.concat().repeat(5));
    let refused = [file.replace("true", "false"), file.replace("allowed", &token), file.replace('}', "")];
    let mut outputs: Vec<Output> = refused.iter().map(|bad| repo.seed(bad).fails_with("refused")).collect();
    outputs.extend([repo.seed(&file).ok(), repo.seed(&file).ok()]);
    for args in [
        &["show"][..],
        &["show", "--json"],
        &["score", "--from", "traces.jsonl"],
        &["score", "--from", "traces.jsonl", "--json"],
        &[],
    ] {
        outputs.push(repo.run(&[&["memory"], args].concat()).ok());
    }
    fs::remove_file(repo.root.join("traces.jsonl")).unwrap();
    let stored = repo.files().into_values().map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    let everything: String = stored.chain(outputs.iter().map(|output| format!("{output:?}"))).collect();
    assert!(everything.contains("command:deploy"));
    for secret in secrets {
        assert!(!everything.contains(secret), "{secret}");
    }
}

#[test]
fn a_seed_creates_only_private_files_and_an_ignored_store() {
    let repo = TestRepo::without_key();
    repo.seed(ROW).ok();
    let state = repo.root.join(".doberman");
    let mode = |path: &std::path::Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    let key = repo.key_path();
    assert_eq!(
        [mode(&state), mode(&repo.db_path()), mode(key.parent().unwrap()), mode(&key)],
        [0o700, 0o600, 0o700, 0o600]
    );
    assert_eq!(fs::read(&key).unwrap().len(), 32);
    assert_eq!(fs::read_to_string(state.join(".gitignore")).unwrap(), "*\n");
    // The store, its owner and view and `.gitignore`; the key, the anchors and the copies.
    assert_eq!([&state, key.parent().unwrap()].map(|folder| fs::read_dir(folder).unwrap().count()), [4, 3]);
    assert!(
        repo.files().keys().filter(|path| path.starts_with(key.parent().unwrap())).all(|path| mode(path) & 0o077 == 0)
    );
    assert_eq!(
        repo.rows("SELECT ts, seeded, length(file_fingerprint) FROM seeds"),
        [json!(["2026-06-09T00:00:00+00:00", 1, 69])]
    );
}

#[test]
fn unicode_forms_of_a_role_share_one_entity() {
    let output =
        TestRepo::new().seed([ROW.replace("unknown", "r\u{e9}"), ROW.replace("unknown", "re\u{301}")].concat()).ok();
    assert!(output.stdout.contains("+2 observation(s), total 2") && output.stdout.lines().count() == 2, "{output}");
}

#[test]
fn subfolders_symlinks_and_linked_worktrees_share_the_roots_baseline() {
    let repo = TestRepo::new();
    let linked = repo.home.join("linked");
    repo.write("src/deep/file", "");
    repo.write(".git/worktrees/linked/commondir", "../..\n");
    crate::support::write(&linked.join(".git"), format!("gitdir: {}/.git/worktrees/linked\n", repo.root.display()));
    std::os::unix::fs::symlink(&repo.root, repo.home.join("link")).unwrap();
    for folder in [repo.root.join("src/deep"), linked] {
        Output::of(repo.command(&["memory", "seed", "--from", "-"]).current_dir(folder), ROW).ok();
    }
    let output = repo.run_with(&["memory", "--path", "../home/link/", "seed", "--from", "-"], ROW).ok();
    assert!(output.stdout.contains("total 3"), "{output}");
}
