//! Putting a copy back. All of it is first written beside its place, and then swapped in.

use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;
use std::{fmt, fs};

use anyhow::{Context, Result, bail, ensure};

use super::vault::{self, Limits, Vault};
use super::{Content, Copy, Entry, Origin, Unfinished, survey};
use crate::base::error::UserError;
use crate::base::stamp::Stamp;
use crate::os::resolve;
use crate::os::{self, entries};
use crate::state::store::random_id;

const ELSEWHERE: &str = "`--to DIR` writes the copy elsewhere";

/// What restoring does to one path.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    /// Nothing is there.
    Created,
    /// Something else is there, and is kept in its turn.
    Replaced,
    /// The folder is there, with another mode.
    ModeSet,
    Unchanged,
}

/// A restore that is worked out, but not yet made. No other copy is kept or removed meanwhile.
pub struct Restoration {
    vault: Vault,
    folder: PathBuf,
    request: Unfinished,
    origin: Origin,
    /// With the paths that they will have.
    entries: Vec<Entry>,
    steps: Vec<Step>,
}

/// What happens to some neighbouring entries: one, and all below it if it is made anew.
struct Step {
    entries: std::ops::Range<usize>,
    effect: Effect,
    /// Of what is there now.
    seen: Option<Seen>,
}

/// What a write changes and a rename does not.
#[derive(PartialEq)]
struct Seen {
    bytes: u64,
    modified: Option<SystemTime>,
    mode: u32,
}

#[derive(Debug)]
struct HalfDone;

impl fmt::Display for HalfDone {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("only a part was restored; run the same command again")
    }
}

impl Restoration {
    /// With `to`, paths are laid out below that folder as they were below the worktree, or else below the
    /// nearest folder that holds it and them.
    pub fn plan(action_id: &str, to: Option<&Path>) -> Result<Self> {
        Self::plan_in(&super::folder()?, action_id, to)
    }

    pub(super) fn plan_in(folder: &Path, action_id: &str, to: Option<&Path>) -> Result<Self> {
        // The cap would evict the very copy, or stand between a person and their files.
        let limits = Limits { cap: u64::MAX, ..Limits::USUAL };
        let vault = Vault::open(folder, limits, Stamp::now())
            .with_context(|| format!("could not open {}", folder.display()))?;
        let Copy { origin, mut entries } = Copy::read(&super::manifest::folder(folder).join(action_id))
            .with_context(|| format!("could not read the copy {action_id}"))?;
        let mut top = origin.worktree().to_owned();
        if let Some(to) = to {
            top = resolve(to).with_context(|| format!("could not open {}", to.display()))?;
            move_below(&top, origin.worktree(), &mut entries);
        }
        let own = resolve(folder.parent().unwrap_or(folder))?;
        let is_own = |path: &Path| path.starts_with(&own) || path.iter().any(|name| name == ".doberman");
        ensure!(
            to.is_none() || !(is_own(&top) || entries.iter().any(|entry| entry.path.starts_with(&own))),
            UserError::usage("--to must lead outside .doberman/ and Doberman's per-user folder")
        );
        let entries = with_every_parent(entries);
        let steps = steps_for(&entries)?;
        let request = Unfinished { action_id: action_id.to_owned(), to: to.map(|_| top) };
        Ok(Self { vault, folder: folder.to_owned(), request, origin, entries, steps })
    }

    pub fn effects(&self) -> impl Iterator<Item = (&Entry, Effect)> {
        let of_step = |step: &Step| {
            let effects = [step.effect].into_iter().chain(std::iter::repeat(Effect::Created));
            self.entries[step.entries.clone()].iter().zip(effects)
        };
        self.steps.iter().flat_map(of_step)
    }

    /// Returns the id of the copy of what it replaced, if there was any. After an error nothing has changed.
    pub fn run(&mut self) -> Result<Option<String>> {
        // A restore that was killed may have left drafts.
        self.steps.iter().try_for_each(|step| self.clear(step))?;
        // A note that cannot be written must not stand between a person and their files.
        let is_first_try = self.request.note(&self.folder).unwrap_or(true);
        let prepared = self.draft_all().and_then(|()| self.keep_newer());
        let _deferred = os::defer_signals();
        let restored = prepared.and_then(|newer| self.swap_all().map(|()| newer));
        let cleared = self.steps.iter().map(|step| self.clear(step)).fold(Ok(()), Result::and);
        let is_half_done = restored.as_ref().is_err_and(|error| !is_first_try || error.is::<HalfDone>());
        if cleared.is_ok() && !is_half_done {
            self.request.forget(&self.folder);
        }
        restored.and_then(|newer| cleared.context("all is restored").map(|()| newer))
    }

    fn path(&self, step: &Step) -> &Path {
        &self.entries[step.entries.start].path
    }

    /// Always the same, and never too long.
    fn draft_path(&self, step: &Step) -> PathBuf {
        let path = self.path(step);
        path.with_file_name(format!(".{:.16}.doberman-new", vault::name_of(path.as_os_str().as_encoded_bytes())))
    }

    fn clear(&self, step: &Step) -> Result<()> {
        let draft = self.draft_path(step);
        entries::remove_all(&draft).with_context(|| format!("could not remove {}", draft.display()))
    }

    fn draft_all(&self) -> Result<()> {
        for step in self.steps.iter().filter(|step| matches!(step.effect, Effect::Created | Effect::Replaced)) {
            let (top, draft) = (self.path(step), self.draft_path(step));
            let in_draft = |entry: &Entry| -> PathBuf {
                draft.components().chain(entry.path.components().skip(top.components().count())).collect()
            };
            let entries = &self.entries[step.entries.clone()];
            for entry in entries {
                self.create(&in_draft(entry), &entry.content).with_context(|| failure(&entry.path))?;
            }
            // Last, and from the inside out, since a folder may be read-only.
            for entry in entries.iter().rev() {
                if let Content::File { mode, .. } | Content::Folder { mode } | Content::Parent { mode } = entry.content
                {
                    entries::set_mode(&in_draft(entry), mode).with_context(|| failure(&entry.path))?;
                }
            }
        }
        Ok(())
    }

    fn create(&self, path: &Path, content: &Content) -> io::Result<()> {
        match content {
            Content::File { pieces, .. } => {
                let mut file = os::create_private_file(path)?;
                pieces.iter().try_for_each(|piece| file.write_all(&self.vault.read_piece(piece)?))
            }
            Content::Symlink(target) => entries::create_symlink(path, target),
            Content::Folder { .. } | Content::Parent { .. } => os::create_private_dir(path),
        }
    }

    fn keep_newer(&mut self) -> Result<Option<String>> {
        let replaced = self.steps.iter().filter(|step| step.effect == Effect::Replaced);
        let paths: Vec<PathBuf> = replaced.map(|step| self.path(step).to_owned()).collect();
        if paths.is_empty() {
            return Ok(None);
        }
        let id = random_id()?;
        let origin =
            Origin { kept_at: Stamp::now(), replaced_by: Some(self.request.action_id.clone()), ..self.origin.clone() };
        let kept = survey::below(&paths, origin.worktree(), &self.folder, Limits::USUAL)
            .and_then(|found| self.vault.add(&id, origin, found))
            .and_then(|manifest| Ok(self.vault.sync(&manifest)?));
        kept.map(|()| Some(id)).map_err(|cause| {
            let message = format!("nothing was restored, since what it would replace could not be kept: {cause}");
            UserError::new(message).hint(ELSEWHERE).into()
        })
    }

    fn swap_all(&self) -> Result<()> {
        // From the inside out, since a folder may become read-only.
        let order: Vec<&Step> = self.steps.iter().rev().collect();
        for (done, step) in order.iter().enumerate() {
            if let Err(error) = self.swap(step) {
                let undone = order[..done].iter().rev().map(|step| self.swap_back(step)).fold(Ok(()), Result::and);
                undone.context(HalfDone)?;
                return Err(error).with_context(|| failure(self.path(step)));
            }
        }
        Ok(())
    }

    fn swap(&self, step: &Step) -> io::Result<()> {
        let (path, draft) = (self.path(step), self.draft_path(step));
        match (step.effect, &self.entries[step.entries.start].content) {
            (Effect::Created, _) => entries::rename_to_new(&draft, path),
            (Effect::Replaced, _) => {
                entries::exchange(&draft, path)?;
                if Seen::at(&draft) != step.seen {
                    entries::exchange(&draft, path)?;
                    return Err(io::Error::other("it is being written to"));
                }
                Ok(())
            }
            (Effect::ModeSet, Content::Folder { mode }) => entries::set_mode(path, *mode),
            _ => Ok(()),
        }
    }

    fn swap_back(&self, step: &Step) -> io::Result<()> {
        let (path, draft) = (self.path(step), self.draft_path(step));
        match (step.effect, &step.seen) {
            (Effect::Created, _) => fs::rename(path, draft),
            (Effect::Replaced, _) => entries::exchange(&draft, path),
            (Effect::ModeSet, Some(seen)) => entries::set_mode(path, seen.mode),
            _ => Ok(()),
        }
    }
}

impl Seen {
    fn at(path: &Path) -> Option<Self> {
        let found = path.symlink_metadata().ok()?;
        Some(Self { bytes: found.len(), modified: found.modified().ok(), mode: entries::mode_of(&found) })
    }
}

fn failure(path: &Path) -> String {
    format!("nothing was restored: could not write {}", path.display())
}

fn move_below(to: &Path, worktree: &Path, entries: &mut Vec<Entry>) {
    let holds_all = |folder: &&Path| entries.iter().all(|entry| entry.path.starts_with(folder));
    let top = worktree.ancestors().find(holds_all).unwrap_or(Path::new("")).to_owned();
    // The folder that the user names keeps its own mode.
    entries.retain(|entry| entry.path != top);
    for Entry { path, .. } in entries {
        let names = path.components().skip(top.components().count()).filter(|it| matches!(it, Component::Normal(_)));
        *path = to.components().chain(names).collect();
    }
}

/// Every folder up to the file system's top is then looked at, and made if it is gone.
fn with_every_parent(entries: Vec<Entry>) -> Vec<Entry> {
    let mut all = std::collections::BTreeMap::new();
    for Entry { path, content } in entries {
        for parent in path.ancestors().skip(1).filter(|parent| parent.parent().is_some()) {
            if all.contains_key(parent) {
                break;
            }
            // What it was open to is not known.
            all.insert(parent.to_owned(), Content::Parent { mode: 0o700 });
        }
        all.insert(path, content);
    }
    all.into_iter().map(|(path, content)| Entry { path, content }).collect()
}

fn steps_for(entries: &[Entry]) -> Result<Vec<Step>> {
    let (mut steps, mut next) = (Vec::new(), 0);
    while let Some(entry) = entries.get(next) {
        let seen = Seen::at(&entry.path);
        let effect = effect_on(entry, seen.is_some())?;
        let is_anew = matches!(effect, Effect::Created | Effect::Replaced);
        let below = entries[next + 1..].iter().take_while(|it| is_anew && it.path.starts_with(&entry.path)).count();
        steps.push(Step { entries: next..next + 1 + below, effect, seen });
        next += 1 + below;
    }
    Ok(steps)
}

fn effect_on(Entry { path, content }: &Entry, is_there: bool) -> Result<Effect> {
    let unreadable = || format!("nothing was restored: could not read {}", path.display());
    let refusal =
        |what: &str| UserError::new(format!("nothing was restored: {} is {what}", path.display())).hint(ELSEWHERE);
    let unless_same = |is_same| if is_same { Effect::Unchanged } else { Effect::Replaced };
    Ok(match (content, survey::look_at(path).with_context(unreadable)?) {
        (_, None) if is_there => bail!(refusal("a pipe, a socket or a device")),
        (_, None) => Effect::Created,
        (Content::Parent { .. }, Some(Content::Folder { .. })) => Effect::Unchanged,
        (Content::Parent { .. }, Some(Content::Symlink(_))) => bail!(refusal("a symlink, where a folder was")),
        (Content::Parent { .. }, Some(_)) => bail!(refusal("a file, where a folder is needed")),
        (Content::Folder { mode }, Some(Content::Folder { mode: now })) if *mode != now => Effect::ModeSet,
        (Content::File { mode, bytes, pieces }, Some(Content::File { mode: now, bytes: length, .. })) => {
            unless_same((*mode, *bytes) == (now, length) && *pieces == pieces_at(path).with_context(unreadable)?)
        }
        (_, Some(now)) => unless_same(*content == now),
    })
}

fn pieces_at(path: &Path) -> io::Result<Vec<String>> {
    let (file, length) = entries::open_regular(path)?;
    vault::pieces_of(file, length).map(|piece| Ok(vault::name_of(&piece?))).collect()
}
