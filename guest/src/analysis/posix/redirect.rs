//! Redirections and descriptors. A descriptor is another name for the path that it was opened on.

use std::rc::Rc;

use crate::analysis::posix::Interpreter;
use crate::model::effects::Access;
use crate::model::value::{Flow, Value};
use crate::syntax::posix::tree::{Redirect, RedirectKind, Script, Word};

const INPUT: &str = "/dev/fd/0";
const OUTPUT: &str = "/dev/fd/1";

/// What a command's redirections make of its standard streams.
#[derive(Default)]
pub(super) struct Streams {
    pub input: Option<Value>,
    /// The paths that take its output.
    outputs: Vec<Value>,
}

impl Interpreter<'_> {
    /// With `lasts`, as for `exec`, the standard streams stay redirected. Other descriptors always do.
    pub(super) fn open(&mut self, redirects: &[Redirect], input: &Value, lasts: bool) -> Streams {
        let mut streams = Streams::default();
        for Redirect { descriptor, variable, kind } in redirects {
            let number = variable.as_ref().map_or(*descriptor, |name| {
                let number = self.fresh_descriptor();
                self.set(name, vec![number.to_string().into()]);
                number
            });
            for path in self.targets(kind, number, input) {
                match number {
                    0 if !lasts => {
                        let mut content = self.read(&path, input);
                        if content.flow == Flow::FILE && self.is_untouched_file(&path) {
                            content.flow |= Flow::REDIRECTED;
                        }
                        streams.input.get_or_insert_default().push(&content);
                    }
                    1 if !lasts => streams.outputs.push(path),
                    2 => {}
                    _ => {
                        let target = self.followed(&path);
                        self.descriptors.insert(format!("/dev/fd/{number}"), target);
                    }
                }
            }
        }
        streams
    }

    fn is_untouched_file(&mut self, path: &Value) -> bool {
        path.is_known() && !self.followed(path).starts_with("/dev/") && self.content(path).is_none()
    }

    /// Opens what a redirection names, and returns its paths.
    fn targets(&mut self, kind: &RedirectKind, number: u32, input: &Value) -> Vec<Value> {
        let word = match kind {
            RedirectKind::HereString(word) => return vec![self.here(word, input)],
            RedirectKind::HereDocument(content) => {
                return vec![self.here(content.get().unwrap_or(&Word::new()), input)];
            }
            RedirectKind::Read(word)
            | RedirectKind::Write(word)
            | RedirectKind::Append(word)
            | RedirectKind::Duplicate(word) => word,
        };
        let mut paths = self.expand_all(std::slice::from_ref(word), input);
        for path in &mut paths {
            let copied = path.text.trim_end_matches('-');
            match kind {
                RedirectKind::Duplicate(_) if path.text == "-" => *path = "/dev/null".into(),
                RedirectKind::Duplicate(_) if copied.bytes().all(|byte| byte.is_ascii_digit()) => {
                    *path = format!("/dev/fd/{copied}").into();
                }
                RedirectKind::Read(_) | RedirectKind::Duplicate(_) if number == 0 => {}
                RedirectKind::Read(_) => _ = self.read(path, input),
                // Emptying every file that a search finds loses as much as deleting them.
                RedirectKind::Write(_) if path.is_pattern && crate::model::files::name(&path.text) == "*" => {
                    _ = self.touch(Access::DeleteTree, path)
                }
                _ => self.write(path, Value::default(), matches!(kind, RedirectKind::Append(_))),
            }
        }
        paths
    }

    fn here(&mut self, word: &Word, input: &Value) -> Value {
        let content = self.expand_one(word, input);
        self.pipe_from(content)
    }

    /// Sends `output` where it was redirected, and returns what is left for the next command or the agent.
    pub(super) fn deliver(&mut self, streams: &Streams, output: Value) -> Value {
        if streams.outputs.is_empty() {
            // Which commands an `exec >` applies to is not tracked, so the output goes both ways.
            if self.descriptors.contains_key(OUTPUT) {
                self.write(&OUTPUT.into(), output.clone(), true);
            }
            return output;
        }
        let mut is_shown = false;
        for path in &streams.outputs {
            is_shown |= matches!(&*self.followed(path), OUTPUT | "/dev/fd/2" | "/dev/tty");
            self.write_all([path], &output, true);
        }
        if is_shown { output } else { Value::default() }
    }

    /// What standard input holds, which `exec` may have redirected.
    pub fn standard_input(&mut self, input: &Value) -> Value {
        match self.descriptors.get(INPUT).filter(|target| input.text.is_empty() && *target != INPUT) {
            Some(target) => {
                let target = target.as_str().into();
                self.nested(|shell| shell.read(&target, input))
            }
            None => input.clone(),
        }
    }

    fn fresh_descriptor(&mut self) -> u32 {
        self.last_descriptor += 1;
        self.last_descriptor
    }

    /// A path from which `content` can be read, as `<(…)` gives.
    pub(super) fn pipe_from(&mut self, content: Value) -> Value {
        let path = format!("/dev/fd/{}", self.fresh_descriptor());
        self.written.insert(path.clone(), content);
        path.into()
    }

    /// A path whose every write is fed to `script`, as `>(…)` gives, and what the script prints unfed.
    pub(super) fn pipe_to(&mut self, script: &Rc<Script>) -> (Value, Value) {
        let path = format!("/dev/fd/{}", self.fresh_descriptor());
        self.sinks.insert(path.clone(), Rc::clone(script));
        (path.into(), self.isolated(|shell| shell.script(script, &Value::default())))
    }

    pub(super) fn start_coprocess(&mut self, name: &str, script: &Rc<Script>) {
        let (to, output) = self.pipe_to(script);
        let ends = [self.pipe_from(output), to];
        self.set(name, ends.iter().map(|path| crate::model::files::name(&path.text).into()).collect());
    }
}
