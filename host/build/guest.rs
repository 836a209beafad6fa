//! The guest's builds: made from source in a checkout, and carried along in a package.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};

const WASM_TARGET: &str = "wasm32-unknown-unknown";
/// Everything that decides what the guest does, relative to the workspace.
const GUEST_SOURCES: [&str; 4] = ["guest/src", "guest/command/src", "guest/component/src", "wit"];

pub struct Guest {
    /// `rs-VERSION+DIGEST`
    pub engine: String,
    pub component: Vec<u8>,
    /// The auditor's WASI command.
    pub command: Vec<u8>,
}

impl Guest {
    pub fn from_source(workspace: &Path, target_dir: &Path) -> Result<Self> {
        for input in GUEST_SOURCES.iter().chain(&["guest/Cargo.toml", "Cargo.toml", "Cargo.lock"]) {
            println!("cargo::rerun-if-changed={input}");
        }
        let modules = build_modules(workspace, target_dir)?;
        let module = fs::read(modules.join("doberman_component.wasm"))?;
        Ok(Self {
            engine: format!("rs-{}+{}", env::var("CARGO_PKG_VERSION")?, source_digest(workspace)?),
            component: wit_component::ComponentEncoder::default().module(&module)?.validate(true).encode()?,
            command: fs::read(modules.join("doberman_command.wasm"))?,
        })
    }

    /// Reads what `doberman audit guest` wrote.
    pub fn prebuilt(folder: &Path) -> Result<Self> {
        println!("cargo::rerun-if-changed={}", folder.display());
        ensure!(folder.is_dir(), "this package lacks the built guest: make it with `scripts/package`");
        Ok(Self {
            engine: fs::read_to_string(folder.join("ENGINE"))?.trim().to_owned(),
            component: fs::read(folder.join("doberman-guest.wasm"))?,
            command: fs::read(folder.join("doberman-audit.wasm"))?,
        })
    }
}

/// Returns the folder that holds the core modules.
fn build_modules(workspace: &Path, target_dir: &Path) -> Result<PathBuf> {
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
        || {
            format!(
                "Rust's wasm target is missing: run `rustup target add {WASM_TARGET}`, or `scripts/setup` in a checkout"
            )
        },
    )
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
