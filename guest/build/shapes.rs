//! Compiles the vocabulary of shapes to `match` expressions, which are code and so are not copied at every start.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde::Deserialize;

use crate::{Result, yaml};

const FILE: &str = "data/shapes.yaml";

/// The words of each class.
type Classes = BTreeMap<String, String>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Source {
    programs: Classes,
    /// By class, the commands of each list of programs. A `_` joins the words of a longer command.
    commands: BTreeMap<String, BTreeMap<String, String>>,
    words: Classes,
    options: Classes,
}

pub fn compile(out: &Path) -> Result<()> {
    println!("cargo::rerun-if-changed={FILE}");
    let read = || -> Result<String> {
        let Source { programs, commands, words, options } = serde_json::from_value(yaml(&fs::read_to_string(FILE)?)?)?;
        let spelled = |by_program: BTreeMap<String, String>| {
            let pairs = by_program.iter().flat_map(|(programs, commands)| {
                programs.split(' ').flat_map(|program| commands.split(' ').map(move |it| format!("{program}_{it}")))
            });
            pairs.collect::<Vec<_>>().join(" ")
        };
        let commands = commands.into_iter().map(|(class, by_program)| (class, spelled(by_program))).collect();
        let tables = [("Program", programs), ("Command", commands), ("Word", words), ("Switch", options)];
        tables.iter().map(|(name, classes)| look_up(name, classes)).collect()
    };
    Ok(fs::write(out.join("shapes.rs"), read().map_err(|cause| format!("{FILE}: {cause}"))?)?)
}

/// The function `spelled` of the enum `name`. It narrows by length and first byte, since a `match` on text tries each arm.
fn look_up(name: &str, classes: &Classes) -> Result<String> {
    let mut groups = BTreeMap::<_, BTreeMap<&str, String>>::new();
    for (class, words) in classes {
        let variant: String = class.split('-').map(|part| part[..1].to_uppercase() + &part[1..]).collect();
        for word in words.split(' ') {
            let group = groups.entry((word.len(), word.bytes().next().ok_or("a word is empty")?)).or_default();
            if group.insert(word, variant.clone()).is_some() {
                return Err(format!("{word} is listed twice").into());
            }
        }
    }
    let arm = |((length, first), words): (&(usize, u8), &BTreeMap<&str, String>)| {
        let arms: String = words.iter().map(|(word, variant)| format!("{word:?} => Self::{variant}, ")).collect();
        format!("({length}, {first}) => match word {{ {arms}_ => return None }},\n")
    };
    let arms: String = groups.iter().map(arm).collect();
    Ok(format!(
        "impl {name} {{ fn spelled(word: &str) -> Option<Self> {{
            Some(match (word.len(), *word.as_bytes().first()?) {{ {arms} _ => return None }})
        }} }}\n"
    ))
}
