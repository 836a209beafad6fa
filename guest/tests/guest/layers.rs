//! Which folder of the guest may import which.

use std::collections::BTreeSet;
use std::path::Path;

use regex_lite::Regex;

/// From the lowest up. Folders of one layer do not import each other.
const LAYERS: [&[&str]; 7] = [
    &["text", "types"],
    &["model"],
    &["detect", "knowledge", "syntax"],
    &["analysis"],
    &["audit", "learn", "policy", "rules"],
    &["engine"],
    &["exports"],
];

/// The names at the crate's root that a file mentions. It lies `depth` modules below the root.
fn imports(source: &str, depth: usize) -> BTreeSet<String> {
    let pattern = Regex::new(&format!(r"\b(?:crate::|(?:super::){{{depth}}})(\{{[^;]*;|\w+)")).unwrap();
    // An inline module of tests lies one deeper.
    let code = source.split("#[cfg(test)]\nmod tests").next().unwrap();
    let paths = pattern.captures_iter(code).flat_map(|found| found.get(1).unwrap().as_str().split(','));
    let first_name = |path: &str| path.trim_matches(['{', '}', ';', ' ', '\n']).split("::").next().unwrap().to_owned();
    paths.map(first_name).collect()
}

#[test]
fn a_folder_imports_only_from_lower_layers() {
    let layer = |folder: &str| LAYERS.iter().position(|folders| folders.contains(&folder));
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let (mut paths, mut wrong) = (vec![root.clone()], Vec::new());
    while let Some(path) = paths.pop() {
        let inner = path.strip_prefix(&root).unwrap();
        if path.is_dir() {
            paths.extend(std::fs::read_dir(&path).unwrap().map(|entry| entry.unwrap().path()));
        } else if inner != "lib.rs" && path.extension().is_some_and(|extension| extension == "rs") {
            let folder = inner.iter().next().unwrap().to_str().unwrap();
            let own = layer(folder).unwrap_or_else(|| panic!("{folder} is in no layer"));
            let depth = inner.iter().count() - usize::from(inner.ends_with("mod.rs"));
            let imported = imports(&std::fs::read_to_string(&path).unwrap(), depth).into_iter();
            let upward = imported.filter(|other| other != folder && layer(other).is_some_and(|its| its >= own));
            wrong.extend(upward.map(|other| format!("{} imports {other}", inner.display())));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn an_import_is_seen_in_any_spelling() {
    let source = "use crate::{Map, rules::git};\nuse super::tree;\nsuper::super::engine::go(crate::learn::A);";
    assert_eq!(Vec::from_iter(imports(source, 2)), ["Map", "engine", "learn", "rules"]);
}
