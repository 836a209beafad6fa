//! Questions of scope: whether a session may work in a folder, on a file or with a host. One answer serves for the
//! whole session. What a call destroys is asked about every time.

use serde::{Deserialize, Serialize};

use super::{Rule, files, grounds, network, policy, secrets};
use crate::model::effects::{Access, Send, Touch, Transfer};
use crate::model::files::{Site, kinds, name};
use crate::model::value::{Flow, HOLE};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum ScopeKind {
    Folder,
    File,
    Host,
}

/// What an approval opens.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Scope {
    pub kind: ScopeKind,
    /// Tells it from the rule's other scopes.
    pub name: String,
}

impl ScopeKind {
    /// What a finding adds to its words.
    pub fn promise(self) -> String {
        let noun = ["folder", "file", "destination"][self as usize];
        format!(" An approval holds for this {noun} until the session ends.")
    }
}

static RULES: [&Rule; 10] = [
    &files::WRITE_OUTSIDE,
    &files::SENSITIVE,
    &files::TOOL_SETTING,
    &policy::TEAM_SENSITIVE,
    &secrets::NEARBY,
    &secrets::HANDED_OVER,
    &secrets::CREDENTIAL_SENT,
    &network::DISGUISED,
    &network::UNTRUSTED,
    &network::UPLOAD,
];

/// Whether the rule can ask such a question.
pub fn has_scopes(rule: &str) -> bool {
    RULES.iter().any(|known| known.id == rule)
}

/// None if `rule` must ask about this access again.
pub fn of_file(rule: &str, site: &Site, touch: &Touch) -> Option<Scope> {
    let path = touch.path.as_str();
    if touch.access.removes() || touch.access == Access::PermitTree || path.contains(HOLE) {
        return None;
    }
    let parent = path.rsplit_once('/').map(|(parent, _)| parent).filter(|parent| *parent != site.root);
    let folder = match rule {
        _ if rule == files::WRITE_OUTSIDE.id => grounds::workplace(site, path),
        _ if rule == files::SENSITIVE.id => {
            parent.filter(|_| !kinds::is_verification_setting(name(&touch.spellings[0])))
        }
        // An agent's skills and commands are prose. Each change to any other setting may run new code.
        _ if rule == files::TOOL_SETTING.id => Some(parent.filter(|_| path.ends_with(".md"))?),
        _ => None,
    };
    let kind = if folder.is_some() { ScopeKind::Folder } else { ScopeKind::File };
    Some(Scope { kind, name: format!("{}|{}|{}", kind as u8, touch.access.changes(), folder.unwrap_or(path)) })
}

/// None if `rule` must ask about this transfer again.
pub fn of_transfer(rule: &str, send: &Send) -> Option<Scope> {
    let to = send.address.as_ref().filter(|to| !to.is_disguised)?;
    let may_command = rule == network::UPLOAD.id && send.transfer == Transfer::Upload && !send.only_submits;
    // Allowing what the model wrote allows no file to follow it.
    let name = format!("host|{}|{}", send.flow.has(Flow::FILE), to.identity());
    (!may_command).then_some(Scope { kind: ScopeKind::Host, name })
}
