//! What a baseline knows, for people.

use super::Count;
use super::counts::{FAMILIAR_AT, MOST_ROWS};
use crate::types::exported::baselines::Profile;
use crate::types::names::{TOTAL_KEY, WARM_AT};

/// `counts` holds every row of an entity but `num:volume`.
pub fn describe(counts: &[Count]) -> Profile {
    let familiar = |prefix: &str| {
        let mut found: Vec<Count> = counts
            .iter()
            .filter(|row| row.count >= FAMILIAR_AT)
            .filter_map(|row| Some(Count { key: row.key.strip_prefix(prefix)?.to_owned(), count: row.count }))
            .collect();
        found.sort_by(|a, b| b.count.cmp(&a.count).then_with(|| a.key.cmp(&b.key)));
        found
    };
    let total = counts.iter().find(|row| row.key == TOTAL_KEY).map_or(0, |row| row.count);
    Profile {
        total,
        warm: total >= WARM_AT,
        full: counts.len() + 1 >= MOST_ROWS,
        tools: familiar("tool:"),
        commands: familiar("command:"),
        path_classes: familiar("path_class:"),
    }
}
