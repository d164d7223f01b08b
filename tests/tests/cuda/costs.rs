//! What the fast paths must not do, counted on the mock.

use crate::mock::{self, Driver};
use crate::{add_twice, context, named, saxpy_in, streams};
use gpu_bindings::cuda::Buffer;
use khronogen_tests::{Test, allocations::Counting};

pub fn tests() -> Vec<Test> {
    let all = named![
        a_launch_allocates_nothing,
        a_right_launch_makes_no_call_fail,
        work_on_one_stream_waits_for_nothing,
        kernels_that_share_an_input_wait_once,
        a_temporary_is_allocated_once,
    ];
    all.into_iter().flat_map(|(name, body)| mock::tests(name, Driver::Newer, body)).collect()
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn a_launch_allocates_nothing() {
    let context = context();
    let ([first, second], saxpy) = (streams(&context), saxpy_in(&context));
    let [x, y, z, w] = [(); 4].map(|()| Buffer::zeroed(&context, 4).unwrap());
    let null = context.default_stream();
    add_twice(&first, &saxpy, &x, &y);
    let before = ALLOCATOR.so_far();
    for _ in 0..100 {
        add_twice(&first, &saxpy, &x, &y);
        add_twice(&second, &saxpy, &x, &z);
        add_twice(&null, &saxpy, &x, &w);
    }
    assert_eq!(ALLOCATOR.so_far(), before);
    assert_eq!(z.to_vec().unwrap(), [0.0; 4]);
    assert!(ALLOCATOR.so_far() > before, "the counter counts");
}

/// `compute-sanitizer` reports each call that does.
fn a_right_launch_makes_no_call_fail() {
    let context = context();
    let x = Buffer::zeroed(&context, 4).unwrap();
    add_twice(&context.default_stream(), &saxpy_in(&context), &x, &x);
    assert_eq!(mock::refusals(), 0);
}

fn work_on_one_stream_waits_for_nothing() {
    let context = context();
    let ([stream], saxpy) = (streams(&context), saxpy_in(&context));
    let work = || {
        for len in [1, 4, 5 << 20] {
            let (x, y) = (stream.upload(&vec![1.0; len]).unwrap(), stream.zeroed(len).unwrap());
            add_twice(&stream, &saxpy, &x, &y);
            stream.copy(&y, &x).unwrap();
            stream.mark().unwrap();
            Buffer::<u8>::zeroed(&context, 4).unwrap().write(&[1; 4]).unwrap();
        }
    };
    assert_eq!(mock::waits_in(work), [0, 0]);
}

fn kernels_that_share_an_input_wait_once() {
    let context = context();
    let (all, saxpy) = (streams::<3>(&context), saxpy_in(&context));
    let x = Buffer::from_slice(&context, &[1.0; 4]).unwrap();
    let sums = all.each_ref().map(|stream| stream.zeroed(4).unwrap());
    let work = || {
        for (stream, y) in all.iter().zip(&sums).cycle().take(30) {
            add_twice(stream, &saxpy, &x, y);
        }
        drop(x);
    };
    // Each stream for the upload, and the drop for each stream and for that.
    assert_eq!(mock::waits_in(work), [0, 3 + 4]);
}

fn a_temporary_is_allocated_once() {
    let [stream] = streams(&context());
    let round = || drop([100, 200, 100].map(|len| stream.zeroed::<u8>(len).unwrap()));
    round();
    let made = mock::made();
    (0..10).for_each(|_| round());
    assert_eq!(mock::made(), made);
}
