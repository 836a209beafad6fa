//! Everything that differs between operating systems.
#![cfg_attr(not(all(target_os = "linux", target_env = "gnu")), allow(unused_variables, unused_mut, unused_imports))]

mod deferral;
pub mod entries;
mod files;
mod folders;
mod memory;
mod paths;
mod process;
pub mod small_file;
pub mod whole_file;
#[cfg(windows)]
mod windows;

pub use deferral::defer_signals;
pub use files::*;
pub use folders::*;
pub use memory::*;
pub use paths::*;
pub use process::*;
#[cfg(windows)]
pub use windows::RefusingAllocator;
