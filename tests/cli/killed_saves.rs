//! A save that is killed before each of its writes in turn.

use std::io::Write;
use std::os::unix::process::CommandExt;

use crate::policy_support::YES;
use crate::support::TestRepo;

const WRITES: [libc::c_long; 5] =
    [libc::SYS_write, libc::SYS_pwrite64, libc::SYS_fsync, libc::SYS_fdatasync, libc::SYS_ftruncate];

/// Traces a command, and kills it as it enters a system call that writes, after `allowed` of
/// them. A sync stands on both sides of each rename. Returns false if it ended first.
fn killed_after(repo: &TestRepo, line: &str, mut allowed: usize) -> bool {
    let mut command = repo.command(&line.split(' ').collect::<Vec<_>>());
    // SAFETY: the closure makes one system call, and allocates nothing.
    unsafe {
        command.pre_exec(|| match libc::ptrace(libc::PTRACE_TRACEME, 0, 0, 0) {
            0 => Ok(()),
            _ => Err(std::io::Error::last_os_error()),
        })
    };
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(YES.as_bytes()).unwrap();
    let (id, mut status) = (child.id().cast_signed(), 0);
    // SAFETY: `id` is our own traced child, and each pointer is to a local of the size that the call takes.
    let is_write = unsafe {
        libc::waitpid(id, &mut status, 0);
        libc::ptrace(libc::PTRACE_SETOPTIONS, id, 0, libc::PTRACE_O_TRACESYSGOOD | libc::PTRACE_O_EXITKILL);
        loop {
            libc::ptrace(libc::PTRACE_SYSCALL, id, 0, 0);
            libc::waitpid(id, &mut status, 0);
            let mut call: libc::ptrace_syscall_info = std::mem::zeroed();
            assert!(libc::ptrace(libc::PTRACE_GET_SYSCALL_INFO, id, size_of_val(&call), &mut call) > 0);
            let number = (call.op == libc::PTRACE_SYSCALL_INFO_ENTRY).then_some(call.u.entry.nr as libc::c_long);
            let is_write = number.is_some_and(|number| WRITES.contains(&number));
            if (is_write && allowed == 0) || number == Some(libc::SYS_exit_group) {
                break is_write;
            }
            allowed -= usize::from(is_write);
        }
    };
    child.kill().unwrap();
    child.wait().unwrap();
    is_write
}

/// The mode is always one of `modes`, and the command can be run again.
fn assert_survives_every_kill(repo: &TestRepo, line: &str, modes: [&str; 2]) {
    let (before, mut kills) = (repo.files(), 0);
    while killed_after(repo, line, kills) {
        let verdict = repo.verdict();
        assert_ne!(verdict["status"], "mismatch", "after {kills} writes: {verdict}");
        let mode = repo.says("mode");
        assert!(modes.contains(&mode.as_str()), "{mode} after {kills} writes");
        if mode != modes[0] {
            assert!(
                repo.says("policy-history --last 1").contains(&format!("-> {mode}  [approved")),
                "after {kills} writes"
            );
        }
        repo.answering(line, YES).ok();
        repo.assert_verifies();
        repo.restore(&before);
        kills += 1;
    }
    assert!(kills > 30, "only {kills} writes were seen");
}

#[test]
fn a_first_save_survives() {
    assert_survives_every_kill(&TestRepo::without_key(), "mode strict", ["balanced (default)", "strict"]);
}

#[test]
fn a_weakening_that_adopts_the_python_releases_rows_survives() {
    assert_survives_every_kill(&TestRepo::from_python(), "mode light", ["balanced", "light"]);
}

#[test]
fn a_weakening_of_sealed_state_survives_and_so_does_a_reseal() {
    let repo = TestRepo::with_password();
    repo.cli("mode strict").ok();
    assert_survives_every_kill(&repo, "mode light", ["strict", "light"]);
    assert_survives_every_kill(&repo, "audit reseal", ["light", "light"]);
}
