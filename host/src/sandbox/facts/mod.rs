//! The answers to the guest's questions about the project.

mod paths;
