//! What the options and variables of a command say of its stakes, wherever they stand.

use super::vocabulary::{Switch, Word, classes, pieces};
use crate::model::files::name;
use crate::model::starts::{FREE_TEXT, Start, chooses_environment};
use crate::model::value::HOLE;

/// In a shape, an environment that is known only when the call runs.
pub const UNKNOWN: &str = "[unknown]";
/// How far after an option's value its command is sought.
const MOST_WORDS_AHEAD: usize = 12;

#[derive(Clone, Copy, Default)]
pub struct Cues<'a> {
    /// It only prints help, or a plan.
    pub is_idle: bool,
    pub is_in_production: bool,
    /// Another environment that it names.
    pub stage: Option<&'a str>,
    /// What chooses its environment is not known.
    pub has_unknown_choice: bool,
    pub has_unknown_operand: bool,
    /// The verb of an option such as `--delete` or `--push`.
    pub deed: Option<&'a str>,
    pub is_forced: bool,
    pub is_unattended: bool,
    pub is_bulk: bool,
    /// It is given a playbook or a script with a name such as `decommission.yml`.
    pub names_grave_file: bool,
}

/// A word that may name a command.
#[derive(Clone, Copy)]
pub struct Operand<'a> {
    pub text: &'a str,
    /// It follows an option, whose value it may be.
    pub is_doubtful: bool,
}

impl<'a> Cues<'a> {
    /// `args` and `environment` are those of a [`Start`](crate::model::starts::Start).
    pub fn of(args: &'a str, environment: &'a str) -> Self {
        let mut cues = Self::default();
        environment.split(' ').for_each(|value| cues.note_environment(value, true));
        let (mut words, mut previous) = (args.split(' ').peekable(), "");
        while let Some(word) = words.next() {
            let (head, value) = word.split_once('=').map_or((word, None), |(head, value)| (head, Some(value)));
            if let Some(option) = head.strip_prefix('-') {
                let stands_alone = words.peek().is_none_or(|next| next.starts_with('-'));
                cues.note_option(option.trim_start_matches('-'), value, stands_alone);
            } else if value.is_none() {
                cues.names_grave_file |= is_grave_file(word);
                cues.has_unknown_operand |= is_unknown(word) && !previous.starts_with('-');
                cues.is_bulk |= word == "*" || Word::of(word) == Some(Word::Bulk);
                cues.note_environment(word, previous.starts_with('-') && chooses_environment(previous));
            } else if let (Some(switch), Some("1" | "true" | "yes")) = (Switch::of(head), value) {
                // `make deploy FORCE=1`
                cues.note_switch(switch);
            }
            value.into_iter().for_each(|value| cues.note_environment(value, chooses_environment(head)));
            previous = word;
        }
        cues
    }

    fn note_option(&mut self, name: &'a str, value: Option<&str>, stands_alone: bool) {
        match (name, Switch::of(name)) {
            (_, Some(Switch::Idle)) if matches!(value, Some("false" | "0" | "none")) => {}
            // With a value, these mean a file, a host or a version to act on.
            ("f" | "version" | "list", _) if !stands_alone || value.is_some() => {}
            ("h", _) => self.is_idle |= stands_alone,
            ("A", _) => self.is_bulk = true,
            (_, Some(switch)) => self.note_switch(switch),
            _ if matches!(pieces(name).next(), Some("no" | "skip" | "keep" | "without")) => {}
            _ => {
                self.note_environment(name, false);
                self.is_bulk |= classes(name).next() == Some(Word::Bulk);
                self.is_unattended |= matches!(pieces(name).next(), Some("force" | "overwrite"));
                self.deed = self.deed.or(matches!(name, "push" | "deploy" | "send").then_some(name));
                if !classes(name).any(|class| class == Word::Disposable) {
                    let is_verb = |piece: &&str| Word::of(piece) == Some(Word::Destructive) && !is_mere_setting(piece);
                    self.deed = self.deed.or(pieces(name).find(is_verb));
                }
            }
        }
    }

    fn note_switch(&mut self, switch: Switch) {
        self.is_idle |= switch == Switch::Idle;
        self.is_forced |= switch == Switch::Forcing;
        self.is_unattended |= switch == Switch::Unattended;
    }

    /// Where `text` is known to choose an environment, `dev` and `test` name one too.
    pub fn note_environment(&mut self, text: &'a str, is_choice: bool) {
        self.has_unknown_choice |= is_choice && is_unknown(text);
        let mut previous = "";
        for numbered in pieces(text) {
            // `prod1`
            let piece = numbered.trim_end_matches(|last: char| last.is_ascii_digit());
            match Word::of(piece) {
                Some(Word::Production) if matches!(previous, "non" | "pre" | "no") => {}
                // As in `live-reload`.
                Some(Word::Production) if piece == "live" && !text.ends_with(piece) => {}
                Some(Word::Production) => self.is_in_production = true,
                Some(Word::Stage) if is_choice || numbered.len() == text.len() => self.stage = Some(piece),
                _ if is_choice && matches!(piece, "dev" | "test" | "preview") => self.stage = Some(piece),
                _ => {}
            }
            previous = piece;
        }
    }

    pub fn environment(&self) -> Option<&'a str> {
        if self.is_in_production { Some("production") } else { self.stage }
    }
}

fn is_unknown(word: &str) -> bool {
    word.contains(HOLE) && !word.contains('/') && word != FREE_TEXT
}

/// The environment that the [surroundings](Start::surroundings) of a start name.
pub fn environment_around(surroundings: &str) -> Option<&str> {
    let (mut cues, mut previous, mut is_live) = (Cues::default(), "", false);
    for name in surroundings.split('/') {
        match name {
            // A worktree is named for its branch.
            _ if previous.ends_with("worktrees") => {}
            // `live/staging` is a usual layout.
            "live" => is_live = true,
            _ => cues.note_environment(name, name.contains(HOLE)),
        }
        previous = name;
    }
    cues.environment().or(cues.has_unknown_choice.then_some(UNKNOWN)).or(is_live.then_some("production"))
}

/// What `kubectl config use-context prod` or `terraform workspace select prod` chooses for later commands.
pub fn environment_selected(start: &Start) -> Option<&str> {
    let mut words = start.args.split(' ').filter(|word| !word.starts_with('-'));
    let selects = matches!(&*start.program, "kubectx" | "kubens")
        || matches!(
            (words.next()?, words.next()),
            ("use", _)
                | (_, Some("use" | "use-context" | "set-context" | "select" | "switch"))
                | ("config" | "account", Some("set"))
        );
    let mut cues = Cues::default();
    selects.then(|| start.args.split(' '))?.for_each(|word| cues.note_environment(word, true));
    cues.environment().or(cues.has_unknown_choice.then_some("\0"))
}

fn is_grave_file(word: &str) -> bool {
    name(word).rsplit_once('.').is_some_and(|(stem, extension)| {
        matches!(extension, "yml" | "yaml" | "sql" | "sh" | "py" | "js" | "rb")
            && classes(stem).next().is_some_and(Word::is_grave)
    })
}

/// In an option, these verbs configure a run, as in `--detach` and `--disable-gpu`.
fn is_mere_setting(verb: &str) -> bool {
    matches!(verb, "detach" | "disable" | "rm" | "gc" | "clear" | "expire" | "suspend")
}

fn is_selecting(word: &str) -> bool {
    word == "workspace"
        || (word.starts_with('-') && Switch::of(word.trim_start_matches('-')) == Some(Switch::Selecting))
}

/// The words that are no options, files, numbers or free text. The value of `--action=stop` is one.
pub fn operands(args: &str) -> impl Iterator<Item = Operand<'_>> + Clone {
    let (mut words, mut previous) = (args.split(' '), "");
    std::iter::from_fn(move || {
        loop {
            let word = words.next()?;
            let option = std::mem::replace(&mut previous, word);
            let found = operand(option, word).filter(|it| !it.is_doubtful || !gives_way(option, word, words.clone()));
            if found.is_some() {
                return found;
            }
        }
    })
}

fn operand<'a>(previous: &str, word: &'a str) -> Option<Operand<'a>> {
    let (text, is_doubtful) = match word.split_once('=') {
        Some((name, value)) if matches!(name.trim_start_matches('-'), "action" | "command" | "op") => (value, true),
        Some(_) => return None,
        // `go run ./cmd/purge`
        None if previous == "run" => (word.rsplit('/').next()?, word.contains('/')),
        None => (word, previous.starts_with('-') && previous != "--" && !previous.contains('=')),
    };
    let is_name = text.starts_with(|first: char| first.is_ascii_alphabetic() || first == ':')
        && !text.contains(['/', '\\', '@', HOLE])
        && !has_extension(text);
    (is_name && !is_selecting(previous)).then_some(Operand { text, is_doubtful })
}

/// Whether a calm `word` is the value of `option`, as a later verb shows in `--app search destroy`.
fn gives_way<'a>(option: &str, word: &'a str, later: impl Iterator<Item = &'a str> + Clone) -> bool {
    let takes_no_value = matches!(option, "-q" | "--quiet" | "--silent" | "-v" | "--verbose" | "--json" | "--locked");
    if takes_no_value || !option.starts_with('-') || !classes(word).any(Word::is_calm) {
        return false;
    }
    let decides = |class: Word| class.is_grave() || (class.is_verb() && chooses_environment(option));
    let pairs = [word].into_iter().chain(later.clone()).zip(later).take(MOST_WORDS_AHEAD);
    pairs
        .filter_map(|(previous, word)| operand(previous, word))
        .any(|it| !it.is_doubtful && classes(it.text).any(decides))
}

/// `notes.md` has one, and the task `ecto.drop` has none.
fn has_extension(text: &str) -> bool {
    text.rsplit_once('.').is_some_and(|(_, last)| !Word::of(last).is_some_and(|it| it.is_verb() && !it.is_calm()))
}

pub fn names_environment(word: &str) -> bool {
    matches!(word, "dev" | "test" | "preview") || matches!(Word::of(word), Some(Word::Production | Word::Stage))
}
