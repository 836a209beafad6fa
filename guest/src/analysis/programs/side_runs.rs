//! Commands that run on the side: through an option, a file that is loaded, or a variable.

use super::Run;
use crate::analysis::posix::Interpreter;
use crate::model::effects::Cause;
use crate::model::value::{Flow, Value};

/// Notes the commands that an ordinary program runs on the side, and downloads that it would load.
pub fn note(shell: &mut Interpreter, run: &Run) {
    let options: &[&str] = match run.name {
        "sort" => &["--compress-program"],
        "split" => &["--filter"],
        "zip" => &["-TT", "--unzip-command"],
        "man" | "bat" => &["-P", "--pager"],
        "scp" | "sftp" => &["-S"],
        "cargo" if run.args.first().is_some_and(|verb| verb.text == "watch") => &["-s", "--shell"],
        _ => &[],
    };
    if !options.is_empty() {
        for command in run.parse(options).values(options) {
            shell.subshell(command, &Value::default());
        }
    }
    let installs = run.is(&["dpkg", "rpm"]) && run.has_arg(&["-i", "--install", "-U", "-ivh", "-Uvh"]);
    if installs
        || run.is(&["java", "dotnet", "mono", "wine", "installer", "open"])
        || (run.name == "go" && run.has_arg(&["run"]))
    {
        let contents: Vec<Value> =
            run.args.iter().filter(|arg| arg.text.contains('.')).filter_map(|arg| shell.content(arg)).collect();
        shell.loses_track_if(Flow::of(&contents).has(Flow::NETWORK), Cause::Downloaded);
    }
    // These take commands, shell escapes among them, from their input.
    shell.loses_track_if(
        run.input.flow.has(Flow::NETWORK) && run.is(&["ed", "ex", "gdb", "lldb", "dc", "pdb"]),
        Cause::Downloaded,
    );
    if run.is(&["let", "test", "[", "printf", "read", "declare"]) {
        run.args
            .iter()
            .filter(|arg| arg.text.contains("[$(") && arg.text.ends_with(")]"))
            .for_each(|arg| _ = shell.expand_again(arg));
    }
}

/// Follows a variable whose value other programs will run.
pub fn assigned(shell: &mut Interpreter, name: &str, value: &Value) {
    #[rustfmt::skip]
    const COMMANDS: &[&str] = &[
        "PROMPT_COMMAND", "GIT_SSH_COMMAND", "GIT_EDITOR", "GIT_SEQUENCE_EDITOR", "GIT_PAGER", "GIT_EXTERNAL_DIFF",
        "EDITOR", "VISUAL", "PAGER", "MANPAGER",
    ];
    if COMMANDS.contains(&name) && value.is_known() {
        shell.subshell(value, &Value::default());
    } else if matches!(name, "PS0" | "PS1" | "PS2" | "PS4") || value.text.contains("[$(") && value.text.ends_with(")]")
    {
        // A prompt is expanded when it is shown, and a subscript wherever arithmetic meets it.
        shell.expand_again(value);
    } else if matches!(name, "LD_PRELOAD" | "DYLD_INSERT_LIBRARIES") {
        let is_remote = shell.content(value).is_some_and(|library| library.flow.has(Flow::NETWORK));
        shell.loses_track_if(is_remote, Cause::Downloaded);
    }
    shell.loses_track_if(matches!(name, "BASH_CMDS" | "BASH_ALIASES"), Cause::Computed);
}
