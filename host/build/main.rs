//! Gets the guest and compiles it ahead of time.

#[path = "../src/sandbox/config.rs"]
mod config;
mod guest;

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::Result;
use guest::Guest;

const X86_64_V2: &[&str] = &["has_sse3", "has_ssse3", "has_sse41", "has_sse42", "has_popcnt"];
/// An older processor gets the build that checks its bounds.
const X86_64_V3: &[&str] = &["has_avx", "has_avx2", "has_bmi1", "has_bmi2", "has_lzcnt"];

fn main() -> Result<()> {
    let root = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    let out = PathBuf::from(env::var("OUT_DIR")?);
    // Every platform's package gets the one guest that `scripts/package` has built.
    println!("cargo::rerun-if-env-changed=DOBERMAN_PREBUILT_GUEST");
    let guest = match env::var_os("DOBERMAN_PREBUILT_GUEST") {
        Some(folder) => Guest::prebuilt(&root.join(folder))?,
        None if root.join("guest").is_dir() => Guest::from_source(&root, &out.join("guest"))?,
        None => Guest::prebuilt(&root.join("prebuilt"))?,
    };
    println!("cargo::rustc-env=DOBERMAN_ENGINE={}", guest.engine);
    if env::var("CARGO_CFG_TARGET_OS")? == "linux" {
        // Code maps in huge pages only if it lies at the same offset in the file as in memory. GNU ld does so unasked.
        println!("cargo::rustc-link-arg-bins=-Wl,-z,separate-loadable-segments");
    }
    fs::write(out.join("guest.cwasm"), precompile(&guest.component, config::Bounds::Reserved)?)?;
    fs::write(out.join("guest-checked.cwasm"), precompile(&guest.component, config::Bounds::Checked)?)?;
    fs::write(out.join("guest.wasm"), guest.component)?;
    fs::write(out.join("audit.wasm"), guest.command)?;
    fs::write(out.join("wit_files.rs"), wit_files(&root.join("wit/engine"))?)?;
    Ok(())
}

/// A Rust slice of each file's name and text.
fn wit_files(folder: &Path) -> Result<String> {
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(folder).min_depth(1).max_depth(1).sort_by_file_name() {
        let entry = entry?;
        if entry.path().extension().is_some_and(|extension| extension == "wit") {
            files.push((entry.file_name().to_string_lossy().into_owned(), fs::read_to_string(entry.path())?));
        }
    }
    Ok(format!("&{files:?}"))
}

fn precompile(component: &[u8], bounds: config::Bounds) -> Result<Vec<u8>> {
    let mut config = config::engine_config(bounds);
    // Naming the target keeps this machine's processor features out of the binary.
    config.target(&env::var("TARGET")?)?;
    // This script may run on another system than the binary will.
    config.native_unwind_info(env::var_os("CARGO_CFG_WINDOWS").is_some());
    // A build that is not optimised is made to be quick to build.
    if env::var("OPT_LEVEL")? == "0" {
        config.cranelift_opt_level(wasmtime::OptLevel::None);
        config.cranelift_regalloc_algorithm(wasmtime::RegallocAlgorithm::SinglePass);
    }
    if env::var("CARGO_CFG_TARGET_ARCH")? == "x86_64" {
        let newer = if bounds == config::Bounds::Reserved { X86_64_V3 } else { &[] };
        for feature in X86_64_V2.iter().chain(newer) {
            // SAFETY: wasmtime refuses to load the code on a processor that lacks one of these.
            unsafe { config.cranelift_flag_enable(feature) };
        }
    }
    Ok(wasmtime::Engine::new(&config)?.precompile_component(component)?)
}
