//! The guest's builds: made from source in a checkout, and carried along in a package.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use sha2::{Digest, Sha256};

const WASM_TARGET: &str = "wasm32-unknown-unknown";
/// With the locked dependencies, everything that decides what the guest does. Relative to the workspace.
const GUEST_SOURCES: [&str; 7] =
    ["guest/Cargo.toml", "guest/build", "guest/data", "guest/src", "guest/command", "guest/component", "wit"];
/// Editors leave other files beside these.
const SOURCE_EXTENSIONS: [&str; 4] = ["rs", "toml", "wit", "yaml"];
const GUEST_PACKAGES: [&str; 2] = ["doberman-component", "doberman-command"];

pub struct Guest {
    /// `rs-VERSION+DIGEST`
    pub engine: String,
    pub component: Vec<u8>,
    /// The auditor's WASI command.
    pub command: Vec<u8>,
}

impl Guest {
    pub fn from_source(workspace: &Path, target_dir: &Path) -> Result<Self> {
        for input in GUEST_SOURCES.iter().chain(&["Cargo.toml", "Cargo.lock"]) {
            println!("cargo::rerun-if-changed={input}");
        }
        let engine = format!("rs-{}+{}", env::var("CARGO_PKG_VERSION")?, source_digest(workspace)?);
        let modules = build_modules(workspace, target_dir, &engine)?;
        let module = fs::read(modules.join("doberman_component.wasm"))?;
        Ok(Self {
            engine,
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
fn build_modules(workspace: &Path, target_dir: &Path, engine: &str) -> Result<PathBuf> {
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
        .args(GUEST_PACKAGES.map(|package| format!("--package={package}")))
        // The outer cargo holds the lock on its own folders.
        .env("CARGO_TARGET_DIR", target_dir)
        .env("CARGO_BUILD_BUILD_DIR", target_dir)
        // The command has no host to tell it which verdicts are its own.
        .env("DOBERMAN_ENGINE", engine)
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

/// Eight hex digits that change with the guest's source, data and dependencies, whichever compiler builds it.
fn source_digest(workspace: &Path) -> Result<String> {
    let mut digest = Sha256::new();
    for source in GUEST_SOURCES {
        for entry in walkdir::WalkDir::new(workspace.join(source)).sort_by_file_name() {
            let path = entry?.into_path();
            if path.extension().is_some_and(|extension| SOURCE_EXTENSIONS.iter().any(|it| extension == *it)) {
                // A checkout on Windows has other separators and line ends.
                digest.update(path.strip_prefix(workspace)?.to_string_lossy().replace('\\', "/"));
                digest.update(Sha256::digest(fs::read_to_string(&path)?.replace("\r\n", "\n")));
            }
        }
    }
    let lock: Lock = basic_toml::from_str(&fs::read_to_string(workspace.join("Cargo.lock"))?)?;
    for Package { name, version, checksum, .. } in lock.needed_by(&GUEST_PACKAGES) {
        digest.update(format!("{name} {version} {checksum}\n"));
    }
    Ok(hex::encode(&digest.finalize()[..4]))
}

#[derive(Deserialize)]
struct Lock {
    package: Vec<Package>,
}

#[derive(Deserialize, PartialEq, Eq, PartialOrd, Ord)]
struct Package {
    name: String,
    version: String,
    #[serde(default)]
    checksum: String,
    /// Each is a name, and then a version if the lock holds several.
    #[serde(default)]
    dependencies: Vec<String>,
}

impl Lock {
    /// For any platform, so that the answer is the same on every machine.
    fn needed_by(&self, roots: &[&str]) -> BTreeSet<&Package> {
        let (mut needed, mut waiting) = (BTreeSet::new(), roots.to_vec());
        while let Some(dependency) = waiting.pop() {
            let is_meant = |package: &&Package| {
                dependency.split(' ').zip([&package.name, &package.version]).all(|(given, own)| given == own)
            };
            for package in self.package.iter().filter(is_meant) {
                if needed.insert(package) {
                    waiting.extend(package.dependencies.iter().map(String::as_str));
                }
            }
        }
        needed
    }
}
