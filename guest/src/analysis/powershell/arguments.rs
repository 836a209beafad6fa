//! A command's arguments, and how they are bound to its parameters.

use super::objects::{self, Object, Objects};
use crate::model::value::Value;

/// Every cmdlet takes these. Where a short name fits several, the first is meant, so `-w` is no `-WhatIf`.
#[rustfmt::skip]
const COMMON_VALUED: [&str; 19] = [
    "erroraction", "ea", "errorvariable", "ev", "warningaction", "wa", "warningvariable", "wv", "informationaction", "infa",
    "informationvariable", "outvariable", "ov", "outbuffer", "pipelinevariable", "pv", "progressaction", "credential", "encoding",
];
const COMMON_SWITCHES: [&str; 6] = ["whatif", "wi", "confirm", "verbose", "debug", "force"];

#[derive(Clone)]
pub enum Given {
    /// As written, without the dash. It has a value if a colon follows it, or if it was splatted.
    Parameter(String, Option<Objects>),
    Value(Objects),
}

/// Arguments, by the whole name of their parameter.
#[derive(Default)]
pub struct Bound {
    named: Vec<(String, Objects)>,
    /// Some fit no parameter.
    pub has_strays: bool,
}

impl Bound {
    pub fn get(&self, name: &str) -> &[Object] {
        self.named.iter().find(|(own, _)| own == name).map_or(&[], |(_, objects)| objects)
    }

    pub fn any(&self, names: &[&str]) -> Objects {
        names.iter().flat_map(|name| self.get(name)).cloned().collect()
    }

    pub fn text(&self, name: &str) -> Option<Value> {
        Some(self.get(name)).filter(|objects| !objects.is_empty()).map(|objects| objects::joined(objects, " "))
    }

    /// Whether a switch may be on.
    pub fn has(&self, name: &str) -> bool {
        self.get(name).iter().any(|object| !matches!(object, Object::Truth(false)))
    }

    pub fn is_dry_run(&self) -> bool {
        ["whatif", "wi"].iter().any(|name| matches!(self.get(name), [Object::Truth(true)]))
    }

    pub fn all(&self) -> impl Iterator<Item = (&str, &[Object])> {
        self.named.iter().map(|(name, objects)| (name.as_str(), objects.as_slice()))
    }
}

/// `positional` are the parameters that may go unnamed, in order. The last of them takes what is left over.
pub fn bind(given: Vec<Given>, positional: &[&str], valued: &[&str], switches: &[&str]) -> Bound {
    let (mut bound, mut unnamed) = (Bound::default(), Vec::new());
    let known = || {
        let lists =
            [(switches, false), (positional, true), (valued, true), (&COMMON_VALUED, true), (&COMMON_SWITCHES, false)];
        lists.into_iter().flat_map(|(names, has_value)| names.iter().map(move |&name| (name, has_value)))
    };
    let mut given = given.into_iter().peekable();
    while let Some(argument) = given.next() {
        let (name, value) = match argument {
            Given::Parameter(name, value) => (name.to_lowercase(), value),
            Given::Value(objects) => {
                unnamed.push(objects);
                continue;
            }
        };
        let found = known().find(|(own, _)| *own == name).or_else(|| known().find(|(own, _)| own.starts_with(&name)));
        bound.has_strays |= found.is_none();
        let (name, has_value) = found.unwrap_or((&name, false));
        let value = value.or_else(|| match given.next_if(|next| has_value && matches!(next, Given::Value(_)))? {
            Given::Value(objects) => Some(objects),
            Given::Parameter(..) => None,
        });
        bound.named.push((name.to_owned(), value.unwrap_or_else(|| vec![Object::Truth(true)])));
    }
    // `-LiteralPath` stands in for `-Path`.
    let is_named =
        |name: &str| bound.all().any(|(own, _)| own == name || (name.ends_with("path") && own == "literalpath"));
    let open: Vec<&str> = positional.iter().copied().filter(|name| !is_named(name)).collect();
    bound.has_strays |= unnamed.len() > open.len();
    let mut unnamed = unnamed.into_iter();
    for (place, name) in open.iter().enumerate() {
        let objects = unnamed.by_ref().take(if place + 1 == open.len() { usize::MAX } else { 1 }).flatten().collect();
        bound.named.push(((*name).to_owned(), objects));
    }
    bound
}

/// Of a command line that another shell has split.
pub fn of_words(words: &[Value]) -> Vec<Given> {
    let given = |word: &Value| match word.text.strip_prefix('-').filter(|name| name.starts_with(char::is_alphabetic)) {
        Some(name) => match name.split_once(':') {
            Some((name, value)) => Given::Parameter(name.to_owned(), Some(objects::text(word.with(value)))),
            None => Given::Parameter(name.to_owned(), None),
        },
        None => Given::Value(objects::text(word.clone())),
    };
    words.iter().map(given).collect()
}

/// As `$args` has them.
pub fn values(given: &[Given]) -> Objects {
    let values = |argument: &Given| match argument {
        Given::Parameter(name, value) => {
            [objects::text(format!("-{name}")), value.clone().unwrap_or_default()].concat()
        }
        Given::Value(objects) => objects.clone(),
    };
    given.iter().flat_map(values).collect()
}
