//! Showing and changing settings, and what hand edits can and cannot do.

mod layers;
mod pull_requests;
mod schema;

use std::fs;

use serde_json::{Value, json};

use crate::live::{with, write_call};
use crate::policy_support::{POLICIES, YES, as_its_user};
use crate::support::{Output, TestRepo, assert_meets_schema};

fn ledger(repo: &TestRepo) -> Vec<Value> {
    let line = "rule_id || ' ' || from_state || ' ' || to_state || ' ' || classification || ' ' || approval_method";
    repo.rows(&format!("SELECT {line} FROM policy_changes ORDER BY id")).into_iter().map(|row| row[0].clone()).collect()
}

#[test]
fn readers_and_bad_arguments_create_nothing() {
    let repo = TestRepo::without_key();
    let before = repo.files();
    for (code, lines) in [
        (0, "mode|enforcement|prefs|egress-velocity|message-tone|review|role list|policy-file|policy-history|status"),
        (0, "policy-versions --timeline|enforcement enforce|role disable-default|policy-file --accept"),
        (1, "policy-versions --verify|policy-versions --show 0123abcd|policy-versions --at 2030-01-01|memory reset"),
        (2, "mode careful|prefs confidentiality|prefs confidentiality NaN|prefs blast_radius -0.1|prefs speed 1"),
        (2, "egress-velocity burst 0|egress-velocity burst 9223372036854775808|message-tone Human|role set nobody"),
        (2, "enforcement enforce --for 1h|enforcement off --for 0s|enforcement off --for soon|enforcement --for 1h"),
        (2, "review --disable hard_block.repo_escape|review --enable other|policy-versions --show 0123abc"),
        (
            2,
            "mode strict --path missing|policy-versions --path missing|doctor --path missing|policy-versions --at junk",
        ),
    ] {
        for line in lines.split('|') {
            assert_eq!(repo.cli(line).code, code, "{line}");
            assert_eq!(repo.files(), before, "{line}");
        }
    }
    assert_eq!(repo.says("mode"), "balanced (default)");
}

#[test]
fn each_setting_is_saved_and_put_on_the_ledger() {
    let repo = TestRepo::with_password();
    for (line, stdin, said) in [
        ("mode STRICT", "", "mode set to strict"),
        ("mode strict", "", "mode set to strict"),
        ("prefs blast_radius 0.625", YES, "blast_radius set to 0.62"),
        ("egress-velocity Volume_Bytes 1024", "", "volume-bytes set to 1024"),
        ("enforcement monitor", YES, "enforcement set to monitor"),
        ("enforcement monitor", "", "enforcement already monitor"),
        ("message-tone technical", "", "message tone set to technical"),
        ("role enable-default", "", "the built-in default role is now enabled (used when no role.yaml is set)"),
        ("role enable-default", "", "the default role is already enabled"),
        ("role disable-default", YES, "the built-in default role is now disabled"),
        ("review --disable step_up.role_out_of_scope", YES, "step_up.role_out_of_scope is now disabled"),
        ("review --enable step_up.role_out_of_scope", "", "step_up.role_out_of_scope is now enabled"),
        ("role set docs", "", "role set to docs"),
        ("role set docs", "", "role already docs"),
        ("role set backend", YES, "role set to backend"),
    ] {
        assert_eq!(repo.answering(line, stdin).ok().stdout, format!("{said}\n"));
        repo.assert_verifies();
    }
    let rows = [
        "mode balanced strict strengthen auto",
        "blast_radius 0.7 0.625 weaken password",
        "volume_bytes 52428800 1024 strengthen auto",
        "enforcement enforce monitor weaken password",
        "default_role_enabled False True strengthen auto",
        "default_role_enabled True False weaken password",
        "item:step_up.role_out_of_scope enabled disabled weaken password",
        "item:step_up.role_out_of_scope disabled enabled strengthen auto",
        "role (absent) docs strengthen auto",
        "role docs backend weaken password",
    ];
    assert_eq!(ledger(&repo), rows);
    // A user with no account has no name, and is known by their number.
    let id = |option| crate::support::Output::of(repo.program("id").arg(option), "");
    let (name, number) = (id("-un"), id("-u").stdout);
    let user = if name.code == 0 { name.stdout.trim().to_owned() } else { format!("unknown (uid {})", number.trim()) };
    assert_eq!(repo.rows("SELECT DISTINCT os_user FROM policy_changes"), [json!([user])]);
    assert_eq!(repo.read(".doberman/role.yaml.bak"), "role: docs\n");
    assert!(repo.says("role list").contains("\n* backend "));
    for (line, schema) in [("policy-history", "policy-history"), ("status", "status"), ("doctor", "doctor")] {
        assert_meets_schema(&format!("{schema}.v1.json"), &repo.cli(&format!("{line} --json")).json());
    }
}

#[test]
fn path_names_the_repository() {
    let repo = TestRepo::new();
    repo.write("other/file", "");
    repo.cli("mode strict --path other").ok();
    assert_eq!((repo.says("-p other mode"), repo.says("mode")), ("strict".to_owned(), "balanced (default)".to_owned()));
    assert_eq!(repo.cli("status --json -p other").json()["path"], "other");
}

#[test]
fn a_hand_edit_below_a_floor_is_held_until_it_passes_the_gate() {
    let repo = TestRepo::with_password();
    repo.cli("mode strict").ok();
    repo.write(POLICIES, "mode: light\nenforcement: off\n");
    insta::assert_snapshot!(repo.cli("mode"), @r"
    exit: 0
    stdout:
    strict
    stderr:
    warning: .doberman/policies.yaml turns enforcement down, but the ledger does not confirm it; enforcing
    warning: mode is held at strict: .doberman/policies.yaml asks for less, which was never approved
    ");
    assert_eq!(repo.says("enforcement"), "enforce");
    repo.cli("mode light").fails_with("not confirmed");
    repo.answering("mode light", YES).ok();
    assert_eq!(repo.says("mode"), "light");
    let origins = crate::support::rows(&repo.catalogue(), "SELECT origin FROM policy_observations");
    assert_eq!(origins, [json!(["change"]), json!(["observed"]), json!(["change"])]);
}

#[test]
fn a_timer_holds_only_as_approved_and_ends_by_itself() {
    as_its_user(|repo| {
        assert!(
            repo.answering("enforcement off --for 1d2h", YES).ok().stdout.starts_with("enforcement set to off until ")
        );
        let mut sandbox = doberman::for_tests::sandbox().unwrap();
        let states = [25, 27].map(|hours| {
            let time = doberman::for_tests::Stamp::now().plus(jiff::SignedDuration::from_hours(hours));
            let policy =
                doberman::for_tests::in_force(&mut sandbox, &repo.repository(), None, time).unwrap().resolved.policy;
            format!("{:?}", policy.enforcement)
        });
        assert_eq!(states, ["Enforcement::Off", "Enforcement::Enforce"]);

        repo.cli("enforcement off --for 10m").ok();
        repo.cli("enforcement off").fails_with("not confirmed");
        repo.write(POLICIES, repo.read(POLICIES).replace("enforcement_expires_at", "# "));
        assert_eq!(repo.says("enforcement"), "enforce");
    });
}

#[test]
fn a_file_reads_alike_however_it_was_saved() {
    let (repo, text) = (TestRepo::new(), "# é\nmode: strict\nitems:\n- id: é\n");
    let crlf = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let utf16 = |bytes: fn(u16) -> [u8; 2]| crlf.encode_utf16().flat_map(bytes).collect::<Vec<u8>>();
    let version = |bytes: Vec<u8>| {
        repo.write(POLICIES, bytes);
        repo.cli("status --json").json()["policy_version"].clone()
    };
    let clean = version(text.into());
    assert_eq!(
        [crlf.clone().into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)].map(version),
        [(); 3].map(|()| clean.clone())
    );
}

#[test]
fn a_damaged_file_is_named_and_never_overwritten() {
    let repo = TestRepo::with_password();
    repo.write(POLICIES, b"mode: light\n# caf\xe9\n");
    repo.write(".doberman/role.yaml", "role: docs\nblocked: {a: 1}\n");
    let before = repo.files();
    insta::assert_snapshot!(repo.cli("mode"), @r"
    exit: 0
    stdout:
    paranoid
    stderr:
    warning: .doberman/policies.yaml is damaged (line 2: the text is not UTF-8); acting as paranoid until it is repaired
    warning: .doberman/role.yaml is damaged (line 2: blocked must be a list of text); every path asks until it is repaired
    ");
    for line in
        ["mode paranoid", "mode light", "review --yes", "message-tone human", "enforcement enforce", "role set docs"]
    {
        repo.answering(line, YES).fails_with("is damaged (line 2");
        assert_eq!(repo.files(), before, "{line}");
    }
    assert_eq!(repo.cli("doctor --json").json()["critical_failures"], json!(["Host hooks", "Config"]));
}

#[test]
fn a_damaged_store_acts_as_paranoid_and_is_left_alone() {
    let repo = TestRepo::with_password();
    repo.answering("mode light", YES).ok();
    fs::write(repo.db_path(), "not a database, though long enough to look like one").unwrap();
    let shown = repo.cli("mode").ok();
    assert!(shown.stdout == "paranoid\n" && shown.stderr.contains("doberman.db: file is not a database"), "{shown}");
    repo.answering("mode light", YES).fails_with("the ledger is unreadable");
    repo.cli("policy-history").fails_with("not a database");
    assert_eq!(repo.cli("doctor --json").json()["critical_failures"], json!(["Host hooks", "Config", "Decision DB"]));
    assert!(repo.read(".doberman/doberman.db").starts_with("not a database"));
}

#[test]
fn a_catalogue_failure_never_blocks_a_save() {
    let repo = TestRepo::new();
    repo.write(".doberman/policies.db", "not a database, though long enough to look like one");
    assert!(repo.cli("mode strict").ok().stderr.contains("saved, but the version was not recorded"));
    assert_eq!(repo.says("mode"), "strict");
    repo.cli("policy-versions").fails_with("policies.db: file is not a database");
}

#[test]
fn without_the_ledger_only_a_strengthening_is_saved() {
    let repo = TestRepo::with_password();
    repo.cli("mode strict").ok();
    repo.db()
        .execute_batch("CREATE TRIGGER full BEFORE INSERT ON policy_changes BEGIN SELECT raise(FAIL, 'full'); END")
        .unwrap();
    repo.answering("mode light", YES).fails_with("a weakening is not saved unless the ledger records it");
    assert!(repo.read(POLICIES).starts_with("mode: strict"));
    assert!(repo.cli("mode paranoid").ok().stderr.contains("saved, but not on the ledger"));
    assert_eq!(repo.says("mode"), "paranoid");
}

#[cfg(unix)]
#[test]
fn a_save_never_follows_a_symlink() {
    let repo = TestRepo::new();
    repo.write("victim", "mode: light\n");
    let link = |name: &str| std::os::unix::fs::symlink("../victim", repo.root.join(".doberman").join(name)).unwrap();
    repo.cli("review --yes").ok();
    link("policies.yaml.doberman-new");
    repo.cli("mode strict").ok();
    fs::remove_file(repo.root.join(POLICIES)).unwrap();
    link("policies.yaml");
    repo.cli("mode paranoid").fails_with("is a symlink");
    assert_eq!(repo.read("victim"), "mode: light\n");
}

#[test]
fn the_teams_globs_stay_until_their_removal_is_accepted() {
    let repo = TestRepo::with_password();
    repo.write("doberman.policy.yaml", "blocked: [prod/**]\nsensitive: [infra/**]\n");
    repo.cli("policy-versions").ok();
    repo.write("doberman.policy.yaml", "sensitive: [prod/**]\n");
    insta::assert_snapshot!(repo.says("policy-file"), @r"
    doberman.policy.yaml: present
    Applied: 1 blocked, 2 sensitive glob(s).
    Pending: 2 glob(s) left the file, and apply until `doberman policy-file --accept`.
    ");
    repo.answering("policy-file --accept", YES).ok();
    assert_eq!(
        ledger(&repo),
        ["file:infra/** monitor (absent) weaken password", "file:prod/** enforce monitor weaken password"]
    );
    assert!(repo.says("policy-file").ends_with("Applied: 0 blocked, 1 sensitive glob(s)."));

    repo.write(".doberman/policy_file_pin.json", "{");
    repo.cli("policy-file --accept").fails_with("not confirmed");
    repo.write("doberman.policy.yaml", "blocked: 3\n");
    repo.answering("policy-file --accept", YES).fails_with("rejected (line 1: blocked must be a list)");
}

#[test]
fn stored_text_cannot_drive_the_terminal() {
    let repo = TestRepo::with_password();
    repo.write(POLICIES, "items: [{id: \"\\e[2J\"}]");
    repo.write(".doberman/role.yaml", "role: \"\\e[2J\"\nallowed: [\"\\e[2J\"]");
    for line in ["review", "status", "role list", "role set docs", "policy-history"] {
        let shown = repo.answering(line, YES).ok().to_string();
        assert!(shown.contains("\\u{1b}[2") && !shown.contains('\x1b'), "{line}: {shown}");
    }
}

#[test]
fn a_set_up_passes_the_same_gate_as_the_mode() {
    let repo = TestRepo::with_password();
    repo.cli("setup --yes --mode light").fails_with("not confirmed");
    assert!(!repo.root.join(".claude").exists());
    repo.cli("setup --yes --mode strict").ok();
    fs::remove_dir_all(repo.root.join(".doberman")).unwrap();
    repo.cli("setup --yes --mode balanced").fails_with("not confirmed");
    assert!(repo.says("setup --yes").starts_with("mode strict\n"));
    repo.answering("setup --yes --mode light", YES).ok();
    assert_eq!(ledger(&repo).last().unwrap(), "mode strict light weaken password");
}

#[test]
fn a_wider_role_file_enters_the_timeline_and_waits_for_the_gate() {
    let (repo, role) = (TestRepo::with_password(), ".doberman/role.yaml");
    repo.write(role, "allowed: [src/**]\nblocked: [keys]\n");
    assert_eq!(repo.pre(&write_call(&repo, "keys/a")), "deny");
    repo.write(role, "allowed: [src/**, keys/**]\n");
    assert_eq!(repo.verdict()["status"], "drift");
    assert!(repo.cli("role list").stderr.contains("asks for a wider one; `doberman role accept`"));
    assert_eq!(repo.pre(&write_call(&repo, "keys/a")), "deny");
    let timeline = repo.timeline();
    let shown = repo.cli(&format!("policy-versions --json --show {}", timeline[1])).json();
    assert_meets_schema("policy-versions.v1.json", &shown);
    assert_eq!(shown["snapshot"]["role"]["allowed"], json!(["src/**"]));
    assert_eq!(shown["snapshot"]["role_file"]["role"]["allowed"], json!(["src/**", "keys/**"]));

    repo.cli("role accept").fails_with("not confirmed");
    repo.answering("role accept", YES).ok();
    assert_eq!((repo.judged("touch keys/a"), repo.says("role accept")), ("PASS".into(), "nothing to accept".into()));
    let diff = repo.says(&format!("policy-versions --diff {} {}", timeline[0], repo.timeline()[2]));
    assert!(diff.contains("role.blocked:keys: listed -> (absent)  [approved via password]"), "{diff}");
    repo.assert_verifies();
}

#[test]
fn confirming_a_role_that_was_written_by_hand_pins_it() {
    let repo = TestRepo::new();
    repo.write(".doberman/role.yaml", "blocked: [keys]\n");
    assert_eq!(repo.says("role accept"), "nothing to accept");
    fs::remove_dir_all(repo.root.join(".doberman")).unwrap();
    assert!(repo.judged("touch keys/a").starts_with("BLOCK"));
}

/// A real repository, whose `main` blocks `prod`, and whose `side` also blocks `legal`.
fn with_branches() -> (TestRepo, impl Fn(&TestRepo, &str)) {
    let git = |repo: &TestRepo, line: &str| {
        let mut git = repo.program("git");
        Output::of(git.args(["-c", "user.name=t", "-c", "user.email=t@example.com"]).args(line.split(' ')), "").ok();
    };
    let repo = TestRepo::with_password();
    git(&repo, "init -b main");
    git(&repo, "commit --allow-empty -m first");
    git(&repo, "branch old");
    for (globs, next) in [("prod", "switch -c side"), ("prod, legal", "status")] {
        repo.write("doberman.policy.yaml", format!("blocked: [{globs}]\n"));
        ["add doberman.policy.yaml", "commit -m team", next].into_iter().for_each(|line| git(&repo, line));
    }
    (repo, git)
}

#[test]
fn a_branchs_own_globs_stay_with_it_and_the_main_lines_hold_everywhere() {
    let (repo, git) = with_branches();
    let verdicts = || ["prod/a", "legal/a"].map(|path| repo.pre(&write_call(&repo, path)));
    assert_eq!(verdicts(), ["deny", "deny"]);
    git(&repo, "switch old");
    assert_eq!(verdicts(), ["deny", "pass"]);
    assert_eq!(ledger(&repo), ["file:legal enforce (absent) weaken logged"]);
    assert!(repo.hook("pre", &write_call(&repo, "prod/a")).stdout.contains("`doberman policy-file --accept`"));
    git(&repo, "switch side");
    git(&repo, "checkout main -- doberman.policy.yaml");
    assert_eq!(verdicts(), ["deny", "deny"]);
    repo.answering("policy-file --accept", YES).ok();
    assert_eq!(verdicts(), ["deny", "pass"]);
    repo.assert_verifies();
}

#[test]
fn a_linked_worktrees_own_file_tightens_it_alone() {
    let (mut repo, git) = with_branches();
    ["switch main", "worktree add ../side side", "worktree add ../old old"]
        .into_iter()
        .for_each(|line| git(&repo, line));
    for (folder, legal) in [("side", "deny"), ("old", "pass"), ("repo", "pass"), ("side", "deny")] {
        repo.root.set_file_name(folder);
        let verdict = |path| repo.pre(&with(write_call(&repo, path), json!({ "session_id": folder })));
        assert_eq!(["prod/a", "legal/a"].map(verdict), ["deny", legal], "{folder}");
    }
    fs::remove_file(repo.root.join("doberman.policy.yaml")).unwrap();
    assert!(repo.judged("touch legal/a").starts_with("BLOCK"));
    repo.assert_verifies();
}

#[test]
fn a_team_file_that_is_damaged_when_first_seen_asks_for_every_path() {
    let repo = TestRepo::new();
    repo.write("doberman.policy.yaml", "blocked:\n- *.pem\n");
    assert!(repo.judged("touch a").starts_with("AUTH policy_source_sensitive The team's policy file is damaged"));
    assert_eq!(repo.pre(&write_call(&repo, "a")), "ask");
    repo.write("doberman.policy.yaml", "blocked:\n- '*.pem'\n");
    assert_eq!(repo.pre(&write_call(&repo, "a")), "pass");
}
