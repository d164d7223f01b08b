//! Which modules the specs become, and what those share.

use crate::{Files, check, command, defines, generate, stderr, text};
use khronogen_registry::{Source, Spec, snapshot};
use khronogen_tests::{Need, Test, case, compile, paths};
use std::fs;

pub fn tests() -> Vec<Test> {
    vec![
        case!(one_registry_gives_two_modules),
        case!(a_header_over_cuda_is_a_module_of_its_own).needs([Need::CudaHeaders]),
        case!(es_3_0_gets_the_debug_closure_from_its_extension),
        case!(window_systems_give_way_to_types_of_your_own),
        case!(only_the_driver_api_is_cuda),
        case!(a_file_of_additions_joins_its_unit),
        case!(additions_may_use_what_they_add_to),
        case!(a_spec_and_an_override_say_the_same_facts),
        case!(overrides_can_be_for_one_unit),
    ]
}

fn within(files: &Files, module: &str) -> Files {
    let folder = format!("src/{module}/");
    files.clone().into_iter().filter(|file| file.0.starts_with(&folder)).collect()
}

fn one_registry_gives_two_modules() {
    let files =
        generate(&["gl", "gles", "--api-version", "4.1", "--extensions", "GL_OES_EGL_image"]);
    let (gl, gles) = (within(&files, "gl"), within(&files, "gles"));
    for (name, in_gl, in_gles) in [
        ("begin", true, false),
        ("glBlendBarrier", false, true),
        ("glEGLImageTargetTexture2DOES", false, true),
        ("clear", true, true),
    ] {
        assert_eq!((defines(&gl, name), defines(&gles, name)), (in_gl, in_gles), "{name}");
    }
    check(
        &files,
        &["gl", "gles"],
        "pub fn same(sync: gl::sys::GLsync) -> gles::sys::GLsync { sync }",
    );
    check(&files, &["gles"], "pub use gles::{Gl, sys::GLsync};");
}

fn es_3_0_gets_the_debug_closure_from_its_extension() {
    let files = generate(&["gles", "--api-version", "3.0", "--extensions", "GL_KHR_debug"]);
    let uses = "/// # Safety
        pub unsafe fn listen(gl: &gles::Gl) { unsafe {
            gl.enable(gles::EnableCap::DEBUG_OUTPUT_KHR);
            gl.debug_message_callback_khr(|source, _, _, _, _| assert!(source == gles::DebugSource::API_KHR));
        } }";
    check(&files, &["gles"], uses);
}

fn window_systems_give_way_to_types_of_your_own() {
    let folder = tempfile::tempdir().unwrap();
    let (mine, out) = (folder.path().join("mine.toml"), folder.path().join("out"));
    for (lines, has_helpers) in [("BOOL = 'int32_t'", true), ("HDC = { rust = 'usize' }", false)] {
        fs::write(&mine, format!("[types]\n{lines}")).unwrap();
        let printed = stderr(&mut command(&["wgl", "--overrides", text(&mine)], &out), 0);
        assert!(
            printed.contains("146 of 146") && printed.contains("warning") != has_helpers,
            "{printed}"
        );
        let files = khronogen_tests::golden::read_folder(&out);
        check(&files, &["wgl"], if has_helpers { "pub use wgl::Headless;" } else { "" });
    }
}

fn a_header_over_cuda_is_a_module_of_its_own() {
    let folder = tempfile::tempdir().unwrap();
    let (cuda, blas) = (folder.path().join("cuda.h"), folder.path().join("blas.h"));
    fs::copy(paths::pinned_spec("cuda").with_file_name("cuda.h"), &cuda).unwrap();
    fs::write(
        &blas,
        "#include \"cuda.h\"\nint sgemm(CUstream on, CUdeviceptr a, CUipcMemHandle b);",
    )
    .unwrap();
    for with in ["cuda", text(&cuda)] {
        let files = generate(&[with, text(&blas)]);
        let ours = within(&files, "blas");
        assert!(defines(&ours, "sgemm") && !defines(&ours, "cuInit") && !defines(&ours, "open"));
        assert!(ours["src/blas/left-out.txt"].contains("in the bindings of cuda:"));
        let call = "/// # Safety\npub unsafe fn run(blas: &blas::sys::Commands, on: &cuda::Stream, b: cuda::sys::CUipcMemHandle) {
            unsafe { blas.sgemm(on.as_raw(), 0, b) };
        }";
        check(&files, &["cuda", "blas"], call);
        check(&files, &["blas"], "pub use blas::sys::CUstream;");
    }
    assert!(defines(&within(&generate(&[text(&blas)]), "blas"), "cuInit"));
}

fn only_the_driver_api_is_cuda() {
    let folder = tempfile::tempdir().unwrap();
    let headers = [
        ("cuda.h", "#define CUDA_VERSION 13000\nint cuInit(int flags);", "cuda"),
        ("cudaEGL.h", "#include \"cuda.h\"\nint cuGraphicsEGLRegisterImage(void *image);", "cuda"),
        ("wrapper.h", "#include \"cuda.h\"", "cuda"),
        ("cuda_runtime_api.h", "int cudaFree(void *memory);", "cuda_runtime_api"),
        ("cufile.h", "#include \"cuda.h\"\nint cuFileDriverOpen(void);", "cufile"),
        ("types.h", "#include \"cuda.h\"\ntypedef int my_status;", "types"),
        ("cublas_api.h", "int cublasShutdown(void);", "cublas"),
    ];
    for (name, content, api) in headers {
        fs::write(folder.path().join(name), content).unwrap();
        assert_eq!(Spec::read(&folder.path().join(name), &[]).unwrap().registry.api, api, "{name}");
    }
    let files = generate(&[folder.path().join("cuda_runtime_api.h")]);
    assert!(files.values().all(|text| !text.contains("libcuda")));
}

fn a_file_of_additions_joins_its_unit() {
    let acme = paths::fixture("units/egl_acme.xml");
    let files = generate(&[text(&acme), "egl"]);
    check(
        &files,
        &["egl"],
        "pub use egl::sys::EGL_FAN_SPEED_ACME;\npub const FAN: unsafe fn(&egl::Display, i32) -> egl::Result<()> = egl::Display::set_fan_acme;",
    );

    let folder = tempfile::tempdir().unwrap();
    let fan = folder.path().join("fan.xml");
    let addition = r#"<registry><enums><enum name="GL_FAN_ACME" value="0x9FF0"/></enums><extensions>
        <extension name="GL_ACME_fan" supported="gl|gles2"><require><enum name="GL_FAN_ACME"/></require>
        </extension></extensions></registry>"#;
    fs::write(&fan, addition).unwrap();
    let files = generate(&["gles", text(&fan), "--extensions", "GL_ACME_fan"]);
    assert!(within(&files, "gl").is_empty());
    assert!(within(&files, "gles").values().any(|file| file.contains("const GL_FAN_ACME")));

    let clash = folder.path().join("clash.xml");
    fs::write(&clash, fs::read_to_string(acme).unwrap().replace("EGL_FAN_SPEED_ACME", "EGL_WIDTH"))
        .unwrap();
    let error = stderr(&mut command(&["egl", text(&clash)], &folder.path().join("out")), 2);
    for part in ["`EGL_WIDTH` is defined differently", "clash.xml:5", "<built-in egl snapshot>:"] {
        assert!(error.contains(part), "{error}");
    }
}

fn additions_may_use_what_they_add_to() {
    let folder = tempfile::tempdir().unwrap();
    let addition = r#"<registry><enums>
        <enum name="GL_WRAP_ACME" value="GL_REPEAT + 0x7000" group="TextureWrapMode"/>
        <enum name="GL_CLAMP_TO_EDGE" value="0x812F"/></enums>
        <commands><command><proto>void <name>glFlushACME</name></proto><alias name="glFlush"/></command></commands>
        <extensions><extension name="GL_ACME_more" supported="gles2"><require><type name="GLsync"/>
        <enum name="GL_WRAP_ACME"/><enum name="GL_QUADS"/><command name="glFlushACME"/><command name="glBegin"/>
        </require></extension></extensions></registry>"#;
    let path = folder.path().join("more.xml");
    fs::write(&path, addition).unwrap();
    let arguments = ["gles", text(&path), "--api-version", "2.0", "--extensions", "GL_ACME_more"];
    let files = generate(&arguments);
    let uses = "pub use gles::{TextureWrapMode as Wrap, sys::GL_QUADS};
        const _: () = assert!(Wrap::WRAP_ACME.0 == 0x9901 && Wrap::CLAMP_TO_EDGE.0 == 0x812F);";
    check(&files, &["gles"], uses);
    assert!(defines(&files, "glBegin"));
    assert!(files["src/gles/sys/names.rs"].contains("(Command::glFlushACME, c\"glFlush\")"));

    fs::write(&path, addition.replace("glBegin", "glBegon")).unwrap();
    let error = stderr(&mut command(&arguments, &folder.path().join("out")), 2);
    assert!(
        error.contains("`glBegon` is not a command") && error.contains("more.xml:6"),
        "{error}"
    );
}

fn a_spec_and_an_override_say_the_same_facts() {
    let (path, folder) = (paths::fixture("units/facts.xml"), tempfile::tempdir().unwrap());
    let registry = Spec::read(&path, &[]).unwrap().registry;
    let stored = snapshot::write(&registry);
    assert_eq!(Spec::parse(&Source::new("stored", &stored)).unwrap().registry, registry);
    for fact in [
        r#""handle":{"is_dispatchable":false,"parent":"cl_pump_acme"}"#,
        r#""lens":{"valves":"count"},"optional":["valves"]"#,
        r#""on":"windows and 32-bit""#,
        "level : 3",
    ] {
        assert!(stored.contains(fact), "{fact} in {stored}");
    }

    let mut bare = fs::read_to_string(&path).unwrap();
    for attribute in [
        r#" successcodes="CL_SUCCESS,CL_DEVICE_NOT_AVAILABLE""#,
        r#" len="count""#,
        r#" optional="true""#,
        r#" group="cl_mem_flags""#,
    ] {
        bare = bare.replace(attribute, "");
    }
    let twin = "structs.cl_flow_acme = 'Flow'\n";
    let said =
        "commands.clOpenValvesACME = { successes = ['CL_SUCCESS', 'CL_DEVICE_NOT_AVAILABLE'] }
        params.'clOpenValvesACME.valves' = { len = 'count' }
        params.'clOpenValvesACME.flow' = { nullable = true }
        params.'cl_flow_acme.flags' = { type = 'cl_mem_flags' }";
    compile::write_files(
        folder.path(),
        [("bare.xml", bare), ("twin.toml", twin.into()), ("said.toml", format!("{twin}{said}"))],
    );
    let [by_spec, by_overrides] =
        [(path, "twin.toml"), (folder.path().join("bare.xml"), "said.toml")].map(
            |(spec, overrides)| {
                generate(&[
                    "opencl",
                    text(&spec),
                    "--extensions",
                    "cl_acme_pump",
                    "--overrides",
                    text(&folder.path().join(overrides)),
                ])
            },
        );
    crate::assert_same(&by_spec, &by_overrides);
    let call = "/// # Safety\npub unsafe fn run(acme: cl::AcmePump, pump: cl::PumpAcme, valves: &[cl::ValveAcme]) -> cl::Result<cl::Error> {
        unsafe { acme.open_valves(pump, valves, Some(&cl::Flow { flags: cl::MemFlags::empty(), litres: 1 })) }
    }";
    check(&by_spec, &["opencl"], call);
}

fn overrides_can_be_for_one_unit() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mine.toml");
    let run = |overrides: &str, status| {
        fs::write(&path, overrides).unwrap();
        stderr(
            &mut command(
                &["egl", "opencl", "--raw", "--overrides", text(&path)],
                &folder.path().join("out"),
            ),
            status,
        )
    };
    assert!(run("\n[api]\nmodule = 'mine'", 2).contains("mine.toml:3"));
    assert!(run("unit = 'elg'", 2).contains("did you mean `egl`?"));
    run("unit = 'egl'\n[api]\nmodule = 'mine'", 0);
    assert!(
        ["mine", "cl"].iter().all(|module| folder.path().join("out/src").join(module).is_dir())
    );
}
