//! The guest, embedded both as a component and as native code compiled from it.

use std::ptr::NonNull;
use std::sync::Arc;

use anyhow::Result;
use region::Protection;
use wasmtime::component::Component;
use wasmtime::{CustomCodeMemory, Engine};

use super::memory::InHugePages;
use super::{Bounds, engine_config};
use crate::os;

/// The very component that [`load`] runs.
pub static COMPONENT: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/guest.wasm"));

/// Aligned to the largest page of the target, so that it can run where it lies: copying
/// it would cost more than a whole hook.
#[cfg_attr(all(target_os = "linux", not(target_arch = "x86_64")), repr(C, align(65536)))]
#[cfg_attr(not(all(target_os = "linux", not(target_arch = "x86_64"))), repr(C, align(4096)))]
struct Pages<Bytes>(Bytes);

const RESERVED: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/guest.cwasm"));
const CHECKED: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/guest-checked.cwasm"));

/// The end of an executable's code fills no huge page, so the build that seldom runs comes last.
#[repr(C)]
struct Compiled {
    reserved: Pages<[u8; RESERVED.len()]>,
    checked: Pages<[u8; CHECKED.len()]>,
}

/// It follows the executable's own code, since a change of protection would split huge pages.
#[cfg_attr(target_os = "linux", unsafe(link_section = ".guest"))]
static COMPILED: Compiled =
    Compiled { reserved: Pages(*RESERVED.first_chunk().unwrap()), checked: Pages(*CHECKED.first_chunk().unwrap()) };

/// A linker takes a section for code only if it holds a function.
#[cfg(target_os = "linux")]
#[used]
static MAKES_IT_CODE: extern "C" fn() = {
    #[unsafe(link_section = ".guest")]
    extern "C" fn nothing() {}
    nothing
};

pub fn load() -> Result<Component> {
    let is_limited = os::is_address_space_capped() || is_old_processor();
    let (bounds, code): (_, &[u8]) =
        if is_limited { (Bounds::Checked, &COMPILED.checked.0) } else { (Bounds::Reserved, &COMPILED.reserved.0) };
    let mut config = engine_config(bounds);
    config.enable_compiler(false);
    if !os::RUNS_CODE_IN_PLACE {
        // SAFETY: the build script compiled these bytes with this version of wasmtime.
        return Ok(unsafe { Component::deserialize(&Engine::new(&config)?, code) }?);
    }
    if bounds == Bounds::Reserved {
        config.with_host_memory(Arc::new(InHugePages));
    }
    config.with_custom_code_memory(Some(Arc::new(InPlace)));
    // SAFETY: as above. The bytes are part of the executable, so they last as long as the process and never change.
    Ok(unsafe { Component::deserialize_raw(&Engine::new(&config)?, NonNull::from(code)) }?)
}

/// Whether it lacks an instruction that the build script lets the reserved build use.
fn is_old_processor() -> bool {
    cfg_select! {
        target_arch = "x86_64" => {
            use std::arch::is_x86_feature_detected as has;
            !(has!("avx") && has!("avx2") && has!("bmi1") && has!("bmi2") && has!("lzcnt"))
        }
        _ => false,
    }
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
