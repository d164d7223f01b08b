//! Times one piece of work through several libraries in turn, in one process, and prints a table.
//! A program that uses it needs nothing but its driver, so it can be copied to a machine with a GPU.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

/// A row gets at least this many rounds, and more while it has time left.
const FEWEST_ROUNDS: usize = 11;
const TIME_FOR_A_ROW: Duration = Duration::from_secs(3);
const COPIES: usize = 7;
/// How many times C's time we may take.
const MOST_OVER_C: f64 = 1.15;
/// The same calls, timed as two sides, differ by up to this factor.
const NOISE: f64 = 1.03;

/// One batch: the seconds that each repetition took, and a result that all sides must agree on.
pub type Batch = (f64, Vec<f32>);

/// Copies of a side, which take turns. Where a driver's objects happen to lie in memory changes its
/// time by more than the sides differ.
pub struct Several<S>(VecDeque<S>);

impl<S> Several<S> {
    /// Makes the copies.
    pub fn of(new: impl Fn() -> S) -> Self {
        Self((0..COPIES).map(|_| new()).collect())
    }

    /// The copy whose turn it is.
    pub fn take_turn(&mut self) -> &mut S {
        self.0.rotate_left(1);
        &mut self.0[0]
    }
}

/// Times `work`, which makes `repetitions` and gives a result.
pub fn timed(repetitions: u32, work: impl FnOnce() -> Vec<f32>) -> Batch {
    let start = Instant::now();
    let result = work();
    (start.elapsed().as_secs_f64() / f64::from(repetitions), result)
}

/// Prints the head of a table whose sides are ours, `peers` and C.
pub fn head(machine: &str, peers: &[&str]) {
    println!("\n{machine}. Microseconds; medians of interleaved batches.\n");
    println!("| work | ours | {} | C | peer / ours | ours / C | met |", peers.join(" | "));
    println!("{}|", "|---".repeat(peers.len() + 6));
}

/// Measures and prints a row, unless the program's arguments choose others.
///
/// The target is to be behind no peer, near C, and twice as fast as the peers where C is.
pub fn row(work: &str, sides: &mut [&mut dyn FnMut() -> Batch]) {
    let words: Vec<String> = std::env::args().skip(1).collect();
    if !words.is_empty() && !words.iter().any(|word| work.contains(word)) {
        return;
    }
    let medians = medians(work, sides);
    let [ours, ref peers @ .., c] = medians[..] else { panic!("a row has two sides at least") };
    let peer = peers.iter().copied().fold(f64::INFINITY, f64::min);
    let goal = if peer >= 2.0 * c { peer / 2.0 } else { peer };
    let met = match ours / goal {
        _ if ours > MOST_OVER_C * c => "NO",
        ..=1.0 => "yes",
        ..=NOISE => "tie",
        _ => "NO",
    };
    let figures: Vec<String> = medians.iter().map(|&median| figure(median)).collect();
    let figures = figures.join(" | ");
    println!("| {work} | {figures} | {:.2} | {:.2} | {met} |", peer / ours, ours / c);
}

/// Each side's time in microseconds.
pub fn medians(work: &str, sides: &mut [&mut dyn FnMut() -> Batch]) -> Vec<f64> {
    sides.iter_mut().for_each(|side| _ = side());
    let (start, mut samples) = (Instant::now(), vec![Vec::new(); sides.len()]);
    for round in 0.. {
        if round >= FEWEST_ROUNDS && start.elapsed() > TIME_FOR_A_ROW {
            break;
        }
        let mut results = Vec::new();
        // Each side goes first in its turn, and not always after the same other.
        for turn in 0..sides.len() {
            let steps = if round % 2 == 0 { turn } else { sides.len() - turn };
            let index = (round / 2 + steps) % sides.len();
            let (seconds, result) = sides[index]();
            samples[index].push(seconds * 1e6);
            results.push(result);
        }
        let agree = !results[0].is_empty() && results.iter().all(|result| *result == results[0]);
        assert!(agree, "{work}: the sides differ");
    }
    samples.into_iter().map(median).collect()
}

fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

/// Three digits, or all before the point.
pub fn figure(value: f64) -> String {
    let decimals = (2.0 - value.log10().floor()).clamp(0.0, 3.0) as usize;
    format!("{value:.decimals$}")
}
