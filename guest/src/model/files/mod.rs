//! Where a path lies, and what kind of file it names.

pub mod hooks;
pub mod kinds;
pub(crate) mod paths;
pub mod perils;
mod spelling;
pub mod work;
pub mod worth;

use hooks::HookSettings;
pub use kinds::PathSensitivity;
use spelling::without_drive;
pub use spelling::{absolute, below, extent, fold, has_drive, is_dotenv_name, is_tidy, name, passes_through};

use crate::model::value::HOLE;
use crate::text::{glob, pieces};
pub use crate::types::exported::decisions::Place;
pub use crate::types::imported::paths::{Facts, Kind};

/// No file system takes a longer path.
const LONGEST_PATH: usize = 4096;

/// The file system, as far as the guest may know it.
pub trait Disk {
    fn look_up(&self, path: &str) -> Facts;

    /// The files at or below `path`, up to `limit`.
    fn count_files(&self, path: &str, limit: u32) -> u32;

    /// The real places of those `paths` that pass through a symlink.
    fn behind_links(&self, _paths: &[String]) -> Vec<String> {
        Vec::new()
    }

    /// None where nothing is known of what git holds.
    fn work(&self) -> Option<&dyn work::Work> {
        None
    }

    /// None where no script can be read.
    fn scripts(&self) -> Option<&dyn crate::model::script::ScriptFiles> {
        None
    }
}

/// The folders by which paths are judged.
pub struct Site<'a> {
    pub root: String,
    pub home: String,
    pub disk: &'a dyn Disk,
    folded_root: String,
    folded_home: String,
    scratch: Vec<String>,
    own: Vec<String>,
    hook_settings: HookSettings,
    /// Folded. It is known only where the root is no project.
    working_folder: Option<String>,
    surveys: work::Surveys,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Zone<'p> {
    /// With the path below the root, which is empty for the root itself.
    Project(&'p str),
    Scratch(&'p str),
    /// Anyone's home folder.
    Home(&'p str),
    /// A device that holds nothing, such as `/dev/null`.
    Stream,
    Device,
    /// With the path below `/` or the drive.
    System(&'p str),
    Elsewhere,
    /// The path starts with something that is not known.
    Unknown,
}

impl<'a> Site<'a> {
    pub fn new(place: &Place, disk: &'a dyn Disk) -> Self {
        let (root, home) = (absolute("/", &place.root), absolute("/", &place.home));
        let all_folded = |paths: &[String]| paths.iter().map(|path| fold(&absolute("/", path))).collect();
        let (scratch, own) = (all_folded(&place.temp), all_folded(&place.own));
        let (folded_root, folded_home) = (fold(&root), fold(&home));
        Self {
            folded_root,
            folded_home,
            root,
            home,
            disk,
            scratch,
            own,
            hook_settings: HookSettings::new(place),
            working_folder: None,
            surveys: work::Surveys::default(),
        }
    }

    /// For a call that starts in `cwd`.
    pub fn working_in(self, cwd: &str) -> Self {
        let resolved = || fold(&self.resolve(&absolute(&self.root, cwd), false, true));
        Self { working_folder: (!self.has_project()).then(resolved), ..self }
    }

    /// A root that is the home folder, or lies above it, holds a person's life and not one piece of work.
    pub fn has_project(&self) -> bool {
        below(&self.folded_home, &self.folded_root).is_none()
    }

    /// Whether `path` lies in the folder that stands in for a project, which no home or folder such as `Documents` does.
    pub fn is_in_working_folder(&self, path: &str) -> bool {
        let is_general = |inner: &str| inner.is_empty() || (!inner.contains('/') && kinds::is_personal(inner));
        let is_fit = |folder: &&str| !self.holds_root_or_home(folder) && !self.in_home(folder).is_some_and(is_general);
        let inner = self.working_folder.as_deref().filter(is_fit).and_then(|folder| below(path, folder));
        inner.is_some_and(|inner| !inner.is_empty())
    }

    /// Whether `path` lies in a home that is not the user's, below a root that holds several.
    pub fn is_in_other_home(&self, path: &str) -> bool {
        !self.has_project()
            && self.in_home(&self.folded_root).is_none()
            && self.in_home(path).is_some()
            && below(path, &self.folded_home).is_none()
    }

    /// `path` is folded, as in all that follows.
    pub fn zone<'p>(&self, path: &'p str) -> Zone<'p> {
        if path.starts_with(HOLE) {
            return Zone::Unknown;
        }
        if let Some(inner) = below(path, &self.folded_root).filter(|_| self.folded_root != "/") {
            return Zone::Project(inner);
        }
        let scratch = self.scratch.iter().map(String::as_str).chain(["/tmp", "/var/tmp", "/private/tmp", "/dev/shm"]);
        let scratch = scratch.filter_map(|folder| below(path, folder)).min_by_key(|inner| inner.len());
        // Either may lie inside the other, and then the inner one counts.
        match (self.in_home(path), scratch) {
            (Some(home), Some(inner)) if inner.len() < home.len() => return Zone::Scratch(inner),
            (Some(home), _) => return Zone::Home(home),
            (None, Some(inner)) => return Zone::Scratch(inner),
            (None, None) => {}
        }
        let inner = without_drive(path);
        let inner = inner.strip_prefix("private/").unwrap_or(inner);
        let (top, rest) = inner.split_once('/').unwrap_or((inner, ""));
        match top {
            "dev" if kinds::is_stream(rest) => Zone::Stream,
            "dev" if !rest.is_empty() => Zone::Device,
            "proc" if rest.starts_with("self/fd/") => Zone::Stream,
            _ if kinds::is_system_folder(top) || inner.is_empty() => Zone::System(inner),
            _ => Zone::Elsewhere,
        }
    }

    /// The part of `path` below a home folder.
    pub fn in_home<'p>(&self, path: &'p str) -> Option<&'p str> {
        below(path, &self.folded_home).filter(|_| self.folded_home != "/").or_else(|| {
            let path = without_drive(path);
            below(path, "root").or_else(|| {
                let homes = path.strip_prefix("home/").or_else(|| path.strip_prefix("users/"))?;
                Some(homes.get(pieces(homes).next()?.len() + 1..).unwrap_or_default())
            })
        })
    }

    /// Whether `path` is the root or the home folder, or lies above one.
    pub fn holds_root_or_home(&self, path: &str) -> bool {
        below(&self.folded_root, path).is_some() || below(&self.folded_home, path).is_some()
    }

    /// Whether `path` is one of Doberman's own files, or lies in one of its folders.
    pub fn is_own(&self, path: &str) -> bool {
        self.own.iter().any(|own| below(path, own).is_some())
    }

    pub fn holds_own(&self, path: &str) -> bool {
        self.own.iter().any(|own| below(own, path).is_some())
    }

    /// `path` with its symlinks followed, as far as it is known.
    pub fn resolve(&self, path: &str, is_pattern: bool, follows_last: bool) -> String {
        let is_open = |character| character == HOLE || (is_pattern && matches!(character, '*' | '?' | '['));
        let end = match path.find(is_open) {
            Some(open) => path[..open].rfind('/').unwrap_or(0),
            None if follows_last => path.len(),
            None => path.rfind('/').unwrap_or(0),
        };
        // These lead to the hook's own descriptors, not the command's.
        if end == 0 || path.len() > LONGEST_PATH || path.starts_with("/dev/") || path.starts_with("/proc/") {
            return path.to_owned();
        }
        absolute("/", &(self.disk.look_up(&path[..end]).resolved + &path[end..]))
    }

    pub fn kind(&self, path: &str) -> Kind {
        if path.contains(HOLE) || path.len() > LONGEST_PATH { Kind::Missing } else { self.disk.look_up(path).kind }
    }

    /// The well-known paths that the folded `pattern` may stand for.
    pub fn notable_matches(&self, pattern: &str) -> Vec<String> {
        let (folder, name) = pattern.rsplit_once('/').unwrap_or_default();
        let home =
            self.in_home(pattern).map_or("", |inner| pattern[..pattern.len() - inner.len()].trim_end_matches('/'));
        let home = if glob::has_wildcard(home) || home.is_empty() { &self.folded_home } else { home };
        // Any folder may hold these, so the pattern must spell the start of the name.
        let spelled = name.find(['*', '?', '[']).unwrap_or(name.len());
        let anywhere: &[&str] = match spelled {
            0 => &[],
            1 | 2 => &[".env", ".env.local"],
            _ => &[".env", ".env.local", "id_rsa", "id_ed25519", "doberman.policy.yaml"],
        };
        let lists = [(&*self.folded_root, paths::NOTABLE_IN_ROOT), (home, paths::NOTABLE_IN_HOME), (folder, anywhere)];
        let mut found: Vec<String> = Vec::new();
        let depth_of = |path| pieces(path).count();
        let depth = depth_of(pattern);
        for (base, names) in lists {
            let wanted = depth.checked_sub(depth_of(base));
            let names = names.iter().filter(|name| Some(depth_of(name)) == wanted);
            found.extend(names.map(|name| [base, "/", name].concat()));
        }
        found.extend(
            paths::NOTABLE_ELSEWHERE.iter().copied().chain([&*self.folded_root, &self.folded_home]).map(str::to_owned),
        );
        found.retain(|path| {
            glob::matches_path(pattern, path)
                || (path.starts_with(folder) && path != pattern && {
                    path.rsplit_once('/')
                        .is_some_and(|(parent, last)| parent == folder && glob::matches_path(name, last))
                })
        });
        found
    }
}
