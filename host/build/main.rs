//! Builds the guest from source, wraps it as a component and compiles that ahead of time.

#[path = "../src/sandbox/config.rs"]
mod config;
mod link;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};

const WASM_TARGET: &str = "wasm32-unknown-unknown";
/// Everything that decides what the guest does, relative to the workspace.
const GUEST_SOURCES: [&str; 4] = ["guest/src", "guest/command/src", "guest/component/src", "wit"];

fn main() -> Result<()> {
    let host = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    let workspace = host.parent().context("the host has no parent folder")?;
    let out = PathBuf::from(env::var("OUT_DIR")?);
    for input in GUEST_SOURCES.iter().chain(&["guest/Cargo.toml", "Cargo.toml", "Cargo.lock"]) {
        println!("cargo::rerun-if-changed={}", workspace.join(input).display());
    }
    println!("cargo::rustc-env=DOBERMAN_GUEST_DIGEST={}", source_digest(workspace)?);

    let modules = build_guest(workspace, &out.join("guest"))?;
    let module = fs::read(modules.join("doberman_component.wasm"))?;
    let component = wit_component::ComponentEncoder::default().module(&module)?.validate(true).encode()?;
    fs::write(out.join("guest.cwasm"), precompile(&component, config::Bounds::Reserved)?)?;
    fs::write(out.join("guest-checked.cwasm"), precompile(&component, config::Bounds::Checked)?)?;
    fs::write(out.join("guest.wasm"), component)?;
    fs::copy(modules.join("doberman_command.wasm"), out.join("audit.wasm"))?;
    fs::write(out.join("wit_files.rs"), wit_files(&workspace.join("wit/engine"))?)?;
    link::statically(&out)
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

/// Returns the folder that holds the core modules.
fn build_guest(workspace: &Path, target_dir: &Path) -> Result<PathBuf> {
    let cargo_home = env::var_os("CARGO_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cargo")));
    // Paths in panic messages would make the guest's hash depend on where it was built.
    let flags = [
        "-Ctarget-feature=+simd128".to_owned(),
        format!("--remap-path-prefix={}=doberman", workspace.display()),
        format!("--remap-path-prefix={}=cargo", cargo_home.context("no cargo home")?.display()),
    ];
    let status = Command::new(env::var("CARGO")?)
        .current_dir(workspace)
        .args(["build", "--locked", "--profile=guest", "--target", WASM_TARGET])
        .args(["--package=doberman-component", "--package=doberman-command"])
        // The outer cargo holds the lock on its own folders.
        .env("CARGO_TARGET_DIR", target_dir)
        .env("CARGO_BUILD_BUILD_DIR", target_dir)
        .env("RUSTC", guest_rustc(workspace)?)
        .env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"))
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .status()?;
    ensure!(status.success(), "the guest did not build");
    Ok(target_dir.join(WASM_TARGET).join("guest"))
}

/// The host's compiler if it has the wasm target, or else the one from `scripts/setup`.
fn guest_rustc(workspace: &Path) -> Result<PathBuf> {
    let has_target = |rustc: &PathBuf| {
        let printed = Command::new(rustc).args(["--print=target-libdir", "--target", WASM_TARGET]).output();
        printed.is_ok_and(|output| Path::new(String::from_utf8_lossy(&output.stdout).trim()).is_dir())
    };
    [env::var("RUSTC")?.into(), workspace.join(".toolchain/bin/rustc")].into_iter().find(has_target).with_context(
        || format!("Rust's {WASM_TARGET} target is missing: run `rustup target add {WASM_TARGET}`, or `scripts/setup`"),
    )
}

fn precompile(component: &[u8], bounds: config::Bounds) -> Result<Vec<u8>> {
    let mut config = config::engine_config(bounds);
    // Naming the target keeps this machine's processor features out of the binary.
    config.target(&env::var("TARGET")?)?;
    if env::var("CARGO_CFG_TARGET_ARCH")? == "x86_64" {
        for feature in ["has_sse3", "has_ssse3", "has_sse41", "has_sse42", "has_popcnt"] {
            // SAFETY: wasmtime refuses to load the code on a processor that lacks one of these (x86-64-v2).
            unsafe { config.cranelift_flag_enable(feature) };
        }
    }
    Ok(wasmtime::Engine::new(&config)?.precompile_component(component)?)
}

/// Eight hex digits that change with the guest's source, whichever compiler builds it.
fn source_digest(workspace: &Path) -> Result<String> {
    let mut digest = Sha256::new();
    for folder in GUEST_SOURCES {
        for entry in walkdir::WalkDir::new(workspace.join(folder)).sort_by_file_name() {
            let path = entry?.into_path();
            if path.extension().is_some_and(|extension| extension == "rs" || extension == "wit") {
                // A checkout on Windows has other separators and line ends.
                digest.update(path.strip_prefix(workspace)?.to_string_lossy().replace('\\', "/"));
                digest.update(Sha256::digest(fs::read_to_string(&path)?.replace("\r\n", "\n")));
            }
        }
    }
    Ok(hex::encode(&digest.finalize()[..4]))
}
