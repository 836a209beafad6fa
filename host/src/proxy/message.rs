//! JSON-RPC messages, read so strictly that a peer cannot take one for something else.

use std::fmt;
use std::io::Read;

use serde::de::{self, Deserialize, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use super::batches;
use crate::agents::json::without_half_surrogates;

const PARSE_ERROR: i32 = -32700;
pub const INVALID_REQUEST: i32 = -32600;
pub const INVALID_PARAMS: i32 = -32602;
pub const INTERNAL_ERROR: i32 = -32603;

const LARGEST_BATCH: usize = 1024;

/// The members that routing and judging go by.
const ENVELOPE: [&str; 5] = ["id", "method", "params", "result", "error"];
const CALL: [&str; 2] = ["name", "arguments"];

pub struct Message {
    /// As it came, with a line's end. This is what is relayed.
    pub line: Vec<u8>,
    pub json: Value,
}

/// A line that is not relayed.
pub struct Refused {
    pub sketch: Sketch,
    pub code: i32,
    pub why: Box<str>,
    /// Its members, if it is a batch. Under one revision they are taken one by one.
    pub batch: Box<[Result<Message, Refused>]>,
}

/// As much as can be told of a bad line, so that whoever waits for it can be answered.
#[derive(Default)]
pub struct Sketch {
    pub id: Value,
    pub is_response: bool,
}

impl Message {
    pub fn parse(line: Vec<u8>) -> Result<Self, Refused> {
        let is_array = line.trim_ascii_start().starts_with(b"[");
        match is_array.then(|| serde_json::from_slice::<Vec<&RawValue>>(&line)) {
            Some(Ok(members)) if members.len() > LARGEST_BATCH => {
                Err(Sketch::default().refuse(&format!("it is a batch of more than {LARGEST_BATCH} messages")))
            }
            Some(Ok(members)) if !members.is_empty() => Err(Refused {
                batch: members.into_iter().map(|member| Self::parse_one(member.get().into())).collect(),
                ..Sketch::default().refuse(&format!("it is a batch, which only revision {} has", batches::REVISION))
            }),
            _ => Self::parse_one(line),
        }
    }

    fn parse_one(mut line: Vec<u8>) -> Result<Self, Refused> {
        line.truncate(line.trim_ascii_end().len());
        let read = |text: &str| serde_json::from_str(text).map(|Unique(json)| json);
        let text = str::from_utf8(&line).ok();
        let parsed = text.map(|text| read(text).or_else(|_| read(&without_half_surrogates(text))));
        let refuse = |code, why| Refused { code, ..Sketch::of(&line[..]).refuse(why) };
        let json = match parsed {
            Some(Ok(json)) => json,
            Some(Err(error)) if error.is_data() => return Err(refuse(INVALID_REQUEST, "it repeats a key")),
            _ => return Err(refuse(PARSE_ERROR, "it is not valid JSON")),
        };
        if let Some(why) = fault(&json) {
            return Err(refuse(INVALID_REQUEST, why));
        }
        // In valid JSON a CR is only white space, but some readers end a line at it.
        line.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b' ');
        line.push(b'\n');
        Ok(Self { line, json })
    }

    pub fn method(&self) -> Option<&str> {
        self.json["method"].as_str()
    }

    /// Null for a notification.
    pub fn id(&self) -> &Value {
        &self.json["id"]
    }
}

fn fault(json: &Value) -> Option<&'static str> {
    let Some(members) = json.as_object() else {
        return Some("it is not one JSON object");
    };
    let has = |name| members.contains_key(name);
    let is_well_formed = match members.get("method") {
        Some(method) => method.is_string() && !has("result") && !has("error") && members.get("id").is_none_or(is_id),
        None => has("result") != has("error") && (is_id(&json["id"]) || (json["id"].is_null() && has("error"))),
    };
    if json["jsonrpc"] != "2.0" || !is_well_formed {
        return Some("it is not a JSON-RPC 2.0 request, notification or response");
    }
    let is_call = json["method"] == "tools/call";
    (has_lookalike(json, &ENVELOPE) || (is_call && has_lookalike(&json["params"], &CALL)))
        .then_some("it spells a key of the protocol in another case")
}

fn is_id(id: &Value) -> bool {
    id.is_string() || id.is_i64() || id.is_u64()
}

/// Go's decoder, for one, matches keys in any case.
fn has_lookalike(object: &Value, names: &[&str]) -> bool {
    let mut keys = object.as_object().into_iter().flat_map(Map::keys).filter(|key| !names.contains(&key.as_str()));
    keys.any(|key| names.contains(&key.to_uppercase().to_lowercase().as_str()))
}

pub fn error(id: &Value, code: i32, message: &str) -> Value {
    json!({ "jsonrpc": "2.0", "id": id, "error": { "code": code, "message": format!("doberman: {message}") } })
}

pub fn result(id: &Value, result: Value) -> Value {
    json!({ "jsonrpc": "2.0", "id": id, "result": result })
}

pub fn notification(method: &str, params: Value) -> Value {
    json!({ "jsonrpc": "2.0", "method": method, "params": params })
}

pub fn send(lines: &mut Vec<u8>, message: &Value) {
    lines.extend(message.to_string().into_bytes());
    lines.push(b'\n');
}

impl Sketch {
    pub fn of(line: impl Read) -> Self {
        let mut sketch = Self::default();
        // What was read before a fault still counts.
        serde_json::Deserializer::from_reader(line).deserialize_map(&mut sketch).ok();
        sketch
    }

    pub fn refuse(self, why: &str) -> Refused {
        Refused { sketch: self, code: INVALID_REQUEST, why: why.into(), batch: Box::default() }
    }
}

impl<'de> Visitor<'de> for &mut Sketch {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        while let Some(key) = members.next_key::<String>()? {
            self.is_response |= key == "result" || key == "error";
            if key == "id" {
                self.id = Some(members.next_value()?).filter(is_id).unwrap_or_default();
            } else {
                members.next_value::<IgnoredAny>()?;
            }
        }
        Ok(())
    }
}

/// JSON in which no object repeats a key.
struct Unique(Value);

impl<'de> Deserialize<'de> for Unique {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(UniqueVisitor).map(Self)
    }
}

struct UniqueVisitor;

macro_rules! visit_scalars {
    ($($method:ident: $scalar:ty),+) => {
        $(fn $method<E>(self, scalar: $scalar) -> Result<Value, E> {
            Ok(scalar.into())
        })+
    };
}

impl<'de> Visitor<'de> for UniqueVisitor {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("JSON")
    }

    visit_scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64, visit_str: &str);

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| items.next_element().map(|item| item.map(|Unique(item)| item)).transpose()).collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Value, A::Error> {
        let mut object = Map::new();
        while let Some((key, Unique(value))) = members.next_entry()? {
            if object.insert(key, value).is_some() {
                return Err(de::Error::custom("a repeated key"));
            }
        }
        Ok(object.into())
    }
}
