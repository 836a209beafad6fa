//! Guards an agent's tool loop. A script stands in for the model, and the tools only read and write files.
//!
//! mkdir /tmp/demo && cargo run --release --example tool_loop -- /tmp/demo examples/traces.jsonl

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::{env, process};

use anyhow::{Context, Result, bail};
use doberman::{Answer, Asking, Call, Guard, Next, Repository, Request};
use serde_json::{Value, json};

fn main() -> Result<()> {
    let mut paths = env::args_os().skip(1).map(PathBuf::from);
    let repository = Repository::open(Some(&paths.next().context("usage: tool_loop FOLDER [TRACES]")?))?;
    if let Some(traces) = paths.next() {
        println!("seeded {} actions", repository.seed(File::open(traces)?)?.rows());
    }
    println!("policy {}", repository.policy_version()?);

    let script = [
        ("fs_write", json!({ "path": "notes/plan.md", "content": "1. Add a build.\n" })),
        ("fs_read", json!({ "path": "notes/plan.md" })),
        ("fs_write", json!({ "path": ".github/workflows/ci.yml", "content": "on: push\n" })),
        ("fs_read", json!({ "path": ".env" })),
    ];
    let (mut guard, session) = (Guard::resident(repository)?, format!("tool-loop-{}", process::id()));
    for (number, (tool, arguments)) in script.into_iter().enumerate() {
        let call = Call::new(tool, serde_json::from_value(arguments)?, guard.repository().worktree());
        let id = number.to_string();
        let output = guarded(&mut guard, Request { asking: Asking::Caller, ..Request::new(&call, &session, &id) })?;
        println!("{tool} {} -> {output}", call.arguments["path"]);
    }
    Ok(())
}

/// Returns what the model gets to read.
fn guarded(guard: &mut Guard, request: Request) -> Result<Value> {
    let ruling = guard.decide(request)?;
    let may_run = match ruling.next {
        Next::Run => true,
        Next::Ask => guard.answer(request, &ruling, ask(&ruling.reason())?)?,
        Next::Refuse { .. } => false,
    };
    if !may_run {
        return Ok(json!({ "refused": ruling.reason() }));
    }
    let result = run(request.call);
    let failed = result.is_err();
    let output = result.unwrap_or_else(|error| json!({ "error": error.to_string() }));
    Ok(guard.observe(request, &output, failed)?.redacted.unwrap_or(output))
}

fn ask(question: &str) -> Result<Answer> {
    write!(io::stderr(), "{question}\nAllow it once? [y/N] ")?;
    let line = io::stdin().lines().next().transpose()?.unwrap_or_default();
    Ok(if line.trim() == "y" { Answer::Yes } else { Answer::No })
}

fn run(call: &Call) -> Result<Value> {
    let text = |name: &str| call.arguments.get(name).and_then(Value::as_str).context("an argument is missing");
    let path = call.cwd.join(text("path")?);
    match call.tool.as_str() {
        "fs_read" => Ok(fs::read_to_string(path)?.into()),
        "fs_write" => {
            fs::create_dir_all(path.parent().context("it has no folder")?)?;
            fs::write(path, text("content")?)?;
            Ok("written".into())
        }
        _ => bail!("there is no such tool"),
    }
}
