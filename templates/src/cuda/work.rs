//! Enqueueing one piece of work, in order with what has used its memory.

use super::sys::{self, Command};
use super::{
    Access, Exposure, Horizon, Origin, OwnedHandle, Result, Scope, Span, StreamState, Timeline,
};
use super::{admit, driver, invalid, lock};
use std::cell::Cell;
use std::sync::{Arc, Mutex};

/// What a closure's capture has used so far.
#[derive(Default)]
pub(super) struct Capture(pub(super) Mutex<Captured>);

#[derive(Default)]
pub(super) struct Captured {
    pub(super) memory: Vec<(Span, Access)>,
    pub(super) objects: Vec<OwnedHandle>,
}

/// What becomes of a stream's work.
pub(super) enum Fate {
    Runs,
    /// It goes into a closure's graph. That capture does not end while this is held.
    Kept(Arc<Capture>),
    /// It goes into a graph that we know nothing of.
    Taken,
}

/// A call that is using a stream. Its work counts as enqueued once this is closed or dropped.
pub(super) struct Work<'a> {
    pub(super) timeline: &'a Arc<Timeline>,
    pub(super) command: Command,
    pub(super) ticket: u64,
    pub(super) fate: Fate,
    is_open: bool,
    /// Whether memory may rely on it, so that the marker must come after it.
    has_touched: Cell<bool>,
    pub(super) scope: Scope,
}

impl Timeline {
    /// The caller holds a handle of the stream, or an errand.
    pub(super) fn begin(self: &Arc<Self>, command: Command) -> Result<Work<'_>> {
        admit(command)?;
        self.begin_admitted(command)
    }

    /// As [`begin`](Self::begin), within another call or a drop.
    pub(super) fn begin_admitted(self: &Arc<Self>, command: Command) -> Result<Work<'_>> {
        let scope = Scope::open(self.context)?;
        let (mut state, mut fate) = (lock(&self.state), Fate::Runs);
        if state.exposure != Exposure::Private {
            let capture = state.capture.upgrade();
            // It holds this lock while it ends, so the driver's answer stays true.
            drop(capture.as_ref().map(|capture| lock(&capture.0)));
            if self.is_capturing(&scope, command)? {
                fate = capture.map_or(Fate::Taken, Fate::Kept);
            } else {
                self.free_spares(&mut state);
                if state.exposure == Exposure::Joined {
                    state.exposure = Exposure::Private;
                }
            }
        }
        state.issued += 1;
        state.users += 1;
        let ticket = state.issued;
        state.open.push(ticket);
        let has_touched = Cell::new(false);
        Ok(Work { timeline: self, command, ticket, fate, is_open: true, has_touched, scope })
    }
}

impl Work<'_> {
    #[inline]
    pub(super) fn stream(&self) -> sys::CUstream {
        self.timeline.stream
    }

    #[inline]
    pub(super) fn is_captured(&self) -> bool {
        !matches!(self.fate, Fate::Runs)
    }

    /// For what a graph cannot do, with the reason.
    pub(super) fn refuse_capture(&self, reason: &str) -> Result<()> {
        if self.is_captured() {
            return Err(invalid(self.command, format!("the stream is capturing, {reason}")));
        }
        Ok(())
    }

    /// Checks that what is called `name` is memory of the context `family`, as the stream's is.
    pub(super) fn check_family(&self, name: &str, family: sys::CUcontext) -> Result<()> {
        if family != self.timeline.family {
            return Err(invalid(self.command, format!("`{name}` is not in the stream's context")));
        }
        Ok(())
    }

    /// As [`touch`](Self::touch), for memory that must be in the stream's context.
    pub(super) fn touch_own(&self, name: &str, span: &Span, access: Access) -> Result<()> {
        self.check_family(name, span.memory.family)?;
        self.touch(span, access)
    }

    /// Orders this work after the uses of `span` that it must follow, and notes its own.
    pub(super) fn touch(&self, span: &Span, access: Access) -> Result<()> {
        let is_followed =
            self.timeline.origin != Origin::Unknown && span.memory.family == self.timeline.family;
        self.has_touched.set(true);
        match &self.fate {
            Fate::Runs if is_followed => span.memory.note(self, span.bytes(), access),
            Fate::Runs => {
                drop(span.memory.order(self, span.bytes(), access)?);
                span.memory.hand_out()
            }
            Fate::Taken => span.memory.hand_out(),
            Fate::Kept(_) if span.memory.is_fleeting => {
                self.refuse_capture("and the graph would outlast the mapping")
            }
            Fate::Kept(capture) => {
                let memory = &mut lock(&capture.0).memory;
                if !memory.iter().any(|(other, how)| other.is(span) && *how == access) {
                    memory.push((span.clone(), access));
                }
                Ok(())
            }
        }
    }

    /// Makes a closure's graph keep `object` alive.
    #[inline]
    pub(super) fn keep(&self, object: &OwnedHandle) {
        if let Fate::Kept(capture) = &self.fate {
            let objects = &mut lock(&capture.0).objects;
            if !objects.iter().any(|other| Arc::ptr_eq(&other.0, &object.0)) {
                objects.push(object.clone());
            }
        }
    }

    /// Orders this work after `ticket` of `other`. Returns false if that cannot be reached.
    pub(super) fn follow(&self, other: &Timeline, ticket: u64) -> Result<bool> {
        if self.timeline.follows(other, ticket) {
            return Ok(true);
        }
        let Some((marker, last)) = other.marker(ticket)? else { return Ok(false) };
        // SAFETY: the event lives as long as `other`, and is in no capture.
        unsafe { driver!(self.scope, cuStreamWaitEvent(self.stream(), marker, 0)) }?;
        if self.timeline.origin != Origin::Unknown {
            lock(&self.timeline.state).after.add(&other.progress, last);
        }
        Ok(true)
    }

    /// Notes that the stream, whose `state` this is, has been made to wait for `horizon`.
    #[inline]
    pub(super) fn comes_after(&self, state: &mut StreamState, horizon: &Horizon) {
        if self.timeline.origin != Origin::Unknown {
            self.has_touched.set(true);
            state.after.merge(horizon);
        }
    }

    /// Closes it, and gives all that the stream's next work comes after.
    pub(super) fn close(&mut self) -> Horizon {
        self.horizon(&mut lock(&self.timeline.state))
    }

    /// As [`close`](Self::close), with the stream's state at hand.
    pub(super) fn horizon(&mut self, state: &mut StreamState) -> Horizon {
        self.close_in(state);
        let mut horizon = Horizon::with_room(0);
        horizon.merge(&state.after);
        horizon.add(&self.timeline.progress, state.enqueued());
        horizon
    }

    fn close_in(&mut self, state: &mut StreamState) {
        if std::mem::take(&mut self.is_open) {
            state.open.retain(|ticket| *ticket != self.ticket);
            if state.exposure == Exposure::Private || self.timeline.origin == Origin::Unknown {
                return;
            }
            if self.has_touched.get() && !self.is_captured() {
                let _ = self.timeline.mark(&self.scope, state);
            } else {
                state.marked = state.marked.and(Some(state.enqueued()));
            }
        }
    }

    /// Waits for the stream, which is not capturing.
    pub(super) fn finish(mut self) -> Result<()> {
        let horizon = self.close();
        // SAFETY: the caller holds the stream.
        unsafe { driver!(self.scope, cuStreamSynchronize(self.stream())) }?;
        horizon.settle();
        Ok(())
    }
}

impl Drop for Work<'_> {
    fn drop(&mut self) {
        let mut state = lock(&self.timeline.state);
        self.close_in(&mut state);
        state.users -= 1;
    }
}
