//! What a line of any agent's transcript can say, and the pieces that their readers share.
//!
//! The formats are their vendors' own and unstable, so a line that is cut off or unknown is skipped.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;
use std::path::Path;

use serde::Deserialize;
use serde::de::{self, Deserializer, SeqAccess};
use serde_json::value::RawValue;

pub trait TranscriptFormat: Sync {
    /// Where the sessions are, below the agent's folder for them.
    fn folders(&self) -> &'static [&'static str];

    /// Appends the facts of a line of `file`. Returns nothing, and appends none, if it is not of this format.
    fn read<'a>(&self, line: &'a str, file: &Path, facts: &mut Vec<Fact<'a>>) -> Option<()>;
}

/// What a line says about calls.
pub enum Fact<'a> {
    /// Later calls were made at this time.
    Time(&'a str),
    /// Later calls run in this folder.
    Folder(Cow<'a, str>),
    /// The session's id. Only an agent that gives its hooks no call ids tells this.
    Session(Cow<'a, str>),
    Call(Called<'a>),
    /// A call, unless one with this id was seen already.
    Restated(Called<'a>),
    /// A firm result is the agent's own record of the run, and outranks what the model was told.
    Result {
        id: Cow<'a, str>,
        outcome: Outcome,
        is_firm: bool,
        output: Option<&'a RawValue>,
    },
}

pub struct Called<'a> {
    pub id: Cow<'a, str>,
    /// As the agent's hooks name it.
    pub tool: Cow<'a, str>,
    /// JSON.
    pub input: Cow<'a, str>,
}

/// That a call ran does not prove that a person approved it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Ran,
    Failed,
    Refused,
    /// It was interrupted, or has no result. This never counts as allowed.
    Unknown,
}

impl<'a> Fact<'a> {
    pub fn time(json: Option<&'a RawValue>) -> Option<Self> {
        json.map(|json| Self::Time(json.get().trim_matches('"')))
    }

    pub fn folder(path: Text<'a>) -> Option<Self> {
        (!path.0.is_empty()).then_some(Self::Folder(path.0))
    }
}

impl<'a> Called<'a> {
    pub fn new(id: Cow<'a, str>, tool: Cow<'a, str>, input: Option<&'a RawValue>) -> Self {
        Self { id, tool, input: input.map_or("null", RawValue::get).into() }
    }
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
    super::json::parse(json.as_bytes()).ok().and_then(|text| text.as_str().map(str::to_owned)).unwrap_or_default()
}
