use std::path::PathBuf;

use doberman_guest::model::fingerprint::{Key, NoKey};
use hmac::{Hmac, KeyInit, Mac};
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;

pub struct TestKey(pub Vec<u8>);

impl Default for TestKey {
    fn default() -> Self {
        Self(hex::decode(vector_file("baseline/key.hex").trim()).unwrap())
    }
}

impl Key for TestKey {
    fn hmac(&self, text: &str) -> Result<String, NoKey> {
        let mac = Hmac::<sha2::Sha256>::new_from_slice(&self.0).unwrap().chain_update(text);
        Ok(format!("hmac:{}", hex::encode(mac.finalize().into_bytes())))
    }
}

pub fn vector_file(name: &str) -> String {
    std::fs::read_to_string(PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../tests/vectors").join(name)).unwrap()
}

/// The records of a vector file, of which there must be `count`.
pub fn vectors(name: &str, count: usize) -> Vec<Value> {
    let records: Vec<Value> = vector_file(name).lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(records.len(), count, "{name}");
    records
}

/// Property tests that try the same cases on every run.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
