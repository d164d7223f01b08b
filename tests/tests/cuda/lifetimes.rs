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
        a_refused_closure_is_dropped,
        a_closure_that_never_runs_is_kept,
        listeners_end_with_their_handles,
        core_dump_closures_are_removed_each_its_own_way,
        a_recapture_closure_answers,
        a_failed_step_leaks_nothing,
        without_a_marker_the_context_is_waited_for,
        memory_that_is_kept_makes_room,
        dropped_pinned_memory_is_freed_by_a_wait_or_in_bulk,
        a_peer_reaches_the_pool,
        another_contexts_kernel_follows_an_upload,
        the_null_stream_keeps_one_dropped_buffer_until_a_wait,
        a_closure_may_give_up_memory_and_drop_a_future,
        an_unknown_code_is_kept,
        a_failed_start_is_tried_again,
        raw_handles_pass_both_ways,
    ];
    all.into_iter().flat_map(|(name, body)| mock::tests(name, Driver::Newer, body)).collect()
}

/// Larger than anything that the bindings allocate for themselves, or keep to use again.
const SIZE: usize = 17 << 20;

/// Six objects with work pending on them, in all 720 orders. Some are dropped on another thread.
fn every_drop_order() {
    let (device, ptx) = (cuda::device(0).unwrap(), ptx());
    for order in 0..720 {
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
        .map(|device| Buffer::<u8>::zeroed(&Context::new(device).unwrap(), SIZE).unwrap());
    let mut buffers: Vec<_> = buffers.collect();
    assert_eq!(buffers.pop().unwrap().context().device().unwrap(), devices[1]);
    assert_eq!((buffers[0].to_vec().unwrap(), mock::allocations(SIZE)), (vec![0; SIZE], 1));
}

fn drops_in_a_closure_wait_for_the_next_call() {
    let context = context();
    let (stream, buffer) =
        (Stream::new(&context).unwrap(), Buffer::<u8>::zeroed(&context, SIZE).unwrap());
    let raw = stream.as_raw();
    stream.launch_host_func(|| drop(buffer)).unwrap();
    // Through `sys`, so that the closure runs with no typed call after it.
    context
        .with_current(|| {
            // SAFETY: the stream is alive, and its context is current.
            unsafe { cuda::commands().unwrap().cuStreamSynchronize(raw) };
            assert_eq!(mock::allocations(SIZE), 1);
            cuda::device_count().unwrap();
            assert_eq!(mock::allocations(SIZE), 0);
        })
        .unwrap();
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

/// Whichever call fails, nothing is used too early or left behind, as the mock checks.
fn a_failed_step_leaks_nothing() {
    let symbols = [
        c"cuCtxGetDevice",
        c"cuCtxPushCurrent_v2",
        c"cuEventCreate",
        c"cuEventRecord",
        c"cuEventSynchronize",
        c"cuMemAllocFromPoolAsync",
        c"cuMemHostAlloc",
        c"cuMemPoolCreate",
        c"cuMemcpyDtoHAsync_v2",
        c"cuMemsetD8Async",
        c"cuStreamCreateWithPriority",
        c"cuStreamWaitEvent",
    ];
    for symbol in symbols {
        let context = context();
        let stream = Stream::new(&context).unwrap();
        let work = || {
            let buffer = Buffer::<u8>::zeroed(&context, 1)?;
            stream.start_read(&buffer, Pinned::from_slice(&context, &[1])?)?.wait()
        };
        mock::fail(symbol, Error::UNKNOWN);
        assert_eq!(work().unwrap_err().code(), Some(Error::UNKNOWN), "{symbol:?}");
        assert_eq!(*work().unwrap(), [0]);
    }
}

/// A stream that is handed out is reached by its marker alone.
fn without_a_marker_the_context_is_waited_for() {
    let context = context();
    let [stream, other] = crate::streams(&context);
    stream.as_raw();
    let buffer = stream.zeroed::<u8>(4).unwrap();
    mock::fail(c"cuEventRecord", Error::OUT_OF_MEMORY);
    stream.fill(&buffer, 7).unwrap();
    assert_eq!(other.download(&buffer).unwrap(), [7; 4]);
}

fn memory_that_is_kept_makes_room() {
    let context = context();
    let streams: [Stream; 16] = crate::streams(&context);
    streams.iter().for_each(|stream| drop(stream.zeroed::<u8>(15 << 20).unwrap()));
    assert_eq!(mock::allocations(15 << 20), 16, "of the mock's 256 MiB");
    // SAFETY: it is never read.
    let _large = unsafe { Buffer::<u8>::uninit(&context, 32 << 20) }.unwrap();
    assert_eq!(mock::allocations(15 << 20), 1);
}

fn dropped_pinned_memory_is_freed_by_a_wait_or_in_bulk() {
    let context = context();
    let drop_one = || drop(Pinned::<u8>::zeroed(&context, SIZE).unwrap());
    assert_eq!(mock::waits_in(drop_one), [0, 0]);
    context.synchronize().unwrap();
    let counts = [(); 5].map(|()| {
        drop_one();
        mock::allocations(SIZE)
    });
    assert_eq!(counts, [1, 2, 3, 0, 1]);
}

fn a_peer_reaches_the_pool() {
    let (ours, peer) = (context(), Context::new(&cuda::device(1).unwrap()).unwrap());
    assert_eq!(peer.memory_pool().unwrap(), None);
    let (pool, mut location) =
        (ours.memory_pool().unwrap().unwrap(), cuda::sys::CUmemLocation::default());
    location.anon0.id = 1;
    assert_eq!(pool.access(&location).unwrap(), cuda::MemAccessFlags::NONE);
    peer.enable_peer_access(&ours).unwrap();
    assert_eq!(pool.access(&location).unwrap(), cuda::MemAccessFlags::READWRITE);
    // This handle keeps the context, but has no share in the pool yet.
    let later = context();
    drop((pool, ours));
    let pool = later.memory_pool().unwrap().unwrap();
    assert_eq!(pool.access(&location).unwrap(), cuda::MemAccessFlags::READWRITE);
}

fn another_contexts_kernel_follows_an_upload() {
    let theirs = cuda::device(0).unwrap().create_context(ContextFlags::empty()).unwrap();
    let x = Stream::new(&context()).unwrap().upload(&[1.0; 4]).unwrap();
    add_twice(&Stream::new(&theirs).unwrap(), &saxpy_in(&theirs), &x, &x);
    theirs.synchronize().unwrap();
    assert_eq!(x.to_vec().unwrap(), [3.0; 4]);
}

fn the_null_stream_keeps_one_dropped_buffer_until_a_wait() {
    let context = context();
    let buffers = [(); 3].map(|()| context.default_stream().zeroed::<u8>(SIZE).unwrap());
    drop(buffers);
    assert_eq!(mock::allocations(SIZE), 1);
    context.synchronize().unwrap();
    assert_eq!(mock::allocations(SIZE), 0);
}

fn a_closure_may_give_up_memory_and_drop_a_future() {
    mock::KEEPS_CONTEXT.set(true);
    let (stream, (sender, receiver)) = (Stream::new(&context()).unwrap(), mpsc::channel());
    let buffer = Stream::new(&context()).unwrap().upload(&[5u8]).unwrap();
    buffer.to_vec().unwrap();
    let mut future = Box::pin(stream.mark().unwrap().into_future());
    let waker = std::task::Waker::noop();
    assert!(future.as_mut().poll(&mut std::task::Context::from_waker(waker)).is_pending());
    let closure = move || {
        // The watcher is asking by now.
        thread::sleep(std::time::Duration::from_millis(20));
        drop(future);
        sender.send(buffer.into_raw()).unwrap();
    };
    stream.launch_host_func(closure).unwrap();
    stream.synchronize().unwrap();
    drop(stream);
    assert!(mock::live() > 0, "the memory keeps its context");
    // SAFETY: it was given up.
    let buffer = unsafe { Buffer::<u8>::from_raw(receiver.recv().unwrap(), 1, &context().owner()) };
    assert_eq!(buffer.to_vec().unwrap(), [5]);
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
    let address = context.mem_alloc(SIZE).unwrap();
    // SAFETY: the lenders outlive what they lend, and `address` is nobody's.
    unsafe {
        let lender = context.owner().lending();
        Stream::from_raw(stream.as_raw(), &lender).synchronize().unwrap();
        assert_eq!(Buffer::<u8>::from_raw(buffer.as_raw(), 2, &lender).to_vec().unwrap(), [1, 2]);
        assert_eq!(mock::allocations(SIZE), 1);
        drop(Buffer::<u8>::from_raw(address, SIZE, &context.owner()));
    }
    assert_eq!(mock::allocations(SIZE), 0);
}
