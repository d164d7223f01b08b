//! `cargo xtask diff`: what the working tree changes for users of the generated crate.

mod rust_api;
mod rust_changes;

pub(crate) use rust_api::attribute_values;

use crate::{process, workspace::Workspace};
use anyhow::{Context, Result};
use khronogen::{
    Layers, Selection, Unit,
    diff::{Diff, ReportOptions},
    terminal::{self, Outcome},
};
use khronogen_registry::ir::Registry;
use std::{
    collections::{BTreeMap, HashSet},
    fs::{self, File},
    process::Command,
};
use walkdir::WalkDir;

/// The files of generated/src, by their paths below it.
type Files = BTreeMap<String, String>;

/// The arguments of `cargo xtask diff`.
#[derive(Debug, clap::Args)]
pub struct Options {
    /// The git revision to compare with
    #[arg(value_name = "REV", default_value = "HEAD")]
    revision: String,
    #[command(flatten)]
    report: ReportOptions,
}

/// What a change starts from.
pub struct Side {
    /// The snapshots.
    pub registries: Vec<Registry>,
    /// The code generated from them.
    pub files: Files,
}

/// Compares what the working tree generates with what is checked in at a revision. So changes to
/// the overrides, the templates and the generator all show, whether `regen` has run or not.
pub fn run(workspace: &Workspace, options: &Options) -> Result<Outcome> {
    let old = Side::at(workspace, &options.revision)
        .with_context(|| format!("can't read the revision `{}`", options.revision))?;
    let units = workspace.units(&workspace.pins()?)?;
    let files = khronogen::generate(&units, Layers::Typed)?.source_files();
    Ok(options.report.print(&between(&old, &units, &files)?)?)
}

/// What changes from `old` to `units`, which generate `files`.
pub fn between(old: &Side, units: &[Unit], files: &Files) -> Result<Diff> {
    let words = [words(&old.files), words(files)];
    let mut changes = Vec::new();
    for Unit { spec, selection, .. } in units {
        let new = &spec.registry;
        let nothing = Registry { api: new.api.clone(), ..Registry::default() };
        let before = old.registries.iter().find(|old| old.api == new.api).unwrap_or(&nothing);
        let (inside, outside): (Vec<_>, Vec<_>) =
            Diff::between(before, new)?.into_iter().partition(|change| {
                *selection == Selection::default()
                    || words.iter().any(|words| words.contains(change.name.as_str()))
            });
        if !outside.is_empty() {
            terminal::status(format_args!(
                "Changes to {} outside the pin's selection: {}. `khronogen diff` shows them.",
                new.api,
                outside.len()
            ));
        }
        changes.extend(inside);
    }
    rust_changes::add(&mut changes, [&old.files, files], &words, units)?;
    Ok(changes.into_iter().collect())
}

/// Every identifier in the code, its documentation included.
fn words(files: &Files) -> HashSet<&str> {
    files
        .iter()
        .filter(|(name, _)| name.ends_with(".rs"))
        .flat_map(|(_, text)| text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_'))
        .collect()
}

impl Side {
    fn read(workspace: &Workspace) -> Result<Self> {
        let pins = workspace.pins()?;
        let snapshots = pins.iter().map(|pin| Ok(workspace.read_snapshot(&pin.api)?.registry));
        let folder = workspace.generated();
        let mut files = Files::new();
        for entry in WalkDir::new(&folder) {
            let path = entry?.into_path();
            if path.extension().is_some_and(|extension| extension == "rs") {
                let name = path.strip_prefix(&folder)?.to_string_lossy().replace('\\', "/");
                files.insert(name, fs::read_to_string(&path)?.replace("\r\n", "\n"));
            }
        }
        Ok(Self { registries: snapshots.collect::<Result<_>>()?, files })
    }

    fn at(workspace: &Workspace, revision: &str) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let archive = folder.path().join("revision.zip");
        let mut git = Command::new("git");
        git.current_dir(&workspace.root).args(["archive", "-0", "--output"]).arg(&archive);
        process::output(git.args(["--end-of-options", revision, "generated", "registry"]))?;
        zip::ZipArchive::new(File::open(&archive)?)?.extract(folder.path())?;
        Self::read(&Workspace { root: folder.path().to_owned() })
    }
}
