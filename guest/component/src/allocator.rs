//! Judging a call makes hundreds of small, short-lived allocations. These are recycled by size, with no search and
//! no merging. The memory that they have once taken stays theirs.

use std::alloc::{GlobalAlloc, Layout};
use std::cell::Cell;
use std::ptr::null_mut;

use talc::wasm::{WasmDynamicTalc, new_wasm_dynamic_allocator};

/// Sizes are rounded up to a multiple of this, which is also the alignment.
const GRAIN: usize = 16;
const SIZES: usize = 32;
const SLAB: Layout = Layout::new::<[u128; 1024]>();

pub struct Allocator {
    general: WasmDynamicTalc,
    /// For each size: a free block, which holds the address of the next.
    free: [Cell<*mut u8>; SIZES],
    /// What is left of the newest slab.
    unused: Cell<(*mut u8, usize)>,
}

// SAFETY: the component has one thread.
unsafe impl Sync for Allocator {}

impl Allocator {
    pub const fn new() -> Self {
        let (free, unused) = ([const { Cell::new(null_mut()) }; SIZES], Cell::new((null_mut(), 0)));
        Self { general: new_wasm_dynamic_allocator(), free, unused }
    }

    #[inline(always)]
    fn free_list(&self, layout: Layout) -> Option<&Cell<*mut u8>> {
        self.free.get(layout.size().wrapping_sub(1) / GRAIN).filter(|_| layout.align() <= GRAIN)
    }

    #[cold]
    fn carve(&self, size: usize) -> *mut u8 {
        let size = size.next_multiple_of(GRAIN);
        let (block, left) = match self.unused.get() {
            (block, left) if left >= size => (block, left),
            // SAFETY: a slab is not empty.
            _ => (unsafe { self.general.alloc(SLAB) }, SLAB.size()),
        };
        if !block.is_null() {
            self.unused.set((block.wrapping_add(size), left - size));
        }
        block
    }
}

// SAFETY: a layout always leads to the same list, or always to the general allocator. A list's blocks are carved once,
// are aligned and large enough for each of its layouts and for an address, and are on it only while they are free.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        match self.free_list(layout) {
            Some(list) if list.get().is_null() => self.carve(layout.size()),
            // SAFETY: `dealloc` wrote that address.
            Some(list) => list.replace(unsafe { list.get().cast::<*mut u8>().read() }),
            // SAFETY: the caller's promises are those that it needs.
            None => unsafe { self.general.alloc(layout) },
        }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller gives up a block that came from the same source.
        unsafe {
            match self.free_list(layout) {
                Some(list) => block.cast::<*mut u8>().write(list.replace(block)),
                None => self.general.dealloc(block, layout),
            }
        }
    }

    unsafe fn realloc(&self, block: *mut u8, old: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller promises that the size is valid, and that the block is its own.
        unsafe {
            let new = Layout::from_size_align_unchecked(size, old.align());
            match (self.free_list(old), self.free_list(new)) {
                (None, None) => self.general.realloc(block, old, size),
                (Some(from), Some(to)) if std::ptr::eq(from, to) => block,
                _ => {
                    let moved = self.alloc(new);
                    if !moved.is_null() {
                        moved.copy_from_nonoverlapping(block, old.size().min(size));
                        self.dealloc(block, old);
                    }
                    moved
                }
            }
        }
    }
}
