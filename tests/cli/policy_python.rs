//! Migrating from the Python release.

use std::fs;

use serde_json::Value;

use crate::live::shell;
use crate::policy_support::{YES, as_its_user};
use crate::python::Python;
use crate::support::{TestRepo, assert_meets_schema, rows, vector_path, vectors};

fn output(name: &str) -> String {
    fs::read_to_string(vector_path("policy/python-state/outputs").join(name)).unwrap()
}

fn words(args: &Value) -> Vec<&str> {
    args.as_array().unwrap().iter().map(|word| word.as_str().unwrap()).collect()
}

#[test]
fn its_state_reads_as_it_printed_it() {
    let repo = TestRepo::from_python();
    let before = repo.files();
    let mut compared = 0;
    for case in vectors("policy/python-state/outputs/index.jsonl") {
        let (name, args) = (case["file"].as_str().unwrap(), words(&case["args"]));
        // These record a version, depend on the installation, or are not about the policy.
        if !["policy-versions.", "status.", "doctor.", "log.", "prune-"].iter().any(|other| name.starts_with(other)) {
            assert_eq!(repo.run(&args).ok().stdout, output(name), "{name}");
            compared += 1;
        }
    }
    assert_eq!(compared, 13);

    let (ours, theirs) =
        (repo.cli("status --json").json(), serde_json::from_str::<Value>(&output("status.json")).unwrap());
    for (key, value) in theirs.as_object().unwrap() {
        let is_local =
            ["doberman_version", "path", "policy_version", "hooks", "excluded_from_global"].contains(&key.as_str());
        assert!(is_local || ours[key] == *value, "{key}: {}", ours[key]);
    }
    assert_eq!(repo.files(), before);
}

#[test]
fn its_versions_are_listed_under_ours_and_its_rows_are_adopted() {
    let repo = TestRepo::from_python();
    let listing = repo.says("policy-versions");
    let (ours, theirs): (Vec<&str>, Vec<&str>) = listing.lines().partition(|line| line.contains("engine rs-"));
    assert_eq!(theirs, output("policy-versions.txt").lines().collect::<Vec<_>>());
    assert!(ours.len() == 1 && ours[0].ends_with("via observed  (current)"), "{listing}");

    let mut listed = repo.cli("policy-versions --json").json().as_array().unwrap().clone();
    listed.retain_mut(|version| version.as_object_mut().unwrap().remove("in_force").unwrap() == false);
    assert_eq!(Value::from(listed), serde_json::from_str::<Value>(&output("policy-versions.json")).unwrap());

    let told = repo.assert_verifies().stderr;
    for adopted in
        ["timeline: 12 row(s) were adopted", "ledger: 11 row(s) were adopted", "decisions: 4 row(s) were adopted"]
    {
        assert!(told.contains(adopted), "{told}");
    }
    for version in repo.timeline() {
        assert_meets_schema(
            "policy-snapshot.v1.json",
            &repo.cli(&format!("policy-versions --show {version}")).json()["snapshot"],
        );
    }
}

#[test]
fn its_steps_leave_the_same_versions_and_rows_here() {
    as_its_user(|repo| {
        let mut sandbox = doberman::for_tests::Sandbox::new(None).unwrap();
        for step in vectors("policy/python-state/steps.jsonl").iter().filter(|step| step["kind"] != "hook") {
            if step["kind"] == "write" {
                repo.write(step["file"].as_str().unwrap(), step["text"].as_str().unwrap());
            } else {
                assert_eq!(
                    repo.run_with(&words(&step["args"]), step["stdin"].as_str().unwrap()).code,
                    step["exit"],
                    "{step}"
                );
            }
            let now = doberman::for_tests::Stamp::now();
            let in_force = doberman::for_tests::in_force(
                &mut doberman::for_tests::sandbox().unwrap(),
                &repo.repository(),
                None,
                now,
            );
            assert_eq!(
                sandbox.version_under(&in_force.unwrap().resolved.canonical, "0.19.0").unwrap(),
                step["version"],
                "{step}"
            );
            assert_eq!(repo.timeline().len(), step["observations"], "{step}");
            assert_eq!(
                repo.cli("policy-history --json").json().as_array().unwrap().len(),
                step["ledger_rows"],
                "{step}"
            );
        }
        let theirs = TestRepo::from_python();
        let ledger =
            "SELECT rule_id, from_state, to_state, classification, reason, approval_method, approved, approved_by
                      FROM policy_changes";
        assert_eq!(repo.rows(ledger), theirs.rows(ledger));
        let timeline = "SELECT origin, ledger_ts IS NULL FROM policy_observations";
        assert_eq!(rows(&repo.catalogue(), timeline), rows(&theirs.catalogue(), timeline));
    });
}

#[test]
fn after_the_migration_a_row_with_no_seal_is_a_mismatch() {
    for (is_in_catalogue, insert, told) in [
        (
            false,
            "INSERT INTO decisions (ts, action_id, final_verdict) VALUES ('', '', 'PASS')",
            "decisions: row 5 has no seal",
        ),
        (false, "INSERT INTO policy_changes (ts) VALUES (''); PRAGMA user_version = 0", "ledger: row 12 has no seal"),
        (
            true,
            "INSERT INTO policy_observations SELECT 14, ts, version, origin, NULL FROM policy_observations WHERE id = 1",
            "timeline: row 14 has no seal",
        ),
    ] {
        let repo = TestRepo::from_python();
        repo.cli("doctor");
        repo.assert_verifies();
        if is_in_catalogue { repo.catalogue() } else { repo.db() }.execute_batch(insert).unwrap();
        for _ in 0..2 {
            assert!(repo.verdict()["problems"].to_string().contains(told), "{}", repo.verdict());
            repo.says("mode paranoid");
            repo.pre(&shell(&repo, "ls"));
            repo.says("audit export --out export.jsonl");
            assert!(repo.cli("audit verify export.jsonl").stdout.contains(told));
        }
    }
}

#[test]
fn what_the_real_release_leaves_is_migrated_whole_by_the_first_hook() {
    let Some(python) = Python::installed() else { return };
    let repo = TestRepo::without_key();
    fs::create_dir_all(repo.user_file("")).unwrap();
    fs::copy(vector_path("policy/python-state/user-config/password.hash"), repo.user_file("password.hash")).unwrap();
    let traces = vector_path("baseline/scenarios/volume.jsonl");
    python.run(&repo, &["memory", "seed", "--from", traces.to_str().unwrap()]).ok();
    python.run_with(&repo, &["mode", "light"], YES).ok();
    python.run_with(&repo, &["hook", "pre"], &shell(&repo, "rm -rf ~").to_string()).ok();
    let before = repo.tables();

    assert_eq!(repo.pre(&shell(&repo, "ls")), "pass");
    let after = repo.tables();
    for (table, rows) in before.iter().filter(|(table, _)| *table != "sqlite_sequence") {
        let is_kept =
            |row: &Value| after[table].iter().any(|kept| kept.as_array().unwrap().starts_with(row.as_array().unwrap()));
        assert!(rows.iter().all(is_kept), "{table}");
    }
    assert_eq!(repo.says("mode"), "light");
    let verdict = repo.verdict();
    assert_eq!((&verdict["status"], &verdict["unchecked"]), (&"ok".into(), &Value::Null), "{verdict}");
    for _ in 0..2 {
        assert!(repo.says("session-summary").contains("1 passed, 0 asked, 1 blocked"));
    }
    python.run_with(&repo, &["hook", "pre"], &shell(&repo, "rm -rf ~").to_string()).ok();
    assert_eq!(repo.verdict()["problems"][0], "decisions: row 3 has no seal");
}

#[test]
fn a_password_that_it_enrolled_opens_our_gate() {
    let repo = TestRepo::new();
    let copy = repo.home.join("elsewhere.hash");
    fs::copy(vector_path("policy/python-state/user-config/password.hash"), &copy).unwrap();
    crate::support::Output::of(repo.command(&["mode", "light"]).env("DOBERMAN_PASSWORD_FILE", copy), YES).ok();
}
