//! Shapes through every entrance, and through every command that changes what was learned.

use serde_json::{Value, json};

use super::{claude_call, claude_shell};
use crate::live::{PASSWORD, secret, shell, with};
use crate::support::{NOW, TestRepo, assert_meets_schema};

const ROUTINE: &str = "cd ops && ./deploy.sh staging";
const TWIN: &str = "cd ops && ./deploy.sh production";

fn session(repo: &TestRepo, commands: &[&str]) -> String {
    commands.iter().enumerate().map(|(id, command)| claude_shell(&repo.root, &format!("c{id}"), command)).collect()
}

fn row(role: &str, target: &str) -> String {
    let row = json!({
        "verdict": "PASS", "agent_role": role, "action_type": "shell_exec", "tool_name": "run_command", "target": target,
    });
    format!("{row}\n")
}

impl TestRepo {
    fn asks(&self, command: &str) -> bool {
        self.run(&["check", command]).stdout.starts_with("AUTH")
    }

    fn shapes(&self) -> Vec<Value> {
        self.rows("SELECT shape, count FROM shapes ORDER BY 1")
    }
}

#[test]
fn an_approval_teaches_a_shape_but_not_its_twins() {
    let repo = TestRepo::new();
    let first = shell(&repo, ROUTINE);
    let asked = repo.hook("pre", &first);
    assert!(asked.permission() == "ask" && asked.stdout.contains("`deploy.sh staging`"), "{asked}");
    assert!(repo.asks(ROUTINE), "an unanswered question teaches nothing");
    repo.post(&first, json!({ "stdout": "ok" }));

    repo.ran(&shell(&repo, "bash ops/deploy.sh --env staging v2"));
    for twin in [TWIN, "./deploy.sh staging --force", "./deploy.sh"] {
        assert_eq!(repo.pre(&shell(&repo, twin)), "ask", "{twin}");
    }
    assert_eq!(repo.shapes(), [json!(["deploy.sh staging", 2])]);
    repo.write(".doberman/role.yaml", "role: backend\n");
    assert!(repo.asks(ROUTINE), "another role has not run it");
}

#[test]
fn an_approved_call_that_fails_is_not_asked_about_again() {
    let repo = TestRepo::new();
    let call = shell(&repo, ROUTINE);
    assert_eq!(repo.pre(&call), "ask");
    repo.hook("post", &with(call, json!({ "hook_event_name": "PostToolUseFailure", "error": "exit 1" }))).ok();
    assert_eq!((repo.asks(ROUTINE), repo.observations()), (false, 0));
}

#[test]
fn history_never_quiets_a_rule() {
    let repo = TestRepo::new();
    repo.seed(row("unknown", "terraform destroy").repeat(200)).ok();
    assert!(repo.asks("terraform destroy"));
    assert_eq!(repo.shapes(), [Value::Null; 0]);
}

#[test]
fn a_seed_teaches_more_shapes_than_a_baseline_has_keys() {
    let repo = TestRepo::new();
    repo.seed((0..400).map(|number| row("unknown", &format!("t{number} purge"))).collect::<String>()).ok();
    assert_eq!(repo.shapes().len(), 400);
    assert!(!repo.asks("t399 purge") && repo.asks("t400 purge"));
}

#[test]
fn emitted_rows_teach_another_user_the_same_and_hold_no_argument() {
    let (repo, other) = (TestRepo::new(), TestRepo::without_key());
    let purge = format!("acme marzipan purge --note 'for Ada' && ./tidy.sh {}", &secret()[4..]);
    let commands = [ROUTINE, &purge, "./release.sh --help", "git push", "curl https://docs.example.com/marzipan"];
    let tool = claude_call(&repo.root, "t", "mcp__ci__deploy", json!({ "stage": "qa" }), json!({ "content": "ok" }));
    assert_eq!(repo.import(session(&repo, &commands) + &tool)["seeded"], 6);
    repo.says("memory import session.jsonl --emit rows.jsonl");
    other.seed(repo.read("rows.jsonl")).ok();

    let portable = "SELECT shape, kind, count FROM shapes WHERE shape NOT LIKE 'hmac:%' ORDER BY 1";
    assert_eq!((other.rows(portable), repo.rows(portable).len()), (repo.rows(portable), 5));
    assert_eq!(other.counts(), repo.counts());
    other.says("mode strict");
    let is_new = |command| other.run(&["check", command]).stdout.contains("unfamiliar_operation");
    assert!(!is_new("curl docs.example.com") && is_new("curl other.example.com") && is_new("./release.sh"));

    let stored = repo.files().into_iter().filter(|(path, _)| path.to_string_lossy().contains(".doberman"));
    for bytes in stored.map(|(_, bytes)| bytes).chain([repo.read("rows.jsonl").into_bytes()]) {
        let text = String::from_utf8_lossy(&bytes).to_lowercase();
        assert!(!["marzipan", "for ada", "zq8vn3"].iter().any(|argument| text.contains(argument)));
    }
    assert!(!format!("{:?}", repo.tables()).contains("example.com"));
}

#[test]
fn an_import_says_what_it_bought_and_show_lists_it_for_review() {
    let repo = TestRepo::new();
    let summary =
        repo.import(session(&repo, &["ls", ROUTINE, ROUTINE, "make release", "git reset --hard && npm publish"]));
    assert_meets_schema("memory-import.v1.json", &summary);
    assert_eq!(summary["bought"], json!({ "calls": 5, "stopped_before": 3, "stopped_after": 1 }));
    assert!(repo.says("memory show").ends_with("    deploy.sh staging  x2\n    make release  x1"));
    assert_meets_schema("memory-show.v1.json", &repo.cli("memory show --json").json());
}

#[test]
fn a_shape_is_forgotten_by_its_text_or_by_a_command_and_no_import_brings_it_back() {
    let repo = TestRepo::new();
    let transcript = session(&repo, &[ROUTINE, "acme widgets purge", "make release"]);
    repo.import(&transcript);
    assert_eq!(
        repo.run(&["memory", "forget", "deploy.sh staging"]).ok().stdout,
        "Forgot `deploy.sh staging`. It is new again.\n"
    );
    repo.run(&["memory", "forget", "acme widgets purge 7"]).ok();
    repo.run(&["memory", "forget", "make deploy"]).fails_with("no familiar shape");
    repo.import(&transcript);
    assert_eq!(repo.shapes(), [json!(["make release", 1])]);

    std::fs::remove_dir_all(repo.root.join(".doberman")).unwrap();
    assert_eq!(repo.pre(&shell(&repo, ROUTINE)), "ask", "the user's copy has forgotten it too");
    assert_eq!(repo.pre(&shell(&repo, "make release")), "pass");
}

#[test]
fn importing_again_after_an_upgrade_teaches_shapes_and_counts_nothing_twice() {
    let repo = TestRepo::new();
    let transcript = session(&repo, &["ls", ROUTINE, ROUTINE]);
    repo.import(&transcript);
    let counts = repo.counts();
    let layout_of_0_1_1 = "DROP TABLE shapes; ALTER TABLE taught_calls DROP COLUMN shaped_by; PRAGMA user_version = 2;
        UPDATE seed_entities SET added = json_remove(added, '$.shapes')";
    repo.db().execute_batch(layout_of_0_1_1).unwrap();
    assert!(repo.asks(ROUTINE));
    assert_eq!(repo.cli("memory import session.jsonl --dry-run --json").ok().json()["shaped"], 3);

    for shaped in [3, 0] {
        let summary = repo.import(&transcript);
        assert_eq!([&summary["seeded"], &summary["shaped"], &summary["skipped"]["already_taught"]], [0, shaped, 3]);
        assert_eq!((repo.shapes(), repo.counts()), (vec![json!(["deploy.sh staging", 2])], counts.clone()));
    }
    repo.says("memory undo");
    assert_eq!((repo.asks(ROUTINE), repo.counts()), (true, counts));
    assert_eq!(repo.import(&transcript)["shaped"], 3);
    (0..2).for_each(|_| _ = repo.says("memory undo"));
    assert_eq!(repo.observations(), 0);
}

#[test]
fn undo_takes_back_only_what_the_seed_taught() {
    let repo = TestRepo::new();
    repo.enrol_password();
    repo.seed(row("unknown", ROUTINE) + &row("unknown", TWIN)).ok();
    repo.ran(&shell(&repo, ROUTINE));
    repo.run_with(&["memory", "undo"], format!("{PASSWORD}\n")).ok();
    assert_eq!(repo.shapes(), [json!(["deploy.sh staging", 1])]);
}

#[test]
fn shapes_go_where_their_entity_goes() {
    let repo = TestRepo::new();
    repo.enrol_password();
    let gated = |args: &[&str]| repo.run_with(args, format!("{PASSWORD}\n")).ok();
    let seeded = repo.seed(row("ops", ROUTINE) + &row("unknown", ROUTINE) + &row("ops", TWIN)).ok();
    assert!(repo.asks(TWIN));
    gated(&["memory", "adopt", &seeded.stdout[seeded.stdout.find("hmac:").unwrap()..][..12]]);
    assert_eq!(repo.shapes(), [json!(["deploy.sh production", 1]), json!(["deploy.sh staging", 2])]);
    assert!(!repo.asks(TWIN));
    gated(&["memory", "reset"]);
    assert!(repo.shapes().is_empty());

    repo.write("rows.jsonl", row("ops", TWIN));
    repo.says(&format!("memory seed --from rows.jsonl --now {NOW}"));
    repo.says("memory prune --older-than-days 1");
    assert!(repo.shapes().is_empty());
}

#[test]
fn setup_seeds_a_teams_traces_only_on_a_yes_that_has_seen_them() {
    let repo = TestRepo::new();
    repo.write("doberman.traces.jsonl", row("unknown", ROUTINE));
    assert!(repo.says("setup --yes --host claude").contains("doberman memory seed --from doberman.traces.jsonl"));
    let answer = |last: &str| repo.run_with(&["setup", "--host", "claude"], format!("\ny\n{last}")).ok().stdout;
    for refusal in ["n\n", "\n", ""] {
        assert!(answer(refusal).contains("\n  deploy.sh staging\n") && repo.asks(ROUTINE));
    }
    assert!(answer("y\n").contains("Seeded 1 ") && !repo.asks(ROUTINE));
    assert!(!answer("y\n").contains("traces"), "it is not offered twice");
}
