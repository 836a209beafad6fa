//! A stdio MCP proxy: one thread reads the client, one the server, one writes the ends of calls, and
//! the main one keeps time.

mod batches;
mod calls;
mod elicitation;
pub mod lines;
mod message;
mod refusals;
mod rounds;
mod router;

use std::ffi::OsString;
use std::io::{self, BufReader, Read, Write};
use std::panic::{self, AssertUnwindSafe};
use std::process::{Child, ChildStdin, Command, ExitCode, Stdio};
use std::sync::mpsc::{self, Sender, SyncSender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use lines::{Line, Lines};
use router::Router;

use crate::base::text::Plain;
use crate::os;
use crate::state::Repository;

const TICK: Duration = Duration::from_secs(1);
/// How long the end of a call may wait for others to be written with.
const BATCH: Duration = Duration::from_millis(20);
/// How long a server has to end after its input has, and then after it is told to.
const PATIENCE: [Duration; 2] = [Duration::from_secs(5), Duration::from_secs(2)];

/// Lines to send, each with its end.
#[derive(Default)]
struct Outbox {
    to_client: Vec<u8>,
    to_server: Vec<u8>,
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Client,
    Server,
}

/// Starts `command` as an MCP server, and guards it until the client or the server ends.
pub fn serve(repository: Repository, command: &[OsString], time_to_answer: Option<Duration>) -> Result<ExitCode> {
    let (program, arguments) = command.split_first().context("no server was named")?;
    let mut server = Command::new(os::program_path(program));
    server.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped());
    os::end_with_this_process(&mut server);
    let mut child = server.spawn().with_context(|| format!("could not start {}", program.display()))?;
    let (input, output) = child.stdin.take().zip(child.stdout.take()).context("the server has no pipes")?;

    let router = Arc::new(Mutex::new(Router::new(repository, command, time_to_answer)?));
    let (ended, endings) = mpsc::channel();
    let recorder = recorder(Arc::clone(&router))?;
    relay(Side::Client, io::stdin(), Some(input), &router, &recorder, &ended)?;
    relay(Side::Server, output, None, &router, &recorder, &ended)?;
    let first = loop {
        match endings.recv_timeout(TICK) {
            Ok(side) => break side,
            // A process that the server started may still hold its output open.
            Err(_) if child.try_wait()?.is_some() => {
                endings.recv_timeout(TICK).ok();
                break Side::Server;
            }
            Err(_) => tell_client(&router, Router::on_tick),
        }
    };
    if first == Side::Server {
        tell_client(&router, Router::close);
    }
    stop(&mut child, if first == Side::Client { PATIENCE } else { [TICK, TICK] })?;
    if first == Side::Client {
        // Its last replies may still be on their way.
        endings.recv_timeout(TICK).ok();
        tell_client(&router, Router::close);
        return Ok(ExitCode::SUCCESS);
    }
    warn(&format!("the server ended ({})", child.wait()?));
    Ok(ExitCode::FAILURE)
}

/// Pipes are written with the router unlocked, and the server's only by the client's thread. So a
/// server that writes without reading is still heard.
fn relay(
    side: Side,
    source: impl Read + Send + 'static,
    mut server: Option<ChildStdin>,
    router: &Arc<Mutex<Router>>,
    recorder: &SyncSender<()>,
    ended: &Sender<Side>,
) -> Result<()> {
    let (router, recorder, ended) = (Arc::clone(router), recorder.clone(), ended.clone());
    let route = if side == Side::Client { Router::on_client_line } else { Router::on_server_line };
    spawn(move || {
        let mut lines = Lines::new(BufReader::with_capacity(64 << 10, source));
        let mut deliver = |line: Line| -> Result<(), Side> {
            let mut outbox = Outbox::default();
            lock(&router).handle(&mut outbox, |router, outbox| route(router, line, outbox));
            // If it is full, the recorder has been woken already.
            recorder.try_send(()).ok();
            write_to_client(&outbox).map_err(|_| Side::Client)?;
            server.iter_mut().try_for_each(|server| server.write_all(&outbox.to_server)).map_err(|_| Side::Server)
        };
        // A panic must end the proxy, not leave it deaf.
        let relayed = panic::catch_unwind(AssertUnwindSafe(|| lines.try_for_each(&mut deliver)));
        ended.send(relayed.unwrap_or(Err(Side::Server)).err().unwrap_or(side)).ok();
    })
}

/// Returns what wakes it.
fn recorder(router: Arc<Mutex<Router>>) -> Result<SyncSender<()>> {
    let (wake, wakings) = mpsc::sync_channel(1);
    spawn(move || {
        for () in wakings {
            thread::sleep(BATCH);
            lock(&router).clear_backlog();
        }
    })?;
    Ok(wake)
}

fn spawn(work: impl FnOnce() + Send + 'static) -> Result<()> {
    thread::Builder::new().spawn(work).map(drop).context("could not start a thread")
}

fn tell_client(router: &Mutex<Router>, say: fn(&mut Router, &mut Outbox)) {
    let mut outbox = Outbox::default();
    lock(router).handle(&mut outbox, say);
    // A client that has gone needs no answer.
    write_to_client(&outbox).ok();
}

fn write_to_client(outbox: &Outbox) -> io::Result<()> {
    if outbox.to_client.is_empty() { Ok(()) } else { io::stdout().write_all(&outbox.to_client) }
}

fn lock(router: &Mutex<Router>) -> MutexGuard<'_, Router> {
    router.lock().unwrap_or_else(PoisonError::into_inner)
}

fn stop(child: &mut Child, [before_telling, before_killing]: [Duration; 2]) -> io::Result<()> {
    if !ends_within(child, before_telling)? {
        os::ask_to_end(child);
        if !ends_within(child, before_killing)? {
            child.kill()?;
        }
    }
    child.wait().map(drop)
}

fn ends_within(child: &mut Child, time: Duration) -> io::Result<bool> {
    let start = Instant::now();
    while child.try_wait()?.is_none() {
        if start.elapsed() > time {
            return Ok(false);
        }
        thread::sleep(Duration::from_millis(5));
    }
    Ok(true)
}

/// Standard output belongs to the protocol.
fn warn(message: &str) {
    writeln!(io::stderr(), "doberman: {}", Plain(message)).ok();
}
