//! The files that the command lines of GitHub and GitLab send.

use super::tabled::Invocation;
use crate::analysis::posix::Interpreter;
use crate::model::effects::{Access, Transfer};
use crate::model::value::Flow;

/// Returns the sources of those that go to the forge that is set up.
pub fn sent_files(shell: &mut Interpreter, call: &Invocation) -> Flow {
    let (mut files, input) = (Flow::NONE, call.run.input);
    for value in call.line.values(&["-F", "--field", "--input", "--body-file", "--notes-file", "--env-file"]) {
        let path = value.text.split_once('=').map_or(Some(&*value.text), |(_, given)| given.strip_prefix('@'));
        files |= path.map_or(Flow::NONE, |path| shell.read(&value.with(path), input).flow);
    }
    let pasted = match call.command.split_once(' ') {
        Some(("gist" | "snippet", "create" | "new" | "edit")) => Some(shell.read_all(call.operands(), input).flow),
        Some(("api", "gists" | "/gists")) => Some(files),
        Some(("release", "create" | "upload")) => {
            files |= shell.touch_all(Access::Read, call.operands().skip(1));
            None
        }
        _ => None,
    };
    if let Some(flow) = pasted {
        shell.effects.send(Transfer::Upload, &"https://gist.github.com".into(), flow);
    }
    files
}
