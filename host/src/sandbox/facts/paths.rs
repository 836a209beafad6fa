//! The guest's view of the file system: names and counts, never content.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::base::wit::paths::{Facts, Host, Kind};
use crate::os;
use crate::sandbox::Capabilities;

/// A tree of empty folders holds no file to count, but must not take for ever either.
const FOLDERS_PER_FILE: u32 = 64;

const MOST_KNOWN_PATHS: usize = 20_000;

fn look_up(path: &str) -> Facts {
    let unlinked = os::exists_unlinked(path);
    let kind = match (unlinked != Some(false)).then(|| fs::metadata(path)) {
        Some(Ok(metadata)) if metadata.is_dir() => Kind::Directory,
        Some(Ok(_)) => Kind::File,
        _ => Kind::Missing,
    };
    if unlinked.is_some() {
        let mut resolved = PathBuf::with_capacity(path.len());
        resolved.extend(Path::new(path).components());
        return Facts { resolved: resolved.to_string_lossy().into_owned(), kind };
    }
    let resolved = os::resolve(Path::new(path)).map(|resolved| resolved.to_string_lossy().into_owned());
    Facts { resolved: resolved.unwrap_or_else(|_| path.to_owned()), kind }
}

fn behind_links(paths: &[String]) -> Vec<String> {
    // The paths share most of their folders, and most end early, at one that is missing.
    let mut is_link = HashMap::new();
    let mut found = Vec::new();
    for path in paths.iter().map(Path::new) {
        let ask =
            |piece| *is_link.entry(piece).or_insert_with(|| fs::symlink_metadata(piece).ok().map(|it| it.is_symlink()));
        let pieces: Vec<&Path> = path.ancestors().filter(|piece| piece.file_name().is_some()).collect();
        if pieces.into_iter().rev().map_while(ask).any(|is_link| is_link) {
            let link = path.parent().and_then(|folder| os::resolve(folder).ok()).zip(path.file_name());
            found.extend(link.map(|(folder, name)| folder.join(name)).into_iter().chain(os::resolve(path)));
        }
    }
    found.dedup();
    found.iter().map(|path| path.to_string_lossy().into_owned()).collect()
}

impl Host for Capabilities {
    fn behind_links(&mut self, paths: Vec<String>) -> Vec<String> {
        if self.known_paths.is_none() {
            return behind_links(&paths);
        }
        self.known_links.entry(paths).or_insert_with_key(|paths| behind_links(paths)).clone()
    }

    fn look_up(&mut self, path: String) -> Facts {
        let Some(known) = &mut self.known_paths else {
            return look_up(&path);
        };
        if known.len() == MOST_KNOWN_PATHS {
            known.clear();
        }
        known.entry(path).or_insert_with_key(|path| look_up(path)).clone()
    }

    fn count_files(&mut self, path: String, limit: u32) -> u32 {
        let mut folders = match fs::symlink_metadata(&path) {
            Ok(metadata) if metadata.is_dir() => vec![PathBuf::from(path)],
            found => return limit.min(found.is_ok().into()),
        };
        let (mut files, mut folders_seen) = (0, 0);
        while let Some(folder) = folders.pop() {
            for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
                // This is the entry's own type, so a symlink counts as a file and is not followed.
                if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    folders.push(entry.path());
                    folders_seen += 1;
                } else {
                    files += 1;
                }
                if files >= limit || folders_seen / FOLDERS_PER_FILE >= limit {
                    return limit;
                }
            }
        }
        files
    }
}
