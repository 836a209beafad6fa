//! Asking the person at the client, in the forms that the revisions of MCP have for it.

use serde_json::{Value, json};

use crate::base::call::Call;
use crate::base::text::Plain;
use crate::guard::{Answer, Ruling};

const FIRST_WITH_ELICITATION: &str = "2025-06-18";
const FIRST_WITHOUT_HANDSHAKE: &str = "2026-07-28";

/// Our key in `inputRequests` and `inputResponses`.
pub const INPUT_KEY: &str = "doberman";

const ARGUMENTS_SHOWN: usize = 20;
const LONGEST_NAME: usize = 100;
const LONGEST_ARGUMENT: usize = 1000;

/// What `initialize` settled.
#[derive(Default)]
pub struct Handshake {
    pub capabilities: Value,
    pub version: String,
}

/// How a question reaches the client.
#[derive(Clone, Copy, PartialEq)]
pub enum Way {
    /// As a request of our own.
    Request,
    /// As the call's result. The client then repeats the call with the answer.
    InputRequired,
}

impl Handshake {
    /// None if the client shows no forms.
    pub fn way(&self, params: &Value) -> Option<Way> {
        if is_stateless(params) {
            return shows_forms(&params["_meta"]["io.modelcontextprotocol/clientCapabilities"])
                .then_some(Way::InputRequired);
        }
        (self.version.as_str() >= FIRST_WITH_ELICITATION && shows_forms(&self.capabilities)).then_some(Way::Request)
    }
}

/// Such a request carries its own revision, and its result needs a `resultType`.
pub fn is_stateless(params: &Value) -> bool {
    params["_meta"]["io.modelcontextprotocol/protocolVersion"].as_str() >= Some(FIRST_WITHOUT_HANDSHAKE)
}

fn shows_forms(capabilities: &Value) -> bool {
    capabilities["elicitation"]
        .as_object()
        .is_some_and(|modes| modes.contains_key("form") || !modes.contains_key("url"))
}

/// The person must see what they approve, so this alone quotes arguments. Each has a line of its
/// own and is escaped, so that none can hide another or pass for our words.
pub fn question(call: &Call, ruling: &Ruling) -> Value {
    let mut lines = vec![ruling.reason(), String::new(), format!("Tool: {}", Plain(&call.tool).cut(LONGEST_NAME))];
    for (name, value) in call.arguments.iter().take(ARGUMENTS_SHOWN) {
        lines.push(format!("  {}: {}", Plain(name).cut(LONGEST_NAME), Plain(&value.to_string()).cut(LONGEST_ARGUMENT)));
    }
    if call.arguments.len() > ARGUMENTS_SHOWN {
        lines.push(format!("  [{} more arguments]", call.arguments.len() - ARGUMENTS_SHOWN));
    }
    // With no default, a client that fills in defaults approves nothing.
    let approve = json!({ "type": "boolean", "title": "Allow this call once" });
    let schema = json!({ "type": "object", "properties": { "approve": approve }, "required": ["approve"] });
    json!({ "method": "elicitation/create", "params": { "message": lines.join("\n"), "requestedSchema": schema } })
}

pub fn answer(result: &Value) -> Answer {
    if result["action"] == "accept" && result["content"]["approve"] == true { Answer::Yes } else { Answer::No }
}
