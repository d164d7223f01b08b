//! Streams and events.

use super::{Context, Error, Event, EventFlags, EventWaitFlags, Result, Stream, StreamFlags};
use std::time::Duration;

impl Stream {
    /// A stream that runs beside all others, the null stream too.
    #[doc(alias = "cuStreamCreate")]
    #[inline]
    pub fn new(context: &Context) -> Result<Self> {
        context.create_stream(StreamFlags::NON_BLOCKING)
    }

    /// A new event, which happens when the work so far is done. It can be timed.
    #[inline]
    pub fn mark(&self) -> Result<Event> {
        let event = self.context()?.create_event(EventFlags::DEFAULT)?;
        event.record(self)?;
        Ok(event)
    }

    /// Makes later work on this stream wait for `event`. The host does not wait.
    #[inline]
    pub fn wait_for(&self, event: &Event) -> Result<()> {
        self.wait_event(event, EventWaitFlags::DEFAULT)
    }

    /// Whether all its work is done.
    #[inline]
    pub fn is_done(&self) -> Result<bool> {
        is_ready(self.query())
    }
}

impl Event {
    /// Whether it has happened.
    #[inline]
    pub fn is_done(&self) -> Result<bool> {
        is_ready(self.query())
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
}

#[inline]
fn is_ready(answer: Result<()>) -> Result<bool> {
    match answer {
        Ok(()) => Ok(true),
        Err(error) if error.code() == Some(Error::NOT_READY) => Ok(false),
        Err(error) => Err(error),
    }
}
