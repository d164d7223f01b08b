//! The work of each row, for any library. A batch ends when its result is on the host.

use crate::{Library, SMALL};
use side_by_side::{Batch, timed};
use std::{hint::black_box, thread};

const REPETITIONS: u32 = 200;

#[derive(Clone, Copy, PartialEq)]
pub enum Load {
    Idle,
    /// Another stream runs a kernel that outlasts the batch.
    Beside,
}

/// Batches of `step`, which gets a stream and a zeroed buffer of `len` floats. The result is the
/// start of that.
fn batches<'a, L: Library>(
    library: &'a L,
    (len, load): (usize, Load),
    mut step: impl FnMut(&L::Stream, &mut L::Buffer, bool) + 'a,
) -> impl FnMut() -> Batch + 'a {
    library.enter();
    let (stream, other) = (library.stream(), library.stream());
    let repetitions = if len > SMALL { 4 } else { REPETITIONS };
    move || {
        library.enter();
        let mut buffer = library.zeroed(&stream, len);
        start_of(library, &stream, &buffer);
        if load == Load::Beside {
            library.spin(&other, 20_000_000);
        }
        let batch = timed(repetitions, || {
            (1..=repetitions).for_each(|done| step(&stream, &mut buffer, done == repetitions));
            start_of(library, &stream, &buffer)
        });
        library.synchronize(&other);
        batch
    }
}

const SMALL_AND_IDLE: (usize, Load) = (SMALL, Load::Idle);

fn start_of<L: Library>(library: &L, stream: &L::Stream, buffer: &L::Buffer) -> Vec<f32> {
    let mut start = vec![-1.0; SMALL];
    library.read(stream, buffer, &mut start);
    start
}

pub fn launch(library: &impl Library) -> impl FnMut() -> Batch {
    batches(library, SMALL_AND_IDLE, |stream, buffer, _| library.count(stream, buffer))
}

pub fn look_up(library: &impl Library) -> impl FnMut() -> Batch {
    batches(library, SMALL_AND_IDLE, |stream, buffer, _| library.look_up_and_count(stream, buffer))
}

pub fn launch_with_a_number(library: &impl Library) -> impl FnMut() -> Batch {
    batches(library, SMALL_AND_IDLE, |stream, _, _| library.spin(stream, 0))
}

pub fn zeroed(library: &impl Library, len: usize, load: Load) -> impl FnMut() -> Batch {
    batches(library, (SMALL, load), move |stream, result, is_last| {
        let buffer = library.zeroed(stream, len);
        if is_last {
            *result = buffer;
        }
    })
}

pub fn uninit(library: &impl Library, len: usize) -> impl FnMut() -> Batch {
    batches(library, SMALL_AND_IDLE, move |stream, _, _| _ = black_box(library.uninit(stream, len)))
}

/// No size comes again soon enough for a cache to have it.
pub fn uninit_of_many_sizes(library: &impl Library) -> impl FnMut() -> Batch {
    let mut sizes = (1..=1000).map(|size| size * 389 % 1009 * SMALL).cycle();
    batches(library, SMALL_AND_IDLE, move |stream, _, _| {
        black_box(library.uninit(stream, sizes.next().unwrap()));
    })
}

pub fn temporary(library: &impl Library, len: usize) -> impl FnMut() -> Batch {
    batches(library, SMALL_AND_IDLE, move |stream, result, is_last| {
        let mut buffer = library.zeroed(stream, len);
        library.count(stream, &mut buffer);
        library.count(stream, &mut buffer);
        if is_last {
            *result = buffer;
        }
    })
}

pub fn upload(library: &impl Library, len: usize, load: Load) -> impl FnMut() -> Batch {
    let data = vec![3.0; len];
    batches(library, (len, load), move |stream, buffer, _| library.write(stream, buffer, &data))
}

pub fn download(library: &impl Library, len: usize, load: Load) -> impl FnMut() -> Batch {
    let mut data = vec![3.0; len];
    batches(library, (len, load), move |stream, buffer, _| {
        data[len - 1] = 3.0;
        library.read(stream, buffer, &mut data);
        assert_eq!(data[len - 1], 0.0);
    })
}

pub fn event(library: &impl Library) -> impl FnMut() -> Batch {
    batches(library, SMALL_AND_IDLE, |stream, _, _| library.mark(stream))
}

pub fn replay(library: &impl Library) -> impl FnMut() -> Batch {
    library.enter();
    let stream = library.stream();
    let (buffer, graph) = library.capture(&stream, 8);
    move || {
        library.enter();
        timed(REPETITIONS, || {
            (0..REPETITIONS).for_each(|_| library.replay(&stream, &graph));
            start_of(library, &stream, &buffer)
        })
    }
}

/// Each thread uploads 64 KiB, makes a 4 MiB temporary, runs two kernels, downloads, and waits.
pub fn pipeline<L: Library>(library: &L) -> impl FnMut() -> Batch {
    const ROUNDS: u32 = 50;
    library.enter();
    let streams = [(); 8].map(|()| library.stream());
    let work = move |stream: &L::Stream| {
        library.enter();
        let mut data = vec![0.0; 64 * SMALL];
        for _ in 0..ROUNDS {
            let (mut buffer, mut temporary) =
                (library.copy_of(stream, &data), library.zeroed(stream, 1 << 20));
            library.count(stream, &mut temporary);
            library.count(stream, &mut buffer);
            library.read(stream, &buffer, &mut data);
            drop((buffer, temporary));
            library.synchronize(stream);
        }
        data[0]
    };
    move || {
        timed(ROUNDS, || {
            thread::scope(|scope| {
                let threads = streams.each_ref().map(|stream| scope.spawn(move || work(stream)));
                threads.map(|thread| thread.join().unwrap()).into()
            })
        })
    }
}
