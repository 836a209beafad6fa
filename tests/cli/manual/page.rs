//! As much of Markdown as the manual uses.

use std::fs;

use crate::support::project_file;

pub struct Page {
    /// From the project's root.
    pub name: String,
    /// All that is outside the fenced blocks.
    pub prose: String,
    pub blocks: Vec<Block>,
}

pub struct Block {
    /// What follows the opening fence.
    pub info: String,
    pub lines: Vec<String>,
}

pub fn pages() -> Vec<Page> {
    let files = fs::read_dir(project_file("docs")).unwrap().map(|entry| entry.unwrap().file_name());
    let mut names: Vec<_> = files.map(|file| format!("docs/{}", file.to_str().unwrap())).collect();
    names.retain(|name| name.ends_with(".md"));
    names.extend(["README.md".into(), "CHANGELOG.md".into()]);
    names.sort();
    names.iter().map(|name| Page::parse(name, &fs::read_to_string(project_file(name)).unwrap())).collect()
}

impl Page {
    pub fn parse(name: &str, text: &str) -> Self {
        let mut page = Self { name: name.into(), prose: String::new(), blocks: Vec::new() };
        let mut open: Option<Block> = None;
        for line in text.lines() {
            match (line.strip_prefix("```"), &mut open) {
                (Some(info), None) => open = Some(Block { info: info.into(), lines: Vec::new() }),
                (Some(""), Some(_)) => page.blocks.extend(open.take()),
                (_, Some(block)) => block.lines.push(line.into()),
                (None, None) => page.prose.extend([line, "\n"]),
            }
        }
        assert!(open.is_none(), "{name} leaves a block open");
        page
    }

    pub fn code_spans(&self) -> impl Iterator<Item = &str> {
        self.prose.split('`').skip(1).step_by(2)
    }

    /// The targets of links and images.
    pub fn links(&self) -> impl Iterator<Item = &str> {
        let outside_code = self.prose.split('`').step_by(2);
        outside_code.flat_map(|text| text.split("](").skip(1)).filter_map(|rest| rest.split(')').next())
    }

    /// The headings, as GitHub names them in links.
    pub fn anchors(&self) -> impl Iterator<Item = String> {
        self.prose.lines().filter(|line| line.starts_with('#')).map(|line| {
            let heading = line.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
            heading.replace(|letter: char| !letter.is_alphanumeric() && !"-_".contains(letter), "")
        })
    }
}
