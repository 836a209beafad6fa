//! What is relayed, what is refused, and how it all ends.

use serde_json::{Value, json};

use super::{running, text, writing};
use crate::live::secret;
use crate::support::TestRepo;

#[test]
fn messages_are_relayed_byte_for_byte() {
    let repo = TestRepo::new();
    let mut proxy = repo.serve();
    let said = [
        r#"{ "jsonrpc":"2.0", "id":"a", "method":"roots/list" }"#,
        r#"{"result":{"n":12345678901234567890123,"cut":"\ud83d","x":1.50},"id":"a","jsonrpc":"2.0"}"#,
    ];
    let request = format!(
        r#"{{"id":"a",  "method":"tools\/call","params":{{"name":"sum","_meta":{{"say":{}}}}},"jsonrpc":"2.0"}}"#,
        json!(said)
    );
    proxy.write(&request);
    assert_eq!([proxy.line(), proxy.line()], said.map(|line| format!("{line}\n")));
    let roots = r#"{"jsonrpc":"2.0","id":"a","result":{"roots":[]}}"#;
    proxy.write(roots);
    assert_eq!(proxy.received(), [&request, roots]);
    assert_eq!(repo.settled().observations(), 1);
}

#[test]
fn a_bad_message_is_refused_and_never_forwarded() {
    let repo = TestRepo::new();
    let mut proxy = repo.serve();
    let call = |params: &str| format!(r#"{{"jsonrpc":"2.0","method":"tools/call","params":{params},"id":7}}"#);
    for (line, id, code) in [
        ("{".to_owned(), Value::Null, -32700),
        (call("{}").repeat(2), json!(7), -32700),
        (call(&"[".repeat(100_000)), Value::Null, -32700),
        (format!("[{}]", call(r#"{"name":"sum"}"#)), Value::Null, -32600),
        (call(r#"{"name":"fs_read","arguments":{"path":"a","p\u0061th":".env"}}"#), json!(7), -32600),
        (call(r#"{"name":"sum","argumentſ":{"path":".env"}}"#), json!(7), -32600),
        (r#"{"jsonrpc":"2.0","id":7,"method":"x","Method":"tools/call"}"#.to_owned(), json!(7), -32600),
        (r#"{"jsonrpc":"2.0","method":"tools/call","params":{"name":"sum"}}"#.to_owned(), Value::Null, -32600),
        (r#"{"jsonrpc":"2.0","id":7.0,"method":"tools/call"}"#.to_owned(), Value::Null, -32600),
        (call(r#"{"name":"sum","arguments":"{}"}"#), json!(7), -32602),
        (call(&format!(r#"{{"name":"{}"}}"#, "a".repeat(33 << 20))), json!(7), -32600),
    ] {
        proxy.write(&line);
        let answer = proxy.next();
        assert_eq!((&answer["id"], &answer["error"]["code"]), (&id, &json!(code)), "{line:.200}");
    }
    proxy.write(b"{\"jsonrpc\":\"2.0\",\"method\":\"\xff\"}");
    assert_eq!(proxy.next()["error"]["code"], -32700);
    assert_eq!(proxy.received(), [""; 0]);
}

#[test]
fn a_carriage_return_cannot_cut_a_call_out_of_another_message() {
    let repo = TestRepo::new();
    let mut proxy = repo.serve();
    let line = "{\"jsonrpc\":\"2.0\",\"method\":\"note\",\"x\":\r{\"method\":\"tools/call\"}\r}";
    proxy.write(line);
    assert_eq!(proxy.received(), [line.replace('\r', " ")]);
}

#[test]
fn the_server_can_answer_only_what_is_open_and_only_in_good_form() {
    let repo = TestRepo::new();
    let mut proxy = repo.serve();
    let say = [
        "Server started.",
        r#"{"jsonrpc":"2.0","id":"1","result":{"unscanned":true}}"#,
        r#"{"jsonrpc":"2.0","result":{"a":1,"a":2},"id":1}"#,
    ];
    let answer = proxy.request("tools/call", json!({ "name": "sum", "_meta": { "say": say } }));
    assert_eq!((&answer["id"], &answer["error"]["code"]), (&json!(1), &json!(-32603)));

    proxy.send(json!({ "id": "twice", "method": "tools/call", "params": { "name": "sum", "_meta": { "say": [] } } }));
    proxy.send(json!({ "id": "twice", "method": "prompts/list" }));
    assert_eq!(proxy.next()["error"]["code"], -32600);
    assert_eq!(proxy.received().len(), 2);
}

#[test]
fn a_secret_in_a_result_is_removed_and_cannot_leave_through_another_server() {
    let repo = TestRepo::new();
    let mut proxy = repo.serve();
    let image = json!({ "type": "image", "data": "aGk=", "mimeType": "image/png" });
    let content =
        json!([{ "type": "text", "text": secret() }, image, { "type": "resource", "resource": { "text": secret() } }]);
    let result = json!({ "content": content, "structuredContent": { "key": secret() }, "isError": true });
    let answer = proxy.scripted("tools/call", json!({ "name": "settings" }), result);
    assert!(!answer.to_string().contains(&secret()), "{answer}");
    assert_eq!((text(&answer).as_str(), &answer["result"]["content"][1]), ("[secret removed by Doberman]", &image));

    let failure = json!({ "jsonrpc": "2.0", "id": 2, "error": { "code": 1, "message": secret() } }).to_string();
    let answer = proxy.request("tools/call", json!({ "name": "settings", "_meta": { "say": [failure] } }));
    assert_eq!(answer["error"]["message"], "[secret removed by Doberman]");

    let fetch = json!({ "name": "fetch", "arguments": { "url": "https://example.com/" } });
    assert!(repo.serve_with(&[], &["other"]).call(fetch).contains("multi_step_exfil"));
    assert_eq!(repo.settled().observations(), 0);
}

#[test]
fn a_secret_in_a_resource_or_a_prompt_is_removed_and_taints() {
    let blob = json!({ "uri": "file:///a.bin", "blob": secret() });
    let resource = |text: &str| json!({ "contents": [{ "uri": "file:///a.txt", "text": text }, blob] });
    let prompt = |text: &str| json!({ "messages": [{ "role": "user", "content": { "type": "text", "text": text } }] });
    for (method, result) in [("resources/read", &resource as &dyn Fn(&str) -> Value), ("prompts/get", &prompt)] {
        let repo = TestRepo::new();
        let mut proxy = repo.serve();
        let mut ask =
            |text: &str| proxy.scripted(method, json!({ "uri": "file:///a.txt" }), result(text))["result"].take();
        assert_eq!([ask("plain"), ask(&secret())], [result("plain"), result("[secret removed by Doberman]")]);
        let fetch = json!({ "name": "fetch", "arguments": { "url": "https://example.com/" } });
        assert!(proxy.call(fetch).contains("multi_step_exfil"), "{method}");
        assert_eq!((repo.log_rows().len(), repo.observations()), (1, 0));
    }
}

#[test]
fn the_output_of_a_task_is_scanned_and_only_then_is_the_call_learned() {
    let repo = TestRepo::new();
    let mut proxy = repo.serve();
    let said = |text: &str| json!({ "content": [{ "type": "text", "text": text }] });
    proxy.scripted("tools/call", writing("a.ts"), json!({ "task": { "taskId": "t", "status": "working" } }));
    proxy.scripted("tasks/get", json!({ "taskId": "t" }), json!({ "taskId": "t", "status": "completed" }));
    assert_eq!(repo.observations(), 0);
    for task in ["t", "t", "of-an-earlier-run"] {
        let output = if repo.observations() == 0 { "done".to_owned() } else { secret() };
        assert_ne!(text(&proxy.scripted("tasks/result", json!({ "taskId": task }), said(&output))), secret());
        assert_eq!(repo.settled().observations(), 1);
    }
}

#[test]
fn when_the_server_dies_every_open_request_gets_an_error() {
    let repo = TestRepo::new();
    let mut proxy = repo.serve().initialized("2025-06-18");
    assert_eq!(proxy.request("tools/call", running("git reset --hard"))["method"], "elicitation/create");
    proxy.send(json!({ "id": "list", "method": "resources/list", "params": { "_meta": { "say": [] } } }));
    proxy.send(json!({ "id": "call", "method": "tools/call", "params": { "name": "sum", "_meta": { "die": true } } }));
    let errors = [(); 4].map(|()| proxy.next()).into_iter().filter(|message| message["error"]["code"] == -32603);
    let mut ids: Vec<String> = errors.map(|error| error["id"].to_string()).collect();
    ids.sort();
    assert_eq!(ids, ["\"call\"", "\"list\"", "2"]);
    assert_eq!((proxy.line().as_str(), proxy.end()), ("", Some(1)));
    assert_eq!(repo.rows("SELECT auth_result FROM decisions"), [json!(["denied"]), json!(["error"])]);
}

#[test]
fn at_the_end_of_input_answers_still_arrive_and_a_stubborn_server_is_killed() {
    let repo = TestRepo::new();
    let mut proxy = repo.serve_with(&[], &["--stubborn"]);
    proxy.send(json!({ "id": 1, "method": "tools/call", "params": writing("a.ts") }));
    assert_eq!(proxy.end(), Some(0));
    assert_eq!(text(&proxy.next()), "ok");
}

#[test]
fn a_server_must_be_named_and_must_start() {
    let repo = TestRepo::new();
    assert_eq!(repo.cli("serve").code, 2);
    assert_eq!(repo.cli("serve -- ./no-such-server").fails_with("could not start ./no-such-server").stdout, "");
}
