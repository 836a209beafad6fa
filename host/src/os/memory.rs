//! Pages and the address space.

/// Whether the sandbox's code runs from the executable's own pages, in memory that we map. Other
/// systems sign their code or commit memory apart, so there wasmtime does both, more slowly.
pub const MAPS_OWN_PAGES: bool = cfg!(target_os = "linux");

/// Whether `ulimit -v` is in force.
pub fn is_address_space_capped() -> bool {
    cfg_select! {
        unix => rustix::process::getrlimit(rustix::process::Resource::As).current.is_some(),
        _ => false,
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
