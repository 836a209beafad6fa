//! What must hold for any input to each parser. `mutated.rs` tries a fixed sample, and `fuzz/` searches.

pub mod audit;
pub mod layers;
pub mod powershell;
pub mod scripts;
pub mod shell;
pub mod tables;
pub mod trace;
pub mod yaml;
