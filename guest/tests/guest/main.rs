//! The guest's logic, run natively.
#![allow(clippy::unwrap_used)]

mod baseline_vectors;
mod canonical;
mod corpus;
mod fold;
mod patterns;
mod policy;
mod rule_examples;
mod scene;
mod support;
