//! The one pass over every byte: it picks the few places that are worth a closer look.

const BITS: u32 = 15;

/// Three bytes that something of interest starts with.
pub type Cue = [u8; 3];

/// A set of cues, in either case, that may also hold a few which were never added.
pub struct Sieve([u8; 1 << (BITS - 3)]);

impl Sieve {
    pub const EMPTY: Self = Self([0; 1 << (BITS - 3)]);

    pub const fn and(mut self, mut cues: &[Cue]) -> Self {
        while let [[first, second, third], rest @ ..] = cues {
            let slot = slot([*first, *second, *third, 0]);
            self.0[slot / 8] |= 1 << (slot % 8);
            cues = rest;
        }
        self
    }

    /// Where a cue may start, with at least one byte after it.
    pub fn places<'a>(&'a self, text: &'a [u8]) -> impl Iterator<Item = usize> + 'a {
        let mut from = 0;
        std::iter::from_fn(move || {
            from += 1 + self.first_place(&text[from..])?;
            Some(from - 1)
        })
    }

    /// Apart from its callers, so that the loop keeps its registers.
    #[inline(never)]
    fn first_place(&self, text: &[u8]) -> Option<usize> {
        text.array_windows().position(|&window| {
            let slot = slot(window);
            self.0[slot / 8] >> (slot % 8) & 1 != 0
        })
    }
}

/// The multiplier's low byte is zero, which drops the window's fourth byte.
const fn slot(window: [u8; 4]) -> usize {
    ((u32::from_le_bytes(window) | 0x20_2020).wrapping_mul(0x9e37_b100) >> (32 - BITS)) as usize
}
