use serde_json::{Value, json};

use super::{claude_call, claude_shell, claude_write, real_transcripts};
use crate::live::secret;
use crate::support::{TestRepo, assert_meets_schema};

fn replay(repo: &TestRepo, options: &[&str]) -> Value {
    let summary = repo.run(&[&["replay", "session.jsonl", "--json"], options].concat()).ok().json();
    assert_meets_schema("replay.v1.json", &summary);
    summary
}

fn verdicts(summary: &Value) -> Value {
    json!([summary["pass"], summary["auth"], summary["block"]])
}

#[test]
fn another_policy_is_compared_with_the_one_in_force_and_nothing_changes() {
    let repo = TestRepo::new();
    let balanced = repo.run(&["policy-versions", "--json"]).ok().json()[0]["version"].take();
    repo.run(&["mode", "strict"]).ok();
    let calls = [
        claude_write(&repo.root, "1", "a.ts"),
        claude_shell(&repo.root, "2", "git reset --hard"),
        claude_shell(&repo.root, "3", "rm -rf ~"),
    ];
    repo.write("session.jsonl", calls.concat().repeat(2));
    let before = repo.files();

    let in_force = replay(&repo, &[]);
    assert_eq!(
        (&in_force["calls"], verdicts(&in_force), &in_force["differs"]),
        (&json!(3), json!([0, 2, 1]), &Value::Null)
    );
    assert_eq!(in_force["reasons"][0], json!(["destructive_command", 2]));
    for options in [["--mode", "balanced"], ["--policy", balanced.as_str().unwrap()]] {
        let tried = replay(&repo, &options);
        assert_eq!((verdicts(&tried), &tried["policy_version"]), (json!([1, 1, 1]), &balanced));
        assert_eq!((&tried["differs"]["looser"], &tried["differs"]["stricter"]), (&json!(1), &json!(0)));
        assert_eq!(
            tried["differs"]["fields"][0],
            json!({ "field": "mode", "in_force": "strict", "tried": "balanced" })
        );
    }
    let text = repo.run(&["replay", "session.jsonl", "--mode", "light"]).ok().stdout;
    assert!(
        text.contains("Today's rules")
            && text.contains("1 pass, 1 auth, 1 block")
            && text.contains("mode: strict -> light"),
        "{text}"
    );
    assert_eq!(repo.run(&["replay", "session.jsonl", "--policy", "0123abcd"]).code, 1);
    assert!(repo.files() == before);
}

#[test]
fn it_starts_from_the_baseline_and_learns_as_it_goes() {
    let repo = TestRepo::new();
    let writes = |ids: std::ops::Range<u32>| {
        ids.map(|n| claude_write(&repo.root, &n.to_string(), "src/a.ts")).collect::<String>()
    };
    repo.write("session.jsonl", writes(0..60));
    let prompts =
        |options: &[&str]| replay(&repo, &[&["--mode", "strict"], options].concat())["auth"].as_u64().unwrap();
    assert_eq!(prompts(&["--no-budget", "--no-learning"]), 60);
    assert!((2..20).contains(&prompts(&["--no-budget"])));
    assert_eq!(prompts(&[]), 1);
    repo.import(writes(100..200));
    repo.write("session.jsonl", writes(0..60));
    assert_eq!(prompts(&["--no-budget", "--no-learning"]), 0);
}

#[test]
fn a_secret_in_an_output_taints_the_rest_of_its_session() {
    let repo = TestRepo::new();
    let fetch =
        |id| claude_call(&repo.root, id, "WebFetch", json!({ "url": "https://example.com" }), json!({ "content": "" }));
    let leak = claude_call(&repo.root, "2", "Bash", json!({ "command": "make" }), json!({ "content": secret() }));
    repo.write("session.jsonl", [fetch("1"), leak, fetch("3")].concat());
    repo.write("z-later.jsonl", fetch("4"));
    let summary = replay(&repo, &["z-later.jsonl"]);
    assert_eq!(
        (verdicts(&summary), summary["reasons"].to_string().contains("multi_step_exfil")),
        (json!([3, 1, 0]), true)
    );
}

#[test]
fn a_guarded_session_is_replayed_as_it_was_decided() {
    let repo = TestRepo::new();
    let hidden = json!({ "content": "TOKEN=[secret removed by Doberman]" });
    let mut session = claude_call(&repo.root, "0", "Bash", json!({ "command": "make" }), hidden);
    for command in ["npm ci", "curl https://example.com/a", "curl https://example.com/b", "curl https://example.org"] {
        session += &claude_shell(&repo.root, command, command);
    }
    repo.write("session.jsonl", session);
    assert_eq!(verdicts(&replay(&repo, &[])), json!([3, 2, 0]));
}

#[test]
fn balanced_mode_stops_at_most_three_in_a_hundred_real_calls() {
    let Some(transcripts) = real_transcripts() else { return };
    let paths = transcripts.iter().map(|(path, _)| path.to_str().unwrap());
    let summary = TestRepo::new().run(&["replay", "--json"].into_iter().chain(paths).collect::<Vec<_>>()).ok().json();
    let calls: u64 = transcripts.iter().map(|(_, calls)| calls).sum();
    assert_eq!(summary["calls"], calls);
    assert!((calls - summary["pass"].as_u64().unwrap()) * 100 <= calls * 3, "{summary}");
}
