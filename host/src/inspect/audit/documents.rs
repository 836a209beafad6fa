//! The JSON that an auditor is given.

#[path = "../../../../wit/audit.rs"]
mod shared;

pub use shared::*;

use crate::base::names::Named;
use crate::base::wit::seals::{Chain, Report, VerdictCounts};

/// In ISO 8601.
type Time = String;

macro_rules! documents {
    ($($document:item)+) => {
        $(#[derive(Clone, serde::Serialize, serde::Deserialize, schemars::JsonSchema)] $document)+
    };
}
use documents;
