//! Awaiting events and transfers.

use super::support::watcher::{Watch, Watcher};
use super::sys::Command;
use super::{Event, IN_CALLBACK, Pinned, Result, Transfer, defer, invalid, is_ready};
use std::pin::Pin;
use std::task::{self, Poll};

static WATCHER: Watcher<Event> =
    Watcher::new(|event| is_ready(event.query_admitted()) != Ok(false));

/// What awaiting an [`Event`] makes. It works on any executor, and may be dropped at any time.
#[must_use = "a future does nothing unless it is awaited"]
pub struct EventFuture {
    event: Event,
    watch: Option<Watch<Event>>,
}

impl IntoFuture for Event {
    type Output = Result<()>;
    type IntoFuture = EventFuture;

    #[inline]
    fn into_future(self) -> EventFuture {
        EventFuture { event: self, watch: None }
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
        if self.event.is_done()? {
            return Poll::Ready(Ok(()));
        }
        let event = self.event.clone();
        WATCHER.watch(&mut self.watch, event, context.waker()).map_err(|error| {
            invalid(Command::cuEventQuery, format!("no thread can watch the event: {error}"))
        })?;
        Poll::Pending
    }
}

impl Drop for EventFuture {
    #[inline]
    fn drop(&mut self) {
        if IN_CALLBACK.get() {
            defer(Box::new(self.watch.take()));
        }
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
    type Output = Result<Pinned<T>>;
    type IntoFuture = TransferFuture<T>;

    fn into_future(self) -> TransferFuture<T> {
        TransferFuture { done: (&self.done).into_future(), transfer: Some(self) }
    }
}

impl<T> Future for TransferFuture<T> {
    type Output = Result<Pinned<T>>;

    fn poll(mut self: Pin<&mut Self>, context: &mut task::Context<'_>) -> Poll<Self::Output> {
        task::ready!(Pin::new(&mut self.done).poll(context))?;
        Poll::Ready(Ok(self.transfer.take().expect("it is not polled after its end").host))
    }
}
