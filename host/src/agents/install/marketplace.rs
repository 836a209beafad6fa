//! Our hooks as a plugin, in a folder that an agent installs from. It is written where it will be used, since only
//! this executable knows its own path.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::edit::{self, Wanted};
use super::program::{self, BARE};
use crate::agents::{Agent, json};
use crate::base::call::Route;
use crate::os::whole_file::{Access, Draft};

/// The files by which an agent knows a plugin.
pub struct Packaging {
    /// Below the plugin's folder.
    pub manifest: &'static str,
    /// Beside that folder, where the agent installs from a marketplace.
    pub listing: Option<&'static str>,
    /// The agent's own commands that install from `FOLDER`.
    pub commands: &'static [&'static str],
}

/// Writes one agent's marketplace into `folder`.
pub fn write(agent: &dyn Agent, packaging: &Packaging, folder: &Path) -> Result<()> {
    let hooks = json::commented("{}\n", false)?;
    edit::set(&hooks, &Wanted::all(agent, &program::whole_path()?, Route::Plugin))?;
    let (description, owner) = (env!("CARGO_PKG_DESCRIPTION"), json!({ "name": "Doberman" }));
    let manifest =
        json!({ "name": BARE, "version": env!("CARGO_PKG_VERSION"), "description": description, "author": owner });
    let plugins = json!([{ "name": BARE, "source": format!("./{BARE}"), "description": description }]);
    let listing = json!({ "name": BARE, "owner": owner, "plugins": plugins });

    let (plugin, text) = (folder.join(BARE), |value: &Value| format!("{value:#}\n"));
    // The hooks come first, so that no half-written folder can be installed without them.
    let files =
        [(plugin.join("hooks/hooks.json"), hooks.to_string()), (plugin.join(packaging.manifest), text(&manifest))];
    for (path, text) in files.into_iter().chain(packaging.listing.map(|name| (folder.join(name), text(&listing)))) {
        let write = || {
            fs::create_dir_all(path.parent().unwrap_or(folder))?;
            Draft::holding(&path, Access::Usual, text.as_bytes())?.commit()
        };
        write().with_context(|| format!("could not write {}", path.display()))?;
    }
    Ok(())
}
