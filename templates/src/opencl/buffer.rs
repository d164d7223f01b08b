//! Making buffers, and moving data in and out of them.

use super::sys::Command;
use super::{Buffer, CommandQueue, Context, Element, Event, MemFlags, NoEvent, Result, WithEvent};
use super::{plain_flags, zeros};
use std::mem::ManuallyDrop;

impl<T: Element> Buffer<T> {
    /// A buffer of `len` elements, all zero.
    ///
    /// # Errors
    /// As for [`from_slice`](Self::from_slice).
    pub fn zeroed(context: &Context, flags: MemFlags, len: usize) -> Result<Self> {
        Self::from_slice(context, flags, &zeros(Command::clCreateBuffer, len)?)
    }

    /// A buffer with a copy of `data`.
    ///
    /// # Errors
    /// Beside the driver's: if `flags` has `USE_HOST_PTR` or a vendor's bit, which may make the
    /// driver keep a pointer. [`Context::create_buffer`] takes those.
    pub fn from_slice(context: &Context, flags: MemFlags, data: &[T]) -> Result<Self> {
        plain_flags(Command::clCreateBuffer, flags)?;
        // SAFETY: the driver copies `data` before it returns, and writes nothing there.
        unsafe {
            context.create_buffer(
                flags | MemFlags::COPY_HOST_PTR,
                data.len(),
                data.as_ptr().cast_mut(),
            )
        }
    }
}

impl CommandQueue {
    /// Fills `data` from `buffer`, starting at the element `offset`, and waits until that is done.
    pub fn read_buffer<T: Element>(
        &self,
        buffer: &Buffer<T>,
        offset: usize,
        data: &mut [T],
        wait_for: &[Event],
    ) -> Result<()> {
        // SAFETY: the call blocks, so the driver is done with `data` when it returns.
        unsafe { self.enqueue_read_buffer(buffer, true, offset, data, wait_for, NoEvent) }
    }

    /// All the elements of `buffer`.
    pub fn read_to_vec<T: Element>(
        &self,
        buffer: &Buffer<T>,
        wait_for: &[Event],
    ) -> Result<Vec<T>> {
        let mut data = zeros(Command::clEnqueueReadBuffer, buffer.len()?)?;
        self.read_buffer(buffer, 0, &mut data, wait_for)?;
        Ok(data)
    }

    /// Copies `data` into `buffer`, starting at the element `offset`, and waits until that is done.
    pub fn write_buffer<T: Element>(
        &self,
        buffer: &Buffer<T>,
        offset: usize,
        data: &[T],
        wait_for: &[Event],
    ) -> Result<()> {
        // SAFETY: the call blocks, so the driver is done with `data` when it returns.
        unsafe { self.enqueue_write_buffer(buffer, true, offset, data, wait_for, NoEvent) }
    }

    /// As [`read_buffer`](Self::read_buffer), without waiting. The transfer gives `data` back.
    pub fn start_read<T: Element>(
        &self,
        buffer: &Buffer<T>,
        offset: usize,
        mut data: Vec<T>,
        wait_for: &[Event],
    ) -> Result<Transfer<T>> {
        // SAFETY: the transfer keeps `data` untouched until the event has ended, or for ever.
        let event = unsafe {
            self.enqueue_read_buffer(buffer, false, offset, &mut data, wait_for, WithEvent)
        }?;
        Ok(Transfer { event, data: Some(ManuallyDrop::new(data)) })
    }

    /// As [`write_buffer`](Self::write_buffer), without waiting. The transfer gives `data` back.
    pub fn start_write<T: Element>(
        &self,
        buffer: &Buffer<T>,
        offset: usize,
        data: Vec<T>,
        wait_for: &[Event],
    ) -> Result<Transfer<T>> {
        // SAFETY: as in `start_read`.
        let event = unsafe {
            self.enqueue_write_buffer(buffer, false, offset, &data, wait_for, WithEvent)
        }?;
        Ok(Transfer { event, data: Some(ManuallyDrop::new(data)) })
    }
}

/// A read or a write that is under way, and the `Vec` that it uses.
///
/// Dropping it waits. If waiting fails, as it does inside a callback, the `Vec` is leaked, since
/// the driver may still use it.
#[must_use = "dropping a transfer waits for it"]
pub struct Transfer<T> {
    event: Event,
    data: Option<ManuallyDrop<Vec<T>>>,
}

impl<T> Transfer<T> {
    /// The command's event, for other commands to wait for.
    pub fn event(&self) -> &Event {
        &self.event
    }

    /// Waits until the transfer is done, and gives its `Vec` back.
    pub fn wait(mut self) -> Result<Vec<T>> {
        self.finish().map(Option::unwrap_or_default)
    }

    fn finish(&mut self) -> Result<Option<Vec<T>>> {
        self.data
            .take()
            .map(|data| self.event.wait().map(|()| ManuallyDrop::into_inner(data)))
            .transpose()
    }
}

impl<T> Drop for Transfer<T> {
    fn drop(&mut self) {
        let _ = self.finish();
    }
}
