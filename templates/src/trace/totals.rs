//! Calls and their time, added up by command.

use super::signature::Api;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{cmp::Reverse, collections::BTreeMap, fmt, time::Duration};

/// What is kept for one command.
pub(crate) struct Tally {
    pub(super) mode: AtomicU32,
    calls: AtomicU64,
    nanoseconds: AtomicU64,
}

impl Tally {
    pub const fn new() -> Self {
        Self { mode: AtomicU32::new(0), calls: AtomicU64::new(0), nanoseconds: AtomicU64::new(0) }
    }
}

/// Those of which a call has been counted.
fn apis() -> MutexGuard<'static, Vec<&'static Api>> {
    static APIS: Mutex<Vec<&Api>> = Mutex::new(Vec::new());
    APIS.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) fn add(api: &'static Api, slot: usize, time: Duration) {
    api.listing.call_once(|| apis().push(api));
    api.tallies[slot].calls.fetch_add(1, Relaxed);
    api.tallies[slot].nanoseconds.fetch_add(time.as_nanos() as u64, Relaxed);
}

/// One command's calls.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Total {
    /// Its C name.
    pub command: &'static str,
    /// How many have returned.
    pub calls: u64,
    /// Their time in the driver, with that of the callbacks within them.
    pub time: Duration,
}

/// Each command that has been called, the longest in all first. It prints as a table.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Summary(pub Vec<Total>);

/// The calls so far of the commands that are [printed](super::print()) or [counted](super::count).
pub fn summary() -> Summary {
    summarize(|number| number.load(Relaxed))
}

/// As [`summary`], and the next starts from nothing: for a frame at a time.
pub fn take_summary() -> Summary {
    summarize(|number| number.swap(0, Relaxed))
}

fn summarize(read: fn(&AtomicU64) -> u64) -> Summary {
    // Two modules may have one command, as those of OpenGL and OpenGL ES do.
    let mut by_name = BTreeMap::new();
    for (signature, tally) in apis().iter().flat_map(|api| api.commands.iter().zip(api.tallies)) {
        if let calls @ 1.. = read(&tally.calls) {
            let none = Total { command: signature.0, calls: 0, time: Duration::ZERO };
            let total = by_name.entry(signature.0).or_insert(none);
            total.calls += calls;
            total.time += Duration::from_nanos(read(&tally.nanoseconds));
        }
    }
    let mut totals = Vec::from_iter(by_name.into_values());
    totals.sort_by_key(|total| Reverse(total.time));
    Summary(totals)
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:>10} {:>12} {:>10}  command", "calls", "total µs", "each µs")?;
        self.0.iter().try_for_each(|Total { command, calls, time }| {
            let micros = time.as_secs_f64() * 1e6;
            write!(f, "\n{calls:>10} {micros:>12.1} {:>10.1}  {command}", micros / *calls as f64)
        })
    }
}
