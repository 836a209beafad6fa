//! A request, with the names that the guest and the store know it by.

use anyhow::Result;

use super::Request;
use crate::base::call::call_mark;
use crate::base::key::Key;
use crate::base::wit::decisions;
use crate::state::store::calls::CallKey;
use crate::state::store::decisions::is_plain_session;

pub(super) struct Keyed<'a> {
    pub request: Request<'a>,
    pub for_guest: decisions::Request,
    pub key: CallKey,
    /// The session as it is stored.
    pub session: Option<String>,
}

impl<'a> Keyed<'a> {
    pub fn new(request: Request<'a>, key: &Key) -> Result<Self> {
        let Request { is_changed_tool, is_destructive_tool, oversight, .. } = request;
        let call = decisions::Call { oversight, ..request.call.for_guest()? };
        Ok(Self {
            key: CallKey {
                session: key.mark(&["session", request.session.unwrap_or_default()]),
                call: request.id.map(|id| call_mark(key, id)),
                // The same before and after a call, which may itself have changed the folder.
                action: key.mark(&["action", &call.tool, &call.arguments]),
                event: request.fired_at.map(|time| key.mark(&["event", time])),
                route: request.route,
            },
            for_guest: decisions::Request { call, is_changed_tool, is_destructive_tool, fault: None, explains: false },
            session: request.session.map(|id| stored_session(id, key)),
            request,
        })
    }

    pub fn scope(&self) -> &str {
        self.session.as_deref().unwrap_or("no-session")
    }

    pub fn challenge_path(&self) -> &'static str {
        super::challenge_path(self.request.channel)
    }
}

pub(super) fn stored_session(id: &str, key: &Key) -> String {
    if is_plain_session(id) { id.to_owned() } else { key.fingerprint(id.as_bytes()).into() }
}
