//! Showing a call that an agent made.

use crate::inspect::calls::Stop;

/// Each line of the call is marked, so that none can pass for Doberman's own. Printing escapes control characters.
pub fn lines(stop: &Stop) -> impl Iterator<Item = String> {
    let text = stop.text.iter().flat_map(|text| text.split('\n')).map(|line| format!("  | {line}"));
    text.chain(stop.text.iter().map(|_| format!("  in {}", stop.cwd.display())))
}

/// The start of an id, as `log` prints it.
pub fn action_id(text: &str) -> Result<String, &'static str> {
    Some(text.trim().to_lowercase()).filter(|id| id.len() >= 8).ok_or("give 8 or more characters of the action's id")
}
