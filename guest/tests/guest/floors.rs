//! What has been in force stays in force, whatever becomes of the files.

use doberman_guest::model::verdict::Mode;
use doberman_guest::policy::{self, Class, Edit, Enforcement, File, Layer, LayerFile, Policy, Sources, Step};

use crate::policy::{approval, file, sources, steps, team};

/// Keeps the pins as a host does, and returns the policy and the rows that go on the ledger.
pub fn observe(sources: &mut Sources) -> (Policy, Vec<Step>) {
    let resolved = policy::resolve(sources);
    let lapses = resolved.pin.map(|pinning| {
        sources.pins = pinning.pins;
        pinning.user_pins.into_iter().for_each(|pins| sources.user_pins = pins);
        pinning.lapses
    });
    let again = policy::resolve(sources);
    assert_eq!(again.canonical, resolved.canonical, "pinning changes the version");
    assert!(
        again.pin.is_none_or(|pinning| pinning.pins == sources.pins && pinning.user_pins.is_none()),
        "the pins never settle"
    );
    // A snapshot holds no rule's wording.
    if !sources
        .layers
        .iter()
        .any(|layer| matches!(&layer.content, File::Content(text) if text.windows(4).any(|it| it == b"why:")))
    {
        assert_eq!(policy::restore(&resolved.canonical).as_ref(), Ok(&resolved.policy));
    }
    (resolved.policy, lapses.unwrap_or_default())
}

/// Carries out an edit that must be a weakening.
pub fn weaken(sources: &mut Sources, edit: Edit) -> Vec<String> {
    let plan = policy::propose(sources, &[edit]).unwrap();
    assert_eq!(plan.class, Class::Weaken);
    let rows = steps(&plan);
    sources.approvals.extend(plan.steps.iter().map(|step| approval(&step.rule, &step.after, true)));
    plan.document.iter().for_each(|text| sources.document = file(text));
    plan.role.iter().for_each(|text| sources.role = file(text));
    plan.pins.into_iter().for_each(|pins| sources.pins = pins);
    plan.user_pins.into_iter().for_each(|pins| sources.user_pins = pins);
    plan.user_file.iter().for_each(|text| sources.layers[Layer::User as usize].content = file(text));
    rows
}

#[test]
fn a_setting_that_is_not_known_is_a_weakening() {
    assert_eq!(Step::between("tomorrows_setting", "a", "b").unwrap().class(), Class::Weaken);
}

#[test]
fn the_default_is_the_floor_and_no_doubtful_row_lowers_it() {
    let document = "mode: light\npreferences: {reversibility: 0}\negress_velocity_thresholds: {burst: 99}\n\
        approval_memory_seconds: 900";
    let rows = [("mode", "light"), ("reversibility", "0.0"), ("burst", "99"), ("approval_memory_seconds", "900")];
    let approvals = rows.iter().map(|(rule, state)| approval(rule, state, false)).collect();
    assert_eq!(observe(&mut Sources { approvals, ..sources(document, &[]) }).0, observe(&mut sources("", &[])).0);
    assert_eq!(observe(&mut sources(document, &rows)).0.mode, Mode::Light);
}

#[test]
fn a_default_policy_and_a_stand_in_leave_no_pins() {
    for document in [File::Absent, file("mode: balanced"), file("mode: ["), file("mode: careful")] {
        assert_eq!(policy::resolve(&Sources { document, role: file("role: ["), ..sources("", &[]) }).pin, None);
    }
    let lost = Sources { document: File::Absent, ..sources("", &[("mode", "light"), ("enforcement", "off")]) };
    assert_eq!(policy::resolve(&lost).pin, None);
}

#[test]
fn an_approval_that_was_given_up_by_hand_cannot_be_taken_back_by_hand() {
    let off = "enforcement: 'off'\nitems: [{id: step_up.bulk_operation, enabled: no}]";
    let mut sources = sources(off, &[("enforcement", "off"), ("item:step_up.bulk_operation", "disabled")]);
    assert_eq!(observe(&mut sources).0.enforcement, Enforcement::Off);
    sources.document = file("mode: balanced");
    let strict = observe(&mut sources).0;
    sources.document = file(off);
    assert_eq!(observe(&mut sources).0, strict);
    weaken(&mut sources, Edit::Enforcement((Enforcement::Off, None)));
    assert_eq!(observe(&mut sources).0.enforcement, Enforcement::Off);
}

#[test]
fn a_role_follows_a_narrower_file_and_holds_against_a_wider_one() {
    let first = "allowed: [src/**, docs/**]\nsuspicious: [ops/**]\nblocked: [keys/**]\nprotected_branches: [prod]";
    let edited = |from, to| file(&first.replace(from, to));
    for (role, allowed, blocked, is_held) in [
        (edited("src/**", "src/web/**"), "src/web/** docs/**", "keys/**", false),
        (edited("[ops/**]\nblocked: [", "[]\nblocked: [ops/**, "), "src/** docs/**", "ops/** keys/**", false),
        (edited("src/**", "src*"), "src/** docs/**", "keys/**", true),
        (edited("keys/**", "vault/**"), "src/** docs/**", "keys/** vault/**", true),
        (edited("ops/**", ""), "src/** docs/**", "keys/**", true),
        (edited("prod", "beta"), "src/** docs/**", "keys/**", true),
        (File::Absent, "src/** docs/**", "keys/**", true),
        (file("allowed: ["), "", "keys/**", true),
    ] {
        let mut sources = Sources { role: file(first), ..sources("", &[]) };
        observe(&mut sources);
        let version = policy::resolve(&sources).version;
        sources.role = role;
        let acted_on = observe(&mut sources).0.role.unwrap();
        assert_eq!((acted_on.allowed.join(" "), acted_on.blocked.join(" ")), (allowed.to_owned(), blocked.to_owned()));
        assert!(acted_on.protected_branches.contains(&"prod".to_owned()));
        assert_eq!(acted_on.is_fallback, allowed.is_empty());
        assert_ne!(policy::resolve(&sources).version, version, "the edit has no version of its own");
        sources.role = file(first);
        assert_eq!(policy::resolve(&sources).version == version, is_held);
    }
}

#[test]
fn a_wider_role_or_none_is_accepted_through_the_gate() {
    let mut sources = Sources { role: file("allowed: [src/**]"), ..sources("", &[]) };
    observe(&mut sources);
    sources.role = file("allowed: [src/**, ops/**]");
    assert_eq!(weaken(&mut sources, Edit::AcceptRole), ["role.allowed:ops/**: (absent) -> listed"]);
    assert_eq!(observe(&mut sources).0.role.unwrap().allowed, ["src/**", "ops/**"]);
    sources.role = File::Absent;
    assert_eq!(weaken(&mut sources, Edit::AcceptRole), ["role: custom -> (absent)"]);
    assert_eq!(observe(&mut sources).0.role, None);
}

#[test]
fn a_team_file_that_is_damaged_when_first_seen_asks_until_it_is_repaired() {
    let mut sources = Sources { layers: team(file("blocked:\n- *.pem")), ..sources("", &[]) };
    assert_eq!(observe(&mut sources).0.sensitive, [doberman_guest::text::glob::EVERY_PATH]);
    sources.layers = team(file("blocked:\n- '*.pem'"));
    assert!(observe(&mut sources).0.sensitive.is_empty());
}

#[test]
fn a_glob_is_pinned_to_its_branch_until_a_main_line_has_it() {
    let mut sources = sources("", &[]);
    let mut on = |branch: Option<&str>, globs: &str, main_line: Option<&str>| {
        let text = |globs: &str| file(&format!("blocked: [{globs}]"));
        let (branch, main_lines) = (branch.map(str::to_owned), main_line.map(text).into_iter().collect());
        sources.layers = vec![LayerFile { branch, main_lines, ..team(text(globs)).remove(0) }];
        let (policy, lapses) = observe(&mut sources);
        (policy.blocked.join(" "), lapses.iter().map(|step| step.rule.as_str()).collect::<String>())
    };
    for (branch, globs, main_line, blocked, lapsed) in [
        (Some("side"), "a, b", Some("a"), "a b", ""),
        (Some("side"), "", Some("a"), "a b", ""),
        (None, "", None, "a b", ""),
        (Some("main"), "a", None, "a", "file:b"),
        (Some("old"), "", Some(""), "a", ""),
        (Some("side"), "", Some("a"), "a b", ""),
        (Some("main"), "a, b", None, "a b", ""),
        (Some("old"), "", Some(""), "a b", ""),
    ] {
        assert_eq!(on(branch, globs, main_line), (blocked.to_owned(), lapsed.to_owned()), "{branch:?} with {globs}");
    }
}
