//! The values that every layer speaks of.

pub mod bulk;
pub mod call;
pub mod entity;
pub mod error;
pub mod git;
pub mod key;
pub mod names;
pub mod stamp;
pub mod terms;
pub mod text;
pub mod wit;
