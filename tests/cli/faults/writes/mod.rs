//! Every command that writes is killed, runs out of space, and meets a rival, between two of its writes.
//!
//! By default a few points are tried for each. `DOBERMAN_FAULT_POINTS=1000` tries them all.

mod copies;
mod intercept;
mod state;
mod writers;

use std::collections::BTreeSet;
use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use intercept::{Fate, Step};
use state::{Facts, WEAKENINGS};

use super::Snapshot;
use crate::support::{Output, TestRepo, skip};

type Command = fn(&TestRepo) -> Output;

const IGNORE_FILE: &str = ".doberman/.gitignore";
/// How long a rival runs alone. One that takes longer is waiting for a lock, or else runs alongside.
const HEAD_START: Duration = Duration::from_millis(60);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Disk {
    Repository,
    User,
    Managed,
    OutputFile,
    Stdout,
}

/// A command, and what it does when nothing goes wrong.
struct Trials {
    repo: TestRepo,
    command: Command,
    /// Differs between commands, so that they are not all tried at the same points.
    offset: usize,
    start: Snapshot,
    steps: Vec<Step>,
    output: Output,
    before: Facts,
    after: Facts,
    known_files: BTreeSet<PathBuf>,
    ignored: Option<Vec<u8>>,
}

fn survives(repo: TestRepo, command: Command, kills: usize) {
    if !intercept::is_available() {
        assert!(env::var_os("CI").is_none(), "seccomp notifications are not available");
        return skip("seccomp notifications are not available");
    }
    let trials = Trials::new(repo, command);
    let points = env::var("DOBERMAN_FAULT_POINTS").map_or(1, |points| points.parse().unwrap());
    let mut failures = Vec::new();
    let mut attempt = |fault: &str, points: Vec<usize>, trial: &dyn Fn(usize)| {
        for point in points {
            trials.start.restore(&trials.repo);
            println!("trial: {fault} at step {point}");
            if panic::catch_unwind(AssertUnwindSafe(|| trial(point))).is_err() {
                failures.push(format!("{fault} at step {point}, {:?}", trials.steps[point]));
            }
        }
    };
    attempt("a kill", trials.spread(kills * points, 0, |_| true), &|point| trials.kill(point));
    for disk in [Disk::Repository, Disk::User, Disk::Managed, Disk::OutputFile, Disk::Stdout] {
        let at = trials.spread(points, 0, |step| trials.fills(disk, step));
        attempt(&format!("no space for the {disk:?}"), at, &|point| trials.fill(disk, point));
    }
    let rivals = [("itself", command)].into_iter().chain(writers::RIVALS);
    for (place, (name, rival)) in rivals.enumerate() {
        let orders = trials.in_turn(rival);
        let at = trials.spread(points, place, |_| true);
        attempt(&format!("a race with {name}"), at, &|point| trials.race(rival, &orders, point));
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

impl Trials {
    fn new(repo: TestRepo, command: Command) -> Self {
        fs::create_dir(repo.home.join("out")).unwrap();
        let (start, mut steps) = (Snapshot::of(&repo), Vec::new());
        let before = state::facts(&repo);
        start.restore(&repo);
        let note = |step: &Step| {
            steps.push(step.clone());
            Fate::Proceed
        };
        let output = intercept::run(|| command(&repo), note).ok();
        assert!(steps.iter().any(|step| step.path.is_absolute()), "it writes no file: {output}");
        let known_files = start.files().chain(Snapshot::of(&repo).files()).cloned().collect();
        let offset = thread::current().name().unwrap().bytes().map(usize::from).sum();
        let ignored = fs::read(repo.root.join(IGNORE_FILE)).ok();
        Self { ignored, after: state::facts(&repo), repo, command, offset, start, steps, output, before, known_files }
    }

    /// Up to `most` of the steps that are `wanted`, evenly apart. Each `variant` takes others.
    fn spread(&self, most: usize, variant: usize, wanted: impl Fn(&Step) -> bool) -> Vec<usize> {
        // Of a run of writes to one file, the first two and the last stand for all.
        let is_inner = |point: usize| {
            self.steps.get(point.wrapping_sub(2)..point + 2).is_some_and(|run| run.iter().all(|step| *step == run[0]))
        };
        let all: Vec<usize> =
            (0..self.steps.len()).filter(|&point| wanted(&self.steps[point]) && !is_inner(point)).collect();
        let stride = all.len().div_ceil(most).max(1);
        all.into_iter().skip((self.offset + variant * stride.div_ceil(4)) % stride).step_by(stride).collect()
    }

    fn fills(&self, disk: Disk, step: &Step) -> bool {
        step.takes_space()
            && match disk {
                Disk::Repository => step.path.starts_with(&self.repo.root),
                Disk::User => step.path.starts_with(self.repo.home.join(".config")),
                Disk::Managed => step.path.starts_with("/etc"),
                Disk::OutputFile => step.path.starts_with(self.repo.home.join("out")),
                Disk::Stdout => step.is_stdout,
            }
    }

    /// Runs the command, and asks `decide` about each step from number `point` on.
    fn run_from(&self, point: usize, mut decide: impl FnMut(&Step) -> Fate) -> Output {
        let mut steps = 0;
        let count = |step: &Step| {
            steps += 1;
            if steps > point { decide(step) } else { Fate::Proceed }
        };
        intercept::run(|| (self.command)(&self.repo), count)
    }

    fn kill(&self, point: usize) {
        let mut renamed = None;
        let output = self.run_from(point, |step| {
            renamed = renamed.take().or((step.call == "rename").then(|| step.path.clone()));
            Fate::Kill
        });
        // A file that was about to be renamed is whole, and its next writer removes it.
        let outside = |path: PathBuf| path.strip_prefix("/etc").map_or(path.clone(), |it| self.repo.etc().join(it));
        self.assert_recovers(&output, renamed.map(outside));
    }

    fn fill(&self, disk: Disk, point: usize) {
        let output = self.run_from(point, |step| if self.fills(disk, step) { Fate::NoSpace } else { Fate::Proceed });
        assert!((0..=2).contains(&output.code), "{output}");
        for answer in ["\"deny\"", "updatedToolOutput"].into_iter().filter(|it| self.output.stdout.contains(it)) {
            assert!(output.code == 2 || output.stdout.contains(answer), "{output}");
        }
        self.assert_recovers(&output, None);
    }

    fn assert_recovers(&self, output: &Output, may_stay: Option<PathBuf>) {
        let repo = &self.repo;
        let has_copies = self.start.0.contains_key(&repo.user_file("kept/actions"));
        let is_restored_into = |path: &PathBuf| {
            path.parent().is_some_and(|it| it == repo.root || (has_copies && it == repo.home.join("out")))
        };
        let is_expected = |path: &PathBuf| {
            let name = path.to_str().unwrap();
            ["-journal", "-wal", "-shm", ".db-new", ".root", ".lockout", ".used"].iter().any(|end| name.ends_with(end))
                // Named after the key, which is new each time if there was none.
                || (name.contains("doberman.db-view-") && path.extension().is_some_and(|end| end != "doberman-new"))
                // Named after an action. `copies` holds these, and the drafts of a restore, to their promises.
                || name.contains("/kept/actions/")
                || name.contains("/kept/unfinished/")
                || (is_restored_into(path) && name.ends_with(".doberman-new"))
                // Named after the action, and swept up after a day.
                || (name.contains("/doberman/stops/") && path.extension().is_none())
                || self.known_files.contains(path)
                || may_stay.as_ref() == Some(path)
        };
        assert_eq!(Snapshot::of(repo).files().find(|path| !is_expected(path)), None, "a stray file");
        let secret = fs::read(repo.user_file("totp.secret")).ok();
        if let Some(new) =
            secret.filter(|secret| self.start.0.get(&repo.user_file("totp.secret")) != Some(&Some(secret.clone())))
        {
            assert!(output.stdout.contains(str::from_utf8(&new).unwrap()), "2FA needs a secret that nobody saw");
        }

        let found = state::facts(repo);
        assert_among(&found, &[&self.before, &self.after], output);
        if claims_success(output) {
            assert_among(&found, &[&self.after], output);
        }
        let is_unrecorded = found[WEAKENINGS] != self.after[WEAKENINGS];
        assert!(!is_unrecorded || found == self.before, "a weakening is not on the ledger: {found:?}");
        state::assert_untampered(repo);

        if found != self.after {
            let again = (self.command)(repo).ok();
            let mut finished = state::facts(repo);
            // What had landed already may now have landed twice.
            finished.retain(|name, _| found[name] == self.before[name]);
            assert_among(&finished, &[&self.after], &again);
        }
        state::assert_exports(repo);
        let ignore = repo.root.join(IGNORE_FILE);
        if self.ignored.is_some() && repo.db_path().exists() {
            assert_eq!(fs::read(ignore).ok(), self.ignored);
        }
    }

    /// The facts after both in either order, and after the rival alone.
    fn in_turn(&self, rival: Command) -> [Facts; 3] {
        let then = |command: Command| {
            command(&self.repo);
            state::facts(&self.repo)
        };
        self.start.restore(&self.repo);
        let (alone, rival_first) = (then(rival), then(self.command));
        self.start.restore(&self.repo);
        (self.command)(&self.repo);
        [rival_first, then(rival), alone]
    }

    fn race(&self, rival: Command, [rival_first, rival_last, rival_alone]: &[Facts; 3], point: usize) {
        let (output, other) = thread::scope(|scope| {
            let mut started = None;
            let output = self.run_from(point, |_| {
                started.get_or_insert_with(|| {
                    let (running, since) = (scope.spawn(|| rival(&self.repo)), Instant::now());
                    while !running.is_finished() && since.elapsed() < HEAD_START {
                        thread::sleep(Duration::from_millis(2));
                    }
                    running
                });
                Fate::Proceed
            });
            (output, started.map_or_else(|| rival(&self.repo), |running| running.join().unwrap()))
        });
        assert!([&output, &other].iter().all(|it| (0..=2).contains(&it.code)), "{output}{other}");
        let mut allowed = vec![rival_first, rival_last];
        allowed.extend((!claims_success(&output)).then_some(rival_alone));
        allowed.extend((!claims_success(&other)).then_some(&self.after));
        allowed.extend((allowed.len() == 4).then_some(&self.before));
        assert_among(&state::facts(&self.repo), &allowed, &format!("{output}{other}"));
        state::assert_untampered(&self.repo);
        state::assert_exports(&self.repo);
    }
}

fn claims_success(output: &Output) -> bool {
    let said = format!("{}{}", output.stdout, output.stderr);
    output.code == 0
        && !["warning: ", "doberman: ", "Doberman: ", "could not", "not on record", "[warn]"]
            .iter()
            .any(|it| said.contains(it))
}

#[track_caller]
fn assert_among(found: &Facts, allowed: &[&Facts], output: &impl std::fmt::Display) {
    for (name, value) in found {
        let allowed: Vec<String> = allowed.iter().map(|facts| facts[name].to_string()).collect();
        assert!(allowed.contains(&value.to_string()), "{name} is {value}, and not one of {allowed:?}, after\n{output}");
    }
}
