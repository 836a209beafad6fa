//! How the binary is linked. Loading shared libraries and relocating would be a quarter of a hook's time.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use anyhow::Result;

/// Links statically and at a fixed address, on x86-64 Linux with glibc's archive installed.
///
/// Cargo can set `crt-static` only for a whole build, which procedural macros do not allow. So each
/// shared library that rustc names is shadowed by a linker script that names its archive instead.
pub fn statically(out: &Path) -> Result<()> {
    let is_native_linux =
        ["TARGET", "HOST"].iter().all(|name| env::var(name).is_ok_and(|triple| triple == "x86_64-unknown-linux-gnu"));
    let has_archive = |name: &str| {
        let printed = Command::new("cc").arg(format!("-print-file-name={name}")).output();
        printed.is_ok_and(|output| output.stdout.starts_with(b"/"))
    };
    if !(is_native_linux && has_archive("libc.a") && has_archive("libgcc_eh.a")) {
        return Ok(());
    }
    let scripts = out.join("static");
    fs::create_dir_all(&scripts)?;
    for library in ["c", "m", "dl", "rt", "util", "pthread", "gcc_s"] {
        let archive = if library == "gcc_s" { "gcc_eh" } else { library };
        fs::write(
            scripts.join(format!("lib{library}.so")),
            format!("GROUP(-l:lib{archive}.a -l:libc.a -l:libgcc_eh.a -l:libgcc.a)"),
        )?;
    }
    for argument in ["-static", "-no-pie", &format!("-L{}", scripts.display())] {
        println!("cargo::rustc-link-arg-bins={argument}");
    }
    hook_functions_together(out)
}

/// A hook runs a tenth of the code, and would otherwise fault in pages of nearly all of it.
/// `scripts/order-functions` writes the list. One that is out of date only helps less.
fn hook_functions_together(out: &Path) -> Result<()> {
    // Not every linker reads such a script.
    let flags = env::var("CARGO_ENCODED_RUSTFLAGS")?;
    if flags.contains("link") || ["RUSTC_LINKER", "MOLD_PATH"].iter().any(|name| env::var_os(name).is_some()) {
        return Ok(());
    }
    let sections: String = include_str!("hook-functions.txt").lines().map(|name| format!(".text.{name}*\n")).collect();
    let script = out.join("order.ld");
    fs::write(&script, format!("SECTIONS {{ .text.hook : {{ *({sections}) }} }} INSERT BEFORE .text;"))?;
    println!("cargo::rustc-link-arg-bins=-T{}", script.display());
    Ok(())
}
