//! Passwords after options that only their program gives a meaning, as in `mysql -p…`.

use super::Search;
use super::extents::word_at;
use super::names::Kind;
use super::sieve::Cue;
use super::values::Footing;
use crate::text::{is_word, run};

pub const CUES: &[Cue] = &[*b" -p", *b" -u", *b" -a", *b" -w", *b"--u", *b"-bo"];

/// How far before an option its program may stand.
const REACH: usize = 200;

#[derive(Clone, Copy, PartialEq)]
enum Takes {
    Password,
    /// Only with no space between: a word of its own names the database.
    JoinedPassword,
    /// `user:password`
    Login,
}

/// An option, a word that must precede it on its line, and what it takes then.
#[rustfmt::skip]
const OPTIONS: &[(&str, &[&str], Takes)] = &[
    ("-p", &["mysql", "mysqldump", "mysqladmin", "mariadb", "7z"], Takes::JoinedPassword),
    ("-p", &["login", "sshpass", "mongo", "mongosh", "mongodump", "mongorestore", "cqlsh", "cypher"], Takes::Password),
    ("-P", &["sqlcmd", "bcp", "zip", "unzip", "ipmitool", "mosquitto_pub", "mosquitto_sub"], Takes::Password),
    ("-a", &["redis", "valkey"], Takes::Password),
    ("-w", &["ldapsearch", "ldapadd", "ldapmodify", "security"], Takes::Password),
    ("--body", &["secret"], Takes::Password),
    ("-a", &["http", "https"], Takes::Login),
    ("-u", &["curl"], Takes::Login),
    ("--user", &["curl"], Takes::Login),
];

/// Looks for an option that has its cue at `at`.
pub fn read(search: &mut Search, at: usize) {
    let text = search.text;
    let start = match text[at..] {
        [b' ', b'-', ..] => at + 1,
        [b'-', b'-', b'u', ..] => at,
        [b'-', b'b', ..] if at > 0 => at - 1,
        _ => return,
    };
    for &(option, programs, takes) in OPTIONS {
        let Some(rest) = text[start..].strip_prefix(option.as_bytes()) else { continue };
        // A line that starts with an option goes on from the one before.
        let before = match search.line_before(start, REACH) {
            line if line.iter().any(u8::is_ascii_alphabetic) => line,
            _ => &text[start.saturating_sub(REACH)..start],
        };
        let is_program = |word: &[u8]| programs.iter().any(|program| program.as_bytes() == word);
        let gap = run(rest, |byte| byte == b' ');
        if (takes == Takes::JoinedPassword && gap > 0) || !before.split(|&byte| !is_word(byte)).any(is_program) {
            continue;
        }
        let Some(mut value) = word_at(text, start + option.len() + gap) else { continue };
        if takes == Takes::Login {
            let Some(colon) = memchr::memchr(b':', &text[value.clone()]) else { continue };
            search.offer(value.start..value.start + colon, Kind::Hint, Footing::Setting);
            value.start += colon + 1;
        }
        search.offer(value, Kind::Password, Footing::Setting);
    }
}
