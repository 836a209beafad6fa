//! What an allowance covers.

use super::{guard, policy, session};
use crate::analysis::program_name;
use crate::model::effects::{Effects, Send, Touch};
use crate::model::files::{Site, absolute, below, fold, has_drive};
use crate::model::value::HOLE;
use crate::text::glob;
pub use crate::types::imported::settings::{Access, Allowance, Layer};

/// Not if the rule protects Doberman, or says that a policy or a record cannot be read.
pub fn is_allowable(rule: &str) -> bool {
    let (_, id) = Layer::of_rule(rule);
    let faults = [&policy::TEAM_DAMAGED, &policy::ROLE_DAMAGED, &session::UNREADABLE];
    !matches!(id, "damaged" | "unreadable-state")
        && guard::FAMILY.rules.iter().chain(&faults).all(|known| known.id != id)
}

/// Whether the rule judges only what leaves the machine, in the light of the session.
pub fn is_about_sending(rule: &str) -> bool {
    matches!(rule, "lethal-trifecta" | "new-contact") || session::FAMILY.rules.iter().any(|known| known.id == rule)
}

/// Whether nothing is done but to change folders and to shorten output.
pub fn is_idle(effects: &Effects) -> bool {
    let Effects { files, sends, operations, opaque, commands, tool, .. } = effects;
    (files.is_empty() && sends.is_empty() && operations.is_empty() && opaque.is_empty() && tool.is_none())
        && commands.iter().all(|command| matches!(command.program.as_str(), "cd" | "head" | "tail"))
}

/// A quick test, which spares most calls a second analysis. The effects must have kept their runs.
pub fn may_cover(allowance: &Allowance, effects: &Effects, identity: &str) -> bool {
    let program = allowance.run.as_deref().and_then(|run| run.split_whitespace().next()).map(program_name);
    allowance.call.as_deref() == Some(identity)
        || program.is_some_and(|program| effects.commands.iter().any(|command| command.program == program))
        || effects.files.iter().any(|touch| covers_file(allowance, effects.site, touch))
        || effects.sends.iter().any(|send| covers_transfer(allowance, send))
}

pub fn access_of(touch: &Touch) -> Access {
    match touch.access {
        access if access.removes() => Access::Delete,
        access if access.changes() => Access::Write,
        _ => Access::Read,
    }
}

/// By where the path really leads, so that no symlink widens an allowance.
pub fn covers_file(allowance: &Allowance, site: &Site, touch: &Touch) -> bool {
    let (Some(written), path) = (&allowance.path, &touch.spellings[0]) else { return false };
    let (base, pattern) = match written.strip_prefix("~/") {
        Some(rest) => (&*site.home, rest.to_owned()),
        None if written.starts_with("..") => ("", absolute(&site.root, written)),
        None if written.starts_with('/') || has_drive(written) => ("", absolute("/", written)),
        None => (&*site.root, written.trim_start_matches("./").to_owned()),
    };
    let inner = if base.is_empty() { Some(&**path) } else { below(path, &fold(base)) };
    let (pattern, access) = (fold(&pattern), access_of(touch));
    let depth = |path: &str| path.matches('/').count();
    let fits = |inner: &str| {
        ((pattern.contains("**") || depth(&pattern) == depth(inner)) && glob::matches(&pattern, inner))
            // Whoever may fill a folder may make it.
            || (access != Access::Delete && pattern.strip_suffix("/**").is_some_and(|it| glob::matches_path(it, inner)))
    };
    allowance.access.is_none_or(|only| only == access)
        && !path.contains(HOLE)
        && inner.is_some_and(|inner| !inner.is_empty() && fits(inner))
}

pub fn covers_transfer(allowance: &Allowance, send: &Send) -> bool {
    let to = send.address.as_ref().filter(|to| !to.is_disguised);
    let is_named = |host: &str, name: &str| host.eq_ignore_ascii_case(name) || glob::matches(host, name);
    allowance.host.as_ref().zip(to).is_some_and(|(host, to)| is_named(host, to.identity()))
}
