//! The classes of `data/shapes.yaml`, which says what each means.

include!(concat!(env!("OUT_DIR"), "/shapes.rs"));

/// No word of the vocabulary is longer.
const LONGEST: usize = 32;

#[derive(Clone, Copy, PartialEq)]
pub enum Program {
    Offline,
    Toolchain,
    Runner,
    TargetRunner,
    Launcher,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Command {
    Offline,
    Everyday,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Word {
    Reading,
    Testing,
    Building,
    Destructive,
    Outward,
    Changing,
    Mild,
    Creating,
    Disposable,
    Remote,
    Production,
    Stage,
    Bulk,
    Noun,
}

/// An option, without its dashes.
#[derive(Clone, Copy, PartialEq)]
pub enum Switch {
    Forcing,
    Unattended,
    Idle,
    Selecting,
}

impl Program {
    pub fn of(name: &str) -> Option<Self> {
        Self::spelled(name)
    }
}

impl Command {
    /// `words` are a program and its first operands.
    pub fn of(words: &[&str]) -> Option<Self> {
        folded(words, Self::spelled)
    }
}

impl Word {
    pub fn of(piece: &str) -> Option<Self> {
        folded(&[piece], Self::spelled)
    }

    pub fn is_calm(self) -> bool {
        matches!(self, Self::Reading | Self::Testing | Self::Building)
    }

    /// Whether it is a verb that is consequential by itself.
    pub fn is_grave(self) -> bool {
        matches!(self, Self::Destructive | Self::Outward | Self::Changing)
    }

    pub fn is_verb(self) -> bool {
        self.is_calm() || self.is_grave() || matches!(self, Self::Mild | Self::Creating)
    }
}

impl Switch {
    pub fn of(name: &str) -> Option<Self> {
        if name.len() > 2 { folded(&[name], Self::spelled) } else { Self::spelled(name) }
    }
}

/// Looks up `words` in lower case, joined by `_`. A seed does this millions of times, so nothing is allocated.
fn folded<T>(words: &[&str], look_up: fn(&str) -> Option<T>) -> Option<T> {
    if let [word] = words
        && !word.bytes().any(|byte| byte.is_ascii_uppercase())
    {
        return look_up(word);
    }
    let (mut buffer, mut end) = ([b'_'; LONGEST], 0);
    for word in words {
        let place = buffer.get_mut(end..end + word.len())?;
        place.iter_mut().zip(word.bytes()).for_each(|(to, byte)| *to = byte.to_ascii_lowercase());
        end += word.len() + 1;
    }
    look_up(str::from_utf8(&buffer[..end.checked_sub(1)?]).ok()?)
}

/// The runs of letters and digits in `text`, split before the capital of `deleteAll`, each with the text before it.
pub fn pieces_with_joints(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let (bytes, mut end) = (text.as_bytes(), 0);
    std::iter::from_fn(move || {
        let joint = end;
        let start = joint + bytes[joint..].iter().position(u8::is_ascii_alphanumeric)?;
        let goes_on = |pair: &[u8]| {
            pair[1].is_ascii_alphanumeric() && !(pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase())
        };
        end = start + 1 + bytes[start..].windows(2).take_while(|pair| goes_on(pair)).count();
        Some((&text[joint..start], &text[start..end]))
    })
}

pub fn pieces(text: &str) -> impl Iterator<Item = &str> {
    pieces_with_joints(text).map(|(_, piece)| piece)
}

/// The classes of the pieces of `text` that have one.
pub fn classes(text: &str) -> impl Iterator<Item = Word> {
    pieces(text).filter_map(Word::of)
}
