//! Turns SPEC arguments into specs.

use khronogen_registry::{BUILT_IN, Result, Source, Spec};
use std::{
    panic,
    path::{Path, PathBuf},
    thread,
};

/// Reads specs side by side. Each is a file, or the name of a built-in snapshot.
pub fn read_specs(specs: &[PathBuf], defines: &[String]) -> Result<Vec<Spec>> {
    thread::scope(|scope| {
        let Some((first, rest)) = specs.split_first() else { return Ok(Vec::new()) };
        let rest: Vec<_> = rest.iter().map(|spec| scope.spawn(|| read(spec, defines))).collect();
        let first = read(first, defines);
        let rest =
            rest.into_iter().map(|job| job.join().unwrap_or_else(|p| panic::resume_unwind(p)));
        [first].into_iter().chain(rest).collect()
    })
}

/// A built-in name wins over a file, so that `--out opencl` doesn't change what `opencl` means.
fn read(spec: &Path, defines: &[String]) -> Result<Spec> {
    if let Some(built_in) = BUILT_IN.iter().find(|built_in| spec.as_os_str() == built_in.name) {
        let name = format!("<built-in {} snapshot>", built_in.name);
        return Spec::parse(&Source::new(name, built_in.snapshot));
    }
    let is_bare_name = spec.extension().is_none() && spec.file_name() == Some(spec.as_os_str());
    Spec::read(spec, defines).map_err(|error| {
        if !is_bare_name || spec.exists() {
            return error;
        }
        let names: Vec<_> = BUILT_IN.iter().map(|built_in| built_in.name).collect();
        error.help(format!("the built-in snapshots are {}", names.join(", ")))
    })
}
