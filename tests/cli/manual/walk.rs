//! Runs a page from top to bottom.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use super::command::{Stage, pipeline};
use super::page::{Block, Page, pages};
use super::transcript::{Ids, Transcript, fill};
use crate::support::{Output, TestRepo, peer, project_file};

/// Their blocks build, install or measure the project, need a fleet, or hold samples for the rules to judge.
const NOT_WALKED: [&str; 4] = ["docs/benchmarks.md", "docs/install.md", "docs/rollout.md", "docs/rules.md"];
const WITHOUT_COMMANDS: [&str; 7] = [
    "CHANGELOG.md",
    "docs/architecture.md",
    "docs/baseline.md",
    "docs/limits.md",
    "docs/loss.md",
    "docs/secrets.md",
    "docs/state.md",
];
const DATA_LANGUAGES: [&str; 5] = ["json", "python", "text", "wit", "yaml"];
/// These take too long or need other tools. Only the files that they name are checked.
const RUN_ELSEWHERE: [&str; 4] = ["scripts/", "cargo ", "pipx ", "wasmtime "];

#[test]
fn every_page_does_what_it_shows() {
    let mut faults = Vec::new();
    for page in pages().iter().filter(|page| !NOT_WALKED.contains(&page.name.as_str())) {
        match walk(page) {
            Err(Stop::Fault(fault)) => faults.push(format!("{}: {fault}", page.name)),
            Ok(0) if !WITHOUT_COMMANDS.contains(&page.name.as_str()) => {
                faults.push(format!("{} ran nothing", page.name))
            }
            Ok(_) | Err(Stop::PeerMissing) => {}
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}

#[test]
fn a_stale_or_unread_block_is_a_fault() {
    for (text, cause) in [
        ("```sh\ndoberman log --no-such-option\n```", "exits 2"),
        ("```console\n$ doberman mode\nstrict\n```", "balanced"),
        ("```console\n$ doberman mode\n…\n[exit 1]\n```", "exits 0"),
        ("```console\nbalanced\n```", "no command"),
        ("```console\n$ scripts/test\nok\n```", "is not run"),
        ("```sh\nscripts/test && scripts/no-such-script\n```", "does not exist"),
        ("```bash\ndoberman log\n```", "language"),
        ("```text\n$ doberman log\n```", "would not run"),
        ("Run:\n\n    doberman log", "would not run"),
        ("1. Run:\n   ```sh\n   true\n   ```", "would not run"),
    ] {
        let result = walk(&Page::parse("sample", text));
        assert!(matches!(&result, Err(Stop::Fault(fault)) if fault.contains(cause)), "{text}\n{result:?}");
    }
}

#[cfg(unix)]
#[test]
fn the_scratch_shell_leaves_the_reader_untouched() {
    let reader = TestRepo::new();
    let before = reader.files();
    let mut shell = reader.program(project_file("examples/scratch"));
    shell.env("PATH", path_with_doberman()).env("XDG_CONFIG_HOME", reader.home.join("config"));
    shell.env("DOBERMAN_KEY_FILE", reader.home.join("key")).env("CLAUDE_CONFIG_DIR", reader.home.join("claude"));
    let typed = "doberman setup --yes --global && doberman memory seed --from examples/traces.jsonl";
    assert!(Output::of(&mut shell, typed).ok().stdout.contains("Seeded "));
    assert_eq!(reader.files(), before);
}

#[derive(Debug)]
enum Stop {
    Fault(String),
    /// [`peer`] has said so, and in CI has failed the test.
    PeerMissing,
}

/// Returns how many commands ran.
fn walk(page: &Page) -> Result<usize, Stop> {
    refuse_commands(page.prose.lines())?;
    let mut reader = Reader::new();
    page.blocks.iter().try_for_each(|block| reader.follow(block))?;
    Ok(reader.commands_run)
}

fn refuse_commands<'a>(lines: impl Iterator<Item = &'a str>) -> Result<(), Stop> {
    let is_command = |line: &&str| ["$ ", "doberman ", "```", "~~~"].iter().any(|start| line.starts_with(start));
    let stray = lines.map(str::trim_start).find(is_command);
    stray.map_or(Ok(()), |line| Err(Stop::Fault(format!("`{line}` would not run where it stands"))))
}

struct Reader {
    repo: TestRepo,
    ids: Ids,
    python_packages: Option<PathBuf>,
    commands_run: usize,
}

impl Reader {
    fn new() -> Self {
        Self { repo: TestRepo::without_key(), ids: Ids::new(), python_packages: None, commands_run: 0 }
    }

    fn follow(&mut self, block: &Block) -> Result<(), Stop> {
        let mut info = block.info.split_whitespace();
        match (info.next().unwrap_or(""), info.next()) {
            ("sh", None) => block.lines.iter().try_for_each(|line| self.enter(line, None)),
            ("console", None) => block.lines.chunk_by(|_, next| !next.starts_with("$ ")).try_for_each(|lines| {
                let line = lines[0].strip_prefix("$ ").ok_or(Stop::Fault(format!("no command prints {}", lines[0])))?;
                self.enter(line, Some(&lines[1..]))
            }),
            (language, file) if DATA_LANGUAGES.contains(&language) => {
                if let Some(file) = file {
                    self.repo.write(file, block.lines.join("\n") + "\n");
                }
                refuse_commands(block.lines.iter().map(String::as_str))
            }
            _ => Err(Stop::Fault(format!("the language of a block is unknown: {:?}", block.info))),
        }
    }

    /// Runs a line, and compares its output if one is `shown`.
    fn enter(&mut self, line: &str, shown: Option<&[String]>) -> Result<(), Stop> {
        let fault = |cause: &str| Stop::Fault(format!("`{line}` {cause}"));
        let installs_wasmtime = line.starts_with("pip install wasmtime==");
        if installs_wasmtime || RUN_ELSEWHERE.iter().any(|start| line.starts_with(start)) {
            if shown.is_some_and(|shown| !shown.is_empty()) {
                return Err(fault("is not run, so it can show no output"));
            }
            if installs_wasmtime {
                self.python_packages = Some(peer("target/peers/wasmtime-py").ok_or(Stop::PeerMissing)?);
            }
            return line.split_whitespace().take_while(|word| *word != "#").try_for_each(|word| self.bring(word));
        }

        let stages = pipeline(&fill(line, &self.ids)).map_err(|cause| fault(&cause))?;
        let transcript = Transcript::parse(shown.unwrap_or_default());
        let (mut code, mut printed) = (0, transcript.typed.clone());
        for stage in &stages {
            stage.words.iter().chain(&stage.input).try_for_each(|word| self.bring(word))?;
            if code == 0 {
                (code, printed) = self.run(stage, &printed);
            }
        }
        self.commands_run += 1;
        if code != transcript.code {
            return Err(fault(&format!("exits {code}:\n{printed}")));
        }
        if shown.is_some() {
            self.ids = transcript.fit(&printed, &self.ids).ok_or_else(|| fault(&format!("prints:\n{printed}")))?;
        }
        Ok(())
    }

    /// If `word` names a file of the project, copies it into the repository.
    fn bring(&self, word: &str) -> Result<(), Stop> {
        let source = match word.split_once('/') {
            Some(("examples" | "scripts", _)) => project_file(word),
            Some(("target", built)) if built.starts_with("plugins/") => peer(word).ok_or(Stop::PeerMissing)?,
            _ => return Ok(()),
        };
        self.repo.write(word, fs::read(source).map_err(|_| Stop::Fault(format!("{word} does not exist")))?);
        Ok(())
    }

    /// Returns the exit status, and both streams in the order that a terminal would show them.
    fn run(&self, stage: &Stage, piped: &str) -> (i32, String) {
        let screen = tempfile::NamedTempFile::new().unwrap();
        let stream = || screen.as_file().try_clone().unwrap();
        let mut keyboard = tempfile::NamedTempFile::new().unwrap();
        keyboard.write_all(piped.as_bytes()).unwrap();
        let input = stage.input.as_ref().map_or(keyboard.path().into(), |name| self.repo.root.join(name));

        let mut command = self.repo.program(&stage.words[0]);
        command.args(&stage.words[1..]).env("PATH", path_with_doberman());
        command.envs(self.python_packages.iter().map(|folder| ("PYTHONPATH", folder)));
        command.stdin(fs::File::open(input).unwrap()).stdout(stream()).stderr(stream());
        if let Some(name) = &stage.output {
            command.stdout(fs::File::create(self.repo.root.join(name)).unwrap());
        }
        (command.status().unwrap().code().unwrap_or(-1), fs::read_to_string(screen.path()).unwrap())
    }
}

fn path_with_doberman() -> std::ffi::OsString {
    let (folder, path) = (Path::new(env!("CARGO_BIN_EXE_doberman")).parent().unwrap(), env::var_os("PATH").unwrap());
    env::join_paths(std::iter::once(folder.into()).chain(env::split_paths(&path))).unwrap()
}
