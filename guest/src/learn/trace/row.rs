//! The checks that make a line an action.

use bumpalo::Bump;

use super::Fault;
use super::fields::Fields;
use super::fields::Value::{self, Absent, Bool, Null, Number, Object, Text, Whole};
use crate::learn::classify::escapes;
use crate::model::action::{Action, ActionType, Algebra, Origin, Reversibility};
use crate::syntax::json_lines::Damage;
use crate::types::names::Named;

/// In bytes: a role, a tool's name or a file's path.
pub const LONGEST_NAME: usize = 4096;
/// The largest count that a float holds exactly.
pub const LARGEST_COUNT: u64 = (1 << 53) - 1;

/// A blank line is no action. The first failing check names the fault.
pub fn parse<'a>(line: &'a str, arena: &'a Bump) -> Result<Option<Action<'a>>, Fault> {
    let line = if line.starts_with('{') && line.ends_with('}') { line } else { line.trim() };
    if line.is_empty() {
        return Ok(None);
    }
    let mut fields = Fields::default();
    if fields.read(line, arena).is_none() {
        return Err(Fault::Damaged(Damage::of(line.as_bytes())));
    }
    if fields.has_duplicate_key {
        return Err(Fault::DuplicateKey);
    }
    if fields.has_unknown_key {
        return Err(Fault::UnknownKey);
    }
    check(&fields.values).map(Some)
}

fn check<'a>(values: &[Value<'a>; 10]) -> Result<Action<'a>, Fault> {
    let [verdict, allowed, role, action_type, tool_name, target, destination, reversibility, count, algebra] = values;
    if [role, action_type, tool_name].iter().any(|value| matches!(value, Absent))
        || matches!((verdict, allowed), (Absent, Absent))
    {
        return Err(Fault::MissingField);
    }
    if !matches!((verdict, allowed), (Absent | Text("PASS"), Absent | Bool(true))) {
        return Err(Fault::NotAllowed);
    }
    let role = name(role).ok_or(Fault::Role)?;
    let tool_name = name(tool_name).ok_or(Fault::ToolName)?;
    let action_type: ActionType = one_of(action_type).ok_or(Fault::ActionType)?;
    let target = match *target {
        Absent | Null | Text("") => None,
        Text(target) if escapes(target) => return Err(Fault::TargetEscapes),
        Text(target) if target.len() <= LONGEST_NAME || !action_type.is_file() => Some(target),
        _ => return Err(Fault::Target),
    };
    let destination = match *destination {
        Absent | Null | Text("") => None,
        Text(destination) => Some(destination),
        _ => return Err(Fault::Destination),
    };
    let reversibility = match reversibility {
        Absent => Reversibility::Medium,
        given => one_of(given).ok_or(Fault::Reversibility)?,
    };
    let target_count = match *count {
        Absent | Null => None,
        Whole(count @ 1..=LARGEST_COUNT) => Some(count),
        _ => return Err(Fault::TargetCount),
    };
    let algebra = match algebra {
        Absent | Null => None,
        Object(members) => Some(given_algebra(members)?),
        _ => return Err(Fault::Algebra),
    };
    let origin = Origin::Trace { reversibility, algebra };
    Ok(Action { role, action_type, tool_name, target, destination, target_count, origin })
}

fn given_algebra(members: &[(&str, Value)]) -> Result<Algebra, Fault> {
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
    match (key, *value) {
        ("capability", _) => algebra.capability = one_of(value)?,
        ("target_class", _) => algebra.target_class = one_of(value)?,
        ("destination_class", _) => algebra.destination_class = one_of(value)?,
        ("blast_radius", _) => algebra.blast_radius = one_of(value)?,
        ("provenance", _) => algebra.provenance = one_of(value)?,
        ("classification_confidence", Whole(whole @ 0..=1)) => algebra.confidence = whole as f64,
        ("classification_confidence", Number(share @ 0.0..=1.0)) => algebra.confidence = share,
        _ => return None,
    }
    Some(())
}

fn one_of<T: Named>(value: &Value) -> Option<T> {
    match value {
        Text(text) => T::parse(text),
        _ => None,
    }
}

fn name<'a>(value: &Value<'a>) -> Option<&'a str> {
    match *value {
        Text(name) if name.len() <= LONGEST_NAME && name.chars().any(|it| !it.is_whitespace()) => Some(name),
        _ => None,
    }
}
