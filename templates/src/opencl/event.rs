//! Asking for an event, and waiting for it.

use super::{Error, Event, ExecutionStatus, Result, sys, wait_for_events};
use std::time::Duration;

/// The last argument of an enqueue: [`WithEvent`] or [`NoEvent`].
pub trait EventRequest: Sealed {
    /// What the enqueue returns.
    type Output;

    #[doc(hidden)]
    fn target(self, place: &mut sys::cl_event) -> *mut sys::cl_event;

    /// # Safety
    /// An enqueue has succeeded with the `target` that this request gave for `event`.
    #[doc(hidden)]
    unsafe fn output(event: sys::cl_event) -> Self::Output;
}

mod sealed {
    pub trait Sealed {}
}

use sealed::Sealed;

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

    #[inline]
    fn target(self, place: &mut sys::cl_event) -> *mut sys::cl_event {
        place
    }

    #[inline]
    unsafe fn output(event: sys::cl_event) -> Event {
        // SAFETY: the enqueue has given us a reference.
        unsafe { Event::from_raw(event) }
    }
}

impl EventRequest for NoEvent {
    type Output = ();

    #[inline]
    fn target(self, _: &mut sys::cl_event) -> *mut sys::cl_event {
        std::ptr::null_mut()
    }

    #[inline]
    unsafe fn output(_: sys::cl_event) {}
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
