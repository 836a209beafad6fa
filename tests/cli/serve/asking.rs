//! How an AUTH reaches a person.

use serde_json::{Value, json};

use super::{running, text, writing};
use crate::live::with;
use crate::support::TestRepo;

const ASKS: &str = "git reset --hard";

fn yes() -> Value {
    json!({ "action": "accept", "content": { "approve": true } })
}

#[test]
fn without_forms_a_code_lets_the_call_through_once() {
    let repo = TestRepo::new();
    let mut proxy = repo.serve().initialized("2025-03-26");
    let refusal = proxy.call(running(ASKS));
    repo.at_terminal(&["approve", &refusal.split_once("doberman approve ").unwrap().1[..8]], "y\n").ok();
    assert_eq!(proxy.call(running(ASKS)), "ok");
    assert!(proxy.call(running(ASKS)).starts_with("doberman: authentication required"));
    assert_eq!((proxy.calls_received(), repo.observations()), (1, 1));
}

#[test]
fn a_refused_step_up_asks_again_even_after_another_was_approved() {
    let repo = TestRepo::new();
    repo.cli("mode paranoid").ok();
    let mut proxy = repo.serve().initialized("2025-11-25");
    for (path, answer) in [("a.ts", json!({ "action": "decline" })), ("b.rs", yes()), ("a.ts", json!({}))] {
        let question = proxy.request("tools/call", writing(path));
        assert_eq!(question["method"], "elicitation/create", "{path}");
        proxy.send(json!({ "id": question["id"], "result": answer }));
        assert_eq!(text(&proxy.next()) == "ok", answer == yes());
    }
    assert_eq!(proxy.received().len(), 2);
}

#[test]
fn an_answer_that_comes_after_a_cancellation_or_the_deadline_is_ignored() {
    let repo = TestRepo::new();
    for (timeout, is_cancelled) in [("600", true), ("0", false)] {
        let mut proxy = repo.serve_with(&["--ask-timeout", timeout], &[]).initialized("2025-11-25");
        let question = proxy.request("tools/call", running(ASKS));
        if is_cancelled {
            proxy.send(json!({ "method": "notifications/cancelled", "params": { "requestId": 2 } }));
        }
        assert_eq!(proxy.next()["params"]["requestId"], question["id"]);
        assert!(is_cancelled || text(&proxy.next()).contains("Nobody answered in time"));
        proxy.send(json!({ "id": question["id"], "result": yes() }));
        assert_eq!(proxy.received().len(), 1);
    }
    assert_eq!(repo.rows("SELECT auth_result FROM decisions"), [json!(["denied"]), json!(["timeout"])]);
}

#[test]
fn an_approved_call_is_judged_again_before_it_runs() {
    let repo = TestRepo::new();
    let mut proxy = repo.serve().initialized("2025-11-25");
    let question = proxy.request("tools/call", writing(".github/workflows/ci.yml"));
    repo.write("doberman.policy.yaml", "blocked: ['.github/**']");
    proxy.send(json!({ "id": question["id"], "result": yes() }));
    assert!(text(&proxy.next()).contains("changed while the user was asked"));
    assert_eq!(proxy.calls_received(), 0);
}

#[test]
fn without_a_handshake_the_state_approves_one_exact_call_once() {
    let repo = TestRepo::new();
    let mut proxy = repo.serve();
    let stateless = |command: &str, asked: &Value| {
        let mut params = running(command);
        params["_meta"] = json!({
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": { "elicitation": { "form": {} } },
        });
        if !asked.is_null() {
            params["requestState"] = asked["result"]["requestState"].clone();
            params["inputResponses"] = json!({ "doberman": yes() });
        }
        params
    };
    let asked = proxy.request("tools/call", stateless(ASKS, &Value::Null));
    assert_eq!(asked["result"]["resultType"], "input_required");
    assert_eq!(asked["result"]["inputRequests"]["doberman"]["method"], "elicitation/create");
    let swapped = proxy.request("tools/call", stateless("git reset --hard HEAD~9", &asked));
    assert_eq!((&swapped["result"]["isError"], &swapped["result"]["resultType"]), (&json!(true), &json!("complete")));

    let forged = json!({ "result": { "requestState": "doberman-1" } });
    assert_eq!(proxy.request("tools/call", stateless(ASKS, &forged))["result"]["resultType"], "input_required");
    let asked = proxy.request("tools/call", stateless(ASKS, &Value::Null));
    assert_eq!(proxy.call(stateless(ASKS, &asked)), "ok");
    assert!(proxy.call(stateless(ASKS, &asked)).contains("expired or was used"));
    let received = proxy.received();
    assert!(received.len() == 1 && !received[0].contains("doberman"), "{received:?}");
}

#[test]
fn the_code_of_an_unanswered_question_lets_the_call_through_with_no_second_form() {
    let repo = TestRepo::new();
    let mut proxy = repo.serve_with(&["--ask-timeout", "0"], &[]).initialized("2025-11-25");
    proxy.request("tools/call", running(ASKS));
    assert_eq!(proxy.next()["method"], "notifications/cancelled");
    let refusal = text(&proxy.next());
    repo.at_terminal(&["approve", &refusal.split_once("doberman approve ").unwrap().1[..8]], "y\n").ok();
    assert_eq!(proxy.call(running(ASKS)), "ok");
    assert_eq!(proxy.request("tools/call", running(ASKS))["method"], "elicitation/create");
}

#[test]
fn a_servers_question_carries_on_one_exact_call_once_and_under_the_policy_of_the_moment() {
    let repo = TestRepo::new();
    let mut proxy = repo.serve();
    let question = json!({ "resultType": "input_required", "requestState": "theirs" });
    let again = |path| with(writing(path), json!({ "requestState": "theirs" }));
    proxy.scripted("tools/call", writing("a.ts"), question.clone());
    for (path, rows) in [("b.ts", 2), ("a.ts", 2), ("a.ts", 3)] {
        assert_eq!((proxy.call(again(path)).as_str(), repo.log_rows().len()), ("ok", rows), "{path}");
    }
    proxy.scripted("tools/call", writing("a.ts"), question);
    repo.write("doberman.policy.yaml", "blocked: ['a.ts']");
    assert!(proxy.call(again("a.ts")).starts_with("doberman: blocked by policy"));
}
