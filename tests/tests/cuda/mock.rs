//! Builds and steers `fixtures/cuda/mock.c`.

use gpu_bindings::cuda::{self, Context, Error};
use khronogen_tests::{Need, Test, paths, process};
use libloading::Library;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::process::Command;
use std::sync::OnceLock;
use tempfile::TempDir;

/// Which symbols the mock has.
#[derive(Clone, Copy, PartialEq)]
pub enum Driver {
    Cuda12_0,
    Newer,
}

static MOCK: OnceLock<Library> = OnceLock::new();

/// A folder with the mock as `libcuda.so.1`.
pub fn build(driver: Driver) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let mut gcc = Command::new("gcc");
    gcc.args(["-shared", "-fPIC", "-g", "-pthread", "-Wall", "-Werror"]);
    gcc.args((driver == Driver::Newer).then_some("-DNEWER")).arg(paths::fixture("cuda/mock.c"));
    process::succeed(gcc.arg("-o").arg(folder.path().join("libcuda.so.1")));
    folder
}

/// `body` on the mock, and again under valgrind. It must leave no object and no context current.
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
        assert_eq!((live(), depth()), (0, 0), "objects that are left, and contexts on the stack");
    };
    [
        Test::new(format!("{name}::mock"), run).needs([Need::Gcc]).isolated(),
        Test::new(format!("{name}::valgrind"), run).needs([Need::Gcc, Need::Valgrind]),
    ]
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

/// How many contexts are on this thread's stack.
pub fn depth() -> c_int {
    number("mock_depth")
}

/// How often a context was waited for during a capture.
pub fn broken_captures() -> c_int {
    number("mock_broken_captures")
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
