//! The harness runs, skips and fails the tests that it should.

use khronogen_tests::{
    LIGHT_VARIABLE, NEEDS_VARIABLE, Need, Test, case, compile, golden, paths, process, running_on,
    suite,
};
use std::{env, process::Command};

/// When this is set, the suite gains the tests that `specimen` runs.
const SPECIMENS: &str = "KHRONOGEN_TEST_SPECIMENS";

suite![
    case!(an_unmet_need_is_a_skip),
    case!(an_unmet_need_fails_in_ci),
    case!(a_child_must_return),
    case!(only_the_needs_of_chosen_tests_are_listed),
    case!(a_golden_file_must_match),
    case!(a_child_has_its_own_environment).env("KHRONOGEN_TEST_WORD", "set"),
    case!(a_driver_is_chosen).on_each([Need::Pocl, Need::Oclgrind]),
    case!(a_warning_fails_a_check),
    case!(no_test_is_hidden_by_the_wrong_harness),
    env::var_os(SPECIMENS).into_iter().flat_map(|_| specimens()),
];

fn specimens() -> [Test; 4] {
    [
        Test::new("unmet", || {}).needs([Need::XrXml]),
        Test::new("exits", || std::process::exit(0)).isolated(),
        Test::new("panics", || panic!("in the child")).isolated(),
        Test::new("golden", || golden::assert_file("harness/absent.txt", "")),
    ]
}

fn specimen(name: &str, ci: &str) -> Result<String, String> {
    let mut suite = Command::new(env::current_exe().unwrap());
    suite.args(["--exact", name]).env_remove(golden::ACCEPT_VARIABLE);
    process::attempt(suite.envs([
        (SPECIMENS, "1"),
        ("KHRONOGEN_SPECS", "absent"),
        ("CARGO_TARGET_DIR", "absent"),
        ("CI", ci),
    ]))
}

fn an_unmet_need_is_a_skip() {
    let printed = specimen("unmet", "false").unwrap();
    assert!(printed.contains("needs xrxml"), "{printed}");
    assert!(printed.contains("0 passed; 0 failed; 1 ignored"), "{printed}");
}

fn an_unmet_need_fails_in_ci() {
    assert!(specimen("unmet", "true").unwrap_err().contains("no reason to skip"));
}

fn only_the_needs_of_chosen_tests_are_listed() {
    let needs = |filter: &str, variables: &[&str]| {
        let mut suite = Command::new(env::current_exe().unwrap());
        process::succeed(
            suite.arg(filter).envs(variables.iter().chain([&NEEDS_VARIABLE]).map(|it| (it, "1"))),
        )
    };
    assert_eq!(needs("", &[]), "needs oclgrind\nneeds pocl\n");
    assert_eq!([needs("::pocl", &[]), needs("", &[LIGHT_VARIABLE])], ["needs pocl\n"; 2]);
    assert_eq!(needs("golden", &[]), "");
}

fn a_child_must_return() {
    assert!(specimen("exits", "false").unwrap_err().contains("1 failed"));
    assert!(specimen("panics", "false").unwrap_err().contains("in the child"));
}

fn a_golden_file_must_match() {
    assert!(specimen("golden", "false").unwrap_err().contains("absent.txt is missing"));
}

fn a_child_has_its_own_environment() {
    assert_eq!(env::var("KHRONOGEN_TEST_WORD").unwrap(), "set");
}

fn a_driver_is_chosen() {
    let driver = if running_on(Need::Pocl) { "pocl" } else { "oclgrind" };
    assert!(env::var("OCL_ICD_VENDORS").unwrap().contains(driver));
}

fn a_warning_fails_a_check() {
    let folder = tempfile::tempdir().unwrap();
    let source = "pub use libloading::Library; #[cfg(feature = \"gl\")] use std::fmt;";
    compile::write_files(folder.path(), [("lib.rs", source)]);
    let root = folder.path().join("lib.rs");
    compile::check(&root, &[]).unwrap();
    assert!(compile::check(&root, &["gl"]).unwrap_err().contains("unused import"));
}

/// Each harness silently drops the tests that were written for the other.
fn no_test_is_hidden_by_the_wrong_harness() {
    let manifest = include_str!("../Cargo.toml").replace('\r', "");
    for (file, source) in golden::read_folder(&paths::workspace().join("tests/tests")) {
        let topic = file.split(['/', '.']).next().unwrap();
        let is_listed = manifest.contains(&format!("name = \"{topic}\"\nharness = false"));
        let hidden = if is_listed { "#[test]" } else { "suite!" };
        assert!(
            !source.lines().any(|line| line.trim_start().starts_with(hidden)),
            "`{hidden}` in {file} never runs: see `harness` in tests/Cargo.toml"
        );
    }
}
