//! One state folder, shared with the Python release.

use std::fs;

use serde_json::Value;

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
        let is_local = ["doberman_version", "path", "policy_version", "hooks"].contains(&key.as_str());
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
        let mut sandbox = doberman::sandbox::Sandbox::new(None).unwrap();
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
            let now = doberman::stamp::Stamp::now();
            let in_force =
                doberman::policy::in_force(&mut doberman::policy::sandbox().unwrap(), &repo.repository(), None, now);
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
fn the_python_release_reads_our_state_and_we_go_on_from_its_writes() {
    let Some(python) = Python::installed() else { return };
    let repo = TestRepo::with_password();
    for line in [
        "mode strict",
        "prefs confidentiality 0.00001",
        "enforcement off --for 1h",
        "egress-velocity burst 5",
        "role set docs",
    ] {
        repo.answering(line, YES).ok();
    }
    let show = format!("policy-versions --show {}", repo.timeline()[4]);
    for line in ["mode", "enforcement", "prefs", "egress-velocity", "review", &show] {
        assert_eq!(
            python.run(&repo, &line.split(' ').collect::<Vec<_>>()).ok().stdout.trim_end(),
            repo.says(line),
            "{line}"
        );
    }
    assert_eq!(python.run(&repo, &["policy-history", "--json"]).ok().json().as_array().unwrap().len(), 6);
    assert_eq!(python.run(&repo, &["policy-versions", "--json"]).ok().json().as_array().unwrap().len(), 6);
    // It has recorded its own id for the policy, and we compute the same one.
    let mut ours = repo.verdict();
    assert_meets_schema("policy-versions.v1.json", &ours);
    let unchecked = ours.as_object_mut().unwrap().remove("unchecked").unwrap();
    assert_eq!(unchecked[0], "1 row(s) of the timeline, which have no seal yet");
    assert_eq!(ours, python.run(&repo, &["policy-versions", "--verify", "--json"]).ok().json());

    python.run(&repo, &["egress-velocity", "burst", "4"]).ok();
    python.run_with(&repo, &["mode", "light"], YES).ok();
    assert_eq!(repo.says("mode"), "strict");
    assert!(repo.says("egress-velocity").contains(" 4  (built-in: 20)"));
    repo.answering("mode light", YES).ok();
    assert!(repo.assert_verifies().stderr.contains("ledger: 2 row(s) were adopted"));
}

#[test]
fn a_password_that_it_enrolled_opens_our_gate() {
    let repo = TestRepo::new();
    let copy = repo.home.join("elsewhere.hash");
    fs::copy(vector_path("policy/python-state/user-config/password.hash"), &copy).unwrap();
    crate::support::Output::of(repo.command(&["mode", "light"]).env("DOBERMAN_PASSWORD_FILE", copy), YES).ok();
}
