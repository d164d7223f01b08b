//! `cargo xtask groups`: the lines for the constants that OpenGL's drivers accept and types lack.

use crate::workspace::Workspace;
use anyhow::{Context, Result, ensure};
use khronogen::terminal::{self, Outcome};
use khronogen_tests::Need;
use std::collections::{BTreeMap, BTreeSet};
use std::{fs, path::PathBuf, process::Command};

/// The arguments of `cargo xtask groups`.
#[derive(Debug, clap::Args)]
pub struct Options {
    /// What the test wrote to KHRONOGEN_MISSING on another machine, in place of running it here
    #[arg(value_name = "FILE")]
    findings: Option<PathBuf>,
}

/// Runs the test `groups` on this machine's drivers, and prints its findings as TOML.
pub fn run(workspace: &Workspace, options: &Options) -> Result<Outcome> {
    let findings = match &options.findings {
        Some(path) => {
            fs::read_to_string(path).with_context(|| format!("can't read {}", path.display()))?
        }
        None => ask_drivers(workspace)?,
    };
    let units = workspace.units(&workspace.pins()?)?;
    let unit = units.iter().find(|unit| unit.name == "gl").context("there is no unit `gl`")?;
    let (mut lines, mut notes) = (BTreeMap::<_, BTreeSet<_>>::new(), BTreeSet::new());
    for finding in findings.lines() {
        let [name, group, place] = Vec::from_iter(finding.split(' '))[..] else { continue };
        let Some(constant) = unit.spec.registry.constant(name).filter(|_| group != "?") else {
            notes.insert(match group {
                "?" => format!("# {place} needs a `type` in [params]\n"),
                _ => format!("# {group} needs one of {name}, for {place}\n"),
            });
            continue;
        };
        // `X_EXT` is in the groups of `X`.
        let twin = name.rsplit_once('_').filter(|it| ["ARB", "EXT", "KHR", "OES"].contains(&it.1));
        let twin = twin.and_then(|it| unit.spec.registry.constant(it.0));
        let name = &twin.filter(|twin| twin.value == constant.value).unwrap_or(constant).name;
        let known = unit.overrides.members.matching(name).filter(|it| it.key == *name);
        let known = known.flat_map(|it| it.facts.iter().map(|group| &**group));
        lines.entry(name).or_default().extend(known.chain([group]));
    }
    if lines.is_empty() && notes.is_empty() {
        terminal::status("Each type has all that the drivers accept");
        return Ok(Outcome::Done);
    }
    let lines = lines.into_iter().map(|(name, groups)| match Vec::from_iter(groups).as_slice() {
        [group] => format!("{name} = {group:?}\n"),
        groups => format!("{name} = {groups:?}\n"),
    });
    let head = "# For registry/gl/overrides.toml. Each line replaces any of its name.\n[members]\n";
    terminal::print(&String::from_iter([head.to_owned()].into_iter().chain(lines).chain(notes)))?;
    Ok(Outcome::Differences)
}

fn ask_drivers(workspace: &Workspace) -> Result<String> {
    let drivers = [Need::Mesa, Need::Mesa26, Need::GpuGl];
    ensure!(drivers.iter().any(|it| it.is_met()), "this takes Mesa or NVIDIA's driver, with EGL");
    let file = tempfile::NamedTempFile::new()?;
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(&workspace.root).env("KHRONOGEN_MISSING", file.path());
    cargo.args(["test", "--workspace", "--all-features", "--test", "groups", "the_types_of"]);
    terminal::status("Offering each constant to each parameter");
    let (output, findings) = (cargo.output()?, fs::read_to_string(&file)?);
    let printed = khronogen_tests::process::describe(&output);
    ensure!(output.status.success() || !findings.is_empty(), "the test failed: {printed}");
    Ok(findings)
}
