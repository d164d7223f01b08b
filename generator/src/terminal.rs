//! What the `khronogen` program and the maintainer's commands print.
//!
//! Colours are written always; `anstream` takes them out unless a terminal wants them.

use anstream::{stderr, stdout};
use khronogen_registry::{Diagnostic, Result};
use std::{
    fmt::Display,
    io::{ErrorKind, Write},
    process::ExitCode,
};

/// How a command ended that had good input.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    /// Exit status 0.
    Done,
    /// Exit status 1: a check found something.
    Differences,
}

/// Prints the error, if any, and gives the exit status: 2 for an error.
pub fn finish(result: Result<Outcome>) -> ExitCode {
    match result {
        Ok(Outcome::Done) => ExitCode::SUCCESS,
        Ok(Outcome::Differences) => ExitCode::from(1),
        Err(error) => {
            report(&error);
            ExitCode::from(2)
        }
    }
}

/// Writes a command's result to standard output. A reader that stops early is no error.
pub fn print(text: &str) -> Result<()> {
    let mut out = stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Diagnostic::error(format!("can't write to standard output: {error}")))
        }
        _ => Ok(()),
    }
}

/// Writes a line of progress to standard error.
pub fn status(line: impl Display) {
    // If standard error fails, there is nowhere left to say so.
    let _ = writeln!(stderr(), "{line}");
}

/// Writes an error or a warning to standard error.
pub fn report(diagnostic: &Diagnostic) {
    status(diagnostic.render(true));
}
