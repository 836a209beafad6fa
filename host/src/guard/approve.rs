//! A person's answer to a call that was refused with a code.

use anyhow::{Context, Result};

use super::challenge_path;
use crate::base::error::UserError;
use crate::base::key::Key;
use crate::base::stamp::Stamp;
use crate::gate::{self, Denial, Factor, Prompt};
use crate::sandbox::Sandbox;
use crate::state::Repository;
use crate::state::ledger::Method;
use crate::state::seals::decisions::Outcome;
use crate::state::seals::{self, Anchor};
use crate::state::stops::Stop;
use crate::state::store::approvals;
pub use crate::state::store::approvals::Pending;
use crate::state::store::{Store, decisions};

/// A code that waits in a repository.
pub struct Waiting {
    pub repository: Repository,
    pub pending: Pending,
}

pub fn waiting_in(repository: &Repository) -> Result<Vec<Waiting>> {
    let pending = Store::read(repository, |db| approvals::pending(db, Stamp::now()))?.unwrap_or_default();
    Ok(pending.into_iter().map(|pending| Waiting { repository: repository.clone(), pending }).collect())
}

pub fn unknown_code() -> UserError {
    UserError::new("no call is waiting for that code")
        .hint("a code works once, and waits as long as its session, up to a day; have the agent retry for a new one")
}

/// A session that has ended may still be resumed, so its codes get a last few minutes.
pub fn end_session(repository: &Repository, session: &str) -> Result<()> {
    match Key::load()? {
        Some(key) if !waiting_in(repository)?.is_empty() => {
            let session = super::keyed::stored_session(session, &key);
            Store::open(repository)?.write(|db| approvals::end_session(db, &session, Stamp::now()))
        }
        _ => Ok(()),
    }
}

impl Waiting {
    /// The call itself, if its hook could keep it.
    pub fn stop(&self) -> Result<Option<Stop>> {
        let row = Store::read(&self.repository, |db| decisions::get(db, self.pending.decision))?.flatten();
        Ok(row.and_then(|row| Stop::find(&row.action_id)))
    }

    /// Asks for a confirmation and, where the tier wants one, for the strongest factor enrolled.
    /// A no withdraws the code. A wrong factor leaves it, and counts toward the lock-out.
    pub fn answer(&self, prompt: &mut dyn Prompt) -> Result<()> {
        let question = &self.pending.question;
        if !prompt.confirm("Allow this call once?") {
            Store::open(&self.repository)?.write(|db| approvals::withdraw(db, &self.pending.code))?;
            return Err(Denial::NotConfirmed.into_error("approval").into());
        }
        let is_remembered =
            Store::read(&self.repository, |db| approvals::is_remembered(db, question, Stamp::now()))? == Some(true);
        if is_remembered {
            return self.grant("soft_confirm+memory", false);
        }
        if !question.wants_factor || Factor::strongest().is_none() {
            return self.grant("local_auth", false);
        }
        let method = gate::ask_factor("this call", prompt).map_err(|denial| denial.into_error("approval"))?;
        self.grant(if method == Method::TwoFactor { "totp" } else { "password" }, true)
    }

    fn grant(&self, method: &str, showed_factor: bool) -> Result<()> {
        let key = Key::load()?.context("the fingerprint key is gone")?;
        let (mut sandbox, anchor) = (Sandbox::new(Some(&key))?, Anchor::load(&self.repository, Some(&key)));
        Store::open(&self.repository)?.write(|db| {
            let now = Stamp::now();
            // The code may have run out, or been answered, while the person thought.
            let pending = approvals::pending(db, now)?.into_iter().find(|pending| pending.code == self.pending.code);
            let pending = pending.ok_or_else(unknown_code)?;
            approvals::grant(db, &pending, method, now)?;
            if showed_factor && pending.question.remembered_for > 0 {
                approvals::remember(db, &pending.question, method, now)?;
            }
            let outcome = Outcome {
                auth_result: Some(method),
                auth_path: Some(challenge_path(&pending.question.channel)),
                human_confirmed: Some(true),
                elevation_id: None,
            };
            seals::decisions::set_outcome(db, &mut sandbox, &anchor, pending.decision, outcome).map(drop)
        })
    }
}

/// How many approvals can still stand in for a factor.
pub fn remembered(repository: &Repository) -> Result<i64> {
    Ok(Store::read(repository, |db| approvals::remembered(db, Stamp::now()))?.unwrap_or(0))
}

/// Forgets every approval, and withdraws every code. Returns how many there were.
pub fn clear(repository: &Repository) -> Result<usize> {
    Store::open(repository)?.write(|db| approvals::clear(db))
}
