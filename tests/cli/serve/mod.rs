//! The MCP proxy, in front of a scripted server that runs nothing.

mod asking;
mod batches;
mod pins;
mod relay;
mod sdk;
mod state;

use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdin, ChildStdout};
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::{TestRepo, project_file};

/// The test's end of a running `doberman serve`.
pub struct Proxy {
    child: Child,
    input: Option<ChildStdin>,
    output: BufReader<ChildStdout>,
    received: PathBuf,
    requests: u64,
}

impl TestRepo {
    /// Waits until the end of every call that passed is on record.
    pub fn settled(&self) -> &Self {
        let is_open = |_: &u32| {
            !self.rows("SELECT 1 FROM decisions WHERE final_verdict = 'PASS' AND auth_result IS NULL").is_empty()
        };
        let waits = (0..6000).take_while(is_open).map(|_| std::thread::sleep(Duration::from_millis(10))).count();
        assert!(waits < 6000, "a call never ended");
        self
    }

    pub fn serve(&self) -> Proxy {
        self.serve_with(&[], &[])
    }

    pub fn serve_with(&self, options: &[&str], server_options: &[&str]) -> Proxy {
        let received = tempfile::NamedTempFile::new_in(&self.home).unwrap().keep().unwrap().1;
        let mut command = self.command(&[&["serve"], options, &["--", "python3"]].concat());
        command.arg(project_file("tests/mcp/mock_server.py")).args(server_options).env("RECEIVED", &received);
        let mut child = command.spawn().unwrap();
        let (input, output) = (child.stdin.take(), BufReader::new(child.stdout.take().unwrap()));
        Proxy { child, input, output, received, requests: 0 }
    }
}

impl Proxy {
    /// As a client that shows forms.
    pub fn initialized(mut self, version: &str) -> Self {
        self.request("initialize", json!({ "protocolVersion": version, "capabilities": { "elicitation": {} } }));
        self
    }

    pub fn write(&mut self, line: impl AsRef<[u8]>) {
        self.input.as_mut().unwrap().write_all(&[line.as_ref(), b"\n"].concat()).unwrap();
    }

    pub fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        self.write(message.to_string());
    }

    pub fn line(&mut self) -> String {
        let mut line = String::new();
        self.output.read_line(&mut line).unwrap();
        line
    }

    #[track_caller]
    pub fn next(&mut self) -> Value {
        serde_json::from_str(&self.line()).unwrap()
    }

    /// Returns the next message, whatever it is.
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.requests += 1;
        self.send(json!({ "id": self.requests, "method": method, "params": params }));
        self.next()
    }

    /// Has the server answer with `result`.
    pub fn scripted(&mut self, method: &str, mut params: Value, result: Value) -> Value {
        let response = json!({ "jsonrpc": "2.0", "id": self.requests + 1, "result": result });
        params["_meta"]["say"] = json!([response.to_string()]);
        self.request(method, params)
    }

    /// The text of the call's result, which is `ok` if it reached the server.
    #[track_caller]
    pub fn call(&mut self, call: Value) -> String {
        text(&self.request("tools/call", call))
    }

    /// The lines that have reached the server.
    pub fn received(&mut self) -> Vec<String> {
        assert_eq!(text(&self.request("ping", json!({}))), "ok");
        let lines = std::fs::read_to_string(&self.received).unwrap();
        lines.lines().filter(|line| !line.contains(r#""method":"ping""#)).map(str::to_owned).collect()
    }

    pub fn calls_received(&mut self) -> usize {
        self.received().iter().filter(|line| line.contains("tools/call")).count()
    }

    /// Ends its input, and returns its exit code.
    pub fn end(&mut self) -> Option<i32> {
        self.input = None;
        self.child.wait().unwrap().code()
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.end();
    }
}

#[track_caller]
pub fn text(response: &Value) -> String {
    response["result"]["content"][0]["text"].as_str().unwrap_or_else(|| panic!("no text in {response}")).to_owned()
}

pub fn writing(path: &str) -> Value {
    json!({ "name": "fs_write", "arguments": { "path": path, "content": "1" } })
}

pub fn running(command: &str) -> Value {
    json!({ "name": "run_command", "arguments": { "command": command } })
}
