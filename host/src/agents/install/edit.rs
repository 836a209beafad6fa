//! Changing our hooks in a settings file, and nothing else: its comments and layout stay.

use anyhow::{Context, Result};
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::{Value, json};

use crate::agents::Agent;
use crate::agents::settings::{self, Entry, Found, Layout, OR_REFUSE};
use crate::base::call::Route;

/// An entry, with the command that it runs here.
pub struct Wanted {
    pub entry: Entry,
    pub hook: Value,
}

impl Wanted {
    /// `program` is a shell word that ends in `doberman`.
    fn new(entry: Entry, program: &str, route: Route) -> Self {
        let arguments = entry.arguments.trim_end_matches(OR_REFUSE);
        let words = [program, arguments].into_iter().chain(route.option());
        let mut hook = entry.options.clone();
        let place = usize::from(hook.get("type").is_some());
        let command = words.collect::<Vec<_>>().join(" ") + &entry.arguments[arguments.len()..];
        hook.as_object_mut().map(|members| members.shift_insert(place, "command".to_owned(), command.into()));
        Self { entry, hook }
    }

    /// All of an agent's. Only a hook can tell whether to act, so other commands come by the plain route alone.
    pub fn all(agent: &dyn Agent, program: &str, route: Route) -> Vec<Self> {
        let comes = |entry: &Entry| route == Route::Settings || entry.arguments.starts_with("hook ");
        agent.entries().into_iter().filter(comes).map(|entry| Self::new(entry, program, route)).collect()
    }

    pub fn is(&self, found: &Found) -> bool {
        found.event == self.entry.event && found.matcher == self.entry.matcher() && *found.hook == self.hook
    }
}

/// Makes `wanted` our only hooks. One that is already right stays where it is, as does all that is not ours.
pub fn set(tree: &CstRootNode, wanted: &[Wanted]) -> Result<()> {
    let old = tree.to_serde_value().unwrap_or_default();
    let (missing, stale) = difference(&old, wanted);
    if missing.is_empty() && stale.is_empty() {
        return Ok(());
    }
    let root = tree.object_value_or_create().context("it is not a JSON object")?;
    if missing.iter().any(|wanted| wanted.entry.layout == Layout::Flat) && root.get("version").is_none() {
        root.append("version", 1.into());
    }
    let events = root.object_value_or_create("hooks").context("`hooks` is not an object")?;
    for Wanted { entry, hook } in missing {
        let group = match entry.layout {
            Layout::Flat => hook.clone(),
            Layout::Grouped(Some(matcher)) => json!({ "matcher": matcher, "hooks": [hook] }),
            Layout::Grouped(None) => json!({ "hooks": [hook] }),
        };
        let groups = events.array_value_or_create(entry.event);
        groups.with_context(|| format!("`hooks.{}` is not a list", entry.event))?.append(input(&group));
    }
    // From the end, so that the positions of the others hold.
    stale.iter().rev().try_for_each(|found| remove(&events, found).context("it has a key twice"))?;
    if events.properties().is_empty() && root.get("version").is_none() {
        root.get("hooks").into_iter().for_each(|hooks| hooks.remove());
    }
    Ok(())
}

/// The hooks that `settings` lack, and those of ours that they should not have.
pub fn difference<'a>(settings: &'a Value, wanted: &'a [Wanted]) -> (Vec<&'a Wanted>, Vec<Found<'a>>) {
    let (mut missing, mut stale) = (Vec::from_iter(wanted), settings::find(settings));
    stale.retain(|found| missing.iter().position(|it| it.is(found)).map(|right| missing.remove(right)).is_none());
    (missing, stale)
}

/// Also removes the group and the event, if that empties them.
fn remove(events: &CstObject, found: &Found) -> Option<()> {
    let remove_from = |list: &CstArray, place: usize| {
        list.elements().into_iter().nth(place).map(CstNode::remove).map(|()| list.elements().is_empty())
    };
    let (groups, (group, hook)) = (events.array_value(found.event)?, found.position);
    let is_group_empty = match hook {
        Some(hook) => remove_from(&groups.elements().get(group)?.as_object()?.array_value("hooks")?, hook)?,
        None => true,
    };
    if is_group_empty && remove_from(&groups, group)? {
        events.get(found.event)?.remove();
    }
    Some(())
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(truth) => (*truth).into(),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => text.into(),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(members) => {
            CstInputValue::Object(members.iter().map(|(key, it)| (key.clone(), input(it))).collect())
        }
    }
}
