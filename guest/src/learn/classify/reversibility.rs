//! How hard a live call is to undo.

use crate::model::action::{Action, ActionType, Capability, Reversibility};
use crate::text::{at_word_end, is_space, is_word, run, scan, strip_prefix_folded};

/// How far after `push` a `--force` still belongs to it.
const FORCE_REACH: usize = 40;

/// What the patterns below start with.
const OPENINGS: [&[u8; 2]; 8] = [b"rm", b"sh", b"mk", b"tr", b"dd", b"dr", b"pu", b"--"];

pub fn infer(action: &Action, capability: Capability) -> Reversibility {
    let destroys = action.action_type == ActionType::ShellExec && action.target.is_some_and(mentions_destruction);
    match capability {
        _ if destroys => Reversibility::Low,
        Capability::Delete => Reversibility::Low,
        Capability::Read => Reversibility::High,
        _ => Reversibility::Medium,
    }
}

fn mentions_destruction(command: &str) -> bool {
    let bytes = command.as_bytes();
    scan::openings(bytes, OPENINGS).any(|place| {
        let after = |word| strip_prefix_folded(&bytes[place..], word);
        let opens_word = place == 0 || !is_word(bytes[place - 1]);
        let is_command = || {
            ["rm", "shred", "mkfs", "truncate"].into_iter().any(|word| after(word).is_some_and(at_word_end))
                || after("dd").is_some_and(|rest| next_word_starts(rest, &["if="]))
        };
        (opens_word && is_command())
            || after("drop").is_some_and(|rest| next_word_starts(rest, &["table", "database"]))
            || (after("push").is_some_and(at_word_end) && is_forced(&command[place + "push".len()..]))
            || after("--hard").is_some_and(|rest| at_word_end(rest) && !rest.starts_with(b"-"))
    })
}

fn next_word_starts(rest: &[u8], words: &[&str]) -> bool {
    let spaces = run(rest, is_space);
    spaces > 0 && words.iter().any(|word| strip_prefix_folded(&rest[spaces..], word).is_some())
}

fn is_forced(after_push: &str) -> bool {
    after_push
        .char_indices()
        .take(FORCE_REACH + 1)
        .take_while(|(_, character)| !matches!(character, ';' | '&' | '|' | '\n'))
        .any(|(place, _)| strip_prefix_folded(&after_push.as_bytes()[place..], "--force").is_some())
}
