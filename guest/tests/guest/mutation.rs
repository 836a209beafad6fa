//! Valid inputs, cut and spliced in the same ways on every run. The host's tests use this too.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed, TestRunner};

#[rustfmt::skip]
const INSERTS: &[&[u8]] = &[
    b"", b"\n", b"\r", b"\0", b"\t", b" ", b"\"", b"'", b"\\", b"{", b"}", b"[", b"]", b"(", b"$(", b"`", b",", b":", b"#",
    b"*", b"&", b"-", b"9", b"1e999", b"null", b"\\ud83d", b"\xff", b"\xef\xbb\xbf", b"\xc3\xa9", b"hunter2",
];

/// Gives `check` every seed as it is, and then `cases` mutations.
pub fn try_mutations(seeds: Vec<Vec<u8>>, cases: u32, check: fn(&[u8])) {
    seeds.iter().for_each(|seed| check(seed));
    let stretch = (select(seeds.clone()), any::<Index>(), 0..60_usize).prop_map(|(seed, start, length)| {
        seed[start.index(seed.len() + 1)..].iter().take(length).copied().collect::<Vec<u8>>()
    });
    let insert = prop_oneof![select(INSERTS).prop_map(<[u8]>::to_vec), stretch];
    let edits = prop::collection::vec((any::<Index>(), select(&[0, 0, 1, 5, 10_000][..]), insert), 1..4);
    let mutations = (select(seeds), edits).prop_map(|(mut bytes, edits)| {
        for (start, removed, insert) in edits {
            let start = start.index(bytes.len() + 1);
            bytes.splice(start..bytes.len().min(start + removed), insert);
        }
        bytes
    });
    let config = Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let passes = |bytes: Vec<u8>| {
        check(&bytes);
        Ok(())
    };
    TestRunner::new(config).run(&mutations, passes).unwrap();
}
