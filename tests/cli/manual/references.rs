//! What the prose points to: pages, headings, files, commands and options.

use std::collections::BTreeMap;

use super::page::{Page, pages};
use crate::support::{TestRepo, project_file};

#[test]
fn every_relative_link_leads_somewhere() {
    let pages = pages();
    let is_broken = |page: &Page, link: &str| {
        let (file, anchor) = link.split_once('#').map_or((link, None), |(file, anchor)| (file, Some(anchor)));
        let own = project_file(&page.name);
        let target = if file.is_empty() { own } else { own.parent().unwrap().join(file) };
        let Ok(target) = target.canonicalize() else { return true };
        let linked = pages.iter().find(|page| project_file(&page.name).canonicalize().unwrap() == target);
        anchor.is_some_and(|anchor| !linked.is_some_and(|page| page.anchors().any(|heading| heading == anchor)))
    };
    let links = pages.iter().flat_map(|page| page.links().map(move |link| (page, link)));
    let broken = links.filter(|(page, link)| !link.contains("://") && is_broken(page, link));
    assert_eq!(broken.map(|(page, link)| format!("{}: {link}", page.name)).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn the_readme_links_to_every_page() {
    let pages = pages();
    let readme = pages.iter().find(|page| page.name == "README.md").unwrap();
    for page in pages.iter().filter(|page| page.name.starts_with("docs/")) {
        assert!(readme.links().any(|link| link == page.name), "{}", page.name);
    }
}

#[test]
fn every_named_script_exists() {
    for page in pages() {
        let lines = page.blocks.iter().filter(|block| block.info == "sh").flat_map(|block| &block.lines);
        let words = page.code_spans().chain(lines.map(String::as_str)).flat_map(str::split_whitespace);
        for script in words.filter(|word| word.starts_with("scripts/") && page.name != "docs/rules.md") {
            assert!(project_file(script).exists(), "{}: {script}", page.name);
        }
    }
}

#[test]
fn every_command_and_option_in_the_prose_exists() {
    let help = Help::new();
    let mut unknown = Vec::new();
    // The rules quote other programs' commands, and the installation guide their options.
    for page in pages().iter().filter(|page| !["docs/rules.md", "docs/install.md"].contains(&page.name.as_str())) {
        unknown
            .extend(page.code_spans().filter(|span| !help.allows(span)).map(|span| format!("{}: {span}", page.name)));
    }
    assert_eq!(unknown, [""; 0]);

    for stale in ["doberman no-such", "memory no-such", "log [-n N] [--from FILE]", "--no-such"] {
        assert!(!help.allows(stale), "{stale}");
    }
}

/// The `--help` of every command, by its words.
struct Help(BTreeMap<Vec<String>, String>);

impl Help {
    fn new() -> Self {
        let (repo, mut texts, mut waiting) = (TestRepo::new(), BTreeMap::new(), vec![Vec::<String>::new()]);
        while let Some(command) = waiting.pop() {
            let args: Vec<_> = command.iter().map(String::as_str).chain(["--help"]).collect();
            let text = repo.run(&args).ok().stdout;
            let names = crate::support::listed_commands(&text);
            waiting.extend(names.map(|name| [command.as_slice(), &[name.to_owned()]].concat()));
            texts.insert(command, text);
        }
        Self(texts)
    }

    /// A span is ours if it starts with `doberman`, one of its commands or a long option. Any other is allowed.
    fn allows(&self, span: &str) -> bool {
        let mut words: Vec<_> = span.split_whitespace().map(|word| word.trim_matches(['[', ']']).to_owned()).collect();
        let is_named = words.first().is_some_and(|word| word == "doberman");
        words.drain(..usize::from(is_named));
        let depth = (1..=words.len()).take_while(|&depth| self.0.contains_key(&words[..depth])).count();
        let (command, rest) = words.split_at(depth);
        let mut options = rest.iter().filter(|word| word.starts_with('-'));
        let offers = |text: &str, option: &str| text.split([' ', ',', '\n']).any(|word| word == option);

        if depth == 0 && !is_named {
            return !span.starts_with("--") || options.all(|option| self.0.values().any(|text| offers(text, option)));
        }
        let text = &self.0[command];
        let names_a_command = rest.first().is_some_and(|word| word.starts_with(|first: char| first.is_lowercase()));
        !(names_a_command && text.contains("ommands:")) && options.all(|option| offers(text, option))
    }
}
