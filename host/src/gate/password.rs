//! The password, kept as a PBKDF2-HMAC-SHA256 hash.

use anyhow::{Context, Result, ensure};
use hmac::digest::CtOutput;
use sha2::Sha256;

use super::{Denial, Factor, Prompt};
use crate::base::error::UserError;

const SCHEME: &str = "pbkdf2_sha256";
const ROUNDS: u32 = 600_000;
const SHORTEST: usize = 8;

pub(super) struct Record {
    rounds: u32,
    salt: [u8; 16],
    hash: [u8; 32],
}

impl Record {
    pub fn parse(text: &str) -> Option<Self> {
        let [SCHEME, rounds, salt, hash] = text.split('$').collect::<Vec<_>>()[..] else {
            return None;
        };
        Some(Self {
            rounds: rounds.parse().ok().filter(|&rounds| rounds > 0)?,
            salt: hex::FromHex::from_hex(salt).ok()?,
            hash: hex::FromHex::from_hex(hash).ok()?,
        })
    }
}

fn derive(password: &str, salt: &[u8], rounds: u32) -> [u8; 32] {
    pbkdf2::pbkdf2_hmac_array::<Sha256, 32>(password.as_bytes(), salt, rounds)
}

pub(super) fn check(stored: &str, answer: &str) -> Result<(), Denial> {
    let Record { rounds, salt, hash } = Record::parse(stored).ok_or(Denial::NoFactor)?;
    // This type compares in constant time.
    let [stored, given] = [hash, derive(answer, &salt, rounds)].map(|hash| CtOutput::<Sha256>::new(hash.into()));
    if stored == given { Ok(()) } else { Err(Denial::Wrong(Factor::Password)) }
}

pub fn set(force: bool, prompt: &mut dyn Prompt) -> Result<()> {
    let enrolment = Factor::Password.allow_enrolling(force, prompt)?;
    let mut ask = |question| prompt.secret(question).ok_or_else(|| Denial::NoAnswer.into_error("enrolment"));
    let password = ask("New Doberman password: ")?;
    ensure!(ask("The same again: ")? == password, UserError::new("the two passwords differ; unchanged"));
    ensure!(
        password.chars().count() >= SHORTEST,
        UserError::new(format!("a password needs at least {SHORTEST} characters; unchanged"))
    );
    let mut salt = [0; 16];
    getrandom::fill(&mut salt).context("no randomness for a salt")?;
    let hash = derive(&password, &salt, ROUNDS);
    enrolment.finish(&format!("{SCHEME}${ROUNDS}${}${}", hex::encode(salt), hex::encode(hash)))
}
