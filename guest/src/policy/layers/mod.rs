//! The organisation's, the user's and the team's files, each weighed against what was pinned of it.

mod organisation;
pub mod team;
pub mod user;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::approved::Approved;
use super::settings::{Approvals, Reader, Settings, allow, paths};
use super::yaml::Fault;
use super::{Class, Concern, Difference, File, Layer, LayerFile, LayerSummary, Sources, Step, Warning, warning};
use crate::syntax::canonical_json;
use crate::types::names::Named;
use team::{Team, TeamPins};

/// What is pinned for all of a user's repositories.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct UserPins {
    /// The grants of the user's file that have passed the gate.
    approved: BTreeMap<String, String>,
    organisation: Settings,
    user: Settings,
}

impl UserPins {
    fn of(sources: &Sources) -> Self {
        if sources.user_pins.is_empty() {
            return Self::default();
        }
        let Self { mut approved, organisation, user } = serde_json::from_str(&sources.user_pins).unwrap_or_default();
        approved.retain(|_, _| sources.trusts_user_pins);
        Self { approved, organisation: organisation.demands(), user: user.demands() }
    }

    pub fn text(&self) -> String {
        if *self == Self::default() { String::new() } else { canonical_json::of_sorted(self) }
    }
}

/// One layer: what its file asks for, and what it gets.
#[derive(Default)]
pub struct Weighed {
    /// None if the file is not there.
    pub path: Option<String>,
    /// All that could be read, less the allowances that have ended.
    pub written: Settings,
    pub in_force: Settings,
    pub fault: Option<Fault>,
}

impl Weighed {
    /// A file that is damaged grants nothing. With nothing pinned, nobody can tell what it restricts.
    fn new(
        file: Option<&LayerFile>,
        written: Settings,
        fault: Option<Fault>,
        pinned: &Settings,
        approvals: Approvals,
    ) -> Self {
        let mut in_force = written.clone();
        in_force.keep_approved(if fault.is_some() { &|_| None } else { approvals });
        in_force.absorb(pinned);
        in_force.damaged.is_set = fault.is_some() && pinned.is_empty();
        let path = file.filter(|file| file.content != File::Absent).map(|file| file.path.clone());
        Self { path, written, in_force, fault }
    }

    /// What the file loosens, and does not get.
    pub fn pending(&self) -> Vec<Difference> {
        let mut changes = self.in_force.changes_to(&self.written);
        changes.retain(|change| change.class == Class::Weaken && self.fault.is_none());
        changes
    }

    fn damage(&self, name: &str) -> Option<Warning> {
        let outcome = match () {
            () if self.in_force.damaged.is_set => "every call asks until it is repaired",
            () if self.in_force.paths.sensitive.contains(crate::text::glob::EVERY_PATH) => {
                "every path asks until it is repaired"
            }
            () => "what was pinned still applies",
        };
        Some(warning(Concern::Damaged, format!("{name} is rejected ({}); {outcome}", self.fault.as_ref()?)))
    }

    fn holding(&self, name: &str, advice: &str) -> Option<Warning> {
        let count = self.pending().len();
        let cause = if self.path.is_some() { "loosens" } else { "is missing, which would loosen" };
        let message = format!("{name} {cause} {count} setting(s) that are held as they were; {advice}");
        (count > 0).then(|| warning(Concern::Held, message))
    }

    fn summary(&self, layer: Layer) -> LayerSummary {
        let (settings, count) = (&self.in_force, |length: usize| length.try_into().unwrap_or(u32::MAX));
        let mut rules: Vec<String> = settings.rules.all.iter().map(|rule| rule.id.clone()).collect();
        rules.dedup();
        LayerSummary {
            layer,
            path: self.path.clone(),
            digest: (!settings.is_empty()).then(|| settings.digest()),
            mode: settings.mode.get(),
            role: settings.role.role.as_ref().map(|role| role.name.clone()),
            rules,
            blocked: count(settings.paths.blocked.len()),
            sensitive: count(settings.paths.sensitive.len()),
            forbids_allowances: settings.allowances.are_forbidden,
            fault: self.fault.as_ref().map(ToString::to_string),
            pending: steps(layer, self.pending()),
        }
    }
}

pub struct Layers<'a> {
    pub organisation: Weighed,
    pub user: Weighed,
    pub team: Team<'a>,
    /// The repository's own allowances. The ledger is their only list, so no edit of a file adds one.
    pub repository: Settings,
    /// As they are once they hold all that is in force.
    pub user_pins: UserPins,
    pub has_new_user_pins: bool,
}

impl<'a> Layers<'a> {
    pub fn read(sources: &'a Sources, approved: &Approved, team_pins: TeamPins, warnings: &mut Vec<Warning>) -> Self {
        let pins = UserPins::of(sources);
        let mut user_pins = pins.clone();
        let organisation = organisation::weigh(sources, &mut user_pins, warnings);
        let user = user::weigh(sources, &mut user_pins, warnings);
        let team = Team::read(sources, approved, team_pins, warnings);
        let mut repository = Settings::default();
        repository.allow.entries = own_allowances(approved).filter(|entry| entry.end() > sources.now).collect();
        Self { organisation, user, team, repository, has_new_user_pins: user_pins != pins, user_pins }
    }

    fn files(&self) -> [(Layer, &Weighed); 3] {
        [(Layer::Organisation, &self.organisation), (Layer::User, &self.user), (Layer::Team, &self.team.weighed)]
    }

    /// Those that set something, less the allowances that another forbids.
    pub fn in_force(&self, warnings: &mut Vec<Warning>) -> Vec<(Layer, Settings)> {
        let all = self.files().map(|(layer, file)| (layer, &file.in_force));
        let permitted = |(layer, settings): (Layer, &Settings)| {
            let mut settings = settings.clone();
            if let Some(forbidder) = self.forbidder_of(layer).filter(|_| !settings.allow.entries.is_empty()) {
                let (own, theirs) = (layer.name(), forbidder.name());
                let message = format!("the {own}'s allowances have no effect: the {theirs}'s policy forbids them");
                warnings.push(warning(Concern::Ignored, message));
                settings.allow.entries.clear();
            }
            (!settings.is_empty()).then_some((layer, settings))
        };
        all.into_iter().chain([(Layer::Repository, &self.repository)]).filter_map(permitted).collect()
    }

    /// The first other layer that forbids allowances.
    pub fn forbidder_of(&self, layer: Layer) -> Option<Layer> {
        let forbids = |(other, file): &(Layer, &Weighed)| *other != layer && file.in_force.allowances.are_forbidden;
        self.files().into_iter().find(forbids).map(|(other, _)| other)
    }

    pub fn summaries(&self) -> Vec<LayerSummary> {
        self.files().map(|(layer, file)| file.summary(layer)).into()
    }
}

/// With those that have ended.
pub fn own_allowances(approved: &Approved) -> impl Iterator<Item = allow::Entry> {
    approved
        .iter()
        .filter(|(rule, _)| rule.starts_with(allow::RULE))
        .filter_map(|(_, state)| allow::Entry::parse(state))
}

/// A layer's setting as the ledger names it. The team's globs and the repository's allowances need no prefix.
pub fn rule_id(layer: Layer, field: &str) -> String {
    match layer {
        Layer::Repository => field.to_owned(),
        Layer::Team if field.starts_with(paths::RULE) => field.to_owned(),
        _ => format!("{}.{field}", layer.name()),
    }
}

pub fn steps(layer: Layer, changes: Vec<Difference>) -> Vec<Step> {
    let step = |Difference { field, before, after, .. }| Step { rule: rule_id(layer, &field), before, after };
    changes.into_iter().map(step).collect()
}

fn file_of(sources: &Sources, layer: Layer) -> Option<&LayerFile> {
    sources.layers.iter().find(|file| file.layer == layer)
}

/// The settings as of now, and the first fault.
fn read(file: Option<&LayerFile>, now: f64, warnings: &mut Vec<Warning>) -> (Settings, Option<Fault>, Reader) {
    let Some(file) = file.filter(|file| file.content != File::Absent) else {
        return Default::default();
    };
    let name = if file.layer == Layer::Team { team::FILE } else { &file.path };
    let (mut settings, mut reader) = Reader::read(name, &file.content);
    settings.allow.entries.retain(|entry| entry.end() > now);
    let mut fault = reader.faults.first().cloned();
    match reader.other_key.take() {
        // Teams' files have always been free to hold other keys.
        Some(key) if file.layer == Layer::Team => {
            reader.warnings.push(warning(Concern::Ignored, format!("{name} has a key that has no effect ({key})")));
        }
        key => fault = fault.or(key),
    }
    reader.warnings.retain(|warning| !warnings.contains(warning));
    warnings.append(&mut reader.warnings);
    (settings, fault, reader)
}
