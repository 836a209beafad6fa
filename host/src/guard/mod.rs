//! The live guard: decide a call and record that, then learn from it once it has run.

mod after;
pub mod approve;
mod before;
mod call;
mod judge;
mod prune;
mod words;

use anyhow::Result;
pub(crate) use before::REDEEMED;
pub use call::Call;
pub(crate) use call::place;
use judge::Judge;
pub(crate) use judge::is_budget_spent;
pub use judge::{Judgement, check, check_under};
pub use prune::prune_log;
use serde_json::Value;

use crate::error::describe;
use crate::key::{Fingerprint, Key};
use crate::repository::Repository;
use crate::sandbox::wit::decisions;
use crate::seals::{self, Head};
use crate::store::Store;
use crate::store::calls::CallKey;
use crate::store::decisions::is_plain_session;

/// Guards the calls in one repository.
pub struct Guard {
    judge: Judge,
    /// Or why the store, or the key to it, cannot be used. The rules still run, but nothing passes.
    store: Result<Store, String>,
}

/// A call, and who makes it.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub call: &'a Call,
    /// Taint is kept per session.
    pub session: Option<&'a str>,
    /// The agent's own id for the call. One id is decided once and learned once.
    pub id: Option<&'a str>,
    /// How the call came, such as `claude`.
    pub channel: &'a str,
    pub asking: Asking,
    /// The call may have been announced already, under an id.
    pub is_follow_up: bool,
}

/// How an AUTH reaches a person.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Asking {
    /// The caller asks, and reports the call as run only if the answer was yes.
    Caller,
    /// The call is refused with a code for `doberman approve`.
    Code,
    Nobody,
}

pub struct Ruling {
    pub next: Next,
    pub judgement: Judgement,
    /// As the log shows it.
    pub action_id: String,
    /// What could not be recorded. It changes no verdict.
    pub warning: Option<String>,
}

/// What to do with a call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Next {
    Run,
    Ask,
    /// With a code, a person can let the same call through once.
    Refuse {
        code: Option<String>,
    },
}

pub struct Observed {
    /// The output less its secrets, if it held any. Give this to the model instead.
    pub redacted: Option<Value>,
    pub warning: Option<String>,
}

/// A request in the terms of the guest and the store.
struct Prepared<'a> {
    request: Request<'a>,
    call: decisions::Call,
    key: CallKey,
    /// The session as it is stored.
    session: Option<String>,
}

impl Guard {
    /// Creates the key and the store, if they are missing.
    pub fn open(repository: Repository) -> Result<Self> {
        let (key, store) = match Key::load_or_create() {
            Ok(key) => (key, Store::open_live(&repository)),
            Err(error) => (Key::draft()?, Err(error)),
        };
        Ok(Self { judge: Judge::new(repository, key)?, store: store.map_err(|error| describe(&error)) })
    }

    pub fn repository(&self) -> &Repository {
        &self.judge.repository
    }

    fn prepare<'a>(&self, request: Request<'a>) -> Result<Prepared<'a>> {
        let (call, key) = (request.call.for_guest()?, &self.judge.key);
        let stored =
            |id: &str| if is_plain_session(id) { id.to_owned() } else { key.fingerprint(id.as_bytes()).into() };
        let key = CallKey {
            session: key.mark(&["session", request.session.unwrap_or_default()]),
            call: request.id.map(|id| call_fingerprint(key, id).mark()),
            action: self.judge.action(&call),
        };
        Ok(Prepared { request, call, key, session: request.session.map(stored) })
    }

    /// Now and then, makes the rows up to `head` durable and anchors them. Other calls pay for no sync.
    fn settle(&mut self, head: Option<Head>) -> Result<()> {
        match (&self.store, head) {
            (Ok(store), Some(head)) if store.checkpoint_if_due()? => {
                seals::decisions::anchor(&self.judge.repository, &mut self.judge.sandbox, &head)
            }
            _ => Ok(()),
        }
    }
}

impl Prepared<'_> {
    fn scope(&self) -> &str {
        self.session.as_deref().unwrap_or("no-session")
    }
}

/// How the log and the baseline remember a call's id.
pub(crate) fn call_fingerprint(key: &Key, id: &str) -> Fingerprint {
    key.fingerprint(format!("call|{id}").as_bytes())
}
