//! A seed lands whole or not at all.

use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::seed::{ROW, varied_rows};
use crate::support::{NOW, Output, TestRepo, write};

const SEED: [&str; 6] = ["memory", "seed", "--from", "traces.jsonl", "--now", NOW];

fn total(repo: &TestRepo) -> u64 {
    let shown = repo.run(&["memory", "show", "--json"]).ok().json();
    shown["entities"].as_array().unwrap().iter().map(|entity| entity["total_observations"].as_u64().unwrap()).sum()
}

fn assert_fails_unchanged(repo: &TestRepo, cause: &str) {
    repo.write("traces.jsonl", ROW);
    let before = repo.files();
    let output = repo.run(&SEED).fails_with(cause);
    assert!(
        output.stderr.starts_with("error: seed failed: ") && output.stderr.ends_with("; nothing observed\n"),
        "{output}"
    );
    assert!(repo.files() == before);
}

#[test]
fn a_corrupt_store_is_named_and_left_alone() {
    let repo = TestRepo::new();
    repo.seed(ROW).ok();
    let whole = fs::read(repo.db_path()).unwrap();
    for (bytes, cause) in [(&[b'x'; 4096][..], "file is not a database"), (&whole[..whole.len() / 2], "malformed")] {
        write(&repo.db_path(), bytes);
        assert_fails_unchanged(&repo, cause);
        repo.run(&["memory"]).fails_with("error: memory summary failed: ").fails_with(cause);
        for args in
            [&["show"][..], &["undo"], &["score", "--from", "traces.jsonl"], &["prune", "--older-than-days", "1"]]
        {
            repo.run(&[&["memory"], args].concat()).fails_with(cause);
        }
    }
}

#[test]
fn a_locked_store_is_named() {
    let repo = TestRepo::new();
    repo.seed(ROW).ok();
    let holder = repo.db();
    holder.execute_batch("BEGIN IMMEDIATE").unwrap();
    repo.run(&SEED).fails_with("database is locked; nothing observed");
    drop(holder);
    assert_eq!(total(&repo), 1);
}

#[test]
fn a_read_only_store_stays_so_and_can_still_be_read() {
    let repo = TestRepo::new();
    repo.seed(ROW).ok();
    for (path, mode) in [(repo.db_path(), 0o400), (repo.root.join(".doberman"), 0o500)] {
        fs::set_permissions(&path, fs::Permissions::from_mode(mode)).unwrap();
        assert_fails_unchanged(&repo, "is read-only");
        assert_eq!(total(&repo), 1);
        fs::set_permissions(&path, fs::Permissions::from_mode(mode | 0o200)).unwrap();
    }
}

#[test]
fn a_store_that_cannot_grow_keeps_its_rows() {
    let repo = TestRepo::new();
    repo.seed(ROW).ok();
    let before = repo.tables();
    repo.write("traces.jsonl", varied_rows(3000));
    // A limit on file size fails writes as a full disk does, and needs no privilege.
    let blocks = fs::metadata(repo.db_path()).unwrap().len() / 512 + 16;
    let script = format!("ulimit -f {blocks}; exec \"$0\" \"$@\"");
    let output = Output::of(repo.program("sh").args(["-c", &script, env!("CARGO_BIN_EXE_doberman")]).args(SEED), "");
    output.fails_with("error: seed failed: ").fails_with("disk");
    assert_eq!(repo.tables(), before);
}

#[test]
fn an_unusable_key_is_named_and_never_replaced() {
    let repo = TestRepo::without_key();
    write(&repo.key_path(), "short");
    assert_fails_unchanged(&repo, "fingerprint.key is shorter than 32 bytes");
    fs::remove_file(repo.key_path()).unwrap();
    fs::create_dir(repo.key_path()).unwrap();
    assert_fails_unchanged(&repo, "could not read the key");
}

#[test]
fn a_newer_store_is_refused() {
    let of_python = "PRAGMA user_version = 0; CREATE TABLE schema_version AS SELECT 18 AS version";
    for newer in [of_python, "PRAGMA user_version = 99"] {
        let repo = TestRepo::new();
        repo.seed(ROW).ok();
        repo.db().execute_batch(newer).unwrap();
        assert_fails_unchanged(&repo, "a newer release");
        repo.run(&["memory"]).fails_with("a newer release");
    }
}

#[test]
fn state_is_never_written_through_a_symlink() {
    let repo = TestRepo::new();
    let state = repo.root.join(".doberman");
    std::os::unix::fs::symlink(&repo.home, &state).unwrap();
    assert_fails_unchanged(&repo, "is a symlink");
    fs::remove_file(&state).unwrap();
    fs::create_dir(&state).unwrap();
    std::os::unix::fs::symlink(repo.home.join("victim"), repo.db_path()).unwrap();
    assert_fails_unchanged(&repo, "is a symlink");
}

#[test]
fn seeds_at_once_all_land_under_one_key() {
    let repo = TestRepo::without_key();
    let row = ROW.replace("\"target\"", "\"external_destination\"");
    let counts = [30_000, 20_000, 5000, 7];
    let mut children = counts.map(|_| repo.command(&["memory", "seed", "--from", "-", "--json"]).spawn().unwrap());
    // Every seed has drafted a key of its own before any of them sees the end of its input.
    let pipes: Vec<_> = children.iter_mut().map(|child| child.stdin.take().unwrap()).collect();
    for (mut pipe, count) in pipes.iter().zip(counts) {
        pipe.write_all(row.repeat(count).as_bytes()).unwrap();
    }
    drop(pipes);
    for (child, count) in children.into_iter().zip(counts) {
        assert_eq!(Output::wait(child).ok().json()["entities"][0]["seeded"], count);
    }
    let learned = repo
        .rows("SELECT count FROM baseline_counts WHERE feature_key = '__total__' OR feature_key GLOB 'destination:*'");
    assert_eq!(learned, [json!([55_007]), json!([55_007])]);
}
