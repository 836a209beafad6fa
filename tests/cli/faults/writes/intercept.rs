//! Stopping Doberman before each system call that changes a file, with a seccomp filter. That needs no privilege.

use std::ffi::{CStr, OsStr};
use std::fs::{self, File};
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::{io, mem, thread};

use Subject::{Descriptor, Named, Opened};

/// A change that is about to be made.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub call: &'static str,
    /// For a descriptor that is no file, such as `pipe:[7]`, it is relative.
    pub path: PathBuf,
    pub is_stdout: bool,
}

pub enum Fate {
    Proceed,
    Kill,
    /// The call goes ahead, and the process is asked to end.
    Terminate,
    NoSpace,
}

/// Which argument says what a call changes.
#[derive(Clone, Copy)]
enum Subject {
    Descriptor,
    Named(usize),
    /// The flags follow the name.
    Opened(usize),
}

const CALLS: &[(libc::c_long, &str, Subject)] = &[
    (libc::SYS_write, "write", Descriptor),
    (libc::SYS_writev, "write", Descriptor),
    (libc::SYS_pwrite64, "write", Descriptor),
    (libc::SYS_fsync, "sync", Descriptor),
    (libc::SYS_fdatasync, "sync", Descriptor),
    (libc::SYS_ftruncate, "truncate", Descriptor),
    (libc::SYS_openat, "create", Opened(1)),
    (libc::SYS_mkdirat, "create", Named(1)),
    (libc::SYS_linkat, "link", Named(3)),
    (libc::SYS_renameat, "rename", Named(1)),
    (libc::SYS_renameat2, "rename", Named(1)),
    (libc::SYS_unlinkat, "remove", Named(1)),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_open, "create", Opened(0)),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_mkdir, "create", Named(0)),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_rename, "rename", Named(0)),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_unlink, "remove", Named(0)),
];

impl Step {
    pub fn takes_space(&self) -> bool {
        !matches!(self.call, "truncate" | "remove")
    }
}

pub fn is_available() -> bool {
    thread::spawn(listen).join().unwrap().is_ok()
}

/// Runs `work`, and asks `decide` about each step of any Doberman that it starts, which waits meanwhile.
pub fn run<T: Send>(work: impl FnOnce() -> T + Send, mut decide: impl FnMut(&Step) -> Fate) -> T {
    let doberman = fs::canonicalize(env!("CARGO_BIN_EXE_doberman")).unwrap();
    let (send, listeners) = mpsc::channel();
    thread::scope(|scope| {
        // The filter holds for this thread alone, and for all that it starts.
        let worker = scope.spawn(move || {
            send.send(listen().unwrap()).unwrap();
            work()
        });
        let listener = listeners.recv().unwrap();
        while !worker.is_finished() {
            let Some(call) = next_call(&listener) else { continue };
            let is_ours = fs::read_link(format!("/proc/{}/exe", call.pid)).is_ok_and(|program| program == doberman);
            let fate = is_ours.then(|| step_of(&call)).flatten().map_or(Fate::Proceed, |step| decide(&step));
            answer(&listener, &call, &fate);
        }
        worker.join().unwrap()
    })
}

fn listen() -> io::Result<OwnedFd> {
    let instruction = |code: u32, jf, k| libc::sock_filter { code: code as u16, jt: 0, jf, k };
    let mut filter = vec![instruction(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, 0, 0)];
    for &(number, ..) in CALLS {
        filter.push(instruction(libc::BPF_JMP | libc::BPF_JEQ, 1, number as u32));
        filter.push(instruction(libc::BPF_RET, 0, libc::SECCOMP_RET_USER_NOTIF));
    }
    filter.push(instruction(libc::BPF_RET, 0, libc::SECCOMP_RET_ALLOW));
    let program = libc::sock_fprog { len: filter.len() as u16, filter: filter.as_mut_ptr() };
    // SAFETY: the program outlives the call, and a result that is not negative is a new descriptor.
    unsafe {
        libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
        let flags = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER;
        match libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &program) {
            ..0 => Err(io::Error::last_os_error()),
            listener => Ok(OwnedFd::from_raw_fd(listener as i32)),
        }
    }
}

fn next_call(listener: &OwnedFd) -> Option<libc::seccomp_notif> {
    let mut waiting = libc::pollfd { fd: listener.as_raw_fd(), events: libc::POLLIN, revents: 0 };
    // SAFETY: each pointer is to a local of the type that the call takes, and zeros are a valid notification.
    unsafe {
        let mut call: libc::seccomp_notif = mem::zeroed();
        libc::poll(&mut waiting, 1, 5);
        let has_come = waiting.revents & libc::POLLIN != 0;
        (has_come && libc::ioctl(waiting.fd, libc::SECCOMP_IOCTL_NOTIF_RECV, &mut call) == 0).then_some(call)
    }
}

fn answer(listener: &OwnedFd, call: &libc::seccomp_notif, fate: &Fate) {
    let (error, flags) = match fate {
        Fate::Proceed | Fate::Terminate => (0, libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32),
        Fate::Kill | Fate::NoSpace => (-libc::ENOSPC, 0),
    };
    let mut response = libc::seccomp_notif_resp { id: call.id, val: 0, error, flags };
    // SAFETY: the process is one that the worker started, and is waiting in its call. The pointer is to a local.
    unsafe {
        match fate {
            Fate::Kill => _ = libc::kill(call.pid.cast_signed(), libc::SIGKILL),
            Fate::Terminate => _ = libc::kill(call.pid.cast_signed(), libc::SIGTERM),
            Fate::Proceed | Fate::NoSpace => {}
        }
        libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &mut response);
    }
}

/// None for a call that changes nothing.
fn step_of(call: &libc::seccomp_notif) -> Option<Step> {
    let (process, arguments) = (PathBuf::from(format!("/proc/{}", call.pid)), call.data.args);
    let &(_, name, subject) = CALLS.iter().find(|(number, ..)| *number == libc::c_long::from(call.data.nr))?;
    let path = match subject {
        Descriptor => fs::read_link(process.join(format!("fd/{}", arguments[0] as i32))).ok()?,
        Named(place) => path_at(&process, arguments[place])?,
        Opened(place) => {
            let has = |flag| arguments[place + 1] as i32 & flag == flag;
            let path = (has(libc::O_CREAT) || has(libc::O_TMPFILE)).then(|| path_at(&process, arguments[place]))??;
            Some(path).filter(|path| has(libc::O_TMPFILE) || !path.exists())?
        }
    };
    // Making a folder that is there already fails, on a full disk too, by saying so.
    let is_idle = matches!(subject, Named(_)) && name == "create" && path.exists();
    (!is_idle).then_some(Step { call: name, path, is_stdout: matches!(subject, Descriptor) && arguments[0] == 1 })
}

fn path_at(process: &Path, address: u64) -> Option<PathBuf> {
    let mut bytes = [0; libc::PATH_MAX as usize];
    File::open(process.join("mem")).ok()?.read_at(&mut bytes, address).ok()?;
    let name = OsStr::from_bytes(CStr::from_bytes_until_nul(&bytes).ok()?.to_bytes());
    Some(fs::read_link(process.join("cwd")).ok()?.join(name))
}
