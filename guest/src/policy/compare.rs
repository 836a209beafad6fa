//! Two snapshots, field by field.

use std::collections::{BTreeMap, BTreeSet};

use super::class::{self, ABSENT, DEFAULT_ROLE, EXPIRY, MODE, REVERT, ROLE};
use super::role::Role;
use super::snapshot::Snapshot;
use super::{Class, Difference, Enforcement, Layer, Step, Weight, layers, plugins};
use crate::syntax::canonical_json;
use crate::types::names::Named;

/// Lists what is acted on first, then what differs only in the file.
pub fn compare(before: &str, after: &str) -> Result<Vec<Difference>, String> {
    let (before, after) = (Snapshot::parse(before)?, Snapshot::parse(after)?);
    // Which of two engines is the stricter cannot be told.
    let engine = Step::between("engine", &before.engine, &after.engine);
    let mut differences: Vec<_> = engine.map(|step| step.classed(Class::Neutral)).into_iter().collect();
    let settings = before.settings(&before.dials()).into_iter().zip(after.settings(&after.dials()));
    let steps = settings.filter_map(|((rule, before), (_, after))| Step::between(rule, &before, &after));
    for step in steps {
        let mut causes = vec![(step.rule.clone(), step.after.clone())];
        if Weight::parse(&step.rule).is_some() && after.doc.preferences.is_none() {
            causes.push((MODE.to_owned(), after.dials().mode.name().to_owned()));
        }
        if step.rule == MODE || Weight::parse(&step.rule).is_some() {
            let mode_of = |layer| after.layer(layer).mode.get().map_or(ABSENT, Named::name).to_owned();
            let changed = Layer::ALL.iter().filter(|&&layer| before.layer(layer).mode != after.layer(layer).mode);
            causes.extend(changed.map(|&layer| (layers::rule_id(layer, MODE), mode_of(layer))));
        }
        // A timer matters only between two states that are both turned down.
        let is_idle = [&before, &after].iter().any(|snapshot| snapshot.enforcement() == Enforcement::Enforce);
        let class =
            if is_idle && matches!(step.rule.as_str(), EXPIRY | REVERT) { Class::Neutral } else { step.class() };
        differences.push(Difference { causes, ..step.classed(class) });
    }
    differences.extend(role_differences(before.role.as_ref(), after.role.as_ref()));
    for &layer in Layer::ALL {
        let (from, to) = (before.layer(layer), after.layer(layer));
        if from != to && [&before, &after].iter().any(|snapshot| !snapshot.layers.is_empty()) {
            let [from, to] = [&from, &to].map(|it| if it.is_empty() { ABSENT.to_owned() } else { it.digest() });
            let step = Step::between(format!("layer:{}", layer.name()), &from, &to);
            differences.extend(step.map(|step| step.classed(Class::Neutral)));
        }
        differences.extend(from.changes_to(&to).into_iter().map(|change| {
            let field = layers::rule_id(layer, &change.field);
            Difference { causes: vec![(field.clone(), change.after.clone())], field, ..change }
        }));
    }

    let plugins = |snapshot: &Snapshot| {
        snapshot.plugins.iter().map(|plugin| ([plugins::RULE, &plugin.name].concat(), plugin.sha256.clone())).collect()
    };
    for step in steps_between(&plugins(&before), &plugins(&after)) {
        let (class, causes) = (plugins::class(&step), vec![(step.rule.clone(), step.after.clone())]);
        differences.push(Difference { causes, ..step.classed(class) });
    }

    let is_told = |step: &Step| differences.iter().any(|told| step.rule.strip_prefix("doc.") == Some(&told.field));
    let mut rest = steps_between(&as_written(&before), &as_written(&after));
    rest.retain(|step| !is_told(step));
    differences.extend(rest.into_iter().map(|step| step.classed(Class::Neutral)));
    Ok(differences)
}

fn steps_between(before: &BTreeMap<String, String>, after: &BTreeMap<String, String>) -> Vec<Step> {
    let fields: BTreeSet<&String> = before.keys().chain(after.keys()).collect();
    let step = |field: &String| {
        let [before, after] = [before, after].map(|values| values.get(field).map_or(ABSENT, String::as_str));
        Step::between(field, before, after)
    };
    fields.into_iter().filter_map(step).collect()
}

/// What is hashed as the file has it, whether or not it is acted on.
fn as_written(Snapshot { doc, held, role, role_file, .. }: &Snapshot) -> BTreeMap<String, String> {
    let digest = |json: String| format!("sha256:{}", &canonical_json::id(&json)[4..12]);
    let block = |is_set: bool| if is_set { "set" } else { ABSENT }.to_owned();
    let mut fields = BTreeMap::from([
        ("doc.mode".to_owned(), doc.mode.clone()),
        ("doc.enforcement".to_owned(), doc.enforcement.clone()),
        (
            "doc.items".to_owned(),
            format!("{} item(s), {}", doc.items.len(), digest(canonical_json::of_sorted(&doc.items))),
        ),
        ("doc.preferences".to_owned(), block(doc.preferences.is_some())),
        ("doc.egress_velocity_thresholds".to_owned(), block(doc.egress_velocity_thresholds.is_some())),
    ]);
    fields.extend(held.0.iter().map(|(rule, floor)| (format!("held.{rule}"), canonical_json::of_sorted(floor))));
    // The order of globs is hashed too.
    fields.extend(role.iter().map(|role| (format!("doc.{ROLE}"), digest(canonical_json::of_sorted(role)))));
    fields.extend(role_file.iter().map(|file| ("role_file".to_owned(), digest(canonical_json::of_sorted(file)))));
    fields
}

/// Globs are compared as text, so a new allowed glob is wider unless it lies in a folder that was allowed whole.
pub fn role_differences(before: Option<&Role>, after: Option<&Role>) -> Vec<Difference> {
    let [name_before, name_after] = [before, after].map(|role| role.map_or(ABSENT, |role| &role.name));
    let class = match (before, after) {
        (None, _) => Class::Strengthen,
        (_, None) => Class::Weaken,
        (Some(_), Some(_)) => Class::Neutral,
    };
    let mut differences: Vec<_> =
        Step::between(ROLE, name_before, name_after).map(|step| step.classed(class)).into_iter().collect();
    if let Some((before, after)) = before.zip(after) {
        let (was_allowed, entries) = (before.allows(), role_entries(after));
        for step in steps_between(&role_entries(before), &entries) {
            let class = match (step.rule.split_once(':').unwrap_or_default(), step.before == ABSENT) {
                (("role.allowed", glob), true) if was_allowed(glob) => Class::Neutral,
                (("role.suspicious", glob), false) if entries.contains_key(&format!("role.blocked:{glob}")) => {
                    Class::Neutral
                }
                ((list, _), is_added) if (list == "role.allowed") == is_added => Class::Weaken,
                _ => Class::Strengthen,
            };
            differences.push(step.classed(class));
        }
    }
    let mut causes = vec![(ROLE.to_owned(), name_after.to_owned())];
    if matches!((name_before, name_after), (ABSENT, "default") | ("default", ABSENT)) {
        causes.push((DEFAULT_ROLE.to_owned(), class::flag(after.is_some()).to_owned()));
    }
    for difference in &mut differences {
        difference.causes = [&[(difference.field.clone(), difference.after.clone())], &causes[..]].concat();
    }
    differences
}

fn role_entries(role: &Role) -> BTreeMap<String, String> {
    let lists = [
        ("allowed", &role.allowed),
        ("suspicious", &role.suspicious),
        ("blocked", &role.blocked),
        ("protected_branches", &role.protected_branches),
    ];
    let entries = lists.into_iter().flat_map(|(list, entries)| entries.iter().map(move |entry| (list, entry)));
    entries.map(|(list, entry)| (format!("role.{list}:{entry}"), "listed".to_owned())).collect()
}
