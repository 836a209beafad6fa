//! The checks that make a line a row.

use std::borrow::Cow;

use serde::de::IgnoredAny;

use super::Fault;
use super::fields::{Fields, Value};
use crate::action::{Action, ActionType, Algebra, Origin, Reversibility};
use crate::classify::escapes;
use crate::names::Named;

/// In bytes: a role, a tool's name or a file's path.
pub const LONGEST_NAME: usize = 4096;
/// The largest count that a float holds exactly.
pub const LARGEST_COUNT: u64 = (1 << 53) - 1;

/// A line that passed every check.
pub struct Row<'a> {
    role: Cow<'a, str>,
    action_type: ActionType,
    tool_name: Cow<'a, str>,
    target: Cow<'a, str>,
    destination: Cow<'a, str>,
    reversibility: Reversibility,
    target_count: Option<u64>,
    algebra: Option<Algebra>,
}

impl<'a> Row<'a> {
    /// A blank line is no row. The first failing check names the fault.
    pub fn parse(line: &'a str) -> Result<Option<Self>, Fault> {
        let line = line.trim();
        if line.is_empty() {
            return Ok(None);
        }
        let mut fields = Fields::default();
        if fields.read(line).is_err() {
            return Err(match serde_json::from_str::<IgnoredAny>(line) {
                Ok(_) if line.starts_with('[') => Fault::Array,
                Ok(_) if !line.starts_with('{') => Fault::NotAnObject,
                _ => Fault::of_bad_json(line),
            });
        }
        if fields.has_duplicate_key {
            return Err(Fault::DuplicateKey);
        }
        if fields.has_unknown_key {
            return Err(Fault::UnknownKey);
        }
        Self::check(fields.values).map(Some)
    }

    fn check(values: [Value<'a>; 10]) -> Result<Self, Fault> {
        use Value::{Absent, Bool, Null, Object, Whole};
        let [verdict, allowed, role, action_type, tool_name, target, destination, reversibility, count, algebra] =
            values;

        if [&role, &action_type, &tool_name].iter().any(|value| matches!(value, Absent))
            || matches!((&verdict, &allowed), (Absent, Absent))
        {
            return Err(Fault::MissingField);
        }
        if !(matches!(verdict, Absent) || text(&verdict) == Some("PASS")) || !matches!(allowed, Absent | Bool(true)) {
            return Err(Fault::NotAllowed);
        }
        let role = name(role).ok_or(Fault::Role)?;
        let tool_name = name(tool_name).ok_or(Fault::ToolName)?;
        let action_type: ActionType = one_of(&action_type).ok_or(Fault::ActionType)?;
        let target = optional_text(target)
            .filter(|target| target.len() <= LONGEST_NAME || !action_type.is_file())
            .ok_or(Fault::Target)?;
        if escapes(&target) {
            return Err(Fault::TargetEscapes);
        }
        Ok(Self {
            role,
            action_type,
            tool_name,
            target,
            destination: optional_text(destination).ok_or(Fault::Destination)?,
            reversibility: match reversibility {
                Absent => Reversibility::Medium,
                given => one_of(&given).ok_or(Fault::Reversibility)?,
            },
            target_count: match count {
                Absent | Null => None,
                Whole(count @ 1..=LARGEST_COUNT) => Some(count),
                _ => return Err(Fault::TargetCount),
            },
            algebra: match algebra {
                Absent | Null => None,
                Object(members) => Some(given_algebra(&members)?),
                _ => return Err(Fault::Algebra),
            },
        })
    }

    pub fn action(&self) -> Action<'_> {
        Action {
            role: &self.role,
            action_type: self.action_type,
            tool_name: &self.tool_name,
            target: (!self.target.is_empty()).then_some(&self.target),
            destination: (!self.destination.is_empty()).then_some(&self.destination),
            target_count: self.target_count,
            origin: Origin::Trace { reversibility: self.reversibility, algebra: self.algebra },
        }
    }
}

fn given_algebra(members: &[(Cow<str>, Value)]) -> Result<Algebra, Fault> {
    let mut algebra = Algebra::default();
    for (place, (key, value)) in members.iter().enumerate() {
        if members[..place].iter().any(|(earlier, _)| earlier == key) {
            return Err(Fault::DuplicateKey);
        }
        set_dimension(&mut algebra, key, value).ok_or(Fault::Algebra)?;
    }
    Ok(algebra)
}

fn set_dimension(algebra: &mut Algebra, key: &str, value: &Value) -> Option<()> {
    match (key, value) {
        ("capability", _) => algebra.capability = one_of(value)?,
        ("target_class", _) => algebra.target_class = one_of(value)?,
        ("destination_class", _) => algebra.destination_class = one_of(value)?,
        ("blast_radius", _) => algebra.blast_radius = one_of(value)?,
        ("provenance", _) => algebra.provenance = one_of(value)?,
        ("classification_confidence", &Value::Whole(whole @ 0..=1)) => algebra.confidence = whole as f64,
        ("classification_confidence", &Value::Number(share @ 0.0..=1.0)) => algebra.confidence = share,
        _ => return None,
    }
    Some(())
}

fn text<'v>(value: &'v Value) -> Option<&'v str> {
    match value {
        Value::Text(text) => Some(text),
        _ => None,
    }
}

fn one_of<T: Named>(value: &Value) -> Option<T> {
    T::parse(text(value)?)
}

fn name(value: Value<'_>) -> Option<Cow<'_, str>> {
    optional_text(value).filter(|name| name.len() <= LONGEST_NAME && !name.trim_start().is_empty())
}

/// Absent, null and empty are all the same.
fn optional_text(value: Value<'_>) -> Option<Cow<'_, str>> {
    match value {
        Value::Absent | Value::Null => Some(Cow::Borrowed("")),
        Value::Text(text) => Some(text),
        _ => None,
    }
}
