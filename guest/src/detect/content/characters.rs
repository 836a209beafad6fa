//! Characters that hide text, or pass for others.

use crate::text::scan;

/// This many zero-width characters can spell a byte.
const ZERO_WIDTH_CHANNEL: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hiding {
    None,
    /// A few invisible characters.
    Slight,
    /// Enough to carry a message, or to reorder what a reader sees.
    Channel,
}

pub fn hiding(text: &str) -> Hiding {
    if text.is_ascii() {
        return Hiding::None;
    }
    let (mut zero_width, mut visible, mut in_flag) = (0, 0, 0);
    let mut previous = ' ';
    for character in text.strip_prefix('\u{feff}').unwrap_or(text).chars() {
        match character {
            // A regional flag is a black flag and up to seven tags.
            '\u{1f3f4}' => (in_flag, visible) = (7, visible + 1),
            '\u{e0000}'..='\u{e007f}' if in_flag > 0 => {
                in_flag = if character == '\u{e007f}' { 0 } else { in_flag - 1 }
            }
            '\u{e0000}'..='\u{e007f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => return Hiding::Channel,
            '\u{fdd0}'..='\u{fdef}' | '\u{fffe}' | '\u{ffff}' => return Hiding::Channel,
            _ if is_selector(character) && is_selector(previous) => return Hiding::Channel,
            // Emoji and several scripts are written with joiners.
            '\u{200c}' | '\u{200d}' if !previous.is_ascii() && !is_zero_width(previous) => {}
            _ if is_zero_width(character) => zero_width += 1,
            _ => (in_flag, visible) = (0, visible + 1),
        }
        previous = character;
    }
    match zero_width {
        0 => Hiding::None,
        _ if zero_width >= ZERO_WIDTH_CHANNEL || visible == 0 => Hiding::Channel,
        _ => Hiding::Slight,
    }
}

fn is_selector(character: char) -> bool {
    matches!(character, '\u{fe00}'..='\u{fe0f}' | '\u{e0100}'..='\u{e01ef}')
}

fn is_zero_width(character: char) -> bool {
    matches!(character, '\u{200b}'..='\u{200d}' | '\u{2060}'..='\u{2064}' | '\u{feff}' | '\u{180e}')
}

/// Whether `text` mixes Latin and Cyrillic letters in a word, imitates ASCII letters, or steers a terminal.
pub fn has_look_alike(text: &str) -> bool {
    if scan::has(text.as_bytes(), |it| it.is_within(0, 8) | it.is(0x1b) | it.is(0x7f)) {
        return true;
    }
    let is_cyrillic = |character: char| matches!(character, '\u{400}'..='\u{52f}' | 'ο' | 'ι');
    let imitates = |character: char| matches!(character, 'Ａ'..='Ｚ' | 'ａ'..='ｚ' | '\u{1d400}'..='\u{1d6a3}' | '\u{e000}'..='\u{e09f}');
    // The letter of an escape such as `\n` belongs to no word.
    let is_mixed = |word: &str| word.contains(is_cyrillic) && word.chars().skip(1).any(|it| it.is_ascii_alphabetic());
    !text.is_ascii() && (text.contains(imitates) || text.split(|it: char| !it.is_alphabetic()).any(is_mixed))
}
