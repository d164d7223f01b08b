//! Events and their callbacks on real drivers.

use crate::setup::{CPUS, DRIVERS, POCLS, Setup, cases, next, on_each, refused};
use gpu_bindings::cl::{self, ErrorKind, ExecutionStatus, NoEvent, WithEvent};
use khronogen_tests::{Need, Test};
use std::sync::mpsc;

pub fn tests() -> impl IntoIterator<Item = Test> {
    let everywhere = cases![
        a_callback_cannot_block,
        a_callback_may_start_a_build,
        a_callback_may_drop_the_last_references,
        a_transfer_ends_in_its_own_callback,
        an_event_outlives_its_queue,
    ];
    [
        on_each(&DRIVERS, everywhere),
        on_each(&CPUS, cases![a_closure_runs_as_a_command, a_panic_in_a_callback_stays_there]),
        on_each(&POCLS, cases![a_context_drops_its_closure]),
        on_each(&[Need::Pocl], cases![callbacks_from_eight_threads_run_once]),
    ]
    .concat()
}

/// Runs `body` as the callback of a command that ends only after that has been set.
fn in_callback<T: Send + std::fmt::Debug + 'static>(
    setup: &Setup,
    body: impl FnOnce(&cl::Event) -> T + Send + 'static,
) -> cl::Result<T> {
    let (report, reports) = mpsc::channel();
    // SAFETY: nothing is dropped until its status is set.
    let gate = [unsafe { setup.context.create_user_event() }?];
    let marker = setup.queue.enqueue_marker_with_wait_list(&gate, WithEvent)?;
    marker.set_callback(ExecutionStatus::COMPLETE, move |event, status| {
        report.send((status, body(event))).unwrap()
    })?;
    gate[0].set_user_status(ExecutionStatus::COMPLETE)?;
    setup.queue.finish()?;
    let (status, outcome) = next(&reports);
    assert_eq!(status, ExecutionStatus::COMPLETE);
    Ok(outcome)
}

pub fn a_closure_runs_as_a_command() -> cl::Result<()> {
    let (setup, (report, reports)) = (Setup::new()?, mpsc::channel());
    let queue = setup.queue.clone();
    let event = setup
        .queue
        .enqueue_closure(&[], WithEvent, move || report.send(queue.finish()).unwrap())?;
    event.wait()?;
    refused(reports.try_recv().unwrap(), ErrorKind::InCallback, "clFinish");
    assert_eq!(event.command_type()?, cl::CommandType::NATIVE_KERNEL);
    Ok(())
}

fn a_callback_cannot_block() -> cl::Result<()> {
    let setup = Setup::new()?;
    let (queue, buffer, device) =
        (setup.queue.clone(), setup.buffer(&[1u8])?, setup.device.clone());
    let context = setup.context.clone();
    let outcomes = in_callback(&setup, move |event| {
        [
            queue.finish(),
            event.wait(),
            queue.read_to_vec(&buffer, &[]).map(drop),
            queue.write_buffer(&buffer, 0, &[2], &[]),
            cl::Context::new(&device).map(drop),
            cl::Program::from_source(&context, "", "").map(drop),
        ]
    })?;
    outcomes.into_iter().for_each(|outcome| refused(outcome, ErrorKind::InCallback, "may wait"));
    setup.queue.finish()
}

fn a_callback_may_start_a_build() -> cl::Result<()> {
    let (setup, (report, reports)) = (Setup::new()?, mpsc::channel());
    let program = setup.context.create_program_with_source(&["kernel void k() {}"])?;
    in_callback(&setup, move |_| {
        program.build_with_callback(&[], "", move |built| report.send(built.clone()).unwrap())
    })??;
    next(&reports).create_kernel("k").map(drop)
}

fn a_callback_may_drop_the_last_references() -> cl::Result<()> {
    let (setup, doomed) = (Setup::new()?, Setup::new()?);
    let (buffer, (report, reports)) = (doomed.buffer(&[1u8])?, mpsc::channel());
    buffer.set_destructor_callback(move || {
        drop(doomed);
        report.send(()).unwrap();
    })?;
    let kept = in_callback(&setup, move |event| {
        drop(buffer);
        event.clone()
    })?;
    next(&reports);
    assert_eq!(kept.command_execution_status()?, ExecutionStatus::COMPLETE);
    Ok(())
}

fn a_panic_in_a_callback_stays_there() -> cl::Result<()> {
    let setup = Setup::new()?;
    let (captured, reports) = mpsc::channel();
    setup.queue.enqueue_closure(&[], NoEvent, move || {
        captured.send(()).unwrap();
        panic!("on purpose");
    })?;
    setup.queue.finish()?;
    assert_eq!(reports.iter().count(), 1, "it ran, and was dropped");
    assert_eq!(setup.read(&setup.buffer(&[3u8])?)?, [3]);
    Ok(())
}

fn a_transfer_ends_in_its_own_callback() -> cl::Result<()> {
    let setup = Setup::new()?;
    let buffer = setup.buffer(&[4u8, 5])?;
    let transfer = setup.queue.start_read(&buffer, 0, vec![0; 2], &[])?;
    let (report, reports) = mpsc::channel();
    transfer.event().clone().set_callback(ExecutionStatus::COMPLETE, move |_, _| {
        report.send(transfer.wait()).unwrap();
    })?;
    setup.queue.finish()?;
    assert_eq!(next(&reports)?, [4, 5]);

    // That a query would say `COMPLETE` there is no point of synchronisation.
    let transfer = setup.queue.start_read(&buffer, 0, vec![0; 2], &[])?;
    refused(in_callback(&setup, move |_| transfer.wait())?, ErrorKind::InCallback, "may wait");
    Ok(())
}

pub fn an_event_outlives_its_queue() -> cl::Result<()> {
    let setup = Setup::new()?;
    let transfer = setup.queue.start_read(&setup.buffer(&[6u8])?, 0, vec![0], &[])?;
    let (event, queue) = (transfer.event().clone(), setup.queue.as_raw());
    drop(setup.queue);
    assert_eq!(transfer.wait()?, [6]);
    assert_eq!(event.command_queue()?, queue);
    event.info_text(cl::EventInfo::COMMAND_QUEUE)?;
    assert_eq!(event.context()?, setup.context);
    Ok(())
}

fn a_context_drops_its_closure() -> cl::Result<()> {
    let (captured, reports) = mpsc::channel();
    let devices = cl::devices(cl::DeviceType::ALL)?;
    let context =
        cl::create_context_with_callback(None, &devices, move |_, _| captured.send(()).unwrap())?;
    assert_eq!(reports.try_recv(), Err(mpsc::TryRecvError::Empty));
    drop(context);
    let patience = std::time::Duration::from_secs(60);
    assert_eq!(reports.recv_timeout(patience), Err(mpsc::RecvTimeoutError::Disconnected));
    Ok(())
}

fn callbacks_from_eight_threads_run_once() -> cl::Result<()> {
    crate::callbacks::from_eight_threads(&Setup::new()?, || {})
}
