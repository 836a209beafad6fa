//! What is usual in a repository, and how far a call departs from it.

pub mod baseline;
pub mod classify;
pub mod shapes;
pub mod step_up;
pub mod trace;
