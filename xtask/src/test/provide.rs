//! Installing and downloading what the tests need.

use crate::{process, workspace::Workspace};
use anyhow::{Context, Result, ensure};
use khronogen::terminal;
use khronogen_registry::Diagnostic;
use khronogen_tests::{Need, Origin};
use std::{path::Path, process::Command};

/// Gets all that is missing and can be got, and names the rest.
pub fn all(workspace: &Workspace) -> Result<()> {
    needs(Need::ALL);
    for pin in workspace.pins()? {
        for revision in pin.releases.keys() {
            warn_on_error(pin.fetch(workspace, revision).map(drop));
        }
    }
    let missing: Vec<_> = Need::ALL.iter().filter(|n| !n.is_met()).map(|n| n.name()).collect();
    if !missing.is_empty() {
        terminal::status(format_args!("Tests can't run that need: {}", missing.join(", ")));
    }
    Ok(())
}

/// Installs those of `needs` that are missing and come in packages. A failure is a warning.
pub fn needs(needs: &[Need]) {
    let mut system_packages = Vec::new();
    for need in needs.iter().filter(|need| !need.is_met()) {
        match need.origin() {
            Origin::System(packages) => system_packages.extend(packages),
            Origin::Conda(packages) => warn_on_error(from_conda_forge(packages, &need.prefix())),
            Origin::Download | Origin::Provided => {}
        }
    }
    system_packages.sort_unstable();
    system_packages.dedup();
    if !system_packages.is_empty() {
        warn_on_error(from_system(&system_packages));
    }
}

/// Installs Debian packages, if that takes no password.
pub fn from_system(packages: &[&str]) -> Result<()> {
    let list = packages.join(" ");
    let install = || {
        ensure!(is_installed("apt-get"), "this system has no apt-get");
        let is_root = process::output(Command::new("id").arg("-u"))?.trim() == "0";
        let apt_get = |arguments: &[&str]| {
            let sudo: &[&str] = if is_root { &[] } else { &["sudo", "--non-interactive"] };
            let apt = ["env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-q", "-y"];
            let words = [sudo, &apt, arguments].concat();
            process::output(Command::new(words[0]).args(&words[1..])).map(drop)
        };
        terminal::status(format_args!("Installing with apt-get: {list}"));
        apt_get(&["update"])?;
        apt_get(&[&["install", "--no-install-recommends", "--no-remove"], packages].concat())
    };
    install().with_context(|| format!("can't install the Debian packages {list}"))
}

fn from_conda_forge(packages: &[&str], prefix: &Path) -> Result<()> {
    let list = packages.join(" ");
    let install = || {
        ensure!(is_installed("micromamba"), "that takes micromamba");
        terminal::status(format_args!("Installing in {}: {list}", prefix.display()));
        let mut micromamba = Command::new("micromamba");
        micromamba.args(["create", "--yes", "--override-channels", "--channel=conda-forge"]);
        process::output(micromamba.arg("--prefix").arg(prefix).args(packages)).map(drop)
    };
    install().with_context(|| format!("can't install {list} from conda-forge"))
}

fn is_installed(program: &str) -> bool {
    process::output(Command::new(program).arg("--version")).is_ok()
}

fn warn_on_error(result: Result<()>) {
    if let Err(error) = result {
        terminal::report(&Diagnostic::warning(format!("{error:#}")));
    }
}
