//! Streams.

use super::sys::Command;
use super::{Context, Error, Result, Stream, StreamFlags, Timeline, driver};
use std::sync::Arc;

/// Why a stream or an event in a capture is not asked about: the driver would break the capture.
pub(super) const NOT_RUNNING: &str = "so its work is not running";

impl Stream {
    /// A stream that runs beside all others, the null stream too.
    #[doc(alias = "cuStreamCreate")]
    #[inline]
    pub fn new(context: &Context) -> Result<Self> {
        context.create_stream(StreamFlags::NON_BLOCKING)
    }

    /// Waits for its work so far.
    #[doc(alias = "cuStreamSynchronize")]
    #[inline]
    pub fn synchronize(&self) -> Result<()> {
        let work = self.timeline().begin(Command::cuStreamSynchronize)?;
        work.refuse_capture(NOT_RUNNING)?;
        work.finish()
    }

    /// Whether all its work is done.
    #[inline]
    pub fn is_done(&self) -> Result<bool> {
        is_ready(self.query())
    }

    /// As [`is_done`](Self::is_done), with the error `NOT_READY` for "no".
    #[doc(alias = "cuStreamQuery")]
    #[inline]
    pub fn query(&self) -> Result<()> {
        let mut work = self.timeline().begin(Command::cuStreamQuery)?;
        work.refuse_capture(NOT_RUNNING)?;
        let horizon = work.close();
        // SAFETY: the stream is alive.
        unsafe { driver!(work.scope, cuStreamQuery(work.stream())) }?;
        horizon.settle();
        Ok(())
    }

    #[inline]
    pub(super) fn timeline(&self) -> &Arc<Timeline> {
        self.0.timeline().expect("it is a stream")
    }
}

#[inline]
pub(super) fn is_ready(answer: Result<()>) -> Result<bool> {
    match answer {
        Ok(()) => Ok(true),
        Err(error) if error.code() == Some(Error::NOT_READY) => Ok(false),
        Err(error) => Err(error),
    }
}
