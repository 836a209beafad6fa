//! Cmdlets that loop over, pick from, reshape or print what is piped to them.

use super::{Cmdlet, Names, cmdlet};
use crate::analysis::powershell::Session;
use crate::analysis::powershell::arguments::Bound;
use crate::analysis::powershell::filters::{compared, names_passing};
use crate::analysis::powershell::objects::{self, Object, Objects};
use crate::analysis::powershell::statements::or_unknown;
use crate::model::files::kinds::matches_everything;
use crate::model::value::{Flow, Value};

const INPUT: Names = &["inputobject"];
const PROPERTY: Names = &["property"];
const LOOPING: Names = &["begin", "end", "parallel", "membername", "argumentlist", "inputobject", "throttlelimit"];
const PICKING: Names =
    &["expandproperty", "excludeproperty", "first", "last", "skip", "skiplast", "index", "inputobject"];
const PRINTING: Names = &["message", "foregroundcolor", "backgroundcolor", "separator"];

#[rustfmt::skip]
pub(super) const CMDLETS: &[Cmdlet] = &[
    cmdlet(&["foreach-object", "foreach", "%"], &["process"], LOOPING, &[], each),
    cmdlet(&["where-object", "where", "?"], &["property", "value"], &["filterscript"], &["eq", "like", "match", "in"], filter),
    cmdlet(&["select-object", "select"], PROPERTY, PICKING, &["unique"], select),
    cmdlet(&["sort-object", "sort", "get-unique", "gu"], PROPERTY, &["top", "bottom", "inputobject"], &["descending", "unique"], reorder),
    cmdlet(&["format-table", "ft", "format-list", "fl", "format-wide", "fw"], PROPERTY, INPUT, &["autosize"], select),
    cmdlet(&["out-string", "out-host", "oh", "more", "convertto-json", "convertto-csv", "convertto-securestring"], INPUT, &["depth", "width", "string"], &[], as_text),
    cmdlet(&["convertfrom-json", "convertfrom-csv", "convertfrom-stringdata", "group-object", "group", "compare-object", "compare", "diff"], INPUT, &["depth"], &[], reshape),
    cmdlet(&["write-output", "echo", "write"], INPUT, &[], &["noenumerate"], |_, bound, input| [input, bound.get("inputobject")].concat()),
    cmdlet(&["write-host", "write-error", "write-warning", "write-verbose", "write-debug", "write-information"], &["object"], PRINTING, &["nonewline"], print),
    cmdlet(&["out-null", "start-sleep", "sleep", "set-strictmode", "write-progress"], INPUT, &[], &[], |_, _, _| Objects::new()),
    // These tell about their arguments and input, and show none of either.
    cmdlet(&["measure-object", "measure", "test-path", "get-filehash", "get-acl", "get-member", "gm", "get-help", "help", "get-alias", "get-date", "get-random"], INPUT, &[], &[], tell),
];

fn each(session: &mut Session, bound: &Bound, input: &[Object]) -> Objects {
    let mut output = session.call_all(bound.get("begin"), &[]);
    let (actions, items) =
        (bound.any(&["process", "parallel", "membername"]), [input, bound.get("inputobject")].concat());
    output.extend(for_each(session, &actions, bound.get("argumentlist"), &items));
    output.extend(session.call_all(bound.get("end"), &[]));
    output
}

/// `actions` are script blocks, or the name of a member and then its arguments.
pub fn for_each(session: &mut Session, actions: &[Object], arguments: &[Object], items: &[Object]) -> Objects {
    if let [Object::Text(member), rest @ ..] = actions {
        let member = member.text.to_lowercase();
        let arguments: Vec<Objects> = rest.iter().chain(arguments).map(|argument| vec![argument.clone()]).collect();
        let called = session.method(items, &member, &arguments);
        let is_method = !matches!(called.as_slice(), [Object::Text(text)] if text.text == "\0");
        return if is_method { called } else { session.property(items, &member) };
    }
    let mut output = Objects::new();
    for item in or_unknown(items.to_vec()) {
        for action in actions {
            if !session.shell.spend(32) {
                return output;
            }
            output.extend(session.call(action, Vec::new(), std::slice::from_ref(&item)));
        }
    }
    output
}

fn filter(session: &mut Session, bound: &Bound, input: &[Object]) -> Objects {
    let test = bound.any(&["property", "filterscript"]);
    let [Object::Text(property)] = test.as_slice() else { return filtered(session, &test, input) };
    let values = objects::texts(bound.get("value"));
    let known: Option<Vec<String>> = values.into_iter().map(|value| value.is_known().then_some(value.text)).collect();
    let operator = ["eq", "like", "match", "in"].into_iter().find(|operator| bound.has(operator));
    let names =
        operator.zip(known).and_then(|(operator, values)| compared(&property.text.to_lowercase(), operator, &values));
    narrowed(session, names, input)
}

pub fn filtered(session: &mut Session, tests: &[Object], items: &[Object]) -> Objects {
    session.call_all(tests, &or_unknown(items.to_vec()));
    let names = if let [Object::Script(test, _)] = tests { names_passing(session, test) } else { None };
    narrowed(session, names, items)
}

/// A test that is not about names may let everything through, as one of `find` may.
fn narrowed(session: &mut Session, names: Option<Vec<String>>, items: &[Object]) -> Objects {
    let Some(names) = names.filter(|names| !names.is_empty()) else { return items.to_vec() };
    let size: usize = names.iter().map(|name| name.len() + 32).sum();
    let mut output = Objects::new();
    for item in items {
        match item {
            _ if !session.shell.spend(size + names.len() * objects::size(std::slice::from_ref(item))) => break,
            Object::File(file) if file.path.is_pattern && matches_everything(file.split().1) => {
                output.extend(names.iter().map(|name| file.named(name)));
            }
            _ if item.flow().has(Flow::ENVIRONMENT) => {
                output.extend(variables_named(session, &names, std::slice::from_ref(item)))
            }
            _ => output.push(item.clone()),
        }
    }
    output
}

/// Picks from a listing of the environment.
pub(super) fn variables_named(session: &mut Session, patterns: &[String], listing: &[Object]) -> Objects {
    if patterns.iter().any(|pattern| pattern.trim_matches('*').is_empty()) {
        return listing.to_vec();
    }
    let words = patterns.iter().flat_map(|pattern| ["-e".into(), pattern.trim_matches('*').into()]);
    session.posix(&["grep", "-i"], words, listing)
}

fn select(session: &mut Session, bound: &Bound, input: &[Object]) -> Objects {
    let mut items = reorder(session, bound, input);
    if ["first", "last", "index"].iter().any(|name| bound.has(name)) {
        // Some of a folder's files are not all of them.
        let some = |item: Object| match &item {
            Object::File(file) if !file.is_deep && matches_everything(file.split().1) => file.named("\0"),
            _ => item,
        };
        items = items.into_iter().map(some).collect();
    }
    let properties = objects::texts(bound.get("property"));
    match (bound.text("expandproperty"), properties.as_slice()) {
        (Some(property), _) => session.property(&items, &property.text.to_lowercase()),
        (None, [only]) if objects::flow(&items).has(Flow::ENVIRONMENT) => {
            session.property(&items, &only.text.to_lowercase())
        }
        _ => items,
    }
}

/// Its keys and columns may be script blocks, whose output it then also draws on.
fn reorder(session: &mut Session, bound: &Bound, input: &[Object]) -> Objects {
    let mut items = [input, bound.get("inputobject")].concat();
    let computed = objects::flow(&session.call_all(bound.get("property"), &items));
    items.extend((computed != Flow::NONE).then(|| Object::unknown(computed)));
    items
}

fn as_text(_: &mut Session, bound: &Bound, input: &[Object]) -> Objects {
    objects::text(objects::joined(&[input, &bound.any(&["inputobject", "string"])].concat(), "\n"))
}

fn reshape(session: &mut Session, bound: &Bound, input: &[Object]) -> Objects {
    session.call_all(bound.get("inputobject"), input);
    objects::unknown(objects::flow(input) | objects::flow(bound.get("inputobject")))
}

fn tell(session: &mut Session, bound: &Bound, input: &[Object]) -> Objects {
    session.call_all(bound.get("inputobject"), input);
    objects::unknown(Flow::NONE)
}

/// Past the pipeline, straight to the screen.
fn print(session: &mut Session, bound: &Bound, input: &[Object]) -> Objects {
    session.shell.show(&Value::unknown(objects::flow(input) | objects::flow(&bound.any(&["object", "message"]))));
    Objects::new()
}
