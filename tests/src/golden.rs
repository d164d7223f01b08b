//! Comparing output with the files below tests/golden.

use crate::{compile::write_files, paths};
use similar::TextDiff;
use std::{
    collections::BTreeMap,
    env, fs,
    path::{Path, PathBuf},
};
use walkdir::WalkDir;

/// When this variable is set, golden files are written, not compared.
pub const ACCEPT_VARIABLE: &str = "KHRONOGEN_ACCEPT";

/// The path of a golden file or folder.
pub fn path(name: &str) -> PathBuf {
    paths::workspace().join("tests/golden").join(name)
}

/// Asserts that the golden file `name` holds `actual`.
#[track_caller]
pub fn assert_file(name: &str, actual: &str) {
    if env::var_os(ACCEPT_VARIABLE).is_some() {
        return write_files(&path(""), [(name, actual)]);
    }
    let expected = read(&path(name));
    assert_same(&difference(name, expected.as_deref(), Some(actual)));
}

/// Asserts that the golden folder `name` holds these files and no others.
#[track_caller]
pub fn assert_folder(name: &str, actual: &BTreeMap<String, String>) {
    let folder = path(name);
    let mut expected = read_folder(&folder);
    if env::var_os(ACCEPT_VARIABLE).is_some() {
        for orphan in expected.keys().filter(|file| !actual.contains_key(*file)) {
            fs::remove_file(folder.join(orphan)).expect("removing a golden file");
        }
        return write_files(&folder, actual);
    }
    let mut report = String::new();
    for (file, text) in actual {
        let old = expected.remove(file);
        report += &difference(&format!("{name}/{file}"), old.as_deref(), Some(text));
    }
    for (file, text) in &expected {
        report += &difference(&format!("{name}/{file}"), Some(text), None);
    }
    assert_same(&report);
}

/// The text files below a folder, by their relative paths with `/`.
pub fn read_folder(folder: &Path) -> BTreeMap<String, String> {
    let entries = WalkDir::new(folder).into_iter().flatten();
    let file = |path: &Path| {
        let name = path.strip_prefix(folder).ok()?.to_str()?.replace('\\', "/");
        Some((name, read(path)?))
    };
    entries.filter_map(|entry| file(entry.path())).collect()
}

/// Git may have checked the file out with CRLF.
fn read(path: &Path) -> Option<String> {
    fs::read_to_string(path).ok().map(|text| text.replace("\r\n", "\n"))
}

fn difference(name: &str, expected: Option<&str>, actual: Option<&str>) -> String {
    match (expected, actual) {
        (None, _) => format!("tests/golden/{name} is missing\n"),
        (_, None) => format!("tests/golden/{name} is no longer made\n"),
        (Some(expected), Some(actual)) => TextDiff::from_lines(expected, actual)
            .unified_diff()
            .header(&format!("tests/golden/{name}"), "actual")
            .to_string(),
    }
}

#[track_caller]
fn assert_same(report: &str) {
    assert!(report.is_empty(), "{report}\nIf this is right, run `cargo xtask test --accept`.");
}
