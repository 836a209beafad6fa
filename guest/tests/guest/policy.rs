//! From files and approvals to a policy, and from edits to plans.

mod declared;
mod layers;

use doberman_guest::model::verdict::Mode;
use doberman_guest::policy::{
    self, Approval, Class, Edit, Enforcement, File, Item, Layer, LayerFile, Plan, Sources, Threshold, Tone, Weight,
};
use doberman_guest::syntax::canonical_json;
use serde_json::{Value, json};

use crate::support::vectors;

const NOW: f64 = 1_800_000_000.0;
/// With these approved, a file is taken at its word.
const WEAKEST: [(&str, &str); 9] = [
    ("mode", "light"),
    ("confidentiality", "0.0"),
    ("reversibility", "0.0"),
    ("interruption_tolerance", "0.0"),
    ("blast_radius", "0.0"),
    ("burst", "9223372036854775807"),
    ("volume_bytes", "9223372036854775807"),
    ("fanout", "9223372036854775807"),
    ("approval_memory_seconds", "900"),
];

pub fn file(text: &str) -> File {
    File::Content(text.into())
}

pub fn approval(rule: &str, state: &str, trusted: bool) -> Approval {
    Approval { rule: rule.to_owned(), state: state.to_owned(), trusted }
}

pub fn sources(document: &str, approved: &[(&str, &str)]) -> Sources {
    Sources {
        engine: "0.19.0".to_owned(),
        now: NOW,
        document: file(document),
        role: File::Absent,
        layers: Vec::new(),
        pin_file: File::Absent,
        pins: String::new(),
        user_pins: String::new(),
        trusts_user_pins: true,
        approvals: approved.iter().map(|(rule, state)| approval(rule, state, true)).collect(),
        ledger_fault: None,
    }
}

pub fn layer_file(layer: Layer, content: File) -> LayerFile {
    let path = ["/etc/doberman/policy.yaml", "/home/dev/policy.yaml", "/shop/doberman.policy.yaml"][layer as usize];
    LayerFile { layer, path: path.to_owned(), content, is_administered: true, branch: None, main_lines: Vec::new() }
}

pub fn team(team: File) -> Vec<LayerFile> {
    vec![layer_file(Layer::Team, team)]
}

fn snapshot(sources: &Sources) -> Value {
    serde_json::from_str(&policy::resolve(sources).canonical).unwrap()
}

pub fn steps(plan: &Plan) -> Vec<String> {
    plan.steps.iter().map(|step| format!("{}: {} -> {}", step.rule, step.before, step.after)).collect()
}

#[test]
fn every_vector_has_its_snapshot_and_keeps_it_over_a_save() {
    for case in vectors("policy/snapshots.jsonl", 72) {
        let [document, role] = ["policies_yaml", "role_yaml"].map(|key| case[key].as_str().map_or(File::Absent, file));
        let rows = case["ledger"].as_array().unwrap().iter().filter(|row| row["approved"] == 1);
        let rows = rows.map(|row| (row["rule_id"].as_str().unwrap(), row["to_state"].as_str().unwrap()));
        let approved: Vec<_> = WEAKEST.into_iter().chain(rows).collect();
        let sources = Sources { document, role, ..sources("", &approved) };
        let resolved = policy::resolve(&sources);
        assert_eq!(resolved.canonical, case["canonical"], "{}", case["name"]);
        assert_eq!(resolved.version, case["id"], "{}", case["name"]);
        assert_eq!(policy::restore(&resolved.canonical), Ok(resolved.policy), "{}", case["name"]);

        let saved = policy::propose(&sources, &[Edit::Tone(Tone::Technical)]);
        assert_eq!(saved.is_err(), case["differs"] == "D1", "{}", case["name"]);
        if let Ok(plan) = saved {
            let saved = Sources { document: file(&plan.document.unwrap()), ..sources };
            assert_eq!(policy::resolve(&saved).version, case["id"], "{}", case["name"]);
        }
    }
}

#[test]
fn damage_is_named_by_line_and_cause_and_acts_as_paranoid() {
    let aliases: String = (1..12).map(|n| format!("k{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9))).collect();
    for (text, told) in [
        ("mode: light\nmode: light\n", "line 2: a key is given twice"),
        ("mode: light\n\npreferences:\n  blast_radius: 2\n", "line 4: blast_radius must be a number from 0 to 1"),
        ("egress_velocity_thresholds: {burst: .inf}", "line 1: burst must be a whole decimal number"),
        ("egress_velocity_thresholds: {burst: -1}", "line 1: burst must be a whole decimal number"),
        ("mode: 3", "line 1: mode must be text"),
        ("message_tone: curt", "line 1: message_tone must be human or technical"),
        ("- mode", "line 1: the document must be a mapping"),
        ("mode: light\n---\nmode: strict\n", "line 3: there is more than one document"),
        ("mode: light\nm\0o\0", "line 2: there is a NUL byte"),
        ("mode: !!python/object light", "line 1: tags such as"),
        ("<<<<<<< HEAD\nmode: light\n=======\nmode: strict\n>>>>>>> theirs\n", "line 2"),
        (&format!("a: {}", "[".repeat(100)), "line "),
        (&format!("k0: &a0 text\n{aliases}"), "too large, with its aliases spelt out"),
    ] {
        let resolved = policy::resolve(&sources(text, &[]));
        assert!(resolved.warnings[0].message.contains(told), "{text}: {:?}", resolved.warnings);
        assert_eq!((resolved.policy.mode, resolved.policy.approval_memory_seconds), (Mode::Paranoid, 0));
    }
}

#[test]
fn an_unreadable_ledger_loosens_nothing() {
    let document = "mode: light\nenforcement: monitor\nitems: [{id: step_up.bulk_operation, verdict: BLOCK}]";
    let broken = Sources {
        ledger_fault: Some("locked".to_owned()),
        ..sources(document, &[("enforcement", "monitor"), ("burst", "2")])
    };
    let policy = policy::resolve(&broken).policy;
    assert_eq!((policy.mode, policy.enforcement, policy.egress.burst), (Mode::Paranoid, Enforcement::Enforce, 2));
    assert_eq!(policy.raised, [Item::BulkOperation]);
}

#[test]
fn every_setting_is_held_at_its_floor() {
    let approved = [
        ("mode", "strict"),
        ("confidentiality", "0.95"),
        ("reversibility", "0.6"),
        ("fanout", "3"),
        ("default_role_enabled", "True"),
        ("approval_memory_seconds", "60"),
    ];
    let sources = sources("mode: light\nitems: [{id: step_up.bulk_operation, enabled: false}]", &approved);
    let held = json!({
        "approval_memory_seconds": 60, "confidentiality": 0.95, "default_role_enabled": true, "fanout": 3,
        "item:step_up.bulk_operation": true, "mode": "strict",
    });
    let (snapshot, policy) = (snapshot(&sources), policy::resolve(&sources).policy);
    assert_eq!((&snapshot["held"], &snapshot["schema"], &snapshot["doc"]["mode"]), (&held, &json!(2), &json!("light")));
    assert_eq!((policy.mode, policy.weights.confidentiality, policy.weights.reversibility), (Mode::Strict, 0.95, 0.7));
    assert_eq!((policy.egress.fanout, policy.approval_memory_seconds, policy.disabled.len()), (3, 60, 0));
    assert_eq!(policy.role.unwrap().name, "default");
}

#[test]
fn an_approval_that_is_not_trusted_only_tightens() {
    let trusted = [("mode", "strict"), ("enforcement", "off"), ("burst", "5"), ("confidentiality", "0.9")];
    let doubtful = [
        ("mode", "light"),
        ("enforcement", "monitor"),
        ("enforcement", "off"),
        ("burst", "4"),
        ("pref.confidentiality", "allow"),
        ("item:step_up.bulk_operation", "disabled"),
        ("enforcement_revert", "monitor"),
    ];
    let mut approvals = sources("", &trusted).approvals;
    approvals.extend(doubtful.map(|(rule, state)| approval(rule, state, false)));
    let standing = [("burst", "4"), ("confidentiality", "0.9"), ("enforcement", "monitor"), ("mode", "strict")];
    assert_eq!(policy::standing(&approvals), sources("", &standing).approvals);

    approvals.push(approval("pref.confidentiality", "allow", true));
    let adjusted = Sources { approvals, ..sources("mode: strict\npreferences: {confidentiality: 0.1}", &[]) };
    assert_eq!(policy::resolve(&adjusted).policy.weights.confidentiality, 0.1);
}

#[test]
fn of_repeated_items_the_strictest_counts() {
    let approved = [("item:step_up.bulk_operation", "disabled")];
    for (items, raised, disabled) in [
        ("{id: ID, enabled: no}", false, true),
        ("{id: ID, enabled: no, verdict: BLOCK}", false, true),
        ("{id: ID, enabled: no}, {id: ID}", false, false),
        ("{id: ID, enabled: no, core: yes}", false, false),
        ("{id: ID, verdict: PASS}, {id: ID, verdict: BLOCK}", true, false),
        ("", false, false),
    ] {
        let document = format!("items: [{}]", items.replace("ID", "step_up.bulk_operation"));
        let policy = policy::resolve(&sources(&document, &approved)).policy;
        assert_eq!((!policy.raised.is_empty(), !policy.disabled.is_empty()), (raised, disabled), "{items}");
    }
}

#[test]
fn whatever_can_change_a_verdict_changes_the_version() {
    let plain = Sources { role: file("role: docs"), ..sources("", &[]) };
    let plugin = |name: &str| approval(&format!("plugin:{name}"), &"0".repeat(64), true);
    for sources in [
        Sources { role: file("role: docs\nprotected_branches: [' Refs/Heads/Prod', beta, prod]"), ..plain.clone() },
        Sources { layers: team(file("blocked: [B/**, a/**, b/**]")), ..plain.clone() },
        Sources { approvals: vec![plugin("b"), plugin("a")], ..plain.clone() },
    ] {
        let resolved = policy::resolve(&sources);
        assert_eq!(snapshot(&sources)["schema"], 2);
        assert_eq!(canonical_json::of_text(&resolved.canonical).as_ref(), Ok(&resolved.canonical));
        assert_eq!(policy::restore(&resolved.canonical), Ok(resolved.policy));
        assert_ne!(resolved.version, policy::resolve(&plain).version);
        assert_eq!(
            policy::version_under(&resolved.canonical, "0.19.0".to_owned()),
            Ok(policy::resolve(&plain).version)
        );
    }
}

#[test]
fn only_a_trusted_approval_removes_or_replaces_a_plugin() {
    let (old, new) = ("a".repeat(64), "b".repeat(64));
    for (later, is_trusted, left) in [
        ("(absent)", false, Some(&old)),
        (&new, false, Some(&old)),
        ("../elsewhere", true, Some(&old)),
        (&new, true, Some(&new)),
        ("(absent)", true, None),
    ] {
        let approvals = vec![approval("plugin:x", &old, true), approval("plugin:x", later, is_trusted)];
        let plugins = policy::resolve(&Sources { approvals, ..sources("", &[]) }).policy.plugins;
        assert_eq!(plugins.first().map(|plugin| &plugin.sha256), left, "{later}");
    }
}

#[test]
fn the_pin_takes_what_a_team_file_adds_and_keeps_what_it_drops() {
    let pin = file(r#"{"blocked": ["a"], "sensitive": ["b"]}"#);
    for (text, blocked, sensitive, moves) in [
        (file("blocked: [a]\nsensitive: [b]"), "a", "b", false),
        (file("version: 1\nblocked: [a, b]"), "a b", "", true),
        (file("blocked: [c]\nsensitive: [a, b]"), "a c", "a b", true),
        (file("blocked: a"), "a", "b", false),
        (file("version: 2\nblocked: [c]"), "a", "b", false),
        (File::Absent, "a", "b", false),
    ] {
        let resolved = policy::resolve(&Sources { layers: team(text), pin_file: pin.clone(), ..sources("", &[]) });
        let has_moved = resolved.pin.is_some_and(|pinning| pinning.pin_file.is_some());
        let found = (resolved.policy.blocked.join(" "), resolved.policy.sensitive.join(" "), has_moved);
        assert_eq!(found, (blocked.to_owned(), sensitive.to_owned(), moves));
    }
}

#[test]
fn edits_are_classed_against_what_is_acted_on() {
    let timed = "enforcement: 'off'\nenforcement_expires_at: 1800000100";
    let timer = [("enforcement", "off"), ("enforcement_expires_at", "1800000100.0")];
    let dial = |state, end| Edit::Enforcement((state, end));
    for (sources, edits, class) in [
        (sources("mode: light", &[("mode", "strict")]), vec![Edit::Mode(Mode::Balanced)], Class::Weaken),
        (sources("mode: light", &[("mode", "strict")]), vec![Edit::Mode(Mode::Strict)], Class::Neutral),
        (sources("mode: careful", &[]), vec![Edit::Mode(Mode::Strict)], Class::Weaken),
        (sources("", &[]), vec![Edit::Mode(Mode::Paranoid), Edit::Weight((Weight::BlastRadius, 0.4))], Class::Weaken),
        (sources("", &[("burst", "5")]), vec![Edit::Threshold((Threshold::Burst, 6))], Class::Weaken),
        (sources("", &[]), vec![Edit::ApprovalMemory(0)], Class::Strengthen),
        (sources("enforcement: off", &[]), vec![dial(Enforcement::Monitor, None)], Class::Weaken),
        (sources(timed, &timer), vec![dial(Enforcement::Off, Some(NOW + 50.0))], Class::Strengthen),
        (sources(timed, &timer), vec![dial(Enforcement::Off, Some(NOW + 500.0))], Class::Weaken),
        (sources(timed, &timer), vec![dial(Enforcement::Monitor, None)], Class::Weaken),
        (sources(timed, &timer), vec![dial(Enforcement::Enforce, None)], Class::Strengthen),
        (sources("", &[]), vec![Edit::Role("docs".to_owned())], Class::Strengthen),
        (sources("default_role_enabled: yes", &[]), vec![Edit::Role("devops".to_owned())], Class::Weaken),
        (
            Sources { role: file("role: nobody"), ..sources("", &[]) },
            vec![Edit::Role("docs".to_owned())],
            Class::Weaken,
        ),
    ] {
        assert_eq!(policy::propose(&sources, &edits).unwrap().class, class, "{edits:?}");
    }
}

#[test]
fn clearing_an_expired_timer_withdraws_the_approval_too() {
    let timer = [("enforcement", "off"), ("enforcement_expires_at", "5.0")];
    let expired = sources("enforcement: off\nenforcement_expires_at: 5", &timer);
    let plan = policy::propose(&expired, &[Edit::Enforcement((Enforcement::Enforce, None))]).unwrap();
    assert_eq!(steps(&plan), ["enforcement: off -> enforce", "enforcement_expires_at: 5.0 -> None"]);
}

#[test]
fn a_reason_loses_its_secrets_and_its_excess() {
    let token = ["ghp", "_", &"a1B2c3".repeat(6)].concat();
    assert_eq!(policy::ledger_reason(&format!("é {token} used")), "é [redacted] used");
    assert_eq!(policy::ledger_reason(&"é ".repeat(200)), format!("{}é…", "é ".repeat(149)));
    let plain = "doberman egress-velocity CLI: volume-bytes=52428800";
    assert_eq!(policy::ledger_reason(plain), plain);
}
