//! Programs for Windows under Wine, which passes their calls to this machine's drivers.

use khronogen_tests::wine::{self, Wine};
use khronogen_tests::{Need, Test, case, compile, paths, process};
use std::{ffi::OsString, fs, path::PathBuf};

pub fn tests() -> Vec<Test> {
    let all = [
        case!(opencl_runs_and_what_its_library_lacks_is_an_error).needs([Need::Pocl]),
        case!(wgl_makes_contexts),
        case!(vulkan_computes_draws_and_calls_back).needs([Need::Lavapipe]),
        case!(khronogen_writes_the_same_bytes),
    ];
    all.map(|test| test.needs(wine::NEEDS).within("wine")).into()
}

fn example(name: &str) -> PathBuf {
    let features = "--features=opencl,vulkan,trace";
    wine::build(paths::workspace(), &["--package=gpu-bindings", features, "--example", name])
}

fn program(name: &str) -> PathBuf {
    wine::build(&paths::workspace().join("tests/programs/windows"), &["--bin", name])
}

#[track_caller]
fn assert_has(printed: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| printed.contains(part)), "{printed}");
}

fn opencl_runs_and_what_its_library_lacks_is_an_error() {
    let (saxpy, program, wine) = (example("saxpy"), program("opencl"), Wine::start());
    assert_has(&process::succeed(&mut wine.command(&saxpy)), &["right"]);
    let parts = [
        "clSVMAlloc: the library does not export it",
        "Err(clSetEventCallback failed with CL_INVALID_OPERATION",
        "Err(clSetMemObjectDestructorCallback failed with CL_INVALID_OPERATION",
        "[2, 4, 6]",
    ];
    assert_has(&process::succeed(&mut wine.command(&program)), &parts);
}

fn wgl_makes_contexts() {
    let (program, wine) = (program("wgl"), Wine::start());
    let output = process::output(
        wine.command(&program).env("GPU_BINDINGS_TRACE", "wglCreateContext*,glClear*"),
    );
    let parts = [
        "exit status: 0",
        "wglCreateContextAttribsARB failed",
        "[255, 0, 255, 255] GL_NO_ERROR",
        "wglCreateContextAttribsARB(hDC: 0x",
        "glClearBufferfv(buffer: GL_COLOR",
    ];
    assert_has(&process::describe(&output), &parts);
}

fn vulkan_computes_draws_and_calls_back() {
    let program = program("vulkan");
    let (examples, wine, folder) =
        (["vk_compute", "vk_triangle"].map(example), Wine::start(), tempfile::tempdir().unwrap());
    assert_has(&process::succeed(&mut wine.command(&program)), &["heard ", "an echo"]);
    for example in examples {
        assert_has(
            &process::succeed(wine.command(&example).current_dir(&folder)),
            &["llvmpipe", "are right"],
        );
    }
}

/// From snapshots, a registry and a header, each written over the last.
fn khronogen_writes_the_same_bytes() {
    let (exe, wine) = (
        wine::build(paths::workspace(), &["--package=khronogen", "--bin=khronogen"]),
        Wine::start(),
    );
    let folder = tempfile::tempdir().unwrap();
    for name in ["compute.xml", "pump.h", "pumpGL.h", "pumpTypedefs.h"] {
        fs::copy(paths::fixture("readers").join(name), folder.path().join(name)).unwrap();
    }
    for specs in [&["opencl", "cuda", "gl", "vulkan"][..], &["compute.xml"], &["pumpGL.h", "--raw"]]
    {
        let sides = [(compile::khronogen(), "linux"), (wine.command(&exe), "windows")];
        let [linux, windows] = sides.map(|(mut khronogen, out)| {
            process::succeed(
                khronogen
                    .current_dir(&folder)
                    .arg("generate")
                    .args(specs.iter().map(OsString::from))
                    .args(["--out", out]),
            );
            let root = folder.path().join(out);
            let files = walkdir::WalkDir::new(&root).sort_by_file_name().into_iter().flatten();
            Vec::from_iter(files.filter(|it| it.file_type().is_file()).map(|it| {
                (it.path().strip_prefix(&root).unwrap().to_owned(), fs::read(it.path()).unwrap())
            }))
        });
        assert!(linux == windows && linux.len() > 8, "{specs:?}");
    }
}
