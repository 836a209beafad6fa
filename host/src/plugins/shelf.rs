//! Components and their native code, by digest, in the per-user folder.
//!
//! Native code runs outside any sandbox, so it is loaded only under a seal made with the user's key.
//! The seal names both files as the file system saw them, which makes the usual check two `stat`s.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::runtime::{self, Runnable};
use crate::key::Key;
use crate::platform::{self, FileState};
use crate::sandbox::wit::settings::Plugin;
use crate::{small_file, whole_file};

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

/// Compiles a component and stores both, each replaced by a rename.
pub fn put(sha256: &str, component: &[u8], key: &Key) -> Result<()> {
    let (files, (_, code)) = (Files::of(sha256)?, runtime::compile(component)?);
    let (code_blake3, replaced_blake3) = (blake3::hash(&code).to_string(), files.read_seal(key).map(Seal::oldest));
    whole_file::replace(&files.component, component).context("could not store the component")?;
    // A seal for either code comes first, so that a kill, or a hook that runs meanwhile, finds nothing altered.
    let seal = Seal { states: [None; 2], code_blake3, replaced_blake3 };
    files.write_seal(&seal, key)?;
    whole_file::replace(&files.code, &code).context("could not store its compiled code")?;
    files.write_seal(&Seal { states: files.states(), replaced_blake3: None, ..seal }, key)
}

impl Seal {
    fn oldest(self) -> String {
        self.replaced_blake3.unwrap_or(self.code_blake3)
    }
}

impl Shelved {
    pub fn load(plugin: &Plugin) -> Result<Self> {
        let (files, key) = (Files::of(&plugin.sha256)?, Key::load()?.context("the key that sealed it is gone")?);
        let mut states = files.verify(&key)?;
        // SAFETY: the seal shows that `put` wrote this code, and `is_untouched` is asked before it is used again.
        let load = || unsafe { runtime::load(&files.code) };
        let runnable = load().or_else(|_| {
            // It was compiled by another release, or for another processor.
            put(&files.sha256, &files.read_component()?, &key)?;
            states = files.verify(&key)?;
            load()
        })?;
        Ok(Self { runnable, files, states })
    }

    pub fn is_untouched(&self) -> bool {
        self.files.states() == self.states
    }
}

impl Files {
    fn of(sha256: &str) -> Result<Self> {
        // A stored snapshot may have come with a clone.
        ensure!(sha256.len() == 64 && sha256.bytes().all(|byte| byte.is_ascii_hexdigit()), "its digest is not one");
        let path = platform::user_dir()?.join("components").join(sha256);
        let [component, code, seal] = ["wasm", "cwasm", "seal"].map(|extension| path.with_extension(extension));
        Ok(Self { sha256: sha256.to_owned(), component, code, seal })
    }

    fn states(&self) -> States {
        [&self.component, &self.code].map(|file| FileState::of(file))
    }

    fn verify(&self, key: &Key) -> Result<States> {
        let states = self.states();
        ensure!(states.iter().all(Option::is_some), "it is not installed");
        let seal = self.read_seal(key).context("its seal is missing or was altered")?;
        // Elsewhere, a file's times can be set at will.
        if cfg!(unix) && seal.states == states {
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
