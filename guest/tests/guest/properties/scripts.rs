//! The files that calls run. The same text stands as each kind in turn.

use doberman_guest::model::files::work::Status;
use doberman_guest::model::verdict::Verdict;

use crate::project::{Project, examples};

/// Each file, with a call that runs it.
pub const KINDS: [(&str, &str); 10] = [
    ("package.json", "npm run all -ws; npm test; npm run deploy"),
    ("Makefile", "make; make clean"),
    ("justfile", "just; just build"),
    ("Taskfile.yml", "task; task clean"),
    ("a.sh", "sh a.sh -r build"),
    ("a.sql", "psql -f a.sql"),
    ("a.py", "python a.py clean"),
    ("a.js", "node a.js"),
    ("tests/a.test.js", "jest"),
    ("migrations/1.js", "knex migrate:latest"),
];

pub fn seeds() -> Vec<Vec<u8>> {
    examples().flat_map(|(project, _)| project.files.into_values()).map(|(_, content)| content).collect()
}

pub fn check(bytes: &[u8]) {
    for (path, call) in KINDS {
        let verdict = |status, call: &str| Project::default().with(status, path, bytes).scene("").judge(call).verdict;
        assert!(
            verdict(Status::Committed, call) <= verdict(Status::Untracked, call),
            "a commit makes {path} look worse"
        );
        assert_eq!(
            verdict(Status::Committed, &format!("{call}; /bin/rm -rf /usr")),
            Verdict::Block,
            "{path} hides a command"
        );
    }
}
