//! From the paths, patterns and pathspecs of a call to searches of the disk.

use crate::model::files::paths::{GENERATED_FOLDERS, LEFTOVER_FOLDERS, OUTPUT_FOLDERS};
use crate::model::files::perils::{Selection, Source};
use crate::model::files::work::{Entry, Scope, Search};
use crate::model::files::worth::is_in_source;
use crate::model::files::{Kind, Site, absolute, fold};
use crate::model::value::HOLE;
use crate::text::{glob, starts_with_any};

/// How many entries a search looks at.
const MOST_LOOKS: u32 = 200_000;
/// How many folders one call may have listed.
const MOST_LISTINGS: u32 = 2000;

pub fn search(site: &Site, paths: Vec<String>, matching: Option<String>, scope: Scope) -> Search {
    // What is asked for by name is looked at, whatever is skipped on the way down.
    let first = paths.first().map(|path| fold(path)).unwrap_or_default();
    let inner = first.get(site.root.len()..).unwrap_or(&first);
    let is_named = |folder: &str| inner.split('/').any(|piece| piece == folder);
    let output = OUTPUT_FOLDERS.iter().filter(|_| !(is_in_source(inner) && inner.contains("src/build")));
    let skipped_if_ignored = output.chain(LEFTOVER_FOLDERS.iter().filter(|folder| !is_named(folder)));
    let names = |names: &mut dyn Iterator<Item = &&str>| names.map(|&name| name.to_owned()).collect();
    Search {
        matching,
        scope,
        skipped: names(&mut GENERATED_FOLDERS.iter()),
        skipped_if_ignored: names(&mut { skipped_if_ignored }),
        limit: MOST_LOOKS,
        paths,
    }
}

/// The top of the working tree around `folder`.
fn top<'f>(site: &Site, folder: &'f str) -> Option<&'f str> {
    let mut folders = [folder.len()].into_iter().chain(folder.rmatch_indices('/').map(|(end, _)| end));
    folders.find_map(|end| (site.kind(&format!("{}/.git", &folder[..end])) != Kind::Missing).then(|| &folder[..end]))
}

/// They may cover more than git takes, never less.
pub fn searches(site: &Site, Selection { folder, pathspecs, scope }: &Selection) -> Vec<Search> {
    if site.kind(folder) != Kind::Directory {
        return Vec::new();
    }
    let folder = site.resolve(folder, false, true);
    let is_exclusion = |spec: &&String| starts_with_any(spec, &[":!", ":^", ":(exclude"]);
    let (mut plain, mut searches) = (Vec::new(), Vec::new());
    for spec in pathspecs.iter().filter(|spec| !is_exclusion(spec)) {
        let path = match spec.strip_prefix(":/").or_else(|| spec.strip_prefix(":(top)")) {
            Some(rest) => absolute(top(site, &folder).unwrap_or(&folder), rest),
            None if spec.starts_with(':') || spec.contains(HOLE) => top(site, &folder).unwrap_or(&folder).to_owned(),
            None => absolute(&folder, spec),
        };
        if glob::has_wildcard(spec) && site.kind(&path) == Kind::Missing {
            let (start, glob) = split_at_wildcard(site, &path);
            searches.push(search(site, vec![start], Some(glob), *scope));
        } else if *scope == Scope::Everything || site.kind(&path) != Kind::Missing || pathspecs.len() == 1 {
            plain.push(site.resolve(&path, false, false));
        }
    }
    plain.extend(pathspecs.iter().all(|spec| is_exclusion(&spec)).then_some(folder));
    searches.extend((!plain.is_empty()).then(|| search(site, plain, None, *scope)));
    searches
}

/// The folder in which a search for `pattern` starts, and a glob that finds its matches at any depth.
pub fn split_at_wildcard(site: &Site, pattern: &str) -> (String, String) {
    let ends = pattern.rmatch_indices('/').map(|(end, _)| end);
    let is_plain = |&end: &usize| !glob::has_wildcard(&pattern[..end]) || site.kind(&pattern[..end]) == Kind::Directory;
    let (start, rest) = pattern.split_at({ ends }.find(is_plain).unwrap_or(0));
    (absolute("/", start), format!("*{}", rest.replace(HOLE, "*")))
}

/// Lists folders, up to a limit.
pub struct Lister<'a> {
    site: &'a Site<'a>,
    listings_left: u32,
    /// Nothing was left out so far.
    pub is_whole: bool,
}

impl<'a> Lister<'a> {
    pub fn new(site: &'a Site<'a>) -> Self {
        Self { site, listings_left: MOST_LISTINGS, is_whole: true }
    }

    fn list(&mut self, folder: &str, glob: &str) -> Vec<Entry> {
        self.is_whole &= self.listings_left > 0;
        let Some(left) = self.listings_left.checked_sub(1) else { return Vec::new() };
        self.listings_left = left;
        let listing = self.site.disk.work().and_then(|work| work.list_folder(&absolute("/", folder), glob));
        self.is_whole &= listing.as_ref().is_none_or(|listing| listing.is_whole);
        listing.map(|listing| listing.entries).unwrap_or_default()
    }

    /// What a shell would make of it. Text that is not known stands for any.
    pub fn expand(&mut self, Source { path, is_pattern }: &Source) -> Vec<String> {
        if !is_pattern && !path.contains(HOLE) {
            return vec![path.clone()];
        }
        let mut pieces = path.split('/');
        let mut found = Vec::from_iter(pieces.next().map(str::to_owned));
        for piece in pieces {
            let is_open = piece.contains(HOLE) || (*is_pattern && glob::has_wildcard(piece));
            let mut next = Vec::new();
            for folder in &found {
                // A pattern that matches nothing stands for itself, as the `[id]` of a route does.
                let literal = format!("{folder}/{piece}");
                if !is_open || self.site.kind(&literal) != Kind::Missing {
                    next.push(literal);
                } else {
                    let entries = self.list(folder, &piece.replace(HOLE, "*")).into_iter();
                    let shown = entries.filter(|entry| piece.starts_with('.') || !entry.name.starts_with('.'));
                    next.extend(shown.map(|entry| format!("{folder}/{}", entry.name)));
                }
            }
            found = next;
        }
        found
    }

    /// What below `onto` has a counterpart below `from` that differs, and what has none.
    pub fn compare(&mut self, from: &str, onto: &str, spared: &[String]) -> (Vec<String>, Vec<String>) {
        let (mut replaced, mut extra) = (Vec::new(), Vec::new());
        let mut pending = vec![(from.to_owned(), onto.to_owned())];
        while let Some((from, onto)) = pending.pop() {
            let mut theirs = self.list(&from, "*");
            theirs.sort_by(|a, b| a.name.cmp(&b.name));
            for entry in self.list(&onto, "*") {
                let path = format!("{onto}/{}", entry.name);
                let is_spared = |glob: &String| glob::matches(&format!("*/{}", glob.trim_matches('/')), &path);
                if GENERATED_FOLDERS.contains(entry.name.as_str())
                    || entry.name == ".git"
                    || spared.iter().any(is_spared)
                {
                    continue;
                }
                match theirs.binary_search_by(|other| other.name.cmp(&entry.name)).map(|place| &theirs[place]) {
                    Ok(other) if other.is_folder && entry.is_folder => {
                        pending.push((format!("{from}/{}", entry.name), path))
                    }
                    // An earlier run has copied it. Small files are kept anyway, since two may be written in one second.
                    Ok(other) if *other == entry && entry.bytes > 1 << 16 => {}
                    Ok(_) => replaced.push(path),
                    Err(_) => extra.push(path),
                }
            }
        }
        (replaced, extra)
    }
}
