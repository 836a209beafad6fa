//! Copies to and from a bucket.

use super::tabled::Invocation;
use crate::analysis::posix::Interpreter;
use crate::model::effects::{Access, Transfer};
use crate::model::value::{Flow, Value};

/// Returns the sources of the files that are sent.
pub fn copy(shell: &mut Interpreter, call: &Invocation) -> Flow {
    let is_remote = |path: &Value| path.text.contains(':') && !crate::model::files::has_drive(&path.text);
    let (paths, input) = (call.sure_operands(), call.run.input);
    let Some((target, sources)) = paths.split_last() else {
        return Flow::NONE;
    };
    let mut files = Flow::NONE;
    for source in call.operands().filter(|source| !is_remote(source) && !std::ptr::eq(*source, *target)) {
        files |= if source.text == "-" { input.flow } else { shell.read_tree(source).flow };
    }
    // MinIO's client names a server by an alias, which looks like a folder.
    if !is_remote(target) && call.run.name != "mc" {
        super::files::emit(shell, Some(target), Value::unknown(Flow::NETWORK));
    } else if sources.is_empty() || !sources.iter().all(|source| is_remote(source)) {
        shell.effects.send(Transfer::Upload, &Value::default(), files | input.flow);
    }
    files
}

/// For a command whose options name the files.
pub fn upload(shell: &mut Interpreter, call: &Invocation) -> Flow {
    let files = shell.touch_all(Access::ReadTree, call.line.values(&["-f", "--file", "--body", "--source"]));
    shell.effects.send(Transfer::Upload, &Value::default(), files);
    files
}

/// Reads the files that arguments such as `file://policy.json` name.
pub fn read_named(shell: &mut Interpreter, args: &[Value]) -> Flow {
    let named: Vec<_> = args.iter().filter_map(|arg| Some(arg.with(arg.text.split_once("file://")?.1))).collect();
    shell.touch_all(Access::Read, &named)
}
