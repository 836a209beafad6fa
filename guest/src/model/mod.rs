//! What a call does and what is said of it, in the types that every higher layer shares.

pub mod action;
pub mod address;
pub mod declared;
pub(crate) mod digest;
pub mod effects;
pub mod files;
pub mod fingerprint;
pub mod operation;
pub mod script;
pub mod starts;
pub mod value;
pub mod verdict;
pub mod words;
