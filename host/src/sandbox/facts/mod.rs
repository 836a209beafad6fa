//! The answers to the guest's questions about the project.

mod paths;
mod scripts;
mod work;

pub use work::{Session, Surveys};
