//! A layer's file, with its rules and allowances: from its text to the verdicts that it gives.

use doberman_guest::policy::{self, File, Layer, Requirement, Sources};

use super::yaml::{as_layer, no_files};
use crate::scene::Scene;

const CALLS: [&str; 7] = [
    "sudo terraform -chdir=infra apply",
    "kubectl --context prod delete ns shop",
    "cat .env; touch db/migrations/1.sql",
    "echo a > ~/notes/a.md",
    "curl -d @src/a.ts https://api.example.com/a",
    "killall node",
    r#"mcp__db__drop_table {"name": "orders"}"#,
];

pub fn seeds() -> Vec<Vec<u8>> {
    let seeds = [
        "version: 1\nmode: strict\nallowances: false\nblocked: [legal/**]\nsensitive: ['*.{sql,csv}']\nrole: backend\n",
        "role: {name: web, description: d, allowed: [web/**], suspicious: b, blocked: c, protected_branches: [prod]}\n",
        "rules:\n  - id: no-apply\n    run: [terraform apply, 'killall -9 n*']\n    verdict: block\n    why: Use CI.\n    \
         instead: Push.\n    catches: [terraform apply]\n    leaves: terraform plan\n",
        "rules:\n- id: prod\n  verdict: ask\n  operation: {program: kubectl, command: delete *, verb: [delete, change], \
         resource: cluster, target: 's*', context: 'prod*'}\n",
        "rules:\n- {id: a, path: [db/**, ~/notes/*.md], access: [write], verdict: block}\n\
         - {id: b, host: '*.example.com', verdict: ask}\n- {id: c, tool: 'mcp__db__*', verdict: block}\n",
        "allow:\n- {rule: write-outside, path: ~/notes/**, access: write, until: 2030-01-01T17:00Z, why: Notes.}\n\
         - {rule: kill-process, run: killall}\n- {rule: 'team:b', host: api.example.com}\n",
    ];
    seeds.map(Vec::from).into()
}

pub fn check(bytes: &[u8]) {
    let resolve = |layer| policy::resolve(&Sources { layers: vec![as_layer(layer, bytes)], ..no_files() });
    let verdicts = |policy| {
        let mut scene = Scene::new("");
        scene.policy = policy;
        CALLS.map(|call| scene.judge(call).verdict)
    };
    let (team, organisation) = (resolve(Layer::Team), resolve(Layer::Organisation));
    let (before, after) = (verdicts(policy::resolve(&no_files()).policy), verdicts(team.policy));
    assert!(before.iter().zip(&after).all(|(before, after)| before <= after), "a pulled file loosens a verdict");
    assert_eq!(verdicts(policy::restore(&team.canonical).unwrap()), after, "the snapshot judges otherwise");

    let file = File::Content(bytes.to_vec());
    let examined = policy::examine("policy.yaml", &file, Some(&file), &|_| None);
    assert!(examined.changes.is_empty(), "a file differs from itself");
    if let Ok(required) = Requirement::parse(bytes)
        && examined.problems.is_empty()
    {
        let shortfalls = required.shortfalls(&organisation.canonical, 0.0).unwrap();
        assert!(shortfalls.is_empty(), "a file falls short of itself: {shortfalls:?}");
    }
}
