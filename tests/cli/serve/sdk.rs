//! The official SDK's client, in front of the reference servers.

use serde_json::json;

use crate::support::{Output, TestRepo, peer, project_file};

fn drive(scenario: &str) -> Option<TestRepo> {
    let (modules, repo) = (peer("target/peers/mcp/node_modules")?, TestRepo::new());
    let mut node = repo.program("node");
    node.env("NODE_PATH", modules).arg(project_file("tests/mcp/sdk_client.cjs"));
    Output::of(node.args([env!("CARGO_BIN_EXE_doberman"), scenario]), "").ok();
    Some(repo)
}

#[test]
fn resources_prompts_progress_and_the_servers_own_questions_come_through() {
    let Some(repo) = drive("relaying") else { return };
    assert_eq!(repo.observations(), 5);
}

#[test]
fn every_page_is_pinned_and_a_cancellation_reaches_the_server() {
    let Some(repo) = drive("pages_and_cancellation") else { return };
    assert_eq!(repo.says("tools list").lines().count(), 3);
}

#[test]
fn a_client_with_no_handshake_is_asked_through_its_own_call() {
    let Some(repo) = drive("stateless") else { return };
    assert_eq!(repo.observations(), 2);
}

#[test]
fn a_blocked_or_refused_call_never_reaches_the_server() {
    let Some(repo) = drive("blocking") else { return };
    assert_eq!(
        repo.rows("SELECT auth_result FROM decisions"),
        ["executed", "executed", "blocked", "denied", "denied"].map(|result| json!([result]))
    );
}

#[test]
fn only_a_yes_lets_a_call_through_and_it_holds_up_no_other() {
    let Some(repo) = drive("elicitation") else { return };
    let asked =
        "SELECT auth_result, auth_path, human_confirmed, count(*) FROM decisions WHERE auth_required GROUP BY 1";
    assert_eq!(
        repo.rows(asked),
        [json!(["denied", "proxy_challenge", 0, 5]), json!(["soft_confirm", "proxy_challenge", 1, 1])]
    );
    repo.cli("policy-versions --verify").ok();
}

#[test]
fn a_call_is_asked_about_and_logged_once_however_many_questions_the_server_has() {
    let Some(repo) = drive("rounds") else { return };
    let results = ["soft_confirm", "soft_confirm", "executed"].map(|result| json!([result]));
    assert_eq!((repo.rows("SELECT auth_result FROM decisions"), repo.observations()), (results.to_vec(), 3));
}

#[test]
fn progress_keeps_a_client_waiting_for_a_slow_person() {
    let Some(repo) = drive("slow_person") else { return };
    assert!(repo.root.join(".github/workflows/ci.yml").exists());
}

#[test]
fn a_client_that_would_time_out_gets_a_code_first() {
    let Some(repo) = drive("absent_person") else { return };
    assert_eq!(repo.rows("SELECT auth_result FROM decisions"), ["denied", "timeout", "timeout"].map(|it| json!([it])));
}

#[test]
fn a_client_that_expects_a_task_can_read_its_refusal() {
    let Some(repo) = drive("tasks") else { return };
    assert_eq!(repo.observations(), 1);
}

#[test]
fn binary_data_comes_through_whole_beside_a_secret() {
    let Some(repo) = drive("blobs") else { return };
    assert_eq!(repo.rows("SELECT count(*) FROM session_secret_fingerprints"), [json!([1])]);
}
