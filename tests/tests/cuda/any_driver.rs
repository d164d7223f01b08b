//! What holds on the mock and on a GPU alike.

use crate::{add_twice, context, mock, named, ptx, refused, saxpy_in, stall};
use gpu_bindings::cuda::{
    self, Buffer, Context, ContextFlags, Error, ErrorKind, Grid, Pinned, Stream,
};
use khronogen_tests::Test;
use std::sync::mpsc;
use std::{thread, time::Duration};

pub fn tests() -> Vec<Test> {
    let all = named![
        buffers_start_zeroed_or_copied,
        slices_share_memory,
        empty_memory_works,
        wrong_lengths_are_refused,
        blocking_copies_wait_for_the_streams_that_used_the_memory,
        transfers_give_their_memory_back,
        memory_of_another_context_is_refused,
        what_pending_work_uses_may_be_dropped,
        events_order_streams_and_tell_time,
        wrong_arguments_stop_a_launch,
        only_known_attributes_are_set,
        bad_ptx_has_a_log,
        a_variable_keeps_its_module,
        closures_run_in_order,
        a_closure_may_panic,
        a_closure_cannot_call_but_may_drop,
        calls_restore_the_current_context,
        threads_share_objects,
    ];
    mock::and_gpu(all)
}

fn buffers_start_zeroed_or_copied() {
    let context = context();
    let stream = Stream::new(&context).unwrap();
    drop(Buffer::from_slice(&context, &[7u32; 500]).unwrap());
    // Another stream than this one fills both.
    for (buffer, expected) in
        [(Buffer::zeroed(&context, 500), 0), (Buffer::from_slice(&context, &[9u32; 500]), 9)]
    {
        let host = Pinned::from_slice(&context, &[1; 500]).unwrap();
        assert_eq!(
            *stream.start_read(&buffer.unwrap(), host).unwrap().wait().unwrap(),
            [expected; 500]
        );
    }
    assert_eq!(*Pinned::<u64>::zeroed(&context, 300).unwrap(), [0; 300]);
}

fn slices_share_memory() {
    let whole = Buffer::from_slice(&context(), &[0u16, 1, 2, 3, 4]).unwrap();
    let middle = whole.slice(1..=3).unwrap();
    middle.slice(1..).unwrap().write(&[8, 9]).unwrap();
    assert_eq!(whole.to_vec().unwrap(), [0, 1, 8, 9, 4]);
    drop(whole);
    assert_eq!(middle.to_vec().unwrap(), [1, 8, 9]);
    assert!(middle.slice(..4).is_none() && middle.slice(4..).is_none());
    assert!(middle.slice(..=usize::MAX).is_none());
    assert!(middle.slice(3..).unwrap().is_empty());
}

fn empty_memory_works() {
    let context = context();
    let stream = Stream::new(&context).unwrap();
    let empty = Buffer::<f32>::zeroed(&context, 0).unwrap();
    let host = stream
        .start_write(&empty, Pinned::from_slice(&context, &[]).unwrap())
        .unwrap()
        .wait()
        .unwrap();
    stream.copy(&empty, &empty).unwrap();
    add_twice(&stream, &saxpy_in(&context), &empty, &empty);
    assert!(host.is_empty() && empty.to_vec().unwrap().is_empty());
    assert_eq!(Buffer::from_slice(&context, &[[0u8; 0]; 3]).unwrap().to_vec().unwrap().len(), 3);
}

fn wrong_lengths_are_refused() {
    let context = context();
    let stream = Stream::new(&context).unwrap();
    let buffer = Buffer::<u32>::zeroed(&context, 4).unwrap();
    assert_eq!(
        refused(buffer.write(&[0; 5])),
        "cuMemcpyHtoD: `data` has 5 elements, but must have 4"
    );
    refused(buffer.read(&mut [0; 3]));
    refused(stream.start_read(&buffer, Pinned::zeroed(&context, 3).unwrap()));
    refused(stream.start_write(&buffer, Pinned::zeroed(&context, 5).unwrap()));
    refused(stream.copy(&buffer, &buffer.slice(..2).unwrap()));
    assert!(
        refused(stream.copy(&buffer.slice(..3).unwrap(), &buffer.slice(1..).unwrap()))
            .contains("overlap")
    );
    // In bytes these would wrap round to a few.
    refused(Buffer::<u32>::zeroed(&context, usize::MAX / 4 + 2));
    refused(Pinned::<u32>::zeroed(&context, usize::MAX / 4 + 2));
    let error = Buffer::<u8>::zeroed(&context, 1 << 45).unwrap_err();
    assert_eq!(error.code(), Some(Error::OUT_OF_MEMORY));
    assert!(error.to_string().ends_with("allocating 35184372088832 bytes"), "{error}");
}

fn blocking_copies_wait_for_the_streams_that_used_the_memory() {
    let context = context();
    let (stream, saxpy) = (Stream::new(&context).unwrap(), saxpy_in(&context));
    let [x, y] = [1.0, 10.0].map(|value| Buffer::from_slice(&context, &[value; 300]).unwrap());
    for expected in [12.0, 212.0] {
        stall(&stream);
        add_twice(&stream, &saxpy, &x, &y);
        if expected == 12.0 {
            x.write(&[100.0; 300]).unwrap();
        }
        assert_eq!(y.to_vec().unwrap(), [expected; 300]);
    }
}

fn transfers_give_their_memory_back() {
    let context = context();
    let stream = Stream::new(&context).unwrap();
    let [first, second] = [(); 2].map(|()| Buffer::zeroed(&context, 3).unwrap());
    let [data, room] = [[1, 2, 3], [0; 3]].map(|data| Pinned::from_slice(&context, &data).unwrap());
    let (open, gate) = mpsc::channel();
    stream.launch_host_func(move || gate.recv().unwrap()).unwrap();
    let write = stream.start_write(&first, data).unwrap();
    stream.copy(&first, &second).unwrap();
    let read = stream.start_read(&second, room).unwrap();
    // Nothing waits here for the gate.
    drop((first, second));
    assert!(!read.is_done().unwrap() && !stream.is_done().unwrap());
    open.send(()).unwrap();
    assert_eq!(*read.wait().unwrap(), [1, 2, 3]);
    assert!(write.is_done().unwrap());
    assert_eq!(*write.wait().unwrap(), [1, 2, 3]);
}

fn memory_of_another_context_is_refused() {
    let (ours, theirs) =
        (context(), cuda::device(0).unwrap().create_context(ContextFlags::empty()).unwrap());
    let stream = Stream::new(&ours).unwrap();
    let [near, far] = [&ours, &theirs].map(|context| Buffer::<u8>::zeroed(context, 4).unwrap());
    refused(stream.copy(&near, &far));
    refused(stream.start_read(&near, Pinned::zeroed(&theirs, 4).unwrap()));
    refused(stream.start_write(&far, Pinned::zeroed(&ours, 4).unwrap()));
    // Another handle of the primary context is the same context.
    stream.copy(&near, &Buffer::zeroed(&context(), 4).unwrap()).unwrap();
}

fn what_pending_work_uses_may_be_dropped() {
    let context = context();
    let y = Buffer::<f32>::zeroed(&context, 5000).unwrap();
    for round in 1..=4 {
        let (stream, saxpy) = (Stream::new(&context).unwrap(), saxpy_in(&context));
        let (x, host) = (
            Buffer::zeroed(&context, 5000).unwrap(),
            Pinned::from_slice(&context, &[1.0; 5000]).unwrap(),
        );
        stall(&stream);
        let write = stream.start_write(&x, host).unwrap();
        add_twice(&stream, &saxpy, &x, &y);
        let mut all: Vec<Box<dyn Send>> =
            vec![Box::new(write), Box::new(saxpy), Box::new(stream), Box::new(x)];
        all.rotate_left(round % 4);
        drop(all);
        assert_eq!(y.to_vec().unwrap(), [2.0 * round as f32; 5000]);
    }
}

fn events_order_streams_and_tell_time() {
    let context = context();
    let [early, late] = [(); 2].map(|()| Stream::new(&context).unwrap());
    let (x, y) =
        (Buffer::from_slice(&context, &[1.0; 9]).unwrap(), Buffer::zeroed(&context, 9).unwrap());
    let (saxpy, host) = (saxpy_in(&context), Pinned::zeroed(&context, 9).unwrap());
    let start = early.mark().unwrap();
    stall(&early);
    add_twice(&early, &saxpy, &x, &y);
    let end = early.mark().unwrap();
    late.wait_for(&end).unwrap();
    assert_eq!(*late.start_read(&y, host).unwrap().wait().unwrap(), [2.0; 9]);
    let time = end.duration_since(&start).unwrap();
    assert!((Duration::from_millis(20)..Duration::from_secs(20)).contains(&time), "{time:?}");
}

fn wrong_arguments_stop_a_launch() {
    let context = context();
    let (stream, saxpy) = (Stream::new(&context).unwrap(), saxpy_in(&context));
    let (x, grid) = (Buffer::<f32>::zeroed(&context, 4).unwrap(), Grid::covering(4, 32));
    // SAFETY: only the right arguments reach the kernel, which stops at their length.
    let launch = |grid, args: &[&dyn cuda::KernelArg]| unsafe { stream.launch(&saxpy, grid, args) };
    // Before a first launch has shown what it takes, and after.
    for _ in 0..2 {
        assert_eq!(
            refused(launch(grid, &[&2.0f64, &x, &x, &4usize])),
            "cuLaunchKernel: the kernel `saxpy` takes 4 bytes as `args[0]`, but got 8"
        );
        let all: [&dyn cuda::KernelArg; 70] = std::array::from_fn(|index| {
            [&2.0f32 as _, &x as _, &x as _, &4usize as _][index.min(3)]
        });
        for len in [0, 1, 3, 5, 70] {
            let message = refused(launch(grid, &all[..len]));
            assert!(message.ends_with(&format!("takes 4 arguments, but got {len}")), "{message}");
        }
        let message = launch(Grid::covering(4, 5000), &all[..4]).unwrap_err().to_string();
        assert!(message.contains("`saxpy`, in [1, 1, 1] blocks of [5000, 1, 1]"), "{message}");
        launch(grid, &all[..4]).unwrap();
    }
}

fn only_known_attributes_are_set() {
    let (saxpy, shared) =
        (saxpy_in(&context()), cuda::FunctionAttribute::MAX_DYNAMIC_SHARED_SIZE_BYTES);
    saxpy.set_attribute(shared, 1024).unwrap();
    assert_eq!(saxpy.attribute(shared).unwrap(), 1024);
    let error = saxpy.set_attribute(cuda::FunctionAttribute::from_raw(0x7fff_ffff), 1).unwrap_err();
    assert_eq!(error.code(), Some(Error::INVALID_VALUE));
}

fn bad_ptx_has_a_log() {
    let context = context();
    let error = context.load_ptx(".version 7.0\n.target sm_52\nthis is no PTX").unwrap_err();
    assert_eq!(error.command(), "cuModuleLoadDataEx");
    let log = error.build_log().unwrap_or_else(|| panic!("{error} has no log"));
    assert!(log.contains("line 3") && error.to_string().contains(log.trim_end()), "{error}");
    // As a binary, it would have sections far beyond its end.
    context.load_ptx(&format!("\x7fELF\x02\x01\x01{}", "z".repeat(80))).unwrap_err();
    refused(context.load_ptx("cut\0short"));
    for saved in [
        format!("{}\0", ptx()),
        format!("//\n// A comment, as from nvcc.\n{}", ptx()),
        format!("\u{feff}{}", ptx().replace('\n', "\r\n")),
    ] {
        let module = context.load_ptx(&saved).unwrap();
        module.function("saxpy").unwrap();
        assert_eq!(
            module.function("daxpy").unwrap_err().to_string(),
            "cuModuleGetFunction failed with CUDA_ERROR_NOT_FOUND: the kernel `daxpy`"
        );
    }
}

fn a_variable_keeps_its_module() {
    let module = context().load_ptx(&ptx()).unwrap();
    assert!(refused(module.variable::<u64>("table")).contains("the variable `table`: 12 bytes"));
    refused(module.variable::<[u8; 0]>("table"));
    let table = module.variable::<u32>("table").unwrap();
    drop(module);
    table.slice(1..).unwrap().write(&[5, 6]).unwrap();
    assert_eq!(table.to_vec().unwrap(), [0, 5, 6]);
}

fn closures_run_in_order() {
    let stream = Stream::new(&context()).unwrap();
    let (first, receiver) = mpsc::channel();
    let second = first.clone();
    stream.launch_host_func(move || first.send(None).unwrap()).unwrap();
    stream.add_callback(move |status| second.send(Some(status)).unwrap()).unwrap();
    // The context's end waits for them, and the list ends only if both have been dropped.
    drop(stream);
    assert_eq!(Vec::from_iter(receiver), [None, Some(Error::SUCCESS)]);
}

fn a_closure_may_panic() {
    let stream = Stream::new(&context()).unwrap();
    let (sender, receiver) = mpsc::channel();
    stream.launch_host_func(|| panic!("on purpose")).unwrap();
    stream.launch_host_func(move || sender.send("next").unwrap()).unwrap();
    stream.synchronize().unwrap();
    assert_eq!(receiver.try_recv(), Ok("next"));
}

fn a_closure_cannot_call_but_may_drop() {
    let stream = Stream::new(&context()).unwrap();
    let own = cuda::device(0).unwrap().create_context(ContextFlags::empty()).unwrap();
    let (buffer, pinned) =
        (Buffer::<u8>::zeroed(&own, 64).unwrap(), Pinned::<u8>::zeroed(&context(), 64).unwrap());
    let (sender, receiver) = mpsc::channel();
    let its_stream = stream.clone();
    let closure = move || {
        sender
            .send([buffer.to_vec().map(drop), its_stream.synchronize(), cuda::device(0).map(drop)])
            .unwrap();
        drop((own, pinned));
    };
    stream.launch_host_func(closure).unwrap();
    stream.synchronize().unwrap();
    for outcome in receiver.try_recv().unwrap() {
        assert_eq!(outcome.unwrap_err().kind(), ErrorKind::InCallback);
    }
}

fn calls_restore_the_current_context() {
    // SAFETY: the result is only compared.
    let current = || unsafe { cuda::current_context() }.unwrap().map(|context| context.as_raw());
    let work = || {
        let before = current();
        let own = cuda::device(0).unwrap().create_context(ContextFlags::SCHED_YIELD).unwrap();
        assert_eq!(current(), before);
        let buffer = Buffer::from_slice(&own, &[3u8]).unwrap();
        assert_eq!(own.load_ptx("").map(drop).ok(), None);
        drop(own);
        assert_eq!((buffer.to_vec().unwrap(), current()), (vec![3], before));
        drop(buffer);
        assert_eq!(current(), before);
        before
    };
    assert_eq!(work(), None);
    let primary = context();
    assert_eq!(primary.with_current(work).unwrap(), Some(primary.as_raw()));

    // SAFETY: `primary` outlives it.
    let borrowed = unsafe { Context::borrow_raw(primary.as_raw()) };
    let buffer = Buffer::from_slice(&borrowed, &[4u8]).unwrap();
    drop(borrowed);
    assert_eq!(buffer.to_vec().unwrap(), [4]);
    drop(buffer);
    assert_eq!((primary.device().unwrap(), current()), (cuda::device(0).unwrap(), None));
}

fn threads_share_objects() {
    let context = context();
    let (saxpy, x) = (saxpy_in(&context), Buffer::from_slice(&context, &[1.0; 200]).unwrap());
    let spawn = |_| {
        let (context, saxpy, x) = (context.clone(), saxpy.clone(), x.clone());
        thread::spawn(move || {
            let (stream, y) =
                (Stream::new(&context).unwrap(), Buffer::zeroed(&context, 200).unwrap());
            for _ in 0..10 {
                add_twice(&stream, &saxpy, &x, &y);
                let scratch = Buffer::<u8>::zeroed(&context, 8).unwrap();
                stream.launch_host_func(|| drop(scratch)).unwrap();
            }
            y
        })
    };
    let threads: Vec<_> = (0..4).map(spawn).collect();
    drop((context, saxpy, x));
    for thread in threads {
        assert_eq!(thread.join().unwrap().to_vec().unwrap(), [20.0; 200]);
    }
}
