//! Turns SPEC arguments into specs, and into units.

use crate::{Unit, unit::snapshot};
use khronogen_registry::{BUILT_IN, BuiltIn, Diagnostic, HeaderOptions, Result, Spec};
use std::path::{Path, PathBuf};
use std::{cmp::Reverse, panic, thread};

/// Reads specs side by side. Each is a file, or the name of a built-in snapshot.
pub fn read_specs(specs: &[PathBuf], defines: &[String]) -> Result<Vec<Spec>> {
    read_specs_with(specs, &HeaderOptions { defines: defines.into(), folders: Vec::new() })
}

/// The same, with all that a C compiler would be told.
pub fn read_specs_with(specs: &[PathBuf], options: &HeaderOptions) -> Result<Vec<Spec>> {
    side_by_side(specs, |spec| built_in(spec).map_or_else(|| read_file(spec, options), snapshot))
}

/// A unit for each API, in the order of their precedence. Files that add to another, or are a part
/// of one as cuda.h is of cudaGL.h, go into its unit.
pub(crate) fn read_units(specs: &[PathBuf], options: &HeaderOptions) -> Result<Vec<Unit>> {
    let units = side_by_side(specs, |spec| match built_in(spec) {
        Some(built_in) => Unit::built_in(built_in.name),
        None => Unit::of_spec(read_file(spec, options)?),
    })?;
    let mut units = Vec::from_iter(specs.iter().zip(units));
    units.sort_by_cached_key(|(path, it)| {
        (it.spec.is_supplement(), it.name.clone(), Reverse(it.spec.files.len()), *path)
    });
    let mut kept: Vec<(&PathBuf, Unit)> = Vec::new();
    for (path, unit) in units {
        let mut added_to =
            kept.iter_mut().filter(|it| it.1.spec.registry.api == unit.name).peekable();
        if unit.spec.is_supplement() && added_to.peek().is_some() {
            added_to.try_for_each(|(_, whole)| whole.spec.absorb(&unit.spec))?;
            continue;
        }
        match kept.last().filter(|(_, whole)| whole.name == unit.name) {
            None => kept.push((path, unit)),
            Some((_, whole)) if includes(&whole.spec, &unit.spec) => {}
            Some((other, _)) => {
                let (other, path, api) = (other.display(), path.display(), &unit.name);
                let message = format!("{other} and {path} are two different specs of {api}");
                return Err(Diagnostic::error(message).help("give one spec for each API"));
            }
        }
    }
    let mut units = Vec::from_iter(kept.into_iter().map(|(_, unit)| unit));
    units.sort_by(|a, b| a.precedence().cmp(&b.precedence()));
    for index in 0..units.len() {
        let (before, rest) = units.split_at_mut(index);
        before.iter().for_each(|other| rest[0].import_from(other));
    }
    Ok(units)
}

fn side_by_side<T: Send>(
    specs: &[PathBuf],
    read: impl Fn(&Path) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    thread::scope(|scope| {
        let Some((first, rest)) = specs.split_first() else { return Ok(Vec::new()) };
        let rest: Vec<_> = rest.iter().map(|spec| scope.spawn(|| read(spec))).collect();
        let first = read(first);
        let rest =
            rest.into_iter().map(|job| job.join().unwrap_or_else(|p| panic::resume_unwind(p)));
        [first].into_iter().chain(rest).collect()
    })
}

/// A built-in name wins over a file, so that `--out opencl` doesn't change what `opencl` means.
fn built_in(spec: &Path) -> Option<&'static BuiltIn> {
    BUILT_IN.iter().find(|built_in| spec.as_os_str() == built_in.name)
}

fn read_file(spec: &Path, options: &HeaderOptions) -> Result<Spec> {
    let is_bare_name = spec.extension().is_none() && spec.file_name() == Some(spec.as_os_str());
    Spec::read_with(spec, options).map_err(|error| {
        if !is_bare_name || spec.exists() {
            return error;
        }
        let names: Vec<_> = BUILT_IN.iter().map(|built_in| built_in.name).collect();
        error.help(format!("the built-in specs are {}", names.join(", ")))
    })
}

pub(crate) fn includes(whole: &Spec, part: &Spec) -> bool {
    let real = |spec: &Spec| Vec::from_iter(spec.files.iter().flat_map(|file| file.canonicalize()));
    let (all, some) = (real(whole), real(part));
    !some.is_empty() && some.iter().all(|file| all.contains(file))
        || whole.registry == part.registry
}
