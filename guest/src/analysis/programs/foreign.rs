//! Programs that neither code nor a table describes.

use super::{Run, outputs};
use crate::analysis::posix::Interpreter;
use crate::model::effects::{Access, Cause};
use crate::model::files::{Kind, PathSensitivity, fold, kinds, name};
use crate::model::value::{Flow, Value};
use crate::text::contains_any;

/// Among the arguments of a program that is not known, one of these starts a command.
#[rustfmt::skip]
pub const COMMANDS: &[&str] = &[
    "rm", "git", "sh", "bash", "zsh", "dd", "mkfs", "shred", "find", "sudo", "doberman", "chmod", "chown", "kubectl",
    "helm", "terraform", "tofu", "aws", "gcloud", "az", "psql", "mysql", "docker",
];

/// A program of no known family passes, unless it is handed a protected file or another command.
pub fn unknown(shell: &mut Interpreter, run: &Run) -> Value {
    shell.effects.starts.note_foreign();
    let starts_command =
        |arg: &Value| COMMANDS.contains(&arg.text.trim_start_matches("/usr").trim_start_matches("/bin/"));
    if let Some(start) = run.args.iter().position(starts_command).filter(|start| start + 1 < run.args.len()) {
        let is_subcommand = start == 0 && run.args[0].text == "rm" && !run.args[1].text.starts_with('-');
        if !is_subcommand {
            mention(shell, &run.args[..start]);
            // It may run the command anywhere.
            shell.effects.perils.is_unsure = true;
            let output = shell.isolated(|shell| shell.run(&run.args[start..], run.input));
            // That was a guess. In `acme users rm 7`, the words are the program's own.
            if !matches!(run.args[start].text.as_str(), "git" | "sh" | "bash" | "zsh" | "sudo") {
                shell.effects.starts.current.inner_words = None;
            }
            return output;
        }
    }
    for pair in run.args.windows(2).filter(|pair| matches!(pair[0].text.as_str(), "-o" | "--out" | "--output")) {
        // The option may mean something else, so only a system file is taken for its output.
        if pair[1].text.strip_prefix('/').is_some_and(kinds::is_vital) {
            shell.touch(Access::Write, &pair[1]);
        }
    }
    if run.is(&["make", "gmake", "just"]) {
        let recipes: Vec<Value> =
            run.parse(&["-f", "--file"]).values(&["-f", "--file"]).map(|path| shell.read(path, run.input)).collect();
        shell.loses_track_if(Flow::of(&recipes).has(Flow::NETWORK), Cause::Downloaded);
    }
    outputs::guess(shell, run);
    let mut output = run.output();
    output.flow |= mention(shell, run.args);
    output
}

/// Notes the arguments that name a protected file, and returns the sources of what they hold.
pub fn mention(shell: &mut Interpreter, args: &[Value]) -> Flow {
    let mut flow = Flow::NONE;
    let mut previous = "";
    for arg in args {
        let (option, text) = arg.text.split_once('=').unwrap_or((previous, &arg.text));
        previous = &arg.text;
        // `@` marks a file to be read, and `::` a test inside one.
        let text = text.trim_start_matches('@');
        let text = text.split_once("::").map_or(text, |(file, _)| file);
        let is_key = crate::text::starts_with_any(text, &["id_rsa", "id_ed25519", "id_ecdsa", "id_dsa"]);
        if !(is_key || text.contains(['.', '/'])) || text.contains("://") || text.contains(char::is_whitespace) {
            continue;
        }
        let path = arg.with(text);
        flow |= shell.content(&path).map_or(Flow::NONE, |content| content.flow);
        // Such an option tells a program to use a credential, or to leave a file out.
        let is_use = matches!(option, "ENV_FILE" | "ENVFILE" | "DOTENV" | "KUBECONFIG")
            || option.starts_with('-')
                && (matches!(option, "-i" | "-e")
                    || contains_any(
                        option,
                        &["env", "key", "cert", "config", "cred", "identity", "exclude", "ignore", "ssl", "tls"],
                    ));
        let site = shell.effects.site;
        let absolute = shell.absolute(&path);
        let folded = fold(&absolute);
        let is_secret = !is_use && kinds::secrecy(site, &folded) >= PathSensitivity::Near && {
            // `process.env` and `user.key` are more often code than files.
            is_key
                || text.starts_with(['/', '~'])
                || name(text).starts_with('.')
                || (text.contains('/') && name(text).contains('.'))
                || site.kind(&absolute) == Kind::File
        };
        let is_guarded = kinds::is_guard_state(site, &folded) || kinds::is_guard_setting(site, &folded);
        if is_secret || (is_guarded && !contains_any(option, &["exclude", "ignore"]) && name(&folded) != "doberman") {
            flow |= shell.touch(Access::Mention, &path);
        }
    }
    flow
}
