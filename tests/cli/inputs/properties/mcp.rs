//! The stream of JSON-RPC lines that the proxy relays.

use std::io::BufReader;

use doberman::for_tests::Lines;
use serde_json::Value;

use super::PRIVATE;

pub fn seeds() -> Vec<Vec<u8>> {
    let lines = [
        r#"{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"hunter2","arguments":{"a":[1.5,"\ud83d"]}}}"#,
        r#"{"jsonrpc":"2.0","id":"a","result":{"content":[{"type":"text","text":"hunter2 \ud83d\ude00"}]}}"#,
        r#"{"jsonrpc":"2.0","id":null,"error":{"code":-32700,"message":"hunter2"}}"#,
        r#"{"jsonrpc":"2.0","method":"notifications/cancelled","Params":{"hunter2":1,"hunter2":-2}}"#,
        r#"[{"jsonrpc":"2.0","id":2,"method":"tools/list"}]"#,
    ];
    lines.map(str::to_owned).into_iter().chain([lines.join("\r\n \n")]).map(String::into_bytes).collect()
}

pub fn check(bytes: &[u8]) {
    let lines = read(bytes, 8192);
    assert_eq!(lines, read(bytes, bytes.len() % 13 + 1), "chunking changes the messages");
    let written = bytes.split(|&byte| byte == b'\n').filter(|line| !line.trim_ascii().is_empty());
    assert_eq!(lines.len(), written.count(), "a line is neither relayed nor refused");

    for line in lines {
        let (relayed, judged) = match line {
            Ok(message) => message,
            Err(why) => {
                assert!(!why.contains(PRIVATE), "a refusal echoes input");
                continue;
            }
        };
        let text = str::from_utf8(&relayed).unwrap();
        assert_eq!(text.find(['\r', '\n']), Some(text.len() - 1), "a peer could read two lines");
        assert_eq!(read(&relayed, 8192), [Ok((relayed.clone(), judged.clone()))], "relaying changes a message");
        assert!(judged["jsonrpc"] == "2.0" && judged.get("method").is_none_or(Value::is_string));
        // Half surrogates pass here, and not there.
        if let Ok(seen_by_peer) = serde_json::from_str::<Value>(text) {
            assert_eq!(seen_by_peer, judged, "a peer reads another message than the one that was judged");
        }
    }
}

/// What is relayed and what is judged, or why neither is.
fn read(bytes: &[u8], chunk_size: usize) -> Vec<Result<(Vec<u8>, Value), String>> {
    let lines = Lines::new(BufReader::with_capacity(chunk_size, bytes));
    lines.map(|line| line.map(|message| (message.line, message.json)).map_err(|refused| refused.why.into())).collect()
}
