//! `docs/rollout.md`, on three machines with two repositories each. Every machine has its own home and its own `/etc`.
//!
//! A prompt is `MACHINE:REPOSITORY$`, where `*` is each in turn, or `auditor$`. A block of data is followed by
//! `MACHINE:FILE`, where the file is the organisation's, or lies in a repository. With `merged`, it is also committed.

use std::fs;
use std::path::PathBuf;

use super::command::pipeline;
use super::page::{Block, pages};
use super::transcript::{Ids, Transcript, fill};
use crate::support::{Output, TestRepo, project_file, write};

const MACHINES: [&str; 3] = ["laptop-1", "laptop-2", "laptop-3"];
const REPOSITORIES: [&str; 2] = ["web", "api"];

struct Fleet {
    machines: [TestRepo; 3],
    /// It gets the exports, and never has Doberman.
    auditor: TestRepo,
    ids: Ids,
}

#[test]
fn the_rollout_does_what_it_shows() {
    if !TestRepo::can_be_administered() {
        return;
    }
    let machines = MACHINES.map(|_| TestRepo::with_password());
    for (machine, name) in machines.iter().flat_map(|machine| REPOSITORIES.map(|name| (machine, name))) {
        fs::create_dir(machine.home.join(name)).unwrap();
        machine.commit_in(&machine.home.join(name));
    }
    let mut fleet = Fleet { machines, auditor: TestRepo::without_key(), ids: Ids::new() };
    let page = pages().into_iter().find(|page| page.name == "docs/rollout.md").unwrap();
    page.blocks.iter().for_each(|block| fleet.follow(block));
    assert!(fleet.auditor.root.join("laptop-3-api.jsonl").exists());
}

fn chosen(pattern: &str, names: &[&str]) -> Vec<usize> {
    let places = Vec::from_iter((0..names.len()).filter(|&place| pattern == "*" || pattern == names[place]));
    assert!(!places.is_empty(), "nothing is called {pattern}");
    places
}

impl Fleet {
    fn follow(&mut self, block: &Block) {
        if block.info == "console" {
            let is_command = |line: &String| line.split_once("$ ").is_some_and(|(prompt, _)| !prompt.contains(' '));
            return block
                .lines
                .chunk_by(|_, next| !is_command(next))
                .for_each(|lines| self.enter(&lines[0], &lines[1..]));
        }
        let text = block.lines.join("\n") + "\n";
        for (machines, file) in block.info.split(' ').filter_map(|word| word.split_once(':')) {
            if machines == "auditor" {
                self.auditor.write(file, &text);
                continue;
            }
            for machine in chosen(machines, &MACHINES).into_iter().map(|place| &self.machines[place]) {
                match file {
                    "/etc/doberman/policy.yaml" => machine.administer(&text),
                    _ => write(&machine.home.join(file), &text),
                }
                if block.info.ends_with(" merged") {
                    machine.commit_in(machine.home.join(file).parent().unwrap());
                }
            }
        }
    }

    fn enter(&mut self, line: &str, shown: &[String]) {
        let ((prompt, command), transcript) = (line.split_once("$ ").unwrap(), Transcript::parse(shown));
        let Some((machines, repositories)) = prompt.split_once(':') else {
            let output = self.audit(command);
            return self.compare(line, &transcript, &output);
        };
        for machine in chosen(machines, &MACHINES) {
            for name in chosen(repositories, &REPOSITORIES).into_iter().map(|place| REPOSITORIES[place]) {
                let command = command.replace("$MACHINE", MACHINES[machine]).replace("$REPOSITORY", name);
                let (repo, stage) = (&self.machines[machine], pipeline(&fill(&command, &self.ids)).unwrap().remove(0));
                let folder = repo.home.join(name);
                assert_eq!(stage.words[0], "doberman");
                let output = Output::of(repo.administered(&stage.words[1..]).current_dir(&folder), &transcript.typed);
                for sent in [format!("{}-{name}.jsonl", MACHINES[machine]), "guest/doberman-audit.wasm".to_owned()] {
                    fs::read(folder.join(&sent)).into_iter().for_each(|bytes| self.auditor.write(&sent, bytes));
                }
                self.compare(&format!("{line}, on {} in {name},", MACHINES[machine]), &transcript, &output);
            }
        }
    }

    /// `cat`, and then a WASI runtime.
    fn audit(&self, command: &str) -> Output {
        let (files, runtime) = command.strip_prefix("cat ").unwrap().split_once(" | ").unwrap();
        let mut all: Vec<PathBuf> =
            fs::read_dir(&self.auditor.root).unwrap().map(|entry| entry.unwrap().path()).collect();
        all.sort();
        let named = |name: &str| match name.strip_prefix("*.") {
            Some(ending) => {
                all.iter().filter(|path| path.extension().is_some_and(|it| it == ending)).cloned().collect()
            }
            None => vec![self.auditor.root.join(name)],
        };
        let input: Vec<u8> = files.split(' ').flat_map(named).flat_map(|path| fs::read(path).unwrap()).collect();
        let words = pipeline(runtime).unwrap().remove(0).words;
        assert_eq!(words[0], "node");
        self.auditor.write(&words[2], fs::read(project_file(&words[2])).unwrap());
        Output::of(self.auditor.program("node").args(&words[1..]), input)
    }

    fn compare(&mut self, line: &str, transcript: &Transcript, output: &Output) {
        let ids = transcript.fit(&format!("{}{}", output.stderr, output.stdout), &self.ids);
        self.ids = ids.filter(|_| output.code == transcript.code).unwrap_or_else(|| panic!("`{line}` gives\n{output}"));
    }
}
