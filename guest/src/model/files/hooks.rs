//! The files through which agents run their hooks. Every path here is folded.

use super::kinds::in_agent_folder;
use super::{Kind, Site, Zone, below, fold, name};
use crate::text::{glob, listed};

/// Below `/` or the drive: what an administrator forces on each agent, and on Doberman.
const MANAGED: [&str; 19] = [
    "etc/claude-code",
    "etc/codex",
    "etc/cursor",
    "etc/doberman",
    "etc/gemini-cli",
    "etc/github-copilot",
    "library/application support/claudecode",
    "library/application support/cursor",
    "library/application support/doberman",
    "library/application support/geminicli",
    "library/managed preferences/com.anthropic.claudecode.plist",
    "library/managed preferences/com.openai.codex.plist",
    "program files/claudecode",
    "program files/doberman",
    "programdata/claudecode",
    "programdata/cursor",
    "programdata/gemini-cli",
    "programdata/github/copilot",
    "programdata/openai/codex",
];
/// Copilot's, which lie among GitHub's other files.
const IN_GITHUB: [&str; 2] = ["hooks", "copilot"];

/// How a path stands to the settings of hooks. A later case is the closer one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Nearness {
    Apart,
    /// A folder with a setting somewhere below it.
    Above,
    /// A folder such as `.claude`, into which a copy would land on a setting.
    Folder,
    Setting,
}

/// By its name, or by where the host found the settings to be.
pub fn nearness(site: &Site, path: &str, is_pattern: bool) -> Nearness {
    let found = site.hook_settings.iter().map(|setting| setting.nearness(site, path, is_pattern));
    found.fold(by_name(site, path), Nearness::max)
}

/// Whether a search below `folder` for the name `sought` would find a setting.
pub fn is_found(site: &Site, folder: &str, sought: &str) -> bool {
    let is_sought = |names: &str| names.split(' ').any(|name| glob::matches(sought, name));
    let finds = |setting: &HookSetting| match site.kind(&setting.path) {
        Kind::Missing => false,
        Kind::File => glob::matches(sought, name(&setting.folded)),
        Kind::Directory => is_sought("doberman.json") || glob::matches(sought, name(&setting.folded)),
    };
    (site.holds_root_or_home(folder) && is_sought("settings.json hooks.json policies.yaml doberman.db"))
        || site.hook_settings.iter().any(|setting| below(&setting.folded, folder).is_some() && finds(setting))
}

fn by_name(site: &Site, path: &str) -> Nearness {
    if let Zone::System(inner) = site.zone(path) {
        if MANAGED.iter().any(|folder| below(inner, folder).is_some()) {
            return Nearness::Setting;
        } else if inner.contains('/') && MANAGED.iter().any(|folder| below(folder, inner).is_some()) {
            return Nearness::Above;
        }
    }
    if !path.contains("/.") {
        return Nearness::Apart;
    }
    let in_github = path.rsplit_once("/.github").and_then(|(_, rest)| below(rest, ""));
    let is_setting = |inner: &str| {
        listed("settings.json settings.local.json hooks.json config.toml trustedfolders.json", inner)
            || (below(inner, "plugins").is_some() && path.contains(".codex/"))
            || ((inner == "config.json" || below(inner, "hooks").is_some()) && path.contains("/.copilot/"))
    };
    match (in_agent_folder(path), in_github) {
        (Some(inner), _) if is_setting(inner) => Nearness::Setting,
        (Some(""), _) => Nearness::Folder,
        (_, Some("copilot/settings.json" | "copilot/settings.local.json")) => Nearness::Setting,
        (_, Some(inner)) if inner.starts_with("hooks/") && inner.ends_with(".json") => Nearness::Setting,
        (_, Some(inner)) if IN_GITHUB.contains(&inner) => Nearness::Folder,
        (_, Some("")) if site.zone(path) == Zone::Project(".github") => {
            let exists = |folder: &&str| site.kind(&format!("{}/.github/{folder}", site.root)) != Kind::Missing;
            if IN_GITHUB.iter().any(exists) { Nearness::Above } else { Nearness::Apart }
        }
        _ => Nearness::Apart,
    }
}

/// A file or a folder that the host names.
pub(super) struct HookSetting {
    pub path: String,
    pub folded: String,
}

impl HookSetting {
    fn nearness(&self, site: &Site, path: &str, is_pattern: bool) -> Nearness {
        let mut names = self.folded.split('/');
        let fits = |(piece, name): (&str, &str)| piece == name || (is_pattern && glob::matches_path(piece, name));
        if !path.split('/').zip(names.by_ref()).all(fits) {
            return Nearness::Apart;
        }
        let is_deeper = || path.matches('/').count() > self.folded.matches('/').count();
        match names.count() {
            0 if is_deeper() && site.kind(&self.path) == Kind::File => Nearness::Apart,
            0 => Nearness::Setting,
            levels_above => match site.kind(&self.path) {
                // A folder is not guarded for what it might hold one day.
                Kind::Missing => Nearness::Apart,
                Kind::File if levels_above == 1 => Nearness::Folder,
                _ => Nearness::Above,
            },
        }
    }
}

/// Whether `path` has to do with a setting that the host names.
pub fn is_known(site: &Site, path: &str, is_pattern: bool) -> bool {
    site.hook_settings.iter().any(|setting| setting.nearness(site, path, is_pattern) != Nearness::Apart)
}

/// Whether `path`, which is not folded, is a symlink by which an agent may reach a setting that the host names.
pub fn is_link_to_known(site: &Site, path: &str) -> bool {
    let target = (!site.hook_settings.is_empty()).then(|| site.resolve(path, false, true));
    let target = target.filter(|target| target != path).map(|target| fold(&target));
    target.is_some_and(|target| !site.holds_root_or_home(&target) && is_known(site, &target, false))
}
