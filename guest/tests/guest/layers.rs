//! Which folder of the guest and of the host may import which.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use regex_lite::Regex;

/// From the lowest up. Folders of one layer do not import each other.
type Layers = &'static [&'static [&'static str]];

const GUEST: Layers = &[
    &["text", "types"],
    &["model"],
    &["detect", "knowledge", "syntax"],
    &["analysis"],
    &["audit", "learn", "policy", "rules"],
    &["engine"],
    &["exports"],
];

const HOST: Layers = &[
    &["os"],
    &["base"],
    &["sandbox"],
    &["state"],
    &["gate"],
    &["policy"],
    &["agents", "plugins"],
    &["guard", "learn"],
    &["hook", "inspect", "proxy"],
    &["cli"],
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

/// Each file in a folder below `root`, by its path from there, with its text.
fn sources(root: &str) -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join(root);
    let (mut paths, mut found) = (vec![root.clone()], Vec::new());
    while let Some(path) = paths.pop() {
        let inner = path.strip_prefix(&root).unwrap();
        if path.is_dir() {
            paths.extend(std::fs::read_dir(&path).unwrap().map(|entry| entry.unwrap().path()));
        } else if inner != "lib.rs" && inner != "main.rs" && path.extension().is_some_and(|it| it == "rs") {
            found.push((inner.to_owned(), std::fs::read_to_string(&path).unwrap()));
        }
    }
    found
}

#[test]
fn a_folder_imports_only_from_lower_layers() {
    let mut wrong = Vec::new();
    for (root, layers) in [("src", GUEST), ("../host/src", HOST)] {
        let layer = |folder: &str| layers.iter().position(|folders| folders.contains(&folder));
        for (file, source) in sources(root) {
            let folder = file.iter().next().unwrap().to_str().unwrap();
            let own = layer(folder).unwrap_or_else(|| panic!("{folder} is in no layer"));
            let imported = imports(&source, file.iter().count() - usize::from(file.ends_with("mod.rs"))).into_iter();
            let upward = imported.filter(|other| other != folder && layer(other).is_some_and(|its| its >= own));
            wrong.extend(upward.map(|other| format!("{root}/{} imports {other}", file.display())));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_command_reaches_neither_the_bindings_nor_the_store() {
    let reach = Regex::new(r"\b(wit|store|rusqlite)::").unwrap();
    assert!(reach.is_match("use crate::state::store::Store;") && !reach.is_match("restore::run"));
    let wrong =
        sources("../host/src").into_iter().filter(|(file, text)| file.starts_with("cli") && reach.is_match(text));
    assert_eq!(Vec::from_iter(wrong.map(|(file, _)| file)), [] as [PathBuf; 0]);
}

#[test]
fn an_import_is_seen_in_any_spelling() {
    let source = "use crate::{Map, rules::git};\nuse super::tree;\nsuper::super::engine::go(crate::learn::A);";
    assert_eq!(Vec::from_iter(imports(source, 2)), ["Map", "engine", "learn", "rules"]);
}
