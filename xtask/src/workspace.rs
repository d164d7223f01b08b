//! Where things are in a checkout.

use crate::pin::Pin;
use anyhow::{Context, Result};
use khronogen::Unit;
use khronogen_registry::{Overrides, Source, Spec, Unmatched};
use std::{
    env, fs,
    path::{Path, PathBuf},
};

/// A checkout of this project.
#[derive(Debug, Clone)]
pub struct Workspace {
    /// The folder of the top Cargo.toml.
    pub root: PathBuf,
}

impl Workspace {
    /// The checkout that the current folder is in.
    pub fn find() -> Result<Self> {
        let current = env::current_dir().context("can't read the current folder")?;
        let root = current.ancestors().find(|folder| folder.join("xtask/Cargo.toml").is_file());
        Ok(Self { root: root.context("run this in a checkout of khronogen")?.to_owned() })
    }

    /// Cargo's target folder.
    pub fn target(&self) -> PathBuf {
        self.root.join(env::var_os("CARGO_TARGET_DIR").unwrap_or_else(|| "target".into()))
    }

    /// The folder of one API's pin, snapshot and overrides.
    pub fn api_folder(&self, api: &str) -> PathBuf {
        self.root.join("registry").join(api)
    }

    /// The folder that `regen` writes.
    pub fn generated(&self) -> PathBuf {
        self.root.join("generated").join("src")
    }

    /// The path of an API's snapshot.
    pub fn snapshot(&self, api: &str) -> PathBuf {
        self.api_folder(api).join("snapshot.jsonl")
    }

    /// The snapshot of each of `pins`, from disk: the copies built into this program may be older.
    pub fn read_snapshots<'p>(&self, pins: impl Iterator<Item = &'p Pin>) -> Result<Vec<Spec>> {
        Ok(khronogen::read_specs(&Vec::from_iter(pins.map(|pin| self.snapshot(&pin.api))), &[])?)
    }

    /// The units that `pin` makes of `spec`, with their overrides.
    pub fn units_of(&self, pin: &Pin, spec: Spec) -> Result<Vec<Unit>> {
        let read = |name: &str| {
            let source = Source::read(&self.api_folder(&pin.api).join(format!("{name}.toml")))?;
            Overrides::parse(&source, Unmatched::Report)
        };
        let selections = pin.selections().collect::<Result<Vec<_>>>()?;
        let specs = std::iter::repeat_n(spec, selections.len());
        let units = selections.into_iter().zip(specs).map(|((name, selection), spec)| {
            let mut overrides = read("overrides")?;
            if name != pin.api {
                overrides.extend(read(name)?);
            }
            Ok(Unit { name: name.to_owned(), selection, ..Unit::new(spec, overrides) })
        });
        units.collect()
    }

    /// The checked-in snapshot of each of `pins`, ready to generate.
    pub fn units(&self, pins: &[Pin]) -> Result<Vec<Unit>> {
        let specs = self.read_snapshots(pins.iter())?;
        let units = pins.iter().zip(specs).map(|(pin, spec)| self.units_of(pin, spec));
        Ok(units.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }

    /// `path` from the root, for messages.
    pub fn relative<'a>(&self, path: &'a Path) -> &'a Path {
        path.strip_prefix(&self.root).unwrap_or(path)
    }

    /// The pin of every API, by name.
    pub fn pins(&self) -> Result<Vec<Pin>> {
        let mut pins = Vec::new();
        for entry in fs::read_dir(self.root.join("registry")).context("can't list registry/")? {
            let entry = entry?;
            if entry.path().join(Pin::FILE).is_file() {
                pins.push(Pin::read(self, &entry.file_name().to_string_lossy())?);
            }
        }
        pins.sort_by(|a, b| a.api.cmp(&b.api));
        Ok(pins)
    }
}
