//! Components and their native code, by digest, in the per-user folder.
//!
//! Native code runs outside any sandbox, so it is loaded only under a seal made with the user's key.
//! The seal names both files as the file system saw them, which makes the usual check two `stat`s.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::runtime::{self, Runnable};
use crate::base::key::Key;
use crate::base::wit::settings::Plugin;
use crate::os::{self, FileState, small_file, whole_file};

/// Native code is some times larger than its component.
const LARGEST_CODE_MIB: u64 = 8 * super::LARGEST_COMPONENT_MIB;

pub struct Shelved {
    pub runnable: Runnable,
    files: Files,
    states: States,
}

struct Files {
    sha256: String,
    component: PathBuf,
    code: PathBuf,
    seal: PathBuf,
}

/// Of the component and of its code.
type States = [Option<FileState>; 2];

#[derive(Serialize, Deserialize)]
struct Seal {
    states: States,
    /// For when the files were only copied or touched, as by restoring a backup.
    code_blake3: String,
    /// While the code is being replaced: the digest of what was sealed before.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    replaced_blake3: Option<String>,
}

/// Compiles a component and stores both.
pub fn put(sha256: &str, component: &[u8], key: &Key) -> Result<()> {
    let files = Files::of(sha256)?;
    let _alone = os::lock_private_dir(&folder()?).context("could not store the component")?;
    files.store(component, key)
}

fn folder() -> Result<PathBuf> {
    Ok(os::user_dir()?.join("components"))
}

impl Shelved {
    pub fn load(plugin: &Plugin) -> Result<Self> {
        let (files, key) = (Files::of(&plugin.sha256)?, Key::load()?.context("the key that sealed it is gone")?);
        // SAFETY: the seal shows that `store` wrote this code, and `is_untouched` is asked before it is used again.
        let load = |states| unsafe { runtime::load(&files.code) }.map(|runnable| (runnable, states));
        let mend = || {
            ensure!(files.component.exists(), "it is not installed");
            // Another process may be between replacing the code and its seal.
            let _alone = os::lock_dir(&folder()?)?;
            load(files.verify(&key)?).or_else(|_| {
                // It was compiled by another release, or for another processor.
                files.store(&files.read_component()?, &key)?;
                load(files.verify(&key)?)
            })
        };
        let as_sealed = files.read_seal(&key).filter(|seal| seal.vouches_for(files.states()));
        let (runnable, states) = as_sealed.and_then(|seal| load(seal.states).ok()).map_or_else(mend, Ok)?;
        Ok(Self { runnable, files, states })
    }

    pub fn is_untouched(&self) -> bool {
        self.files.states() == self.states
    }
}

impl Seal {
    fn vouches_for(&self, states: States) -> bool {
        FileState::IS_PROOF && self.states == states && states.iter().all(Option::is_some)
    }
}

impl Files {
    fn of(sha256: &str) -> Result<Self> {
        // A stored snapshot may have come with a clone.
        ensure!(sha256.len() == 64 && sha256.bytes().all(|byte| byte.is_ascii_hexdigit()), "its digest is not one");
        let path = folder()?.join(sha256);
        let [component, code, seal] = ["wasm", "cwasm", "seal"].map(|extension| path.with_extension(extension));
        Ok(Self { sha256: sha256.to_owned(), component, code, seal })
    }

    fn states(&self) -> States {
        [&self.component, &self.code].map(|file| FileState::of(file))
    }

    /// Call this and [`Self::verify`] with the folder locked.
    fn store(&self, component: &[u8], key: &Key) -> Result<()> {
        let (_, code) = runtime::compile(component)?;
        whole_file::replace(&self.component, component).context("could not store the component")?;
        // A seal for either code comes first, so that a kill leaves nothing that reads as altered.
        let replaced_blake3 = self.read_seal(key).map(|seal| seal.replaced_blake3.unwrap_or(seal.code_blake3));
        let seal = Seal { states: [None; 2], code_blake3: blake3::hash(&code).to_string(), replaced_blake3 };
        self.write_seal(&seal, key)?;
        whole_file::replace(&self.code, &code).context("could not store its compiled code")?;
        self.write_seal(&Seal { states: self.states(), replaced_blake3: None, ..seal }, key)
    }

    fn verify(&self, key: &Key) -> Result<States> {
        let states = self.states();
        ensure!(states.iter().all(Option::is_some), "it is not installed");
        let seal = self.read_seal(key).context("its seal is missing or was altered")?;
        if seal.vouches_for(states) {
            return Ok(states);
        }
        self.read_component()?;
        let code_blake3 = blake3::hash(&small_file::read_up_to(&self.code, LARGEST_CODE_MIB)?).to_string();
        let is_newest = code_blake3 == seal.code_blake3;
        ensure!(is_newest || seal.replaced_blake3 == Some(code_blake3), "its compiled code was altered");
        if is_newest && seal.states != states {
            // Without a new seal, the next check is merely as slow as this one.
            self.write_seal(&Seal { states, replaced_blake3: None, ..seal }, key).ok();
        }
        Ok(states)
    }

    fn read_component(&self) -> Result<Vec<u8>> {
        let component = small_file::read_up_to(&self.component, super::LARGEST_COMPONENT_MIB)?;
        ensure!(super::digest(&component) == self.sha256, "its component was altered");
        Ok(component)
    }

    fn read_seal(&self, key: &Key) -> Option<Seal> {
        let text = small_file::read_text(&self.seal).ok()?;
        let (json, mac) = text.split_once('\n')?;
        (mac == self.mac(json, key)).then(|| serde_json::from_str(json).ok())?
    }

    fn write_seal(&self, seal: &Seal, key: &Key) -> Result<()> {
        let json = serde_json::to_string(seal)?;
        Ok(whole_file::replace(&self.seal, format!("{json}\n{}", self.mac(&json, key)).as_bytes())?)
    }

    fn mac(&self, json: &str, key: &Key) -> String {
        key.mac("plugin", [&self.sha256, json].concat().as_bytes())
    }
}
