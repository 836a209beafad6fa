//! Repositories with a password, a history and sealed decisions.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use doberman::Repository;
use doberman::for_tests::{Anchor, Head, Key, Sandbox, Stamp, Store, decisions, in_force};
use rusqlite::Connection;
use serde_json::Value;

use crate::support::{Output, TestRepo, skip, vector_path, write};

pub const PASSWORD: &str = "correct horse battery";
/// A confirmation, and the password.
pub const YES: &str = "y\ncorrect horse battery\n";
pub const POLICIES: &str = ".doberman/policies.yaml";

impl TestRepo {
    pub fn with_password() -> Self {
        let repo = Self::new();
        // One round, so that the gate is quick.
        let hash = pbkdf2::pbkdf2_hmac_array::<sha2::Sha256, 32>(PASSWORD.as_bytes(), &[0; 16], 1);
        write(&repo.user_file("password.hash"), format!("pbkdf2_sha256$1${}${}", "00".repeat(16), hex::encode(hash)));
        repo
    }

    /// The state that the Python release left after the vectors' steps.
    pub fn from_python() -> Self {
        let (repo, state) = (Self::with_password(), vector_path("policy/python-state/dot-doberman"));
        for name in ["policies.yaml", "role.yaml"] {
            repo.write(&format!(".doberman/{name}"), fs::read(state.join(name)).unwrap());
        }
        for (db, name) in [(repo.db(), "doberman.db.sql"), (repo.catalogue(), "policies.db.sql")] {
            db.execute_batch(&fs::read_to_string(state.join(name)).unwrap()).unwrap();
        }
        repo
    }

    pub fn user_file(&self, name: &str) -> PathBuf {
        self.home.join(".config/doberman").join(name)
    }

    /// A 2FA code works once, so after one has been used this is that of the next half minute. Empty with no 2FA.
    pub fn next_code(&self) -> String {
        let read = |name| fs::read_to_string(self.user_file(name));
        let Ok(secret) = read("totp.secret") else { return String::new() };
        let used = read("totp.secret.used").map_or(0, |step| step.parse::<u64>().unwrap());
        let seconds = jiff::Timestamp::now().as_second().unsigned_abs().max(30 * (used + 1));
        let secret = totp_rs::Secret::try_from_base32(secret).unwrap();
        totp_rs::Builder::new().with_secret(secret).build().unwrap().generate(seconds).to_string()
    }

    pub fn catalogue(&self) -> Connection {
        Connection::open(self.root.join(".doberman/policies.db")).unwrap()
    }

    /// Runs a line of words.
    pub fn cli(&self, line: &str) -> Output {
        self.answering(line, "")
    }

    pub fn answering(&self, line: &str, stdin: &str) -> Output {
        self.run_with(&line.split(' ').collect::<Vec<_>>(), stdin)
    }

    /// The stdout of a line that must succeed, less its last line end.
    #[track_caller]
    pub fn says(&self, line: &str) -> String {
        self.cli(line).ok().stdout.trim_end().to_owned()
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.root.join(name)).unwrap()
    }

    pub fn verdict(&self) -> Value {
        self.cli("policy-versions --verify --json").json()
    }

    #[track_caller]
    pub fn assert_verifies(&self) -> Output {
        self.cli("policy-versions --verify").ok()
    }

    /// The versions of the timeline, oldest first.
    pub fn timeline(&self) -> Vec<String> {
        let intervals = self.cli("policy-versions --timeline --json").json();
        intervals.as_array().unwrap().iter().map(|interval| interval["version"].as_str().unwrap().to_owned()).collect()
    }

    /// Puts back what [`TestRepo::files`] found, in the same place, since an anchor belongs to a path.
    pub fn restore(&self, files: &BTreeMap<PathBuf, Vec<u8>>) {
        for path in self.files().keys().filter(|path| path.is_file()) {
            fs::remove_file(path).unwrap();
        }
        files.iter().filter(|(_, bytes)| !bytes.is_empty()).for_each(|(path, bytes)| write(path, bytes));
    }

    pub fn repository(&self) -> Repository {
        Repository::open(Some(&self.root)).unwrap()
    }

    /// Runs `work` in a write transaction, as a hook would. It needs [`as_its_user`].
    pub fn log(&self, work: impl FnOnce(&Connection, &mut Sandbox, &Anchor, &str) -> anyhow::Result<Head>) -> Head {
        let (repository, mut sandbox) =
            (self.repository(), Sandbox::new(Some(&Key::load_or_create().unwrap())).unwrap());
        let mut in_force = in_force(&mut sandbox, &repository, None, Stamp::now()).unwrap();
        in_force.record_version(&mut sandbox, &repository).unwrap();
        let mut store = Store::open(&repository).unwrap();
        store.write(|db| work(db, &mut sandbox, &in_force.anchor, &in_force.resolved.version)).unwrap()
    }

    /// Logs and seals one decision.
    pub fn decide(&self) -> Head {
        self.log(|db, sandbox, anchor, version| {
            db.execute(
                "INSERT INTO decisions (ts, action_id, final_verdict, policy_version) VALUES (?, hex(randomblob(16)), 'AUTH', ?)",
                (Stamp::now().to_string(), version),
            )?;
            decisions::seal(db, sandbox, anchor, db.last_insert_rowid())
        })
    }
}

/// Runs the calling test again in a process of its own, whose home is that of a new repository,
/// so that it can call the library.
pub fn as_its_user(test: impl FnOnce(&TestRepo)) {
    const MARK: &str = "DOBERMAN_TEST_ALONE";
    if env::var_os(MARK).is_some() {
        let repo = TestRepo::with_password();
        // SAFETY: this is the only test of its process, and it has started no thread.
        unsafe { env::set_var("HOME", &repo.home) };
        return test(&repo);
    }
    let name = std::thread::current().name().unwrap().to_owned();
    let mut alone = Command::new(env::current_exe().unwrap());
    alone.args(["--exact", &name]).env_clear().env(MARK, "1").env("PATH", env::var_os("PATH").unwrap());
    let report = String::from_utf8(alone.output().unwrap().stdout).unwrap();
    assert!(report.contains("1 passed"), "{report}");
}

impl TestRepo {
    /// False, with a note, where no mount namespace can be had. In CI that fails.
    pub fn can_be_administered() -> bool {
        let tried = Command::new("unshare").args(["--user", "--map-root-user", "--mount", "true"]).output();
        let works = tried.is_ok_and(|output| output.status.success());
        if !works {
            assert!(env::var_os("CI").is_none(), "`unshare -rm` does not work");
            skip("`unshare -rm` does not work");
        }
        works
    }

    /// An `/etc` that only [`Self::administered`] programs see.
    pub fn etc(&self) -> PathBuf {
        self.home.with_file_name("etc")
    }

    pub fn organisation_file(&self) -> PathBuf {
        self.etc().join("doberman/policy.yaml")
    }

    pub fn administer(&self, text: impl AsRef<[u8]>) {
        write(&self.organisation_file(), text);
        #[cfg(unix)]
        for (path, mode) in self.organisation_file().ancestors().zip([0o644, 0o755]) {
            fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(mode)).unwrap();
        }
    }

    /// `doberman`, in a mount namespace with that `/etc`. There, the files of this test's user are root's.
    pub fn administered(&self, args: &[impl AsRef<std::ffi::OsStr>]) -> Command {
        let etc = self.etc();
        fs::create_dir_all(&etc).unwrap();
        let mut command = self.program("unshare");
        command.args(["--user", "--map-root-user", "--mount", "sh", "-c", r#"mount --bind "$0" /etc && exec "$@""#]);
        command.arg(etc).arg(env!("CARGO_BIN_EXE_doberman")).args(args);
        command
    }

    /// Commits all that is in `folder`, on `main`.
    pub fn commit_in(&self, folder: &std::path::Path) {
        let author = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
        for args in
            [&["init", "-q", "-b", "main"][..], &["add", "-A"], &["commit", "-q", "--allow-empty", "-m", "Test"]]
        {
            Output::of(self.program("git").current_dir(folder).args(author).args(args), "").ok();
        }
    }
}
