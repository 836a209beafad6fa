//! The answers to the guest's questions about the project.

mod paths;
mod work;

pub use work::Session;
