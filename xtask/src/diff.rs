//! `cargo xtask diff`: what the working tree changes for users of the generated crate.

use crate::{process, workspace::Workspace};
use anyhow::{Context, Result};
use khronogen::{
    Layers, Unit,
    diff::{Diff, Files, ReportOptions, Side},
    terminal::{self, Outcome},
};
use std::{
    fs::{self, File},
    process::Command,
};
use walkdir::WalkDir;

/// The arguments of `cargo xtask diff`.
#[derive(Debug, clap::Args)]
pub struct Options {
    /// The git revision to compare with
    #[arg(value_name = "REV", default_value = "HEAD")]
    revision: String,
    #[command(flatten)]
    report: ReportOptions,
}

/// Compares what the working tree generates with what is checked in at a revision. So changes to
/// the overrides, the templates and the generator all show, whether `regen` has run or not.
pub fn run(workspace: &Workspace, options: &Options) -> Result<Outcome> {
    let (old_units, old_files) = at(workspace, &options.revision)
        .with_context(|| format!("can't read the revision `{}`", options.revision))?;
    let units = workspace.units(&workspace.pins()?)?;
    let files = khronogen::generate(&units, Layers::Typed)?.source_files();
    let old = Side { units: &old_units, files: &old_files };
    Ok(options.report.print(&between(old, Side { units: &units, files: &files })?)?)
}

/// What changes from `old` to `new`. It says how much more has changed in the specs.
pub fn between(old: Side, new: Side) -> Result<Diff> {
    let diff = Diff::between(old, new)?;
    for (api, count) in diff.unseen() {
        terminal::status(format_args!(
            "Changes to {api} outside the pin's selection: {count}. `khronogen diff` can show them."
        ));
    }
    Ok(diff)
}

/// What is checked in at `revision`.
fn at(workspace: &Workspace, revision: &str) -> Result<(Vec<Unit>, Files)> {
    let folder = tempfile::tempdir()?;
    let archive = folder.path().join("revision.zip");
    let mut git = Command::new("git");
    git.current_dir(&workspace.root).args(["archive", "-0", "--output"]).arg(&archive);
    process::output(git.args(["--end-of-options", revision, "generated", "registry"]))?;
    zip::ZipArchive::new(File::open(&archive)?)?.extract(folder.path())?;

    let workspace = Workspace { root: folder.path().to_owned() };
    let (folder, mut files) = (workspace.generated(), Files::new());
    for entry in WalkDir::new(&folder) {
        let path = entry?.into_path();
        if path.extension().is_some_and(|extension| extension == "rs") {
            let name = path.strip_prefix(&folder)?.to_string_lossy().replace('\\', "/");
            files.insert(name, fs::read_to_string(&path)?.replace("\r\n", "\n"));
        }
    }
    Ok((workspace.units(&workspace.pins()?)?, files))
}
