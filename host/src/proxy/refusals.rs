//! What the client gets in place of a call's result.

use serde_json::{Value, json};

use super::{elicitation, message};

/// Outside the range that JSON-RPC and MCP reserve.
const REFUSED: i32 = 403;

/// The kind of answer that a request's sender can read.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Result,
    /// A result that says of which type it is.
    TypedResult,
    /// It takes any result for the handle of a task, so only an error reaches it.
    Error,
}

impl Form {
    pub fn of_call(params: &Value) -> Self {
        match () {
            () if elicitation::is_stateless(params) => Self::TypedResult,
            () if params["task"].is_object() => Self::Error,
            () => Self::Result,
        }
    }

    /// A result where that will do, so that the model reads the reason.
    pub fn refusal(self, id: &Value, what: &str, why: &str) -> Value {
        if self == Self::Error {
            return message::error(id, REFUSED, &format!("{what}. {why}"));
        }
        let mut result =
            json!({ "content": [{ "type": "text", "text": format!("doberman: {what}. {why}") }], "isError": true });
        if self == Self::TypedResult {
            result["resultType"] = "complete".into();
        }
        message::result(id, result)
    }

    /// For an output that could not be checked, from its id and the cause.
    pub fn withheld(self) -> impl Fn(&Value, &str) -> Value {
        move |id, cause| {
            self.refusal(id, "output withheld", &format!("The call ran, but its output could not be checked: {cause}."))
        }
    }
}
