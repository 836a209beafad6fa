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

/// Counts of the links that one path passes through.
pub(super) struct Hops {
    allowed: usize,
    most_taken: usize,
}

impl Default for Hops {
    fn default() -> Self {
        Self { allowed: LONGEST_CHAIN, most_taken: 0 }
    }
}

impl Links {
    pub fn count(&self) -> usize {
        self.made.len()
    }
}

impl Interpreter<'_> {
    /// Runs `follow`, and again for each link at which one of its paths may stop short.
    pub fn doubting_links(&mut self, follow: impl Fn(&mut Self)) {
        follow(self);
        for allowed in 0..self.hops.most_taken {
            (self.hops.allowed, self.links) = (allowed, Links::default());
            follow(self);
        }
        self.hops = Hops::default();
    }

    /// Where the absolute `path` leads. A link is not what it points to, unless the path `enters` it.
    pub(super) fn through_links(&mut self, mut path: String, enters: bool) -> String {
        for hop in 1..=self.hops.allowed {
            let through = |link: &Link| {
                let rest = files::below(&path, &link.path).filter(|rest| enters || !rest.is_empty())?;
                Some(files::absolute(&link.target, rest))
            };
            let Some(next) = self.links.made.iter().rev().find_map(through) else { break };
            self.hops.most_taken = self.hops.most_taken.max(hop);
            path = next;
            if !self.spend(path.len() + self.links.count() * 16) {
                break;
            }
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
