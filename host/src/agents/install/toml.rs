//! Changing our hooks in Codex's `requirements.toml`, and nothing else: its comments and layout stay.

use anyhow::{Context, Result};
use serde_json::Value;
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table, TableLike};

use super::edit::{Wanted, difference};
use crate::agents::settings::Found;

/// Tells a pin of ours, which goes with our hooks, from the administrator's own.
const OUR_PIN: &str = " # so that no user switches Doberman off";

/// Makes `wanted` our only hooks, as [`super::edit::set`] does in JSON.
pub fn set(text: &str, wanted: &[Wanted]) -> Result<String> {
    let (old, mut document) = (parse(text)?, text.parse::<DocumentMut>()?);
    let (missing, stale) = difference(&old, wanted);
    for Wanted { entry, hook } in &missing {
        let (mut group, mut own) = (Table::new(), Table::new());
        group.extend(entry.matcher().map(|matcher| ("matcher", matcher)));
        for (key, value) in hook.as_object().into_iter().flatten() {
            own[key] = value.as_i64().map_or_else(|| value.as_str().unwrap_or_default().into(), Item::from);
        }
        group["hooks"] = ArrayOfTables::from_iter([own]).into();
        match table(&mut document, "hooks")?.entry(entry.event).or_insert(ArrayOfTables::new().into()) {
            Item::ArrayOfTables(groups) => groups.push(group),
            inline => inline
                .as_array_mut()
                .with_context(|| format!("`hooks.{}` is not a list", entry.event))?
                .push(group.into_inline_table()),
        }
    }
    // From the end, so that the positions of the others hold.
    stale.iter().rev().try_for_each(|found| remove(&mut document["hooks"], found).context("its hooks are unusual"))?;
    let has_pinned = pin(&mut document, !wanted.is_empty())?;
    Ok(if missing.is_empty() && stale.is_empty() && !has_pinned { text.to_owned() } else { document.to_string() })
}

pub fn parse(text: &str) -> Result<Value> {
    ::toml::from_str(text).map_err(|error: ::toml::de::Error| {
        let line = error.span().and_then(|span| text.get(..span.start)).map_or(0, |it| it.matches('\n').count()) + 1;
        anyhow::anyhow!("line {line}: {}", error.message())
    })
}

/// Returns whether that changed anything. The administrator's own setting stays, whatever it is.
fn pin(document: &mut DocumentMut, is_wanted: bool) -> Result<bool> {
    let is_ours = |pin: &Item| pin.as_value().and_then(|it| it.decor().suffix()?.as_str()) == Some(OUR_PIN);
    match document.get("features").and_then(|features| features.get("hooks")).map(is_ours) {
        None if is_wanted => {
            // No comment fits inside an inline table.
            let mark = if document.get("features").is_some_and(Item::is_inline_table) { " " } else { OUR_PIN };
            table(document, "features")?.insert("hooks", toml_edit::Value::from(true).decorated(" ", mark).into());
        }
        Some(true) if !is_wanted => {
            table(document, "features")?.remove("hooks");
            let is_bare =
                |it: &Table| it.decor().prefix().and_then(|it| it.as_str()).is_none_or(|it| !it.contains('#'));
            if document["features"].as_table().is_some_and(|features| features.is_empty() && is_bare(features)) {
                document.remove("features");
            }
        }
        _ => return Ok(false),
    }
    Ok(true)
}

/// A new one gets a header only once it has a value of its own.
fn table<'a>(document: &'a mut DocumentMut, name: &str) -> Result<&'a mut dyn TableLike> {
    let mut new = Table::new();
    new.set_implicit(true);
    document.entry(name).or_insert(new.into()).as_table_like_mut().with_context(|| format!("`{name}` is not a table"))
}

/// Also removes the group and the event, if that empties them.
fn remove(events: &mut Item, found: &Found) -> Option<()> {
    let remove_from = |list: &mut Item, place: usize| match list {
        Item::ArrayOfTables(tables) => Some((tables.remove(place), tables.is_empty()).1),
        inline => inline.as_array_mut().map(|values| (values.remove(place), values.is_empty()).1),
    };
    let (groups, (group, hook)) = (events.get_mut(found.event)?, found.position);
    let is_group_empty = match hook {
        Some(hook) => remove_from(groups.get_mut(group)?.get_mut("hooks")?, hook)?,
        None => true,
    };
    if is_group_empty && remove_from(groups, group)? {
        events.as_table_like_mut()?.remove(found.event);
    }
    Some(())
}
