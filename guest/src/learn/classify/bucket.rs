//! Path classes: `src/app.tsx` is learned as `src/*.tsx`.

use std::borrow::Cow;

use crate::model::action::Action;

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
    let (directory, name) = path.split_at(memchr::memrchr(b'/', path.as_bytes()).map_or(0, |slash| slash + 1));
    out.push_str(if directory.is_empty() && !root.is_empty() { "/" } else { directory });
    match name.bytes().rposition(|byte| byte == b'.') {
        Some(dot) if dot > 0 && dot + 1 < name.len() => {
            out.push('*');
            out.push_str(&name[dot..]);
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
    path.bytes().filter(|byte| matches!(byte, b'*' | b'[')).count() == 1
        && tidy(path).rsplit('/').next().is_some_and(is_class)
}

/// Whether `path` may lead out of the repository.
pub fn escapes(path: &str) -> bool {
    let bytes = path.as_bytes();
    match bytes {
        [b'/' | b'\\' | b'~', ..] => true,
        [drive, b':', b'/' | b'\\', ..] if drive.is_ascii_alphabetic() => true,
        _ => memchr::memchr_iter(b'.', bytes).any(|dot| {
            matches!(bytes[dot..], [_, b'.'] | [_, b'.', b'/' | b'\\', ..])
                && (dot == 0 || is_separator(bytes[dot - 1]))
        }),
    }
}

/// The pieces of `path` that are neither empty nor `.`, joined by `/`.
fn tidy(path: &str) -> Cow<'_, str> {
    // Without a branch per byte, since most paths are tidy already.
    let may_be_untidy = |before: u8, byte: u8| (byte == b'\\') | ((byte == b'/') & matches!(before, b'.' | b'/'));
    let (last, untidy) =
        path.bytes().fold((b'/', false), |(before, untidy), byte| (byte, untidy | may_be_untidy(before, byte)));
    if !untidy && !matches!(last, b'.' | b'/') {
        return path.into();
    }
    path.split(['/', '\\']).filter(|piece| !matches!(*piece, "" | ".")).collect::<Vec<_>>().join("/").into()
}

fn is_separator(byte: u8) -> bool {
    matches!(byte, b'/' | b'\\')
}
