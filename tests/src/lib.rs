//! What the tests share. docs/testing.md says how to use it.

pub mod allocations;
pub mod checkout;
pub mod compile;
pub mod display;
#[cfg(unix)]
pub mod exported;
pub mod foreign;
pub mod golden;
mod harness;
pub mod misuse;
mod need;
pub mod paths;
pub mod process;
pub mod random_c;
pub mod wine;

pub use fastrand::Rng;
pub use harness::{LIGHT_VARIABLE, NEEDS_VARIABLE, Test, run, running_on};
pub use need::{Need, Origin};

/// A random number generator that gives the same numbers in every run.
///
/// `KHRONOGEN_SEED` chooses others.
pub fn rng() -> Rng {
    let seed = std::env::var("KHRONOGEN_SEED")
        .map_or(1, |seed| seed.parse().expect("KHRONOGEN_SEED is a number"));
    Rng::with_seed(seed)
}
