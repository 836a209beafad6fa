//! Showing text that someone else wrote.

use std::fmt::{self, Display, Write as _};

/// Text from an agent, a file or the store. Whatever a terminal would act on, or not show, is escaped.
pub struct Plain<'a>(pub &'a str);

impl Display for Plain<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.chars().try_for_each(|character| match character {
            ' '..='~' | '\u{300}'..='\u{34e}' => formatter.write_char(character),
            _ if character.is_alphabetic() => formatter.write_char(character),
            _ => character.escape_debug().fmt(formatter),
        })
    }
}

impl Plain<'_> {
    /// The first `most` characters, and how many more there were.
    pub fn cut(&self, most: usize) -> String {
        match self.0.char_indices().nth(most) {
            Some((end, _)) => format!("{} [{} more characters]", Plain(&self.0[..end]), self.0[end..].chars().count()),
            None => self.to_string(),
        }
    }
}
