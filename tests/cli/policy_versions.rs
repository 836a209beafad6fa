//! Listing, showing, dating and comparing versions.

use serde_json::{Value, json};

use crate::policy_support::{POLICIES, YES};
use crate::support::{Output, TestRepo, assert_meets_schema, check_schema};

const BY_HAND: &str = "import json,sys,hashlib; s=json.load(sys.stdin)['snapshot']; \
    print('pv1:'+hashlib.sha256(json.dumps(s,sort_keys=True,separators=(',',':'),ensure_ascii=False).encode()).hexdigest())";

/// Its versions have both schemas, awkward floats and text that needs escapes.
pub fn varied() -> TestRepo {
    let repo = TestRepo::with_password();
    for line in ["mode strict", "prefs confidentiality 0.00001", "enforcement monitor --for 1h"] {
        repo.answering(line, YES).ok();
    }
    repo.write(
        ".doberman/role.yaml",
        "role: \"É 🐕\\x7f\\\\\\\"{,:[]\"\nallowed: [données/**]\nprotected_branches: [prod]\n",
    );
    repo.write("doberman.policy.yaml", "blocked: [keys/**]\n");
    repo.write(POLICIES, "mode: light\n");
    repo.cli("policy-versions").ok();
    repo
}

#[test]
fn the_one_liner_recomputes_every_id() {
    let repo = varied();
    let mut schemas = Vec::new();
    for version in repo.timeline() {
        let shown = repo.cli(&format!("policy-versions --show {}", version[4..12].to_uppercase())).ok();
        assert!(shown.stdout.is_ascii());
        assert_eq!(
            Output::of(repo.program("python3").args(["-c", BY_HAND]), &shown.stdout).ok().stdout.trim(),
            version
        );
        let snapshot = &shown.json()["snapshot"];
        schemas.push([1, 2].map(|schema| check_schema(&format!("policy-snapshot.v{schema}.json"), snapshot).is_ok()));
    }
    assert_eq!(schemas, [[true, false], [true, false], [true, false], [false, true]]);
}

#[test]
fn a_hand_edit_is_drift_until_it_is_observed_and_wording_is_none() {
    let repo = TestRepo::new();
    assert_eq!(repo.verdict()["recorded"], Value::Null);
    repo.cli("review --yes").ok();
    repo.write(POLICIES, repo.read(POLICIES).replace("description: ", "description: Reworded. "));
    repo.assert_verifies();

    repo.write(".doberman/role.yaml", "role: docs\n");
    let before = repo.files();
    let drift = repo.cli("policy-versions --verify");
    assert!(drift.code == 1 && drift.stdout.starts_with("drift: the policy on disk is pv1:"), "{drift}");
    assert_eq!(repo.files(), before);
    repo.cli("doctor");
    repo.assert_verifies();

    let settled = repo.files();
    repo.cli("policy-versions").ok();
    assert_eq!(repo.files(), settled);
}

#[test]
fn the_listing_marks_the_version_in_force_though_it_is_not_the_newest() {
    let repo = TestRepo::with_password();
    for line in ["mode strict", "mode paranoid", "mode strict"] {
        repo.answering(line, YES).ok();
    }
    let listed = repo.cli("policy-versions --json").json();
    assert_eq!(
        (&listed[0]["in_force"], &listed[1]["in_force"], &listed[2]),
        (&json!(false), &json!(true), &Value::Null)
    );
    let timeline = repo.timeline();
    let (diff, show) = (format!(" --diff {} {}", timeline[0], timeline[1]), format!(" --show {}", timeline[0]));
    for view in ["", " --verify", " --timeline", " --at 9999-01-01", &diff, &show] {
        assert_meets_schema("policy-versions.v1.json", &repo.cli(&format!("policy-versions --json{view}")).ok().json());
    }
}

#[test]
fn a_time_finds_its_version_in_any_zone() {
    let repo = TestRepo::from_python();
    let at = |time: &str| repo.cli(&format!("policy-versions --at {time}"));
    at("2027-01-02T02:36:44.860615Z").fails_with("no policy version was recorded at or before");
    at("2027-01-02T04:00+02:00").fails_with("no policy version");
    for (time, id) in [
        ("2027-01-02T02:36:44.860616Z", "pv1:55c0b97c"),
        ("2027-01-01T21:37:10-05:00", "pv1:551b9316"),
        ("2030-01-01", "pv1:5fcdfecf"),
    ] {
        assert!(at(time).ok().stdout.starts_with(id), "{time}");
    }
}

#[test]
fn the_timeline_shows_each_interval_with_its_rows() {
    let timeline = TestRepo::from_python().says("policy-versions --timeline");
    insta::assert_snapshot!(timeline.lines().skip(19).collect::<Vec<_>>().join("\n"), @r"
    pv1:5fcdfecf8c3a...  from 2027-01-02T02:37:19.314212+00:00  until 2027-01-02T02:38:11.970095+00:00  via observed
    pv1:3415ad4bc941...  from 2027-01-02T02:38:11.970095+00:00  until 2027-01-02T02:38:13.062155+00:00  via change
        2027-01-02T02:38:11.826985+00:00  weaken     fanout: 10 -> 25  [approved via password]
    pv1:5fcdfecf8c3a...  from 2027-01-02T02:38:13.062155+00:00  until now  via change
        2027-01-02T02:38:13.038545+00:00  strengthen fanout: 25 -> 10  [approved via auto]
    ");
}

#[test]
fn a_diff_says_which_way_each_field_went_and_on_whose_word() {
    let repo = TestRepo::from_python();
    insta::assert_snapshot!(repo.says("policy-versions --diff add9c636 8dff54f3"), @r"
    pv1:add9c636f2b0... -> pv1:8dff54f3a0cb...
    weaker   mode: strict -> balanced  [approved via password]  at 2027-01-02T02:36:59.585266+00:00
    stronger burst: 20 -> 10  [approved via auto]  at 2027-01-02T02:36:54.599542+00:00
    neutral  doc.egress_velocity_thresholds: (absent) -> set
    ");
    let by_hand = repo.says("policy-versions --diff 577c14ac 5fcdfecf");
    assert!(by_hand.contains("\nweaker   role.allowed:api/**: (absent) -> listed  [no ledger row]\n"), "{by_hand}");
    assert!(repo.says("policy-versions --diff 5fcdfecf 5fcdfecf").ends_with("(no setting differs)"));
}

#[test]
fn content_that_is_not_its_id_is_never_shown() {
    let repo = TestRepo::from_python();
    repo.catalogue()
        .execute_batch("UPDATE policy_versions SET canonical = replace(canonical, 'backend', 'frontend')")
        .unwrap();
    assert_eq!(repo.cli("policy-versions --show 5fcdfecf").fails_with("no longer hashes").stdout, "");
    assert!(
        repo.cli("policy-versions --verify")
            .stdout
            .starts_with("mismatch: stored content no longer hashes to pv1:3415ad4b")
    );
    repo.catalogue().execute_batch("INSERT INTO policy_versions VALUES ('pv1:5fcdfecf00', '{}', '')").unwrap();
    repo.cli("policy-versions --show 5fcdfecf").fails_with("fits 2 versions");
}

#[test]
fn state_that_was_never_sealed_still_gets_structural_checks() {
    for (in_catalogue, change, told) in [
        (true, "DELETE FROM policy_observations", "timeline: its last row is 0, but ids were given out up to 12"),
        (true, "DELETE FROM policy_observations WHERE id = 8", "timeline: row 9 follows row 7"),
        (
            true,
            "PRAGMA foreign_keys = OFF; DELETE FROM policy_versions",
            "timeline: row 1 names a version that is not stored",
        ),
        (true, "UPDATE policy_observations SET origin = 'hand' WHERE id = 2", "timeline: row 2 has an unknown origin"),
        (
            true,
            "UPDATE policy_observations SET ts = '2027-02-30T00:00:00' WHERE id = 8",
            "timeline: row 8 has no valid time",
        ),
        (true, "UPDATE policy_versions SET first_seen = '2020-01-01'", "whose first_seen is another time"),
        (false, "DELETE FROM policy_changes WHERE id = 4", "ledger: row 5 follows row 3"),
    ] {
        let repo = TestRepo::from_python();
        if in_catalogue { repo.catalogue() } else { repo.db() }.execute_batch(change).unwrap();
        let verdict = repo.verdict();
        assert!(
            verdict["status"] == "mismatch" && verdict["problems"].to_string().contains(told),
            "{change}: {verdict}"
        );
    }
}
