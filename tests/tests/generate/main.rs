//! `khronogen generate`, and the builder behind it.

mod arguments;
mod build_script;
mod coverage;
mod headers;
mod manifest;
mod output_folder;
mod terminal;
mod units;

use khronogen_tests::{compile, golden, process, suite};
use std::{collections::BTreeMap, ffi::OsStr, path::Path, process::Command};

suite![
    arguments::tests(),
    build_script::tests(),
    coverage::tests(),
    headers::tests(),
    manifest::tests(),
    output_folder::tests(),
    terminal::tests(),
    units::tests()
];

/// The text of each file, by its path.
type Files = BTreeMap<String, String>;

fn command(arguments: &[impl AsRef<OsStr>], out: &Path) -> Command {
    let mut khronogen = compile::khronogen();
    khronogen.arg("generate").args(arguments).arg("--out").arg(out);
    khronogen
}

/// What `arguments` generate in a new folder.
#[track_caller]
fn generate(arguments: &[impl AsRef<OsStr>]) -> Files {
    let out = tempfile::tempdir().unwrap();
    process::succeed(&mut command(arguments, out.path()));
    golden::read_folder(out.path())
}

/// Runs a command that must end with `status`, and gives its standard error.
#[track_caller]
fn stderr(command: &mut Command, status: i32) -> String {
    let output = process::output(command);
    assert_eq!(output.status.code(), Some(status), "{}", process::describe(&output));
    String::from_utf8(output.stderr).unwrap()
}

/// Type-checks the crate with `features`, and with `more` at its root.
#[track_caller]
fn check(files: &Files, features: &[&str], more: &str) {
    let folder = tempfile::tempdir().unwrap();
    compile::write_files(folder.path(), files);
    compile::write_files(folder.path(), [("src/lib.rs", files["src/lib.rs"].clone() + more)]);
    compile::check(&folder.path().join("src/lib.rs"), features).unwrap_or_else(|it| panic!("{it}"));
}

fn text(path: &Path) -> &str {
    path.to_str().unwrap()
}

/// Whether the code has a constant or a function of this name.
fn defines(files: &Files, name: &str) -> bool {
    let forms = [format!("const {name}:"), format!("fn {name}(")];
    files.values().any(|text| forms.iter().any(|form| text.contains(form)))
}

/// `assert_eq!` would print megabytes.
#[track_caller]
fn assert_same(a: &Files, b: &Files) {
    let differing = a.keys().chain(b.keys()).filter(|name| a.get(*name) != b.get(*name));
    assert_eq!(differing.collect::<Vec<_>>(), [""; 0]);
}
