//! Programs for Windows: building them, and running them under Wine.

use crate::{Need, compile, display::Xvfb, process};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

/// What building and running take.
pub const NEEDS: [Need; 4] = [Need::CrossRust, Need::Mingw, Need::Wine, Need::Xvfb];
const TARGET: &str = "x86_64-pc-windows-gnu";

/// Builds the program that `arguments` choose in the package at `folder`, and gives its path.
#[track_caller]
pub fn build(folder: &Path, arguments: &[&str]) -> PathBuf {
    let _turn = turn("building");
    add_start_files();
    let mut cargo = compile::cargo_of(Need::CrossRust, folder);
    cargo.args([
        "build",
        "--locked",
        "--target",
        TARGET,
        "-Zbuild-std=std",
        "--config=profile.dev.debug=false",
    ]);
    let built = compile::artifacts(cargo.args(arguments).env("RUSTC_BOOTSTRAP", "1"));
    let program = built
        .into_values()
        .find(|it| it.extension().is_some_and(|it| it == "exe"))
        .expect("a program");
    add_random_library(program.parent().expect("its folder"));
    program
}

/// Tests share Wine's folder, and each has a process of its own.
fn turn(at: &str) -> File {
    fs::create_dir_all(Need::Wine.prefix()).expect("a folder for Wine");
    let file =
        File::create(Need::Wine.prefix().join(at).with_extension("lock")).expect("a file to lock");
    #[allow(clippy::incompatible_msrv, reason = "tests are not built with the oldest Rust")]
    file.lock().expect("a lock");
    file
}

/// Wine's server, with a display.
pub struct Wine {
    display: Xvfb,
    _turn: File,
}

impl Wine {
    /// Waits until no other test has it.
    pub fn start() -> Self {
        Self { _turn: turn("running"), display: Xvfb::start() }
    }

    /// What runs `program`.
    pub fn command(&self, program: &Path) -> Command {
        let mut wine = self.tool("wine");
        wine.arg(program);
        wine
    }

    fn tool(&self, name: &str) -> Command {
        let mut tool = Command::new(name);
        tool.env("WINEPREFIX", Need::Wine.prefix())
            .env("DISPLAY", &self.display.name)
            .env("WINEDEBUG", "-all");
        // It would offer to download these.
        tool.env("WINEDLLOVERRIDES", "mscoree,mshtml=");
        tool
    }
}

impl Drop for Wine {
    fn drop(&mut self) {
        process::output(self.tool("wineserver").arg("--kill"));
        process::output(self.tool("wineserver").arg("--wait"));
    }
}

/// cargo builds the standard library from its source, but not these two.
fn add_start_files() {
    let root = Need::CrossRust.prefix();
    let folder = root.join("lib/rustlib").join(TARGET).join("lib");
    fs::create_dir_all(&folder).expect("a folder for the target");
    for name in
        ["rsbegin", "rsend"].into_iter().filter(|it| !folder.join(format!("{it}.o")).exists())
    {
        let mut rustc = Command::new(root.join("bin/rustc"));
        rustc.arg(root.join(format!("lib/rustlib/src/rust/library/rtstartup/{name}.rs")));
        rustc.args(["--emit=obj", "--target", TARGET, "-o"]).arg(folder.join(format!("{name}.o")));
        process::succeed(rustc.env("RUSTC_BOOTSTRAP", "1").env_remove("LD_LIBRARY_PATH"));
    }
}

/// Rust's standard library takes random bytes from a library that Wine 8 lacks.
fn add_random_library(folder: &Path) {
    if folder.join("bcryptprimitives.dll").exists() {
        return;
    }
    let source = "#include <windows.h>\n#include <ntsecapi.h>\n\
        __declspec(dllexport) BOOL ProcessPrng(BYTE *to, SIZE_T len) { return RtlGenRandom(to, len); }";
    compile::write_files(folder, [("random.c", source)]);
    let mut gcc = Command::new("x86_64-w64-mingw32-gcc");
    process::succeed(gcc.current_dir(folder).args([
        "-shared",
        "random.c",
        "-o",
        "bcryptprimitives.dll",
    ]));
}
