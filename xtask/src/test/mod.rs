//! `cargo xtask test`: gets what the chosen tests need, runs them, and counts them.

pub mod provide;
pub mod setup;
mod tally;

use crate::{process, workspace::Workspace};
use anyhow::{Context, Result};
use khronogen::terminal::{self, Outcome};
use khronogen_tests::{LIGHT_VARIABLE, NEEDS_VARIABLE, Need, golden::ACCEPT_VARIABLE};
use std::{
    io::{BufRead, BufReader},
    process::{Command, Stdio},
};
use tally::Tally;

/// The files of the light set, beside the unit tests. Of their tests it has those that need nothing but PoCL.
const LIGHT: [&str; 8] = [
    "emit",
    "formats",
    "generate",
    "opencl",
    "reader_errors",
    "readers",
    "resolve_errors",
    "trace",
];

/// The arguments of `cargo xtask test`.
#[derive(Debug, clap::Args)]
pub struct Options {
    /// Run every test, not the light set; it gets what `cargo xtask setup` does
    #[arg(long)]
    all: bool,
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

impl Options {
    fn is_light(&self) -> bool {
        !self.all && self.file.is_empty() && self.filter.is_none()
    }

    /// `cargo test` for the chosen tests.
    fn cargo(&self, workspace: &Workspace) -> Command {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.current_dir(&workspace.root).stdout(Stdio::piped());
        cargo.args(["test", "--workspace", "--all-features", "--no-fail-fast"]);
        cargo.args(self.file.iter().flat_map(|file| ["--test", file])).args(&self.filter);
        if self.is_light() {
            cargo
                .arg("--lib")
                .args(LIGHT.iter().flat_map(|file| ["--test", file]))
                .env(LIGHT_VARIABLE, "1");
        }
        if self.accept {
            cargo.env(ACCEPT_VARIABLE, "1");
        }
        cargo
    }

    /// Only the tests know, so this builds them.
    fn needs(&self, workspace: &Workspace) -> Result<Vec<Need>> {
        terminal::status(format_args!("Building the tests, to ask what they need"));
        let mut cargo = self.cargo(workspace);
        cargo
            .arg("--quiet")
            .args(self.file.is_empty().then_some("--tests").filter(|_| !self.is_light()));
        let listed = process::output(
            cargo.args(["--", "--list"]).env(NEEDS_VARIABLE, "1").stderr(Stdio::inherit()),
        )?;
        let names = Vec::from_iter(listed.lines().filter_map(|line| line.strip_prefix("needs ")));
        Ok(Need::ALL.iter().copied().filter(|need| names.contains(&&*need.name())).collect())
    }
}

/// Runs the tests. The last line printed is `N passed, N failed, N skipped`.
pub fn run(workspace: &Workspace, options: &Options) -> Result<Outcome> {
    if !options.no_install {
        provide::needs(workspace, &options.needs(workspace)?);
    }

    let mut child = options.cargo(workspace).spawn().context("can't run cargo")?;
    let mut tally = Tally::default();
    for line in BufReader::new(child.stdout.take().expect("a piped stdout")).split(b'\n') {
        let line = String::from_utf8_lossy(&line?).into_owned();
        terminal::print(&format!("{line}\n"))?;
        tally.read(&line);
    }
    tally.finish(child.wait()?.success());
    if options.is_light() {
        terminal::print("That was the light set. `cargo xtask test --all` runs every test.\n")?;
    }
    terminal::print(&format!("{tally}\n"))?;
    Ok(if tally.has_failed() { Outcome::Differences } else { Outcome::Done })
}
