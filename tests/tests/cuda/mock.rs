//! Builds and steers `fixtures/cuda/mock.c`.

use gpu_bindings::cuda::{self, Context, Error};
use khronogen_tests::{Need, Test, foreign, paths, process};
use libloading::Library;
use std::cell::Cell;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::sync::OnceLock;
use tempfile::TempDir;

/// Which symbols the mock has.
#[derive(Clone, Copy, PartialEq)]
pub enum Driver {
    Cuda12_0,
    Newer,
}

static MOCK: OnceLock<Library> = OnceLock::new();

thread_local! {
    /// A test sets this if it leaves its context alive, as `into_raw` does.
    pub static KEEPS_CONTEXT: Cell<bool> = const { Cell::new(false) };
}

/// A folder with the mock as `libcuda.so.1`.
pub fn build(driver: Driver) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let mut gcc = foreign::gcc();
    gcc.args(["-shared", "-fPIC", "-g", "-pthread", "-Wall", "-Werror"]);
    gcc.args((driver == Driver::Newer).then_some("-DNEWER")).arg(paths::fixture("cuda/mock.c"));
    process::succeed(gcc.arg("-o").arg(folder.path().join("libcuda.so.1")));
    folder
}

/// `body` on the mock, and again under valgrind. It must leave no object, leave its thread as it
/// found it, and break no capture.
pub fn tests(name: &str, driver: Driver, body: fn()) -> [Test; 2] {
    let run = move || {
        let folder = build(driver);
        let path = folder.path().join("libcuda.so.1");
        // SAFETY: it is the mock.
        unsafe {
            cuda::load_from(&path).unwrap();
            MOCK.set(Library::new(&path).unwrap()).unwrap();
        }
        body();
        assert_eq!(live() > 0, KEEPS_CONTEXT.get(), "{} objects are left", live());
        assert_eq!(depth(), 0, "the thread's state");
        assert_eq!(number("mock_broken_captures"), 0, "calls that broke a capture");
    };
    [
        Test::new(format!("{name}::mock"), run).needs([Need::Gcc]).isolated().portable(),
        Test::new(format!("{name}::valgrind"), run).needs([Need::Gcc, Need::Valgrind]),
    ]
}

/// `bodies` on the mock, under valgrind, and on a GPU.
pub fn and_gpu<const N: usize>(bodies: [(&str, fn()); N]) -> Vec<Test> {
    let on_both = |(name, body)| {
        let gpu = Test::new(format!("{name}::gpu"), body).needs([Need::Gpu]);
        tests(name, Driver::Newer, body).into_iter().chain(gpu)
    };
    bodies.into_iter().flat_map(on_both).collect()
}

/// Whether this test runs on the mock.
pub fn is_loaded() -> bool {
    MOCK.get().is_some()
}

fn function<F: Copy>(name: &str) -> F {
    // SAFETY: each caller names the function's own type.
    *unsafe { MOCK.get().expect("the mock is loaded").get(name) }.unwrap()
}

fn number(name: &str) -> c_int {
    function::<extern "C" fn() -> c_int>(name)()
}

/// How many objects have been made.
pub fn made() -> c_int {
    number("mock_made")
}

/// How many of them have not been destroyed.
pub fn live() -> c_int {
    number("mock_live")
}

/// How many contexts are on this thread's stack, plus its capture mode.
pub fn depth() -> c_int {
    number("mock_depth")
}

/// How many allocations of at least `size` bytes nobody has freed.
pub fn allocations(size: usize) -> c_int {
    function::<extern "C" fn(usize) -> c_int>("mock_allocations")(size)
}

/// How often `body` makes the host wait for the device, and how often a stream for an event.
pub fn waits_in(body: impl FnOnce()) -> [c_int; 2] {
    let count = || ["mock_host_waits", "mock_stream_waits"].map(number);
    let before = count();
    body();
    [0, 1].map(|index| count()[index] - before[index])
}

/// How many questions about a kernel's parameters, and launches with too few, have failed.
pub fn refusals() -> c_int {
    number("mock_refusals")
}

/// Makes the next call of `symbol` fail.
pub fn fail(symbol: &CStr, code: Error) {
    function::<extern "C" fn(*const c_char, u32)>("mock_fail")(symbol.as_ptr(), code.as_raw());
}

/// As if a kernel had crashed: the context runs nothing more.
pub fn fault(context: &Context, code: Error) {
    function::<extern "C" fn(*mut c_void, u32)>("mock_fault")(
        context.as_raw().cast(),
        code.as_raw(),
    );
}

/// Calls each log and notification callback that was ever registered.
pub fn notify() {
    function::<extern "C" fn()>("mock_notify")();
}
