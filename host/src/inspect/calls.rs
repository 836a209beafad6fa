//! Finding the call behind a row of the log, which holds no argument.

use std::path::PathBuf;

use anyhow::{Result, bail};

use super::log::{self, Filter, Logged};
use crate::agents::transcripts::{Files, Reader, Record};
use crate::agents::{self, sessions};
use crate::base::bulk::Progress;
use crate::base::error::UserError;
use crate::base::key::{Key, Mark};
use crate::base::terms::Terms;
use crate::base::wit::decisions::Call;
use crate::policy;
use crate::sandbox::Sandbox;
use crate::state::Repository;
pub use crate::state::stops::Stop;

/// A logged call, as far as it can be found.
pub struct Found {
    pub repository: Repository,
    pub row: Logged,
}

/// A call in an agent's own transcript.
pub struct Transcribed {
    pub file: PathBuf,
    pub stop: Stop,
}

impl Found {
    /// By the start of its action id. Unless `only_here`, the person may be in another folder than the agent was.
    pub fn by_id(here: Repository, only_here: bool, prefix: &str) -> Result<Self> {
        let others = if only_here { Vec::new() } else { sessions::repositories()? };
        for (place, repository) in [here].into_iter().chain(others).enumerate() {
            let (filter, mut rows) = (Filter { action: Some(prefix.to_owned()), ..Filter::default() }, Vec::new());
            let read = log::each(&repository, filter, 2, |row| {
                rows.push(row);
                Ok(())
            });
            // Another repository's trouble is not this command's.
            read.or_else(|error| if place == 0 { Err(error) } else { Ok(()) })?;
            match rows.pop() {
                Some(row) if rows.is_empty() => return Ok(Self { repository, row }),
                Some(_) => bail!(UserError::new("several actions have ids that start so").hint("give more of the id")),
                None => {}
            }
        }
        bail!(UserError::new("no decision has that action id").hint("`doberman log` shows each action's id"))
    }

    /// What the hook kept, if it stopped the call within the last day.
    pub fn kept(&self) -> Option<Stop> {
        Stop::find(&self.row.action_id)
    }

    /// Searches the sessions that the agents keep, the newest first.
    pub fn transcribed(&self) -> Result<Option<Transcribed>> {
        let (Some(key), Some(wanted)) = (Key::load()?, self.row.call_fp.as_deref().and_then(Mark::of_fingerprint))
        else {
            return Ok(None);
        };
        let mut reader = Reader::new(Files::discover()?.newest_first(), &self.repository, false, Progress(&|_| {}));
        while let Some(past) = reader.next_call()? {
            if let Record::Call(recorded) = &past.record
                && past.id.mark(&key) == wanted
            {
                let call = Call { oversight: recorded.oversight(), ..recorded.call()?.for_guest()? };
                let (mut sandbox, place) =
                    (Sandbox::new(Some(&key))?, agents::place(&self.repository).rooted_at(&past.session.root));
                let rules: Vec<String> = self.row.explanations.iter().map(|said| said.rule.clone()).collect();
                let allowances =
                    sandbox.narrowest_allowances(&call, &place, &policy::current(&self.repository)?.policy, &rules)?;
                let stop = Stop {
                    cwd: call.cwd.clone().into(),
                    text: Some(sandbox.show(&call)?),
                    allowances: allowances.iter().map(Terms::of).collect(),
                };
                return Ok(Some(Transcribed { file: past.session.file.clone(), stop }));
            }
        }
        Ok(None)
    }
}
