//! Checks `data/credentials.yaml` and compiles it to statics.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use serde::Deserialize;

use crate::{Result, yaml};

const TABLE: &str = "data/credentials.yaml";
/// A mark is looked up by this many of its first bytes.
const SHORTEST_MARK: usize = 3;
const UUID: &str = "{hex:8}-{hex:4}-{hex:4}-{hex:4}-{hex:12}";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    alphabets: BTreeMap<String, String>,
    formats: Vec<Format>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Format {
    name: String,
    #[serde(default)]
    before: String,
    marks: Vec<String>,
    #[serde(default)]
    after: String,
    example: String,
}

enum Piece {
    Text(String),
    Blank { alphabet: BTreeSet<u8>, least: u16, most: Option<u16> },
}

pub fn compile(out: &Path) -> Result<()> {
    println!("cargo::rerun-if-changed={TABLE}");
    let table: Table = serde_json::from_value(yaml(&fs::read_to_string(TABLE)?)?)?;
    let (mut names, mut marks) = (BTreeSet::new(), BTreeMap::new());
    let (mut formats, mut examples) = (String::new(), String::new());
    for (row, format) in table.formats.iter().enumerate() {
        let fault = |cause: &dyn std::fmt::Display| format!("{TABLE}: {}: {cause}", format.name);
        if !names.insert(&format.name) {
            return Err(fault(&"the name is taken").into());
        }
        for mark in &format.marks {
            if mark.len() < SHORTEST_MARK || marks.insert(mark, row).is_some() {
                return Err(fault(&format!("the mark {mark} is too short, or taken")).into());
            }
        }
        formats += &table.compile(format).map_err(|cause| fault(&cause))?;
        examples += &format!("({:?}, &[{}]),\n", format.name, table.example(format).map_err(|cause| fault(&cause))?);
    }
    let marks: Vec<_> = marks
        .iter()
        .map(|(text, row)| format!("Mark {{ cue: {}, text: b{text:?}, format: {row} }},\n", cue(text)))
        .collect();
    let statics = format!(
        "static FORMATS: [Format; {}] = [\n{formats}];\nstatic MARKS: [Mark; {}] = [\n{}];\n",
        names.len(),
        marks.len(),
        marks.concat()
    );
    fs::write(out.join("credentials.rs"), statics)?;
    Ok(fs::write(out.join("credential_examples.rs"), format!("&[\n{examples}]"))?)
}

fn cue(mark: &str) -> u32 {
    mark.bytes().take(SHORTEST_MARK).fold(0, |cue, byte| cue << 8 | u32::from(byte))
}

impl Table {
    fn compile(&self, format: &Format) -> Result<String> {
        let (before, after) = (self.pieces(&format.before)?, self.pieces(&format.after)?);
        if !matches!(before[..], [] | [Piece::Blank { most: Some(_), .. }]) {
            return Err("`before` must be one blank with a greatest length".into());
        }
        for pair in after.windows(2) {
            if let [Piece::Blank { alphabet, least, most }, next] = pair
                && *most != Some(*least)
                && !matches!(next, Piece::Text(text) if !alphabet.contains(&text.as_bytes()[0]))
            {
                return Err("a blank would take what should follow it".into());
            }
        }
        let code = |pieces: &[Piece]| pieces.iter().map(Piece::code).collect::<Vec<_>>().join(", ");
        Ok(format!("Format {{ before: &[{}], after: &[{}] }},\n", code(&before), code(&after)))
    }

    /// Pairs of the bytes to choose from, and how many to choose.
    fn example(&self, format: &Format) -> Result<String> {
        let choices = self.pieces(&format.example)?.into_iter().flat_map(|piece| match piece {
            Piece::Text(text) => text.chars().map(|only| (only.to_string(), 1)).collect(),
            Piece::Blank { alphabet, least, .. } => vec![(alphabet.into_iter().map(char::from).collect(), least)],
        });
        Ok(choices.map(|choice| format!("{choice:?},")).collect())
    }

    fn pieces(&self, template: &str) -> Result<Vec<Piece>> {
        let template = template.replace("{uuid}", UUID);
        let text = |text: &str| (!text.is_empty()).then(|| Piece::Text(text.to_owned()));
        let mut parts = template.split('{');
        let mut pieces = Vec::from_iter(parts.next().and_then(text));
        for part in parts {
            let (blank, rest) = part.split_once('}').ok_or("a blank is not closed")?;
            pieces.push(self.blank(blank)?);
            pieces.extend(text(rest));
        }
        Ok(pieces)
    }

    fn blank(&self, blank: &str) -> Result<Piece> {
        let (name, length) = blank.split_once(':').ok_or("a blank has no length")?;
        let (least, most) = length.split_once("..").unwrap_or((length, length));
        let (least, most) = (least.parse()?, (!most.is_empty()).then(|| most.parse()).transpose()?);
        let mut spelt = self.alphabets.get(name).ok_or(format!("there is no alphabet {name}"))?.as_bytes();
        if !spelt.is_ascii() || most.is_some_and(|most| most < least) {
            return Err(format!("nothing in ASCII fits {{{blank}}}").into());
        }
        let mut alphabet = BTreeSet::new();
        while let [first, b'-', last, rest @ ..] | [first @ last, rest @ ..] = spelt {
            alphabet.extend(*first..=*last);
            spelt = rest;
        }
        Ok(Piece::Blank { alphabet, least, most })
    }
}

impl Piece {
    fn code(&self) -> String {
        match self {
            Self::Text(text) => format!("Piece::Text(b{text:?})"),
            Self::Blank { alphabet, least, most } => {
                let bits: u128 = alphabet.iter().map(|byte| 1 << byte).sum();
                let halves = [bits as u64, (bits >> 64) as u64];
                format!("Piece::Blank {{ alphabet: &Alphabet({halves:?}), least: {least}, most: {most:?} }}")
            }
        }
    }
}
