//! Memory follows streams: each use comes after those that it must, and waits for no others.

use crate::{Gate, add_twice, context, green_context, mock, named, saxpy_in, stall, streams};
use gpu_bindings::cuda::{self, Buffer, Context, Grid, KernelArg, Pinned, Stream, StreamFlags};
use khronogen_tests::Test;
use std::{ffi::c_void, thread};

pub fn tests() -> Vec<Test> {
    mock::and_gpu(named![
        a_busy_stream_holds_up_no_other_memory,
        memory_is_dropped_while_two_streams_use_it,
        copies_follow_other_streams,
        a_launch_follows_a_copy_on_another_stream,
        parts_of_a_buffer_do_not_wait_for_each_other,
        an_event_that_orders_two_streams_is_enough,
        finished_work_is_not_waited_for,
        memory_outlives_its_streams,
        handed_out_memory_waits_for_any_stream,
        a_wrapper_without_a_record_hands_memory_out,
        a_lent_address_is_followed,
        a_green_stream_takes_copies,
        a_stream_that_was_handed_out_frees_after_its_waits,
        a_read_on_a_stream_waits_for_handed_out_memory,
        random_work_matches_a_model,
        threads_pass_buffers_round,
    ])
}

fn a_busy_stream_holds_up_no_other_memory() {
    let context = context();
    let ([busy, free], saxpy) = (streams(&context), saxpy_in(&context));
    let used = busy.upload(&[1.0f32; 256]).unwrap();
    // The driver loads a kernel at its first launch, and waits for the context to do so.
    add_twice(&busy, &saxpy, &used, &used);
    let gate = Gate::on(&busy);
    add_twice(&busy, &saxpy, &used, &used);
    drop(used);
    for len in [256, 1 << 20, 5 << 20] {
        let x = Buffer::<f32>::zeroed(&context, len).unwrap();
        x.write(&vec![1.0; len]).unwrap();
        let y = free.zeroed(len).unwrap();
        add_twice(&free, &saxpy, &x, &y);
        drop(x);
        assert!(y.to_vec().unwrap() == vec![2.0; len]);
    }
    drop((Pinned::<u8>::zeroed(&context, 8).unwrap(), free));
    gate.open();
}

fn memory_is_dropped_while_two_streams_use_it() {
    let context = context();
    let ([first, second, third], saxpy) = (streams(&context), saxpy_in(&context));
    for len in [1000, 5 << 20] {
        let x = first.upload(&vec![1.0f32; len]).unwrap();
        let sums = [&first, &second].map(|stream| {
            let y = stream.zeroed(len).unwrap();
            add_twice(stream, &saxpy, &x, &y);
            y
        });
        let gate = Gate::on(&second);
        stall(&first);
        add_twice(&first, &saxpy, &x, &sums[0]);
        add_twice(&second, &saxpy, &x, &sums[1]);
        drop(x);
        // If these got its memory too early, the sums would show it.
        for stream in [&first, &third] {
            stream.fill(&stream.zeroed(len).unwrap(), 50.0f32).unwrap();
        }
        third.synchronize().unwrap();
        gate.open();
        for y in sums {
            assert!(y.to_vec().unwrap() == vec![4.0; len]);
        }
    }
}

fn copies_follow_other_streams() {
    let context = context();
    let ([compute, copies], saxpy) = (streams(&context), saxpy_in(&context));
    let [x, y, z] = [1.0f32, 0.0, 0.0].map(|value| compute.upload(&[value; 9]).unwrap());
    let slowly_add = || {
        stall(&compute);
        add_twice(&compute, &saxpy, &x, &y);
    };
    slowly_add();
    assert_eq!(copies.download(&y).unwrap(), [2.0; 9]);
    slowly_add();
    let host = copies.start_read(&y, Pinned::zeroed(&context, 9).unwrap()).unwrap().wait().unwrap();
    assert_eq!(*host, [4.0; 9]);
    slowly_add();
    copies.copy(&y, &z).unwrap();
    slowly_add();
    copies.fill(&x, 100.0).unwrap();
    assert_eq!((y.to_vec().unwrap(), z.to_vec().unwrap()), (vec![8.0; 9], vec![6.0; 9]));
}

fn a_launch_follows_a_copy_on_another_stream() {
    let context = context();
    let ([compute, copies], saxpy) = (streams(&context), saxpy_in(&context));
    stall(&copies);
    let (x, y) = (copies.upload(&[1.0f32; 9]).unwrap(), copies.zeroed(9).unwrap());
    add_twice(&compute, &saxpy, &x, &y);
    assert_eq!(y.to_vec().unwrap(), [2.0; 9]);
}

fn parts_of_a_buffer_do_not_wait_for_each_other() {
    let context = context();
    let [busy, free] = streams(&context);
    let whole = Buffer::from_slice(&context, &[1u8; 40]).unwrap();
    let gate = Gate::on(&busy);
    for start in (0..40).step_by(2) {
        busy.fill(&whole.slice(start..start + 1).unwrap(), 2).unwrap();
    }
    free.fill(&whole.slice(21..22).unwrap(), 3).unwrap();
    assert_eq!(whole.slice(21..22).unwrap().to_vec().unwrap(), [3]);
    gate.open();
    assert_eq!(whole.slice(19..23).unwrap().to_vec().unwrap(), [1, 2, 3, 2]);
}

/// As in double buffering, where a stream goes on with the other buffer.
fn an_event_that_orders_two_streams_is_enough() {
    let context = context();
    let [first, second, third] = streams(&context);
    let buffer = first.upload(&[5u8; 4]).unwrap();
    second.wait_for(&first.mark().unwrap()).unwrap();
    third.wait_for(&second.mark().unwrap()).unwrap();
    let gate = Gate::on(&first);
    assert_eq!(third.download(&buffer).unwrap(), [5; 4]);
    gate.open();
}

fn finished_work_is_not_waited_for() {
    let context = context();
    let waits: [fn(&Context, &Stream); 3] = [
        |_, stream| stream.synchronize().unwrap(),
        |_, stream| stream.mark().unwrap().synchronize().unwrap(),
        |context, _| context.synchronize().unwrap(),
    ];
    for wait in waits {
        let [stream] = streams(&context);
        let buffer = stream.upload(&[5u8; 4]).unwrap();
        wait(&context, &stream);
        let gate = Gate::on(&stream);
        assert_eq!(buffer.to_vec().unwrap(), [5; 4]);
        gate.open();
    }
}

fn memory_outlives_its_streams() {
    let context = context();
    let (saxpy, x) = (saxpy_in(&context), Buffer::from_slice(&context, &[1.0f32; 9]).unwrap());
    let sum = |round| {
        let [stream] = streams(&context);
        if round % 50 == 0 {
            stall(&stream);
        }
        let y = stream.zeroed(9).unwrap();
        add_twice(&stream, &saxpy, &x, &y);
        y
    };
    let sums: Vec<_> = (0..100).map(sum).collect();
    x.fill(9.0).unwrap();
    assert!(sums.iter().all(|y| y.to_vec().unwrap() == [2.0; 9]));
}

fn handed_out_memory_waits_for_any_stream() {
    let (context, table) = (context(), cuda::commands().unwrap());
    crate::with_foreign_stream(&context, StreamFlags::NON_BLOCKING.as_raw(), |foreign| {
        extern "system" fn pause(_: *mut c_void) {
            thread::sleep(std::time::Duration::from_millis(30));
        }
        let [from, to] = [1u8, 2].map(|byte| Buffer::from_slice(&context, &[byte; 64]).unwrap());
        let (source, target) = (from.as_raw(), to.as_raw());
        // SAFETY: both are of this context, so they outlast this.
        let slowly_copy = || unsafe {
            assert_eq!(table.cuLaunchHostFunc(foreign, Some(pause), std::ptr::null_mut()), 0);
            assert_eq!(table.cuMemcpyDtoDAsync(target, source, 64, foreign), 0);
        };
        slowly_copy();
        assert_eq!(to.to_vec().unwrap(), [1; 64]);
        from.write(&[3; 64]).unwrap();
        slowly_copy();
        from.write(&[4; 64]).unwrap();
        assert_eq!(to.to_vec().unwrap(), [3; 64]);
        slowly_copy();
        drop(from);
        Buffer::from_slice(&context, &[5u8; 64]).unwrap().to_vec().unwrap();
        assert_eq!(to.to_vec().unwrap(), [4; 64]);
    });
}

fn a_wrapper_without_a_record_hands_memory_out() {
    struct Tensor(Buffer<f32>);
    // SAFETY: they are a buffer's.
    unsafe impl KernelArg for Tensor {
        fn size_and_address(&self) -> (usize, *const c_void) {
            self.0.size_and_address()
        }
    }
    let context = context();
    let ([stream], saxpy) = (streams(&context), saxpy_in(&context));
    let y = Tensor(Buffer::from_slice(&context, &[1.0; 3]).unwrap());
    stall(&stream);
    // SAFETY: these are its parameters.
    unsafe { stream.launch(&saxpy, Grid::covering(3, 32), &[&2f32, &y, &y, &3usize]) }.unwrap();
    assert_eq!(y.0.to_vec().unwrap(), [3.0; 3]);
}

fn a_lent_address_is_followed() {
    let context = context();
    let [stream, busy] = streams(&context);
    let buffer = Buffer::from_slice(&context, &[1u8; 4]).unwrap();
    stream.as_raw();
    let fill = |address| {
        stall(&stream);
        // SAFETY: it is the buffer's, on the stream that it was lent for.
        unsafe { stream.memset_d8_async(address, 7, 2) }
    };
    buffer.with_raw(&stream, fill).unwrap().unwrap();
    stream.synchronize().unwrap();
    let gate = Gate::on(&busy);
    assert_eq!(buffer.to_vec().unwrap(), [7, 7, 1, 1]);
    gate.open();
    buffer.fill(2).unwrap();
    buffer.with_raw(&stream, fill).unwrap().unwrap();
    assert_eq!(buffer.to_vec().unwrap(), [7, 7, 2, 2]);
}

fn a_green_stream_takes_copies() {
    let (primary, green) = (context(), green_context());
    let (context, stream) =
        (green.context().unwrap(), green.create_stream(StreamFlags::NON_BLOCKING, 0).unwrap());
    drop(green);
    assert_eq!(stream.context().unwrap(), context);
    for context in [context, primary] {
        let (x, y) = (Buffer::zeroed(&context, 3).unwrap(), stream.zeroed(3).unwrap());
        let host = Pinned::from_slice(&context, &[1.0; 3]).unwrap();
        let host = stream.start_write(&x, host).unwrap().wait().unwrap();
        stream.copy(&x, &y).unwrap();
        add_twice(&stream, &saxpy_in(&context), &x, &y);
        assert_eq!(*stream.start_read(&y, host).unwrap().wait().unwrap(), [3.0; 3]);
    }
}

fn a_stream_that_was_handed_out_frees_after_its_waits() {
    let context = context();
    let [first, second] = streams(&context);
    first.as_raw();
    let (from, to) = (first.upload(&[1u8; 4]).unwrap(), second.zeroed(4).unwrap());
    stall(&second);
    second.copy(&from, &to).unwrap();
    first.wait_for(&second.mark().unwrap()).unwrap();
    drop((from, first));
    Buffer::from_slice(&context, &[2u8; 4]).unwrap();
    assert_eq!(to.to_vec().unwrap(), [1; 4]);
}

fn a_read_on_a_stream_waits_for_handed_out_memory() {
    let context = context();
    let ([first, second], buffer) = (streams(&context), Buffer::<u8>::zeroed(&context, 4).unwrap());
    stall(&first);
    // SAFETY: the range is the buffer's.
    unsafe { first.memset_d8_async(buffer.as_raw(), 7, 4) }.unwrap();
    assert_eq!(second.download(&buffer).unwrap(), [7; 4]);
}

/// Safe calls on every kind of stream, in an order that nobody chose.
fn random_work_matches_a_model() {
    const LEN: usize = 24;
    let (context, mut rng) = (context(), khronogen_tests::rng());
    let mut all = Vec::from(streams::<3>(&context));
    all.push(context.default_stream());
    let new = || (Buffer::<u32>::zeroed(&context, LEN).unwrap(), vec![0; LEN]);
    let mut buffers = [(); 4].map(|()| new());
    for step in 1..3000 {
        let stream = all[rng.usize(..all.len())].clone();
        let (index, other) = (rng.usize(..4), rng.usize(..4));
        let start = rng.usize(..LEN);
        let range = start..rng.usize(start..=LEN);
        let part = |index: usize| buffers[index].0.slice(range.clone()).unwrap();
        let (buffer, source, data) = (part(index), part(other), vec![step; range.len()]);
        let copied = buffers[other].1[range.clone()].to_vec();
        let model = &mut buffers[index].1[range];
        match rng.u8(..15) {
            0 => stream.fill(&buffer, step).map(|()| model.fill(step)).unwrap(),
            1 => stream.write(&buffer, &data).map(|()| model.fill(step)).unwrap(),
            2 => buffer.write(&data).map(|()| model.fill(step)).unwrap(),
            3 => buffer.fill(step).map(|()| model.fill(step)).unwrap(),
            4..=6 if index != other => {
                stream.copy(&source, &buffer).unwrap();
                model.copy_from_slice(&copied);
            }
            7 => assert_eq!(buffer.to_vec().unwrap(), model, "at step {step}"),
            8 => assert_eq!(stream.download(&buffer).unwrap(), model, "at step {step}"),
            9 => buffers[index] = (stream.upload(&[step; LEN]).unwrap(), vec![step; LEN]),
            10 => buffers[index] = new(),
            11 => all[other % 3] = Stream::new(&context).unwrap(),
            12 => stream.wait_for(&all[other].mark().unwrap()).unwrap(),
            13 if step % 4 == 0 => _ = stream.as_raw(),
            14 if step % 8 == 0 => _ = buffer.as_raw(),
            _ => {}
        }
    }
}

fn threads_pass_buffers_round() {
    let context = context();
    let ([shared], saxpy) = (streams(&context), saxpy_in(&context));
    let x = Buffer::from_slice(&context, &[1.0f32; 64]).unwrap();
    let shelf = std::sync::Mutex::new(Vec::new());
    let work = || {
        let [own] = streams(&context);
        for round in 0..100 {
            let stream = if round % 3 == 0 { &shared } else { &own };
            let y = stream.zeroed(64).unwrap();
            add_twice(stream, &saxpy, &x, &y);
            shelf.lock().unwrap().insert(0, y);
            let other = shelf.lock().unwrap().pop().unwrap();
            if round % 2 == 0 {
                assert_eq!(own.download(&other).unwrap(), [2.0; 64]);
            }
        }
    };
    thread::scope(|scope| (0..4).for_each(|_| _ = scope.spawn(work)));
}
