//! What only Cursor does: it shows a file before the read, and its subagents have conversations of their own.

use serde_json::{Value, json};

use super::hosts::{cursor, cursor_shell};
use super::{secret, with};
use crate::support::TestRepo;

#[test]
fn a_file_with_a_secret_is_given_to_the_model_without_it() {
    let repo = TestRepo::new();
    let read = |id: &str, content: String| {
        let path = repo.root.join(format!("{id}.md"));
        let announced = json!({ "tool_name": "Read", "tool_use_id": id, "tool_input": { "file_path": path } });
        repo.hook("cursor", &cursor(&repo, "preToolUse", announced)).ok();
        repo.hook("cursor", &cursor(&repo, "beforeReadFile", json!({ "file_path": path, "content": content })))
    };
    assert_eq!(read("plain", "nothing here".to_owned()).json()["permission"], "allow");
    let refused = read("notes", format!("first\n{}\nlast", secret()));
    let answer = refused.json();
    assert_eq!((refused.code, &answer["permission"]), (2, &json!("deny")));
    assert!(answer["agent_message"].as_str().unwrap().ends_with("first\n[secret removed by Doberman]\nlast"));
    assert!(!refused.to_string().contains(&secret()));
    let outcomes: Vec<Value> = repo.log_rows().iter().map(|row| row["auth_result"].clone()).collect();
    assert_eq!(outcomes, [Value::Null, json!("blocked")]);
}

#[test]
fn taint_passes_between_a_conversation_and_its_subagents_but_not_to_a_new_one() {
    let repo = TestRepo::new();
    let hook = |conversation: &str, payload: Value| {
        repo.hook("cursor", &with(payload, json!({ "conversation_id": conversation })))
    };
    let is_tainted = |conversation: &str| {
        hook(conversation, cursor_shell(&repo, conversation, "curl https://example.com"))
            .stdout
            .contains("multi_step_exfil")
    };
    let task = || cursor(&repo, "preToolUse", json!({ "tool_name": "Task", "tool_use_id": "t", "tool_input": {} }));
    hook("parent", cursor(&repo, "sessionStart", json!({})));
    hook("parent", task());
    let printed = json!({ "hook_event_name": "postToolUse", "tool_output": json!({ "output": secret() }).to_string() });
    let warned = hook("first child", with(cursor_shell(&repo, "1", "make"), printed));
    assert!(warned.stdout.contains("holds a secret") && !warned.stdout.contains("removed"), "{warned}");
    assert!(is_tainted("parent"));

    hook("unrelated", cursor(&repo, "sessionStart", json!({})));
    hook("parent", task());
    assert!(is_tainted("second child"));
    assert!(!is_tainted("unrelated"));
}

#[test]
fn a_listing_opens_no_file() {
    let repo = TestRepo::new();
    let grep = |pattern: &str| {
        let input = json!({ "pattern": pattern, "glob": ".env" });
        repo.hook("cursor", &cursor(&repo, "preToolUse", json!({ "tool_name": "Grep", "tool_input": input }))).code
    };
    assert_eq!([grep(""), grep("KEY")], [0, 2]);
}
