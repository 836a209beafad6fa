//! Checks the tables of `data/programs`, and compiles them to bytes that hold no pointers.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::operation::{Resource, Verb};
use crate::{Result, yaml};

#[allow(dead_code, reason = "the guest uses the rest")]
#[path = "../src/knowledge/schema.rs"]
mod schema;
use schema::{ALWAYS, END, Handler, Role, Row, SKIP, Table, Trait, UNKNOWN, condition};

const FOLDER: &str = "data/programs";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Source {
    names: Vec<String>,
    #[serde(default)]
    traits: Vec<Trait>,
    #[serde(default)]
    options: BTreeMap<Role, Vec<String>>,
    #[serde(default)]
    environment: Vec<String>,
    handler: Option<Handler>,
    /// Each is one pattern and its outcome. Their order counts.
    #[serde(default)]
    commands: Vec<BTreeMap<String, String>>,
    examples: BTreeMap<String, String>,
}

pub fn compile(out: &Path) -> Result<()> {
    println!("cargo::rerun-if-changed={FOLDER}");
    let mut sources = BTreeMap::new();
    for family in fs::read_dir(FOLDER)? {
        let family = family?.path();
        for file in family.is_dir().then(|| fs::read_dir(&family)).transpose()?.into_iter().flatten() {
            let path = file?.path();
            if path.extension().is_some_and(|extension| extension == "yaml") {
                let file = path.to_string_lossy().replace('\\', "/");
                let read = || -> Result<Source> { Ok(serde_json::from_value(yaml(&fs::read_to_string(&path)?)?)?) };
                sources.insert(file.clone(), read().map_err(|cause| format!("{file}: {cause}"))?);
            }
        }
    }
    let all_names: Vec<&str> = sources.values().flat_map(|source| &source.names).map(String::as_str).collect();
    let (mut tables, mut starts, mut examples) = (Vec::new(), BTreeMap::new(), String::new());
    for (file, source) in &sources {
        starts.extend(source.names.iter().map(|name| (name, tables.len())));
        tables.extend(source.compile(&all_names).map_err(|cause| format!("{file}: {cause}"))?);
        examples.extend(source.examples.iter().map(|(line, gives)| format!("{:?},\n", (file, line, gives))));
    }
    let (mut names, mut index) = (String::new(), String::new());
    for (name, start) in starts {
        let (name_start, name_end) = (names.len(), names.len() + name.len());
        index += &format!("Entry {{ name_start: {name_start}, name_end: {name_end}, table_start: {start} }},\n");
        names += name;
    }
    fs::write(out.join("programs.bin"), tables)?;
    let statics = format!(
        "static NAMES: &[u8] = b{names:?};\nstatic INDEX: &[Entry] = &[\n{index}];\n\
         static TABLES: &[u8] = include_bytes!(\"programs.bin\");\n"
    );
    fs::write(out.join("programs.rs"), statics)?;
    Ok(fs::write(out.join("program_examples.rs"), format!("&[\n{examples}]"))?)
}

impl Source {
    fn compile(&self, all_names: &[&str]) -> Result<Vec<u8>> {
        for name in &self.names {
            let clashes =
                |other: &&&str| *other == name || name.strip_suffix('*').is_some_and(|it| other.starts_with(it));
            if all_names.iter().filter(clashes).count() > 1 || *name != name.to_ascii_lowercase() {
                return Err(format!("the name {name} is taken, or not in lower case").into());
            }
        }
        if self.examples.is_empty() {
            return Err("there is no example".into());
        }
        let mut rows: Vec<Row> = Vec::new();
        for (pattern, outcome) in self.commands.iter().flatten() {
            if rows.iter().any(|row| row.pattern == pattern || row.pattern == ALWAYS) {
                return Err(format!("{pattern}: an earlier row takes all that fits it").into());
            }
            rows.push(row(pattern, outcome, all_names).map_err(|cause| format!("{pattern}: {cause}"))?);
        }
        let options = self.options(&rows)?;
        let (traits, environment) = (self.traits.clone(), self.environment.iter().map(String::as_str).collect());
        Ok(postcard::to_allocvec(&Table { traits, options, environment, handler: self.handler, rows })?)
    }

    /// Those that are declared, and those that only a pattern names.
    fn options<'s>(&'s self, rows: &[Row<'s>]) -> Result<Vec<(Role, &'s str)>> {
        let mut roles = BTreeMap::new();
        for (role, names) in &self.options {
            for name in names {
                if !name.starts_with('-') || roles.insert(name.as_str(), *role).is_some() {
                    return Err(format!("the option {name} has no dash, or is given twice").into());
                }
            }
        }
        for (_, names, values) in rows.iter().flat_map(|row| row.pattern.split(' ')).filter_map(condition) {
            for name in names.split('|').filter(|name| !name.contains('*')) {
                roles.entry(name).or_insert(if values.is_some() { Role::Value } else { Role::Flag });
            }
        }
        for &name in roles.keys() {
            let is_out_of_reach = (self.traits.contains(&Trait::OneDash) && name.starts_with("--"))
                || (self.traits.contains(&Trait::AnyCase) && name != name.to_ascii_lowercase());
            if is_out_of_reach {
                return Err(format!("with these traits, no option is spelt {name}").into());
            }
        }
        Ok(roles.into_iter().map(|(name, role)| (role, name)).collect())
    }
}

fn row<'s>(pattern: &'s str, outcome: &'s str, all_names: &[&str]) -> Result<Row<'s>> {
    for (place, step) in pattern.split(' ').enumerate() {
        let is_stray =
            (step == SKIP && place > 0) || (step.starts_with('<') && ![ALWAYS, END, UNKNOWN].contains(&step));
        if is_stray || step.split('|').any(str::is_empty) {
            return Err(format!("`{step}` cannot stand there").into());
        }
    }
    let mut row = Row { pattern, ..Row::default() };
    for clause in outcome.split(", ") {
        match clause.split_once(' ').unwrap_or((clause, "")) {
            ("nothing", "") => {}
            ("offline", "") => row.is_offline = true,
            ("unattended", "") => row.is_unattended = true,
            ("in", "production") => row.is_in_production = true,
            ("then", handler) => row.handler = Some(word(handler)?),
            ("as", name) if all_names.contains(&name) => row.delegate = Some(name),
            ("as", name) => return Err(format!("there is no table for {name}").into()),
            (verb, resource) => row.deed = Some((word(verb)?, word(resource)?)),
        }
    }
    Ok(row)
}

fn word<T: DeserializeOwned>(text: &str) -> Result<T> {
    Ok(serde_json::from_value(text.into())?)
}
