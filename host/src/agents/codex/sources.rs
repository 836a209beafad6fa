//! Where Codex takes hooks from, and which of them the user has trusted.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::Codex;
use crate::agents::Agent;
use crate::agents::settings::{self, Found, Source, Start, Syntax, children, managed_only, switch};
use crate::os::resolve;

const DEFAULT_TIMEOUT_SECONDS: u64 = 600;
const UNTRUSTED: &str = "it skips a new or changed hook until you trust it: open Codex, run /hooks, and trust each";

pub fn at(start: &Start) -> Vec<Source> {
    let (home, managed) = (Codex.user_folder().unwrap_or_default(), Codex.managed_folder().unwrap_or_default());
    let (required, system) = (read_toml(managed.join("requirements.toml")), read_toml(managed.join("config.toml")));
    let user = read_toml(home.join("config.toml"));

    let distrust =
        (!is_trusted(&user, start)).then(|| "this project is not trusted: open Codex here, and trust it".to_owned());
    let layers = start.folder.ancestors().take_while(|folder| folder.starts_with(start.worktree));
    let layers: Vec<PathBuf> = layers.map(|folder| folder.join(".codex")).filter(|folder| folder.is_dir()).collect();
    let project: Vec<Source> =
        layers.iter().map(|it| read_toml(it.join("config.toml")).unless(distrust.as_ref())).collect();
    // A linked worktree that has such a folder takes the hooks from the main one's.
    let in_main = |layer: &PathBuf| start.main.join(layer.strip_prefix(start.worktree).unwrap_or(layer));
    let files = layers.iter().map(|layer| read_json(in_main(layer).join("hooks.json")).unless(distrust.as_ref()));

    let configs = || [&required].into_iter().chain(&project).chain([&user, &system]);
    let all_off =
        switch(configs(), "/features/hooks", false).or_else(|| switch(configs(), "/features/codex_hooks", false));
    let own_off = all_off.clone().or_else(|| managed_only([&required], "/allow_managed_hooks_only"));

    let (states, plugins) = (user.settings["hooks"]["state"].clone(), plugins(&home, &user));
    let by_path = |source: Source| (source.path.to_string_lossy().into_owned(), source);
    let own = files.chain([read_json(home.join("hooks.json")), user]).chain(project).map(by_path).chain(plugins);
    let own = own.map(|(key, source)| {
        let is_skipped = |found: &Found| found.event.ends_with("ToolUse") && !is_approved(&states, &key, found);
        let skipped = settings::find(&source.settings).iter().any(is_skipped).then(|| UNTRUSTED.to_owned());
        source.unless_off(own_off.as_ref()).unless(skipped.as_ref())
    });
    own.chain([required, system].map(|source| source.unless_off(all_off.as_ref()))).collect()
}

fn is_trusted(user: &Source, start: &Start) -> bool {
    let level = |folder: &Path| {
        let mut projects = user.settings["projects"].as_object()?.iter();
        projects.find(|(path, _)| resolve(path.as_ref()).is_ok_and(|path| path == folder)).map(|(_, project)| project)
    };
    [start.folder, start.worktree, start.main]
        .into_iter()
        .find_map(level)
        .is_some_and(|it| it["trust_level"] == "trusted")
}

/// Each with the name that trust knows it by.
fn plugins(home: &Path, user: &Source) -> Vec<(String, Source)> {
    let installed = |(id, plugin): (&String, &Value)| {
        let (name, marketplace) = id.split_once('@')?;
        let newest = children(&home.join("plugins/cache").join(marketplace).join(name)).pop()?;
        let disabled = (plugin["enabled"] == false).then(|| format!("its plugin {id} is not enabled"));
        Some((format!("{id}:hooks/hooks.json"), read_json(newest.join("hooks/hooks.json")).unless(disabled.as_ref())))
    };
    user.settings["plugins"].as_object().into_iter().flatten().filter_map(installed).collect()
}

/// Codex stores the hash of an entry with its defaults filled in, as sorted JSON.
fn is_approved(states: &Value, source: &str, found: &Found) -> bool {
    let event = if found.event == "PreToolUse" { "pre_tool_use" } else { "post_tool_use" };
    let mut hook = json!({ "async": false, "timeout": DEFAULT_TIMEOUT_SECONDS });
    found.hook.as_object().into_iter().flatten().for_each(|(key, value)| hook[key] = value.clone());
    let mut identity = json!({ "event_name": event, "hooks": [hook] });
    found.matcher.into_iter().for_each(|matcher| identity["matcher"] = matcher.into());
    identity.sort_all_objects();
    let hash = format!("sha256:{}", hex::encode(Sha256::digest(identity.to_string())));

    let (group, number) = found.position;
    let state = &states[format!("{source}:{event}:{group}:{}", number.unwrap_or_default())];
    state["enabled"] != false && state["trusted_hash"] == hash
}

fn read_json(path: PathBuf) -> Source {
    Source::read(path, Syntax::Json)
}

fn read_toml(path: PathBuf) -> Source {
    Source::read(path, Syntax::Toml)
}
