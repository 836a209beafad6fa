//! Credentials, personal numbers and hidden characters in text.

pub(crate) mod content;
pub mod redact;
pub mod secrets;
pub mod storable;
