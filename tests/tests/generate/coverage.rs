//! A run says what it bound, and why not the rest.

use crate::{command, stderr, text};
use khronogen_tests::{Need, Test, case, paths};
use std::fs;

pub fn tests() -> Vec<Test> {
    vec![
        case!(a_root_cause_is_named_once_with_its_line),
        case!(a_helper_that_is_left_out_warns).needs([Need::Specs]),
        case!(slips_in_one_command_are_warnings).needs([Need::Specs]),
    ]
}

/// What a run on `spec` prints.
fn run(spec: &str, overrides: &str, more: &[&str]) -> String {
    let folder = tempfile::tempdir().unwrap();
    let [spec_path, overrides_path] = ["spec.xml", "mine.toml"].map(|it| folder.path().join(it));
    fs::write(&spec_path, spec).unwrap();
    fs::write(&overrides_path, overrides).unwrap();
    let arguments = [&[text(&spec_path), "--overrides", text(&overrides_path)], more].concat();
    stderr(&mut command(&arguments, &folder.path().join("out")), 0)
}

fn a_root_cause_is_named_once_with_its_line() {
    let command = |(name, ty)| {
        format!(
            "<command><proto>void <name>zz{name}</name></proto><param>{ty} <name>a</name></param></command>"
        )
    };
    let types = ["ZZWindow", "ZZPixmap", "ZZPair", "XID", "ZZWindow *", "int"];
    let spec = format!(
        r#"<registry><types><type name="XID"/><type name="Bool"/>
        <type>typedef XID <name>ZZWindow</name>;</type><type>typedef ZZWindow <name>ZZPixmap</name>;</type>
        <type>typedef struct {{ Bool is; ZZPixmap of; }} <name>ZZPair</name>;</type>
        </types><commands>{}</commands></registry>"#,
        String::from_iter(('A'..).zip(types).map(command))
    );
    let printed = run(&spec, "", &[]);
    let warnings = Vec::from_iter(printed.lines().filter(|line| line.starts_with("warning")));
    assert_eq!(
        warnings,
        [
            "warning: `Bool` has no definition, so `ZZPair` and `zzC` are left out",
            "warning: `XID` has no definition, so 4 commands and 1 type are left out"
        ]
    );
    assert!(printed.ends_with("Bound zz: 2 of 6 commands\n"), "{printed}");

    let lines = printed.lines().filter(|line| line.ends_with("\"<C type>\""));
    let mended = String::from_iter(lines.map(|line| line.replace("<C type>", "long") + "\n"));
    let printed = run(&spec, &format!("[types]\n{mended}"), &[]);
    assert!(!printed.contains("warning") && printed.ends_with("6 of 6 commands\n"), "{printed}");
}

const SMALL: &[&str] = &["--api-version", "4.5", "--profile", "core", "--extensions", "none"];

fn gl_xml() -> String {
    fs::read_to_string(paths::pinned_spec("gl")).unwrap()
}

fn a_helper_that_is_left_out_warns() {
    assert!(!run(&gl_xml(), "", SMALL).contains("named_allocation"));
    // In 2019 that group had another name.
    let printed = run(&gl_xml().replace("BufferStorageMask", "MapBufferUsageMask"), "", SMALL);
    assert!(printed.contains("warning: OpenGL's `named_allocation` helpers are left out"));

    let printed = run(&gl_xml(), "", &["--api-version", "3.3", "--extensions", "none"]);
    assert!(!printed.contains("warning"), "{printed}");
    assert!(printed.contains("without the helpers") && printed.contains("named_allocation"));
}

fn slips_in_one_command_are_warnings() {
    let spec = gl_xml()
        .replace("<alias name=\"glClipControl\"/>", "<alias name=\"glClipControlEXT\"/>")
        .replace("<name>num_groups_y</name>", "<name>num_groups_x</name>");
    let printed = run(&spec, "", SMALL);
    for part in [
        "warning: `glClipControlEXT` is an alias of itself",
        "warning: `glDispatchCompute` has two parameters called `num_groups_x`",
    ] {
        assert!(printed.contains(part), "{printed}");
    }
}
