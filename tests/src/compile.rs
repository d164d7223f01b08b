//! Compiling generated code, and the workspace's own programs.

use crate::{Need, paths, process};
use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
    sync::LazyLock,
};

/// Writes files below `folder`, and the folders that they need.
pub fn write_files(
    folder: &Path,
    files: impl IntoIterator<Item = (impl AsRef<Path>, impl AsRef<[u8]>)>,
) {
    for (name, content) in files {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().expect("a file is in a folder"))
            .and_then(|()| fs::write(&path, content))
            .unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    }
}

/// Type-checks the library whose root file is `root`. A warning is an error.
pub fn check(root: &Path, features: &[&str]) -> Result<(), String> {
    let out = tempfile::tempdir().expect("a temporary folder");
    let mut rustc = rustc(root, features, out.path());
    rustc.args(["--crate-type=lib", "--crate-name=checked", "--emit=metadata", "-Dwarnings"]);
    process::attempt(&mut rustc).map(drop)
}

/// Builds the library whose root file is `root` into `out`, for [`program`]s there to use as
/// `gpu_bindings`.
#[track_caller]
pub fn library(root: &Path, features: &[&str], out: &Path) {
    let mut rustc = rustc(root, features, out);
    process::succeed(rustc.args(["--crate-type=rlib", "--crate-name=gpu_bindings"]));
}

/// Builds a program in `out`, which may use the [`library`] built there.
pub fn program(name: &str, source: &str, out: &Path) -> Result<Command, String> {
    let root = out.join(name).with_extension("rs");
    write_files(out, [(&root, source)]);
    let mut rustc = rustc(&root, &[], out);
    process::attempt(rustc.args(["--extern", "gpu_bindings", "-L"]).arg(out))?;
    Ok(Command::new(out.join(name)))
}

/// rustc, set to compile `root` into `out` with libloading at hand. It is much quicker than cargo.
pub fn rustc(root: &Path, features: &[&str], out: &Path) -> Command {
    static LIBLOADING: LazyLock<PathBuf> = LazyLock::new(|| {
        let mut cargo = cargo(paths::workspace());
        artifact(cargo.args(["build", "--package=libloading"]), "libloading")
    });
    let dependencies = LIBLOADING.with_file_name("deps");

    let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()));
    rustc.arg(root).arg("--edition=2024").arg("--out-dir").arg(out);
    rustc.arg(format!("--extern=libloading={}", LIBLOADING.display()));
    rustc.arg(format!("-Ldependency={}", dependencies.display()));
    rustc.args(features.iter().map(|feature| format!("--cfg=feature=\"{feature}\"")));
    rustc
}

/// cargo, set to run in `folder` and to build in the target folder that all tests share.
///
/// Tests run side by side, so each gives its package a name of its own.
pub fn cargo(folder: &Path) -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(folder).env("CARGO_TARGET_DIR", paths::target().join("tests"));
    cargo
}

/// [`cargo`] of another toolchain: [`Need::OldestRust`] or [`Need::CrossRust`].
pub fn cargo_of(toolchain: Need, folder: &Path) -> Command {
    let programs = toolchain.prefix().join("bin");
    let mut cargo = Command::new(programs.join("cargo"));
    cargo.current_dir(folder).env("RUSTC", programs.join("rustc"));
    cargo.env("CARGO_TARGET_DIR", paths::target().join(toolchain.name()));
    // cargo gives tests a library path with its own toolchain's libraries.
    cargo.env_remove("LD_LIBRARY_PATH");
    cargo
}

/// The `khronogen` program, built first if need be.
pub fn khronogen() -> Command {
    static PROGRAM: LazyLock<PathBuf> = LazyLock::new(|| build("--bin", "khronogen"));
    Command::new(&*PROGRAM)
}

/// The `xtask` program, built first if need be.
pub fn xtask() -> Command {
    static PROGRAM: LazyLock<PathBuf> = LazyLock::new(|| build("--bin", "xtask"));
    Command::new(&*PROGRAM)
}

/// An example of gpu-bindings, built first if need be.
pub fn example(name: &str) -> Command {
    Command::new(build("--example", name))
}

/// Builds with the features that `cargo xtask test` uses, so that its work is reused.
fn build(kind: &str, name: &str) -> PathBuf {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(paths::workspace());
    artifact(cargo.args(["build", "--workspace", "--all-features", kind, name]), name)
}

/// Runs a build, and returns the file made for the last target called `name`.
fn artifact(cargo: &mut Command, name: &str) -> PathBuf {
    let messages = process::succeed(cargo.arg("--message-format=json-render-diagnostics"));
    let file = |line: &str| {
        let message: serde_json::Value = serde_json::from_str(line).ok()?;
        let file = message["filenames"][0].as_str()?;
        (message["target"]["name"] == name).then(|| PathBuf::from(file))
    };
    messages.lines().rev().find_map(file).unwrap_or_else(|| panic!("cargo built no `{name}`"))
}
