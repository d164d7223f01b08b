//! What every enqueue does with its wait list and its event.

use super::sys::{self, Command};
use super::{
    After, Call, CommandQueue, Cot, Event, EventRequest, Fault, Kept, Object, Result, Turn,
};
use super::{
    ErrorKind, IN_CALLBACK, has_any_gate_failed, is_marked_failed, refusal, take_failure,
    wait_for_gates,
};
use super::{enter, failed_before, gates_before, is_any_gate_shut, key_of, put_behind, raw_at};
use std::mem::ManuallyDrop;
use std::ptr;

/// A command that may go to the driver.
pub(super) struct Enqueue<'a> {
    command: Command,
    queue: Option<&'a CommandQueue>,
    /// The wait list, if the call waits for it.
    awaited: &'a [Event],
    /// The gates that it will be behind, none of which starts to fail during the turn.
    gated: Option<(Vec<Kept>, Turn)>,
    event: sys::cl_event,
}

impl Call {
    /// `objects` are the call's: as a rule its queue is the first, and its wait list the last.
    #[inline]
    pub(super) fn enqueue<'a>(&self, objects: &[&'a dyn Object]) -> Result<Enqueue<'a>> {
        let queue = objects.first().and_then(|object| object.as_queue());
        let events = objects.last().map_or(&[][..], |object| object.as_events());
        let (command, event) = (self.command, ptr::null_mut());
        let mut enqueue = Enqueue { command, queue, awaited: &[], gated: None, event };
        if !events.is_empty() || is_any_gate_shut() || has_any_gate_failed() {
            enqueue.prepare(events, self.blocks.get())?;
        }
        Ok(enqueue)
    }
}

impl<'a> Enqueue<'a> {
    fn prepare(&mut self, events: &'a [Event], blocks: bool) -> Result<()> {
        let is_after_all =
            events.is_empty() && (self.command.name().contains("Marker") || self.is_barrier());
        let after = if is_after_all { After::All } else { After::InOrder };
        let queue = self.queue.map(|queue| (queue, after));
        if blocks {
            self.awaited = events;
            if wait_for_gates(self.command, events, queue)? | self.queue.is_some_and(take_failure) {
                return Err(failed_before(self.command).explained("a command before it has failed"));
            }
        } else if is_any_gate_shut() || events.iter().any(Event::is_shut_gate) {
            let turn = Turn::take();
            let gates = gates_before(&turn, events, queue);
            // Another thread is failing it.
            if gates.iter().any(|gate| is_marked_failed(gate.0)) {
                return Err(failed_before(self.command));
            }
            self.gated = (!gates.is_empty()).then_some((gates, turn));
        }
        let mut flushed = None;
        for (index, event) in events.iter().enumerate() {
            if event.has_failed() {
                let explanation = format!("event {index} of the wait list has failed");
                return Err(failed_before(self.command).explained(&explanation));
            }
            // Another queue's command need never start unless that queue is flushed.
            let theirs = event.known_queue();
            if let Some(key) = theirs.filter(|_| theirs != flushed && theirs != self.key()) {
                // SAFETY: the event keeps its queue.
                let other = unsafe { CommandQueue::lent(raw_at(key)) };
                // Such a driver runs the other queue when it has to, and a flush would do so now.
                if !other.driver().has(Fault::RunsQueueInCall) {
                    other.flush()?;
                }
                flushed = theirs;
            }
        }
        Ok(())
    }

    fn key(&self) -> Option<super::Key> {
        self.queue.map(|queue| key_of(queue.0))
    }

    fn is_barrier(&self) -> bool {
        self.command.name().contains("Barrier")
    }

    /// The `event` argument.
    #[inline]
    pub(super) fn target<R: EventRequest>(&mut self, _: R) -> *mut sys::cl_event {
        if R::IS_WANTED || self.gated.is_some() { &raw mut self.event } else { ptr::null_mut() }
    }

    /// # Safety
    /// The command has succeeded, with the [`target`](Self::target) for `R`.
    #[inline]
    pub(super) unsafe fn output<R: EventRequest>(self) -> Result<R::Output> {
        if self.gated.is_none() && self.awaited.is_empty() {
            if !R::IS_WANTED {
                return Ok(R::output(None));
            }
            // A queue that a callback was lent may have no entry.
            if let Some(queue) = self.queue.filter(|_| !self.event.is_null() && !IN_CALLBACK.get())
                && Cot::put(key_of(self.event), key_of(queue.0))
            {
                // SAFETY: the cot has the reference that the command gave, for this handle.
                let event = ManuallyDrop::into_inner(unsafe { Event::lent(self.event) });
                return Ok(R::output(Some(event)));
            }
        }
        // SAFETY: the caller's promise.
        unsafe { self.end(R::IS_WANTED) }.map(R::output)
    }

    /// # Safety
    /// The command has succeeded.
    unsafe fn end(mut self, is_wanted: bool) -> Result<Option<Event>> {
        let raw = self.event;
        if raw.is_null() && is_wanted {
            return Err(refusal(self.command, ErrorKind::BadAnswer, "it gave no event".to_owned()));
        }
        // SAFETY: the command has given us a reference to its event, which is of its queue.
        let event = (!raw.is_null()).then(|| unsafe {
            let Some(queue) = self.queue else { return Event::from_raw(raw) };
            Event::COUNTER.adopt_from(raw.cast(), Some((CommandQueue::COUNTER, queue.0.cast())));
            ManuallyDrop::into_inner(Event::lent(raw))
        });
        if let Some(((gates, turn), event)) = self.gated.take().zip(event.as_ref()) {
            put_behind(&turn, gates, event, self.is_barrier());
        }
        if self.awaited.iter().any(Event::has_failed) {
            return Err(failed_before(self.command));
        }
        Ok(event)
    }
}

impl CommandQueue {
    /// Hands the queue's commands to the device, without waiting for them.
    #[doc(alias = "clFlush")]
    pub fn flush(&self) -> Result<()> {
        let call = enter(Command::clFlush, &[self])?;
        // There it would spin until the gate is set. It is flushed then.
        if is_any_gate_shut()
            && self.driver().has(Fault::RunsQueueInCall)
            && !gates_before(&Turn::take(), &[], Some((self, After::All))).is_empty()
        {
            return Ok(());
        }
        // SAFETY: the queue is valid.
        call.check(unsafe { call.clFlush(self.0) })
    }
}
