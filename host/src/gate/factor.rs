//! The two factors, as files in the user's folder.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::{Denial, Prompt, lockout, password, totp};
use crate::base::error::UserError;
use crate::base::stamp::Stamp;
use crate::os::{self, small_file, whole_file};
use crate::state::ledger::Method;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Factor {
    Password,
    Totp,
}

/// Leave to enrol a factor, while the factors stay as they were when it was given.
pub(super) struct Enrolment {
    factor: Factor,
    enrolled: [Option<String>; 2],
}

impl Factor {
    const STRONGEST_FIRST: [Self; 2] = [Self::Totp, Self::Password];

    pub fn strongest() -> Option<Self> {
        Self::STRONGEST_FIRST.into_iter().find(|factor| factor.is_enrolled())
    }

    pub fn name(self) -> &'static str {
        ["Doberman password", "2FA code"][self as usize]
    }

    pub fn path(self) -> Result<PathBuf> {
        let (variable, name) =
            [("DOBERMAN_PASSWORD_FILE", "password.hash"), ("DOBERMAN_TOTP_FILE", "totp.secret")][self as usize];
        let path = os::path_from_env(variable).map_or_else(|| os::user_dir().map(|dir| dir.join(name)), Ok);
        Ok(std::path::absolute(path?)?)
    }

    fn stored(self) -> Option<String> {
        let text = small_file::read_text(self.path().ok()?).ok()?;
        Some(text.trim().to_owned()).filter(|text| self == Self::Totp || password::Record::parse(text).is_some())
    }

    pub fn is_enrolled(self) -> bool {
        self.stored().is_some_and(|stored| !stored.is_empty())
    }

    /// Asks once. Every answer counts toward the lock-out.
    pub fn ask(self, purpose: &str, prompt: &mut dyn Prompt) -> Result<Method, Denial> {
        let question = format!("Enter your {} to authorize {purpose}: ", self.name());
        let answer = prompt.secret(&question).ok_or(Denial::NoAnswer)?;
        let (path, stored) = (self.path().map_err(Denial::Uncounted)?, self.stored().ok_or(Denial::NoFactor)?);
        // Attempts made at once would otherwise count as one, or share one code.
        let _alone = self.lock().map_err(Denial::Uncounted)?;
        let (lockout, now) = (beside(&path, "lockout"), Stamp::now());
        lockout::count_attempt(&lockout, now.unix_seconds())?;
        let method = match self {
            Self::Password => password::check(&stored, &answer).map(|()| Method::Password),
            Self::Totp => totp::check(&stored, &answer, now, &self.used_path().map_err(Denial::Uncounted)?)
                .map(|()| Method::TwoFactor),
        }?;
        // If the count stays, it only locks out sooner.
        remove(&lockout).ok();
        Ok(method)
    }

    /// Replacing a factor needs `force` and that factor. Enrolling a second one needs the first.
    pub(super) fn allow_enrolling(self, force: bool, prompt: &mut dyn Prompt) -> Result<Enrolment> {
        let (path, enrolled) = (self.path()?, Self::STRONGEST_FIRST.map(Self::stored));
        ensure!(
            force || !path.exists(),
            UserError::new(format!("{} exists already", path.display())).hint("add --force to replace it")
        );
        if let Some(needed) = Some(self).filter(|factor| factor.is_enrolled()).or_else(Self::strongest) {
            needed.ask("enrolling a factor", prompt).map_err(|denial| denial.into_error("enrolment"))?;
        }
        Ok(Enrolment { factor: self, enrolled })
    }

    fn lock(self) -> Result<File> {
        os::lock_private_dir(self.path()?.parent().context("the factor's file has no folder")?)
    }

    pub(super) fn remove(self) -> Result<()> {
        remove(&self.path()?)?;
        self.forget_attempts()
    }

    pub(super) fn end_lockout(self) -> Result<()> {
        remove(&beside(&self.path()?, "lockout"))
    }

    pub(super) fn used_path(self) -> Result<PathBuf> {
        Ok(beside(&self.path()?, "used"))
    }

    fn forget_attempts(self) -> Result<()> {
        remove(&self.used_path()?)?;
        self.end_lockout()
    }
}

impl Enrolment {
    pub fn finish(self, text: &str) -> Result<()> {
        let (path, _alone) = (self.factor.path()?, self.factor.lock()?);
        // A prompt that was left waiting must not get round a factor that was enrolled since.
        ensure!(
            Factor::STRONGEST_FIRST.map(Factor::stored) == self.enrolled,
            UserError::new("a factor was changed meanwhile; nothing was enrolled").hint("run the command again")
        );
        whole_file::replace(&path, text.as_bytes()).with_context(|| format!("could not write {}", path.display()))?;
        self.factor.forget_attempts()
    }
}

fn beside(path: &Path, suffix: &str) -> PathBuf {
    path.with_added_extension(suffix)
}

fn remove(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        removed => removed.with_context(|| format!("could not remove {}", path.display())),
    }
}
