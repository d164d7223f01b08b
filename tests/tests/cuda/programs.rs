//! The examples, and the program in the docs.

use crate::mock::{self, Driver};
use khronogen_tests::{Need, Test, case, compile, process};
use std::process::Command;

pub fn tests() -> Vec<Test> {
    let on_gpu = |name: &'static str, need, expected: &'static str| {
        Test::new(format!("example_{name}::gpu"), move || {
            let output = process::succeed(&mut example(name));
            assert!(output.contains(expected), "{output}");
        })
        .needs([need])
    };
    vec![
        case!(the_example_runs_on_cuda_12_0).needs([Need::Gcc]),
        case!(the_example_reports_a_missing_driver).needs([Need::Gcc]),
        case!(the_program_in_the_docs_runs).needs([Need::Gcc]),
        on_gpu("cuda_saxpy", Need::Gpu, "all 1000 results are right on NVIDIA"),
        on_gpu("cuda_gl", Need::GpuGl, "the pixels are right"),
        Test::new("the_examples_pass_the_sanitizer::gpu", the_examples_pass_the_sanitizer)
            .needs([Need::GpuGl, Need::ComputeSanitizer]),
        on_gpu("saxpy", Need::GpuOpenCl, "NVIDIA"),
        on_gpu("info", Need::GpuOpenCl, "NVIDIA CUDA"),
        on_gpu("callbacks", Need::GpuOpenCl, "CL_COMPLETE"),
    ]
}

/// A machine without cargo has the examples beside the test's binary.
fn example(name: &str) -> Command {
    let beside = std::env::current_exe().unwrap().with_file_name(name);
    if beside.is_file() { Command::new(beside) } else { compile::example(name) }
}

/// It reports each call that fails, and memory that is used outside its time in stream order.
fn the_examples_pass_the_sanitizer() {
    for name in ["cuda_saxpy", "cuda_gl"] {
        let mut sanitizer = Command::new("compute-sanitizer");
        sanitizer.args(["--track-stream-ordered-races=all", "--leak-check=full"]);
        let output = process::succeed(sanitizer.arg(example(name).get_program()));
        assert!(output.contains("ERROR SUMMARY: 0 errors"), "{output}");
    }
}

/// What `program` prints with the mock as the system's driver. It must leave nothing behind.
fn on_old_driver(program: &mut Command) -> String {
    let mock = mock::build(Driver::Cuda12_0);
    let output = process::output(program.env("LD_LIBRARY_PATH", mock.path()));
    let is_tidy = String::from_utf8_lossy(&output.stderr).contains(" made, 0 left");
    assert!(output.status.success() && is_tidy, "{}", process::describe(&output));
    String::from_utf8(output.stdout).unwrap()
}

fn the_example_runs_on_cuda_12_0() {
    let output = on_old_driver(&mut example("cuda_saxpy"));
    assert_eq!(output, "the closure has run\nall 1000 results are right on Mock 0\n");
}

fn the_example_reports_a_missing_driver() {
    // Files that do not load hide any driver that this machine has.
    let folder = tempfile::tempdir().unwrap();
    compile::write_files(folder.path(), [("libcuda.so.1", "none"), ("libcuda.so", "none")]);
    let output = process::output(example("cuda_saxpy").env("LD_LIBRARY_PATH", folder.path()));
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(1), "{message}");
    assert!(
        message.contains("libcuda.so.1") && message.contains("Install NVIDIA's driver"),
        "{message}"
    );
}

/// Pinned memory, two streams and timing events, with no cast, no `sys`, and `unsafe` only to launch.
fn the_program_in_the_docs_runs() {
    let blocks = include_str!("../../../docs/cuda.md").split("```");
    let program =
        { blocks }.find(|block| block.contains("fn main")).unwrap().split_once('\n').unwrap().1;
    assert!(!program.contains(" as ") && !program.contains("sys"));
    assert_eq!(program.matches("unsafe").count(), 1);

    let folder = tempfile::tempdir().unwrap();
    compile::write_files(folder.path(), [("main.rs", program), ("saxpy.ptx", &crate::ptx())]);
    process::succeed(&mut compile::rustc_with_workspace(
        &folder.path().join("main.rs"),
        folder.path(),
    ));
    let output = on_old_driver(Command::new(folder.path().join("main")).current_dir(&folder));
    assert_eq!(output, "y[0] = 7, in 25ms\n");
}
