//! Reading a file whole, in bounded time and memory, whatever has been put in its place.

use std::io::{self, Read};
use std::path::Path;

use crate::os;

/// Far more than any key, anchor or policy needs. Every hook reads those.
const LARGEST_STATE_MIB: u64 = 1;

pub fn read(path: impl AsRef<Path>) -> io::Result<Vec<u8>> {
    read_up_to(path, LARGEST_STATE_MIB)
}

pub fn read_text(path: impl AsRef<Path>) -> io::Result<String> {
    String::from_utf8(read(path)?).map_err(io::Error::other)
}

pub fn read_up_to(path: impl AsRef<Path>, most_mib: u64) -> io::Result<Vec<u8>> {
    let file = os::open_without_waiting(path.as_ref())?;
    let found = file.metadata()?;
    // Reading a pipe or a device might never end.
    if !found.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    if found.len() > most_mib << 20 {
        return Err(io::Error::other(format!("it is larger than {most_mib} MiB")));
    }
    let mut bytes = Vec::with_capacity(found.len() as usize);
    file.take(found.len()).read_to_end(&mut bytes)?;
    Ok(bytes)
}
