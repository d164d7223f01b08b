//! Callbacks of events, and ending user events.

use super::sys::Command;
use super::{
    CLOSURES, CommandType, Error, Event, EventCallback, ExecutionStatus, Fault, Result, Turn,
};
use super::{Kept, is_any_gate_shut};
use super::{enter, event_callback, fail_gate, failure, key_of, settle_gates, with_entry};
use std::mem::ManuallyDrop;

impl Event {
    /// Has `closure` called once the event has reached `status`, or has failed.
    #[doc(alias = "clSetEventCallback")]
    pub fn set_callback<F: EventCallback>(
        &self,
        status: ExecutionStatus,
        closure: F,
    ) -> Result<()> {
        // Intel's runtime answers for an event only while the program has a reference.
        let kept = Kept::new(key_of(self.0)).unwrap_or_default();
        self.set_plain_callback(status, move |event: &Self, mut reached: ExecutionStatus| {
            let _kept = kept;
            let has_failed = with_entry(key_of(event.0), |entry| {
                let notes = &mut entry.notes;
                notes.is_synchronised |= reached == ExecutionStatus::COMPLETE && !notes.has_failed;
                notes.has_failed
            });
            if has_failed == Some(true) && reached.error().is_none() {
                let code = Error::EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
                reached = ExecutionStatus::from_raw(code.as_raw());
            }
            closure(event, reached);
        })
    }

    fn set_plain_callback<F: EventCallback>(
        &self,
        status: ExecutionStatus,
        closure: F,
    ) -> Result<()> {
        let call = enter(Command::clSetEventCallback, &[self])?;
        let closure = CLOSURES.once(closure);
        // SAFETY: the function is the closure's, and takes any token.
        unsafe {
            let function = event_callback::<F>;
            call.check(call.clSetEventCallback(self.0, status.0, Some(function), closure.token()))?;
            if self.driver().has(Fault::OmitsCallbacks)
                && let Ok(reached) = self.command_execution_status()
                && reached.as_raw() <= 0
            {
                function(self.0, reached.0, closure.token());
            }
        }
        closure.keep();
        Ok(())
    }

    /// Drops `payload` once the command has ended, or never if the driver does not say when.
    pub(super) fn then_drop(&self, payload: Box<dyn Send>) {
        let payload = ManuallyDrop::new(payload);
        let _ = self.set_callback(ExecutionStatus::COMPLETE, move |_, _| {
            drop(ManuallyDrop::into_inner(payload));
        });
    }

    /// Ends a user event: well with `COMPLETE`, or with a negative number as its error.
    #[doc(alias = "clSetUserEventStatus")]
    #[inline]
    pub fn set_user_status(&self, status: ExecutionStatus) -> Result<()> {
        let call = enter(Command::clSetUserEventStatus, &[self])?;
        // NVIDIA's driver would end any event, while its command still uses the host's memory.
        if self.command_type().is_ok_and(|kind| kind != CommandType::USER) {
            return Err(
                failure(call.command, Error::INVALID_EVENT).explained("it is no user event")
            );
        }
        let _behind = status.error().map(|_| fail_gate(self));
        // SAFETY: the event is valid.
        let outcome = call.check(unsafe { call.clSetUserEventStatus(self.0, status.0) });
        if is_any_gate_shut() {
            settle_gates(&Turn::take());
        }
        outcome
    }
}
