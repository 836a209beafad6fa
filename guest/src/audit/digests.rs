//! SHA-256 of many texts, several at a time. WebAssembly cannot use a processor's instructions for it, and one text
//! leaves a vector's lanes idle, as each round waits for the last. No library hashes side by side there.

use wide::{u8x16, u32x8};

/// Two vectors of four, so that one works while the other waits.
const LANES: usize = 8;
const BLOCK: usize = 64;

/// FIPS 180-4 takes its constants from the fractions of the roots of the first primes.
const START: [u32; 8] = root_fractions(2);
const ROUNDS: [u32; 64] = root_fractions(3);

/// A text on its way through a lane.
struct Lane<'a> {
    place: usize,
    whole_blocks: &'a [[u8; BLOCK]],
    /// The rest of the text, padded, and which of those blocks are still to come.
    tail: [[u8; BLOCK]; 2],
    left_of_tail: std::ops::Range<usize>,
}

/// In the order of `texts`.
pub fn digests(texts: &[&[u8]]) -> Vec<[u8; 32]> {
    let mut digests = vec![[0; 32]; texts.len()];
    let mut waiting = texts.iter().enumerate();
    let mut lanes: [Option<Lane>; LANES] = std::array::from_fn(|_| waiting.next().map(Lane::new));
    let mut state = START.map(|word| [word; LANES]);
    let mut schedule = [u32x8::splat(0); 64];
    while lanes.iter().any(Option::is_some) {
        compress(
            &mut state,
            &mut schedule,
            lanes.each_mut().map(|lane| lane.as_mut().map_or(&[0; BLOCK], Lane::next_block)),
        );
        for (number, lane) in lanes.iter_mut().enumerate() {
            if let Some(Lane { place, .. }) = lane.as_ref().filter(|lane| lane.left_of_tail.is_empty()) {
                for ((bytes, words), start) in digests[*place].as_chunks_mut().0.iter_mut().zip(&mut state).zip(START) {
                    *bytes = std::mem::replace(&mut words[number], start).to_be_bytes();
                }
                *lane = waiting.next().map(Lane::new);
            }
        }
    }
    digests
}

impl<'a> Lane<'a> {
    fn new((place, text): (usize, &&'a [u8])) -> Self {
        let (whole_blocks, rest) = text.as_chunks();
        let (mut tail, blocks) = ([[0; BLOCK]; 2], (rest.len() + 9).div_ceil(BLOCK));
        let padded = tail[..blocks].as_flattened_mut();
        padded[..rest.len()].copy_from_slice(rest);
        padded[rest.len()] = 0x80;
        padded[blocks * BLOCK - 8..].copy_from_slice(&(text.len() as u64 * 8).to_be_bytes());
        Self { place, whole_blocks, tail, left_of_tail: 0..blocks }
    }

    fn next_block(&mut self) -> &[u8; BLOCK] {
        self.whole_blocks.split_off_first().unwrap_or_else(|| &self.tail[self.left_of_tail.next().unwrap_or(0)])
    }
}

/// The names are those of the standard.
#[inline(never)]
fn compress(state: &mut [[u32; LANES]; 8], schedule: &mut [u32x8; 64], blocks: [&[u8; BLOCK]; LANES]) {
    for (t, words) in schedule[..16].iter_mut().enumerate() {
        *words = big_endian(blocks.map(|block| block.as_chunks().0[t]));
    }
    let mut now = state.map(u32x8::from_array);
    let round = |[a, b, c, d, e, f, g, h]: [u32x8; 8], word: u32x8, constant: u32| {
        let t1 =
            h + u32x8::splat(constant) + word + (g ^ (e & (f ^ g))) + (rotated(e, 6) ^ rotated(e, 11) ^ rotated(e, 25));
        let t2 = (b ^ ((a ^ b) & (b ^ c))) + (rotated(a, 2) ^ rotated(a, 13) ^ rotated(a, 22));
        [t1 + t2, a, b, c, d + t1, e, f, g]
    };
    for t in 0..48 {
        let (early, late) = (schedule[t + 1], schedule[t + 14]);
        let early = rotated(early, 7) ^ rotated(early, 18) ^ (early >> 3);
        let late = rotated(late, 17) ^ rotated(late, 19) ^ (late >> 10);
        schedule[t + 16] = schedule[t] + early + schedule[t + 9] + late;
        now = round(now, schedule[t], ROUNDS[t]);
    }
    for t in 48..64 {
        now = round(now, schedule[t], ROUNDS[t]);
    }
    *state = std::array::from_fn(|word| (u32x8::from_array(state[word]) + now[word]).to_array());
}

#[inline(always)]
fn rotated(words: u32x8, by: u32) -> u32x8 {
    (words >> by) ^ (words << (32 - by))
}

#[inline(always)]
fn big_endian(words: [[u8; 4]; LANES]) -> u32x8 {
    let halves: [u8x16; 2] = wide::bytemuck::cast(words.map(u32::from_ne_bytes));
    wide::bytemuck::cast(
        halves.map(|bytes| bytes.shuffle(u8x16::from_array([3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12]))),
    )
}

/// The first 32 bits after the point.
const fn root_fractions<const N: usize>(degree: u32) -> [u32; N] {
    let (mut fractions, mut found, mut number) = ([0; N], 0, 2_u128);
    while found < N {
        let mut divisor = 2;
        while !number.is_multiple_of(divisor) {
            divisor += 1;
        }
        if divisor == number {
            let (mut root, mut bit) = (0_u128, 1 << 36);
            while bit > 0 {
                root += if (root + bit).pow(degree) <= number << (32 * degree) { bit } else { 0 };
                bit /= 2;
            }
            (fractions[found], found) = (root as u32, found + 1);
        }
        number += 1;
    }
    fractions
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use sha2::{Digest, Sha256};

    use super::*;

    fn one_by_one(texts: &[&[u8]]) -> Vec<[u8; 32]> {
        texts.iter().map(|text| Sha256::digest(text).into()).collect()
    }

    #[test]
    fn every_length_of_padding_gives_the_digest_of_sha2() {
        let bytes: Vec<u8> = (0..=255).collect();
        let texts: Vec<&[u8]> = (0..=bytes.len()).map(|length| &bytes[..length]).collect();
        assert_eq!(digests(&texts), one_by_one(&texts));
    }

    proptest! {
        #[test]
        fn no_text_sways_those_beside_it(texts in prop::collection::vec(prop::collection::vec(any::<u8>(), 0..700), 0..30)) {
            let texts: Vec<&[u8]> = texts.iter().map(Vec::as_slice).collect();
            prop_assert_eq!(digests(&texts), one_by_one(&texts));
        }
    }
}
