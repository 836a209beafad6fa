//! The host's parsers.
#![no_main]

#[path = "../../tests/cli/inputs/properties/mod.rs"]
mod properties;
mod target;

use properties::{hook, mcp, transcript};

libfuzzer_sys::fuzz_target!(
    init: target::choose(&[
        ("hook", hook::seeds, hook::check),
        ("mcp", mcp::seeds, mcp::check),
        ("transcript", transcript::seeds, transcript::check),
    ]),
    |bytes: &[u8]| target::check(bytes)
);
