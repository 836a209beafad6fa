//! The user's file. It tightens every repository at once, and what passes the gate in one holds in all.

use super::{UserPins, Weighed, file_of, read};
use crate::model::verdict::Mode;
use crate::policy::class::MODE;
use crate::policy::settings::{Reader, Setting, Settings};
use crate::policy::yaml;
use crate::policy::{Difference, File, Layer, Sources, Warning};
use crate::types::names::Named;

/// Also moves the pins: up to what the file demands, and off the grants that it has given up.
pub fn weigh(sources: &Sources, pins: &mut UserPins, warnings: &mut Vec<Warning>) -> Weighed {
    let file = file_of(sources, Layer::User);
    let (written, fault, _) = read(file, sources.now, warnings);
    let weighed = Weighed::new(file, written, fault, &pins.user, &|rule| pins.approved.get(rule).map(String::as_str));
    if weighed.fault.is_none() && weighed.path.is_some() {
        pins.keep(&weighed.in_force);
    }
    let name = file.map_or("the user's policy", |file| &file.path);
    let advice = "`doberman policy-file --user --accept` takes the file as it is";
    warnings.extend(weighed.damage(name).or_else(|| weighed.holding(name, advice)));
    weighed
}

impl UserPins {
    /// Makes `settings` the user's layer, grants included.
    pub fn keep(&mut self, settings: &Settings) {
        self.user = settings.demands();
        let grants = self.user.changes_to(settings).into_iter();
        self.approved = grants.map(|Difference { field, after, .. }| (field, after)).collect();
    }
}

/// The file's text with that mode, and with its comments and layout. None if its layout defeats that.
pub fn text_with_mode(sources: &Sources, mode: Mode) -> Option<String> {
    let file = file_of(sources, Layer::User).map_or(&File::Absent, |file| &file.content);
    let text = if let File::Content(bytes) = file { str::from_utf8(bytes).ok()? } else { "version: 1\n" };
    let ending = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let mut lines: Vec<String> = text.lines().map(str::to_owned).collect();
    match yaml::parse(file).ok()?.as_ref().and_then(|root| root.get(MODE)) {
        Some(node) => {
            let line = lines.get_mut(node.line().checked_sub(1)?)?;
            let start = line.find(MODE).map_or(0, |key| key + MODE.len());
            let (head, tail) = line.split_at(start);
            let old = node.text(MODE).ok()?;
            *line = [head, &tail.replacen(old, mode.name(), 1)].concat();
        }
        None => lines.push(format!("{MODE}: {}", mode.name())),
    }
    let edited = lines.join(ending) + ending;
    let (mut wanted, _) = Reader::read("", file);
    wanted.mode.set(Some(mode));
    let (got, reader) = Reader::read("", &File::Content(edited.clone().into()));
    (got == wanted && reader.faults.is_empty()).then_some(edited)
}

/// The changes that setting the mode comes to, and the layer afterwards.
pub fn with_mode(before: &Settings, mode: Mode) -> (Vec<Difference>, Settings) {
    let mut after = before.clone();
    after.mode.set(Some(mode));
    (before.mode.changes_to(&after.mode), after)
}
