//! Waking tasks when a driver's work has ended.
//!
//! One thread asks about all that is awaited. A callback could wake a task too, but drivers do not
//! call one for all work that fails, it would queue behind the program's own, and an executor that
//! polls as it is woken would then run the task where the driver must not be called.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::task::Waker;
use std::time::{Duration, Instant};
use std::{io, panic, thread};

/// Work is asked about again after this part of the time that it has taken so far, within bounds.
const PATIENCE: u32 = 16;
const SHORTEST_PAUSE: Duration = Duration::from_micros(5);
const LONGEST_PAUSE: Duration = Duration::from_millis(1);

/// How long to leave work that was first awaited at `start`, before asking again.
#[inline]
pub(crate) fn pause_since(start: Instant) -> Duration {
    (start.elapsed() / PATIENCE).clamp(SHORTEST_PAUSE, LONGEST_PAUSE)
}

/// The awaited work of one API, each piece a `T`.
pub(crate) struct Watcher<T> {
    awaited: Mutex<Awaited<T>>,
    changed: Condvar,
    has_ended: fn(&T) -> bool,
}

struct Awaited<T> {
    /// Zero until the thread runs.
    last_id: u64,
    all: Vec<Entry<T>>,
}

struct Entry<T> {
    id: u64,
    work: T,
    waker: Option<Waker>,
    since: Instant,
}

/// A place on a [`Watcher`]. Only its drop removes the entry, so the thread never gives an object up.
pub(crate) struct Watch<T: 'static> {
    watcher: &'static Watcher<T>,
    id: u64,
    since: Instant,
}

impl<T: Send> Watcher<T> {
    pub(crate) const fn new(has_ended: fn(&T) -> bool) -> Self {
        let awaited = Mutex::new(Awaited { last_id: 0, all: Vec::new() });
        Self { awaited, changed: Condvar::new(), has_ended }
    }

    /// Has `waker` woken when `work` has ended, in place of the one that `watch` was for.
    pub(crate) fn watch(
        &'static self,
        watch: &mut Option<Watch<T>>,
        work: T,
        waker: &Waker,
    ) -> io::Result<()> {
        let since = watch.take().map_or_else(Instant::now, |earlier| earlier.since);
        let (waker, mut awaited) = (Some(waker.clone()), self.lock());
        if awaited.last_id == 0 {
            thread::Builder::new().name("gpu-events".to_owned()).spawn(|| self.run())?;
        }
        awaited.last_id += 1;
        let id = awaited.last_id;
        awaited.all.push(Entry { id, work, waker, since });
        self.changed.notify_one();
        *watch = Some(Watch { watcher: self, id, since });
        Ok(())
    }

    fn run(&self) {
        let mut awaited = self.lock();
        loop {
            let (mut wakers, mut pause) = (Vec::new(), Duration::MAX);
            for entry in awaited.all.iter_mut().filter(|entry| entry.waker.is_some()) {
                if (self.has_ended)(&entry.work) {
                    wakers.extend(entry.waker.take());
                } else {
                    pause = pause.min(pause_since(entry.since));
                }
            }
            if wakers.is_empty() {
                let woken = self.changed.wait_timeout(awaited, pause);
                awaited = woken.unwrap_or_else(PoisonError::into_inner).0;
                continue;
            }
            drop(awaited);
            for waker in wakers {
                // The panic hook has reported it, and the other tasks still need this thread.
                let _ = panic::catch_unwind(|| waker.wake());
            }
            awaited = self.lock();
        }
    }
}

impl<T> Watcher<T> {
    fn lock(&self) -> MutexGuard<'_, Awaited<T>> {
        self.awaited.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T> Drop for Watch<T> {
    fn drop(&mut self) {
        let mut awaited = self.watcher.lock();
        let index = awaited.all.iter().position(|entry| entry.id == self.id);
        let entry = index.map(|index| awaited.all.swap_remove(index));
        // Its work and its waker are dropped with the lock released.
        drop((awaited, entry));
    }
}
