//! `doberman report`. Every command here is text to judge; none is ever run.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::{env, fs};

use serde_json::json;
use sha2::{Digest, Sha256};

use crate::live::{shell, write_call};
use crate::policy_support::YES;
use crate::support::{Output, TestRepo, skip};

/// Every element that the templates use.
const ELEMENTS: &str = "a article b bdi body circle code dd del div dl dt footer g h1 h2 h3 h4 head header html ins li \
    line main meta ol p path pattern q rect section small span strong style svg text title tspan ul";

fn report(repo: &TestRepo) -> String {
    assert_eq!(repo.says("report --out report.html"), "Wrote report.html");
    repo.read("report.html")
}

/// Looks in the text between the tags, with single spaces.
#[track_caller]
fn assert_says(page: &str, phrases: &[&str]) {
    let pieces = page.split_once("<body>").unwrap().1.split(['<', '>']).step_by(2);
    let text = pieces.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ");
    for phrase in phrases {
        assert!(text.contains(phrase), "no {phrase:?} in {text}");
    }
}

fn traces(role: &str, count: usize) -> String {
    let row = json!({
        "verdict": "PASS", "agent_role": role, "action_type": "shell_exec", "tool_name": "run_command", "target": "npm test",
    });
    format!("{row}\n").repeat(count)
}

/// Two versions, with a pass and an ask under the first and a block under the second.
fn guarded() -> TestRepo {
    let repo = TestRepo::with_password();
    repo.ran(&write_call(&repo, "src/a.ts"));
    assert_eq!(repo.pre(&shell(&repo, "git reset --hard")), "ask");
    repo.says("mode strict");
    assert_eq!(repo.pre(&shell(&repo, "rm -rf ~")), "deny");
    repo
}

#[test]
fn the_page_tells_the_history_and_changes_no_state() {
    let repo = guarded();
    repo.answering("mode light", YES).ok();
    repo.seed(traces("backend", 100) + &traces("docs", 99)).ok();
    let state = || {
        let mut files = repo.files();
        // Readers mark their place in the index of SQLite's log.
        files.retain(|path, _| !path.ends_with("report.html") && !path.ends_with("doberman.db-shm"));
        files
    };
    let before = state();
    let page = report(&repo);
    assert!(state() == before);
    let reason = &repo.cli("tune --json").json()["top_auth_reason_codes"][0];
    assert_says(
        &page,
        &[
            "All decisions 3 PASS 1 33.3% AUTH 1 33.3% BLOCK 1 33.3%",
            "weaker mode strict → light",
            "via password",
            "stronger mode balanced → strict",
            "The first version on record. 1 PASS 1 AUTH 0 BLOCK",
            &format!("{} {}", reason[0].as_str().unwrap(), reason[1]),
            "warm backend role not active 100 observations Tools",
            "cold docs role not active 99 observations, 1 to go",
            "Seals intact",
        ],
    );
}

#[test]
fn an_empty_repository_gets_a_page_and_nothing_else() {
    let repo = TestRepo::without_key();
    let before = repo.files().len();
    let empty = ["No decisions yet", "No policy version", "Nothing has asked", "Nothing learned", "Nothing sealed yet"];
    assert_says(&report(&repo), &empty);
    assert_eq!(repo.files().len(), before + 1);
}

#[test]
fn a_single_decision_is_one_bar_on_one_band() {
    let repo = TestRepo::new();
    repo.ran(&write_call(&repo, "src/a.ts"));
    let page = report(&repo);
    assert_says(&page, &["v1 balanced", "PASS peak 1 AUTH none BLOCK none"]);
    assert_eq!(page.matches(": 1 PASS</title>").count(), 1);
}

#[test]
fn rows_of_the_python_release_are_matched_by_time() {
    let repo = TestRepo::from_python();
    let rows = &repo.rows("SELECT count(*) FROM decisions")[0][0];
    assert_says(&report(&repo), &[&format!("by time alone: {rows} decisions"), "Nothing sealed yet", "weaker"]);
}

#[test]
fn altered_rows_break_the_seals_and_are_accounted_for() {
    let repo = guarded();
    let edits = "UPDATE decisions SET ts = 'yesterday' WHERE id = 1;
                 UPDATE decisions SET final_verdict = 'MAYBE' WHERE id = 2;
                 UPDATE decisions SET policy_version = 'pv1:other' WHERE id = 3";
    repo.db().execute_batch(edits).unwrap();
    repo.catalogue().execute_batch("UPDATE policy_versions SET canonical = '{}' WHERE rowid = 1").unwrap();
    assert_says(
        &report(&repo),
        &[
            "Seals broken",
            "unreadable time: 1 decision.",
            "unknown verdict: 1 row.",
            "counted under neither: 1 decision.",
            "Cannot be compared: the stored content no longer hashes",
        ],
    );
}

#[test]
fn a_corrupt_catalogue_is_named_on_the_page_and_a_corrupt_log_keeps_the_old_page() {
    let repo = guarded();
    repo.write(".doberman/policies.db", "junk ".repeat(999));
    let page = report(&repo);
    assert_says(&page, &["could not read the policy versions", "All decisions 3"]);
    assert!(!page.contains("Seals intact"));

    fs::remove_file(repo.root.join(".doberman/doberman.db-wal")).ok();
    repo.write(".doberman/doberman.db", "junk ".repeat(999));
    repo.cli("report --out report.html").fails_with("could not read the decision log");
    assert_eq!(repo.read("report.html"), page);
    assert_eq!(fs::read_dir(&repo.root).unwrap().count(), 3, "a temporary file was left");
}

#[test]
fn the_page_replaces_neither_state_nor_a_folder() {
    let repo = guarded();
    for out in [".doberman/doberman.db", ".git"] {
        assert_eq!(repo.run(&["report", "--out", out]).code, 2, "{out}");
    }
    repo.cli("report --out missing/report.html").fails_with("could not write missing/report.html");
    repo.assert_verifies();
}

#[test]
fn a_long_history_gives_a_small_page_that_says_what_it_left_out() {
    let repo = guarded();
    let counting = |to: u32| format!("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {to})");
    let decisions = " INSERT INTO decisions (ts, action_id, final_verdict, target_path_class)
        SELECT datetime('now', -i || ' minutes'), i, iif(i % 2, 'AUTH', 'PASS'), 'dir' || i || '/*' FROM n";
    let observations = " INSERT INTO policy_observations (ts, version, origin)
        SELECT datetime('now', (-2 * i) || ' minutes'), 'pv1:' || hex(randomblob(32)), 'observed' FROM n";
    repo.db().execute_batch(&(counting(20_000) + decisions)).unwrap();
    repo.catalogue().execute_batch(&format!("PRAGMA foreign_keys = OFF; {}{observations}", counting(10_000))).unwrap();
    repo.seed((0..1000).map(|role| traces(&format!("role{role}"), 1)).collect::<String>()).ok();
    let page = report(&repo);
    assert_says(
        &page,
        &["20,003", "too brief to draw", "9,990 earlier changes", "9,994 more", "992 smaller baselines"],
    );
    assert!(page.len() < 100_000, "{} bytes", page.len());
}

#[test]
fn stored_text_stays_text_in_a_browser() {
    let Some(chromium) = chromium() else { return };
    let markup = "</title></style><img src=x onerror=f()><script>f()</script>\"'&amp;";
    let plant = |place: &str| format!("{place}{markup}\u{1b}\u{202e}");
    let repo = guarded();
    repo.seed(traces("backend", 5)).ok();
    let (db, catalogue) = (repo.db(), repo.catalogue());
    for (place, edit) in [
        ("role", "UPDATE baseline_counts SET role = ?"),
        ("tool", "UPDATE baseline_counts SET feature_key = 'tool:' || ? WHERE feature_key = 'tool:run_command'"),
        ("class", "UPDATE decisions SET action_type = NULL, target_path_class = ?"),
        ("code", "UPDATE decisions SET reason_codes_json = json_array(?)"),
        ("reason", "UPDATE policy_changes SET reason = ?"),
        ("user", "UPDATE policy_changes SET os_user = ?"),
        ("method", "UPDATE policy_changes SET approval_method = ?"),
    ] {
        assert!(db.execute(edit, [plant(place)]).unwrap() > 0, "{place}");
    }
    // Two well-formed versions that differ by a glob, and one whose id is markup.
    let newest = repo.timeline().pop().unwrap();
    let mut snapshot = repo.run(&["policy-versions", "--show", &newest]).json()["snapshot"].take();
    let mut versions = Vec::new();
    for allowed in [json!([]), json!([plant("glob")])] {
        snapshot["role"] = json!({ "allowed": allowed, "blocked": [], "name": "web", "suspicious": [] });
        versions.push((format!("pv1:{}", hex::encode(Sha256::digest(snapshot.to_string()))), snapshot.to_string()));
    }
    for (id, canonical) in versions.into_iter().chain([(plant("id"), "{}".to_owned())]) {
        catalogue.execute("INSERT INTO policy_versions VALUES (?, ?, 'never')", [&id, &canonical]).unwrap();
        let observe = "INSERT INTO policy_observations (ts, version, origin) VALUES (?1, ?2, ?1)";
        catalogue.execute(observe, [&plant("time"), &id]).unwrap();
    }
    report(&repo);

    let dom = dom(&repo, chromium);
    let as_text = markup.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    for place in ["role", "tool", "class", "code", "reason", "user", "method", "glob"] {
        assert_says(&dom, &[&format!(r"{place}{as_text}\u{{1b}}\u{{202e}}")]);
    }
    assert_says(&dom, &["v5 id&lt;/title&gt;", "an unreadable time"]);
}

#[test]
fn an_exports_text_stays_text_in_a_browser() {
    let Some(chromium) = chromium() else { return };
    let (repo, markup) = (guarded(), "</bdi></title><img src=x onerror=f()>\u{202e}");
    repo.run(&["audit", "label", "--repository", markup, "--machine", markup]).ok();
    repo.answering("mode light", YES).ok();
    repo.says("audit export --out export.jsonl");
    repo.write("<img src=x>", "junk");
    repo.run(&["report", "--out", "report.html", "export.jsonl", "<img src=x>"]).ok();
    let label = r"&lt;/bdi&gt;&lt;/title&gt;&lt;img src=x onerror=f()&gt;\u{202e}";
    let told =
        [&format!("{label} on {label}"), "mode: strict → light, approved by", "&lt;img src=x&gt;: export: line 1"];
    assert_says(&dom(&repo, chromium), &told);
}

/// Outside CI, a test that needs the browser says that it skipped if there is none.
fn chromium() -> Option<PathBuf> {
    let on_path =
        || env::split_paths(&env::var_os("PATH")?).map(|folder| folder.join("chromium")).find(|file| file.is_file());
    let found = env::var_os("CHROMIUM").map(PathBuf::from).or_else(on_path);
    if found.is_none() {
        assert!(env::var_os("CI").is_none(), "run scripts/install-peers first");
        skip("chromium is not on PATH; install it, or set CHROMIUM");
    }
    found
}

/// The document that the browser builds from the report, which has nothing active.
fn dom(repo: &TestRepo, chromium: PathBuf) -> String {
    let mut browser = repo.program(chromium);
    browser.args(["--headless", "--disable-gpu", "--no-first-run", "--dump-dom"]);
    browser.args(["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]);
    browser.arg(format!("--user-data-dir={}", repo.home.join("browser").display()));
    // Chromium's own sandbox refuses to start as root.
    #[cfg(unix)]
    browser.args(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
    let dom = Output::of(browser.arg(repo.root.join("report.html")), "").ok().stdout;
    // A browser writes `<` only to open a tag: in text it writes `&lt;`.
    let tags = dom.split('<').skip(1).map(|rest| rest.split_once('>').unwrap().0);
    let known: BTreeSet<&str> = ELEMENTS.split_whitespace().collect();
    for tag in tags.filter(|tag| !tag.starts_with(['/', '!'])) {
        assert!(known.contains(tag.split(' ').next().unwrap()), "<{tag}>");
        assert!(
            !tag.contains("onerror") && !tag.contains("src=") && !tag.replace("href=\"#", "").contains("href"),
            "<{tag}>"
        );
    }
    assert!(!dom.contains(['\u{1b}', '\u{202e}']));
    assert!(dom.contains(r#"<meta http-equiv="Content-Security-Policy" content="default-src 'none';"#));
    assert!(!dom.contains("@import") && !dom.replace("url(#", "").contains("url("));
    dom
}
