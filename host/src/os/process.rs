//! This process, its terminal, its signals and its children.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::path::PathBuf;
use std::process::{Child, Command};

/// The keyboard of the controlling terminal, wherever standard input comes from.
pub fn keyboard() -> io::Result<File> {
    File::open(if cfg!(windows) { "CONIN$" } else { "/dev/tty" })
}

/// Names the process that started this one. On Linux its start time is included, since ids are used again.
pub fn parent_process() -> Option<String> {
    cfg_select! {
        unix => {
            let id = std::os::unix::process::parent_id();
            let status = fs::read_to_string(format!("/proc/{id}/stat")).unwrap_or_default();
            let started = status.rsplit(')').next().and_then(|fields| fields.split_whitespace().nth(19));
            Some(format!("{id}-{}", started.unwrap_or("0")))
        }
        _ => None,
    }
}

/// Windows starts a bare name only if it is an `.exe`, and npm installs `.cmd` files.
pub fn program_path(name: &OsStr) -> PathBuf {
    cfg!(windows).then(|| which::which(name).ok()).flatten().unwrap_or_else(|| name.into())
}

/// On Linux, a child is told to end even if this process is killed. Spawn it from the main thread.
pub fn end_with_this_process(command: &mut Command) {
    #[cfg(target_os = "linux")]
    // SAFETY: this is one system call, and allocates nothing.
    unsafe {
        use rustix::process::{Signal, set_parent_process_death_signal};
        std::os::unix::process::CommandExt::pre_exec(command, || {
            Ok(set_parent_process_death_signal(Some(Signal::TERM))?)
        });
    }
}

/// Sends SIGTERM, where there is such a thing, to a child that has not been waited for.
pub fn ask_to_end(child: &Child) {
    #[cfg(unix)]
    rustix::process::kill_process(rustix::process::Pid::from_child(child), rustix::process::Signal::TERM).ok();
}

/// From here on, a crash of this process, or its running for `seconds`, prints `words` to stderr and
/// exits with code 2. Running out of memory or stack is such a crash.
///
/// Call it before any sandbox starts, whose handlers pass on the signals that are not its traps.
pub fn refuse_on_crash(words: &'static str, seconds: u32) {
    #[cfg(unix)]
    {
        static WORDS: std::sync::OnceLock<&str> = std::sync::OnceLock::new();
        extern "C" fn refuse(_: libc::c_int) {
            let words = WORDS.get().copied().unwrap_or_default();
            // SAFETY: a signal handler may make both calls, and the text is static.
            unsafe {
                libc::write(libc::STDERR_FILENO, words.as_ptr().cast(), words.len());
                libc::_exit(2);
            }
        }
        WORDS.get_or_init(|| words);
        for signal in [libc::SIGABRT, libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGXCPU, libc::SIGALRM] {
            handle(signal, refuse);
        }
        // SAFETY: it only sets a timer.
        unsafe { libc::alarm(seconds) };
    }
    #[cfg(windows)]
    super::windows::refuse_on_crash(words, seconds);
}

/// Makes a write past a cap on file size fail as on a full disk, where it would end the process.
pub fn survive_file_size_cap() {
    #[cfg(unix)]
    {
        // Children would inherit an ignored signal, but not a handler.
        extern "C" fn go_on(_: libc::c_int) {}
        handle(libc::SIGXFSZ, go_on);
    }
}

#[cfg(unix)]
fn handle(signal: libc::c_int, handler: extern "C" fn(libc::c_int)) {
    // SAFETY: zeros are a valid action with an empty mask, and both handlers are safe in a signal.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = handler as usize;
        // The usual stack may be what ran out.
        action.sa_flags = libc::SA_ONSTACK | libc::SA_RESTART;
        libc::sigaction(signal, &action, std::ptr::null_mut());
    }
}

/// Whether a person can be asked, wherever standard input comes from.
pub fn has_controlling_terminal() -> bool {
    cfg_select! {
        unix => keyboard().is_ok(),
        _ => io::IsTerminal::is_terminal(&io::stdin()),
    }
}

/// Standard input as a file, unbuffered, so that a redirected file can be sized and read again.
pub fn stdin_file() -> io::Result<File> {
    cfg_select! {
        windows => Ok(std::os::windows::io::AsHandle::as_handle(&io::stdin()).try_clone_to_owned()?.into()),
        _ => Ok(std::os::fd::AsFd::as_fd(&io::stdin()).try_clone_to_owned()?.into()),
    }
}
