//! Generating from vk.xml, xr.xml and their like.

use khronogen::{Bindings, Builder};
use khronogen_tests::{Need, Test, case, compile, golden, paths, process};
use std::fs;

const THEMES: [&str; 7] =
    ["ray-tracing", "mesh-shader", "video", "amd", "arm", "nvidia", "qualcomm"];

pub fn tests() -> Vec<Test> {
    let themes = THEMES.map(|theme| {
        Test::new(format!("a_theme_compiles_alone::{theme}"), move || {
            let root = paths::workspace().join("generated/src/lib.rs");
            compile::check(&root, &["vulkan", &format!("vulkan-{theme}")])
                .unwrap_or_else(|it| panic!("{it}"));
        })
    });
    let others = [
        case!(a_program_gets_only_its_themes),
        case!(a_version_and_extensions_select),
        case!(vulkan_sc_has_its_own_definitions),
        case!(a_vendors_extension_gets_both_layers),
        case!(any_unit_can_have_themes),
        case!(an_older_vk_xml_alone_says_what_it_leaves_out).needs([Need::Specs]),
        case!(a_program_from_xr_xml_hears_from_the_loader).needs([Need::OpenXr, Need::XrXml]),
    ];
    themes.into_iter().chain(others).map(|test| test.within("family")).collect()
}

/// Which of `paths` are there with these features.
fn present<'a>(bindings: Option<&Bindings>, features: &[&str], paths: &[&'a str]) -> Vec<&'a str> {
    let folder = tempfile::tempdir().unwrap();
    compile::write_files(folder.path(), bindings.map(Bindings::source_files).unwrap_or_default());
    let sources =
        bindings.map_or(paths::workspace().join("generated/src"), |_| folder.path().into());
    let mut rustc = compile::rustc(&sources.join("lib.rs"), features, folder.path());
    process::succeed(rustc.args([
        "--crate-type=rlib",
        "--crate-name=gpu_bindings",
        "--emit=metadata",
        "-Dwarnings",
        "-Adead_code",
    ]));
    let is_there = |path: &&str| {
        let root = folder.path().join("probe.rs");
        fs::write(&root, format!("pub use gpu_bindings::{path};")).unwrap();
        let mut rustc = compile::rustc(&root, &[], folder.path());
        rustc
            .args(["--crate-type=lib", "--emit=metadata", "--extern=gpu_bindings", "-L"])
            .arg(folder.path());
        process::attempt(&mut rustc).is_ok()
    };
    paths.iter().copied().filter(is_there).collect()
}

fn generate(builder: Builder) -> khronogen::Output {
    builder.generate().unwrap_or_else(|error| panic!("{error}"))
}

fn a_program_gets_only_its_themes() {
    let names = [
        "vk::SwapchainKHR",
        "vk::AccelerationStructureKHR",
        "vk::DeferredOperationKHR",
        "vk::VideoSessionKHR",
        "vk::ShaderEXT",
    ];
    assert_eq!(present(None, &["vulkan"], &names), names[..1]);
    // The third comes with what ray tracing depends on.
    assert_eq!(present(None, &["vulkan", "vulkan-ray-tracing"], &names), names[..3]);
}

fn a_version_and_extensions_select() {
    let names = [
        "vk::Buffer",
        "vk::SurfaceKHR",
        "vk::SwapchainKHR",
        "vk::SamplerYcbcrConversion",
        "vk::RenderingInfo",
    ];
    let oldest =
        generate(Builder::new().spec("vulkan").api_version("1.0").extensions(["VK_KHR_swapchain"]));
    assert_eq!(present(Some(oldest.bindings()), &["vulkan"], &names), names[..3]);
    let bare = generate(Builder::new().spec("vulkan").api_version("1.1").extensions([""; 0]));
    let names = [names[3], "vk::Entry", names[1], names[4]];
    assert_eq!(present(Some(bare.bindings()), &["vulkan"], &names), names[..2]);
}

fn vulkan_sc_has_its_own_definitions() {
    let output =
        generate(Builder::new().spec("vulkan").api("vulkansc").extensions(["VK_KHR_swapchain"]));
    let names = ["vk::FaultData", "vk::Device", "vk::ShaderModuleCreateInfo"];
    assert_eq!(present(Some(output.bindings()), &["vulkan"], &names), names[..2]);
    let text = output.bindings().single_file();
    assert!(text.contains("fn vkGetFaultData(") && !text.contains("fn vkFreeMemory("));
    assert!(text.contains("pub const VK_HEADER_VERSION_COMPLETE: u32 = 0x2040"));
}

fn an_older_vk_xml_alone_says_what_it_leaves_out() {
    let (text, spec) = (
        fs::read_to_string(paths::spec("vulkan", "v1.3.281")).unwrap(),
        tempfile::NamedTempFile::new().unwrap(),
    );
    // As in yet older releases.
    fs::write(&spec, text.replace("<enum type=\"uint32_t\"", "<enum")).unwrap();
    let output = generate(Builder::new().spec(spec.path()));
    let warnings = String::from_iter(output.warnings().iter().map(|it| it.to_string()));
    assert!(warnings.contains("StdVideo") && warnings.contains("video.xml"), "{warnings}");
    let features =
        Vec::from_iter(["all"].iter().chain(&THEMES).map(|theme| format!("vulkan-{theme}")));
    let features = Vec::from_iter(features.iter().map(String::as_str).chain(["vulkan"]));
    let names = [
        "vk::PushConstantsInfoKHR",
        "vk::VideoSessionKHR",
        "vk::PushConstantsInfo",
        "vk::VideoDecodeH264ProfileInfoKHR",
    ];
    assert_eq!(present(Some(output.bindings()), &features, &names), names[..2]);
}

fn a_vendors_extension_gets_both_layers() {
    let builder = Builder::new().spec("vulkan").spec(paths::fixture("emit/vk_acme.xml"));
    let output = generate(builder.api_version("1.1").extensions(["VK_ACME_anvil"]));
    let mut files = output.bindings().source_files();
    files.retain(|path, _| path.contains("acme") && !path.contains("/sys/"));
    golden::assert_file(
        "emit/vk_acme.txt",
        &String::from_iter(files.iter().map(|(path, text)| format!("==> {path}\n{text}\n"))),
    );

    let folder = tempfile::tempdir().unwrap();
    let including = "pub mod nested { include!(\"all.rs\"); }".to_owned();
    compile::write_files(
        folder.path(),
        [("all.rs", output.bindings().single_file()), ("lib.rs", including)],
    );
    compile::check(&folder.path().join("lib.rs"), &[]).unwrap_or_else(|it| panic!("{it}"));
}

fn any_unit_can_have_themes() {
    let overrides = tempfile::NamedTempFile::new().unwrap();
    fs::write(
        &overrides,
        "format = 1\n[features]\nbase = [\"GL_KHR_debug\"]\nsparse = [\"GL_ARB_sparse_*\"]\n",
    )
    .unwrap();
    let output = generate(Builder::new().spec("gl").overrides(overrides.path()));
    let names = [
        "gl::sys::GL_DEBUG_OUTPUT",
        "gl::sys::GL_TEXTURE_SPARSE_ARB",
        "gl::sys::GL_TEXTURE_SRGB_DECODE_EXT",
    ];
    for (count, features) in
        (1..).zip([&["gl"][..], &["gl", "gl-sparse"], &["gl", "gl-sparse", "gl-all"]])
    {
        assert_eq!(present(Some(output.bindings()), features, &names), names[..count]);
    }
    assert!(output.bindings().manifest("own").contains("gl-sparse = [\"gl\"]"));
}

const XR_PROGRAM: &str = r#"
use gpu_bindings::openxr::sys::*;
fn main() {
    let mut info = XrInstanceCreateInfo { r#type: XR_TYPE_INSTANCE_CREATE_INFO, ..Default::default() };
    info.applicationInfo.applicationName[0] = b'a' as _;
    info.applicationInfo.apiVersion = XR_MAKE_VERSION(1, 0, 0);
    unsafe {
        let commands = Commands::open().unwrap();
        let status = commands.xrCreateInstance(&info, &mut std::mem::zeroed());
        info.applicationInfo.apiVersion = XR_MAKE_VERSION(9, 0, 0);
        let too_new = commands.xrCreateInstance(&info, &mut std::mem::zeroed());
        assert_eq!([status, too_new], [XR_ERROR_RUNTIME_UNAVAILABLE, XR_ERROR_API_VERSION_UNSUPPORTED]);
    }
}"#;

fn a_program_from_xr_xml_hears_from_the_loader() {
    let (output, folder) = (
        generate(Builder::new().spec(paths::xr_xml()).library("libopenxr_loader.so.1")),
        tempfile::tempdir().unwrap(),
    );
    compile::write_files(folder.path(), output.bindings().source_files());
    compile::library(&folder.path().join("lib.rs"), &["openxr"], folder.path());
    let mut program =
        compile::program("xr", XR_PROGRAM, folder.path()).unwrap_or_else(|it| panic!("{it}"));
    process::succeed(program.env("XR_RUNTIME_JSON", folder.path().join("none.json")));
}
