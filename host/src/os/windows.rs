//! What Windows does in place of signals, folder locks and quotes.

use std::alloc::{GlobalAlloc, Layout, System};
use std::ffi::OsString;
use std::io::{self, Write};
use std::os::windows::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::thread;
use std::time::Duration;

use windows_sys::Win32::Storage::FileSystem::GetShortPathNameW;
use windows_sys::Win32::System::Diagnostics::Debug::{EXCEPTION_POINTERS, SetUnhandledExceptionFilter};
use windows_sys::Win32::System::Threading::{GetCurrentProcess, TerminateProcess};

static LAST_WORDS: OnceLock<&str> = OnceLock::new();

pub(super) fn refuse_on_crash(words: &'static str, seconds: u32) {
    extern "system" fn on_crash(_: *const EXCEPTION_POINTERS) -> i32 {
        refuse();
        0
    }
    LAST_WORDS.get_or_init(|| words);
    // SAFETY: the filter is a static function, and reads no argument.
    unsafe { SetUnhandledExceptionFilter(Some(on_crash)) };
    thread::spawn(move || {
        thread::sleep(Duration::from_secs(seconds.into()));
        refuse();
    });
}

/// It returns only in a process that is no hook.
fn refuse() {
    if let Some(words) = LAST_WORDS.get() {
        io::stderr().write_all(words.as_bytes()).ok();
        // SAFETY: this ends our own process.
        unsafe { TerminateProcess(GetCurrentProcess(), 2) };
    }
}

/// The system's allocator. Rust aborts when that fails, in a way that no exception filter sees.
pub struct RefusingAllocator;

fn or_refuse(block: *mut u8) -> *mut u8 {
    if block.is_null() {
        refuse();
    }
    block
}

// SAFETY: each call is passed on to the system's allocator as it is.
#[expect(unsafe_op_in_unsafe_fn, reason = "each body is the one call that its caller has vouched for")]
unsafe impl GlobalAlloc for RefusingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        or_refuse(System.alloc(layout))
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        or_refuse(System.alloc_zeroed(layout))
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, bytes: usize) -> *mut u8 {
        or_refuse(System.realloc(block, layout, bytes))
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        System.dealloc(block, layout);
    }
}

/// Windows cannot lock a folder, so a file in the user's own stands for it.
pub(super) fn lock_file(folder: &Path) -> io::Result<std::fs::File> {
    let locks = super::user_dir().map_err(io::Error::other)?.join("locks");
    super::create_private_dir(&locks)?;
    super::create_private_file(&locks.join(super::path_id(&dunce::canonicalize(folder)?)))
}

/// The 8.3 form of a path, which has no spaces. A volume may keep none, and then it is the path itself.
pub(super) fn short_path(path: &Path) -> PathBuf {
    let long: Vec<u16> = path.as_os_str().encode_wide().chain([0]).collect();
    let mut short = vec![0; 32_768];
    // SAFETY: `long` ends with a zero, and `short` has the room that is given.
    let length = unsafe { GetShortPathNameW(long.as_ptr(), short.as_mut_ptr(), short.len() as u32) };
    short.get(..length as usize).filter(|_| length > 0).map_or_else(|| path.into(), |it| OsString::from_wide(it).into())
}
