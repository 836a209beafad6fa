//! Warming baselines from trace files and from past sessions.

mod fold;
mod import;
mod pending;
mod refusal;
mod traces;

pub use import::{Import, Imported, Skip};
pub use pending::{Seeded, SeededEntity};
pub use refusal::Refusal;
pub use traces::Traces;
