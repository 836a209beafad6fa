//! Files and folders: their owners, modes, locks and identities.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::{env, io};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

/// SQLite's way to open a file with no locks.
pub const LOCKLESS_VFS: &str = if cfg!(windows) { "win32-none" } else { "unix-none" };

/// Whether only root can change a file or folder. Windows has no such test, so there it holds.
pub fn is_roots_alone(found: &fs::Metadata) -> bool {
    #[cfg(unix)]
    return std::os::unix::fs::MetadataExt::uid(found) == 0 && std::os::unix::fs::MetadataExt::mode(found) & 0o022 == 0;
    #[cfg(not(unix))]
    return found.is_file() || found.is_dir();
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

/// Whether `path` exists, if it surely leads through no link. That is one system call, where resolving takes two for
/// each piece of a missing path.
pub fn exists_unlinked(path: &str) -> Option<bool> {
    cfg_select! {
        target_os = "linux" => {
            use rustix::fs::{CWD, Mode, OFlags, ResolveFlags, openat2};
            let open = || openat2(CWD, path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty(), ResolveFlags::NO_SYMLINKS);
            match (path.starts_with('/') && !path.contains("/..")).then(open)? {
                Ok(_) => Some(true),
                Err(error) => (error == rustix::io::Errno::NOENT).then_some(false),
            }
        }
        _ => None,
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

/// When a file's content or record last changed, which no program can set back. Windows keeps no such time.
pub fn changed(metadata: &fs::Metadata) -> Option<std::time::SystemTime> {
    cfg_select! {
        unix => {
            use std::os::unix::fs::MetadataExt;
            let age = std::time::Duration::new(metadata.ctime().try_into().ok()?, metadata.ctime_nsec().try_into().ok()?);
            std::time::UNIX_EPOCH.checked_add(age)
        }
        _ => None,
    }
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

/// Waits for the other holders of an advisory lock on a folder, and holds it until dropped.
pub fn lock_dir(path: &Path) -> io::Result<File> {
    let folder = lock_file(path)?;
    folder.lock()?;
    Ok(folder)
}

fn lock_file(folder: &Path) -> io::Result<File> {
    cfg_select! {
        windows => super::windows::lock_file(folder),
        _ => File::open(folder),
    }
}

/// Like [`lock_dir`], for a folder of the user's that may not exist yet.
pub fn lock_private_dir(path: &Path) -> Result<File> {
    create_private_dir(path).and_then(|()| lock_dir(path)).with_context(|| format!("could not open {}", path.display()))
}

/// Whether someone holds [`lock_dir`].
pub fn is_dir_locked(path: &Path) -> bool {
    lock_file(path).is_ok_and(|folder| matches!(folder.try_lock_shared(), Err(fs::TryLockError::WouldBlock)))
}

/// Makes a folder's new entries survive a power cut. Windows needs no such step.
pub fn sync_dir(path: &Path) -> io::Result<()> {
    if cfg!(windows) { Ok(()) } else { File::open(path)?.sync_all() }
}
