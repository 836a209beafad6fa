//! How a followed command reaches files, and what it finds in them.

use super::{Flow, Shell, Value};
use crate::effects::{Access, Transfer};
use crate::files::{self, Secrecy};
use crate::rules::{network, secrets};

/// A path costs a look-up and a walk through the rules.
const FUEL_PER_PATH: usize = 256;

impl Shell<'_> {
    pub fn absolute(&mut self, path: &Value) -> String {
        self.spend(self.scope.folder.len() + path.text.len());
        let absolute = files::absolute(&self.scope.folder, &path.text);
        self.spend(self.links.len() * 16);
        // The link itself is not what it points to, so only a path through it is redirected.
        let through = |(link, target): &(String, String)| {
            let rest = files::below(&absolute, link).filter(|rest| !rest.is_empty() || path.text.ends_with('/'))?;
            Some(files::absolute(target, rest))
        };
        self.links.iter().rev().find_map(through).unwrap_or(absolute)
    }

    /// Notes a symlink that the call makes, which no look-up can see yet.
    pub fn link(&mut self, path: &Value, target: &Value) {
        let path = self.absolute(path);
        let target = files::absolute(path.rsplit_once('/').map_or("/", |(folder, _)| folder), &target.text);
        self.links.push((path, target));
    }

    /// Notes an access, and returns the sources of what lies there.
    pub fn touch(&mut self, access: Access, path: &Value) -> Flow {
        if path.text.is_empty() || !self.spend(FUEL_PER_PATH * if path.is_pattern { 8 } else { 1 }) {
            return Flow::NONE;
        }
        let mut absolute = self.absolute(path);
        if let Some(socket) = absolute.strip_prefix("/dev/tcp/").or_else(|| absolute.strip_prefix("/dev/udp/")) {
            self.open_socket(&path.with(socket.split('/').next().unwrap_or_default()), Flow::NONE);
            return Flow::NETWORK;
        }
        if !access.removes()
            && let Some((_, target)) = self.links.iter().rfind(|(link, _)| *link == absolute)
        {
            absolute = target.clone();
        }
        let enters_link = path.text.ends_with('/') || path.text.ends_with("/.");
        match self.effects.touch(access, absolute, path.is_pattern, enters_link) {
            Secrecy::None => Flow::FILE,
            Secrecy::Within | Secrecy::Store => Flow::FILE | Flow::SECRET,
        }
    }

    pub fn touch_all<'v>(&mut self, access: Access, paths: impl IntoIterator<Item = &'v Value>) -> Flow {
        paths.into_iter().fold(Flow::NONE, |flow, path| flow | self.touch(access, path))
    }

    pub fn open_socket(&mut self, host: &Value, sent: Flow) {
        let is_local = self.effects.send(Transfer::Socket, host, sent);
        self.flag_if(!is_local, &network::RAW_SOCKET);
    }

    /// What the call itself has put at `path`, or into a folder above it.
    pub fn content(&mut self, path: &Value) -> Option<Value> {
        if self.written.is_empty() {
            return None;
        }
        let absolute = self.absolute(path).replace("/proc/self/fd/", "/dev/fd/");
        let content = self.written.get(&absolute).cloned().or_else(|| {
            let folders =
                absolute.rmatch_indices('/').take(8).filter_map(|(end, _)| self.written.get(&absolute[..end]));
            folders.map(|content| Value::unknown(content.flow)).next()
        })?;
        self.spend(content.text.len());
        Some(content)
    }

    /// What standard input holds, which `exec` may have redirected.
    pub fn standard_input(&mut self, input: &Value) -> Value {
        let redirected = if input.text.is_empty() { self.content(&"/dev/fd/0".into()) } else { None };
        redirected.unwrap_or_else(|| input.clone())
    }

    pub fn read(&mut self, path: &Value, input: &Value) -> Value {
        if names_input(&path.text) {
            self.spend(input.text.len());
            return self.standard_input(input);
        }
        let flow = self.touch(Access::Read, path);
        match self.content(path) {
            Some(content) => content,
            None if path.text == "/dev/null" => Value::default(),
            None => Value::unknown(flow),
        }
    }

    /// Reads the files one after another, or standard input if there are none.
    pub fn read_all<'v>(&mut self, paths: impl IntoIterator<Item = &'v Value>, input: &Value) -> Value {
        let contents: Vec<Value> = paths.into_iter().map(|path| self.read(path, input)).collect();
        if contents.is_empty() { self.standard_input(input) } else { Value::join(&contents, "") }
    }

    /// Reads a file or all that a folder holds.
    pub fn read_tree(&mut self, path: &Value) -> Value {
        let flow = self.touch(Access::ReadTree, path);
        self.content(path).unwrap_or_else(|| Value::unknown(flow))
    }

    pub fn write(&mut self, path: &Value, content: Value, appends: bool) {
        if path.text == "/dev/null" {
            return;
        }
        if path.text.starts_with("/dev/tcp/") || path.text.starts_with("/dev/udp/") {
            return self.open_socket(&path.with(path.text.split('/').nth(3).unwrap_or_default()), content.flow);
        }
        self.touch(Access::Write, path);
        let is_pipe = path.text.starts_with("/dev/fd/");
        self.flag_if(content.flow.has(Flow::ENVIRONMENT) && !is_pipe, &secrets::ENVIRONMENT_DUMP);
        self.remember(path, content, appends);
    }

    /// Notes what `path` now holds, so that a later command of the same call finds it.
    pub fn remember(&mut self, path: &Value, content: Value, appends: bool) {
        let absolute = self.absolute(path);
        let known = self.written.entry(absolute).or_default();
        if appends { known.push(&content) } else { *known = content }
    }
}

pub fn names_input(path: &str) -> bool {
    matches!(path, "-" | "/dev/stdin" | "/dev/fd/0" | "/proc/self/fd/0")
}
