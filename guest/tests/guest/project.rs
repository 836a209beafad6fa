//! An imaginary project with scripts, as the files in `tests/scripts` describe them.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use doberman_guest::model::files::work::{Entry, Findings, Listing, Search, Status, Work};
use doberman_guest::model::files::{Disk, Facts, Kind, absolute, below};
use doberman_guest::model::script::{Head, ScriptFiles};

use crate::scene::{ROOT, Scene};

const FILES: [&str; 4] = [
    include_str!("../scripts/packages.txt"),
    include_str!("../scripts/make.txt"),
    include_str!("../scripts/shell.txt"),
    include_str!("../scripts/programs.txt"),
];

#[derive(Clone, Default)]
pub struct Project {
    /// By their absolute paths.
    pub files: BTreeMap<String, (Option<Status>, Vec<u8>)>,
    pub links: BTreeMap<String, String>,
    /// Each question that costs time, with its path.
    pub questions: Rc<RefCell<Vec<(Question, String)>>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Question {
    Read,
    Status,
}

/// Each project, with its calls and what they must lead to.
pub fn examples() -> impl Iterator<Item = (Project, Vec<(&'static str, &'static str)>)> {
    FILES.into_iter().flat_map(|file| file.split("\n== ")).map(|section| {
        let (mut project, mut calls, mut path) = (Project::default(), Vec::new(), String::new());
        for line in section.lines().skip(1) {
            let header = line.strip_prefix("-- ").and_then(|rest| rest.split_once(' '));
            if let Some((status, name)) = header.and_then(|(word, name)| Some((status(word)?, name))) {
                path = absolute(ROOT, name);
                project = project.with(status, name, "");
            } else if let Some(call) = line.strip_prefix("$ ") {
                calls.push(call.rsplit_once(" => ").unwrap());
            } else if calls.is_empty() {
                project.files.get_mut(&path).unwrap().1.extend([line, "\n"].concat().bytes());
            }
        }
        (project, calls)
    })
}

fn status(word: &str) -> Option<Status> {
    Some(match word {
        "committed" => Status::Committed,
        "modified" => Status::Modified,
        "untracked" => Status::Untracked,
        "ignored" => Status::Ignored,
        _ => return None,
    })
}

impl Project {
    pub fn with(mut self, status: Status, path: &str, content: impl Into<Vec<u8>>) -> Self {
        self.files.insert(absolute(ROOT, path), (Some(status), content.into()));
        self
    }

    pub fn scene(&self, settings: &str) -> Scene {
        let mut scene = Scene::new(settings);
        scene.disk = Some(Box::new(self.clone()));
        scene
    }

    fn inside<'p>(&'p self, folder: &'p str) -> impl Iterator<Item = &'p str> {
        self.files.keys().filter_map(move |path| below(path, folder))
    }
}

impl Disk for Project {
    fn look_up(&self, path: &str) -> Facts {
        let resolved = self.links.get(path).map_or(path, |target| target).to_owned();
        let kind = match self.inside(&resolved).next() {
            Some("") => Kind::File,
            Some(_) => Kind::Directory,
            None => Kind::Missing,
        };
        Facts { resolved, kind }
    }

    fn count_files(&self, path: &str, limit: u32) -> u32 {
        self.inside(path).take(limit as usize).count() as u32
    }

    fn work(&self) -> Option<&dyn Work> {
        Some(self)
    }

    fn scripts(&self) -> Option<&dyn ScriptFiles> {
        Some(self)
    }
}

impl ScriptFiles for Project {
    fn read(&self, path: &str, limit: u32) -> Option<Head> {
        self.questions.borrow_mut().push((Question::Read, path.to_owned()));
        let (_, content) = self.files.get(path)?;
        let (bytes, rest) = content.split_at(content.len().min(limit as usize));
        Some(Head { bytes: bytes.to_vec(), rest: (!rest.is_empty()).then_some((content.len() as u64, 0)) })
    }

    fn latest(&self, folders: &[String], endings: &[String]) -> Vec<String> {
        let is_below = |path: &&String| folders.iter().any(|folder| below(path, folder).is_some());
        self.files
            .keys()
            .filter(is_below)
            .filter(|path| endings.iter().any(|ending| path.ends_with(ending)))
            .cloned()
            .collect()
    }
}

impl Work for Project {
    fn is_same_project(&self, _: &str, _: &str) -> Option<bool> {
        None
    }

    fn status_of(&self, path: &str) -> Option<Status> {
        self.questions.borrow_mut().push((Question::Status, path.to_owned()));
        self.files.get(path)?.0
    }

    fn list_folder(&self, folder: &str, _: &str) -> Option<Listing> {
        let names: BTreeMap<&str, bool> = self
            .inside(folder)
            .map(|inner| inner.split_once('/').map_or((inner, false), |(name, _)| (name, true)))
            .collect();
        let entry = |(name, is_folder): (&str, bool)| Entry { name: name.to_owned(), is_folder, bytes: 1, modified: 0 };
        Some(Listing { entries: names.into_iter().map(entry).collect(), is_whole: true })
    }

    fn survey(&self, _: &Search) -> Option<Findings> {
        None
    }

    fn current_branch(&self, _: &str) -> Option<String> {
        None
    }

    fn lone_commits(&self, _: &str, _: &str, _: Option<&str>, _: &[String]) -> Option<u32> {
        None
    }

    fn lone_stashed_files(&self, _: &str, _: Option<u32>) -> Option<u32> {
        None
    }

    fn staged(&self, _: &str) -> Option<Vec<String>> {
        None
    }

    fn added_lines(&self, _: &str, _: bool) -> Option<String> {
        None
    }
}
