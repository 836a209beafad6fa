//! What is usual in a repository, and how far a call departs from it.

pub mod baseline;
pub mod classify;
pub mod step_up;
pub mod trace;
