//! End-to-end tests of the real binary and the real guest.
#![allow(clippy::unwrap_used)]

mod python;
mod support;
