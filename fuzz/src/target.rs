//! Choosing the parser to fuzz, and giving libFuzzer its first inputs.

use std::path::Path;
use std::sync::OnceLock;
use std::{env, fs};

/// A name, valid inputs, and a check that panics.
pub type Target = (&'static str, fn() -> Vec<Vec<u8>>, fn(&[u8]));

static CHECK: OnceLock<fn(&[u8])> = OnceLock::new();

/// libFuzzer takes the arguments, so the choice comes in the environment.
pub fn choose(targets: &[Target]) {
    let variable = |name| env::var(name).expect("`scripts/fuzz` starts this program");
    let (wanted, corpus) = (variable("FUZZ_TARGET"), variable("FUZZ_CORPUS"));
    let &(_, seeds, check) = targets.iter().find(|(name, ..)| *name == wanted).expect("a known target");
    for (number, seed) in seeds().iter().enumerate() {
        fs::write(Path::new(&corpus).join(format!("seed-{number}")), seed).expect("the corpus can be written");
    }
    CHECK.get_or_init(|| check);
}

pub fn check(bytes: &[u8]) {
    CHECK.wait()(bytes);
}
