//! Whether a snapshot is at least as strict as a policy file.

use super::class::ABSENT;
use super::settings::{Reader, Setting, Settings};
use super::snapshot::{Snapshot, preset};
use super::{Class, Enforcement, File, Layer};
use crate::types::names::Named;

pub struct Requirement(Settings);

impl Requirement {
    /// The error names the line.
    pub fn parse(file: &[u8]) -> Result<Self, String> {
        let (settings, reader) = Reader::read("the policy file", &File::Content(file.to_vec()));
        match reader.faults.first().or(reader.other_key.as_ref()) {
            Some(fault) => Err(fault.to_string()),
            None if !reader.has_keys => Err("it is empty".to_owned()),
            None => Ok(Self(settings)),
        }
    }

    /// A short phrase for each way in which what the snapshot acts on falls short, whichever layers make it up.
    /// An allowance that had ended at `since`, in Unix seconds, is none.
    pub fn shortfalls(&self, canonical: &str, since: f64) -> Result<Vec<String>, String> {
        let (required, snapshot) = (&self.0, Snapshot::parse(canonical)?);
        let (layers, dials) = (snapshot.layers(), snapshot.dials());
        let mut held = layers.iter().fold(Settings::default(), |all, (_, settings)| all.with(settings));
        held.mode.set(Some(dials.mode));
        let mut own = Settings::default();
        own.role.role.clone_from(&snapshot.role);
        held.role.absorb(&own.role);
        // Where nobody has used allowances, it does not matter whether they could have.
        held.allowances.are_forbidden = true;

        let unmet = required.beyond(&held).changes_to(&held).into_iter().filter(|it| it.class == Class::Weaken);
        let mut shortfalls: Vec<String> = unmet
            .filter(|change| change.before != ABSENT && !change.field.starts_with("role"))
            .map(|change| match (change.field.replacen(':', " ", 1), &*change.after) {
                (field, ABSENT) => format!("{field} is missing"),
                (field, after) => format!("{field} is {after}, not {}", change.before),
            })
            .collect();
        shortfalls
            .extend(required.role.beyond(&held.role).role.map(|role| format!("role {} does not hold", role.name)));

        if snapshot.enforcement() != Enforcement::Enforce {
            shortfalls.push(format!("enforcement is {}", snapshot.enforcement().name()));
        }
        if let Some(mode) = required.mode.get().filter(|&mode| mode <= dials.mode) {
            let is_lowered = dials.weights.iter().zip(preset(mode)).any(|(weight, least)| *weight < least);
            shortfalls.extend(is_lowered.then(|| format!("a weight is below those of {}", mode.name())));
        }
        if required.mode.get().is_some() || required.role.role.is_some() {
            shortfalls.extend(dials.disabled.iter().map(|item| format!("{} is turned off", item.name())));
        }
        for (layer, settings) in &layers {
            let in_force = settings.allow.entries.iter().filter(|it| it.end() > since);
            let beyond = in_force.filter(|it| !required.allow.entries.iter().any(|own| own.covers(it)));
            for allowance in beyond.map(|entry| entry.in_layer(*layer)) {
                let lifts = |(holder, settings): &(Layer, Settings)| {
                    let is_required = |id: &str| required.rules.all.iter().any(|rule| rule.id == id);
                    let rules = settings.rules.all.iter().map(|rule| &*rule.id).filter(|id| is_required(id));
                    let blocked = required.paths.blocked.intersection(&settings.paths.blocked).map(|_| "blocked");
                    let sensitive =
                        required.paths.sensitive.intersection(&settings.paths.sensitive).map(|_| "sensitive");
                    let of_team = |id| *holder == Layer::Team && allowance.may_lift(&format!("team-{id}"));
                    rules.chain(blocked).chain(sensitive).any(|id| allowance.may_lift(&holder.rule(id)) || of_team(id))
                };
                let lifts_role = required.role.role.is_some() && Layer::of_rule(&allowance.rule).1.starts_with("role-");
                if required.allowances.are_forbidden || lifts_role || layers.iter().any(lifts) {
                    shortfalls.push(format!("the {} allows an exception to {}", layer.name(), allowance.rule));
                }
            }
        }
        Ok(shortfalls)
    }
}
