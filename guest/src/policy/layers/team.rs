//! The team's committed `doberman.policy.yaml`, and the pins that keep it from getting weaker.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Weighed, read, rule_id, steps};
use crate::policy::approved::Approved;
use crate::policy::settings::paths::Globs;
use crate::policy::settings::{Reader, Setting, Settings};
use crate::policy::{Class, Concern, File, Layer, LayerFile, Sources, Step, Warning, warning};
use crate::text::glob::EVERY_PATH;
use crate::text::holds;

pub const FILE: &str = "doberman.policy.yaml";
const ADVICE: &str = "`doberman policy-file --accept` pins the file as it is";

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TeamPins {
    /// What a branch has proposed, and no main line has taken. It holds on that branch.
    branches: BTreeMap<String, Settings>,
    /// The branch that a checkout was last on, if that has pins of its own.
    checkouts: BTreeMap<String, String>,
    /// This holds on every branch.
    pub shared: Settings,
}

pub struct Team<'a> {
    /// The file of each checkout, with its demands: none if it is absent or rejected.
    checkouts: Vec<(&'a LayerFile, Settings)>,
    /// All those files together.
    pub weighed: Weighed,
    /// Nothing if it is unreadable.
    pin_file: Option<Globs>,
    /// With those of the pin's file.
    pins: TeamPins,
}

impl<'a> Team<'a> {
    pub fn read(sources: &'a Sources, approved: &Approved, mut pins: TeamPins, warnings: &mut Vec<Warning>) -> Self {
        let (mut checkouts, mut written, mut rejection) = (Vec::new(), None::<Settings>, None);
        for file in sources.layers.iter().filter(|file| file.layer == Layer::Team) {
            let (settings, fault, _) = read(Some(file), sources.now, warnings);
            checkouts.push((file, if fault.is_none() { settings.demands() } else { Settings::default() }));
            rejection = fault.map(|fault| (file, fault)).or(rejection);
            written = Some(match written {
                Some(others) => others.with(&settings),
                None => settings,
            });
        }
        let pin_file = match &sources.pin_file {
            File::Absent => Some(Globs::default()),
            File::Unreadable(_) => None,
            File::Content(bytes) => serde_json::from_slice(bytes).ok(),
        };
        pin_file.iter().for_each(|globs| pins.shared.paths.absorb(globs));
        let mut team = Self { checkouts, weighed: Weighed::default(), pin_file, pins };

        let of_branches = team.pins.branches.iter().filter(|(branch, _)| team.is_on(branch)).map(|(_, own)| own);
        let sound = team.checkouts.iter().map(|(_, demands)| demands);
        // Whoever wrote the pins, they only tighten.
        let pinned = of_branches.chain(sound).fold(team.pins.shared.clone(), Settings::with).demands();
        let present = team.checkouts.iter().map(|(file, _)| *file).rfind(|file| file.content != File::Absent);
        let (damaged, fault) = rejection.unzip();
        let approvals = |field: &str| approved.get(&rule_id(Layer::Team, field));
        team.weighed = Weighed::new(present, written.unwrap_or_default(), fault, &pinned, &approvals);
        let in_force = &mut team.weighed.in_force;
        if in_force.damaged.is_set && damaged.is_some_and(|file| has_only_globs(&file.content)) {
            in_force.damaged.is_set = false;
            in_force.paths.sensitive = [EVERY_PATH.to_owned()].into();
        }

        warnings.extend(team.weighed.damage(FILE));
        warnings.extend(match team.pin_file {
            None => Some(warning(Concern::Damaged, format!(".doberman/policy_file_pin.json is unreadable; {ADVICE}"))),
            Some(_) => team.weighed.holding(FILE, ADVICE),
        });
        team
    }

    /// A checkout whose branch is not known may be on any.
    fn is_on(&self, branch: &str) -> bool {
        self.checkouts.iter().any(|(checkout, _)| checkout.branch.as_ref().is_none_or(|own| own == branch))
    }

    /// The pins once they hold all that the files demand.
    pub fn next_pins(&self) -> TeamPins {
        let mut next = self.pins.clone();
        for (checkout, demands) in &self.checkouts {
            let mut added = demands.beyond(&self.pins.shared);
            if let Some(own) = checkout.branch.as_ref().and_then(|branch| self.pins.branches.get(branch)) {
                added = added.beyond(own);
            }
            match checkout.branch.as_ref().filter(|_| !checkout.main_lines.is_empty()) {
                Some(branch) => {
                    for (main, reader) in checkout.main_lines.iter().map(|file| Reader::read(FILE, file)) {
                        // A main line whose file cannot be read may demand anything.
                        next.shared.absorb(&added.shared_with(if reader.faults.is_empty() { &main } else { &added }));
                    }
                    next.branches.entry(branch.clone()).or_default().absorb(&added);
                }
                None => next.shared.absorb(&added),
            }
            next.checkouts.extend(checkout.branch.clone().map(|branch| (folder(checkout).to_owned(), branch)));
        }
        next.branches.values_mut().for_each(|own| *own = own.beyond(&next.shared));
        next.branches.retain(|_, own| !own.is_empty());
        next.checkouts.retain(|_, branch| next.branches.contains_key(branch));
        next
    }

    /// The pin's file travels with the checkout, where the anchor may not. An unreadable one waits for the gate.
    pub fn next_pin_file(&self, next: &TeamPins) -> Option<String> {
        let globs = &next.shared.paths;
        (!globs.beyond(self.pin_file.as_ref()?).is_empty()).then(|| globs.pin_text())
    }

    /// The ledger rows for the pins of a branch that a checkout has left.
    pub fn lapses(&self) -> Vec<Step> {
        let last = self.checkouts.iter().filter_map(|(checkout, _)| self.pins.checkouts.get(folder(checkout)));
        let left = last.filter(|branch| !self.is_on(branch)).filter_map(|branch| self.pins.branches.get(branch));
        let changes = left.flat_map(|own| own.changes_to(&self.weighed.in_force.demands()));
        steps(Layer::Team, changes.filter(|change| change.class == Class::Weaken).collect())
    }

    /// The ledger rows and the pins, if the files are taken as they are. Nothing if they loosen nothing.
    pub fn accepted(&self) -> Option<(Vec<Step>, TeamPins)> {
        let mut steps = steps(Layer::Team, self.weighed.pending());
        // Nobody can tell what it held.
        steps.extend(Step::between("policy_file_pin", "unreadable", "rewritten").filter(|_| self.pin_file.is_none()));
        let mut pins = self.pins.clone();
        pins.shared = self.pins.shared.shared_with(&self.weighed.written);
        pins.branches.retain(|branch, _| !self.is_on(branch));
        (!steps.is_empty()).then_some((steps, pins))
    }
}

fn folder(checkout: &LayerFile) -> &str {
    checkout.path.strip_suffix(FILE).unwrap_or(&checkout.path).trim_end_matches(['/', '\\'])
}

/// Whether a damaged file can have been about nothing but paths.
fn has_only_globs(file: &File) -> bool {
    let is_other = |key: &&str| *key != "version" && !Globs::KEYS.contains(key);
    let has = |bytes: &[u8], key: &str| holds(bytes, key.as_bytes());
    matches!(file, File::Content(bytes) if !Settings::keys().into_iter().filter(is_other).any(|key| has(bytes, key)))
}
