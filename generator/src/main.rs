//! The `khronogen` program.

use clap::{CommandFactory, Parser};
use khronogen::{
    diff::{Diff, ReportOptions},
    terminal::{self, Outcome},
};
use khronogen_registry::Result;
use std::{mem::ManuallyDrop, path::PathBuf, process::ExitCode};

const ABOUT_SPECS: &str = "\
A SPEC is a file (cl.xml, gl.xml, egl.xml, cuda.h, cudaGL.h or a snapshot), recognised by its
content, or the name of a built-in snapshot: opencl, cuda, gl or egl.";

const DIFF_EXAMPLES: &str = concat!(
    "  khronogen diff opencl cl.xml\n",
    "  khronogen diff old/cl.xml cl.xml --format markdown --fail-on breaking\n",
);

const EXIT_STATUS: &str = "Exit status: 0 done, 1 differences found, 2 bad input or usage.";

fn epilogue(examples: &[&str]) -> String {
    format!("{ABOUT_SPECS}\n\nExamples:\n{}\n{EXIT_STATUS}", examples.concat())
}

#[derive(Parser)]
#[command(version, about, after_help = epilogue(&[DIFF_EXAMPLES]))]
enum Command {
    /// Show what changed between two versions of a spec
    #[command(after_help = epilogue(&[DIFF_EXAMPLES]))]
    Diff {
        /// The SPEC before
        old: PathBuf,
        /// The SPEC after
        new: PathBuf,
        #[command(flatten)]
        report: ReportOptions,
    },
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  khronogen completions bash > khronogen.bash")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

fn main() -> ExitCode {
    terminal::finish(match Command::parse() {
        Command::Diff { old, new, report } => diff([old, new], &report),
        Command::Completions { shell } => completions(shell),
    })
}

fn diff(specs: [PathBuf; 2], report: &ReportOptions) -> Result<Outcome> {
    let specs = ManuallyDrop::new(khronogen::read_specs(&specs, &[])?);
    report.print(&Diff::between(&specs[0].registry, &specs[1].registry)?)
}

fn completions(shell: clap_complete::Shell) -> Result<Outcome> {
    // Into memory, since clap_complete panics if it can't write.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Command::command(), env!("CARGO_BIN_NAME"), &mut script);
    terminal::print(&String::from_utf8_lossy(&script))?;
    Ok(Outcome::Done)
}
