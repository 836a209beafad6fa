//! The guest, embedded both as a component and as native code compiled from it.

use std::ptr::NonNull;
use std::sync::Arc;

use anyhow::Result;
use region::Protection;
use wasmtime::component::Component;
use wasmtime::{CustomCodeMemory, Engine};

use super::{Bounds, engine_config};
use crate::os;

/// The very component that [`load`] runs.
pub static COMPONENT: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/guest.wasm"));

/// Aligned to the largest page of the target, so that it can run where it lies: copying
/// it would cost more than a whole hook.
#[cfg_attr(all(target_os = "linux", not(target_arch = "x86_64")), repr(C, align(65536)))]
#[cfg_attr(not(all(target_os = "linux", not(target_arch = "x86_64"))), repr(C, align(4096)))]
struct Pages<Bytes: ?Sized>(Bytes);

static RESERVED: &Pages<[u8]> = &Pages(*include_bytes!(concat!(env!("OUT_DIR"), "/guest.cwasm")));
static CHECKED: &Pages<[u8]> = &Pages(*include_bytes!(concat!(env!("OUT_DIR"), "/guest-checked.cwasm")));

/// Call this once per process: the code's pages change protection.
pub fn load() -> Result<Component> {
    let (bounds, code) =
        if os::is_address_space_capped() { (Bounds::Checked, CHECKED) } else { (Bounds::Reserved, RESERVED) };
    let mut config = engine_config(bounds);
    config.enable_compiler(false);
    if !os::RUNS_CODE_IN_PLACE {
        // SAFETY: the build script compiled these bytes with this version of wasmtime.
        return Ok(unsafe { Component::deserialize(&Engine::new(&config)?, &code.0) }?);
    }
    config.with_custom_code_memory(Some(Arc::new(InPlace)));
    // SAFETY: as above. The bytes are part of the executable, so they last as long as the process and never change.
    Ok(unsafe { Component::deserialize_raw(&Engine::new(&config)?, NonNull::from(&code.0)) }?)
}

struct InPlace;

impl CustomCodeMemory for InPlace {
    fn required_alignment(&self) -> usize {
        region::page::size()
    }

    fn publish_executable(&self, start: *const u8, length: usize) -> wasmtime::Result<()> {
        // SAFETY: wasmtime passes whole pages of the embedded code, which stay readable.
        Ok(unsafe { region::protect(start, length, Protection::READ_EXECUTE) }?)
    }

    fn unpublish_executable(&self, _: *const u8, _: usize) -> wasmtime::Result<()> {
        // The pages were never writable, and nothing reuses them.
        Ok(())
    }
}
