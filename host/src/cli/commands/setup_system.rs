//! `setup --system`. It is run by root, from anywhere, and so sets no mode and leaves no state.

use std::io::Write;

use anyhow::{Result, ensure};

use super::{install_hooks, setup};
use crate::agents::settings::Scope;
use crate::agents::{self, Agent, install};
use crate::base::error::UserError;
use crate::cli::Context;
use crate::cli::ui::output;
use crate::cli::ui::prompt::Terminal;
use crate::gate::Prompt;
use crate::inspect::doctor::hooks::Hooks;

/// With no `hosts` it takes every agent, since a user can install one at any time.
pub fn run(hosts: &[&'static dyn Agent], asks: bool, dry_run: bool, context: &mut Context) -> Result<()> {
    let (repository, out) = (context.repository()?, &mut context.out);
    let mut agents = hosts.to_vec();
    if hosts.is_empty() {
        let others: Vec<&dyn Agent>;
        (agents, others) = agents::ALL.into_iter().partition(|agent| agent.settings_file(Scope::System).is_some());
        let others: Vec<&str> = others.iter().map(|agent| agent.about().title).collect();
        output::tell(
            "note",
            &format!("{} take no managed hooks; each user runs `doberman setup` for them", others.join(" and ")),
        );
    }
    if asks {
        let titles: Vec<&str> = agents.iter().map(|agent| agent.about().title).collect();
        let question = format!("Guard {} for every user of this machine?", titles.join(", "));
        ensure!(Terminal.confirm(&question), UserError::new("nothing was set up").hint("in a script, pass --yes"));
    }
    let mut set_up =
        |agent| install_hooks::apply(&install::installing(agent, Scope::System, &repository)?, dry_run, out);
    let failures: Vec<_> = agents.iter().filter_map(|&agent| set_up(agent).err()).collect();
    if !dry_run {
        let faults = Hooks::read(&repository).managed_faults();
        out.flush()?;
        output::warn(&faults);
        if failures.is_empty() && faults.is_empty() {
            writeln!(out, "New agent sessions are guarded, for every user and in every repository.")?;
        }
    }
    setup::failed(failures)
}
