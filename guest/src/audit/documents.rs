//! The JSON that an auditor is given.

#[path = "../../../wit/audit.rs"]
mod shared;

pub use shared::*;

use super::time::Time;
use super::{Chain, Report, VerdictCounts};
use crate::types::names::Named;

macro_rules! documents {
    ($($document:item)+) => {
        $(#[derive(Clone, serde::Serialize)] $document)+
    };
}
use documents;

/// One line of JSON, in ASCII, so that a terminal acts on none of it.
pub fn json(document: &impl serde::Serialize) -> String {
    let mut ascii = String::new();
    for unit in serde_json::to_string(document).expect("keys are text").encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte @ ..0x7f) => ascii.push(byte.into()),
            _ => ascii.push_str(&format!("\\u{unit:04x}")),
        }
    }
    ascii
}
