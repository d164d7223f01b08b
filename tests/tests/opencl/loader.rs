//! Finding the library, and what happens when it, or a command, is missing.

use crate::setup::{cases, on_each, refused};
use gpu_bindings::cl::{self, ErrorKind, sys::Command, sys::Commands};
use khronogen_tests::{Need, Test};
use std::{ffi::CString, ptr};

pub fn tests() -> impl IntoIterator<Item = Test> {
    let on_pocl = cases![
        sys_calls_the_driver,
        a_library_may_be_named_after_a_failure_but_only_once,
        a_missing_symbol_fails_only_its_own_call,
    ];
    on_each(&[Need::Pocl], on_pocl)
        .into_iter()
        .chain(cases![a_missing_command_panics_by_name_in_sys])
}

fn sys_calls_the_driver() {
    let table = Commands::open().unwrap();
    let (mut platform, mut count) = (ptr::null_mut(), 0);
    // SAFETY: there is room for one platform, which is the table's own.
    let of_platform = unsafe {
        assert_eq!(table.clGetPlatformIDs(1, &mut platform, &mut count), cl::sys::CL_SUCCESS);
        table.for_platform(platform)
    };
    assert_eq!(count, 1);
    assert!(!table.has(Command::clSetContentSizeBufferPoCL));
    assert!(of_platform.has(Command::clSetContentSizeBufferPoCL));
}

fn a_library_may_be_named_after_a_failure_but_only_once() -> cl::Result<()> {
    // SAFETY: the only library that opens is the system's.
    let load = |path| unsafe { cl::load_from(path) }.map_err(|error| error.to_string());
    assert!(load("no-such-library.so").unwrap_err().contains("tried no-such-library.so"));
    load("libOpenCL.so.1").unwrap();
    assert_eq!(cl::platforms()?.len(), 1);
    assert!(load("libOpenCL.so.1").unwrap_err().contains("loaded already"));
    Ok(())
}

fn a_missing_symbol_fails_only_its_own_call() -> cl::Result<()> {
    let system = Commands::open().unwrap();
    let without_flush = |symbol: &std::ffi::CStr| {
        let command = Command::all().find(|command| command.symbol() == symbol);
        command
            .filter(|&found| found != Command::clFlush)
            .map_or(ptr::null(), |found| system.address(found))
    };
    // SAFETY: the addresses are the system library's.
    unsafe { cl::load_with(without_flush) }.unwrap();
    assert!(cl::has(Command::clFinish) && !cl::has(Command::clFlush));
    let queue = crate::setup::Setup::new()?.queue;
    refused(queue.flush(), ErrorKind::Unsupported, "clFlush: the library does not export it");
    queue.finish()
}

#[allow(deprecated)]
fn a_missing_command_panics_by_name_in_sys() {
    let mut asked = Vec::<CString>::new();
    let nothing = |symbol: &std::ffi::CStr| {
        asked.push(symbol.into());
        ptr::null()
    };
    // SAFETY: there is no address to be wrong.
    let table = unsafe { Commands::load_with(nothing) };
    assert!(asked.contains(&c"clUnloadCompiler".into()));
    // SAFETY: it takes no arguments.
    let panic = std::panic::catch_unwind(|| unsafe { table.clUnloadCompiler() }).unwrap_err();
    assert!(panic.downcast::<String>().unwrap().starts_with("clUnloadCompiler was called"));
}
