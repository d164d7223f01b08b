//! The crate's `Cargo.toml` is its user's.

use crate::{assert_same, command, generate, stderr};
use khronogen_tests::{Test, case, compile, golden::read_folder, process};
use std::{fs, path::Path};
use tempfile::tempdir;

const GL: &[&str] = &["gl", "--raw", "--api-version", "1.0", "--extensions", "none"];
const GL_AND_EGL: &[&str] = &["gl", "egl", "--api-version", "1.0", "--extensions", "none"];

pub fn tests() -> Vec<Test> {
    vec![
        case!(edits_stay_and_needs_are_added),
        case!(any_layout_of_a_manifest_gets_what_it_lacks),
        case!(a_broken_manifest_changes_nothing),
        case!(two_named_crates_stand_in_one_workspace),
        case!(a_name_that_cannot_be_is_refused),
        case!(raw_bindings_that_open_nothing_need_no_std),
    ]
}

/// The manifest after it was `text`, and `arguments` have been generated.
fn regenerated(out: &Path, text: &str, arguments: &[&str]) -> String {
    fs::write(out.join("Cargo.toml"), text).unwrap();
    stderr(&mut command(arguments, out), 0);
    fs::read_to_string(out.join("Cargo.toml")).unwrap()
}

fn edits_stay_and_needs_are_added() {
    let out = tempdir().unwrap();
    stderr(&mut command(GL, out.path()), 0);
    let edited = generate(GL)["Cargo.toml"]
        .replace("version = \"0.1.0\"", "version = '2.0.0'  # ours\nlicense = \"MIT\"")
        .replace("\"gpu-bindings\"", "\"ours\"")
        .replace("[features]\n", "[features]\ndefault = [\"gl\"]\n")
        + "\n[workspace]\n";
    let without_mark = edited.split_once('\n').unwrap().1.to_owned();
    for text in [edited.clone(), edited.replace('\n', "\r\n"), without_mark] {
        assert_eq!(regenerated(out.path(), &text, GL), text);
        let grown = regenerated(out.path(), &text, GL_AND_EGL);
        let (kept, added): (Vec<_>, Vec<_>) =
            grown.split_inclusive('\n').partition(|line| text.contains(line));
        assert_eq!(kept.concat(), text);
        let keys = Vec::from_iter(added.iter().map(|line| line.split(' ').next().unwrap()));
        assert_eq!(keys, ["egl", "bytemuck", "libloading"]);
        assert_eq!(regenerated(out.path(), &grown, GL), grown);
    }
    let renamed = regenerated(out.path(), &edited, &[GL, &["--crate-name", "theirs"]].concat());
    assert_eq!(renamed, edited.replace("\"ours\"", "\"theirs\""));
}

fn any_layout_of_a_manifest_gets_what_it_lacks() {
    let out = tempdir().unwrap();
    stderr(&mut command(GL, out.path()), 0);
    for (text, egl) in [
        ("", r#"["dep:libloading"]"#),
        (
            "\u{feff}features = { egl = [\"gl\"] }\npackage.name = \"a\"",
            r#"["gl", "dep:libloading"]"#,
        ),
        ("[dependencies.libloading]\nversion = \"0.9\"\n[package]\nname = \"a\"", "[]"),
    ] {
        let merged: toml::Table = regenerated(out.path(), text, GL_AND_EGL).parse().unwrap();
        assert_eq!(merged["features"]["egl"].to_string(), egl);
        process::succeed(compile::cargo(out.path()).args(["check", "--features", "egl"]));
    }
}

fn a_broken_manifest_changes_nothing() {
    let out = tempdir().unwrap();
    stderr(&mut command(GL, out.path()), 0);
    for text in ["# mine\n[package\n", "# mine\nfeatures = 1\n", "[features]\ngl = 'on'\n"] {
        fs::write(out.path().join("Cargo.toml"), text).unwrap();
        let before = read_folder(out.path());
        assert!(
            stderr(&mut command(GL_AND_EGL, out.path()), 2).contains("Cargo.toml:2:"),
            "{text}"
        );
        assert_same(&read_folder(out.path()), &before);
    }
}

fn two_named_crates_stand_in_one_workspace() {
    let root = tempdir().unwrap();
    for name in ["first-gl", "second_gl"] {
        let arguments = [GL_AND_EGL, &["--crate-name", name]].concat();
        stderr(&mut command(&arguments, &root.path().join(name)), 0);
    }
    let manifest = r#"package = { name = "two-named", edition = "2024" }
        workspace = {}
        [dependencies]
        first-gl = { path = "first-gl", features = ["gl"] }
        second_gl = { path = "second_gl", features = ["egl"] }"#;
    let code = "pub use {first_gl::gl, second_gl::egl};";
    compile::write_files(root.path(), [("Cargo.toml", manifest), ("src/lib.rs", code)]);
    process::succeed(compile::cargo(root.path()).args(["check", "--workspace"]));
    let files = read_folder(&root.path().join("first-gl"));
    assert!(files.values().all(|text| !text.contains("gpu_bindings")));
}

fn a_name_that_cannot_be_is_refused() {
    let out = tempdir().unwrap();
    for name in ["", "3d", "a b", "a\"b", "fn", "std", "libloading"] {
        let error = stderr(&mut command(&[GL, &["--crate-name", name]].concat(), out.path()), 2);
        assert!(error.contains("cannot be a crate's name"), "{error}");
    }
}

fn raw_bindings_that_open_nothing_need_no_std() {
    // With `std` there would be two.
    let handler = "#[panic_handler] fn stop(_: &core::panic::PanicInfo) -> ! { loop {} }";
    crate::check(&generate(GL), &["gl"], handler);
    let both = generate(&[GL_AND_EGL, &["--raw"]].concat());
    crate::check(&both, &["gl"], handler);
    crate::check(&both, &["gl", "egl"], "pub use egl::LoadError;");

    let folder = tempdir().unwrap();
    let header = "#define A_TEXT \"a\"\nstruct a_hidden; struct a_bits { int core : 3; };\n\
        typedef int core; int aGo(struct a_hidden *, struct a_bits *, core);";
    compile::write_files(folder.path(), [("a.h", header)]);
    let path = folder.path().join("a.h");
    crate::check(&generate(&[crate::text(&path), "--raw"]), &["a"], handler);
}
