//! Whether a session that starts here would be guarded, and whether the hooks are intact and firing.

use std::env;
use std::path::Path;

use anyhow::Result;
use jiff::Timestamp;

use super::{Check, CheckResult, Group, Status};
use crate::agents::install::file::{gates, main_worktree, reach};
use crate::agents::install::record::Record;
use crate::agents::install::{Reach, SettingsFile, detect, is_set_up, program};
use crate::agents::settings::{self, Found, SET_UP_SYSTEM, Scope, Source, Start};
use crate::agents::{self, Agent};
use crate::os::resolve;
use crate::state::Repository;
use crate::state::store::calls::Activity;

const SET_UP_AGAIN: &str = "run `doberman setup` again";
/// Claude Code's own time-out, after which it runs the call.
const DEFAULT_TIMEOUT_SECONDS: f64 = 600.0;

/// The agents' settings, as a session in the current folder of a repository would find them.
pub struct Hooks<'a> {
    repository: &'a Repository,
    files: Vec<(SettingsFile, Source)>,
    /// The agents that have hooks of ours somewhere.
    pub agents: Vec<Standing>,
}

pub struct Standing {
    pub agent: &'static dyn Agent,
    /// A file whose hooks would run, or why none would.
    pub guard: Result<Source, String>,
    /// Managed settings cover every agent, also one that this user does not have.
    is_in_use: bool,
}

impl<'a> Hooks<'a> {
    pub fn read(repository: &'a Repository) -> Self {
        let (worktree, current) = (repository.worktree(), env::current_dir().and_then(|folder| resolve(&folder)));
        let folder = current.as_deref().ok().filter(|folder| folder.starts_with(worktree)).unwrap_or(worktree);
        let start = Start { folder, worktree, main: main_worktree(repository) };
        let with_source = |file: SettingsFile| (file.clone(), file.read());
        let mut files: Vec<_> = SettingsFile::all(repository).into_iter().map(with_source).collect();
        files.retain(|(file, source)| file.scope != Scope::System || !settings::find(&source.settings).is_empty());
        let mut hooks = Self { repository, files, agents: Vec::new() };
        let present = detect(repository);
        hooks.agents = agents::ALL
            .into_iter()
            .filter_map(|agent| hooks.standing(agent, &start, present.contains(&agent)))
            .collect();
        hooks
    }

    /// Each file that we can put hooks in, and whether it has one that decides calls here.
    pub fn files(&self) -> impl Iterator<Item = (&SettingsFile, bool)> {
        self.files.iter().map(|(file, source)| (file, self.acts(file.agent, source)))
    }

    /// The managed settings and plugins that guard an agent.
    pub fn guards_elsewhere(&self) -> impl Iterator<Item = (&'static dyn Agent, &Path)> {
        let guards = self.agents.iter().filter_map(|it| Some((it.agent, it.guard.as_ref().ok()?.path.as_path())));
        guards.filter(|(_, guard)| self.files.iter().all(|(file, _)| file.path != *guard))
    }

    /// The agents that this user has, and that have no hooks.
    pub fn not_set_up(&self) -> Vec<&'static str> {
        detect(self.repository)
            .into_iter()
            .filter(|agent| !self.has(agent.about().name))
            .map(|agent| agent.about().title)
            .collect()
    }

    /// Why calls here are not guarded, if they are not.
    pub fn unprotected(&self) -> Option<String> {
        let obstacle = |Standing { agent, guard, .. }: &Standing| {
            Some(format!("{}: {}", agent.about().title, guard.as_ref().err()?))
        };
        let obstacles: Vec<String> = self.agents.iter().filter_map(obstacle).collect();
        match (self.agents.is_empty(), obstacles.is_empty()) {
            (true, _) => Some("no hooks are installed; run `doberman setup`".to_owned()),
            (_, is_guarded) => (!is_guarded).then(|| obstacles.join("; ")),
        }
    }

    pub fn checks(&self, fired: &[Activity]) -> Vec<Check> {
        let essential = |name, finding| Check::essential(name, Group::Hooks, finding);
        let mut checks = vec![
            essential("Host hooks", Ok(self.installed())),
            essential("Hook command", Ok(self.command())),
            essential("Hook integrity", self.integrity()),
            essential("Cursor hooks", Ok(self.cursor(fired))),
            essential("Hook timeout", Ok(self.timeout())),
            Check::new("Hook activity", Group::Hooks, Ok(self.activity(fired))),
        ];
        if self.files.iter().any(|(file, _)| file.scope == Scope::System) {
            let faults = self.managed_faults();
            let finding = match faults.is_empty() {
                true => (Status::Ok, "in force".to_owned()),
                false => (Status::Warn, faults.join("; ")),
            };
            checks.push(Check::new("Managed hooks", Group::Hooks, Ok(finding)));
        }
        checks
    }

    /// Why our managed hooks would not guard every user, even if this one has others that do.
    pub fn managed_faults(&self) -> Vec<String> {
        let top = self.repository.worktree();
        let start = Start { folder: top, worktree: top, main: main_worktree(self.repository) };
        let (mut faults, mut programs) = (Vec::new(), Vec::new());
        for (SettingsFile { agent, path, .. }, source) in self.files.iter().filter(|it| it.0.scope == Scope::System) {
            let loaded = agent.sources(&start).into_iter().find(|source| source.path == *path);
            let unloaded = || Some(format!("it does not load {}", path.display()));
            let fault = loaded.map_or_else(unloaded, |source| obstacle(*agent, &source));
            faults.extend(fault.map(|fault| format!("{}: {fault}", agent.about().title)));
            programs.extend(settings::find(&source.settings).first().map(|found| found.program().to_owned()));
        }
        programs.dedup();
        faults.extend(programs.iter().filter_map(|word| program::unfit_for_managed_hooks(word)));
        faults
    }

    pub fn codex(&self) -> Check {
        let finding = match (self.has("codex"), program::on_path("codex")) {
            (false, _) => (Status::Ok, "not in use"),
            (true, None) => (Status::Warn, "its hooks are installed, but `codex` is not on PATH"),
            (true, Some(_)) => (Status::Ok, "found"),
        };
        Check::new("Codex CLI", Group::Hooks, Ok((finding.0, finding.1.to_owned())))
    }

    fn standing(&self, agent: &'static dyn Agent, start: &Start, is_present: bool) -> Option<Standing> {
        // An agent may read the files of another, which says nothing of whether it is in use.
        let is_anothers =
            |source: &Source| self.files.iter().any(|(file, _)| file.agent != agent && file.path == source.path);
        let ours = agent.sources(start).into_iter().filter(|source| self.acts(agent, source));
        let judged = ours.map(|source| (obstacle(agent, &source), source));
        let mut judged: Vec<_> =
            judged.filter(|(obstacle, source)| !is_anothers(source) || (is_present && obstacle.is_none())).collect();
        judged.sort_by_key(|(obstacle, _)| obstacle.is_some());
        let scans = |(obstacle, source): &(Option<String>, Source)| {
            obstacle.is_none() && settings::find(&source.settings).iter().any(|found| is_after_call(found.event))
        };
        let scans_outputs = judged.iter().any(scans);
        let guard = match judged.into_iter().next() {
            Some((None, source)) if !scans_outputs => {
                Err(format!("{} has no hook after a call, to hide secrets; {SET_UP_AGAIN}", source.path.display()))
            }
            Some((obstacle, source)) => obstacle.map_or(Ok(source), Err),
            None => {
                let (file, _) = self.files().find(|(file, acts)| file.agent == agent && *acts)?;
                Err(format!(
                    "a session that starts in this folder does not load {}; {SET_UP_AGAIN}, or with --global",
                    file.path.display()
                ))
            }
        };
        let is_managed =
            guard.as_ref().ok().zip(agent.managed_folder()).is_some_and(|(it, folder)| it.path.starts_with(folder));
        let has_own = self.files().any(|(file, acts)| acts && file.agent == agent && file.scope != Scope::System);
        Some(Standing { agent, guard, is_in_use: is_present || has_own || !is_managed })
    }

    fn acts(&self, agent: &dyn Agent, source: &Source) -> bool {
        match reach(agent, &source.settings) {
            Reach::Fallback => is_set_up(agent, self.repository),
            reach => reach == Reach::Everywhere,
        }
    }

    fn has(&self, name: &str) -> bool {
        self.agents.iter().any(|standing| standing.is_in_use && standing.agent.about().name == name)
    }

    fn found(&self) -> impl Iterator<Item = (&SettingsFile, Found<'_>)> {
        self.files
            .iter()
            .flat_map(|(file, source)| settings::find(&source.settings).into_iter().map(move |found| (file, found)))
    }

    fn any_gating(&self, name: &str, is_faulty: impl Fn(&Found) -> bool) -> bool {
        self.found()
            .any(|(file, found)| file.agent.about().name == name && gates(file.agent, &found) && is_faulty(&found))
    }

    fn installed(&self) -> (Status, String) {
        if let Some(cause) = self.unprotected() {
            return (Status::Fail, cause);
        }
        let labels = self.files().filter(|&(_, acts)| acts).map(|(file, _)| file.label());
        let labels: Vec<String> =
            labels.chain(self.guards_elsewhere().map(|(_, path)| path.display().to_string())).collect();
        match self.not_set_up().as_slice() {
            [] => (Status::Ok, format!("installed: {}", labels.join(", "))),
            others => (Status::Warn, format!("installed: {}; not set up: {}", labels.join(", "), others.join(", "))),
        }
    }

    fn command(&self) -> (Status, String) {
        match self.found().find_map(|(_, found)| missing_program(&found)) {
            Some(cause) => (Status::Fail, cause),
            None if self.found().next().is_none() && !program::exists(program::BARE) => {
                (Status::Warn, "`doberman` is not on PATH".to_owned())
            }
            None => (Status::Ok, "found".to_owned()),
        }
    }

    /// What is amiss with the hooks that this user installed, even if calls are still decided.
    pub fn damage(&self) -> Option<String> {
        self.compare_with_record().ok()?.filter(|(status, _)| *status != Status::Ok).map(|(_, detail)| detail)
    }

    fn integrity(&self) -> CheckResult {
        let unrecorded = (Status::Warn, "there is no record of an install; run `doberman setup`".to_owned());
        Ok(self.compare_with_record()?.unwrap_or(unrecorded))
    }

    fn compare_with_record(&self) -> Result<Option<(Status, String)>> {
        let record = Record::read()?;
        let mut worst = None;
        for (file, source) in &self.files {
            let found = settings::find(&source.settings);
            let managed = found.first().filter(|_| file.scope == Scope::System).map(Found::program);
            let Some(program) = record.program(&file.path).or(managed) else {
                continue;
            };
            worst.get_or_insert((Status::Ok, "as installed".to_owned()));
            let mut lost = file.wanted(program, reach(file.agent, &source.settings));
            lost.retain(|wanted| !found.iter().any(|found| wanted.is(found)));
            let events: Vec<&str> = lost.iter().map(|wanted| wanted.entry.event).collect();
            let (events, path) = (events.join(", "), file.path.display());
            let remedy = if managed.is_some() { SET_UP_SYSTEM } else { SET_UP_AGAIN };
            let detail = format!("hooks in {path} are missing, changed or out of date ({events}); {remedy}");
            // An administrator may have written theirs by hand.
            if managed.is_none() && lost.iter().any(|wanted| wanted.entry.gates) {
                return Ok(Some((Status::Fail, detail)));
            } else if !lost.is_empty() {
                worst = Some((Status::Warn, detail));
            }
        }
        Ok(worst)
    }

    fn cursor(&self, fired: &[Activity]) -> (Status, String) {
        let (status, detail) = if !self.has("cursor") {
            (Status::Ok, "not in use")
        } else if self.any_gating("cursor", |found| found.hook["failClosed"] != true) {
            (Status::Fail, "an entry lacks failClosed, so a failure would let the call run")
        } else if fired.iter().any(|fired| fired.channel == "cursor") {
            (Status::Ok, "they fail closed, and have fired")
        } else {
            (Status::Warn, "installed, but no session has called them yet")
        };
        (status, detail.to_owned())
    }

    fn timeout(&self) -> (Status, String) {
        let is_short =
            |found: &Found| found.hook["timeout"].as_f64().is_none_or(|seconds| seconds <= DEFAULT_TIMEOUT_SECONDS);
        if self.any_gating("claude", is_short) {
            return (Status::Fail, format!("a Claude Code hook has no timeout above 600 s; {SET_UP_AGAIN}"));
        }
        (Status::Ok, "long enough".to_owned())
    }

    fn activity(&self, fired: &[Activity]) -> (Status, String) {
        let time = |seconds| Timestamp::from_second(seconds).unwrap_or_default().strftime("%F %T UTC").to_string();
        let (mut status, mut details) = (Status::Ok, Vec::new());
        for about in agents::ALL.map(Agent::about) {
            match fired.iter().find(|fired| fired.channel == about.name) {
                Some(fired) => {
                    let (before, after) = (time(fired.before), fired.after.map_or_else(|| "never".to_owned(), time));
                    details.push(format!("{} last fired before a call {before}, after one {after}", about.title));
                }
                None if self.has(about.name) => {
                    status = Status::Warn;
                    details.push(format!("{} has not fired here", about.title));
                }
                None => {}
            }
        }
        (status, if details.is_empty() { "no hook has fired here".to_owned() } else { details.join("; ") })
    }
}

/// Why a source's hooks would not decide every call.
fn obstacle(agent: &dyn Agent, source: &Source) -> Option<String> {
    let mut found = settings::find(&source.settings);
    found.retain(|found| gates(agent, found));
    let is_narrow = found.iter().all(|found| found.matcher.is_some_and(|matcher| !["", "*", ".*"].contains(&matcher)));
    let narrow =
        || is_narrow.then(|| format!("the hook in {} matches only some tools; {SET_UP_AGAIN}", source.path.display()));
    source.obstacle.clone().or_else(|| found.iter().find_map(missing_program)).or_else(narrow)
}

fn is_after_call(event: &str) -> bool {
    ["PostToolUse", "AfterTool", "tool.execute.after", "tool_result"]
        .iter()
        .any(|name| name.eq_ignore_ascii_case(event))
}

fn missing_program(found: &Found) -> Option<String> {
    let program = found.program();
    (!program::exists(program)).then(|| format!("the hooks run `{program}`, which is not found; {SET_UP_AGAIN}"))
}
