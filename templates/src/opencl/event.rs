//! Asking for an event, and waiting for it.

use super::support::seal::Sealed;
use super::{Error, Event, ExecutionStatus, Result, wait_for_events};
use std::time::Duration;

/// The last argument of an enqueue: [`WithEvent`] or [`NoEvent`].
pub trait EventRequest: Sealed {
    /// What the enqueue returns.
    type Output;

    #[doc(hidden)]
    const IS_WANTED: bool;

    #[doc(hidden)]
    fn output(event: Option<Event>) -> Self::Output;
}

/// The enqueue returns the command's [`Event`].
#[derive(Debug, Clone, Copy)]
pub struct WithEvent;

/// The enqueue makes no event, which is cheaper.
#[derive(Debug, Clone, Copy)]
pub struct NoEvent;

impl Sealed for WithEvent {}

impl Sealed for NoEvent {}

impl EventRequest for WithEvent {
    type Output = Event;

    const IS_WANTED: bool = true;

    #[inline]
    fn output(event: Option<Event>) -> Event {
        event.expect("an enqueue that asked for an event has one")
    }
}

impl EventRequest for NoEvent {
    type Output = ();

    const IS_WANTED: bool = false;

    #[inline]
    fn output(_: Option<Event>) {}
}

impl Event {
    /// Waits until the command has ended. Inside a callback it is an error.
    #[doc(alias = "clWaitForEvents")]
    #[inline]
    pub fn wait(&self) -> Result<()> {
        wait_for_events(std::slice::from_ref(self))
    }

    /// How long the command ran. It has ended, on a queue with `PROFILING_ENABLE`.
    #[inline]
    pub fn duration(&self) -> Result<Duration> {
        Ok(Duration::from_nanos(
            self.profiling_command_end()?.saturating_sub(self.profiling_command_start()?),
        ))
    }
}

impl ExecutionStatus {
    /// Why the command failed, if it did.
    #[inline]
    pub fn error(self) -> Option<Error> {
        (self.as_raw() < 0).then_some(Error::from_raw(self.as_raw()))
    }
}
