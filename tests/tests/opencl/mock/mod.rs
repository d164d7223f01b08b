//! A mock OpenCL driver, which the system's own ICD loader loads.
//!
//! It has two platforms. Its functions are in the test program, so a test scripts and inspects it
//! directly. The library that the loader opens only forwards to them.

mod commands;
mod external;
pub mod gl;
mod icd;
mod object;
mod queries;

pub use object::live;

use crate::setup::Setup;
use gpu_bindings::cl::{self, sys::cl_int};
use khronogen_tests::{Need, Test};
use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard};

/// The platforms, each with one device.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Vendor {
    /// OpenCL 3.0, with many extensions.
    New,
    /// OpenCL 1.2, with few.
    Old,
}

/// If set, the platforms have one dispatch table, as those of one driver may.
pub const ONE_TABLE: &str = "MOCK_ONE_TABLE";

/// What the mock does with a callback that it is given.
#[derive(Debug, Clone, Copy, Default)]
pub struct Play {
    /// How often it calls before it returns.
    pub now: usize,
    /// How often [`call_back`] calls.
    pub later: usize,
    /// What it returns.
    pub status: cl_int,
    pub null_user_data: bool,
    pub null_object: bool,
}

/// What a test may set and read.
#[derive(Default)]
pub struct State {
    /// Without one, a destructor's callback runs as its object goes, and any other later.
    pub play: Option<Play>,
    /// Answers in place of the usual ones: the bytes, and the size that is reported.
    pub answers: BTreeMap<u32, (Vec<u8>, usize)>,
    /// The calls whose order or arguments matter.
    pub log: Vec<String>,
    /// The addresses of the queues that were flushed.
    pub flushed: Vec<usize>,
    pub retains: usize,
    pub releases: usize,
    pending: Vec<Box<dyn FnOnce() + Send>>,
}

pub fn state() -> MutexGuard<'static, State> {
    static STATE: std::sync::LazyLock<Mutex<State>> = std::sync::LazyLock::new(Mutex::default);
    STATE.lock().unwrap()
}

pub fn take_log() -> Vec<String> {
    std::mem::take(&mut state().log)
}

/// Makes the calls that the mock has put off, on a thread of its own.
pub fn call_back() {
    let pending = std::mem::take(&mut state().pending);
    std::thread::spawn(|| pending.into_iter().for_each(|call| call())).join().unwrap();
}

/// Gives a test what the mock needs, and a process of its own.
pub fn mocked(test: Test) -> Test {
    test.needs([Need::Gcc, Need::OpenClHeaders, Need::OpenClLoader]).isolated().portable()
}

/// As [`mocked`], under valgrind, which also fails the test for a leak.
pub fn under_valgrind(test: Test) -> Test {
    let options = "--leak-check=full --errors-for-leak-kinds=definite --show-leak-kinds=definite";
    mocked(test).needs([Need::Valgrind]).env("VALGRIND_OPTS", options)
}

pub fn device(vendor: Vendor) -> cl::Result<cl::Device> {
    icd::install();
    let is_it = |platform: &cl::Platform| platform.name() == Ok(format!("{vendor:?}"));
    let platform = cl::platforms()?.into_iter().find(is_it).expect("the loader has the platform");
    Ok(platform.devices(cl::DeviceType::ALL)?.remove(0))
}

pub fn setup(vendor: Vendor) -> cl::Result<Setup> {
    Setup::on(device(vendor)?)
}
