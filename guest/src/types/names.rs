//! The spelling of values in files and stored rows.

#[path = "../../../wit/shared.rs"]
mod shared;

pub use shared::*;

use super::exported::policies::{Class, Threshold, Tone, Weight};
use super::exported::seals::{Chain, Report};
use super::imported::actions::{ActionType, ShapeKind};
use super::imported::settings::{Access, Allowance, Enforcement, Layer, Policy, Role};
use super::imported::verdicts::{Mode, Risk, Verdict};
