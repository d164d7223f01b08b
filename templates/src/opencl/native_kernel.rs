//! Closures as native kernels.
//!
//! A native kernel has no `user_data`, only a block of arguments that the driver copies bytewise.
//! The block is the closure's token. It lists no buffers: PoCL gives their addresses in another
//! order, gives a sub-buffer its parent's, and from version 7 crashes on a buffer with sub-buffers.

use super::{CLOSURES, CommandQueue, Event, EventRequest, Result};
use std::ffi::c_void;

/// A closure that the driver runs as a command, at most once, perhaps on a thread of its own.
///
/// In C: `void (*)(void *args)`
///
/// It is taken by `clEnqueueNativeKernel`.
pub trait NativeKernel: FnOnce() + Send + 'static {}

impl<F: FnOnce() + Send + 'static> NativeKernel for F {}

impl CommandQueue {
    /// Enqueues `closure`, on a device whose `execution_capabilities` have `NATIVE_KERNEL`.
    #[doc(alias = "clEnqueueNativeKernel")]
    pub fn enqueue_closure<R: EventRequest, F: NativeKernel>(
        &self,
        wait_for: &[Event],
        event: R,
        closure: F,
    ) -> Result<R::Output> {
        let closure = CLOSURES.once(closure);
        let mut token = closure.token();
        let (block, size) = ((&raw mut token).cast(), size_of_val(&token));
        // SAFETY: the block has that size, and is what `run` reads.
        let output = unsafe {
            self.enqueue_native_kernel(Some(run::<F>), block, size, &[], &[], wait_for, event)
        }?;
        closure.keep();
        Ok(output)
    }
}

/// # Safety
/// `block` is a copy of a token.
unsafe extern "system" fn run<F: NativeKernel>(block: *mut c_void) {
    // SAFETY: the copy has its bytes, though perhaps not its alignment.
    let token = unsafe { block.cast::<*mut c_void>().read_unaligned() };
    CLOSURES.run_once(token, |closure: F| closure());
}
