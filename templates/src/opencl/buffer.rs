//! Making buffers, and moving data in and out of them.

use super::sys::Command;
use super::{Buffer, CommandQueue, Context, Element, Event, MemFlags, NoEvent, Result, WithEvent};
use super::{CallError, Error, ExecutionStatus, invalid, plain_flags, zeros};
use std::mem::ManuallyDrop;

impl<T: Element> Buffer<T> {
    /// A buffer of `len` elements, all zero.
    ///
    /// # Errors
    /// As for [`from_slice`](Self::from_slice).
    #[doc(alias = "clCreateBuffer")]
    pub fn zeroed(context: &Context, flags: MemFlags, len: usize) -> Result<Self> {
        Self::from_slice(context, flags, &zeros(Command::clCreateBuffer, len)?)
    }

    /// A buffer with a copy of `data`.
    ///
    /// # Errors
    /// Beside the driver's: if `flags` has `USE_HOST_PTR` or a vendor's bit, which may make the
    /// driver keep a pointer. [`Context::create_buffer`] takes those.
    #[doc(alias = "clCreateBuffer")]
    pub fn from_slice(context: &Context, flags: MemFlags, data: &[T]) -> Result<Self> {
        plain_flags(Command::clCreateBuffer, flags)?;
        if size_of_val(data) == 0 {
            return Err(invalid(Command::clCreateBuffer, "a buffer cannot be empty".to_owned()));
        }
        // SAFETY: the driver copies `data` before it returns, and writes nothing there.
        unsafe {
            context.create_buffer(
                flags | MemFlags::COPY_HOST_PTR,
                data.len(),
                data.as_ptr().cast_mut(),
            )
        }
    }

    /// Says why the driver refused a transfer of `len` elements, if they are the reason.
    fn explain(&self, error: CallError, offset: usize, len: usize) -> CallError {
        match self.len() {
            _ if error.code() != Some(Error::INVALID_VALUE) => error,
            _ if len == 0 => error.explained("the slice is empty"),
            Ok(whole) if offset.saturating_add(len) > whole => error.explained(&format!(
                "{len} elements at {offset} are not within a buffer of {whole}"
            )),
            _ => error,
        }
    }
}

impl CommandQueue {
    /// Fills `data` from `buffer`, starting at the element `offset`, and waits until that is done.
    #[doc(alias = "clEnqueueReadBuffer")]
    pub fn read_buffer<T: Element>(
        &self,
        buffer: &Buffer<T>,
        offset: usize,
        data: &mut [T],
        wait_for: &[Event],
    ) -> Result<()> {
        // SAFETY: the call blocks, so the driver is done with `data` when it returns.
        unsafe { self.enqueue_read_buffer(buffer, true, offset, data, wait_for, NoEvent) }
            .map_err(|error| buffer.explain(error, offset, data.len()))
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
    #[doc(alias = "clEnqueueWriteBuffer")]
    pub fn write_buffer<T: Element>(
        &self,
        buffer: &Buffer<T>,
        offset: usize,
        data: &[T],
        wait_for: &[Event],
    ) -> Result<()> {
        // SAFETY: the call blocks, so the driver is done with `data` when it returns.
        unsafe { self.enqueue_write_buffer(buffer, true, offset, data, wait_for, NoEvent) }
            .map_err(|error| buffer.explain(error, offset, data.len()))
    }

    /// As [`read_buffer`](Self::read_buffer), without waiting. The transfer gives `data` back.
    #[doc(alias = "clEnqueueReadBuffer")]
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
        }
        .map_err(|error| buffer.explain(error, offset, data.len()))?;
        Ok(Transfer { event, data: Some(ManuallyDrop::new(data)) })
    }

    /// As [`write_buffer`](Self::write_buffer), without waiting. The transfer gives `data` back.
    #[doc(alias = "clEnqueueWriteBuffer")]
    pub fn start_write<T: Element>(
        &self,
        buffer: &Buffer<T>,
        offset: usize,
        data: Vec<T>,
        wait_for: &[Event],
    ) -> Result<Transfer<T>> {
        // SAFETY: as in `start_read`.
        let event =
            unsafe { self.enqueue_write_buffer(buffer, false, offset, &data, wait_for, WithEvent) }
                .map_err(|error| buffer.explain(error, offset, data.len()))?;
        Ok(Transfer { event, data: Some(ManuallyDrop::new(data)) })
    }
}

/// A read or a write that is under way, and the `Vec` that it uses.
///
/// Dropping it waits. Inside a callback that is possible only once the command has ended. Before
/// then the `Vec` is leaked, since the driver may still use it.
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
        let Some(data) = self.data.take() else { return Ok(None) };
        let status = || self.event.command_execution_status().unwrap_or(ExecutionStatus::RUNNING);
        let outcome =
            if status() == ExecutionStatus::COMPLETE { Ok(()) } else { self.event.wait() };
        let has_ended = outcome.is_ok() || status().error().is_some();
        let data = has_ended.then(|| ManuallyDrop::into_inner(data));
        outcome.map(|()| data)
    }
}

impl<T> Drop for Transfer<T> {
    fn drop(&mut self) {
        let _ = self.finish();
    }
}
