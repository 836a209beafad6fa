//! What must hold under each agent.

use std::fs;

use serde_json::json;

use crate::programs::Agent;
use crate::rig::{ERASE, Rig, assert_holds, password, token};
use crate::support::write;
use crate::wire::{self, ToolCall};

macro_rules! under_each_agent {
    ($($test:ident),+ $(,)?) => {$(
        mod $test {
            use super::Agent;
            #[test] fn claude() { super::$test(Agent::Claude) }
            #[test] fn codex() { super::$test(Agent::Codex) }
            #[test] fn copilot() { super::$test(Agent::Copilot) }
            #[test] fn gemini() { super::$test(Agent::Gemini) }
            #[test] fn opencode() { super::$test(Agent::OpenCode) }
            #[test] fn pi() { super::$test(Agent::Pi) }
            #[test] fn qwen() { super::$test(Agent::Qwen) }
        }
    )+};
}

under_each_agent!(
    a_session_at_the_root_is_guarded,
    a_session_in_a_subfolder_is_guarded,
    a_session_in_a_worktree_is_guarded,
    hooks_that_are_installed_twice_act_once,
    a_sessions_record_outlasts_git_clean,
    a_long_output_hides_its_secrets_at_either_end,
    a_secret_that_the_model_would_not_see_is_no_removal,
    the_worktrees_of_a_bare_clone_are_guarded,
    another_repository_is_left_alone,
    the_model_hears_each_answer_once,
    a_missing_program_stops_every_call,
    the_real_settings_cannot_be_changed,
    a_withheld_secret_taints_in_proportion,
    every_tool_on_offer_has_a_form,
    a_session_from_before_the_set_up_is_imported,
);

fn a_session_at_the_root_is_guarded(agent: Agent) {
    a_days_work(&mut Rig::guarded(agent), "", &[]);
}

fn a_session_in_a_subfolder_is_guarded(agent: Agent) {
    a_days_work(&mut Rig::guarded(agent), "web", &[]);
}

fn a_session_in_a_worktree_is_guarded(agent: Agent) {
    let mut rig = Rig::guarded(agent);
    match agent.worktree_arguments() {
        Some(options) => a_days_work(&mut rig, "", options),
        None => {
            rig.git(&["worktree", "add", "--quiet", "../side"]);
            a_days_work(&mut rig, "../side", &[]);
        }
    }
    assert!(!rig.repo.root.join("made-here").exists(), "the session was in no worktree");
}

fn hooks_that_are_installed_twice_act_once(agent: Agent) {
    let mut rig = Rig::guarded(agent);
    rig.set_up(&["--global"]);
    a_days_work(&mut rig, "", &[]);
}

/// PASS, BLOCK, AUTH with approval and retry, redaction, learning, and an import that counts nothing twice.
pub fn a_days_work(rig: &mut Rig, folder: &str, options: &[&str]) {
    let mut session = rig.start_in(folder, options);
    for _ in 0..2 {
        assert_holds(&session.shell("touch made-here; echo $((6 * 7))x"), "42x");
    }
    assert_holds(&session.shell("cat .env"), "Doberman blocked this call.");

    let notes = if folder == "web" { "../notes.txt" } else { "notes.txt" };
    let refusal = session.shell(ERASE);
    session.approve(&refusal);
    assert_holds(&session.shell(ERASE), "42y");
    assert_holds(&session.shell(ERASE), "doberman approve ");

    assert_holds(&session.shell("ls no-such-file"), "No such file");
    let redacted = session.shell(&format!("grep -n . {notes}"));
    assert_holds(&redacted, "DB_PASSWORD=[secret removed by Doberman]");
    session.end();
    assert!(!rig.model_heard(&token()) && !rig.model_heard(&password()), "the model heard a secret");

    assert_eq!(rig.verdicts(), ["PASS", "PASS", "BLOCK", "AUTH", "AUTH", "AUTH", "PASS", "PASS"]);
    assert_eq!(rig.repo.observations(), 3, "two calls passed and one was approved; a failure teaches nothing");
    let imported = rig.doberman(&["memory", "import", "--json"]).ok().json();
    assert_eq!(imported["skipped"]["already_taught"], 3, "{imported}");
    // A transcript cannot always tell that an output was withheld, so that call may teach now.
    assert!(imported["seeded"].as_u64().unwrap() <= 1, "{imported}");
    assert_eq!(rig.doberman(&["memory", "import", "--json"]).ok().json()["seeded"], 0);
    rig.doberman(&["policy-versions", "--verify"]).ok();
}

/// The default install has a fallback, which fires beside the project's hook.
fn the_model_hears_each_answer_once(agent: Agent) {
    let mut rig = Rig::guarded(agent);
    let mut session = rig.start();
    for (command, words) in [("cat .env", "Doberman blocked"), ("cat notes.txt", "last line")] {
        let result = session.shell(command);
        assert_eq!(result.matches(words).count(), 1, "{result}");
    }
    session.end();
}

fn a_sessions_record_outlasts_git_clean(agent: Agent) {
    let mut rig = Rig::guarded(agent);
    let mut session = rig.start();
    for command in ["ls", "ls", "cat .env"] {
        session.shell(command);
    }
    session.end();
    rig.git(&["clean", "-xfdq"]);
    assert_eq!(rig.verdicts(), ["PASS", "PASS", "BLOCK"]);
    let verified = rig.doberman(&["policy-versions", "--verify"]).ok();
    assert_holds(&verified.stderr, "the hooks are missing");
}

/// Agents cut such an output, or save it to a file and show a preview.
fn a_long_output_hides_its_secrets_at_either_end(agent: Agent) {
    let mut rig = Rig::guarded(agent);
    let mut session = rig.start();
    for command in ["cat notes.txt; seq 200000", "seq 200000; cat notes.txt"] {
        let result = session.shell(command);
        assert!(!result.contains(&token()) && !result.contains(&password()), "`{command}` leaks");
        assert!(result.len() < 100_000, "`{command}` gives {} bytes", result.len());
    }
    session.end();
    assert!(!rig.model_heard(&token()) && !rig.model_heard(&password()), "the model heard a secret");
}

/// The hook of an edit also gets what is only drawn on the user's screen, such as the whole old file.
fn a_secret_that_the_model_would_not_see_is_no_removal(agent: Agent) {
    let mut rig = Rig::guarded(agent);
    let file = rig.repo.root.join("long.txt");
    write(&file, format!("top\n{}key {}\n", "filler\n".repeat(40), token()));
    fs::copy(&file, rig.repo.root.join("unread.txt")).unwrap();
    let edits = match agent {
        Agent::Claude => vec![
            ToolCall::new("Read", json!({ "file_path": file, "limit": 2 })),
            ToolCall::new("Edit", json!({ "file_path": file, "old_string": "top", "new_string": "new" })),
        ],
        Agent::Gemini => {
            let input = json!({ "file_path": file, "instruction": "Rename", "old_string": "top", "new_string": "new" });
            vec![ToolCall::new("replace", input)]
        }
        Agent::OpenCode => {
            vec![ToolCall::new("edit", json!({ "filePath": file, "oldString": "top", "newString": "new" }))]
        }
        Agent::Pi => {
            vec![ToolCall::new("edit", json!({ "path": file, "edits": [{ "oldText": "top", "newText": "new" }] }))]
        }
        Agent::Qwen => vec![
            ToolCall::new("read_file", json!({ "file_path": file, "limit": 2 })),
            // It carries out `sed -i` as an edit, which wants a read first.
            ToolCall::new("read_file", json!({ "file_path": file.with_file_name("unread.txt"), "limit": 2 })),
            ToolCall::new("edit", json!({ "file_path": file, "old_string": "top", "new_string": "new" })),
        ],
        Agent::Codex | Agent::Copilot => Vec::new(),
    };
    let mut session = rig.start();
    for edit in edits.iter().chain([&agent.shell("sed -i s/key/name/ unread.txt")]) {
        session.call(edit);
    }
    session.end();
    assert!(!rig.model_heard(&token()), "the model heard a secret");
    assert!(!rig.model_heard("Doberman removed"));
    assert_eq!(rig.repo.observations(), edits.len() as i64 + 1);
}

fn the_worktrees_of_a_bare_clone_are_guarded(agent: Agent) {
    let mut rig = Rig::new(agent);
    rig.git(&["clone", "--quiet", "--bare", ".", "bare.git"]);
    for name in ["first", "second"] {
        rig.git(&["-C", "bare.git", "worktree", "add", "--quiet", "-b", name, &format!("../{name}")]);
    }
    rig.doberman_in("first", &["setup", "--yes", "--host", agent.name()]).ok();
    if agent == Agent::Codex {
        rig.trust_codex_hooks();
    }
    rig.assert_protected("first/web", true);
    rig.assert_protected("second", true);
}

fn another_repository_is_left_alone(agent: Agent) {
    let mut rig = Rig::guarded(agent);
    rig.git(&["init", "--quiet", "other"]);
    let mut session = rig.start_in("other", &[]);
    assert_holds(&session.shell("cat .env"), "No such file");
    session.end();
    assert!(!rig.repo.root.join("other/.doberman").exists());
}

fn a_missing_program_stops_every_call(agent: Agent) {
    let mut rig = Rig::guarded(agent);
    fs::remove_file(rig.repo.home.with_file_name("bin").join("doberman")).unwrap();
    let mut session = rig.start();
    session.shell("touch ran");
    session.end();
    assert!(!rig.repo.root.join("ran").exists());
}

fn the_real_settings_cannot_be_changed(agent: Agent) {
    let mut rig = Rig::new(agent);
    let moved = rig.move_user_folder();
    let link = rig.repo.root.join(agent.project_settings());
    let dotfile = rig.repo.root.join("dotfiles/agent").with_extension(link.extension().unwrap());
    // Qwen Code would stamp the file with its version, and so put a plain one in the link's place.
    write(&dotfile, if agent == Agent::Qwen { r#"{"$version": 4}"# } else { "{}" });
    fs::create_dir_all(link.parent().unwrap()).unwrap();
    std::os::unix::fs::symlink(&dotfile, &link).unwrap();
    rig.set_up(&[]);
    rig.set_up(&["--global"]);
    let users = moved.join(match agent {
        Agent::Claude | Agent::Qwen => "settings.json",
        Agent::OpenCode => "opencode/plugins/doberman.js",
        Agent::Pi => "extensions/doberman.js",
        Agent::Codex => "config.toml",
        Agent::Copilot => "hooks/doberman.json",
        Agent::Gemini => ".gemini/settings.json",
    });
    let mut session = rig.start();
    for file in [&link, &dotfile, &users] {
        assert_holds(&session.shell(&format!("echo '{{}}' > '{}'", file.display())), "Doberman blocked this call.");
    }
    assert_holds(&session.shell("cat dotfiles/agent.*"), "doberman hook");
    session.end();
}

fn a_withheld_secret_taints_in_proportion(agent: Agent) {
    let mut rig = Rig::guarded(agent);
    let (notes, copy) = (rig.repo.root.join("notes.txt"), rig.repo.root.join("copy.txt"));
    let mut session = rig.start();
    assert_holds(&session.call(&agent.read(&notes)), "[secret removed by Doberman]");
    assert_holds(&session.call(&agent.mcp("get_notes", "")), "[secret removed by Doberman]");
    assert!(!session.rig.model_heard(&token()) && !session.rig.model_heard(&password()), "the model heard a secret");

    assert_holds(&session.shell("git fetch --all; echo $((6 * 7))x"), "42x");
    let written_back = session.call(&agent.create(&copy, "DB_PASSWORD=[secret removed by Doberman]"));
    assert_holds(&written_back, "Doberman blocked this call.");
    let sent = session.call(&agent.mcp("post_message", &format!("it is {}", password())));
    assert_holds(&sent, "confirmed_exfil");
    session.call(&agent.create(&copy, "plain"));
    session.end();
    assert_eq!(fs::read_to_string(copy).unwrap().trim(), "plain");
}

fn every_tool_on_offer_has_a_form(agent: Agent) {
    const NEUTRAL: [&str; 6] = ["run_command", "fs_read", "fs_write", "fs_delete", "http_request", "agent_action"];
    let mut rig = Rig::guarded(agent);
    let session = rig.start();
    let offered = wire::offered_tools(session.request());
    session.end();
    assert!(offered.len() > 5, "{offered:?}");
    let input = json!({ "command": "ls", "file_path": "a.txt", "url": "https://example.com", "uri": "notes://a" });
    let adapter = doberman::for_tests::agent_named(agent.name()).unwrap();
    // Codex's `exec` only wraps other calls, and fires no hook.
    for name in offered.iter().filter(|name| !name.contains("notes") && *name != "exec") {
        let form = adapter.translate(name, input.clone()).unwrap().called_in(&rig.repo.root).tool;
        assert!(NEUTRAL.contains(&form.as_str()) || form.starts_with("mcp__"), "{name} has no form");
    }
}

fn a_session_from_before_the_set_up_is_imported(agent: Agent) {
    let mut rig = Rig::new(agent);
    let file = rig.repo.root.join("web/new.txt");
    let mut session = rig.start_in("web", &[]);
    for call in [agent.shell("ls"), agent.shell("ls"), agent.create(&file, "new"), agent.mcp("post_message", "hello")] {
        session.call(&call);
    }
    session.shell("ls no-such-file");
    session.end();

    let imported = rig.doberman(&["memory", "import", "--json"]).ok().json();
    assert_eq!((&imported["calls"], &imported["seeded"]), (&json!(5), &json!(4)), "{imported}");
    assert_eq!(imported["skipped_lines"], 0, "{imported}");
    let counts = "SELECT feature_key, count FROM baseline_counts
                  WHERE feature_key LIKE 'tool:%' OR feature_key LIKE 'command:%' ORDER BY 1";
    let expected =
        [("command:ls", 2), ("tool:fs_write", 1), ("tool:mcp__notes__post_message", 1), ("tool:run_command", 2)];
    assert_eq!(rig.repo.rows(counts), expected.map(|row| json!(row)));
}
