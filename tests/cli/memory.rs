//! `memory`, and its `show`, `score`, `undo` and `prune`.

use std::fs;

use insta::assert_snapshot;
use serde_json::json;

use crate::python::Python;
use crate::seed::{ROW, varied_rows};
use crate::support::{NOW, TestRepo, assert_meets_schema, vector_path};

fn command_row(command: &str) -> String {
    ROW.replace("file_write", "shell_exec").replace("fs_write", "run_command").replace("src/*.tsx", command)
}

fn python_made_repo() -> TestRepo {
    let repo = TestRepo::new();
    fs::create_dir(repo.root.join(".doberman")).unwrap();
    repo.db().execute_batch(include_str!("../vectors/policy/python-state/dot-doberman/doberman.db.sql")).unwrap();
    repo
}

#[test]
fn reading_commands_create_nothing() {
    let repo = TestRepo::without_key();
    let before = repo.files();
    assert_snapshot!(repo.run(&["memory"]), @r"
    exit: 0
    stdout:
    Doberman learned memory
    ================================
    Decisions recorded: 0
    Distinct secrets seen (count only, never stored): 0
    ");
    assert_eq!(repo.run(&["memory", "show", "--json"]).ok().stdout, "{\"entities\":[]}\n");
    assert_eq!(repo.run(&["memory", "score", "--from", "-", "--json"]).ok().stdout, "{\"rows\":[],\"scored\":0}\n");
    assert_eq!(
        repo.run_with(&["memory", "score", "--from", "-", "--json"], ROW).ok().json()["rows"][0]["surprise"],
        0.5
    );
    repo.run(&["memory", "undo"]).fails_with("error: there is no seed to undo");
    assert_eq!(repo.files(), before);
}

#[test]
fn the_summary_counts_decisions_from_the_newest_backwards() {
    let repo = TestRepo::new();
    repo.seed(ROW).ok();
    for (verdict, class) in
        [("AUTH", "é/*.md"), ("PASS", "src/*.py"), ("BLOCK", ""), ("PASS", "src/*.py"), ("PASS", "\x1b[2J")]
    {
        let insert = "INSERT INTO decisions (ts, action_id, final_verdict, target_path_class) VALUES ('t', 'a', ?, ?)";
        repo.db().execute(insert, [verdict, class]).unwrap();
    }
    assert_snapshot!(repo.run(&["memory"]), @r"
    exit: 0
    stdout:
    Doberman learned memory
    ================================
    Decisions recorded: 5
    Verdict mix:        PASS=3, BLOCK=1, AUTH=1
    Most-touched path classes:
      src/*.py  x2
      \u{1b}[2J  x1
      é/*.md  x1
    Distinct secrets seen (count only, never stored): 0
    ");
    let output = repo.run(&["memory", "--json"]);
    assert_meets_schema("memory.v1.json", &output.json());
    assert_snapshot!(output.stdout, @r#"{"decisions":5,"secrets_seen":0,"top_path_classes":[["src/*.py",2],["\u001b[2J",1],["\u00e9/*.md",1]],"verdicts":{"AUTH":1,"BLOCK":1,"PASS":3}}"#);
}

#[test]
fn show_lists_what_is_familiar_and_who_uses_it() {
    let repo = TestRepo::new();
    let other = ROW.replace("unknown", "docs\\u001b[31m");
    repo.seed([ROW.repeat(96), command_row("npm test").repeat(3), command_row("make"), other].concat()).ok();
    assert_snapshot!(repo.run(&["memory", "show"]), @r"
    exit: 0
    stdout:
    Doberman baselines
    ================================
    entity hmac:ID...  role unknown, total 100 (warm)
      live calls:    use it
      tools:         fs_write x96, run_command x4
      commands:      npm x3
      path classes:  src/*.tsx x96
    entity hmac:ID...  role docs\u{1b}[31m, total 1 (cold)
      live calls:    do not use it, as its role is not the active one
      tools:         (none familiar yet)
      commands:      (none familiar yet)
      path classes:  (none familiar yet)
    ");
    fs::write(repo.key_path(), [7; 32]).unwrap();
    let shown = repo.run(&["memory", "show", "--json"]).json();
    assert_meets_schema("memory-show.v1.json", &shown);
    assert_eq!((&shown["entities"][0]["live"], &shown["entities"][0]["orphaned"]), (&json!(false), &json!(true)));
}

#[test]
fn score_shows_each_row_and_learns_none() {
    let repo = TestRepo::new();
    repo.seed(ROW.repeat(100)).ok();
    let before = repo.files();
    let probes = [ROW, "\n", &command_row("make"), &command_row("make"), &ROW.replace("unknown", "other")].concat();
    assert_snapshot!(repo.run_with(&["memory", "score", "--from", "-"], &probes), @r"
    exit: 0
    stdout:
    line 1  entity hmac:ID...  surprise 0.000  novelty 0.000 surprisal 0.000 volume_z 0.000
    line 3  entity hmac:ID...  surprise 0.609  novelty 0.995 surprisal 0.832 volume_z 0.000
    line 4  entity hmac:ID...  surprise 0.609  novelty 0.995 surprisal 0.832 volume_z 0.000
    line 5  entity hmac:ID...  surprise 0.500  novelty 1.000  (cold: 1.000 by its own 0 observation(s))
    Scored 4 trace(s); nothing observed.
    ");
    let scored = repo.run_with(&["memory", "score", "--from", "-", "--json"], varied_rows(5000)).json();
    assert_meets_schema("memory-score.v1.json", &scored);
    assert_eq!(scored["rows"][4999]["line"], 5000);
    let refused = repo.run_with(&["memory", "score", "--from", "-"], format!("{ROW}x"));
    assert_eq!(refused.fails_with("score refused - 1 invalid row(s) at line(s): 2").stdout, "");
    assert!(repo.files() == before);
}

#[test]
fn undo_takes_back_each_seed_exactly() {
    let repo = TestRepo::new();
    repo.seed(ROW).ok();
    let mut earlier = Vec::new();
    for (rows, now) in
        [(varied_rows(3000), "2026-07-01"), (varied_rows(700), "2026-08-01"), (ROW.repeat(2), "2026-09-01")]
    {
        earlier.push(repo.tables());
        repo.run_with(&["memory", "seed", "--from", "-", "--now", now], rows).ok();
    }
    assert_snapshot!(repo.run(&["memory", "undo"]), @r"
    exit: 0
    stdout:
    Undid the seed of 2 trace(s) stamped 2026-09-01T00:00:00+00:00.
      entity hmac:ID...  -2 observation(s), total 1481
    ");
    while let Some(tables) = earlier.pop() {
        assert!(repo.tables() == tables, "{} seed(s) back", 3 - earlier.len());
        repo.run(&["memory", "undo"]).ok();
    }
    assert_eq!(repo.run(&["memory", "show", "--json"]).json(), json!({"entities": []}));
    repo.run(&["memory", "undo"]).fails_with("there is no seed to undo");
}

#[test]
fn undo_and_prune_answer_in_json() {
    let repo = TestRepo::new();
    [ROW.to_owned(), ROW.repeat(2)].iter().for_each(|rows| _ = repo.seed(rows).ok());
    let undone = repo.run(&["memory", "undo", "--json"]).ok();
    assert_meets_schema("memory-undo.v1.json", &undone.json());
    let entity = &undone.json()["entities"][0]["entity"];
    let expected = json!({
        "entities": [{ "entity": entity, "total_observations": 1, "undone": 2 }],
        "seeded_at": "2026-06-09T00:00:00+00:00",
        "undone": 2,
    });
    assert_eq!(undone.stdout, format!("{expected}\n"));
    let pruned = repo.run(&["memory", "prune", "--older-than-days", "99999", "--json"]).ok();
    assert_meets_schema("memory-prune.v1.json", &pruned.json());
    assert_eq!(pruned.stdout, "{\"entities\":0,\"rows\":0}\n");
}

#[test]
fn undo_refuses_once_more_was_learned() {
    let repo = TestRepo::new();
    repo.seed(ROW).ok();
    repo.db().execute("UPDATE baseline_counts SET count = count + 1", []).unwrap();
    let before = repo.tables();
    assert_snapshot!(repo.run(&["memory", "undo"]), @r"
    exit: 1
    stderr:
    error: undo refused - more was learned after the seed stamped 2026-06-09T00:00:00+00:00; nothing changed
    hint: taking out only the seed's counts needs a password or 2FA: run `doberman password set`, then this again
    ");
    assert_eq!(repo.tables(), before);
}

#[test]
fn prune_forgets_stale_entities_by_instant_and_keeps_doubtful_ones() {
    let repo = TestRepo::new();
    repo.seed(["stale", "offset", "unreadable", "unstamped"].map(|role| ROW.replace("unknown", role)).concat()).ok();
    let eighteen_hours_ago = jiff::Timestamp::now() - jiff::SignedDuration::from_hours(18);
    let far_west = eighteen_hours_ago.display_with_offset(jiff::tz::offset(-12)).to_string();
    for (role, stamp) in [("offset", Some(far_west.as_str())), ("unreadable", Some("last week")), ("unstamped", None)] {
        for table in ["baseline_counts", "baseline_state", "score_history"] {
            let update = format!(
                "UPDATE {table} SET last_touched = ? WHERE entity_id IN (SELECT entity_id FROM baseline_counts WHERE role = ?)"
            );
            repo.db().execute(&update, (stamp, role)).unwrap();
        }
    }
    let prune = |days| repo.run(&["memory", "prune", "--older-than-days", days]);
    assert!(prune("99999999999999").ok().stdout.starts_with("Memory pruned: 0 "));
    assert_eq!(
        prune("1").ok().stdout,
        "Memory pruned: 1 stale entity class(es), 10 row(s) across 5 table(s) untouched for 1+ day(s).\n"
    );
    assert_eq!(
        repo.rows("SELECT DISTINCT role FROM baseline_counts ORDER BY 1"),
        [json!(["offset"]), json!(["unreadable"]), json!(["unstamped"])]
    );
    assert_eq!(repo.rows("SELECT count(*) FROM seed_entities"), [json!([3])]);
    assert_eq!(prune("0").code, 2);
}

#[test]
fn pruning_the_baseline_in_use_passes_the_gate() {
    let repo = TestRepo::with_password();
    repo.seed(ROW).ok();
    repo.cli("memory prune --older-than-days 1").fails_with("memory prune denied");
    assert_eq!(repo.observations(), 1);
    repo.answering("memory prune --older-than-days 1", crate::policy_support::PASSWORD).ok();
    assert_eq!(
        (repo.observations(), repo.rows("SELECT rule_id FROM policy_changes")),
        (0, vec![json!(["memory.prune"])])
    );
}

#[test]
fn a_store_of_the_python_release_opens_with_nothing_lost() {
    let repo = python_made_repo();
    let before = repo.tables();
    assert_eq!(repo.run(&["memory", "--json"]).json()["decisions"], 4);
    assert_eq!(repo.run(&["memory", "show", "--json"]).json()["entities"][0]["total_observations"], 3);
    assert_eq!(repo.tables(), before);
    repo.seed(ROW).ok();
    repo.run(&["memory", "undo"]).ok();
    let after = repo.tables();
    for (table, rows) in &before {
        assert_eq!(after[table].len(), rows.len(), "{table}");
        for (row, kept) in rows.iter().zip(&after[table]) {
            assert!(kept.as_array().unwrap().starts_with(row.as_array().unwrap()), "{table}: {kept} for {row}");
        }
    }
}

#[test]
fn an_older_layout_is_migrated() {
    let repo = python_made_repo();
    let older = "UPDATE schema_version SET version = 9; DROP TABLE tool_pins; DROP INDEX idx_score_history;
        ALTER TABLE baseline_counts DROP COLUMN last_touched; ALTER TABLE decisions DROP COLUMN auth_path;
        INSERT INTO baseline_counts (entity_id, feature_key) VALUES ('e', 'destination:example.com')";
    let counts = repo.rows("SELECT * FROM baseline_counts");
    repo.db().execute_batch(older).unwrap();
    repo.run(&["memory", "prune", "--older-than-days", "100000"]).ok();
    assert_eq!(repo.rows("SELECT * FROM baseline_counts"), counts);
    assert_eq!(repo.rows("SELECT (SELECT count(*) FROM tool_pins), count(auth_path) FROM decisions"), [json!([0, 0])]);
    assert_eq!(repo.rows("SELECT 1 FROM sqlite_schema WHERE name = 'idx_score_history'").len(), 1);
}

#[test]
fn a_baseline_of_the_python_release_goes_on_as_our_own_would() {
    let Some(python) = Python::installed() else { return };
    let file = vector_path("baseline/scenarios/volume.jsonl");
    let seed = ["memory", "seed", "--from", file.to_str().unwrap(), "--now", NOW, "--json"];
    let learned = |repo: &TestRepo| {
        [
            "SELECT feature_key, role, count, mean, m2, ewma_var, first_seen, last_touched FROM baseline_counts ORDER BY 1",
            "SELECT from_state, to_state, count FROM baseline_transitions ORDER BY 1, 2",
            "SELECT kind, round(value, 12) FROM score_history ORDER BY id",
        ]
        .map(|query| repo.rows(query))
    };
    let alone = TestRepo::new();
    alone.run(&seed).ok();
    alone.run(&seed).ok();

    let theirs_first = TestRepo::without_key();
    python.run(&theirs_first, &seed).ok();
    theirs_first.run(&seed).ok();
    assert_eq!(learned(&theirs_first), learned(&alone));
}
