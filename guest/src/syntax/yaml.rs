//! YAML as a small tree that remembers lines. Values are typed on request, and never coerced.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::rc::Rc;

use granit_parser::{ErrorKind, Event, Parser, ScalarStyle, ScanError};

const DEEPEST: usize = 32;
const MOST_KEYS: usize = 1000;
const LONGEST_KEY_SHOWN: usize = 40;
/// Aliases repeat what they name, so a small file could otherwise stand for a vast one.
const HEAVIEST: usize = 4 << 20;

/// Why a file is damaged.
#[derive(Clone, Debug)]
pub struct Fault {
    line: Option<usize>,
    cause: String,
}

impl Fault {
    pub fn unreadable(cause: &str) -> Self {
        Self { line: None, cause: cause.to_owned() }
    }

    fn at(line: usize, cause: impl Into<String>) -> Self {
        Self { line: Some(line), cause: cause.into() }
    }

    /// In the parser's words, unless the mistake is a common one that those do not explain.
    fn of_syntax(error: &ScanError, text: &str) -> Self {
        let line = error.marker().line();
        let has_false_space =
            |line: &str| line.trim_start_matches([' ', '-']).starts_with('\u{a0}') || line.contains(":\u{a0}");
        match (error.kind(), text.lines().take(line).position(has_false_space)) {
            (ErrorKind::UnknownAnchor | ErrorKind::MissingAnchorOrAliasName, _) => {
                Self::at(line, "`*` and `&` start an alias or an anchor; put a glob that starts so in quotes")
            }
            (_, Some(before)) => Self::at(before + 1, "a no-break space stands where YAML needs a plain one"),
            _ => Self::at(line, error.info()),
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.line {
            Some(line) => write!(formatter, "line {line}: {}", self.cause),
            None => formatter.write_str(&self.cause),
        }
    }
}

#[derive(Clone)]
pub struct Node<'a> {
    line: usize,
    value: Value<'a>,
}

#[derive(Clone)]
enum Value<'a> {
    /// Unquoted, so its spelling gives its type.
    Plain(Cow<'a, str>),
    Text(Cow<'a, str>),
    List(Rc<[Node<'a>]>),
    Map(Rc<[Entry<'a>]>),
}

#[derive(Clone)]
struct Entry<'a> {
    key: Cow<'a, str>,
    line: usize,
    value: Node<'a>,
}

/// The file's one document, which must be a mapping. An empty file is an empty mapping.
pub fn document(bytes: &[u8]) -> Result<Node<'_>, Fault> {
    let line_at = |offset| memchr::memchr_iter(b'\n', &bytes[..offset]).count() + 1;
    // The parser would take this for the end of the file.
    if let Some(offset) = memchr::memchr(0, bytes) {
        return Err(Fault::at(line_at(offset), "there is a NUL byte; save the file as UTF-8"));
    }
    let text =
        str::from_utf8(bytes).map_err(|error| Fault::at(line_at(error.valid_up_to()), "the text is not UTF-8"))?;
    let events = Parser::new_from_str(text.trim_start_matches('\u{feff}')).map(|event| match event {
        Ok((event, span)) => Ok((event, span.start.line())),
        Err(error) => Err(Fault::of_syntax(&error, text)),
    });
    let mut reader = Reader { events, anchors: BTreeMap::new(), weight: 0 };
    let mut root = None;
    while let Some((event, line)) = reader.events.next().transpose()? {
        if event.is_node() {
            let node = reader.node(event, line, 0)?;
            if !node.is_null() && root.replace(node).is_some() {
                return Err(Fault::at(line, "there is more than one document"));
            }
        }
    }
    root.unwrap_or(Node { line: 1, value: Value::Map(Rc::new([])) }).mapping("the document").cloned()
}

struct Reader<'a, Events> {
    events: Events,
    /// Each with its weight.
    anchors: BTreeMap<usize, (Value<'a>, usize)>,
    /// Roughly the size of what has been read, with every alias spelt out.
    weight: usize,
}

impl<'a, Events: Iterator<Item = Result<(Event<'a>, usize), Fault>>> Reader<'a, Events> {
    fn node(&mut self, event: Event<'a>, line: usize, depth: usize) -> Result<Node<'a>, Fault> {
        if depth > DEEPEST {
            return Err(Fault::at(line, "the nesting is too deep"));
        }
        if event.tag().is_some() {
            return Err(Fault::at(line, "tags such as `!!str` are not supported"));
        }
        let (anchor, weight_before) = (event.anchor_id(), self.weight);
        self.weight += 8 + event.scalar().map_or(0, |(text, _)| text.len());
        let value = match event {
            Event::Scalar { value, style: ScalarStyle::Plain { .. }, .. } => Value::Plain(value),
            Event::Scalar { value, .. } => Value::Text(value),
            Event::SequenceStart { .. } => {
                Value::List(std::iter::from_fn(|| self.child(depth).transpose()).collect::<Result<_, _>>()?)
            }
            Event::MappingStart { .. } => self.mapping(depth)?,
            alias => {
                let anchored = alias.alias_id().and_then(|id| self.anchors.get(&id));
                let (value, weight) = anchored.ok_or_else(|| Fault::at(line, "an alias names nothing before it"))?;
                self.weight += weight;
                value.clone()
            }
        };
        if self.weight > HEAVIEST {
            return Err(Fault::at(line, "the document is too large, with its aliases spelt out"));
        }
        self.anchors.extend(anchor.map(|id| (id, (value.clone(), self.weight - weight_before))));
        Ok(Node { line, value })
    }

    /// The next node of a collection, unless that ends.
    fn child(&mut self, depth: usize) -> Result<Option<Node<'a>>, Fault> {
        match self.events.next().transpose()? {
            Some((event, line)) if event.is_node() => self.node(event, line, depth + 1).map(Some),
            _ => Ok(None),
        }
    }

    fn mapping(&mut self, depth: usize) -> Result<Value<'a>, Fault> {
        let (mut entries, mut merged) = (Vec::<Entry>::with_capacity(8), Vec::new());
        while let Some(Node { line, value: key }) = self.child(depth)? {
            let value = self.child(depth)?.ok_or_else(|| Fault::at(line, "a key has no value"))?;
            match key {
                Value::Plain(key) if key == "<<" => {
                    for source in value.one_or_many() {
                        merged.extend(source.mapping("a merge")?.entries().iter().cloned());
                    }
                }
                Value::Plain(key) | Value::Text(key) if entries.iter().any(|seen| seen.key == key) => {
                    return Err(Fault::at(line, "a key is given twice"));
                }
                Value::Plain(key) | Value::Text(key) => entries.push(Entry { key, line, value }),
                _ => return Err(Fault::at(line, "a key must be text")),
            }
            if entries.len() + merged.len() > MOST_KEYS {
                return Err(Fault::at(line, "a mapping has too many keys"));
            }
        }
        // A look-up finds the first entry, so a mapping's own keys win.
        entries.append(&mut merged);
        Ok(Value::Map(entries.into()))
    }
}

impl<'a> Node<'a> {
    pub fn line(&self) -> usize {
        self.line
    }

    pub fn fault(&self, cause: impl Into<String>) -> Fault {
        Fault::at(self.line, cause)
    }

    pub fn expected(&self, name: &str, kind: &str) -> Fault {
        self.fault(format!("{name} must be {kind}"))
    }

    pub fn mapping(&self, name: &str) -> Result<&Self, Fault> {
        if self.is_mapping() { Ok(self) } else { Err(self.expected(name, "a mapping")) }
    }

    fn entries(&self) -> &[Entry<'a>] {
        if let Value::Map(entries) = &self.value { entries } else { &[] }
    }

    pub fn members(&self) -> impl Iterator<Item = (&str, &Self)> {
        self.entries().iter().map(|entry| (&*entry.key, &entry.value))
    }

    /// Any scalar but null, as it is spelt.
    pub fn scalar(&self) -> Option<&str> {
        if let (Value::Plain(text) | Value::Text(text), false) = (&self.value, self.is_null()) {
            Some(text)
        } else {
            None
        }
    }

    pub fn is_mapping(&self) -> bool {
        matches!(self.value, Value::Map(_))
    }

    pub fn has_keys(&self) -> bool {
        !self.entries().is_empty()
    }

    /// It fails at the first key that is not `known`.
    pub fn only_keys(&self, known: &[&str]) -> Result<&Self, Fault> {
        let Some(Entry { key, line, .. }) = self.entries().iter().find(|entry| !known.contains(&&*entry.key)) else {
            return Ok(self);
        };
        // Anything but a short word may be a secret that was pasted into the wrong place.
        let is_word =
            key.len() <= LONGEST_KEY_SHOWN && key.chars().all(|it| it.is_alphabetic() || "_- \u{a0}".contains(it));
        let key = if is_word { format!("`{}`", key.escape_debug()) } else { "this".to_owned() };
        Err(Fault::at(*line, format!("{key} is no key here; the keys are {}", known.join(", "))))
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        self.entries().iter().find(|entry| entry.key == key).map(|entry| &entry.value)
    }

    /// The value of `key`, unless that is missing or null.
    pub fn set(&self, key: &str) -> Option<&Self> {
        self.get(key).filter(|value| !value.is_null())
    }

    /// Reads the value of `key`, if there is one.
    pub fn field<'n, T>(
        &'n self,
        key: &str,
        read: impl FnOnce(&'n Self, &str) -> Result<T, Fault>,
    ) -> Result<Option<T>, Fault> {
        self.get(key).map(|value| read(value, key)).transpose()
    }

    pub fn is_null(&self) -> bool {
        matches!(self.plain(), Some("" | "~" | "null" | "Null" | "NULL"))
    }

    pub fn plain(&self) -> Option<&str> {
        if let Value::Plain(text) = &self.value { Some(text) } else { None }
    }

    /// The entries of a list, or else the value itself.
    pub fn one_or_many(&self) -> &[Self] {
        if let Value::List(list) = &self.value { list } else { std::slice::from_ref(self) }
    }

    pub fn list(&self, name: &str) -> Result<&[Self], Fault> {
        if let Value::List(list) = &self.value { Ok(list) } else { Err(self.expected(name, "a list")) }
    }

    pub fn texts(&self, name: &str) -> Result<Vec<&str>, Fault> {
        let text = |entry| Self::text(entry, name).map_err(|_| entry.expected(name, "a list of text"));
        self.list(name)?.iter().map(text).collect()
    }

    pub fn text(&self, name: &str) -> Result<&str, Fault> {
        match &self.value {
            Value::Text(text) => Ok(text),
            Value::Plain(text) if !self.is_null() && boolean(text).is_none() && !is_numeric(text) => Ok(text),
            _ => Err(self.expected(name, "text")),
        }
    }

    pub fn boolean(&self, name: &str) -> Result<bool, Fault> {
        self.plain().and_then(boolean).ok_or_else(|| self.expected(name, "true or false"))
    }

    pub fn integer(&self, name: &str, most: u64) -> Result<u64, Fault> {
        let number = self.decimal().and_then(|digits| digits.parse().ok()).filter(|&number| number <= most);
        number.ok_or_else(|| self.expected(name, &format!("a whole decimal number from 0 to {most}")))
    }

    pub fn float(&self, name: &str) -> Result<f64, Fault> {
        let number = self.decimal().and_then(|digits| digits.parse::<f64>().ok()).filter(|number| number.is_finite());
        number.ok_or_else(|| self.expected(name, "a finite decimal number"))
    }

    /// A number's spelling, unless YAML 1.1 would read that as octal.
    fn decimal(&self) -> Option<String> {
        let text = self.plain().filter(|text| is_numeric(text))?.replace('_', "");
        let digits = text.trim_start_matches(['+', '-']);
        let is_octal = digits.len() > 1 && digits.starts_with('0') && !digits.contains('.');
        (!is_octal).then_some(text)
    }
}

fn boolean(text: &str) -> Option<bool> {
    match text {
        "true" | "True" | "TRUE" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" => Some(true),
        "false" | "False" | "FALSE" | "no" | "No" | "NO" | "off" | "Off" | "OFF" => Some(false),
        _ => None,
    }
}

fn is_numeric(text: &str) -> bool {
    let digits = text.trim_start_matches(['+', '-']);
    digits.starts_with(|first: char| first.is_ascii_digit() || first == '.')
        && digits.replace(['_', ':'], "").parse::<f64>().is_ok()
}
