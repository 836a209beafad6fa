//! Passwords after options that only their program gives a meaning, as in `mysql -p…`.

use super::Search;
use super::extents::word_at;
use super::names::Kind;
use super::sieve::Cue;
use super::values::Footing;
use crate::text::{holds, is_word, run};

pub const CUES: &[Cue] =
    &[*b" -p", *b" -P", *b" -u", *b" -a", *b" -w", *b"--u", *b"-bo", *b" -k", *b" -N", *b" -b", *b"ech"];

/// How far before an option its program may stand.
const REACH: usize = 200;

#[derive(Clone, Copy, PartialEq)]
enum Takes {
    Password,
    /// Only with no space between: a word of its own names the database.
    JoinedPassword,
    /// `user:password`
    Login,
    FileUserPassword,
}

/// An option, a word that must precede it on its line, and what it takes then.
#[rustfmt::skip]
const OPTIONS: &[(&str, &[&str], Takes)] = &[
    ("-p", &["mysql", "mysqldump", "mysqladmin", "mariadb", "7z"], Takes::JoinedPassword),
    ("-p", &["login", "sshpass", "twine", "cqlsh", "cypher"], Takes::Password),
    ("-p", &["mongo", "mongosh", "mongodump", "mongorestore"], Takes::Password),
    ("-P", &["sqlcmd", "bcp", "zip", "unzip", "ipmitool", "mosquitto_pub", "mosquitto_sub"], Takes::Password),
    ("-a", &["redis", "valkey"], Takes::Password),
    ("-w", &["ldapsearch", "ldapadd", "ldapmodify", "ldapdelete", "ldapwhoami", "security"], Takes::Password),
    ("-k", &["openssl"], Takes::Password),
    ("-N", &["keygen"], Takes::Password),
    ("--body", &["secret"], Takes::Password),
    ("-a", &["http", "https"], Takes::Login),
    ("-b", &["htpasswd"], Takes::FileUserPassword),
    ("-u", &["curl"], Takes::Login),
    ("--user", &["curl"], Takes::Login),
];

/// What reads a password from its input.
const READERS: &[&str] = &["password-stdin", "--with-token", "chpasswd", "passwd --stdin", "sudo -S"];

/// Looks for an option that has its cue at `at`.
pub fn read(search: &mut Search, at: usize) {
    let text = search.text;
    let start = match text[at..] {
        [b' ', b'-', ..] => at + 1,
        [b'-', b'-', b'u', ..] => at,
        [b'-', b'b', ..] if at > 0 => at - 1,
        [b'e', b'c', b'h', b'o', b' ', ..] => return echoed(search, at + "echo ".len()),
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
        let mut at = start + option.len() + gap;
        if takes == Takes::FileUserPassword {
            let words = search.line_after(at, REACH).split_inclusive(|&byte| byte == b' ');
            at += words.take(2).map(<[u8]>::len).sum::<usize>();
        }
        let Some(mut value) = word_at(text, at) else { continue };
        if takes == Takes::Login {
            let Some(colon) = memchr::memchr(b':', &text[value.clone()]) else { continue };
            search.offer(value.start..value.start + colon, Kind::Hint, Footing::Setting);
            value.start += colon + 1;
        }
        search.offer(value, Kind::Password, Footing::Setting);
    }
}

/// `echo … | docker login --password-stdin`
fn echoed(search: &mut Search, at: usize) {
    let line = search.line_after(at, REACH);
    let Some(reader) = READERS.iter().find(|reader| holds(line, reader.as_bytes())) else { return };
    let option = if line.starts_with(b"-n ") { "-n ".len() } else { 0 };
    let Some(mut value) = word_at(search.text, at + option) else { return };
    if *reader == "chpasswd" {
        value.start += memchr::memchr(b':', &search.text[value.clone()]).map_or(0, |colon| colon + 1);
    }
    search.offer(value, Kind::Password, Footing::Quoted);
}
