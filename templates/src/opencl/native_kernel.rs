//! Closures as native kernels.
//!
//! A native kernel has no `user_data`, only a block of arguments that the driver copies bytewise.
//! The block holds the closure's token, the number of memory objects, and a place for each.

use super::{CLOSURES, CommandQueue, Event, EventRequest, Mem, Result};
use std::{ffi::c_void, ptr};

/// A closure that the driver runs as a command, at most once, on a thread of its own.
///
/// In C: `void (*)(void *args)`
///
/// It gets the address of each memory object's bytes. It is taken by `clEnqueueNativeKernel`.
pub trait NativeKernel: FnOnce(&[*mut c_void]) + Send + 'static {}

impl<F: FnOnce(&[*mut c_void]) + Send + 'static> NativeKernel for F {}

const HEADER: usize = 2;

impl CommandQueue {
    /// Enqueues `closure`, on a device that has `EXEC_NATIVE_KERNEL`. `buffers` are buffers.
    #[doc(alias = "clEnqueueNativeKernel")]
    pub fn enqueue_closure<R: EventRequest, F: NativeKernel>(
        &self,
        buffers: &[&Mem],
        wait_for: &[Event],
        event: R,
        closure: F,
    ) -> Result<R::Output> {
        let closure = CLOSURES.once(closure);
        let mut block = vec![closure.token(), ptr::without_provenance_mut(buffers.len())];
        block.extend(buffers.iter().map(|buffer| buffer.as_raw().cast()));
        let (size, block) = (size_of_val(block.as_slice()), block.as_mut_ptr());
        let places: Vec<_> = (0..buffers.len())
            .map(|index| block.wrapping_add(HEADER + index).cast_const().cast())
            .collect();
        // SAFETY: the places are within the block, which is laid out as `run` reads it.
        let output = unsafe {
            self.enqueue_native_kernel(
                Some(run::<F>),
                block.cast(),
                size,
                buffers,
                &places,
                wait_for,
                event,
            )
        }?;
        closure.keep();
        Ok(output)
    }
}

/// # Safety
/// `block` is a copy of one that `enqueue_closure` made.
unsafe extern "system" fn run<F: NativeKernel>(block: *mut c_void) {
    // SAFETY: the copy has these words, though perhaps not their alignment.
    let word = |index| unsafe { block.cast::<*mut c_void>().add(index).read_unaligned() };
    CLOSURES.run_once(word(0), |closure: F| {
        closure(&(HEADER..HEADER + word(1).addr()).map(word).collect::<Vec<_>>())
    });
}
