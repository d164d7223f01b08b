//! Programs for Windows: building them, and running them under Wine.

use crate::{Need, compile, display::Xvfb, paths, process};
use std::{fs, path::Path, process::Command};

/// What [`run`] takes.
pub const NEEDS: [Need; 4] = [Need::CrossRust, Need::Mingw, Need::Wine, Need::Xvfb];
const TARGET: &str = "x86_64-pc-windows-gnu";

/// Builds the package in `folder` and runs its program `name`. Gives what that prints.
#[track_caller]
pub fn run(folder: &Path, name: &str) -> String {
    add_start_files();
    let mut cargo = compile::cargo_of(Need::CrossRust, folder);
    cargo.args(["build", "--locked", "--bin", name, "--target", TARGET, "-Zbuild-std=std"]);
    process::succeed(cargo.env("RUSTC_BOOTSTRAP", "1"));
    let program =
        paths::target().join(Need::CrossRust.name()).join(TARGET).join("debug").join(name);

    add_random_library(program.parent().expect("its folder"));

    let (server, prefix) = (Xvfb::start(), Need::Wine.prefix());
    fs::create_dir_all(&prefix).expect("a folder for Wine");
    let wine = |name: &str| {
        let mut wine = Command::new(name);
        wine.env("WINEPREFIX", &prefix).env("DISPLAY", &server.name).env("WINEDEBUG", "-all");
        // It would offer to download these.
        wine.env("WINEDLLOVERRIDES", "mscoree,mshtml=");
        wine
    };
    let printed = process::attempt(wine("wine").arg(program.with_extension("exe")));
    process::output(wine("wineserver").arg("--kill"));
    printed.unwrap_or_else(|failure| panic!("{failure}"))
}

/// cargo builds the standard library from its source, but not these two.
fn add_start_files() {
    let root = Need::CrossRust.prefix();
    let folder = root.join("lib/rustlib").join(TARGET).join("lib");
    fs::create_dir_all(&folder).expect("a folder for the target");
    for name in ["rsbegin", "rsend"] {
        let mut rustc = Command::new(root.join("bin/rustc"));
        rustc.arg(root.join(format!("lib/rustlib/src/rust/library/rtstartup/{name}.rs")));
        rustc.args(["--emit=obj", "--target", TARGET, "-o"]).arg(folder.join(format!("{name}.o")));
        process::succeed(rustc.env("RUSTC_BOOTSTRAP", "1").env_remove("LD_LIBRARY_PATH"));
    }
}

/// Rust's standard library takes random bytes from a library that Wine 8 lacks.
fn add_random_library(folder: &Path) {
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
