//! Reads and writes that do not wait.

use super::sys::Command;
use super::{Buffer, CommandQueue, Element, Event, IN_CALLBACK, Result, WithEvent, failed_before};
use super::{key_of, with_entry};

impl CommandQueue {
    /// As [`read_buffer`](Self::read_buffer), without waiting. The transfer gives `data` back.
    #[doc(alias = "clEnqueueReadBuffer")]
    pub fn start_read<T: Element>(
        &self,
        buffer: &Buffer<T>,
        offset: usize,
        mut data: Vec<T>,
        wait_for: &[Event],
    ) -> Result<Transfer<T>> {
        let event = match size_of_val(&data[..]) {
            0 => self.move_nothing(Command::clEnqueueReadBuffer, buffer, offset, wait_for),
            // SAFETY: the transfer keeps `data` untouched until the event has ended, or for ever.
            _ => unsafe {
                self.enqueue_read_buffer(buffer, false, offset, &mut data, wait_for, WithEvent)
            },
        };
        let event = event.map_err(|error| buffer.explain(error, offset, data.len()))?;
        Ok(Transfer::new(event, data))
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
        let event = match size_of_val(&data[..]) {
            0 => self.move_nothing(Command::clEnqueueWriteBuffer, buffer, offset, wait_for),
            // SAFETY: as in `start_read`.
            _ => unsafe {
                self.enqueue_write_buffer(buffer, false, offset, &data, wait_for, WithEvent)
            },
        };
        let event = event.map_err(|error| buffer.explain(error, offset, data.len()))?;
        Ok(Transfer::new(event, data))
    }
}

/// A read or a write that is under way, and the `Vec` that it uses. It can be awaited.
///
/// Dropping it waits. Inside a callback or behind a user event it does not, and the `Vec` is freed
/// when the command has ended.
#[must_use = "dropping a transfer waits for it"]
pub struct Transfer<T> {
    event: Event,
    data: Option<Vec<T>>,
    /// `Drop` cannot ask that `T` be `Send`.
    erase: fn(Vec<T>) -> Box<dyn Send>,
}

impl<T> Transfer<T> {
    fn new(event: Event, data: Vec<T>) -> Self
    where
        T: Element,
    {
        Self { event, data: Some(data), erase: |data| Box::new(data) }
    }

    /// The command's event, for other commands to wait for.
    pub fn event(&self) -> &Event {
        &self.event
    }

    /// Waits until the transfer is done, and gives its `Vec` back. The only callback that can do so
    /// is one for its own event's `COMPLETE`.
    pub fn wait(mut self) -> Result<Vec<T>> {
        self.event.synchronise()?;
        Ok(self.data.take().unwrap_or_default())
    }
}

impl<T> Drop for Transfer<T> {
    fn drop(&mut self) {
        if let Some(data) = self.data.take() {
            self.event.outlast((self.erase)(data));
        }
    }
}

impl Event {
    /// As [`wait`](Self::wait). That a query says `COMPLETE` does not make a command's writes
    /// visible; that a callback was told so does.
    #[inline]
    pub(super) fn synchronise(&self) -> Result<()> {
        let notes =
            |entry: &mut super::Entry| (entry.notes.is_synchronised, entry.notes.has_failed);
        match IN_CALLBACK.get().then(|| with_entry(key_of(self.0), notes)).flatten() {
            Some((_, true)) => Err(failed_before(Command::clWaitForEvents)),
            Some((true, _)) => Ok(()),
            _ => self.wait(),
        }
    }

    /// Drops `payload` when the command has ended. It waits for that if the end is sure to come.
    #[inline]
    pub(super) fn outlast(&self, payload: Box<dyn Send>) {
        let is_terminated =
            || self.command_execution_status().is_ok_and(|status| status.error().is_some());
        if !(self.pending_gates().is_empty() && (self.synchronise().is_ok() || is_terminated())) {
            self.then_drop(payload);
        }
    }
}
