//! What the proxy keeps in memory, while other processes write the same repository.

use serde_json::json;

use super::{running, writing};
use crate::live::write_call;
use crate::policy_support::YES;
use crate::support::TestRepo;

fn history(repo: &TestRepo, kind: &str) -> i64 {
    repo.settled().rows(&format!("SELECT count(*) FROM score_history WHERE kind = '{kind}'"))[0][0].as_i64().unwrap()
}

#[test]
fn policy_changes_apply_to_the_next_call() {
    let repo = TestRepo::with_password();
    let mut proxy = repo.serve();
    let mut passes = |path: &str| [(); 3].map(|()| proxy.call(writing(path)) == "ok");
    assert_eq!(passes("legal/a.md"), [true; 3]);
    repo.write("doberman.policy.yaml", "blocked: ['legal/**']");
    assert_eq!(passes("legal/a.md"), [false; 3]);
    assert_eq!(passes(".github/workflows/ci.yml"), [false; 3]);
    repo.answering("enforcement monitor", YES).ok();
    assert_eq!(passes(".github/workflows/ci.yml"), [true; 3]);
    assert_eq!(repo.rows("SELECT count(DISTINCT policy_version) FROM decisions"), [json!([3])]);
    assert_eq!(repo.settled().observations(), 3);
    repo.cli("policy-versions --verify").ok();
}

#[test]
fn a_policy_that_is_kept_in_memory_is_dropped_when_its_file_is_edited_in_place() {
    let repo = TestRepo::new();
    repo.write("doberman.policy.yaml", "blocked: ['aaa/**']");
    let mut proxy = repo.serve();
    assert_eq!(proxy.call(writing("bbb/a.md")), "ok");
    // A policy is kept only once its files have been still for two seconds.
    std::thread::sleep(std::time::Duration::from_millis(2100));
    assert_eq!([(); 3].map(|()| proxy.call(writing("bbb/a.md"))), ["ok"; 3]);
    repo.write("doberman.policy.yaml", "blocked: ['bbb/**']");
    assert!(proxy.call(writing("bbb/a.md")).contains("policy_source_blocked"));
}

#[test]
fn it_teaches_what_hooks_do_and_overwrites_no_count_of_theirs() {
    let (repo, hooks_alone) = (TestRepo::new(), TestRepo::new());
    let mut proxies = [repo.serve(), repo.serve()];
    let row = r#"{"verdict":"PASS","agent_role":"unknown","action_type":"file_write","tool_name":"fs_write","target":"src/c.ts"}"#;
    for round in 0..4 {
        assert_eq!(proxies[round % 2].call(writing("src/a.ts")), "ok");
        hooks_alone.ran(&write_call(&hooks_alone, "src/a.ts"));
        for repo in [&repo, &hooks_alone] {
            repo.ran(&write_call(repo, "docs/b.md"));
            repo.seed(row).ok();
        }
    }
    assert_eq!((repo.settled().observations(), repo.counts()), (12, hooks_alone.counts()));
}

#[test]
fn two_busy_proxies_lose_none_of_each_others_counts() {
    let repo = TestRepo::new();
    assert_eq!(repo.serve().call(writing("src/a.ts")), "ok");
    std::thread::scope(|scope| {
        for mut proxy in [repo.serve(), repo.serve()] {
            // Too few for the drift detector or the monitor to halve them.
            scope.spawn(move || (0..30).for_each(|_| assert_eq!(proxy.call(writing("src/a.ts")), "ok")));
        }
    });
    assert_eq!((repo.observations(), history(&repo, "belief")), (61, 61));
    repo.cli("policy-versions --verify").ok();
}

#[test]
fn the_trees_warm_up_in_memory_and_drift_refreshes_the_baseline() {
    let repo = TestRepo::new();
    let mut proxy = repo.serve();
    (0..260).for_each(|_| assert_eq!(proxy.call(writing("src/a.ts")), "ok"));
    assert_eq!((history(&repo, "hst"), history(&repo, "belief")), (10, 260));
    assert_eq!(history(&repo, "martingale_clear") + history(&repo, "martingale_flag"), 5);

    (0..60).for_each(|folder| assert_eq!(proxy.call(writing(&format!("new{folder}/a.ts"))), "ok"));
    assert!((140..200).contains(&repo.settled().observations()), "{}", repo.observations());
    assert_eq!(history(&repo, "hst"), 0);
}

#[test]
fn a_deleted_store_is_restored() {
    let repo = TestRepo::new();
    let mut proxy = repo.serve();
    assert_eq!(proxy.call(running("cargo test")), "ok");
    repo.settled().says("session-summary");
    std::fs::remove_dir_all(repo.root.join(".doberman")).unwrap();
    assert_eq!(proxy.call(running("cargo build")), "ok");
    assert_eq!((repo.settled().log_rows().len(), repo.observations()), (2, 2));
    repo.assert_verifies();
}

#[test]
fn with_a_damaged_store_nothing_passes() {
    let repo = TestRepo::new();
    repo.write(".doberman/doberman.db", "not a database".repeat(100));
    assert!(repo.serve().call(running("cargo test")).contains("rule_error"));
}
