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

/// Linux maps and clears one of these in the time that some fifty small pages take.
pub const HUGE_PAGE: usize = 2 << 20;

/// Where the system has none to give, the range gets small pages as usual.
pub fn prefer_huge_pages(start: *mut u8, bytes: usize) {
    #[cfg(target_os = "linux")]
    // SAFETY: the advice changes no byte and no protection.
    unsafe {
        libc::madvise(start.cast(), bytes, libc::MADV_HUGEPAGE);
    }
}

/// The executable's code and constants, and their length.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn executable() -> (*mut u8, usize) {
    unsafe extern "C" {
        // The linker defines both.
        static mut __executable_start: u8;
        static mut etext: u8;
    }
    let (start, end) = (&raw mut __executable_start, &raw mut etext);
    (start, end.addr() - start.addr())
}

/// Has the system move its cached copy of the executable into huge pages, so that later hooks need not map it piece by
/// piece. That can take 0.2 s once, and next to nothing after. A system that cannot leaves it as it is.
pub fn gather_executable() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: the advice changes no byte and no protection.
    unsafe {
        let (start, bytes) = executable();
        libc::madvise(start.cast(), bytes, libc::MADV_COLLAPSE);
    }
}

/// Has what is not yet cached of the executable read from disk in huge pages.
/// Then moves the end of the heap into a huge page, which holds all that a short process allocates.
pub fn prepare_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: both blocks are this function's own.
    unsafe {
        let (start, bytes) = executable();
        prefer_huge_pages(start, bytes);

        // Blocks of this size then come from the heap, and stay there when freed.
        libc::mallopt(libc::M_MMAP_THRESHOLD, 16 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 16 << 20);
        let block = libc::malloc(2 * HUGE_PAGE).cast::<u8>();
        let gap = block.align_offset(HUGE_PAGE);
        prefer_huge_pages(block.wrapping_add(gap), HUGE_PAGE);
        libc::free(block.cast());
        // Nothing touches the gap, so it takes no memory.
        std::hint::black_box(libc::malloc(gap));
    }
}
