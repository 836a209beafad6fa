//! The spelling of values in files and stored rows.

#[path = "../../wit/shared.rs"]
mod shared;

pub use shared::*;

use crate::action::ActionType;
use crate::audit::{Chain, Report};
use crate::policy::{Class, Enforcement, Policy, Threshold, Tone, Weight};
use crate::verdict::{Mode, Risk, Verdict};
