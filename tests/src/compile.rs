//! Compiling generated code, and the workspace's own programs.

use crate::{Need, paths, process};
use std::{
    collections::BTreeMap,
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
    // As the manifest of a generated crate does.
    rustc.arg("-Adead_code");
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
    static BUILT: LazyLock<Artifacts> =
        LazyLock::new(|| artifacts(cargo(paths::workspace()).args(["build", "-p", "libloading"])));
    let mut rustc = rustc_with(root, out, &BUILT, &["libloading"]);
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
    static BUILT: LazyLock<Artifacts> = LazyLock::new(|| build(&["--bin=khronogen"]));
    Command::new(&BUILT["khronogen"])
}

/// The `xtask` program, built first if need be.
pub fn xtask() -> Command {
    static BUILT: LazyLock<Artifacts> = LazyLock::new(|| build(&["--bin=xtask"]));
    Command::new(&BUILT["xtask"])
}

/// An example of gpu-bindings, built first if need be.
pub fn example(name: &str) -> Command {
    Command::new(&build(&["--example", name])[name])
}

/// rustc, set to compile `root` into `out` with the workspace's libraries at hand.
pub fn rustc_with_workspace(root: &Path, out: &Path) -> Command {
    static LIBRARIES: LazyLock<Artifacts> = LazyLock::new(|| build(&["--lib"]));
    let names = ["gpu_bindings", "khronogen", "khronogen_registry", "khronogen_tests"];
    rustc_with(root, out, &LIBRARIES, &names)
}

/// The files that a build made, by the name of their target.
pub(crate) type Artifacts = BTreeMap<String, PathBuf>;

fn rustc_with(root: &Path, out: &Path, built: &Artifacts, libraries: &[&str]) -> Command {
    let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()));
    rustc.arg(root).arg("--edition=2024").arg("--out-dir").arg(out);
    rustc.args(libraries.iter().map(|&name| format!("--extern={name}={}", built[name].display())));
    rustc.arg(format!("-Ldependency={}", built[libraries[0]].with_file_name("deps").display()));
    rustc
}

/// Builds with the features that `cargo xtask test` uses, so that its work is reused.
fn build(targets: &[&str]) -> Artifacts {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(paths::workspace());
    artifacts(cargo.args(["build", "--workspace", "--all-features"]).args(targets))
}

/// Runs a build. A program is built after the library of the same name, and takes its place.
pub(crate) fn artifacts(cargo: &mut Command) -> Artifacts {
    let messages = process::succeed(cargo.arg("--message-format=json-render-diagnostics"));
    let artifact = |line: &str| {
        let message: serde_json::Value = serde_json::from_str(line).ok()?;
        Some((message["target"]["name"].as_str()?.into(), message["filenames"][0].as_str()?.into()))
    };
    messages.lines().filter_map(artifact).collect()
}
