//! What to do with each message. It waits for nobody: a call that needs a person is set aside.

mod held;

use std::collections::{HashMap, VecDeque};
use std::ffi::OsString;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde_json::{Map, Value};

use self::held::Held;
use super::batches::{self, Batch, Batches};
use super::calls::{Calls, Known, Progress};
use super::elicitation::{self, Handshake};
use super::lines::Line;
use super::message::{self, INTERNAL_ERROR, INVALID_PARAMS, INVALID_REQUEST, Message, Refused, send};
use super::refusals::Form;
use super::rounds::Rounds;
use super::{Outbox, warn};
use crate::base::error::describe;
use crate::base::wit::verdicts::Verdict;
use crate::guard::{Answer, Asking, Next, Ruling};
use crate::state::Repository;

/// Beyond this many open questions, a call gets a code for `doberman approve` instead.
const MOST_HELD: usize = 64;
const MOST_TASKS: usize = 1024;

const NEEDS_APPROVAL: &str = "authentication required";

pub struct Router {
    calls: Calls,
    handshake: Handshake,
    /// The client's requests that the server has yet to answer, by id.
    open: HashMap<Value, Open>,
    /// Oldest first.
    held: Vec<Held>,
    /// Calls whose output comes later, by task id. Oldest first.
    tasks: VecDeque<(Value, Known)>,
    rounds: Rounds,
    batches: Batches,
    /// How long a person has to answer, if the user has said.
    patience: Option<Duration>,
    /// Until the client has timed out in spite of it, which is what the SDKs do by default.
    heeds_progress: bool,
    is_closed: bool,
}

enum Open {
    Initialize,
    List {
        is_first_page: bool,
    },
    Call {
        known: Known,
        ruling: Box<Ruling>,
        form: Form,
    },
    /// A request about a task, whose answer may hold a tool's output.
    Task {
        known: Known,
        is_poll: bool,
    },
    /// A resource or a prompt, which reaches the model as a tool's output does.
    Content(Known),
    Other,
}

impl Router {
    pub fn new(repository: Repository, command: &[OsString], patience: Option<Duration>) -> Result<Self> {
        Ok(Self {
            calls: Calls::new(repository, command)?,
            handshake: Handshake::default(),
            open: HashMap::new(),
            held: Vec::new(),
            tasks: VecDeque::new(),
            rounds: Rounds::default(),
            batches: Batches::default(),
            patience,
            heeds_progress: true,
            is_closed: false,
        })
    }

    /// Every event goes through here, since any may complete a batch.
    pub fn handle(&mut self, out: &mut Outbox, event: impl FnOnce(&mut Self, &mut Outbox)) {
        event(self, out);
        self.batches.gather(&mut out.to_client);
    }

    pub fn on_client_line(&mut self, line: Line, out: &mut Outbox) {
        let message = match line {
            Ok(message) => message,
            Err(refused) if self.is_batch(&refused) => return self.on_batch(refused.batch.into(), out),
            Err(refused) => return self.refuse_client_line(&refused, out),
        };
        let (id, params) = (message.id(), &message.json["params"]);
        let open = match message.method() {
            None if self.is_ours(id) => return self.on_answer(id, elicitation::answer(&message.json["result"]), out),
            Some("tools/call") if id.is_null() => return reject("a tools/call needs an id", out),
            Some("notifications/cancelled") if id.is_null() && self.cancel(params, out) => return,
            None => None,
            Some(_) if id.is_null() => None,
            Some(_) if self.is_closed => return send(&mut out.to_client, &server_ended(id)),
            // Its answer could be taken for that of the other request, and go unscanned.
            Some(_) if self.is_open(id) => {
                return reject("the id of an open request was used again", out);
            }
            Some("tools/call") => return self.on_call(message, out),
            Some("initialize") => {
                self.handshake.capabilities = params["capabilities"].clone();
                Some(Open::Initialize)
            }
            Some("tools/list") => Some(Open::List { is_first_page: params["cursor"].is_null() }),
            Some(method @ ("tasks/result" | "tasks/get")) => {
                let known =
                    self.tasks.iter().find(|(task, _)| *task == params["taskId"]).map(|(_, known)| known.clone());
                // A task of an earlier run is scanned all the same.
                let known = known.unwrap_or_else(|| self.calls.name(method, Map::new()));
                Some(Open::Task { known, is_poll: method == "tasks/get" })
            }
            Some(method @ ("resources/read" | "prompts/get")) => {
                let address = params.get("uri").map(|uri| ("url".to_owned(), uri.clone()));
                Some(Open::Content(self.calls.name(method, Map::from_iter(address))))
            }
            Some(_) => Some(Open::Other),
        };
        self.open.extend(open.map(|open| (id.clone(), open)));
        out.to_server.extend(message.line);
    }

    pub fn on_server_line(&mut self, line: Line, out: &mut Outbox) {
        let message = match line {
            Ok(message) if message.method().is_some() || message.id().is_null() => {
                return out.to_client.extend(message.line);
            }
            Ok(response) => response,
            Err(refused) if self.is_batch(&refused) => {
                return refused.batch.into_iter().for_each(|member| self.on_server_line(member, out));
            }
            Err(Refused { sketch, why, .. }) => {
                let why = format!("a message from the server was refused: {why}");
                warn(&why);
                if sketch.is_response && self.abandon(&sketch.id) {
                    send(&mut out.to_client, &message::error(&sketch.id, INTERNAL_ERROR, &why));
                }
                return;
            }
        };
        let result = &message.json["result"];
        match self.open.remove(message.id()) {
            // Clients match ids loosely, so "7" could carry the unscanned output of call 7.
            None => return,
            Some(Open::Initialize) => {
                self.handshake.version = result["protocolVersion"].as_str().unwrap_or("").to_owned()
            }
            Some(Open::List { is_first_page }) => {
                result["tools"].as_array().into_iter().for_each(|tools| self.calls.pin(tools, is_first_page));
            }
            Some(Open::Call { known, ruling, form }) => {
                let task = [&result["task"]["taskId"], &result["taskId"]].into_iter().find(|id| id.is_string());
                let has_question = result["resultType"] == "input_required";
                let is_finished = task.is_none() && !has_question;
                if has_question {
                    self.rounds.add(result, known.clone(), ruling);
                }
                if let Some(task) = task {
                    self.tasks.drain(..self.tasks.len().saturating_sub(MOST_TASKS - 1));
                    self.tasks.push_back((task.clone(), known.clone()));
                }
                return self.release(message, &known, Progress::of(is_finished), form.withheld(), out);
            }
            Some(Open::Task { known, is_poll }) => {
                let is_finished = !is_poll || result.get("result").is_some();
                let form = if is_poll { Form::TypedResult } else { Form::Result };
                return self.release(message, &known, Progress::of(is_finished), form.withheld(), out);
            }
            Some(Open::Content(known)) => {
                let withheld = |id: &Value, cause: &str| {
                    message::error(
                        id,
                        INTERNAL_ERROR,
                        &format!("content withheld, as it could not be checked: {cause}"),
                    )
                };
                return self.release(message, &known, Progress::Unfinished, withheld, out);
            }
            Some(Open::Other) => {}
        }
        out.to_client.extend(message.line);
    }

    pub fn clear_backlog(&mut self) {
        self.calls.clear_backlog();
    }

    /// The server has ended, so nothing that waits will be answered.
    pub fn close(&mut self, out: &mut Outbox) {
        self.is_closed = true;
        for id in self.open.keys().cloned().collect::<Vec<_>>() {
            self.abandon(&id);
            send(&mut out.to_client, &server_ended(&id));
        }
        self.clear_backlog();
        while let Some(held) = self.held.pop() {
            if self.withdraw(&held, Answer::No, out) {
                send(&mut out.to_client, &server_ended(held.request.id()));
            }
        }
    }

    fn is_batch(&self, refused: &Refused) -> bool {
        !refused.batch.is_empty() && self.handshake.version == batches::REVISION
    }

    fn on_batch(&mut self, members: Vec<Line>, out: &mut Outbox) {
        let mut batch = Batch::default();
        for member in members {
            let request = member.as_ref().ok().filter(|message| message.method().is_some());
            let id = request.map(|request| request.id().clone()).filter(|id| !self.is_open(id));
            let mut said = Outbox::default();
            self.on_client_line(member, &mut said);
            out.to_server.extend(said.to_server);
            batch.take_answers(&said.to_client, &mut out.to_client);
            batch.awaited.extend(id);
            batch.awaited.retain(|id| self.is_open(id));
        }
        self.batches.add(batch);
    }

    fn refuse_client_line(&mut self, Refused { sketch, code, why, .. }: &Refused, out: &mut Outbox) {
        let error = message::error(&sketch.id, *code, &format!("the message was refused: {why}"));
        match sketch.is_response {
            true if self.is_ours(&sketch.id) => self.on_answer(&sketch.id, Answer::No, out),
            // It is the server that waits for this one.
            true if !sketch.id.is_null() => send(&mut out.to_server, &error),
            _ => send(&mut out.to_client, &error),
        }
    }

    fn on_call(&mut self, request: Message, out: &mut Outbox) {
        let params = &request.json["params"];
        let arguments = match &params["arguments"] {
            Value::Null => Some(Map::new()),
            arguments => arguments.as_object().cloned(),
        };
        let Some((tool, arguments)) = params["name"].as_str().zip(arguments) else {
            let why = "a tools/call needs a name, and an object as its arguments";
            return send(&mut out.to_client, &message::error(request.id(), INVALID_PARAMS, why));
        };
        let known = self.calls.name(tool, arguments);
        if self.is_ours(&params["requestState"]) {
            return self.on_repeated_call(&request, &known, out);
        }
        if let Some((begun, ruling)) = self.rounds.take(params, &known.call) {
            match self.calls.may_go_on(&begun, &ruling) {
                Ok(true) => return self.forward(request, begun, ruling, out),
                Ok(false) => self.calls.abandon(&begun),
                Err(error) => return refuse_for(&error, &request, out),
            }
        }
        let way = self.handshake.way(params).filter(|_| self.held.len() < MOST_HELD);
        let ruling = match self.calls.decide(&known, Asking::as_allowed(way.is_some())) {
            Ok(ruling) => Box::new(ruling),
            Err(error) => return refuse_for(&error, &request, out),
        };
        match (&ruling.next, way) {
            (Next::Run, _) => self.forward(request, known, ruling, out),
            (Next::Ask, Some(way)) => self.ask(Held { request, known, ruling, way, since: Instant::now() }, out),
            _ if ruling.verdict() == Verdict::Block => refuse(&request, "blocked by policy", &ruling.reason(), out),
            _ => refuse(&request, NEEDS_APPROVAL, &ruling.reason(), out),
        }
    }

    fn forward(&mut self, request: Message, known: Known, ruling: Box<Ruling>, out: &mut Outbox) {
        let form = Form::of_call(&request.json["params"]);
        self.open.insert(request.id().clone(), Open::Call { known, ruling, form });
        out.to_server.extend(request.line);
    }

    /// Stops waiting for the server's answer. Returns whether there was such a request.
    fn abandon(&mut self, id: &Value) -> bool {
        let open = self.open.remove(id);
        if let Some(Open::Call { known, .. }) = &open {
            self.calls.abandon(known);
        }
        open.is_some()
    }

    /// `withheld` makes the answer that takes the place of one which could not be checked, from its id and the cause.
    fn release(
        &mut self,
        response: Message,
        known: &Known,
        progress: Progress,
        withheld: impl Fn(&Value, &str) -> Value,
        out: &mut Outbox,
    ) {
        let id = response.id().clone();
        match self.calls.check(known, response.json, progress) {
            Ok(None) => out.to_client.extend(response.line),
            Ok(Some(redacted)) => send(&mut out.to_client, &redacted),
            Err(error) => send(&mut out.to_client, &withheld(&id, &describe(&error))),
        }
    }

    fn is_ours(&self, id: &Value) -> bool {
        id.as_str().is_some_and(|id| id.starts_with(&self.calls.prefix))
    }

    fn is_open(&self, id: &Value) -> bool {
        self.open.contains_key(id) || self.holding(id).is_some()
    }
}

/// For a request that has no id of its own to be answered under.
fn reject(why: &str, out: &mut Outbox) {
    send(&mut out.to_client, &message::error(&Value::Null, INVALID_REQUEST, why));
}

fn server_ended(id: &Value) -> Value {
    message::error(id, INTERNAL_ERROR, "the server ended before it answered (reasons: downstream_error)")
}

fn refuse_for(error: &anyhow::Error, request: &Message, out: &mut Outbox) {
    refuse(request, "could not judge this call", &format!("{} (reasons: proxy_handler_error)", describe(error)), out);
}

fn refuse(request: &Message, what: &str, why: &str, out: &mut Outbox) {
    send(&mut out.to_client, &Form::of_call(&request.json["params"]).refusal(request.id(), what, why));
}
