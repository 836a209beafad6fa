//! Which session a conversation counts as, for an agent whose subagents do not name their parent.
//!
//! A conversation whose start was announced is a session. Any other joins that of the conversation in its workspace
//! which last began or started a subagent. A wrong guess only shares taint that was not its own.

use std::path::Path;

use anyhow::Result;

use super::sessions::{note_path, write_note};
use crate::agents::hooks::Origin;
use crate::small_file;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Occasion {
    SessionStart,
    SubagentStart,
    Call,
}

/// Gives `origin` the session that it counts as.
pub fn adopt(origin: &mut Origin, occasion: Occasion) -> Result<()> {
    let (Some(workspace), Some(conversation)) = (&origin.workspace, &origin.session) else {
        return Ok(());
    };
    let own = note_path(&[b"conversation", conversation.as_bytes()])?;
    let latest = note_path(&[b"workspace", workspace.as_bytes()])?;
    let read = |path: &Path| small_file::read_text(path).ok();
    let known = read(&own);
    let parent = || read(&latest).filter(|_| occasion != Occasion::SessionStart);
    let session = known.clone().or_else(parent).unwrap_or_else(|| conversation.clone());
    // Without these notes the guess is made again next time, which is no reason to stop this call.
    if known.is_none() {
        write_note(&own, session.as_bytes()).ok();
    }
    if known.is_none() || occasion != Occasion::Call {
        write_note(&latest, session.as_bytes()).ok();
    }
    origin.session = Some(session);
    Ok(())
}
