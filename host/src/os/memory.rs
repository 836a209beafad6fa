//! Pages and the address space.

/// Whether the sandbox's code runs from the executable's own pages. Other systems sign
/// their code, so there wasmtime copies it, which is slower.
pub const RUNS_CODE_IN_PLACE: bool = cfg!(target_os = "linux");

/// Whether `ulimit -v` is in force.
pub fn is_address_space_capped() -> bool {
    cfg_select! {
        unix => rustix::process::getrlimit(rustix::process::Resource::As).current.is_some(),
        _ => false,
    }
}

/// Maps the heap that a short process is about to use. Faulting it in page by page costs a hook 2% more.
pub fn prepare_heap(bytes: usize) {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: the block is this function's own, and populating changes no byte. Before Linux 5.14, `madvise` refuses.
    unsafe {
        // Blocks of this size then come from the heap, and stay there when freed.
        libc::mallopt(libc::M_MMAP_THRESHOLD, 16 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 16 << 20);
        let block = libc::malloc(bytes);
        libc::madvise(region::page::floor(block).cast_mut(), bytes, libc::MADV_POPULATE_WRITE);
        libc::free(block);
    }
}
