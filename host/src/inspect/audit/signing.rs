//! The user's Ed25519 key, which signs exports and nothing else.

use anyhow::{Context, Result};
use ed25519_dalek::{Signer as _, SigningKey};

use crate::base::names::CHECKPOINT_CONTEXT;
use crate::os::{self, small_file, whole_file};

pub struct Signer(SigningKey);

impl Signer {
    /// An unusable file is an error, and is never replaced.
    pub fn load_or_create() -> Result<Self> {
        let path = os::user_dir()?.join("audit.key");
        if !path.exists() {
            let mut seed = [0; 32];
            getrandom::fill(&mut seed).context("no randomness for a new key")?;
            whole_file::create(&path, &seed).with_context(|| format!("could not create {}", path.display()))?;
        }
        let bytes = small_file::read(&path).with_context(|| format!("could not read {}", path.display()))?;
        let seed = bytes.try_into().ok().with_context(|| format!("{} is not a key of 32 bytes", path.display()))?;
        Ok(Self(SigningKey::from_bytes(&seed)))
    }

    /// In hex.
    pub fn public(&self) -> String {
        hex::encode(self.0.verifying_key().as_bytes())
    }

    pub(super) fn sign_checkpoint(&self, json: &str) -> String {
        hex::encode(self.0.sign([CHECKPOINT_CONTEXT, json].concat().as_bytes()).to_bytes())
    }
}
