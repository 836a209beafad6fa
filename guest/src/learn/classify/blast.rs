//! How many things an action touches.

use super::Inferred;
use super::bucket::stands_for_one_file;
use crate::model::action::{Action, ActionType, BlastRadius, argument};
use crate::text::{at_word_end, is_space, run, scan, strip_prefix_folded};

const RECIPIENT_ARGUMENTS: [&str; 8] = ["to", "cc", "bcc", "recipients", "emails", "targets", "ids", "user_ids"];

pub fn infer(action: &Action) -> Inferred<BlastRadius> {
    let recipients: usize = action.arguments().map_or(0, |arguments| {
        RECIPIENT_ARGUMENTS.iter().filter_map(|&name| argument(arguments, name)?.as_array()).map(Vec::len).sum()
    });
    match (action.target_count.unwrap_or(0) + recipients as u64, action.target) {
        (1, _) => (BlastRadius::Single, 0.8),
        (2..=5, _) => (BlastRadius::Few, 0.8),
        (6..=50, _) => (BlastRadius::Many, 0.8),
        (51.., _) => (BlastRadius::Mass, 0.8),
        (0, None) => (BlastRadius::Unknown, 0.2),
        (0, Some(target)) if is_wide(action, target) => (BlastRadius::Many, 0.5),
        (0, Some(_)) => (BlastRadius::Single, 0.7),
    }
}

fn is_wide(action: &Action, target: &str) -> bool {
    if scan::has(target.as_bytes(), |it| it.is(b'*') | it.is(b'[')) {
        return !stands_for_one_file(action);
    }
    action.action_type == ActionType::ShellExec && has_recursive_flag(target.as_bytes())
}

fn has_recursive_flag(command: &[u8]) -> bool {
    scan::places(command, |it| it.is(b'-')).any(|dash| {
        let rest = &command[dash + 1..];
        let letters = run(rest, |byte| matches!(byte, b'r' | b'f' | b'R' | b'F'));
        (letters > 0 && (dash == 0 || is_space(command[dash - 1])) && at_word_end(&rest[letters..]))
            || strip_prefix_folded(rest, "-recursive").is_some_and(at_word_end)
    })
}
