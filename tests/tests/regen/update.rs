//! `regen --spec`.

use crate::{Scratch, assert_contains, replaced};
use khronogen_tests::{Need, Test, case, compile, golden, paths};
use std::fs;

pub fn tests() -> Vec<Test> {
    vec![
        case!(going_back_and_updating_gives_the_checked_in_bytes).needs([Need::Specs]),
        case!(the_list_has_what_the_update_brought).needs([Need::Specs]),
        case!(trying_a_file_keeps_the_pinned_release).needs([Need::Specs]),
        case!(merge_conflicts_are_mended).needs([Need::Specs]),
        case!(cuda_h_brings_the_headers_beside_it).needs([Need::CudaHeaders]),
    ]
}

fn going_back_and_updating_gives_the_checked_in_bytes() {
    let scratch = Scratch::whole();
    scratch.read_spec("opencl", "v3.0.19");
    assert_contains(&scratch.read("registry/opencl/pin.toml"), &["pinned = \"v3.0.19\""]);
    compile::check(&scratch.path("generated/src/lib.rs"), &["opencl"]).unwrap();
    scratch.commit();

    let printed = scratch.read_spec("opencl", "v3.1.1");
    assert_contains(
        &printed,
        &[
            "- constant CL_COMMAND_BUFFER_STATE_PENDING_KHR",
            "0.9.7 → 0.9.8",
            "commands: 7 added",
            "constants: 82 added",
        ],
    );
    scratch.commit();

    // Had a new item moved or renumbered others, their old lines would count here.
    let removed_lines = |path: &str| -> usize {
        let counts = scratch.git(&["diff", "--numstat", "HEAD~", "--", path]);
        assert!(!counts.is_empty(), "{path} is unchanged");
        counts.lines().map(|line| line.split('\t').nth(1).unwrap().parse::<usize>().unwrap()).sum()
    };
    assert_eq!(removed_lines("generated/src/cl/sys/commands"), 0);
    assert_eq!(removed_lines("generated/src/cl/sys/names.rs"), 0);
    assert!(removed_lines("generated") < 300);

    scratch.run(&["regen", "--spec", paths::pinned_spec("opencl").to_str().unwrap()], 0);
    scratch.commit();
    assert_eq!(scratch.git(&["diff", "--stat", "HEAD~3"]), "");
}

fn the_list_has_what_the_update_brought() {
    let scratch = Scratch::of("opencl");
    let mut spec = fs::read_to_string(paths::pinned_spec("opencl")).unwrap();
    let command = "<command><proto><type>cl_int</type> <name>clPolishEXT</name></proto>\
        <param><type>cl_context</type> <name>context</name></param></command></commands>";
    let constants = r#"<enums name="fresh"><enum value="0x7123" name="CL_LOOSE_EXT"/>
        <enum value="0x7124" name="CL_DEVICE_SHINE_EXT"/></enums><commands"#;
    let extension = r#"<extension name="cl_ext_polish" revision="1.0.0" supported="opencl">
        <require><enum name="CL_LOOSE_EXT"/><command name="clPolishEXT"/></require>
        <require comment="cl_device_info"><enum name="CL_DEVICE_SHINE_EXT"/></require>
        </extension></extensions>"#;
    let unload = "<name>clUnloadPlatformCompiler</name></proto>";
    let unload_more = format!("{unload}<param><type>void</type>* <name>hint</name></param>");
    for (from, to) in [
        ("</commands>", command),
        ("<commands", constants),
        ("</extensions>", extension),
        (unload, &unload_more),
    ] {
        spec = replaced(&spec, from, to);
    }
    fs::write(scratch.path("draft.xml"), spec.replace("CL_DEVICE_VENDOR_ID", "CL_DEVICE_MAKER_ID"))
        .unwrap();

    let printed = scratch.run(&["regen", "--spec", "draft.xml"], 0);
    let list: toml::Table = printed[printed.find("# To do").unwrap()..].parse().unwrap();
    assert_eq!(Vec::from_iter(list.keys()), ["members", "queries", "safe"]);
    let without_line_numbers =
        printed.lines().skip(1).map(|line| match line.split_once(".toml:") {
            Some((file, rest)) => {
                format!("{file}.toml:N{}\n", rest.trim_start_matches(char::is_numeric))
            }
            None => format!("{line}\n"),
        });
    golden::assert_file("update.txt", &without_line_numbers.collect::<String>());
    assert_contains(&scratch.read("registry/opencl/pin.toml"), &["pinned = \"local\""]);
    compile::check(&scratch.path("generated/src/lib.rs"), &["opencl"]).unwrap();
    scratch.run(&["regen", "--check"], 1);

    scratch.run(&["regen", "--spec", paths::pinned_spec("opencl").to_str().unwrap()], 0);
    assert_eq!(scratch.changed_files(), "?? draft.xml\n");
}

fn trying_a_file_keeps_the_pinned_release() {
    let (scratch, folder) = (Scratch::of("egl"), tempfile::tempdir().unwrap());
    let (pinned, other) = (paths::pinned_spec("egl"), folder.path().join("egl.xml"));
    fs::write(&other, fs::read_to_string(&pinned).unwrap() + "\n").unwrap();
    scratch.run(&["regen", "--spec", other.to_str().unwrap()], 0);
    assert_contains(&scratch.read("registry/egl/pin.toml"), &["pinned = \"local\""]);
    scratch.run(&["regen", "--spec", pinned.to_str().unwrap()], 0);
    assert_eq!(scratch.changed_files(), "");
}

fn merge_conflicts_are_mended() {
    let scratch = Scratch::of("egl");
    let spec = paths::pinned_spec("egl");
    let update = ["regen", "--spec", spec.to_str().unwrap()];
    scratch.edit("generated/src/lib.rs", "\n", "\n<<<<<<< ours\n");
    assert_contains(&scratch.run(&update, 0), &["1 written", "No changes."]);

    scratch.edit("registry/egl/snapshot.jsonl", "\n", "\n<<<<<<< ours\n");
    assert_contains(&scratch.run(&["regen"], 2), &["merge conflict"]);
    assert_contains(&scratch.run(&update, 0), &["there is no diff"]);
    assert_eq!(scratch.changed_files(), "");
}

fn cuda_h_brings_the_headers_beside_it() {
    let scratch = Scratch::of("cuda");
    assert_contains(&scratch.read_spec("cuda", "12.9.79"), &["cuCtxCreate_v4 → cuCtxCreate_v2"]);
    compile::check(&scratch.path("generated/src/lib.rs"), &["cuda"]).unwrap();
    let driver = paths::pinned_spec("cuda").with_file_name("cuda.h");
    scratch.run(&["regen", "--spec", driver.to_str().unwrap()], 0);
    assert_eq!(scratch.changed_files(), "");
}
