//! Joins analysis, rules, policy and what was learned into a verdict.

pub mod assess;
pub(crate) mod circumstance;
pub mod decide;
mod observe;
pub mod output;
pub mod past;
pub mod tokens;
