//! JSON that is nested too deeply to parse.

/// serde_json stops at 128 levels, and an answer wraps the output in some more.
const DEEPEST: usize = 120;

/// Replaces each value that lies too deep with a flat list of the strings in it, so that they can still be
/// scanned. Whether the result is valid is for the parser to say.
pub fn flattened(json: &[u8]) -> Vec<u8> {
    let (mut flat, mut depth) = (Vec::with_capacity(json.len()), 0_usize);
    let (mut in_string, mut is_escaped) = (false, false);
    for &byte in json {
        match byte {
            _ if in_string => {
                flat.push(byte);
                in_string = is_escaped || byte != b'"';
                is_escaped = !is_escaped && byte == b'\\';
            }
            b'"' => {
                flat.extend((depth > DEEPEST && flat.ends_with(b"\"")).then_some(b','));
                flat.push(byte);
                in_string = true;
            }
            b'[' | b'{' => {
                flat.extend((depth <= DEEPEST).then_some(if depth == DEEPEST { b'[' } else { byte }));
                depth += 1;
            }
            b']' | b'}' => {
                depth = depth.saturating_sub(1);
                flat.extend((depth <= DEEPEST).then_some(if depth == DEEPEST { b']' } else { byte }));
            }
            _ => flat.extend((depth <= DEEPEST).then_some(byte)),
        }
    }
    flat
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_lies_too_deep_is_flattened() {
        let wrapped = |levels: usize, inner: &str| format!("{}{inner}{}", "[".repeat(levels), "]".repeat(levels));
        let inner = r#"{"a\\": [1, {}, "]\"["], "b": null}"#;
        let flat = |levels| String::from_utf8(flattened(wrapped(levels, inner).as_bytes())).unwrap();
        assert_eq!(flat(DEEPEST - 3), wrapped(DEEPEST - 3, inner));
        for levels in [DEEPEST, 100_000] {
            assert_eq!(flat(levels), wrapped(DEEPEST, r#"["a\\","]\"[","b"]"#));
        }
    }
}
