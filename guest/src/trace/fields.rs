//! A line's JSON, read without judging it, so that the checks can run in a fixed order.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserialize, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use crate::names::{Named, named};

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

#[derive(Default)]
pub enum Value<'a> {
    #[default]
    Absent,
    Null,
    Bool(bool),
    Text(Cow<'a, str>),
    /// An integer literal from 0 up.
    Whole(u64),
    Number(f64),
    Object(Vec<(Cow<'a, str>, Value<'a>)>),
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
    /// Fails unless `line` is exactly one JSON object.
    pub fn read(&mut self, line: &'a str) -> serde_json::Result<()> {
        let mut json = serde_json::Deserializer::from_str(line);
        json.deserialize_map(self)?;
        json.end()
    }
}

impl<'a> Visitor<'a> for &mut Fields<'a> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut members: A) -> Result<(), A::Error> {
        while let Some(key) = members.next_key_seed(KeyVisitor)? {
            let value = members.next_value()?;
            match key.map(|key| &mut self.values[key as usize]) {
                Some(place @ Value::Absent) => *place = value,
                Some(_) => self.has_duplicate_key = true,
                None => self.has_unknown_key = true,
            }
        }
        Ok(())
    }
}

struct KeyVisitor;

impl<'a> DeserializeSeed<'a> for KeyVisitor {
    type Value = Option<RowKey>;

    fn deserialize<D: Deserializer<'a>>(self, json: D) -> Result<Self::Value, D::Error> {
        json.deserialize_str(self)
    }
}

impl Visitor<'_> for KeyVisitor {
    type Value = Option<RowKey>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a key")
    }

    fn visit_str<E>(self, key: &str) -> Result<Self::Value, E> {
        Ok(RowKey::parse(key))
    }
}

impl<'a> Deserialize<'a> for Value<'a> {
    fn deserialize<D: Deserializer<'a>>(json: D) -> Result<Self, D::Error> {
        json.deserialize_any(ValueVisitor)
    }
}

struct ValueVisitor;

impl<'a> Visitor<'a> for ValueVisitor {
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
        Ok(Value::Text(text.into()))
    }

    fn visit_str<E>(self, text: &str) -> Result<Value<'a>, E> {
        Ok(Value::Text(text.to_owned().into()))
    }

    fn visit_seq<A: SeqAccess<'a>>(self, items: A) -> Result<Value<'a>, A::Error> {
        IgnoredAny.visit_seq(items).map(|_| Value::Array)
    }

    fn visit_map<A: MapAccess<'a>>(self, mut members: A) -> Result<Value<'a>, A::Error> {
        let mut object = Vec::with_capacity(6);
        while let Some((Value::Text(key), value)) = members.next_entry()? {
            object.push((key, value));
        }
        Ok(Value::Object(object))
    }
}
