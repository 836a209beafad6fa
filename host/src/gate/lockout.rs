//! Five failed attempts lock a factor for fifteen minutes.

use std::io::ErrorKind;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Denial;
use crate::os::{small_file, whole_file};

const MOST_FAILURES: u32 = 5;
const SECONDS: f64 = 900.0;

#[derive(Serialize, Deserialize)]
struct Count {
    failures: u32,
    last_failure_time: f64,
}

/// Counts an attempt as failed before it is checked, so that killing the process gains nothing.
pub fn count_attempt(path: &Path, now: f64) -> Result<(), Denial> {
    let write = |failures| {
        let count = serde_json::json!(Count { failures, last_failure_time: now }).to_string();
        whole_file::replace(path, count.as_bytes()).map_err(Denial::uncounted)
    };
    let count = match small_file::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return write(1),
        read => read.ok().and_then(|bytes| serde_json::from_slice::<Count>(&bytes).ok()),
    };
    let seconds_left = match count {
        Some(count) if count.failures < MOST_FAILURES => return write(count.failures + 1),
        Some(count) if now - count.last_failure_time >= SECONDS => return write(1),
        Some(count) if count.last_failure_time <= now => count.last_failure_time + SECONDS - now,
        // The count is unreadable, or the clock was set back. One lock-out from now is the longest that could be left.
        _ => write(MOST_FAILURES).map(|()| SECONDS)?,
    };
    Err(Denial::LockedOut { minutes: (seconds_left / 60.0).ceil() as u64 })
}
