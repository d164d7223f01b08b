//! What changed between real releases.

use crate::{Entry, entries, report};
use khronogen_tests::{Need, Test, case, compile, paths::pinned_spec, paths::spec, process};
use std::{ffi::OsStr, fs};

pub fn tests() -> [Test; 7] {
    [
        case!(opencl_3_0_19_to_3_1_1).needs([Need::Specs]),
        case!(opencl_3_0_14_to_3_0_19).needs([Need::Specs]),
        case!(a_group_counts_and_an_extension_does_not).needs([Need::Specs]),
        case!(a_selection_may_name_what_one_side_lacks).needs([Need::Specs]),
        case!(markdown_fits_one_screen_before_its_folds).needs([Need::Specs]),
        case!(cuda_12_9_to_13_5).needs([Need::CudaHeaders]),
        case!(specs_equal_their_built_in_snapshots).needs([Need::Specs, Need::CudaHeaders]),
    ]
}

fn names<'a>(entries: &'a [Entry], kind: &str, change: &str) -> Vec<&'a str> {
    let chosen = entries.iter().filter(|entry| entry.kind == kind && entry.change == change);
    chosen.map(|entry| entry.name.as_str()).collect()
}

fn old_and_new<'a>(entries: &'a [Entry], name: &str) -> [&'a str; 2] {
    let entry = entries.iter().find(|entry| entry.name == name).unwrap();
    assert!(entry.breaking, "{entry:?}");
    [&entry.old, &entry.new].map(|side| side.as_deref().unwrap())
}

fn opencl_3_0_19_to_3_1_1() {
    let entries = entries(spec("opencl", "v3.0.19"), spec("opencl", "v3.1.1"));
    assert!(entries.iter().all(|entry| entry.api == "opencl"));
    assert_eq!(names(&entries, "command", "added").len(), 7);
    assert_eq!(names(&entries, "constant", "added").len(), 82);
    let removed = names(&entries, "constant", "removed");
    assert_eq!(removed.len(), 4);
    assert!(removed.contains(&"CL_COMMAND_BUFFER_STATE_PENDING_KHR"));
    assert_eq!(names(&entries, "version", "added"), ["CL_VERSION_3_1"]);
    assert_eq!(old_and_new(&entries, "cl_khr_command_buffer"), ["0.9.7", "0.9.8"]);
}

fn opencl_3_0_14_to_3_0_19() {
    let (old, new) = (spec("opencl", "v3.0.14"), spec("opencl", "v3.0.19"));
    let entries = entries(&old, &new);
    let changed = names(&entries, "command", "changed");
    assert_eq!(changed.len(), 10);
    assert!(changed.contains(&"clCommandFillBufferKHR"));
    assert_eq!(old_and_new(&entries, "CL_ME_SKIP_BLOCK_TYPE_8x8_INTEL"), ["1", "4"]);

    let which = "clCommandFillBufferKHR\n      parameter 3 added: const cl_command_properties_khr";
    assert!(report(&old, &new, "text").contains(which));
}

fn with_options(old: impl AsRef<OsStr>, new: impl AsRef<OsStr>, options: &str) -> String {
    process::succeed(compile::khronogen().arg("diff").arg(old).arg(new).args(options.split(' ')))
}

fn a_group_counts_and_an_extension_does_not() {
    let (text, folder) =
        (fs::read_to_string(pinned_spec("gl")).unwrap(), tempfile::tempdir().unwrap());
    let (path, options) = (folder.path().join("gl.xml"), "--api-version 3.3 --extensions");
    let in_group = r#"name="GL_CLAMP_TO_EDGE" group="TextureWrapMode""#;
    fs::write(&path, text.replace(in_group, r#"name="GL_CLAMP_TO_EDGE""#)).unwrap();
    let report = with_options("gl", &path, &format!("{options} none"));
    assert!(report.contains("Rust removed: const TextureWrapMode::CLAMP_TO_EDGE"), "{report}");
    assert!(report.ends_with("major\n"));
    assert!(with_options("gles", &path, "--extensions none").ends_with("major\n"));
    assert!(with_options("gl", &path, "--raw --extensions none").ends_with("none\n"));

    let (one, other) =
        ("name=\"GL_FRAMEBUFFER_SRGB_CAPABLE_EXT\"/>", "name=\"GL_DEPTH_BOUNDS_EXT\"/>");
    let listed = |name: &str| format!("<enum {name}");
    let moved =
        text.replace(&listed(one), "").replace(&listed(other), &(listed(one) + &listed(other)));
    fs::write(&path, moved).unwrap();
    assert!(with_options("gl", &path, &format!("{options} GL_EXT_*")).ends_with("minor\n"));
    let report = with_options("gl", &path, &format!("{options} GL_EXT_framebuffer_sRGB"));
    assert!(report.contains("- constant GL_FRAMEBUFFER_SRGB_CAPABLE_EXT"), "{report}");
}

fn a_selection_may_name_what_one_side_lacks() {
    let (old, new) = (spec("opencl", "v3.0.19"), spec("opencl", "v3.1.1"));
    let report =
        with_options(&old, &new, "--api-version 3.1 --extensions cl_img_safety_mechanisms");
    assert!(
        report.contains("+ version CL_VERSION_3_1") && report.contains("+ extension cl_img_safety")
    );
    assert!(report.ends_with("minor\n") && !report.contains("command_buffer"), "{report}");
    let mut typo = compile::khronogen();
    typo.arg("diff").args([old, new]).args(["--extensions", "cl_img_safety"]);
    assert_eq!(process::output(&mut typo).status.code(), Some(2));
}

fn markdown_fits_one_screen_before_its_folds() {
    let markdown = report(spec("opencl", "v3.0.14"), spec("opencl", "v3.1.1"), "markdown");
    let (open, _) = markdown.split_once("<details>").unwrap();
    assert!(open.lines().count() + markdown.matches("<details>").count() <= 24, "{open}");
    assert!(
        open.contains("**major**") && open.contains("`clCommandFillBufferKHR` changed its ABI")
    );
}

fn cuda_12_9_to_13_5() {
    let (old, new) = (spec("cuda", "12.9.79"), spec("cuda", "13.5.76"));
    let entries = entries(&old, &new);
    let [before, after] = old_and_new(&entries, "cuCtxCreate");
    assert!(before.contains("cuCtxCreate_v2(") && after.contains("cuCtxCreate_v4("));
    assert_eq!(report(&old, &new, "text").matches("  symbol: ").count(), 15);
}

fn specs_equal_their_built_in_snapshots() {
    for api in ["opencl", "cuda", "gl", "egl"] {
        assert_eq!(report(pinned_spec(api), api, "json"), "[]\n", "{api}");
    }
}
