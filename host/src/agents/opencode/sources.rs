//! Where OpenCode takes plugins from.

use std::env;

use super::OpenCode;
use crate::agents::Agent;
use crate::agents::settings::{Scope, Source, Start};

pub fn at(start: &Start) -> Vec<Source> {
    let switch = |name: &str| {
        let is_on = env::var(name).is_ok_and(|value| value == "1" || value.eq_ignore_ascii_case("true"));
        is_on.then(|| format!("{name} is set in your environment"))
    };
    let (all_off, project_off) = (switch("OPENCODE_PURE"), switch("OPENCODE_DISABLE_PROJECT_CONFIG"));
    let read = |scope, folder| Some(Source::read(OpenCode.settings_path(scope, folder)?, OpenCode.about().syntax));
    let folders = start.folder.ancestors().take_while(|folder| folder.starts_with(start.worktree));
    let project = folders.filter_map(|folder| Some(read(Scope::Project, folder)?.unless(project_off.as_ref())));
    project.chain(read(Scope::User, start.folder)).map(|source| source.unless(all_off.as_ref())).collect()
}
