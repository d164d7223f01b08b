//! What is measured. The programs are in tests/bench.

use super::{
    machine::Machine,
    measure::{
        Metric, Product, Row, Side,
        Target::{self, Faster, FasterInHalfTheMemory, Seconds, Within},
    },
};
use anyhow::Result;
use khronogen_tests::Need;
use std::{
    ffi::{OsStr, OsString},
    fs,
    path::Path,
};

const BARE_C: &str = "the bare C call";
const WITHOUT_TRACE: &str = "without `trace`";

/// The rows that have a target.
pub fn with_targets(m: &Machine) -> Result<Vec<Row>> {
    let (cl_xml, cuda_h, gl_xml) =
        (m.pinned_spec("opencl")?, m.pinned_spec("cuda")?, m.pinned_spec("gl")?);
    let bindgen_opencl = || bindgen(m, "/usr/include/CL/opencl.h".as_ref(), ".*/CL/[^/]*");
    let bindgen_cuda = || bindgen(m, &cuda_h, CUDA_FILES);
    // bindgen reads the header that was made from this registry.
    let [vk_xml, video_xml, vulkan_h] = [
        "share/vulkan/registry/vk.xml",
        "share/vulkan/registry/video.xml",
        "include/vulkan/vulkan_core.h",
    ]
    .map(|file| Need::VulkanHeaders.prefix().join(file));
    let gl_core = ["--raw", "--api=gl", "--api-version=4.6", "--profile=core", "--extensions="];
    let libcuda = if m.has_gpu { "CUDA" } else { "CUDA (a stand-in libcuda)" };

    let edited_gl_xml = m.scratch("gl.xml");
    fs::write(&edited_gl_xml, fs::read_to_string(&gl_xml)?.replace("_sparse_", "_thin_"))?;

    Ok(vec![
        cold_build(m, "opencl", "an OpenCL program", "opencl3").aim(Faster(4.0)),
        cold_build(m, "cuda", "a CUDA program", "cudarc").aim(Faster(3.0)),
        cold_build(m, "gl", "a GL program", "glow").aim(Faster(2.0)),
        cold_build(m, "vulkan", "a Vulkan program", "ash").aim(Faster(4.0)),
        cold_build_of(
            m,
            "vulkan-all",
            "the same with `vulkan-all`",
            ["vulkan-all", "vulkan-peer"],
            "ash",
        )
        .aim(Faster(1.0)),
        cold_build_of(
            m,
            "vulkanalia",
            "a Vulkan program",
            ["vulkan-ours", "vulkan-vulkanalia"],
            "vulkanalia",
        )
        .aim(Faster(4.0)),
        call(m, "query-number", "A typed query for a number", "cl3").aim(Faster(2.0)),
        call(m, "query-string", "A typed query for a string", "cl3").aim(Faster(2.0)),
        call(m, "call-typed", "A typed OpenCL call", BARE_C).aim(Within(1.3)),
        call(m, "call-sys", "A `sys` OpenCL call", BARE_C).aim(Within(1.3)),
        call(m, "call-gl", "A GL call", "glow").aim(Within(1.3)),
        traced(m, "quiet", "call-sys", "A `sys` OpenCL call, with `trace` and nothing chosen", "")
            .aim(Within(1.3)),
        traced(m, "quiet-gl", "call-gl", "A GL call, the same", "").aim(Within(1.3)),
        call(m, "callback", "A user event with a closure", "opencl3").aim(Faster(1.0)),
        call(m, "properties", "A sampler from a property list", "opencl3").aim(Faster(1.0)),
        load(m, "load-opencl", "Loading OpenCL (no platform)", "cl3").aim(Faster(1.0)),
        load(m, "load-cuda", &format!("Loading {libcuda}"), "cudarc").aim(Faster(1.0)),
        load(m, "load-gl", "Loading GL", "glow").aim(Faster(1.0)),
        generate(m, "raw-opencl", "`--raw`: cl.xml", &cl_xml, &["--raw"])
            .beside("bindgen", bindgen_opencl())
            .aim(FasterInHalfTheMemory(10.0)),
        generate(m, "raw-cuda", "`--raw`: cudaGL.h", &cuda_h, &["--raw"])
            .beside("bindgen", bindgen_cuda())
            .aim(FasterInHalfTheMemory(10.0)),
        generate(m, "raw-gl", "`--raw`: GL 4.6 core", &gl_xml, &gl_core)
            .beside("gl_generator", peer_generator(m, "run-gl-generator", &[]))
            .aim(Faster(3.0)),
        generate(
            m,
            "raw-vulkan",
            "`--raw`: vk.xml",
            &vk_xml,
            &["--raw", &video_xml.to_string_lossy()],
        )
        .beside("bindgen", bindgen(m, &vulkan_h, ".*/(vulkan|vk_video)/.*"))
        .aim(Faster(5.0)),
        generate(m, "typed-opencl", "both layers: cl.xml", &cl_xml, &[])
            .beside("bindgen", bindgen_opencl())
            .aim(Faster(1.0)),
        generate(m, "typed-cuda", "both layers: cudaGL.h", &cuda_h, &[])
            .beside("bindgen", bindgen_cuda())
            .aim(Faster(1.0)),
        cold_build(m, "build-script", "OpenCL made in build.rs", "bindgen").aim(Faster(1.0)),
        xtask("regen-check", &["regen", "--check"]).aim(Seconds(2.0)),
        diff(m, "gl", "two gl.xml", &gl_xml, &edited_gl_xml).aim(Seconds(0.1)),
    ])
}

/// Other commands, inputs that nothing was tuned to, and the typed layers' other paths.
pub fn others(m: &Machine) -> Result<Vec<Row>> {
    let ((old_cl, old_cl_xml), (old_cuda, old_cuda_h)) =
        (m.oldest_spec("opencl")?, m.oldest_spec("cuda")?);
    let all_of_gl = ["--api=gl", "--profile=compatibility", "--extensions=*"];
    let (gl_xml, large_xml) = (m.pinned_spec("gl")?, m.scratch("large.xml"));
    fs::write(&large_xml, repeated(&fs::read_to_string(&gl_xml)?, 10))?;
    let runtime_h =
        Need::ToolkitHeaders.prefix().join("targets/x86_64-linux/include/cuda_runtime_api.h");
    Ok(vec![
        generate(m, "old-opencl", &format!("both layers: cl.xml {old_cl}"), &old_cl_xml, &[]),
        generate(m, "old-cuda", &format!("both layers: CUDA {old_cuda}"), &old_cuda_h, &[])
            .beside("bindgen", bindgen(m, &old_cuda_h, CUDA_FILES)),
        generate(m, "header", "from cuda_runtime_api.h, with no overrides", &runtime_h, &[])
            .beside("bindgen", bindgen(m, &runtime_h, ".*/x86_64-linux/include/.*")),
        generate(m, "all-gl", "both layers: all of desktop GL", &gl_xml, &all_of_gl),
        generate(m, "tenfold-gl", "the same from ten times gl.xml", &large_xml, &all_of_gl),
        generate(m, "built-in", "the four snapshots", "opencl".as_ref(), &["cuda", "gl", "egl"]),
        generate(m, "typed-vulkan", "both layers: Vulkan's snapshot", "vulkan".as_ref(), &[]),
        diff(m, "opencl", "two cl.xml", &old_cl_xml, &m.pinned_spec("opencl")?),
        diff(m, "cuda", "two cudaGL.h", &old_cuda_h, &m.pinned_spec("cuda")?),
        xtask("xtask-diff", &["diff"]),
        call(m, "flags-print", "Printing three flags", "bitflags"),
        call(m, "flags-parse", "Parsing three flags", "bitflags"),
        call(m, "kernel-argument", "Setting a kernel argument", "opencl3"),
        call(m, "clone-drop", "Cloning and dropping a context", BARE_C),
        traced(
            m,
            "other",
            "call-gl",
            "A GL call, while another command is traced",
            "GPU_BINDINGS_TRACE=glFinish",
        ),
        traced(
            m,
            "checked",
            "call-gl",
            "A GL call, with its errors checked",
            "GPU_BINDINGS_CHECK_ERRORS=1",
        ),
        traced(
            m,
            "printed",
            "call-gl",
            "A GL call that is printed, to /dev/null",
            "GPU_BINDINGS_TRACE=glIs* 2>/dev/null",
        ),
        cold_build_of(
            m,
            "trace",
            "the GL program with `trace`",
            ["gl-traced", "gl-ours"],
            WITHOUT_TRACE,
        ),
        compile_with_nvrtc(m),
        size(m, "opencl", "the OpenCL program", "opencl3"),
        size(m, "cuda", "the CUDA program", "cudarc"),
        size(m, "gl", "the GL program", "glow"),
        size(m, "vulkan", "the Vulkan program", "ash"),
    ])
}

/// gl.xml with `times` as many constants, commands and extensions. The copies are in extensions.
fn repeated(gl_xml: &str, times: usize) -> String {
    let part = |from: &str, to: &str| {
        let start = gl_xml.find(from).unwrap_or(0);
        &gl_xml[start..gl_xml.rfind(to).map_or(start, |end| end + to.len())]
    };
    let items = [part("<enums ", "</commands>"), part("<extensions>", "</extensions>")].concat();
    let copies = (1..times).map(|copy| {
        let prefix = |start: &str| format!("{start}Copy{copy}");
        let renamed = ["\"GL_", "<name>gl", "name=\"gl"];
        renamed.iter().fold(items.clone(), |text, start| text.replace(start, &prefix(start)))
    });
    gl_xml.replace("</registry>", &(copies.collect::<String>() + "</registry>"))
}

const CUDA_FILES: &str = r".*/cuda(GL)?\.h";

impl Row {
    fn new(name: impl Into<String>, work: impl Into<String>, metric: Metric, ours: Side) -> Self {
        let runs = if metric == Metric::BuildCpu { 3 } else { 11 };
        Self {
            name: name.into(),
            work: work.into(),
            metric,
            ours,
            theirs: None,
            target: None,
            runs,
        }
    }

    fn beside(self, peer: &'static str, side: Side) -> Self {
        Self { theirs: Some((peer, side)), ..self }
    }

    fn aim(self, target: Target) -> Self {
        Self { target: Some(target), ..self }
    }
}

fn cold_build(m: &Machine, name: &str, what: &str, peer: &'static str) -> Row {
    cold_build_of(m, name, what, [&format!("{name}-ours"), &format!("{name}-peer")], peer)
}

fn cold_build_of(
    m: &Machine,
    name: &str,
    what: &str,
    packages: [&str; 2],
    peer: &'static str,
) -> Row {
    let side = |package: String| {
        let (manifest, target) = (m.sources().join("Cargo.toml"), m.scratch("cold"));
        let mut words = words(&[env!("CARGO"), "build", "--offline", "--package", &package]);
        words.extend(["--manifest-path".into(), manifest.into()]);
        words.extend(["--target-dir".into(), target.clone().into()]);
        Side { build_first: None, words, product: Product::Program(target, package) }
    };
    let work = format!("Cold debug build, CPU time: {what}");
    Row::new(format!("cold-{name}"), work, Metric::BuildCpu, side(packages[0].into()))
        .beside(peer, side(packages[1].into()))
}

fn size(m: &Machine, name: &str, what: &str, peer: &'static str) -> Row {
    let side = |side| program(m, &m.sources(), &format!("{name}-{side}"), Vec::new());
    Row::new(format!("size-{name}"), format!("Release size: {what}"), Metric::Size, side("ours"))
        .beside(peer, side("peer"))
}

/// A process loads once, so a run gives one sample.
fn load(m: &Machine, case: &str, work: &str, peer: &'static str) -> Row {
    Row { runs: 201, ..call(m, case, work, peer) }
}

/// A case of tests/bench/calls.
fn call(m: &Machine, case: &str, work: &str, peer: &'static str) -> Row {
    let side = |side| program(m, &m.sources(), "calls", words(&[case, side]));
    Row::new(case, work, Metric::Reported, side("ours")).beside(peer, side("peer"))
}

/// Such a case with the feature `trace`, after `setting` in a shell.
fn traced(m: &Machine, name: &str, case: &str, work: &str, setting: &str) -> Row {
    let side = |package| program(m, &m.sources(), package, words(&[case, "ours"]));
    let mut ours = side("calls-traced");
    ours.words.splice(0..0, words(&["sh", "-c", &format!("{setting} \"$@\""), "sh"]));
    Row::new(format!("trace-{name}"), work, Metric::Reported, ours)
        .beside(WITHOUT_TRACE, side("calls"))
}

/// Only this row has NVRTC on the library path, which would slow the others' searches.
fn compile_with_nvrtc(m: &Machine) -> Row {
    let mut row = call(m, "compile-nvrtc", "Loading NVRTC and compiling a kernel", "cudarc");
    let path = format!("LD_LIBRARY_PATH={}", Need::Nvrtc.prefix().join("lib").display());
    for side in row.theirs.iter_mut().map(|it| &mut it.1).chain([&mut row.ours]) {
        side.words.splice(0..0, words(&["env", &path]));
    }
    row
}

fn generate(m: &Machine, name: &str, what: &str, spec: &Path, options: &[&str]) -> Row {
    let out = m.scratch("generated");
    let mut arguments = vec!["generate".into(), spec.into()];
    arguments.extend(words(options).into_iter().chain(["--out".into(), out.clone().into()]));
    let ours = Side { product: Product::Bindings(out), ..khronogen(m, arguments) };
    Row::new(format!("generate-{name}"), format!("Generating {what}"), Metric::Wall, ours)
}

fn diff(m: &Machine, name: &str, what: &str, old: &Path, new: &Path) -> Row {
    let ours = khronogen(m, vec!["diff".into(), old.into(), new.into()]);
    Row::new(format!("diff-{name}"), format!("`diff` of {what}"), Metric::Wall, ours)
}

/// As a maintainer runs it: through cargo, and not built for release.
fn xtask(name: &str, arguments: &[&str]) -> Row {
    let words = words(
        &[
            &["env", "-u", "CARGO_INCREMENTAL", "-u", "RUSTFLAGS", env!("CARGO"), "xtask"],
            arguments,
        ]
        .concat(),
    );
    let ours = Side { build_first: None, words, product: Product::Output };
    Row::new(name, format!("`cargo xtask {}`", arguments.join(" ")), Metric::Wall, ours)
}

fn bindgen(m: &Machine, header: &Path, own_files: &str) -> Side {
    peer_generator(m, "run-bindgen", &[header.as_os_str(), own_files.as_ref()])
}

fn peer_generator(m: &Machine, package: &str, arguments: &[&OsStr]) -> Side {
    let out = m.scratch("generated");
    let mut arguments = words(arguments);
    arguments.push(out.join("bindings.rs").into());
    Side { product: Product::Bindings(out), ..program(m, &m.sources(), package, arguments) }
}

fn khronogen(m: &Machine, arguments: Vec<OsString>) -> Side {
    program(m, &m.workspace.root, "khronogen", arguments)
}

/// The release build of a package's program.
fn program(m: &Machine, workspace: &Path, package: &str, mut words: Vec<OsString>) -> Side {
    words.insert(0, m.scratch("release").join(package).into());
    Side { build_first: Some((workspace.into(), package.into())), words, product: Product::Output }
}

fn words(words: &[impl AsRef<OsStr>]) -> Vec<OsString> {
    words.iter().map(OsString::from).collect()
}
