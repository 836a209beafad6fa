//! From the start of a program to its shapes.

use super::cues::{Cues, Operand, UNKNOWN, environment_around, operands};
use super::phrase::Phrase;
use super::spelling;
use super::vocabulary::{Command, Program, Word, classes, pieces};
use super::{IsJudged, Kind, Shape};
use crate::knowledge::Table;
use crate::model::files::name;
use crate::model::operation::{Operation, Resource, Verb};
use crate::model::starts::Start;
use crate::model::value::HOLE;

/// A command with this many points is consequential.
const ENOUGH: u8 = 2;
const MOST_TASKS: usize = 16;

/// What a start may do, by its words.
struct Reading<'a> {
    /// The program, if a task follows it.
    runner: Option<&'a str>,
    name: &'a str,
    phrase: Phrase<'a>,
    cues: Cues<'a>,
    /// It is a task or a shell script, so a live call may find out what is in it.
    is_script: bool,
    /// It is an installed program of which nothing is known.
    is_strange: bool,
}

/// What it takes for a start to be consequential.
#[derive(Clone, Copy, PartialEq)]
pub enum Proof {
    /// Its points suffice, though some are for what is not known of it.
    Suspected,
    /// A table or its verb must also say that it reaches beyond the project's own files.
    Definite,
}

pub fn shapes(start: &Start, is_judged: IsJudged, proof: Proof, found: &mut Vec<Shape>) {
    let Start { program, args, environment, conduct, .. } = start;
    if !conduct.contacts && Program::of(program) == Some(Program::Offline) {
        return;
    }
    let mut cues = Cues::of(args, environment);
    let contexts = conduct.operations.iter().filter_map(|operation| operation.context.as_deref());
    contexts.for_each(|context| cues.note_environment(context, true));
    let before = found.len();
    if conduct.is_foreign && !cues.is_idle && !conduct.operations.iter().any(is_judged) {
        let known = conduct.operations.iter().filter_map(points_of).max();
        for reading in readings(start, cues) {
            let contacts = conduct.contacts && conduct.inner_words.is_none();
            let is_definite = || match known {
                Some(_) => reading.cues.is_in_production || conduct.operations.iter().any(reaches_beyond_project),
                None => reading.is_definite(contacts),
            };
            let has_points = match known {
                Some(None) => false,
                Some(Some(_)) if reading.stays_local() => false,
                Some(Some(points)) => points + reading.production_points() >= ENOUGH,
                None => reading.points(contacts) >= ENOUGH,
            };
            let is_consequential = has_points && (proof == Proof::Suspected || is_definite());
            let is_script = reading.is_script && !reading.phrase.is_calm();
            let kind = is_consequential.then_some(Kind::Consequential).or(is_script.then_some(Kind::Script));
            found.extend(kind.map(|kind| Shape { kind, text: reading.text(&start.surroundings) }));
        }
    }
    if conduct.contacts && !found[before..].iter().any(|shape| shape.kind == Kind::Consequential) {
        found.push(Shape { kind: Kind::Service, text: contact(program, args, cues) });
    }
}

/// `pnpm tidy` runs a task if there is one of that name, and else a program. Where `inner` is no program that
/// is known, this is the start of the task.
pub fn as_task(inner: &Start, outer: &Start) -> Option<Start> {
    let is_bare = outer.conduct.inner_words.is_some()
        && matches!(&*outer.program, "pnpm" | "yarn")
        && operands(&outer.args).all(|operand| !operand.may_be_task());
    let first = operands(&inner.args).next().map_or("", |operand| operand.text);
    let is_known = Program::of(&inner.program).is_some()
        || Command::of(&[&inner.program, first]).is_some()
        || Table::of(&inner.program).is_some();
    (is_bare && !is_known).then(|| Start {
        program: outer.program.clone(),
        args: format!("{} {}", inner.path, inner.args),
        ..inner.clone()
    })
}

/// Whether a program's script has a shape, where the script is all that it is given to run.
pub fn script_has_shape(args: &str, environment: &str) -> bool {
    launched(args, Cues::of(args, environment)).is_some_and(|script| script.is_script || script.points(false) >= ENOUGH)
}

/// What a table knows stands in for the verb. The inner None is an operation that changes nothing of worth.
fn points_of(operation: &Operation) -> Option<Option<u8>> {
    match (operation.verb, operation.resource) {
        _ if operation.is_dry_run => Some(None),
        (Verb::Read | Verb::Reveal, _) | (_, Resource::Package) => Some(None),
        (_, Resource::Disposable | Resource::Database) => Some(Some(0)),
        (_, Resource::Container | Resource::Rows) => Some(Some(ENOUGH)),
        (_, resource) if resource.is_hosted() => Some(Some(ENOUGH)),
        _ => None,
    }
}

/// Scripts remove the containers that they have started.
fn reaches_beyond_project(operation: &Operation) -> bool {
    points_of(operation) == Some(Some(ENOUGH)) && operation.resource != Resource::Container
}

fn readings<'a>(start: &'a Start, cues: Cues<'a>) -> Vec<Reading<'a>> {
    let Start { program, path, args, conduct, .. } = start;
    let sure = || operands(args).filter(|operand| !operand.is_doubtful && operand.text != "workspace");
    let (first, second) = (sure().next().map_or("", |it| it.text), sure().nth(1).map_or("", |it| it.text));
    if Command::of(&[program, first]).or_else(|| Command::of(&[program, first, second])).is_some()
        && Program::of(program) != Some(Program::TargetRunner)
    {
        return Vec::new();
    }
    let plain = |name| Reading::new(name, operands(args), cues);
    match Program::of(program) {
        _ if conduct.is_tool => {
            // The server's name says nothing of what the tool does.
            let phrase = Phrase::of(path.rsplit("__").next().unwrap_or_default(), operands(args));
            vec![Reading { phrase, ..plain(path) }]
        }
        Some(Program::Offline) => Vec::new(),
        Some(Program::Toolchain) => {
            let reading = plain(program);
            let runs_code = matches!(first, "run" | "xtask" | "make");
            let takes_container = conduct.operations.iter().any(|operation| operation.resource == Resource::Container);
            Vec::from_iter(
                (runs_code || takes_container || reading.phrase.verb == Some(Word::Outward)).then_some(reading),
            )
        }
        Some(Program::Launcher) => {
            Vec::from_iter(launched(args, cues).filter(|script| Command::of(&[script.name, second]).is_none()))
        }
        Some(Program::Runner) => {
            // `bun` and `deno` run files too.
            let script = launched(args, cues).filter(|it| it.name.contains('.') && matches!(first, "" | "run"));
            Vec::from_iter(script.or_else(|| task(program, args, cues)))
        }
        Some(Program::TargetRunner) => targets(program, args, cues),
        None if program.contains(HOLE) => Vec::new(),
        None => {
            let name = name(path);
            let name = if name.eq_ignore_ascii_case(program) { name } else { program };
            let is_script = path.contains('/') && (is_shell_script(name) || !name.contains('.'));
            let is_strange = !path.contains('/') && Table::of(program).is_none();
            vec![Reading { is_script, is_strange, ..plain(name) }]
        }
    }
}

/// The script that an interpreter runs, read as if it were the program.
fn launched<'a>(args: &'a str, cues: Cues<'a>) -> Option<Reading<'a>> {
    let mut rest = args;
    loop {
        let (word, after) = rest.split_once(' ').unwrap_or((rest, ""));
        let (script, extension) = (name(word), word.rsplit_once('.').map_or("", |(_, extension)| extension));
        let is_code =
            matches!(extension, "py" | "js" | "mjs" | "cjs" | "ts" | "mts" | "tsx" | "rb" | "php" | "pl" | "lua")
                || matches!(extension, "exs" | "jl" | "r" | "R" | "groovy" | "java" | "jar" | "ps1")
                || is_shell_script(script);
        // `php artisan`, `bash bin/release`
        let is_first = rest.len() == args.len() && !word.is_empty() && !script.contains('.') && word != "run";
        if !word.starts_with('-') && !script.contains(HOLE) && (is_code || is_first) {
            let is_script = is_shell_script(script) || (is_first && word.contains('/'));
            return Some(Reading { is_script, ..Reading::new(script, operands(after), cues) });
        }
        rest = Some(after).filter(|after| !after.is_empty())?;
    }
}

fn task<'a>(runner: &'a str, args: &'a str, cues: Cues<'a>) -> Option<Reading<'a>> {
    let mut operands =
        operands(args).skip_while(|it| !it.may_be_task() || matches!(it.text, "run" | "run-script" | "task"));
    let task = operands.next()?;
    let reading = Reading::new(task.text, operands, cues);
    // The words after `build` or `generate` are its arguments, whatever they say.
    let phrase = Some(Phrase::of(task.text, [].into_iter())).filter(Phrase::is_calm).unwrap_or(reading.phrase);
    Some(Reading { runner: Some(runner), is_script: !task.is_doubtful, phrase, ..reading })
}

fn targets<'a>(runner: &'a str, args: &'a str, cues: Cues<'a>) -> Vec<Reading<'a>> {
    // `all` is a target here, and the names of the others say nothing of this one.
    let cues = Cues { is_bulk: false, is_idle: args.split(' ').any(|word| word == "-n"), ..cues };
    let is_target = |it: &Operand| it.may_be_task() && Command::of(&[runner, it.text]).is_none() && !cues.is_idle;
    let read = |target: Operand<'a>| Reading {
        runner: Some(runner),
        is_script: !target.is_doubtful,
        ..Reading::new(target.text, [].into_iter(), cues)
    };
    operands(args).filter(is_target).take(MOST_TASKS).map(read).collect()
}

fn is_shell_script(name: &str) -> bool {
    [".sh", ".bash", ".zsh"].iter().any(|ending| name.ends_with(ending))
}

/// Reading from a service is one shape, and each way of changing it another.
fn contact(program: &str, args: &str, cues: Cues) -> String {
    let phrase = Phrase::of("", operands(args).filter(|operand| !operand.is_doubtful).take(2));
    let words = phrase.words.iter().filter(|_| phrase.verb.is_some_and(|verb| !verb.is_calm()));
    let production = cues.is_in_production.then(|| "production".to_owned());
    let words = [spelling::name(program)].into_iter().chain(words.map(|word| spelling::operand(word)));
    words.chain(production).collect::<Vec<_>>().join(" ")
}

impl Operand<'_> {
    fn may_be_task(&self) -> bool {
        let is_environment = matches!(Word::of(self.text), Some(Word::Production | Word::Stage));
        self.text != "workspace" && (!self.is_doubtful || (!is_environment && classes(self.text).any(Word::is_verb)))
    }
}

impl<'a> Reading<'a> {
    fn new(name: &'a str, operands: impl Iterator<Item = Operand<'a>>, mut cues: Cues<'a>) -> Self {
        // `delete.test.ts` and `destroy_spec.rb` are tests.
        let stem = name.rsplit_once('.').map(|(stem, _)| stem);
        let is_test = stem.and_then(|stem| pieces(stem).last()).and_then(Word::of) == Some(Word::Testing);
        let phrase = Phrase::of(if is_test { "a.test" } else { name }, operands);
        // `deploy-prod.sh` names production as `deploy.sh prod` does.
        cues.note_environment(stem.filter(|_| is_shell_script(name)).unwrap_or(name), false);
        Self { runner: None, name, phrase, cues, is_script: false, is_strange: false }
    }

    /// As `wrangler d1 migrations apply --local` does.
    fn stays_local(&self) -> bool {
        self.cues.stage == Some("local") && !self.cues.is_in_production && self.phrase.verb != Some(Word::Destructive)
    }

    /// Whatever clears away a build has a verb that destroys, and often an option that forces.
    fn is_definite(&self, contacts: bool) -> bool {
        let Self { phrase, cues, .. } = self;
        let is_afar = contacts || phrase.is_remote || cues.is_in_production;
        match phrase.verb {
            Some(Word::Outward | Word::Changing) => true,
            Some(Word::Destructive) => is_afar || cues.is_bulk || phrase.words.len() > 1,
            Some(_) => is_afar,
            None => contacts,
        }
    }

    fn production_points(&self) -> u8 {
        ENOUGH * u8::from(self.cues.is_in_production)
    }

    fn points(&self, contacts: bool) -> u8 {
        let Self { phrase, cues, .. } = self;
        // `plan prod --auto-apply` does more than plan.
        let goes_further = cues.deed.is_some() || (cues.is_forced && cues.is_in_production);
        if (phrase.is_calm() && !(phrase.verb == Some(Word::Reading) && goes_further)) || self.stays_local() {
            return 0;
        }
        let is_remote = contacts || phrase.is_remote;
        if (phrase.is_disposable && !is_remote) || (phrase.verb == Some(Word::Creating) && !contacts) {
            // `cache purge --everything` may be meant for a service.
            let is_wholesale = self.is_strange && cues.is_bulk && phrase.verb == Some(Word::Destructive);
            return self.production_points() + ENOUGH * u8::from(is_wholesale);
        }
        let verb = match phrase.verb {
            Some(verb) if verb.is_grave() => ENOUGH,
            Some(_) => 1 + u8::from(is_remote),
            None if self.is_strange && phrase.has_unknown_verb => 1,
            // In `tenants evacuate`, the second word is a verb that the vocabulary lacks.
            None => u8::from(match phrase.words[..] {
                [noun, _] => Word::of(noun) == Some(Word::Remote),
                _ => classes(self.name).any(|class| class == Word::Remote) && self.name.contains('.'),
            }),
        };
        // `run-all` and `clean:all` are names, where `--all` is a choice.
        let is_bulk = cues.is_bulk || (phrase.is_bulk && !self.is_script && !self.name.contains('.'));
        // Given to a task, `--force` most often means "even if it is up to date".
        let force = u8::from(cues.is_forced) * if self.runner.is_some() { 1 } else { ENOUGH };
        let options = force + ENOUGH * u8::from(cues.deed.is_some()) + u8::from(cues.is_unattended);
        let mystery = u8::from(self.is_strange && !phrase.words.is_empty());
        mystery + verb + options + u8::from(is_bulk) + u8::from(cues.names_grave_file) + self.production_points()
    }

    /// What only may be the environment earns no points, but tells shapes apart.
    fn possible_environment<'s>(&self, surroundings: &'s str) -> Option<&'s str> {
        let Self { phrase, cues, .. } = self;
        let around = environment_around(surroundings);
        if cues.environment().is_some() {
            return around.filter(|&around| around == "production" && !cues.is_in_production);
        }
        // `./deploy.sh $TARGET`. After a subcommand or a verb that destroys, it is most often an id.
        let takes_place = phrase.words.is_empty() || phrase.verb == Some(Word::Outward);
        let is_open =
            cues.has_unknown_operand && takes_place && matches!(phrase.verb, Some(Word::Outward | Word::Changing));
        around.or((cues.has_unknown_choice || is_open).then_some(UNKNOWN))
    }

    fn text(&self, surroundings: &str) -> String {
        let Self { runner, name, phrase, cues, .. } = self;
        let runner = runner.map(|runner| if runner == "npm" { "npm run" } else { runner }.to_owned());
        let mut words: Vec<String> = runner.into_iter().chain([spelling::name(name)]).collect();
        let is_cue = |word: &&&str| matches!(Word::of(word), Some(Word::Production | Word::Stage | Word::Bulk));
        words.extend(phrase.words.iter().filter(|word| !is_cue(word)).map(|word| spelling::operand(word)));
        let mut named = Cues::default();
        words.iter().for_each(|word| named.note_environment(word, false));
        let environments = cues.environment().into_iter().chain(self.possible_environment(surroundings));
        words.extend(environments.filter(|_| !named.is_in_production).map(str::to_ascii_lowercase));
        words.extend(cues.deed.map(|verb| format!("--{}", verb.to_ascii_lowercase())));
        let switches = [(cues.is_forced, "--force"), (cues.is_unattended, "--yes"), (cues.is_bulk, "--all")];
        words.extend(switches.iter().filter(|(is_given, _)| *is_given).map(|(_, name)| (*name).to_owned()));
        words.join(" ")
    }
}
