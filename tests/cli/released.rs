//! What each release stored opens, whole, in this one.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use doberman::for_tests::Stamp;
use serde_json::{Value, json};

use crate::live::{call, with, write_call};
use crate::policy_support::YES;
use crate::support::{TestRepo, project_file};

/// Where `scripts/record-state` wrote it. Anchors and entity ids belong to a path.
const PLACE: &str = "/tmp/doberman-released-state";

/// Whether `now` has all that `then` had. It may have more fields.
fn holds(now: &Value, then: &Value) -> bool {
    match (now, then) {
        (Value::Object(now), Value::Object(then)) => {
            then.iter().all(|(key, then)| now.get(key).is_some_and(|now| holds(now, then)))
        }
        (Value::Array(now), Value::Array(then)) => {
            now.len() == then.len() && now.iter().zip(then).all(|(now, then)| holds(now, then))
        }
        _ => now == then,
    }
}

/// Another checkout may be running these tests too.
pub fn lock_place() -> File {
    let lock = File::open("/tmp").unwrap();
    lock.lock().unwrap();
    lock
}

pub fn unpack(archive: &Path) -> TestRepo {
    fs::remove_dir_all(PLACE).ok();
    fs::create_dir(PLACE).unwrap();
    let mut tar = Command::new("tar");
    assert!(tar.args(["--no-same-owner", "-C", PLACE, "-xzf"]).arg(archive).status().unwrap().success());
    let mut repo = TestRepo::without_key();
    (repo.home, repo.root) = (Path::new(PLACE).join("home"), Path::new(PLACE).join("repo"));
    repo
}

fn reads_as_it_did(repo: &TestRepo) {
    let printed: Value = serde_json::from_slice(&fs::read(Path::new(PLACE).join("printed.json")).unwrap()).unwrap();
    for (line, then) in printed.as_object().unwrap() {
        let now: Value = repo.says(line).lines().map(|row| serde_json::from_str::<Value>(row).unwrap()).collect();
        assert!(holds(&now, then), "`{line}` printed {then}, and now {now}");
    }
    assert!(repo.says("tools list").contains("read_file  pinned"));
}

fn still_guards(repo: &TestRepo, knew_shapes: bool) {
    assert_eq!(repo.pre(&write_call(repo, "vault/b.txt")), "deny", "the team's pin");
    let fetch = call(repo, "WebFetch", json!({ "url": "https://example.com/" }));
    repo.pre(&with(fetch, json!({ "session_id": "s1" })));
    let codes = repo.log_rows().pop().unwrap()["reason_codes"].take();
    assert!(codes.as_array().unwrap().contains(&json!("multi_step_exfil")), "the session's taint: {codes}");

    let saved = repo.read(".doberman/policies.yaml");
    fs::remove_file(repo.root.join(".doberman/policies.yaml")).unwrap();
    assert_eq!(repo.cli("status --json").json()["mode"], "strict", "the floor");
    repo.write(".doberman/policies.yaml", saved);
    let again = repo.cli("memory import session.jsonl --json").ok().json();
    assert_eq!(again["seeded"], 0, "the import's marks");
    if knew_shapes {
        assert_eq!(again["shaped"], 0, "{again}");
    } else {
        assert!(again["shaped"] != 0 && again["shaped"] == again["skipped"]["already_taught"], "{again}");
        repo.says("memory undo");
    }
}

/// A copy expires, so this one is dated today before anything sweeps.
fn restores_its_copy(repo: &TestRepo) {
    for manifest in fs::read_dir(repo.user_file("kept/actions")).unwrap().map(|entry| entry.unwrap().path()) {
        let text = fs::read_to_string(&manifest).unwrap();
        let origin: Value = serde_json::from_str(text.lines().next().unwrap()).unwrap();
        fs::write(manifest, text.replace(origin["kept_at"].as_str().unwrap(), &Stamp::now().to_string())).unwrap();
    }
    repo.says("restore --last");
    assert_eq!(repo.read("src/notes.ts"), "// Not committed\n");
}

/// What 0.2.0 began to record.
fn keeps_its_layer_plugin_allowances_and_shapes(repo: &TestRepo) {
    let check = |line| repo.run(&["check", "--json", line]).stdout;
    for (line, words, is_said) in [
        ("terraform apply", "user:no-apply", true),
        ("kubectl --context prod-eu get pods", "prod-eu is a production context", true),
        ("kubectl --context dev get pods", "plugin", false),
        ("killall node", r#""rule":"kill-process""#, false),
        ("pkill vite", r#""rule":"kill-process""#, false),
        ("pkill node", r#""rule":"kill-process""#, true),
        ("./deploy.sh staging", "unfamiliar_operation", false),
        ("./deploy.sh production", "unfamiliar_operation", true),
    ] {
        let answer = check(line);
        assert!(!answer.is_empty() && answer.contains(words) == is_said, "{line}: {answer}");
    }
    assert_eq!(repo.says("audit label"), "repository: shop\nmachine: laptop");
}

/// Afterwards the password opens the gate again.
fn takes_its_second_factor(repo: &TestRepo) {
    // It holds the time of the last code, which this machine's clock may not have reached.
    fs::remove_file(repo.user_file("totp.secret.used")).unwrap();
    repo.answering("mode balanced", YES).fails_with("wrong 2FA code");
    repo.answering("2fa remove", &format!("y\n{}\n", repo.next_code())).ok();
}

/// `recorded` is the id of the last decision that the release made.
fn goes_on(repo: &TestRepo, recorded: &Value) {
    repo.answering("mode balanced", YES).ok();
    repo.answering("memory undo", &YES[2..]).ok();
    repo.says("memory undo");
    let verified = repo.cli("policy-versions --verify --json").ok().json();
    assert_eq!((&verified["status"], &verified["unchecked"]), (&json!("ok"), &Value::Null));
    repo.says("audit export --out later.jsonl");
    repo.says(&format!("audit verify later.jsonl --since earlier-export.jsonl --key {}", repo.says("audit key")));

    // One chain, of which only the verdicts of this very engine can be recomputed.
    let answer = repo.cli("audit query later.jsonl earlier-export.jsonl --json").ok().json();
    let [checkout] = answer["checkouts"].as_array().unwrap().as_slice() else { panic!("{answer}") };
    let [earlier, later] = ["earlier-export.jsonl", "later.jsonl"].map(|name| {
        serde_json::from_str::<Value>(repo.read(name).lines().next().unwrap()).unwrap()["export"]["engine"].take()
    });
    let is_ours = format!("{} OR id > {recorded}", earlier == later);
    let counts = repo.rows(&format!("SELECT sum({is_ours}), sum(NOT ({is_ours})) FROM decisions")).remove(0);
    assert_eq!(json!([checkout["verdicts"]["recomputed"], checkout["verdicts"]["of_other_engines"]]), counts);
    assert_ne!(counts[0], 0);
}

#[test]
fn the_state_of_every_release_opens() {
    let _lock = lock_place();
    let files = fs::read_dir(project_file("tests/released")).unwrap().map(|entry| entry.unwrap().path());
    let archives: Vec<_> = files.filter(|file| file.extension().is_some_and(|extension| extension == "gz")).collect();
    assert!(!archives.is_empty());
    for archive in archives {
        println!("{}", archive.display());
        let repo = unpack(&archive);
        reads_as_it_did(&repo);
        let recorded = repo.rows("SELECT max(id) FROM decisions")[0][0].take();
        let is_since_0_2 = !archive.file_name().unwrap().to_str().unwrap().starts_with("0.1.");
        if is_since_0_2 {
            restores_its_copy(&repo);
            keeps_its_layer_plugin_allowances_and_shapes(&repo);
            takes_its_second_factor(&repo);
        }
        still_guards(&repo, is_since_0_2);
        goes_on(&repo, &recorded);
    }
    fs::remove_dir_all(PLACE).unwrap();
}
