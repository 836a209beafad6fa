//! Doberman's own command line, of which an agent may use only what changes nothing.

use super::Run;
use crate::analysis::posix::Interpreter;
use crate::model::operation::{Resource, Verb};
use crate::model::value::Value;

#[rustfmt::skip]
const OPTIONS_WITH_VALUE: &[&str] = &[
    "-p", "--path", "-n", "--last", "--since", "--policy", "--show", "--from", "--role", "--tool", "--input", "--key",
    "--mode", "--min-occurrences", "--out", "--emit", "--now", "--to", "--format", "--after",
];
/// They change nothing, whatever their operands.
#[rustfmt::skip]
const REPORTS: &[&str] = &[
    "status", "doctor", "log", "check", "policy-history", "policy-versions", "session-summary", "dashboard", "replay",
    "report", "demo", "tune", "policy-file", "review", "help", "version", "completions",
];
/// They show a setting when they have no operand.
const SETTINGS: &[&str] = &["mode", "enforcement", "prefs", "egress-velocity", "message-tone"];
#[rustfmt::skip]
const WRITING_OPTIONS: &[&str] = &[
    "--accept", "--yes", "-y", "--disable", "--enable", "--fix", "--reset", "--set", "--clear", "--force", "--preset",
    "--repair",
];

pub fn run(shell: &mut Interpreter, run: &Run) -> Option<Value> {
    if !run.is(&["doberman", "doberman-core"]) {
        return None;
    }
    let args = run.parse(OPTIONS_WITH_VALUE);
    let (command, action) = (args.word(0), args.word(1));
    let only_reads = match command {
        "" => true,
        "approve" | "hook" => false,
        _ if args.has(&["-h", "--help"]) && !args.has(OPTIONS_WITH_VALUE) => true,
        _ if args.has(WRITING_OPTIONS) => false,
        "memory" if action == "import" => args.has(&["--dry-run", "--emit"]),
        "memory" => action.is_empty() || matches!(action, "show" | "score"),
        "policy" => action.is_empty() || action == "test",
        "audit" => action.is_empty() || matches!(action, "export" | "verify" | "query" | "key" | "guest"),
        "role" | "plugins" | "approvals" | "tools" | "taint" => {
            action.is_empty() || matches!(action, "list" | "show" | "status")
        }
        // Putting files back can overwrite any of them, the hooks' settings included.
        "restore" => {
            action.is_empty()
                && args.options().all(|(name, _)| matches!(name, "-p" | "--path" | "--json" | "--all" | "--all-repos"))
        }
        _ if SETTINGS.contains(&command) => {
            action.is_empty() && args.options().all(|(name, _)| matches!(name, "-p" | "--path" | "--json"))
        }
        _ => REPORTS.contains(&command),
    };
    shell.does_if(!only_reads, Verb::Change, Resource::Guard);
    shell.touch_all(crate::model::effects::Access::Write, args.values(&["--out", "--emit"]));
    Some(run.output())
}
