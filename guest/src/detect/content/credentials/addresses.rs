//! Passwords within the address of a service.

use super::names::Kind;
use super::sieve::Cue;
use super::values::{Footing, is_remote_password};
use super::{Search, Sign};
use crate::text::{holds, is_word, run, trim_end};

pub const CUES: &[Cue] = &[*b"://", *b":\\/", *b"@tc", *b":th", *b":54", *b":64"];

const LONGEST_LOGIN: usize = 300;

/// Looks for an address that has its cue at `at`.
pub fn read(search: &mut Search, at: usize) {
    let rest = &search.text[at..];
    if rest.starts_with(b"://") {
        login_before_host(search, at + "://".len(), b':');
    } else if rest.starts_with(br":\/\/") {
        login_before_host(search, at + r":\/\/".len(), b':');
    } else if rest.starts_with(b":thin:") {
        login_before_host(search, at + ":thin:".len(), b'/');
    } else if rest.starts_with(b"@tcp(") {
        // Go's driver for MySQL takes no scheme.
        let before = search.line_before(at, LONGEST_LOGIN);
        let login = before.len() - trim_end(before, is_in_address).len();
        login_before_host(search, at - login, b':');
    } else if rest.starts_with(b":543") || rest.starts_with(b":6432:") {
        pgpass_line(search, at);
    }
}

fn is_in_address(byte: u8) -> bool {
    byte > b' ' && !matches!(byte, b'"' | b'\'' | b'`' | b'\\')
}

/// `user:password@host`, or `token@host`. People seldom escape a password's symbols, so the last `@` ends it.
fn login_before_host(search: &mut Search, start: usize, separator: u8) {
    let rest = &search.text[start..search.text.len().min(start + LONGEST_LOGIN)];
    let user = run(rest, |byte| is_word(byte) || b".-%+=~$@{}".contains(&byte));
    if rest.get(user) != Some(&separator) {
        if let Some(token) = memchr::memchr(b'@', &rest[..user]) {
            search.offer(start..start + token, Kind::Hint, Footing::Setting);
        }
        return;
    }
    let after_user = &rest[user + 1..];
    let after_user = &after_user[..run(after_user, is_in_address)];
    let port = run(after_user, |byte| byte.is_ascii_digit());
    if port > 0 && matches!(after_user.get(port), Some(b'/' | b'?' | b',')) {
        return;
    }
    let Some(first) = memchr::memchr(b'@', after_user) else { return };
    let reach = first + run(&after_user[first..], |byte| byte != b'/');
    let password = &after_user[..memchr::memrchr(b'@', &after_user[..reach]).unwrap_or(first)];
    if password != &rest[..user] {
        let from = start + user + 1;
        let (range, host) = (from..from + password.len(), &after_user[password.len() + 1..reach]);
        if !search.offer(range.clone(), Kind::Password, Footing::Setting)
            && is_remote(host)
            && is_remote_password(password)
        {
            search.keep(range, Sign::Name(Kind::Password, Footing::Setting));
        }
        // Some services take the token as the user, with a password that means nothing.
        search.offer(start..start + user, Kind::Hint, Footing::Setting);
    }
}

/// A name without a dot is this machine, or a container beside it.
fn is_remote(host: &[u8]) -> bool {
    host.contains(&b'.') && !host.starts_with(b"127.") && !holds(host, b"example.")
}

/// `host:5432:database:user:password`
fn pgpass_line(search: &mut Search, at: usize) {
    let line = search.line_after(at + 1, LONGEST_LOGIN).trim_ascii_end();
    let fields: Vec<_> = line.splitn(4, |&byte| byte == b':').collect();
    let is_name = |field: &[u8]| field.iter().all(|&byte| is_word(byte) || b"*.-@".contains(&byte));
    if let [port, database, user, password] = fields[..]
        && port.len() == 4
        && [database, user].iter().all(|field| is_name(field) && !field.iter().all(u8::is_ascii_hexdigit))
    {
        let end = at + 1 + line.len();
        search.offer(end - password.len()..end, Kind::Password, Footing::Bare);
    }
}
