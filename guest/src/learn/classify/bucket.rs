//! Path classes: `src/app.tsx` is learned as `src/*.tsx`.

use std::borrow::Cow;

use crate::model::action::Action;
use crate::model::files::is_tidy;
use crate::text::scan;

/// The class of a file's path. A path of no pieces has none.
pub fn bucket(path: &str) -> Option<String> {
    let mut bucket = String::new();
    write(&mut bucket, path);
    (!bucket.is_empty()).then_some(bucket)
}

/// Appends the class of `path` to `out`.
pub fn write(out: &mut String, path: &str) {
    let root = match crate::text::run(path.as_bytes(), is_separator) {
        0 => "",
        2 => "//",
        _ => "/",
    };
    if !root.is_empty() {
        out.push_str(root);
    }
    let path = tidy(path);
    let (directory, name) = path.split_at(scan::after_last(path.as_bytes(), |it| it.is(b'/')));
    out.push_str(if directory.is_empty() && !root.is_empty() { "/" } else { directory });
    match scan::after_last(name.as_bytes(), |it| it.is(b'.')) {
        extension if extension > 1 && extension < name.len() => {
            out.push('*');
            out.push_str(&name[extension - 1..]);
        }
        _ => out.push_str(name),
    }
}

/// In a trace, a class such as `src/*.tsx` or `*.md` stands for one file, so that
/// it teaches what a live call on such a file does.
pub fn stands_for_one_file(action: &Action) -> bool {
    action.arguments().is_none() && action.action_type.is_file() && action.target.is_some_and(is_path_class)
}

fn is_path_class(path: &str) -> bool {
    let is_class = |name: &str| name == "*" || (name.starts_with("*.") && name.len() > 2);
    scan::places(path.as_bytes(), |it| it.is(b'*') | it.is(b'[')).count() == 1
        && tidy(path).rsplit('/').next().is_some_and(is_class)
}

/// Whether `path` may lead out of the repository.
pub fn escapes(path: &str) -> bool {
    let bytes = path.as_bytes();
    match bytes {
        [b'/' | b'\\' | b'~', ..] => true,
        [drive, b':', b'/' | b'\\', ..] if drive.is_ascii_alphabetic() => true,
        _ => scan::places(bytes, |it| it.is(b'.')).any(|dot| {
            matches!(bytes[dot..], [_, b'.'] | [_, b'.', b'/' | b'\\', ..])
                && (dot == 0 || is_separator(bytes[dot - 1]))
        }),
    }
}

/// The pieces of `path` that are neither empty nor `.`, joined by `/`.
fn tidy(path: &str) -> Cow<'_, str> {
    if is_tidy(path) && !scan::has(path.as_bytes(), |it| it.is(b'\\')) {
        return path.into();
    }
    path.split(['/', '\\']).filter(|piece| !matches!(*piece, "" | ".")).collect::<Vec<_>>().join("/").into()
}

fn is_separator(byte: u8) -> bool {
    matches!(byte, b'/' | b'\\')
}
