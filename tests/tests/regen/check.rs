//! Plain `regen`, and `--check`.

use crate::{Scratch, assert_contains};
use khronogen_tests::{Test, case, compile, process};
use std::fs;

pub fn tests() -> Vec<Test> {
    vec![
        case!(deleted_output_comes_back),
        case!(check_names_stale_files_and_writes_nothing),
        case!(check_fails_while_an_override_is_stale),
        case!(a_crlf_checkout_passes),
        case!(bad_overrides_change_nothing),
    ]
}

fn deleted_output_comes_back() {
    let scratch = Scratch::whole();
    fs::remove_dir_all(scratch.path("generated/src")).unwrap();
    // `cargo xtask` has to get this far before it can run anything.
    process::succeed(compile::cargo(&scratch.path("")).args(["tree", "--locked", "-p", "xtask"]));
    scratch.run(&["regen"], 0);
    assert_eq!(scratch.changed_files(), "");
}

fn check_names_stale_files_and_writes_nothing() {
    let scratch = Scratch::of("egl");
    scratch.run(&["regen", "--check"], 0);
    let orphan = scratch.read("generated/src/lib.rs").replace("as lib.rs", "as orphan.rs");
    fs::write(scratch.path("generated/src/orphan.rs"), orphan).unwrap();
    scratch.edit("generated/src/lib.rs", "pub mod egl;", "mod egl;");
    fs::remove_file(scratch.path("generated/src/egl/mod.rs")).unwrap();
    let damage = scratch.changed_files();

    let printed = scratch.run(&["regen", "--check"], 1).replace('\\', "/");
    let stale: Vec<_> =
        printed.lines().filter_map(|l| l.strip_prefix("stale: generated/src/")).collect();
    assert_eq!(stale, ["egl/mod.rs", "lib.rs", "orphan.rs"]);
    assert_eq!(scratch.changed_files(), damage);

    assert_contains(&scratch.run(&["regen"], 0), &["2 written, 1 removed"]);
    assert_eq!(scratch.changed_files(), "");
}

fn check_fails_while_an_override_is_stale() {
    let scratch = Scratch::of("opencl");
    let overrides = "registry/opencl/overrides.toml";
    scratch.edit(overrides, "[names]\n", "[names]\nclGone = \"gone\"\n");
    let line = scratch.read(overrides).lines().position(|line| line.starts_with("clGone")).unwrap();
    let entry = format!("overrides.toml:{}: clGone", line + 1);
    assert_contains(&scratch.run(&["regen"], 0), &[&entry]);
    assert_contains(&scratch.run(&["regen", "--check"], 1), &[&entry]);
}

fn a_crlf_checkout_passes() {
    let scratch = Scratch::whole();
    scratch.git(&["config", "core.autocrlf", "true"]);
    for folder in ["generated", "registry"] {
        fs::remove_dir_all(scratch.path(folder)).unwrap();
    }
    scratch.git(&["checkout", "."]);
    for file in ["generated/src/lib.rs", "registry/gl/snapshot.jsonl", "registry/gl/overrides.toml"]
    {
        assert!(scratch.read(file).contains("\r\n"), "{file}");
    }
    scratch.run(&["regen", "--check"], 0);
    assert_contains(&scratch.run(&["diff"], 0), &["No changes."]);
}

fn bad_overrides_change_nothing() {
    let scratch = Scratch::of("egl");
    scratch.edit("registry/egl/overrides.toml", "[api]\n", "[api]\ncolour = 1\n");
    scratch.commit();
    assert_contains(&scratch.run(&["regen"], 2), &["overrides.toml:", "colour"]);
    assert_eq!(scratch.changed_files(), "");
}
