//! Reading a glob as a line of `.gitignore`, with `{a,b}` as a shell has it.
//!
//! The matcher follows every reading at once, as a set of places in the path, so nothing backtracks.

use crate::text::glob;

/// Braces that nest deeper stand for themselves, which bounds the memory of a match.
const DEEPEST_BRACES: usize = 8;

/// A later case is the closer one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Match {
    None,
    /// The path is a folder that the glob spells out on its way to what it names.
    Above,
    /// The glob names the path, or a folder that it lies in.
    Within,
}

/// `path` is relative to the root.
pub fn find(glob: &str, path: &str) -> Match {
    let rooted = ["./", ".\\", "/"].iter().find_map(|start| glob.strip_prefix(start));
    let glob = rooted.unwrap_or(glob).trim_end_matches(['/', '\\']);
    // Most globs are ruled out by their first plain word.
    let plain = &glob[..glob.bytes().position(|byte| matches!(byte, b'[' | b'{' | b'\\')).unwrap_or(glob.len())];
    let word = plain.trim_start_matches(['*', '?', '/']).split(['*', '?', '/']).next().unwrap_or_default();
    if glob.is_empty() || path.is_empty() || !path.contains(word) {
        return Match::None;
    }
    let has_folder = glob.contains('/') || glob.match_indices('\\').any(|(at, _)| !is_escape(&glob[at + 1..]));
    let reading = Reading { path, is_anchored: rooted.is_some() || has_folder, has_braces: false, is_star_deep: false };
    // As in any other glob with a folder in it, `data/*.{sql,csv}` also covers the folders below `data`.
    let with_braces = Reading { has_braces: true, is_star_deep: has_folder && rooted.is_none(), ..reading };
    reading.find(glob).max(if glob.contains('{') { with_braces.find(glob) } else { Match::None })
}

/// Whether a `\` before `rest` makes a character plain. Any other separates folders, as on Windows.
fn is_escape(rest: &str) -> bool {
    rest.starts_with(['[', ']', '{', '}', '(', ')', '#', '!', ' '])
}

#[derive(Clone, Copy)]
struct Reading<'a> {
    path: &'a str,
    is_anchored: bool,
    has_braces: bool,
    is_star_deep: bool,
}

/// Offsets into the path, in rising order.
type Places = Vec<usize>;

impl Reading<'_> {
    fn find(self, mut glob: &str) -> Match {
        let mut places = if self.is_anchored { vec![0] } else { self.names_from(&[0]) };
        // For each open brace: where its choices start, and where those so far have ended.
        let mut braces: Vec<(Places, Places)> = Vec::new();
        let (mut found, mut is_spelt_out, mut starts_name) = (Match::None, self.is_anchored, true);
        while let Some(first) = glob.chars().next().filter(|_| !places.is_empty() || !braces.is_empty()) {
            let mut rest = &glob[first.len_utf8()..];
            let is_separator = first == '/' || (first == '\\' && !is_escape(rest));
            match (first, braces.last_mut()) {
                _ if is_separator => {
                    let is_at_end = places.last() == Some(&self.path.len());
                    match rest {
                        "**" if is_at_end => return Match::Within,
                        _ if is_at_end && is_spelt_out => found = Match::Above,
                        _ => {}
                    }
                    self.take(&mut places, |next| next == '/');
                }
                ('\\', _) => {
                    self.take(&mut places, |next| rest.starts_with(next));
                    rest = &rest[1..];
                }
                ('*', _) => {
                    let is_double = rest.starts_with('*');
                    (rest, is_spelt_out) = (rest.trim_start_matches('*'), false);
                    if let Some(after) = rest.strip_prefix(['/', '\\']).filter(|_| is_double && starts_name) {
                        (places, glob) = (self.names_from(&places), after);
                        continue;
                    }
                    places = self.stretch(&places, self.is_star_deep);
                }
                ('[', _) if let Some((class, after)) = glob::class(rest) => {
                    // Web frameworks name folders `[id]`.
                    let written = &glob[..glob.len() - after.len()];
                    let as_written = places.iter().filter(|&&place| self.path[place..].starts_with(written));
                    let as_written: Places = as_written.map(|place| place + written.len()).collect();
                    self.take(&mut places, |next| next != '/' && glob::in_class(class, next));
                    merge(&mut places, &as_written);
                    rest = after;
                }
                ('{', _) if self.has_braces => {
                    if braces.len() == DEEPEST_BRACES {
                        return Match::None;
                    }
                    braces.push((places.clone(), Vec::new()));
                }
                (',', Some((start, ends))) => {
                    merge(ends, &places);
                    places.clone_from(start);
                }
                ('}', Some((_, ends))) => {
                    merge(&mut places, ends);
                    braces.pop();
                }
                ('?', _) => self.take(&mut places, |next| next != '/'),
                _ => self.take(&mut places, |next| next == first),
            }
            starts_name = is_separator || (!braces.is_empty() && matches!(first, '{' | ','));
            glob = rest;
        }
        let ends_name = |&place: &usize| self.path.as_bytes().get(place).is_none_or(|&byte| byte == b'/');
        if braces.is_empty() && places.iter().any(ends_name) { Match::Within } else { found }
    }

    /// Steps over one character, where it `fits`.
    fn take(self, places: &mut Places, fits: impl Fn(char) -> bool) {
        places.retain_mut(|place| {
            let next = self.path[*place..].chars().next().filter(|&next| fits(next));
            next.inspect(|next| *place += next.len_utf8()).is_some()
        });
    }

    /// Steps over any characters, within a name unless it `is_deep`.
    fn stretch(self, places: &[usize], is_deep: bool) -> Places {
        let mut reached = Places::new();
        for &place in places {
            if reached.last().is_none_or(|&last| last < place) {
                let rest = &self.path[place..];
                let end = place + rest.find('/').filter(|_| !is_deep).unwrap_or(rest.len());
                reached.extend((place..=end).filter(|&offset| self.path.is_char_boundary(offset)));
            }
        }
        reached
    }

    /// Steps over any number of folders.
    fn names_from(self, places: &[usize]) -> Places {
        let below = |&first: &usize| self.path[first..].match_indices('/').map(move |(slash, _)| first + slash + 1);
        places.first().into_iter().flat_map(|first| std::iter::once(*first).chain(below(first))).collect()
    }
}

fn merge(places: &mut Places, more: &[usize]) {
    places.extend(more);
    places.sort();
    places.dedup();
}
