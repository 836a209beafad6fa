//! The one pass over every byte: it picks the few places that are worth a closer look, and says by whom.

const BITS: u32 = 14;
/// Places are tested this many at a time, with one branch.
const STRIDE: usize = 8;

/// Three bytes that something of interest starts with.
pub type Cue = [u8; 3];

#[derive(Clone, Copy)]
pub enum Topic {
    /// The mark that a token starts with.
    OpeningMark,
    InnerMark,
    Name,
    Address,
    Option,
    Argument,
    PrivateKey,
}

#[derive(Clone, Copy)]
pub struct Topics(u8);

impl Topics {
    pub fn has(self, topic: Topic) -> bool {
        self.0 >> topic as u8 & 1 != 0
    }
}

/// The topics of each cue, by its hash. So it also answers to a few cues that were never added.
pub struct Sieve([u8; 1 << BITS]);

impl Sieve {
    pub const EMPTY: Self = Self([0; 1 << BITS]);

    pub const fn and(mut self, topic: Topic, mut cues: &[Cue]) -> Self {
        while let [[first, second, third], rest @ ..] = cues {
            self.0[slot([*first, *second, *third, 0])] |= 1 << topic as u8;
            cues = rest;
        }
        self
    }

    /// Adds each cue as `key`, `Key` and `KEY`.
    pub const fn and_in_any_case(mut self, topic: Topic, mut cues: &[Cue]) -> Self {
        while let [[first, second, third], rest @ ..] = cues {
            let capitals = [first.to_ascii_uppercase(), second.to_ascii_uppercase(), third.to_ascii_uppercase()];
            self = self.and(topic, &[[*first, *second, *third], [capitals[0], *second, *third], capitals]);
            cues = rest;
        }
        self
    }

    /// Visits each place where a cue may start, with at least one byte after it.
    pub fn sift(&self, text: &[u8], mut visit: impl FnMut(usize, Topics)) {
        let mut start = 0;
        while start < text.len() {
            start += self.quiet_length(&text[start..]);
            for (offset, &window) in text[start..].array_windows().take(STRIDE).enumerate() {
                let topics = self.0[slot(window)];
                if topics != 0 {
                    visit(start + offset, Topics(topics));
                }
            }
            start += STRIDE;
        }
    }

    /// Apart from its caller, so that the loop keeps its registers.
    #[inline(never)]
    fn quiet_length(&self, text: &[u8]) -> usize {
        let mut rest = text;
        while let Some(block) = rest.first_chunk::<{ STRIDE + 3 }>()
            && block.array_windows().fold(0, |topics, &window| topics | self.0[slot(window)]) == 0
        {
            rest = &rest[STRIDE..];
        }
        text.len() - rest.len()
    }
}

/// The multiplier's low byte is zero, which drops the window's fourth byte.
const fn slot(window: [u8; 4]) -> usize {
    (u32::from_le_bytes(window).wrapping_mul(0x9e37_b100) >> (32 - BITS)) as usize
}
