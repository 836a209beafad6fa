//! An accepted proposal of `tune` grants what was approved, to the user who approved it.

use serde_json::{Value, json};

use crate::live::{PASSWORD, call, write_call};
use crate::released::{lock_place, unpack};
use crate::support::{TestRepo, project_file};

fn read_call(repo: &TestRepo, name: &str) -> Value {
    repo.write(name, "");
    call(repo, "Read", json!({ "file_path": repo.root.join(name) }))
}

fn elevated_to_read(name: &str) -> TestRepo {
    let repo = TestRepo::new();
    repo.write(".doberman/role.yaml", "role: docs");
    for _ in 0..5 {
        let payload = read_call(&repo, name);
        assert_eq!(repo.pre(&payload), "ask");
        repo.post(&payload, json!({}));
    }
    let id = repo.run(&["tune", "--json"]).ok().json()["proposals"][0]["id"].take();
    repo.enrol_password();
    repo.run_with(&["tune", "--accept", id.as_str().unwrap()], format!("y\n{PASSWORD}\n")).ok();
    repo
}

#[test]
fn approved_reads_grant_no_write_and_no_subfolder() {
    let repo = elevated_to_read("lib/a.rs");
    assert_eq!(repo.pre(&read_call(&repo, "lib/b.rs")), "pass");
    assert_eq!(repo.pre(&write_call(&repo, "lib/b.rs")), "ask");
    assert_eq!(repo.pre(&read_call(&repo, "lib/deep/b.rs")), "ask");
}

#[test]
fn a_class_with_capitals_and_brackets_stands_for_itself() {
    let repo = elevated_to_read("Pages/[id]/a.ts");
    assert_eq!(repo.pre(&read_call(&repo, "Pages/[id]/b.ts")), "pass");
    assert_eq!(repo.pre(&read_call(&repo, "Pages/i/b.ts")), "ask");
}

#[test]
fn another_users_elevation_grants_nothing() {
    let theirs = elevated_to_read("lib/a.rs");
    let ours = TestRepo::without_key();
    std::fs::rename(theirs.root.join(".doberman"), ours.root.join(".doberman")).unwrap();
    // The first call anchors the ledger as it is found.
    for _ in 0..2 {
        assert_eq!(ours.pre(&read_call(&ours, "lib/b.rs")), "ask");
    }
    assert_eq!(ours.run(&["allow", "--json"]).json(), json!([]));
}

/// The archive is what 0.1.1 left after `tune --accept`, for reading `lib/*.rs`.
#[test]
fn a_live_elevation_of_the_last_release_counts_as_an_allowance() {
    let _lock = lock_place();
    for revokes_by_old_id in [true, false] {
        let repo = unpack(&project_file("tests/released/elevated/0.1.1.tar.gz"));
        let end_in = |span: &str| {
            let update = "UPDATE elevations SET expires_at = strftime('%FT%T+00:00', 'now', ?)";
            repo.db().execute(update, [span]).unwrap();
        };
        end_in("-1 day");
        assert_eq!(repo.pre(&read_call(&repo, "lib/b.rs")), "ask");
        end_in("+1 day");
        assert_eq!(
            [repo.pre(&read_call(&repo, "lib/b.rs")), repo.pre(&write_call(&repo, "lib/b.rs"))],
            ["pass", "ask"]
        );

        let listed = repo.run(&["allow", "--json"]).ok().json()[0].take();
        assert_eq!((&listed["path"], &listed["access"]), (&json!("lib/*.rs"), &json!("read")));
        let id =
            if revokes_by_old_id { repo.rows("SELECT id FROM elevations")[0][0].take() } else { listed["id"].clone() };
        repo.run(&["revoke", id.as_str().unwrap()]).ok();
        assert_eq!(repo.pre(&read_call(&repo, "lib/b.rs")), "ask");
        repo.assert_verifies();
    }
}
