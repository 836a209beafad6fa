//! The guard's side of the proxy: judging a `tools/call`, and checking what came back.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::Result;
use serde_json::{Map, Value, json};

use super::warn;
use crate::agents::sessions;
use crate::base::call::Call;
use crate::base::error::describe;
use crate::guard::pins::Server;
use crate::guard::{Answer, Asking, CHANNEL_OF_PROXY, Guard, HIDDEN_SECRET, Request, Ruling};
use crate::os;
use crate::state::{Repository, store};

pub struct Calls {
    guard: Guard,
    server: Server,
    /// The server's, where relative paths start.
    cwd: PathBuf,
    session: String,
    /// Unguessable. It starts the id of each call, and of each question that we ask.
    pub prefix: String,
    count: u64,
}

/// A call, under an id of our own: a client's ids repeat from one run to the next.
#[derive(Clone)]
pub struct Known {
    pub call: Call,
    pub id: String,
}

/// What a server's reply means for a call.
#[derive(Clone, Copy, PartialEq)]
pub enum Progress {
    /// It is scanned, and ends no call.
    Unfinished,
    Finished,
}

impl Progress {
    pub fn of(is_finished: bool) -> Self {
        if is_finished { Self::Finished } else { Self::Unfinished }
    }
}

impl Calls {
    pub fn new(repository: Repository, command: &[OsString]) -> Result<Self> {
        // Only so that `doberman approve` finds its codes from any folder.
        sessions::remember(&repository).ok();
        let (mut guard, prefix) = (Guard::resident(repository)?, format!("doberman-{}", store::random_id()?));
        guard.keep_backlog();
        // A client starts a proxy per server, and a secret read through one could leave through another.
        let session = os::parent_process().map_or_else(|| prefix.clone(), |client| format!("mcp-{client}"));
        Ok(Self { server: guard.server(command), guard, cwd: env::current_dir()?, session, prefix, count: 0 })
    }

    pub fn name(&mut self, tool: &str, arguments: Map<String, Value>) -> Known {
        self.count += 1;
        Known { call: Call::new(tool, arguments, &self.cwd), id: format!("{}-{}", self.prefix, self.count) }
    }

    pub fn pin(&mut self, tools: &[Value], is_first_page: bool) {
        if let Err(error) = self.guard.pin(&mut self.server, tools, is_first_page) {
            warn(&format!("the tools could not be pinned: {}", describe(&error)));
        }
    }

    /// Whether the call's tool has changed, and whether its server calls it destructive.
    fn standing(&mut self, known: &Known) -> (bool, bool) {
        (self.guard.has_changed(&self.server, &known.call.tool), self.server.destructive.contains(&known.call.tool))
    }

    pub fn decide(&mut self, known: &Known, asking: Asking) -> Result<Ruling> {
        let (is_changed_tool, is_destructive_tool) = self.standing(known);
        let ruling = self.guard.decide(Request {
            asking,
            is_changed_tool,
            is_destructive_tool,
            ..known.request(&self.session)
        })?;
        ruling.warning.as_deref().into_iter().for_each(warn);
        Ok(ruling)
    }

    /// Returns whether the call may run.
    pub fn answer(&mut self, known: &Known, asked: &Ruling, answer: Answer) -> Result<bool> {
        let (is_changed_tool, is_destructive_tool) = self.standing(known);
        self.guard.answer(
            Request { is_changed_tool, is_destructive_tool, ..known.request(&self.session) },
            asked,
            answer,
        )
    }

    /// Whether a call that was allowed may go on, under the policy and the session as they are now.
    pub fn may_go_on(&mut self, known: &Known, allowed: &Ruling) -> Result<bool> {
        let (is_changed_tool, is_destructive_tool) = self.standing(known);
        self.guard
            .still_covers(Request { is_changed_tool, is_destructive_tool, ..known.request(&self.session) }, allowed)
    }

    pub fn offer_code(&mut self, known: &Known, asked: &mut Ruling) {
        if let Err(error) = self.guard.offer_code(known.request(&self.session), asked) {
            warn(&describe(&error));
        }
    }

    pub fn clear_backlog(&mut self) {
        if let Err(error) = self.guard.clear_backlog() {
            warn(&describe(&error));
        }
    }

    /// Records that a call was sent, and that nothing came back.
    pub fn abandon(&mut self, known: &Known) {
        if let Err(error) = self.guard.observe(known.request(&self.session), &Value::Null, true) {
            warn(&describe(&error));
        }
    }

    /// Returns the response to send instead, if this one held a secret.
    pub fn check(&mut self, known: &Known, mut response: Value, progress: Progress) -> Result<Option<Value>> {
        let part = if response.get("error").is_some() { "error" } else { "result" };
        let mut output = response[part].take();
        let failed = part == "error" || output["isError"] == true || output["result"]["isError"] == true;
        // Base64 can look like a key by chance, and cutting that out would break the picture.
        let mut media = Vec::new();
        each_binary(&mut output, &mut |data| {
            media.push(std::mem::replace(data, media.len().into()));
        });
        let request = known.request(&self.session);
        let observed = match progress {
            Progress::Finished => self.guard.observe(request, &output, failed)?,
            Progress::Unfinished => self.guard.scan_partial_output(request, &output)?,
        };
        observed.warning.as_deref().into_iter().for_each(warn);
        let Some(mut redacted) = observed.redacted else {
            return Ok(None);
        };
        each_binary(&mut redacted, &mut |place| {
            let taken = place.as_u64().and_then(|number| media.get_mut(usize::try_from(number).ok()?));
            taken.into_iter().for_each(|data| *place = data.take());
        });
        if let Some(content) = redacted.get_mut("content").and_then(Value::as_array_mut) {
            content.push(json!({ "type": "text", "text": HIDDEN_SECRET }));
        }
        response[part] = redacted;
        Ok(Some(response))
    }
}

impl Known {
    pub fn is(&self, call: &Call) -> bool {
        self.call.tool == call.tool && self.call.arguments == call.arguments
    }

    fn request<'a>(&'a self, session: &'a str) -> Request<'a> {
        Request { channel: CHANNEL_OF_PROXY, ..Request::new(&self.call, session, &self.id) }
    }
}

/// Visits the base64 of each picture, sound and file, however deep it lies. The JSON parser bounds the depth.
fn each_binary(value: &mut Value, visit: &mut impl FnMut(&mut Value)) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| each_binary(item, visit)),
        Value::Object(members) => {
            let is_media = members.get("type").is_some_and(|kind| kind == "image" || kind == "audio");
            let is_resource = members.contains_key("uri");
            for (name, member) in members {
                let is_binary = (is_media && name == "data") || (is_resource && name == "blob");
                if is_binary && (member.is_string() || member.is_u64()) {
                    visit(member)
                } else {
                    each_binary(member, visit)
                }
            }
        }
        _ => {}
    }
}
