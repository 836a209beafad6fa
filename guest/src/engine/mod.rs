//! Joins analysis, rules, policy and what was learned into a verdict.

pub mod assess;
pub mod audited;
pub mod basis;
pub mod case;
mod circumstance;
pub mod decide;
mod new_shapes;
mod objections;
mod observe;
pub mod output;
pub mod past;
mod research;
mod scripts;
pub mod settle;
pub mod stop;
pub mod tokens;
mod waivers;
