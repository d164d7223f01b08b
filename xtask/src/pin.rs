//! registry/\<api>/pin.toml: which release of a spec the snapshot was read from.

use crate::{origin::Origin, workspace::Workspace};
use anyhow::{Context, Result, bail};
use khronogen_registry::{Diagnostic, Source};
use serde::Deserialize;
use sha2::{Digest, Sha256};
use std::{
    collections::BTreeMap,
    env, fs,
    path::{Path, PathBuf},
};

/// The sha256 of each file of a release, by file name.
pub type Checksums = BTreeMap<String, String>;

/// One API's pin.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pin {
    /// The name of the API, and of the folder that the pin is in.
    #[serde(skip)]
    pub api: String,
    /// The file to read. A release's other files lie beside it.
    pub spec: String,
    /// The revision that the snapshot was read from.
    pub pinned: String,
    /// The part of the spec that goes into generated/.
    #[serde(default)]
    pub selection: PinnedSelection,
    /// Where releases are downloaded from.
    pub origin: Origin,
    /// The pinned release and the older ones that tests read, by revision.
    pub releases: BTreeMap<String, Checksums>,
}

/// The selection options of `khronogen generate`.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PinnedSelection {
    /// `--api`
    pub api: Option<String>,
    /// `--api-version`
    pub version: Option<String>,
    /// `--profile`
    pub profile: Option<String>,
    /// `--extensions`
    pub extensions: Option<Vec<String>>,
}

impl Pin {
    /// The name of a pin's file.
    pub const FILE: &str = "pin.toml";

    /// The pin of `api`.
    pub fn read(workspace: &Workspace, api: &str) -> Result<Self> {
        let path = workspace.api_folder(api).join(Self::FILE);
        let name = path.display().to_string();
        let text = fs::read_to_string(&path).with_context(|| format!("can't read {name}"))?;
        let source = Source::new(name, text);
        let pin: Self = toml_edit::de::from_str(&source.text).map_err(|error| {
            Diagnostic::error(error.message()).at(error.span().map(|span| source.place(span)))
        })?;
        Ok(Self { api: api.to_owned(), ..pin })
    }

    /// The path of the spec of `revision`, with the release's other files beside it.
    ///
    /// It is taken from `KHRONOGEN_SPECS` (`<api>/<revision>/` or `<api>/`) where the checksums
    /// match, and otherwise downloaded, once, into `target/specs/<api>/<revision>/`.
    pub fn fetch(&self, workspace: &Workspace, revision: &str) -> Result<PathBuf> {
        let api = &self.api;
        let checksums = (self.releases.get(revision))
            .with_context(|| format!("the pin of {api} has no release `{revision}`"))?;
        let cache = workspace.target().join("specs").join(api).join(revision);
        let given =
            env::var_os("KHRONOGEN_SPECS").map(|specs| workspace.root.join(specs).join(api));
        let mut folders = given.into_iter().flat_map(|given| [given.join(revision), given]);
        if let Some(folder) = folders.find(|folder| verify(folder, checksums).is_ok()) {
            return Ok(folder.join(&self.spec));
        }

        if verify(&cache, checksums).is_err() {
            let files: Vec<_> = checksums.keys().map(String::as_str).collect();
            let download = self.origin.download(revision, &files)?;
            verify(download.path(), checksums)
                .with_context(|| format!("the download is not {api} {revision}"))?;
            fs::create_dir_all(&cache)?;
            for file in files {
                fs::copy(download.path().join(file), cache.join(file))?;
            }
        }
        Ok(cache.join(&self.spec))
    }
}

/// The sha256 of the file at `path`, in hexadecimal.
pub fn sha256(path: &Path) -> Result<String> {
    let bytes = fs::read(path).with_context(|| format!("can't read {}", path.display()))?;
    Ok(base16ct::lower::encode_string(&Sha256::digest(bytes)))
}

fn verify(folder: &Path, checksums: &Checksums) -> Result<()> {
    for (file, expected) in checksums {
        let found = sha256(&folder.join(file))?;
        if found != *expected {
            bail!("the sha256 of {file} is {found}, and the pin has {expected}");
        }
    }
    Ok(())
}
