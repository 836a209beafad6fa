//! One-time codes as in RFC 6238: HMAC-SHA1, 30 seconds, six digits.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use totp_rs::{Builder, Secret};

use super::{Denial, Factor, Prompt};
use crate::base::error::UserError;
use crate::base::stamp::Stamp;
use crate::base::wit::policies::{Class, Step};
use crate::os::{small_file, whole_file};
use crate::sandbox::Sandbox;
use crate::state::Repository;
use crate::state::ledger::{self, Attempt};
use crate::state::seals::Turn;

const ENROLMENT_TRIES: usize = 3;

/// The time step that `code` belongs to, if that is the one of `seconds` or next to it.
fn step_of(secret: &str, code: &str, seconds: u64) -> Option<u64> {
    let secret = Secret::try_from_base32(secret.trim_end_matches('=').to_ascii_uppercase()).ok()?;
    Builder::new().with_secret(secret).with_skew(1).build_noncompliant().check(&code.trim().replace(' ', ""), seconds)
}

/// `used` holds the last step accepted, so that a code that someone has seen is of no use to them.
pub(super) fn check(secret: &str, code: &str, now: Stamp, used: &Path) -> Result<(), Denial> {
    let step = step_of(secret, code, now.timestamp().as_second().unsigned_abs()).ok_or(Denial::Wrong(Factor::Totp))?;
    if small_file::read_text(used).ok().and_then(|last| last.trim().parse::<u64>().ok()) >= Some(step) {
        return Err(Denial::CodeUsed);
    }
    whole_file::replace(used, step.to_string().as_bytes()).map_err(Denial::uncounted)
}

/// Enrols a new secret once `show` has given the user its URI, and their app has given a code for it.
/// A secret that no app holds, or a clock that is wrong, would lock them out.
pub fn set_up(force: bool, prompt: &mut dyn Prompt, show: impl FnOnce(&str) -> Result<()>) -> Result<()> {
    let enrolment = Factor::Totp.allow_enrolling(force, prompt)?;
    let mut bytes = [0; 20];
    getrandom::fill(&mut bytes).context("no randomness for a secret")?;
    let secret = Secret::new_stack(bytes).to_base32();
    show(&format!("otpauth://totp/Doberman:local?secret={secret}&issuer=Doberman"))?;
    for _ in 0..ENROLMENT_TRIES {
        let code =
            prompt.secret("Enter the code that it shows: ").ok_or_else(|| Denial::NoAnswer.into_error("enrolment"))?;
        if let Some(step) = step_of(&secret, &code, Stamp::now().timestamp().as_second().unsigned_abs()) {
            enrolment.finish(&secret)?;
            // It is enrolled either way, and this code ends within a minute.
            whole_file::replace(&Factor::Totp.used_path()?, step.to_string().as_bytes()).ok();
            return Ok(());
        }
        prompt.tell("That code does not fit.");
    }
    let hint = "check that this machine's clock is right, remove the entry from the app, and run this again";
    Err(Denial::Wrong(Factor::Totp).into_error("enrolment").hint(hint).into())
}

/// Factors belong to the user and ledgers to repositories, so the row goes to `repository`, if that is guarded.
pub fn remove(repository: &Repository, prompt: &mut dyn Prompt) -> Result<()> {
    ensure!(Factor::Totp.is_enrolled(), not_enrolled());
    let confirmed = if prompt.confirm("Remove 2FA?") { Ok(()) } else { Err(Denial::NotConfirmed) };
    let method = confirmed.and_then(|()| Factor::Totp.ask("removing 2FA", prompt));
    let method = method.map_err(|denial| denial.into_error("removal"))?;
    if repository.state_dir().is_dir() {
        let steps = vec![Step { rule: "2fa".to_owned(), before: "enrolled".to_owned(), after: "(absent)".to_owned() }];
        let attempt = Attempt { steps, class: Class::Weaken, reason: "doberman 2fa remove".to_owned(), method };
        Turn::take(repository, &mut Sandbox::new(None)?)
            .and_then(|mut turn| ledger::append(&mut turn, attempt))
            .context("2FA is not removed unless the ledger records it")?;
    }
    Factor::Totp.remove()
}

/// The password ends a lock-out of codes.
pub fn reset_lockout(prompt: &mut dyn Prompt) -> Result<()> {
    ensure!(Factor::Totp.is_enrolled(), not_enrolled());
    ensure!(
        Factor::Password.is_enrolled(),
        UserError::new("this needs a password, and none is set").hint("a lock-out ends by itself after 15 minutes")
    );
    Factor::Password.ask("ending the 2FA lock-out", prompt).map_err(|denial| denial.into_error("reset"))?;
    Factor::Totp.end_lockout()
}

fn not_enrolled() -> UserError {
    UserError::new("2FA is not enrolled")
}

#[cfg(test)]
mod tests {
    use super::*;

    const RFC_KEY: &str = "GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ";

    #[test]
    fn the_codes_of_the_rfc_pass_in_their_own_step_and_the_next_only() {
        for (seconds, code) in [(59, "287082"), (1_111_111_109, "081804"), (2_000_000_000, "279037")] {
            assert_eq!(step_of(RFC_KEY, code, seconds), Some(seconds / 30));
            assert_eq!(step_of(RFC_KEY, code, seconds + 30), Some(seconds / 30));
            assert_eq!(step_of(RFC_KEY, code, seconds + 60), None);
        }
    }
}
