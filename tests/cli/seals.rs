//! What the anchor protects, and what must never be taken for tampering.

use std::fs;

use doberman::for_tests::decisions::{self, Outcome};
use serde_json::json;

use crate::policy_support::{POLICIES, YES, as_its_user};
use crate::support::{Output, TestRepo, write};

const FORGED_APPROVALS: &str = "INSERT INTO policy_changes (ts, rule_id, to_state, approval_method, approved) VALUES
    ('2027-01-01T00:00:00+00:00', 'mode', 'light', 'password', 1),
    ('2027-01-01T00:00:00+00:00', 'enforcement', 'off', 'password', 1)";

fn strict() -> TestRepo {
    let repo = TestRepo::with_password();
    repo.cli("mode strict").ok();
    repo
}

fn acted_on(repo: &TestRepo) -> String {
    format!("{} {}", repo.says("mode"), repo.says("enforcement"))
}

fn anchor_path(repo: &TestRepo) -> std::path::PathBuf {
    let files = fs::read_dir(repo.user_file("anchors")).unwrap().map(|entry| entry.unwrap().path());
    files.into_iter().find(|path| path.extension().is_none()).unwrap()
}

#[test]
fn a_forged_or_edited_approval_loosens_nothing_even_after_a_move() {
    for forgery in [FORGED_APPROVALS, "UPDATE policy_changes SET to_state = 'light'"] {
        let mut repo = strict();
        repo.db().execute_batch(forgery).unwrap();
        repo.write(POLICIES, "mode: light\nenforcement: off\n");
        assert_eq!(acted_on(&repo), "strict enforce");
        repo.cli("doctor");
        assert_eq!(acted_on(&repo), "strict enforce");
        if forgery == FORGED_APPROVALS {
            assert!(
                repo.says("policy-history").contains("off  [approved via password]  (unverified: loosens nothing)")
            );
            fs::rename(repo.root.clone(), repo.root.with_file_name("moved")).unwrap();
            repo.root.set_file_name("moved");
        } else {
            repo.answering("audit reseal", YES).ok();
        }
        assert_eq!(acted_on(&repo), "strict enforce");
    }
}

#[test]
fn approvals_that_came_with_a_clone_loosen_nothing() {
    let repo = TestRepo::from_python();
    repo.db().execute_batch(FORGED_APPROVALS).unwrap();
    repo.write(POLICIES, "mode: light\nenforcement: off\n");
    let git = |args: &[&str]| Output::of(repo.program("git").args(args), "").ok();
    git(&["init"]);
    git(&["add", "--force", "--intent-to-add", ".doberman/role.yaml"]);
    git(&["rm", "--cached", "--force", ".doberman/role.yaml"]);
    assert_eq!(acted_on(&repo), "light off");
    git(&["add", "--force", ".doberman"]);
    assert_eq!(acted_on(&repo), "strict enforce");
    repo.cli("doctor");
    assert_eq!(acted_on(&repo), "strict enforce");
    repo.answering("enforcement off", YES).ok();
    assert_eq!(acted_on(&repo), "strict off");
}

#[test]
fn a_folder_from_another_user_brings_what_is_stricter_and_nothing_that_was_loosened() {
    let original = TestRepo::with_password();
    original.cli("mode paranoid").ok();
    for line in ["mode light", "enforcement off", "allow --rule secret-store --path .env"] {
        original.answering(line, YES).ok();
    }
    original.cli("egress-velocity burst 3").ok();
    let verdict = |repo: &TestRepo| repo.run(&["check", "--json", "cat .env"]).json()["verdict_if_enforced"].take();
    assert_eq!((acted_on(&original).as_str(), verdict(&original)), ("light off", json!("PASS")));

    let copy = TestRepo::with_password();
    write(&copy.key_path(), [7; 32]);
    Output::of(copy.program("cp").arg("-a").arg(original.root.join(".doberman")).arg(&copy.root), "").ok();
    copy.write(POLICIES, copy.read(POLICIES).replace("burst: 3", "burst: 9"));
    assert_ne!(copy.read(POLICIES), original.read(POLICIES));
    // Before this user's first write, after it, and once their anchor is lost.
    for loses_anchor in [false, true, false] {
        assert_eq!((acted_on(&copy).as_str(), verdict(&copy)), ("balanced enforce", json!("BLOCK")));
        assert_eq!(copy.says("egress-velocity"), original.says("egress-velocity"));
        copy.cli("doctor");
        if loses_anchor {
            fs::remove_file(anchor_path(&copy)).unwrap();
        }
    }
    assert!(copy.says("policy-history").contains("(under another key)"));

    copy.cli("mode light").fails_with("denied");
    copy.answering("mode light", YES).ok();
    assert_eq!(acted_on(&copy), "light enforce");
    fs::remove_file(anchor_path(&copy)).unwrap();
    assert_eq!(acted_on(&copy), "light enforce");
}

#[test]
fn deleting_the_databases_alone_loosens_nothing_until_a_reseal_passes_the_gate() {
    let repo = strict();
    for name in ["doberman.db", "policies.db", "policies.yaml"] {
        fs::remove_file(repo.root.join(".doberman").join(name)).unwrap();
    }
    assert_eq!((repo.says("mode").as_str(), &repo.verdict()["status"]), ("strict", &json!("mismatch")));
    assert!(repo.cli("doctor").stdout.contains("[warn] Seals: link 2 of the timeline records a break"));
    repo.cli("audit reseal").fails_with("  mode: strict -> (absent)");
    assert_eq!(repo.says("mode"), "strict");

    repo.answering("audit reseal", YES).ok();
    assert_eq!(repo.says("mode"), "balanced (default)");
    assert!(repo.assert_verifies().stderr.contains("ledger: resealed at "));
    repo.db().execute_batch("DELETE FROM policy_changes WHERE id = 1").unwrap();
    assert_eq!(repo.verdict()["status"], "mismatch");
}

#[test]
fn a_reseal_accepts_any_damage_that_leaves_the_databases_readable() {
    let repo = TestRepo::from_python();
    repo.cli("doctor");
    repo.db()
        .execute_batch("DELETE FROM policy_changes WHERE id IN (4, 11); DELETE FROM decisions WHERE id = 2")
        .unwrap();
    let damage = "UPDATE policy_versions SET canonical = '' WHERE rowid = 2; DELETE FROM policy_observations WHERE id IN (3, 13)";
    repo.catalogue().execute_batch(damage).unwrap();
    repo.answering("audit reseal", YES).ok();
    repo.assert_verifies();
    repo.cli("mode paranoid").ok();
    repo.assert_verifies();
}

#[test]
fn a_copy_or_a_lost_key_verifies_as_far_as_it_can_and_says_so_for_good() {
    let original = strict();
    original.answering("enforcement monitor", YES).ok();
    let copy = TestRepo::without_key();
    for name in [POLICIES, ".doberman/doberman.db", ".doberman/policies.db"] {
        copy.write(name, fs::read(original.root.join(name)).unwrap());
    }
    fs::remove_file(original.key_path()).unwrap();
    for (repo, why) in
        [(&copy, "this user has no anchor for this folder"), (&original, "the key of this repository's anchor is gone")]
    {
        // `monitor` was approved under another key, so what is in force here is not what was recorded.
        let verdict = repo.verdict();
        assert_eq!((&verdict["status"], verdict.get("problems")), (&json!("drift"), None));
        assert_eq!(
            repo.cli("policy-versions --verify").stderr,
            format!("note: could not check whether a chain was cut off or rebuilt: {why}\n")
        );
        repo.cli("mode paranoid").ok();
        assert_eq!(acted_on(repo), "paranoid enforce");
        assert!(repo.assert_verifies().stderr.contains("when the history was given a new anchor"));
        repo.db().execute_batch("UPDATE policy_changes SET reason = 'other' WHERE id = 1").unwrap();
        assert_eq!(repo.verdict()["problems"], json!(["ledger: row 1 was changed after it was sealed"]));
    }
}

#[test]
fn an_altered_anchor_is_a_mismatch_and_loosens_nothing() {
    for alter in [|text: String| text.replace("strict", "light"), |_| "junk".to_owned()] {
        let repo = strict();
        write(&anchor_path(&repo), alter(fs::read_to_string(anchor_path(&repo)).unwrap()));
        repo.write(POLICIES, "mode: light\n");
        for told in ["anchor: it was altered", "the anchor was altered"] {
            assert!(repo.verdict()["problems"].to_string().contains(told));
            assert_eq!(repo.says("mode"), "strict");
            repo.cli("doctor");
        }
    }
}

#[test]
fn outcomes_and_pruning_are_links_of_their_own() {
    as_its_user(|repo| {
        (0..7).for_each(|_| drop(repo.decide()));
        for (id, result) in [(7, "approved"), (2, "timeout"), (2, "approved"), (4, "denied"), (99, "denied")] {
            let outcome = Outcome { auth_result: Some(result), ..Outcome::default() };
            repo.log(|db, sandbox, anchor, _| decisions::set_outcome(db, sandbox, anchor, id, outcome));
        }
        repo.log(|db, sandbox, anchor, _| decisions::prune(db, sandbox, anchor, &[4, 1]));
        repo.log(|db, sandbox, anchor, _| decisions::prune(db, sandbox, anchor, &[5, 3, 3]));
        repo.decide();
        repo.assert_verifies();
        repo.cli("audit export --out export.jsonl").ok();
        let tally = &repo.cli("audit verify export.jsonl --json").ok().json()["chains"]["decisions"];
        assert_eq!([&tally["rows"], &tally["pruned"], &tally["adopted"]], [4, 4, 0]);

        repo.db()
            .execute_batch(
                "UPDATE decisions SET auth_result = 'timeout' WHERE id = 2; DELETE FROM decisions WHERE id = 6",
            )
            .unwrap();
        repo.log(|db, sandbox, anchor, _| decisions::prune(db, sandbox, anchor, &[6]));
        let problems =
            ["decisions: row 6 was deleted", "decisions: the outcome of row 2 is not the one sealed by link 10"];
        assert_eq!(repo.verdict()["problems"], json!(problems));
    });
}

#[test]
fn decisions_past_the_anchor_may_be_lost_whole_but_not_picked_off() {
    as_its_user(|repo| {
        repo.decide();
        repo.cli("doctor");
        let durable = fs::read(repo.db_path()).unwrap();
        (0..3).for_each(|_| drop(repo.decide()));
        repo.db()
            .execute_batch("DELETE FROM decisions WHERE id = 4; DELETE FROM decision_seals WHERE seq = 4")
            .unwrap();
        assert_eq!(repo.verdict()["status"], "mismatch");
        // As after a power cut.
        fs::write(repo.db_path(), durable).unwrap();
        repo.decide();
        repo.assert_verifies();
    });
}

#[test]
fn writers_at_once_lose_nothing_and_break_nothing() {
    as_its_user(|repo| {
        let settings = ["mode strict", "egress-velocity burst 5", "egress-velocity fanout 5", "role enable-default"];
        repo.decide();
        repo.db().pragma_update(None, "journal_mode", "wal").unwrap();
        std::thread::scope(|scope| {
            for line in settings {
                scope.spawn(move || assert_eq!(repo.cli(line).ok().stderr, ""));
                scope.spawn(|| assert_ne!(repo.verdict()["status"], "mismatch"));
            }
            (0..32).for_each(|_| drop(scope.spawn(|| repo.decide())));
        });
        assert_eq!(repo.assert_verifies().stderr, "");
        assert_eq!(
            repo.rows("SELECT count(*) FROM decisions UNION ALL SELECT count(*) FROM policy_changes"),
            [json!([33]), json!([4])]
        );
        let saved = repo.read(POLICIES);
        assert!(
            ["mode: strict", "burst: 5", "fanout: 5", "default_role_enabled"].iter().all(|part| saved.contains(part)),
            "{saved}"
        );
    });
}
