//! Globs as people write them.

use doberman_guest::text::gitignore::{Match, find};
use doberman_guest::types::imported::settings::Role;
use serde_json::json;

use crate::scene::{Scene, rule_ids, strings};

/// A glob, the paths that it protects, and near misses.
const CASES: &[(&str, &[&str], &[&str])] = &[
    ("**/prod/**", &["prod/a", "x/y/prod/a/b", "prod", "x/prod"], &["production/a", "x/preprod/a"]),
    ("**/*.tfvars", &["prod.tfvars", "a/b/prod.tfvars"], &["prod.tfvars.md"]),
    ("prod/**/*.sql", &["prod/a.sql", "prod/x/y/a.sql"], &["x/prod/a.sql", "prod/a.txt"]),
    ("prod", &["prod", "prod/a", "x/prod", "x/prod/a/b"], &["prod.txt", "x/reprod/a"]),
    ("prod/", &["prod/a", "x/prod/a"], &["products/a"]),
    ("/prod", &["prod", "prod/a"], &["x/prod/a"]),
    ("./prod/**", &["prod/a/b"], &["x/prod/a"]),
    ("/*.lock", &["a.lock"], &["x/a.lock"]),
    ("deploy/prod", &["deploy/prod/a"], &["x/deploy/prod/a", "deploy/prod2"]),
    ("prod\\db\\**", &["prod/db/a"], &["prod/a"]),
    ("*.{sql,csv}", &["a.sql", "x/a.csv"], &["a.sq", "a.txt"]),
    ("data/*.{sql,csv}", &["data/a.sql", "data/x/a.csv"], &["a.sql"]),
    ("{infra,ops/{eu,us}}/**", &["infra/a", "ops/us/a"], &["ops/a", "eu/a"]),
    ("conf{,.local}.ini", &["conf.ini", "x/conf.local.ini"], &["conf.x.ini"]),
    ("{{name}}/**", &["{{name}}/a"], &["other/a"]),
    ("app/[id]/**", &["app/[id]/page.tsx", "app/i/page.tsx"], &["app/id/page.tsx"]),
    ("app/\\[id\\]/**", &["app/[id]/page.tsx"], &["app/i/page.tsx"]),
    ("app/[[...slug]]/*.[ch]", &["app/[[...slug]]/a.c"], &["app/slug/a.c"]),
    ("draft*.md", &["draft1.md", "x/draft1.md", "drafts/a.md"], &["x/drafts/a.md"]),
    ("données/é?", &["données/éà/a"], &["données/é"]),
    ("prod/*.sql", &["prod/a.sql", "prod/x/a.sql"], &["a.sql"]),
];

fn role(allowed: &str, suspicious: &[&str], blocked: &[&str]) -> Option<Role> {
    let (allowed, suspicious, blocked) = (strings(&[allowed]), strings(suspicious), strings(blocked));
    Some(Role {
        name: "r".to_owned(),
        allowed,
        suspicious,
        blocked,
        protected_branches: Vec::new(),
        is_fallback: false,
    })
}

fn breaks(scene: &Scene, path: &str, rule: &str) -> bool {
    rule_ids(&scene.judge(&format!("fs_write {}", json!({ "path": path, "content": "" })))).contains(&rule)
}

#[test]
fn every_list_that_restricts_covers_what_was_meant() {
    type Restrict = fn(&mut Scene, &str);
    let lists: [(&str, Restrict); 4] = [
        ("team-blocked", |scene, glob| scene.policy.blocked = strings(&[glob])),
        ("team-sensitive", |scene, glob| scene.policy.sensitive = strings(&[glob])),
        ("role-blocked", |scene, glob| scene.policy.role = role("?*", &[], &[glob])),
        ("role-out-of-scope", |scene, glob| scene.policy.role = role("?*", &[glob], &[])),
    ];
    for (rule, restrict) in lists {
        for (glob, covered, missed) in CASES {
            let mut scene = Scene::new("");
            restrict(&mut scene, glob);
            covered.iter().for_each(|path| assert!(breaks(&scene, path, rule), "{rule}: {glob} misses {path}"));
            missed.iter().for_each(|path| assert!(!breaks(&scene, path, rule), "{rule}: {glob} takes {path}"));
        }
    }
}

#[test]
fn what_allows_is_read_as_it_is_written() {
    for (glob, path) in [
        ("**/prod/**", "prod/a"),
        ("**/*.tfvars", "prod.tfvars"),
        ("prod/**/*.sql", "prod/a.sql"),
        ("prod", "prod/a"),
        ("*.{sql,csv}", "a.sql"),
        ("app/[id]/**", "app/[id]/a"),
    ] {
        let mut scene = Scene::new("");
        scene.policy.role = role(glob, &[], &[]);
        scene.policy.allowances.push(crate::scene::allowance("role-out-of-scope", "path", glob));
        assert!(breaks(&scene, path, "role-out-of-scope"), "{glob} allows {path}");
    }
}

#[test]
fn removing_a_folder_takes_what_a_glob_spells_out_below_it() {
    for (glob, line, is_blocked) in [
        ("/ops/prod/", "rm -r ops", true),
        ("{ops,infra}/prod/**", "mv infra old", true),
        ("app/[id]/page.tsx", "rm -r 'app/[id]'", true),
        ("ops/prod", "rm -r ops/*", true),
        ("**/prod/**", "rm -r target", false),
        ("*/prod/**", "rm -r target", false),
        ("/ops/prod/", "rm -r ops/dev", false),
    ] {
        let mut scene = Scene::new("");
        scene.policy.blocked = strings(&[glob]);
        assert_eq!(rule_ids(&scene.judge(line)).contains(&"team-blocked"), is_blocked, "{glob}: {line}");
    }
}

#[test]
fn choices_and_stars_do_not_multiply() {
    let path = "a".repeat(300);
    assert_eq!(find(&"{a,aa}".repeat(200), &path), Match::Within);
    assert_eq!(find(&("{a,aa}".repeat(200) + "b"), &path), Match::None);
    assert_eq!(find(&("*a".repeat(200) + "b"), &path), Match::None);
    assert_eq!(find(&("**/a/".repeat(100) + "b"), &("a/".repeat(300) + "c")), Match::None);
}
