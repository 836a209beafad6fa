//! The team's committed `doberman.policy.yaml`, and the pins that keep it from getting weaker.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::class::ABSENT;
use super::globs;
use super::yaml::{self, Fault};
use super::{Checkout, Concern, File, Sources, Step, Warning, warning};
use crate::text::glob::EVERY_PATH;

pub const FILE: &str = "doberman.policy.yaml";

/// It serialises as the pin's file, and as a snapshot's `repo_policy`.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Globs {
    pub blocked: BTreeSet<String>,
    pub sensitive: BTreeSet<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Absent,
    Sensitive,
    Blocked,
}

impl Globs {
    pub fn is_empty(&self) -> bool {
        self.blocked.is_empty() && self.sensitive.is_empty()
    }

    fn rank(&self, glob: &str) -> Rank {
        match (self.blocked.contains(glob), self.sensitive.contains(glob)) {
            (true, _) => Rank::Blocked,
            (false, true) => Rank::Sensitive,
            (false, false) => Rank::Absent,
        }
    }

    /// The globs that `other` lacks, or ranks lower.
    fn beyond<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = (&'a String, Rank)> {
        let blocked = self.blocked.difference(&other.blocked).map(|glob| (glob, Rank::Blocked));
        let is_unblocked = |glob: &&String| !self.blocked.contains(*glob) && !other.blocked.contains(*glob);
        let sensitive = self.sensitive.difference(&other.sensitive).filter(is_unblocked);
        blocked.chain(sensitive.map(|glob| (glob, Rank::Sensitive)))
    }

    fn raise(&mut self, glob: &str, rank: Rank) {
        if self.rank(glob) < rank {
            if rank == Rank::Blocked { &mut self.blocked } else { &mut self.sensitive }.insert(glob.to_owned());
        }
    }

    fn absorb(&mut self, other: &Self) {
        let mut added: Self = other.beyond(self).collect();
        self.blocked.append(&mut added.blocked);
        self.sensitive.append(&mut added.sensitive);
    }

    fn step(&self, glob: &str, after: &Self) -> Option<Step> {
        let [before, after] = [self, after].map(|globs| [ABSENT, "monitor", "enforce"][globs.rank(glob) as usize]);
        Step::between(format!("file:{glob}"), before, after)
    }

    pub fn steps_to(&self, after: &Self) -> Vec<Step> {
        let globs: BTreeSet<&String> = self.beyond(after).chain(after.beyond(self)).map(|(glob, _)| glob).collect();
        globs.into_iter().filter_map(|glob| self.step(glob, after)).collect()
    }

    pub fn pin_text(&self) -> String {
        crate::syntax::canonical_json::of_sorted(self) + "\n"
    }
}

impl<'a> FromIterator<(&'a String, Rank)> for Globs {
    fn from_iter<Ranked: IntoIterator<Item = (&'a String, Rank)>>(ranked: Ranked) -> Self {
        let mut globs = Self::default();
        ranked.into_iter().for_each(|(glob, rank)| globs.raise(glob, rank));
        globs
    }
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TeamPins {
    /// The globs that a branch has proposed, and no main line has taken. They hold on that branch.
    branches: BTreeMap<String, Globs>,
    /// The branch that a checkout was last on, if that has globs of its own.
    checkouts: BTreeMap<String, String>,
    /// These hold on every branch.
    pub shared: Globs,
}

pub struct Team<'a> {
    /// Each with the globs of its file: none if that is absent or rejected.
    checkouts: Vec<(&'a Checkout, Globs)>,
    /// The globs of all those files.
    written: Globs,
    pub rejection: Option<Fault>,
    /// Nothing if it is unreadable.
    pin_file: Option<Globs>,
    /// With those of the pin's file.
    pins: TeamPins,
    /// The pins that hold on the branches that are checked out.
    pinned: Globs,
}

impl<'a> Team<'a> {
    pub fn read(sources: &'a Sources, mut pins: TeamPins, warnings: &mut Vec<Warning>) -> Self {
        let (mut checkouts, mut written, mut rejection) = (Vec::new(), Globs::default(), None);
        for checkout in &sources.checkouts {
            let globs = read_globs(&checkout.team, warnings).map_err(|fault| rejection = Some(fault));
            let globs = globs.unwrap_or_default();
            let Globs { mut blocked, mut sensitive } = globs.clone();
            written.blocked.append(&mut blocked);
            written.sensitive.append(&mut sensitive);
            checkouts.push((checkout, globs));
        }
        let pin_file = match &sources.pin_file {
            File::Absent => Some(Globs::default()),
            File::Unreadable(_) => None,
            File::Content(bytes) => serde_json::from_slice(bytes).ok(),
        };
        pin_file.iter().for_each(|globs| pins.shared.absorb(globs));
        let mut team = Self { checkouts, written, rejection, pin_file, pinned: Globs::default(), pins };
        let mut pinned = team.pins.shared.clone();
        team.pins.branches.iter().filter(|(branch, _)| team.is_on(branch)).for_each(|(_, own)| pinned.absorb(own));
        team.pinned = pinned;
        warnings.extend(team.warnings());
        team
    }

    /// A checkout whose branch is not known may be on any.
    fn is_on(&self, branch: &str) -> bool {
        self.checkouts.iter().any(|(checkout, _)| checkout.branch.as_ref().is_none_or(|own| own == branch))
    }

    fn warnings(&self) -> impl Iterator<Item = Warning> {
        let rejected = self.rejection.as_ref().map(|fault| {
            let outcome =
                if self.is_blind() { "every path asks until it is repaired" } else { "only pinned globs apply" };
            warning(Concern::Damaged, format!("{FILE} is rejected ({fault}); {outcome}"))
        });
        let advice = "`doberman policy-file --accept` pins the file as it is";
        let of_pins = match self.pending() {
            _ if self.pin_file.is_none() => {
                Some(warning(Concern::Damaged, format!(".doberman/policy_file_pin.json is unreadable; {advice}")))
            }
            count if count == 0 || self.rejection.is_some() => None,
            count => {
                let message = format!("{count} pinned glob(s) still apply, though {FILE} drops them; {advice}");
                Some(warning(Concern::Held, message))
            }
        };
        rejected.into_iter().chain(of_pins)
    }

    /// The team has a file, and nothing tells what it protects.
    fn is_blind(&self) -> bool {
        self.rejection.is_some() && self.written.is_empty() && self.pinned.is_empty()
    }

    /// How many pinned globs the file has dropped or weakened.
    pub fn pending(&self) -> usize {
        self.pinned.beyond(&self.written).count()
    }

    pub fn in_force(&self) -> Globs {
        let mut globs = self.written.clone();
        globs.absorb(&self.pinned);
        if self.is_blind() {
            globs.raise(EVERY_PATH, Rank::Sensitive);
        }
        globs
    }

    /// The pins once they hold every glob of the files.
    pub fn next_pins(&self) -> TeamPins {
        let mut next = self.pins.clone();
        for (checkout, globs) in &self.checkouts {
            let side = checkout.branch.as_ref().filter(|_| !checkout.main_lines.is_empty());
            // A main line whose file cannot be read may have any glob.
            let main_lines: Vec<Option<Globs>> =
                checkout.main_lines.iter().map(|file| read_globs(file, &mut Vec::new()).ok()).collect();
            let own = checkout.branch.as_ref().and_then(|branch| self.pins.branches.get(branch));
            for (glob, rank) in globs.beyond(&self.pins.shared) {
                let on_main = |main: &Option<Globs>| main.as_ref().map_or(rank, |main| main.rank(glob));
                match side {
                    _ if own.is_some_and(|own| own.rank(glob) >= rank) => {}
                    Some(branch) => {
                        main_lines.iter().for_each(|main| next.shared.raise(glob, on_main(main).min(rank)));
                        next.branches.entry(branch.clone()).or_default().raise(glob, rank);
                    }
                    None => next.shared.raise(glob, rank),
                }
            }
            next.checkouts.extend(checkout.branch.clone().map(|branch| (checkout.folder.clone(), branch)));
        }
        next.branches.values_mut().for_each(|own| *own = own.beyond(&next.shared).collect());
        next.branches.retain(|_, own| !own.is_empty());
        next.checkouts.retain(|_, branch| next.branches.contains_key(branch));
        next
    }

    /// The pin's file travels with the checkout, where the anchor may not. An unreadable one waits for the gate.
    pub fn next_pin_file(&self, next: &TeamPins) -> Option<String> {
        let is_behind = next.shared.beyond(self.pin_file.as_ref()?).next().is_some();
        is_behind.then(|| next.shared.pin_text())
    }

    /// The ledger rows for the globs of a branch that a checkout has left.
    pub fn lapses(&self) -> Vec<Step> {
        let last = self.checkouts.iter().filter_map(|(checkout, _)| self.pins.checkouts.get(&checkout.folder));
        let left = last.filter(|branch| !self.is_on(branch)).filter_map(|branch| self.pins.branches.get(branch));
        let steps = |own: &Globs| -> Vec<Step> {
            let in_force = self.in_force();
            own.beyond(&in_force).filter_map(|(glob, _)| own.step(glob, &in_force)).collect()
        };
        left.flat_map(steps).collect()
    }

    /// The ledger rows and the pins, if the files are taken as they are. Nothing if they drop no glob.
    pub fn accepted(&self) -> Option<(Vec<Step>, TeamPins)> {
        let mut steps = self.pinned.steps_to(&self.written);
        match self.pin_file {
            Some(_) if self.pending() == 0 => return None,
            Some(_) => {}
            // Nobody can tell what it held.
            None => steps.extend(Step::between("policy_file_pin", "unreadable", "rewritten")),
        }
        let mut pins = self.pins.clone();
        let none = Globs::default();
        pins.shared =
            self.pins.shared.beyond(&none).map(|(glob, rank)| (glob, rank.min(self.written.rank(glob)))).collect();
        pins.branches.retain(|branch, _| !self.is_on(branch));
        Some((steps, pins))
    }
}

fn read_globs(file: &File, warnings: &mut Vec<Warning>) -> Result<Globs, Fault> {
    let Some(root) = yaml::parse(file)? else {
        return Ok(Globs::default());
    };
    if let Some(version) = root.get("version").filter(|version| version.plain() != Some("1")) {
        return Err(version.expected("version", "1"));
    }
    root.warn_of_other_keys(FILE, &["version", "blocked", "sensitive"], warnings);
    let mut list = |key| -> Result<_, Fault> {
        let listed = root.set(key).map(|node| node.texts(key)).transpose()?.unwrap_or_default();
        Ok(globs::read(FILE, listed, globs::Purpose::Protect, warnings).into_iter().collect())
    };
    Ok(Globs { blocked: list("blocked")?, sensitive: list("sensitive")? })
}
