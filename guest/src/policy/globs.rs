//! The globs of a policy file, as they are hashed.

use super::yaml::{Fault, Node};
use super::{Concern, Warning, warning};
use crate::knowledge::Table;
use crate::text::glob::EVERY_PATH;
use crate::text::starts_with_any;

const UNTABLED: [&str; 10] = ["git", "rm", "sudo", "curl", "wget", "ssh", "make", "bash", "python", "chmod"];

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// It is matched exactly as it is written.
    Allow,
    /// It is also read as a line of `.gitignore`.
    Protect,
}

/// Globs are hashed as they are written, so one that was meant otherwise is pointed out rather than mended.
pub fn read(
    file: &str,
    key: &str,
    written: &[Node],
    purpose: Purpose,
    warnings: &mut Vec<Warning>,
) -> Result<Vec<String>, Fault> {
    let mut globs = Vec::with_capacity(written.len());
    for node in written {
        let glob = node.text(key).map_err(|_| node.expected(key, "a list of text"))?.trim().to_lowercase();
        if let Some(flaw) = flaw(&glob, purpose) {
            let start = format!("a glob in {file} matches no file, as it {flaw}");
            if !warnings.iter().any(|told| told.message.starts_with(&start)) {
                warnings.push(warning(Concern::Ignored, format!("{start} (line {})", node.line())));
            }
        }
        globs.extend((!glob.is_empty() && !is_catch_all(&glob)).then_some(glob));
    }
    Ok(globs)
}

/// A folder's name may hold a space too, so it takes a program or an option to tell.
pub fn is_command(glob: &str) -> bool {
    let glob = glob.strip_prefix("bash(").unwrap_or(glob);
    glob.split_once(' ').is_some_and(|(first, rest)| {
        let is_option = rest.strip_prefix('-').is_some_and(|name| !name.starts_with(' '));
        let is_program = Table::of(first).is_some() || UNTABLED.contains(&first) || first.ends_with(".sh");
        is_option || (is_program && !rest.split(' ').next().is_some_and(|second| second.ends_with("/**")))
    })
}

fn is_catch_all(glob: &str) -> bool {
    matches!(glob, "*" | EVERY_PATH | "**/*" | "/**")
}

fn flaw(glob: &str, purpose: Purpose) -> Option<&'static str> {
    Some(match glob {
        _ if is_catch_all(glob) => "would match all of them; name folders or endings",
        _ if glob.starts_with(['“', '”', '„', '‘', '’']) => "is in curly quotes; use straight ones",
        _ if is_command(glob) => {
            "is a command; list it under `rules`, as in `{id: no-apply, run: terraform apply, verdict: block}`"
        }
        _ if glob.starts_with('!') => "starts with `!`; one glob cannot take back another",
        _ if starts_with_any(glob, &["../", "~/"]) => {
            "starts with `../` or `~/`; globs cover the repository's own files"
        }
        _ if purpose == Purpose::Protect => return None,
        _ if glob.contains('\\') => "is allowed and holds a `\\`; separate folders with `/`",
        _ if starts_with_any(glob, &["/", "./"]) => "is allowed and starts with `/` or `./`; write it as in `src/**`",
        _ if glob.ends_with('/') => "is allowed and ends in `/`; end it in `/**` to cover a folder",
        _ if glob.contains('{') && glob.contains(',') => "is allowed and holds `{a,b}`; list each choice",
        _ => return None,
    })
}
