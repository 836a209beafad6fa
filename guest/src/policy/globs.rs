//! The globs of a policy file, as they are hashed.

use super::{Concern, Warning, warning};
use crate::text::glob::EVERY_PATH;
use crate::text::starts_with_any;

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// It is matched exactly as it is written.
    Allow,
    /// It is also read as a line of `.gitignore`.
    Protect,
}

/// Globs are hashed as they are written, so one that was meant otherwise is pointed out rather than mended.
pub fn read(file: &str, written: Vec<&str>, purpose: Purpose, warnings: &mut Vec<Warning>) -> Vec<String> {
    let mut globs: Vec<String> = written.into_iter().map(|glob| glob.trim().to_lowercase()).collect();
    for flaw in globs.iter().filter_map(|glob| flaw(glob, purpose)) {
        let warning = warning(Concern::Ignored, format!("a glob in {file} matches no file, as it {flaw}"));
        if !warnings.contains(&warning) {
            warnings.push(warning);
        }
    }
    globs.retain(|glob| !glob.is_empty() && !is_catch_all(glob));
    globs
}

fn is_catch_all(glob: &str) -> bool {
    matches!(glob, "*" | EVERY_PATH | "**/*" | "/**")
}

fn flaw(glob: &str, purpose: Purpose) -> Option<&'static str> {
    Some(match glob {
        _ if is_catch_all(glob) => "would match all of them; name folders or endings",
        _ if glob.starts_with(['“', '”', '„', '‘', '’']) => "is in curly quotes; use straight ones",
        _ if glob.starts_with('!') => "starts with `!`; one glob cannot take back another",
        _ if starts_with_any(glob, "../ ~/") => "starts with `../` or `~/`; globs cover the repository's own files",
        _ if purpose == Purpose::Protect => return None,
        _ if glob.contains('\\') => "is allowed and holds a `\\`; separate folders with `/`",
        _ if starts_with_any(glob, "/ ./") => "is allowed and starts with `/` or `./`; write it as in `src/**`",
        _ if glob.ends_with('/') => "is allowed and ends in `/`; end it in `/**` to cover a folder",
        _ if glob.contains('{') && glob.contains(',') => "is allowed and holds `{a,b}`; list each choice",
        _ => return None,
    })
}
