//! SQL, and the JavaScript of MongoDB, down to the words that are code.

use crate::text::is_word;

/// The code less its comments and the insides of its strings. In a file, lines stay, and so do the names in double quotes.
pub fn without_strings(mut text: &str, is_file: bool) -> String {
    let mut code = String::new();
    while let Some(start) = text.find(['\'', '"', '-', '/']) {
        let (before, rest) = text.split_at(start);
        code.push_str(before);
        let (opener, closer, stand_in) = match rest.as_bytes() {
            [b'\'', ..] => (1, "'", "''"),
            [b'"', ..] => (1, "\"", "''"),
            [b'-', b'-', ..] => (2, "\n", "\n"),
            [b'/', b'*', ..] => (2, "*/", " "),
            _ => (1, "", &rest[..1]),
        };
        let inside;
        (inside, text) = rest[opener..].split_once(closer).unwrap_or((&rest[opener..], ""));
        let is_name = is_file && closer == "\"" && !inside.is_empty() && inside.bytes().all(is_word);
        code.extend(if is_name { ["`", inside, "`"] } else { [stand_in, "", ""] });
        code.extend(inside.matches('\n').filter(|_| is_file));
    }
    code + text
}
