//! Commands behind user events, and behind events that fail.

use crate::setup::{Setup, cases, everywhere, failed, invalid, next, on_each};
use gpu_bindings::cl::{self, CommandQueue, Error, Event, ExecutionStatus, NoEvent, WithEvent};
use khronogen_tests::{Need, Test};
use pollster::block_on;
use std::{slice::from_ref, sync::mpsc, thread, time::Duration};

pub fn tests() -> impl IntoIterator<Item = Test> {
    let all = everywhere(cases![
        a_read_after_a_skipped_command_fails,
        a_callback_opens_a_gate,
        a_read_after_a_failed_event_fails,
        a_read_fails_when_its_event_does,
        a_failure_reaches_all_that_is_behind_it,
        a_read_waits_for_a_gate_on_its_queue,
        a_transfer_is_dropped_behind_a_gate,
        a_gate_that_nobody_can_set_is_an_error,
        a_queue_in_any_order_passes_a_gate,
        another_queue_is_flushed,
        events_and_transfers_are_awaited,
    ]);
    let without_turns = [Need::Pocl, Need::Pocl7, Need::Intel];
    [all, on_each(&without_turns, cases![a_callback_that_waits_holds_up_no_other_gate])].concat()
}

const FAILURE: ExecutionStatus = ExecutionStatus::from_raw(-5);
const BEHIND_FAILURE: Error = Error::EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;

fn gate(setup: &Setup) -> cl::Result<[Event; 1]> {
    // SAFETY: these tests drop nothing but events while a command waits.
    unsafe { setup.context.create_user_event() }.map(|event| [event])
}

/// What `body` gives, while another thread sets `gate` a little later.
fn set_meanwhile<T>(gate: &[Event; 1], status: ExecutionStatus, body: impl FnOnce() -> T) -> T {
    thread::scope(|scope| {
        scope.spawn(|| {
            thread::sleep(Duration::from_millis(50));
            gate[0].set_user_status(status).unwrap();
        });
        body()
    })
}

fn a_read_after_a_failed_event_fails() -> cl::Result<()> {
    let setup = Setup::new()?;
    let (buffer, gate) = (setup.buffer(&[7u32])?, gate(&setup)?);
    gate[0].set_user_status(FAILURE)?;
    failed(setup.queue.read_to_vec(&buffer, &gate), BEHIND_FAILURE);
    failed(setup.queue.start_read(&buffer, 0, vec![0], &gate), BEHIND_FAILURE);
    failed(setup.queue.enqueue_fill_buffer(&buffer, &1, 0, 1, &gate, NoEvent), BEHIND_FAILURE);
    failed(gate[0].wait(), BEHIND_FAILURE);
    assert_eq!(setup.read(&buffer)?, [7]);
    Ok(())
}

fn a_read_fails_when_its_event_does() -> cl::Result<()> {
    let setup = Setup::new()?;
    let (buffer, first, second) = (setup.buffer(&[7u32])?, gate(&setup)?, gate(&setup)?);
    let read = set_meanwhile(&first, FAILURE, || setup.queue.read_to_vec(&buffer, &first));
    failed(read, BEHIND_FAILURE);
    let transfer = setup.queue.start_read(&buffer, 0, vec![0], &second)?;
    failed(set_meanwhile(&second, FAILURE, || transfer.wait()), BEHIND_FAILURE);
    Ok(())
}

fn a_failure_reaches_all_that_is_behind_it() -> cl::Result<()> {
    let setup = Setup::new()?;
    let other = CommandQueue::new(&setup.context, &setup.device, Default::default())?;
    let (buffer, gate) = (setup.buffer(&[7u32])?, gate(&setup)?);
    for _ in 0..3 {
        setup.queue.enqueue_fill_buffer(&buffer, &7, 0, 1, &gate, NoEvent)?;
    }
    let marker = setup.queue.enqueue_marker_with_wait_list(&gate, WithEvent)?;
    let transfer = other.start_read(&buffer, 0, vec![0], from_ref(&marker))?;
    gate[0].set_user_status(FAILURE)?;
    failed(marker.wait(), BEHIND_FAILURE);
    failed(transfer.wait(), BEHIND_FAILURE);
    failed(other.read_to_vec(&buffer, &[marker]), BEHIND_FAILURE);
    // The specification lets a driver give the queue up after a failure.
    for queue in [&setup.queue, &other] {
        assert!(queue.read_to_vec(&buffer, &[]).ok().is_none_or(|read| read == [7]));
        let _ = queue.finish();
    }
    Ok(())
}

fn a_read_waits_for_a_gate_on_its_queue() -> cl::Result<()> {
    let setup = Setup::new()?;
    let buffer = setup.buffer(&[7u32])?;
    for (status, expected) in [(ExecutionStatus::COMPLETE, Some(vec![8])), (FAILURE, None)] {
        let gate = gate(&setup)?;
        setup.queue.enqueue_fill_buffer(&buffer, &8, 0, 1, &gate, NoEvent)?;
        setup.queue.flush()?;
        assert_eq!(set_meanwhile(&gate, status, || setup.read(&buffer)).ok(), expected);
    }
    Ok(())
}

fn a_read_after_a_skipped_command_fails() -> cl::Result<()> {
    let setup = Setup::new()?;
    let (buffer, gate) = (setup.buffer(&[7u32])?, gate(&setup)?);
    setup.queue.enqueue_fill_buffer(&buffer, &8, 0, 1, &gate, NoEvent)?;
    gate[0].set_user_status(FAILURE)?;
    let _ = setup.queue.finish();
    failed(setup.read(&buffer), BEHIND_FAILURE);
    Ok(())
}

fn a_callback_opens_a_gate() -> cl::Result<()> {
    let (setup, (report, reports)) = (Setup::new()?, mpsc::channel());
    let [gate] = gate(&setup)?;
    let first = setup.queue.enqueue_marker_with_wait_list(&[], WithEvent)?;
    let last = setup.queue.enqueue_marker_with_wait_list(from_ref(&gate), WithEvent)?;
    last.set_callback(ExecutionStatus::COMPLETE, move |_, status| report.send(status).unwrap())?;
    setup.queue.flush()?;
    first.set_callback(ExecutionStatus::COMPLETE, move |_, status| {
        gate.set_user_status(status).unwrap()
    })?;
    first.wait()?;
    assert_eq!(next(&reports), ExecutionStatus::COMPLETE);
    Ok(())
}

fn a_callback_that_waits_holds_up_no_other_gate() -> cl::Result<()> {
    let setup = Setup::new()?;
    let (first, second) = (gate(&setup)?, gate(&setup)?);
    let ((report, reports), (release, released)) = (mpsc::channel(), mpsc::channel());
    first[0].set_callback(ExecutionStatus::COMPLETE, move |_, _| {
        report.send(()).unwrap();
        next(&released)
    })?;
    set_meanwhile(&first, ExecutionStatus::COMPLETE, || {
        next(&reports);
        let outcome = second[0].set_user_status(ExecutionStatus::COMPLETE);
        release.send(()).unwrap();
        outcome
    })
}

fn a_transfer_is_dropped_behind_a_gate() -> cl::Result<()> {
    let setup = Setup::new()?;
    let (buffer, gate) = (setup.buffer(&[0u32; 4096])?, gate(&setup)?);
    drop(setup.queue.start_write(&buffer, 0, vec![3; 4096], &gate)?);
    drop(setup.queue.start_read(&buffer, 0, vec![0; 4096], &[])?);
    gate[0].set_user_status(ExecutionStatus::COMPLETE)?;
    assert!(setup.read(&buffer)? == [3; 4096]);
    Ok(())
}

fn a_gate_that_nobody_can_set_is_an_error() -> cl::Result<()> {
    let setup = Setup::new()?;
    let gate = gate(&setup)?;
    gate[0].set_callback(ExecutionStatus::COMPLETE, |_, _| {})?;
    let marker = setup.queue.enqueue_marker_with_wait_list(&gate, WithEvent)?;
    drop(gate);
    invalid(marker.wait(), "dropped before it was set");
    invalid(block_on(marker.into_future()), "dropped before it was set");
    invalid(setup.queue.finish(), "dropped before it was set");
    Ok(())
}

fn a_queue_in_any_order_passes_a_gate() -> cl::Result<()> {
    let setup = Setup::new()?;
    let any_order = cl::CommandQueueProperties::OUT_OF_ORDER_EXEC_MODE_ENABLE;
    let queue = CommandQueue::new(&setup.context, &setup.device, any_order)?;
    let (held, free, gate) = (setup.buffer(&[1u32])?, setup.buffer(&[2u32])?, gate(&setup)?);
    queue.enqueue_fill_buffer(&held, &3, 0, 1, &gate, NoEvent)?;
    let read = set_meanwhile(&gate, ExecutionStatus::COMPLETE, || {
        let read = queue.read_to_vec(&free, &[]);
        queue.enqueue_barrier_with_wait_list(&[], NoEvent)?;
        Ok::<_, cl::CallError>([read?, queue.read_to_vec(&held, &[])?])
    });
    assert_eq!(read?, [[2], [3]]);
    Ok(())
}

fn another_queue_is_flushed() -> cl::Result<()> {
    let setup = Setup::new()?;
    let other = CommandQueue::new(&setup.context, &setup.device, Default::default())?;
    let buffer = setup.buffer(&[0u32])?;
    let filled = other.enqueue_fill_buffer(&buffer, &5, 0, 1, &[], WithEvent)?;
    assert_eq!(setup.queue.read_to_vec(&buffer, &[filled])?, [5]);

    // Dropping its last handle flushes it too, though an event keeps it.
    let (report, reports) = mpsc::channel();
    let filled = other.enqueue_fill_buffer(&buffer, &6, 0, 1, &[], WithEvent)?;
    filled
        .set_callback(ExecutionStatus::COMPLETE, move |_, status| report.send(status).unwrap())?;
    drop(other);
    assert_eq!(next(&reports), ExecutionStatus::COMPLETE);
    Ok(())
}

fn events_and_transfers_are_awaited() -> cl::Result<()> {
    let setup = Setup::new()?;
    let (buffer, queue) = (setup.buffer(&[0u32; 2])?, &setup.queue);
    let work = async |gate: &[Event]| {
        queue.enqueue_fill_buffer(&buffer, &5, 0, 1, gate, WithEvent)?.await?;
        queue.start_read(&buffer, 0, vec![9; 2], &[])?.await
    };
    assert_eq!(block_on(work(&[]))?, [5, 0]);
    let (first, second) = (gate(&setup)?, gate(&setup)?);
    assert_eq!(
        set_meanwhile(&first, ExecutionStatus::COMPLETE, || block_on(work(&first)))?,
        [5, 0]
    );
    failed(set_meanwhile(&second, FAILURE, || block_on(work(&second))), BEHIND_FAILURE);
    Ok(())
}
