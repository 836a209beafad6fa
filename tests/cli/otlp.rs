//! `log --format otlp`: what its records say, and that a cursor loses and repeats none.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader};
use std::sync::mpsc;
use std::time::Duration;
use std::{fs, thread};

use serde_json::{Value, json};

use crate::live::{secret, shell};
use crate::policy_support::YES;
use crate::support::{Output, TestRepo, peer, project_file};

const ASKS: &str = "terraform destroy";

/// A shipper that is started again for each run, and knows only the lines that it has.
#[derive(Default)]
struct Shipper {
    lines: Vec<String>,
    options: &'static [&'static str],
}

impl Shipper {
    fn arguments(&self) -> Vec<&str> {
        let after = self.lines.last().map_or("", String::as_str);
        [&["log", "--format", "otlp", "--after", after], self.options].concat()
    }

    /// Takes at most `most` lines, as if it were killed then. Returns them as records.
    fn take(&mut self, repo: &TestRepo, most: usize) -> Vec<Value> {
        let output = repo.run(&self.arguments()).ok();
        let new: Vec<String> = output.stdout.lines().take(most).map(str::to_owned).collect();
        self.lines.extend(new.clone());
        new.iter().map(|line| flat(line)).collect()
    }

    /// Restarts after every line, until there is none. Returns what each new one is about.
    fn drain(&mut self, repo: &TestRepo) -> Vec<String> {
        let about = |record: Value| {
            let word = |key: &str| record[key].as_str().unwrap_or_default().to_owned();
            match word("event").as_str() {
                "doberman.decision" => word("doberman.action.id"),
                "doberman.outcome" => word("doberman.auth.result"),
                _ => word("doberman.gap.kind"),
            }
        };
        std::iter::from_fn(|| self.take(repo, 1).pop()).take(100).map(about).collect()
    }

    fn decisions(&self) -> Vec<String> {
        let decisions = self.lines.iter().map(|line| flat(line)).filter(|it| it["event"] == "doberman.decision");
        decisions.map(|record| record["doberman.action.id"].as_str().unwrap().to_owned()).collect()
    }
}

/// A line's one record, with its attributes and those of its resource by key.
fn flat(line: &str) -> Value {
    fn plain(value: &Value) -> Value {
        match value["arrayValue"]["values"].as_array() {
            Some(values) => values.iter().map(plain).collect(),
            None => value.as_object().unwrap().values().next().unwrap().clone(),
        }
    }
    let line: Value = serde_json::from_str(line).unwrap();
    let (resource, record) = (&line["resourceLogs"][0], &line["resourceLogs"][0]["scopeLogs"][0]["logRecords"][0]);
    let mut flat = json!({
        "event": record["eventName"], "severity": record["severityNumber"], "time": record["timeUnixNano"],
    });
    for attribute in [&resource["resource"], record].into_iter().flat_map(|it| it["attributes"].as_array().unwrap()) {
        flat[attribute["key"].as_str().unwrap()] = plain(&attribute["value"]);
    }
    flat
}

fn logged(repo: &TestRepo) -> Vec<String> {
    repo.log_rows().iter().map(|row| row["action_id"].as_str().unwrap().to_owned()).collect()
}

/// Makes some calls, and returns their action ids.
fn calls(repo: &TestRepo, count: usize) -> Vec<String> {
    (0..count).for_each(|_| repo.ran(&shell(repo, "ls")));
    let mut all = logged(repo);
    all.split_off(all.len() - count)
}

fn then(first: &str, rest: Vec<String>) -> Vec<String> {
    [vec![first.to_owned()], rest].concat()
}

/// A call of each verdict, an answer, a withheld secret and a pruning.
fn eventful() -> TestRepo {
    let repo = TestRepo::new();
    calls(&repo, 2);
    let (asked, leaking) = (shell(&repo, ASKS), shell(&repo, "make"));
    assert_eq!(repo.pre(&asked), "ask");
    repo.post(&asked, json!("ok"));
    assert_eq!(repo.hook("codex-pre", &shell(&repo, "rm -rf ~")).permission(), "deny");
    repo.pre(&leaking);
    repo.post(&leaking, json!(secret()));
    repo.says("decision-log-prune --max-rows 4");
    repo
}

#[test]
fn records_name_the_rule_the_version_the_agent_the_user_and_the_repository() {
    let repo = eventful();
    repo.says("audit label --repository shop --machine laptop-7");
    let mut shipper = Shipper::default();
    let (records, rows) = (shipper.take(&repo, usize::MAX), repo.log_rows());
    let columns = ["event", "severity", "doberman.verdict", "gen_ai.agent.name", "doberman.auth.result"];
    assert_eq!(
        records.iter().map(|record| columns.map(|key| record[key].clone()).into()).collect::<Vec<Value>>(),
        [
            json!(["doberman.decision", 9, "PASS", "claude", null]),
            json!(["doberman.decision", 13, "AUTH", "claude", null]),
            json!(["doberman.outcome", 13, "AUTH", "claude", "soft_confirm"]),
            json!(["doberman.decision", 17, "BLOCK", "codex", "blocked"]),
            json!(["doberman.decision", 9, "PASS", "claude", null]),
            json!(["doberman.outcome", 13, "PASS", "claude", "blocked"]),
            json!(["doberman.gap", 9, null, null, null]),
        ]
    );
    assert_eq!((shipper.decisions(), &records[6]["doberman.gap.decisions"]), (logged(&repo), &json!("1")));
    let (asked, rule) = (&records[1], &records[1]["security_rule.name"]);
    assert!(repo.says("log --why").contains(&format!("(rule {})", rule.as_str().unwrap())));
    assert_eq!((&asked["doberman.rules"][0], &asked["security_rule.version"]), (rule, &rows[1]["policy_version"]));
    assert_eq!([&asked["vcs.repository.name"], &asked["host.name"]], ["shop", "laptop-7"]);
    assert_eq!(asked["user.name"], Output::of(repo.program("id").arg("-un"), "").ok().stdout.trim());
    let at: jiff::Timestamp = rows[1]["ts"].as_str().unwrap().parse().unwrap();
    assert_eq!(asked["time"], at.as_nanosecond().to_string());
    assert_eq!(records.iter().map(|it| it["log.record.uid"].as_str().unwrap()).collect::<BTreeSet<_>>().len(), 7);
    let text = shipper.lines.concat();
    assert!([ASKS, &secret(), repo.root.to_str().unwrap()].iter().all(|private| !text.contains(private)));

    let since = format!("log --format otlp --since {}", rows[2]["ts"].as_str().unwrap());
    assert_eq!(repo.says(&since).lines().collect::<Vec<_>>(), shipper.lines[3..]);
}

#[test]
fn the_official_messages_read_every_line() {
    let Some(package) = peer("target/peers/otlp") else { return };
    let repo = eventful();
    let parse = |lines: &str| {
        let mut python = repo.program(project_file("target/peers/python/bin/python"));
        Output::of(python.arg(project_file("tests/otlp/parse.py")).env("PYTHONPATH", &package), lines)
    };
    let lines = repo.says("log --format otlp");
    assert_eq!(parse(&lines).ok().stdout, "7\n");
    parse(&lines.replace("eventName", "event")).fails_with("no field named");
    parse(&lines.replace("eventName", "event_name")).fails_with("not as the library writes it");
}

#[test]
fn a_cursor_outlasts_pruning_a_reseal_and_a_move() {
    let (mut repo, mut shipper) = (TestRepo::with_password(), Shipper::default());
    assert_eq!(shipper.drain(&repo), [""; 0]);
    let asked = shell(&repo, ASKS);
    repo.pre(&asked);
    calls(&repo, 2);
    assert_eq!(shipper.drain(&repo), logged(&repo));
    repo.post(&asked, json!("ok"));
    assert_eq!(shipper.drain(&repo), ["soft_confirm"]);

    repo.answering("decision-log-prune --max-rows 0", YES).ok();
    let new = calls(&repo, 2);
    assert_eq!(shipper.drain(&repo), then("pruned", new));

    let unread = calls(&repo, 2);
    repo.answering("audit reseal", YES).ok();
    let new = [unread, calls(&repo, 1)].concat();
    assert_eq!(shipper.drain(&repo), then("resealed", new));

    let unread = calls(&repo, 1);
    let moved = repo.root.with_file_name("moved");
    fs::rename(std::mem::replace(&mut repo.root, moved.clone()), moved).unwrap();
    assert_eq!(shipper.drain(&repo), unread);
    let new = calls(&repo, 1);
    assert_eq!(shipper.drain(&repo), new);
}

#[test]
fn a_cursor_outlasts_state_that_comes_back_shorter() {
    let (repo, mut shipper) = (TestRepo::new(), Shipper::default());
    calls(&repo, 2);
    repo.says("session-summary");
    calls(&repo, 2);
    assert_eq!(shipper.drain(&repo).len(), 4);
    fs::remove_dir_all(repo.root.join(".doberman")).unwrap();
    assert_eq!((shipper.drain(&repo).len(), logged(&repo).len()), (0, 2));
    // These take the ids and the links' numbers of the two that were lost.
    let new = calls(&repo, 3);
    assert_eq!(repo.rows("SELECT max(id) FROM decisions"), [json!([5])]);
    assert_eq!(shipper.drain(&repo), then("restored", new));

    // As a power cut would, which leaves no link to tell of it.
    let cut = "DELETE FROM decision_seals WHERE row_id = 5; DELETE FROM decisions WHERE id = 5;
               UPDATE sqlite_sequence SET seq = 4 WHERE name = 'decisions'";
    repo.db().execute_batch(cut).unwrap();
    let new = calls(&repo, 2);
    let shipped = shipper.drain(&repo);
    assert!(shipped.ends_with(&new) && shipped.iter().filter(|it| it.len() == 32).count() == 2, "{shipped:?}");
}

#[test]
fn a_cursor_outlasts_the_sealing_of_the_python_releases_rows() {
    let (repo, mut shipper) = (TestRepo::from_python(), Shipper::default());
    assert_eq!(shipper.take(&repo, 2).len(), 2);
    repo.pre(&shell(&repo, "ls"));
    shipper.drain(&repo);
    assert!(logged(&repo).len() > 3);
    assert_eq!(shipper.decisions(), logged(&repo));
}

#[test]
fn a_cursor_loses_and_repeats_nothing_among_concurrent_hooks() {
    let (repo, mut shipper) = (TestRepo::new(), Shipper::default());
    calls(&repo, 1);
    thread::scope(|scope| {
        let hooks = [(); 4].map(|()| scope.spawn(|| (0..40).for_each(|_| repo.ran(&shell(&repo, "ls")))));
        while !hooks.iter().all(|hook| hook.is_finished()) {
            shipper.take(&repo, 3);
        }
    });
    shipper.take(&repo, usize::MAX);
    assert_eq!((shipper.decisions(), logged(&repo).len()), (logged(&repo), 161));
    assert_eq!(repo.says("log --format otlp").lines().collect::<Vec<_>>(), shipper.lines);
}

/// Another repository of the same user. It is a root of its own, as is the session in it.
fn call_in(repo: &TestRepo, name: &str) -> String {
    let root = repo.root.with_file_name(name);
    fs::create_dir_all(root.join(".git")).unwrap();
    let mut payload = shell(repo, "ls");
    (payload["cwd"], payload["session_id"]) = (json!(root), json!(name));
    repo.ran(&payload);
    repo.cli(&format!("log --jsonl -n 1 --path ../{name}")).ok().json()["action_id"].as_str().unwrap().to_owned()
}

#[test]
fn all_repositories_come_in_one_order_and_a_damaged_one_holds_up_no_other() {
    let (repo, mut shipper) = (TestRepo::new(), Shipper { options: &["--all-repos"], ..Shipper::default() });
    let made = ["b", "a", "b", "repo", "a"].map(|name| call_in(&repo, name));
    ["a", "b", "repo"]
        .iter()
        .for_each(|name| drop(repo.says(&format!("audit label --repository {name} --path ../{name}"))));
    assert_eq!(shipper.drain(&repo), made);
    let names: Vec<Value> = shipper.lines.iter().map(|line| flat(line)["vcs.repository.name"].clone()).collect();
    assert_eq!(names, ["b", "a", "b", "repo", "a"]);

    let [late, sound] = ["a", "c"].map(|name| call_in(&repo, name));
    let (state, aside) = (repo.root.with_file_name("a").join(".doberman"), repo.home.join("aside"));
    fs::create_dir(&aside).unwrap();
    let swap = |from: &std::path::Path, to: &std::path::Path| {
        for name in ["doberman.db", "doberman.db-wal", "doberman.db-shm"] {
            fs::remove_file(to.join(name)).ok();
            fs::rename(from.join(name), to.join(name)).ok();
        }
    };
    swap(&state, &aside);
    fs::write(state.join("doberman.db"), "not a database").unwrap();
    let partial = repo.run(&shipper.arguments()).fails_with("could not read the log of");
    assert_eq!(flat(partial.stdout.trim())["doberman.action.id"], sound);
    shipper.lines.push(partial.stdout);
    swap(&aside, &state);
    assert_eq!(shipper.drain(&repo), [late]);

    // A clone that is deleted has its copy.
    let last = call_in(&repo, "c");
    repo.says("session-summary --path ../c");
    fs::remove_dir_all(repo.root.with_file_name("c")).unwrap();
    assert_eq!(shipper.drain(&repo), [last]);
}

#[test]
fn following_finds_new_calls_and_new_repositories() {
    let repo = TestRepo::new();
    let mut follower = repo.command(&["log", "--format", "otlp", "--all-repos", "--follow"]).spawn().unwrap();
    let (stdout, (send, lines)) = (BufReader::new(follower.stdout.take().unwrap()), mpsc::channel());
    thread::spawn(move || stdout.lines().map_while(Result::ok).try_for_each(|line| send.send(line)));
    let step = |name| {
        // Long enough for the follower to stop reading the stores that are quiet.
        thread::sleep(Duration::from_millis(1200));
        let made = json!(call_in(&repo, name));
        (made, lines.recv_timeout(Duration::from_secs(20)).map(|line| flat(&line)["doberman.action.id"].clone()))
    };
    let steps = ["a", "a", "b"].map(step);
    follower.kill().and_then(|()| follower.wait()).unwrap();
    steps.into_iter().for_each(|(made, shipped)| assert_eq!(Ok(made), shipped));
}

#[test]
fn a_cursor_that_cannot_be_used_is_an_error() {
    let repo = TestRepo::new();
    call_in(&repo, "other");
    let line = repo.says("log --format otlp --all-repos");
    let cursor = flat(&line)["doberman.cursor"].as_str().unwrap().to_owned();
    assert_eq!(repo.says(&format!("log --format otlp --path ../other --after {cursor}")), "");
    for (after, cause) in [
        ("17", "give the `doberman.cursor`"),
        (&cursor[..cursor.len() - 2], "give the `doberman.cursor`"),
        (&line[..line.len() / 2], "give the `doberman.cursor`"),
        (&cursor, "from another repository"),
    ] {
        let output = repo.run(&["log", "--format", "otlp", "--after", after]);
        assert!(output.code == 2 && output.stdout.is_empty() && output.stderr.contains(cause), "{output}");
    }
    assert_eq!(repo.cli("log --follow").code, 2);
}
