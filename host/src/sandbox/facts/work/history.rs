//! Commits and stashes that nothing else leads to.

use std::fs;

use gix::bstr::{BString, ByteSlice};
use gix::{ObjectId, Repository};

use super::checkout::{Checkout, read_tree};

const MOST_COUNTED: usize = 1000;
/// How far back a squashed branch is sought, and how many files it may have changed.
const MOST_SQUASH_CANDIDATES: usize = 1000;
const MOST_CHANGES: usize = 5000;
const TRUNKS: [&str; 8] =
    ["HEAD", "main", "master", "develop", "origin/HEAD", "origin/main", "origin/master", "origin/develop"];

/// A file that differs between two trees, with its blob in the second.
type Change = (BString, Option<ObjectId>);

fn commit(repository: &Repository, revision: &str) -> Option<ObjectId> {
    Some(repository.rev_parse_single(revision).ok()?.object().ok()?.peel_to_commit().ok()?.id)
}

fn tree_of(repository: &Repository, commit: ObjectId) -> Option<ObjectId> {
    Some(repository.find_commit(commit).ok()?.tree_id().ok()?.detach())
}

/// The commits at which the references end whose full names are `wanted`.
fn tips(repository: &Repository, wanted: impl Fn(&[u8]) -> bool) -> Option<Vec<ObjectId>> {
    let references = repository.references().ok()?;
    let named = references.all().ok()?.flatten().filter(|it| it.try_id().is_some() && wanted(it.name().as_bstr()));
    Some(named.filter_map(|mut reference| Some(reference.peel_to_commit().ok()?.id)).collect())
}

fn count_beyond(repository: &Repository, tip: ObjectId, others: &[ObjectId]) -> Option<usize> {
    if others.contains(&tip) {
        return Some(0);
    }
    let walk = repository.rev_walk([tip]).with_hidden(others.iter().copied()).all().ok()?;
    walk.take(MOST_COUNTED).try_fold(0, |count, commit| commit.ok().map(|_| count + 1))
}

pub fn lone_commits(repository: &Repository, branch: &str, target: Option<&str>, doomed: &[String]) -> Option<u32> {
    let full_name = |branch: &str| BString::from(format!("refs/heads/{branch}"));
    let own = if branch == "HEAD" { repository.head_name().ok()?.map(Into::into) } else { Some(full_name(branch)) };
    let tip = commit(repository, own.as_ref().map_or("HEAD".into(), |name| name.to_str_lossy()).as_ref())?;
    let gone: Vec<BString> = doomed.iter().map(|branch| full_name(branch)).chain(own).collect();
    let target = match target {
        Some(target) => Some(commit(repository, target)?),
        None => None,
    };
    if target == Some(tip) {
        return Some(0);
    }
    let lasts = |name: &[u8]| name != b"refs/stash" && !gone.iter().any(|gone| gone == name);
    let mut others = tips(repository, lasts)?;
    others.extend(target);
    let count = count_beyond(repository, tip, &others)?;
    let trunks = TRUNKS.iter().filter_map(|name| commit(repository, name)).filter(|trunk| others.contains(trunk));
    let mut trunks: Vec<ObjectId> = if count > 0 { trunks.chain(target).collect() } else { Vec::new() };
    trunks.sort();
    trunks.dedup();
    Some(if trunks.iter().any(|&trunk| is_squashed(repository, tip, trunk) == Some(true)) { 0 } else { count as u32 })
}

/// Whether some commit of `trunk` has every file as the branch at `tip` has changed it.
fn is_squashed(repository: &Repository, tip: ObjectId, trunk: ObjectId) -> Option<bool> {
    let base = repository.merge_base(tip, trunk).ok()??.detach();
    let changed = changes(repository, Some(tree_of(repository, base)?), tree_of(repository, tip)?)?;
    let has_all = |commit: ObjectId| -> Option<bool> {
        let tree = repository.find_commit(commit).ok()?.tree().ok()?;
        let has = |(path, blob): &Change| {
            tree.lookup_entry(path.split_str("/")).is_ok_and(|entry| entry.map(|it| it.object_id()) == *blob)
        };
        Some(changed.iter().all(has))
    };
    let later = repository.rev_walk([trunk]).first_parent_only().all().ok()?.map_while(Result::ok);
    let mut later = later.map(|commit| commit.id).take_while(|&id| id != base).take(MOST_SQUASH_CANDIDATES);
    Some(later.any(|commit| has_all(commit) == Some(true)))
}

fn changes(repository: &Repository, old: Option<ObjectId>, new: ObjectId) -> Option<Vec<Change>> {
    let (mut changes, mut pending) = (Vec::new(), vec![(BString::default(), old, Some(new))]);
    let mut trees_read = 0;
    while let Some((folder, old, new)) = pending.pop() {
        let read = |id: Option<ObjectId>| id.map_or_else(|| Some(Default::default()), |id| read_tree(repository, id));
        let (old, new) = (read(old)?, read(new)?);
        for name in new.keys().chain(old.keys().filter(|name| !new.contains_key(*name))) {
            let path = BString::from([folder.as_slice(), name].concat());
            let sides = [old.get(name), new.get(name)];
            let of_kind = |is_tree| sides.map(|side| side.filter(|it| it.1 == is_tree).map(|it| it.0));
            let ([old_tree, new_tree], [old_blob, new_blob]) = (of_kind(true), of_kind(false));
            if old_tree != new_tree {
                pending.push(([path.as_slice(), b"/"].concat().into(), old_tree, new_tree));
            }
            if old_blob != new_blob {
                changes.push((path, new_blob));
            }
        }
        trees_read += 1;
        if changes.len().max(trees_read) > MOST_CHANGES {
            return None;
        }
    }
    Some(changes)
}

/// Whether a remote has every commit, so that a new clone would bring all back.
pub fn is_all_pushed(repository: &Repository) -> bool {
    let check = || {
        let is_local = |name: &[u8]| name.starts_with(b"refs/heads/") || name == b"refs/stash";
        let remote = tips(repository, |name| name.starts_with(b"refs/remotes/"))?;
        let mut local = tips(repository, is_local)?.into_iter().chain([commit(repository, "HEAD")?]);
        Some(local.all(|tip| count_beyond(repository, tip, &remote) == Some(0)))
    };
    check() == Some(true)
}

pub fn lone_stashed_files(checkout: &mut Checkout, place: Option<u32>) -> Option<u32> {
    let mut stashes: Vec<ObjectId> = {
        let reference = checkout.repository.find_reference("refs/stash").ok()?;
        let mut log = reference.log_iter();
        log.all().ok()??.map(|line| line.ok().map(|line| line.new_oid())).collect::<Option<_>>()?
    };
    if let Some(place) = place {
        stashes = vec![*stashes.iter().nth_back(place as usize)?];
    }
    let mut count = 0;
    for stash in stashes {
        let repository = &checkout.repository;
        let parents: Vec<ObjectId> = repository.find_commit(stash).ok()?.parent_ids().map(gix::Id::detach).collect();
        let mut files =
            changes(repository, Some(tree_of(repository, *parents.first()?)?), tree_of(repository, stash)?)?;
        // A third parent holds the untracked files.
        if let Some(&untracked) = parents.get(2) {
            files.extend(changes(repository, None, tree_of(repository, untracked)?)?);
        }
        for (inner, blob) in files.into_iter().filter_map(|(inner, blob)| Some((inner, blob?))) {
            let path = checkout.outer(inner.as_ref());
            let is_held = checkout.committed(inner.as_ref()) == Some(blob)
                || fs::symlink_metadata(&path).is_ok_and(|found| checkout.holds(&path, &found, blob));
            count += u32::from(!is_held);
        }
    }
    Some(count)
}
