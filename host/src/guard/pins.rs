//! Noticing that an MCP server has changed a tool since it was first listed.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::Value;

use super::{Guard, usable};
use crate::base::error::UserError;
use crate::base::stamp::Stamp;
use crate::base::wit::policies::{Class, Step};
use crate::gate::{self, Prompt};
use crate::sandbox::Sandbox;
use crate::state::Repository;
use crate::state::ledger::{self, Attempt};
use crate::state::seals::Turn;
use crate::state::store::Store;
use crate::state::store::pins::{self, Pin};

/// The tools of one server.
pub(crate) struct Server {
    name: String,
    /// Those that differ in the listing under way. Naming one twice must not clear it.
    changed: HashSet<String>,
    /// A page of that listing could not be pinned, so any tool may have changed.
    has_gap: bool,
    /// Those that any listing has given a true `destructiveHint`. A later one cannot take it back.
    pub destructive: HashSet<String>,
}

impl Guard {
    /// A server is known by its command line, which may hold a secret, and never by what it calls itself.
    pub(crate) fn server(&self, command: &[OsString]) -> Server {
        let words: Vec<_> = command.iter().map(|word| word.to_string_lossy()).collect();
        let fingerprint = self.judge.key.fingerprint(format!("server|{}", words.join("\0")).as_bytes());
        let program = command.first().and_then(|program| Path::new(program).file_stem()).unwrap_or_default();
        let name = format!("{}-{}", program.to_string_lossy(), &fingerprint.as_str()["hmac:".len()..][..8]);
        Server { name, changed: HashSet::new(), has_gap: false, destructive: HashSet::new() }
    }

    /// Pins one page of a listing.
    pub(crate) fn pin(&mut self, server: &mut Server, tools: &[Value], is_first_page: bool) -> Result<()> {
        if is_first_page {
            server.changed.clear();
        }
        let hinted = tools.iter().filter(|tool| tool["annotations"]["destructiveHint"] == true);
        server.destructive.extend(hinted.filter_map(|tool| Some(tool["name"].as_str()?.to_owned())));
        let had_gap = std::mem::replace(&mut server.has_gap, true) && !is_first_page;
        self.reopen_if_replaced()?;
        let (sandbox, now) = (&mut self.judge.sandbox, Stamp::now());
        usable(&mut self.store)?.write(|db| {
            for (name, tool) in tools.iter().filter_map(|tool| Some((tool["name"].as_str()?, tool))) {
                let name = sandbox.stored_name(name)?;
                if !server.changed.contains(&name)
                    && pins::see(db, &server.name, &name, &sandbox.pin(&tool.to_string())?, now)?
                {
                    server.changed.insert(name);
                }
            }
            Ok(())
        })?;
        server.has_gap = had_gap;
        Ok(())
    }

    /// A pin that cannot be read counts as changed. A tool that was never listed has none.
    pub(crate) fn has_changed(&mut self, server: &Server, tool: &str) -> bool {
        let mut read = || -> Result<bool> {
            self.reopen_if_broken()?;
            // With no store, every call asks already, and for the true reason.
            let Ok(store) = &self.store else { return Ok(false) };
            Ok(server.has_gap
                || pins::has_changed(store.connection(), &server.name, &self.judge.sandbox.stored_name(tool)?)?)
        };
        read().unwrap_or(true)
    }
}

pub fn list(repository: &Repository) -> Result<Vec<Pin>> {
    Ok(Store::read(repository, pins::list)?.unwrap_or_default())
}

/// Accepts the definition that was listed last. `name` is a tool's, or `SERVER/NAME`.
pub fn approve(repository: &Repository, name: &str, prompt: &mut dyn Prompt) -> Result<Pin> {
    let full_name = |pin: &Pin| format!("{}/{}", pin.server, pin.tool);
    let mut changed = list(repository)?;
    changed.retain(|pin| pin.seen.is_some() && (pin.tool == name || full_name(pin) == name));
    let pin = <[Pin; 1]>::try_from(changed).map(|[pin]| pin).map_err(|found| {
        let message = match found.len() {
            0 => "no tool of that name has changed".to_owned(),
            servers => format!("{servers} servers have changed a tool of that name"),
        };
        UserError::new(message).hint("run `doberman tools list`, and give SERVER/NAME")
    })?;
    let method = gate::ask_factor("this tool", prompt).map_err(|denial| denial.into_error("tool approval"))?;
    ledger::append_after(&mut Turn::take(repository, &mut Sandbox::new(None)?)?, |db| {
        ensure!(pins::accept(db, &pin, Stamp::now())?, UserError::new("the tool changed again meanwhile; unchanged"));
        let (rule, after) = (format!("tool_pin:{}", full_name(&pin)), pin.seen.clone().unwrap_or_default());
        let steps = vec![Step { rule, before: pin.pinned.clone(), after }];
        Ok(Some(Attempt { steps, class: Class::Weaken, reason: "doberman tools approve".to_owned(), method }))
    })?;
    Ok(pin)
}
