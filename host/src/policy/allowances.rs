//! Granting and revoking the repository's own allowances.

use anyhow::{Result, bail, ensure};
use rusqlite::Connection;

use super::change::{self, Saved};
use crate::base::error::UserError;
use crate::base::stamp::Stamp;
use crate::base::terms::Terms;
use crate::base::wit::policies::{Approval, Edit, Sources};
use crate::base::wit::settings::{Allowance, Layer};
use crate::base::wit::stops::Allowability;
use crate::gate::Prompt;
use crate::sandbox::Sandbox;
use crate::state::Repository;
use crate::state::seals::Anchor;
use crate::state::store::{Store, elevations};

/// Passes the gate once for all of them. Returns them as they are then in force.
pub fn grant(
    repository: &Repository,
    terms: &[Terms],
    end: Option<Stamp>,
    reason: &str,
    prompt: &mut dyn Prompt,
) -> Result<(Vec<Allowance>, Saved)> {
    let (mut sandbox, before) = (super::sandbox()?, super::current(repository)?.policy);
    for Terms { rule, .. } in terms {
        match sandbox.allowability(rule, &before)? {
            Allowability::Allowable => {}
            Allowability::Protected => bail!(UserError::new(format!(
                "the rule {rule} protects Doberman or reports a fault, so it cannot be allowed away; unchanged"
            ))),
            Allowability::Unknown => bail!(
                UserError::usage(format!("no rule has the id {rule}"))
                    .hint("`doberman check` and `doberman log --why` name the rule")
            ),
        }
    }
    let allowances = terms.iter().map(|terms| terms.clone().until(end)).collect();
    let saved = change::apply(repository, &[Edit::Allow(allowances)], reason, prompt)?;
    let mut granted = super::current(repository)?.policy.allowances;
    granted.retain(|allowance| allowance.layer == Layer::Repository && terms.contains(&Terms::of(allowance)));
    Ok((granted, saved))
}

/// `id` is an allowance's, or that under which 0.1.1 stored an elevation.
pub fn revoke(repository: &Repository, id: &str, prompt: &mut dyn Prompt) -> Result<Saved> {
    let in_force = super::current(repository)?.policy.allowances.into_iter().find(|allowance| allowance.id == id);
    let stored = Store::read(repository, |db| elevations::live(db, Stamp::now()))?.unwrap_or_default();
    let terms = in_force.as_ref().map(Terms::of);
    let ended: Vec<_> = stored.into_iter().filter(|it| it.id == id || terms.as_ref() == Some(&it.terms)).collect();
    ensure!(
        in_force.is_some() || !ended.is_empty(),
        UserError::new(format!("no allowance has the id {id}")).hint("`doberman allow --list` shows them")
    );
    let saved =
        in_force.map(|_| change::apply(repository, &[Edit::Revoke(id.to_owned())], "doberman revoke CLI", prompt));
    for elevation in ended {
        Store::open(repository)?.write(|db| elevations::revoke(db, &elevation.id))?;
    }
    saved.unwrap_or_else(|| Ok(Saved::default()))
}

/// The elevations that 0.1.1 stored, as the approvals of equal allowances. They end within a week of the upgrade.
pub(super) fn of_elevations(
    sandbox: &mut Sandbox,
    repository: &Repository,
    store: Option<&Connection>,
    anchor: &Anchor,
    sources: &Sources,
    now: Stamp,
) -> Result<Vec<Approval>> {
    let read = |db: &Connection| elevations::approved(db, anchor, now);
    let stored = store.map_or_else(|| Ok(Store::read(repository, read)?.unwrap_or_default()), read)?;
    if stored.is_empty() {
        return Ok(Vec::new());
    }
    let edit = Edit::Allow(stored.into_iter().map(|elevation| elevation.terms.until(Some(elevation.end))).collect());
    // Where a layer forbids allowances, none carries over.
    let steps = sandbox.propose(sources, &[edit])?.map(|plan| plan.steps).unwrap_or_default();
    Ok(steps.into_iter().map(|step| Approval { rule: step.rule, state: step.after, trusted: true }).collect())
}
