//! The guest's linear memory. It is what wasmtime would allocate, except that it opens in huge pages.
//! One of those is ready in a quarter of the time that the guest's static data takes in small ones.

use region::{Allocation, Protection};
use wasmtime::{LinearMemory, MemoryCreator, MemoryType};

use crate::os::{self, HUGE_PAGE};

pub struct InHugePages;

/// A guard, the memory's whole reservation and another guard.
struct Reserved {
    allocation: Allocation,
    /// Where in the allocation the memory starts.
    offset: usize,
    capacity: usize,
    size: usize,
}

// SAFETY: the mapping belongs to this value alone, and to no thread.
unsafe impl Send for Reserved {}
// SAFETY: a shared reference only reads the fields.
unsafe impl Sync for Reserved {}

// SAFETY: a new anonymous mapping is zero-filled, and is reserved and guarded as wasmtime asks.
unsafe impl MemoryCreator for InHugePages {
    fn new_memory(
        &self,
        _: MemoryType,
        minimum: usize,
        _: Option<usize>,
        reserved: Option<usize>,
        guard: usize,
    ) -> Result<Box<dyn LinearMemory>, String> {
        let capacity = reserved.unwrap_or(0).max(minimum).next_multiple_of(HUGE_PAGE);
        let allocation =
            region::alloc(guard + HUGE_PAGE + capacity + guard, Protection::NONE).map_err(|error| error.to_string())?;
        let start = allocation.as_range().start;
        let offset = (start + guard).next_multiple_of(HUGE_PAGE) - start;
        let mut memory = Reserved { allocation, offset, capacity, size: 0 };
        os::prefer_huge_pages(memory.as_ptr(), capacity);
        memory.grow_to(minimum).map_err(|error| error.to_string())?;
        Ok(Box::new(memory))
    }
}

// SAFETY: the base never moves. An access between `size` and the end of its huge page does not trap, but reaches only
// bytes of this same memory, which the host never reads. Only Doberman's own guest gets such a memory.
unsafe impl LinearMemory for Reserved {
    fn byte_size(&self) -> usize {
        self.size
    }

    fn byte_capacity(&self) -> usize {
        self.capacity
    }

    fn grow_to(&mut self, size: usize) -> wasmtime::Result<()> {
        wasmtime::ensure!(size <= self.capacity, "the sandbox's memory is used up");
        let [open, needed] = [self.size, size].map(|bytes| bytes.next_multiple_of(HUGE_PAGE));
        if needed > open {
            // SAFETY: the range is within the reservation.
            unsafe { region::protect(self.as_ptr().add(open), needed - open, Protection::READ_WRITE) }?;
        }
        self.size = size;
        Ok(())
    }

    fn as_ptr(&self) -> *mut u8 {
        self.allocation.as_ptr::<u8>().wrapping_add(self.offset).cast_mut()
    }
}
