//! The links of an export. Nearly every line is one, so they are read by their fixed layout. That also leaves a
//! link only one spelling, whose every part its hash or the export's outline covers.

use serde::Deserialize;
use sha2::{Digest, Sha256};

use super::Chain;
use super::digests::digests;
use crate::text::scan;
use crate::types::names::Named;

pub const START: &str = r#"{"link":{"chain":""#;

pub struct Link<'a> {
    pub chain: Chain,
    pub seq: u64,
    pub row_id: Option<i64>,
    pub hashed: Hashed<'a>,
    pub hash: &'a str,
    /// The row as it is now, unless it is gone.
    pub row: Option<&'a str>,
    /// A decision's outcome as it is now. Empty if it has none.
    pub outcome: &'a str,
}

/// What a link's hash covers, beside its chain and the hash before it. Whatever is missing is empty.
pub struct Hashed<'a> {
    pub seq: &'a str,
    pub kind: &'a str,
    pub row_id: &'a str,
    pub digest: &'a str,
    pub note: &'a str,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Note {
    pub at: String,
    pub cause: String,
    /// The anchored hash that an epoch takes over from.
    pub replaces: Option<String>,
    /// How many links a restoration could not bring back, and the time of the last row that it did.
    pub lost: u64,
    pub up_to: Option<String>,
    /// Inclusive ranges of ids.
    pub rows: Vec<(i64, i64)>,
}

impl Hashed<'_> {
    /// `previous` is in hex.
    pub fn hash(&self, previous: &str, chain: Chain) -> [u8; 32] {
        let mut text = Vec::new();
        self.write(previous, chain, &mut text);
        Sha256::digest(text).into()
    }

    fn write(&self, previous: &str, chain: Chain, text: &mut Vec<u8>) {
        text.extend(previous.as_bytes());
        for part in [chain.name(), self.seq, self.kind, self.row_id, self.digest, self.note] {
            text.push(b'\n');
            text.extend(part.as_bytes());
        }
    }
}

impl<'a> Link<'a> {
    pub fn parse(line: &'a str) -> Option<Self> {
        let mut rest = line.strip_prefix(START)?.strip_suffix("}}")?;
        let chain = Chain::parse(take_until(&mut rest, r#"","seq":"#)?)?;
        let seq = take_until(&mut rest, r#","kind":""#)?;
        let kind = take_until(&mut rest, r#"","row_id":"#)?;
        let row_id = Some(take_until(&mut rest, r#","digest":""#)?).filter(|&id| id != "null");
        let digest = take_until(&mut rest, "\"")?;
        let note = member(take_until(&mut rest, r#","hash":""#)?, r#","note":"#)?;
        let hash = take_until(&mut rest, "\"")?;
        // No string holds this text, as its quotes would be escaped.
        let outcome_key = r#","outcome":"#;
        let outcome_at = memchr::memrchr_iter(b'{', rest.as_bytes()).find(|&at| rest[..at].ends_with(outcome_key));
        let (row, outcome) = outcome_at.map_or((rest, ""), |at| (&rest[..at - outcome_key.len()], &rest[at..]));
        Some(Self {
            chain,
            seq: seq.parse().ok()?,
            row_id: row_id.map(str::parse).transpose().ok()?,
            hashed: Hashed { seq, kind, row_id: row_id.unwrap_or_default(), digest, note },
            hash,
            row: Some(member(row, r#","row":"#)?).filter(|row| !row.is_empty()),
            outcome,
        })
    }

    pub fn note(&self) -> Note {
        serde_json::from_str(self.hashed.note).unwrap_or_default()
    }

    pub fn follows(&self, previous: &str) -> bool {
        is_hex_of(self.hash, self.hashed.hash(previous, self.chain))
    }

    pub fn has_other_row(&self) -> bool {
        self.row.is_some_and(|row| !is_hex_of(self.hashed.digest, Sha256::digest(row).into()))
    }

    /// Whether the decision's outcome is the one that this link sealed.
    pub fn has_sealed_outcome(&self) -> bool {
        self.outcome == self.hashed.note
    }

    /// Its line in the outline of an export: all that it says and no hash in it covers.
    pub fn outline(&self) -> [&'a str; 3] {
        let outcome = if self.has_sealed_outcome() { "=" } else { self.outcome };
        [if self.row.is_some() { "+" } else { "-" }, outcome, "\n"]
    }
}

/// For each line, whether it is a link that follows from the line before and whose row is the one sealed.
pub fn check_links(lines: &[u8]) -> Vec<bool> {
    let mut start = 0;
    let parse = |end| {
        let line = &lines[std::mem::replace(&mut start, end + 1)..end];
        simdutf8::basic::from_utf8(line.strip_suffix(b"\r").unwrap_or(line)).ok().and_then(Link::parse)
    };
    let links: Vec<Option<Link>> = memchr::memchr_iter(b'\n', lines).map(parse).collect();
    let mut is_sound = vec![false; links.len()];
    // Each claim is a line, and a hash that it gives for a text.
    let (mut claims, mut texts, mut hashed, mut spans) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (line, pair) in (1..).zip(links.array_windows()) {
        if let [Some(before), Some(link)] = pair
            && before.chain == link.chain
        {
            is_sound[line] = true;
            claims.extend(link.row.map(|_| (line, link.hashed.digest)));
            texts.extend(link.row.map(str::as_bytes));
            let start = hashed.len();
            link.hashed.write(before.hash, link.chain, &mut hashed);
            spans.push((line, link.hash, start..hashed.len()));
        }
    }
    for (line, hash, span) in spans {
        claims.push((line, hash));
        texts.push(&hashed[span]);
    }
    for ((line, claimed), digest) in claims.into_iter().zip(digests(&texts)) {
        is_sound[line] &= is_hex_of(claimed, digest);
    }
    is_sound
}

/// Returns what stands before `end`, and leaves what follows it. Inlined, it compares with no call.
#[inline(always)]
fn take_until<'a>(rest: &mut &'a str, end: &str) -> Option<&'a str> {
    let (text, first) = (*rest, end.as_bytes()[0]);
    let at = scan::places(text.as_bytes(), |it| it.is(first))
        .find(|&at| text.as_bytes()[at..].starts_with(end.as_bytes()))?;
    *rest = &text[at + end.len()..];
    Some(&text[..at])
}

/// The value of a member that may be left out, and is then empty.
fn member<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    if text.is_empty() { Some(text) } else { text.strip_prefix(key).filter(|value| !value.is_empty()) }
}

/// It has no branch, so it compiles to vector code.
fn is_hex_of(text: &str, hash: [u8; 32]) -> bool {
    let digit = |nibble: u8| nibble + if nibble < 10 { b'0' } else { b'a' - 10 };
    let (pairs, _) = text.as_bytes().as_chunks();
    let difference = |(&[high, low], byte): (&[u8; 2], u8)| (high ^ digit(byte >> 4)) | (low ^ digit(byte & 15));
    text.len() == 64 && pairs.iter().zip(hash).map(difference).fold(0, |all, one| all | one) == 0
}
