//! Shared virtual memory, as [`Unified`] memory.

use super::sys::Command;
use super::{Allocator, CommandQueue, Context, Element, Event, Kernel, NoEvent, Result};
use super::{SvmMemFlags, Unified};

struct Svm;

impl Allocator for Svm {
    #[inline]
    unsafe fn copy(
        &self,
        queue: &CommandQueue,
        to: *mut u8,
        from: *const u8,
        size: usize,
        wait_for: &[Event],
    ) -> Result<()> {
        // SAFETY: the caller's promise, and the call blocks.
        unsafe { queue.enqueue_svm_memcpy(true, to, from, size, wait_for, NoEvent) }
    }

    #[inline]
    unsafe fn zero(&self, queue: &CommandQueue, start: *mut u8, size: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { queue.enqueue_svm_mem_fill(start.cast(), &[0u32; 4], size / 16, &[], NoEvent) }
    }

    #[inline]
    unsafe fn set_as_argument(
        &self,
        kernel: &mut Kernel,
        index: u32,
        start: *const u8,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { kernel.set_arg_svm_pointer(index, start) }
    }

    #[inline]
    unsafe fn free(&self, context: &Context, start: *mut u8) {
        // SAFETY: the caller's promise. A failure could only leak it.
        let _ = unsafe { context.svm_free(start) };
    }
}

impl<T: Element> Unified<T> {
    /// `len` elements of shared virtual memory, from OpenCL 2.0 on. With `FINE_GRAIN_BUFFER` among
    /// the `flags`, the host can reach them.
    #[doc(alias = "clSVMAlloc")]
    pub fn svm(context: &Context, flags: SvmMemFlags, len: usize) -> Result<Self> {
        Self::new(Command::clSVMAlloc, context, len, Box::new(Svm), |size, alignment| {
            context.svm_alloc(flags, size, alignment)
        })
    }
}
