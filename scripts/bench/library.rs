//! Times the library's API in a repository. It prints a name and a median in seconds on each line.
//!
//! time_library FOLDER TRACES

use std::env;
use std::fs::File;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result};
use doberman::{Call, Guard, Repository, Request};
use serde_json::json;

const CALLS: usize = 500;

fn time<T>(name: &str, rounds: usize, mut work: impl FnMut(usize) -> Result<T>) -> Result<()> {
    let mut samples = Vec::new();
    for round in 0..rounds {
        let start = Instant::now();
        work(round)?;
        samples.push(start.elapsed());
    }
    samples.sort();
    println!("{name} {}", samples[rounds / 2].as_secs_f64());
    Ok(())
}

fn main() -> Result<()> {
    let mut paths = env::args_os().skip(1).map(PathBuf::from);
    let (folder, traces) = paths.next().zip(paths.next()).context("usage: time_library FOLDER TRACES")?;
    let repository = Repository::open(Some(&folder))?;
    time("Repository::policy_version", 21, |_| repository.policy_version())?;
    time("Repository::seed", 5, |_| repository.seed(File::open(&traces)?))?;
    time("Guard::resident", 21, |_| Guard::resident(repository.clone()))?;

    let mut calls = Vec::new();
    for number in 0..CALLS {
        let arguments = json!({ "path": format!("src/part{}/file{number}.ts", number % 7) });
        calls.push((Call::new("fs_read", serde_json::from_value(arguments)?, &folder), format!("call-{number}")));
    }
    let request = |number: usize| Request::new(&calls[number].0, "bench", &calls[number].1);
    let mut guard = Guard::resident(repository)?;
    time("Guard::decide", CALLS, |number| guard.decide(request(number)))?;
    time("Guard::observe", CALLS, |number| guard.observe(request(number), &json!("ok"), false))
}
