//! A model on loopback that says whatever the test tells it to.

use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use serde_json::Value;
use tiny_http::{Header, Request, Response, Server};

use crate::wire::{self, ToolCall};

pub struct Model {
    server: Server,
    /// Every request's body, side requests included.
    pub heard: String,
}

/// A request that offers tools, and waits for its answer.
pub struct Turn {
    request: Request,
    pub body: Value,
}

impl Model {
    pub fn start() -> Self {
        Self { server: Server::http("127.0.0.1:0").unwrap(), heard: String::new() }
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.server.server_addr())
    }

    /// Waits a moment for a request. One that offers no tools, as for a title, is answered here.
    pub fn listen(&mut self) -> Option<Turn> {
        let mut request = self.server.recv_timeout(Duration::from_millis(20)).unwrap()?;
        let text = std::io::read_to_string(request.as_reader()).unwrap();
        self.heard += &text;
        let Ok(body) = serde_json::from_str(&text) else {
            request.respond(Response::empty(404)).ok();
            return None;
        };
        let turn = Turn { request, body };
        if wire::offers_tools(&turn.body) {
            return Some(turn);
        }
        turn.answer(None);
        None
    }
}

impl Turn {
    /// Returns the call's id.
    pub fn answer(self, call: Option<&ToolCall>) -> String {
        static ANSWERS: AtomicU32 = AtomicU32::new(0);
        let id = format!("call_{:06}", ANSWERS.fetch_add(1, Ordering::Relaxed));
        let body = wire::answer(self.request.url(), &id, call);
        let kind = if body.starts_with('{') { "application/json" } else { "text/event-stream" };
        // An agent may give up on a side request.
        self.request
            .respond(Response::from_string(body).with_header(Header::from_bytes("content-type", kind).unwrap()))
            .ok();
        id
    }
}
