//! `rules`: the declared rules. `rules/custom` judges calls by them.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::de::{DeserializeOwned, IntoDeserializer, value};
use serde::{Deserialize, Serialize};

use super::{Reader, Setting, change};
use crate::analysis::program_name;
use crate::model::declared::{Declared, Field};
use crate::model::operation::{Resource, Verb};
use crate::policy::class::ABSENT;
use crate::policy::yaml::{Fault, Node};
use crate::policy::{Class, Difference, Example, globs, plugins};
use crate::text::glob;
use crate::types::imported::settings::Access;
use crate::types::names::Named;

#[rustfmt::skip]
const KEYS: &[&str] =
    &["id", "run", "operation", "path", "access", "host", "tool", "verdict", "why", "instead", "catches", "leaves"];
/// A rule has exactly one of these.
const SUBJECTS: [&str; 5] = ["run", "operation", "path", "host", "tool"];
const OF_RULE: [Field; 5] = [Field::Run, Field::Tool, Field::Host, Field::Path, Field::Access];
const OF_OPERATION: [Field; 6] =
    [Field::Program, Field::Command, Field::Verb, Field::Resource, Field::Target, Field::Context];
const LONGEST_WORDING: usize = 500;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Outcome {
    Ask,
    Block,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Rule {
    pub id: String,
    /// Each field must fit, by any one of its patterns.
    when: BTreeMap<Field, BTreeSet<String>>,
    verdict: Outcome,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    why: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    instead: String,
}

impl Rule {
    fn read(node: &Node, examples: &mut Vec<Example>) -> Result<Self, Fault> {
        let id = node.mapping("a rule")?.only_keys(KEYS)?.field("id", Node::text)?.filter(|id| plugins::is_name(id));
        let id = id.ok_or_else(|| node.fault("a rule needs an `id` of up to 64 letters, digits, `_`, `.` and `-`"))?;
        if SUBJECTS.iter().filter(|key| node.get(key).is_some()).count() != 1 {
            return Err(node.fault(format!("rule {id} needs exactly one of {}", SUBJECTS.join(", "))));
        }
        let mut when = match node.get("operation") {
            Some(operation) if !operation.mapping("operation")?.has_keys() => {
                return Err(operation.fault("an operation needs a condition, such as `verb: delete`"));
            }
            Some(operation) => conditions(operation.only_keys(&OF_OPERATION.map(Field::name))?, &OF_OPERATION)?,
            None => BTreeMap::new(),
        };
        when.append(&mut conditions(node, &OF_RULE)?);
        if when.contains_key(&Field::Access) && !when.contains_key(&Field::Path) {
            return Err(node.fault("`access` needs a `path`"));
        }
        let verdict = node.field("verdict", outcome)?;
        let verdict = verdict.ok_or_else(|| node.fault(format!("rule {id} needs a `verdict`: ask or block")))?;
        for (key, is_caught) in [("catches", true), ("leaves", false)] {
            for example in node.set(key).map_or(&[][..], Node::one_or_many) {
                let (call, line) = (example.text(key)?.to_owned(), example.line().try_into().unwrap_or(u32::MAX));
                examples.push(Example { rule: id.to_owned(), line, call, is_caught });
            }
        }
        let [why, instead] =
            ["why", "instead"].map(|key| node.set(key).map_or(Ok(String::new()), |it| wording(it, key)));
        Ok(Self { id: id.to_owned(), when, verdict, why: why?, instead: instead? })
    }

    /// Whether it is sure to stop all that `other` does, as hard. Allowances go by the id, so that must stay too.
    fn covers(&self, other: &Self) -> bool {
        let is_wider = |(field, patterns): (&Field, &BTreeSet<String>)| {
            let is_covered = |theirs: &String| {
                patterns.contains(theirs) || patterns.iter().any(|own| pattern_covers(*field, own, theirs))
            };
            other.when.get(field).is_some_and(|theirs| theirs.iter().all(is_covered))
        };
        self.id == other.id && self.verdict >= other.verdict && self.when.iter().all(is_wider)
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let condition = |(field, patterns): (&Field, &BTreeSet<String>)| {
            format!("{} {}", field.name(), Vec::from_iter(patterns.iter().map(String::as_str)).join(" or "))
        };
        let verdict = if self.verdict == Outcome::Block { "block" } else { "ask" };
        write!(out, "{verdict} ({})", Vec::from_iter(self.when.iter().map(condition)).join(", "))
    }
}

fn pattern_covers(field: Field, own: &str, theirs: &str) -> bool {
    let goes_on = || theirs.strip_prefix(own).is_some_and(|rest| rest.starts_with(' '));
    own == theirs
        || match field {
            Field::Run | Field::Command => goes_on(),
            Field::Path => false,
            _ => !glob::has_wildcard(theirs) && glob::matches(own, theirs),
        }
}

fn outcome(node: &Node, key: &str) -> Result<Outcome, Fault> {
    match &*node.text(key).unwrap_or_default().to_lowercase() {
        "ask" | "auth" => Ok(Outcome::Ask),
        "block" => Ok(Outcome::Block),
        _ => Err(node.expected(key, "ask or block; what is to pass goes under `allow`")),
    }
}

/// It is shown on terminals and to models, so it is one line.
fn wording(node: &Node, key: &str) -> Result<String, Fault> {
    let words = node.text(key)?.split(|it: char| it.is_whitespace() || it.is_control()).filter(|word| !word.is_empty());
    let line = Vec::from_iter(words).join(" ");
    let fits = line.chars().count() <= LONGEST_WORDING;
    fits.then_some(line).ok_or_else(|| node.expected(key, &format!("at most {LONGEST_WORDING} characters")))
}

fn conditions(node: &Node, fields: &[Field]) -> Result<BTreeMap<Field, BTreeSet<String>>, Fault> {
    let read = |field: Field, node: &Node| {
        let one = |node: &Node| pattern(field, node.text(field.name())?).map_err(|cause| node.fault(cause));
        let patterns: BTreeSet<String> = node.one_or_many().iter().map(one).collect::<Result<_, _>>()?;
        if patterns.is_empty() {
            Err(node.expected(field.name(), "more than an empty list"))
        } else {
            Ok((field, patterns))
        }
    };
    fields.iter().filter_map(|&field| Some(read(field, node.get(field.name())?))).collect()
}

/// In one spelling, however it was written. One that could match nothing is a mistake.
fn pattern(field: Field, written: &str) -> Result<String, String> {
    let (name, lower) = (field.name(), written.trim().to_lowercase());
    let flaw = match field {
        _ if lower.is_empty() => "must not be blank".to_owned(),
        _ if lower.contains(['“', '”', '„', '‘', '’']) => "has curly quotes; use straight ones".to_owned(),
        Field::Run => return command(written),
        Field::Command => return Ok(Vec::from_iter(lower.split_whitespace()).join(" ")),
        Field::Verb => return one_of::<Verb>(name, lower),
        Field::Resource => return one_of::<Resource>(name, lower),
        Field::Access if Access::parse(&lower).is_none() => "must be read, write or delete".to_owned(),
        Field::Path if globs::is_command(&lower) => "is a command; give it as `run`".to_owned(),
        Field::Path if lower.starts_with('!') || lower.starts_with("../") => {
            "cannot start with `!` or `../`".to_owned()
        }
        Field::Host if lower.contains(['/', ' ']) || (lower.contains(':') && !lower.starts_with('[')) => {
            "must be a name such as `*.example.com`, with no scheme, port or path".to_owned()
        }
        Field::Program | Field::Tool if lower.contains(' ') => {
            "must be one name; a command goes under `run`".to_owned()
        }
        _ => return Ok(lower),
    };
    Err(format!("{name} {flaw}"))
}

fn one_of<T: DeserializeOwned>(name: &str, word: String) -> Result<String, String> {
    let known: Result<T, value::Error> = T::deserialize(word.as_str().into_deserializer());
    let choices =
        |error: value::Error| error.to_string().rsplit("expected ").next().unwrap_or_default().replace('`', "");
    known.map(|_| word).map_err(|error| format!("{name} must be {}", choices(error)))
}

/// Only the letters of a short option keep their case.
fn command(written: &str) -> Result<String, String> {
    let words: Vec<&str> = written.split_whitespace().map(|word| word.trim_matches(['"', '\''])).collect();
    let is_operator = |word: &&str| word.contains(['|', ';', '(', '`']) || word.starts_with(['&', '<', '>']);
    let program = program_name(words[0]);
    if words.iter().any(is_operator) || words[0].contains('=') || words[0].starts_with('-') || program.is_empty() {
        return Err("run must be a program and its first words, with no shell syntax; a list gives several".to_owned());
    }
    let spelt = |word: &&str| {
        if word.starts_with('-') && !word.starts_with("--") { word.to_string() } else { word.to_lowercase() }
    };
    let mut words: Vec<String> = [program].into_iter().chain(words[1..].iter().map(spelt)).collect();
    words.retain(|word| !word.is_empty());
    // Any words may follow as it is.
    while words.len() > 1 && words.last().is_some_and(|last| last == "*") {
        words.pop();
    }
    Ok(words.join(" "))
}

/// While a file's change of a rule waits for the gate, both forms are here under the one id.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Rules {
    #[serde(default, rename = "rules", skip_serializing_if = "BTreeSet::is_empty")]
    pub all: BTreeSet<Rule>,
}

impl Rules {
    fn named<'r>(&'r self, id: &'r str) -> impl Iterator<Item = &'r Rule> {
        let (when, why, instead) = Default::default();
        let first = Rule { id: id.to_owned(), when, verdict: Outcome::Ask, why, instead };
        self.all.range(first..).take_while(move |rule| rule.id == id)
    }

    fn covers(&self, rule: &Rule) -> bool {
        self.named(&rule.id).any(|own| own.covers(rule))
    }

    pub fn without_wording(&self) -> Self {
        let bare = |rule: &Rule| Rule { why: String::new(), instead: String::new(), ..rule.clone() };
        Self { all: self.all.iter().map(bare).collect() }
    }

    pub fn encoded(&self) -> Vec<u8> {
        Declared::encode(self.all.iter().map(|rule| Declared {
            id: &rule.id,
            blocks: rule.verdict == Outcome::Block,
            conditions: rule.when.iter().flat_map(|(field, all)| all.iter().map(|it| (*field, it.as_str()))).collect(),
            why: rule.why.as_bytes(),
            instead: rule.instead.as_bytes(),
        }))
    }
}

impl Setting for Rules {
    const KEYS: &[&str] = &["rules"];

    fn read(root: &Node, reader: &mut Reader) -> Self {
        let mut rules = Self::default();
        for node in reader.list(root, "rules") {
            let rule = Rule::read(node, &mut reader.examples);
            let Some(rule) = reader.keep(rule) else { continue };
            if rules.named(&rule.id).next().is_some() {
                reader.faults.push(node.fault(format!("the id {} is given twice", rule.id)));
            } else {
                rules.all.insert(rule);
            }
        }
        rules
    }

    fn beyond(&self, other: &Self) -> Self {
        Self { all: self.all.iter().filter(|rule| !other.covers(rule)).cloned().collect() }
    }

    fn absorb(&mut self, other: &Self) {
        let mut added = other.beyond(self);
        self.all.retain(|rule| !added.covers(rule));
        self.all.append(&mut added.all);
    }

    fn changes_to(&self, after: &Self) -> Vec<Difference> {
        let changed = |id: &str| {
            let is_kept = |from: &Self, to: &Self| from.named(id).all(|rule| to.covers(rule));
            let class = match (is_kept(self, after), is_kept(after, self)) {
                (false, _) => Class::Weaken,
                (true, false) => Class::Strengthen,
                (true, true) => Class::Neutral,
            };
            let [before, after] = [self, after].map(|rules| {
                let forms = Vec::from_iter(rules.named(id).map(Rule::to_string));
                if forms.is_empty() { ABSENT.to_owned() } else { forms.join(" and ") }
            });
            change(format!("rule:{id}"), &before, &after, class)
        };
        BTreeSet::from_iter(self.all.iter().chain(&after.all).map(|rule| &*rule.id))
            .into_iter()
            .filter_map(changed)
            .collect()
    }
}
