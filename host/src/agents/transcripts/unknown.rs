//! What to tell of a file that is of no known format.

use std::path::Path;

use crate::base::error::UserError;

/// What to do about a file that starts so, if it looks like JSON Lines in another form.
pub fn remedy(start: &[u8]) -> Option<&'static str> {
    let line = start.trim_ascii().split(|&byte| byte == b'\n').next()?.trim_ascii();
    Some(match line {
        [0x1f, 0x8b, ..] | [b'P', b'K', 3, 4, ..] => "it is compressed; unpack it first",
        [0x28, 0xb5, 0x2f, 0xfd, ..] => "it is compressed; end its name in .zst, or unpack it first",
        [b'[', ..] => "it is a JSON array, not one object per line; convert it with `jq -c '.[]'`",
        b"{" => "it is pretty-printed JSON, not one object per line; convert it with `jq -c .`",
        _ if line.contains(&0) => "it holds NUL bytes; save it as UTF-8, or as UTF-16 with a BOM",
        _ if line.contains(&b'\r') => "lines must end in LF or CRLF, not in a lone CR",
        _ => return None,
    })
}

pub fn error(path: &Path, remedy: Option<&str>) -> UserError {
    remedy
        .into_iter()
        .fold(UserError::new(format!("'{}' is of no known format", path.display())), UserError::hint)
        .hint("the formats are the sessions of Claude Code, Codex, Copilot CLI, Gemini CLI, Qwen Code and pi (.jsonl or .jsonl.zst), OpenCode's opencode.db, and the output of `doberman log --jsonl`")
        .hint("a file of trace rows is for `doberman memory seed --from FILE`")
}
