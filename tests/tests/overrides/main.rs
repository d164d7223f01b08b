//! Whatever a user's overrides say, the crate compiles, or the error is at the line at fault.

mod cases;
mod mutants;

use khronogen::{Bindings, Diagnostic, Layers, Unit, generate};
use khronogen_registry::Source;
use khronogen_tests::compile;

const FILE: &str = "mine.toml";

/// Generates `unit` with the overrides `text`.
fn attempt(unit: &mut Unit, text: &str) -> Result<Bindings, Diagnostic> {
    unit.users_overrides = vec![Source::new(FILE, text)];
    generate(std::slice::from_ref(unit), Layers::Typed)
}

/// The line of the user's file that `error` points at, from 1.
#[track_caller]
fn line_at_fault(error: &Diagnostic) -> usize {
    let place = error.place().filter(|place| place.source.name == FILE);
    place.unwrap_or_else(|| panic!("it names no line of the overrides: {error}")).line()
}

/// Type-checks `bindings`, with `more` items at the crate's root. Odd overrides may cause warnings.
fn check(bindings: &Bindings, feature: &str, more: &str) -> Result<(), String> {
    let (folder, mut files) = (tempfile::tempdir().unwrap(), bindings.source_files());
    files.get_mut("lib.rs").unwrap().push_str(more);
    compile::write_files(folder.path(), files);
    let mut rustc = compile::rustc(&folder.path().join("lib.rs"), &[feature], folder.path());
    rustc.args(["--crate-type=lib", "--emit=metadata", "-Awarnings", "--error-format=short"]);
    khronogen_tests::process::attempt(&mut rustc).map(drop)
}
