//! How far streams have come. The pieces of work on a stream have tickets, numbered from one.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// The ticket up to which one stream's work is known to be done. It also stands for that stream.
#[derive(Clone)]
pub(super) struct Progress {
    done: Arc<AtomicU64>,
    /// Whether it is learnt from a wait for another stream that followed it. It is not for our own
    /// streams, as `compute-sanitizer` cannot see that, and a direct wait for those costs nothing.
    is_inferred: bool,
}

impl Progress {
    #[inline]
    pub(super) fn new(is_inferred: bool) -> Self {
        Self { done: Arc::default(), is_inferred }
    }

    #[inline]
    pub(super) fn has_reached(&self, ticket: u64) -> bool {
        self.done.load(Ordering::Acquire) >= ticket
    }

    #[inline]
    pub(super) fn reach(&self, ticket: u64) {
        self.done.fetch_max(ticket, Ordering::AcqRel);
    }

    #[inline]
    fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.done, &other.done)
    }
}

/// The unfinished work that something is ordered after: a ticket for each of some streams.
#[derive(Clone)]
pub(super) struct Horizon(Vec<(Progress, u64)>);

impl Horizon {
    #[inline]
    pub(super) fn with_room(streams: usize) -> Self {
        Self(Vec::with_capacity(streams))
    }

    pub(super) fn covers(&self, stream: &Progress, ticket: u64) -> bool {
        for (other, last) in &self.0 {
            if other.is(stream) {
                return *last >= ticket;
            }
        }
        false
    }

    pub(super) fn add(&mut self, stream: &Progress, ticket: u64) {
        if stream.has_reached(ticket) {
            return;
        }
        self.forget_finished();
        for (other, last) in &mut self.0 {
            if other.is(stream) {
                return *last = ticket.max(*last);
            }
        }
        self.0.push((stream.clone(), ticket));
    }

    pub(super) fn merge(&mut self, other: &Self) {
        for (stream, ticket) in &other.0 {
            if stream.is_inferred {
                self.add(stream, *ticket);
            }
        }
    }

    /// Notes that all of it is done.
    pub(super) fn settle(&self) {
        for (stream, ticket) in &self.0 {
            stream.reach(*ticket);
        }
    }

    fn forget_finished(&mut self) {
        self.0.retain(|(stream, ticket)| !stream.has_reached(*ticket));
    }
}
