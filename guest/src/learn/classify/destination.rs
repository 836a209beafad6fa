//! Where an action sends data.

use super::Inferred;
use crate::model::action::{Action, DestinationClass};
use crate::model::address::{Address, after_scheme, authority};

/// The text that names the action's destination.
pub fn text<'a>(action: &Action<'a>) -> Option<&'a str> {
    let is_address = |target: &&str| action.action_type.is_egress() || after_scheme(target).is_some();
    action.destination.or_else(|| action.target.filter(is_address))
}

/// The start of `text` that settles its [`Address`]. A URL's path plays no part,
/// and leaving it out lets one parse serve every URL of a host.
pub fn deciding_part(text: &str) -> &str {
    match authority(text) {
        Some(part) if part.end < text.len() && text[part.clone()].bytes().any(|byte| byte.is_ascii_alphanumeric()) => {
            &text[..=part.end]
        }
        _ => text,
    }
}

pub fn class(action: &Action, is_named: bool, address: Option<&Address>) -> Inferred<DestinationClass> {
    match address {
        None if is_named => (DestinationClass::UnknownExternal, 0.5),
        None if action.action_type.is_egress() => (DestinationClass::UnknownExternal, 0.2),
        None => (DestinationClass::None, 0.8),
        Some(address) if address.is_internal() => (DestinationClass::Internal, 0.8),
        Some(address) if address.is_trusted() => (DestinationClass::KnownExternal, 0.9),
        Some(_) => (DestinationClass::UnknownExternal, 0.7),
    }
}
