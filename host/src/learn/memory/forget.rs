//! Making a familiar shape new again.

use anyhow::{Result, ensure};
use rusqlite::Connection;

use crate::base::error::UserError;
use crate::policy;
use crate::state::Repository;
use crate::state::store::{Store, baselines, shapes};

/// `given` is a shape as `memory show` lists it, or else a command whose shapes are meant. Every role forgets them.
/// That can only make Doberman ask more, so it needs no factor. Returns the shapes that were forgotten.
pub fn forget(repository: &Repository, given: &str) -> Result<Vec<String>> {
    let mut sandbox = policy::sandbox()?;
    let has_key = sandbox.key().is_some();
    let of_command = if has_key { sandbox.shapes_of(given)? } else { Vec::new() };
    let familiar = |db: &Connection| {
        let entities = baselines::entities(db)?;
        let mut found = Vec::new();
        for text in [given].into_iter().chain(of_command.iter().map(|shape| shape.text.as_str())) {
            let known: Result<Vec<bool>> = entities.iter().map(|it| shapes::is_familiar(db, it, text)).collect();
            if known?.contains(&true) {
                found.push(text.to_owned());
                if text == given {
                    break;
                }
            }
        }
        Ok((entities, found))
    };
    let (entities, found) = Store::read(repository, familiar)?.unwrap_or_default();
    ensure!(
        !found.is_empty(),
        UserError::new("no familiar shape is spelled so, or belongs to that command; unchanged")
            .hint("`doberman memory show` lists them; put the shape in quotes")
    );
    Store::open(repository)?.write(|db| {
        entities.iter().try_for_each(|entity| found.iter().try_for_each(|text| shapes::remove(db, entity, text)))
    })?;
    Ok(found)
}
