//! `policy test`, as CI runs it: with no home, no state and no git.

use std::fs;

use crate::support::{Output, TestRepo, assert_meets_schema};

const TEAM: &str = "doberman.policy.yaml";
const MAIN: &str = "version: 1
mode: strict
blocked: [prod/**]
rules:
  - id: no-apply
    run: terraform apply
    verdict: block
    catches: [sudo terraform apply, 'mcp__terraform__apply {\"dir\": \"a\"}']
    leaves: [terraform plan, 'Write {\"file_path\": \"a.md\", \"content\": \"terraform apply\"}']
  - {id: notes, path: ~/notes/**, verdict: ask, catches: cat ~/notes/a}
";

fn with_main(text: &str) -> TestRepo {
    let repo = TestRepo::without_key();
    repo.write(TEAM, text);
    repo.commit_in(&repo.root);
    repo
}

fn in_ci(repo: &TestRepo, args: &str) -> Output {
    let before = repo.files();
    let mut command = repo.command(&["policy", "test"]);
    let output = Output::of(command.args(args.split_whitespace()).env_clear().env("HOME", "/"), "");
    assert!(repo.files() == before, "it wrote something");
    output
}

#[test]
fn a_change_that_only_tightens_passes() {
    let repo = with_main(MAIN);
    repo.write(TEAM, MAIN.replace("strict", "paranoid").replace("verdict: ask", "verdict: block, why: Private."));
    let told = in_ci(&repo, "--against main").ok().stdout;
    insta::assert_snapshot!(told.split_once(" (pl1:").unwrap().0, @r"
    stronger mode: strict -> paranoid
    stronger rule:notes: ask (path ~/notes/**) -> block (path ~/notes/**)
    ok: doberman.policy.yaml is sound, its 5 example(s) hold, and nothing is weaker than in main
    ");
    let report = in_ci(&repo, "--json").ok().json();
    assert_meets_schema("policy-test.v1.json", &report);
    assert_eq!(report["digest"], repo.cli("status --json").json()["layers"][0]["digest"]);
}

#[test]
fn each_loosening_fails() {
    let repo = with_main(MAIN);
    for (text, told) in [
        (MAIN.replace("strict", "balanced"), "weaker   mode: strict -> balanced"),
        (MAIN.replace("blocked", "sensitive"), "weaker   file:prod/**: enforce -> monitor"),
        (MAIN.replace("verdict: block", "verdict: ask"), "weaker   rule:no-apply: block"),
        (format!("{MAIN}allow: [{{rule: no-apply, run: terraform apply -target=a}}]"), "weaker   allow:"),
    ] {
        repo.write(TEAM, text);
        let output = in_ci(&repo, "--against HEAD");
        assert!(output.code == 1 && output.stdout.starts_with(told), "{output}");
        in_ci(&repo, "").ok();
    }
    fs::remove_file(repo.root.join(TEAM)).unwrap();
    assert!(in_ci(&repo, "--against main").stdout.ends_with("failed: 4 setting(s) are weaker than in main\n"));
    in_ci(&repo, "").fails_with("there is no doberman.policy.yaml");
}

#[test]
fn every_mistake_is_listed_with_its_line() {
    let repo = with_main(MAIN);
    let mistakes = "  - {id: a, run: x, verdict: deny}\nallow:\n  - {rule: no-such, run: x}\n  - {rule: guard-state, run: x}\nowner: us\n";
    repo.write(TEAM, MAIN.replace("prod/**", "kubectl delete") + mistakes);
    insta::assert_snapshot!(in_ci(&repo, "--against main"), @r"
    exit: 1
    stdout:
    error    doberman.policy.yaml: line 11: verdict must be ask or block; what is to pass goes under `allow`
    error    doberman.policy.yaml: line 15: `owner` is no key here; the keys are version, mode, role, blocked, sensitive, rules, allow, allowances
    error    doberman.policy.yaml: line 13: no rule has this id; write another layer's as in `team:no-apply`
    error    doberman.policy.yaml: line 14: this rule protects Doberman, and cannot be allowed
    error    a glob in doberman.policy.yaml matches no file, as it is a command; list it under `rules`, as in `{id: no-apply, run: terraform apply, verdict: block}` (line 3)
    failed: 5 error(s)
    ");
    repo.write(TEAM, MAIN.replace("run: terraform apply", "run: terraform plan"));
    insta::assert_snapshot!(in_ci(&repo, ""), @r#"
    exit: 1
    stdout:
    error    doberman.policy.yaml: line 8: rule no-apply does not catch this example: sudo terraform apply
    error    doberman.policy.yaml: line 8: rule no-apply does not catch this example: mcp__terraform__apply {"dir": "a"}
    error    doberman.policy.yaml: line 9: rule no-apply catches an example that it should leave: terraform plan
    failed: 3 error(s)
    "#);
}

#[test]
fn any_file_is_compared_with_itself_in_the_revision() {
    let repo = with_main("rules: [");
    repo.write("fleet/policy.yaml", MAIN);
    in_ci(&repo, "fleet/policy.yaml --against main").ok();
    repo.commit_in(&repo.root);
    repo.write("fleet/policy.yaml", "version: 1");
    assert_eq!(in_ci(&repo, "fleet/policy.yaml --against main").code, 1);
    in_ci(&repo, "fleet/policy.yaml --against main~1").ok();
    in_ci(&repo, "fleet/polcy.yaml --against main").fails_with("there is no fleet/polcy.yaml");
    in_ci(&repo, "--against origin/main").fails_with("git has no revision origin/main");

    repo.write(TEAM, MAIN);
    assert!(in_ci(&repo, "--against main").ok().stderr.contains("the file is damaged in main"));
}

#[test]
fn a_rule_holds_in_the_projects_own_scripts() {
    let repo = TestRepo::without_key();
    repo.write("Makefile", "ship:\n\t./go.sh apply\nplan:\n\t./go.sh plan\n");
    repo.write("go.sh", "#!/bin/sh\ncd infra && terraform \"$1\"\n");
    repo.write("package.json", r#"{"scripts": {"ship": "make ship"}}"#);
    let examples = "catches: [make ship, npm run ship, sh go.sh apply], leaves: [make plan, cat go.sh]";
    repo.write(TEAM, format!("rules: [{{id: a, run: terraform apply, verdict: block, {examples}}}]"));
    in_ci(&repo, "").ok();
}
