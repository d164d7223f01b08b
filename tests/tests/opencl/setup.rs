//! What most of these tests start with.

use gpu_bindings::cl::{self, Buffer, CommandQueue, CommandQueueProperties, Context, Device};
use gpu_bindings::cl::{Element, ErrorKind, MemFlags, Program};
use khronogen_tests::{Need, Test};
use std::{fmt::Debug, sync::mpsc::Receiver, time::Duration};

pub const DRIVERS: [Need; 5] =
    [Need::Pocl, Need::Pocl7, Need::Intel, Need::Oclgrind, Need::GpuOpenCl];
/// Those that run closures as commands, on a machine that has cargo.
pub const CPUS: [Need; 4] = [Need::Pocl, Need::Pocl7, Need::Intel, Need::Oclgrind];
pub const POCLS: [Need; 2] = [Need::Pocl, Need::Pocl7];

/// Tests by the name of their function, which may use `?`.
macro_rules! cases {
    ($($function:ident),* $(,)?) => {
        [$(khronogen_tests::Test::new(
            $crate::setup::name(module_path!(), stringify!($function)),
            || $crate::setup::Outcome::judge($function()),
        )),*]
    };
}

pub(crate) use cases;

pub fn name(module: &str, function: &str) -> String {
    format!("{}::{function}", module.rsplit("::").next().unwrap())
}

pub trait Outcome: Sized {
    fn judge(self) {}
}

impl Outcome for () {}

impl Outcome for cl::Result<()> {
    fn judge(self) {
        self.unwrap();
    }
}

pub fn on_each(drivers: &[Need], tests: impl IntoIterator<Item = Test>) -> Vec<Test> {
    tests.into_iter().flat_map(|test| test.on_each(drivers.iter().copied())).collect()
}

/// On every driver, with freed memory spoiled, and two units for PoCL to partition.
pub fn everywhere(tests: impl IntoIterator<Item = Test>) -> Vec<Test> {
    let strict = |test: Test| test.env("POCL_MAX_PTHREAD_COUNT", "2").env("MALLOC_PERTURB_", "165");
    on_each(&DRIVERS, tests.into_iter().map(strict))
}

pub struct Setup {
    pub queue: CommandQueue,
    pub context: Context,
    pub device: Device,
}

impl Setup {
    /// On the one driver that the process sees.
    pub fn new() -> cl::Result<Self> {
        Self::on(cl::devices(cl::DeviceType::ALL)?.remove(0))
    }

    pub fn on(device: Device) -> cl::Result<Self> {
        let context = Context::new(&device)?;
        let queue = CommandQueue::new(&context, &device, CommandQueueProperties::PROFILING_ENABLE)?;
        Ok(Self { queue, context, device })
    }

    pub fn buffer<T: Element>(&self, data: &[T]) -> cl::Result<Buffer<T>> {
        Buffer::from_slice(&self.context, MemFlags::READ_WRITE, data)
    }

    pub fn read<T: Element>(&self, buffer: &Buffer<T>) -> cl::Result<Vec<T>> {
        self.queue.read_to_vec(buffer, &[])
    }

    pub fn program(&self, source: &str) -> cl::Result<Program> {
        Program::from_source(&self.context, source, "")
    }
}

/// Asserts that a call failed in this way, with these words in its message.
#[track_caller]
pub fn refused<T>(result: cl::Result<T>, kind: ErrorKind, words: &str) {
    let Err(error) = result else { panic!("it succeeded, but should have said `{words}`") };
    assert!(
        error.kind() == kind && error.to_string().contains(words),
        "{:?}: {error}",
        error.kind()
    );
}

/// Asserts that the bindings kept an argument from the driver.
#[track_caller]
pub fn invalid<T>(result: cl::Result<T>, words: &str) {
    refused(result, ErrorKind::InvalidArgument, words);
}

/// Asserts that a call failed with `code`.
#[track_caller]
pub fn failed<T>(result: cl::Result<T>, code: cl::Error) {
    assert_eq!(result.map(drop).map_err(|error| error.code()), Err(Some(code)));
}

/// What a callback reports, on whichever thread and however late it runs.
#[track_caller]
pub fn next<T: Debug>(reports: &Receiver<T>) -> T {
    reports.recv_timeout(Duration::from_secs(60)).expect("a report")
}
