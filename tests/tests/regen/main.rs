//! `cargo xtask regen` and `cargo xtask diff`, in scratch repositories.

mod check;
mod download;
mod review;
mod update;

use khronogen_tests::{Need, checkout, compile, paths, process, suite};
use std::{ffi::OsStr, fs, path::PathBuf, process::Command};
use tempfile::TempDir;

suite![
    [check::tests(), download::tests(), review::tests(), update::tests()]
        .into_iter()
        .flatten()
        .map(|test| test.needs([Need::Git]))
];

/// A repository with this checkout's data, in which all is committed and up to date.
struct Scratch(TempDir);

impl Scratch {
    fn whole() -> Self {
        let scratch = Self(tempfile::Builder::new().prefix("dépôt ").tempdir().unwrap());
        checkout::repository(scratch.0.path(), &[]);
        scratch
    }

    /// With one API, which is quicker to generate.
    fn of(api: &str) -> Self {
        let scratch = Self(tempfile::tempdir().unwrap());
        let folders =
            [".gitattributes", ".gitignore", "xtask/Cargo.toml", &format!("registry/{api}")];
        checkout::repository(scratch.0.path(), &folders);
        scratch.run(&["regen"], 0);
        scratch.commit();
        scratch
    }

    fn xtask(&self, arguments: &[impl AsRef<OsStr>]) -> Command {
        let mut xtask = compile::xtask();
        xtask.current_dir(self.0.path()).args(arguments);
        xtask.env_remove("CARGO_TARGET_DIR").env_remove("KHRONOGEN_SPECS").env("NO_PROXY", "*");
        xtask
    }

    /// All that the task prints. It must end with `status`.
    #[track_caller]
    fn run(&self, arguments: &[&str], status: i32) -> String {
        let output = process::output(&mut self.xtask(arguments));
        assert_eq!(output.status.code(), Some(status), "{}", process::describe(&output));
        String::from_utf8([output.stderr, output.stdout].concat()).unwrap()
    }

    #[track_caller]
    fn read_spec(&self, api: &str, revision: &str) -> String {
        self.run(&["regen", "--spec", paths::spec(api, revision).to_str().unwrap()], 0)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    #[track_caller]
    fn edit(&self, name: &str, from: &str, to: &str) {
        fs::write(self.path(name), replaced(&self.read(name), from, to)).unwrap();
    }

    fn git(&self, arguments: &[&str]) -> String {
        checkout::git(self.0.path(), arguments)
    }

    fn commit(&self) {
        checkout::commit(self.0.path());
    }

    fn changed_files(&self) -> String {
        self.git(&["status", "--porcelain"])
    }
}

#[track_caller]
fn replaced(text: &str, from: &str, to: &str) -> String {
    assert!(text.contains(from), "there is no `{from}`");
    text.replacen(from, to, 1)
}

#[track_caller]
fn assert_contains(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "`{part}` is not in:\n{text}");
    }
}
