//! Wraps a core module that was built with wit-bindgen as a component, as `wasm-tools component new` does.

use std::{env, fs};

use anyhow::{Context, Result};

fn main() -> Result<()> {
    let (module, component) =
        env::args_os().nth(1).zip(env::args_os().nth(2)).context("usage: wrap_component IN OUT")?;
    let mut encoder = wit_component::ComponentEncoder::default().module(&fs::read(module)?)?.validate(true);
    Ok(fs::write(component, encoder.encode()?)?)
}
