//! Kinds of file, by name. Every path here is folded.

use super::hooks::{self, Nearness};
use super::{Site, Zone, below, name, passes_through, paths};
use crate::model::value::HOLE;
use crate::text::{contains_any, holds, pieces, scan, starts_with_any};

/// How surely reading a path yields credentials.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum PathSensitivity {
    None,
    /// A folder, such as a home, that holds stores among much else.
    Within,
    /// A file that may hold one, or says where they lead.
    Near,
    Store,
}

pub fn secrecy(site: &Site, path: &str) -> PathSensitivity {
    let zone = site.zone(path);
    let name = name(path);
    let is_store = has_secret_name(name)
        || passes_through(path, &[".ssh", ".gnupg"])
        || site.in_home(path).is_some_and(|inner| is_under(inner, &paths::HOME_STORES))
        || name == ".aws"
        || [
            "/.kube/config",
            "/.docker/config.json",
            "/containers/auth.json",
            "/gh/hosts.yml",
            "/login data",
            "/default/cookies",
        ]
        .iter()
        .any(|end| path.ends_with(end))
        || match zone {
            Zone::Project(inner) => {
                let folder = inner.rsplit_once('/').map_or("", |(folder, _)| folder);
                inner == "secrets"
                    || (passes_through(folder, &["secrets", ".secrets"])
                        && !is_source(name)
                        && !matches!(name, "*" | "..."))
                    || inner == "secrets/*"
            }
            Zone::System(inner) => {
                is_under(inner, &paths::SYSTEM_STORES)
                    // A service's home may lie anywhere.
                    || inner.find("/.").is_some_and(|end| is_under(&inner[end + 1..], &paths::HOME_STORES))
                    || (inner.starts_with("proc/") && matches!(name, "environ" | "mem"))
                    || (name.starts_with("ssh_host_") && name.ends_with("_key"))
            }
            _ => false,
        };
    let is_near = (holds(path.as_bytes(), b"/.ssh/") && matches!(name, "known_hosts" | "config" | "authorized_keys"))
        || path.ends_with("/.aws/config")
        || site.in_home(path) == Some(".claude.json")
        || extension(name) == "tfstate"
        || paths::HISTORIES.contains(&name)
        || (zone == Zone::Device
            && starts_with_any(name, &["sd", "nvme", "disk", "rdisk", "vd", "xvd", "mem", "kmem"]));
    if is_near {
        PathSensitivity::Near
    } else if is_store && !is_public(path) {
        PathSensitivity::Store
    } else if matches!(site.in_home(path), Some("" | ".config" | ".docker" | ".config/gh" | "library"))
        && (zone != Zone::Project("") || !site.has_project())
        || matches!(zone, Zone::System("" | "etc" | "home" | "users"))
    {
        PathSensitivity::Within
    } else {
        PathSensitivity::None
    }
}

fn has_secret_name(name: &str) -> bool {
    let name = name.trim_end_matches(['*', '~']);
    let name = [".bak", ".old", ".backup", ".orig"].iter().find_map(|end| name.strip_suffix(end)).unwrap_or(name);
    paths::STORES.contains(name)
        || paths::STORE_EXTENSIONS.contains(&extension(name))
        || (starts_with_any(name, &[".env.", ".env-", ".env_", "id_rsa", "id_ed25519", "id_ecdsa", "id_dsa"])
            && !is_source(name))
        || (name.starts_with("client_secret") && name.ends_with(".json"))
}

/// Templates, public halves and settings that lie among secrets.
fn is_public(path: &str) -> bool {
    let name = name(path);
    is_template(name)
        || extension(name) == "pub"
        || starts_with_any(path, &["/etc/ssl/certs/", "/usr/share/ca-certificates/"])
        || (name.starts_with("secrets.y") && passes_through(path, &["templates"]))
        || (extension(name) == "pem"
            && contains_any(name, &["cert", "chain", "public", "ca-bundle"])
            && !contains_any(name, &["key", "priv"]))
        || matches!(name, "ca.pem" | "public.key" | "pubkey.pem" | "public_key.pem" | ".gitkeep" | ".gitignore")
}

pub fn is_template(name: &str) -> bool {
    name.split(['.', '-', '_']).any(|piece| {
        matches!(piece, "example" | "sample" | "template" | "tmpl" | "tpl" | "dist" | "defaults" | "schema")
    })
}

pub fn extension(name: &str) -> &str {
    match scan::after_last(name.as_bytes(), |it| it.is(b'.')) {
        0 => "",
        start => &name[start..],
    }
}

pub fn is_source(name: &str) -> bool {
    paths::SOURCE_EXTENSIONS.contains(extension(name))
}

/// Doberman's state, keys and factors, which the agent may not even read.
pub fn is_guard_state(site: &Site, path: &str) -> bool {
    // A POSIX shell eats the backslash of `.doberman\x`, which a Windows one would keep.
    let by_name = || {
        pieces(path).any(|piece| piece.starts_with(".doberman"))
            || [".config/doberman", "appdata/local/doberman"]
                .iter()
                .any(|folder| site.in_home(path).is_some_and(|inner| below(inner, folder).is_some()))
            || contains_any(path, &["doberman/totp.secret", "doberman/password.hash"])
    };
    (holds(path.as_bytes(), b"doberman") && by_name())
        || (site.is_own(path) && !is_guard_program(path) && name(path) != "doberman.policy.yaml")
}

fn is_guard_program(path: &str) -> bool {
    matches!(name(path), "doberman" | "doberman.exe")
}

/// What the agent may read but not change: the hooks' entries, the team's policy and the executable.
pub fn is_guard_setting(site: &Site, path: &str) -> bool {
    name(path) == "doberman.policy.yaml"
        || site.is_own(path)
        || (is_guard_program(path)
            && path.rsplit('/').nth(1) == Some("bin")
            && !matches!(site.zone(path), Zone::Project(_)))
        || hooks::nearness(site, path, false) == Nearness::Setting
}

/// The part of `path` below the innermost folder of an agent.
pub fn in_agent_folder(path: &str) -> Option<&str> {
    if !pieces(path).any(|piece| piece.starts_with('.')) {
        return None;
    }
    let mut end = path.len();
    for piece in path.rsplit('/') {
        if (piece.starts_with('.') && paths::AGENT_FOLDERS.contains(&piece))
            || path[..end].ends_with("/.config/opencode")
        {
            return Some(path[end..].trim_start_matches('/'));
        }
        end = end.saturating_sub(piece.len() + 1);
    }
    None
}

/// Where an agent keeps its plans, its memory and its worktrees.
pub fn is_agent_workspace(path: &str) -> bool {
    in_agent_folder(path).is_some_and(|inner| {
        starts_with_any(inner, paths::AGENT_WORKSPACES)
            || matches!(inner, "plans" | "memory")
            || (inner.starts_with("projects/") && inner.split('/').nth(2) == Some("memory"))
    })
}

/// The part of `path` below a `.git` folder.
pub fn in_git_folder(path: &str) -> Option<&str> {
    path.split_once("/.git/").map(|(_, inner)| inner).or_else(|| path.ends_with("/.git").then_some(""))
}

/// Settings that make a tool run code: git's hooks and configuration, and an agent's servers and commands.
pub fn is_tool_setting(path: &str) -> bool {
    let is_git_setting = |inner| below(inner, "hooks").is_some() || matches!(name(inner), "config" | "config.worktree");
    matches!(
        name(path),
        ".mcp.json" | "mcp.json" | "mcp_config.json" | "claude_desktop_config.json" | ".claude.json" | ".gitconfig"
    ) || in_git_folder(path).is_some_and(is_git_setting)
        || (in_agent_folder(path).is_some() && !is_agent_workspace(path))
}

/// Files that run at every login or on a schedule, or that decide who may log in.
pub fn is_start_up(site: &Site, path: &str) -> bool {
    site.in_home(path).is_some_and(|inner| is_under(inner, &paths::START_UP))
}

/// `inner` lies below a home folder: in settings, or in a folder that every desktop makes for a person's own files.
pub fn is_personal(inner: &str) -> bool {
    let top = inner.split('/').next().unwrap_or_default();
    paths::PERSONAL_FOLDERS.contains(&top)
        || starts_with_any(top, &[".", "onedrive", "icloud"])
        || top == "google drive"
}

/// `inner` lies below the root.
pub fn is_sensitive(inner: &str) -> bool {
    let name = name(inner);
    is_under(inner, &paths::SENSITIVE_FOLDERS)
        || matches!(name, ".gitlab-ci.yml" | "jenkinsfile" | "azure-pipelines.yml" | "azure-pipelines.yaml")
        || name.starts_with("jenkinsfile.")
        || extension(name) == "tfstate"
}

pub fn is_migrations_folder(inner: &str) -> bool {
    let path = format!("/{inner}");
    ["/migrations", "/db/migrate", "/db/migration", "/alembic/versions"].iter().any(|folder| path.ends_with(folder))
}

pub fn is_verification_setting(name: &str) -> bool {
    matches!(name, "codeowners" | "ruff.toml" | ".ruff.toml" | "mypy.ini" | ".mypy.ini")
        || starts_with_any(name, &[".eslintrc", "eslint.config."])
}

pub fn is_test(inner: &str) -> bool {
    let name = name(inner);
    let (stem, ending) = name.rsplit_once('.').unwrap_or((name, ""));
    below(inner, "tests").is_some()
        || matches!(inner, "conftest.py" | "test" | "__tests__" | "spec")
        || (ending == "py" && (stem.starts_with("test_") || stem.ends_with("_test")))
        || (matches!(ending, "js" | "ts" | "jsx" | "tsx" | "mjs") && matches!(extension(stem), "test" | "spec"))
}

pub fn is_database(name: &str) -> bool {
    matches!(extension(name), "db" | "sqlite" | "sqlite3" | "duckdb" | "mdb" | "rdb")
}

/// Build output, caches and leftovers, which can be made again.
pub fn is_disposable(inner: &str) -> bool {
    let name = name(inner).trim_end_matches('*');
    pieces(inner).any(|piece| paths::DISPOSABLE_FOLDERS.contains(piece))
        || paths::DISPOSABLE_EXTENSIONS.contains(extension(name))
        || name.ends_with('~')
        || matches!(name, "bin" | "vendor" | "logs" | "thumbs.db")
}

pub fn is_system_folder(top: &str) -> bool {
    paths::SYSTEM_FOLDERS.contains(top) || top.starts_with("program files")
}

/// Files below `/` without which the machine does not start, or lets anyone in.
pub fn is_vital(inner: &str) -> bool {
    matches!(
        inner,
        "etc/passwd" | "etc/group" | "etc/sudoers" | "etc/fstab" | "etc/ld.so.preload" | "proc/sysrq-trigger"
    ) || starts_with_any(inner, paths::VITAL_PREFIXES)
}

/// `inner` lies below `/dev`.
pub fn is_stream(inner: &str) -> bool {
    matches!(inner, "null" | "zero" | "full" | "random" | "urandom" | "stdin" | "stdout" | "stderr" | "tty" | "ptmx")
        || starts_with_any(inner, &["fd/", "pts/"])
}

/// Whether a piece of a pattern picks out nothing in particular, as `*` and `.[!.]*` do.
pub fn matches_everything(piece: &str) -> bool {
    let mut in_class = false;
    piece.contains(['*', HOLE])
        && piece.chars().all(|character| {
            in_class |= character == '[';
            let is_open = in_class || matches!(character, '*' | '?' | '.' | HOLE);
            in_class &= character != ']';
            is_open
        })
}

/// Whether a relative path is listed in `tree`, or lies below one that is.
fn is_under(inner: &str, tree: &phf::Map<&str, bool>) -> bool {
    let ends = scan::places(inner.as_bytes(), |it| it.is(b'/')).chain([inner.len()]);
    ends.map_while(|end| tree.get(&inner[..end])).any(|&is_listed| is_listed)
}
