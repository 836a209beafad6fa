//! The guest's logic, run natively.
#![allow(clippy::unwrap_used)]

mod audits;
mod baseline_vectors;
mod canonical;
mod commands;
mod corpus;
mod decisions;
mod floors;
mod fold;
mod globs;
mod hostile;
mod hostile_projects;
mod layers;
mod mutated;
mod mutation;
mod patterns;
mod places;
mod policy;
mod powershell;
mod programs;
mod project;
mod properties;
mod redaction;
mod rule_examples;
mod scene;
mod scripts;
mod settled;
mod shapes;
mod support;
mod work;
