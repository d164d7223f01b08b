//! What is known of one stream, and how others wait for it.
//!
//! A wait for a stream that captures breaks the capture, and asking first leaves a race. So others
//! touch a stream only under its lock, and only while nothing can begin a capture without that
//! lock. Otherwise they have its marker: an event that is then recorded after each piece of work.

use super::sys::{self, Command};
use super::{Capture, Horizon, OwnedHandle, Owner, Progress, Result, Scope, Spares};
use super::{defer, driver, lock};
use std::sync::{Arc, Mutex, Weak};
use std::{mem, ptr};

/// Whose stream it is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    /// It ends with its handle.
    Handle,
    /// The null stream, which all handles of a context share.
    Null,
    /// We made it for work that names no stream.
    Errands,
    /// Its handle means another stream in each thread or context, so nothing is known of its work.
    Unknown,
}

/// Who could make a stream capture.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Exposure {
    /// We alone, with its lock.
    Private,
    /// It has waited for an event that may be in a capture. The driver tells when that is over.
    Joined,
    /// Anybody, at any time.
    HandedOut,
    /// Nobody: it is destroyed, or no longer lent to us.
    Gone,
}

pub(super) struct Timeline {
    pub(super) stream: sys::CUstream,
    pub(super) context: sys::CUcontext,
    pub(super) family: sys::CUcontext,
    pub(super) origin: Origin,
    pub(super) progress: Progress,
    pub(super) state: Mutex<StreamState>,
    /// Whoever holds a timeline keeps its family's context alive, but not a green one.
    green: Option<OwnedHandle>,
}

// SAFETY: the pointers are the driver's, which may be called from any thread.
unsafe impl Send for Timeline {}
// SAFETY: as above.
unsafe impl Sync for Timeline {}

pub(super) struct StreamState {
    pub(super) exposure: Exposure,
    /// The last ticket, and those whose work is still being enqueued.
    pub(super) issued: u64,
    pub(super) open: Vec<u64>,
    /// How many calls are using the stream.
    pub(super) users: usize,
    marker: sys::CUevent,
    /// The marker is after all uses of memory up to this ticket. `None` if it could not be recorded.
    pub(super) marked: Option<u64>,
    /// What its next work comes after, on other streams.
    pub(super) after: Horizon,
    /// The closure's capture that it was last made a part of.
    pub(super) capture: Weak<Capture>,
    pub(super) spares: Spares,
    /// Events to record again: without timing, and with.
    pub(super) events: [Vec<sys::CUevent>; 2],
}

impl StreamState {
    /// The ticket up to which all work is enqueued.
    #[inline]
    pub(super) fn enqueued(&self) -> u64 {
        self.open.first().map_or(self.issued, |first| first - 1)
    }
}

impl Timeline {
    /// For a new handle of `stream`.
    pub(super) fn of_stream(stream: sys::CUstream, owner: &Owner) -> Arc<Self> {
        let Some((context, state)) = owner
            .context
            .as_ref()
            .and_then(|held| Some((held.peek().cast(), held.context_state()?)))
        else {
            let none = ptr::null_mut();
            return Arc::new(Self::new(stream, [none; 2], Origin::Unknown, Exposure::HandedOut));
        };
        let add = |origin, exposure| {
            let mut timeline = Self::new(stream, [context, state.family], origin, exposure);
            timeline.green = state.green.clone();
            state.home().add(timeline)
        };
        match stream {
            _ if is_per_thread(stream) => add(Origin::Unknown, Exposure::HandedOut),
            _ if stream.is_null() && state.green.is_none() => state
                .home()
                .null_stream
                .get_or_init(|| add(Origin::Null, Exposure::HandedOut))
                .clone(),
            _ if owner.is_maker => add(Origin::Handle, Exposure::Private),
            _ => add(Origin::Handle, Exposure::HandedOut),
        }
    }

    /// A new stream, which is destroyed with the result. Its work goes before the program's.
    pub(super) fn of_our_own(context: sys::CUcontext) -> Result<Self> {
        let (scope, mut stream) = (Scope::open(context)?, ptr::null_mut());
        let (flags, first) = (sys::CU_STREAM_NON_BLOCKING, i32::from(i16::MIN));
        // SAFETY: it writes one handle, and takes the nearest priority that there is.
        unsafe { driver!(scope, cuStreamCreateWithPriority(&mut stream, flags, first)) }?;
        Ok(Self::new(stream, [context; 2], Origin::Errands, Exposure::Private))
    }

    fn new(
        stream: sys::CUstream,
        [context, family]: [sys::CUcontext; 2],
        origin: Origin,
        exposure: Exposure,
    ) -> Self {
        let state = Mutex::new(StreamState {
            exposure,
            issued: 0,
            // With room, so that a launch does not allocate.
            open: Vec::with_capacity(8),
            after: Horizon::with_room(8),
            users: 0,
            marker: ptr::null_mut(),
            marked: None,
            capture: Weak::new(),
            spares: Spares::default(),
            events: [Vec::new(), Vec::new()],
        });
        let progress = Progress::new(origin != Origin::Errands);
        Self { stream, context, family, origin, progress, state, green: None }
    }

    pub(super) fn enqueued(&self) -> u64 {
        lock(&self.state).enqueued()
    }

    /// Whether its next work comes after `ticket` of `other`.
    pub(super) fn follows(&self, other: &Self, ticket: u64) -> bool {
        ptr::eq(self, other)
            || other.progress.has_reached(ticket)
            || lock(&self.state).after.covers(&other.progress, ticket)
    }

    /// Records the marker. The stream is alive and is not capturing, and `state` is its own.
    pub(super) fn mark(&self, scope: &Scope, state: &mut StreamState) -> Result<()> {
        state.marked = None;
        // SAFETY: the caller's promise; the event is ours.
        unsafe {
            if state.marker.is_null() {
                let (mut of_context, mut flags) = (0, sys::CU_EVENT_DISABLE_TIMING);
                driver!(scope, cuCtxGetFlags(&mut of_context))?;
                if of_context & sys::CU_CTX_SCHED_BLOCKING_SYNC != 0 {
                    flags |= sys::CU_EVENT_BLOCKING_SYNC;
                }
                driver!(scope, cuEventCreate(&mut state.marker, flags))?;
            }
            driver!(scope, cuEventRecord(state.marker, self.stream))?;
        }
        state.marked = Some(state.enqueued());
        Ok(())
    }

    /// An event that is after the work with `ticket`, and the last ticket that it is known to be
    /// after. `None` if there is none, and the stream cannot be asked for one.
    pub(super) fn marker(&self, ticket: u64) -> Result<Option<(sys::CUevent, u64)>> {
        let mut state = lock(&self.state);
        if state.exposure == Exposure::Private && state.marked.is_none_or(|last| last < ticket) {
            self.mark(&Scope::open(self.context)?, &mut state)?;
        }
        Ok(state.marked.map(|last| (state.marker, last)))
    }

    /// Waits for the work with `ticket`. Returns false if it cannot be reached.
    pub(super) fn wait(&self, ticket: u64) -> Result<bool> {
        let Some((marker, last)) = self.marker(ticket)? else { return Ok(false) };
        // SAFETY: the event lives as long as `self`.
        unsafe { driver!(Scope::open(self.context)?, cuEventSynchronize(marker)) }?;
        self.progress.reach(last);
        Ok(true)
    }

    /// Waits for as much of its work as can be reached.
    pub(super) fn wait_for_all(&self) -> Result<()> {
        self.wait(u64::MAX).map(drop)
    }

    /// Asks whether a stream that is gone has finished, since nothing else would tell.
    pub(super) fn poll_if_gone(&self) {
        let state = lock(&self.state);
        if let (Exposure::Gone, Some(last)) = (state.exposure, state.marked)
            && let Ok(scope) = Scope::open(self.context)
            // SAFETY: the event is alive.
            && unsafe { driver!(scope, cuEventQuery(state.marker)) }.is_ok()
        {
            self.progress.reach(last);
        }
    }

    /// From now on, others go by the marker.
    pub(super) fn expose(&self, state: &mut StreamState, exposure: Exposure) {
        if state.exposure == Exposure::Private {
            state.marked = None;
            let is_over = exposure == Exposure::Gone && self.progress.has_reached(state.issued);
            if !is_over && let Ok(scope) = Scope::open(self.context) {
                let _ = self.mark(&scope, state);
            }
        }
        if exposure != Exposure::Joined || state.exposure == Exposure::Private {
            state.exposure = exposure;
        }
    }

    pub(super) fn hand_out(&self) {
        self.expose(&mut lock(&self.state), Exposure::HandedOut);
    }

    /// For when the last clone of a handle is dropped.
    pub(super) fn lose_handle(self: &Arc<Self>) {
        if self.origin != Origin::Null {
            self.retire();
        }
    }

    /// Frees the memory that it has kept, and makes no further use of the stream.
    pub(super) fn retire(self: &Arc<Self>) {
        let mut state = lock(&self.state);
        state.spares.give_up_all();
        if state.exposure == Exposure::Private {
            self.free_spares(&mut state);
        }
        self.expose(&mut state, Exposure::Gone);
        let (blocks, end) = (mem::take(&mut state.spares.to_free), state.issued);
        drop(state);
        if !blocks.is_empty() {
            let _ = super::free_after(self.family, &blocks, &[(self.clone(), end)]);
        }
    }

    /// The null stream is a part of the capture of any stream that is not `NON_BLOCKING`, and using
    /// it would break that.
    #[inline]
    pub(super) fn check_null_stream(&self, scope: &Scope, command: Command) -> Result<()> {
        if self.stream.addr() <= LEGACY {
            self.is_capturing(scope, command)?;
        }
        Ok(())
    }

    /// Only for a caller that is itself using the stream.
    pub(super) fn is_capturing(&self, scope: &Scope, command: Command) -> Result<bool> {
        let mut status = 0;
        // SAFETY: the caller holds the stream.
        match unsafe { driver!(scope, cuStreamIsCapturing(self.stream, &mut status)) } {
            Ok(()) => Ok(status != sys::CU_STREAM_CAPTURE_STATUS_NONE),
            Err(error) => Err(error.explained(&format!("the stream cannot be used for {command}"))),
        }
    }
}

/// The numbers of `CU_STREAM_LEGACY` and `CU_STREAM_PER_THREAD`.
const LEGACY: usize = 1;
const PER_THREAD: usize = 2;

fn is_per_thread(stream: sys::CUstream) -> bool {
    let null_is_per_thread = || Command::cuStreamQuery.symbol().to_bytes().ends_with(b"_ptsz");
    stream.addr() == PER_THREAD || (stream.is_null() && null_is_per_thread())
}

impl Drop for Timeline {
    fn drop(&mut self) {
        // No memory names it any more, so no horizon need keep it.
        self.progress.reach(u64::MAX);
        let state = lock(&self.state);
        if let Ok(scope) = Scope::open(self.context) {
            // SAFETY: they are ours, and the driver keeps each for as long as it needs it.
            unsafe {
                let marker = [state.marker];
                for events in [&state.events[0][..], &state.events[1], &marker] {
                    for &event in events {
                        if !event.is_null() {
                            let _ = driver!(scope, cuEventDestroy(event));
                        }
                    }
                }
                if self.origin == Origin::Errands {
                    let _ = driver!(scope, cuStreamDestroy(self.stream));
                }
            }
        }
        // Dropping a handle may run a closure's destructor, and the caller may hold a lock.
        if let Some(green) = self.green.take() {
            defer(Box::new(green));
        }
    }
}
