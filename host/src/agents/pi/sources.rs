//! Where pi takes extensions from.

use std::path::Path;

use super::Pi;
use crate::agents::Agent;
use crate::agents::settings::{Source, Start, Syntax};
use crate::agents::tool::texts;

const OURS: &str = "extensions/doberman.js";

pub fn at(start: &Start) -> Vec<Source> {
    let home = Pi.user_folder().unwrap_or_default();
    let distrust =
        (!is_trusted(&home, start.folder)).then(|| "this folder is not trusted: open pi here, and trust it".to_owned());
    vec![extension_in(&start.folder.join(".pi")).unless(distrust.as_ref()), extension_in(&home)]
}

/// The nearest decision holds.
fn is_trusted(home: &Path, folder: &Path) -> bool {
    let decisions = read(home, "trust.json").settings;
    let decided = folder.ancestors().find_map(|folder| decisions[folder.to_str()?].as_bool());
    decided.unwrap_or_else(|| read(home, "settings.json").settings["defaultProjectTrust"] == "always")
}

/// The settings beside it can leave it out by a pattern after `!`, and by its path put it back with `+` or out with `-`.
fn extension_in(folder: &Path) -> Source {
    let (path, settings) = (folder.join(OURS), read(folder, "settings.json"));
    let rules: Vec<String> = texts(settings.settings.get("extensions")).collect();
    let after = |sign| rules.iter().filter_map(move |rule| rule.strip_prefix::<char>(sign));
    let is_named = |sign| after(sign).any(|named| folder.join(named) == path);
    let spellings = [OURS, "doberman.js", path.to_str().unwrap_or_default()];
    let is_off = is_named('-')
        || (!is_named('+') && after('!').any(|pattern| spellings.iter().any(|name| may_match(pattern, name))));
    let switch = is_off.then(|| format!("`extensions` leaves it out in {}", settings.path.display()));
    Source::read(path, Pi.about().syntax).unless_off(switch.as_ref())
}

/// Goes by what stands before the first wildcard and after the last, so it errs towards a warning.
fn may_match(pattern: &str, name: &str) -> bool {
    let mut plain = pattern.trim_start_matches("**/").split(['*', '?', '[', ']', '{', '}']);
    match (plain.next().unwrap_or_default(), plain.next_back()) {
        (start, Some(end)) => name.starts_with(start) && name.ends_with(end),
        (whole, None) => name == whole,
    }
}

fn read(folder: &Path, name: &str) -> Source {
    Source::read(folder.join(name), Syntax::MarkedJson)
}
