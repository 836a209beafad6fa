//! The guest's linear memory. It is what wasmtime would allocate, except that the pages of the
//! guest's static data are mapped in one call. Faulting them in one by one slows every hook.

use region::{Allocation, Protection};
use wasmtime::{LinearMemory, MemoryCreator, MemoryType};

use crate::os;

/// Rust puts a stack of this size first. Static data follows, and fills the initial memory.
const STACK_BYTES: usize = 1 << 20;

pub struct Prefaulted;

/// A guard, the memory's whole reservation and another guard. Only `size` bytes are accessible.
struct Reserved {
    allocation: Allocation,
    guard: usize,
    capacity: usize,
    size: usize,
}

// SAFETY: the mapping belongs to this value alone, and to no thread.
unsafe impl Send for Reserved {}
// SAFETY: a shared reference only reads the fields.
unsafe impl Sync for Reserved {}

// SAFETY: a new anonymous mapping is zero-filled, and is reserved and guarded as wasmtime asks.
unsafe impl MemoryCreator for Prefaulted {
    fn new_memory(
        &self,
        _: MemoryType,
        minimum: usize,
        _: Option<usize>,
        reserved: Option<usize>,
        guard: usize,
    ) -> Result<Box<dyn LinearMemory>, String> {
        let capacity = reserved.unwrap_or(0).max(minimum);
        let allocation =
            region::alloc(guard + capacity + guard, Protection::NONE).map_err(|error| error.to_string())?;
        let mut memory = Reserved { allocation, guard, capacity, size: 0 };
        memory.grow_to(minimum).map_err(|error| error.to_string())?;
        os::prefault(memory.as_ptr().wrapping_add(STACK_BYTES), minimum.saturating_sub(STACK_BYTES));
        Ok(Box::new(memory))
    }
}

// SAFETY: the base never moves, and every byte past `size` stays inaccessible.
unsafe impl LinearMemory for Reserved {
    fn byte_size(&self) -> usize {
        self.size
    }

    fn byte_capacity(&self) -> usize {
        self.capacity
    }

    fn grow_to(&mut self, size: usize) -> wasmtime::Result<()> {
        wasmtime::ensure!(size <= self.capacity, "the sandbox's memory is used up");
        if size > self.size {
            // SAFETY: the range is within the reservation, and is whole WebAssembly pages.
            unsafe { region::protect(self.as_ptr().add(self.size), size - self.size, Protection::READ_WRITE) }?;
            self.size = size;
        }
        Ok(())
    }

    fn as_ptr(&self) -> *mut u8 {
        self.allocation.as_ptr::<u8>().wrapping_add(self.guard).cast_mut()
    }
}
