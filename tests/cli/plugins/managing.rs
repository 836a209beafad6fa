//! Adding and removing plugins, and where they apply.

use serde_json::json;

use super::{blocker, component};
use crate::history::claude_shell;
use crate::live::shell;
use crate::policy_support::YES;
use crate::serve::running;
use crate::support::{TestRepo, assert_meets_schema};

#[test]
fn a_plugin_applies_to_hooks_serve_check_and_replay_from_the_moment_it_is_added() {
    let repo = TestRepo::with_password();
    repo.write("session.jsonl", claude_shell(&repo.root, "1", "ls"));
    let mut proxy = repo.serve();
    let mut blocks = || {
        [
            repo.pre(&shell(&repo, "ls")) == "deny",
            proxy.call(running("ls")).contains("The plugin no objects. It says: \"Not today.\""),
            repo.judged("ls").starts_with("BLOCK plugin_objection"),
            repo.cli("replay session.jsonl --json").json()["block"] == 1,
        ]
    };
    assert_eq!(blocks(), [false; 4]);
    repo.add_plugin("no", blocker("Not today."));
    assert_eq!(blocks(), [true; 4]);
    repo.answering("enforcement off", YES).ok();
    assert_eq!(blocks(), [true; 4]);
    repo.answering("plugins remove no", YES).ok();
    assert_eq!(blocks(), [false; 4]);

    let with_plugin = &repo.timeline()[1];
    assert_eq!(repo.cli(&format!("replay session.jsonl --json --policy {with_plugin}")).json()["block"], 1);
    repo.cli("policy-versions --verify").ok();
}

#[test]
fn its_digest_is_part_of_the_policy_version() {
    use sha2::Digest;
    let (repo, bytes) = (TestRepo::new(), blocker("No."));
    repo.add_plugin("no", bytes.clone());
    let version = repo.cli("check ls --json").json()["policy_version"].take();
    let snapshot =
        repo.cli(&format!("policy-versions --json --show {}", version.as_str().unwrap())).json()["snapshot"].take();
    assert_meets_schema("policy-snapshot.v2.json", &snapshot);
    assert_meets_schema("plugins-list.v1.json", &repo.cli("plugins list --json").json());
    assert_eq!(snapshot["plugins"], json!([{ "name": "no", "sha256": hex::encode(sha2::Sha256::digest(bytes)) }]));
}

#[test]
fn removing_or_replacing_one_must_pass_the_gate() {
    let repo = TestRepo::with_password();
    repo.add_plugin("no", blocker("No."));
    repo.write("no.wasm", component("", "", None, ""));
    repo.answering("plugins remove no", "y\nwrong\n").fails_with("weakening denied");
    repo.answering("plugins add no.wasm", "n\n").fails_with("weakening denied");
    assert!(repo.cli("plugins remove other").stderr.contains("no plugin named other"));
    assert_ne!(repo.cli("plugins add no.wasm --name ../x").code, 0);
    assert!(repo.judged("ls").starts_with("BLOCK"));
    repo.answering("plugins add no.wasm", YES).ok();
    assert_eq!(repo.judged("ls"), "PASS");
    assert_eq!(
        repo.rows("SELECT classification, approved FROM policy_changes WHERE rule_id = 'plugin:no'"),
        [json!(["strengthen", 1]), json!(["weaken", 0]), json!(["weaken", 0]), json!(["weaken", 1])]
    );
}

#[test]
fn no_edit_by_hand_turns_one_off() {
    let edits: [fn(&TestRepo); 3] = [
        |repo| std::fs::remove_dir_all(repo.root.join(".doberman")).unwrap(),
        |repo| std::fs::remove_dir_all(repo.user_file("anchors")).unwrap(),
        |repo| {
            let forged =
                "INSERT INTO policy_changes (ts, rule_id, to_state, approved) VALUES ('', 'plugin:no', '(absent)', 1)";
            repo.db().execute_batch(forged).unwrap();
        },
    ];
    for edit in edits {
        let repo = TestRepo::new();
        repo.add_plugin("no", blocker("No."));
        edit(&repo);
        assert_eq!([(); 2].map(|()| repo.pre(&shell(&repo, "ls"))), ["deny", "deny"]);
    }
}

#[test]
fn a_file_can_be_tried_without_being_added() {
    let repo = TestRepo::new();
    repo.write("no.wasm", blocker("No."));
    let before = repo.files();
    let shown = repo.run(&["plugins", "test", "no.wasm", "sh -c 'cat /etc/hosts'"]).ok().stdout;
    assert!(shown.starts_with("BLOCK\n  reason:  No. [plugin_objection]\n"), "{shown}");
    assert!(shown.contains(r#"effect:  run ["cat","/etc/hosts"]"#) && shown.contains(r#"effect:  read "/etc/hosts""#));
    assert!(repo.files() == before);
}
