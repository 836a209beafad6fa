//! Secrets in text. Every scan is linear, and nothing is built at start-up.

mod assignment;
mod credential;
mod encoded;
mod weak;

pub use assignment::assigned_values;
pub use credential::credentials;
pub use encoded::encoded_secrets;
pub use weak::{is_random, weak_tokens};

/// How surely a text holds a secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Secrecy {
    None,
    /// A random-looking token.
    Weak,
    /// A known shape of credential, maybe under one layer of encoding.
    Strong,
}

/// The length of `amqp://a:b@`.
const SHORTEST_SECRET: usize = 11;

pub fn secrecy(text: &str) -> Secrecy {
    if text.len() < SHORTEST_SECRET {
        return Secrecy::None;
    }
    if is_strong(text) {
        return Secrecy::Strong;
    }
    // Both remaining kinds lie within a long token, which most text lacks.
    let Some(token) = weak::tokens(text).next() else {
        return Secrecy::None;
    };
    let text = &text[token.start..];
    if encoded_secrets(text).next().is_some() {
        Secrecy::Strong
    } else if weak_tokens(text).next().is_some() {
        Secrecy::Weak
    } else {
        Secrecy::None
    }
}

/// Whether `text`, as it stands, holds a credential or assigns one.
pub fn is_strong(text: &str) -> bool {
    credentials(text).next().is_some() || assigned_values(text).next().is_some()
}
