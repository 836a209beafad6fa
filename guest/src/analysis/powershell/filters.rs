//! The names that a test of `Where-Object` lets through.

use super::Session;
use super::expressions::literal;
use super::objects;
use super::statements::only_expression;
use crate::syntax::powershell::tree::{Expression, Statement, Step};

/// Patterns, one of which the name of each item that passes must match. None if the test is not about names.
pub fn names_passing(session: &mut Session, test: &[Statement]) -> Option<Vec<String>> {
    let (first, rest) = match only_expression(test)? {
        Expression::Group(inner) => return names_passing(session, inner),
        Expression::Binary(first, rest) => (&**first, rest.as_slice()),
        _ => return None,
    };
    // `-and` and `-or` have one precedence, below that of a comparison.
    let is_joint = |(operator, _): &(String, Expression)| matches!(&**operator, "and" | "or" | "xor");
    let mut runs = rest.split(is_joint);
    let mut names = term(session, first, runs.next()?);
    for ((joint, first), run) in rest.iter().filter(|it| is_joint(it)).zip(runs) {
        names = match (&**joint, names, term(session, first, run)) {
            ("and", own, its) => own.or(its),
            (_, Some(mut own), Some(its)) => {
                own.extend(its);
                Some(own)
            }
            _ => None,
        };
    }
    names
}

fn term(session: &mut Session, first: &Expression, rest: &[(String, Expression)]) -> Option<Vec<String>> {
    match (first, rest) {
        (Expression::Group(inner), []) => names_passing(session, inner),
        (list, [(operator, item)]) if operator == "contains" => compared(property(item)?, "in", &known(session, list)?),
        (item, [(operator, value)]) => compared(property(item)?, operator, &known(session, value)?),
        _ => None,
    }
}

/// The `name` of `$_.name`.
fn property(expression: &Expression) -> Option<&str> {
    let Expression::Access(item, steps) = expression else { return None };
    match (&**item, steps.as_slice()) {
        (Expression::Variable(item), [Step::Property(Expression::Text(name))]) if item == "_" || item == "psitem" => {
            Some(name)
        }
        _ => None,
    }
}

/// The texts of constants and variables.
fn known(session: &mut Session, expression: &Expression) -> Option<Vec<String>> {
    match expression {
        Expression::Text(text) | Expression::Bare(text) => Some(vec![text.clone()]),
        Expression::Variable(name) => {
            objects::texts(&session.variable(name)).into_iter().map(|it| it.is_known().then_some(it.text)).collect()
        }
        Expression::Group(inner) => known(session, only_expression(inner)?),
        Expression::List(items) => {
            Some(items.iter().map(|it| known(session, it)).collect::<Option<Vec<_>>>()?.concat())
        }
        _ => None,
    }
}

/// Like [`names_passing`], for one comparison of a property.
pub fn compared(property: &str, operator: &str, values: &[String]) -> Option<Vec<String>> {
    let patterns = match operator {
        "eq" | "like" | "in" => values.to_vec(),
        "match" => values.first()?.split('|').map(as_pattern).collect::<Option<_>>()?,
        _ => return None,
    };
    let name = |pattern: String| match property {
        "name" | "key" => Some(pattern),
        // What lies in a folder of some name goes with that folder.
        "fullname" if pattern.starts_with('*') => {
            pattern.rsplit(['/', '\\']).find(|piece| !piece.trim_matches('*').is_empty()).map(str::to_owned)
        }
        "basename" => Some(format!("{pattern}*")),
        "extension" => Some(format!("*{pattern}")),
        // Deleting what is empty loses nothing.
        "length" if pattern == "0" => Some("empty.tmp".to_owned()),
        _ => None,
    };
    patterns.into_iter().map(name).collect()
}

fn as_pattern(regex: &str) -> Option<String> {
    let (start, rest) = regex.strip_prefix('^').map_or(("*", regex), |rest| ("", rest));
    let (end, rest) = rest.strip_suffix('$').map_or(("*", rest), |rest| ("", rest));
    Some(format!("{start}{}{end}", literal(rest)?))
}
