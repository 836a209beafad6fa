//! Compiles a file of named word lists to statics of the same names.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use serde::Deserialize;

use crate::{Result, yaml};

const NAMES: [&str; 4] = ["credential_words", "packages", "paths", "words"];

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Source {
    /// Perfect hash sets, for long lists in which whole words are looked up.
    sets: BTreeMap<String, Vec<String>>,
    /// Relative paths. Each maps to true and the folders on the way to it to false, so that a walk can stop early.
    trees: BTreeMap<String, Vec<String>>,
    /// Slices, in the order given.
    lists: BTreeMap<String, Vec<String>>,
}

pub fn compile(out: &Path) -> Result<()> {
    for name in NAMES {
        let file = format!("data/{name}.yaml");
        println!("cargo::rerun-if-changed={file}");
        let code = statics(&file).map_err(|cause| format!("{file}: {cause}"))?;
        fs::write(out.join(format!("{name}.rs")), code)?;
    }
    Ok(())
}

fn statics(file: &str) -> Result<String> {
    let Source { sets, trees, lists } = serde_json::from_value(yaml(&fs::read_to_string(file)?)?)?;
    for (name, words) in sets.iter().chain(&trees).chain(&lists) {
        let mut seen = BTreeSet::new();
        if let Some(word) = words.iter().find(|word| word.is_empty() || !seen.insert(*word)) {
            return Err(format!("{name}: {word:?} is empty, or listed twice").into());
        }
    }
    let declare = |name: &str, rest: String| format!("pub static {}: {rest};\n", name.to_uppercase().replace('-', "_"));
    let sets = sets.iter().map(|(name, words)| {
        let mut set = phf_codegen::Set::new();
        for word in words {
            set.entry(word.as_str());
        }
        declare(name, format!("phf::Set<&str> = {}", set.build()))
    });
    let trees = trees.iter().map(|(name, paths)| {
        let on_the_way = paths.iter().flat_map(|path| path.match_indices('/').map(|(end, _)| (&path[..end], "false")));
        let places: BTreeMap<_, _> = on_the_way.chain(paths.iter().map(|path| (path.as_str(), "true"))).collect();
        let mut map = phf_codegen::Map::new();
        for (place, is_listed) in places {
            map.entry(place, is_listed);
        }
        declare(name, format!("phf::Map<&str, bool> = {}", map.build()))
    });
    Ok(sets
        .chain(trees)
        .chain(lists.iter().map(|(name, words)| declare(name, format!("&[&str] = &{words:?}"))))
        .collect())
}
