//! SPECs, the selection and `--overrides`.

use crate::{Files, assert_same, command, defines, generate, stderr};
use khronogen_registry::{BUILT_IN, Source, Spec, ir::ProviderKind};
use khronogen_tests::{Need, Rng, Test, case, compile, golden, paths, process, rng};
use std::{fs, process::Command};
use tempfile::tempdir;

const SELECTIONS_PER_API: usize = 4;

pub fn tests() -> Vec<Test> {
    let mut tests = vec![
        case!(a_selection_needs_no_spec_file),
        case!(each_spec_gets_its_part_of_the_selection),
        case!(a_wrong_name_is_an_error_with_a_hint),
        case!(one_api_has_one_spec),
        case!(cuda_h_is_a_part_of_cuda_gl_h).needs([Need::CudaHeaders]),
        case!(a_spec_gives_the_bytes_of_its_snapshot).needs([Need::Specs]),
        case!(the_same_bytes_everywhere),
        case!(own_overrides_are_added_to_the_built_in_ones),
    ];
    tests.extend(["opencl", "gl", "egl"].map(|api| {
        Test::new(format!("random_selections_compile::{api}"), move || {
            random_selections_compile(api)
        })
    }));
    tests
}

fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

#[track_caller]
fn assert_defines(files: &Files, present: &str, absent: &str) {
    words(present).into_iter().for_each(|name| assert!(defines(files, name), "{name} is missing"));
    words(absent).into_iter().for_each(|name| assert!(!defines(files, name), "{name} is there"));
}

fn a_selection_needs_no_spec_file() {
    let files = generate(&words("opencl --api-version 1.2 --extensions cl_khr_gl_sharing"));
    assert_defines(
        &files,
        "clCreateImage clGetGLContextInfoKHR",
        "clSVMAlloc clCreateCommandBufferKHR",
    );
    let files = generate(&words("opencl --raw --extensions none"));
    assert_defines(&files, "clSVMAlloc", "clGetGLContextInfoKHR READ_ONLY");
}

fn each_spec_gets_its_part_of_the_selection() {
    let selection = "--api gles2 --api-version 3.0 --extensions GL_KHR_debug,EGL_KHR_image_*";
    let files = generate(&words(&format!("gl egl --raw {selection}")));
    let present = "glBindVertexArray glDebugMessageCallbackKHR eglCreateSync eglCreateImageKHR";
    assert_defines(&files, present, "glDispatchCompute glBegin eglCreateStreamKHR");

    let files = generate(&words("gl egl --raw --api-version 3.3 --profile core --extensions none"));
    assert_defines(&files, "glBindSampler eglCreateSync", "glBegin glDispatchCompute");
}

fn a_wrong_name_is_an_error_with_a_hint() {
    let out = tempdir().unwrap();
    let mut messages = String::new();
    for line in [
        "opncl",
        "opencl --extensions cl_khr_gl_shareing",
        "opencl egl --extensions cl_khr_fp64,EGL_KHR_imag",
        "opencl --api-version 1.7",
        "opencl --api-version new",
        "egl gl --api gles3",
        "egl gl --profile cor",
        "cuda -D CUDA_API_PER_THREAD_DEFAULT_STREAM",
    ] {
        let message = stderr(&mut command(&words(line), out.path()), 2);
        messages += &format!("$ khronogen generate {line}\n{message}\n");
    }
    golden::assert_file("wrong_names.txt", &messages);
}

fn one_api_has_one_spec() {
    assert_same(&generate(&["egl", "egl"]), &generate(&["egl"]));
    let out = tempdir().unwrap();
    let mut two = command(&["opencl".into(), paths::fixture("diff/old.xml")], out.path());
    assert!(stderr(&mut two, 2).contains("two different specs of opencl"));
}

fn cuda_h_is_a_part_of_cuda_gl_h() {
    let gl = paths::pinned_spec("cuda");
    let driver = gl.with_file_name("cuda.h");
    let both = generate(&[driver.as_os_str(), gl.as_os_str(), "--raw".as_ref()]);
    assert_same(&both, &generate(&["cuda", "--raw"]));
    assert_defines(&generate(&[&driver]), "cuMemAlloc", "cuGLGetDevices");

    let per_thread = "-DCUDA_API_PER_THREAD_DEFAULT_STREAM".as_ref();
    let per_thread = generate(&[gl.as_os_str(), driver.as_os_str(), per_thread, "--raw".as_ref()]);
    let binds = |files: &Files| files.values().any(|text| text.contains("cuLaunchKernel_ptsz"));
    assert!(binds(&per_thread) && !binds(&both));
}

fn a_spec_gives_the_bytes_of_its_snapshot() {
    let folder = tempdir().unwrap();
    let renamed = folder.path().join("déjà vu.txt");
    fs::copy(paths::pinned_spec("opencl"), &renamed).unwrap();
    assert_same(&generate(&[renamed, paths::pinned_spec("egl")]), &generate(&["opencl", "egl"]));
}

fn the_same_bytes_everywhere() {
    let folder = tempdir().unwrap();
    let out = folder.path().join("İstanbul çıktı/ü b");
    let mut khronogen = command(&["egl", "opencl"], &out);
    if cfg!(target_os = "linux") {
        // With one processor there is one thread for any pool to use.
        let status = fs::read_to_string("/proc/self/status").unwrap();
        let allowed = status.split("Cpus_allowed_list:").nth(1).unwrap().trim_start();
        let first = allowed.split(|c: char| !c.is_ascii_digit()).next().unwrap();
        let mut taskset = Command::new("taskset");
        taskset.args(["-c", first]).arg(khronogen.get_program()).args(khronogen.get_args());
        khronogen = taskset;
    }
    khronogen.current_dir(folder.path()).envs([("LC_ALL", "tr_TR.UTF-8"), ("TZ", "Asia/Tokyo")]);
    process::succeed(&mut khronogen);
    assert_same(&golden::read_folder(&out), &generate(&["opencl", "egl"]));
}

fn own_overrides_are_added_to_the_built_in_ones() {
    let folder = tempdir().unwrap();
    let facts = "[names]\nclFlush = \"push_along\"\nclNoSuchCommand = \"nothing\"\n";
    fs::write(folder.path().join("mine.toml"), facts).unwrap();
    let arguments = words("opencl egl --extensions none --overrides mine.toml");
    let message = stderr(command(&arguments, "out".as_ref()).current_dir(folder.path()), 0);
    assert_eq!(message.matches("warning").count(), 1, "{message}");
    assert!(message.contains("mine.toml:3:1"), "{message}");
    assert_defines(
        &golden::read_folder(&folder.path().join("out")),
        "push_along finish",
        "nothing",
    );
}

fn random_selections_compile(api: &str) {
    let snapshot = BUILT_IN.iter().find(|built_in| built_in.name == api).unwrap().snapshot;
    let spec = Spec::parse(&Source::new(api, snapshot)).unwrap();
    let mut rng = rng();
    for _ in 0..SELECTIONS_PER_API {
        let line = format!("{api} {}", random_selection(&spec, &mut rng));
        let out = tempdir().unwrap();
        process::succeed(&mut command(&words(&line), out.path()));
        if let Err(errors) = compile::check(&out.path().join("src/lib.rs"), &[api]) {
            panic!("khronogen generate {line}\n{errors}");
        }
    }
}

fn random_selection(spec: &Spec, rng: &mut Rng) -> String {
    let providers = &spec.registry.providers;
    let versions = providers.iter().filter_map(|provider| match &provider.kind {
        ProviderKind::Version { apis, number, .. } => Some((&apis[0], number)),
        _ => None,
    });
    let (api, version) = rng.choice(versions.collect::<Vec<_>>()).unwrap();
    let extensions = providers.iter().filter_map(|provider| match &provider.kind {
        ProviderKind::Extension(extension) if extension.supported.contains(api) => {
            Some(&*provider.name)
        }
        _ => None,
    });
    let count = rng.usize(..12);
    let mut extensions = rng.choose_multiple(extensions, count);
    extensions.push("none");
    let profiles = ["", " --profile core", " --profile compatibility"];
    let profile = if api == "gl" { rng.choice(profiles).unwrap() } else { "" };
    format!("--api {api} --api-version {version} --extensions {}{profile}", extensions.join(","))
}
