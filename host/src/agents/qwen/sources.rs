//! Where Qwen Code takes hooks from.

use std::path::PathBuf;

use super::Qwen;
use crate::agents::Agent;
use crate::agents::gemini::is_listed_as_trusted;
use crate::agents::settings::{Scope, Source, Start, Syntax, switch};
use crate::os::path_from_env;

pub fn at(start: &Start) -> Vec<Source> {
    let home = Qwen.user_folder().unwrap_or_default();
    let system = path_from_env("QWEN_CODE_SYSTEM_SETTINGS_PATH");
    let system = system.or_else(|| Qwen.settings_path(Scope::System, start.folder)).unwrap_or_default();
    let defaults = path_from_env("QWEN_CODE_SYSTEM_DEFAULTS_PATH");
    let defaults = read(defaults.unwrap_or_else(|| system.with_file_name("system-defaults.json")));
    let (system, user) = (read(system), read(home.join("settings.json")));
    let checks_trust = switch([&system, &user, &defaults], "/security/folderTrust/enabled", true).is_some();
    let distrust = (checks_trust && !is_listed_as_trusted(&home, start.folder))
        .then(|| "this folder is not trusted: open Qwen Code here, and trust it".to_owned());
    let project = read(start.folder.join(".qwen/settings.json")).unless(distrust.as_ref());

    // In order of precedence.
    let files = [system, project, user, defaults];
    let all_off = switch(&files, "/disableAllHooks", true);
    files.into_iter().map(|source| source.unless_off(all_off.as_ref())).collect()
}

fn read(path: PathBuf) -> Source {
    Source::read(path, Syntax::CommentedJson)
}
