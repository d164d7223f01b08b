//! Installing and downloading what the tests need.

use crate::{pin::Pin, process, workspace::Workspace};
use anyhow::{Context, Result, ensure};
use khronogen::terminal;
use khronogen_registry::Diagnostic;
use khronogen_tests::{Need, Origin, paths};
use std::path::{Path, PathBuf};
use std::{collections::BTreeSet, fmt, fs, process::Command};

/// The needs that are unmet, and can be got. It prints as what that takes.
pub struct Plan(Vec<Need>);

impl Plan {
    /// The plan for `needs`.
    pub fn of(needs: &[Need]) -> Self {
        let wants_pip = needs.contains(&Need::CudaHeaders) && !Need::CudaHeaders.is_met();
        let wanted = Need::ALL.iter().filter(|it| {
            (needs.contains(it) || **it == Need::Pip && wants_pip)
                && it.origin() != Origin::Provided
        });
        Self(wanted.copied().filter(|need| !need.is_met()).collect())
    }

    /// Whether there is nothing to do.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn system_packages(&self) -> Vec<&'static str> {
        let packages = self
            .0
            .iter()
            .flat_map(|need| if let Origin::System(all) = need.origin() { all } else { &[] });
        Vec::from_iter(BTreeSet::from_iter(packages.copied()))
    }

    /// A failure is a warning.
    pub fn carry_out(&self, workspace: &Workspace) {
        let packages = self.system_packages();
        if !packages.is_empty() {
            warn_on_error(from_system(&packages));
        }
        for need in &self.0 {
            if let Origin::Conda(packages) = need.origin() {
                warn_on_error(from_conda_forge(packages, &need.prefix()));
            }
            need.apis().iter().for_each(|api| warn_on_error(download(workspace, api)));
        }
        // What was installed from it is linked, and stays.
        let _ = fs::remove_dir_all(package_cache());
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "To get:")?;
        let packages = self.system_packages();
        if !packages.is_empty() {
            writeln!(f, "  with apt-get, for the whole system: {}", packages.join(" "))?;
        }
        self.0.iter().try_for_each(|need| match need.origin() {
            Origin::Conda(packages) => writeln!(
                f,
                "  from conda-forge, into {}: {}",
                need.prefix().display(),
                packages.join(" ")
            ),
            Origin::Download => {
                writeln!(f, "  into target/specs: the specs of {}", need.apis().join(", "))
            }
            Origin::System(_) | Origin::Provided => Ok(()),
        })
    }
}

/// Says what of `needs` is missing, and gets it.
pub fn needs(workspace: &Workspace, needs: &[Need]) {
    let plan = Plan::of(needs);
    if !plan.is_empty() {
        terminal::status(format_args!("{}", plan.to_string().trim_end()));
        plan.carry_out(workspace);
    }
    // Specs that were there already are checked, and fetched anew if they have changed.
    let apis = needs.iter().filter(|need| !plan.0.contains(need)).flat_map(|need| need.apis());
    apis.for_each(|api| warn_on_error(download(workspace, api)));
}

fn download(workspace: &Workspace, api: &str) -> Result<()> {
    let pin = Pin::read_in(&workspace.root.join(paths::pin_folder(api)), api)?;
    pin.releases.keys().try_for_each(|revision| pin.fetch(workspace, revision).map(drop))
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
        micromamba.env("CONDA_PKGS_DIRS", package_cache());
        process::output(micromamba.arg("--prefix").arg(prefix).args(packages))?;
        // Rust's is half of its size.
        let _ = fs::remove_dir_all(prefix.join("share/doc"));
        Ok(())
    };
    install().with_context(|| format!("can't install {list} from conda-forge"))
}

fn package_cache() -> PathBuf {
    paths::target().join("tools/packages")
}

fn is_installed(program: &str) -> bool {
    process::output(Command::new(program).arg("--version")).is_ok()
}

fn warn_on_error(result: Result<()>) {
    if let Err(error) = result {
        terminal::report(&Diagnostic::warning(format!("{error:#}")));
    }
}
