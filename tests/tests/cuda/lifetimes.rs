//! What only the mock can show: each object is destroyed once, at the right time.

use crate::mock::{self, Driver};
use crate::{add_twice, context, named, ptx, saxpy_in};
use gpu_bindings::cuda::{self, Buffer, Context, ContextFlags, Error, ErrorKind, Pinned, Stream};
use khronogen_tests::Test;
use std::sync::{Arc, mpsc};
use std::thread;

pub fn tests() -> Vec<Test> {
    let all = named![
        every_drop_order,
        each_device_has_its_context,
        drops_in_a_closure_wait_for_the_next_call,
        drops_in_a_capture_wait_for_its_end,
        a_refused_closure_is_dropped,
        a_closure_that_never_runs_is_kept,
        listeners_end_with_their_handles,
        core_dump_closures_are_removed_each_its_own_way,
        a_recapture_closure_answers,
        a_failed_step_leaks_nothing,
        an_unknown_code_is_kept,
        a_failed_start_is_tried_again,
        raw_handles_pass_both_ways,
    ];
    all.into_iter().flat_map(|(name, body)| mock::tests(name, Driver::Newer, body)).collect()
}

/// Six objects with work pending on them, in all 720 orders. Some are dropped on another thread.
fn every_drop_order() {
    let (device, ptx) = (cuda::device(0).unwrap(), ptx());
    for order in 0..720 {
        let made = mock::made();
        let context = if order % 2 == 0 {
            Context::new(&device)
        } else {
            device.create_context(ContextFlags::empty())
        }
        .unwrap();
        let (stream, module) = (Stream::new(&context).unwrap(), context.load_ptx(&ptx).unwrap());
        let (saxpy, x) = (module.function("saxpy").unwrap(), Buffer::zeroed(&context, 4).unwrap());
        add_twice(&stream, &saxpy, &x, &x);
        let read = stream.start_read(&x, Pinned::zeroed(&context, 4).unwrap()).unwrap();
        // The context, stream, module, buffer, pinned memory and event.
        assert_eq!((mock::made() - made, mock::live()), (6, 6));

        let mut all: Vec<Box<dyn Send>> = vec![
            Box::new(context),
            Box::new(stream),
            Box::new(module),
            Box::new(saxpy),
            Box::new(x),
            Box::new(read),
        ];
        let mut choices = order;
        while !all.is_empty() {
            let count = all.len();
            let next = all.remove(choices % count);
            choices /= count;
            if order % 7 == count {
                thread::spawn(|| drop(next)).join().unwrap()
            } else {
                drop(next)
            }
            assert_eq!(mock::live() == 0, all.is_empty(), "in order {order}");
        }
        assert_eq!(mock::depth(), 0);
    }
}

fn each_device_has_its_context() {
    let devices = cuda::devices().unwrap();
    assert_eq!(
        devices.iter().map(|device| device.name().unwrap()).collect::<Vec<_>>(),
        ["Mock 0", "Mock 1"]
    );
    assert_eq!(cuda::device(2).unwrap_err().code(), Some(Error::INVALID_DEVICE));
    let buffers = devices
        .iter()
        .map(|device| Buffer::<u8>::zeroed(&Context::new(device).unwrap(), 1).unwrap());
    let mut buffers: Vec<_> = buffers.collect();
    assert_eq!(buffers.pop().unwrap().context().device().unwrap(), devices[1]);
    assert_eq!((buffers[0].to_vec().unwrap(), mock::live()), (vec![0], 2));
}

fn drops_in_a_closure_wait_for_the_next_call() {
    let context = context();
    let (stream, buffer) =
        (Stream::new(&context).unwrap(), Buffer::<u8>::zeroed(&context, 1).unwrap());
    stream.launch_host_func(|| drop(buffer)).unwrap();
    // Through `sys`, so that the closure runs with no typed call after it.
    context
        .with_current(|| {
            // SAFETY: the stream is alive, and its context is current.
            unsafe { cuda::commands().unwrap().cuStreamSynchronize(stream.as_raw()) };
            assert_eq!(mock::live(), 3);
            cuda::device_count().unwrap();
            assert_eq!(mock::live(), 2);
        })
        .unwrap();
}

fn drops_in_a_capture_wait_for_its_end() {
    let context = context();
    for is_ended in [true, false] {
        let (stream, buffer) =
            (Stream::new(&context).unwrap(), Buffer::<u8>::zeroed(&context, 1).unwrap());
        // SAFETY: nothing is captured.
        unsafe { stream.begin_capture(cuda::StreamCaptureMode::RELAXED) }.unwrap();
        drop(buffer);
        cuda::device_count().unwrap();
        assert_eq!(mock::live(), 3);
        if is_ended {
            stream.end_capture().unwrap();
            assert_eq!((mock::live(), mock::broken_captures()), (2, 0));
        }
        drop(stream);
        cuda::device_count().unwrap();
        assert_eq!(mock::live(), 1);
    }

    // Another library's capture shows only when the wait fails.
    let [buffer, other] = [(); 2].map(|()| Buffer::<u8>::zeroed(&context, 1).unwrap());
    Stream::new(&context).unwrap().copy(&other, &buffer).unwrap();
    mock::fail(c"cuCtxSynchronize", Error::STREAM_CAPTURE_UNSUPPORTED);
    drop(buffer);
    cuda::device_count().unwrap();
    assert_eq!(mock::live(), 2, "the buffer is freed on a second try");
}

fn a_refused_closure_is_dropped() {
    let (stream, capture) = (Stream::new(&context()).unwrap(), Arc::new(()));
    let share = capture.clone();
    mock::fail(c"cuLaunchHostFunc", Error::OUT_OF_MEMORY);
    stream.launch_host_func(|| drop(share)).unwrap_err();
    assert_eq!(Arc::strong_count(&capture), 1);
}

fn a_closure_that_never_runs_is_kept() {
    let context = context();
    let (stream, buffer) =
        (Stream::new(&context).unwrap(), Buffer::<u8>::zeroed(&context, 1).unwrap());
    let (never, receiver) = mpsc::channel();
    let always = never.clone();
    stream.launch_host_func(move || never.send(Error::SUCCESS).unwrap()).unwrap();
    stream.add_callback(move |status| always.send(status).unwrap()).unwrap();
    let read = stream.start_read(&buffer, Pinned::zeroed(&context, 1).unwrap()).unwrap();
    mock::fault(&context, Error::LAUNCH_FAILED);
    assert_eq!(read.wait().unwrap_err().code(), Some(Error::LAUNCH_FAILED));
    assert_eq!(receiver.try_recv(), Ok(Error::LAUNCH_FAILED));
    assert_eq!(receiver.try_recv(), Err(mpsc::TryRecvError::Empty));
}

fn listeners_end_with_their_handles() {
    let (logs, receiver) = mpsc::channel();
    let notes = logs.clone();
    let log = cuda::logs_register_callback(move |level, text: &str| {
        logs.send(format!("{level} {text}")).unwrap()
    })
    .unwrap();
    let note = move |info: Option<&cuda::sys::CUasyncNotificationInfo>| {
        // SAFETY: it is the union's only member.
        notes.send(unsafe { info.unwrap().info.overBudget }.bytesOverBudget.to_string()).unwrap();
    };
    let note = cuda::device(1).unwrap().register_async_notification(note).unwrap();
    mock::notify();
    drop(log);
    mock::notify();
    drop(note);
    mock::notify();
    assert_eq!(Vec::from_iter(receiver), ["4096", "CU_LOG_LEVEL_WARNING careful", "4096"]);
}

fn core_dump_closures_are_removed_each_its_own_way() {
    let (start, receiver) = mpsc::channel();
    let end = start.clone();
    let handles = [
        cuda::coredump_register_complete_callback(move |pid, device| {
            end.send(("end", pid, device)).unwrap()
        }),
        cuda::coredump_register_start_callback(move |pid, device| {
            start.send(("start", pid, device)).unwrap()
        }),
    ];
    mock::notify();
    drop(handles.map(Result::unwrap));
    let device = cuda::device(1).unwrap();
    assert_eq!(Vec::from_iter(receiver), [("start", 77, device), ("end", 77, device)]);
}

fn a_recapture_closure_answers() {
    let context = context();
    let (stream, graph, capture) =
        (Stream::new(&context).unwrap(), context.create_graph().unwrap(), Arc::new(()));
    let recapture = |answer: Option<Error>| {
        let share = capture.clone();
        let closure = move |_, before: Option<&_>, _: Option<&_>, status| {
            let _keeps = &share;
            assert!(
                before.is_none() && status == cuda::GraphRecaptureStatus::INELIGIBLE_FOR_UPDATE
            );
            answer.expect("on purpose")
        };
        // SAFETY: the mock captures nothing.
        let outcome = unsafe {
            stream.begin_recapture_to_graph_with_callback(Default::default(), &graph, closure)
        };
        (outcome.err().and_then(|error| error.code()), Arc::strong_count(&capture))
    };
    assert_eq!(recapture(Some(Error::NOT_PERMITTED)), (Some(Error::NOT_PERMITTED), 1));
    assert_eq!(recapture(None), (Some(Error::UNKNOWN), 1));
    assert_eq!([(); 2].map(|()| recapture(Some(Error::SUCCESS))), [(None, 2); 2]);
    drop(stream);
    assert_eq!(Arc::strong_count(&capture), 1);
}

fn a_failed_step_leaks_nothing() {
    let context = context();
    let (stream, buffer) =
        (Stream::new(&context).unwrap(), Buffer::<u8>::zeroed(&context, 1).unwrap());
    for symbol in
        [c"cuMemAlloc_v2", c"cuMemsetD8_v2", c"cuStreamSynchronize", c"cuCtxPushCurrent_v2"]
    {
        mock::fail(symbol, Error::UNKNOWN);
        assert_eq!(Buffer::<u8>::zeroed(&context, 1).unwrap_err().code(), Some(Error::UNKNOWN));
    }
    // After the last two, the copy is under way, and its memory must outlive it.
    for symbol in
        [c"cuEventCreate", c"cuMemcpyDtoHAsync_v2", c"cuEventRecord", c"cuEventSynchronize"]
    {
        mock::fail(symbol, Error::UNKNOWN);
        let read = stream.start_read(&buffer, Pinned::zeroed(&context, 1).unwrap());
        assert_eq!(read.and_then(cuda::Transfer::wait).unwrap_err().code(), Some(Error::UNKNOWN));
    }
    assert_eq!(mock::live(), 3);
}

fn an_unknown_code_is_kept() {
    mock::fail(c"cuStreamCreate", Error::from_raw(54321));
    let error = Stream::new(&context()).unwrap_err();
    assert_eq!((error.kind(), error.code().unwrap().as_raw()), (ErrorKind::Driver, 54321));
    assert_eq!(error.to_string(), "cuStreamCreate failed with 54321");
}

fn a_failed_start_is_tried_again() {
    mock::fail(c"cuInit", Error::NO_DEVICE);
    assert_eq!(cuda::driver_version().unwrap(), 13050);
    assert_eq!(cuda::devices().unwrap_err().to_string(), "cuInit failed with CUDA_ERROR_NO_DEVICE");
    saxpy_in(&context());
}

fn raw_handles_pass_both_ways() {
    let context = context();
    let (stream, buffer) =
        (Stream::new(&context).unwrap(), Buffer::from_slice(&context, &[1u8, 2]).unwrap());
    let address = context.mem_alloc(8).unwrap();
    // SAFETY: the lenders outlive what they lend, and `address` is nobody's.
    unsafe {
        let lender = context.owner().lending();
        Stream::from_raw(stream.as_raw(), &lender).synchronize().unwrap();
        assert_eq!(Buffer::<u8>::from_raw(buffer.as_raw(), 2, &lender).to_vec().unwrap(), [1, 2]);
        assert_eq!(mock::live(), 4);
        drop(Buffer::<u8>::from_raw(address, 8, &context.owner()));
    }
    assert_eq!(mock::live(), 3);
}
