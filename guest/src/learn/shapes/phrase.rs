//! The words that say what a command does: its name, and its subcommands up to the verb.

use super::cues::Operand;
use super::vocabulary::{Word, classes, pieces};

/// Later operands are data.
const MOST_OPERANDS: usize = 5;
/// Of a subcommand that is not the first.
const MOST_LATER_PIECES: usize = 3;

#[derive(Default)]
pub struct Phrase<'a> {
    /// The subcommands that belong in the shape.
    pub words: Vec<&'a str>,
    /// The one that decides: the gravest, unless the command only reads or builds.
    pub verb: Option<Word>,
    pub is_disposable: bool,
    pub is_remote: bool,
    pub is_bulk: bool,
    /// It has two subcommands or more, and the vocabulary knows no verb among them.
    pub has_unknown_verb: bool,
}

impl<'a> Phrase<'a> {
    /// `name` is that of a script, a task, a tool or an unknown program, and may hold the verb itself.
    pub fn of(name: &str, operands: impl Iterator<Item = Operand<'a>>) -> Self {
        let mut named = Self::default();
        named.note(name);
        match named.verb {
            // `./test.sh deploy` tests the deploy.
            Some(Word::Testing) if name.contains('.') => named,
            // `./dev.sh deploy`
            Some(verb) if verb.is_calm() => {
                Some(Self::default().read(operands)).filter(|it| it.verb.is_some_and(Word::is_grave)).unwrap_or(named)
            }
            _ => named.read(operands),
        }
    }

    fn read(mut self, operands: impl Iterator<Item = Operand<'a>>) -> Self {
        let (mut kept, mut follows_verb) = (0, self.verb.is_some());
        // The values of options before the first subcommand do not count.
        let mut count = 0;
        let is_early = |operand: &Operand| {
            count += usize::from(count > 0 || !operand.is_doubtful);
            count <= MOST_OPERANDS
        };
        for Operand { text, is_doubtful } in operands.take_while(is_early) {
            let whole = Word::of(text);
            if self.is_calm() {
                // In `logs purge`, the calm word was a noun.
                if !matches!(whole, Some(Word::Destructive | Word::Changing))
                    || is_doubtful
                    || self.verb == Some(Word::Testing)
                {
                    break;
                }
                self.verb = None;
            }
            let is_verb = self.may_be_command(text, is_doubtful, kept > 0) && classes(text).any(Word::is_verb);
            // `delete user` does not vouch for `delete cluster`.
            let is_object = follows_verb && matches!(whole, Some(Word::Noun | Word::Remote | Word::Disposable));
            let is_sure = !is_doubtful || (kept == 0 && matches!(whole, Some(Word::Noun | Word::Remote)));
            if is_verb || (is_sure && (is_object || kept == 0)) {
                self.words.push(text);
                if is_verb || whole.is_some_and(|word| !word.is_verb()) {
                    self.note(text);
                }
                if is_verb || is_object {
                    kept = self.words.len();
                }
                follows_verb = is_verb;
            } else {
                follows_verb &= is_doubtful;
            }
        }
        self.has_unknown_verb = self.verb.is_none() && self.words.len() > 1;
        self.words.truncate(if self.verb.is_some() { kept } else { 1 + usize::from(self.is_remote) });
        self
    }

    /// Otherwise it is data, such as a branch that is named `remove-old-parser`.
    fn may_be_command(&self, text: &str, is_doubtful: bool, follows_command: bool) -> bool {
        let has_digit = text.bytes().any(|byte| byte.is_ascii_digit());
        match (self.verb, self.words.last()) {
            (Some(verb), _) if verb.is_grave() && is_doubtful => false,
            (Some(Word::Destructive), _) if follows_command => false,
            // After a command, this is an environment.
            (_, Some(_)) if text == "dev" => false,
            (_, None) => true,
            (_, Some(_)) if has_digit || pieces(text).count() > MOST_LATER_PIECES => false,
            (_, Some(last)) => !follows_command || pieces(text).count() == 1 || last.starts_with("run"),
        }
    }

    pub fn is_calm(&self) -> bool {
        self.verb.is_some_and(Word::is_calm)
    }

    fn note(&mut self, word: &str) {
        for piece in pieces(word) {
            // `docs:deploy` deploys, and `build:release` builds.
            if self.verb == Some(Word::Building)
                && word.strip_suffix(piece).is_some_and(|head| head.ends_with([':', '-']))
            {
                self.verb = Word::of(piece).filter(|verb| verb.is_grave() && piece != "release").or(self.verb);
            }
            match (self.verb, Word::of(piece).or_else(|| fused_verb(piece))) {
                // `build-and-deploy`
                (Some(verb), None) if verb.is_calm() && piece.eq_ignore_ascii_case("and") => self.verb = None,
                (_, Some(Word::Disposable)) => self.is_disposable = true,
                (_, Some(Word::Remote)) => self.is_remote = true,
                (_, Some(Word::Bulk)) => self.is_bulk = true,
                // `migrate down`
                (Some(Word::Mild), Some(Word::Mild)) if piece == "down" => self.verb = Some(Word::Changing),
                (None | Some(Word::Mild | Word::Creating), Some(verb)) if verb.is_verb() => self.verb = Some(verb),
                // `release list`, `deploy:check`
                (Some(Word::Outward | Word::Changing), Some(verb @ (Word::Reading | Word::Destructive))) => {
                    self.verb = Some(verb);
                }
                _ => {}
            }
        }
    }
}

/// That of `deleteall` or `userdelete`.
fn fused_verb(piece: &str) -> Option<Word> {
    let is_fused = |verb: &&str| {
        let is_verb_then_word = piece.strip_prefix(verb).is_some_and(|rest| rest.len() > 3 || Word::of(rest).is_some());
        piece.len() > verb.len() + 1 && (is_verb_then_word || (piece.ends_with(verb) && !piece.starts_with("un")))
    };
    ["delete", "destroy", "purge", "remove", "wipe"].iter().any(is_fused).then_some(Word::Destructive)
}
