//! One line of any of the formats, read in a single pass.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use serde::Deserialize;
use serde::de::{self, Deserializer, IgnoredAny, SeqAccess};
use serde_json::value::RawValue;

use super::{Outcome, claude, codex, log};
use crate::agents::Agent;

#[derive(Deserialize)]
pub struct Line<'a> {
    #[serde(rename = "type", borrow, default)]
    pub kind: Text<'a>,
    #[serde(borrow, default)]
    pub cwd: Text<'a>,
    #[serde(borrow)]
    timestamp: Option<&'a RawValue>,
    #[serde(borrow)]
    pub message: Option<claude::Message<'a>>,
    #[serde(rename = "toolDenialKind", borrow, default)]
    pub denial: Text<'a>,
    #[serde(borrow)]
    pub payload: Option<codex::Item<'a>>,
    final_verdict: Option<IgnoredAny>,
}

/// What a line says about calls.
pub enum Fact<'a> {
    /// Later calls were made at this time.
    Time(&'a str),
    /// Later calls run in this folder.
    Folder(Cow<'a, str>),
    Call {
        agent: Agent,
        id: Cow<'a, str>,
        tool: Cow<'a, str>,
        input: Cow<'a, str>,
    },
    /// A firm result is the host's own record of the run, and outranks what the model was told.
    Result {
        id: Cow<'a, str>,
        outcome: Outcome,
        is_firm: bool,
        output: Option<&'a RawValue>,
    },
    /// A call, unless one with this id was seen already.
    Completed {
        id: Cow<'a, str>,
        tool: &'static str,
        input: String,
    },
    Logged(Box<log::Row>),
}

/// Appends the line's facts. Returns nothing if it is of no known kind.
pub fn read<'a>(text: &'a str, facts: &mut Vec<Fact<'a>>) -> Option<()> {
    let line: Line = serde_json::from_str(text).ok().filter(|_| text.starts_with('{'))?;
    if line.final_verdict.is_some() {
        facts.push(Fact::Logged(serde_json::from_str(text).ok()?));
        return Some(());
    }
    facts.extend(line.timestamp.map(|json| Fact::Time(json.get().trim_matches('"'))));
    if claude::KINDS.contains(&&*line.kind.0) && line.payload.is_none() {
        claude::read(line, facts);
        return Some(());
    }
    codex::read(line, text, facts)
}

/// A string, borrowed unless it has escapes. Null is empty.
#[derive(Default)]
pub struct Text<'a>(pub Cow<'a, str>);

impl<'de: 'a, 'a> Deserialize<'de> for Text<'a> {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        struct Borrowed<'a>(#[serde(borrow)] Cow<'a, str>);
        Ok(Self(Option::<Borrowed>::deserialize(json)?.map(|text| text.0).unwrap_or_default()))
    }
}

/// A list, where plain text may stand instead and holds no item.
pub struct ListOrText<T>(pub Vec<T>);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for ListOrText<T> {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        struct Visitor<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> de::Visitor<'de> for Visitor<T> {
            type Value = Vec<T>;

            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str("a list or text")
            }

            fn visit_bytes<E>(self, _: &[u8]) -> Result<Vec<T>, E> {
                Ok(Vec::new())
            }

            fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Vec<T>, A::Error> {
                Vec::deserialize(de::value::SeqAccessDeserializer::new(items))
            }
        }

        // As bytes, a string is not checked for whole surrogates, which a cut one lacks.
        json.deserialize_bytes(Visitor(PhantomData)).map(Self)
    }
}

/// The first words of a result, which is a string or a list of blocks with `text`.
pub fn opening(result: &RawValue) -> String {
    const LONG_ENOUGH: usize = 600;
    #[derive(Deserialize)]
    struct Block<'a> {
        #[serde(borrow)]
        text: Option<&'a RawValue>,
    }
    let blocks = result.get().starts_with('[').then(|| serde_json::from_str::<Vec<Block>>(result.get()).ok()).flatten();
    let json = blocks.and_then(|blocks| blocks.iter().find_map(|block| block.text)).unwrap_or(result).get();
    // Outputs can be huge, so a long one is cut, at a space, where no escape is split.
    let cut = json.as_bytes().iter().skip(LONG_ENOUGH).position(|&byte| byte == b' ');
    let json = cut.map_or(Cow::Borrowed(json), |cut| format!("{}\"", &json[..LONG_ENOUGH + cut]).into());
    crate::agents::json::parse(json.as_bytes())
        .ok()
        .and_then(|text| text.as_str().map(str::to_owned))
        .unwrap_or_default()
}
