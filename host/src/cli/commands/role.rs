use std::io::Write;

use anyhow::Result;

use crate::base::names::Named;
use crate::cli::ui::output;
use crate::cli::ui::settings::{Shown, change};
use crate::policy::change::ROLE_BACKUP;
use crate::policy::{self, Edit, Layer, Role};
use crate::state::{ROLE, Repository};

const GLOBS_LISTED: usize = 7;

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the built-in roles, and mark the active one
    List,
    /// Make a built-in role the active one; a wider role must pass the gate
    Set { name: String },
    /// Take role.yaml as it is, or its absence, through the gate, where that is wider than the role in force
    Accept,
    /// Use the built-in default role while no role.yaml is set
    EnableDefault,
    /// Stop using the default role, through the gate
    DisableDefault,
}

pub fn run(command: Command, repository: &Repository, out: &mut impl Write) -> Result<()> {
    let done = match command {
        Command::List => return list(repository, out),
        Command::Set { name } => return set(&name, repository, out),
        Command::Accept => match change(repository, Edit::AcceptRole, "doberman role accept CLI")? {
            true => "accepted; the role now matches its file",
            false => "nothing to accept",
        },
        Command::EnableDefault => {
            match change(repository, Edit::DefaultRole(true), "doberman role enable-default CLI")? {
                true => "the built-in default role is now enabled (used when no role.yaml is set)",
                false => "the default role is already enabled",
            }
        }
        Command::DisableDefault => {
            match change(repository, Edit::DefaultRole(false), "doberman role disable-default CLI")? {
                true => "the built-in default role is now disabled",
                false => "the default role is already disabled",
            }
        }
    };
    Ok(writeln!(out, "{done}")?)
}

fn set(name: &str, repository: &Repository, out: &mut impl Write) -> Result<()> {
    let (name, had_file) = (name.trim().to_lowercase(), repository.state_dir().join(ROLE).exists());
    let has_changed = change(repository, Edit::Role(name.clone()), "doberman role set CLI")?;
    if has_changed && had_file {
        output::tell("note", &format!("the previous file is now .doberman/{ROLE_BACKUP}"));
    }
    Ok(writeln!(out, "role {} {name}", if has_changed { "set to" } else { "already" })?)
}

fn list(repository: &Repository, out: &mut impl Write) -> Result<()> {
    let (policy, mut roles) = (Shown::load(repository)?.policy, policy::built_in_roles()?);
    let place_of = |(layer, role): (Layer, &Role)| {
        let role = Role { protected_branches: Vec::new(), ..role.clone() };
        roles.iter().position(|known| *known == role && layer == Layer::Repository).unwrap_or_else(|| {
            let source = if layer == Layer::Repository { ROLE } else { layer.name() };
            roles.push(Role { name: format!("{} ({source})", role.name), ..role });
            roles.len() - 1
        })
    };
    let active: Vec<usize> = policy.roles().map(place_of).collect();
    output::heading(out, "Doberman roles")?;
    for (index, role) in roles.iter().enumerate() {
        let (listed, rest) = role.allowed.split_at(role.allowed.len().min(GLOBS_LISTED));
        let more = if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
        let line =
            format!("{} {:10} {}{more}", if active.contains(&index) { '*' } else { ' ' }, role.name, listed.join(" "));
        writeln!(out, "{}", line.trim_end())?;
    }
    if active.is_empty() {
        writeln!(out, "(no role is active; choose one with `doberman role set NAME`)")?;
    }
    Ok(())
}
