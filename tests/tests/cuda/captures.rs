//! Capturing graphs, and leaving everybody's captures alone.

use crate::{
    Gate, add_twice, capture_by_hand, context, mock, named, ptx, refused, saxpy_in, stall, streams,
};
use gpu_bindings::cuda::{self, Buffer, Context, Error, Pinned, StreamCaptureMode, StreamFlags};
use khronogen_tests::Test;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{panic, thread};

pub fn tests() -> Vec<Test> {
    mock::and_gpu(named![
        a_recording_keeps_what_it_uses,
        a_replay_is_ordered_with_other_streams,
        streams_join_a_capture,
        what_a_graph_cannot_do_leaves_the_capture_whole,
        a_failed_closure_ends_its_capture,
        another_librarys_capture_survives,
        captures_in_a_loop_survive_another_thread,
        a_capturing_stream_is_not_touched_for_its_earlier_work,
        the_null_stream_is_refused_during_a_blocking_capture,
        what_a_raw_capture_uses_is_handed_out,
    ])
}

fn a_recording_keeps_what_it_uses() {
    let context = context();
    let y = Buffer::<f32>::zeroed(&context, 9).unwrap();
    let (saxpy, x) = (saxpy_in(&context), Buffer::from_slice(&context, &[1.0; 9]).unwrap());
    let sum = &y;
    let recording = context.capture(move |stream| {
        let temporary = stream.zeroed(9)?;
        assert_eq!(temporary.to_vec()?, [0.0; 9]);
        add_twice(stream, &saxpy, &x, &temporary);
        add_twice(stream, &saxpy, &temporary, sum);
        Ok(())
    });
    let (recording, stream) = (recording.unwrap(), context.default_stream());
    assert_eq!(y.to_vec().unwrap(), [0.0; 9]);
    let _others = [(); 4].map(|()| Buffer::from_slice(&context, &[50.0f32; 9]).unwrap());
    stall(&stream);
    (0..3).for_each(|_| stream.replay(&recording).unwrap());
    drop(recording);
    assert_eq!(y.to_vec().unwrap(), [12.0; 9]);
}

fn a_replay_is_ordered_with_other_streams() {
    let context = context();
    let [first, second] = streams(&context);
    let [from, to] = [(); 2].map(|()| Buffer::<u8>::zeroed(&context, 4).unwrap());
    let recording = context.capture(|stream| stream.copy(&from, &to)).unwrap();
    for byte in 1..3 {
        stall(&first);
        first.fill(&from, byte).unwrap();
        second.replay(&recording).unwrap();
        assert_eq!(to.to_vec().unwrap(), [byte; 4]);
    }
    let gate = Gate::on(&second);
    second.replay(&recording).unwrap();
    drop((recording, from));
    gate.open();
}

fn streams_join_a_capture() {
    let context = context();
    let [lasting] = streams(&context);
    let earlier = lasting.upload(&[3u8]).unwrap();
    let result = Buffer::<u8>::zeroed(&context, 2).unwrap();
    let recording = context.capture(|stream| {
        let blocking = context.create_stream(StreamFlags::DEFAULT)?;
        assert!(refused(blocking.wait_for(&stream.mark()?)).contains("NON_BLOCKING"));
        let [passing] = streams(&context);
        for (index, side) in [&lasting, &passing].into_iter().enumerate() {
            side.wait_for(&stream.mark()?)?;
            let source = Buffer::from_slice(&context, &[7 + index as u8])?;
            side.copy(&source, &result.slice(index..=index).unwrap())?;
            stream.wait_for(&side.mark()?)?;
        }
        assert_eq!(earlier.to_vec()?, [3]);
        Ok(())
    });
    let _others = [(); 4].map(|()| Buffer::from_slice(&context, &[50u8]).unwrap());
    lasting.replay(&recording.unwrap()).unwrap();
    assert_eq!(lasting.download(&result).unwrap(), [7, 8]);
}

fn what_a_graph_cannot_do_leaves_the_capture_whole() {
    let context = context();
    let buffer = Buffer::<u8>::zeroed(&context, 4).unwrap();
    let inner = context.capture(|_| Ok(())).unwrap();
    let recording = context.capture(|stream| {
        let (event, host) = (stream.mark()?, Pinned::zeroed(&context, 4)?);
        let outcomes = [
            stream.write(&buffer, &[1; 4]),
            stream.upload(&[1u8]).map(drop),
            stream.download(&buffer).map(drop),
            stream.start_read(&buffer, host).map(drop),
            stream.synchronize(),
            stream.query(),
            stream.wait_for(&context.default_stream().mark()?),
            stream.replay(&inner),
            event.synchronize(),
            event.query(),
        ];
        for outcome in outcomes {
            assert!(refused(outcome).contains("captur"));
        }
        every_kind_of_call(&context);
        stream.fill(&buffer, 9)
    });
    context.default_stream().replay(&recording.unwrap()).unwrap();
    assert_eq!(buffer.to_vec().unwrap(), [9; 4]);
}

fn a_failed_closure_ends_its_capture() {
    let (context, mut kept) = (context(), Vec::new());
    let failure = context.capture(|stream| {
        kept.push(stream.clone());
        stream.synchronize()
    });
    refused(failure);
    let panicking = || {
        context.capture(|stream| {
            kept.push(stream.clone());
            panic!("on purpose")
        })
    };
    panic::catch_unwind(panic::AssertUnwindSafe(panicking)).unwrap_err();
    let ending = context.capture(|stream| {
        kept.push(stream.clone());
        stream.end_capture().map(drop)
    });
    ending.unwrap_err();
    for stream in kept {
        assert_eq!(stream.download(&stream.upload(&[1u8]).unwrap()).unwrap(), [1]);
    }
}

/// Safe calls and drops that allocate, free, wait or ask.
fn every_kind_of_call(context: &Context) {
    let ([stream], saxpy) = (streams(context), saxpy_in(context));
    let (x, y) = (Buffer::from_slice(context, &[1.0; 3]).unwrap(), stream.zeroed(3).unwrap());
    add_twice(&stream, &saxpy, &x, &y);
    assert_eq!(y.to_vec().unwrap(), [2.0; 3]);
    if !mock::is_loaded() {
        stream.upload(&vec![1u8; 8 << 20]).unwrap();
    }
    x.as_raw();
    x.write(&[3.0; 3]).unwrap();
    let read = stream.start_read(&x, Pinned::zeroed(context, 3).unwrap()).unwrap();
    read.is_done().unwrap();
    assert_eq!(*read.wait().unwrap(), [3.0; 3]);
    stream.is_done().unwrap();
    stream.synchronize().unwrap();
    context.synchronize().unwrap();
    Buffer::<u8>::unpooled(context, 4).unwrap();
    cuda::Managed::<u8>::zeroed(context, 4).unwrap().on_host().unwrap();
    context.load_ptx(&ptx()).unwrap().variable::<u32>("table").unwrap().to_vec().unwrap();
    context.trim_memory().unwrap();
}

fn another_librarys_capture_survives() {
    let context = context();
    for flags in [StreamFlags::DEFAULT, StreamFlags::NON_BLOCKING] {
        // It has pending work on the null stream, which a blocking stream's capture takes away.
        let on_null = context.default_stream().upload(&[4u8]).unwrap();
        crate::with_foreign_stream(&context, flags.as_raw(), |foreign| {
            capture_by_hand(foreign, || {
                thread::scope(|scope| _ = scope.spawn(|| every_kind_of_call(&context)));
                every_kind_of_call(&context);
                assert_eq!(on_null.to_vec().unwrap(), [4]);
                drop(on_null);
            });
        });
    }
}

fn captures_in_a_loop_survive_another_thread() {
    let (context, is_over) = (context(), AtomicBool::new(false));
    let repeat = |body: &dyn Fn()| {
        while !is_over.load(Ordering::Relaxed) {
            body();
            if mock::is_loaded() {
                thread::sleep(std::time::Duration::from_millis(1));
            }
        }
    };
    let by_hand = |flags: StreamFlags| {
        crate::with_foreign_stream(&context, flags.as_raw(), |foreign| {
            repeat(&|| capture_by_hand(foreign, thread::yield_now));
        });
    };
    let buffer = Buffer::<u8>::zeroed(&context, 4).unwrap();
    thread::scope(|scope| {
        scope.spawn(|| by_hand(StreamFlags::NON_BLOCKING));
        scope.spawn(|| by_hand(StreamFlags::DEFAULT));
        scope.spawn(|| repeat(&|| _ = context.capture(|stream| stream.fill(&buffer, 1)).unwrap()));
        let calls = scope.spawn(|| {
            for _ in 0..10 {
                every_kind_of_call(&context);
                for byte in 0..if mock::is_loaded() { 2 } else { 200 } {
                    let buffer = Buffer::from_slice(&context, &[byte; 4]).unwrap();
                    assert_eq!(buffer.to_vec().unwrap(), [byte; 4]);
                    context.synchronize().unwrap();
                }
            }
        });
        let outcome = calls.join();
        is_over.store(true, Ordering::Relaxed);
        outcome.unwrap();
    });
}

fn a_capturing_stream_is_not_touched_for_its_earlier_work() {
    let context = context();
    let [stream, other] = streams(&context);
    stall(&stream);
    let [read, written] = [1u8, 2].map(|byte| stream.upload(&[byte]).unwrap());
    let (large, raw) = (stream.zeroed::<u8>(17 << 20).unwrap(), stream.as_raw());
    let later = stream.upload(&[3u8]).unwrap();
    let meanwhile = || {
        other.fill(&written, 4).unwrap();
        let all = [read, written, later].map(|buffer| buffer.to_vec().unwrap());
        assert_eq!(all, [[1], [4], [3]]);
        drop(large);
        every_kind_of_call(&context);
    };
    context.with_current(|| capture_by_hand(raw, meanwhile)).unwrap();
}

fn the_null_stream_is_refused_during_a_blocking_capture() {
    let context = context();
    let (null, buffer) = (context.default_stream(), Buffer::<u8>::zeroed(&context, 4).unwrap());
    crate::with_foreign_stream(&context, StreamFlags::DEFAULT.as_raw(), |foreign| {
        capture_by_hand(foreign, || {
            for outcome in [null.fill(&buffer, 1), null.synchronize(), null.launch_host_func(|| {})]
            {
                assert_eq!(outcome.unwrap_err().code(), Some(Error::STREAM_CAPTURE_IMPLICIT));
            }
        });
    });
    null.fill(&buffer, 1).unwrap();
}

fn what_a_raw_capture_uses_is_handed_out() {
    let context = context();
    let ([stream], buffer) = (streams(&context), Buffer::<u8>::zeroed(&context, 4).unwrap());
    // SAFETY: the buffer outlives the graph.
    unsafe {
        stream.begin_capture(StreamCaptureMode::GLOBAL).unwrap();
        stream.fill(&buffer, 6).unwrap();
        every_kind_of_call(&context);
        let executable = stream.end_capture().unwrap().instantiate(Default::default()).unwrap();
        stall(&stream);
        executable.launch(&stream).unwrap();
    }
    assert_eq!(buffer.to_vec().unwrap(), [6; 4]);
}
