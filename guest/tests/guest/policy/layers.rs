//! The organisation's, the user's and the team's files: what applies at once, and what waits for the gate.

use doberman_guest::model::verdict::Mode;
use doberman_guest::policy::{
    self, Allowance, Class, Edit, Enforcement, File, Layer, LayerFile, Policy, Refusal, Requirement, Sources,
    Threshold, Weight,
};
use doberman_guest::syntax::{canonical_json, instant};
use serde_json::Value;

use crate::floors::{observe, weaken};
use crate::policy::{approval, file, layer_file, sources};

const FILES: [Layer; 3] = [Layer::Organisation, Layer::User, Layer::Team];
const RULE: &str = "rules: [{id: no-apply, run: terraform apply, verdict: block}]";
const ALLOW: &str = "allow: [{rule: write-outside, path: ~/notes/**}]";

pub fn layered(texts: &[(Layer, &str)]) -> Sources {
    let content = |layer| texts.iter().find(|(own, _)| *own == layer).map_or(File::Absent, |(_, text)| file(text));
    let layers = FILES.map(|layer| layer_file(layer, content(layer))).into();
    Sources { document: File::Absent, layers, ..sources("", &[]) }
}

fn set(sources: &mut Sources, layer: Layer, content: File) -> Policy {
    sources.layers[layer as usize].content = content;
    observe(sources).0
}

fn accept(layer: Layer) -> Edit {
    if layer == Layer::User { Edit::AcceptUserFile } else { Edit::AcceptTeamFile }
}

fn allowance(rule: &str, until: Option<&str>) -> Allowance {
    let (id, path, until) = (String::new(), Some("~/notes/**".to_owned()), until.map(str::to_owned));
    let rule = rule.to_owned();
    Allowance { id, layer: Layer::Repository, rule, path, access: None, run: None, host: None, call: None, until }
}

#[test]
fn the_strictest_mode_wins_and_is_named() {
    use Layer::{Organisation, Repository, Team, User};
    for (texts, own, mode, layer) in [
        (vec![], "balanced", Mode::Balanced, None),
        (vec![(Team, "mode: strict")], "balanced", Mode::Strict, Some(Team)),
        (vec![(Organisation, "mode: strict"), (User, "mode: Paranoid")], "balanced", Mode::Paranoid, Some(User)),
        (vec![(Organisation, "mode: strict"), (Team, "mode: strict")], "light", Mode::Strict, Some(Organisation)),
        (vec![(Organisation, "mode: light")], "paranoid", Mode::Paranoid, Some(Repository)),
        (vec![(Organisation, "mode: light")], "balanced", Mode::Balanced, None),
        (vec![(User, "mode: balanced")], "light", Mode::Balanced, Some(User)),
    ] {
        let chosen = Sources { layers: layered(&texts).layers, ..sources(&format!("mode: {own}"), &[("mode", own)]) };
        let policy = policy::resolve(&chosen).policy;
        assert_eq!((policy.mode, policy.mode_layer, policy.weights), (mode, layer, mode.preset()), "{texts:?} {own}");
    }
}

#[test]
fn nothing_that_becomes_of_a_file_loosens_what_it_has_set() {
    let first = format!("mode: strict\nrole: backend\nblocked: [prod/**]\nallowances: false\n{RULE}");
    let edited = |from, to| file(&first.replace(from, to));
    for layer in FILES {
        let damage = [
            File::Absent,
            File::Unreadable("denied".to_owned()),
            file(""),
            file("rules: ["),
            file("version: 2"),
            edited("verdict: block", "verdict: blok"),
            edited("rules", "rulez"),
            edited("strict", "strikt"),
        ];
        let weaker = [
            file("version: 1"),
            edited("strict", "light"),
            edited("block}", "ask}"),
            edited("apply,", "apply -auto-approve,"),
            edited("false", "true"),
            file(&format!("{first}\n{ALLOW}")),
        ];
        for content in damage.into_iter().chain(weaker.into_iter().filter(|_| layer != Layer::Organisation)) {
            let mut sources = layered(&[(layer, &first)]);
            observe(&mut sources);
            let before = policy::resolve(&sources).canonical;
            set(&mut sources, layer, content.clone());
            let after = policy::resolve(&sources);
            let changes = policy::compare(&before, &after.canonical).unwrap();
            assert!(changes.iter().all(|it| it.class != Class::Weaken), "{layer:?} {content:?}: {changes:?}");
            assert!(!after.warnings.is_empty(), "{layer:?} {content:?}");
        }
    }
}

#[test]
fn the_user_and_the_team_loosen_through_the_gate() {
    for layer in [Layer::User, Layer::Team] {
        let mut sources = layered(&[(layer, &format!("mode: strict\nrole: docs\n{RULE}"))]);
        observe(&mut sources);
        let held = set(&mut sources, layer, file(&format!("mode: light\n{ALLOW}")));
        assert_eq!((held.mode, held.role_name(), held.allowances.len()), (Mode::Strict, "docs", 0));
        let rows = weaken(&mut sources, accept(layer)).join("\n");
        for row in
            [".mode: strict -> light", ".role: docs -> (absent)", ".rule:no-apply: block (run terraform apply) ->"]
        {
            assert!(rows.contains(row), "{rows}");
        }
        let taken = observe(&mut sources).0;
        assert_eq!((taken.mode, taken.mode_layer, taken.layers.len()), (Mode::Light, Some(layer), 0));
        assert_eq!((taken.allowances[0].layer, taken.weights), (layer, Mode::Light.preset()));
        assert_eq!(policy::resolve(&sources).warnings, []);

        // Rows and pins that nobody vouches for grant nothing.
        sources.approvals.iter_mut().for_each(|approval| approval.trusted = false);
        sources.trusts_user_pins = false;
        assert_eq!(policy::resolve(&sources).policy, policy::resolve(&layered(&[])).policy);
    }
}

#[test]
fn a_clone_only_tightens_whatever_pins_it_brings() {
    let loose = r#"{"blocked":[],"sensitive":[],"mode":"light","allow":[{"rule":"write-outside","path":"~/**"}]}"#;
    let mut sources = layered(&[(Layer::Team, &format!("mode: light\n{ALLOW}"))]);
    (sources.pin_file, sources.pins) = (file(loose), format!(r#"{{"team":{{"shared":{loose}}}}}"#));
    sources.user_pins = format!(r#"{{"organisation":{loose},"user":{loose}}}"#);
    assert_eq!(policy::resolve(&sources).version, policy::resolve(&layered(&[])).version);
}

#[test]
fn a_rule_that_gets_wider_applies_with_no_gate() {
    for (before, after) in [
        ("run: terraform apply -auto-approve, verdict: ask", "run: terraform apply, verdict: block"),
        ("run: terraform apply, verdict: ask", "run: [tofu apply, terraform apply], verdict: ask"),
        ("operation: {verb: delete, context: prod}, verdict: ask", "operation: {context: 'pr*'}, verdict: ask"),
        ("path: a/**, access: write, verdict: ask", "path: a/**, verdict: ask, why: New words."),
    ] {
        let [before, after] = [before, after].map(|rule| format!("rules: [{{id: a, {rule}}}]"));
        let mut sources = layered(&[(Layer::Team, &before)]);
        observe(&mut sources);
        set(&mut sources, Layer::Team, file(&after));
        let resolved = policy::resolve(&sources);
        assert_eq!(resolved.version, policy::resolve(&layered(&[(Layer::Team, &after)])).version, "{after}");
        assert_eq!(resolved.warnings, []);
        assert_eq!(
            policy::examine("f", &file(&before), Some(&file(&after)), &|_| None).changes[0].class,
            Class::Weaken
        );
    }
}

#[test]
fn a_rule_of_a_side_branch_ends_with_it() {
    let mut sources = layered(&[]);
    let mut on = |branch: &str, text: &str| {
        let main_lines = if branch == "main" { Vec::new() } else { vec![File::Absent] };
        sources.layers[2] =
            LayerFile { branch: Some(branch.to_owned()), main_lines, ..layer_file(Layer::Team, file(text)) };
        let (policy, lapses) = observe(&mut sources);
        (policy.layers.len(), lapses.into_iter().map(|step| step.rule).collect::<String>())
    };
    assert_eq!(on("side", RULE), (1, String::new()));
    assert_eq!(on("side", ""), (1, String::new()));
    assert_eq!(on("main", ""), (0, "team.rule:no-apply".to_owned()));
}

#[test]
fn only_an_administrator_loosens_the_organisations_layer() {
    let mut sources = layered(&[(Layer::Organisation, &format!("mode: strict\n{RULE}"))]);
    observe(&mut sources);
    sources.layers[0].is_administered = false;
    let held = set(&mut sources, Layer::Organisation, file(&format!("mode: light\n{ALLOW}")));
    assert_eq!((held.mode, held.layers.len(), held.allowances.len()), (Mode::Strict, 1, 0));
    sources.layers[0].is_administered = true;
    let taken = observe(&mut sources).0;
    assert_eq!((taken.mode, taken.layers.len(), taken.allowances.len()), (Mode::Light, 0, 1));
    set(&mut sources, Layer::Organisation, file("version: 1"));
    assert_eq!(set(&mut sources, Layer::Organisation, File::Absent), policy::resolve(&layered(&[])).policy);
}

#[test]
fn no_edit_and_no_earlier_approval_lowers_the_organisations_layer() {
    let layers = layered(&[(Layer::Organisation, &format!("mode: strict\n{RULE}"))]).layers;
    let document = "mode: light\nenforcement: 'off'\npreferences: {blast_radius: 0}\napproval_memory_seconds: 900\n\
        egress_velocity_thresholds: {burst: 99}\nitems: [{id: step_up.bulk_operation, enabled: no}]";
    let approved = [
        ("mode", "light"),
        ("enforcement", "off"),
        ("blast_radius", "0.0"),
        ("approval_memory_seconds", "900"),
        ("burst", "99"),
        ("item:step_up.bulk_operation", "disabled"),
    ];
    assert_eq!(policy::resolve(&sources(document, &approved)).policy.enforcement, Enforcement::Off);
    let loosened = Sources { layers: layers.clone(), ..sources(document, &approved) };
    let plain = Sources { layers, ..layered(&[]) };
    assert_eq!(policy::resolve(&loosened).policy, policy::resolve(&plain).policy);
    for edit in [
        Edit::Mode(Mode::Balanced),
        Edit::Enforcement((Enforcement::Monitor, None)),
        Edit::Weight((Weight::BlastRadius, 0.6)),
        Edit::Threshold((Threshold::Burst, 21)),
        Edit::ApprovalMemory(301),
        Edit::Item(("step_up.bulk_operation".to_owned(), false)),
        Edit::Allow(vec![allowance("no-apply", None)]),
        Edit::Allow(vec![allowance("organisation:blocked", None)]),
    ] {
        let refusal = policy::propose(&plain, std::slice::from_ref(&edit));
        assert!(matches!(refusal, Err(Refusal::Overruled(it)) if it.layer == Layer::Organisation), "{edit:?}");
    }
    assert_eq!(policy::propose(&plain, &[Edit::Mode(Mode::Paranoid)]).unwrap().class, Class::Strengthen);
}

#[test]
fn an_allowance_passes_the_gate_ends_by_itself_and_can_be_forbidden() {
    let mut sources = layered(&[]);
    let plain = policy::resolve(&sources);
    weaken(&mut sources, Edit::Allow(vec![allowance("write-outside", Some("2027-01-16 01:00+01:00"))]));
    let allowed = policy::resolve(&sources);
    let only = &allowed.policy.allowances[0];
    assert_eq!((only.until.as_deref(), allowed.valid_until), (Some("2027-01-16T00:00:00Z"), Some(1_800_057_600.0)));
    assert_eq!(policy::restore(&allowed.canonical).as_ref(), Ok(&allowed.policy));
    assert!(policy::compare(&plain.canonical, &allowed.canonical).unwrap().iter().any(|it| it.class == Class::Weaken));
    assert_eq!(policy::resolve(&Sources { now: 1_800_057_600.0, ..sources.clone() }).version, plain.version);

    for (edit, class) in [
        (Edit::Allow(vec![allowance("write-outside", None)]), Class::Weaken),
        (Edit::Allow(vec![allowance("write-outside", Some("2027-01-15T09:00Z"))]), Class::Strengthen),
        (Edit::Revoke(only.id.clone()), Class::Strengthen),
    ] {
        assert_eq!(policy::propose(&sources, &[edit]).unwrap().class, class);
    }
    let mut revoked = sources.clone();
    revoked.approvals.push(approval(&format!("allow:{}", only.id), "(absent)", false));
    assert_eq!(policy::resolve(&revoked).version, plain.version);

    let forbidden = set(&mut sources, Layer::Organisation, file(&format!("allowances: false\n{ALLOW}")));
    assert_eq!(Vec::from_iter(forbidden.allowances.iter().map(|it| it.layer)), [Layer::Organisation]);
    let another = policy::propose(&sources, &[Edit::Allow(vec![allowance("git-discard", None)])]);
    assert!(matches!(another, Err(Refusal::Overruled(_))));
}

#[test]
fn an_allowance_lifts_no_rule_across_the_organisations_line() {
    let lifts = |layer, rule| Allowance { layer, ..allowance("a", None) }.may_lift(rule);
    assert!(lifts(Layer::Repository, "a") && lifts(Layer::Repository, "team:a") && lifts(Layer::Organisation, "a"));
    assert!(lifts(Layer::Organisation, "organisation:a") && !lifts(Layer::Team, "team:b"));
    assert!(!lifts(Layer::User, "organisation:a") && !lifts(Layer::Organisation, "user:a"));
}

#[test]
fn equal_policies_have_one_id_however_they_are_spelt_and_wherever_they_lie() {
    let plain = "version: 1\nmode: strict\nblocked: [a, b]\nrole: {name: web, allowed: [x/**, y/**]}\nrules:\n\
        - {id: one, run: terraform apply, verdict: block}\n\
        - {id: two, operation: {verb: [delete, stop], context: 'prod*'}, verdict: ask}\n\
        allow: [{rule: one, run: terraform apply -target=a, until: 2030-01-01}]";
    let other = "\u{feff}# Ours.\r\nallow:\r\n- until: '2030-01-01T02:00:00+02:00'\r\n  rule: one\r\n  why: Why not.\r\n  \
        run: terraform apply -target=a\r\nrules:\r\n- id: two\r\n  verdict: AUTH\r\n  why: Careful.\r\n  operation:\r\n    \
        context: [\"PROD*\"]\r\n    verb: [stop, Delete, stop]\r\n- <<: {id: one, verdict: BLOCK}\r\n  \
        run: [/usr/bin/terraform   apply *]\r\n  catches: [terraform apply]\r\nsensitive: []\r\nblocked: [B, a, b]\r\n\
        allowances: yes\r\nrole: {allowed: [y/**, x/**], name: web}\r\nmode: STRICT\r\n";
    let mut elsewhere = layered(&[(Layer::Organisation, other)]);
    (elsewhere.layers[0].path, elsewhere.now) = ("/Library/policy.yaml".to_owned(), 5.0);
    let [here, there] = [layered(&[(Layer::Organisation, plain)]), elsewhere].map(|it| policy::resolve(&it));
    assert_eq!((&here.canonical, &there.warnings), (&there.canonical, &Vec::new()));
    assert_eq!(canonical_json::of_text(&here.canonical).as_ref(), Ok(&here.canonical));
    assert_eq!(policy::restore(&there.canonical), Ok(here.policy));

    let layer = &serde_json::from_str::<Value>(&here.canonical).unwrap()["layers"]["organisation"];
    let digest = canonical_json::id(&layer["settings"].to_string()).replace("pv1", "pl1");
    assert_eq!(
        (layer["digest"].as_str(), &policy::examine("f", &file(other), None, &|_| None).digest),
        (Some(&*digest), &digest)
    );
}

#[test]
fn a_setting_of_a_later_release_compares_as_weaker() {
    let before = policy::resolve(&layered(&[(Layer::User, RULE)])).canonical;
    let after = before.replace(r#""sensitive":[]"#, r#""sensitive":[],"tomorrow":true"#);
    let last = policy::compare(&before, &after).unwrap().pop().unwrap();
    assert_eq!((&*last.field, last.class), ("user.tomorrow", Class::Weaken));
}

#[test]
fn a_mistake_is_named_with_its_file_and_line() {
    for (text, told) in [
        ("mode: strict\nrulez:\n- id: a", "line 2: `rulez` is no key here"),
        ("\nmode: tight", "line 2: mode must be light, balanced"),
        ("role: admin", "line 1: role must be one of frontend"),
        ("rules: terraform apply", "line 1: rules must be a list"),
        ("rules:\n- terraform apply", "line 2: a rule must be a mapping"),
        ("rules:\n- id: a\n  run: x\n  verdict: block\n  reason: b", "line 5: `reason` is no key here"),
        ("rules:\n- {run: x, verdict: ask}", "line 2: a rule needs an `id`"),
        ("rules:\n- {id: a, verdict: ask}", "line 2: rule a needs exactly one of run"),
        ("rules:\n- {id: a, run: x}", "line 2: rule a needs a `verdict`"),
        ("rules:\n- {id: a, run: x, verdict: allow}", "goes under `allow`"),
        ("rules:\n- {id: a, run: x | y, verdict: ask}", "line 2: run must be a program and its first words"),
        ("rules:\n- {id: a, operation: {verb: destroy}, verdict: ask}", "line 2: verb must be one of read, reveal"),
        ("rules:\n- {id: a, operation: {}, verdict: ask}", "line 2: an operation needs a condition"),
        ("rules:\n- {id: a, host: 'https://x.example', verdict: ask}", "with no scheme"),
        ("rules:\n- {id: a, path: terraform apply, verdict: ask}", "give it as `run`"),
        ("rules:\n- {id: a, run: x, verdict: ask}\n- {id: a, run: y, verdict: ask}", "line 3: the id a is given twice"),
        ("allow:\n- {rule: a}", "line 2: an allowance needs exactly one of"),
        ("allow:\n- {rule: a, run: x, until: 01/02/2030}", "line 2: until must be a time such as"),
        ("blocked:\n- my docs/**\n- terraform apply", "list it under `rules`"),
        ("blocked:\n- my docs/**\n- 'Bash(rm -rf:*)'", "(line 3)"),
    ] {
        for layer in FILES {
            let warnings = policy::resolve(&layered(&[(layer, text)])).warnings;
            let is_told =
                matches!(&warnings[..], [only] if only.message.contains(told) && only.message.contains("policy.yaml"));
            assert!(is_told, "{text}: {warnings:?}");
        }
    }
}

#[test]
fn the_users_mode_is_set_in_place() {
    for (before, after) in [
        (File::Absent, "version: 1\nmode: strict\n"),
        (
            file("# Mine.\r\nmode: 'light'  # light mode\r\nblocked: [a]"),
            "# Mine.\r\nmode: 'strict'  # light mode\r\nblocked: [a]\r\n",
        ),
        (file("blocked:\n- a"), "blocked:\n- a\nmode: strict\n"),
    ] {
        let mut sources = layered(&[]);
        set(&mut sources, Layer::User, before);
        let plan = policy::propose(&sources, &[Edit::UserMode(Mode::Strict)]).unwrap();
        assert_eq!((plan.user_file.as_deref(), plan.class, plan.document), (Some(after), Class::Strengthen, None));
    }
    let mut sources = layered(&[(Layer::User, "mode: strict")]);
    assert_eq!(weaken(&mut sources, Edit::UserMode(Mode::Light)), ["user.mode: strict -> light"]);
    assert_eq!(observe(&mut sources).0.mode, Mode::Light);
}

#[test]
fn an_auditor_is_told_how_a_snapshot_falls_short_of_a_file() {
    let required = format!("mode: strict\nblocked: [prod/**]\n{RULE}");
    let shortfalls = |sources: &Sources| {
        Requirement::parse(required.as_bytes()).unwrap().shortfalls(&policy::resolve(sources).canonical, 0.0).unwrap()
    };
    let missing = ["mode is balanced, not strict", "file prod/** is missing", "rule no-apply is missing"];
    assert_eq!(shortfalls(&layered(&[])), missing);
    let mut spread = layered(&[(Layer::User, "mode: paranoid\nblocked: [prod/**]"), (Layer::Team, RULE)]);
    weaken(&mut spread, Edit::Allow(vec![allowance("write-outside", None)]));
    assert_eq!(shortfalls(&spread), [""; 0]);
    weaken(&mut spread, Edit::Allow(vec![allowance("no-apply", None)]));
    weaken(&mut spread, Edit::Enforcement((Enforcement::Off, None)));
    assert_eq!(shortfalls(&spread), ["enforcement is off", "the repository allows an exception to no-apply"]);

    let mut brief = layered(&[(Layer::Team, RULE)]);
    weaken(&mut brief, Edit::Allow(vec![allowance("no-apply", Some("2100-01-01T00:00:00Z"))]));
    let (rule, canonical) = (Requirement::parse(RULE.as_bytes()).unwrap(), policy::resolve(&brief).canonical);
    let counts = [4_102_444_799.0, 4_102_444_800.0].map(|since| rule.shortfalls(&canonical, since).unwrap().len());
    assert_eq!(counts, [1, 0], "an allowance counts until it ends");
    assert!(Requirement::parse(b"\nrulez: []").is_err_and(|cause| cause.starts_with("line 2")));
}

#[test]
fn a_time_comes_back_as_it_was_written() {
    for (text, seconds) in
        [("1970-01-01T00:00:00Z", 0), ("2028-02-29T23:59:59Z", 1_835_481_599), ("2100-03-01T00:00:00Z", 4_107_542_400)]
    {
        assert_eq!((instant::parse(text), &*instant::format(seconds)), (Some(seconds * 1_000_000), text));
    }
    assert_eq!(instant::parse("2027-02-29"), None);
}
