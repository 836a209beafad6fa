//! The engine's settings. The build script includes this file too, because
//! precompiled code loads only under the settings that compiled it.

/// How compiled code is kept inside its memory.
#[derive(Clone, Copy, PartialEq)]
pub enum Bounds {
    /// Each memory reserves all 4 GiB that its code can address. That costs no time.
    Reserved,
    /// The code checks each access, so it also runs under a cap on address space.
    Checked,
}

pub fn engine_config(bounds: Bounds) -> wasmtime::Config {
    let mut config = wasmtime::Config::new();
    // A trap is reported by its cause alone, so frames and their maps would only slow start-up.
    config.wasm_backtrace_max_frames(None);
    config.generate_address_map(false);
    config.native_unwind_info(cfg!(windows));
    // Embedded code has no file of its own to map, and making one in memory costs as much as copying.
    config.memory_init_cow(false);
    if bounds == Bounds::Checked {
        // A memory that outgrows its room is moved.
        config.memory_reservation(0).memory_reservation_for_growth(32 << 20).memory_guard_size(64 << 10);
    }
    config
}
