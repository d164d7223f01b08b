//! `cargo xtask test`: gets what the tests need, runs them all, and counts them.

pub mod provide;
mod tally;

use crate::workspace::Workspace;
use anyhow::{Context, Result};
use khronogen::terminal::{self, Outcome};
use khronogen_tests::golden::ACCEPT_VARIABLE;
use std::{
    io::{BufRead, BufReader},
    process::{Command, Stdio},
};
use tally::Tally;

/// The arguments of `cargo xtask test`.
#[derive(Debug, clap::Args)]
pub struct Options {
    /// Write the golden files instead of comparing with them
    #[arg(long)]
    accept: bool,
    /// Download and install nothing; tests that lack something are skipped
    #[arg(long)]
    no_install: bool,
    /// Run only this file of tests, such as `abi` for tests/tests/abi
    #[arg(long, value_name = "NAME")]
    file: Vec<String>,
    /// Run only the tests whose names contain this
    filter: Option<String>,
}

/// Runs the tests. The last line printed is `N passed, N failed, N skipped`.
pub fn run(workspace: &Workspace, options: &Options) -> Result<Outcome> {
    if !options.no_install {
        provide::all(workspace)?;
    }

    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(&workspace.root).stdout(Stdio::piped());
    cargo.args(["test", "--workspace", "--all-features", "--no-fail-fast"]);
    cargo.args(options.file.iter().flat_map(|file| ["--test", file])).args(&options.filter);
    if options.accept {
        cargo.env(ACCEPT_VARIABLE, "1");
    }

    let mut child = cargo.spawn().context("can't run cargo")?;
    let mut tally = Tally::default();
    for line in BufReader::new(child.stdout.take().expect("a piped stdout")).split(b'\n') {
        let line = String::from_utf8_lossy(&line?).into_owned();
        terminal::print(&format!("{line}\n"))?;
        tally.read(&line);
    }
    tally.finish(child.wait()?.success());
    terminal::print(&format!("{tally}\n"))?;
    Ok(if tally.has_failed() { Outcome::Differences } else { Outcome::Done })
}
