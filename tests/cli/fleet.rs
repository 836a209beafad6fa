//! Questions about the exports of many homes and repositories. Every command here is text to judge; none is ever run.

use std::fs;

use doberman::for_tests::Stamp;
use serde_json::{Value, json};

use crate::audit::export;
use crate::live::{shell, with, write_call};
use crate::policy_support::YES;
use crate::support::{TestRepo, assert_meets_schema, write};

pub const POLICY: &str =
    "version: 1\nmode: strict\nrules:\n  - {id: no-apply, run: terraform apply, verdict: block, why: Use CI.}\n";

/// An auditor's folder, after [`POLICY`] was rolled out to three machines with two repositories each.
pub struct Fleet {
    pub auditor: TestRepo,
    pub files: Vec<String>,
    /// When the rollout was due.
    pub due: Stamp,
}

impl Fleet {
    /// `laptop-2` gets it late, after a call in `api`, and before any in `web`.
    pub fn rolled_out() -> Self {
        let mut homes = [(); 3].map(|()| TestRepo::with_password());
        let mut in_each = |visit: &mut dyn FnMut(&TestRepo, &str, &str)| {
            for (home, machine) in homes.iter_mut().zip(["laptop-1", "laptop-2", "ci"]) {
                for name in ["api", "web"] {
                    home.root.set_file_name(name);
                    fs::create_dir_all(home.root.join(".git")).unwrap();
                    visit(home, name, machine);
                }
            }
        };
        in_each(&mut |repo, name, machine| {
            repo.says(&format!("audit label --repository {name} --machine {machine}"));
            if machine != "laptop-2" {
                write(&repo.user_file("policy.yaml"), POLICY);
            }
            repo.says("policy-versions");
        });
        let (auditor, due, mut files) = (TestRepo::without_key(), Stamp::now(), Vec::new());
        auditor.write("policy.yaml", POLICY);
        in_each(&mut |repo, name, machine| {
            let answer = repo.pre(&with(shell(repo, "terraform apply"), json!({ "session_id": name })));
            assert_eq!(answer == "deny", (name, machine) != ("api", "laptop-2"));
            write(&repo.user_file("policy.yaml"), POLICY);
            files.push(format!("{machine}-{name}.jsonl"));
            auditor.write(files.last().unwrap(), export(repo));
        });
        Self { auditor, files, due }
    }
}

/// How the answer ends, if the policy is required from when it was due.
pub const LAGGARD: &str = "6 of 6 export(s) verified, of 6 checkout(s)
the required policy did not hold in \"api\" on \"laptop-2\"
the required policy did not hold in \"web\" on \"laptop-2\"
";

fn query(repo: &TestRepo, arguments: &str) -> (i32, Value) {
    let output = repo.cli(&format!("audit query --json {arguments}"));
    assert_meets_schema("audit-query.v1.json", &output.json());
    (output.code, output.json())
}

fn gap_kinds(answer: &Value) -> Vec<&str> {
    answer["checkouts"][0]["gaps"].as_array().unwrap().iter().map(|gap| gap["kind"].as_str().unwrap()).collect()
}

#[test]
fn the_auditor_finds_the_one_machine_that_lagged_and_writes_nothing() {
    let fleet = Fleet::rolled_out();
    let (auditor, before) = (&fleet.auditor, fleet.auditor.files());
    let asked = format!("{} --from {} --require policy.yaml", fleet.files.join(" "), fleet.due);
    let told = auditor.cli(&format!("audit query {asked}"));
    assert!(told.code == 1 && told.stdout.ends_with(LAGGARD), "{told}");
    assert!(told.stdout.contains("FALLS SHORT: mode is balanced, not strict; rule no-apply is missing"), "{told}");
    let (_, answer) = query(auditor, &asked);
    for checkout in answer["checkouts"].as_array().unwrap() {
        assert_eq!(checkout["verdicts"], json!({ "recomputed": 1, "of_other_engines": 0, "without_evidence": 0 }));
    }
    let others = asked.replace("laptop-2-api.jsonl laptop-2-web.jsonl ", "");
    let version = answer["checkouts"][0]["timeline"][0]["version"].as_str().unwrap();
    let layer = format!("pl1:{}", &auditor.read("ci-web.jsonl").split_once("pl1:").unwrap().1[..64]);
    for required in ["policy.yaml", version, &version[4..12], &layer] {
        let codes = [&others, &asked].map(|line| query(auditor, &line.replace("policy.yaml", required)).0);
        assert_eq!(codes, [0, 1], "{required}");
    }
    assert_eq!(auditor.files(), before);

    assert_eq!(auditor.says(&format!("report --out fleet.html {asked}")), "Wrote fleet.html");
    let page = auditor.read("fleet.html");
    assert!(page.contains("The required policy did not hold") && page.contains("rule no-apply is missing"));
    assert_eq!(
        [">did not hold<", ">held<", " falls short</title>"].map(|words| page.matches(words).count()),
        [2, 4, 2]
    );
    assert_eq!(auditor.cli(&format!("report --out {asked}")).code, 2, "it would replace an export");
}

#[test]
fn labels_give_nothing_away_until_they_are_chosen_and_are_signed() {
    let repo = TestRepo::new();
    repo.pre(&shell(&repo, "ls"));
    let text = export(&repo);
    let header: Value = serde_json::from_str(text.lines().next().unwrap()).unwrap();
    let [repository, machine] = ["repository", "machine"].map(|name| header["export"][name].as_str().unwrap());
    assert_eq!(repo.says("audit label"), format!("repository: {repository}\nmachine: {machine}"));
    assert!(repository.len() == "repository-0123abcd".len() && machine.len() == "machine-0123abcd".len());
    assert!(!text.contains(repo.home.parent().unwrap().file_name().unwrap().to_str().unwrap()));
    assert!(!TestRepo::without_key().says("audit label").contains(machine));

    repo.run(&["audit", "label", "--repository", "Büro web", "--machine", "ci-3"]).ok();
    for wrong in ["", " web", "a\nb", &"a".repeat(101)] {
        assert_eq!(repo.run(&["audit", "label", "--repository", "api", "--machine", wrong]).code, 2);
    }
    fs::remove_dir_all(repo.root.join(".doberman")).unwrap();
    repo.write("forged.jsonl", export(&repo).replacen("ci-3", "ci-4", 1));
    let verified = repo.cli("audit verify export.jsonl --json").ok().json();
    assert_eq!([&verified["repository"], &verified["machine"]], ["Büro web", "ci-3"]);
    assert!(repo.cli("audit verify forged.jsonl").stdout.contains("not the ones that were signed"));
}

#[test]
fn the_gaps_of_daily_life_are_never_taken_for_compliance() {
    type Event = fn(&TestRepo);
    let events: [(&str, Event); 4] = [
        ("pruned", |repo| drop(repo.answering("decision-log-prune --max-rows 0", YES).ok())),
        ("restored", |repo| fs::remove_dir_all(repo.root.join(".doberman")).unwrap()),
        ("hookless", |repo| drop(repo.answering("uninstall-hooks", YES).ok())),
        ("unvouched", |repo| drop(repo.answering("audit reseal", YES).ok())),
    ];
    for (kind, happen) in events {
        let repo = TestRepo::with_password();
        repo.says("install-hooks --host claude");
        repo.ran(&write_call(&repo, "src/a.ts"));
        let asked = format!("export.jsonl --require {}", repo.timeline().pop().unwrap());
        export(&repo);
        assert_eq!(query(&repo, &asked).0, 0, "{kind}");
        happen(&repo);
        export(&repo);
        let (code, answer) = query(&repo, &asked);
        assert_eq!((code, &answer["required"], gap_kinds(&answer)), (1, &json!("unproven"), vec![kind]));
        assert_eq!(query(&repo, "export.jsonl").0, 0, "nothing was required");
    }
}

#[test]
fn exports_are_taken_in_any_order_and_name_who_weakened_what() {
    let repo = TestRepo::with_password();
    repo.says("mode strict");
    repo.pre(&shell(&repo, "ls"));
    repo.write("may.jsonl", export(&repo));
    repo.answering("mode light", YES).ok();
    repo.pre(&shell(&repo, "ls"));
    repo.write("june.jsonl", export(&repo));
    let (code, answer) = query(&repo, &format!("june.jsonl may.jsonl --key {}", repo.says("audit key")));
    let [checkout] = answer["checkouts"].as_array().unwrap().as_slice() else { panic!("{answer}") };
    assert_eq!((code, &checkout["exports"]), (0, &json!(["may.jsonl", "june.jsonl"])));
    assert_eq!(checkout["verdicts"]["recomputed"], 2);
    let [weakening] = checkout["weakenings"].as_array().unwrap().as_slice() else { panic!("{answer}") };
    assert_eq!(
        [&weakening["setting"], &weakening["after"], &weakening["attempt"]["method"]],
        ["mode", "light", "password"]
    );

    repo.cli("audit query may.jsonl missing.jsonl").fails_with("could not read missing.jsonl");
    repo.cli("audit query may.jsonl --require missing.yaml").fails_with("could not read missing.yaml");
    repo.write("typo.yaml", "version: 1\nmood: strict\n");
    assert!(repo.cli("audit query may.jsonl --require typo.yaml").stderr.contains("line 2"));
    for wrong in
        ["--require typo.yaml", "--from March", "--from 2030-01-02 --to 2030-01-01", "--require abc", "--key 12"]
    {
        assert_eq!(repo.cli(&format!("audit query may.jsonl {wrong}")).code, 2, "{wrong}");
    }
}

#[test]
fn an_allowance_is_told_with_what_it_allows_and_its_use_cannot_be_hidden() {
    let repo = TestRepo::with_password();
    repo.answering("allow --rule kill-process --run killall", YES).ok();
    (0..2).for_each(|_| assert_eq!(repo.pre(&shell(&repo, "killall node")), "pass"));
    export(&repo);
    let id = repo.cli("allow --json").json()[0]["id"].as_str().unwrap().to_owned();
    let told = repo.says("audit query export.jsonl");
    let used = format!("2 call(s) by {id} (the repository's exception to kill-process, for run killall)");
    assert!(told.contains(&used) && told.contains(&format!("allow:{id}: (absent) -> ")), "{told}");

    repo.db().execute_batch("UPDATE decisions SET allowances_json = NULL").unwrap();
    repo.answering("audit reseal", YES).ok();
    export(&repo);
    assert_eq!(query(&repo, "export.jsonl").1["status"], "mismatch");
}

#[test]
fn no_reseal_makes_an_edited_verdict_true_for_an_auditor() {
    let repo = TestRepo::with_password();
    assert_eq!(repo.pre(&shell(&repo, "rm -rf ~")), "deny");
    export(&repo);
    assert!(repo.says("audit verify export.jsonl").ends_with("\nrecomputed 1 verdict(s) from their evidence"));
    repo.db().execute_batch("UPDATE decisions SET final_verdict = 'PASS'").unwrap();
    repo.answering("audit reseal", YES).ok();
    let forged = "the verdict of row 1 does not follow from its evidence";
    assert!(repo.assert_verifies().stderr.contains(forged));
    export(&repo);
    let verified = repo.cli("audit verify export.jsonl");
    assert!(verified.code == 1 && verified.stdout.contains(forged), "{verified}");
}

#[test]
fn a_log_of_many_chunks_reads_alike_on_any_number_of_threads() {
    crate::policy_support::as_its_user(|repo| {
        repo.ran(&write_call(repo, "src/a.ts"));
        let columns =
            "ts, action_id, risk, final_verdict, reason_codes_json, policy_version, evidence, feature_keys_json";
        repo.log(|db, sandbox, anchor, _| {
            (0..11).try_for_each(|_| {
                db.execute_batch(&format!("INSERT INTO decisions ({columns}) SELECT {columns} FROM decisions"))
            })?;
            doberman::for_tests::decisions::seal(db, sandbox, anchor, 2)
        });
        let text = export(repo);
        assert!(text.len() > 1 << 20);
        repo.write(
            "edited.jsonl",
            text.replace(r#""id":1500,"#, r#""id":1501,"#)
                .replace(r#""seq":900,"kind":"sealed""#, r#""seq":900,"kind":"adopted""#),
        );
        for threads in ["1", "3"] {
            let verify = |file| {
                crate::support::Output::of(
                    repo.command(&["audit", "verify", file]).env("DOBERMAN_THREADS", threads),
                    "",
                )
            };
            assert!(verify("export.jsonl").ok().stdout.contains("recomputed 2048 verdict(s)"));
            let told = "mismatch: decisions: link 900 does not follow from the link before it\n\
                        mismatch: decisions: row 1500 was changed after it was sealed\n";
            assert_eq!(verify("edited.jsonl").stdout, told);
        }
    });
}
