//! The history that people already have: agents' transcripts, and decision logs.
//!
//! The formats are their vendors' own and unstable, so a line that is cut off or unknown
//! is skipped and counted. Nothing that is read here is ever stored or printed.

mod files;
pub mod format;
mod log;
mod reader;
mod unknown;

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
pub use files::Files;
pub use reader::{Counts, Reader};

use super::{Agent, Tool, json};
pub use crate::agents::transcripts::format::Outcome;
use crate::base::call::{Call, Oversight, call_mark};
use crate::base::key::{Key, Mark};
use crate::base::wit::pasts::Logged;

/// A call from the past.
pub struct Past {
    /// The same in every copy of the call.
    pub id: PastId,
    pub record: Record,
    pub outcome: Outcome,
    pub session: Arc<Session>,
}

pub enum PastId {
    /// As the agent gave it.
    Call(Arc<str>),
    /// As a log keeps it.
    Fingerprint(Arc<str>),
}

pub enum Record {
    Call(RecordedCall),
    /// A log holds no arguments, only classes.
    Logged(Logged),
}

pub struct RecordedCall {
    agent: &'static dyn Agent,
    /// The tool, the time and the input in one allocation, since freeing on another thread is slow.
    text: String,
    time: Range<usize>,
    cwd: Arc<PathBuf>,
    /// JSON, if the reader was asked to keep outputs.
    pub output: Option<String>,
}

/// One file.
pub struct Session {
    pub file: PathBuf,
    /// The folder that its paths are relative to.
    pub root: PathBuf,
    /// Counts the files read.
    pub number: usize,
    /// Its id, if the agent gives its hooks no call ids.
    pub id: Option<String>,
}

impl Past {
    /// As the transcript gives it.
    pub fn time(&self) -> Option<&str> {
        match &self.record {
            Record::Call(call) => Some(call.at()).filter(|at| !at.is_empty()),
            Record::Logged(_) => None,
        }
    }

    pub fn bytes(&self) -> usize {
        match &self.record {
            Record::Call(call) => call.input().len() + call.output.as_ref().map_or(0, String::len),
            Record::Logged(_) => 0,
        }
    }
}

impl PastId {
    /// The same as that which a hook leaves for the call.
    pub fn mark(&self, key: &Key) -> Mark {
        match self {
            Self::Call(id) => call_mark(key, id),
            Self::Fingerprint(text) => Mark::of_fingerprint(text).unwrap_or_else(|| call_mark(key, text)),
        }
    }
}

impl RecordedCall {
    fn new(agent: &'static dyn Agent, parts @ [tool, at, _]: [&str; 3], cwd: Arc<PathBuf>) -> Self {
        Self { agent, text: parts.concat(), time: tool.len()..tool.len() + at.len(), cwd, output: None }
    }

    /// ISO 8601, or empty.
    pub fn at(&self) -> &str {
        &self.text[self.time.clone()]
    }

    /// JSON, parsed only when it is needed, on whichever thread that is.
    fn input(&self) -> &str {
        &self.text[self.time.end..]
    }

    /// What a hook would have said before the call.
    pub fn oversight(&self) -> Oversight {
        self.translate().map_or(Oversight::FULL, |tool| tool.oversight)
    }

    /// The call as a hook would have seen it.
    pub fn call(&self) -> Result<Call> {
        Ok(self.translate()?.called_in(&self.cwd))
    }

    fn translate(&self) -> Result<Tool> {
        let input = json::unwrapped(json::parse(self.input().as_bytes()).context("its input is not JSON")?);
        self.agent.translate(&self.text[..self.time.start], input)
    }
}
