//! A buffer's memory as a slice.

use super::sys::Command;
use super::{Buffer, CommandQueue, Element, Event, MapFlags, NoEvent, Result, WithEvent, invalid};
use std::ops::{Deref, DerefMut, Range};

/// Mapped elements of a buffer. Dropping it enqueues their unmapping.
pub struct Mapping<'a, T: Element> {
    queue: &'a CommandQueue,
    buffer: &'a Buffer<T>,
    elements: *mut [T],
}

impl CommandQueue {
    /// Maps the elements in `range`, and waits until they are there.
    ///
    /// # Safety
    /// While the mapping lives, nothing else uses these elements: no command and no other mapping,
    /// through any clone, parent or sub-buffer. Only readers may share them. The slice is written
    /// only if `flags` allow it, and with `WRITE_INVALIDATE_REGION` it is written before it is read.
    #[doc(alias = "clEnqueueMapBuffer")]
    pub unsafe fn map_buffer<'a, T: Element>(
        &'a self,
        buffer: &'a Buffer<T>,
        flags: MapFlags,
        range: Range<usize>,
        wait_for: &[Event],
    ) -> Result<Mapping<'a, T>> {
        // SAFETY: the call blocks, and the guard unmaps.
        let (start, ()) = unsafe {
            self.enqueue_map_buffer(
                buffer,
                true,
                flags,
                range.start,
                range.len(),
                wait_for,
                NoEvent,
            )
        }?;
        let mapping = Mapping {
            queue: self,
            buffer,
            elements: std::ptr::slice_from_raw_parts_mut(start, range.len()),
        };
        if start.is_null() || !start.is_aligned() {
            return Err(invalid(
                Command::clEnqueueMapBuffer,
                "the mapping is not aligned for this type".to_owned(),
            ));
        }
        Ok(mapping)
    }
}

impl<T: Element> Mapping<'_, T> {
    /// Unmaps, giving the event after which the buffer may be used again.
    pub fn unmap(self) -> Result<Event> {
        let mapping = std::mem::ManuallyDrop::new(self);
        // SAFETY: the pointer is the mapping's, which is gone after this.
        unsafe {
            mapping.queue.enqueue_unmap_mem_object(
                mapping.buffer,
                mapping.elements.cast::<T>(),
                &[],
                WithEvent,
            )
        }
    }
}

impl<T: Element> Deref for Mapping<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: `map_buffer`'s promise.
        unsafe { &*self.elements }
    }
}

impl<T: Element> DerefMut for Mapping<'_, T> {
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: `map_buffer`'s promise.
        unsafe { &mut *self.elements }
    }
}

impl<T: Element> Drop for Mapping<'_, T> {
    fn drop(&mut self) {
        // SAFETY: as in `unmap`, which is the way to see a failure.
        let _ = unsafe {
            self.queue.enqueue_unmap_mem_object(
                self.buffer,
                self.elements.cast::<T>(),
                &[],
                NoEvent,
            )
        };
    }
}
