//! The guest's builds and interfaces, for running elsewhere.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};

use crate::os::whole_file::{Access, Draft};
use crate::sandbox::{COMPONENT, ENGINE};

/// The WASI preview 1 command.
static COMMAND: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/audit.wasm"));
static WIT: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/wit_files.rs"));

/// Writes the files into `folder`, and returns the text of `SHA256SUMS`, which is one of them.
pub fn write(folder: &Path) -> Result<String> {
    let save = |name: &str, bytes: &[u8]| {
        let path = folder.join(name);
        let saved =
            fs::create_dir_all(folder.join("wit")).and_then(|()| Draft::holding(&path, Access::Usual, bytes)?.commit());
        saved.with_context(|| format!("could not write {}", path.display()))
    };
    let builds = [("doberman-guest.wasm".to_owned(), COMPONENT), ("doberman-audit.wasm".to_owned(), COMMAND)];
    let interfaces = WIT.iter().map(|(name, text)| (format!("wit/{name}"), text.as_bytes()));
    let mut sums = String::new();
    for (name, bytes) in builds.into_iter().chain(interfaces) {
        save(&name, bytes)?;
        sums += &format!("{}  {name}\n", hex::encode(Sha256::digest(bytes)));
    }
    save("ENGINE", format!("{ENGINE}\n").as_bytes())?;
    save("SHA256SUMS", sums.as_bytes())?;
    Ok(sums)
}
