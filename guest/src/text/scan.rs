//! Searching short texts sixteen bytes at a time. In the sandbox, setting up std's searches costs more than these take.

use wide::bytemuck::cast;
use wide::{u8x16, u16x8};

const BLOCK: usize = 16;

/// Bytes that are tested together.
#[derive(Clone, Copy)]
pub struct Block(u8x16);

/// The bytes of a [`Block`] that pass a test.
pub type Marks = u8x16;

impl Block {
    #[inline(always)]
    pub fn is(self, byte: u8) -> Marks {
        self.0.simd_eq(Marks::splat(byte))
    }

    #[inline(always)]
    pub fn is_within(self, first: u8, last: u8) -> Marks {
        let offset = self.0 - Marks::splat(first);
        offset.min(Marks::splat(last - first)).simd_eq(offset)
    }

    /// `byte` is no capital. One that is no letter also stands for the byte 32 below it.
    #[inline(always)]
    pub fn is_folded(self, byte: u8) -> Marks {
        Self(self.0 | Marks::splat(0x20)).is(byte)
    }

    /// The set is of ASCII bytes. For each low hex digit it has a bit per high one.
    #[inline(always)]
    pub fn is_outside(self, set: [u8; 16]) -> Marks {
        let digit = Marks::splat(15);
        let (low, high) = (self.0 & digit, cast::<_, u8x16>(cast::<_, u16x8>(self.0) >> 4) & digit);
        let bits = u8x16::from_array([1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0, 0, 0]);
        (u8x16::from_array(set).shuffle(low) & bits.shuffle(high)).simd_eq(Marks::splat(0))
    }

    /// Fewer than sixteen bytes, and then zeros. A copy would be a call to the host.
    #[inline(always)]
    fn padded(bytes: &[u8]) -> Self {
        let halves = match (bytes.first_chunk(), bytes.last_chunk()) {
            (Some(&first), Some(&last)) => {
                [u64::from_le_bytes(first), u64::from_le_bytes(last).unbounded_shr(8 * (BLOCK - bytes.len()) as u32)]
            }
            _ => [bytes.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)), 0],
        };
        Self(cast(halves.map(u64::to_le)))
    }
}

/// A bit for each of the sixteen bytes from `start` on, which is at most the length.
#[inline(always)]
pub fn marked(bytes: &[u8], start: usize, test: impl Fn(Block) -> Marks) -> u32 {
    let from = start.min(bytes.len().saturating_sub(BLOCK));
    let bits = match bytes[from..].first_chunk() {
        Some(&block) => test(Block(u8x16::from_array(block))).to_bitmask(),
        None => test(Block::padded(bytes)).to_bitmask() & ((1 << bytes.len()) - 1),
    };
    bits >> (start - from)
}

/// The places of the bytes that pass `test`, from `start` on.
#[inline(always)]
pub fn places_from<T: Fn(Block) -> Marks>(bytes: &[u8], start: usize, test: T) -> Places<'_, T> {
    Places { bytes, test, next_block: start, bits: 0 }
}

#[inline(always)]
pub fn places<T: Fn(Block) -> Marks>(bytes: &[u8], test: T) -> Places<'_, T> {
    places_from(bytes, 0, test)
}

/// The first of those places, from `start` on, which is at most the length.
#[inline(always)]
pub fn find(bytes: &[u8], mut start: usize, test: impl Fn(Block) -> Marks) -> Option<usize> {
    while let Some(&block) = bytes[start..].first_chunk() {
        match test(Block(u8x16::from_array(block))).to_bitmask() {
            0 => start += BLOCK,
            bits => return Some(start + bits.trailing_zeros() as usize),
        }
    }
    Some(marked(bytes, start, test)).filter(|&bits| bits != 0).map(|bits| start + bits.trailing_zeros() as usize)
}

#[inline(always)]
pub fn has(bytes: &[u8], test: impl Fn(Block) -> Marks) -> bool {
    find(bytes, 0, test).is_some()
}

/// Just past the last byte that passes `test`, or 0.
#[inline(always)]
pub fn after_last(bytes: &[u8], test: impl Fn(Block) -> Marks) -> usize {
    let mut end = bytes.len();
    while end > 0 {
        let start = end.saturating_sub(BLOCK);
        match marked(bytes, start, &test) {
            0 => end = start,
            bits => return start + bits.ilog2() as usize + 1,
        }
    }
    0
}

/// Like `str::contains`, for a short `needle`.
#[inline]
pub fn holds(text: &[u8], needle: &[u8]) -> bool {
    needle.first().is_none_or(|&first| places(text, |it| it.is(first)).any(|start| text[start..].starts_with(needle)))
}

/// Every place where one of `pairs` stands in any case, and a few more.
#[inline(always)]
pub fn openings<const N: usize>(bytes: &[u8], pairs: [&[u8; 2]; N]) -> impl Iterator<Item = usize> {
    (0..bytes.len()).step_by(BLOCK - 1).flat_map(move |start| {
        let has = |byte| marked(bytes, start, |it| it.is_folded(byte));
        let mut bits = pairs.iter().fold(0, |bits, &&[first, second]| bits | has(first) & has(second) >> 1);
        std::iter::from_fn(move || {
            let place = (bits != 0).then(|| start + bits.trailing_zeros() as usize);
            bits &= bits.wrapping_sub(1);
            place
        })
    })
}

/// Like `path.split('/')`.
#[inline(always)]
pub fn pieces(path: &str) -> impl Iterator<Item = &str> {
    let (mut slashes, mut start) = (places(path.as_bytes(), |it| it.is(b'/')), 0);
    std::iter::from_fn(move || {
        let end = slashes.next().unwrap_or(path.len());
        path.get(std::mem::replace(&mut start, end + 1)..end)
    })
}

pub struct Places<'a, T> {
    bytes: &'a [u8],
    test: T,
    next_block: usize,
    /// What is left of the block before that.
    bits: u32,
}

impl<T: Fn(Block) -> Marks> Iterator for Places<'_, T> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        while self.bits == 0 {
            if self.next_block >= self.bytes.len() {
                return None;
            }
            self.bits = marked(self.bytes, self.next_block, &self.test);
            self.next_block += BLOCK;
        }
        let offset = self.bits.trailing_zeros() as usize;
        self.bits &= self.bits - 1;
        Some(self.next_block - BLOCK + offset)
    }
}

/// Like C's `memcmp`, which the toolchain's library does a byte at a time. Both have the same length.
#[inline(always)]
pub fn compare(left: &[u8], right: &[u8]) -> std::cmp::Ordering {
    #[inline(always)]
    fn by_words<const N: usize>(left: &[u8], right: &[u8], number: fn([u8; N]) -> u64) -> Option<usize> {
        let last = left.len().checked_sub(N)?;
        let mut start = 0;
        loop {
            let difference = number(*left[start..].first_chunk()?) ^ number(*right[start..].first_chunk()?);
            if difference != 0 || start == last {
                return Some(start + difference.trailing_zeros() as usize / 8);
            }
            start = (start + N).min(last);
        }
    }
    let right = &right[..left.len()];
    let same = by_words(left, right, u64::from_le_bytes)
        .or_else(|| by_words(left, right, |word| u32::from_le_bytes(word).into()))
        .unwrap_or_else(|| left.iter().zip(right).take_while(|(left, right)| left == right).count());
    left.get(same).cmp(&right.get(same))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn searches_agree_with_those_of_std(text in "[/a0é\\x00]{0,70}", needle in "[/a]{0,3}", start in 0..80_usize) {
            let bytes = text.as_bytes();
            prop_assert_eq!(pieces(&text).collect::<Vec<_>>(), text.split('/').collect::<Vec<_>>());
            prop_assert_eq!(holds(bytes, needle.as_bytes()), text.contains(&needle));
            prop_assert_eq!(after_last(bytes, |it| it.is(0)), text.rfind('\0').map_or(0, |at| at + 1));
            let low: Vec<usize> = (start..bytes.len()).filter(|&at| bytes[at] <= b'/').collect();
            prop_assert_eq!(places_from(bytes, start, |it| it.is_within(0, b'/')).collect::<Vec<_>>(), low);
            let start = start.min(bytes.len());
            prop_assert_eq!(find(bytes, start, |it| it.is(0)), (start..bytes.len()).find(|&at| bytes[at] == 0));
        }

        #[test]
        fn runs_are_those_of_a_split(bytes in prop::collection::vec(prop_oneof![1 => any::<u8>(), 9 => b'a'..=b'z'], 0..120), shortest in 1..30_usize) {
            let set = crate::text::ByteSet::alphanumeric(b"\0\n_\x7f");
            let split: Vec<&[u8]> = bytes.split(|&byte| !set.has(byte)).filter(|run| run.len() >= shortest).collect();
            prop_assert_eq!(set.runs(&bytes, shortest).map(|run| &bytes[run]).collect::<Vec<_>>(), split);
        }

        #[test]
        fn no_opening_is_missed(text in "[rRmM x-]{0,70}") {
            let found: Vec<usize> = openings(text.as_bytes(), [b"rm", b"--"]).collect();
            let opens = |at: &usize| ["rm", "--"].iter().any(|pair| text[*at..].to_lowercase().starts_with(pair));
            prop_assert_eq!(found, (0..text.len()).filter(opens).collect::<Vec<_>>());
        }

        #[test]
        fn the_first_byte_that_differs_gives_the_order(left in prop::collection::vec(any::<u8>(), 0..40), changes: [(usize, u8); 2]) {
            let mut right = left.clone();
            prop_assert!(compare(&left, &right).is_eq());
            for (at, byte) in changes {
                right.get_mut(at % 41).into_iter().for_each(|old| *old = byte);
            }
            prop_assert_eq!(compare(&left, &right), left.cmp(&right));
        }
    }
}
