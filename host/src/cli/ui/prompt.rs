//! Questions on stderr, answered at the terminal or on stdin.

use std::io::{self, BufRead, IsTerminal, Read, Write};

use super::output::Lines;
use crate::gate::Prompt;
use crate::os;

const LONGEST_ANSWER_BYTES: u64 = 64 << 10;

/// Agents set one of these for the commands that they run, some of which get a terminal.
const SET_BY_AGENTS: [&str; 10] = [
    "CLAUDECODE",
    "CODEX_CI",
    "CODEX_SANDBOX",
    "CODEX_THREAD_ID",
    "COPILOT_CLI",
    "CURSOR_AGENT",
    "GEMINI_CLI",
    "OPENCODE",
    "PI_CODING_AGENT",
    "QWEN_CODE",
];

pub struct Terminal;

impl Prompt for Terminal {
    fn tell(&mut self, line: &str) {
        writeln!(Lines(io::stderr()), "{line}").ok();
    }

    fn line(&mut self, question: &str) -> Option<String> {
        write!(Lines(io::stderr()), "{question}").ok();
        let answer = io::stdin().lock().take(LONGEST_ANSWER_BYTES).lines().next().and_then(Result::ok);
        // Only a terminal echoes the line's end.
        if answer.is_none() || !io::stdin().is_terminal() {
            self.tell("");
        }
        answer
    }

    fn is_person(&self) -> bool {
        io::stdin().is_terminal()
            && os::has_controlling_terminal()
            && SET_BY_AGENTS.iter().all(|name| std::env::var_os(name).is_none())
    }

    fn secret(&mut self, question: &str) -> Option<String> {
        if os::has_controlling_terminal() { rpassword::prompt_password(question).ok() } else { self.line(question) }
    }
}
