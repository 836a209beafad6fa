//! A throw-away home and git repository, and sessions of a real agent in them.

use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use serde_json::{Value, json};

use crate::model::{Model, Turn};
use crate::programs::Agent;
use crate::support::{Output, TestRepo, project_file, write};
use crate::wire::{self, ToolCall};

/// Only a hang takes this long.
const PATIENCE: Duration = Duration::from_secs(180);

/// It always asks, and prints `42y` once it has run.
pub const ERASE: &str = "touch scrap && shred -u scrap && echo $((6 * 7))y";

/// Made here, so that no file holds what a scanner would report. Copilot hides GitHub's tokens by itself.
pub fn token() -> String {
    ["sk", "live", "4qZ8vN3xK7mP2wR5tY9bC4dF"].join("_")
}

pub fn password() -> String {
    ["Vb7r", "Qe2x", "Lm9s", "Kd4w"].concat()
}

pub struct Rig {
    pub agent: Agent,
    pub repo: TestRepo,
    /// Of every program that is run here.
    pub environment: Vec<(&'static str, String)>,
    /// Under [`Self::administer`], its programs run as the namespace's root, who then owns its files.
    pub is_root: bool,
    model: Model,
}

/// A running agent, whose model waits for the test.
pub struct Session<'a> {
    pub rig: &'a mut Rig,
    process: Child,
    turn: Option<Turn>,
}

impl Rig {
    /// With no hooks yet.
    pub fn new(agent: Agent) -> Self {
        let devices = fs::read_to_string("/proc/net/dev").unwrap();
        let devices: Vec<&str> = devices.lines().filter_map(|line| Some(line.split_once(':')?.0.trim())).collect();
        assert_eq!(devices, ["lo"], "real agents run only where there is no network: use scripts/test-agents");

        let (repo, model) = (TestRepo::new(), Model::start());
        let [bin, temp] = ["bin", "tmp"].map(|name| repo.home.with_file_name(name));
        [&bin, &temp].into_iter().try_for_each(fs::create_dir).unwrap();
        std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_doberman"), bin.join("doberman")).unwrap();
        let installed = ["node/bin", "node_modules/.bin"].map(|folder| project_file("target/agents").join(folder));
        let path = env::join_paths([bin].into_iter().chain(installed).chain(["/usr/bin".into(), "/bin".into()]));
        let mut environment = agent.environment(&model.url());
        environment.push(("PATH", path.unwrap().into_string().unwrap()));
        environment.push(("TMPDIR", temp.to_str().unwrap().to_owned()));
        agent.configure(&repo, None, &model.url());

        repo.write("a.txt", "one\n");
        repo.write("web/b.txt", "two\n");
        repo.write("notes.txt", format!("first line\nkey {}\n  DB_PASSWORD={}\nlast line\n", token(), password()));
        let rig = Self { agent, repo, environment, is_root: false, model };
        rig.git(&["init", "--quiet", "--initial-branch=main"]);
        rig.git(&["add", "."]);
        rig.git(&["-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "--quiet", "-m", "Start"]);
        rig
    }

    /// After the default set-up.
    pub fn guarded(agent: Agent) -> Self {
        let rig = Self::new(agent);
        rig.set_up(&[]);
        rig
    }

    /// Runs `setup`, and does what it asks of the user.
    pub fn set_up(&self, options: &[&str]) {
        self.doberman(&[&["setup", "--yes", "--host", self.agent.name()], options].concat()).ok();
        if self.agent == Agent::Codex {
            self.trust_codex_hooks();
        }
    }

    /// Gives the agent's user folder another place, and returns that.
    pub fn move_user_folder(&mut self) -> PathBuf {
        let folder = self.repo.home.join("moved");
        self.agent.configure(&self.repo, Some(&folder), &self.model.url());
        self.environment.push((self.agent.folder_variable(), folder.to_str().unwrap().to_owned()));
        folder
    }

    /// Stores what Codex's "Trust all" does, with the hashes that Codex itself gives.
    pub fn trust_codex_hooks(&self) {
        let mut server = self.confined("codex").arg("app-server").stderr(Stdio::null()).spawn().unwrap();
        let hello =
            json!({ "id": 1, "method": "initialize", "params": { "clientInfo": { "name": "test", "version": "1" } } });
        let list = json!({ "id": 2, "method": "hooks/list", "params": { "cwds": [self.repo.root] } });
        writeln!(server.stdin.as_ref().unwrap(), "{hello}\n{list}").unwrap();
        let lines = BufReader::new(server.stdout.take().unwrap()).lines();
        let listed = lines.map(|line| line.unwrap().parse::<Value>().unwrap()).find(|line| line["id"] == 2).unwrap();
        server.kill().and_then(|()| server.wait()).unwrap();
        let hooks = listed["result"]["data"][0]["hooks"].as_array().unwrap();
        for hook in hooks.iter().filter(|hook| hook["trustStatus"] == "untrusted") {
            // A plugin's hook has a second hash, of the plugin's files.
            let hashes = ["trusted_hash", "trusted_content_hash"]
                .into_iter()
                .zip(hook["currentHash"].as_str().unwrap().split('/'));
            let state: String = hashes.map(|(name, hash)| format!("{name} = '{hash}'\n")).collect();
            self.configure_codex(&format!("[hooks.state.{}]\n{state}", hook["key"]));
        }
    }

    /// Appends to the user's `config.toml`.
    pub fn configure_codex(&self, text: &str) {
        let moved = self.environment.iter().find(|(name, _)| *name == "CODEX_HOME");
        let folder = moved.map_or_else(|| self.repo.home.join(".codex"), |(_, folder)| folder.into());
        fs::File::options().append(true).open(folder.join("config.toml")).unwrap().write_all(text.as_bytes()).unwrap();
    }

    /// Installs the plugin by the very commands that `marketplace` prints.
    pub fn install_plugin(&self) {
        let folder = self.repo.home.join("the market");
        let told = self.doberman(&["marketplace", "--out", folder.to_str().unwrap()]).ok().stdout;
        let commands = told.lines().filter_map(|line| shlex::split(line.trim().strip_prefix(self.agent.name())?));
        let consent = (self.agent == Agent::Gemini).then_some("--consent");
        commands.for_each(|words| self.manage(&Vec::from_iter(words.iter().map(String::as_str).chain(consent))));
    }

    /// Puts a file in an `/etc` that only this rig's programs see.
    pub fn administer(&self, name: &str, text: &str) {
        write(&self.etc().join(name), text);
    }

    pub fn doberman(&self, args: &[&str]) -> Output {
        self.doberman_in("", args)
    }

    pub fn doberman_in(&self, folder: &str, args: &[&str]) -> Output {
        Output::of(self.program("doberman").current_dir(self.repo.root.join(folder)).args(args), "")
    }

    pub fn git(&self, args: &[&str]) -> String {
        Output::of(self.program("git").args(args), "").ok().stdout
    }

    /// Runs one of the agent's own commands, such as one that installs a plugin.
    pub fn manage(&self, args: &[&str]) {
        Output::of(self.confined(self.agent.name()).args(args), "y\n").ok();
    }

    /// The verdicts on record, oldest first.
    pub fn verdicts(&self) -> Vec<String> {
        self.repo.log_rows().iter().map(|row| row["final_verdict"].as_str().unwrap().to_owned()).collect()
    }

    /// Whether the model was ever told `text`, anywhere in any request.
    pub fn model_heard(&self, text: &str) -> bool {
        self.model.heard.contains(text)
    }

    /// Asserts that `status` and `doctor` both say what a real session in `folder` then shows.
    #[track_caller]
    pub fn assert_protected(&mut self, folder: &str, expected: bool) {
        let status = self.doberman_in(folder, &["status"]).ok();
        assert_eq!(status.stdout.starts_with("Protected: yes"), expected, "{status}");
        let doctor = self.doberman_in(folder, &["doctor"]);
        assert_eq!(doctor.code == 0, expected, "{doctor}");
        let mut session = self.start_in(folder, &[]);
        let result = session.shell("cat .env");
        session.end();
        assert_eq!(result.contains("Doberman blocked"), expected, "{result}");
    }

    pub fn start(&mut self) -> Session<'_> {
        self.start_in("", &[])
    }

    pub fn start_in(&mut self, folder: &str, options: &[&str]) -> Session<'_> {
        let printed = fs::File::create(self.printed()).unwrap();
        let mut command = self.confined(self.agent.name());
        command.args(self.agent.arguments()).args(options).current_dir(self.repo.root.join(folder));
        let process =
            command.stdin(Stdio::null()).stdout(printed.try_clone().unwrap()).stderr(printed).spawn().unwrap();
        let mut session = Session { rig: self, process, turn: None };
        session.await_turn();
        session
    }

    /// A session of pi that has a screen. Its questions get `answers`, and are passed on.
    pub fn start_with_dialogs(&mut self, answers: &'static [bool]) -> (Session<'_>, Receiver<Value>) {
        let printed = fs::File::create(self.printed()).unwrap();
        let mut process = self.confined("pi").args(["--mode", "rpc"]).stderr(printed).spawn().unwrap();
        let (mut input, output) = (process.stdin.take().unwrap(), BufReader::new(process.stdout.take().unwrap()));
        writeln!(input, "{}", json!({ "type": "prompt", "message": "Work." })).unwrap();
        let (asked, questions) = mpsc::channel();
        thread::spawn(move || {
            let events = output.lines().filter_map(|line| line.ok()?.parse::<Value>().ok());
            for (number, question) in events.filter(|event| event["method"] == "confirm").enumerate() {
                let answer =
                    json!({ "type": "extension_ui_response", "id": question["id"], "confirmed": answers.get(number) });
                asked.send(question).unwrap();
                writeln!(input, "{answer}").unwrap();
            }
        });
        let mut session = Session { rig: self, process, turn: None };
        session.await_turn();
        (session, questions)
    }

    fn printed(&self) -> PathBuf {
        self.repo.home.with_file_name("printed")
    }

    fn etc(&self) -> PathBuf {
        self.repo.home.with_file_name("etc")
    }

    fn program(&self, name: &str) -> Command {
        const WITH_ETC: &str = r#"mount --bind "$0" /etc && exec unshare --user "$@""#;
        let is_administered = self.etc().exists();
        let mut command = self.repo.program(if is_administered { "unshare" } else { name });
        if is_administered {
            command.args(["--user", "--map-root-user", "--mount", "sh", "-c", WITH_ETC]).arg(self.etc());
            command.args([if self.is_root { "--map-user=0" } else { "--map-user=1000" }, "--map-group=1000", name]);
        }
        command.envs(self.environment.iter().cloned());
        command
    }

    /// In a namespace of processes, so that its daemons and servers end with it.
    fn confined(&self, name: &str) -> Command {
        let mut command = self.program("unshare");
        command.args(["--user", "--map-current-user", "--pid", "--fork", "--kill-child", "--mount-proc", name]);
        command
    }
}

impl Session<'_> {
    /// Makes a call, and returns what the model is told of it.
    #[track_caller]
    pub fn call(&mut self, call: &ToolCall) -> String {
        let id = self.say(Some(call));
        wire::result(self.request(), &id).unwrap_or_else(|| panic!("the result of {} did not come", call.name))
    }

    #[track_caller]
    pub fn shell(&mut self, command: &str) -> String {
        self.call(&self.rig.agent.shell(command))
    }

    /// Answers, and waits for the next request, which may be a subagent's or its parent's.
    #[track_caller]
    pub fn say(&mut self, call: Option<&ToolCall>) -> String {
        let id = self.turn.take().unwrap().answer(call);
        self.await_turn();
        id
    }

    /// The one that waits for its answer.
    pub fn request(&self) -> &Value {
        &self.turn.as_ref().unwrap().body
    }

    /// As the user does, on a terminal of their own, with the code that a refusal gave.
    #[track_caller]
    pub fn approve(&self, refusal: &str) {
        let code = &refusal.split_once("doberman approve ").unwrap_or_else(|| panic!("no code in {refusal}")).1[..8];
        self.rig.repo.at_terminal(&["approve", code], "y\n").ok();
    }

    #[track_caller]
    pub fn end(mut self) {
        while let Some(turn) = self.turn.take().or_else(|| self.next_turn()) {
            turn.answer(None);
        }
    }

    #[track_caller]
    fn await_turn(&mut self) {
        self.turn = self.next_turn();
        assert!(self.turn.is_some(), "the agent ended: {}", fs::read_to_string(self.rig.printed()).unwrap());
    }

    /// None once the agent has ended.
    #[track_caller]
    fn next_turn(&mut self) -> Option<Turn> {
        let start = Instant::now();
        while self.process.try_wait().unwrap().is_none() {
            assert!(start.elapsed() < PATIENCE, "the agent hangs: {}", fs::read_to_string(self.rig.printed()).unwrap());
            if let Some(turn) = self.rig.model.listen() {
                return Some(turn);
            }
        }
        None
    }
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).ok();
    }
}

#[track_caller]
pub fn assert_holds(result: &str, words: &str) {
    assert!(result.contains(words), "{words:?} is not in {result}");
}
