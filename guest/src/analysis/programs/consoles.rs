//! Programs that take their commands from the terminal. Shells and containers are followed where they start.

use super::{Args, Run};
use crate::model::files::name;

struct Console {
    names: &'static [&'static str],
    /// The options that take a value.
    valued: &'static [&'static str],
    /// With one of these, it does that and ends.
    batch: &'static [&'static str],
    /// Any more operands are a script or a statement.
    most_operands: usize,
}

const ANY: usize = usize::MAX;

const CONSOLES: &[Console] = &[
    Console {
        names: &["python", "pypy", "py", "ipython", "bpython", "ptpython", "micropython"],
        valued: &["-c", "-m", "-W", "-X"],
        batch: &["-c", "-m", "-0", "--list"],
        most_operands: 0,
    },
    Console {
        names: &["node", "nodejs", "deno", "tsx", "ts-node"],
        valued: &["-e", "-p", "-r", "--eval", "--print", "--require", "--import"],
        batch: &["-e", "-p", "-c", "-v", "--eval", "--print", "--check", "--test", "--run", "--v8-options"],
        most_operands: 0,
    },
    Console {
        names: &["ruby", "irb", "pry", "perl", "lua", "luajit"],
        valued: &["-e", "-E", "-r", "-I", "-M", "-l"],
        batch: &["-e", "-E", "-v", "-c"],
        most_operands: 0,
    },
    Console {
        names: &["php"],
        valued: &["-r", "-d", "-c", "-S", "-f"],
        batch: &["-r", "-S", "-f", "-v", "-m", "-i", "-l", "--ini", "--info", "--modules"],
        most_operands: 0,
    },
    Console {
        names: &[
            "r", "julia", "tclsh", "guile", "racket", "scala", "kotlin", "groovysh", "jshell", "clj", "sbcl", "ocaml",
            "utop",
        ],
        valued: &["-e", "-f"],
        batch: &["-e", "-f", "-v", "-version", "--file"],
        most_operands: 0,
    },
    Console { names: &["pwsh", "powershell", "cmd"], valued: &[], batch: &["-v"], most_operands: 0 },
    Console {
        names: &["ghci", "iex", "erl", "pdb", "ipdb", "asyncio", "ed", "ex", "ftp", "sftp", "lftp"],
        valued: &[],
        batch: &["-e", "-b", "-noshell"],
        most_operands: ANY,
    },
    Console {
        names: &["gdb", "lldb"],
        valued: &["-batch"],
        batch: &["-b", "-batch", "--batch", "--batch-silent"],
        most_operands: ANY,
    },
    Console {
        names: &["psql", "pgcli"],
        valued: &["-c", "-f", "-h", "-p", "-U", "-d", "-v"],
        batch: &["-c", "-f", "-l", "--command", "--file", "--list"],
        most_operands: ANY,
    },
    Console {
        names: &["mysql", "mariadb", "mycli"],
        valued: &["-e", "-h", "-P", "-u", "-D", "-S"],
        batch: &["-e", "--execute"],
        most_operands: ANY,
    },
    Console {
        names: &["sqlite", "litecli", "duckdb"],
        valued: &["-c", "-s", "-cmd", "-init", "-separator"],
        batch: &["-c", "-s", "-version", "-help"],
        most_operands: 1,
    },
    Console {
        names: &["redis-cli", "valkey-cli"],
        valued: &["-h", "-p", "-a", "-n", "-u", "-s", "--user", "--pass"],
        batch: &["-v", "--scan", "--stat", "--bigkeys", "--memkeys", "--latency", "--rdb", "--eval"],
        most_operands: 0,
    },
    Console {
        names: &["mongo", "mongosh"],
        valued: &["-u", "-p", "-f", "--host", "--port", "--username", "--password", "--authenticationDatabase"],
        batch: &["-f", "--eval", "--file"],
        most_operands: 1,
    },
    Console {
        names: &["cqlsh", "sqlcmd", "clickhouse-client", "usql"],
        valued: &["-h"],
        batch: &["-e", "-f", "-c", "-i", "-q", "-Q", "--execute", "--file", "--query", "--command"],
        most_operands: ANY,
    },
    Console {
        names: &["tmux", "screen", "zellij"],
        valued: &["-S", "-L", "-f"],
        batch: &["-d", "-l", "-v", "-X"],
        most_operands: 0,
    },
];

/// A program or script, and the last word with which it opens a console.
#[rustfmt::skip]
const VERBS: &[(&[&str], &[&str])] = &[
    (&["rails"], &["console", "c", "dbconsole", "db"]),
    (&["manage.py", "django-admin", "flask"], &["shell", "shell_plus", "dbshell"]),
    (&["artisan"], &["tinker"]),
    (&["poetry", "pipenv", "hatch", "pixi", "devbox", "adb"], &["shell"]),
    (&["nix"], &["develop", "repl"]),
    (&["deno", "bun", "lein", "cabal", "stack", "swift"], &["repl", "ghci"]),
    (&["vagrant", "minikube"], &["ssh"]),
    (&["tmux"], &["new", "new-session", "attach", "attach-session", "a"]),
];

pub fn opens_console(run: &Run) -> bool {
    if let Some(console) = CONSOLES.iter().find(|console| run.is(console.names))
        && console.opens(run)
    {
        return true;
    }
    let args = run.parse(&["-e", "-s", "-t", "--settings"]);
    let mut words = args.operands.iter().rev().map(|word| name(&word.text)).chain([run.name]);
    let (verb, program) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
    VERBS.iter().any(|(programs, verbs)| programs.contains(&program) && verbs.contains(&verb))
        && (program == run.name || run.is(&["python", "php", "ruby"]))
        && !args.has(&["-c", "-d", "-h", "--command", "--execute", "--help"])
}

impl Console {
    fn opens(&self, run: &Run) -> bool {
        let args = run.parse(self.valued);
        let only_tells =
            args.has(&["-V", "-?", "--version", "--help"]) || (args.has(&["-h"]) && !self.valued.contains(&"-h"));
        // These go on to a prompt after their script.
        let own = run.args.split(|arg| matches!(arg.text.as_str(), "-m" | "-c" | "-e")).next().unwrap_or_default();
        let stays = (run.is(&["python", "pypy", "py", "ipython", "node", "lua"])
            && Args::leading(own, self.valued).0.has(&["-i"]))
            || (run.name == "php" && run.has_arg(&["-a"]));
        let has_work = args.has(self.batch) || run.has_arg(self.batch) || args.operands.len() > self.most_operands;
        let reads_input = self.most_operands == 0 && args.word(0) == "-" && !args.has(self.batch);
        !only_tells && (stays || reads_input || !has_work)
    }
}
