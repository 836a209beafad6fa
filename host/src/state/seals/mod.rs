//! Hash chains over the timeline, the ledger and the decision log, and the anchor that holds their ends.
//!
//! A row and its link are committed together, and the anchor moves only afterwards. So a
//! crash leaves an anchor that lags, which is never taken for tampering.

mod anchor;
pub mod decisions;
pub(crate) mod lines;
pub(crate) mod rows;
pub(crate) mod tail;
mod turn;
mod writer;

pub use anchor::{Anchor, AnchorState};
pub use turn::{Turn, catch_up};
pub(crate) use writer::Writer;

pub use crate::base::wit::seals::{Chain, Head};

pub const CHAINS: [Chain; 3] = [Chain::Timeline, Chain::Ledger, Chain::Decisions];

/// The kinds of link that seal a row, as an SQL list.
pub(crate) const ROW_KINDS: &str = "('sealed', 'adopted', 'resealed')";

impl Chain {
    pub(crate) fn table(self) -> &'static str {
        ["policy_observations", "policy_changes", "decisions"][self as usize]
    }

    pub(crate) fn seals(self) -> &'static str {
        ["timeline_seals", "ledger_seals", "decision_seals"][self as usize]
    }
}

impl Head {
    pub const EMPTY: Self = Self { seq: 0, hash: Vec::new() };
}
