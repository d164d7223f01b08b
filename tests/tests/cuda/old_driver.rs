//! A driver that is older than the headers, or none at all.

use crate::mock::{self, Driver};
use crate::{context, named};
use gpu_bindings::cuda::{self, ContextFlags, ErrorKind, Stream, sys::Command};
use khronogen_tests::{Test, case, paths};
use std::time::Duration;

pub fn tests() -> Vec<Test> {
    let all =
        named![the_mock_has_nothing_newer, only_a_missing_call_fails, an_older_symbol_stands_in];
    let on_mock =
        all.into_iter().flat_map(|(name, body)| mock::tests(name, Driver::Cuda12_0, body));
    on_mock.chain(case!(a_library_without_symbols_is_an_error).isolated()).collect()
}

fn the_mock_has_nothing_newer() {
    let snapshot =
        std::fs::read_to_string(paths::workspace().join("registry/cuda/snapshot.jsonl")).unwrap();
    let found: Vec<_> = Command::all().filter(|&command| cuda::has(command)).collect();
    assert!(found.len() > 40);
    for command in found {
        let key = format!("{{\"command\":{{\"name\":\"{command}\"");
        let line: serde_json::Value =
            serde_json::from_str(snapshot.lines().find(|line| line.starts_with(&key)).unwrap())
                .unwrap();
        let since: f32 = line["command"]["since"].as_str().unwrap().parse().unwrap();
        assert!(since <= 12.0, "{command} came with {since}");
    }
}

fn only_a_missing_call_fails() {
    let error = cuda::device(0).unwrap().create_context(ContextFlags::empty()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsupported);
    assert_eq!(
        error.to_string(),
        "cuCtxCreate: it needs a driver for CUDA 12.5, and this one is for 12.0"
    );
    context().synchronize().unwrap();
}

/// The headers bind `cuEventElapsedTime` to a symbol of CUDA 12.8.
fn an_older_symbol_stands_in() {
    let stream = Stream::new(&context()).unwrap();
    let (start, end) = (stream.mark().unwrap(), stream.mark().unwrap());
    assert_eq!(end.duration_since(&start).unwrap(), Duration::from_millis(25));
}

fn a_library_without_symbols_is_an_error() {
    // SAFETY: nothing is loaded, and no address is given.
    unsafe {
        assert!(cuda::load_from("no/such/libcuda.so").unwrap_err().to_string().contains("no/such"));
        cuda::load_with(|_| std::ptr::null()).unwrap();
    }
    assert_eq!(
        cuda::device(0).unwrap_err().to_string(),
        "cuDeviceGet: it needs a driver for CUDA 2.0"
    );
}
