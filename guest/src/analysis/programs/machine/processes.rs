//! Ending processes. One that is picked out by its id, its port or the project's path is taken for the agent's own.

use super::names_guard;
use crate::analysis::posix::Interpreter;
use crate::analysis::programs::Run;
use crate::model::files::below;
use crate::model::operation::{Resource, Verb};
use crate::model::value::{Flow, Value};

/// Below this port lie the system's services.
const FIRST_USER_PORT: u16 = 1024;
/// Those of databases, brokers and daemons, which other work shares.
const SHARED_PORTS: [u16; 12] = [1433, 1521, 2375, 2376, 3306, 5432, 5672, 6379, 6443, 9200, 11211, 27017];
/// Below this id lie the kernel's threads and the first daemons.
const FIRST_USER_PROCESS: u32 = 300;

pub fn kill(shell: &mut Interpreter, run: &Run) {
    let args = run.parse(&[]);
    let is_probe = args.has(&["-l", "-L"]) && run.is(&["kill", "killall"])
        || run.has_arg(&["-0"])
        || (args.has(&["-s"]) && args.word(0) == "0");
    // After the signal, a negative number names a whole group, or every process.
    let takes_group = run.args.iter().skip(1).any(|arg| arg.text.parse::<i64>().is_ok_and(|id| id < 0));
    let is_own = |job: &Value| match run.name {
        _ if job.text.starts_with('%') || job.flow.has(Flow::OWN_JOB) => true,
        "kill" => job.text.parse::<u32>().is_ok_and(|id| id >= FIRST_USER_PROCESS),
        "taskkill" => {
            ["/f", "/t", "/pid"].iter().any(|switch| job.text.eq_ignore_ascii_case(switch))
                || job.text.parse::<u32>().is_ok_and(|id| id >= FIRST_USER_PROCESS)
        }
        "pkill" => args.has(&["-f"]) && !args.has(&["-v"]) && names_project(shell, job),
        _ => false,
    };
    let mut jobs = args.from(usize::from(args.has(&["-s"]) && run.name == "kill")).peekable();
    let only_own = !takes_group && jobs.peek().is_some() && jobs.all(is_own);
    shell.does_if(!is_probe && !only_own, Verb::Stop, Resource::Process);
    shell.does_if(!is_probe && names_guard(run), Verb::Stop, Resource::Guard);
}

/// The output of a program that lists processes.
pub fn find(shell: &mut Interpreter, run: &Run) -> Value {
    let is_own = match run.name {
        "lsof" => {
            let args = run.parse(&["-i", "-s"]);
            let is_port = |address: &Value| address.text.split_once(':').is_some_and(|(_, it)| are_own_ports(it));
            args.has(&["-i"])
                && args.operands.is_empty()
                && args.options().all(|(option, value)| match option {
                    "-i" => value.is_some_and(is_port),
                    _ => matches!(option, "-s" | "-t" | "-n" | "-P"),
                })
        }
        "pgrep" => {
            let args = run.parse(&[]);
            args.has(&["-f"]) && !args.has(&["-v"]) && matches!(args.operands[..], [only] if names_project(shell, only))
        }
        _ => {
            let args = run.parse(&["-n"]);
            let is_port = |port: &Value| {
                let number = if args.has(&["-n"]) { Some(&*port.text) } else { port.text.strip_suffix("/tcp") };
                number.is_some_and(are_own_ports)
            };
            let is_own = !args.operands.is_empty() && args.from(0).all(is_port);
            shell.does_if(args.has(&["-k", "--kill"]) && !is_own, Verb::Stop, Resource::Process);
            is_own
        }
    };
    Value::unknown(if is_own { Flow::OWN_JOB } else { Flow::NONE })
}

fn are_own_ports(list: &str) -> bool {
    list.split(',').all(|port| port.parse().is_ok_and(|port| port >= FIRST_USER_PORT && !SHARED_PORTS.contains(&port)))
}

/// Whether a pattern of command lines holds the whole path of something in the project. Its root alone is also in an editor's.
fn names_project(shell: &Interpreter, pattern: &Value) -> bool {
    let site = shell.effects.site;
    site.has_project()
        && !pattern.text.contains('|')
        && pattern
            .text
            .split(' ')
            .any(|word| below(word, &site.root).is_some_and(|inner| inner.contains(char::is_alphanumeric)))
}
