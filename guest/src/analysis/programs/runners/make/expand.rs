//! The variables and functions of a Makefile. What is not known becomes a hole.

use super::super::output_of;
use super::Make;
use crate::model::files::absolute;
use crate::model::value::HOLE;
use crate::syntax::makefile::find_outside;

/// What the `%` of `pattern` stands for in `word`.
pub fn stem<'w>(pattern: &str, word: &'w str) -> Option<&'w str> {
    match pattern.split_once('%') {
        Some((start, end)) => word.strip_prefix(start)?.strip_suffix(end),
        None => (pattern == word).then_some(""),
    }
}

fn each_word<T: AsRef<str>>(text: &str, change: impl FnMut(&str) -> Option<T>) -> String {
    let words: Vec<T> = text.split_whitespace().filter_map(change).collect();
    words.iter().map(T::as_ref).collect::<Vec<_>>().join(" ")
}

fn substitute(from: &str, to: &str, text: &str) -> String {
    each_word(text, |word| Some(stem(from, word).map_or(word.to_owned(), |stem| to.replacen('%', stem, 1))))
}

/// The last of `most` arguments takes the commas that are left.
fn arguments(mut text: &str, most: usize) -> Vec<&str> {
    let mut arguments = Vec::new();
    while let Some(end) = find_outside(text, b",").filter(|_| arguments.len() + 1 < most) {
        arguments.push(&text[..end]);
        text = &text[end + 1..];
    }
    arguments.push(text);
    arguments
}

impl Make<'_, '_> {
    pub(super) fn expand(&mut self, mut text: &str) -> String {
        let mut expanded = String::new();
        while let Some((before, after)) = text.split_once('$') {
            expanded.push_str(before);
            let mut characters = after.chars();
            let reference = match characters.next() {
                Some(opener @ ('(' | '{')) => {
                    let (closer, mut depth) = (if opener == '(' { ')' } else { '}' }, 1);
                    let closes = |it: char| {
                        depth += i32::from(it == opener) - i32::from(it == closer);
                        depth == 0
                    };
                    let inner;
                    (inner, text) = characters.as_str().split_once(closes).unwrap_or((characters.as_str(), ""));
                    inner
                }
                _ => {
                    text = characters.as_str();
                    &after[..after.len() - text.len()]
                }
            };
            let value = if reference == "$" { "$".to_owned() } else { self.nested(|make| make.reference(reference)) };
            if !self.shell.spend(reference.len() + value.len() + 16) {
                return HOLE.into();
            }
            expanded.push_str(&value);
        }
        if self.shell.spend(expanded.len() + text.len()) { expanded + text } else { HOLE.into() }
    }

    /// Expands a condition. It is taken that the agent's own environment sets none of the variables.
    pub(super) fn tested(&mut self, text: &str) -> String {
        let outer = std::mem::replace(&mut self.is_testing, true);
        let expanded = self.expand(text);
        self.is_testing = outer;
        expanded.trim().to_owned()
    }

    fn reference(&mut self, inner: &str) -> String {
        let (function, rest) = inner.split_once([' ', '\t']).unwrap_or_default();
        if !function.is_empty() && function.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-') {
            return self.function(function, rest.trim_start());
        }
        let name = self.expand(inner);
        match name.split_once(':').and_then(|(name, change)| Some((name, change.split_once('=')?))) {
            Some((name, (from, to))) => {
                let (text, any) = (self.value(name), if from.contains('%') { "" } else { "%" });
                self.apply("patsubst", &[format!("{any}{from}"), format!("{any}{to}"), text])
            }
            None => self.value(&name),
        }
    }

    pub(super) fn value(&mut self, name: &str) -> String {
        match (self.variables.get(name).cloned(), name) {
            _ if self.expanding.iter().any(|outer| outer == name) => HOLE.into(),
            (Some(variable), _) if variable.is_deferred => {
                self.expanding.push(name.to_owned());
                let expanded = self.expand(&variable.text);
                self.expanding.pop();
                expanded
            }
            (Some(variable), _) => variable.text.to_string(),
            (None, "CURDIR") => self.shell.folder().to_owned(),
            (None, "RM") => "rm -f".to_owned(),
            (None, "AR" | "LD" | "AS" | "CPP" | "LEX" | "YACC" | "FC") => name.to_ascii_lowercase(),
            (None, "@D" | "<D") => self.expand(&format!("$(patsubst %/,%,$(dir ${}))", &name[..1])),
            (None, "@F" | "<F") => self.expand(&format!("$(notdir ${})", &name[..1])),
            (None, _) => match self.shell.variable(name) {
                value if value.is_known() || self.shell.assigned(name).is_some() => value.text,
                _ if self.is_testing && !name.contains(HOLE) => String::new(),
                _ => HOLE.into(),
            },
        }
    }

    /// The functions that choose which of their arguments are expanded.
    fn function(&mut self, name: &str, text: &str) -> String {
        match (name, &arguments(text, if name == "call" || name == "or" { usize::MAX } else { 3 })[..]) {
            ("if", [condition, then, otherwise @ ..]) => match self.tested(condition) {
                found if found.is_empty() => otherwise.first().map(|text| self.expand(text)).unwrap_or_default(),
                _ => self.expand(then),
            },
            ("or", choices) => choices.iter().map(|it| self.tested(it)).find(|it| !it.is_empty()).unwrap_or_default(),
            ("foreach", [variable, words, body]) => {
                let (variable, words) = (self.tested(variable), self.expand(words));
                let old = self.variables.get(&variable).cloned();
                let expanded = each_word(&words, |word| {
                    self.define(&variable, word);
                    Some(self.expand(body))
                });
                self.restore(&variable, old);
                expanded
            }
            ("call", given) => {
                let given: Vec<String> = given.iter().map(|it| self.expand(it)).collect();
                let argument = |place: usize| given.get(place).map_or("", |it| it);
                let hidden: Vec<_> = (0..10).map(|place| self.define(&place.to_string(), argument(place))).collect();
                let expanded = self.value(argument(0).trim());
                hidden.into_iter().enumerate().for_each(|(place, old)| self.restore(&place.to_string(), old));
                expanded
            }
            ("origin", _) => {
                let name = self.expand(text);
                match self.variables.get(&name) {
                    Some(variable) if variable.is_fixed => "command line",
                    Some(_) => "file",
                    None if self.shell.assigned(&name).is_some() => "environment",
                    None => "undefined",
                }
                .to_owned()
            }
            ("info" | "warning" | "error", _) => String::new(),
            ("shell" | "eval", _) => {
                let outer = std::mem::take(&mut self.is_testing);
                let text = self.expand(text);
                self.is_testing = outer;
                let Some(origin) = self.shell.effects.origin else { return HOLE.into() };
                if name == "shell" {
                    return output_of(self.shell, origin, &text.into()).text.replace('\n', " ");
                }
                self.read(&text, origin, true);
                String::new()
            }
            _ => {
                let most = match name {
                    "subst" | "patsubst" => 3,
                    "addprefix" | "addsuffix" | "filter" | "filter-out" | "findstring" | "word" => 2,
                    _ => 1,
                };
                let given: Vec<String> = arguments(text, most).into_iter().map(|it| self.expand(it)).collect();
                self.apply(name, &given)
            }
        }
    }

    fn apply(&mut self, name: &str, given: &[String]) -> String {
        // Each of these takes at most as long as its text times its other arguments.
        let Some((text, others)) = given.split_last() else { return HOLE.into() };
        let times = others.iter().map(String::len).sum::<usize>()
            + if name.ends_with("path") { self.shell.folder().len() } else { 1 };
        let pieces = if name == "subst" {
            text.matches(&others.first().cloned().unwrap_or_default()).count()
        } else {
            text.split_whitespace().count()
        };
        if !self.shell.spend(pieces.saturating_mul(times).saturating_add(text.len())) {
            return HOLE.into();
        }
        let words = || text.split_whitespace();
        let folder_end = |word: &str| word.rfind('/').map_or(0, |slash| slash + 1);
        match (name, others) {
            ("subst", [from, to]) if !from.is_empty() => text.replace(from, to),
            ("patsubst", [from, to]) => substitute(from.trim(), to.trim(), text),
            ("addprefix", [start]) => each_word(text, |word| Some(format!("{}{word}", start.trim()))),
            ("addsuffix", [end]) => each_word(text, |word| Some(format!("{word}{}", end.trim()))),
            ("filter" | "filter-out", [patterns]) => each_word(text, |word| {
                let fits = patterns.split_whitespace().any(|pattern| stem(pattern, word).is_some());
                if word.contains(HOLE) {
                    Some(HOLE.into())
                } else {
                    (fits == (name == "filter")).then(|| word.to_owned())
                }
            }),
            ("findstring", [sought]) if !text.contains(HOLE) => {
                if text.contains(sought) { sought } else { "" }.to_owned()
            }
            ("word", [place]) => place
                .trim()
                .parse::<usize>()
                .ok()
                .and_then(|place| words().nth(place.checked_sub(1)?))
                .unwrap_or_default()
                .to_owned(),
            ("firstword", []) => words().next().unwrap_or_default().to_owned(),
            ("lastword", []) => words().next_back().unwrap_or_default().to_owned(),
            // A glob stands for its matches, as it does in a shell.
            ("wildcard", []) if !self.is_testing => each_word(text, |word| Some(word.to_owned())),
            ("strip" | "sort", []) => each_word(text, |word| Some(word.to_owned())),
            ("abspath" | "realpath", []) => each_word(text, |word| Some(absolute(self.shell.folder(), word))),
            ("notdir", []) => each_word(text, |word| Some(word[folder_end(word)..].to_owned())),
            ("dir", []) if !text.contains(HOLE) => each_word(text, |word| {
                Some(if word.contains('/') { &word[..folder_end(word)] } else { "./" }.to_owned())
            }),
            ("basename", []) => each_word(text, |word| {
                Some(word[..word.rfind('.').filter(|&dot| dot >= folder_end(word)).unwrap_or(word.len())].to_owned())
            }),
            _ => HOLE.into(),
        }
    }
}
