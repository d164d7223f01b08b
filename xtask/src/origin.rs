//! Where specs are downloaded from.

use crate::process;
use anyhow::{Context, Result};
use khronogen::terminal;
use serde::Deserialize;
use std::{
    collections::BTreeMap,
    fs::{self, File},
    path::Path,
    process::Command,
    time::Duration,
};
use tempfile::TempDir;

/// Far above any real spec.
const MAX_DOWNLOAD_BYTES: u64 = 64 << 20;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);
const DOWNLOAD_TIMEOUT: Duration = Duration::from_secs(300);

/// Who publishes a spec, and how.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    /// Files in a git repository.
    Git(Git),
    /// Headers in a Python wheel.
    Wheel(Wheel),
}

/// A git repository whose files are also served one by one.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Git {
    /// What git is asked for the newest revision.
    pub repository: String,
    /// What counts as a release.
    pub follow: Follow,
    /// A file's address, with `{revision}` and `{file}` to fill in.
    pub download: String,
}

/// What counts as a release of a repository.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Follow {
    /// Tags such as `v3.1.1`.
    Tags,
    /// Every commit of the default branch.
    Head,
}

/// A package that pip downloads from whichever index it is set up for.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Wheel {
    package: String,
    /// Fixed, so that every machine gets the same bytes.
    platform: String,
    /// The package's name for the major versions that had another.
    #[serde(default)]
    package_by_major: BTreeMap<String, String>,
}

impl Origin {
    /// Downloads `files` of `revision` into a new temporary folder.
    pub fn download(&self, revision: &str, files: &[&str]) -> Result<TempDir> {
        let folder = tempfile::tempdir()?;
        match self {
            Self::Git(git) => git.download(revision, files, folder.path())?,
            Self::Wheel(wheel) => wheel.download(revision, files, folder.path())?,
        }
        Ok(folder)
    }
}

impl Git {
    fn download(&self, revision: &str, files: &[&str], folder: &Path) -> Result<()> {
        for file in files {
            let url = self.download.replace("{revision}", revision).replace("{file}", file);
            terminal::status(format_args!("Downloading {url}"));
            let bytes = get(&url).with_context(|| format!("can't download {url}"))?;
            fs::write(folder.join(file), bytes)?;
        }
        Ok(())
    }
}

fn get(url: &str) -> Result<Vec<u8>, ureq::Error> {
    let config = ureq::get(url).config();
    let config = config.timeout_connect(Some(CONNECT_TIMEOUT));
    let mut response = config.timeout_global(Some(DOWNLOAD_TIMEOUT)).build().call()?;
    response.body_mut().with_config().limit(MAX_DOWNLOAD_BYTES).read_to_vec()
}

impl Wheel {
    fn download(&self, version: &str, files: &[&str], folder: &Path) -> Result<()> {
        let major = version.split('.').next().unwrap_or(version);
        let package = self.package_by_major.get(major).unwrap_or(&self.package);
        let requirement = format!("{package}=={version}");
        terminal::status(format_args!("Downloading {requirement} with pip"));
        let python = if cfg!(windows) { "python" } else { "python3" };
        process::output(
            Command::new(python)
                .args(["-m", "pip", "download", "--quiet", "--no-deps", "--only-binary=:all:"])
                .args(["--platform", &self.platform, &requirement, "--dest"])
                .arg(folder),
        )
        .with_context(|| format!("can't download {requirement}"))?;

        let wheel = fs::read_dir(folder)?.next().context("pip downloaded nothing")??.path();
        let mut archive = zip::ZipArchive::new(File::open(&wheel)?)?;
        for file in files {
            let suffix = format!("/include/{file}");
            let index = (0..archive.len())
                .find(|&index| {
                    matches!(archive.name_for_index(index), Some(Ok(name)) if name.ends_with(&suffix))
                })
                .with_context(|| format!("{requirement} has no {file}"))?;
            std::io::copy(&mut archive.by_index(index)?, &mut File::create(folder.join(file))?)?;
        }
        Ok(())
    }
}
