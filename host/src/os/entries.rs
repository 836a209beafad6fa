//! Modes, symlinks and swaps: what it takes to copy a folder's entries and to put them back.

use std::fs::{self, File, Metadata};
use std::io;
use std::path::{Path, PathBuf};

/// Unix permission bits. Windows has only the one that makes a file read-only.
///
/// The bits that run another user's file as that user are left out, since a copy of it would be ours.
pub fn mode_of(found: &Metadata) -> u32 {
    cfg_select! {
        unix => {
            use std::os::unix::fs::MetadataExt;
            let is_anothers = || found.is_file() && found.uid() != rustix::process::geteuid().as_raw();
            found.mode() & if found.mode() & 0o6000 != 0 && is_anothers() { 0o1777 } else { 0o7777 }
        }
        _ => if found.permissions().readonly() { 0o555 } else { 0o755 },
    }
}

pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    cfg_select! {
        unix => fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(mode)),
        _ => {
            let mut permissions = fs::metadata(path)?.permissions();
            permissions.set_readonly(mode & 0o200 == 0);
            fs::set_permissions(path, permissions)
        }
    }
}

/// Opens a regular file to read, and gives its length. It follows no symlink and waits for no pipe.
pub fn open_regular(path: &Path) -> io::Result<(File, u64)> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, libc::O_NOFOLLOW | libc::O_NONBLOCK);
    let file = options.read(true).open(path)?;
    let found = file.metadata()?;
    if found.is_file() { Ok((file, found.len())) } else { Err(io::Error::other("it is not a regular file")) }
}

/// Sends a file on its way to the disk, where Linux would first let it lie for half a minute. It does not wait.
pub fn start_writing_out(file: &File) {
    #[cfg(target_os = "linux")]
    // SAFETY: the descriptor is open, and no memory is passed.
    unsafe {
        libc::sync_file_range(std::os::fd::AsRawFd::as_raw_fd(file), 0, 0, libc::SYNC_FILE_RANGE_WRITE);
    }
}

pub fn create_symlink(path: &Path, target: &Path) -> io::Result<()> {
    cfg_select! {
        windows => match path.with_file_name(target).is_dir() {
            true => std::os::windows::fs::symlink_dir(target, path),
            false => std::os::windows::fs::symlink_file(target, path),
        },
        _ => std::os::unix::fs::symlink(target, path),
    }
}

/// Renames `from` to a name that nothing has.
pub fn rename_to_new(from: &Path, to: &Path) -> io::Result<()> {
    #[cfg(any(target_os = "linux", target_os = "macos"))]
    if let Some(renamed) = rename_with(from, to, rustix::fs::RenameFlags::NOREPLACE) {
        return renamed;
    }
    if to.symlink_metadata().is_ok() { Err(io::ErrorKind::AlreadyExists.into()) } else { fs::rename(from, to) }
}

/// Gives each of two entries the other's name, in one step if the file system allows.
pub fn exchange(one: &Path, other: &Path) -> io::Result<()> {
    #[cfg(any(target_os = "linux", target_os = "macos"))]
    if let Some(exchanged) = rename_with(one, other, rustix::fs::RenameFlags::EXCHANGE) {
        return exchanged;
    }
    let aside = one.with_added_extension("aside");
    fs::rename(other, &aside)?;
    fs::rename(one, other).inspect_err(|_| drop(fs::rename(&aside, other)))?;
    fs::rename(aside, one)
}

/// Nothing where the file system lacks the flag.
#[cfg(any(target_os = "linux", target_os = "macos"))]
fn rename_with(from: &Path, to: &Path, flags: rustix::fs::RenameFlags) -> Option<io::Result<()>> {
    use rustix::fs::{CWD, renameat_with};
    use rustix::io::Errno;
    match renameat_with(CWD, from, CWD, to, flags) {
        Err(Errno::INVAL | Errno::NOSYS | Errno::NOTSUP) => None,
        renamed => Some(renamed.map_err(Into::into)),
    }
}

/// Removes an entry and all below it, read-only folders included. One that is not there is no error.
pub fn remove_all(path: &Path) -> io::Result<()> {
    match path.symlink_metadata() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        Ok(found) if found.is_dir() => {
            set_mode(path, 0o700).ok();
            fs::read_dir(path)?.try_for_each(|entry| remove_all(&entry?.path()))?;
            fs::remove_dir(path)
        }
        _ => fs::remove_file(path),
    }
}

/// Gives a file the owner, group and mode of another, or else lets everyone read it.
pub fn set_access(file: &File, like: Option<&Metadata>) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
        let owners = |found: &Metadata| (found.uid(), found.gid());
        let own = owners(&file.metadata()?);
        if let Some((user, group)) = like.map(owners).filter(|others| *others != own) {
            fchown(file, Some(user), Some(group))?;
        }
        file.set_permissions(PermissionsExt::from_mode(like.map_or(0o644, MetadataExt::mode)))?;
    }
    Ok(())
}

/// Whether every user can run a program, and only root can change it or a folder above it.
pub fn is_fit_for_all_users(program: &Path) -> bool {
    let is_fit = |found: Metadata| super::is_roots_alone(&found) && mode_of(&found) & 0o001 != 0;
    let is_fit_all_the_way = |path: &Path| path.ancestors().all(|path| path.metadata().is_ok_and(is_fit));
    is_fit_all_the_way(program) && dunce::canonicalize(program).is_ok_and(|real| is_fit_all_the_way(&real))
}

/// A path as text that [`from_text`] turns back. A byte that is not UTF-8 becomes a NUL, which no path has, and
/// two hex digits. Windows has no such form, and there the separators become the guest's `/`.
pub fn as_text(path: &Path) -> Option<String> {
    let mut text = String::new();
    for chunk in path.as_os_str().as_encoded_bytes().utf8_chunks() {
        text += chunk.valid();
        text.extend(chunk.invalid().iter().map(|byte| format!("\0{byte:02x}")));
    }
    if cfg!(unix) { Some(text) } else { (!text.contains('\0')).then(|| text.replace('\\', "/")) }
}

pub fn from_text(text: &str) -> PathBuf {
    cfg_select! {
        unix => {
            let mut parts = text.split('\0');
            let mut bytes = Vec::from(parts.next().unwrap_or_default());
            for (digits, rest) in parts.filter_map(|part| part.split_at_checked(2)) {
                bytes.extend(u8::from_str_radix(digits, 16).into_iter().chain(rest.bytes()));
            }
            <std::ffi::OsString as std::os::unix::ffi::OsStringExt>::from_vec(bytes).into()
        }
        _ => text.into(),
    }
}
