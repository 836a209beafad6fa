//! End-to-end tests of the real binary and the real guest.
#![allow(clippy::unwrap_used)]

mod audit;
mod baseline_vectors;
mod elevations;
mod faults;
mod finding;
mod fleet;
mod gaps;
mod gate;
mod generated;
mod history;
mod inputs;
#[cfg(target_os = "linux")]
mod life;
mod live;
mod loosening;
#[cfg(target_os = "linux")]
mod managed;
mod manual;
mod memory;
mod newcomer;
mod otlp;
mod plugins;
mod policy;
mod policy_python;
mod policy_support;
mod policy_versions;
mod python;
mod report;
#[cfg(target_os = "linux")]
mod restore;
mod runtimes;
mod sandbox;
mod seals;
mod seed;
mod seed_faults;
mod serve;
mod support;
mod tampering;

#[cfg(target_os = "linux")]
mod released;
