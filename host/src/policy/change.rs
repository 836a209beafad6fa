//! Changing the policy: the gate, then the ledger and its anchor, then the file, then the catalogue.
//! In that order, a save that is killed anywhere has loosened nothing that was not approved.

use anyhow::{Context, Result, ensure};

use super::InForce;
use super::files::Staged;
use crate::base::error::{UserError, describe};
use crate::base::stamp::Stamp;
use crate::base::wit::policies::{Class, Edit, File, Plan};
use crate::gate::{self, Prompt};
use crate::sandbox::Sandbox;
use crate::state::catalogue::{self, Origin};
use crate::state::ledger::{self, Attempt, Method};
use crate::state::seals::Turn;
use crate::state::{DOCUMENT, PIN, ROLE, Repository};

/// Where `role set` keeps the file that it replaces.
pub const ROLE_BACKUP: &str = "role.yaml.bak";

#[derive(Default)]
pub struct Saved {
    /// False if everything was as asked already.
    pub has_written: bool,
    /// What could not be put on record, though the save went through.
    pub warnings: Vec<String>,
}

/// Applies edits as one change, which must pass the gate if any part of it weakens.
pub fn apply(repository: &Repository, edits: &[Edit], reason: &str, prompt: &mut dyn Prompt) -> Result<Saved> {
    let mut sandbox = super::sandbox()?;
    let mut before = super::in_force(&mut sandbox, repository, None, Stamp::now())?;
    let plan = match sandbox.propose(&before.sources, edits)? {
        Ok(plan) => plan,
        Err(overruling) => {
            let error = before.refusal(&overruling);
            if !overruling.steps.is_empty() {
                let (steps, reason) = (overruling.steps, format!("{reason}: {}", overruling.why));
                let attempt = Attempt { steps, class: Class::Weaken, reason, method: Method::Denied };
                // The refusal stands whether or not it is on record.
                Turn::take(repository, &mut sandbox).and_then(|mut turn| ledger::append(&mut turn, attempt)).ok();
            }
            return Err(error.into());
        }
    };
    let method = match plan.class {
        Class::Weaken => gate::approve(repository, &mut sandbox, &plan.steps, reason, prompt)?,
        _ => Method::Auto,
    };
    let mut saved = save(repository, &mut sandbox, &Change { edits, reason, method, plan, at: before.at })?;
    // Whoever confirms what a file says expects it to stay.
    if !saved.has_written
        && before.resolved.pin.is_some()
        && let Err(error) = before.record_version(&mut sandbox, repository)
    {
        saved.warnings.push(format!("the policy was not pinned: {}", describe(&error)));
    }
    Ok(saved)
}

struct Change<'a> {
    edits: &'a [Edit],
    reason: &'a str,
    method: Method,
    /// What the edits came to at `at`, which is what was approved.
    plan: Plan,
    at: Stamp,
}

fn save(repository: &Repository, sandbox: &mut Sandbox, change: &Change) -> Result<Saved> {
    let Plan { steps, class, .. } = &change.plan;
    if steps.is_empty() && !has_files(&change.plan) {
        return Ok(Saved::default());
    }
    let mut saved = Saved { has_written: true, warnings: Vec::new() };
    let mut turn = match Turn::take(repository, sandbox) {
        Ok(turn) => turn,
        Err(error) => {
            saved.go_on_unrecorded(&change.plan, error)?;
            stage(repository, &change.plan)?.into_iter().try_for_each(Staged::commit)?;
            return Ok(saved);
        }
    };

    // Someone else may have saved while this change waited for its answers.
    let before = InForce::during(&mut turn, change.at)?;
    let plan = turn.sandbox.propose(&before.sources, change.edits)?.map_err(|it| before.refusal(&it))?;
    ensure!(
        plan.class != Class::Weaken || (*class == Class::Weaken && plan.steps == *steps),
        UserError::new("the policy changed meanwhile; nothing was saved").hint("run the command again")
    );
    let mut staged = stage(repository, &plan)?;
    if let (Some(_), File::Content(replaced)) = (&plan.role, &before.sources.role) {
        staged.insert(0, Staged::new(repository, ROLE_BACKUP, replaced)?);
    }
    // A hand edit must not enter the timeline as part of this change.
    let observed = catalogue::has_drifted(&mut turn, &before.resolved).and_then(|has_drifted| {
        if has_drifted {
            catalogue::record(&mut turn, &before.resolved, Origin::Observed, Stamp::now())
        } else {
            Ok(())
        }
    });

    let mut ledger_ts = None;
    if !plan.steps.is_empty() {
        let attempt = Attempt {
            steps: plan.steps.clone(),
            class: plan.class,
            reason: change.reason.to_owned(),
            method: change.method,
        };
        match ledger::append(&mut turn, attempt) {
            Ok(ts) => ledger_ts = Some(ts),
            Err(error) => saved.go_on_unrecorded(&plan, error)?,
        }
    }
    plan.pins.map(|pins| super::record::keep_pins(&mut turn, pins)).transpose()?;
    plan.user_pins.as_deref().map(super::layers::keep_pins).transpose()?;
    staged.into_iter().try_for_each(Staged::commit)?;

    let after = InForce::during(&mut turn, Stamp::now())?;
    if let Err(error) = after.pin(&mut turn) {
        saved.warnings.push(format!("saved, but not pinned: {}", describe(&error)));
    }
    if let Err(error) = observed.and(catalogue::record(&mut turn, &after.resolved, Origin::Change(ledger_ts), after.at))
    {
        saved.warnings.push(format!("saved, but the version was not recorded: {}", describe(&error)));
    }
    Ok(saved)
}

/// The name and the new text of each file that a plan changes.
fn files(plan: &Plan) -> impl Iterator<Item = (&'static str, &String)> {
    let files = [(DOCUMENT, &plan.document), (ROLE, &plan.role), (PIN, &plan.pin_file)];
    files.into_iter().filter_map(|(name, text)| Some((name, text.as_ref()?)))
}

fn stage(repository: &Repository, plan: &Plan) -> Result<Vec<Staged>> {
    let of_repository = files(plan).map(|(name, text)| Staged::new(repository, name, text));
    of_repository.chain(plan.user_file.as_deref().map(Staged::of_user)).collect()
}

fn has_files(plan: &Plan) -> bool {
    files(plan).next().is_some() || plan.user_file.is_some()
}

impl Saved {
    /// Only a weakening needs the ledger, and a change that no file holds, such as a plugin.
    fn go_on_unrecorded(&mut self, plan: &Plan, error: anyhow::Error) -> Result<()> {
        if !has_files(plan) {
            return Err(error).context("the ledger did not record the change");
        }
        if plan.class == Class::Weaken {
            return Err(error).context("a weakening is not saved unless the ledger records it");
        }
        self.warnings.push(format!("saved, but not on the ledger: {}", describe(&error)));
        Ok(())
    }
}
