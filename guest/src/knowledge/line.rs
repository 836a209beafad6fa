//! A program's arguments, split into options and operands by its table.

use super::{Role, Table, Trait};
use crate::model::value::Value;

/// These mean the same to every program that has them, and the others refuse them.
const COMMON: [(Role, &str); 3] = [(Role::DryRun, "--dry-run"), (Role::DryRun, "--dryrun"), (Role::Help, "--help")];
/// How many of the places at which an inner command may start are followed.
const MOST_STARTS: usize = 4;

#[derive(Clone)]
pub struct Line<'a> {
    pub words: &'a [Value],
    pub(super) options: Vec<Given>,
    pub(super) operands: Vec<Operand<'a>>,
    /// What follows `--`, if there is one.
    pub after_dashes: Option<&'a [Value]>,
}

#[derive(Clone)]
pub(super) struct Given {
    pub name: String,
    pub value: Option<Value>,
    pub role: Option<Role>,
    pub place: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Operand<'a> {
    pub value: &'a Value,
    pub place: usize,
    /// It follows an option that the table lacks, and may be its value.
    pub is_doubtful: bool,
}

impl Table<'static> {
    fn role(&self, name: &str) -> Option<Role> {
        self.options.iter().chain(&COMMON).find(|(_, known)| *known == name).map(|(role, _)| *role)
    }

    /// The options in a word that starts with a dash, each with the value that is attached to it.
    fn split<'w>(&self, word: &'w str) -> Vec<(String, Option<Role>, Option<&'w str>)> {
        let spelt = |name: &str| if self.is(Trait::AnyCase) { name.to_ascii_lowercase() } else { name.to_owned() };
        let (name, value) = word.split_once('=').map_or((word, None), |(name, value)| (name, Some(value)));
        if self.is(Trait::OneDash) {
            let name = spelt(&format!("-{}", name.trim_start_matches('-')));
            let role = self.role(&name).or_else(|| self.role(&format!("-{name}")));
            return vec![(name, role, value)];
        }
        let name = spelt(name);
        let role = self.role(&name);
        if role.is_some() || word.starts_with("--") {
            return vec![(name, role, value)];
        }
        let (mut options, mut is_sure) = (Vec::new(), true);
        for (place, letter) in word.char_indices().skip(1) {
            let name = spelt(&format!("-{letter}"));
            // After a letter that the table lacks, the rest may be its value.
            let role = self.role(&name).filter(|_| is_sure);
            is_sure = role.is_some();
            let attached = &word[place + letter.len_utf8()..];
            if role.is_some_and(Role::takes_value) {
                options.push((name, role, Some(attached).filter(|it| !it.is_empty())));
                break;
            }
            if options.iter().all(|(known, ..)| *known != name) && letter.is_ascii() || attached.is_empty() {
                options.push((name, role, None));
            }
        }
        options
    }

    pub fn parse<'a>(&self, words: &'a [Value]) -> Line<'a> {
        let mut line = Line { words, options: Vec::new(), operands: Vec::new(), after_dashes: None };
        let (mut rest, mut is_doubtful) = (words.iter().enumerate(), false);
        while let Some((place, word)) = rest.next() {
            if line.after_dashes.is_some() || word.text.len() < 2 || !word.text.starts_with('-') {
                line.operands.push(Operand { value: word, place, is_doubtful: std::mem::take(&mut is_doubtful) });
            } else if word.text == "--" {
                (line.after_dashes, is_doubtful) = (Some(&words[place + 1..]), false);
            } else {
                for (name, role, attached) in self.split(&word.text) {
                    is_doubtful = role.is_none() && attached.is_none();
                    let takes_value = role.is_some_and(Role::takes_value);
                    if takes_value || !attached.is_some_and(|value| matches!(value, "false" | "none" | "0")) {
                        let next = || takes_value.then(|| Some(rest.next()?.1.clone()))?;
                        let value = attached.map(|value| word.with(value)).or_else(next);
                        line.options.push(Given { name, value, role, place });
                    }
                }
            }
        }
        line
    }
}

impl<'a> Line<'a> {
    pub fn has(&self, names: &[&str]) -> bool {
        self.options.iter().any(|given| names.contains(&given.name.as_str()))
    }

    pub fn values<'s>(&'s self, names: &'s [&str]) -> impl Iterator<Item = &'s Value> {
        self.options
            .iter()
            .filter(move |given| names.contains(&given.name.as_str()))
            .filter_map(|given| given.value.as_ref())
    }

    pub fn values_for(&self, role: Role) -> impl Iterator<Item = &Value> {
        self.options.iter().filter(move |given| given.role == Some(role)).filter_map(|given| given.value.as_ref())
    }

    /// Whether an option before the word at `end` has this role.
    pub fn has_role(&self, role: Role, end: usize) -> bool {
        self.options.iter().any(|given| given.role == Some(role) && given.place < end)
    }

    /// The operands from the word at `start` on, with any that may be an option's value.
    pub fn operands(&self, start: usize) -> impl Iterator<Item = &'a Value> + Clone + use<'a, '_> {
        self.operands.iter().filter(move |operand| operand.place >= start).map(|operand| operand.value)
    }

    pub fn sure_operands(&self, start: usize) -> Vec<&'a Value> {
        let sure = self.operands.iter().filter(|operand| operand.place >= start && !operand.is_doubtful);
        sure.map(|operand| operand.value).collect()
    }

    /// Each way to cut the line at the first operand from the word at `start` on: the part before, and the rest.
    pub fn cuts(&self, start: usize) -> Vec<(Self, &'a [Value])> {
        let later = || self.operands.iter().filter(|operand| operand.place >= start);
        let doubtful = later().take_while(|operand| operand.is_doubtful).take(MOST_STARTS - 1);
        let sure = later().find(|operand| !operand.is_doubtful).map_or(self.words.len(), |operand| operand.place);
        let cut = |place: usize| {
            let options = self.options.iter().filter(|given| given.place < place).cloned().collect();
            let (words, rest) = self.words.split_at(place);
            (Self { words, options, operands: Vec::new(), after_dashes: None }, rest)
        };
        doubtful.map(|operand| operand.place).chain([sure]).map(cut).collect()
    }
}
