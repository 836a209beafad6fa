//! Calls that are set aside until a person answers, the client gives up or the time runs out.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::{NEEDS_APPROVAL, Router, refuse, refuse_for};
use crate::base::error::describe;
use crate::guard::{Answer, Ruling};
use crate::proxy::calls::Known;
use crate::proxy::elicitation::{self, INPUT_KEY, Way};
use crate::proxy::message::{self, Message, send};
use crate::proxy::{Outbox, warn};

const LONG_WAIT: Duration = Duration::from_mins(10);
/// The official SDKs give up on a request after 60 seconds, unless progress keeps it alive.
const SILENT_WAIT: Duration = Duration::from_secs(50);
/// Progress must rise, and the server's own may follow ours.
const PROGRESS_PER_SECOND: f64 = 1e-6;

/// A call that waits for a person. The id in `known` is also that of the question.
pub(super) struct Held {
    pub request: Message,
    pub known: Known,
    pub ruling: Box<Ruling>,
    pub way: Way,
    pub since: Instant,
}

impl Held {
    fn progress_token(&self) -> Option<&Value> {
        self.request.json["params"]["_meta"].get("progressToken").filter(|_| self.way == Way::Request)
    }
}

impl Router {
    pub(super) fn ask(&mut self, held: Held, out: &mut Outbox) {
        let (question, id) = (elicitation::question(&held.known.call, &held.ruling), &held.known.id);
        let message = match held.way {
            Way::Request => {
                json!({ "jsonrpc": "2.0", "id": id, "method": question["method"], "params": question["params"] })
            }
            Way::InputRequired => message::result(
                held.request.id(),
                json!({ "resultType": "input_required", "inputRequests": { INPUT_KEY: question }, "requestState": id }),
            ),
        };
        send(&mut out.to_client, &message);
        self.held.push(held);
    }

    /// An answer that comes late, or twice, finds nothing.
    pub(super) fn on_answer(&mut self, question: &Value, answer: Answer, out: &mut Outbox) {
        if let Some(held) = self.take_held(question, Way::Request) {
            self.resolve(held, answer, out);
        }
    }

    /// The state names a call that is held here, so it works once, for that call, and not for long.
    pub(super) fn on_repeated_call(&mut self, repeated: &Message, known: &Known, out: &mut Outbox) {
        let params = &repeated.json["params"];
        let Some(mut held) = self.take_held(&params["requestState"], Way::InputRequired) else {
            return refuse(
                repeated,
                NEEDS_APPROVAL,
                "That approval has expired or was used. Make the call afresh.",
                out,
            );
        };
        let is_same = held.known.is(&known.call);
        // The first request has none of our parts, and still has any of the server's.
        let Message { json, line } = &mut held.request;
        json["id"] = repeated.id().clone();
        json["params"]["_meta"] = params["_meta"].clone();
        line.clear();
        send(line, json);
        self.resolve(
            held,
            if is_same { elicitation::answer(&params["inputResponses"][INPUT_KEY]) } else { Answer::No },
            out,
        );
    }

    fn resolve(&mut self, Held { request, known, ruling, .. }: Held, answer: Answer, out: &mut Outbox) {
        let why = match self.calls.answer(&known, &ruling, answer) {
            Ok(true) => return self.forward(request, known, ruling, out),
            Ok(false) if answer == Answer::Yes => "The policy or the session changed while the user was asked. Retry.",
            Ok(false) => "The user did not approve this call. Do not retry it or work around it.",
            Err(error) => return refuse_for(&error, &request, out),
        };
        refuse(&request, NEEDS_APPROVAL, &format!("{why} {}", ruling.reason()), out);
    }

    /// Refuses the calls that nobody has answered in time, and keeps the client waiting for the others.
    pub fn on_tick(&mut self, out: &mut Outbox) {
        while let Some(place) = self.held.iter().position(|held| held.since.elapsed() >= self.time_for(held)) {
            let mut held = self.held.remove(place);
            if self.withdraw(&held, Answer::Timeout, out) {
                self.calls.offer_code(&held.known, &mut held.ruling);
                refuse(
                    &held.request,
                    NEEDS_APPROVAL,
                    &format!("Nobody answered in time. {}", held.ruling.reason()),
                    out,
                );
            }
        }
        for (held, token) in self.held.iter().filter_map(|held| Some((held, held.progress_token()?))) {
            let progress = held.since.elapsed().as_secs_f64() * PROGRESS_PER_SECOND;
            let params = json!({ "progressToken": token, "progress": progress, "message": "Waiting for approval" });
            send(&mut out.to_client, &message::notification("notifications/progress", params));
        }
    }

    /// A question that is the call's result leaves no request open to time out.
    fn time_for(&self, held: &Held) -> Duration {
        let stays_alive = held.way == Way::InputRequired || (self.heeds_progress && held.progress_token().is_some());
        self.patience.unwrap_or(if stays_alive { LONG_WAIT } else { SILENT_WAIT })
    }

    /// Returns whether the call was still held, so that the server has never heard of it.
    pub(super) fn cancel(&mut self, params: &Value, out: &mut Outbox) -> bool {
        let id = &params["requestId"];
        self.abandon(id);
        self.batches.forget(id);
        let held = self.holding(id).map(|place| self.held.remove(place));
        let has_timed_out = params["reason"].as_str().is_some_and(|reason| reason.contains("timed out"));
        self.heeds_progress &= !(has_timed_out && held.as_ref().and_then(Held::progress_token).is_some());
        held.is_some_and(|held| self.withdraw(&held, Answer::No, out))
    }

    /// Returns whether the client's request is still without an answer.
    pub(super) fn withdraw(&mut self, held: &Held, answer: Answer, out: &mut Outbox) -> bool {
        if let Err(error) = self.calls.answer(&held.known, &held.ruling, answer) {
            warn(&describe(&error));
        }
        if held.way == Way::Request {
            let params = json!({ "requestId": held.known.id });
            send(&mut out.to_client, &message::notification("notifications/cancelled", params));
        }
        held.way == Way::Request
    }

    /// The place of the held call that the client awaits under this id.
    pub(super) fn holding(&self, id: &Value) -> Option<usize> {
        self.held.iter().position(|held| held.way == Way::Request && held.request.id() == id)
    }

    fn take_held(&mut self, question: &Value, way: Way) -> Option<Held> {
        let place = self.held.iter().position(|held| held.way == way && *question == held.known.id)?;
        Some(self.held.remove(place))
    }
}
