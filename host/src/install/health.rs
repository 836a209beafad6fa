//! Whether the hooks are installed, intact and firing.

use jiff::Timestamp;
use serde_json::Value;

use super::entries::{self, Found};
use super::record::Record;
use super::{Site, is_excluded, program};
use crate::agents::Agent;
use crate::agents::json::Object;
use crate::doctor::{Check, CheckResult, Group, Status};
use crate::names::Named;
use crate::repository::Repository;
use crate::store::calls::Activity;

/// Claude Code's own time-out, after which it runs the call.
const DEFAULT_TIMEOUT_SECONDS: f64 = 600.0;

/// Every settings file of a repository, as read. One that cannot be read has no hooks.
pub struct Hooks<'a> {
    repository: &'a Repository,
    sites: Vec<(Site, Object)>,
}

impl<'a> Hooks<'a> {
    pub fn read(repository: &'a Repository) -> Self {
        let with_settings = |site: Site| {
            let settings = site.read().map(|(_, settings)| settings).unwrap_or_default();
            (site, settings)
        };
        Self { repository, sites: Site::all(repository).into_iter().map(with_settings).collect() }
    }

    /// Each file, and whether it has a hook of ours that decides calls.
    pub fn sites(&self) -> impl Iterator<Item = (&Site, bool)> {
        let is_installed =
            |site: &Site, settings| entries::find(settings).iter().any(|found| site.is_gating(found.event));
        self.sites.iter().map(move |(site, settings)| (site, is_installed(site, settings)))
    }

    /// Why calls here are not guarded, if they are not.
    pub fn unprotected(&self) -> Option<String> {
        let findings = [self.installed(), self.command(), self.switches().unwrap_or((Status::Ok, String::new()))];
        findings.into_iter().find(|(status, _)| *status == Status::Fail).map(|(_, detail)| detail)
    }

    pub fn checks(&self, fired: &[Activity]) -> Vec<Check> {
        let essential = |name, finding| Check::essential(name, Group::Hooks, finding);
        vec![
            essential("Host hooks", Ok(self.installed())),
            essential("Hook command", Ok(self.command())),
            essential("Hook integrity", self.switches().map_or_else(|| self.integrity(), Ok)),
            essential("Cursor hooks", Ok(self.cursor(fired))),
            essential("Hook timeout", Ok(self.timeout())),
            Check::new("Hook activity", Group::Hooks, Ok(self.activity(fired))),
        ]
    }

    pub fn codex(&self) -> Check {
        let finding = match (self.has(Agent::Codex), program::on_path("codex")) {
            (false, _) => (Status::Ok, "not in use"),
            (true, None) => (Status::Warn, "its hooks are installed, but `codex` is not on PATH"),
            (true, Some(_)) => (Status::Ok, "found; it runs a hook only once you have trusted it under /hooks"),
        };
        Check::new("Codex CLI", Group::Hooks, Ok((finding.0, finding.1.to_owned())))
    }

    fn has(&self, agent: Agent) -> bool {
        self.sites().any(|(site, is_installed)| is_installed && site.agent == agent)
    }

    fn found(&self) -> impl Iterator<Item = (&Site, Found<'_>)> {
        self.sites
            .iter()
            .flat_map(|(site, settings)| entries::find(settings).into_iter().map(move |found| (site, found)))
    }

    fn any_gating(&self, agent: Agent, is_faulty: impl Fn(&Value) -> bool) -> bool {
        self.found().any(|(site, found)| site.agent == agent && site.is_gating(found.event) && is_faulty(found.hook))
    }

    fn installed(&self) -> (Status, String) {
        let labels: Vec<String> =
            self.sites().filter(|&(_, is_installed)| is_installed).map(|(site, _)| site.label()).collect();
        match labels.as_slice() {
            [] => (Status::Fail, "no hooks are installed; run `doberman setup`".to_owned()),
            _ if is_excluded(self.repository.worktree()) => {
                (Status::Fail, "~/.doberman/excluded_projects.json exempts this project from hooks".to_owned())
            }
            _ => (Status::Ok, format!("installed: {}", labels.join(", "))),
        }
    }

    fn command(&self) -> (Status, String) {
        match self.found().find(|(_, found)| !program::exists(found.program())) {
            Some((_, found)) => (
                Status::Fail,
                format!("the hooks run `{}`, which is not found; run `doberman setup` again", found.program()),
            ),
            None if self.found().next().is_none() && !program::exists(program::BARE) => {
                (Status::Warn, "`doberman` is not on PATH".to_owned())
            }
            None => (Status::Ok, "found".to_owned()),
        }
    }

    /// An agent's own switch for all hooks, if it is off.
    fn switches(&self) -> Option<(Status, String)> {
        let is_off = |settings: &Object| {
            settings.get("disableAllHooks") == Some(&Value::Bool(true))
                || settings.get("hooksConfig").is_some_and(|hooks| hooks["enabled"] == false)
        };
        let (site, _) = self.sites.iter().find(|(site, settings)| is_off(settings) && self.has(site.agent))?;
        Some((Status::Fail, format!("{} turns all hooks off (disableAllHooks or hooksConfig)", site.path.display())))
    }

    fn integrity(&self) -> CheckResult {
        let record = Record::read()?;
        let mut worst = (Status::Warn, "there is no record of an install; run `doberman setup`".to_owned());
        let mut is_first = true;
        for (site, settings) in &self.sites {
            let Some(program) = record.program(&site.path) else {
                continue;
            };
            if std::mem::take(&mut is_first) {
                worst = (Status::Ok, "as installed".to_owned());
            }
            let found = entries::find(settings);
            for entry in
                entries::entries(site.agent, program).iter().filter(|entry| !found.iter().any(|found| found.is(entry)))
            {
                let detail = format!(
                    "the {} hook in {} was changed or removed; run `doberman setup` again",
                    entry.event,
                    site.path.display()
                );
                if entry.gates {
                    return Ok((Status::Fail, detail));
                }
                worst = (Status::Warn, detail);
            }
        }
        Ok(worst)
    }

    fn cursor(&self, fired: &[Activity]) -> (Status, String) {
        let (status, detail) = if !self.has(Agent::Cursor) {
            (Status::Ok, "not in use")
        } else if self.any_gating(Agent::Cursor, |hook| hook["failClosed"] != true) {
            (Status::Fail, "an entry lacks failClosed, so a failure would let the call run")
        } else if fired.iter().any(|fired| fired.channel == Agent::Cursor.name()) {
            (Status::Ok, "they fail closed, and have fired")
        } else {
            (Status::Warn, "installed, but no session has called them yet")
        };
        (status, detail.to_owned())
    }

    fn timeout(&self) -> (Status, String) {
        if self.any_gating(Agent::ClaudeCode, |hook| {
            hook["timeout"].as_f64().is_none_or(|seconds| seconds <= DEFAULT_TIMEOUT_SECONDS)
        }) {
            return (
                Status::Fail,
                "a Claude Code hook has no timeout above 600 s; run `doberman setup` again".to_owned(),
            );
        }
        (Status::Ok, "long enough".to_owned())
    }

    fn activity(&self, fired: &[Activity]) -> (Status, String) {
        let time = |seconds| Timestamp::from_second(seconds).unwrap_or_default().strftime("%F %T UTC").to_string();
        let (mut status, mut details) = (Status::Ok, Vec::new());
        for &agent in Agent::ALL {
            match fired.iter().find(|fired| fired.channel == agent.name()) {
                Some(fired) => {
                    let after = fired.after.map_or_else(|| "never".to_owned(), time);
                    details.push(format!(
                        "{} last fired before a call {}, after one {after}",
                        agent.title(),
                        time(fired.before)
                    ));
                }
                None if self.has(agent) => {
                    status = Status::Warn;
                    details.push(format!("{} has not fired here", agent.title()));
                }
                None => {}
            }
        }
        (status, if details.is_empty() { "no hook has fired here".to_owned() } else { details.join("; ") })
    }
}
