//! Copies that run on a stream, while the host goes on.

use super::sys::Command;
use super::{Buffer, Call, Element, Event, EventFlags, Held, Pinned, Result, Stream};
use super::{StreamCaptureStatus, enter, invalid};

/// A copy that has been started. It owns the host memory until [`wait`](Self::wait) gives it back.
///
/// Dropping it frees that memory once the copy has ended.
#[must_use = "dropping a transfer waits for the device, and frees its host memory"]
pub struct Transfer<T> {
    host: Pinned<T>,
    _device: Held,
    done: Event,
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
        // SAFETY: `transfer` has checked the range, and keeps it from everybody else.
        self.transfer(Command::cuMemcpyHtoDAsync, buffer, host, |call, host| unsafe {
            call.cuMemcpyHtoDAsync(buffer.address, host.as_raw(), buffer.size(), self.as_raw())
        })
    }

    /// Starts to copy `buffer` into `host`. They have one length, and are in the stream's context.
    #[doc(alias = "cuMemcpyDtoHAsync")]
    pub fn start_read<T: Element>(
        &self,
        buffer: &Buffer<T>,
        host: Pinned<T>,
    ) -> Result<Transfer<T>> {
        // SAFETY: `transfer` has checked the range, and keeps it from everybody else.
        self.transfer(Command::cuMemcpyDtoHAsync, buffer, host, |call, host| unsafe {
            call.cuMemcpyDtoHAsync(host.as_raw(), buffer.address, buffer.size(), self.as_raw())
        })
    }

    /// Enqueues a copy between buffers of one length in the stream's context, which do not overlap.
    #[doc(alias = "cuMemcpyDtoDAsync")]
    pub fn copy<T: Element>(&self, from: &Buffer<T>, to: &Buffer<T>) -> Result<()> {
        let call =
            self.enter_copy(Command::cuMemcpyDtoDAsync, [&from.allocation, &to.allocation])?;
        call.same_len("to", to.len(), from.len())?;
        if from.size() == 0 {
            return Ok(());
        }
        if from.address.abs_diff(to.address) < from.size() as u64 {
            return Err(invalid(call.command, "the buffers overlap".to_owned()));
        }
        // SAFETY: the ranges are the buffers', which wait for this context before they are freed.
        call.check(unsafe {
            call.cuMemcpyDtoDAsync(to.address, from.address, from.size(), self.as_raw())
        })
    }

    fn transfer<T: Element>(
        &self,
        command: Command,
        buffer: &Buffer<T>,
        host: Pinned<T>,
        start: impl FnOnce(&Call, &Held) -> super::sys::CUresult,
    ) -> Result<Transfer<T>> {
        let call = self.enter_copy(command, [&buffer.allocation, &host.allocation])?;
        call.same_len("host", host.len(), buffer.len())?;
        if self.is_capturing()? != StreamCaptureStatus::NONE {
            let explanation = "the stream is capturing, so nothing would tell when the copy ends";
            return Err(invalid(command, explanation.to_owned()));
        }
        // The event stays private: recorded anew, it would happen before the copy ends.
        let done = buffer.context().create_event(EventFlags::DISABLE_TIMING)?;
        if buffer.size() > 0 {
            call.check(start(&call, &host.allocation))?;
        }
        done.record(self)?;
        Ok(Transfer { host, _device: buffer.allocation.clone(), done })
    }

    /// Memory waits for its own context's work before it is freed, and for no other's.
    #[inline]
    fn enter_copy(&self, command: Command, memory: [&Held; 2]) -> Result<Call> {
        let context = self.0.context();
        if memory[0].context() != context || memory[1].context() != context {
            return Err(invalid(command, "the memory is not in the stream's context".to_owned()));
        }
        enter(command, &[self])
    }
}
