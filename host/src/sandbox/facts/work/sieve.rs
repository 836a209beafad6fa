//! Strikes out, on several threads, the files that the index vouches for, so that a sweep looks closely only at the rest.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use gix::bstr::{BStr, ByteSlice};
use gix::index::entry::Stage;

use super::checkout::{Checkout, is_fresh, split};
use crate::base::bulk::ordered::{self, Submit};
use crate::base::wit::work::Scope;

/// For fewer files, no thread is worth starting.
const FILES_PER_JOB: usize = 1000;
/// A folder with more entries that the index lacks is left to the caller, whose search is bounded.
const MOST_STRANGERS: usize = 1000;

pub struct Sifted {
    /// For each of the entries, whether it was struck out.
    pub is_held: Vec<bool>,
    pub folders: HashMap<PathBuf, Remainder>,
}

/// What a folder holds besides the files that were struck out.
pub struct Remainder {
    pub held: u32,
    pub rest: Names,
}

/// Each with whether it is that of a folder.
pub type Names = Vec<(OsString, bool)>;

/// The files of one folder that may be struck out, in the order of their names, each with its place among the entries.
type Candidates<'a> = Vec<(&'a BStr, usize)>;

type Job<'a> = Vec<(&'a BStr, Candidates<'a>)>;

fn submit_all<'a>(folders: BTreeMap<&'a BStr, Candidates<'a>>, submit: Submit<Job<'a>>) -> Result<()> {
    let (mut job, mut files) = (Job::new(), 0);
    for folder in folders {
        if files >= FILES_PER_JOB {
            submit(std::mem::take(&mut job))?;
            files = 0;
        }
        files += folder.1.len();
        job.push(folder);
    }
    submit(job)
}

/// `entries` are a stretch of `index`. Whatever is in doubt is not struck out.
pub fn sift(checkout: &mut Checkout, index: &gix::index::File, entries: &[gix::index::Entry], scope: Scope) -> Sifted {
    // What git cleans away is told by name alone.
    let compares = matches!(scope, Scope::Everything | Scope::Tracked | Scope::Unstaged);
    let needs_head = matches!(scope, Scope::Everything | Scope::Tracked);
    let mut by_folder: BTreeMap<_, Candidates> = BTreeMap::new();
    let places: Vec<_> = entries.iter().map(|entry| split(entry.path(index))).zip(0..).collect();
    for run in places.chunk_by(|((one, _), _), ((other, _), _)| one == other) {
        let folder = run[0].0.0;
        let is_settled = !needs_head || checkout.is_folder_committed(index, folder);
        let may_be_held = |&(_, place): &(&BStr, usize)| {
            let entry = &entries[place];
            entry.stage() == Stage::Unconflicted
                && (is_settled || checkout.committed(entry.path(index)) == Some(entry.id))
        };
        let files = run.iter().map(|&((_, name), place)| (name, place)).filter(may_be_held);
        by_folder.entry(folder).or_default().extend(files);
    }
    let top = &checkout.top;
    let is_unchanged = |place: usize, found: &fs::DirEntry| {
        !compares || found.metadata().is_ok_and(|found| is_fresh(index, &entries[place], &found))
    };
    let work = |job: Job| {
        let sift_one = |(folder, files): &(&BStr, Candidates)| {
            let folder = top.join(folder.to_path().ok()?);
            let (held, rest) = sift_folder(&folder, files, is_unchanged)?;
            Some((folder, held, rest))
        };
        Ok(job.iter().filter_map(sift_one).collect::<Vec<_>>())
    };
    let mut sifted = Sifted { is_held: vec![false; entries.len()], folders: HashMap::new() };
    let collect = |folders: Vec<(PathBuf, Vec<usize>, Names)>| {
        for (folder, held, rest) in folders {
            held.iter().for_each(|&place| sifted.is_held[place] = true);
            sifted.folders.insert(folder, Remainder { held: held.len() as u32, rest });
        }
        Ok(())
    };
    ordered::run(|submit| submit_all(by_folder, submit), || Ok(work), collect).ok();
    sifted
}

/// The places of the files that are held, and the other entries. An entry is asked about through its open folder, which
/// spares the system a walk along the path.
fn sift_folder(
    folder: &Path,
    files: &Candidates,
    is_unchanged: impl Fn(usize, &fs::DirEntry) -> bool,
) -> Option<(Vec<usize>, Names)> {
    let (mut held, mut rest) = (Vec::with_capacity(files.len()), Vec::new());
    for found in fs::read_dir(folder).ok()? {
        let found = found.ok().filter(|_| rest.len() < files.len() + MOST_STRANGERS)?;
        let (name, is_folder) = (found.file_name(), found.file_type().ok()?.is_dir());
        match files.binary_search_by(|(known, _)| known.as_bytes().cmp(name.as_encoded_bytes())).map(|it| files[it].1) {
            Ok(place) if !is_folder && is_unchanged(place, &found) => held.push(place),
            _ => rest.push((name, is_folder)),
        }
    }
    Some((held, rest))
}
