//! Events, and what they tell of the order of work.

use super::sys::{self, Command};
use super::{
    Capture, Event, EventRecordFlags, EventWaitFlags, Exposure, Fate, Horizon, Known, OwnedHandle,
};
use super::{
    NOT_RUNNING, Owner, Release, Resource, Result, Scope, Stream, StreamState, Timeline, Work,
};
use super::{admit, driver, invalid, is_ready, lock};
use std::sync::{Arc, Mutex, MutexGuard, Weak};
use std::{ptr, time::Duration};

/// How many events of one kind a stream keeps to record again.
const MOST_SPARE_EVENTS: usize = 32;

pub(super) struct EventState {
    /// Whether others may record it, so that `last` proves nothing.
    pub(super) is_handed_out: bool,
    last: Recorded,
    /// How often we have recorded it.
    count: u64,
    /// The stream that takes it back, and whether it has timing.
    lender: Option<(Arc<Timeline>, bool)>,
}

/// Where we have last recorded an event.
enum Recorded {
    Never,
    After(Horizon),
    InCapture(Weak<Capture>),
}

impl EventState {
    #[inline]
    pub(super) fn new(owner: &Owner) -> Self {
        Self { is_handed_out: !owner.is_maker, last: Recorded::Never, count: 0, lender: None }
    }

    /// Gives the event `raw`, whose state this is, back to its stream. Returns whether it did.
    pub(super) fn keep_for_reuse(&self, raw: sys::CUevent) -> bool {
        let (Some((timeline, has_timing)), Recorded::After(_), false) =
            (&self.lender, &self.last, self.is_handed_out)
        else {
            return false;
        };
        let events = &mut lock(&timeline.state).events[usize::from(*has_timing)];
        let has_room = events.len() < MOST_SPARE_EVENTS;
        if has_room {
            events.push(raw);
        }
        has_room
    }

    /// Notes that the event has happened.
    #[inline]
    fn settle(&self) {
        if let (Recorded::After(horizon), false) = (&self.last, self.is_handed_out) {
            horizon.settle();
        }
    }
}

impl Stream {
    /// A new event, which happens when the work so far is done. It can be timed.
    #[inline]
    pub fn mark(&self) -> Result<Event> {
        self.new_event(&mut self.timeline().begin(Command::cuEventRecord)?, true)
    }

    /// Closes `work`, which is this stream's, and records a new event after it.
    #[inline]
    pub(super) fn new_event(&self, work: &mut Work, has_timing: bool) -> Result<Event> {
        let mut state = lock(&work.timeline.state);
        let spare = state.events[usize::from(has_timing)].pop();
        let place = work.place(&mut state);
        drop(state);
        let mut raw = spare.unwrap_or(ptr::null_mut());
        if spare.is_none() {
            let flags =
                if has_timing { sys::CU_EVENT_DEFAULT } else { sys::CU_EVENT_DISABLE_TIMING };
            // SAFETY: it writes one handle.
            unsafe { driver!(work.scope, cuEventCreate(&mut raw, flags)) }?;
        }
        // SAFETY: both are alive.
        let recorded = unsafe { driver!(work.scope, cuEventRecord(raw, work.stream())) };
        // Without a context it would be destroyed in whichever is current when the stream ends.
        let lender = self.0.context().map(|_| (work.timeline.clone(), has_timing));
        let last = if recorded.is_ok() { place } else { Recorded::Never };
        let state = Mutex::new(EventState { is_handed_out: false, last, count: 0, lender });
        let (release, owner) = (Release::By(Command::cuEventDestroy), Owner::of(&[self]));
        let event = Resource::new(raw.cast(), release, Known::Event(state), owner);
        recorded.map(|()| Event(OwnedHandle(Arc::new(event))))
    }

    /// Makes later work on this stream wait for `event`. The host does not wait.
    ///
    /// If the event is from a capture, this stream joins that until it ends.
    #[inline]
    pub fn wait_for(&self, event: &Event) -> Result<()> {
        self.wait_event(event, EventWaitFlags::DEFAULT)
    }

    /// As [`wait_for`](Self::wait_for), with flags.
    #[doc(alias = "cuStreamWaitEvent")]
    #[inline]
    pub fn wait_event(&self, event: &Event, flags: EventWaitFlags) -> Result<()> {
        let work = self.timeline().begin(Command::cuStreamWaitEvent)?;
        let of_event = event.state();
        let capture = match &of_event.last {
            Recorded::InCapture(capture) => Some(capture),
            _ => None,
        };
        if work.is_captured() {
            let is_outside = matches!(of_event.last, Recorded::After(_)) && !of_event.is_handed_out;
            if is_outside && flags.as_raw() == sys::CU_EVENT_WAIT_DEFAULT {
                work.refuse_capture("and the event is from outside the capture")?;
            }
            // With `EXTERNAL` it becomes a node.
            work.keep(&event.0);
        } else if capture.is_some_and(|capture| capture.strong_count() > 0) {
            self.check_may_join(&work)?;
        }
        let (timeline, mut state) = (work.timeline, lock(&work.timeline.state));
        if !work.is_captured() && (capture.is_some() || of_event.is_handed_out) {
            // Their work would be captured, though they have seen that it runs.
            if capture.is_some() && state.users > 1 {
                let explanation = "another thread is using the stream, so it cannot join a capture";
                return Err(invalid(work.command, explanation.to_owned()));
            }
            timeline.expose(&mut state, Exposure::Joined);
            state.capture = capture.cloned().unwrap_or_default();
        }
        let (stream, raw) = (work.stream(), event.0.peek().cast());
        // SAFETY: both are alive.
        unsafe { driver!(work.scope, cuStreamWaitEvent(stream, raw, flags.as_raw())) }?;
        match (&work.fate, &of_event.last) {
            (Fate::Runs, Recorded::After(horizon)) if !of_event.is_handed_out => {
                work.comes_after(&mut state, horizon);
            }
            (Fate::Runs, Recorded::InCapture(capture)) => {
                drop(state);
                if let Some(capture) = capture.upgrade() {
                    lock(&capture.0).objects.push(self.0.clone());
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// A stream that is ordered with the null stream would make that a part of the capture too.
    #[inline]
    fn check_may_join(&self, work: &Work) -> Result<()> {
        let mut flags = 0;
        // SAFETY: it writes one number.
        unsafe { driver!(work.scope, cuStreamGetFlags(work.stream(), &mut flags)) }?;
        if flags & sys::CU_STREAM_NON_BLOCKING == 0 {
            let explanation = "only a `NON_BLOCKING` stream may join a closure's capture";
            return Err(invalid(work.command, explanation.to_owned()));
        }
        Ok(())
    }
}

impl Work<'_> {
    /// Closes it, and says where an event is that is recorded next.
    #[inline]
    fn place(&mut self, state: &mut StreamState) -> Recorded {
        match &self.fate {
            Fate::Runs => Recorded::After(self.horizon(state)),
            Fate::Kept(capture) => Recorded::InCapture(Arc::downgrade(capture)),
            Fate::Taken => Recorded::InCapture(Weak::new()),
        }
    }
}

impl Event {
    /// Makes it happen when the work so far on `stream` is done, in place of any earlier time.
    #[doc(alias = "cuEventRecord")]
    #[inline]
    pub fn record(&self, stream: &Stream) -> Result<()> {
        // SAFETY: both are alive.
        self.record_by(stream, Command::cuEventRecord, &|work, raw| unsafe {
            driver!(work.scope, cuEventRecord(raw, work.stream()))
        })
    }

    /// As [`record`](Self::record), with flags.
    #[doc(alias = "cuEventRecordWithFlags")]
    #[inline]
    pub fn record_with_flags(&self, stream: &Stream, flags: EventRecordFlags) -> Result<()> {
        let is_node = flags.as_raw() != sys::CU_EVENT_RECORD_DEFAULT;
        self.record_by(stream, Command::cuEventRecordWithFlags, &|work, raw| {
            if is_node {
                work.keep(&self.0);
            }
            // SAFETY: both are alive.
            unsafe {
                driver!(work.scope, cuEventRecordWithFlags(raw, work.stream(), flags.as_raw()))
            }
        })?;
        if is_node {
            // Each launch of the graph records it, and until then it is in no capture.
            let mut state = self.state();
            (state.is_handed_out, state.last) = (true, Recorded::Never);
        }
        Ok(())
    }

    #[inline]
    fn record_by(
        &self,
        stream: &Stream,
        command: Command,
        record: &dyn Fn(&Work, sys::CUevent) -> Result<()>,
    ) -> Result<()> {
        let mut work = stream.timeline().begin(command)?;
        let place = work.place(&mut lock(&stream.timeline().state));
        let mut state = self.state();
        record(&work, self.0.peek().cast())?;
        (state.last, state.count) = (place, state.count + 1);
        Ok(())
    }

    /// Waits for it to happen.
    #[doc(alias = "cuEventSynchronize")]
    #[inline]
    pub fn synchronize(&self) -> Result<()> {
        let (scope, state) = self.ask(Command::cuEventSynchronize)?;
        let count = state.count;
        drop(state);
        // SAFETY: it is alive.
        unsafe { driver!(scope, cuEventSynchronize(self.0.peek().cast())) }?;
        let state = self.state();
        if state.count == count {
            state.settle();
        }
        Ok(())
    }

    /// Whether it has happened.
    #[inline]
    pub fn is_done(&self) -> Result<bool> {
        is_ready(self.query())
    }

    /// As [`is_done`](Self::is_done), with the error `NOT_READY` for "no".
    #[doc(alias = "cuEventQuery")]
    #[inline]
    pub fn query(&self) -> Result<()> {
        admit(Command::cuEventQuery)?;
        self.query_admitted()
    }

    #[inline]
    pub(super) fn query_admitted(&self) -> Result<()> {
        let (scope, state) = self.ask_admitted(Command::cuEventQuery)?;
        // SAFETY: it is alive.
        unsafe { driver!(scope, cuEventQuery(self.0.peek().cast())) }?;
        state.settle();
        Ok(())
    }

    /// Waits for both events, and gives the device's time from `earlier` to this one; zero if they
    /// happened the other way round.
    #[doc(alias = "cuEventElapsedTime")]
    #[inline]
    pub fn duration_since(&self, earlier: &Self) -> Result<Duration> {
        earlier.synchronize()?;
        self.synchronize()?;
        let milliseconds = f64::from(earlier.elapsed_time(self)?);
        Ok(Duration::from_nanos((milliseconds * 1e6) as u64))
    }

    #[inline]
    fn ask(&self, command: Command) -> Result<(Scope, MutexGuard<'_, EventState>)> {
        admit(command)?;
        self.ask_admitted(command)
    }

    #[inline]
    fn ask_admitted(&self, command: Command) -> Result<(Scope, MutexGuard<'_, EventState>)> {
        let (scope, state) = (Scope::open(self.0.raw_context())?, self.state());
        if matches!(state.last, Recorded::InCapture(_)) && !state.is_handed_out {
            return Err(invalid(command, format!("the event is from a capture, {NOT_RUNNING}")));
        }
        Ok((scope, state))
    }

    #[inline]
    fn state(&self) -> MutexGuard<'_, EventState> {
        let Known::Event(state) = &self.0.0.known else { unreachable!("it is an event") };
        lock(state)
    }
}
