//! Running programs from a test.

use std::{
    collections::BTreeSet,
    fs::File,
    io::{Read, Seek},
    path::Path,
    process::{Command, Output, Stdio},
    time::Duration,
};
use wait_timeout::ChildExt;

/// Long enough for any build: a program that takes longer hangs.
const TIME_LIMIT: Duration = Duration::from_secs(600);

/// Runs a program to its end. Panics if it can't be started, or hangs.
pub fn output(command: &mut Command) -> Output {
    // Files, since a full pipe would block the program while this waits for it.
    let [stdout, stderr] = [(); 2].map(|()| tempfile::tempfile().expect("a temporary file"));
    let share = |file: &File| file.try_clone().expect("a second handle");
    command.stdin(Stdio::null()).stdout(share(&stdout)).stderr(share(&stderr));

    let mut child = command.spawn().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let has_ended = child.wait_timeout(TIME_LIMIT).expect("waiting for a child").is_some();
    if !has_ended {
        child.kill().expect("killing a child");
    }
    let status = child.wait().expect("waiting for a child");
    let output = Output { status, stdout: read(stdout), stderr: read(stderr) };
    assert!(has_ended, "{command:?} hangs\n{}", describe(&output));
    output
}

/// What a program prints; or, if it fails, a description of that.
pub fn attempt(command: &mut Command) -> Result<String, String> {
    let output = output(command);
    if output.status.success() {
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    } else {
        Err(format!("{command:?}\n{}", describe(&output)))
    }
}

/// What a program prints. Panics if it fails.
#[track_caller]
pub fn succeed(command: &mut Command) -> String {
    match attempt(command) {
        Ok(printed) => printed,
        Err(failure) => panic!("{failure}"),
    }
}

/// The symbols that a shared library defines.
pub fn exports(library: &Path) -> BTreeSet<String> {
    let listed = succeed(
        Command::new("nm")
            .args(["--dynamic", "--defined-only", "--format=just-symbols"])
            .arg(library),
    );
    listed.lines().map(str::to_owned).collect()
}

/// How a program ended, with all that it printed.
pub fn describe(output: &Output) -> String {
    // Indented, so that a child's test results are not taken for the parent's.
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|bytes| {
        String::from_utf8_lossy(bytes).lines().map(|line| format!("  {line}\n")).collect::<String>()
    });
    format!("{}\n--- stdout\n{stdout}--- stderr\n{stderr}", output.status)
}

fn read(mut file: File) -> Vec<u8> {
    let mut bytes = Vec::new();
    file.rewind().and_then(|()| file.read_to_end(&mut bytes)).expect("reading a child's output");
    bytes
}
