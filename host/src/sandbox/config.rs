//! The engine's settings. The build script includes this file too, because
//! precompiled code loads only under the settings that compiled it.

pub fn engine_config() -> wasmtime::Config {
    let mut config = wasmtime::Config::new();
    // A trap is reported by its cause alone, so frames and their maps would only slow start-up.
    config.wasm_backtrace_max_frames(None);
    config.generate_address_map(false);
    config.native_unwind_info(cfg!(windows));
    // Embedded code has no file of its own to map, and making one in memory costs as much as copying.
    config.memory_init_cow(false);
    config
}
