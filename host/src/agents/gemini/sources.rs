//! Where Gemini CLI takes hooks from.

use std::env;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::Gemini;
use crate::agents::Agent;
use crate::agents::settings::{self, Found, Source, Start, Syntax, children, switch};
use crate::os::{path_from_env, resolve};

pub fn at(start: &Start) -> Vec<Source> {
    let home = Gemini.user_folder().unwrap_or_default();
    let managed = Gemini.managed_folder().unwrap_or_default();
    let system = path_from_env("GEMINI_CLI_SYSTEM_SETTINGS_PATH").unwrap_or_else(|| managed.join("settings.json"));
    let defaults = read(system.with_file_name("system-defaults.json")).if_roots();
    let (system, user) = (read(system).if_roots(), read(home.join("settings.json")));
    let trusts_all = switch([&system, &user, &defaults], "/security/folderTrust/enabled", false).is_some();
    let distrust = (!trusts_all && !is_trusted(&home, start.folder))
        .then(|| "this folder is not trusted: open Gemini CLI here, and trust it".to_owned());
    let project = read(start.folder.join(".gemini/settings.json")).unless(distrust.as_ref());

    // In order of precedence.
    let files = [system, project, user, defaults];
    let all_off = switch(&files, "/hooksConfig/enabled", false);
    let disabled: Vec<(Value, String)> = files
        .iter()
        .flat_map(|file| {
            let names = file.get("/hooksConfig/disabled").and_then(Value::as_array).into_iter().flatten();
            names.map(|name| (name.clone(), format!("`hooksConfig.disabled` names it in {}", file.path.display())))
        })
        .collect();
    let unless_disabled = |source: Source| {
        let is_named = |found: &Found, name| found.hook.get("name").unwrap_or(&found.hook["command"]) == name;
        let found = settings::find(&source.settings);
        let named = disabled.iter().find(|(name, _)| found.iter().any(|found| is_named(found, name)));
        source.unless_off(all_off.as_ref()).unless_off(named.map(|(_, obstacle)| obstacle))
    };
    files.into_iter().chain(extensions(&home.join("extensions"), start.folder)).map(unless_disabled).collect()
}

fn is_trusted(home: &Path, folder: &Path) -> bool {
    match env::var("GEMINI_CLI_TRUST_WORKSPACE").as_deref() {
        Ok(forced @ ("true" | "false")) => forced == "true",
        _ => is_listed_as_trusted(home, folder),
    }
}

/// The longest rule that covers the folder decides.
pub fn is_listed_as_trusted(home: &Path, folder: &Path) -> bool {
    let rules = read(home.join("trustedFolders.json")).settings;
    let covers = |(path, level): &(&String, &Value)| {
        let top = Path::new(path).ancestors().nth(usize::from(*level == "TRUST_PARENT"));
        top.and_then(|top| resolve(top).ok()).is_some_and(|top| folder.starts_with(top))
    };
    let longest = rules.as_object().into_iter().flatten().filter(covers).max_by_key(|(path, _)| path.len());
    longest.is_some_and(|(_, level)| level != "DO_NOT_TRUST")
}

/// The last override that covers the folder says whether an extension is enabled.
fn extensions(installed: &Path, folder: &Path) -> Vec<Source> {
    let enablement = read(installed.join("extension-enablement.json")).settings;
    let covers = |rule: &&str| match rule.trim_start_matches('!').strip_suffix('*') {
        Some(top) => folder.starts_with(top),
        None => folder == Path::new(rule.trim_start_matches('!')),
    };
    let extension = |path: PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let overrides = enablement[&*name]["overrides"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let is_disabled = overrides.rev().find(covers).is_some_and(|rule| rule.starts_with('!'));
        let disabled = is_disabled.then(|| format!("its extension {name} is disabled here"));
        Source::read(path.join("hooks/hooks.json"), Syntax::Json).unless(disabled.as_ref())
    };
    children(installed).into_iter().map(extension).collect()
}

fn read(path: PathBuf) -> Source {
    Source::read(path, Syntax::CommentedJson)
}
