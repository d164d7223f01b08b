//! An allocation on the device, and the record of which streams have used it.

use super::sys::{self, Command};
use super::{
    Block, Home, IN_CALLBACK, Origin, OwnedHandle, Result, Timeline, Work, defer, defer_call,
    invalid, lock,
};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{mem, ops::Range, ptr};

/// The room that a record starts with, and the length from which a stream's uses are merged.
const FEW_USES: usize = 8;
const MANY_USES: usize = 64;

/// What a piece of work does with memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    Read,
    Write,
    /// Either. Kernels are not ordered with each other, or none could share an input.
    Kernel,
}

impl Access {
    #[inline]
    fn conflicts_with(self, other: Self) -> bool {
        self == Self::Write || self != other
    }
}

/// Some bytes of an allocation.
#[derive(Clone)]
pub(super) struct Span {
    pub(super) memory: Arc<Memory>,
    pub(super) address: sys::CUdeviceptr,
    pub(super) size: usize,
}

impl Span {
    #[inline]
    pub(super) fn bytes(&self) -> Range<u64> {
        self.address..self.address + self.size as u64
    }

    #[inline]
    pub(super) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.memory, &other.memory) && self.bytes() == other.bytes()
    }
}

/// Where memory came from, which says how it is given up.
pub(super) enum Source {
    /// Our pool, in the order of this stream.
    Pool(Block, Arc<Timeline>),
    /// An object that sees to it.
    Object(#[expect(dead_code, reason = "it is kept for its drop")] OwnedHandle),
    /// It has no bytes.
    Nothing,
}

pub(super) struct Memory {
    pub(super) family: sys::CUcontext,
    /// Whether it ends while handles of it live, as a mapping does.
    pub(super) is_fleeting: bool,
    pub(super) record: Mutex<Record>,
    /// Last, as the rest needs it to the end.
    pub(super) context: Option<OwnedHandle>,
}

// SAFETY: the pointer is only compared, and given to the driver.
unsafe impl Send for Memory {}
// SAFETY: as above.
unsafe impl Sync for Memory {}

pub(super) struct Record {
    uses: Vec<Use>,
    pub(super) source: Source,
    /// Whether its address is known outside, so that it may be in use anywhere.
    pub(super) is_handed_out: bool,
    /// Whether Rust references cover it, as they may managed memory.
    pub(super) is_on_host: bool,
}

/// Work that is not known to be done.
struct Use {
    timeline: Arc<Timeline>,
    ticket: u64,
    bytes: Range<u64>,
    access: Access,
}

impl Use {
    #[inline]
    fn is_done(&self) -> bool {
        self.timeline.progress.has_reached(self.ticket)
    }

    #[inline]
    fn must_precede(&self, bytes: &Range<u64>, access: Access) -> bool {
        self.access.conflicts_with(access)
            && self.bytes.start.max(bytes.start) < self.bytes.end.min(bytes.end)
    }
}

impl Memory {
    pub(super) fn new(context: Option<&OwnedHandle>, source: Source, is_handed_out: bool) -> Self {
        let state = context.and_then(OwnedHandle::context_state);
        let uses = Vec::with_capacity(FEW_USES);
        Self {
            family: state.map_or(ptr::null_mut(), |state| state.family),
            is_fleeting: false,
            record: Mutex::new(Record { uses, source, is_handed_out, is_on_host: false }),
            context: context.cloned(),
        }
    }

    #[inline]
    pub(super) fn home(&self) -> &Home {
        self.context.as_ref().expect("the memory has a context").home()
    }

    #[inline]
    pub(super) fn is_handed_out(&self) -> bool {
        lock(&self.record).is_handed_out
    }

    /// Orders `work` after the uses that it must follow.
    pub(super) fn order(
        &self,
        work: &Work,
        bytes: Range<u64>,
        access: Access,
    ) -> Result<MutexGuard<'_, Record>> {
        let record = lock(&self.record);
        if record.is_on_host {
            return Err(in_use_on_host(work.command));
        }
        for other in &record.uses {
            if other.must_precede(&bytes, access) && !work.follow(&other.timeline, other.ticket)? {
                let (other, ticket) = (other.timeline.clone(), other.ticket);
                drop(record);
                self.wait_for_unreachable(&other, ticket)?;
                return self.order(work, bytes, access);
            }
        }
        Ok(record)
    }

    /// As [`order`](Self::order), and adds that use.
    pub(super) fn note(&self, work: &Work, bytes: Range<u64>, access: Access) -> Result<()> {
        let uses = &mut self.order(work, bytes.clone(), access)?.uses;
        let (mut index, mut earlier) = (0, None);
        while let Some(other) = uses.get(index) {
            let is_here = Arc::ptr_eq(&other.timeline, work.timeline);
            // Whatever would have to follow the other must follow this, and so does.
            let is_within = bytes.start <= other.bytes.start && other.bytes.end <= bytes.end;
            let is_repeated = is_here && other.access == access;
            let is_replaced = || match is_here {
                true => other.ticket <= work.ticket && (is_repeated || access == Access::Write),
                false => {
                    access == Access::Write && work.timeline.follows(&other.timeline, other.ticket)
                }
            };
            if is_within && is_repeated && earlier.is_none() {
                earlier = Some(index);
            } else if other.is_done() || (is_within && is_replaced()) {
                uses.swap_remove(index);
                continue;
            }
            index += 1;
        }
        if earlier.is_none() && uses.len() == uses.capacity() {
            earlier = make_room(uses, work.timeline, access);
        }
        match earlier {
            Some(index) => {
                let other = &mut uses[index];
                other.ticket = other.ticket.max(work.ticket);
                other.bytes = other.bytes.start.min(bytes.start)..other.bytes.end.max(bytes.end);
            }
            None => {
                let timeline = work.timeline.clone();
                uses.push(Use { timeline, ticket: work.ticket, bytes, access });
            }
        }
        Ok(())
    }

    /// Waits for all that may be using `bytes`, but for our own streams. Returns whether it is handed
    /// out.
    #[inline]
    pub(super) fn wait_to_write(&self, bytes: Range<u64>) -> Result<bool> {
        self.wait_with_strangers(&|other| {
            other.timeline.origin != Origin::Errands && other.must_precede(&bytes, Access::Write)
        })
    }

    /// Waits for all that may be using it.
    #[inline]
    pub(super) fn wait_for_all(&self) -> Result<()> {
        self.wait_with_strangers(&|_| true).map(drop)
    }

    fn wait_with_strangers(&self, is_wanted: &dyn Fn(&Use) -> bool) -> Result<bool> {
        let record = lock(&self.record);
        let is_handed_out = record.is_handed_out;
        self.wait_for(record, is_wanted)?;
        if is_handed_out {
            self.home().wait()?;
        }
        Ok(is_handed_out)
    }

    fn wait_for(&self, record: MutexGuard<Record>, is_wanted: &dyn Fn(&Use) -> bool) -> Result<()> {
        let mut pending = Vec::new();
        for other in &record.uses {
            if !other.is_done() && is_wanted(other) {
                pending.push((other.timeline.clone(), other.ticket));
            }
        }
        drop(record);
        for (timeline, ticket) in pending {
            while !timeline.progress.has_reached(ticket) {
                if timeline.enqueued() < ticket {
                    // Another thread is in the middle of enqueueing it.
                    std::thread::yield_now();
                } else if !timeline.wait(ticket)? {
                    self.wait_for_unreachable(&timeline, ticket)?;
                }
            }
        }
        Ok(())
    }

    #[cold]
    fn wait_for_unreachable(&self, timeline: &Timeline, ticket: u64) -> Result<()> {
        let end = timeline.enqueued().min(ticket);
        self.home().wait()?;
        timeline.progress.reach(end);
        Ok(())
    }

    /// Stops following its uses. Work that named no stream is done first, as no one could wait for
    /// that.
    pub(super) fn hand_out(self: &Arc<Self>) -> Result<()> {
        if IN_CALLBACK.get() {
            let memory = self.clone();
            defer_call(move || _ = memory.hand_out());
            return Ok(());
        }
        let mut record = lock(&self.record);
        record.is_handed_out = true;
        self.wait_for(record, &|other| {
            other.timeline.origin == Origin::Errands && other.access == Access::Write
        })
    }
}

impl Record {
    /// Frees `block` after all these uses, with no wait on the host unless it is handed out.
    fn give_back(&self, home: &Home, block: Block, birth: &Arc<Timeline>) -> Result<()> {
        let Self { uses, is_handed_out, .. } = self;
        if *is_handed_out {
            home.wait_to_release()?;
        }
        if *is_handed_out || uses.iter().all(Use::is_done) {
            if !(block.is_worth_keeping() && birth.take_back(block, true)) {
                home.filler()?.take_back(block, false);
            }
            return Ok(());
        }
        for Use { timeline: last, ticket, .. } in uses {
            if !last.progress.has_reached(*ticket)
                && uses.iter().all(|other| last.follows(&other.timeline, other.ticket))
                && last.take_back(block, Arc::ptr_eq(last, birth))
            {
                return Ok(());
            }
        }
        let mut ends = Vec::new();
        for other in uses {
            ends.push((other.timeline.clone(), other.ticket));
        }
        super::free_after(home.context, &[block], &ends)
    }
}

/// Forgets the finished work of streams that are gone. If the record is long even so, it gives a use
/// for the new one to be merged with.
#[cold]
fn make_room(uses: &mut Vec<Use>, timeline: &Arc<Timeline>, access: Access) -> Option<usize> {
    for other in &*uses {
        other.timeline.poll_if_gone();
    }
    uses.retain(|other| !other.is_done());
    let is_alike = |other: &Use| Arc::ptr_eq(&other.timeline, timeline) && other.access == access;
    uses.iter().rposition(is_alike).filter(|_| uses.len() >= MANY_USES)
}

#[cold]
fn in_use_on_host(command: Command) -> super::CallError {
    invalid(command, "the managed memory is in use on the host".to_owned())
}

impl Drop for Memory {
    fn drop(&mut self) {
        let Some(context) = &self.context else { return };
        if IN_CALLBACK.get() {
            let mut later = Self::new(Some(context), Source::Nothing, false);
            mem::swap(&mut self.record, &mut later.record);
            return defer(Box::new(later));
        }
        let record = self.record.get_mut().unwrap_or_else(PoisonError::into_inner);
        if let Source::Pool(block, birth) = &record.source {
            // A failure could only leak it.
            let _ = record.give_back(context.home(), *block, birth);
        }
    }
}
