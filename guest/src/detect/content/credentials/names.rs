//! Names that promise a secret: `DB_PASSWORD`, `apiKey`, `--client-secret`, `Authorization`.

use std::ops::Range;

use super::sieve::{Cue, Topic};
use super::vocabulary;
use super::words::{is_among, words};
use crate::text::memo::Memo;
use crate::text::{ByteSet, strip_prefix_folded, strip_suffix_folded, trim_end};

const LONGEST_NAME: usize = 100;

static NAME_BYTES: ByteSet = ByteSet::alphanumeric(b"_.-");

/// What a name promises, and so how little its value must show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// Many things are called so. Only a long random token counts.
    Hint,
    /// A machine made it, so it is random.
    Key,
    /// A machine made it, or a person who mixed in digits.
    Credential,
    /// A person may have chosen it, words and all.
    Password,
}

/// The word that makes a name a secret's.
#[derive(Clone, Copy, PartialEq)]
pub enum Head {
    Password,
    /// Also what a test does, and a part of a compiler.
    Pass,
    Secret,
    Token,
    /// A personal access token, or a pattern.
    Pat,
    Key,
    /// Its value may be a user and a password.
    Login,
    /// Its value opens with a scheme, such as `Basic`.
    Authorization,
    Bearer,
    /// Its value may be a list of `name=value`.
    Cookie,
    Signature,
    Salt,
}

/// Each may end a longer word, as in `PGPASSWORD`.
#[rustfmt::skip]
const HEADS: &[(&str, Head)] = &[
    ("password", Head::Password), ("passwd", Head::Password), ("passphrase", Head::Password), ("pwd", Head::Password),
    ("passcode", Head::Password), ("passwort", Head::Password), ("psk", Head::Password), ("pw", Head::Password),
    ("pswd", Head::Password), ("identified", Head::Password), ("mnemonic", Head::Secret), ("pass", Head::Pass),
    ("secret", Head::Secret), ("token", Head::Token), ("jwt", Head::Token), ("pat", Head::Pat), ("key", Head::Key),
    ("auth", Head::Login), ("authentication", Head::Login), ("credential", Head::Login), ("cred", Head::Login),
    ("login", Head::Login), ("authorization", Head::Authorization), ("bearer", Head::Bearer), ("cookie", Head::Cookie),
    ("signature", Head::Signature), ("sig", Head::Signature), ("salt", Head::Salt), ("pepper", Head::Salt),
];

/// For a first and for a second letter, one bit for each head that has it.
static HEADS_BY_LETTER: [[u64; 32]; 2] = {
    let (mut heads, mut row) = ([[0; 32]; 2], 0);
    while row < HEADS.len() {
        heads[0][letter(HEADS[row].0.as_bytes()[0])] |= 1 << row;
        heads[1][letter(HEADS[row].0.as_bytes()[1])] |= 1 << row;
        row += 1;
    }
    heads
};

/// The same in both cases.
const fn letter(byte: u8) -> usize {
    byte as usize % 32
}

/// The first three letters of each head. `pw` takes a neighbour's help.
#[rustfmt::skip]
pub const CUES: &[Cue] = &[
    *b"pas", *b"pwd", *b"psk", *b"psw", *b"ide", *b"mne", *b"sec", *b"tok", *b"jwt", *b"pat", *b"key", *b"aut", *b"cre",
    *b"log", *b"bea", *b"coo", *b"sig", *b"sal", *b"pep", *b"pw=", *b"pw:", *b"pw ", *b"pw\"", *b"pw'", *b"pw_",
];

/// Words that make one something else: a place in a listing, a row, or what anyone may see.
#[rustfmt::skip]
const HARMLESS: &[&str] = &[
    "cache", "idempotency", "page", "next", "prev", "sort", "partition", "object", "continuation", "pagination", "csrf",
    "xsrf", "authenticity", "foreign", "row", "range", "site", "host", "gpg", "dedup", "lookup", "socket", "tag",
];

/// So do these in an API's answers, though not in the environment: `S3Key` is a path, and `S3_KEY` is not.
#[rustfmt::skip]
const HARMLESS_IN_ANSWERS: &[&str] = &[
    "sync", "resume", "progress", "cursor", "verification", "routing", "map", "file", "project", "issue", "change",
    "lock", "request", "update", "starting", "action", "s", "dkim",
];

/// Words that make `pass` and `pw` a password for certain.
#[rustfmt::skip]
const OWNERS: &[&str] = &[
    "db", "pg", "ssh", "root", "admin", "user", "bind", "require", "store", "key", "smtp", "mail", "ftp", "sql",
    "mysql", "auth",
];

/// Joined to `pass`, these make another word.
const NO_OWNERS: &[&str] = &["by", "com", "encom", "sur", "tres", "sub", "render", "low", "high", "band", "ask"];

#[derive(Clone, Copy)]
pub struct Name {
    pub(super) kind: Kind,
    pub(super) head: Head,
    /// It is the head and nothing more.
    pub(super) is_bare: bool,
    /// It has no small letters, like a variable of the environment.
    pub(super) is_capital: bool,
    is_plural: bool,
    /// It is also a common word, as `pass` is, so it counts only with a sign.
    pub(super) is_ambiguous: bool,
}

/// The whole name, if a head starts at `at`.
pub fn around(text: &[u8], at: usize) -> Option<Range<usize>> {
    let ends_word = |rest: &[u8]| !rest.strip_prefix(b"s").unwrap_or(rest).first().is_some_and(u8::is_ascii_lowercase);
    let mut heads = HEADS_BY_LETTER[0][letter(text[at])] & HEADS_BY_LETTER[1][letter(text[at + 1])];
    while !strip_prefix_folded(&text[at..], HEADS.get(heads.trailing_zeros() as usize)?.0).is_some_and(ends_word) {
        heads &= heads - 1;
    }
    let before = &text[at.saturating_sub(LONGEST_NAME)..at];
    let mut start = at - (before.len() - trim_end(before, |byte| NAME_BYTES.has(byte)).len());
    // The letter of an escape such as `\n` belongs to no name.
    start += usize::from(start < at && text[..start].ends_with(b"\\") && matches!(text[start], b'n' | b'r' | b't'));
    let name = &text[at..at + NAME_BYTES.span(&text[at..])];
    Some(start..at + trim_end(name, |byte| matches!(byte, b'.' | b'-')).len())
}

impl Name {
    /// The name of a member or a column.
    pub fn of(name: &[u8]) -> Option<Self> {
        // A cue at the very end needs bytes after it.
        let mut padded = [b' '; LONGEST_NAME + 2];
        padded.get_mut(..name.len() + 2)?[..name.len()].copy_from_slice(name);
        let (padded, mut has_head) = (&padded[..name.len() + 2], false);
        super::SIEVE.sift(padded, |at, topics| has_head |= topics.has(Topic::Name) && around(padded, at).is_some());
        has_head.then(|| Self::after(b"", name))?
    }

    /// Whether the name promises a secret by itself, as `api_key` does and `key` does not.
    pub fn is_explicit(&self) -> bool {
        self.kind > Kind::Hint
    }

    /// What an entry inherits, as `stripe` does under `api_keys` and `client_id` does not.
    pub fn of_entry(self, entry: &[u8]) -> Option<Self> {
        Some(self).filter(|name| {
            name.is_plural && name.is_explicit() && !words(entry).any(|word| is_among(word, vocabulary::ABOUT))
        })
    }

    /// In prose, the word before belongs to the name: `API key`.
    pub(super) fn in_text(text: &str, name: Range<usize>, known: &mut Memo<Option<Self>>) -> Option<Self> {
        let before = text.as_bytes()[name.start.saturating_sub(16)..name.start].strip_suffix(b" ").unwrap_or_default();
        let word_before = &before[trim_end(before, |byte| byte.is_ascii_alphabetic()).len()..];
        let both = text.get(name.start - word_before.len() - usize::from(!word_before.is_empty())..name.end)?;
        *known.get(both, || Self::after(word_before, &text.as_bytes()[name]))
    }

    fn after(word_before: &[u8], name: &[u8]) -> Option<Self> {
        (name.len() <= LONGEST_NAME).then_some(())?;
        let all: Vec<_> = words(name).filter(|word| !word[0].is_ascii_digit()).collect();
        let (place, (head, joined, is_plural)) =
            all.iter().enumerate().rev().find_map(|(place, word)| Some((place, head_of(word)?)))?;
        let (before, after) = (&all[..place], &all[place + 1..]);
        let qualifier = if joined.is_empty() { before.last().copied().unwrap_or(word_before) } else { joined };
        let is_granting = is_among(qualifier, vocabulary::GRANTING);
        let is_bare = all.len() == 1 && joined.is_empty() && !is_granting;
        let is_capital = !name.iter().any(u8::is_ascii_lowercase);
        let is_public =
            || before.iter().chain([&qualifier]).any(|word| is_among(word, &["public", "pub", "publishable"]));
        let is_harmless = || is_among(qualifier, HARMLESS) || (!is_capital && is_among(qualifier, HARMLESS_IN_ANSWERS));
        let kind = match head {
            Head::Key | Head::Token if is_harmless() || is_public() => return None,
            // A person's login is a name, so only a call's second argument counts.
            Head::Login if all[place].eq_ignore_ascii_case(b"login") => Kind::Key,
            Head::Pat if is_bare && !is_capital => Kind::Hint,
            Head::Password | Head::Pass => Kind::Password,
            Head::Login if joined.eq_ignore_ascii_case(b"master") => Kind::Password,
            Head::Secret if is_capital || is_granting => Kind::Password,
            Head::Key if is_among(qualifier, &["secret", "preshared"]) && is_capital => Kind::Password,
            Head::Key | Head::Token if is_granting => Kind::Credential,
            Head::Token if !joined.is_empty() || is_capital => Kind::Credential,
            Head::Secret | Head::Login | Head::Authorization | Head::Bearer => Kind::Credential,
            Head::Key if is_bare => Kind::Hint,
            Head::Signature | Head::Salt => Kind::Hint,
            Head::Key | Head::Token | Head::Pat | Head::Cookie => Kind::Key,
        };
        let kind = if after.iter().all(|word| is_among(word, vocabulary::WHICH)) {
            if is_plural && head != Head::Login { kind.min(Kind::Key) } else { kind }
        } else if kind >= Kind::Credential || (is_capital && kind == Kind::Key) {
            // `PASSWORD_REPORTING` holds one, and `password_file` and `secret.js` do not.
            let is_about = after.iter().any(|word| is_among(word, vocabulary::ABOUT))
                || (name.contains(&b'.') && after.len() == 1);
            (!is_about).then_some(if is_capital { kind.min(Kind::Credential) } else { Kind::Key })?
        } else {
            return None;
        };
        let is_ambiguous = head == Head::Pass && (is_bare || !(is_capital || is_among(qualifier, OWNERS)));
        Some(Self { kind, head, is_bare, is_capital, is_plural: is_plural && head != Head::Login, is_ambiguous })
    }
}

/// The head that ends `word`, what is joined to its front, and whether it is plural.
fn head_of(word: &[u8]) -> Option<(Head, &[u8], bool)> {
    let singular = strip_suffix_folded(word, "s").map(|singular| (singular, true));
    [(word, false)].into_iter().chain(singular).find_map(|(word, is_plural)| {
        let last = word.last()?.to_ascii_lowercase();
        let mut heads = HEADS.iter().filter(|(text, _)| text.as_bytes().last() == Some(&last));
        let (text, head, joined) =
            heads.find_map(|&(text, head)| Some((text, head, strip_suffix_folded(word, text)?)))?;
        // Short heads also end `bypass`, `monkey` and `compat`.
        let may_join = match text {
            "pw" => is_among(joined, OWNERS),
            "pass" => !is_among(joined, NO_OWNERS),
            "key" | "auth" => vocabulary::GRANTING.iter().any(|it| strip_suffix_folded(joined, it).is_some()),
            "password" | "passwd" | "passphrase" | "pwd" | "secret" | "token" => true,
            _ => false,
        };
        (joined.is_empty() || may_join).then_some((head, joined, is_plural))
    })
}
