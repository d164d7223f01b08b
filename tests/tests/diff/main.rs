//! `khronogen diff`.

mod history;
mod order;
mod probe;

mod reports;
mod truth;
mod vulkan;

use khronogen_tests::{compile, process, suite};
use serde::Deserialize;
use std::ffi::OsStr;

suite![history::tests(), order::tests(), reports::tests(), truth::tests(), vulkan::tests()];

/// One element of the JSON report.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    api: String,
    kind: String,
    name: String,
    change: String,
    breaking: bool,
    old: Option<String>,
    new: Option<String>,
}

fn report(old: impl AsRef<OsStr>, new: impl AsRef<OsStr>, format: &str) -> String {
    process::succeed(compile::khronogen().arg("diff").arg(old).arg(new).args(["--format", format]))
}

fn entries(old: impl AsRef<OsStr>, new: impl AsRef<OsStr>) -> Vec<Entry> {
    serde_json::from_str(&report(old, new, "json")).unwrap()
}
