//! Doberman's host: it runs the sandboxed guest, and supplies the clock, the key and storage.

pub mod audit;
pub mod doctor;
pub mod error;
pub mod gate;
pub mod key;
pub mod memory;
pub mod platform;
pub mod policy;
pub mod repository;
pub mod sandbox;
pub mod seals;
pub mod seed;
pub mod stamp;
pub mod status;
pub mod store;
