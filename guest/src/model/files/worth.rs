//! What it would cost to lose a file that git does not hold. Every path here is folded.

use super::kinds::{self, extension};
use super::work::Status;
use super::{Site, Zone, name};

/// Only tools write into these, so nobody looks inside.
pub const GENERATED: &[&str] = &[
    "node_modules",
    "bower_components",
    "__pycache__",
    ".cache",
    ".next",
    ".nuxt",
    ".svelte-kit",
    ".turbo",
    ".parcel-cache",
    ".vite",
    ".angular",
    ".expo",
    ".output",
    ".pytest_cache",
    ".mypy_cache",
    ".ruff_cache",
    ".tox",
    ".nox",
    ".venv",
    "venv",
    ".gradle",
    ".terraform",
    ".nyc_output",
    ".eggs",
    ".build",
    "deriveddata",
    ".gocache",
    ".dart_tool",
    "cmakefiles",
    "htmlcov",
    "storybook-static",
    "playwright-report",
    ".docusaurus",
    ".astro",
    ".hypothesis",
    ".zig-cache",
    ".stack-work",
    ".pnpm-store",
    ".doberman",
];
/// These hold build output if git ignores them, and sometimes source if it does not.
pub const OUTPUT: &[&str] = &["target", "build", "dist", "obj", "coverage", "_build", "_site", "pods", "test-results"];
/// These mostly hold what can be made again or is not wanted.
pub const LEFTOVERS: &[&str] = &[
    "out",
    "bin",
    "vendor",
    "tmp",
    "temp",
    ".tmp",
    "logs",
    "cache",
    "generated",
    "__generated__",
    "gen",
    ".ipynb_checkpoints",
];

const SOURCE_FOLDERS: &[&str] = &["src", "source", "lib", "pkg", "internal", "cmd", "scripts", "tools"];
const GENERATED_ENDINGS: &[&str] =
    &["pyc", "pyo", "py[co]", "py[cod]", "o", "class", "tsbuildinfo", "ds_store", "gcda", "gcno", "profraw", "pid"];
const BUILT_ENDINGS: &[&str] = &["exe", "dll", "so", "dylib", "wasm", "whl", "jar", "tgz", "vsix", "apk", "pdb", "aux"];
const LOCK_FILES: &[&str] = &["package-lock.json", "pnpm-lock.yaml", "bun.lockb", "go.sum"];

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
    let is_in = |folders: &[&str]| inner.split('/').any(|piece| folders.contains(&piece));
    let is_edited = status == Some(Status::Modified);
    if !is_edited && (is_in(GENERATED) || GENERATED_ENDINGS.contains(&ending) || name == "thumbs.db") {
        Worth::Nothing
    } else if is_in_source(inner) && (!is_ignored || (inner.contains("src/build/") && is_compiled_source(name))) {
        Worth::Work
    } else if is_in(OUTPUT) && is_ignored {
        Worth::Nothing
    } else if is_edited && kinds::is_source(name) && !is_in(&["dist", "generated", "__generated__"]) {
        Worth::Work
    } else if is_in(OUTPUT)
        // An untracked script in `bin` is no program that was built.
        || (is_in(LEFTOVERS) && (is_ignored || !is_in(&["bin", "cache", "gen"])))
        || (!is_edited && is_leftover(inner, name))
        || ending == "lock"
        || LOCK_FILES.contains(&name)
        || (is_ignored && is_built(inner, name))
    {
        Worth::Little
    } else {
        Worth::Work
    }
}

/// Whether a folder that is named like build output lies among sources, as `src/build` does.
pub fn is_in_source(inner: &str) -> bool {
    let mut later = inner.split('/').skip_while(|piece| !SOURCE_FOLDERS.contains(piece));
    later.any(|piece| OUTPUT.contains(&piece) || LEFTOVERS.contains(&piece))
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
    BUILT_ENDINGS.contains(&extension(name))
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
