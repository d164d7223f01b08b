//! Bindings from `khronogen generate`.

use crate::assert_lines;
use khronogen_tests::{Need, Test, case, compile, paths, process};
use std::{ffi::OsStr, fs, process::Command};

pub fn tests() -> Vec<Test> {
    vec![
        case!(a_header_is_traced_up_to_a_crash),
        case!(without_the_feature_there_is_no_trace),
        case!(errors_are_not_asked_for_between_begin_and_end).needs([Need::Mesa]),
    ]
}

/// Generates a crate, builds `source` against it with `features`, and gives that program to `run`.
fn with_program(arguments: &[&OsStr], features: &[&str], source: &str, run: impl FnOnce(Command)) {
    let out = tempfile::tempdir().unwrap();
    let (bindings, root) = (out.path().join("bindings"), out.path().join("program.rs"));
    process::succeed(
        compile::khronogen().arg("generate").args(arguments).arg("--out").arg(&bindings),
    );
    assert!(fs::read_to_string(bindings.join("Cargo.toml")).unwrap().contains("\ntrace = []\n"));
    compile::check(&bindings.join("src/lib.rs"), features).unwrap();
    compile::library(&bindings.join("src/lib.rs"), features, out.path());
    fs::write(&root, source).unwrap();
    process::succeed(
        compile::rustc(&root, features, out.path())
            .args(["--extern", "gpu_bindings", "-L"])
            .arg(out.path()),
    );
    run(Command::new(out.path().join("program")));
}

const PROGRAM: &str = include_str!("../../fixtures/trace/program.rs");

fn a_header_is_traced_up_to_a_crash() {
    let header = paths::fixture("trace/press.h");
    for arguments in [&[header.as_os_str()][..], &[header.as_os_str(), "--raw".as_ref()]] {
        with_program(arguments, &["press", "trace"], PROGRAM, |mut program| {
            let output = process::output(program.env("GPU_BINDINGS_TRACE", "*"));
            assert_eq!(output.status.code(), None, "{}", process::describe(&output));
            let with_a_bad_string = process::output(program.arg("bad"));
            assert!(with_a_bad_string.stderr.ends_with(b"\npress_name("));
            assert_lines(
                &Vec::from_iter(String::from_utf8_lossy(&output.stderr).lines()),
                &[
                    "press_run(heat: PRESS_HOT, load: …, seconds: 0.25, turns: -3) = -1, * µs",
                    "press_stamp(letters: \"a\\n\u{FFFD}\", len: 3) = -1, * µs",
                    "press_stamp(letters: 0x*, len: 0) = -1, * µs",
                    "press_span(name: 0x*, end: 0x*, tag: 0x*) = -1, * µs",
                    "press_pair(before: 3, text: 0x*, other_size: 100) = -1, * µs",
                    "press_weigh(num_loads: 2, weights: 0x*, total: 0x*) = -1, * µs",
                    "press_name(name: \"sink\") = -1, * µs, false",
                    "press_break(inner: 0x*, code: 5) …",
                    "press_name(name: null) = -1, * µs",
                ],
            );
        });
    }
}

fn without_the_feature_there_is_no_trace() {
    with_program(
        &[paths::fixture("trace/press.h").as_os_str()],
        &["press"],
        PROGRAM,
        |mut program| {
            let bytes = fs::read(program.get_program()).unwrap();
            assert!(!bytes.windows(18).any(|it| it == b"GPU_BINDINGS_TRACE"));
            assert_eq!(process::output(program.env("GPU_BINDINGS_TRACE", "*")).stderr, b"");
        },
    );
}

fn errors_are_not_asked_for_between_begin_and_end() {
    // The context is one that EGL makes by default, which has the compatibility profile.
    let source = r#"use gpu_bindings::gl::sys::*;
        #[link(name = "libEGL.so.1", modifiers = "+verbatim")]
        unsafe extern "C" {
            fn eglGetPlatformDisplay(platform: u32, native: usize, attributes: usize) -> usize;
            fn eglInitialize(display: usize, major: usize, minor: usize);
            fn eglBindAPI(api: u32);
            fn eglCreateContext(display: usize, config: usize, share: usize, attributes: usize) -> usize;
            fn eglMakeCurrent(display: usize, draw: usize, read: usize, context: usize);
            fn eglGetProcAddress(name: *const std::ffi::c_char) -> *const std::ffi::c_void;
        }
        fn main() { unsafe {
            let (display, mut framebuffer) = (eglGetPlatformDisplay(0x31DD, 0, 0), 0);
            eglInitialize(display, 0, 0);
            eglBindAPI(0x30A2);
            eglMakeCurrent(display, 0, 0, eglCreateContext(display, 0, 0, 0));
            let gl = Commands::load_with(|name| eglGetProcAddress(name.as_ptr()));
            gl.glGenFramebuffers(1, &mut framebuffer);
            gl.glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
            gl.glBindTexture(GL_TEXTURE_2D, 1);
            gl.glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA as i32, 1, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, std::ptr::null());
            gl.glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, 1, 0);
            gl.glBegin(GL_POINTS);
            gl.glVertex2f(0.0, 0.0);
            gl.glEnd();
            assert_eq!(gl.glGetError(), GL_NO_ERROR);
            gl.glMatrixMode(GL_POINTS);
        } }"#;
    let arguments =
        ["gl", "--raw", "--api-version=3.0", "--profile=compatibility", "--extensions=none"]
            .map(OsStr::new);
    with_program(&arguments, &["gl", "trace"], source, |mut program| {
        let output = process::output(program.env("GPU_BINDINGS_CHECK_ERRORS", "1"));
        assert!(output.status.success(), "{}", process::describe(&output));
        let printed = String::from_utf8_lossy(&output.stderr);
        assert_lines(
            &Vec::from_iter(printed.lines()),
            &["glMatrixMode(mode: 0) = void, * µs, failed with GL_INVALID_ENUM"],
        );
    });
}
