//! `cargo xtask regen`: rebuilds generated/src, after reading newer specs if asked to.

mod todo;
mod update;

use crate::{diff, pin::Pin, workspace::Workspace};
use anyhow::Result;
use khronogen::{
    Layers, Plan, Todo, Unit,
    diff::{Files, ReportOptions, Side},
    terminal::{self, Outcome},
};
use khronogen_registry::{Diagnostic, snapshot};
use std::{mem::ManuallyDrop, path::PathBuf};

/// The arguments of `cargo xtask regen`.
#[derive(Debug, clap::Args)]
pub struct Options {
    /// Write nothing; exit with status 1 if a file or an override is stale
    #[arg(long)]
    check: bool,
    /// First read this spec into its API's snapshot, and move the pin to it
    #[arg(long, value_name = "FILE")]
    spec: Vec<PathBuf>,
    /// First download the newest release of this API, or of all, and move the pin to it
    #[arg(long, value_name = "API", conflicts_with = "spec")]
    update: Option<Option<String>>,
}

/// Regenerates. Nothing is written until all has been read and generated.
pub fn run(workspace: &Workspace, options: &Options) -> Result<Outcome> {
    let mut plan = Plan::in_turn(&workspace.root)?;
    let pins = workspace.pins()?;
    let mut updates = match &options.update {
        Some(api) => update::download(workspace, &pins, api.as_deref())?,
        None => update::read(&pins, &options.spec)?,
    };
    let is_update = !updates.is_empty();

    let kept = pins.iter().filter(|pin| !updates.contains_key(&pin.api));
    let mut snapshots = workspace.read_snapshots(kept)?.into_iter();
    let mut units = ManuallyDrop::new(Vec::new());
    for pin in &pins {
        let spec = match updates.remove(&pin.api) {
            Some(update) => {
                update.spec.warnings.iter().for_each(terminal::report);
                plan.data_file(workspace.api_folder(&pin.api).join(Pin::FILE), update.pin)?;
                plan.data_file(
                    workspace.snapshot(&pin.api),
                    snapshot::write(&update.spec.registry),
                )?;
                update.spec
            }
            None => snapshots.next().expect("each other pin has one"),
        };
        units.extend(workspace.units_of(pin, spec)?);
    }
    let bindings = ManuallyDrop::new(khronogen::generate(&units, Layers::Typed)?);
    bindings.warnings.iter().for_each(terminal::report);
    let (files, todo) = (bindings.source_files(), todo::by_registry(&bindings.todo, &units));

    let before = if is_update { Before::read(workspace, &pins) } else { None };
    let changes = before.as_ref().map(|before| {
        let old = Side { units: &before.units, files: &before.files };
        diff::between(old, Side { units: &units, files: &files })
    });
    let changes = changes.transpose()?;

    plan.generated_tree(&workspace.generated(), files)?;
    let outcome = if options.check {
        check(workspace, &plan, &todo)
    } else {
        terminal::status(format_args!("Regenerated: {}", plan.apply()?));
        Outcome::Done
    };

    if let Some(changes) = &changes {
        ReportOptions::default().print(changes)?;
    }
    let is_new = |todo: &Todo| before.as_ref().is_some_and(|before| before.lacks(todo));
    let list = todo.iter().filter(|todo| todo::is_stale(todo) || is_new(todo));
    terminal::print(&todo::render(workspace, list))?;
    Ok(outcome)
}

/// What the old snapshots generate. generated/src is no witness: it may be stale or missing.
struct Before {
    units: Vec<Unit>,
    files: Files,
    todo: Vec<Todo>,
}

impl Before {
    /// A snapshot that can't be read, as after a merge conflict, must not stop its own mending.
    fn read(workspace: &Workspace, pins: &[Pin]) -> Option<Self> {
        let read = || {
            let units = workspace.units(pins)?;
            let bindings = khronogen::generate(&units, Layers::Typed)?;
            let todo = todo::by_registry(&bindings.todo, &units);
            anyhow::Ok(Self { units, files: bindings.source_files(), todo })
        };
        let warning = "there is no diff, since the old snapshots can't be used";
        read().inspect_err(|_| terminal::report(&Diagnostic::warning(warning))).ok()
    }

    /// Whether the update brought `todo` about.
    fn lacks(&self, todo: &Todo) -> bool {
        !self
            .todo
            .iter()
            .any(|old| (&old.api, old.kind, &old.name) == (&todo.api, todo.kind, &todo.name))
    }
}

fn check(workspace: &Workspace, plan: &Plan, todo: &[Todo]) -> Outcome {
    let files = plan.stale();
    for file in &files {
        terminal::status(format_args!("stale: {}", workspace.relative(file).display()));
    }
    let facts = todo.iter().filter(|todo| todo::is_stale(todo)).count();
    if !files.is_empty() {
        terminal::report(
            &Diagnostic::error("the checked-in files are stale").help("run `cargo xtask regen`"),
        );
    }
    if facts > 0 {
        terminal::report(&Diagnostic::error("some overrides no longer fit the spec"));
    }
    if files.is_empty() && facts == 0 {
        terminal::status("generated/src is up to date");
        return Outcome::Done;
    }
    Outcome::Differences
}
