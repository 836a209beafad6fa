//! This machine's disks, processes and keys, where a table is not enough.

mod processes;

use super::Run;
use super::tabled::Invocation;
use crate::analysis::posix::Interpreter;
use crate::model::effects::Access;
use crate::model::files::{Zone, fold};
use crate::model::operation::{Resource, Verb};
use crate::model::value::Value;

pub fn run(shell: &mut Interpreter, run: &Run) -> Option<Value> {
    match run.name {
        "kill" | "pkill" | "killall" | "killall5" | "skill" | "taskkill" => processes::kill(shell, run),
        "lsof" | "pgrep" | "fuser" => return Some(processes::find(shell, run)),
        "ssh-keygen" if !run.parse(&[]).has(&["-l", "-y", "-F", "-R"]) => {
            _ = shell.touch_all(Access::Write, run.parse(&["-f"]).values(&["-f"]))
        }
        "ssh-add" | "ssh-keygen" => {}
        _ => return None,
    }
    Some(run.output())
}

/// Makes a file system or a partition table, which harms nothing in an image file.
pub fn format(shell: &mut Interpreter, call: &Invocation) {
    let is_image = |path: &Value| {
        path.text.contains(['.', '/'])
            && matches!(shell.effects.site.zone(&fold(&shell.absolute(path))), Zone::Project(_) | Zone::Scratch(_))
    };
    let is_harmless = call.operands().any(is_image)
        && !call.operands().any(|path| path.text.starts_with("/dev/") || !path.is_known());
    shell.does_if(!is_harmless, Verb::Erase, Resource::Disk);
}

pub fn names_guard(run: &Run) -> bool {
    run.args.iter().any(|arg| arg.text.to_ascii_lowercase().contains("doberman"))
}
