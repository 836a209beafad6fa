//! Where Copilot CLI takes hooks from.

use std::env;

use serde_json::Value;

use super::Copilot;
use crate::agents::Agent;
use crate::agents::settings::{Source, Start, Syntax, switch};
use crate::os::resolve;

pub fn at(start: &Start) -> Vec<Source> {
    let (home, top) = (Copilot.user_folder().unwrap_or_default(), start.worktree);
    let user = ["settings.json", "config.json"].map(|name| Source::read(home.join(name), Syntax::CommentedJson));
    let mut trusted = user.iter().filter_map(|file| file.get("/trustedFolders")?.as_array()).flatten();
    let covers = |folder: &Value| {
        folder.as_str().and_then(|it| resolve(it.as_ref()).ok()).is_some_and(|it| start.folder.starts_with(it))
    };
    let is_trusted = env::var_os("COPILOT_ALLOW_ALL").is_some_and(|set| set == "true") || trusted.any(covers);
    let distrust = (!is_trusted).then(|| "this folder is not trusted: open Copilot CLI here, and trust it".to_owned());

    let project = [
        (".github/copilot/settings.local.json", Syntax::CommentedJson),
        (".github/copilot/settings.json", Syntax::CommentedJson),
        (".claude/settings.local.json", Syntax::Json),
        (".claude/settings.json", Syntax::Json),
    ];
    let project = project.into_iter().map(|(name, syntax)| Source::read(top.join(name), syntax));
    let project = project.chain(Source::read_each(&top.join(".github/hooks"), Syntax::Json));
    let mut own: Vec<Source> = project.map(|source| source.unless(distrust.as_ref())).chain(user).collect();
    let all_off = switch(&own, "/disableAllHooks", true);
    own.extend(Source::read_each(&home.join("hooks"), Syntax::Json));

    let managed = Copilot.managed_folder().unwrap_or_default();
    let own = own.into_iter().map(|source| source.unless_off(all_off.as_ref()));
    own.chain(Source::read_each(&managed.join("policy.d"), Syntax::Json).into_iter().map(Source::if_roots)).collect()
}
