//! Intel's unified shared memory, as [`Unified`] memory.

use super::sys::Command;
use super::{Allocator, CommandQueue, Context, Device, Element, Event, IntelUnifiedSharedMemory};
use super::{Kernel, NoEvent, Result, Unified, invalid};

impl Allocator for IntelUnifiedSharedMemory {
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
        unsafe { self.enqueue_memcpy(queue, true, to, from, size, wait_for, NoEvent) }
    }

    #[inline]
    unsafe fn zero(&self, queue: &CommandQueue, start: *mut u8, size: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.enqueue_mem_fill(queue, start.cast(), &[0u32; 4], size / 16, &[], NoEvent) }
    }

    #[inline]
    unsafe fn set_as_argument(
        &self,
        kernel: &mut Kernel,
        index: u32,
        start: *const u8,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.set_kernel_arg_mem_pointer(kernel, index, start) }
    }

    #[inline]
    unsafe fn free(&self, context: &Context, start: *mut u8) {
        // SAFETY: the caller's promise. A failure could only leak it.
        let _ = unsafe { self.mem_free(context, start) };
    }
}

/// Where unified shared memory lies.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum UsmPlace {
    /// In the host's memory, which the device reaches.
    Host,
    /// In the device's, which the host does not.
    Device,
    /// Wherever it is used.
    Shared,
}

impl<T: Element> Unified<T> {
    /// `len` elements of `cl_intel_unified_shared_memory`, for the one device of `context`.
    ///
    /// # Errors
    /// Among others, if the context has several devices, not all of which could reach the memory.
    #[doc(alias = "clHostMemAllocINTEL", alias = "clDeviceMemAllocINTEL")]
    #[doc(alias = "clSharedMemAllocINTEL")]
    pub fn usm(context: &Context, place: UsmPlace, len: usize) -> Result<Self> {
        let command = match place {
            UsmPlace::Host => Command::clHostMemAllocINTEL,
            UsmPlace::Device => Command::clDeviceMemAllocINTEL,
            UsmPlace::Shared => Command::clSharedMemAllocINTEL,
        };
        let Ok([device]) = <[Device; 1]>::try_from(context.devices()?) else {
            return Err(invalid(command, "the context has several devices".to_owned()));
        };
        let usm: IntelUnifiedSharedMemory = device.extension()?;
        Self::new(command, context, len, Box::new(usm), |size, alignment| match place {
            UsmPlace::Host => usm.host_mem_alloc(context, None, size, alignment),
            UsmPlace::Device => usm.device_mem_alloc(context, &device, None, size, alignment),
            UsmPlace::Shared => usm.shared_mem_alloc(context, Some(&device), None, size, alignment),
        })
    }
}
