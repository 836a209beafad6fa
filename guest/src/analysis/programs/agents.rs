//! The command lines of coding agents.

use super::{Run, unknown};
use crate::analysis::posix::Interpreter;
use crate::model::operation::{Resource, Verb};
use crate::model::value::Value;
use crate::text::starts_with_any;

/// Each makes an agent take its hooks from elsewhere, or from nowhere.
const MOVING_VARIABLES: [&str; 6] =
    ["CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "QWEN_HOME", "PI_CODING_AGENT_DIR", "OPENCODE_PURE"];

#[rustfmt::skip]
const LOOSENING_OPTIONS: &[&str] = &[
    "--dangerously", "--yolo", "--bare", "--safe-mode", "--pure", "--no-extensions", "--setting-sources",
    "features.hooks", "features.codex_hooks",
];

pub fn run(shell: &mut Interpreter, run: &Run) -> Option<Value> {
    if !run.is(&["claude", "codex", "gemini", "cursor-agent", "qwen", "opencode", "pi"]) {
        return None;
    }
    let args = run.parse(&["-p", "--print", "--prompt"]);
    let drops_checks = run.args.iter().any(|arg| {
        starts_with_any(&arg.text, LOOSENING_OPTIONS)
            || matches!(
                arg.text.as_str(),
                "-ne" | "bypassPermissions" | "--permission-mode=bypassPermissions" | "danger-full-access"
            )
            || arg.text.contains("\"disableAllHooks\"")
    });
    let configures =
        matches!(args.word(0), "config" | "mcp" | "plugin" | "plugins" | "extensions" | "features" | "hooks")
            && matches!(
                args.word(1),
                "set" | "add" | "add-json" | "remove" | "rm" | "install" | "uninstall" | "disable"
            );
    let moves_settings = MOVING_VARIABLES.iter().any(|name| shell.assigned(name).is_some());
    shell.does_if(
        drops_checks || configures || moves_settings || (args.has(&["--disable"]) && args.has_word(&["hooks"])),
        Verb::Bypass,
        Resource::Agent,
    );
    Some(unknown(shell, run))
}
