//! Reading and writing the policy's YAML files.

use std::fmt::{self, Write};

use super::{Concern, File, Warning, warning};
use crate::syntax::yaml::document;
pub use crate::syntax::yaml::{Fault, Node};

pub fn parse(file: &File) -> Result<Option<Node<'_>>, Fault> {
    match file {
        File::Absent => Ok(None),
        File::Unreadable(cause) => Err(Fault::unreadable(cause)),
        File::Content(bytes) => document(bytes).map(Some),
    }
}

impl Node<'_> {
    /// Unknown keys are ignored, so without this a misspelt one would go unnoticed.
    pub fn warn_of_other_keys(&self, file: &str, known: &[&str], warnings: &mut Vec<Warning>) {
        let Err(fault) = self.only_keys(known) else { return };
        // One for each file, since every item of a long list may have the same key.
        let start = format!("{file} has a key");
        if !warnings.iter().any(|told| told.message.starts_with(&start)) {
            warnings.push(warning(Concern::Ignored, format!("{start} that has no effect ({fault})")));
        }
    }
}

/// Text, spelt so that readers of YAML 1.1 and 1.2 both get it back.
pub struct Scalar<'a>(pub &'a str);

impl fmt::Display for Scalar<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let text = self.0;
        let is_keyword = ["true", "false", "yes", "no", "on", "off", "null", "y", "n"].contains(&&*text.to_lowercase());
        let is_prose = text.starts_with(|first: char| first.is_ascii_alphabetic())
            && !text.ends_with(' ')
            && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b" ._-/,()".contains(&byte));
        if is_prose {
            return if is_keyword { write!(formatter, "'{text}'") } else { formatter.write_str(text) };
        }
        formatter.write_char('"')?;
        text.chars().try_for_each(|character| match character {
            '"' | '\\' => write!(formatter, "\\{character}"),
            _ if matches!(character, ' '..='~') || character.is_alphanumeric() => formatter.write_char(character),
            ..='\u{ffff}' => write!(formatter, "\\u{:04x}", u32::from(character)),
            _ => write!(formatter, "\\U{:08x}", u32::from(character)),
        })?;
        formatter.write_char('"')
    }
}

/// YAML 1.1 reads an exponent only after a point.
pub fn float(value: f64) -> String {
    let text = crate::syntax::canonical_json::float(value);
    if text.contains('.') { text } else { text.replace('e', ".0e") }
}
