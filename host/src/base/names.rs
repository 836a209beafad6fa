//! The spelling of values in files and stored rows.

#[path = "../../../wit/shared.rs"]
mod shared;

pub use shared::*;

use super::wit::actions::ActionType;
use super::wit::policies::{Class, Threshold, Tone, Weight};
use super::wit::seals::{Chain, Report};
use super::wit::settings::{Enforcement, Policy};
use super::wit::verdicts::{Mode, Risk, Verdict};
