//! `doberman-audit.wasm`. It declares its three imports itself, so that it builds for the
//! same target as the component and can reach nothing but the standard streams.
#![cfg(target_family = "wasm")]

use std::io;

use doberman_guest::audit::command;
use doberman_guest::engine::audited;

const STDIN: u32 = 0;
const STDOUT: u32 = 1;
const TRY_AGAIN: u16 = 6;

#[repr(C)]
struct Buffer {
    start: *const u8,
    length: usize,
}

#[link(wasm_import_module = "wasi_snapshot_preview1")]
unsafe extern "C" {
    fn fd_read(stream: u32, buffers: &Buffer, count: usize, read: &mut usize) -> u16;
    fn fd_write(stream: u32, buffers: &Buffer, count: usize, written: &mut usize) -> u16;
    safe fn proc_exit(code: u32) -> !;
}

struct Streams;

impl io::Read for Streams {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let buffer = Buffer { start: bytes.as_mut_ptr(), length: bytes.len() };
        // SAFETY: the one buffer is `bytes`, which may be written for the whole call.
        transfer(|read| unsafe { fd_read(STDIN, &buffer, 1, read) })
    }
}

impl io::Write for Streams {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let buffer = Buffer { start: bytes.as_ptr(), length: bytes.len() };
        // SAFETY: the one buffer is `bytes`, which the call only reads.
        transfer(|written| unsafe { fd_write(STDOUT, &buffer, 1, written) })
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Node can hand over a pipe that does not block.
fn transfer(call: impl Fn(&mut usize) -> u16) -> io::Result<usize> {
    let mut length = 0;
    loop {
        match call(&mut length) {
            0 => return Ok(length),
            TRY_AGAIN => {}
            number => return Err(io::Error::other(format!("WASI error {number}"))),
        }
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn _start() {
    if !command::run(audited::engine(env!("DOBERMAN_ENGINE").to_owned()), Streams, Streams).unwrap_or(false) {
        proc_exit(1);
    }
}
