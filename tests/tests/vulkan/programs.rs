//! Programs with other crates, or another way to run.

use crate::validated;
use khronogen_tests::{Need, Test, case, compile, display::Xvfb, paths, process};
use std::process::Command;

pub fn tests() -> Vec<Test> {
    [
        validated(case!(a_swapchain_shows_in_a_window_from_winit).needs([Need::Xvfb])),
        validated(case!(gpu_allocator_works_beside_us)),
        vec![case!(miri_passes_what_needs_no_driver).needs([Need::Miri])],
    ]
    .concat()
}

fn cargo_run(package: &str) -> Command {
    let mut cargo = compile::cargo(&paths::workspace().join("tests/programs").join(package));
    cargo.args(["run", "--quiet", "--locked"]);
    cargo
}

fn a_swapchain_shows_in_a_window_from_winit() {
    let server = Xvfb::start();
    assert_eq!(
        process::succeed(cargo_run("swapchain").env("DISPLAY", &server.name)),
        "[FF00FF, FF00FF]\n"
    );
}

fn gpu_allocator_works_beside_us() {
    assert_eq!(process::succeed(&mut cargo_run("with-ash")), "[7, 7, 9, 9]\n");
}

fn miri_passes_what_needs_no_driver() {
    let mut miri = Command::new("rustup");
    miri.args(["run", "nightly", "cargo", "miri", "run", "--quiet", "--locked"]);
    miri.current_dir(paths::workspace().join("tests/programs/miri"));
    miri.env("CARGO_TARGET_DIR", paths::target().join("miri"))
        .env_remove("RUSTC")
        .env_remove("LD_LIBRARY_PATH");
    assert_eq!(
        process::succeed(&mut miri).lines().count(),
        crate::mock::CASES.len() + crate::structs::CASES.len()
    );
}
