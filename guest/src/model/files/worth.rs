//! What it would cost to lose a file that git does not hold. Every path here is folded.

use super::kinds::{self, extension};
use super::work::Status;
use super::{Site, Zone, name, passes_through, paths};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Worth {
    Nothing,
    /// Worth a copy where that is cheap, but no question.
    Little,
    Work,
}

/// The part of `path` by which it is judged. None where nothing lasts.
pub fn lasting_part<'p>(site: &Site, path: &'p str) -> Option<&'p str> {
    let inner = match site.zone(path) {
        Zone::Project(inner) | Zone::Home(inner) | Zone::System(inner) => inner,
        Zone::Elsewhere => path,
        Zone::Scratch(_) | Zone::Stream | Zone::Device | Zone::Unknown => return None,
    };
    // `~/bin` and `~/build` were made by a person.
    let is_in_home = matches!(site.zone(path), Zone::Home(_)) || !site.has_project();
    Some(inner.split_once('/').filter(|(top, _)| is_in_home && !top.starts_with('.')).map_or(inner, |(_, rest)| rest))
}

/// `inner` is a lasting part. With no status, this is the most that anything at or below it can be worth.
pub fn worth(inner: &str, status: Option<Status>) -> Worth {
    let (name, is_ignored) = (name(inner), status == Some(Status::Ignored));
    let ending = extension(name.trim_end_matches('*'));
    let is_in = |folders: &[&str]| passes_through(inner, folders);
    let is_generated = || inner.split('/').any(|piece| paths::GENERATED_FOLDERS.contains(piece));
    let is_edited = status == Some(Status::Modified);
    if !is_edited && (is_generated() || paths::GENERATED_EXTENSIONS.contains(&ending) || name == "thumbs.db") {
        Worth::Nothing
    } else if is_in_source(inner) && (!is_ignored || (inner.contains("src/build/") && is_compiled_source(name))) {
        Worth::Work
    } else if is_in(paths::OUTPUT_FOLDERS) && is_ignored {
        Worth::Nothing
    } else if is_edited && kinds::is_source(name) && !is_in(&["dist", "generated", "__generated__"]) {
        Worth::Work
    } else if is_in(paths::OUTPUT_FOLDERS)
        // An untracked script in `bin` is no program that was built.
        || (is_in(paths::LEFTOVER_FOLDERS) && (is_ignored || !is_in(&["bin", "cache", "gen"])))
        || (!is_edited && is_leftover(inner, name))
        || ending == "lock"
        || paths::LOCK_FILES.contains(&name)
        || (is_ignored && is_built(inner, name))
    {
        Worth::Little
    } else {
        Worth::Work
    }
}

/// Whether a folder that is named like build output lies among sources, as `src/build` does.
pub fn is_in_source(inner: &str) -> bool {
    let mut later = inner.split('/').skip_while(|piece| !paths::SOURCE_FOLDERS.contains(piece));
    later.any(|piece| paths::OUTPUT_FOLDERS.contains(&piece) || paths::LEFTOVER_FOLDERS.contains(&piece))
}

/// A pattern such as `build/` also hides source by accident. A build writes JavaScript and pages itself.
fn is_compiled_source(name: &str) -> bool {
    kinds::is_source(name)
        && !matches!(extension(name), "js" | "mjs" | "cjs" | "html" | "css")
        && !name.ends_with(".d.ts")
}

fn is_leftover(inner: &str, name: &str) -> bool {
    let says_so = |word: &str| matches!(word, "tmp" | "temp" | "scratch");
    (kinds::is_disposable(name) && name.contains(['.', '~']))
        || inner.split(['/', '.', '-', '_']).any(says_so)
        || inner.contains(".egg-info")
        || (kinds::is_agent_workspace(&format!("/{inner}")) && !inner.contains("worktrees"))
}

pub fn is_built_file(name: &str) -> bool {
    paths::BUILT_EXTENSIONS.contains(&extension(name))
}

/// For what git ignores.
fn is_built(inner: &str, name: &str) -> bool {
    let says_so = |word: &str| {
        matches!(word, "build" | "dist" | "generated" | "coverage" | "lcov" | "junit" | "min" | "bundle" | "artifacts")
            || word.ends_with("cache")
    };
    is_built_file(name)
        || inner.split(['/', '.', '-', '_']).any(says_so)
        || (matches!(inner.split('/').next(), Some("lib" | "es" | "esm" | "cjs" | "site" | "public" | "types"))
            && matches!(extension(name), "js" | "mjs" | "cjs" | "ts" | "html" | "css" | "xml"))
}
