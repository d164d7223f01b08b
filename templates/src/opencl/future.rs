//! Awaiting events and transfers.

use super::support::watcher::{Watch, Watcher};
use super::sys::Command;
use super::{CommandQueue, Event, Result, Transfer, Turn, invalid, raw_at, refuse_abandoned};
use std::pin::Pin;
use std::task::{self, Poll};

// A callback that has the turn may be waiting for the watcher's lock, which is held here.
static WATCHER: Watcher<Event> =
    Watcher::new(|event| Turn::try_briefly(|| event.has_ended()) == Some(true));

impl Event {
    /// Whether waiting for it would return at once.
    #[inline]
    fn has_ended(&self) -> bool {
        let gates = self.pending_gates();
        if !gates.is_empty() {
            return gates
                .iter()
                .any(|gate| refuse_abandoned(Command::clWaitForEvents, gate).is_err());
        }
        self.was_behind_failure()
            || !self.command_execution_status().is_ok_and(|status| status.as_raw() > 0)
    }
}

/// What awaiting an [`Event`] makes. It works on any executor, and may be dropped at any time.
#[must_use = "a future does nothing unless it is awaited"]
pub struct EventFuture {
    // First, so that the watcher's handle is never the last.
    watch: Option<Watch<Event>>,
    event: Event,
}

impl IntoFuture for Event {
    type Output = Result<()>;
    type IntoFuture = EventFuture;

    #[inline]
    fn into_future(self) -> EventFuture {
        EventFuture { watch: None, event: self }
    }
}

impl IntoFuture for &Event {
    type Output = Result<()>;
    type IntoFuture = EventFuture;

    #[inline]
    fn into_future(self) -> EventFuture {
        self.clone().into_future()
    }
}

impl Future for EventFuture {
    type Output = Result<()>;

    #[inline]
    fn poll(mut self: Pin<&mut Self>, context: &mut task::Context<'_>) -> Poll<Result<()>> {
        if let Some(queue) = self.event.known_queue() {
            // SAFETY: the event keeps its queue.
            unsafe { CommandQueue::lent(raw_at(queue)) }.flush()?;
        }
        if self.event.has_ended() {
            return Poll::Ready(self.event.synchronise());
        }
        let event = self.event.clone();
        WATCHER.watch(&mut self.watch, event, context.waker()).map_err(|error| {
            invalid(Command::clGetEventInfo, format!("no thread can watch the event: {error}"))
        })?;
        Poll::Pending
    }
}

/// What awaiting a [`Transfer`] makes. Dropping it is as dropping that.
#[must_use = "a future does nothing unless it is awaited"]
pub struct TransferFuture<T> {
    done: EventFuture,
    transfer: Option<Transfer<T>>,
}

// The elements are on the heap.
impl<T> Unpin for TransferFuture<T> {}

impl<T> IntoFuture for Transfer<T> {
    type Output = Result<Vec<T>>;
    type IntoFuture = TransferFuture<T>;

    fn into_future(self) -> TransferFuture<T> {
        TransferFuture { done: self.event().into_future(), transfer: Some(self) }
    }
}

impl<T> Future for TransferFuture<T> {
    type Output = Result<Vec<T>>;

    fn poll(mut self: Pin<&mut Self>, context: &mut task::Context<'_>) -> Poll<Self::Output> {
        task::ready!(Pin::new(&mut self.done).poll(context))?;
        Poll::Ready(self.transfer.take().expect("it is not polled after its end").wait())
    }
}
