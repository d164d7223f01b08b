//! Turns SPEC arguments into specs.

use khronogen_registry::{BUILT_IN, Diagnostic, Overrides, Result, Source, Spec, Unmatched};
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

/// Sorted by API, without the specs that are a part of another, as cuda.h is of cudaGL.h.
pub(crate) fn one_per_api(names: &[PathBuf], specs: Vec<Spec>) -> Result<Vec<Spec>> {
    let mut specs: Vec<_> = names.iter().zip(specs).collect();
    specs.sort_by_cached_key(|(name, spec)| {
        (spec.registry.api.clone(), std::cmp::Reverse(spec.files.len()), *name)
    });
    let mut kept: Vec<(&PathBuf, Spec)> = Vec::new();
    for (name, spec) in specs {
        match kept.last().filter(|(_, whole)| whole.registry.api == spec.registry.api) {
            None => kept.push((name, spec)),
            Some((_, whole)) if includes(whole, &spec) => {}
            Some((other, _)) => {
                let (other, name, api) = (other.display(), name.display(), &spec.registry.api);
                let message = format!("{other} and {name} are two different specs of {api}");
                return Err(Diagnostic::error(message).help("give one spec for each API"));
            }
        }
    }
    Ok(kept.into_iter().map(|(_, spec)| spec).collect())
}

fn includes(whole: &Spec, part: &Spec) -> bool {
    let real = |spec: &Spec| Vec::from_iter(spec.files.iter().flat_map(|file| file.canonicalize()));
    let (all, some) = (real(whole), real(part));
    !some.is_empty() && some.iter().all(|file| all.contains(file))
        || whole.registry == part.registry
}

/// They were written for the built-in snapshot, so those that match nothing in another spec of the
/// API are no fault of the user's.
pub(crate) fn built_in_overrides(api: &str) -> Result<Overrides> {
    let Some(built_in) = BUILT_IN.iter().find(|built_in| built_in.name == api) else {
        return Ok(Overrides::default());
    };
    let source = Source::new(format!("<built-in {api} overrides>"), built_in.overrides);
    Overrides::parse(&source, Unmatched::Ignore)
}
