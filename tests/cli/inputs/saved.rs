//! A file in another form gives the clean file's result, or a message that names the cause.

use std::fs;

use serde_json::Value;

use crate::history::claude_shell;
use crate::seed::ROW;
use crate::support::TestRepo;

/// Forms of JSON Lines that no reader takes, each with a word of its message.
fn unreadable_forms(lines: &str) -> [(Vec<u8>, &'static str); 5] {
    let values: Vec<Value> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    [
        (b"\x1f\x8b\x08\0\xff".to_vec(), "compressed"),
        (lines.encode_utf16().flat_map(u16::to_le_bytes).collect(), "UTF-16 with a BOM"),
        (lines.replace('\n', "\r").into(), "lone CR"),
        (Value::from(values.clone()).to_string().into(), "JSON"),
        (values.iter().map(|value| format!("{value:#}\n")).collect::<String>().into(), "JSON"),
    ]
}

#[test]
fn a_trace_file_is_refused_with_its_cause() {
    let repo = TestRepo::new();
    let damaged = [
        (format!("{ROW}\u{1a}").into(), "line 2: the line ends in Ctrl-Z"),
        (ROW[..40].into(), "cut off"),
        (b"{\"agent_role\":\"caf\xc3".to_vec(), "cut off"),
        ("{“verdict”: “PASS”}".into(), "curly"),
    ];
    for (bytes, cause) in unreadable_forms(&ROW.repeat(2)).into_iter().chain(damaged) {
        repo.seed(bytes).fails_with(cause);
    }
}

#[test]
fn a_transcript_is_refused_with_its_cause() {
    let repo = TestRepo::new();
    for (bytes, cause) in unreadable_forms(&claude_shell(&repo.root, "1", "ls")) {
        repo.write("session.jsonl", bytes);
        repo.run(&["memory", "import", "session.jsonl"]).fails_with(cause);
    }
}

#[test]
fn joined_and_padded_transcripts_lose_no_call() {
    let repo = TestRepo::new();
    let [first, second, third] = ["1", "2", "3"].map(|id| claude_shell(&repo.root, id, "ls"));
    let preview = |text: String| {
        repo.write("session.jsonl", text);
        repo.run(&["memory", "import", "session.jsonl", "--dry-run"]).ok().stdout
    };
    let clean = preview(format!("{first}{second}{third}"));
    assert!(clean.starts_with("Would seed 3 of 3"), "{clean}");
    assert_eq!(preview(format!("{first}\u{feff}{second}\0\0\0{}\u{1a}", third.trim_end())), clean);
}

#[test]
fn an_export_that_was_damaged_on_its_way_says_how() {
    let repo = TestRepo::new();
    repo.run(&["mode", "strict"]).ok();
    repo.run(&["audit", "export", "--out", "export.jsonl"]).ok();
    let export = fs::read_to_string(repo.root.join("export.jsonl")).unwrap();
    let verify = |bytes: Vec<u8>| {
        repo.write("copy.jsonl", bytes);
        repo.run(&["audit", "verify", "copy.jsonl"])
    };
    verify(format!("{export} \n").into()).ok();
    let damaged = [
        (format!("{export}\u{1a}").into(), "Ctrl-Z"),
        (export[..export.len() - 9].into(), "cut off"),
        (format!("{export}hunter2").into(), "out of place\n"),
    ];
    for (bytes, cause) in unreadable_forms(&export).into_iter().chain(damaged) {
        let output = verify(bytes);
        assert!(output.code == 1 && output.stdout.contains(cause), "no {cause:?} in\n{output}");
        assert!(!output.stdout.contains("not the ones that were signed"), "{output}");
    }
}

#[test]
fn yaml_that_does_not_say_what_was_meant_warns() {
    let (document, role, team) = (".doberman/policies.yaml", ".doberman/role.yaml", "doberman.policy.yaml");
    for (name, text, told) in [
        (document, "Mode: strict\n", "no effect (line 1: `Mode` is no key here; the keys are mode, "),
        (
            document,
            "preferences:\n\u{a0}\u{a0}confidentiality: 1\n",
            "no effect (line 2: `\\u{a0}\\u{a0}confidentiality`",
        ),
        (document, "preferences:\n  confidentialty: 1\n", "the keys are confidentiality, "),
        (document, "items:\n- id: step_up.bulk_operation\n  verdit: BLOCK\n", "no effect (line 3: `verdit`"),
        (document, "mode:\u{a0}strict\nenforcement: enforce\n", "line 1: a no-break space"),
        (role, "allowed: [web/**]\nblock: [web/private/**]\n", "no effect (line 2: `block`"),
        (role, "blocked:\n- “legal/**”\n", "curly quotes"),
        (team, "blocked:\n- ‘legal/**’\n", "curly quotes"),
        (role, "allowed:\n- legal\\**\n", "separate folders with `/`"),
        (role, "allowed:\n- ./legal/**\n", "write it as in `src/**`"),
        (role, "allowed:\n- legal/\n", "end it in `/**`"),
        (role, "allowed: ['*.{ts,tsx}']\n", "list each choice"),
        (team, "blocked: ['!legal/a']\n", "cannot take back"),
        (team, "sensitive: ['**']\n", "would match all"),
        (team, "blocked: [~/legal]\n", "the repository's own files"),
        (team, "blocked:\n- *.pem\n", "put a glob that starts so in quotes"),
        (team, "blocked:\n- **/*.pem\n", "put a glob that starts so in quotes"),
    ] {
        let repo = TestRepo::new();
        repo.write(name, text);
        let output = repo.run(&["check", "ls"]);
        assert!(output.stderr.contains(name) && output.stderr.contains(told), "no {told:?} in\n{output}");
    }
}
