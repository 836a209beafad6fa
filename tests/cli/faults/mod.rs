//! What goes wrong around Doberman: kills, full disks, rivals, caps and text that tries to be more.
//! Every command here is text to judge; none is ever run.

mod caps;
mod limits;
mod text;
mod waiting;

#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod writes;

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use crate::support::{Output, TestRepo};

/// The content of each file of the home, the repository and the test's `/etc`, and None for each folder.
struct Snapshot(BTreeMap<PathBuf, Option<Vec<u8>>>);

impl Snapshot {
    fn folders(repo: &TestRepo) -> impl Iterator<Item = PathBuf> {
        [repo.home.clone(), repo.root.clone(), repo.etc()].into_iter().filter(|folder| folder.exists())
    }

    fn of(repo: &TestRepo) -> Self {
        let entries = Self::folders(repo).flat_map(walkdir::WalkDir::new).map(Result::unwrap);
        Self(entries.map(|entry| (entry.path().to_owned(), fs::read(entry.path()).ok())).collect())
    }

    fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.0.iter().filter_map(|(path, bytes)| bytes.as_ref().and(Some(path)))
    }

    /// A session is dated by its file. Those come last, so that the rest is older whether or not the clock ticks.
    fn restore(&self, repo: &TestRepo) {
        Self::folders(repo).try_for_each(fs::remove_dir_all).unwrap();
        let (sessions, mut entries) = (repo.user_file("sessions"), Vec::from_iter(&self.0));
        entries.sort_by_key(|(path, _)| path.starts_with(&sessions));
        for (path, bytes) in entries {
            bytes.as_ref().map_or_else(|| fs::create_dir(path), |bytes| fs::write(path, bytes)).unwrap();
        }
    }
}

impl TestRepo {
    /// Runs Doberman under `ulimit` with `cap`, such as `-v 1000`.
    fn capped(&self, cap: &str, args: &[&str], stdin: impl AsRef<[u8]>) -> Output {
        let script = format!("ulimit -c 0 && ulimit {cap} && exec \"$0\" \"$@\"");
        Output::of(self.program("sh").args(["-c", &script, env!("CARGO_BIN_EXE_doberman")]).args(args), stdin)
    }
}

/// An MCP server that answers one request with `ok`, and ends when its input does.
const SERVER: [&str; 5] = [
    "serve",
    "--",
    "sh",
    "-c",
    r#"read -r line && echo '{"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":"ok"}]}}' && exec cat"#,
];

fn mcp_call(command: &str) -> String {
    let params = crate::serve::running(command);
    format!("{}\n", serde_json::json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params }))
}
