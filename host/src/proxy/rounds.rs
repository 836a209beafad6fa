//! Calls that the server has answered with a question of its own. The client repeats such a call with the
//! answer, and it is still the call that was allowed.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use serde_json::Value;

use super::calls::Known;
use crate::base::call::Call;
use crate::guard::Ruling;

const MOST_ROUNDS: usize = 64;
const LIFETIME: Duration = Duration::from_mins(10);

/// Oldest first.
#[derive(Default)]
pub struct Rounds(VecDeque<Round>);

struct Round {
    /// The server's `requestState`, or null.
    state: Value,
    known: Known,
    ruling: Box<Ruling>,
    since: Instant,
}

impl Rounds {
    pub fn add(&mut self, result: &Value, known: Known, ruling: Box<Ruling>) {
        self.0.drain(..self.0.len().saturating_sub(MOST_ROUNDS - 1));
        self.0.push_back(Round { state: result["requestState"].clone(), known, ruling, since: Instant::now() });
    }

    /// The call that `params` go on with. Each question of the server's lets it be repeated once.
    pub fn take(&mut self, params: &Value, call: &Call) -> Option<(Known, Box<Ruling>)> {
        let state = &params["requestState"];
        if state.is_null() && params["inputResponses"].is_null() {
            return None;
        }
        self.0.retain(|round| round.since.elapsed() < LIFETIME);
        let place = self.0.iter().position(|round| round.state == *state && round.known.is(call))?;
        self.0.remove(place).map(|round| (round.known, round.ruling))
    }
}
