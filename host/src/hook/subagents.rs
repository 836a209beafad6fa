//! Which session a conversation counts as, for an agent whose subagents have conversations of their own.
//!
//! Where no parent is named, a conversation whose start was announced is a session. Any other joins that of the
//! conversation in its workspace which last began or started a subagent. A wrong guess only shares taint.

use std::path::Path;

use anyhow::Result;

use crate::agents::hooks::{Origin, Parent};
use crate::agents::sessions::{note_path, write_note};
use crate::os::small_file;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Occasion {
    SessionStart,
    SubagentStart,
    Call,
}

/// Gives `origin` the session that it counts as.
pub fn adopt(origin: &mut Origin, occasion: Occasion) -> Result<()> {
    let (Some(parent), Some(conversation)) = (&origin.parent, &origin.session) else {
        return Ok(());
    };
    let note_of = |conversation: &str| note_path(&[b"conversation", conversation.as_bytes()]);
    let read = |path: &Path| small_file::read_text(path).ok();
    let own = note_of(conversation)?;
    let known = read(&own);
    // Without these notes the session is worked out again next time, which is no reason to stop this call.
    let session = match parent {
        Parent::Named(parent) => read(&note_of(parent)?).unwrap_or_else(|| parent.clone()),
        Parent::SomeoneIn(workspace) => {
            let latest = note_path(&[b"workspace", workspace.as_bytes()])?;
            let guess = || read(&latest).filter(|_| occasion != Occasion::SessionStart);
            let session = known.clone().or_else(guess).unwrap_or_else(|| conversation.clone());
            if known.is_none() || occasion != Occasion::Call {
                write_note(&latest, session.as_bytes()).ok();
            }
            session
        }
    };
    if known.is_none() {
        write_note(&own, session.as_bytes()).ok();
    }
    origin.session = Some(session);
    Ok(())
}
