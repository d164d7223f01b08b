//! `cargo xtask diff`, and the workflow that runs it.

use crate::{Scratch, assert_contains};
use khronogen_tests::{Need, Test, case, golden, paths, process};
use std::process::Command;

const OVERRIDES: &str = "registry/opencl/overrides.toml";

pub fn tests() -> Vec<Test> {
    vec![
        case!(overrides_that_change_the_rust_api_show),
        case!(changes_outside_the_selection_are_only_counted),
        case!(a_wrong_revision_is_an_error),
        case!(the_workflow_passes_actionlint).needs([Need::Actionlint]),
    ]
}

fn overrides_that_change_the_rust_api_show() {
    let scratch = Scratch::of("opencl");
    scratch.edit(OVERRIDES, "[names]\n", "# Only a comment.\n[names]\n");
    assert_contains(&scratch.run(&["diff", "--fail-on", "any"], 0), &["No changes."]);

    let names = "[names]\nclEnqueueBarrier = \"push\"\n";
    scratch.edit(OVERRIDES, "[names]\n", names);
    scratch.edit(OVERRIDES, "VENDOR_ID = \"cl_uint", "VENDOR_ID = \"cl_int");
    scratch.edit(OVERRIDES, "\nclFinish = \"", "\n# clFinish = \"");
    let report = scratch.run(&["diff", "--fail-on", "breaking"], 1);
    golden::assert_file("diff/overrides.txt", &report);

    scratch.run(&["regen"], 0);
    scratch.commit();
    assert_eq!(scratch.run(&["diff", "HEAD~"], 0), report);

    // A function that becomes safe breaks nobody.
    scratch.edit(OVERRIDES, "\n# clFinish = \"", "\nclFinish = \"");
    let report = scratch.run(&["diff", "--format", "markdown", "--fail-on", "breaking"], 0);
    assert_contains(&report, &["command `clFinish` changed", "**minor**"]);
}

fn changes_outside_the_selection_are_only_counted() {
    let scratch = Scratch::of("egl");
    scratch.edit(
        "registry/egl/pin.toml",
        "[origin.git]",
        "[selection]\nextensions = []\n[origin.git]",
    );
    assert_contains(
        &scratch.run(&["diff", "--fail-on", "breaking"], 1),
        &["- command eglCreateImageKHR"],
    );
    scratch.run(&["regen"], 0);
    scratch.commit();

    let snapshot = "registry/egl/snapshot.jsonl";
    for (name, value) in [("EGL_WIDTH", "0x3057"), ("EGL_STREAM_STATE_KHR", "0x3214")] {
        let line = format!(r#""{name}","value":"{value}"#);
        scratch.edit(snapshot, &line, &format!("{line}0"));
    }
    let report = scratch.run(&["diff"], 0);
    assert_contains(
        &report,
        &["~ constant EGL_WIDTH", "constants: 1 changed\n", "outside the pin's selection: 1"],
    );
}

fn a_wrong_revision_is_an_error() {
    let scratch = Scratch::of("egl");
    assert_contains(&scratch.run(&["diff", "nowhere"], 2), &["can't read the revision `nowhere`"]);
}

fn the_workflow_passes_actionlint() {
    let mut actionlint = Command::new(Need::Actionlint.prefix().join("bin/actionlint"));
    process::succeed(actionlint.arg(paths::workspace().join(".github/workflows/ci.yml")));
}
