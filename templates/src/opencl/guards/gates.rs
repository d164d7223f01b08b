//! Commands that wait for a user event, or for an event that has failed.
//!
//! Behind a failed event, drivers skip a read and report success, or hang. Oclgrind runs a queue
//! inside `clFlush`, and spins there on a user event. So no call waits in a driver while a user event
//! holds its commands up: it waits here. Such an event is a gate.

use super::support::watcher::pause_since;
use super::sys::Command;
use super::{CallError, CommandQueue, CommandQueueProperties, Error, Event, ExecutionStatus};
use super::{Fault, Kept, Key, Result, Turn, failure, invalid, key_of, raw_at, with_entry};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

struct Gate {
    event: Kept,
    /// The events of the commands behind it, by address. PoCL 3.1 aborts on failing commands that
    /// have none.
    behind: Vec<Kept>,
    /// Their queues, each with whether it holds up all later commands there.
    queues: Vec<(Key, bool)>,
}

static ANY_GATE: AtomicBool = AtomicBool::new(false);
static ANY_FAILURE: AtomicBool = AtomicBool::new(false);

/// The gates that were not set when last asked. Whoever locks this has the [`Turn`].
fn gates(_: &Turn) -> MutexGuard<'static, Vec<Gate>> {
    static GATES: Mutex<Vec<Gate>> = Mutex::new(Vec::new());
    GATES.lock().unwrap_or_else(PoisonError::into_inner)
}

#[inline]
pub(super) fn is_any_gate_shut() -> bool {
    ANY_GATE.load(Ordering::Acquire)
}

#[inline]
pub(super) fn has_any_gate_failed() -> bool {
    ANY_FAILURE.load(Ordering::Acquire)
}

/// The status of the event that `key` keeps. One that cannot be asked is left to the driver.
fn status_at(key: Key) -> i32 {
    // SAFETY: callers keep the event alive.
    let event = unsafe { Event::lent(raw_at(key)) };
    event.command_execution_status().map_or(0, ExecutionStatus::as_raw)
}

/// Forgets the gates that have been set, by whoever.
pub(super) fn settle_gates(turn: &Turn) {
    let mut ended = Vec::new();
    let mut all = gates(turn);
    for index in (0..all.len()).rev() {
        let status = status_at(all[index].event.0);
        if status < 0 {
            all[index].fail();
        }
        if status <= 0 {
            ended.push(all.swap_remove(index));
        }
    }
    ANY_GATE.store(!all.is_empty(), Ordering::Release);
    drop(all);
    for (key, _) in ended.iter().flat_map(|gate| &gate.queues) {
        // SAFETY: the events behind the gate keep their queues.
        if unsafe { CommandQueue::lent(raw_at(*key)) }.driver().has(Fault::RunsQueueInCall) {
            // A flush may have been left out. It must not run inside another call of the driver.
            let queue = Kept::new(*key).unwrap_or_default();
            turn.before_the_end(Box::new(move || {
                let queue = queue;
                // SAFETY: it is kept.
                let _ = unsafe { CommandQueue::lent(raw_at(queue.0)) }.flush();
            }));
        }
    }
}

impl Gate {
    fn find(&self, event: Key) -> std::result::Result<usize, usize> {
        self.behind.binary_search_by_key(&event, |kept| kept.0)
    }

    /// Intel's runtime calls these commands complete, and all drivers go on with their queues.
    fn fail(&self) {
        ANY_FAILURE.store(true, Ordering::Release);
        for kept in &self.behind {
            with_entry(kept.0, |entry| entry.notes.has_failed = true);
        }
        for (queue, _) in &self.queues {
            with_entry(*queue, |entry| entry.notes.has_failed = true);
        }
    }
}

/// Notes that `event` is about to fail, before the driver calls any callback. What it gives keeps
/// the events behind it while the driver fails them.
#[inline]
pub(super) fn fail_gate(event: &Event) -> Vec<Kept> {
    let turn = Turn::take();
    if !event.is_shut_gate() {
        return Vec::new();
    }
    with_entry(key_of(event.0), |entry| entry.notes.has_failed = true);
    let all = gates(&turn);
    let gate = all.iter().find(|gate| gate.event.0 == key_of(event.0));
    gate.inspect(|gate| gate.fail()).map_or(Vec::new(), |gate| gate.behind.clone())
}

pub(super) fn is_marked_failed(event: Key) -> bool {
    with_entry(event, |entry| entry.notes.has_failed) == Some(true)
}

/// Whether a command on `queue` has been skipped since this was last asked.
pub(super) fn take_failure(queue: &CommandQueue) -> bool {
    let take = |entry: &mut super::Entry| std::mem::take(&mut entry.notes.has_failed);
    with_entry(key_of(queue.0), take) == Some(true)
}

/// Which of a queue's commands something comes after.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum After {
    /// Those that the queue's order puts first.
    InOrder,
    All,
}

/// The gates that `events` are or are behind, and those that hold up what is next on `queue`.
pub(super) fn gates_before(
    turn: &Turn,
    events: &[Event],
    queue: Option<(&CommandQueue, After)>,
) -> Vec<Kept> {
    settle_gates(turn);
    let mut keys = Vec::new();
    for gate in gates(turn).iter() {
        let holds_queue = queue.is_some_and(|(queue, after)| {
            let holds = |&(key, holds_later): &(Key, bool)| {
                key == key_of(queue.0) && (holds_later || after == After::All)
            };
            gate.queues.iter().any(holds)
        });
        if holds_queue || events.iter().any(|event| gate.find(key_of(event.0)).is_ok()) {
            keys.push(gate.event.0);
        }
    }
    for event in events {
        if event.is_shut_gate() && !keys.contains(&key_of(event.0)) {
            keys.push(key_of(event.0));
        }
    }
    keys.into_iter().filter_map(Kept::new).collect()
}

/// Notes that the command of `event` is behind `before`.
pub(super) fn put_behind(turn: &Turn, before: Vec<Kept>, event: &Event, is_barrier: bool) {
    let key = key_of(event.0);
    let queue = event.known_queue().map(|queue| {
        // SAFETY: the event keeps its queue.
        let handle = unsafe { CommandQueue::lent(raw_at(queue)) };
        // A call that waits runs the whole queue there, whatever its order.
        let is_barrier = is_barrier || handle.driver().has(Fault::RunsQueueInCall);
        let properties = handle.properties();
        let any_order = CommandQueueProperties::OUT_OF_ORDER_EXEC_MODE_ENABLE;
        (queue, is_barrier || !properties.is_ok_and(|properties| properties.contains(any_order)))
    });
    let mut all = gates(turn);
    for event in &before {
        let index = all.iter().position(|gate| gate.event.0 == event.0).unwrap_or_else(|| {
            all.push(Gate { event: event.clone(), behind: Vec::new(), queues: Vec::new() });
            all.len() - 1
        });
        let gate = &mut all[index];
        let (Ok(place) | Err(place)) = gate.find(key);
        gate.behind.insert(place, Kept::new(key).unwrap_or_default());
        gate.queues.extend(queue.filter(|queue| !gate.queues.contains(queue)));
    }
    ANY_GATE.store(true, Ordering::Release);
    drop(all);
}

/// Waits until those gates are set. Returns whether any of them has failed.
pub(super) fn wait_for_gates(
    command: Command,
    events: &[Event],
    queue: Option<(&CommandQueue, After)>,
) -> Result<bool> {
    if !is_any_gate_shut() && !events.iter().any(Event::is_shut_gate) {
        return Ok(false);
    }
    let (turn, start, mut has_failed) = (Turn::take(), Instant::now(), false);
    loop {
        let before = gates_before(&turn, events, queue);
        if before.is_empty() {
            return Ok(has_failed);
        }
        for gate in &before {
            // Another library may set it, so there is nothing to be woken by.
            while status_at(gate.0) > 0 {
                refuse_abandoned(command, gate)?;
                Turn::sit_out(pause_since(start));
            }
            has_failed |= status_at(gate.0) < 0;
        }
    }
}

pub(super) fn refuse_abandoned(command: Command, gate: &Kept) -> Result<()> {
    if with_entry(gate.0, |entry| entry.handles == 0 && entry.notes.is_ours_alone) == Some(true)
        && status_at(gate.0) > 0
    {
        let explanation = "it would wait for a user event that was dropped before it was set";
        return Err(invalid(command, explanation.to_owned()));
    }
    Ok(())
}

#[cold]
pub(super) fn failed_before(command: Command) -> CallError {
    failure(command, Error::EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
}

#[inline]
pub(super) fn wait_for_gates_of_queue(command: Command, queue: &CommandQueue) -> Result<()> {
    if is_any_gate_shut() {
        wait_for_gates(command, &[], Some((queue, After::All)))?;
    }
    Ok(())
}

/// If an event has failed, this waits for the others, and the driver is not asked about it.
pub(super) fn wait_for_gates_of_events(command: Command, events: &[Event]) -> Result<()> {
    wait_for_gates(command, events, None)?;
    if !events.iter().any(Event::has_failed) {
        return Ok(());
    }
    for event in events.iter().filter(|event| !event.has_failed()) {
        let _ = event.wait();
    }
    Err(failed_before(command))
}

#[inline]
pub(super) fn ours_alone(event: Event) -> Event {
    with_entry(key_of(event.0), |entry| entry.notes.is_ours_alone = true);
    event
}

impl Event {
    /// The key of its queue, if it has one that is known to be alive.
    pub(super) fn known_queue(&self) -> Option<Key> {
        let parent =
            |entry: &mut super::Entry| (entry.parent != entry.context).then_some(entry.parent);
        with_entry(key_of(self.0), parent).flatten()
    }

    pub(super) fn is_shut_gate(&self) -> bool {
        self.known_queue().is_none()
            && self.command_type() == Ok(super::CommandType::USER)
            && status_at(key_of(self.0)) > 0
    }

    pub(super) fn has_failed(&self) -> bool {
        self.was_behind_failure() || status_at(key_of(self.0)) < 0
    }

    pub(super) fn was_behind_failure(&self) -> bool {
        is_marked_failed(key_of(self.0))
    }

    /// The gates that it is behind and that are not set. It drops no object, so any thread may ask.
    #[inline]
    pub(super) fn pending_gates(&self) -> Vec<Kept> {
        if !is_any_gate_shut() {
            return Vec::new();
        }
        let turn = Turn::take();
        let mut pending = Vec::new();
        for gate in gates(&turn).iter().filter(|gate| gate.find(key_of(self.0)).is_ok()) {
            if status_at(gate.event.0) > 0 {
                pending.push(gate.event.clone());
            }
        }
        pending
    }
}
