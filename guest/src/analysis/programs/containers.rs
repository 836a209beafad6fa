//! Commands that run in a container, or on other machines.

use super::mention;
use super::tabled::{Invocation, merged};
use crate::analysis::posix::Interpreter;
use crate::knowledge::Line;
use crate::model::effects::{Access, Cause};
use crate::model::files::{PathSensitivity, Zone, extent, fold};
use crate::model::operation::{Resource, Verb};
use crate::model::value::{Flow, Value};

/// `run`, `create` and `exec`.
pub fn container(shell: &mut Interpreter, call: &Invocation) -> Option<Value> {
    let is_compose = call.command.starts_with("compose") || call.run.name.ends_with("compose");
    let input = call.run.input;
    let follow = |(args, after): (Line, &[Value])| {
        mounts(shell, &args);
        // What a fresh container does to its own files is gone with it.
        let is_lasting = call.verb() == "exec" || args.has(&["-v", "--volume", "--mount"]);
        let words: Vec<Value> = args.values(&["--entrypoint"]).chain(after.iter().skip(1)).cloned().collect();
        let is_asked_for = args.has(&["-i", "--interactive"]);
        let is_attached = (is_asked_for || is_compose) && !args.has(&["-d", "--detach"]) && call.verb() != "create";
        // An image's own command is often a shell, and more often a server where it has ports.
        let may_be_shell = words.is_empty() && is_asked_for && !args.has(&["-p", "-P", "--publish"]);
        shell.loses_track_if(may_be_shell && is_attached && input.is_terminal(), Cause::Console);
        inside(shell, &words, &passed_on(input, is_attached), is_lasting)
    };
    merged(call.line.cuts(call.end).into_iter().map(follow).collect())
}

pub fn copy(shell: &mut Interpreter, call: &Invocation) {
    let is_here = |path: &&Value| !path.text.contains(':');
    shell.touch_all(Access::ReadTree, call.operands().take(1).filter(is_here));
    shell.touch_all(Access::Write, call.operands().skip(1).filter(is_here));
}

pub fn attach(shell: &mut Interpreter, call: &Invocation) {
    shell.loses_track_if(call.run.input.is_terminal(), Cause::Console);
}

pub fn ansible(shell: &mut Interpreter, call: &Invocation) -> Option<Value> {
    let line = call.line.values(&["-a", "--args"]).last()?.clone();
    Some(inside(shell, &["sh".into(), "-c".into(), line], call.run.input, true))
}

/// `exec` and `rsh`, and those that start a pod with a terminal.
pub fn pod(shell: &mut Interpreter, call: &Invocation) -> Option<Value> {
    let (is_lasting, input) = (matches!(call.verb(), "exec" | "rsh"), call.run.input);
    let after_pod = || call.line.cuts(call.end).pop()?.1.get(1..).filter(|_| is_lasting);
    let command = call.line.after_dashes.or_else(after_pod).unwrap_or_default();
    let is_attached = call.line.has(&["-i", "--stdin"]) || call.verb() == "rsh";
    shell.loses_track_if(command.is_empty() && is_attached && input.is_terminal(), Cause::Console);
    Some(inside(shell, command, &passed_on(input, is_attached), is_lasting))
}

/// A container gets the terminal only if it is attached to it.
fn passed_on(input: &Value, is_attached: bool) -> Value {
    Value { flow: input.flow.without(if is_attached { Flow::NONE } else { Flow::TERMINAL }), ..input.clone() }
}

fn mounts(shell: &mut Interpreter, args: &Line) {
    let shares_host = args.has(&["--privileged"])
        || args.values(&["--pid"]).any(|space| space.text == "host")
        || args.values(&["--cap-add"]).any(|power| matches!(power.text.as_str(), "ALL" | "SYS_ADMIN"));
    shell.does_if(shares_host, Verb::Grant, Resource::Host);
    for mount in args.values(&["-v", "--volume", "--mount"]) {
        let named =
            mount.text.split(',').find_map(|field| field.strip_prefix("source=").or(field.strip_prefix("src=")));
        let source = named.or(mount.text.split_once(':').map(|(source, _)| source)).unwrap_or_default();
        if !source.starts_with(['/', '.', '~']) {
            continue;
        }
        let source = mount.with(source.replacen('~', &shell.effects.site.home, 1));
        let path = fold(&shell.absolute(&source));
        let is_wide = matches!(
            shell.effects.site.zone(&path),
            Zone::Home("") | Zone::System("" | "etc" | "home" | "var" | "usr" | "dev")
        );
        shell.does_if(is_wide || path.ends_with("docker.sock"), Verb::Grant, Resource::Host);
        mention(shell, &[source]);
    }
}

/// Follows a command in a container. Its paths are not this machine's, so only wipes and secrets count.
fn inside(shell: &mut Interpreter, words: &[Value], input: &Value, is_lasting: bool) -> Value {
    let (first, had_open_shell) = (shell.effects.files.len(), shell.effects.has_open_shell);
    let output = shell.isolated(|shell| {
        shell.change_folder(&"/workdir".into());
        shell.run(words, input)
    });
    shell.effects.has_open_shell = had_open_shell;
    shell.effects.forget(first, |touch| {
        let path = extent(&touch.path);
        let wipes = touch.access == Access::DeleteTree
            && path != "/tmp"
            && (path.matches('/').count() == 1 || path.starts_with("/var/lib"));
        is_lasting && (wipes || touch.secrecy == PathSensitivity::Store)
    });
    if is_lasting { output } else { Value::unknown(Flow::NONE) }
}
