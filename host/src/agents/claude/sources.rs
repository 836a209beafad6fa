//! Where Claude Code takes hooks from.

use std::path::{Path, PathBuf};

use super::ClaudeCode;
use crate::agents::Agent;
use crate::agents::settings::{Scope, Source, Start, Syntax, managed_only, switch};

pub fn at(start: &Start) -> Vec<Source> {
    let folder = ClaudeCode.managed_folder().unwrap_or_default();
    // Both lists are in order of precedence.
    let mut managed = Source::read_each(&folder.join("managed-settings.d"), Syntax::MarkedJson);
    managed.reverse();
    managed.push(read(folder.join("managed-settings.json")));
    let top = if ClaudeCode.fallback(start.main) == Some(Scope::Local) { start.main } else { start.folder };
    let own = [
        (Scope::Local, start.folder),
        (Scope::Local, top),
        (Scope::Project, start.folder),
        (Scope::User, start.folder),
    ];
    let mut own: Vec<Source> =
        own.into_iter().filter_map(|(scope, folder)| ClaudeCode.settings_path(scope, folder)).map(read).collect();

    let all = || managed.iter().chain(&own);
    let all_off = switch(&managed, "/disableAllHooks", true);
    let own_off = switch(all(), "/disableAllHooks", true).or_else(|| managed_only(&managed, "/allowManagedHooksOnly"));
    let plugins = plugins(start, |name| {
        all().find_map(|source| source.get("/enabledPlugins")?.get(name)).is_some_and(|enabled| *enabled == true)
    });
    own.extend(plugins);
    let managed = managed.into_iter().map(|source| source.unless_off(all_off.as_ref()));
    managed.chain(own.into_iter().map(|source| source.unless_off(own_off.as_ref()))).collect()
}

fn plugins(start: &Start, is_enabled: impl Fn(&str) -> bool) -> Vec<Source> {
    let list = read(ClaudeCode.user_folder().unwrap_or_default().join("plugins/installed_plugins.json"));
    let mut sources = Vec::new();
    for (name, installs) in list.settings["plugins"].as_object().into_iter().flatten() {
        let disabled = (!is_enabled(name)).then(|| format!("its plugin {name} is not enabled"));
        for install in installs.as_array().into_iter().flatten() {
            let is_for_here = install["projectPath"].as_str().is_none_or(|project| start.folder == Path::new(project));
            if let Some(folder) = install["installPath"].as_str().filter(|_| is_for_here) {
                sources.push(read(Path::new(folder).join("hooks/hooks.json")).unless(disabled.as_ref()));
            }
        }
    }
    sources
}

fn read(path: PathBuf) -> Source {
    Source::read(path, Syntax::MarkedJson)
}
