//! The gate that every weakening passes: a confirmation, then the strongest factor enrolled.

mod factor;
mod lockout;
pub mod password;
pub mod totp;

use std::fmt;

use anyhow::{Context, Result};
pub use factor::Factor;
use rusqlite::Connection;

use crate::base::error::{UserError, describe};
use crate::base::stamp::Stamp;
use crate::base::wit::policies::{Class, Step};
use crate::sandbox::Sandbox;
use crate::state::Repository;
use crate::state::ledger::{self, Attempt, Method};
use crate::state::seals::Turn;

/// How often a question is put again. A pipe could give useless answers for ever.
pub const MOST_TRIES: usize = 10;

/// A person at the other end. Each answer is `None` at the end of input.
pub trait Prompt {
    fn tell(&mut self, line: &str);

    fn line(&mut self, question: &str) -> Option<String>;

    /// Asks without echo.
    fn secret(&mut self, question: &str) -> Option<String>;

    /// Whether the answers come from a person at a terminal, and not from a pipe or an agent.
    fn is_person(&self) -> bool {
        false
    }

    /// Asks until the answer is yes or no. No answer is a no.
    fn confirm(&mut self, question: &str) -> bool {
        for _ in 0..MOST_TRIES {
            match self.line(&format!("{question} [y/N]: ")).unwrap_or_default().trim().to_lowercase().as_str() {
                "y" | "yes" => return true,
                "" | "n" | "no" => return false,
                _ => self.tell("Answer y or n."),
            }
        }
        false
    }
}

#[derive(Debug)]
pub enum Denial {
    NoFactor,
    NotConfirmed,
    NoAnswer,
    Wrong(Factor),
    CodeUsed,
    LockedOut {
        minutes: u64,
    },
    /// An attempt that cannot be counted is not checked.
    Uncounted(anyhow::Error),
}

impl Denial {
    fn uncounted(error: impl Into<anyhow::Error>) -> Self {
        Self::Uncounted(error.into())
    }

    pub fn method(&self) -> Method {
        if matches!(self, Self::NoFactor) { Method::NoFactorEnrolled } else { Method::Denied }
    }

    /// Says that `what` was denied, why, and what to do next.
    pub fn into_error(self, what: &str) -> UserError {
        let error = UserError::new(format!("{what} denied ({self}); unchanged"));
        match self {
            Self::NoFactor => error.hint("run `doberman password set` or `doberman 2fa setup` first"),
            _ => error,
        }
    }
}

impl fmt::Display for Denial {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NoFactor => write!(formatter, "no password or 2FA is enrolled"),
            Self::NotConfirmed => write!(formatter, "not confirmed"),
            Self::NoAnswer => write!(formatter, "no answer was given"),
            Self::Wrong(factor) => write!(formatter, "wrong {}", factor.name()),
            Self::CodeUsed => write!(formatter, "that code was used already; wait for the next"),
            Self::LockedOut { minutes } => {
                write!(formatter, "locked out by failed attempts for {minutes} more minute(s)")
            }
            Self::Uncounted(error) => write!(formatter, "the attempt could not be counted: {}", describe(error)),
        }
    }
}

/// Asks once for the strongest factor enrolled, with no confirmation and no ledger row.
/// `purpose` completes "Enter your password to authorize …".
pub fn ask_factor(purpose: &str, prompt: &mut dyn Prompt) -> Result<Method, Denial> {
    match Factor::strongest() {
        Some(factor) => factor.ask(purpose, prompt),
        None => enrol(purpose, prompt),
    }
}

/// Offers a person who has no factor to set a password, which then counts as given.
fn enrol(purpose: &str, prompt: &mut dyn Prompt) -> Result<Method, Denial> {
    let offer = format!("No password or 2FA is enrolled. Set a password now, and authorize {purpose}?");
    if !prompt.is_person() || !prompt.confirm(&offer) {
        return Err(Denial::NoFactor);
    }
    password::set(false, prompt).map(|()| Method::Password).map_err(|error| {
        prompt.tell(&describe(&error));
        Denial::NoFactor
    })
}

/// Asks for the strongest factor, then does `work` and puts `command` on the ledger, both or neither.
pub(crate) fn recorded<T>(
    repository: &Repository,
    command: &str,
    [before, after]: [&str; 2],
    prompt: &mut dyn Prompt,
    work: impl FnOnce(&Connection) -> Result<T>,
) -> Result<T> {
    let method = ask_factor(command, prompt).map_err(|denial| denial.into_error(command))?;
    let attempt = Attempt::neutral(&command.replace(' ', "."), before, after, &format!("doberman {command}"), method);
    let mut result = None;
    ledger::append_after(&mut Turn::take(repository, &mut Sandbox::new(None)?)?, |db| {
        result = Some(work(db)?);
        Ok(Some(attempt))
    })?;
    result.with_context(|| format!("{command} did not run"))
}

/// Shows a weakening, and asks for a confirmation and a factor. A denial goes on the ledger and
/// is the error. The caller writes the rows of an approval, along with the change.
pub fn approve(
    repository: &Repository,
    sandbox: &mut Sandbox,
    steps: &[Step],
    reason: &str,
    prompt: &mut dyn Prompt,
) -> Result<Method> {
    let mut ask = || {
        let factor = Factor::strongest();
        if factor.is_none() && !prompt.is_person() {
            return Err(Denial::NoFactor);
        }
        prompt.tell("This weakens Doberman's protection:");
        for Step { rule, before, after } in steps {
            let [before, after] =
                [before, after].map(|state| match state.parse().ok().and_then(Stamp::from_unix_seconds) {
                    Some(end) if rule.ends_with("_at") => end.to_string(),
                    _ => state.clone(),
                });
            prompt.tell(&format!("  {rule}: {before} -> {after}"));
        }
        match factor {
            None => enrol("this change", prompt),
            Some(factor) if prompt.confirm("Go ahead?") => factor.ask("this change", prompt),
            Some(_) => Err(Denial::NotConfirmed),
        }
    };
    ask().map_err(|denial| {
        let attempt =
            Attempt { steps: steps.to_vec(), class: Class::Weaken, reason: reason.to_owned(), method: denial.method() };
        let error = denial.into_error("weakening");
        match Turn::take(repository, sandbox).and_then(|mut turn| ledger::append(&mut turn, attempt)) {
            Ok(_) => error.into(),
            Err(unrecorded) => error.hint(format!("the ledger did not record this: {}", describe(&unrecorded))).into(),
        }
    })
}
