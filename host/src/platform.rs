//! Everything that differs between operating systems.
#![cfg_attr(not(all(target_os = "linux", target_env = "gnu")), allow(unused_variables, unused_mut))]

use std::env;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::sandbox::wit::decisions::Shell;

/// Whether the sandbox's code runs from the executable's own pages, in memory that we map. Other
/// systems sign their code or commit memory apart, so there wasmtime does both, more slowly.
pub const MAPS_OWN_PAGES: bool = cfg!(target_os = "linux");

/// SQLite's way to open a file with no locks.
pub const LOCKLESS_VFS: &str = if cfg!(windows) { "win32-none" } else { "unix-none" };

/// The shell behind an agent's one command tool.
pub const SYSTEM_SHELL: Shell = if cfg!(windows) { Shell::Powershell } else { Shell::Posix };

/// The path in an environment variable, unless it is unset or empty.
pub fn path_from_env(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// On Linux the C library is not asked: linked statically, it crashes on a user id that has no account.
pub fn home_dir() -> Option<PathBuf> {
    cfg_select! {
        target_os = "linux" => {
            path_from_env("HOME").or_else(|| account_field(5).filter(|home| !home.is_empty()).map(PathBuf::from))
        }
        _ => env::home_dir(),
    }
}

/// A field of this user's line in `/etc/passwd`.
#[cfg(unix)]
fn account_field(position: usize) -> Option<String> {
    let id = rustix::process::getuid().as_raw().to_string();
    let accounts = fs::read_to_string("/etc/passwd").ok()?;
    let account = accounts.lines().find(|account| account.split(':').nth(2) == Some(&id))?;
    account.split(':').nth(position).map(str::to_owned)
}

/// The per-user folder, which holds the keys.
pub fn user_dir() -> Result<PathBuf> {
    let (variable, in_home) =
        if cfg!(windows) { ("LOCALAPPDATA", "AppData/Local") } else { ("XDG_CONFIG_HOME", ".config") };
    let base = path_from_env(variable).or_else(|| Some(home_dir()?.join(in_home)));
    Ok(base.with_context(|| format!("there is no home folder; set {variable}"))?.join("doberman"))
}

/// What is known of each agent session, whichever repository it is in.
pub fn sessions_dir() -> Result<PathBuf> {
    Ok(user_dir()?.join("sessions"))
}

/// Whether only root can change a file or folder. Windows has no such test, so there it holds.
pub fn is_roots_alone(found: &fs::Metadata) -> bool {
    #[cfg(unix)]
    return std::os::unix::fs::MetadataExt::uid(found) == 0 && std::os::unix::fs::MetadataExt::mode(found) & 0o022 == 0;
    #[cfg(not(unix))]
    return found.is_file() || found.is_dir();
}

/// The folders that are scratch space.
pub fn temp_dirs() -> Vec<PathBuf> {
    let mut folders = vec![env::temp_dir()];
    if cfg!(unix) {
        folders.extend(["/tmp", "/var/tmp"].map(PathBuf::from));
    }
    folders.dedup();
    folders
}

/// A new file in `folder`. On Linux it has no name, if the file system allows, until [`name_file`] gives it one.
pub fn temporary_file(folder: &Path, is_private: bool) -> io::Result<(File, Option<tempfile::TempPath>)> {
    let mut named = tempfile::Builder::new();
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        let mode = if is_private { 0o600 } else { 0o666 };
        #[cfg(target_os = "linux")]
        {
            use rustix::fs::OFlags;
            let unnamed = rustix::fs::open(folder, OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC, mode.into());
            if let Some(file) = unnamed.ok().map(File::from).filter(|file| path_in_proc(file).exists()) {
                give_to_owner_of(folder, &file);
                return Ok((file, None));
            }
        }
        named.permissions(fs::Permissions::from_mode(mode));
    }
    let (file, name) = named.tempfile_in(folder)?.into_parts();
    give_to_owner_of(folder, &file);
    Ok((file, Some(name)))
}

/// Links a file that has no name to a `path` that does not exist.
pub fn name_file(file: &File, path: &Path) -> io::Result<()> {
    cfg_select! {
        target_os = "linux" => {
            use rustix::fs::{AtFlags, CWD, linkat};
            Ok(linkat(CWD, path_in_proc(file), CWD, path, AtFlags::SYMLINK_FOLLOW)?)
        }
        _ => Err(io::ErrorKind::Unsupported.into()),
    }
}

#[cfg(target_os = "linux")]
fn path_in_proc(file: &File) -> PathBuf {
    format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(file)).into()
}

/// One system call, where resolving takes two for each piece of a missing path. In doubt it says no.
pub fn has_no_link(path: &str) -> bool {
    cfg_select! {
        target_os = "linux" => {
            use rustix::fs::{CWD, Mode, OFlags, ResolveFlags, openat2};
            let open = || openat2(CWD, path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty(), ResolveFlags::NO_SYMLINKS);
            path.starts_with('/') && !path.contains("/..") && matches!(open(), Ok(_) | Err(rustix::io::Errno::NOENT))
        }
        _ => false,
    }
}

/// Opens a file to read. Opening a named pipe in the usual way waits for its other end.
pub fn open_without_waiting(path: &Path) -> io::Result<File> {
    without_waiting().read(true).open(path)
}

fn without_waiting() -> fs::OpenOptions {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, rustix::fs::OFlags::NONBLOCK.bits().cast_signed());
    options
}

/// The keyboard of the controlling terminal, wherever standard input comes from.
pub fn keyboard() -> io::Result<File> {
    File::open(if cfg!(windows) { "CONIN$" } else { "/dev/tty" })
}

/// Creates a folder, and any missing parents, for the owner alone.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    if path.as_os_str().is_empty() || path.is_dir() {
        return Ok(());
    }
    let parent = path.parent().unwrap_or(Path::new(""));
    create_private_dir(parent)?;
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)?;
    #[cfg(unix)]
    if let Some((user, group)) = owner_to_give_to(parent) {
        std::os::unix::fs::lchown(path, Some(user), Some(group)).ok();
    }
    Ok(())
}

/// Opens a file to write, and creates it for its folder's owner alone if it is missing.
pub fn create_private_file(path: &Path) -> io::Result<File> {
    match private_file().create_new(true).open(path) {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => private_file().open(path),
        created => created.inspect(|file| path.parent().into_iter().for_each(|folder| give_to_owner_of(folder, file))),
    }
}

/// What root creates in a user's folder, as under `sudo`, would otherwise lock that user out.
fn give_to_owner_of(folder: &Path, file: &File) {
    #[cfg(unix)]
    if let Some((user, group)) = owner_to_give_to(folder) {
        std::os::unix::fs::fchown(file, Some(user), Some(group)).ok();
    }
}

#[cfg(unix)]
fn owner_to_give_to(folder: &Path) -> Option<(u32, u32)> {
    use std::os::unix::fs::MetadataExt;
    let folder = rustix::process::geteuid().is_root().then(|| fs::metadata(folder).ok())??;
    (folder.uid() != 0).then(|| (folder.uid(), folder.gid()))
}

/// Names a folder for as long as it exists, wherever it is moved. Its birth is included, since inodes are used again.
pub fn folder_identity(folder: &Path) -> Option<String> {
    let found = fs::metadata(folder).ok()?;
    let born = found.created().ok()?.duration_since(std::time::UNIX_EPOCH).ok().filter(|born| !born.is_zero())?;
    let inode = Some(FileState::of_found(&found)?.inode).filter(|&inode| inode != 0)?;
    Some(format!("{inode}-{}", born.as_nanos()))
}

/// Whether this process's user owns a file.
pub fn is_own(path: &Path) -> bool {
    cfg_select! {
        unix => fs::metadata(path).is_ok_and(|file| std::os::unix::fs::MetadataExt::uid(&file) == rustix::process::geteuid().as_raw()),
        _ => true,
    }
}

/// Whether `sudo` runs this, with root's own `key`, in another user's `folder`.
pub fn is_visiting_with_sudo(folder: &Path, key: &Path) -> bool {
    env::var_os("SUDO_UID").is_some() && is_own(key) && !is_own(folder)
}

/// Whether files can be made in a folder. Nothing if it is not there.
pub fn may_write(folder: &Path) -> Option<bool> {
    let found = fs::metadata(folder).ok()?;
    Some(cfg_select! {
        // Root passes the system's check whatever the mode says.
        unix => !found.permissions().readonly() && rustix::fs::access(folder, rustix::fs::Access::WRITE_OK).is_ok(),
        _ => true,
    })
}

/// Whether a folder may also be reached through another kernel or cache, which then shares neither its locks nor its
/// mapped pages with this one. Nothing if it is not there.
pub fn is_remote(folder: &Path) -> Option<bool> {
    cfg_select! {
        target_os = "linux" => {
            const REMOTE: [u32; 15] = [
                0x6573_5546, // FUSE, and virtiofs
                0x0102_1997, // 9p
                0x6a65_6a63, // Docker Desktop's shares
                0x786f_4256, // VirtualBox
                0xbacb_acbc, // VMware
                0x7c7c_6673, // Parallels
                0x0000_6969, // NFS
                0x0000_517b, // SMB
                0xfe53_4d42, // SMB 2
                0xff53_4d42, // CIFS
                0x00c3_6400, // Ceph
                0x5346_414f, // OpenAFS
                0x6b41_4653, // AFS
                0x0bd0_0bd0, // Lustre
                0x4750_4653, // GPFS
            ];
            Some(REMOTE.contains(&(rustix::fs::statfs(folder).ok()?.f_type as u32)))
        }
        target_os = "macos" => Some(rustix::fs::statfs(folder).ok()?.f_flags & libc::MNT_LOCAL as u32 == 0),
        _ => folder.exists().then(|| folder.as_os_str().as_encoded_bytes().starts_with(br"\\")),
    }
}

/// Options under which a file that is created belongs to the owner alone, and a named pipe is not waited for.
pub fn private_file() -> fs::OpenOptions {
    let mut options = without_waiting();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true);
    options
}

/// Whether group or others have any access.
pub fn is_shared(metadata: &fs::Metadata) -> bool {
    cfg_select! {
        unix => std::os::unix::fs::MetadataExt::mode(metadata) & 0o077 != 0,
        _ => false,
    }
}

/// Takes all access from group and others. It never adds any, so read-only stays read-only.
pub fn unshare(path: &Path, metadata: &fs::Metadata) -> io::Result<()> {
    #[cfg(unix)]
    if is_shared(metadata) {
        use std::os::unix::fs::{MetadataExt, PermissionsExt};
        fs::set_permissions(path, fs::Permissions::from_mode(metadata.mode() & 0o700))?;
    }
    Ok(())
}

/// Enough to tell that a file is untouched. On Unix, no program can set its time of change.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct FileState {
    /// 0 where there are none.
    pub inode: u64,
    bytes: u64,
    /// Unix seconds and nanoseconds.
    changed: (i64, i64),
}

impl FileState {
    /// Whether an equal state shows that nobody has written the file, even on purpose.
    pub const IS_PROOF: bool = cfg!(unix);

    pub fn of(path: &Path) -> Option<Self> {
        Self::of_found(&fs::metadata(path).ok()?)
    }

    pub fn of_found(file: &fs::Metadata) -> Option<Self> {
        cfg_select! {
            unix => {
                use std::os::unix::fs::MetadataExt;
                Some(Self { inode: file.ino(), bytes: file.len(), changed: (file.ctime(), file.ctime_nsec()) })
            }
            _ => {
                let since = file.modified().ok()?.duration_since(std::time::UNIX_EPOCH).ok()?;
                Some(Self { inode: 0, bytes: file.len(), changed: (since.as_secs() as i64, since.subsec_nanos().into()) })
            }
        }
    }

    /// In Unix seconds.
    pub fn changed_at(&self) -> f64 {
        self.changed.0 as f64 + self.changed.1 as f64 / 1e9
    }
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

/// Whether `ulimit -v` is in force.
pub fn is_address_space_capped() -> bool {
    cfg_select! {
        unix => rustix::process::getrlimit(rustix::process::Resource::As).current.is_some(),
        _ => false,
    }
}

/// Waits for the other holders of an advisory lock on a folder, and holds it until dropped.
/// Windows cannot lock a folder.
pub fn lock_dir(path: &Path) -> io::Result<Option<File>> {
    if cfg!(windows) {
        return Ok(None);
    }
    let folder = File::open(path)?;
    folder.lock()?;
    Ok(Some(folder))
}

/// Like [`lock_dir`], for a folder of the user's that may not exist yet.
pub fn lock_private_dir(path: &Path) -> Result<Option<File>> {
    create_private_dir(path).and_then(|()| lock_dir(path)).with_context(|| format!("could not open {}", path.display()))
}

/// Whether someone holds [`lock_dir`].
pub fn is_dir_locked(path: &Path) -> bool {
    File::open(path).is_ok_and(|folder| matches!(folder.try_lock_shared(), Err(fs::TryLockError::WouldBlock)))
}

/// Makes a folder's new entries survive a power cut. Windows needs no such step.
pub fn sync_dir(path: &Path) -> io::Result<()> {
    if cfg!(windows) { Ok(()) } else { File::open(path)?.sync_all() }
}

/// Who runs this process. A name from the environment can be made up, so it comes with the user id.
pub fn user_name() -> String {
    let claimed = env::var(if cfg!(windows) { "USERNAME" } else { "USER" }).unwrap_or_else(|_| "unknown".to_owned());
    cfg_select! {
        unix => account_field(0).unwrap_or_else(|| format!("{claimed} (uid {})", rustix::process::getuid().as_raw())),
        _ => claimed,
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

/// Maps writable pages in one call. Page faults are most of a hook's time, and one by one they
/// cost several times as much.
pub fn prefault(start: *mut u8, bytes: usize) {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: populating changes no byte, and `madvise` refuses what it cannot do, as before Linux 5.14.
    unsafe {
        libc::madvise(region::page::floor(start).cast_mut().cast(), bytes, libc::MADV_POPULATE_WRITE);
    }
}

/// Maps the heap that a short process is about to use.
pub fn prepare_heap(bytes: usize) {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: the block is this function's own.
    unsafe {
        // Blocks of this size then come from the heap, and stay there when freed.
        libc::mallopt(libc::M_MMAP_THRESHOLD, 16 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 16 << 20);
        let block = libc::malloc(bytes);
        prefault(block.cast(), bytes);
        libc::free(block);
    }
}
