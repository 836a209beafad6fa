//! End-to-end tests of the real binary and the real guest.
#![allow(clippy::unwrap_used)]

mod baseline_vectors;
mod live;
mod memory;
mod python;
mod sandbox;
mod seed;
mod seed_faults;
mod support;
