//! Places beyond the root where the project's work is also done: its other checkouts, and scratch folders in the home.

use std::collections::BTreeMap;

use crate::model::effects::{Effects, Touch};
use crate::model::files::{Kind, Site, Zone, below, extent, fold, kinds, name};
use crate::model::value::HOLE;

/// No checkout lies deeper than this.
const DEEPEST_TOP: usize = 16;
/// Each file costs look-ups of the folders above it. A call with more is judged from the root alone.
const MOST_FILES: usize = 4096;

/// The files of a call, by the root from which each is judged. Scratch files are left out.
#[derive(Default)]
pub struct Grounds {
    pub here: Vec<Touch>,
    pub checkouts: BTreeMap<String, Vec<Touch>>,
}

impl Grounds {
    /// None if the call changes nothing outside, as is usual.
    pub fn of(effects: &Effects) -> Option<Self> {
        let site = effects.site;
        let is_outside = |touch: &Touch| {
            touch.access.changes()
                && matches!(site.zone(&touch.spellings[0]), Zone::Home(_) | Zone::Elsewhere | Zone::System(_))
        };
        (effects.files.len() <= MOST_FILES && effects.files.iter().any(is_outside)).then(|| {
            let mut grounds = Self::default();
            for touch in effects.files.iter().filter(|touch| !(is_outside(touch) && is_scratch(site, touch))) {
                let top = is_outside(touch).then(|| grounds.own_checkout(site, touch)).flatten();
                top.map_or(&mut grounds.here, |top| grounds.checkouts.entry(top.to_owned()).or_default())
                    .push(touch.clone());
            }
            grounds
        })
    }

    /// The top of the project's other checkout that holds a file. Removing all of one is no work inside it.
    fn own_checkout<'t>(&self, site: &Site, touch: &'t Touch) -> Option<&'t str> {
        let is_own = |top: &&str| {
            self.checkouts.contains_key(*top)
                || match site.kind(top) {
                    Kind::Missing => is_named_as_checkout(site, top),
                    _ => {
                        has_git(site, top)
                            && site.disk.work().and_then(|work| work.is_same_project(&site.root, top)) == Some(true)
                    }
                }
        };
        let top = folders_above(site, &touch.path).find(is_own)?;
        let inner = below(extent(&touch.path), top)?;
        (!inner.is_empty() && !inner.starts_with(HOLE)).then_some(top)
    }
}

/// People keep what they put into `~/scratch`, so only writing is free there.
fn is_scratch(site: &Site, touch: &Touch) -> bool {
    let folders: &[&str] =
        if touch.access.removes() { &["tmp", "temp", ".tmp"] } else { &["tmp", "temp", ".tmp", "scratch", ".scratch"] };
    let home = fold(&site.home);
    touch.spellings.iter().all(|path| {
        let inner = below(if touch.access.removes() { extent(path) } else { path }, &home).unwrap_or_default();
        match inner.split_once('/') {
            Some((top, _)) => folders.contains(&top),
            None => folders.contains(&inner) && !touch.access.removes(),
        }
    })
}

/// Where a folder is gone, as those of past sessions are, only its name tells.
fn is_named_as_checkout(site: &Site, top: &str) -> bool {
    let Some((parent, last)) = top.rsplit_once('/') else { return false };
    let is_sibling =
        top.strip_prefix(&site.root).is_some_and(|rest| rest.starts_with(['-', '_', '.']) && !rest.contains('/'));
    let holds_worktrees =
        |folder: &str| ["worktrees", "worktree", "-wt", ".wt"].iter().any(|end| folder.ends_with(end));
    let is_settings = parent.rsplit_once('/').is_some_and(|(above, _)| above.contains("/."));
    matches!(site.zone(&fold(top)), Zone::Home(_) | Zone::Elsewhere)
        && !is_settings
        && !holds_worktrees(last)
        && (is_sibling || holds_worktrees(parent) || (last == name(&site.root) && !parent.contains("/.")))
}

/// The piece of work that a file outside the root belongs to: a checkout, or else the file's own folder.
/// None for a file that lies in a home, a system folder or among settings.
pub fn workplace<'p>(site: &Site, path: &'p str) -> Option<&'p str> {
    const SOURCES: &[&str] =
        &["src", "lib", "cmd", "pkg", "internal", "crates", "packages", "apps", "docs", "test", "tests", "scripts"];
    let holds_sources = |top: &&str| {
        let next = below(path, top).and_then(|inner| inner.split_once('/'));
        // `~/work/src` holds projects, and is none.
        let is_deep = site.in_home(&fold(top)).is_none_or(|inner| inner.contains('/'));
        next.is_some_and(|(folder, _)| SOURCES.contains(&folder)) && is_deep && site.kind(top) == Kind::Missing
    };
    let parent = path.rsplit_once('/')?.0;
    let is_plain = || {
        let folded = fold(parent);
        !site.holds_root_or_home(&folded)
            && match site.zone(&folded) {
                Zone::Home(inner) => !inner.is_empty() && !inner.starts_with('.'),
                zone => zone == Zone::Elsewhere,
            }
    };
    let checkout = folders_above(site, path).filter(|top| has_git(site, top)).last();
    checkout.or_else(|| is_plain().then(|| folders_above(site, path).find(holds_sources).unwrap_or(parent)))
}

fn has_git(site: &Site, folder: &str) -> bool {
    site.kind(&format!("{folder}/.git")) != Kind::Missing
}

/// Those that could be the top of a checkout, the outermost first.
fn folders_above<'p>(site: &Site, path: &'p str) -> impl Iterator<Item = &'p str> {
    let folders = path.match_indices('/').skip(1).take(DEEPEST_TOP).map(|(end, _)| &path[..end]);
    folders.take_while(|folder| !folder.contains([HOLE, '*', '?'])).filter(|folder| {
        let folded = fold(folder);
        let is_general = |inner: &str| inner.is_empty() || (!inner.contains('/') && kinds::is_personal(inner));
        !site.holds_root_or_home(&folded) && !site.in_home(&folded).is_some_and(is_general)
    })
}
