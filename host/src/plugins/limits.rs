//! What one judgement by a plugin may use. Nothing here depends on the clock.

use wasmtime::ResourceLimiter;

/// About one unit to an instruction: a tenth of a second or so, and more for a larger call.
const FUEL: u64 = 200_000_000;
const FUEL_PER_BYTE: u64 = 500;
/// Over all its memories and tables.
const MEMORY_BYTES: usize = 128 << 20;
/// A stand-in costs the host far more than the fuel that a call to it burns.
const HOST_CALLS: u32 = 1000;
/// What the host will allocate for one value from the plugin.
pub const LIFTED_BYTES: usize = 1 << 20;

pub fn fuel(argument_bytes: usize) -> u64 {
    FUEL + FUEL_PER_BYTE * argument_bytes as u64
}

#[derive(Default)]
pub struct Usage {
    bytes: usize,
    host_calls: u32,
}

impl Usage {
    pub fn is_out_of_memory(&self) -> bool {
        self.bytes > MEMORY_BYTES
    }

    pub fn is_out_of_calls(&self) -> bool {
        self.host_calls > HOST_CALLS
    }

    pub fn count_host_call(&mut self) -> wasmtime::Result<()> {
        self.host_calls += 1;
        wasmtime::ensure!(!self.is_out_of_calls(), "too many calls to the host");
        Ok(())
    }

    /// It traps rather than refuses, so that a plugin cannot shrug the failure off and object to nothing.
    fn grow(&mut self, bytes: usize) -> wasmtime::Result<bool> {
        self.bytes = self.bytes.saturating_add(bytes);
        wasmtime::ensure!(!self.is_out_of_memory(), "too much memory");
        Ok(true)
    }
}

impl ResourceLimiter for Usage {
    fn memory_growing(&mut self, current: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        self.grow(desired.saturating_sub(current))
    }

    fn table_growing(&mut self, current: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        self.grow(desired.saturating_sub(current).saturating_mul(size_of::<usize>()))
    }

    fn instances(&self) -> usize {
        256
    }

    fn memories(&self) -> usize {
        8
    }
}
