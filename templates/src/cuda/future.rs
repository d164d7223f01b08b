//! Awaiting events and transfers.
//!
//! One thread of ours asks the driver about the events that are awaited. A host function could wake
//! a task too, but it would queue behind the program's own, and an executor that polls as it is woken
//! would then run the task where CUDA must not be called.

use super::{Event, Pinned, Result, Transfer, invalid, is_ready, lock, sys::Command};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Condvar, Mutex, PoisonError};
use std::task::{self, Poll, Waker};
use std::time::{Duration, Instant};
use std::{panic, pin::Pin, thread};

/// An event is asked about again after this part of the time that it has taken so far, within bounds.
const PATIENCE: u32 = 16;
const SHORTEST_PAUSE: Duration = Duration::from_micros(5);
const LONGEST_PAUSE: Duration = Duration::from_millis(1);

struct Awaited {
    id: u64,
    event: Event,
    waker: Option<Waker>,
    since: Instant,
}

/// Whether the thread runs, and what it watches.
static AWAITED: Mutex<(bool, Vec<Awaited>)> = Mutex::new((false, Vec::new()));
static CHANGED: Condvar = Condvar::new();

/// What awaiting an [`Event`] makes. It works on any executor, and may be dropped at any time.
#[derive(Debug)]
#[must_use = "a future does nothing unless it is awaited"]
pub struct EventFuture {
    event: Event,
    id: Option<u64>,
}

impl IntoFuture for Event {
    type Output = Result<()>;
    type IntoFuture = EventFuture;

    #[inline]
    fn into_future(self) -> EventFuture {
        EventFuture { event: self, id: None }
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
        let since = self.withdraw().map_or_else(Instant::now, |earlier| earlier.since);
        if self.event.is_done()? {
            return Poll::Ready(Ok(()));
        }
        static IDS: AtomicU64 = AtomicU64::new(0);
        let id = *self.id.insert(IDS.fetch_add(1, Ordering::Relaxed));
        let waker = Some(context.waker().clone());
        let (is_running, all) = &mut *lock(&AWAITED);
        if !*is_running {
            thread::Builder::new().name("cuda-events".to_owned()).spawn(watch).map_err(
                |error| {
                    invalid(
                        Command::cuEventQuery,
                        format!("no thread can watch the event: {error}"),
                    )
                },
            )?;
            *is_running = true;
        }
        all.push(Awaited { id, event: self.event.clone(), waker, since });
        CHANGED.notify_one();
        Poll::Pending
    }
}

impl EventFuture {
    /// Only a future removes its entry, so the thread never gives an object up.
    #[inline]
    fn withdraw(&mut self) -> Option<Awaited> {
        let id = self.id.take()?;
        let all = &mut lock(&AWAITED).1;
        let index = all.iter().position(|awaited| awaited.id == id)?;
        Some(all.swap_remove(index))
    }
}

impl Drop for EventFuture {
    #[inline]
    fn drop(&mut self) {
        self.withdraw();
    }
}

#[inline]
fn watch() {
    let mut awaited = lock(&AWAITED);
    loop {
        let (mut wakers, mut pause) = (Vec::new(), None::<Duration>);
        for entry in awaited.1.iter_mut().filter(|entry| entry.waker.is_some()) {
            if let Ok(false) = is_ready(entry.event.query_admitted()) {
                let own = (entry.since.elapsed() / PATIENCE).clamp(SHORTEST_PAUSE, LONGEST_PAUSE);
                pause = Some(pause.map_or(own, |pause| pause.min(own)));
            } else {
                wakers.extend(entry.waker.take());
            }
        }
        awaited = match pause {
            _ if !wakers.is_empty() => {
                drop(awaited);
                for waker in wakers {
                    // The panic hook has reported it, and the other tasks still need this thread.
                    let _ = panic::catch_unwind(|| waker.wake());
                }
                lock(&AWAITED)
            }
            Some(pause) => {
                CHANGED.wait_timeout(awaited, pause).unwrap_or_else(PoisonError::into_inner).0
            }
            None => CHANGED.wait(awaited).unwrap_or_else(PoisonError::into_inner),
        };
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
