//! Why a trace file was refused: line numbers and fixed words, never content.

use std::fmt;

use crate::base::wit::traces::Chunk;

const LISTED_LINES: usize = 100;
/// Each role is an entity with up to some thousand rows to write under the store's lock.
pub const MOST_ROLES: usize = 4096;

#[derive(Debug)]
pub enum Refusal {
    InvalidRows(InvalidRows),
    TooManyRoles,
}

#[derive(Debug, Default)]
pub struct InvalidRows {
    listed: Vec<u64>,
    causes: Vec<Cause>,
}

#[derive(Debug)]
struct Cause {
    hint: String,
    rows: u64,
    first_line: u64,
}

impl InvalidRows {
    pub fn add(&mut self, chunk: &Chunk, lines_before: u64) {
        let lines = chunk.bad_lines.iter().map(|&line| lines_before + u64::from(line));
        self.listed.extend(lines.take(LISTED_LINES - self.listed.len()));
        for fault in &chunk.faults {
            match self.causes.iter_mut().find(|cause| cause.hint == fault.hint) {
                Some(cause) => cause.rows += u64::from(fault.rows),
                None => self.causes.push(Cause {
                    hint: fault.hint.clone(),
                    rows: fault.rows.into(),
                    first_line: lines_before + u64::from(fault.first_line),
                }),
            }
        }
    }

    pub fn count(&self) -> u64 {
        self.causes.iter().map(|cause| cause.rows).sum()
    }
}

impl Refusal {
    pub fn hints(&self) -> Vec<String> {
        match self {
            Self::InvalidRows(invalid) => (invalid.causes.iter())
                .map(|cause| format!("{} row(s), first at line {}: {}", cause.rows, cause.first_line, cause.hint))
                .collect(),
            Self::TooManyRoles => {
                vec!["`agent_role` names a kind of agent, such as `frontend`, not a session or a call".into()]
            }
        }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::InvalidRows(invalid) => {
                let lines: Vec<String> = invalid.listed.iter().map(u64::to_string).collect();
                let more = if invalid.count() > lines.len() as u64 { ", ..." } else { "" };
                write!(formatter, "{} invalid row(s) at line(s): {}{more}", invalid.count(), lines.join(", "))
            }
            Self::TooManyRoles => write!(formatter, "more than {MOST_ROLES} distinct roles"),
        }
    }
}

impl std::error::Error for Refusal {}
