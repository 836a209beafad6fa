//! The spelling of values in files and stored rows.

#[path = "../../wit/shared.rs"]
mod shared;

pub use shared::*;

use crate::sandbox::wit::actions::ActionType;
use crate::sandbox::wit::policies::{Class, Threshold, Tone, Weight};
use crate::sandbox::wit::seals::{Chain, Report};
use crate::sandbox::wit::settings::{Enforcement, Policy};
use crate::sandbox::wit::verdicts::{Mode, Risk, Verdict};
