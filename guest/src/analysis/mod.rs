//! From a call to its effects. It never names a rule.

pub mod call;
mod posix;
mod powershell;
mod programs;
pub(crate) mod tool;
pub(crate) mod tool_start;

pub use posix::View;
pub(crate) use programs::{program_name, ssh_command};
