//! Batches, which only revision 2025-03-26 has.

use serde_json::{Value, json};

use super::{running, text};
use crate::live::secret;
use crate::support::TestRepo;

fn call(id: &str, params: Value) -> Value {
    json!({ "jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params })
}

fn saying(id: &str, lines: &[Value]) -> Value {
    call(id, json!({ "name": "sum", "_meta": { "say": lines.iter().map(Value::to_string).collect::<Vec<_>>() } }))
}

#[test]
fn each_member_is_judged_and_all_are_answered_together() {
    let repo = TestRepo::new();
    let mut proxy = repo.serve().initialized("2025-03-26");
    let notice = json!({ "jsonrpc": "2.0", "method": "notifications/initialized" });
    let members =
        json!([call("a", running("ls")), notice, call("b", running("rm -rf ~")), call("a", running("pwd")), 7]);
    proxy.write(members.to_string());
    let Value::Array(answers) = proxy.next() else { panic!("the answer is no batch") };
    let under = |id: Value| answers.iter().filter(|answer| answer["id"] == id).collect::<Vec<_>>();
    assert_eq!((answers.len(), under(Value::Null).len(), text(under(json!("a"))[0])), (4, 2, "ok".to_owned()));
    assert!(text(under(json!("b"))[0]).starts_with("doberman: blocked by policy"));

    proxy.write(json!([notice]).to_string());
    assert_eq!(proxy.calls_received(), 1, "notifications alone get no answer");
    proxy.write("[]");
    assert_eq!(proxy.next()["error"]["code"], -32600);
}

#[test]
fn a_cancelled_member_does_not_hold_up_the_others() {
    let repo = TestRepo::new();
    let mut proxy = repo.serve().initialized("2025-03-26");
    proxy.write(json!([saying("slow", &[]), call("quick", running("ls"))]).to_string());
    proxy.send(json!({ "method": "notifications/cancelled", "params": { "requestId": "slow" } }));
    let answers = proxy.next();
    assert_eq!((&answers[0]["id"], &answers[1]), (&json!("quick"), &Value::Null));
}

#[test]
fn a_batch_from_the_server_is_scanned() {
    let repo = TestRepo::new();
    let mut proxy = repo.serve().initialized("2025-03-26");
    let result = json!({ "content": [{ "type": "text", "text": secret() }] });
    proxy.send(saying("a", &[json!([{ "jsonrpc": "2.0", "id": "a", "result": result }])]));
    assert_eq!(text(&proxy.next()), "[secret removed by Doberman]");
}

#[test]
fn a_later_revision_has_none() {
    let repo = TestRepo::new();
    let mut proxy = repo.serve().initialized("2025-06-18");
    proxy.write(json!([call("a", running("ls"))]).to_string());
    assert_eq!((proxy.next()["error"]["code"].take(), proxy.calls_received()), (json!(-32600), 0));
}
