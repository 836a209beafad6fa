//! The shapes of trace rows: those of a row's target, or those that a note at its end lists.

use std::borrow::Cow;

use serde_json::json;

use super::{HOST_FINGERPRINT, IsJudged, Kind, Shape, blind_site, reading, redacted, sieve, spelling};
use crate::analysis::call::{Call, Dialect, Oversight, Request};
use crate::analysis::{View, tool_start};
use crate::learn::classify::Features;
use crate::model::action::{Action, ActionType, Arguments};
use crate::model::files::Site;
use crate::model::fingerprint::{Key, NoKey};
use crate::model::starts::Conduct;
use crate::text::memo::Memo;
use crate::text::{run, scan};
use crate::types::names::Named;

/// `memory import --emit` ends a target with this, and then `KIND TEXT; KIND TEXT`.
const NOTE: &str = "# shapes:";
const LONGEST_SHAPE: usize = 512;
/// A row names no machine. No shape depends on these.
const ROOT: &str = "/home/user/project";
const HOME: &str = "/home/user";

/// Finds the shapes of rows. It remembers what recurs, which changes no result.
pub struct Shaper<'k> {
    key: &'k dyn Key,
    is_judged: IsJudged,
    site: Site<'static>,
    commands: Memo<Vec<Shape>>,
    tools: Memo<Vec<Shape>>,
    notes: Memo<Vec<Shape>>,
    host: [Shape; 1],
}

impl<'k> Shaper<'k> {
    pub fn new(key: &'k dyn Key, is_judged: IsJudged) -> Self {
        Self {
            key,
            is_judged,
            site: blind_site(ROOT, HOME),
            commands: Memo::default(),
            tools: Memo::default(),
            notes: Memo::default(),
            host: [Shape { kind: Kind::Host, text: String::new() }],
        }
    }

    /// Those of a row without a note, redacted.
    pub fn of_row(&mut self, action: &Action, features: &Features) -> Result<&[Shape], NoKey> {
        match (action.action_type, action.target, features.address) {
            (ActionType::ShellExec, Some(line), _) => self.of_command(line),
            (ActionType::NetworkRequest, _, Some(address))
                if address.mailbox.is_none() && !address.is_trusted() && !address.is_loopback() =>
            {
                let text = &mut self.host[0].text;
                text.clear();
                // The fingerprint is the dearest part of a row, and the baseline's key already holds it.
                match features.destination_key.and_then(|key| key.strip_prefix("destination:")) {
                    Some(known) => text.push_str(&known[..HOST_FINGERPRINT]),
                    None => *text = redacted(vec![host(&address.host)], self.key)?.remove(0).text,
                }
                Ok(&self.host)
            }
            (ActionType::Other | ActionType::PackageInstall, ..) => Ok(self.of_tool(action)),
            _ => Ok(&[]),
        }
    }

    pub fn of_command(&mut self, line: &str) -> Result<&[Shape], NoKey> {
        if !sieve::may_have_shape(line) {
            return Ok(&[]);
        }
        let line = without_long_numbers(line);
        let shapes = self.commands.try_get(&line, || {
            let call = Call {
                tool: "run_command".to_owned(),
                arguments: json!({ "command": line }).to_string(),
                cwd: ROOT.to_owned(),
                shell: Dialect::Posix,
                oversight: Oversight::FULL,
            };
            redacted(
                super::of(&Request::new(&call).effects(&self.site, false, View::default()), self.is_judged),
                self.key,
            )
        });
        Ok(shapes?)
    }

    /// A tool's target counts only if it names an environment.
    fn of_tool(&mut self, action: &Action) -> &[Shape] {
        let environment = action.target.filter(|target| super::cues::names_environment(target));
        let name = environment.map_or(action.tool_name.into(), |it| Cow::from(format!("{} {it}", action.tool_name)));
        self.tools.get(&name, || {
            let arguments: Arguments =
                environment.map(|it| ("environment".to_owned(), it.into())).into_iter().collect();
            let mut found = Vec::new();
            let start = tool_start::of(action.tool_name, &arguments, Conduct::default());
            reading::shapes(&start, self.is_judged, reading::Proof::Suspected, &mut found);
            found
        })
    }

    /// A note comes from a file, so what is not spelled like a shape is passed over.
    pub fn of_note(&mut self, note: &str) -> Result<&[Shape], NoKey> {
        let read = |entry: &str| {
            let (kind, text) = entry.trim().split_once(' ')?;
            is_shareable(text).then_some(Shape { kind: Kind::parse(kind)?, text: text.to_owned() })
        };
        Ok(self.notes.try_get(note, || redacted(note.split(';').filter_map(read).collect(), self.key))?)
    }
}

fn host(name: &str) -> Shape {
    Shape { kind: Kind::Host, text: name.to_owned() }
}

/// Takes the note off a row's target.
pub fn take_note<'a>(action: &mut Action<'a>) -> Option<&'a str> {
    let target = action.target.filter(|_| !action.action_type.is_file())?;
    let start = scan::find(target.as_bytes(), 0, |it| it.is(b'#'))?;
    let (word, note) = (target[..start].trim_end(), target[start..].strip_prefix(NOTE)?);
    // A whole command line that was captured may end in any comment.
    if word.contains(char::is_whitespace) {
        return None;
    }
    action.target = Some(word).filter(|word| !word.is_empty());
    Some(note)
}

/// `target`, which is one word, with a note that lists `shapes` as [`super::of`] gives them.
pub fn with_note(target: Option<&str>, shapes: &[Shape]) -> String {
    let shared = shapes.iter().filter(|shape| is_shareable(&shape.text));
    let entries: Vec<String> = shared.map(|shape| format!(" {} {}", shape.kind.name(), shape.text)).collect();
    let word = target.filter(|word| !word.contains('#')).map(|word| format!("{word} ")).unwrap_or_default();
    format!("{word}{NOTE}{}", entries.join(";"))
}

fn is_shareable(text: &str) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || b" -_.:%[]".contains(&byte);
    text.len() <= LONGEST_SHAPE && text.bytes().all(is_plain) && !spelling::holds_secret(text)
}

/// Ports, ids and counts are in no shape, and would keep a line from recurring.
fn without_long_numbers(line: &str) -> String {
    let (bytes, mut plain, mut copied, mut at) = (line.as_bytes(), String::with_capacity(line.len()), 0, 0);
    while at < bytes.len() {
        let digits = run(&bytes[at..], |byte| byte.is_ascii_digit());
        let stands_alone = || {
            matches!(bytes[..at], [.., b' ' | b':' | b'=' | b'/'])
                && !bytes[..at].ends_with(b"//")
                && matches!(bytes.get(at + digits), None | Some(b' ' | b'/' | b'?'))
        };
        if digits >= 4 && stands_alone() {
            plain.extend([&line[copied..at], "1000"]);
            copied = at + digits;
        }
        at += digits.max(1);
    }
    plain + &line[copied..]
}
