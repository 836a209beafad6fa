//! The command lines of coding agents.

use super::{Run, unknown};
use crate::analysis::posix::Interpreter;
use crate::model::operation::{Resource, Verb};
use crate::model::value::Value;
use crate::text::{listed, starts_with_any};

pub fn run(shell: &mut Interpreter, run: &Run) -> Option<Value> {
    if !run.is("claude codex gemini cursor-agent") {
        return None;
    }
    let args = run.parse("-p --print --prompt");
    let drops_checks = run.args.iter().any(|arg| {
        starts_with_any(
            &arg.text,
            "--dangerously --yolo --bare --safe-mode --setting-sources features.hooks features.codex_hooks",
        ) || listed("bypassPermissions --permission-mode=bypassPermissions danger-full-access", &arg.text)
            || arg.text.contains("\"disableAllHooks\"")
    });
    let configures = listed("config mcp plugin plugins extensions features hooks", args.word(0))
        && listed("set add add-json remove rm install uninstall disable", args.word(1));
    let moves_settings = ["CLAUDE_CONFIG_DIR", "CODEX_HOME"].iter().any(|name| shell.assigned(name).is_some());
    shell.does_if(
        drops_checks || configures || moves_settings || (args.has("--disable") && args.has_word("hooks")),
        Verb::Bypass,
        Resource::Agent,
    );
    Some(unknown(shell, run))
}
