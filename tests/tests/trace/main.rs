//! The feature `trace`, on real drivers and on bindings from a user's own header.

mod drivers;
mod opencl;
mod opengl;
mod own_spec;

use gpu_bindings::trace;
use khronogen_tests::suite;
use std::sync::{Arc, Mutex};
use wildmatch::WildMatch;

suite![drivers::tests(), opencl::tests(), opengl::tests(), own_spec::tests()];

/// The lines that `work` gives for the commands of `patterns`.
fn lines_of(patterns: &str, work: impl FnOnce()) -> Vec<String> {
    let lines = Arc::new(Mutex::new(Vec::new()));
    let sink = lines.clone();
    trace::set_sink(move |line| sink.lock().unwrap().push(line.to_owned()));
    trace::print(patterns);
    work();
    trace::print("");
    trace::remove_sinks();
    Arc::into_inner(lines).expect("the sink is dropped").into_inner().unwrap()
}

/// In `expected`, `*` is any text.
#[track_caller]
fn assert_lines(lines: &[impl AsRef<str>], expected: &[&str]) {
    let lines = Vec::from_iter(lines.iter().map(AsRef::as_ref));
    let agree =
        lines.iter().zip(expected).all(|(line, pattern)| WildMatch::new(pattern).matches(line));
    assert!(
        agree && lines.len() == expected.len(),
        "found\n{}\nexpected\n{}",
        lines.join("\n"),
        expected.join("\n")
    );
}
