//! Standing elevations: for a week, a role may do one type of action to one class of paths outside its scope.

use anyhow::Result;
use jiff::SignedDuration;
use rusqlite::Connection;
use serde::Serialize;
use sha2::{Digest, Sha256};

use crate::base::names::Named;
use crate::base::stamp::Stamp;
use crate::base::wit::actions::ActionType;
use crate::base::wit::policies::Step;
use crate::gate::{self, Prompt};
use crate::state::seals::Anchor;
use crate::state::store::{Store, elevations};
use crate::state::{Repository, ledger};

pub(crate) const OUT_OF_SCOPE: &str = "role_out_of_scope";
const DAYS: u32 = 7;

#[derive(Serialize)]
pub struct Proposal {
    pub id: String,
    kind: &'static str,
    action_type: String,
    target_path_class: String,
    occurrences: u64,
    approval_rate: f64,
    reason_codes: [&'static str; 1],
    ttl_days: u32,
    pub what_would_loosen: String,
    pub why: String,
}

impl Proposal {
    /// `target` is an action type and a path class, whose prompts were all approved.
    pub(crate) fn of(target: &str, occurrences: u64) -> Option<Self> {
        let (action_type, class) = target.split_once(' ')?;
        let verb = action_type.strip_prefix("file_")?;
        (!class.starts_with("hmac:")).then(|| Self {
            id: proposal_id(action_type, class),
            kind: "standing_elevation",
            action_type: action_type.to_owned(),
            target_path_class: class.to_owned(),
            occurrences,
            approval_rate: 1.0,
            reason_codes: [OUT_OF_SCOPE],
            ttl_days: DAYS,
            what_would_loosen: format!("for {DAYS} days, the role may {verb} {class} without asking"),
            why: format!("all {occurrences} prompts for {target} were approved"),
        })
    }

    /// Passes the gate, then grants the elevation. Returns its id.
    pub fn accept(&self, repository: &Repository, prompt: &mut dyn Prompt) -> Result<String> {
        let class = &self.target_path_class;
        let step = Step {
            rule: ledger_rule(class),
            before: "auth_required".to_owned(),
            after: format!("standing_elevation({DAYS}d)"),
        };
        gate::weaken(repository, vec![step], &format!("doberman tune accept {}", self.id), prompt)?;
        let now = Stamp::now();
        let until = now.plus(SignedDuration::from_hours(i64::from(DAYS) * 24));
        Store::open(repository)?.write(|db| elevations::grant(db, class, &task(&self.action_type, class), now, until))
    }
}

/// The live grants for one type of action. Only those that passed this user's gate count, since a
/// clone can bring a store.
pub(crate) fn globs_for(db: &Connection, anchor: &Anchor, action_type: ActionType, now: Stamp) -> Result<Vec<String>> {
    let mut globs = Vec::new();
    for elevation in elevations::live(db, now)? {
        let class = &elevation.scope_glob;
        if elevation.task == Some(task(action_type.name(), class))
            && ledger::has_approved(db, anchor, &ledger_rule(class))?
        {
            // A policy's globs match paths in lower case, and only a class's star is a wildcard.
            globs.push(class.to_lowercase().replace('[', "[[]").replace('?', "[?]"));
        }
    }
    Ok(globs)
}

fn proposal_id(action_type: &str, class: &str) -> String {
    hex::encode(&Sha256::digest(format!("{action_type}|{class}|{OUT_OF_SCOPE}"))[..5])
}

/// A grant's row has no column for the action type, but this names it.
fn task(action_type: &str, class: &str) -> String {
    format!("tune:{}", proposal_id(action_type, class))
}

fn ledger_rule(class: &str) -> String {
    format!("standing_elevation:{class}")
}

/// Returns whether there was such an elevation.
pub fn revoke(repository: &Repository, id: &str) -> Result<bool> {
    Ok(Store::reader(repository)?.is_some() && Store::open(repository)?.write(|db| elevations::revoke(db, id))?)
}
