//! The team's committed `doberman.policy.yaml`, and the local pin that keeps it from getting weaker.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::class::{ABSENT, Rule};
use super::role::{clean_globs, warn_of_idle_globs};
use super::yaml::{self, Fault};
use super::{Class, Concern, File, Step, Warning, warning};

pub const FILE: &str = "doberman.policy.yaml";

/// It serialises as the pin, and as a snapshot's `repo_policy`.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Globs {
    pub blocked: BTreeSet<String>,
    pub sensitive: BTreeSet<String>,
}

impl Globs {
    pub fn is_empty(&self) -> bool {
        self.blocked.is_empty() && self.sensitive.is_empty()
    }

    /// A glob's rank, in the ledger's words.
    fn state(&self, glob: &str) -> &'static str {
        match (self.blocked.contains(glob), self.sensitive.contains(glob)) {
            (true, _) => "enforce",
            (false, true) => "monitor",
            (false, false) => ABSENT,
        }
    }

    pub fn steps_to(&self, after: &Self) -> Vec<Step> {
        let globs: BTreeSet<&String> =
            [&self.blocked, &self.sensitive, &after.blocked, &after.sensitive].into_iter().flatten().collect();
        let step = |glob: &String| Step::between(format!("file:{glob}"), self.state(glob), after.state(glob));
        globs.into_iter().filter_map(step).collect()
    }

    pub fn pin_text(&self) -> String {
        crate::canonical::of_sorted(self) + "\n"
    }
}

pub struct Team {
    /// Empty if the file is absent or rejected.
    pub file: Globs,
    pub rejection: Option<Fault>,
    /// Nothing if the pin is unreadable.
    pub pin: Option<Globs>,
    /// From the pin to the file.
    pub steps: Vec<Step>,
}

impl Team {
    pub fn read(file: &File, pin: &File, warnings: &mut Vec<Warning>) -> Self {
        let (file, rejection) = match read_globs(file, warnings) {
            Ok(globs) => (globs, None),
            Err(fault) => (Globs::default(), Some(fault)),
        };
        let pin = match pin {
            File::Absent => Some(Globs::default()),
            File::Unreadable(_) => None,
            File::Content(bytes) => serde_json::from_slice(bytes).ok(),
        };
        let steps = pin.as_ref().map(|pin| pin.steps_to(&file)).unwrap_or_default();
        let team = Self { file, rejection, pin, steps };

        if let Some(fault) = &team.rejection {
            warnings.push(warning(Concern::Damaged, format!("{FILE} is rejected ({fault}); only pinned globs apply")));
        }
        let advice = "`doberman policy-file --accept` pins the file as it is";
        if team.pin.is_none() {
            warnings.push(warning(Concern::Damaged, format!(".doberman/policy_file_pin.json is unreadable; {advice}")));
        } else if team.pending() > 0 && team.rejection.is_none() {
            let message = format!("{} pinned glob(s) still apply, though {FILE} drops them; {advice}", team.pending());
            warnings.push(warning(Concern::Held, message));
        }
        team
    }

    /// How many pinned globs the file has dropped or weakened.
    pub fn pending(&self) -> usize {
        self.steps.iter().filter(|step| Rule::Glob.class(&step.before, &step.after) == Class::Weaken).count()
    }

    pub fn in_force(&self) -> Globs {
        let mut globs = self.file.clone();
        if let Some(pin) = self.pin.as_ref().filter(|_| self.pending() > 0) {
            globs.blocked.extend(pin.blocked.iter().cloned());
            globs.sensitive.extend(pin.sensitive.iter().cloned());
        }
        globs
    }

    /// The pin follows a file that is stronger, and in no way weaker.
    pub fn new_pin(&self) -> Option<String> {
        (!self.steps.is_empty() && self.pending() == 0).then(|| self.file.pin_text())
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
    let globs = |key| -> Result<_, Fault> {
        let listed = root.set(key).map(|node| node.texts(key)).transpose()?;
        Ok(clean_globs(listed.unwrap_or_default()).into_iter().collect())
    };
    let globs = Globs { blocked: globs("blocked")?, sensitive: globs("sensitive")? };
    warn_of_idle_globs(FILE, globs.blocked.iter().chain(&globs.sensitive), warnings);
    Ok(globs)
}
