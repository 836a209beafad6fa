//! Our hooks in an agent's settings, and the places that an agent takes hooks from.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::json::{self, Object};
use super::script::Script;
use crate::base::call::Route;
use crate::os::{self, small_file};

pub const LARGEST_SETTINGS_MIB: u64 = 16;
pub const SET_UP_SYSTEM: &str = "an administrator can run `doberman setup --system`";

/// Ends a command, for an agent that would run the call after a failure with any other code.
pub const OR_REFUSE: &str = " || exit 2";

/// What marks a command as ours, whichever release wrote it.
const MARKS: [&str; 3] = ["doberman hook ", "doberman session-summary", "doberman dashboard"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Project,
    /// Every project of this user.
    User,
    /// This project, in a file that is not committed. Only Claude Code has one.
    Local,
    /// Every user of this machine, in the settings that an administrator forces.
    System,
}

/// What an agent accepts in a file of hooks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    Json,
    /// It may start with a byte-order mark.
    MarkedJson,
    CommentedJson,
    Toml,
    /// A file of JavaScript that is ours alone.
    Script(&'static Script),
}

/// One hook to install.
pub struct Entry {
    pub event: &'static str,
    /// It decides whether a tool call runs.
    pub gates: bool,
    pub layout: Layout,
    /// What follows the program in its command.
    pub arguments: &'static str,
    /// Its other members.
    pub options: Value,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// In a group, which may have a matcher.
    Grouped(Option<&'static str>),
    /// Straight in its event's list, in a file that states `version: 1`.
    Flat,
}

impl Entry {
    pub fn matcher(&self) -> Option<&'static str> {
        match self.layout {
            Layout::Grouped(matcher) => matcher,
            Layout::Flat => None,
        }
    }
}

/// One of our hooks, as found in the settings.
pub struct Found<'a> {
    pub event: &'a str,
    /// Its group's place in the event's list, and its own in the group, if it has one.
    pub position: (usize, Option<usize>),
    pub matcher: Option<&'a str>,
    pub hook: &'a Value,
    pub command: &'a str,
}

impl Found<'_> {
    /// The shell word that starts the command.
    pub fn program(&self) -> &str {
        let start = MARKS.iter().filter_map(|mark| self.command.rfind(mark)).max().unwrap_or_default();
        &self.command[..start + "doberman".len()]
    }

    pub fn is_fallback(&self) -> bool {
        self.command.rsplit(' ').next() == Route::Fallback.option()
    }
}

pub fn find(settings: &Value) -> Vec<Found<'_>> {
    let mut found = Vec::new();
    for (event, groups) in settings["hooks"].as_object().into_iter().flatten() {
        for (group_number, group) in groups.as_array().into_iter().flatten().enumerate() {
            let listed = group["hooks"].as_array();
            for (number, hook) in listed.map_or(std::slice::from_ref(group), Vec::as_slice).iter().enumerate() {
                let mut commands = ["command", "bash"]
                    .into_iter()
                    .filter_map(|key| Some(hook[key].as_str()?.trim_end_matches(OR_REFUSE)));
                if let Some(command) = commands.find(|command| is_ours(command)) {
                    let position = (group_number, listed.map(|_| number));
                    found.push(Found { event, position, matcher: group["matcher"].as_str(), hook, command });
                }
            }
        }
    }
    found
}

/// A line that also runs something else is the user's own, and may not pass our answer on.
fn is_ours(command: &str) -> bool {
    let joins = |word: &String| ["&&", "||", "|"].contains(&word.as_str()) || word.ends_with(';');
    MARKS.iter().any(|mark| command.contains(mark)) && !shlex::split(command).unwrap_or_default().iter().any(joins)
}

/// Where a session starts.
pub struct Start<'a> {
    pub folder: &'a Path,
    /// The top of the checkout that holds it.
    pub worktree: &'a Path,
    /// The main worktree.
    pub main: &'a Path,
}

/// A place that an agent takes hooks from.
pub struct Source {
    pub path: PathBuf,
    /// Null if there is nothing to read.
    pub settings: Value,
    /// Why the agent would not run its hooks, and what to do about it.
    pub obstacle: Option<String>,
    /// A setting switches them off, for every session however it is started.
    pub is_off: bool,
}

impl Source {
    pub fn read(path: PathBuf, syntax: Syntax) -> Self {
        let bytes = small_file::read_up_to(&path, LARGEST_SETTINGS_MIB).unwrap_or_default();
        let text = json::decoded(&bytes).unwrap_or_default();
        let is_accepted = match syntax {
            Syntax::Toml => return Self::plain(path, toml::from_str(&text).unwrap_or_default()),
            Syntax::Script(script) => {
                let settings = script.settings(&text);
                let is_edited = find(&settings).iter().any(|found| found.hook["edited"] == true);
                let edited = is_edited
                    .then(|| format!("{} is changed or out of date; run `doberman setup` again", path.display()));
                return Self::plain(path, settings).unless(edited.as_ref());
            }
            Syntax::Json => serde_json::from_slice::<Object>(&bytes).is_ok(),
            Syntax::MarkedJson => json::parse(&bytes).is_ok(),
            Syntax::CommentedJson => bytes == text.as_bytes() && json::commented(&text, false).is_ok(),
        };
        let settings = json::commented(&text, true).ok().and_then(|tree| tree.to_serde_value()).unwrap_or_default();
        let skipped = || {
            let comments = if syntax == Syntax::CommentedJson { "" } else { "comments, " };
            format!(
                "it cannot read {}; save that as UTF-8, with no {comments}byte-order mark or trailing comma",
                path.display()
            )
        };
        Self { obstacle: (!is_accepted).then(skipped), is_off: false, path, settings }
    }

    fn plain(path: PathBuf, settings: Value) -> Self {
        Self { path, settings, obstacle: None, is_off: false }
    }

    /// Each `.json` file in a folder.
    pub(super) fn read_each(folder: &Path, syntax: Syntax) -> Vec<Self> {
        let is_json = |path: &PathBuf| path.extension().is_some_and(|extension| extension == "json");
        children(folder).into_iter().filter(is_json).map(|path| Self::read(path, syntax)).collect()
    }

    /// A value that the agent acts on, by JSON pointer.
    pub(super) fn get(&self, pointer: &str) -> Option<&Value> {
        self.settings.pointer(pointer).filter(|_| self.obstacle.is_none())
    }

    /// For managed settings, which some agents skip unless only root can change them.
    pub(super) fn if_roots(self) -> Self {
        let is_open = self.path.ancestors().any(|path| path.metadata().is_ok_and(|found| !os::is_roots_alone(&found)));
        let skipped =
            is_open.then(|| format!("it skips {}, which users other than root can change", self.path.display()));
        self.unless(skipped.as_ref())
    }

    pub(super) fn unless_off(self, switch: Option<&String>) -> Self {
        let is_off = self.is_off || switch.is_some();
        Self { is_off, ..self.unless(switch) }
    }

    pub(super) fn unless(mut self, obstacle: Option<&String>) -> Self {
        self.obstacle = self.obstacle.or_else(|| obstacle.cloned());
        self
    }
}

/// Names a switch as an obstacle, if the first of `sources` that has it sets it to `off`.
pub(super) fn switch<'a>(sources: impl IntoIterator<Item = &'a Source>, pointer: &str, off: bool) -> Option<String> {
    let (source, value) = sources.into_iter().find_map(|source| Some((source, source.get(pointer)?)))?;
    let name = pointer[1..].replace('/', ".");
    (*value == off).then(|| format!("`{name}` is {off} in {}", source.path.display()))
}

/// Like [`switch`], for one that leaves only the managed hooks on.
pub(super) fn managed_only<'a>(sources: impl IntoIterator<Item = &'a Source>, pointer: &str) -> Option<String> {
    switch(sources, pointer, true).map(|switch| format!("{switch}; {SET_UP_SYSTEM}"))
}

/// What a folder holds, by name.
pub(super) fn children(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> = fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path()).collect();
    paths.sort();
    paths
}
