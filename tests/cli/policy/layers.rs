//! The organisation's, the user's and the team's files, through the real binary. No sample command is run.

use std::fs;
use std::path::PathBuf;

use serde_json::json;

use crate::history::claude_shell;
use crate::live::shell;
use crate::policy_support::YES;
use crate::support::{Output, TestRepo, assert_meets_schema, write};

const TEAM: &str = "doberman.policy.yaml";
const NO_APPLY: &str = "version: 1\nrules:\n  - {id: no-apply, run: terraform apply, verdict: block, why: Use CI.}\n";

fn managed(repo: &TestRepo, line: &str, stdin: &str) -> Output {
    Output::of(&mut repo.administered(&Vec::from_iter(line.split(' '))), stdin)
}

fn managed_hook(repo: &TestRepo, command: &str) -> String {
    managed(repo, "hook pre", &shell(repo, command).to_string()).permission()
}

/// After hooks have pinned the policy, and then kept it.
fn cache_of(repo: &TestRepo) -> PathBuf {
    for _ in 0..3 {
        repo.pre(&shell(repo, "ls"));
    }
    fs::read_dir(repo.user_file("resolved")).unwrap().next().unwrap().unwrap().path()
}

#[test]
fn status_and_check_name_the_layer_behind_each_setting_and_verdict() {
    if !TestRepo::can_be_administered() {
        return;
    }
    let repo = TestRepo::new();
    let before = managed(&repo, "policy-versions --json", "").json()[0]["version"].as_str().unwrap().to_owned();
    repo.administer(NO_APPLY);
    write(&repo.user_file("policy.yaml"), "mode: strict");
    repo.write(TEAM, "role: backend\nblocked: [prod/**]");

    let status = managed(&repo, "status --json", "").json();
    assert_meets_schema("status.v1.json", &status);
    assert_eq!(status["set_by"], json!({ "mode": "user", "role": "team", "prefs": "user", "enforcement": null }));
    assert_eq!(
        (&status["layers"][0]["path"], &status["layers"][0]["rules"]),
        (&json!("/etc/doberman/policy.yaml"), &json!(["no-apply"]))
    );
    let text = managed(&repo, "status", "").stdout;
    for line in [
        "Mode:           strict  [user]",
        "Role:           backend  [team]",
        "organisation    /etc/doberman/policy.yaml  pl1:",
    ] {
        assert!(text.contains(line), "{text}");
    }
    assert!(managed(&repo, "role list", "").stdout.contains("\n* backend (team) "));
    let text = managed(&repo, "check -", "terraform apply").stdout;
    assert!(
        text.starts_with("BLOCK") && text.contains("Use CI.") && text.contains("layer:     organisation"),
        "{text}"
    );
    assert!(text.ends_with("(strict, set by the user)\n"), "{text}");
    let checked = managed(&repo, "check - --json", "cat prod/a").json();
    assert_eq!((&checked["reasons"][0]["layer"], &checked["mode_layer"]), (&json!("team"), &json!("user")));

    managed(&repo, "policy-versions", "").ok();
    let after = status["policy_version"].as_str().unwrap();
    assert_meets_schema(
        "policy-versions.v1.json",
        &managed(&repo, &format!("policy-versions --show {after} --json"), "").json(),
    );
    let diff = managed(&repo, &format!("policy-versions --diff {before} {after}"), "").stdout;
    for line in [
        "neutral  layer:organisation: (absent) -> pl1:",
        "stronger organisation.rule:no-apply: (absent) -> block (run terraform apply)",
        "stronger user.mode: (absent) -> strict",
    ] {
        assert!(diff.contains(line), "{diff}");
    }
    managed(&repo, "policy-versions --verify", "").ok();
}

#[test]
fn nothing_of_the_users_lowers_or_moves_the_organisations_policy() {
    if !TestRepo::can_be_administered() {
        return;
    }
    let repo = TestRepo::with_password();
    managed(&repo, "enforcement off", YES).ok();
    repo.administer(format!("{NO_APPLY}mode: strict\n"));
    for line in ["mode light", "enforcement monitor", "prefs blast_radius 0", "setup --yes --global --mode light"] {
        managed(&repo, line, YES).fails_with("the organisation's policy holds");
    }
    assert!(managed(&repo, "policy-history", "").stdout.contains("mode: strict -> light  [DENIED via denied]"));

    let loose =
        "mode: light\nallow: [{rule: no-apply, run: terraform apply}, {rule: 'organisation:no-apply', run: terraform}]";
    write(&repo.user_file("policy.yaml"), loose);
    repo.write(TEAM, loose);
    managed(&repo, "policy-file --accept", YES).ok();
    managed(&repo, "policy-file --user --accept", YES).ok();
    let status = managed(&repo, "status --json", "").json();
    assert_eq!((&status["mode"], &status["enforcement"]), (&json!("strict"), &json!("enforce")));
    assert_eq!(managed_hook(&repo, "terraform apply"), "deny");

    let mut elsewhere = repo.administered(&["check", "terraform apply"]);
    elsewhere.envs(["HOME", "XDG_CONFIG_HOME", "XDG_CONFIG_DIRS"].map(|name| (name, repo.home.join("other"))));
    assert!(Output::of(&mut elsewhere, "").stdout.starts_with("BLOCK"));
}

#[cfg(unix)]
#[test]
fn the_organisations_policy_ends_only_when_an_administrator_says_so() {
    if !TestRepo::can_be_administered() {
        return;
    }
    let repo = TestRepo::new();
    let file = repo.organisation_file();
    let open_to_all = || {
        repo.administer("version: 1");
        fs::set_permissions(&file, std::os::unix::fs::PermissionsExt::from_mode(0o666)).unwrap();
    };
    let mishaps: [(&dyn Fn(), &str); 4] = [
        (&|| fs::remove_file(&file).unwrap(), "is missing"),
        (&|| repo.administer(""), "only `version: 1`"),
        (
            &|| repo.administer(NO_APPLY.replace("rules", "rulez")),
            "/etc/doberman/policy.yaml is rejected (line 2: `rulez`",
        ),
        (&open_to_all, "must belong to an administrator"),
    ];
    for (mishap, told) in mishaps {
        repo.administer(NO_APPLY);
        assert_eq!(managed_hook(&repo, "ls"), "pass");
        mishap();
        managed(&repo, "hook pre", &shell(&repo, "ls").to_string()).ok();
        assert_eq!(managed_hook(&repo, "terraform apply"), "deny", "{told}");
        let warning = managed(&repo, "status", "").stderr;
        assert!(warning.contains(told), "{warning}");
    }
    repo.administer("version: 1");
    assert_ne!(managed_hook(&repo, "terraform apply"), "deny");
}

#[test]
fn the_users_policy_holds_in_every_repository_and_loosens_once_for_all() {
    let repo = TestRepo::with_password();
    let elsewhere = repo.home.with_file_name("other");
    fs::create_dir_all(elsewhere.join(".git")).unwrap();
    let mode_elsewhere = || repo.run(&["mode", "--path", elsewhere.to_str().unwrap()]).ok().stdout;

    assert!(repo.says("setup --yes --global --host claude --mode strict").starts_with("mode strict, in "));
    assert_eq!(fs::read_to_string(repo.user_file("policy.yaml")).unwrap(), "version: 1\nmode: strict\n");
    assert_eq!(mode_elsewhere(), "strict\n");
    write(&repo.user_file("policy.yaml"), "mode: light");
    assert_eq!(mode_elsewhere(), "strict\n");
    repo.cli("mode balanced").fails_with("the user's policy holds mode at strict");
    repo.answering("policy-file --user --accept", "y\nwrong\n").fails_with("denied");
    assert_eq!(mode_elsewhere(), "strict\n");
    repo.answering("policy-file --user --accept", YES).ok();
    assert_eq!([mode_elsewhere().trim(), &repo.says("mode")], ["light", "light"]);

    let pins = fs::read_to_string(repo.user_file("policy.pins")).unwrap();
    write(&repo.user_file("policy.pins"), pins.replacen('{', "{ ", 1));
    assert_eq!(mode_elsewhere(), "balanced (default)\n");
}

#[test]
fn setting_up_under_a_layer_copies_nothing_of_it() {
    let (set_up, bare) = (TestRepo::new(), TestRepo::without_key());
    for repo in [&set_up, &bare] {
        repo.write(TEAM, "mode: strict\nrole: docs");
    }
    set_up.says("setup --yes --host claude");
    let [one, other] = [&set_up, &bare].map(|repo| repo.cli("status --json").json()["policy_version"].clone());
    assert_eq!(one, other);
}

#[test]
fn a_pull_tightens_at_once_and_loosens_through_the_gate() {
    let repo = TestRepo::with_password();
    repo.write(TEAM, NO_APPLY);
    assert_eq!(repo.pre(&shell(&repo, "terraform apply")), "deny");
    repo.write(TEAM, "version: 1\nmode: light\n");
    assert_eq!((&*repo.pre(&shell(&repo, "terraform apply")), &*repo.says("mode")), ("deny", "balanced (default)"));
    insta::assert_snapshot!(repo.says("policy-file"), @r"
    doberman.policy.yaml: present
    Applied: 0 blocked, 0 sensitive glob(s).
    Also applied: 1 rule(s).
    Pending: 2 change(s) that loosen wait for `doberman policy-file --accept`.
      team.mode: (absent) -> light
      team.rule:no-apply: block (run terraform apply) -> (absent)
    ");
    repo.answering("policy-file --accept", YES).ok();
    assert_eq!((&*repo.pre(&shell(&repo, "terraform apply")), &*repo.says("mode")), ("pass", "light"));
    repo.assert_verifies();
}

#[test]
fn a_teams_allowance_waits_for_the_gate_and_ends_with_its_line() {
    let repo = TestRepo::with_password();
    let rule = "rules: [{id: no-ls, run: ls, verdict: block}]\n";
    let verdicts = || ["ls docs", "ls src"].map(|command| repo.pre(&shell(&repo, command)));
    repo.write(TEAM, format!("{rule}allow: [{{rule: no-ls, run: ls docs}}]"));
    assert_eq!(verdicts(), ["deny", "deny"]);
    repo.answering("policy-file --accept", YES).ok();
    assert_eq!(verdicts(), ["pass", "deny"]);
    repo.write(TEAM, rule);
    assert_eq!(verdicts(), ["deny", "deny"]);
}

#[test]
fn a_kept_policy_serves_only_the_very_sources_that_it_was_made_from() {
    let repo = TestRepo::new();
    repo.write(TEAM, NO_APPLY.replace("apply,", "appli,"));
    let cache = cache_of(&repo);
    let (stale, modified) = (fs::read(&cache).unwrap(), || fs::metadata(&cache).unwrap().modified().unwrap());
    let kept_at = modified();
    assert_eq!(repo.pre(&shell(&repo, "terraform appli")), "deny");
    assert_eq!(modified(), kept_at, "a hit writes nothing");

    // The same size and time, so only the content tells.
    let edited_at = fs::metadata(repo.root.join(TEAM)).unwrap().modified().unwrap();
    repo.write(TEAM, NO_APPLY);
    fs::File::options().write(true).open(repo.root.join(TEAM)).unwrap().set_modified(edited_at).unwrap();
    assert_eq!(repo.pre(&shell(&repo, "terraform apply")), "deny");

    let fresh = fs::read(cache_of(&repo)).unwrap();
    let mut edited = fresh.clone();
    memchr::memmem::find_iter(&fresh, b"terraform").for_each(|place| edited[place] = b'x');
    assert!(fresh != stale && fresh != edited);
    for bytes in [stale, edited, fresh[..40].to_vec(), Vec::new()] {
        write(&cache, bytes);
        assert_eq!(repo.pre(&shell(&repo, "terraform apply")), "deny");
        assert_eq!(fs::read(&cache).unwrap(), fresh);
    }
}

#[test]
fn a_kept_policy_ends_with_its_timer() {
    let repo = TestRepo::with_password();
    repo.write(TEAM, NO_APPLY);
    let started = std::time::Instant::now();
    repo.answering("enforcement off --for 5s", YES).ok();
    cache_of(&repo);
    std::thread::sleep(std::time::Duration::from_secs(6).saturating_sub(started.elapsed()));
    while repo.says("enforcement") != "enforce" {
        std::thread::sleep(std::time::Duration::from_millis(200));
    }
    repo.pre(&shell(&repo, "ls"));
    let newest = repo.rows("SELECT policy_version FROM decisions ORDER BY id DESC LIMIT 1");
    assert_eq!(newest[0][0], repo.cli("status --json").json()["policy_version"]);
}

#[test]
fn a_running_proxy_follows_the_users_file() {
    crate::policy_support::as_its_user(|repo| {
        let mut guard = doberman::Guard::resident(repo.repository()).unwrap();
        let call =
            doberman::Call::new("run_command", json!({ "command": "ls" }).as_object().unwrap().clone(), &repo.root);
        let mut runs = |id| guard.decide(doberman::Request::new(&call, "s", id)).unwrap().next == doberman::Next::Run;
        assert!(runs("1") && runs("2") && runs("3"));
        write(&repo.user_file("policy.yaml"), "rules: [{id: a, run: ls, verdict: block}]");
        assert!(!runs("4"));
    });
}

#[test]
fn replay_tries_a_file_in_place_of_the_teams() {
    let repo = TestRepo::new();
    repo.write(TEAM, "rules: [{id: no-make, run: make, verdict: block}]");
    repo.says("policy-versions");
    let calls = ["terraform apply", "env terraform apply", "make"];
    repo.write("session.jsonl", calls.map(|command| claude_shell(&repo.root, command, command)).concat());
    repo.write("next.yaml", NO_APPLY);
    let before = repo.files();
    let lines = repo.says("replay session.jsonl --policy next.yaml --each");
    let is_blocked = Vec::from_iter(lines.lines().map(|line| line.contains("BLOCK")));
    assert_eq!(is_blocked, [true, true, false], "{lines}");
    assert!(repo.files() == before);
    repo.write("next.yaml", "rulez: []");
    repo.cli("replay session.jsonl --policy next.yaml").fails_with("next.yaml: line 1: `rulez`");
}
