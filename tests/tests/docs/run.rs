//! Running one sample.

use crate::page::{Goal, Language, Sample};
use khronogen_tests::{Need, checkout, compile, paths, process};
use std::{fs, path::Path, process::Command};

/// Gives scripts the programs that are built already.
const SHELL_PRELUDE: &str = r#"
exec 2>&1
khronogen() { "$KHRONOGEN" "$@"; }
cargo() {
    case "$*" in
        "xtask test"* | "xtask setup"* | "xtask bench"* | "xtask "*--update*) "$XTASK" "${@:2}" --help ;;
        "xtask "*) "$XTASK" "${@:2}" ;;
        *) command cargo "$@" ;;
    esac
}
write_file() { mkdir -p "$(dirname "$2")" && cp "$1" "$2"; }
"#;

/// Takes `sample` as far as `goal`.
pub fn run(sample: &Sample, goal: Goal) -> Result<(), String> {
    let folder = tempfile::tempdir().unwrap();
    let mut program = match (sample.language, goal) {
        (Language::Shell, _) => script(sample, folder.path()),
        (Language::Rust, Goal::Runs) => program(sample, folder.path(), "link")?,
        (Language::Rust, Goal::Compiles) => {
            return program(sample, folder.path(), "metadata").map(drop);
        }
        (Language::Rust, Goal::FailsToCompile) => {
            let error = program(sample, folder.path(), "metadata").err();
            return error.map(drop).ok_or("it compiles".into());
        }
    };
    check_output(&process::attempt(&mut program)?, &sample.expected_output)
}

fn program(sample: &Sample, folder: &Path, emit: &str) -> Result<Command, String> {
    let mut code: String = sample.steps.iter().map(|step| step.code.as_str()).collect();
    if !code.contains("fn main(") && !code.contains("suite![") {
        code = format!("fn main() -> Result<(), Box<dyn std::error::Error>> {{\n{code}Ok(()) }}");
    }
    compile::write_files(folder, sample.steps.iter().flat_map(|step| step.files.clone()));
    compile::write_files(folder, [("sample.rs", code)]);
    let mut rustc = compile::rustc_with_workspace(&folder.join("sample.rs"), folder);
    process::attempt(rustc.args(["--emit", emit, "-Ddeprecated", "-Cstrip=debuginfo"]))?;
    let mut program = Command::new(folder.join("sample"));
    program.current_dir(folder);
    Ok(program)
}

fn script(sample: &Sample, folder: &Path) -> Command {
    let mut script = SHELL_PRELUDE.to_owned();
    for (number, step) in sample.steps.iter().enumerate() {
        for (name, text) in &step.files {
            let kept = folder.join(format!("{number}-{}", name.replace('/', "-")));
            fs::write(&kept, text).unwrap();
            script += &format!("write_file '{}' '{name}'\n", kept.display());
        }
        script += &step.code;
    }
    let checkout = folder.join("home/khronogen");
    checkout::copy(&checkout);
    copy_specs(&sample.needs, &checkout);

    let mut bash = Command::new("bash");
    bash.args(["-euo", "pipefail", "-c", &script]).current_dir(checkout);
    bash.env("KHRONOGEN", compile::khronogen().get_program());
    bash.env("XTASK", compile::xtask().get_program());
    bash.env_remove("CARGO_TARGET_DIR").env_remove("KHRONOGEN_SPECS");
    bash
}

fn copy_specs(needs: &[Need], checkout: &Path) {
    for api in needs.iter().flat_map(|need| need.apis()) {
        for revision in paths::revisions(api) {
            let from =
                fs::read_dir(paths::spec(api, &revision).parent().unwrap()).unwrap().flatten();
            let files =
                from.filter_map(|file| Some((file.file_name(), fs::read(file.path()).ok()?)));
            compile::write_files(&checkout.join("target/specs").join(api).join(revision), files);
        }
    }
}

fn check_output(printed: &str, expected: &str) -> Result<(), String> {
    let mut lines = printed.lines();
    for pattern in expected.lines().map(str::trim).filter(|line| !matches!(*line, "" | "…")) {
        if !lines.any(|line| is_match(line.trim(), pattern)) {
            return Err(format!("the page shows `{pattern}`, and this was printed:\n{printed}"));
        }
    }
    Ok(())
}

fn is_match(line: &str, pattern: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('…') else { return line == pattern };
    line.strip_prefix(start).is_some_and(|line| {
        (0..=line.len()).filter_map(|skip| line.get(skip..)).any(|tail| is_match(tail, rest))
    })
}
