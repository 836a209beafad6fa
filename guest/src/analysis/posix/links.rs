//! The links that a call makes, which no look-up can see yet.
//!
//! Any of them may be refused or skipped. So a path is judged where it leads through them, and at each stop on the way.

use crate::Map;
use crate::analysis::posix::Interpreter;
use crate::model::files;
use crate::model::value::Value;

pub(super) const LONGEST_CHAIN: usize = 8;

/// What one reading has done so far. Paths are absolute.
#[derive(Clone, Default)]
pub(super) struct Links {
    /// The newest is last.
    made: Vec<Link>,
    /// Whether a path that it has made or removed is now a folder, which decides where a link lands.
    folders: Map<String, bool>,
}

#[derive(Clone)]
struct Link {
    path: String,
    target: String,
}

/// How many links one path may pass through in this reading.
#[derive(Default)]
pub(super) struct Hops {
    allowed: usize,
    /// A path has met one more.
    are_too_few: bool,
}

impl Links {
    pub fn count(&self) -> usize {
        self.made.len()
    }

    pub fn fuel_to_copy(&self) -> usize {
        let made = self.made.iter().map(|link| link.path.len() + link.target.len());
        made.chain(self.folders.keys().map(String::len)).map(|length| length + 64).sum()
    }
}

impl Interpreter<'_> {
    /// Runs `follow` with no link in force, and again with longer chains for as long as a path stops short.
    /// The plain reading comes first, so that a tangle of links cannot use up its fuel.
    pub fn doubting_links(&mut self, follow: impl Fn(&mut Self)) {
        for allowed in 0..=LONGEST_CHAIN {
            (self.hops, self.links) = (Hops { allowed, are_too_few: false }, Links::default());
            follow(self);
            if !self.hops.are_too_few {
                break;
            }
        }
    }

    /// Where the absolute `path` leads. A link is not what it points to, unless the path `enters` it.
    pub(super) fn through_links(&mut self, mut path: String, enters: bool) -> String {
        for taken in 0.. {
            let through = |link: &Link| {
                let rest = files::below(&path, &link.path).filter(|rest| enters || !rest.is_empty())?;
                Some(files::absolute(&link.target, rest))
            };
            let Some(next) = self.links.made.iter().rev().find_map(through) else { break };
            self.hops.are_too_few |= taken == self.hops.allowed;
            if taken == self.hops.allowed || !self.spend(next.len() + self.links.count() * 16) {
                break;
            }
            path = next;
        }
        path
    }

    /// A relative `target` starts in the link's own folder if it `is_beside`, and else in the shell's.
    pub fn link(&mut self, path: &Value, target: &Value, is_beside: bool) {
        let path = self.absolute(path);
        // It may be refused or skipped, and leave an older one in place.
        if !self.spend(path.len()) || (self.links.made.iter().any(|link| link.path == path) && self.doubt()) {
            return;
        }
        let folder = path.rsplit_once('/').filter(|_| is_beside).map_or(&*self.scope.folder, |(folder, _)| folder);
        let target = files::absolute(folder, &target.text);
        if self.spend(target.len()) {
            self.links.made.push(Link { path, target });
        }
    }

    /// Whether `path` ends in a link, on the disk or of the call's making.
    pub fn is_link(&mut self, path: &Value) -> bool {
        let (path, site) = (self.absolute(path), self.effects.site);
        let [followed, itself] = [true, false].map(|follows| files::fold(&site.resolve(&path, false, follows)));
        followed != itself || self.through_links(path.clone(), true) != path
    }

    pub fn note_folder(&mut self, path: &Value, exists: bool) {
        let path = self.absolute(path);
        self.links.folders.insert(path, exists);
    }

    /// None unless the call itself has made a folder at `path`, or removed what was there.
    pub fn is_folder_now(&mut self, path: &Value) -> Option<bool> {
        let path = self.absolute(path);
        self.links.folders.get(&path).copied()
    }
}
