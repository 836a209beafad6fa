//! A line's JSON, read without judging it, so that the checks can run in a fixed order.
//!
//! Rows are nearly all punctuation, counts and strings with no escape. Stepping over those here
//! halves the cost of a line; every other value goes to `serde_json`.

use std::fmt;

use bumpalo::Bump;
use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use crate::text::run;
use crate::text::scan::{self, Block};
use crate::types::names::{Named, named};

#[derive(Clone, Copy)]
pub enum RowKey {
    Verdict,
    Allowed,
    AgentRole,
    ActionType,
    ToolName,
    Target,
    ExternalDestination,
    Reversibility,
    TargetCount,
    Algebra,
}

named!(RowKey {
    Verdict = "verdict",
    Allowed = "allowed",
    AgentRole = "agent_role",
    ActionType = "action_type",
    ToolName = "tool_name",
    Target = "target",
    ExternalDestination = "external_destination",
    Reversibility = "reversibility",
    TargetCount = "target_count",
    Algebra = "algebra",
});

#[derive(Clone, Copy, Default)]
pub enum Value<'a> {
    #[default]
    Absent,
    Null,
    Bool(bool),
    Text(&'a str),
    /// An integer literal from 0 up.
    Whole(u64),
    Number(f64),
    Object(&'a [(&'a str, Value<'a>)]),
    Array,
}

/// The members of a row.
#[derive(Default)]
pub struct Fields<'a> {
    /// In the order of [`RowKey`].
    pub values: [Value<'a>; 10],
    pub has_unknown_key: bool,
    pub has_duplicate_key: bool,
}

impl<'a> Fields<'a> {
    /// Fails unless `line`, which is trimmed, is exactly one JSON object. Decoded text goes to `arena`.
    pub fn read(&mut self, line: &'a str, arena: &'a Bump) -> Option<()> {
        let mut cursor = Cursor { line, at: 0, arena };
        cursor.take(b'{')?;
        if cursor.take(b'}').is_none() {
            loop {
                let Value::Text(key) = cursor.value()? else {
                    return None;
                };
                cursor.take(b':')?;
                let value = cursor.value()?;
                match RowKey::parse(key).map(|key| &mut self.values[key as usize]) {
                    Some(place @ Value::Absent) => *place = value,
                    Some(_) => self.has_duplicate_key = true,
                    None => self.has_unknown_key = true,
                }
                if cursor.take(b',').is_none() {
                    cursor.take(b'}')?;
                    break;
                }
            }
        }
        (cursor.at == line.len()).then_some(())
    }
}

struct Cursor<'a> {
    line: &'a str,
    at: usize,
    arena: &'a Bump,
}

impl<'a> Cursor<'a> {
    /// Steps over white space, and over `expected` if that is next.
    #[inline(always)]
    fn take(&mut self, expected: u8) -> Option<()> {
        loop {
            match *self.line.as_bytes().get(self.at)? {
                next if next == expected => break,
                b' ' | b'\t' | b'\r' => self.at += 1,
                _ => return None,
            }
        }
        self.at += 1;
        Some(())
    }

    #[inline(always)]
    fn value(&mut self) -> Option<Value<'a>> {
        if self.take(b'"').is_some() {
            let ends_plain_text = |it: Block| it.is(b'"') | it.is(b'\\') | it.is_within(0, 0x1f);
            let (start, end) = (self.at, scan::find(self.line.as_bytes(), self.at, ends_plain_text)?);
            if self.line.as_bytes()[end] == b'"' {
                self.at = end + 1;
                return Some(Value::Text(&self.line[start..end]));
            }
            self.at -= 1;
        } else if self.line.as_bytes()[self.at..].starts_with(b"true") {
            self.at += "true".len();
            return Some(Value::Bool(true));
        }
        self.any_value()
    }

    #[inline(never)]
    fn any_value(&mut self) -> Option<Value<'a>> {
        let rest = &self.line[self.at..];
        let (digits, after) = rest.split_at(run(rest.as_bytes(), |byte| byte.is_ascii_digit()));
        if let (Ok(count), false, true) = (digits.parse(), digits.starts_with('0'), after.starts_with([',', '}'])) {
            self.at += digits.len();
            return Some(Value::Whole(count));
        }
        let mut values = serde_json::Deserializer::from_str(rest).into_iter::<&RawValue>();
        let json = values.next()?.ok()?.get();
        self.at += values.byte_offset();
        ValueIn(self.arena).deserialize(&mut serde_json::Deserializer::from_str(json)).ok()
    }
}

#[derive(Clone, Copy)]
struct ValueIn<'a>(&'a Bump);

impl<'a> DeserializeSeed<'a> for ValueIn<'a> {
    type Value = Value<'a>;

    fn deserialize<D: Deserializer<'a>>(self, json: D) -> Result<Value<'a>, D::Error> {
        json.deserialize_any(self)
    }
}

impl<'a> Visitor<'a> for ValueIn<'a> {
    type Value = Value<'a>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("any value")
    }

    fn visit_unit<E>(self) -> Result<Value<'a>, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value<'a>, E> {
        Ok(Value::Bool(value))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Value<'a>, E> {
        Ok(Value::Whole(value))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value<'a>, E> {
        Ok(Value::Number(value as f64))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Value<'a>, E> {
        Ok(Value::Number(value))
    }

    fn visit_borrowed_str<E>(self, text: &'a str) -> Result<Value<'a>, E> {
        Ok(Value::Text(text))
    }

    fn visit_str<E>(self, text: &str) -> Result<Value<'a>, E> {
        Ok(Value::Text(self.0.alloc_str(text)))
    }

    fn visit_seq<A: SeqAccess<'a>>(self, items: A) -> Result<Value<'a>, A::Error> {
        IgnoredAny.visit_seq(items).map(|_| Value::Array)
    }

    fn visit_map<A: MapAccess<'a>>(self, mut members: A) -> Result<Value<'a>, A::Error> {
        let mut object = Vec::with_capacity(6);
        while let Some((Value::Text(key), value)) = members.next_entry_seed(self, self)? {
            object.push((key, value));
        }
        Ok(Value::Object(self.0.alloc_slice_copy(&object)))
    }
}
