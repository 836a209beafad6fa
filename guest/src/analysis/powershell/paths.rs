//! Windows' paths, and PowerShell's drives, in the one form by which paths are judged.

use crate::model::files::has_drive;
use crate::model::value::{HOLE, Value};
use crate::text::strip_prefix_folded;

/// What a path of PowerShell's lies in.
pub enum Drive {
    Files,
    /// With the name or pattern of a variable, in upper case.
    Environment(String),
    /// The registry or the store of certificates.
    Machine,
    /// The session's own functions, aliases and variables.
    Session,
}

pub fn drive(path: &Value) -> Drive {
    let Some((name, rest)) = path.text.split_once(':') else { return Drive::Files };
    match &*name.to_ascii_lowercase() {
        "env" => Drive::Environment(rest.trim_start_matches(['/', '\\']).to_ascii_uppercase()),
        "hklm" | "hkcu" | "hkcr" | "registry" | "cert" | "wsman" => Drive::Machine,
        "function" | "alias" | "variable" => Drive::Session,
        _ => Drive::Files,
    }
}

/// With forward slashes. Its wildcards count, since on Windows it is the command that expands them.
pub fn of(path: &Value) -> Value {
    let text = path.text.replace('\\', "/");
    let after = |text: &str, prefix: &str| {
        Some(text[text.len() - strip_prefix_folded(text.as_bytes(), prefix)?.len()..].to_owned())
    };
    let mut text = text.split_once("FileSystem::").map_or(&*text, |(_, path)| path).to_owned();
    for (prefix, place) in [("//?/unc/", "//"), ("//?/", ""), ("//./physicaldrive", "/dev/disk"), ("temp:", "/tmp/")] {
        text = after(&text, prefix).map_or(text, |rest| format!("{place}{rest}"));
    }
    // This machine's own drives, and those of WSL, as shares.
    let share = text.strip_prefix("//").and_then(|rest| rest.split_once('/'));
    if let Some((host, rest)) = share.map(|(host, rest)| (host.to_ascii_lowercase(), rest)) {
        let (name, rest) = rest.split_once('/').unwrap_or((rest, ""));
        match (&*host, name.as_bytes()) {
            ("localhost" | "127.0.0.1" | ".", [letter, b'$' | b':']) => {
                text = format!("{}:/{rest}", char::from(*letter))
            }
            ("wsl$" | "wsl.localhost", _) => text = format!("/{rest}"),
            _ => {}
        }
    }
    // A POSIX shell on the way may have eaten the backslash after the drive.
    if matches!(text.as_bytes(), [letter, b':', next, ..] if letter.is_ascii_alphabetic() && *next != b'/') {
        text.insert(2, '/');
    }
    if text.ends_with("*.*") {
        text.truncate(text.len() - 2);
    }
    Value { is_pattern: text.contains(['*', '?']), ..path.with(text) }
}

/// Like [`of`], where `~` is the home folder.
pub fn from_home(home: &str, path: &Value) -> Value {
    let rest = path.text.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with(['/', '\\']));
    of(&rest.map_or_else(|| path.clone(), |rest| path.with(format!("{home}{rest}"))))
}

pub fn inside(folder: &Value, name: &Value) -> Value {
    let folder = folder.with(folder.text.trim_end_matches(['/', '\\']));
    of(&Value::join([&folder, &name.with(name.text.trim_start_matches(['/', '\\']))], "/"))
}

/// The machine whose share holds `path`.
pub fn host(path: &Value) -> Option<Value> {
    Some(path.with(path.text.strip_prefix("//")?.split('/').next()?))
}

/// An argument of a program, whose backslashes become slashes if it is or ends in a path, and not in a pattern or code.
pub fn in_argument(home: &str, word: &Value) -> Value {
    let start = word
        .text
        .find(['=', '@'])
        .map_or(0, |mark| word.text.len() - word.text[mark..].trim_start_matches(['=', '@']).len());
    let start = if word.text[..start].contains([' ', '\\']) { 0 } else { start };
    let (before, text) = word.text.split_at(start);
    let is_anchored = has_drive(text)
        || [".\\", "..\\", "\\\\", "~\\", "~/", "/tmp", home]
            .iter()
            .any(|start| text.starts_with(start) && !start.is_empty());
    let is_plain = |it: char| it.is_alphanumeric() || it == HOLE || "\\/._-*".contains(it);
    if text != "~" && !is_anchored && !(text.contains('\\') && !text.starts_with('\\') && text.chars().all(is_plain)) {
        return word.clone();
    }
    let path = from_home(home, &word.with(text));
    path.with(format!("{before}{}", path.text))
}
