//! Teaching baselines from the past, and looking after them.

pub mod memory;
pub mod seed;
