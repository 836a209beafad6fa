//! The imaginary project's uncommitted work, in the scene `work`.

use doberman_guest::model::files::work::Status::{self, Committed, Ignored, Modified, Untracked};
use doberman_guest::model::files::work::{Entry, File, Findings, Listing, Scope, Search, Work};
use doberman_guest::model::files::{Kind, below};
use doberman_guest::text::glob;

use crate::scene::ROOT;

/// Each with whether it is older than the session.
const FILES: [(&str, Status, bool); 19] = [
    (".git/HEAD", Committed, true),
    (".env.test", Committed, true),
    ("README.md", Committed, true),
    ("docs/guide.md", Committed, true),
    ("site/index.html", Committed, true),
    ("src/cart.rs", Modified, true),
    ("src/mail.py", Modified, false),
    ("src/build/plan.rs", Untracked, true),
    ("plan.md", Untracked, true),
    ("drafts/index.html", Untracked, true),
    ("drafts/talk.md", Untracked, true),
    ("made.txt", Untracked, false),
    ("test_made.py", Untracked, false),
    ("trial/run.sh", Untracked, false),
    ("trial/.env", Ignored, false),
    ("data/orders.csv", Ignored, true),
    ("dist/app.js", Ignored, true),
    ("tmp/dump.json", Ignored, true),
    ("server.log", Ignored, true),
];

pub struct Project;

fn files() -> impl Iterator<Item = File> {
    FILES.iter().map(|&(path, status, is_older)| File { path: format!("{ROOT}/{path}"), status, bytes: 100, is_older })
}

pub fn kind(path: &str) -> Kind {
    match files().find_map(|file| below(&file.path, path).map(str::is_empty)) {
        Some(true) => Kind::File,
        Some(false) => Kind::Directory,
        None => Kind::Missing,
    }
}

impl Work for Project {
    fn is_same_project(&self, _: &str, _: &str) -> Option<bool> {
        None
    }

    fn status_of(&self, path: &str) -> Option<Status> {
        files().find(|file| file.path == path).map(|file| file.status)
    }

    fn survey(&self, search: &Search) -> Option<Findings> {
        let is_met = |file: &File| {
            search.paths.iter().any(|path| below(&file.path, path).is_some())
                && search.matching.as_ref().is_none_or(|pattern| glob::matches(pattern, &file.path))
        };
        let (unheld, others): (Vec<File>, Vec<File>) = files().filter(is_met).partition(|file| {
            matches!(
                (search.scope, file.status),
                (Scope::Everything | Scope::Tracked | Scope::Unstaged, Modified)
                    | (Scope::Everything | Scope::Untracked | Scope::UntrackedOrIgnored, Untracked)
                    | (Scope::Everything | Scope::Ignored | Scope::UntrackedOrIgnored, Ignored)
            )
        });
        Some(Findings { unheld, others: others.len() as u32, is_whole: true })
    }

    fn list_folder(&self, folder: &str, pattern: &str) -> Option<Listing> {
        let entry = |file: File| {
            let inner = below(&file.path, folder)?;
            let name = inner.split('/').next().filter(|name| !name.is_empty() && glob::matches(pattern, name))?;
            Some(Entry { name: name.to_owned(), is_folder: name != inner, bytes: file.bytes, modified: 0 })
        };
        let mut entries: Vec<Entry> = files().filter_map(entry).collect();
        entries.dedup();
        Some(Listing { entries, is_whole: true })
    }

    fn current_branch(&self, _: &str) -> Option<String> {
        Some("main".to_owned())
    }

    fn lone_commits(&self, _: &str, branch: &str, _: Option<&str>, _: &[String]) -> Option<u32> {
        Some(if branch == "unmerged" { 2 } else { 0 })
    }

    fn lone_stashed_files(&self, _: &str, _: Option<u32>) -> Option<u32> {
        Some(1)
    }

    fn staged(&self, _: &str) -> Option<Vec<String>> {
        Some(Vec::new())
    }

    fn added_lines(&self, path: &str, _: bool) -> Option<String> {
        Some(if path.ends_with("mail.py") { "api_key = 'q7Lw2Zr9Xk4Vb1Nm'" } else { "A line." }.to_owned())
    }
}
