//! Generates Rust bindings for OpenCL, CUDA, OpenGL and EGL.
//!
//! [`Builder`] does what `khronogen generate` does, for a build script or a tool of your own. Turn
//! the default feature `cli` off there. [`generate`] is the step below it, from specs in memory.

mod bindings;
mod builder;
#[cfg(feature = "cli")]
pub mod diff;
mod emit;
mod manifest;
mod mark;
mod naming;
mod plan;
mod prose;
mod request;
mod resolve;
mod select;
mod specs;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod terminal;
mod todo;
mod unit;
mod write;

pub use bindings::{Bindings, Coverage, Layers, generate};
pub use builder::{Builder, Output};
pub use khronogen_registry::{Diagnostic, Result};
pub use mark::GENERATED_MARK;
pub use select::Selection;
pub use specs::{read_specs, read_specs_with};
pub use todo::{Todo, TodoKind};
pub use unit::Unit;
pub use write::{Plan, Summary};

#[cfg(test)]
mod tests {
    use std::{fs, path::Path};

    fn code_in(folder: &Path) -> String {
        let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
        paths
            .map(|it| if it.is_dir() { code_in(&it) } else { fs::read_to_string(it).unwrap() })
            .collect()
    }

    #[test]
    fn imports_run_towards_the_plans() {
        let forbidden = [
            ("resolve", "emit"),
            ("select", "emit resolve"),
            ("emit", "resolve select overrides Overrides Unit"),
            ("plan", "emit resolve select overrides Overrides Unit"),
        ];
        for (folder, names) in forbidden {
            let code = code_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(folder));
            let lines = code.lines().filter(|line| !line.trim_start().starts_with("//"));
            for line in lines.filter(|line| line.contains("::")) {
                let mut words = line
                    .split('"')
                    .step_by(2)
                    .flat_map(|code| code.split(|c: char| !c.is_alphanumeric() && c != '_'));
                assert!(
                    words.all(|word| names.split(' ').all(|name| name != word)),
                    "{folder}: {line}"
                );
            }
        }
    }
}
