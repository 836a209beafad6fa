//! Comparing a command with the first words of one, as a person writes them.

use crate::model::files::below;
use crate::model::value::Value;

/// As the last of the written words, it says that the command has no more.
pub const END_OF_WORDS: &str = "$";

/// Whether `words` start as `written` says. There a word may be in quotes, and `~` may stand for `home`.
pub fn starts_as(words: &[Value], written: &str, home: &str) -> bool {
    let mut rest = written.trim();
    for word in words {
        if rest.is_empty() {
            return true;
        }
        let text = &word.text;
        let in_home = below(text, home).map(|inner| format!("~/{inner}"));
        let mut spellings = [text.clone(), format!("'{text}'"), format!("\"{text}\"")].into_iter().chain(in_home);
        let is_whole = |after: &&str| after.is_empty() || after.starts_with(' ');
        let Some(after) = spellings.find_map(|spelling| rest.strip_prefix(&spelling).filter(is_whole)) else {
            return false;
        };
        rest = after.trim_start();
    }
    rest.is_empty() || rest == END_OF_WORDS
}
