//! Finding a repository's root, and its state folder.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::{env, fmt, fs, io};

use anyhow::{Context, Result, ensure};

use super::seals::Anchor;
use super::{Location, copy};
use crate::base::error::UserError;
use crate::base::git;
use crate::base::key::Key;
use crate::os::{self, resolve, small_file, whole_file};

const STATE_DIR: &str = ".doberman";
pub const DOCUMENT: &str = "policies.yaml";
pub const ROLE: &str = "role.yaml";
pub const PIN: &str = "policy_file_pin.json";
/// In the repository's root, unlike the others.
pub const TEAM_FILE: &str = "doberman.policy.yaml";

/// A folder with a policy, baselines and a log of its own, which are kept in its `.doberman/`.
#[derive(Clone)]
pub struct Repository {
    root: PathBuf,
    worktree: PathBuf,
    /// As it was last found. Writers look again.
    location: Arc<Mutex<Option<Arc<Location>>>>,
}

impl fmt::Debug for Repository {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Repository").field("root", &self.root).field("worktree", &self.worktree).finish()
    }
}

impl Repository {
    /// The repository at `path`, or else the one around the current folder, or else that folder.
    pub fn open(path: Option<&Path>) -> Result<Self> {
        if let Some(path) = path {
            ensure!(path.is_dir(), UserError::usage(format!("--path '{}' is not a directory", path.display())));
            return Ok(Self::at(resolve(path)?));
        }
        let current = env::current_dir().context("could not find the current folder")?;
        Ok(Self::around(&current)?.unwrap_or_else(|| Self::at(current)))
    }

    /// The nearest repository at or above `folder`.
    pub fn around(folder: &Path) -> Result<Option<Self>> {
        let start = resolve(folder)?;
        let is_home =
            |folder: &Path| os::home_dir().is_some_and(|home| resolve(&home).is_ok_and(|home| home == folder));
        let checkout = git::top_around(&start);
        let is_inner_root = |folder: &Path| {
            has_own_state(folder)
                && !checkout.is_some_and(|outer| would_shed(folder, Self::at(outer.to_owned()).root()))
        };
        // The Python release kept per-user files in `~/.doberman`.
        let is_root = |folder: &&Path| Some(*folder) == checkout || (is_inner_root(folder) && !is_home(folder));
        // A repository of dotfiles does not make one project of all that lies below it, unless it was given a policy.
        let has_policy = |root: &Path| {
            let state = root.join(STATE_DIR);
            copy::has_policy(root)
                || [state.join(DOCUMENT), state.join(ROLE), root.join(TEAM_FILE)].iter().any(|file| file.exists())
        };
        let root = start.ancestors().find(is_root).filter(|&root| root == start || !is_home(root) || has_policy(root));
        Ok(root.map(|root| Self::at(root.to_owned())))
    }

    /// For calls in a folder that is in no repository. Their state is per user, so nothing is left there.
    pub fn outside(folder: PathBuf) -> Result<Self> {
        Ok(Self { root: resolve(&os::user_dir()?.join("outside"))?, worktree: folder, location: Arc::default() })
    }

    /// `worktree` is resolved.
    pub(crate) fn at(worktree: PathBuf) -> Self {
        let shared = worktree.join(".git").is_file().then(|| shared_root(&worktree)).flatten();
        let main = shared.filter(|main| !has_own_state(&worktree) || would_shed(&worktree, main));
        Self { root: main.unwrap_or_else(|| worktree.clone()), worktree, location: Arc::default() }
    }

    /// The folder whose state, policy and entities are in use.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The folder that actions' paths are relative to. It is the root, except in a linked worktree.
    pub fn worktree(&self) -> &Path {
        &self.worktree
    }

    /// The root as entity ids spell it. It stays the same when the repository moves.
    pub(crate) fn root_text(&self) -> String {
        self.location().lineage().origin.clone()
    }

    /// Where this user's databases are. It writes nothing.
    pub(crate) fn location(&self) -> Arc<Location> {
        let known = self.location.lock().unwrap_or_else(PoisonError::into_inner).clone();
        known.unwrap_or_else(|| self.locate(Key::if_usable().as_ref()))
    }

    /// Like [`Self::location`], but it looks again.
    pub(crate) fn locate(&self, key: Option<&Key>) -> Arc<Location> {
        self.set_location(Location::find(self, key))
    }

    pub(crate) fn set_location(&self, location: Location) -> Arc<Location> {
        self.location.lock().unwrap_or_else(PoisonError::into_inner).insert(Arc::new(location)).clone()
    }

    /// Where one of the policy's files is read from.
    pub(crate) fn policy_file(&self, name: &str) -> PathBuf {
        self.location().policy_file(name)
    }

    /// It may not exist yet.
    pub fn state_dir(&self) -> PathBuf {
        self.root.join(STATE_DIR)
    }

    /// The path of a file in the state folder, once both are safe to write. It creates the folder.
    pub(crate) fn writable(&self, name: &str) -> Result<PathBuf> {
        if name == PIN
            && let Some(pin) = self.location().pin_in_copy()
        {
            return Ok(pin);
        }
        let folder = self.state_dir();
        let file = folder.join(name);
        let is_there = check_writable(&folder)? && check_writable(&file)?;
        if !is_there {
            // In a folder that someone else has filled, the policy may be meant for git.
            let is_ours = !fs::read_dir(&folder).is_ok_and(|mut entries| entries.next().is_some());
            let ignored = if is_ours { "*\n" } else { ".gitignore\n*.db\n*.db-*\n" };
            let ignore_file = folder.join(".gitignore");
            if fs::symlink_metadata(&ignore_file).is_err() {
                whole_file::create(&ignore_file, ignored.as_bytes())
                    .with_context(|| format!("could not create {}", folder.display()))?;
            }
        }
        Ok(file)
    }
}

/// Deleting `.doberman/` does not hand a folder with a policy over to the one around it.
fn has_own_state(folder: &Path) -> bool {
    folder.join(STATE_DIR).is_dir() || copy::has_policy(folder)
}

/// Whether a state folder that was pulled into `inner` would take it out from under the floors of `outer`.
fn would_shed(inner: &Path, outer: &Path) -> bool {
    let is_guarded = |root| Anchor::path(root).is_ok_and(|anchor| anchor.exists());
    !is_guarded(inner) && is_guarded(outer) && came_with_clone(inner)
}

/// Whether git tracks a root's state folder, which is then someone else's work.
pub(crate) fn came_with_clone(root: &Path) -> bool {
    if root.join(STATE_DIR).is_symlink() {
        return true;
    }
    let Some(top) = git::top_around(root).filter(|top| top.join(".git").is_file() || top.join(".git/index").exists())
    else {
        return false;
    };
    let is_tracked = || {
        let index = git::open(top).ok()?.index_or_empty().ok()?;
        let state = root.strip_prefix(top).ok()?.join(STATE_DIR).to_string_lossy().to_lowercase();
        Some(
            index
                .entries()
                .iter()
                .any(|entry| Path::new(&entry.path(&index).to_string().to_lowercase()).starts_with(&state)),
        )
    };
    // An index that cannot be read may still spell the name.
    is_tracked().unwrap_or_else(|| {
        fs::read(top.join(".git/index")).ok().is_none_or(|index| memchr::memmem::find(&index, b".doberman").is_some())
    })
}

/// Returns whether `path` exists. A clone can bring a symlink that points anywhere.
fn check_writable(path: &Path) -> Result<bool> {
    let metadata = match fs::symlink_metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(false),
        found => found.with_context(|| format!("could not open {}", path.display()))?,
    };
    ensure!(!metadata.is_symlink(), "{} is a symlink, and state is never written through one", path.display());
    ensure!(!metadata.permissions().readonly(), "{} is read-only", path.display());
    // Some file systems have no modes to set.
    os::unshare(path, &metadata).ok();
    Ok(true)
}

/// The folder that a linked worktree shares with the others: the main worktree, or else the bare clone itself.
fn shared_root(folder: &Path) -> Option<PathBuf> {
    let git_dir = git::linked_records(folder)?;
    let common = small_file::read_text(git_dir.join("commondir")).ok();
    let shared = resolve(&git_dir.join(common.as_deref().unwrap_or_default().trim())).ok()?;
    if common.is_some() && shared.ends_with(".git") {
        return shared.parent().map(Path::to_owned);
    }
    // With `extensions.worktreeConfig`, git moves the setting to the second file.
    let says_bare = |line: &str| line.split_whitespace().collect::<String>().eq_ignore_ascii_case("bare=true");
    let is_bare = |name| small_file::read_text(shared.join(name)).is_ok_and(|config| config.lines().any(says_bare));
    ["config", "config.worktree"].into_iter().any(is_bare).then_some(shared)
}
