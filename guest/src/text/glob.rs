//! Matching text against `*`, `?` and `[a-z]`.

use super::{pieces, scan};

/// No policy file can list it, so among the team's globs it stands for a file that is damaged.
pub const EVERY_PATH: &str = "**";

/// A `[` with no `]` within this many bytes stands for itself, which keeps matching cheap.
const LONGEST_CLASS: usize = 64;

pub fn has_wildcard(text: &str) -> bool {
    scan::has(text.as_bytes(), |it| it.is(b'*') | it.is(b'?') | it.is(b'['))
}

/// Whether `pattern` matches all of `text`. A `*` also matches `/`, as in a policy's globs.
pub fn matches(mut pattern: &str, mut text: &str) -> bool {
    // Only the latest star ever needs to take more.
    let mut retry: Option<(&str, &str)> = None;
    loop {
        if let Some(rest) = pattern.strip_prefix('*') {
            pattern = rest;
            retry = Some((pattern, text));
            continue;
        }
        let mut characters = text.chars();
        let Some(character) = characters.next() else {
            return pattern.is_empty();
        };
        if let Some(rest) = take(pattern, character) {
            (pattern, text) = (rest, characters.as_str());
        } else if let Some((after_star, taken)) = retry {
            let mut characters = taken.chars();
            characters.next();
            (pattern, text) = (after_star, characters.as_str());
            retry = Some((pattern, text));
        } else {
            return false;
        }
    }
}

/// As a shell matches a path: piece by piece, and a leading dot only by a dot.
pub fn matches_path(pattern: &str, path: &str) -> bool {
    let mut names = pieces(path);
    let fits = |piece: &str, name: &str| (piece.starts_with('.') || !name.starts_with('.')) && matches(piece, name);
    pieces(pattern).all(|piece| names.next().is_some_and(|name| fits(piece, name))) && names.next().is_none()
}

/// The rest of `pattern`, if its first element admits `character`.
fn take(pattern: &str, character: char) -> Option<&str> {
    let mut characters = pattern.chars();
    let first = characters.next()?;
    let rest = characters.as_str();
    if first == '['
        && let Some((class, after)) = class(rest)
    {
        return in_class(class, character).then_some(after);
    }
    (first == '?' || first == character).then_some(rest)
}

/// The members of the class that a `[` before `rest` opens, and what follows its `]`.
pub fn class(rest: &str) -> Option<(&str, &str)> {
    let length = rest.bytes().take(LONGEST_CLASS).skip(1).position(|byte| byte == b']')?;
    rest.split_at_checked(length + 1).map(|(class, after)| (class, &after[1..]))
}

pub fn in_class(class: &str, character: char) -> bool {
    let negated = class.strip_prefix(['!', '^']);
    let mut members = negated.unwrap_or(class).chars();
    let mut found = false;
    while let Some(low) = members.next() {
        let mut ahead = members.clone();
        let mut high = low;
        if let (Some('-'), Some(end)) = (ahead.next(), ahead.next()) {
            (high, members) = (end, ahead);
        }
        found |= (low..=high).contains(&character);
    }
    found != negated.is_some()
}
