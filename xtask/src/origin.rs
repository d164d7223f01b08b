//! Where specs are downloaded from.

use crate::process;
use anyhow::{Context, Result};
use khronogen::terminal;
use khronogen_registry::ir::Version;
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
    repository: String,
    /// What counts as a release.
    follow: Follow,
    /// A file's address, with `{revision}` and `{file}` to fill in.
    download: String,
}

/// What counts as a release of a repository.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Follow {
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

/// The files of one release, in a temporary folder.
pub struct Download {
    /// Which release it is.
    pub revision: String,
    /// Where the files are.
    pub folder: TempDir,
}

impl Origin {
    /// Downloads `files` of `revision`, or of the newest release.
    pub fn download(&self, revision: Option<&str>, files: &[&str]) -> Result<Download> {
        let folder = tempfile::tempdir()?;
        let revision = match self {
            Self::Git(git) => git.download(revision, files, folder.path())?,
            Self::Wheel(wheel) => wheel.download(revision, files, folder.path())?,
        };
        Ok(Download { revision, folder })
    }

    /// Whether every commit counts as a release, so that none is worth remembering.
    pub fn follows_head(&self) -> bool {
        matches!(self, Self::Git(Git { follow: Follow::Head, .. }))
    }
}

impl Git {
    fn download(&self, revision: Option<&str>, files: &[&str], folder: &Path) -> Result<String> {
        let revision =
            revision.map_or_else(|| self.newest(), |revision| Ok(revision.to_owned()))?;
        for file in files {
            let url = self.download.replace("{revision}", &revision).replace("{file}", file);
            terminal::status(format_args!("Downloading {url}"));
            let bytes = get(&url).with_context(|| format!("can't download {url}"))?;
            fs::write(folder.join(file), bytes)?;
        }
        Ok(revision)
    }

    fn newest(&self) -> Result<String> {
        let repository = &self.repository;
        terminal::status(format_args!("Asking {repository} for its newest release"));
        let mut git = Command::new("git");
        git.env("GIT_TERMINAL_PROMPT", "0").args(["ls-remote", "--", repository]);
        let listing = process::output(git.args(["HEAD", "refs/tags/v*"]))?;
        let mut refs = listing.lines().filter_map(|line| line.split_once('\t'));
        let newest = match self.follow {
            Follow::Head => refs.find(|&(_, name)| name == "HEAD").map(|(commit, _)| commit),
            Follow::Tags => refs
                .filter_map(|(_, name)| name.strip_prefix("refs/tags/"))
                .filter_map(|tag| Some((tag.strip_prefix('v')?.parse::<Version>().ok()?, tag)))
                .max()
                .map(|(_, tag)| tag),
        };
        newest.map(str::to_owned).with_context(|| format!("{repository} has no release"))
    }
}

fn get(url: &str) -> Result<Vec<u8>, ureq::Error> {
    let config = ureq::get(url).config();
    let config = config.timeout_connect(Some(CONNECT_TIMEOUT));
    let mut response = config.timeout_global(Some(DOWNLOAD_TIMEOUT)).build().call()?;
    response.body_mut().with_config().limit(MAX_DOWNLOAD_BYTES).read_to_vec()
}

impl Wheel {
    fn requirement(&self, version: &str) -> String {
        let major = version.split('.').next().unwrap_or(version);
        format!("{}=={version}", self.package_by_major.get(major).unwrap_or(&self.package))
    }

    fn download(&self, version: Option<&str>, files: &[&str], folder: &Path) -> Result<String> {
        let requirement = version.map_or(self.package.clone(), |version| self.requirement(version));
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
        // A wheel's name is `package-version-tags.whl`.
        let version = wheel.file_name().and_then(|name| name.to_str()?.split('-').nth(1));
        Ok(version.context("the wheel's name has no version")?.to_owned())
    }
}
