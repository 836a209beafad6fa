//! The organisation's file and the user's, and what is pinned of them for all of the user's repositories.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::files;
use crate::base::key::Key;
use crate::base::wit::policies::{File, LayerFile};
use crate::base::wit::settings::Layer;
use crate::os::{self, ORGANISATION_POLICY, small_file, whole_file};

/// They hold all that two files of up to 1 MiB demand.
const LARGEST_PINS_MIB: u64 = 16;
const MAC_PURPOSE: &str = "user pins";

pub fn user_file() -> Result<PathBuf> {
    Ok(os::user_dir()?.join("policy.yaml"))
}

fn pins_file() -> Result<PathBuf> {
    Ok(os::user_dir()?.join("policy.pins"))
}

pub fn watched_files() -> impl Iterator<Item = PathBuf> {
    [Ok(ORGANISATION_POLICY.into()), user_file(), pins_file()].into_iter().flatten()
}

pub fn file(layer: Layer, path: &Path, content: File) -> LayerFile {
    let path = path.to_string_lossy().into_owned();
    LayerFile { layer, path, content, is_administered: false, branch: None, main_lines: Vec::new() }
}

pub fn read() -> Vec<LayerFile> {
    let read = |layer, path: &Path| file(layer, path, files::read(path));
    let path = Path::new(ORGANISATION_POLICY);
    let mut organisation = read(Layer::Organisation, path);
    let is_roots = |path| fs::metadata(path).is_ok_and(|found| os::is_roots_alone(&found));
    organisation.is_administered = organisation.content != File::Absent && path.ancestors().take(2).all(is_roots);
    [organisation].into_iter().chain(user_file().map(|path| read(Layer::User, &path))).collect()
}

/// Their text, and whether they were saved under this key.
pub fn pins(key: Option<&Key>) -> (String, bool) {
    let bytes = pins_file().ok().and_then(|path| small_file::read_up_to(path, LARGEST_PINS_MIB).ok());
    let mut text = bytes.and_then(|bytes| String::from_utf8(bytes).ok()).unwrap_or_default();
    let mac = text.split_off(text.find('\n').unwrap_or(text.len()));
    let is_trusted = !text.is_empty() && key.is_some_and(|key| key.mac(MAC_PURPOSE, text.as_bytes()) == mac.trim());
    (text, is_trusted)
}

/// Repositories share no lock. Of two that save at once, one may lose a grant, or a pin that the next hook makes again.
pub fn keep_pins(text: &str) -> Result<()> {
    let (mac, path) = (Key::load_or_create()?.mac(MAC_PURPOSE, text.as_bytes()), pins_file()?);
    whole_file::replace(&path, format!("{text}\n{mac}\n").as_bytes())
        .with_context(|| format!("could not write {}", path.display()))
}
