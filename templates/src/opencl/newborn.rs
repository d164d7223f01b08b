//! Commands' events that have no entry yet.
//!
//! Most are dropped before anything is asked of them, and entering and removing one takes the
//! family's lock three times. So a new event only takes a cot, which names its queue. It gets an
//! entry when that is first looked for, and a queue that loses its last handle looks in the cots.

use super::{Key, hash_of};
use std::sync::atomic::{AtomicUsize, Ordering};

/// Says that the queue counts the event as a dependent. A queue starts with a pointer, so the low
/// bit of its address is free.
const IS_COUNTED: usize = 1;

pub(super) struct Cot {
    /// Whoever takes this out has the event's reference, and is to [`leave`](Self::leave).
    event: AtomicUsize,
    /// Zero while the cot is free.
    queue: AtomicUsize,
}

static COTS: [Cot; 64] =
    [const { Cot { event: AtomicUsize::new(0), queue: AtomicUsize::new(0) } }; 64];

#[inline]
fn exchange(word: &AtomicUsize, old: usize, new: usize) -> bool {
    word.load(Ordering::Acquire) == old
        && word.compare_exchange(old, new, Ordering::AcqRel, Ordering::Acquire).is_ok()
}

impl Cot {
    #[inline]
    fn of(event: Key) -> &'static Self {
        &COTS[hash_of(event) as usize % COTS.len()]
    }

    /// Whether there was room for an event that is new, of a queue that has an entry.
    #[inline]
    pub(super) fn put(event: Key, queue: Key) -> bool {
        let cot = Self::of(event);
        let is_free = exchange(&cot.queue, 0, queue);
        if is_free {
            cot.event.store(event, Ordering::Release);
        }
        is_free
    }

    #[inline]
    pub(super) fn has(event: Key) -> bool {
        Self::of(event).event.load(Ordering::Relaxed) == event
    }

    /// Takes `event` out of its cot, if it has one. That still keeps its queue.
    #[inline]
    pub(super) fn take(event: Key) -> Option<&'static Self> {
        Some(Self::of(event)).filter(|cot| event != 0 && exchange(&cot.event, event, 0))
    }

    /// Frees the cot. Gives the queue, and whether that has counted the event.
    #[inline]
    pub(super) fn leave(&self) -> (Key, bool) {
        let queue = self.queue.swap(0, Ordering::AcqRel);
        (queue & !IS_COUNTED, queue & IS_COUNTED != 0)
    }

    /// How many more dependents `queue` is to count. The caller has the family's lock.
    pub(super) fn count_for(queue: Key) -> usize {
        let mut count = 0;
        for cot in &COTS {
            count += usize::from(exchange(&cot.queue, queue, queue | IS_COUNTED));
        }
        count
    }
}
