//! How a followed command reaches files, and what it finds in them.

use super::links::LONGEST_CHAIN;
use crate::analysis::posix::Interpreter;
use crate::model::effects::{Access, Transfer};
use crate::model::files::{self, PathSensitivity};
use crate::model::operation::{Resource, Verb};
use crate::model::value::{Flow, HOLE, Value};
use crate::text::{glob, holds};

/// A path costs a look-up and a walk through the rules.
const FUEL_PER_PATH: usize = 256;
const MOST_PIPED_FILES: usize = 16;

impl Interpreter<'_> {
    pub fn absolute(&mut self, path: &Value) -> String {
        self.locate(path, enters_link(path))
    }

    fn locate(&mut self, path: &Value, enters_link: bool) -> String {
        if !self.spend(self.scope.folder.len() + path.text.len() + self.links.count() * 16) {
            return HOLE.into();
        }
        self.through_links(files::absolute(&self.scope.folder, &path.text), enters_link)
    }

    /// Where opening `path` leads, through the links and descriptors that the call has made.
    pub(super) fn followed(&mut self, path: &Value) -> String {
        let mut path = self.locate(path, true);
        for _ in 0..LONGEST_CHAIN {
            path = match (&*path, path.strip_prefix("/proc/").and_then(|rest| rest.split_once("/fd/"))) {
                (_, Some((_, number))) => format!("/dev/fd/{number}"),
                ("/dev/stdin", _) => "/dev/fd/0".to_owned(),
                ("/dev/stdout", _) => "/dev/fd/1".to_owned(),
                ("/dev/stderr", _) => "/dev/fd/2".to_owned(),
                _ => path,
            };
            let Some(target) = self.descriptors.get(&path).filter(|_| path != "/dev/fd/0") else { break };
            path = target.clone();
            self.spend(path.len());
        }
        path
    }

    /// Notes an access, and returns the sources of what lies there.
    pub fn touch(&mut self, access: Access, path: &Value) -> Flow {
        if path.text.is_empty() || !self.spend(FUEL_PER_PATH * if path.is_pattern { 8 } else { 1 }) {
            return Flow::NONE;
        }
        let absolute = if access.stops_at_link() { self.absolute(path) } else { self.followed(path) };
        if let Some(host) = socket_host(&absolute) {
            self.open_socket(&path.with(host), Flow::NONE);
            return Flow::NETWORK;
        } else if absolute.starts_with("/dev/fd/") {
            return Flow::NONE;
        }
        if access.removes() {
            self.note_folder(path, false);
        }
        match self.effects_for(access, &absolute).touch(access, absolute, path.is_pattern, enters_link(path)) {
            PathSensitivity::Store => Flow::FILE | Flow::SECRET,
            PathSensitivity::Within if access == Access::ReadTree => Flow::FILE | Flow::SECRET,
            _ => Flow::FILE,
        }
    }

    /// The accesses that `follow` notes destroy nothing by themselves.
    pub fn sparing<T>(&mut self, follow: impl FnOnce(&mut Self) -> T) -> T {
        self.sparing_if(true, follow)
    }

    pub fn sparing_if<T>(&mut self, spares: bool, follow: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.effects.perils.spares;
        self.effects.perils.spares |= spares;
        let result = follow(self);
        self.effects.perils.spares = outer;
        result
    }

    pub fn touch_all<'v>(&mut self, access: Access, paths: impl IntoIterator<Item = &'v Value>) -> Flow {
        paths.into_iter().fold(Flow::NONE, |flow, path| flow | self.touch(access, path))
    }

    pub fn open_socket(&mut self, host: &Value, sent: Flow) {
        let is_local = self.effects.send(Transfer::Socket, host, sent);
        self.does_if(!is_local, Verb::Create, Resource::Socket);
    }

    /// What the call itself has put at `path`, into a folder above it, or where its pattern reaches.
    pub fn content(&mut self, path: &Value) -> Option<Value> {
        if self.written.is_empty() {
            return None;
        }
        let followed = self.followed(path);
        let content = if path.is_pattern && self.spend(self.written.len() * (followed.len() + 64)) {
            let matches =
                self.written.iter().filter(|(path, _)| path.len() < 4096 && glob::matches_path(&followed, path));
            Some(Value::join(matches.map(|(_, content)| content), "\n")).filter(|found| !found.text.is_empty())
        } else {
            self.written.get(&followed).cloned()
        };
        let content = content.or_else(|| {
            let mut folders =
                followed.rmatch_indices('/').take(8).filter_map(|(end, _)| self.written.get(&followed[..end]));
            folders.next().map(|content| Value::unknown(content.flow))
        })?;
        self.spend(content.text.len()).then_some(content)
    }

    /// Whether the call has saved a download under just this name.
    pub fn is_download(&mut self, path: &Value) -> bool {
        !self.written.is_empty() && {
            let path = self.followed(path);
            self.written.get(&path).is_some_and(|content| content.flow.has(Flow::NETWORK))
        }
    }

    /// Whether `path` may name a download, where its name or the download's is not wholly known.
    pub fn may_be_download(&mut self, path: &Value) -> bool {
        let wanted = self.followed(path);
        let fits = |saved: &String| {
            saved.contains(HOLE)
                || wanted.contains(HOLE)
                || saved.rsplit_once('.').is_some_and(|(stem, _)| stem == wanted)
        };
        self.spend(self.written.len() * (wanted.len() + 16))
            && self
                .written
                .iter()
                .any(|(saved, content)| content.flow.has(Flow::NETWORK) && !saved.starts_with("/dev/") && fits(saved))
    }

    pub fn read(&mut self, path: &Value, input: &Value) -> Value {
        if self.names_input(path) {
            return if self.spend(input.text.len()) { self.standard_input(input) } else { Value::default() };
        }
        let flow = self.touch(Access::Read, path);
        match self.content(path) {
            _ if flow == Flow::NETWORK => Value::unknown(flow),
            Some(content) => content,
            None if path.text == "/dev/null" => Value::default(),
            None => {
                if self.piped_files.len() < MOST_PIPED_FILES {
                    let followed = self.followed(path);
                    self.piped_files.push(followed);
                }
                Value::unknown(flow)
            }
        }
    }

    pub fn names_input(&mut self, path: &Value) -> bool {
        let may_lead_there =
            self.links.count() > 0 || holds(path.text.as_bytes(), b"fd/") || path.text.ends_with("stdin");
        path.text == "-" || (may_lead_there && self.followed(path) == "/dev/fd/0")
    }

    /// Reads the files one after another, or standard input if there are none.
    pub fn read_all<'v>(&mut self, paths: impl IntoIterator<Item = &'v Value>, input: &Value) -> Value {
        let contents: Vec<Value> = paths.into_iter().map(|path| self.read(path, input)).collect();
        if contents.is_empty() { self.standard_input(input) } else { Value::join(&contents, "") }
    }

    /// Reads a file or all that a folder holds.
    pub fn read_tree(&mut self, path: &Value) -> Value {
        let mut flow = self.touch(Access::ReadTree, path);
        if !self.written.is_empty() && self.spend(self.written.len() * 16) {
            let folder = self.followed(path);
            let held = self.written.iter().filter(|(saved, _)| files::below(saved, &folder).is_some());
            flow |= Flow::of(held.map(|(_, content)| content));
        }
        self.content(path).unwrap_or_else(|| Value::unknown(flow))
    }

    pub fn write(&mut self, path: &Value, content: Value, appends: bool) {
        if path.text == "/dev/null" || !self.spend(content.text.len()) {
            return;
        }
        let followed = self.followed(path);
        if let Some(host) = socket_host(&followed) {
            return self.open_socket(&path.with(host), content.flow);
        } else if let Some(script) = self.sinks.get(&followed).cloned() {
            let output = self.isolated(|shell| shell.script(&script, &content));
            return self.show(&output);
        }
        self.sparing_if(appends, |shell| shell.touch(Access::Write, path));
        if !followed.starts_with("/dev/") {
            self.store(&content.text);
        }
        if content.flow.has(Flow::ENVIRONMENT) {
            self.effects.exposed |= Flow::ENVIRONMENT;
        }
        self.remember(path, content, appends);
    }

    /// No copy of `content` is made once the fuel is gone.
    pub fn write_all<'v>(&mut self, paths: impl IntoIterator<Item = &'v Value>, content: &Value, appends: bool) {
        for path in paths {
            if self.spend(content.text.len()) {
                self.write(path, content.clone(), appends);
            }
        }
    }

    /// Notes what `path` now holds, so that a later command of the same call finds it.
    pub fn remember(&mut self, path: &Value, mut content: Value, appends: bool) {
        let followed = self.followed(path);
        let known = self.written.entry(followed).or_default();
        if appends {
            known.push(&content);
        } else {
            // The overwriting may fail or be skipped, so what came from the network stays suspect.
            content.flow |= known.flow.without(Flow::FILE | Flow::SET_UP | Flow::OWN_JOB);
            *known = content;
        }
    }
}

fn enters_link(path: &Value) -> bool {
    path.text.ends_with('/') || path.text.ends_with("/.")
}

fn socket_host(path: &str) -> Option<&str> {
    path.strip_prefix("/dev/tcp/").or_else(|| path.strip_prefix("/dev/udp/"))?.split('/').next()
}
