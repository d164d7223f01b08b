//! Timing a call, and printing what `cargo xtask bench` reads.

use std::{
    fmt::Debug,
    hint::black_box,
    time::{Duration, Instant},
};

const BATCH: u32 = 2000;
const DURATION: Duration = Duration::from_millis(60);

/// For work that can be repeated: the median over batches of calls.
pub fn repeated<T: Debug>(mut call: impl FnMut() -> T) {
    let (start, mut batches) = (Instant::now(), Vec::new());
    while start.elapsed() < DURATION {
        let batch = Instant::now();
        (0..BATCH).for_each(|_| drop(black_box(call())));
        batches.push(batch.elapsed());
    }
    batches.sort();
    println!("{}\n{:?}", batches[batches.len() / 2].as_secs_f64() / f64::from(BATCH), call());
}

/// For work that a process does once.
pub fn once<T: Debug>(call: impl FnOnce() -> T) {
    let start = Instant::now();
    let result = black_box(call());
    println!("{}\n{result:?}", start.elapsed().as_secs_f64());
}
