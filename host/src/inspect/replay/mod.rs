//! What a policy would have done to past sessions. It uses today's rules, and changes nothing.

mod trial;

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::Result;
pub use trial::Totals;
use trial::Trial;

use crate::agents;
use crate::agents::transcripts::{Counts, Files, Past, Reader, Record};
use crate::base::bulk::Progress;
use crate::base::key::Key;
use crate::base::stamp::Stamp;
use crate::base::wit::decisions::Call;
pub use crate::base::wit::decisions::Ruling;
use crate::base::wit::policies::{Difference, Resolved};
use crate::base::wit::verdicts::Mode;
use crate::policy::{self, InForce};
use crate::sandbox::Sandbox;
use crate::state::{Repository, catalogue};

pub struct Replay<'a> {
    pub repository: &'a Repository,
    pub files: Files,
    pub progress: Progress<'a>,
    pub candidate: Candidate,
    pub options: Options,
}

/// The policy to try.
pub enum Candidate {
    InForce,
    /// The policy in force, in another mode.
    Mode(Mode),
    /// A recorded version, by eight or more digits of its id.
    Version(String),
    /// The policy in force, with this file in place of the team's.
    File(PathBuf),
}

#[derive(Clone, Copy)]
pub struct Options {
    /// A call that was allowed and ran teaches the scratch baseline.
    pub learns: bool,
    /// An approval quiets later step-ups of its action type.
    pub has_budget: bool,
    /// Score every call, even where that cannot change its verdict.
    pub always_scores: bool,
    /// It stops once it has decided this many.
    pub most_calls: Option<u64>,
}

pub struct Replayed {
    pub read: Counts,
    pub policy: Resolved,
    pub totals: Totals,
    /// Log rows, which have no arguments, and calls that no hook could have read.
    pub unjudged: u64,
    /// None if the policy tried is the one in force.
    pub comparison: Option<Comparison>,
}

pub struct Comparison {
    pub version: String,
    pub totals: Totals,
    /// How the policy tried differs from the one in force.
    pub fields: Vec<Difference>,
    /// The calls on which it is the stricter, and the looser.
    pub stricter: u64,
    pub looser: u64,
}

impl Replay<'_> {
    /// `visit` sees each call's ruling under the policy tried.
    pub fn run(self, mut visit: impl FnMut(&Ruling, &Past) -> Result<()>) -> Result<Replayed> {
        let (repository, key) = (self.repository, Key::load_or_draft()?);
        let mut sandbox = Sandbox::new(Some(&key))?;
        let in_force = policy::in_force(&mut sandbox, repository, None, Stamp::now())?;
        let mut tried =
            Trial::new(self.candidate.resolve(&in_force, repository, &mut sandbox)?, repository, &key, self.options)?;
        let is_other = tried.policy.version != in_force.resolved.version;
        let mut present =
            is_other.then(|| Trial::new(in_force.resolved, repository, &key, self.options)).transpose()?;

        let (place, mut seen) = (agents::place(repository), HashSet::new());
        let (mut unjudged, mut stricter, mut looser) = (0, 0, 0);
        let mut reader = Reader::new(self.files, repository, true, self.progress);
        while self.options.most_calls != Some(tried.totals.calls())
            && let Some(past) = reader.next_call()?
        {
            if !seen.insert(past.id.mark(&key)) {
                continue;
            }
            let call = match &past.record {
                Record::Call(recorded) => {
                    let call = recorded.call().and_then(|call| call.for_guest());
                    call.ok().map(|call| (recorded, Call { oversight: recorded.oversight(), ..call }))
                }
                Record::Logged(_) => None,
            };
            let Some((recorded, call)) = call else {
                unjudged += 1;
                continue;
            };
            let place = place.rooted_at(&past.session.root);
            let ruling = tried.decide(&past, recorded, &call, &place)?;
            if let Some(present) = &mut present {
                let (verdict, otherwise) =
                    (ruling.decision.acted as u8, present.decide(&past, recorded, &call, &place)?.decision.acted as u8);
                stricter += u64::from(verdict > otherwise);
                looser += u64::from(verdict < otherwise);
            }
            visit(&ruling, &past)?;
        }
        let compare = |present: Trial| -> Result<Comparison> {
            let fields = sandbox.compare(&present.policy.canonical, &tried.policy.canonical)?;
            Ok(Comparison { version: present.policy.version, totals: present.totals, fields, stricter, looser })
        };
        let comparison = present.map(compare).transpose()?;
        Ok(Replayed { read: reader.counts, policy: tried.policy, totals: tried.totals, unjudged, comparison })
    }
}

impl Candidate {
    /// What has the form of an id is one, unless a file has that name.
    pub fn named(name: PathBuf) -> Self {
        let is_id = |text: &&str| text.starts_with("pv1:") || text.bytes().all(|byte| byte.is_ascii_hexdigit());
        match name.to_str().filter(is_id) {
            Some(id) if !name.is_file() => Self::Version(id.to_owned()),
            _ => Self::File(name),
        }
    }

    fn resolve(&self, in_force: &InForce, repository: &Repository, sandbox: &mut Sandbox) -> Result<Resolved> {
        match self {
            Self::Mode(mode) if *mode != in_force.resolved.policy.mode => in_force.with_mode(sandbox, *mode),
            Self::InForce | Self::Mode(_) => Ok(in_force.resolved.clone()),
            Self::File(path) => in_force.with_file(sandbox, path),
            Self::Version(prefix) => {
                let catalogue::Version { id, canonical } = catalogue::find(repository, sandbox, prefix)?;
                Ok(Resolved {
                    policy: sandbox.restore(&canonical)?,
                    version: id,
                    canonical,
                    warnings: Vec::new(),
                    pin: None,
                    valid_until: None,
                })
            }
        }
    }
}
