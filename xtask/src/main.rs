//! The maintainer's commands.

use anyhow::Result;
use clap::Parser;
use khronogen::terminal::{self, Outcome};
use khronogen_registry::Diagnostic;
use std::process::ExitCode;
use xtask::workspace::Workspace;

/// The maintainer's commands.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Rebuild generated/src from the snapshots and overrides
    Regen(xtask::regen::Options),
    /// Show what the working tree changes for users of the generated crate
    Diff(xtask::diff::Options),
    /// Write down what each template needs and offers, after a change to one
    Declare {
        /// Write nothing; exit with status 1 if that is stale
        #[arg(long)]
        check: bool,
    },
    /// Print the overrides for constants that OpenGL's drivers accept and its types lack
    Groups(xtask::groups::Options),
    /// Get the pinned specs and the older ones that tests read, and print their paths
    Specs,
    /// Measure the speed beside the fastest peers
    Bench(xtask::bench::Options),
    /// Get the drivers, compilers and specs that the whole set of tests needs
    Setup(xtask::test::setup::Options),
    /// Run the light set of tests, or those chosen, after getting what they need
    Test(xtask::test::Options),
}

fn main() -> ExitCode {
    terminal::finish(run(Task::parse()).map_err(|error| {
        error.downcast().unwrap_or_else(|error| Diagnostic::error(format!("{error:#}")))
    }))
}

fn run(task: Task) -> Result<Outcome> {
    let workspace = Workspace::find()?;
    match task {
        Task::Regen(options) => xtask::regen::run(&workspace, &options),
        Task::Diff(options) => xtask::diff::run(&workspace, &options),
        Task::Bench(options) => xtask::bench::run(&workspace, &options),
        Task::Setup(options) => xtask::test::setup::run(&workspace, &options),
        Task::Test(options) => xtask::test::run(&workspace, &options),
        Task::Declare { check } => xtask::declare::run(&workspace, check),
        Task::Groups(options) => xtask::groups::run(&workspace, &options),
        Task::Specs => print_specs(&workspace),
    }
}

fn print_specs(workspace: &Workspace) -> Result<Outcome> {
    for pin in workspace.pins()? {
        for revision in pin.releases.keys() {
            terminal::print(&format!("{}\n", pin.fetch(workspace, revision)?.display()))?;
        }
    }
    Ok(Outcome::Done)
}
