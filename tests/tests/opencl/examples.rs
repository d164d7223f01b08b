//! The OpenCL examples, as programs.

use crate::setup::{CPUS, cases, on_each};
use gpu_bindings::cl;
use khronogen_tests::{Need, Test, compile::example, process, running_on};
use std::{collections::BTreeSet, fs, process::Command, time::Duration, time::Instant};

pub fn tests() -> impl IntoIterator<Item = Test> {
    [
        on_each(
            &[Need::Pocl],
            cases![
                saxpy_is_right,
                callbacks_report,
                no_platform_is_a_plain_message,
                the_kernel_of_cl_gl_makes_a_triangle
            ],
        ),
        on_each(&CPUS, cases![info_agrees_with_clinfo].map(|test| test.needs([Need::Clinfo]))),
        on_each(
            &[Need::Mesa],
            cases![cl_gl_says_that_pocl_cannot_share].map(|test| test.needs([Need::Pocl])),
        ),
        cases![no_library_is_a_plain_message].into(),
    ]
    .concat()
}

fn saxpy_is_right() {
    let printed = process::succeed(&mut example("saxpy"));
    assert!(
        printed.ends_with("(CL_DEVICE_TYPE_CPU)\nall 1000000 elements are right\n"),
        "{printed}"
    );
}

fn callbacks_report() {
    let printed = process::succeed(&mut example("callbacks"));
    let reports =
        "build: CL_BUILD_SUCCESS\nCL_COMMAND_FILL_BUFFER: CL_COMPLETE\nbuffer: destroyed\n";
    assert!(printed.ends_with(reports), "{printed}");
}

fn cl_gl_says_that_pocl_cannot_share() {
    let failure = process::attempt(&mut example("cl_gl")).unwrap_err();
    assert!(
        failure.contains("exit status: 1") && failure.contains("cl_khr_gl_sharing"),
        "{failure}"
    );
}

/// No driver at hand can share, so the example itself never gets as far as its kernel.
fn the_kernel_of_cl_gl_makes_a_triangle() {
    let example = include_str!("../../../generated/examples/cl_gl.rs");
    let source = example.split_once("KERNEL: &str = \"").unwrap().1.split_once('"').unwrap().0;
    let device = &cl::devices(cl::DeviceType::ALL).unwrap()[0];
    let context = cl::Context::new(device).unwrap();
    let queue = cl::CommandQueue::new(&context, device, Default::default()).unwrap();
    let mut kernel =
        cl::Program::from_source(&context, source, "").unwrap().create_kernel("corners").unwrap();
    let corners = cl::Buffer::<[f32; 2]>::zeroed(&context, cl::MemFlags::WRITE_ONLY, 3).unwrap();
    // SAFETY: the kernel writes one corner for each work-item.
    unsafe {
        kernel.set_arg(0, &corners).unwrap();
        queue.enqueue_nd_range_kernel(&kernel, None, &[3], None, &[], cl::NoEvent).unwrap();
    }
    assert_eq!(queue.read_to_vec(&corners, &[]).unwrap(), [[-0.8, -0.8], [0.8, -0.8], [0.0, 0.8]]);
}

/// Each example fails with these words, without a panic and without a wait.
fn fail_plainly(variable: &str, folder: &std::path::Path, words: &[&str]) {
    for name in ["saxpy", "info", "callbacks"] {
        let mut example = example(name);
        example.env(variable, folder);
        // A wait is in every run, and a busy machine's delay is not.
        let is_prompt = (0..5).any(|_| {
            let start = Instant::now();
            let output = process::output(&mut example);
            let message = String::from_utf8_lossy(&output.stderr);
            assert_eq!(output.status.code(), Some(1), "{message}");
            assert!(words.iter().all(|words| message.contains(words)), "{message}");
            start.elapsed() < Duration::from_secs(1)
        });
        assert!(is_prompt, "{name} waits");
    }
}

fn no_platform_is_a_plain_message() {
    let empty = tempfile::tempdir().unwrap();
    fail_plainly(
        "OCL_ICD_VENDORS",
        empty.path(),
        &["CL_PLATFORM_NOT_FOUND_KHR: no OpenCL driver is installed"],
    );
}

/// The system's library is hidden behind files of its names that are no libraries.
fn no_library_is_a_plain_message() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["libOpenCL.so.1", "libOpenCL.so"] {
        fs::write(folder.path().join(name), "").unwrap();
    }
    let words = [
        "could not load OpenCL\n  tried libOpenCL.so.1:",
        "tried libOpenCL.so:",
        "Install an OpenCL loader",
    ];
    fail_plainly("LD_LIBRARY_PATH", folder.path(), &words);
}

/// The words of an answer, with numbers and truth values spelled in one way.
fn words(answer: &str) -> BTreeSet<String> {
    let spell = |word: &str| match (word, word.strip_prefix("0x")) {
        ("CL_TRUE", _) => "true".to_owned(),
        ("CL_FALSE", _) => "false".to_owned(),
        (_, Some(digits)) => {
            u64::from_str_radix(digits, 16).map_or(word.to_owned(), |n| n.to_string())
        }
        _ => word.to_owned(),
    };
    let all = answer.split([' ', '|', ':']).filter(|word| !word.is_empty());
    // clinfo prints nothing for no flags.
    all.map(spell).filter(|word| !["0", "CL_NONE"].contains(&word.as_str())).collect()
}

fn info_agrees_with_clinfo() {
    let answers = |printed: &str| -> Vec<(String, String)> {
        let answer = |line: &str| {
            let line = &line[line.find("  CL_")? + 2..];
            let (query, answer) = line.split_once(' ').unwrap_or((line, ""));
            Some((query.to_owned(), answer.trim().to_owned()))
        };
        printed.lines().filter_map(answer).collect()
    };
    let ours = answers(&process::succeed(&mut example("info")));
    let theirs = answers(&process::succeed(Command::new("clinfo").arg("--raw")));
    let (mut compared, mut differences) = (0, Vec::new());
    for (query, answer) in &ours {
        let Some((_, expected)) = theirs.iter().find(|(name, _)| name == query) else { continue };
        // The clock changes between two runs, and clinfo has another revision's command buffers.
        if query == "CL_DEVICE_MAX_CLOCK_FREQUENCY" || query.contains("COMMAND_BUFFER") {
            continue;
        }
        let has_versions = expected.contains(":0x") || query.contains("NUMERIC_VERSION");
        let expected = if has_versions { unpack_versions(expected) } else { expected.clone() };
        let mut found = words(answer);
        // clinfo shows this flag for single precision alone.
        if query != "CL_DEVICE_SINGLE_FP_CONFIG" {
            found.remove("CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT");
        }
        if found != words(&expected) {
            differences.push(format!("{query}: {answer}, not {expected}"));
        }
        compared += 1;
    }
    assert!(differences.is_empty(), "{differences:#?}");
    assert!(compared >= if running_on(Need::Oclgrind) { 60 } else { 95 }, "only {compared}");
}

/// `name:0x400000` as `name 1.0.0`.
fn unpack_versions(answer: &str) -> String {
    let unpack = |word: &str| match word.strip_prefix("0x").map(|hex| u32::from_str_radix(hex, 16))
    {
        Some(Ok(n)) => format!("{}.{}.{} ", n >> 22, n >> 12 & 0x3FF, n & 0xFFF),
        _ => format!("{word} "),
    };
    answer.split([' ', ':']).map(unpack).collect()
}
