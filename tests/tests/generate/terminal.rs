//! How the program behaves in a shell.

use crate::{command, stderr};
use khronogen_tests::{Test, case, compile::khronogen, golden, paths::fixture, process};
use std::{io, process::Command};

pub fn tests() -> [Test; 6] {
    [
        case!(help_and_version),
        case!(bad_usage_is_status_2),
        case!(completions_know_the_options),
        case!(success_says_what_was_written_and_bound),
        case!(colour_is_for_terminals_that_want_it),
        case!(a_closed_pipe_is_no_error),
    ]
}

fn help_and_version() {
    let pages = [&["-h"][..], &["generate", "-h"], &["diff", "-h"]];
    let pages = pages.map(|arguments| process::succeed(khronogen().args(arguments)));
    golden::assert_file("help.txt", &pages.join("\n----\n"));
    let version = process::succeed(khronogen().arg("--version"));
    assert_eq!(version, concat!("khronogen ", env!("CARGO_PKG_VERSION"), "\n"));
}

fn bad_usage_is_status_2() {
    for arguments in [&[][..], &["generate", "opencl"], &["generate", "--out=x"], &["diff", "gl"]] {
        assert!(stderr(khronogen().args(arguments), 2).contains("Usage:"));
    }
}

fn completions_know_the_options() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let script = process::succeed(khronogen().args(["completions", shell]));
        assert!(script.contains("api-version") && script.contains("fail-on"), "{shell}");
    }
}

fn success_says_what_was_written_and_bound() {
    let folder = tempfile::tempdir().unwrap();
    let output = process::output(command(&["egl"], "out".as_ref()).current_dir(folder.path()));
    let files = golden::read_folder(folder.path()).len();
    let line = format!(
        "Generated egl in out: {files} written, 0 removed, 0 unchanged\nBound egl: 158 of 158 commands\n"
    );
    assert_eq!((output.stdout, String::from_utf8(output.stderr).unwrap()), (vec![], line));
}

fn diff() -> Command {
    let mut diff = khronogen();
    diff.arg("diff").args([fixture("diff/old.xml"), fixture("diff/new.xml")]);
    diff
}

fn colour_is_for_terminals_that_want_it() {
    let mut error = khronogen();
    error.args(["diff", "gl", "missing.xml"]);
    for mut command in [diff(), error] {
        command.env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE");
        let is_coloured = |command: &mut Command| {
            let output = process::output(command);
            output.stdout.contains(&0x1b) || output.stderr.contains(&0x1b)
        };
        assert!(!is_coloured(&mut command));
        assert!(is_coloured(command.env("CLICOLOR_FORCE", "1")));
        assert!(!is_coloured(command.env("NO_COLOR", "1")));
    }
}

fn a_closed_pipe_is_no_error() {
    let out = tempfile::tempdir().unwrap();
    let status = |command: &mut Command| {
        let (_, pipe) = io::pipe().unwrap();
        command.stdout(pipe.try_clone().unwrap()).stderr(pipe).status().unwrap().code()
    };
    assert_eq!(status(&mut diff()), Some(0));
    assert_eq!(status(diff().args(["--fail-on", "any"])), Some(1));
    assert_eq!(status(khronogen().args(["completions", "bash"])), Some(0));
    assert_eq!(status(khronogen().arg("--help")), Some(0));
    assert_eq!(status(&mut command(&["egl"], out.path())), Some(0));
    assert_eq!(status(&mut command(&["missing.xml"], out.path())), Some(2));
}
