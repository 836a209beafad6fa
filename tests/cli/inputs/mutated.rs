//! The properties that `fuzz/` searches against, on a fixed sample.

use super::mutation::try_mutations;
use super::properties::{hook, mcp, transcript};

#[test]
fn any_payload_is_translated_faithfully_or_refused() {
    try_mutations(hook::seeds(), 10_000, hook::check);
}

#[test]
fn what_is_relayed_is_what_was_judged() {
    try_mutations(mcp::seeds(), 10_000, mcp::check);
}

#[test]
fn no_line_of_a_transcript_hides_a_refusal() {
    try_mutations(transcript::seeds(), 2000, transcript::check);
}
