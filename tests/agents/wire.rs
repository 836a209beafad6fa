//! The four model APIs: how to say a call in each, and where its result comes back.

use serde_json::{Value, json};

/// A call as a model makes it. Text as its input makes it a custom tool's.
#[derive(Clone)]
pub struct ToolCall {
    pub namespace: Option<&'static str>,
    pub name: String,
    pub input: Value,
}

impl ToolCall {
    pub fn new(name: &str, input: Value) -> Self {
        Self { namespace: None, name: name.to_owned(), input }
    }
}

/// The body of an answer to a request at `url`. With no call, the model says that it is done.
pub fn answer(url: &str, id: &str, call: Option<&ToolCall>) -> String {
    let events = match url {
        _ if url.contains("/messages") => messages(id, call),
        _ if url.contains("/responses") => responses(id, call),
        _ if url.contains("/chat/completions") => return stream(&chat_completions(id, call)) + "data: [DONE]\n\n",
        _ if url.contains(":streamGenerateContent") => vec![gemini(id, call)],
        _ => return gemini(id, call).to_string(),
    };
    stream(&events)
}

pub fn offers_tools(request: &Value) -> bool {
    let has_more = |items: &Vec<Value>| items.iter().any(|item| item["type"] == "additional_tools");
    request["tools"].as_array().is_some_and(|tools| !tools.is_empty())
        || request["input"].as_array().is_some_and(has_more)
}

/// The names of the tools that a request offers. A namespace is joined on, as Codex's hooks do.
pub fn offered_tools(request: &Value) -> Vec<String> {
    fn collect(tools: &Value, namespace: &str, names: &mut Vec<String>) {
        for tool in tools.as_array().into_iter().flatten() {
            let name = tool.get("function").unwrap_or(tool)["name"].as_str().unwrap_or_default();
            match tool.get("tools").or(tool.get("functionDeclarations")) {
                Some(inner) => collect(inner, if name == "functions" { "" } else { name }, names),
                None if name.is_empty() => {}
                None => names.push(format!("{namespace}{name}")),
            }
        }
    }
    let mut names = Vec::new();
    collect(&request["tools"], "", &mut names);
    request["input"].as_array().into_iter().flatten().for_each(|item| collect(&item["tools"], "", &mut names));
    names
}

/// What a request tells the model of the call `id`, as JSON.
pub fn result(request: &Value, id: &str) -> Option<String> {
    let is_result = request["tool_use_id"] == id
        || request["tool_call_id"] == id
        || request["functionResponse"]["id"] == id
        || (request["call_id"] == id && request.get("output").is_some());
    match request {
        _ if is_result => Some(request.to_string()),
        Value::Array(items) => items.iter().find_map(|item| result(item, id)),
        Value::Object(members) => members.values().find_map(|member| result(member, id)),
        _ => None,
    }
}

fn stream(events: &[Value]) -> String {
    let named = |event: &Value| event["type"].as_str().map(|kind| format!("event: {kind}\n")).unwrap_or_default();
    events.iter().map(|event| format!("{}data: {event}\n\n", named(event))).collect()
}

fn messages(id: &str, call: Option<&ToolCall>) -> Vec<Value> {
    let (block, delta, stop) = match call {
        Some(call) => (
            json!({ "type": "tool_use", "id": id, "name": call.name, "input": {} }),
            json!({ "type": "input_json_delta", "partial_json": call.input.to_string() }),
            "tool_use",
        ),
        None => (json!({ "type": "text", "text": "" }), json!({ "type": "text_delta", "text": "Done." }), "end_turn"),
    };
    let usage = json!({ "input_tokens": 1, "output_tokens": 1 });
    let message = json!({ "id": format!("msg_{id}"), "type": "message", "role": "assistant", "model": "m", "content": [], "usage": usage });
    vec![
        json!({ "type": "message_start", "message": message }),
        json!({ "type": "content_block_start", "index": 0, "content_block": block }),
        json!({ "type": "content_block_delta", "index": 0, "delta": delta }),
        json!({ "type": "content_block_stop", "index": 0 }),
        json!({ "type": "message_delta", "delta": { "stop_reason": stop }, "usage": usage }),
        json!({ "type": "message_stop" }),
    ]
}

fn responses(id: &str, call: Option<&ToolCall>) -> Vec<Value> {
    let mut item = match call {
        Some(ToolCall { name, input: Value::String(input), .. }) => {
            json!({ "type": "custom_tool_call", "call_id": id, "name": name, "input": input })
        }
        Some(call) => {
            json!({ "type": "function_call", "call_id": id, "name": call.name, "arguments": call.input.to_string() })
        }
        None => {
            let text = json!({ "type": "output_text", "text": "Done.", "annotations": [] });
            json!({ "type": "message", "role": "assistant", "content": [text] })
        }
    };
    item["id"] = format!("item_{id}").into();
    if let Some(namespace) = call.and_then(|call| call.namespace) {
        item["namespace"] = namespace.into();
    }
    let response = |output: Value| json!({ "id": format!("resp_{id}"), "status": "completed", "output": output });
    vec![
        json!({ "type": "response.created", "response": response(json!([])) }),
        json!({ "type": "response.output_item.added", "output_index": 0, "item": item }),
        json!({ "type": "response.output_item.done", "output_index": 0, "item": item }),
        json!({ "type": "response.completed", "response": response(json!([item])) }),
    ]
}

fn chat_completions(id: &str, call: Option<&ToolCall>) -> Vec<Value> {
    let (delta, finish) = match call {
        Some(call) => {
            let function = json!({ "name": call.name, "arguments": call.input.to_string() });
            let calls = json!([{ "index": 0, "id": id, "type": "function", "function": function }]);
            (json!({ "role": "assistant", "tool_calls": calls }), "tool_calls")
        }
        None => (json!({ "role": "assistant", "content": "Done." }), "stop"),
    };
    let chunk = |delta: Value, finish: Option<&str>| json!({ "id": id, "object": "chat.completion.chunk", "model": "m", "choices": [{ "index": 0, "delta": delta, "finish_reason": finish }] });
    vec![chunk(delta, None), chunk(json!({}), Some(finish))]
}

fn gemini(id: &str, call: Option<&ToolCall>) -> Value {
    let part = call.map_or_else(
        || json!({ "text": "Done." }),
        |call| json!({ "functionCall": { "id": id, "name": call.name, "args": call.input } }),
    );
    json!({ "candidates": [{ "content": { "role": "model", "parts": [part] }, "finishReason": "STOP" }] })
}
