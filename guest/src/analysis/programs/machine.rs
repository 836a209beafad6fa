//! This machine's disks, processes and keys, where a table is not enough.

use super::tabled::Invocation;
use super::{Args, Run};
use crate::analysis::posix::Interpreter;
use crate::model::effects::Access;
use crate::model::files::{Zone, fold};
use crate::model::operation::{Resource, Verb};
use crate::model::value::{Flow, Value};

pub fn run(shell: &mut Interpreter, run: &Run) -> Option<Value> {
    match run.name {
        "kill" | "pkill" | "killall" | "killall5" | "skill" | "taskkill" | "stop-process" | "spps" => {
            kill(shell, run, &run.parse(""))
        }
        "ssh-keygen" if !run.parse("").has("-l -y -F -R") => {
            _ = shell.touch_all(Access::Write, run.parse("-f").values("-f"))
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

fn kill(shell: &mut Interpreter, run: &Run, args: &Args) {
    let is_probe = args.has("-l -L") && run.is("kill killall")
        || run.has_arg("-0 -WhatIf")
        || (args.has("-s") && args.word(0) == "0");
    let is_own = |job: &Value| job.text.starts_with('%') || job.flow.has(Flow::OWN_JOB);
    let mut jobs = args.from(usize::from(args.has("-s") && run.is("kill"))).peekable();
    let only_own = jobs.peek().is_some() && jobs.all(is_own);
    shell.does_if(!is_probe && !only_own, Verb::Stop, Resource::Process);
    shell.does_if(!is_probe && names_guard(run), Verb::Stop, Resource::Guard);
}
