//! The library, as a build script uses it.

use khronogen_tests::{Test, case, compile, paths, process};
use std::{fs, path::Path};

const BUILD_RS: &str = r#"
fn main() -> Result<(), khronogen::Diagnostic> {
    khronogen::Builder::new().spec("cl.xml").overrides("mine.toml").raw().write_to_out_dir("cl.rs")
}
"#;

const MAIN_RS: &str = r#"
#[allow(dead_code, unused_imports)]
mod bindings {
    include!(concat!(env!("OUT_DIR"), "/cl.rs"));
}

fn main() {
    print!("{}", bindings::cl::sys::CL_LAMP_ARC);
}
"#;

pub fn tests() -> [Test; 1] {
    [case!(cargo_runs_it_again_when_an_input_changes)]
}

fn cargo_runs_it_again_when_an_input_changes() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let read = |path: &Path| fs::read_to_string(path).unwrap();
    let manifest = format!(
        "[package]\nname = 'build-script'\nedition = '2024'\n\
         [dependencies]\nlibloading = '0.9'\n\
         [build-dependencies]\nkhronogen = {{ path = {:?}, default-features = false }}\n",
        paths::workspace().join("generator")
    );
    compile::write_files(
        folder,
        [
            ("Cargo.toml", manifest),
            ("Cargo.lock", read(&paths::workspace().join("Cargo.lock"))),
            ("build.rs", BUILD_RS.to_owned()),
            ("src/main.rs", MAIN_RS.to_owned()),
            ("cl.xml", read(&paths::fixture("diff/old.xml"))),
            ("mine.toml", String::new()),
        ],
    );
    let run = || {
        let output = process::output(compile::cargo(folder).args(["run", "--verbose"]));
        assert!(output.status.success(), "{}", process::describe(&output));
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap())
    };
    assert_eq!(run()[0], "4099");
    let tree = process::succeed(compile::cargo(folder).arg("tree"));
    assert!(tree.contains("prettyplease") && !tree.contains("clap") && !tree.contains("ureq"));

    fs::write(folder.join("notes.txt"), "no input").unwrap();
    assert!(run()[1].contains("Fresh build-script"));
    fs::write(folder.join("cl.xml"), read(&paths::fixture("diff/new.xml"))).unwrap();
    assert_eq!(run()[0], "4100");
    fs::write(folder.join("mine.toml"), "[names]\nclNoSuchCommand = 'nothing'\n").unwrap();
    assert!(run()[1].contains("mine.toml:2:1"));
}
