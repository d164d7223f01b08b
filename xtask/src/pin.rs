//! registry/\<api>/pin.toml: which release of a spec the snapshot was read from.

use crate::{
    origin::{Download, Origin},
    workspace::Workspace,
};
use anyhow::{Context, Result, bail, ensure};
use khronogen::Selection;
use khronogen_registry::{Diagnostic, Source, Spec, Supplement};
use serde::Deserialize;
use sha2::{Digest, Sha256};
use std::{
    collections::BTreeMap,
    env, fs,
    path::{Path, PathBuf},
};
use toml_edit::DocumentMut;

/// The revision of a spec that came from a file, and is no release that the pin knows.
const LOCAL: &str = "local";

/// The sha256 of each file of a release, by file name.
pub type Checksums = BTreeMap<String, String>;

/// One API's pin.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pin {
    /// The name of the API, and of the folder that the pin is in.
    #[serde(skip)]
    pub api: String,
    #[serde(skip)]
    text: String,
    /// The file to read. A release's other files lie beside it.
    pub spec: String,
    /// The revision that the snapshot was read from.
    pub pinned: String,
    #[serde(default)]
    selection: PinnedSelection,
    /// The selection of each further unit of this registry. Its overrides are `<name>.toml`.
    #[serde(default)]
    units: BTreeMap<String, PinnedSelection>,
    /// Where releases are downloaded from.
    pub origin: Origin,
    /// The pinned release and the older ones that tests read, by revision.
    pub releases: BTreeMap<String, Checksums>,
}

/// The selection options of `khronogen generate`.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct PinnedSelection {
    api: Option<String>,
    version: Option<String>,
    profile: Option<String>,
    extensions: Option<Vec<String>>,
}

impl Pin {
    /// The name of a pin's file.
    pub const FILE: &str = "pin.toml";

    /// The pin of `api`.
    pub fn read(workspace: &Workspace, api: &str) -> Result<Self> {
        Self::read_in(&workspace.api_folder(api), api)
    }

    /// The same, from `folder`.
    pub fn read_in(folder: &Path, api: &str) -> Result<Self> {
        let path = folder.join(Self::FILE);
        let name = path.display().to_string();
        let text = fs::read_to_string(&path).with_context(|| format!("can't read {name}"))?;
        let source = Source::new(name, text);
        let pin: Self = toml_edit::de::from_str(&source.text).map_err(|error| {
            Diagnostic::error(error.message()).at(error.span().map(|span| source.place(span)))
        })?;
        Ok(Self { api: api.to_owned(), text: source.text.clone(), ..pin })
    }

    /// The path of the spec of `revision`, with the release's other files beside it.
    ///
    /// It is taken from `KHRONOGEN_SPECS` (`<api>/<revision>/` or `<api>/`) where the checksums
    /// match, and otherwise downloaded, once, into `target/specs/<api>/<revision>/`.
    pub fn fetch(&self, workspace: &Workspace, revision: &str) -> Result<PathBuf> {
        let api = &self.api;
        let checksums = self.checksums(revision)?;
        let given =
            env::var_os("KHRONOGEN_SPECS").map(|specs| workspace.root.join(specs).join(api));
        let given = given.into_iter().flat_map(|given| [given.join(revision), given]);
        let mut folders = given.chain([self.cache(workspace, revision)]);
        if let Some(folder) = folders.find(|folder| verify(folder, checksums).is_ok()) {
            return Ok(folder.join(&self.spec));
        }
        ensure!(
            revision != LOCAL,
            "{api} is pinned to a file that was given with --spec; put it in KHRONOGEN_SPECS/{api}/"
        );
        Ok(self.download(workspace, Some(revision))?.1)
    }

    /// Downloads `revision`, or the newest release, and gives its revision and its spec's path.
    /// A release that the pin lists must have the checksums listed.
    pub fn download(
        &self,
        workspace: &Workspace,
        revision: Option<&str>,
    ) -> Result<(String, PathBuf)> {
        let checksums = self.checksums(revision.unwrap_or(&self.pinned))?;
        let files: Vec<_> = checksums.keys().map(String::as_str).collect();
        let Download { revision, folder } = self.origin.download(revision, &files)?;
        if let Some(checksums) = self.releases.get(&revision) {
            verify(folder.path(), checksums)
                .with_context(|| format!("the download is not {} {revision}", self.api))?;
        }
        let cache = self.cache(workspace, &revision);
        fs::create_dir_all(&cache).with_context(|| format!("can't make {}", cache.display()))?;
        for file in files {
            fs::copy(folder.path().join(file), cache.join(file))?;
        }
        Ok((revision, cache.join(&self.spec)))
    }

    /// The text of this pin once it is moved to the spec at `path`, which is of `revision` if that
    /// is known. Files that the pin lists already keep the revision that it has for them.
    pub fn moved(&self, path: &Path, revision: Option<&str>) -> Result<String> {
        let mut checksums = Checksums::new();
        for file in self.checksums(&self.pinned)?.keys() {
            let path = if *file == self.spec { path.to_owned() } else { path.with_file_name(file) };
            checksums.insert(file.clone(), sha256(&path)?);
        }
        let is_listed = |revision: &&str| self.releases.get(*revision) == Some(&checksums);
        let listed = self.releases.keys().map(String::as_str);
        let listed = [self.pinned.as_str()].into_iter().chain(listed).find(is_listed);
        // A file that someone tries must not cost the pin a release.
        let is_outdated = self.pinned == LOCAL || revision.is_some() && self.origin.follows_head();
        let revision = listed.filter(|&listed| listed != LOCAL).or(revision).unwrap_or(LOCAL);

        let mut document: DocumentMut = self.text.parse()?;
        document["pinned"] = toml_edit::value(revision);
        let releases = document["releases"].as_table_mut().context("`releases` is no table")?;
        if revision != self.pinned && is_outdated {
            releases.remove(&self.pinned);
        }
        let release = releases.entry(revision).or_insert_with(toml_edit::table);
        for (file, checksum) in checksums {
            release[file] = toml_edit::value(checksum);
        }
        Ok(document.to_string())
    }

    /// Reads the spec at `path`, with the XML files of its release that lie beside it.
    pub fn read_spec(&self, path: &Path) -> Result<Spec> {
        let mut spec = Spec::read(path, &[])?;
        let files = self.checksums(&self.pinned)?.keys();
        for file in files.filter(|it| **it != self.spec && it.ends_with(".xml")) {
            let path = path.with_file_name(file);
            let more = Supplement::of(&path, Some(&Spec::read(&path, &[])?));
            spec.absorb(
                &more.with_context(|| format!("{file} adds nothing to {}", self.spec))?,
                &path,
            )?;
        }
        spec.read_variants()?;
        Ok(spec)
    }

    /// Whether `path` is named like one of the files that lie beside the spec.
    pub fn is_companion(&self, path: &Path) -> bool {
        let mut files = self.releases.values().flat_map(Checksums::keys);
        files.any(|file| *file != self.spec && path.ends_with(file))
    }

    /// The name of each unit, with the part of the spec that it has in generated/.
    pub fn selections(&self) -> impl Iterator<Item = Result<(&str, Selection)>> {
        [(&self.api, &self.selection)].into_iter().chain(&self.units).map(|(name, selection)| {
            let PinnedSelection { api, version, profile, extensions } = selection.clone();
            let version = version.map(|version| version.parse()).transpose();
            let version = version.with_context(|| format!("in the pin of {}", self.api))?;
            Ok((name.as_str(), Selection { api, version, profile, extensions }))
        })
    }

    fn checksums(&self, revision: &str) -> Result<&Checksums> {
        let checksums = self.releases.get(revision);
        checksums.with_context(|| format!("the pin of {} has no release `{revision}`", self.api))
    }

    fn cache(&self, workspace: &Workspace, revision: &str) -> PathBuf {
        workspace.target().join("specs").join(&self.api).join(revision)
    }
}

/// The sha256 of the file at `path`, in hexadecimal.
fn sha256(path: &Path) -> Result<String> {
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
