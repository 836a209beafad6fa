//! The Python release, as a black box whose state is migrated.

use std::path::PathBuf;

use crate::support::{Output, TestRepo, project_file};

/// Where `scripts/install-peers` puts it.
const INSTALLED: &str = "target/peers/python/bin/doberman";

pub struct Python(PathBuf);

impl Python {
    /// Outside CI, a test that needs the release says that it skipped if it is not installed.
    pub fn installed() -> Option<Self> {
        let program = project_file(INSTALLED);
        if program.exists() {
            return Some(Self(program));
        }
        assert!(std::env::var_os("CI").is_none(), "run scripts/install-peers first");
        crate::support::skip("the Python release is not installed; run scripts/install-peers");
        None
    }

    pub fn run(&self, repo: &TestRepo, args: &[&str]) -> Output {
        self.run_with(repo, args, "")
    }

    pub fn run_with(&self, repo: &TestRepo, args: &[&str], stdin: &str) -> Output {
        let offline = [("DO_NOT_TRACK", "1"), ("DOBERMAN_TELEMETRY", "0"), ("DOBERMAN_UPDATE_CHECK", "0")];
        Output::of(repo.program(&self.0).envs(offline).args(args), stdin)
    }
}
