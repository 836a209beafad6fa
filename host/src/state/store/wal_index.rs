//! The index of the write-ahead log, which the first process to open a store resets.
//!
//! SQLite cuts the file to three bytes, and then lengthens it again page by page. A hook is nearly always that first
//! process, and writing zeros over the same pages gives it the same file in a fraction of the time.

use std::ffi::c_int;
use std::{mem, ptr};

use rusqlite::ffi;

/// SQLite cuts no other file to this length.
const RESET_LENGTH: i64 = 3;
/// That of an index with one region, which serves a log of 4,062 pages.
const USUAL_LENGTH: usize = 32 << 10;

/// It holds for the whole process. Call it before any database is opened.
pub fn reset_in_place() {
    // SAFETY: the default VFS is static, and SQLite casts the function back to the type of `ftruncate`.
    unsafe {
        let vfs = ffi::sqlite3_vfs_find(ptr::null());
        if let Some(replace) = vfs.as_ref().and_then(|vfs| vfs.xSetSystemCall) {
            let truncate = mem::transmute::<extern "C" fn(c_int, i64) -> c_int, unsafe extern "C" fn()>(truncate);
            replace(vfs, c"ftruncate".as_ptr(), Some(truncate));
        }
    }
}

extern "C" fn truncate(file: c_int, length: i64) -> c_int {
    // SAFETY: SQLite keeps the file open during the call.
    let borrowed = unsafe { std::os::fd::BorrowedFd::borrow_raw(file) };
    let is_cleared = length == RESET_LENGTH
        && rustix::fs::fstat(borrowed).is_ok_and(|found| usize::try_from(found.st_size) == Ok(USUAL_LENGTH))
        && rustix::io::pwrite(borrowed, &vec![0; USUAL_LENGTH], 0) == Ok(USUAL_LENGTH);
    // SAFETY: this is the call that SQLite meant to make.
    if is_cleared { 0 } else { unsafe { libc::ftruncate64(file, length) } }
}
