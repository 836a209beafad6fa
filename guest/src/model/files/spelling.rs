//! Paths as text. Nothing here looks at a disk.

use std::borrow::Cow;

use super::kinds;
use crate::model::value::HOLE;
use crate::text::{pieces, scan};

/// `path` from `folder`, with forward slashes and without `.` and `..`.
pub fn absolute(folder: &str, path: &str) -> String {
    let is_windows = has_drive(path) || has_drive(folder) || path.starts_with("\\\\") || path.starts_with(".\\");
    let path: Cow<str> =
        if is_windows { path.trim_start_matches("\\\\?\\").replace('\\', "/").into() } else { path.into() };
    // These links lead back to places that have names of their own.
    let path = match path.strip_prefix("/proc/").and_then(|rest| rest.split_once('/')) {
        Some((_, rest)) if rest == "root" || rest.starts_with("root/") => format!("/{}", &rest[4..]).into(),
        Some((_, rest)) if rest == "cwd" || rest.starts_with("cwd/") => format!(".{}", &rest[3..]).into(),
        _ => path,
    };
    let folder = if path.starts_with(['/', HOLE]) || has_drive(&path) { "" } else { folder };
    let mut joined = String::with_capacity(folder.len() + path.len() + 1);
    let start = if folder.is_empty() { &path } else { folder };
    let is_rooted = !start.starts_with(HOLE) && !has_drive(start);
    let mut add = |piece: &str| match piece {
        "" | "." => {}
        ".." => joined.truncate(joined.rfind('/').unwrap_or(joined.len())),
        _ if joined.is_empty() && !is_rooted => joined.push_str(piece),
        _ => {
            joined.push('/');
            joined.push_str(piece);
        }
    };
    for part in [folder, &path] {
        match part.strip_prefix('/').unwrap_or(part) {
            tidy if is_tidy(tidy) => add(tidy),
            _ => pieces(part).for_each(&mut add),
        }
    }
    if joined.is_empty() { "/".to_owned() } else { joined }
}

/// Whether no piece of a relative `path` is empty or ends in a dot. Most paths are so, and can be taken whole.
pub fn is_tidy(path: &str) -> bool {
    !has_piece_ending(path, |last| matches!(last, b'/' | b'.'))
}

/// An empty piece ends in the slash before it.
#[inline(always)]
fn has_piece_ending(path: &str, is_sought: impl Fn(u8) -> bool) -> bool {
    let bytes = path.as_bytes();
    let ends_so = |end: usize| is_sought(*bytes.get(end.wrapping_sub(1)).unwrap_or(&b'/'));
    scan::places(bytes, |it| it.is(b'/')).fold(ends_so(bytes.len()), |found, end| found | ends_so(end))
}

/// The spelling in which paths are compared: some file systems ignore case, and trailing dots and spaces.
pub fn fold(path: &str) -> String {
    fn trimmed(piece: &str) -> &str {
        let trimmed = piece.trim_end_matches("::$DATA").trim_end_matches(['.', ' ']);
        if trimmed.is_empty() { piece } else { trimmed }
    }
    if has_piece_ending(path, |last| matches!(last, b'.' | b' ' | b'A')) {
        pieces(path).map(trimmed).collect::<Vec<_>>().join("/").to_lowercase()
    } else {
        path.to_lowercase()
    }
}

/// The rest of `path`, if it is `folder` or lies below it.
pub fn below<'p>(path: &'p str, folder: &str) -> Option<&'p str> {
    let rest = path.strip_prefix(folder.trim_end_matches('/'))?;
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

pub fn name(path: &str) -> &str {
    let path = path.trim_end_matches('/');
    &path[scan::after_last(path.as_bytes(), |it| it.is(b'/') | it.is(b'\\'))..]
}

/// Whether `path` names a file of variables, such as `.env` or `.env.local`.
pub fn is_dotenv_name(path: &str) -> bool {
    name(path).ends_with(".env") || name(path).starts_with(".env.")
}

pub fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':'] | [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic())
}

/// Windows drives also appear as `/c`, `/mnt/c` and `/cygdrive/c`.
pub fn without_drive(path: &str) -> &str {
    let mounted = ["/c", "/mnt/c", "/cygdrive/c"].into_iter().find_map(|drive| below(path, drive));
    mounted.unwrap_or_else(|| path[if has_drive(path) { 2 } else { 0 }..].trim_start_matches('/'))
}

/// Whether one of the pieces of `path` is among `names`.
#[inline]
pub fn passes_through(path: &str, names: &[&str]) -> bool {
    pieces(path).any(|piece| names.contains(&piece))
}

/// The folder, where a pattern takes all that it holds, or else the path itself.
pub fn extent(mut path: &str) -> &str {
    while let Some((folder, last)) = path.rsplit_once('/')
        && kinds::matches_everything(last)
    {
        path = folder;
    }
    if path.is_empty() { "/" } else { path }
}
