//! Compiling and running a plugin, in an engine of its own: the guest's has no fuel.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::Path;
use std::sync::LazyLock;
use std::thread;

use anyhow::{Result, anyhow};
use wasmtime::component::{Component, Linker};
use wasmtime::{Config, Engine, ModuleVersionStrategy, Store, Trap};

use super::limits::{self, Usage};
use super::stand_ins;
use crate::base::error::UserError;
use crate::os;
use crate::sandbox::{Bounds, engine_config};

mod bindings {
    wasmtime::component::bindgen!({ path: "wit/plugin", world: "plugin" });
}

pub use bindings::exports::doberman::plugin::rule as wit;

/// It only loads code, which spares a hook the compiler's set-up.
static ENGINE: LazyLock<wasmtime::Result<Engine>> = LazyLock::new(|| Engine::new(config()?.enable_compiler(false)));

fn config() -> wasmtime::Result<Config> {
    let mut config = engine_config(Bounds::Checked);
    config.consume_fuel(true);
    // One policy version must give one verdict on every processor.
    config.relaxed_simd_deterministic(true);
    config.module_version(ModuleVersionStrategy::Custom(release_mark(&ModuleVersionStrategy::WasmtimeVersion)))?;
    Ok(config)
}

/// By itself wasmtime loads any code of its major version, so a patch to the compiler would not reach a plugin.
/// It tells its full version only through `Hash`.
fn release_mark(version: &ModuleVersionStrategy) -> String {
    format!("{:016x}", BuildHasherDefault::<DefaultHasher>::default().hash_one(version))
}

pub struct Runnable(bindings::PluginPre<Usage>);

/// Also returns the native code, for [`load`].
pub fn compile(component: &[u8]) -> Result<(Runnable, Vec<u8>)> {
    let unfit = |what: &str, error: wasmtime::Error| {
        UserError::new(format!("{what}: {}", error.root_cause().to_string().lines().next().unwrap_or_default()))
            .hint("a plugin is a WebAssembly component of the world `doberman:plugin/plugin@0.1.0`")
    };
    // The compiler's pool of threads panics if it cannot start.
    let has_threads = !os::is_address_space_capped() && thread::Builder::new().spawn(|| ()).is_ok();
    let engine = Engine::new(config()?.cranelift_nan_canonicalization(true).parallel_compilation(has_threads))?;
    let component = Component::new(&engine, component).map_err(|error| unfit("that is not a component", error))?;
    let runnable = link(&component).map_err(|error| unfit("that component is not a plugin", error))?;
    Ok((runnable, component.serialize()?))
}

/// # Safety
/// The file holds what [`compile`] returned, and does not change while the result is in use.
pub unsafe fn load(native_code: &Path) -> Result<Runnable> {
    let engine = ENGINE.as_ref().map_err(|error| anyhow!("{error:#}"))?;
    // SAFETY: the caller's promise. Wasmtime itself refuses code of another version or processor.
    Ok(link(&unsafe { Component::deserialize_file(engine, native_code) }?)?)
}

fn link(component: &Component) -> wasmtime::Result<Runnable> {
    let mut linker = Linker::new(component.engine());
    stand_ins::define(&mut linker, component)?;
    Ok(Runnable(bindings::PluginPre::new(linker.instantiate_pre(component)?)?))
}

impl Runnable {
    /// A fresh instance each time, so that no call can sway the next. An error holds none of the plugin's words.
    pub fn judge(&self, action: &wit::Action) -> Result<Option<wit::Objection>> {
        let mut store = Store::new(self.0.engine(), Usage::default());
        store.limiter(|usage| usage);
        store.set_fuel(limits::fuel(action.arguments.len()))?;
        store.set_hostcall_fuel(limits::LIFTED_BYTES);
        let instance = self.0.instantiate(&mut store);
        instance.and_then(|plugin| plugin.doberman_plugin_rule().call_judge(&mut store, action)).map_err(|error| {
            anyhow!(match error.downcast_ref::<Trap>() {
                Some(Trap::OutOfFuel) => "it ran out of fuel",
                _ if store.data().is_out_of_memory() => "it ran out of memory",
                _ if store.data().is_out_of_calls() => "it made too many WASI calls",
                _ => "it trapped",
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_loads_only_under_the_patch_release_that_compiled_it() -> Result<()> {
        let lock = include_str!("../../../Cargo.lock").replace('\r', "");
        let locked = lock.split("name = \"wasmtime\"\nversion = \"").nth(1).and_then(|rest| rest.split('"').next());
        let locked = locked.unwrap_or_default().to_owned();
        let loader = Engine::new(&config()?)?;
        for (release, loads) in [(format!("{locked}1"), false), (locked, true)] {
            let mark = ModuleVersionStrategy::Custom(release_mark(&ModuleVersionStrategy::Custom(release)));
            let code = Engine::new(config()?.module_version(mark)?)?.precompile_component(b"\0asm\x0d\0\x01\0")?;
            // SAFETY: wasmtime has just compiled it.
            assert_eq!(unsafe { Component::deserialize(&loader, code) }.is_ok(), loads);
        }
        Ok(())
    }
}
