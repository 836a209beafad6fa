//! The real agents, driven by a scripted model. `scripts/test-agents` installs them and runs this.
//!
//! An agent does run what the model asks, so every call here must be harmless in a throw-away repository.
#![allow(clippy::unwrap_used)]

mod claude;
mod codex;
mod copilot;
mod deploy;
mod every_agent;
mod gemini;
mod managed;
mod model;
mod opencode;
mod pi;
mod plugin;
mod programs;
mod qwen;
mod restore;
mod rig;
#[path = "../cli/support.rs"]
#[allow(dead_code, reason = "the other tests use the rest")]
mod support;
mod wire;
