//! The files through which agents run their hooks. Every path here is folded.

use std::cell::OnceCell;

use super::kinds::in_agent_folder;
use super::paths;
use super::{Kind, Place, Site, Zone, absolute, below, fold, name};
use crate::text::{glob, holds};

/// Copilot's, which lie among GitHub's other files.
const IN_GITHUB: [&str; 2] = ["hooks", "copilot"];

/// Below the folders of OpenCode and pi: where they load our script from.
const SCRIPT_FOLDERS: [&str; 3] = ["plugins", "extensions", "agent/extensions"];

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
    let found = known(site).iter().map(|setting| setting.nearness(site, path, is_pattern));
    found.fold(by_name(site, path), Nearness::max)
}

/// Whether a search below `folder` for the name `sought` would find a setting.
pub fn is_found(site: &Site, folder: &str, sought: &str) -> bool {
    let is_sought = |names: &[&str]| names.iter().any(|name| glob::matches(sought, name));
    let finds = |setting: &HookSetting| match site.kind(&setting.path) {
        Kind::Missing => false,
        Kind::File => glob::matches(sought, name(&setting.folded)),
        Kind::Directory => is_sought(&["doberman.json", "doberman.js"]) || glob::matches(sought, name(&setting.folded)),
    };
    (site.holds_root_or_home(folder)
        && is_sought(&["settings.json", "hooks.json", "doberman.js", "policies.yaml", "doberman.db"]))
        || known(site).iter().any(|setting| below(&setting.folded, folder).is_some() && finds(setting))
}

fn by_name(site: &Site, path: &str) -> Nearness {
    if let Zone::System(inner) = site.zone(path) {
        if paths::MANAGED.iter().any(|folder| below(inner, folder).is_some()) {
            return Nearness::Setting;
        } else if inner.contains('/') && paths::MANAGED.iter().any(|folder| below(folder, inner).is_some()) {
            return Nearness::Above;
        }
    }
    // The plugin's, in the folder that it is installed from and in an agent's copy.
    if path
        .strip_suffix("/hooks/hooks.json")
        .is_some_and(|folder| folder.rsplit('/').take(2).any(|it| it == "doberman"))
    {
        return Nearness::Setting;
    } else if !holds(path.as_bytes(), b"/.") {
        return Nearness::Apart;
    }
    let in_github = path.rsplit_once("/.github").and_then(|(_, rest)| below(rest, ""));
    let is_setting = |inner: &str| {
        matches!(inner, "settings.json" | "settings.local.json" | "hooks.json" | "config.toml" | "trustedfolders.json")
            || matches!(inner, "agent/settings.json" | "agent/trust.json")
            || matches!(inner, "plugins/installed_plugins.json" | "extensions/extension-enablement.json")
            || ["plugins/cache/doberman", "extensions/doberman"].iter().any(|folder| below(inner, folder).is_some())
            || inner.strip_suffix("/doberman.js").is_some_and(|folder| SCRIPT_FOLDERS.contains(&folder))
            || (below(inner, "plugins").is_some() && path.contains(".codex/"))
            || ((inner == "config.json" || below(inner, "hooks").is_some()) && path.contains("/.copilot/"))
    };
    match (in_agent_folder(path), in_github) {
        (Some(inner), _) if is_setting(inner) => Nearness::Setting,
        (Some(""), _) => Nearness::Folder,
        (Some("agent"), _) if path.ends_with("/.pi/agent") => Nearness::Above,
        (Some(inner), _)
            if SCRIPT_FOLDERS.contains(&inner) && (path.contains("/.pi/") || path.contains("opencode/")) =>
        {
            Nearness::Above
        }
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

/// The settings that cannot be known by their names. Finding them takes system calls for every agent, so it waits
/// until a call needs them.
pub(super) struct HookSettings {
    /// The moved ones, and then the usual ones.
    paths: Vec<String>,
    moved: usize,
    found: OnceCell<Vec<HookSetting>>,
}

/// A file or a folder that the host names.
struct HookSetting {
    path: String,
    folded: String,
}

impl HookSettings {
    pub fn new(place: &Place) -> Self {
        let paths = [&place.hook_settings[..], &place.usual_settings].concat();
        Self { paths, moved: place.hook_settings.len(), found: OnceCell::new() }
    }
}

fn known<'s>(site: &'s Site) -> &'s [HookSetting] {
    let HookSettings { paths, moved, found } = &site.hook_settings;
    found.get_or_init(|| {
        let linked = site.disk.behind_links(paths);
        let paths = paths[..*moved].iter().chain(&linked).map(|path| absolute("/", path));
        paths.map(|path| HookSetting { folded: fold(&path), path }).collect()
    })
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
    known(site).iter().any(|setting| setting.nearness(site, path, is_pattern) != Nearness::Apart)
}

/// Whether `path`, which is not folded, is a symlink by which an agent may reach a setting that the host names.
pub fn is_link_to_known(site: &Site, path: &str) -> bool {
    let target = (!known(site).is_empty()).then(|| site.resolve(path, false, true));
    let target = target.filter(|target| target != path).map(|target| fold(&target));
    target.is_some_and(|target| !site.holds_root_or_home(&target) && is_known(site, &target, false))
}
