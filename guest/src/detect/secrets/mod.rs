//! What the baseline's format counts as a secret. Its vectors fix that, so `crate::detect::content` finds the real ones.

mod assignment;
mod credential;
mod encoded;
mod weak;

pub use assignment::assigned_values;
pub use credential::credentials;
pub use encoded::{decoded_runs, encoded_secrets};
pub use weak::weak_tokens;

/// How surely a text holds a secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SecretStrength {
    None,
    /// A random-looking token.
    Weak,
    /// A known shape of credential, maybe under one layer of encoding.
    Strong,
}

/// The length of `amqp://a:b@`.
const SHORTEST_SECRET: usize = 11;

pub fn secrecy(text: &str) -> SecretStrength {
    if text.len() < SHORTEST_SECRET {
        return SecretStrength::None;
    }
    if is_strong(text) {
        return SecretStrength::Strong;
    }
    // Both remaining kinds lie within long tokens, which most text lacks.
    let mut tokens = weak::tokens(text);
    let Some(first) = tokens.next() else {
        return SecretStrength::None;
    };
    let (mut end, mut any_weak) = (first.end, weak::is_weak(&text[first.clone()]));
    for token in tokens {
        end = token.end;
        any_weak = any_weak || weak::is_weak(&text[token]);
    }
    if encoded_secrets(&text[first.start..end]).next().is_some() {
        SecretStrength::Strong
    } else if any_weak {
        SecretStrength::Weak
    } else {
        SecretStrength::None
    }
}

/// Whether `text`, as it stands, holds a credential or assigns one.
pub fn is_strong(text: &str) -> bool {
    credentials(text).next().is_some() || assigned_values(text).next().is_some()
}
