//! Checks of a repository's set-up, each with what to do about it.

pub mod hooks;

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use rusqlite::Connection;
use schemars::JsonSchema;
use serde::Serialize;

use self::hooks::Hooks;
use crate::agents::install::{self, SettingsFile, trail};
use crate::agents::settings::Scope;
use crate::base::error::describe;
use crate::base::key::Key;
use crate::base::names::{Named, WARM_AT};
use crate::base::stamp::Stamp;
use crate::base::wit::policies::File;
use crate::base::wit::settings::Enforcement;
use crate::gate::Factor;
use crate::learn::memory::{self, Reach};
use crate::os;
use crate::plugins::Plugins;
use crate::policy::{self, InForce, Policy};
use crate::sandbox::Sandbox;
use crate::state::seals::tail::Tail;
use crate::state::seals::{self, Chain};
use crate::state::store::{Store, calls};
use crate::state::{Database, Repository, catalogue, lately};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Ok,
    Warn,
    Fail,
}

/// In the order of the report.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    Hooks,
    Policy,
    Auth,
    Health,
}

#[derive(Serialize, JsonSchema)]
pub struct Check {
    pub name: &'static str,
    #[serde(skip)]
    pub group: Group,
    pub status: Status,
    pub detail: String,
    /// Doberman may not be protecting the repository.
    #[serde(skip)]
    pub is_critical: bool,
}

/// A status and its detail, or why the check could not run.
pub type CheckResult = Result<(Status, String)>;

impl Check {
    /// A check that cannot run warns.
    pub fn new(name: &'static str, group: Group, result: CheckResult) -> Self {
        let (status, detail) = result.unwrap_or_else(|error| (Status::Warn, describe(&error)));
        Self { name, group, status, detail, is_critical: status == Status::Fail }
    }

    /// Like [`Self::new`], but not being able to run is critical too.
    pub fn essential(name: &'static str, group: Group, result: CheckResult) -> Self {
        let could_not_run = result.is_err();
        let check = Self::new(name, group, result);
        Self { is_critical: check.is_critical || could_not_run, ..check }
    }
}

/// Runs every check. It records the policy version, anchors the chains and saves the per-user copy.
pub fn checks(repository: &Repository) -> Result<Vec<Check>> {
    let writable = repository.settle().and_then(|location| location.writable(repository, Database::Store));
    let mut sandbox = policy::sandbox()?;
    let opened = Store::reader(repository);
    let store = opened.as_ref().ok().and_then(Option::as_ref);
    let mut in_force = policy::in_force(&mut sandbox, repository, store, Stamp::now())?;
    // A store that cannot be written has a check of its own.
    trail::catch_up(repository).ok();
    let hooks = Hooks::read(repository);
    let mut checks = hooks.checks(&store.and_then(|db| calls::activity(db).ok()).unwrap_or_default());
    checks.extend([
        Check::essential("Config", Group::Policy, config(&in_force, &mut sandbox, &hooks)),
        Check::essential("Decision DB", Group::Health, Ok(decision_db(repository, writable, &opened))),
        Check::new("Enforcement", Group::Policy, Ok(enforcement(&in_force))),
        Check::new("Policy version", Group::Policy, policy_version(&mut in_force, &mut sandbox, repository)),
        Check::new("Plugins", Group::Policy, plugins(&in_force.resolved.policy)),
        Check::new("Seals", Group::Health, chain_ends(&in_force, &mut sandbox, repository, store)),
        Check::new("Baselines", Group::Health, baselines(store, &mut sandbox, repository, &in_force)),
        Check::new("2FA", Group::Auth, Ok(factor(Factor::Totp, "doberman 2fa setup"))),
        Check::new("Password", Group::Auth, Ok(factor(Factor::Password, "doberman password set"))),
        Check::new("Fingerprint key", Group::Auth, key()),
        hooks.codex(),
    ]);
    Ok(checks)
}

fn config(in_force: &InForce, sandbox: &mut Sandbox, hooks: &Hooks) -> CheckResult {
    let warnings = &in_force.resolved.warnings;
    let mut details: Vec<&str> = warnings.iter().map(|warning| warning.message.as_str()).collect();
    // Such hooks guard repositories that nobody has set up.
    let is_for_every_project = |file: &SettingsFile| {
        matches!(file.scope, Scope::User | Scope::System) && file.reach() == install::Reach::Everywhere
    };
    let is_missing =
        in_force.sources.document == File::Absent && !hooks.files().any(|(file, _)| is_for_every_project(file));
    if is_missing {
        details.insert(0, "there is no .doberman/policies.yaml - run `doberman review --yes` to save one");
    }
    if details.is_empty() {
        let items = in_force.overview(sandbox)?.items;
        let enabled = items.iter().filter(|item| item.enabled).count();
        return Ok((Status::Ok, format!("policy loaded ({enabled}/{} items enabled)", items.len())));
    }
    Ok((if is_missing || in_force.is_damaged() { Status::Fail } else { Status::Warn }, details.join("; ")))
}

fn decision_db(
    repository: &Repository,
    writable: Result<PathBuf>,
    opened: &Result<Option<Connection>>,
) -> (Status, String) {
    let path = match writable {
        Ok(path) => path,
        Err(error) => return (Status::Fail, format!("no call can be recorded, so none passes: {}", describe(&error))),
    };
    let shown = path.strip_prefix(repository.root()).unwrap_or(&path).display();
    let why = if repository.location().is_on_copy() { ", as the checkout cannot be written" } else { "" };
    match opened {
        Ok(Some(db)) => match lately::has_decisions(db) {
            Ok(_) => (Status::Ok, format!("readable ({shown}{why})")),
            Err(error) => (Status::Fail, format!("{shown}: {error}")),
        },
        Ok(None) => (Status::Warn, "not created yet; the first decision or change creates it".to_owned()),
        Err(error) => (Status::Fail, describe(error)),
    }
}

fn enforcement(in_force: &InForce) -> (Status, String) {
    let policy = &in_force.resolved.policy;
    let detail = format!("enforcement={}, mode={}", policy.enforcement.name(), policy.mode.name());
    match policy.enforcement {
        Enforcement::Enforce => (Status::Ok, detail),
        _ => (Status::Warn, detail + " - run `doberman enforcement enforce` to turn it back up"),
    }
}

fn policy_version(in_force: &mut InForce, sandbox: &mut Sandbox, repository: &Repository) -> CheckResult {
    in_force.record_version(sandbox, repository).map_err(|error| error.context("it could not be recorded"))?;
    let newest = catalogue::read(repository, catalogue::newest)?.flatten();
    let since = newest.map(|newest| format!(", in force since {}", newest.ts)).unwrap_or_default();
    Ok((Status::Ok, format!("{}...{since}", &in_force.resolved.version[..16])))
}

fn chain_ends(
    in_force: &InForce,
    sandbox: &mut Sandbox,
    repository: &Repository,
    store: Option<&Connection>,
) -> CheckResult {
    seals::catch_up(repository, sandbox, &in_force.anchor, store)?;
    let broken = |db: &Connection, chain: Chain| -> Result<_> {
        Ok(Tail::read(db, chain)?.first_break(db)?.map(|seq| format!("link {seq} of the {}", chain.name())))
    };
    let in_catalogue = catalogue::read(repository, |db| broken(db, Chain::Timeline))?.flatten();
    let find = |db: &Connection| Ok(broken(db, Chain::Ledger)?.or(broken(db, Chain::Decisions)?));
    // Catching up may have created the store.
    let in_store = store.map_or_else(|| Store::read(repository, find).map(Option::flatten), find)?;
    let command = "`doberman policy-versions --verify`";
    Ok(match in_catalogue.or(in_store) {
        Some(place) => (Status::Warn, format!("{place} records a break - run {command}")),
        None => (Status::Ok, format!("each chain goes on from its anchor; {command} checks every row")),
    })
}

fn baselines(
    store: Option<&Connection>,
    sandbox: &mut Sandbox,
    repository: &Repository,
    in_force: &InForce,
) -> CheckResult {
    let all = store
        .map(|db| memory::survey(db, sandbox, repository, &in_force.resolved.policy))
        .transpose()?
        .unwrap_or_default();
    let is_warm = all.iter().any(|(listed, reach)| *reach == Reach::Live && listed.total >= WARM_AT);
    // Another role's baseline is worth a word only while the live one is cold.
    let is_unused = |reach: Reach| reach == Reach::Orphaned || (reach == Reach::OtherRole && !is_warm);
    let Some((largest, reach)) =
        all.iter().filter(|(_, reach)| is_unused(*reach)).max_by_key(|(listed, _)| listed.total)
    else {
        return Ok((
            Status::Ok,
            if is_warm { "warm" } else { "cold - `doberman memory import` warms it from past sessions" }.to_owned(),
        ));
    };
    let why = match reach {
        Reach::OtherRole => "is for another role",
        _ => "was learned in another folder, or under a key that is now lost",
    };
    let (id, total) = (largest.entity.shown(), largest.total);
    Ok((
        Status::Warn,
        format!("live calls do not use {id} ({total} observations), which {why} - run `doberman memory adopt {id}`"),
    ))
}

fn factor(factor: Factor, command: &str) -> (Status, String) {
    if factor.is_enrolled() {
        (Status::Ok, "enrolled".to_owned())
    } else {
        (Status::Warn, format!("not set up - run `{command}`"))
    }
}

fn key() -> CheckResult {
    if Key::load()?.is_none() {
        return Ok((Status::Warn, "missing; the first decision or change creates it".to_owned()));
    }
    let path = Key::path()?;
    Ok(match os::is_shared(&fs::metadata(&path)?) {
        true => (Status::Warn, format!("{} is open to other users - run `chmod 600` on it", path.display())),
        false => (Status::Ok, "present, and private".to_owned()),
    })
}

fn plugins(policy: &Policy) -> CheckResult {
    let plugins = Plugins::load(policy);
    let faults: Vec<String> =
        plugins.faults().filter_map(|(plugin, fault)| Some(format!("{}: {}", plugin.name, fault?))).collect();
    Ok(match plugins.faults().count() {
        0 => (Status::Ok, "none enabled".to_owned()),
        count if faults.is_empty() => (Status::Ok, format!("{count} enabled and intact")),
        _ => (
            Status::Warn,
            format!("{} - every call asks until you run `doberman plugins add` again", faults.join("; ")),
        ),
    })
}
