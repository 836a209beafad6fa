//! The guest's logic, run natively.
#![allow(clippy::unwrap_used)]

mod baseline_vectors;
mod corpus;
mod fold;
mod patterns;
mod rule_examples;
mod scene;
mod support;
