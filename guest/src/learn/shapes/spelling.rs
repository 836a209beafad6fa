//! How the words of a command line are written in a shape, which is stored and shared.

use sha2::{Digest, Sha256};

use super::vocabulary::{Word, pieces_with_joints};
use crate::detect::content;
use crate::detect::secrets::{SecretStrength, secrecy};

const LONGEST_NAME: usize = 96;
const LONGEST_PIECE: usize = 24;
/// A longer piece that has a digit is an id, or a password. `k8s` and `auth0` are names.
const LONGEST_WITH_DIGIT: usize = 5;
const MOST_PIECES: usize = 12;

/// The name of a program, a script, a task or a tool: in clear, less what looks like an id or a secret.
pub fn name(text: &str) -> String {
    if text.len() > LONGEST_NAME || holds_secret(text) {
        return class(text);
    }
    respelled(text, |piece| {
        let has_digit = piece.bytes().any(|byte| byte.is_ascii_digit());
        piece.len() <= if has_digit { LONGEST_WITH_DIGIT } else { LONGEST_PIECE }
    })
}

/// An operand, which may be anything: only the vocabulary's words stay in clear.
pub fn operand(text: &str) -> String {
    if pieces_with_joints(text).any(|(_, piece)| Word::of(piece).is_some()) {
        respelled(text, |piece| Word::of(piece).is_some())
    } else {
        class(text)
    }
}

pub fn holds_secret(text: &str) -> bool {
    secrecy(text) == SecretStrength::Strong || content::secrets(text).next().is_some()
}

fn respelled(text: &str, is_kept: impl Fn(&str) -> bool) -> String {
    let mut spelled = String::new();
    for (joint, piece) in pieces_with_joints(text).take(MOST_PIECES) {
        let is_plain = joint.len() <= 2 && joint.bytes().all(|byte| b"-_.:".contains(&byte));
        spelled += if spelled.is_empty() {
            ""
        } else if is_plain {
            joint
        } else {
            "-"
        };
        spelled += &if is_kept(piece) { piece.to_ascii_lowercase() } else { class(piece) };
    }
    if spelled.is_empty() { class(text) } else { spelled }
}

/// One of 256 classes, such as `%3f`. It tells most words apart and gives none away, and as it takes no key, a team
/// can share it.
fn class(text: &str) -> String {
    format!("%{:02x}", Sha256::digest(text)[0])
}
