use std::fmt::Write as _;
use std::io::Write;

use anyhow::Result;

use crate::policy;
use crate::state::Repository;
use crate::state::catalogue::{self, Version};

pub fn run(prefix: &str, json: bool, repository: &Repository, out: &mut impl Write) -> Result<()> {
    let mut sandbox = policy::sandbox()?;
    let Version { id, canonical } = catalogue::find(repository, &mut sandbox, prefix)?;
    // Content can hash to its id and still be no JSON.
    sandbox.version_id(&canonical)?;
    let text = lay_out(&format!(r#"{{"snapshot":{canonical},"version":"{id}"}}"#), !json)?;
    Ok(text.lines().try_for_each(|line| writeln!(out, "{line}"))?)
}

/// Escapes all but ASCII, and maybe indents. It works on the text, since parsing would respell numbers.
fn lay_out(compact: &str, is_indented: bool) -> Result<String> {
    let (mut text, mut depth, mut in_string, mut is_escaped) = (String::new(), 0_usize, false, false);
    let mut characters = compact.chars().peekable();
    while let Some(character) = characters.next() {
        let is_layout = is_indented && !in_string;
        match character {
            '{' | '[' if is_layout => match characters.next_if(|next| matches!(next, '}' | ']')) {
                Some(close) => text.extend([character, close]),
                None => {
                    depth += 2;
                    write!(text, "{character}\n{:depth$}", "")?;
                }
            },
            '}' | ']' if is_layout => {
                depth = depth.saturating_sub(2);
                write!(text, "\n{:depth$}{character}", "")?;
            }
            ',' if is_layout => write!(text, ",\n{:depth$}", "")?,
            ':' if is_layout => text.push_str(": "),
            ..'\u{7f}' => text.push(character),
            _ => character.encode_utf16(&mut [0; 2]).iter().try_for_each(|unit| write!(text, "\\u{unit:04x}"))?,
        }
        in_string ^= character == '"' && !is_escaped;
        is_escaped = character == '\\' && !is_escaped;
    }
    Ok(text)
}
