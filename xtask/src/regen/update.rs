//! The specs that `--spec` and `--update` bring in.

use crate::{pin::Pin, workspace::Workspace};
use anyhow::{Context, Result, ensure};
use khronogen_registry::{Diagnostic, Spec};
use std::{collections::BTreeMap, path::PathBuf};

/// A spec that is to replace an API's snapshot.
pub struct Update {
    pub spec: Spec,
    /// The new text of the API's pin.
    pub pin: String,
}

/// The updates that `files` make, by API.
pub fn read(pins: &[Pin], files: &[PathBuf]) -> Result<BTreeMap<String, Update>> {
    let mut updates = BTreeMap::<_, Update>::new();
    for file in files {
        let spec = Spec::read(file, &[])?;
        let pin = find(pins, &spec.registry.api)?;
        let mut file = file.clone();
        if pin.is_companion(&file) {
            // Alone, cuda.h would drop all that cudaGL.h adds to it.
            file.set_file_name(&pin.spec);
        }
        let update = Update { spec: pin.read_spec(&file)?, pin: pin.moved(&file, None)? };
        let agrees = updates.get(&pin.api).is_none_or(|other| other.pin == update.pin);
        ensure!(agrees, "--spec gives two different specs of {}", pin.api);
        updates.insert(pin.api.clone(), update);
    }
    Ok(updates)
}

/// The newest release of `api`, or of every API.
pub fn download(
    workspace: &Workspace,
    pins: &[Pin],
    api: Option<&str>,
) -> Result<BTreeMap<String, Update>> {
    let pins = api.map_or(Ok(pins), |api| find(pins, api).map(std::slice::from_ref))?;
    let update = |pin: &Pin| {
        let (revision, file) = pin.download(workspace, None)?;
        let spec = pin.read_spec(&file)?;
        let found = &spec.registry.api;
        ensure!(*found == pin.api, "the download describes {found}");
        Ok(Update { spec, pin: pin.moved(&file, Some(&revision))? })
    };
    pins.iter()
        .map(|pin| Ok((pin.api.clone(), update(pin).context(format!("can't update {}", pin.api))?)))
        .collect()
}

fn find<'a>(pins: &'a [Pin], api: &str) -> Result<&'a Pin> {
    pins.iter().find(|pin| pin.api == api).ok_or_else(|| {
        let apis: Vec<_> = pins.iter().map(|pin| pin.api.as_str()).collect();
        let error = Diagnostic::error(format!("registry/ has no API called `{api}`"));
        error.help(format!("it has {}", apis.join(", "))).into()
    })
}
