//! Copies that run on a stream, while the host goes on.

use super::sys::Command;
use super::{Access, Buffer, Element, Event, OwnedHandle, Pinned, Result, Span, Stream};
use super::{copying, driver, invalid, same_len, within};
use std::{ffi::c_void, ops::RangeBounds};

/// A copy that has been started. It owns the host memory until [`wait`](Self::wait) or `.await`
/// gives it back.
///
/// Dropping it frees that memory once the copy has ended.
#[must_use = "dropping a transfer frees its host memory"]
pub struct Transfer<T> {
    pub(super) host: Pinned<T>,
    /// Private: recorded anew, it would happen before the copy ends.
    pub(super) done: Event,
    /// So that dropping the program's last handle does not wait, even if it is handed out.
    pub(super) _device: Span,
}

impl<T> Transfer<T> {
    /// Whether the copy has ended.
    pub fn is_done(&self) -> Result<bool> {
        self.done.is_done()
    }

    /// Waits for the copy, and gives the host memory back.
    pub fn wait(self) -> Result<Pinned<T>> {
        self.done.synchronize()?;
        Ok(self.host)
    }
}

impl Stream {
    /// Starts to copy `host` into `buffer`. They have one length, and are in the stream's context.
    #[doc(alias = "cuMemcpyHtoDAsync")]
    pub fn start_write<T: Element>(
        &self,
        buffer: &Buffer<T>,
        host: Pinned<T>,
    ) -> Result<Transfer<T>> {
        self.start_write_range(buffer, host, ..)
    }

    /// Starts to copy `buffer` into `host`. They have one length, and are in the stream's context.
    #[doc(alias = "cuMemcpyDtoHAsync")]
    pub fn start_read<T: Element>(
        &self,
        buffer: &Buffer<T>,
        host: Pinned<T>,
    ) -> Result<Transfer<T>> {
        self.start_read_range(buffer, host, ..)
    }

    /// As [`start_write`](Self::start_write), from `range` of `host`.
    pub fn start_write_range<T: Element>(
        &self,
        buffer: &Buffer<T>,
        host: Pinned<T>,
        range: impl RangeBounds<usize>,
    ) -> Result<Transfer<T>> {
        self.transfer(Command::cuMemcpyHtoDAsync, buffer, host, range)
    }

    /// As [`start_read`](Self::start_read), into `range` of `host`.
    pub fn start_read_range<T: Element>(
        &self,
        buffer: &Buffer<T>,
        host: Pinned<T>,
        range: impl RangeBounds<usize>,
    ) -> Result<Transfer<T>> {
        self.transfer(Command::cuMemcpyDtoHAsync, buffer, host, range)
    }

    fn transfer<T: Element>(
        &self,
        command: Command,
        buffer: &Buffer<T>,
        host: Pinned<T>,
        range: impl RangeBounds<usize>,
    ) -> Result<Transfer<T>> {
        let Some(range) = within(range, host.len()) else {
            let explanation = format!("the range is not within {} elements", host.len());
            return Err(invalid(command, explanation));
        };
        same_len(command, "host", range.len(), buffer.len())?;
        let start = host.as_raw().wrapping_add(range.start).cast();
        // SAFETY: the range is as long as the buffer, and the result keeps it from everybody else.
        let done = unsafe { self.start_copy(command, &buffer.span, &host.allocation, start) }?;
        Ok(Transfer { host, done, _device: buffer.span.clone() })
    }

    /// # Safety
    /// `host` is in `allocation`, has the size of `device`, and is left alone until the result happens.
    #[inline]
    unsafe fn start_copy(
        &self,
        command: Command,
        device: &Span,
        allocation: &OwnedHandle,
        host: *mut c_void,
    ) -> Result<Event> {
        let mut work = self.timeline().begin(command)?;
        let family = allocation.context_state().map(|state| state.family);
        work.check_family("host", family.unwrap_or_default())?;
        work.refuse_capture("so nothing would tell when the copy ends")?;
        let is_write = command == Command::cuMemcpyHtoDAsync;
        work.touch_own("buffer", device, if is_write { Access::Write } else { Access::Read })?;
        let (Span { address, size, .. }, stream) = (device, work.stream());
        // SAFETY: the caller's promise; both memories are freed after this work.
        let started = unsafe {
            match (*size, is_write) {
                (0, _) => Ok(()),
                (_, true) => driver!(work.scope, cuMemcpyHtoDAsync(*address, host, *size, stream)),
                (_, false) => driver!(work.scope, cuMemcpyDtoHAsync(host, *address, *size, stream)),
            }
        };
        started.map_err(|error| copying(error, *size))?;
        self.new_event(&mut work, false)
    }
}
