//! Looking at the set-up and the record, without deciding a live call.

pub mod audit;
pub mod calls;
pub mod doctor;
pub mod friction;
pub mod log;
pub mod otlp;
pub mod output_file;
pub mod policy_test;
pub mod replay;
pub mod report;
pub mod status;
