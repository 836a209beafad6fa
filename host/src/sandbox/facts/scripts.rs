//! The files that a call would run. The guest has already kept secrets and Doberman's own state out.

use std::collections::BinaryHeap;
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::base::wit::scripts::{Head, Host};
use crate::os;
use crate::sandbox::Capabilities;

const LONGEST_HEAD: u32 = 1 << 20;
const MOST_NAMES: usize = 1024;
const MOST_LATEST: usize = 4;
const LATELY: Duration = Duration::from_secs(24 * 60 * 60);
/// Every test run pays for the search, which may make about so many system calls.
const SEARCH_CALLS: usize = 128;
/// So many are opened at any cost, since a long list of migrations is only the way to the newest.
const FEWEST_FOLDERS: usize = 4;
const CALLS_PER_FOLDER: usize = 5;
const NEVER_SEARCHED: [&str; 4] = ["node_modules", "__pycache__", "fixtures", "__snapshots__"];

fn head(path: &Path, limit: u32) -> io::Result<Head> {
    // Opening a device may do more than wait.
    if !fs::symlink_metadata(path)?.is_file() {
        return Err(io::ErrorKind::InvalidInput.into());
    }
    let file = os::open_without_waiting(path)?;
    let found = file.metadata()?;
    let length = if found.is_file() { found.len().min(limit.min(LONGEST_HEAD).into()) } else { 0 };
    let mut bytes = Vec::with_capacity(length as usize);
    file.take(length).read_to_end(&mut bytes)?;
    let changed = found.modified()?.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
    Ok(Head { bytes, rest: (found.len() > length).then_some((found.len(), changed.as_nanos() as u64)) })
}

fn latest(folders: Vec<String>, endings: &[String]) -> Vec<String> {
    let dated = |folder: String| Some((fs::metadata(&folder).ok()?.modified().ok()?, PathBuf::from(folder)));
    let mut folders: BinaryHeap<(SystemTime, PathBuf)> = folders.into_iter().filter_map(dated).collect();
    let (mut files, mut calls, mut opened, since) = (BinaryHeap::new(), 0, 0, SystemTime::now() - LATELY);
    while let Some((changed, folder)) = folders.pop().filter(|_| calls < SEARCH_CALLS || opened < FEWEST_FOLDERS) {
        // A folder that has a new entry is looked through whole, since that may be any of them.
        let most = if changed > since { MOST_NAMES } else { SEARCH_CALLS.saturating_sub(calls) };
        (calls, opened) = (calls + CALLS_PER_FOLDER, opened + 1);
        // The entries' own types count, so no symlink is followed.
        let wanted = fs::read_dir(folder).into_iter().flatten().flatten().take(MOST_NAMES).filter(|entry| {
            let (name, kind) = (entry.file_name(), entry.file_type());
            let name = name.to_str().unwrap_or(".");
            match kind {
                _ if name.starts_with('.') => false,
                Ok(kind) if kind.is_dir() => !NEVER_SEARCHED.contains(&name),
                kind => kind.is_ok_and(|kind| kind.is_file()) && endings.iter().any(|ending| name.ends_with(ending)),
            }
        });
        for entry in wanted.take(most) {
            calls += 1;
            match entry.metadata().and_then(|found| Ok((found.is_dir(), found.modified()?))) {
                Ok((true, changed)) => folders.push((changed, entry.path())),
                Ok((false, changed)) if changed > since => files.push((changed, entry.path())),
                _ => {}
            }
        }
    }
    let newest = std::iter::from_fn(|| files.pop()).take(MOST_LATEST);
    newest.filter_map(|(_, path)| path.into_os_string().into_string().ok()).collect()
}

impl Host for Capabilities {
    fn read(&mut self, path: String, limit: u32) -> Option<Head> {
        self.is_live().then(|| head(Path::new(&path), limit).ok())?
    }

    fn latest(&mut self, folders: Vec<String>, endings: Vec<String>) -> Vec<String> {
        if self.is_live() { latest(folders, &endings) } else { Vec::new() }
    }
}
