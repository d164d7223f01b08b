//! Where things are in a checkout.

use crate::pin::Pin;
use anyhow::{Context, Result};
use std::{env, fs, path::PathBuf};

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
