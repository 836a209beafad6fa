//! Taking a batch out after live learning, and adopting an orphaned baseline.

use std::fs;

use serde_json::{Value, json};

use crate::live::{PASSWORD, shell, write_call};
use crate::seed::{ROW, varied_rows};
use crate::support::TestRepo;

fn doctor(repo: &TestRepo) -> Value {
    let report = repo.run(&["doctor", "--json"]).json();
    report["checks"].as_array().unwrap().iter().find(|check| check["name"] == "Baselines").unwrap().clone()
}

fn last_change(repo: &TestRepo) -> Value {
    repo.run(&["policy-history", "--json"]).json()[0]["rule_id"].take()
}

#[test]
fn after_live_learning_undo_is_gated_and_keeps_the_rest() {
    let (repo, never_seeded) = (TestRepo::new(), TestRepo::new());
    for each in [&repo, &never_seeded] {
        each.seed(ROW.repeat(5)).ok();
    }
    repo.seed(varied_rows(200)).ok();
    for each in [&repo, &never_seeded] {
        each.ran(&write_call(each, "src/a.tsx"));
        each.ran(&shell(each, "tool1"));
    }
    repo.enrol_password();
    let before = repo.counts();
    repo.run_with(&["memory", "undo"], "wrong\n").fails_with("memory undo denied");
    assert_eq!(repo.counts(), before);

    let undone = repo.run_with(&["memory", "undo"], format!("{PASSWORD}\n")).ok();
    assert!(undone.stdout.contains("-80 observation(s), total 7"), "{undone}");
    assert_eq!(repo.counts(), never_seeded.counts());
    for query in [
        "SELECT count(*) FROM score_history WHERE kind = 'novelty'",
        "SELECT sum(count) FROM baseline_transitions WHERE from_state GLOB '1:*'",
    ] {
        assert_eq!(repo.rows(query), never_seeded.rows(query), "{query}");
    }
    assert_eq!(last_change(&repo), "memory.undo");
    repo.run_with(&["memory", "undo"], format!("{PASSWORD}\n")).ok();
    assert_eq!(repo.observations(), 2);
}

#[test]
fn a_baseline_from_another_folder_is_noticed_and_adopted() {
    let (mut repo, unmoved) = (TestRepo::new(), TestRepo::new());
    let rows = ROW.repeat(99) + &ROW.replace("\"target\"", "\"target_count\":9,\"target\"");
    let old =
        repo.run_with(&["memory", "seed", "--from", "-", "--json"], &rows).ok().json()["entities"][0]["entity"].take();
    let old = old.as_str().unwrap();
    assert_eq!(doctor(&repo), json!({ "name": "Baselines", "status": "ok", "detail": "warm" }));
    repo.enrol_password();
    repo.run(&["memory", "adopt", old]).fails_with("live calls use that baseline already");

    let store = fs::read(repo.db_path()).unwrap();
    repo.root.set_extension("other");
    repo.write(".doberman/doberman.db", store);
    repo.ran(&shell(&repo, "ls"));
    assert!(doctor(&repo)["detail"].as_str().unwrap().ends_with(&format!("run `doberman memory adopt {old}`")));
    repo.run(&["memory", "adopt", "hmac:"]).fails_with("fits 0 entities");
    repo.run_with(&["memory", "adopt", old], "wrong\n").fails_with("memory adopt denied");
    assert!(repo.run_with(&["memory", "adopt", old], format!("{PASSWORD}\n")).ok().stdout.ends_with("total 101.\n"));

    unmoved.seed(&rows).ok();
    unmoved.ran(&shell(&unmoved, "ls"));
    assert_eq!(repo.counts(), unmoved.counts());
    assert_eq!((doctor(&repo)["detail"].take(), last_change(&repo)), (json!("warm"), json!("memory.adopt")));
}

#[test]
fn a_change_of_role_and_a_lost_key_are_noticed() {
    let repo = TestRepo::new();
    repo.seed(ROW.repeat(100)).ok();
    repo.enrol_password();
    repo.write(".doberman/role.yaml", "role: frontend");
    let detail = doctor(&repo)["detail"].take();
    let entity = &detail.as_str().unwrap().split_once("adopt ").unwrap().1[..12];
    assert!(detail.to_string().contains("is for another role"), "{detail}");
    let adopted = repo.run_with(&["memory", "adopt", entity, "--json"], format!("{PASSWORD}\n")).ok().json();
    crate::support::assert_meets_schema("memory-adopt.v1.json", &adopted);
    assert_eq!(adopted["adopted"], entity);
    let shown = repo.run(&["memory", "show", "--json"]).json()["entities"].take();
    assert_eq!(
        json!([shown[0]["role"], shown[0]["live"], shown[0]["warm"], shown[1]]),
        json!(["frontend", true, true, null])
    );

    fs::remove_file(repo.key_path()).unwrap();
    let check = doctor(&repo);
    assert!(check["status"] == "warn" && check["detail"].as_str().unwrap().contains("key that is now lost"), "{check}");
}
