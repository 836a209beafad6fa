//! The live guard: decide a call and record that, then learn from it once it has run.

mod after;
mod answer;
pub mod approve;
mod backlog;
mod before;
mod judge;
mod keyed;
pub mod pins;
mod prune;
mod records;
mod resident;
mod stop;
mod words;

pub use answer::Answer;
use anyhow::{Result, anyhow};
use backlog::Backlog;
use judge::Judge;
pub use judge::{check, check_under, rehearsal, try_plugins};
use keyed::Keyed;
pub use prune::Limits;
use resident::Resident;
use serde_json::Value;
pub(crate) use words::{HIDDEN_SECRET, SHOWN_SECRET};

use crate::base::call::{Call, Oversight, Route};
use crate::base::entity::EntityId;
use crate::base::error::describe;
use crate::base::key::Key;
pub use crate::base::wit::baselines::Surprise;
pub use crate::base::wit::decisions::Effect;
use crate::base::wit::decisions::{Assessment, Decision, Pending};
use crate::base::wit::policies::Resolved;
use crate::gate::{self, Prompt};
use crate::os::FileState;
use crate::plugins::Remark;
use crate::sandbox::Session;
use crate::state::copies::Kept;
use crate::state::seals::{self, Head};
use crate::state::store::{self, Store};
use crate::state::{Database, Repository, markers};

pub(crate) const CHANNEL_OF_PROXY: &str = "mcp";

/// Guards the calls in one repository.
pub struct Guard {
    judge: Judge,
    /// Or why the store, or the key to it, cannot be used. The rules still run, but nothing passes.
    store: Result<Store, String>,
    /// Of the key's file and the store's, as a resident guard opened them.
    inodes: [Option<u64>; 2],
    backlog: Option<Backlog>,
    /// The session of every call, where the caller has noted its start.
    pub(crate) session: Option<Session>,
}

/// A call, and who makes it.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    /// What the agent wants to do.
    pub call: &'a Call,
    /// Taint is kept per session.
    pub session: Option<&'a str>,
    /// The agent's own id for the call. Hooks that announce one id together share one decision.
    pub id: Option<&'a str>,
    /// With no id: the event's time, which is the same for every hook that it fires.
    #[doc(hidden)]
    pub fired_at: Option<&'a str>,
    /// Its hook may be running beside others of ours.
    #[doc(hidden)]
    pub route: Route,
    /// The user's message that the call answers, if the agent tells.
    pub turn: Option<&'a str>,
    /// How the call came, such as `claude`.
    pub channel: &'a str,
    /// How an AUTH reaches a person.
    pub asking: Asking,
    /// The call may have been announced already, under an id.
    pub is_follow_up: bool,
    /// The tool's definition is not the one that was pinned.
    pub is_changed_tool: bool,
    /// Its server lists it with a true `destructiveHint`.
    pub is_destructive_tool: bool,
    /// What the caller can still do about the call once it has started.
    pub oversight: Oversight,
}

impl<'a> Request<'a> {
    /// A request whose AUTH is refused with a code. `id` must be unique within `session`.
    pub fn new(call: &'a Call, session: &'a str, id: &'a str) -> Self {
        Self {
            call,
            session: Some(session),
            id: Some(id),
            fired_at: None,
            route: Route::Settings,
            turn: None,
            channel: "library",
            asking: Asking::Code,
            is_follow_up: false,
            is_changed_tool: false,
            is_destructive_tool: false,
            oversight: Oversight::FULL,
        }
    }
}

/// How an AUTH reaches a person.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Asking {
    /// The caller asks, and reports the call as run only if the answer was yes.
    Caller,
    /// The call is refused with a code for `doberman approve`.
    Code,
    /// The call is refused.
    Nobody,
}

impl Asking {
    pub(crate) fn as_allowed(caller_can_ask: bool) -> Self {
        match std::env::var_os("DOBERMAN_AUTODENY_AUTH") {
            Some(set) if set == "1" => Self::Nobody,
            _ if caller_can_ask => Self::Caller,
            _ => Self::Code,
        }
    }
}

/// The decision on one call.
pub struct Ruling {
    /// What to do with the call.
    pub next: Next,
    /// As the log shows it.
    pub action_id: String,
    /// What could not be recorded. It changes no verdict.
    pub warning: Option<String>,
    /// The other kind of hook has given this very answer.
    pub(crate) is_repeat: bool,
    pub(crate) assessment: Assessment,
    pub(crate) decision: Decision,
    /// The learned layer's rules that would ask if the findings were allowed.
    masked: Vec<String>,
    /// [`check`] gives it exactly. That of a live call which passed may be too high, or missing.
    pub(crate) surprise: Option<Surprise>,
    /// The very snapshot that decided.
    pub(crate) policy: Resolved,
    /// What the log keeps as its evidence.
    basis: String,
    /// `doberman allow` can end this stop.
    is_allowable: bool,
    pending: Pending,
    entity: EntityId,
    pub(crate) remarks: Vec<Remark>,
    /// The copy of what the call destroys.
    kept: Option<Kept>,
}

/// What to do with a call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Next {
    /// Run it, and then call [`Guard::observe`].
    Run,
    /// Show a person [`Ruling::reason`], and give [`Guard::answer`] what they say.
    Ask,
    /// Give the model [`Ruling::reason`] instead.
    Refuse {
        /// With this, `doberman approve` lets the same call through once.
        code: Option<String>,
    },
}

/// What a call's output came to.
pub struct Observed {
    /// The output less its secrets, if it held any and the caller can withhold it. Give this to the model instead.
    pub redacted: Option<Value>,
    /// It held a secret that the caller cannot withhold.
    pub has_shown_secret: bool,
    /// What could not be recorded.
    pub warning: Option<String>,
    /// The other kind of hook has withheld this very output.
    #[doc(hidden)]
    pub is_repeat: bool,
}

impl Guard {
    /// For a process that guards a call or two. It creates the key and the store, if they are missing.
    pub fn open(repository: Repository) -> Result<Self> {
        let (key, store) = match Key::load_or_create() {
            Ok(key) => {
                let store = Store::open_live(&repository, &key);
                (key, store)
            }
            Err(error) => (Key::draft()?, Err(error)),
        };
        Ok(Self {
            judge: Judge::new(repository, key)?,
            store: store.map_err(|error| describe(&error)),
            inodes: [None; 2],
            backlog: None,
            session: None,
        })
    }

    /// For a process that guards many calls. It keeps the policy and the baseline in memory, follows
    /// what other processes change, and also runs the half-space trees and the drift detector.
    pub fn resident(repository: Repository) -> Result<Self> {
        let mut guard = Self::open(repository)?;
        guard.judge.resident = Some(Resident::new(guard.repository())?);
        guard.inodes = guard.inodes_now()?;
        Ok(guard)
    }

    /// Like [`Self::reopen_if_broken`], and also once its key or store is no longer the one on disk.
    fn reopen_if_replaced(&mut self) -> Result<()> {
        if self.judge.resident.is_some() && self.inodes != self.inodes_now()? {
            self.restart()
        } else {
            self.reopen_if_broken()
        }
    }

    /// Starts a resident guard afresh after a trap, or if it has no store.
    fn reopen_if_broken(&mut self) -> Result<()> {
        if self.judge.resident.is_some() && (self.store.is_err() || self.judge.sandbox.has_trapped()) {
            self.restart()?;
        }
        Ok(())
    }

    fn restart(&mut self) -> Result<()> {
        let fresh = Self::resident(self.repository().clone())?;
        *self = Self { backlog: self.backlog.take().map(Backlog::only_ended), ..fresh };
        Ok(())
    }

    fn inodes_now(&self) -> Result<[Option<u64>; 2]> {
        Ok([Key::path()?, self.repository().location().path(Database::Store)]
            .map(|file| Some(FileState::of(&file)?.inode)))
    }

    /// The one that it was opened for.
    pub fn repository(&self) -> &Repository {
        &self.judge.repository
    }

    fn keyed<'a>(&self, request: Request<'a>) -> Result<Keyed<'a>> {
        let mut keyed = Keyed::new(request, &self.judge.key)?;
        keyed.for_guest.fault = self.store.as_ref().err().cloned();
        Ok(keyed)
    }

    /// Now and then, makes the rows up to `head` durable and anchors them. Other calls pay for no sync.
    fn anchor_if_due(&mut self, head: Option<Head>) -> Result<()> {
        let longest = match &self.judge.resident {
            // With its first link anchored, a log cannot be emptied unnoticed.
            _ if head.as_ref().is_some_and(|head| head.seq == 1) => 0,
            Some(_) => store::LONGEST_RESIDENT_WAL_BYTES,
            None => store::LONGEST_WAL_BYTES,
        };
        match (&self.store, head) {
            (Ok(store), Some(head)) if store.checkpoint_if_due(longest, head.seq)? => {
                seals::decisions::anchor(&self.judge.repository, &mut self.judge.sandbox, &head)
            }
            _ => Ok(()),
        }
    }
}

/// Forgets all that the repository's sessions have seen, once the strongest enrolled factor is given.
/// Returns the number of rows deleted.
pub fn clear_taint(repository: &Repository, prompt: &mut dyn Prompt) -> Result<usize> {
    let rows = gate::recorded(repository, "taint clear", ["present", "cleared"], prompt, store::taint::clear)?;
    markers::clear(repository)?;
    Ok(rows)
}

/// The `auth_path` of a call that needed a person.
fn challenge_path(channel: &str) -> &'static str {
    if channel == CHANNEL_OF_PROXY { "proxy_challenge" } else { "host_hook_challenge" }
}

fn usable(store: &mut Result<Store, String>) -> Result<&mut Store> {
    store.as_mut().map_err(|cause| anyhow!(cause.clone()))
}
