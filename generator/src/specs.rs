//! Turns SPEC arguments into specs, and into units.

use crate::{Unit, unit::snapshot};
use khronogen_registry::{BUILT_IN, BuiltIn, Diagnostic, HeaderOptions, Result, Spec, Supplement};
use std::path::{Path, PathBuf};
use std::{cmp::Reverse, panic, thread};

/// Reads specs side by side. Each is a file, or the name of a built-in snapshot.
pub fn read_specs(specs: &[PathBuf], defines: &[String]) -> Result<Vec<Spec>> {
    read_specs_with(specs, &HeaderOptions { defines: defines.into(), folders: Vec::new() })
}

/// The same, with all that a C compiler would be told.
pub fn read_specs_with(specs: &[PathBuf], options: &HeaderOptions) -> Result<Vec<Spec>> {
    side_by_side(specs.iter().collect(), |spec| {
        built_in(spec).map_or_else(|| read_file(spec, options), snapshot)
    })
}

/// A unit for each API, in the order of their precedence. Files that add to another, or are a part
/// of one as cuda.h is of cudaGL.h, go into its unit.
pub(crate) fn read_units(specs: &[PathBuf], options: &HeaderOptions) -> Result<Vec<Unit>> {
    let read = side_by_side(specs.iter().collect(), |path| {
        let unit = match built_in(path) {
            Some(built_in) => return Ok((Unit::built_in(built_in.name), None)),
            None => read_file(path, options).and_then(Unit::of_spec),
        };
        let supplement = Supplement::of(path, unit.as_ref().ok().map(|unit| &unit.spec));
        Ok((unit, supplement))
    })?;
    let (mut units, mut supplements) = (Vec::new(), Vec::new());
    for (path, (unit, supplement)) in specs.iter().zip(read) {
        match supplement {
            Some(supplement) => supplements.push((path, unit, supplement)),
            None => units.push((path, unit?)),
        }
    }
    supplements.sort_by_key(|(path, alone, _)| (alone.is_err(), *path));
    for (path, alone, supplement) in supplements {
        let mut bases =
            units.iter_mut().filter(|it| it.1.spec.registry.api == supplement.api).peekable();
        match bases.peek() {
            Some(_) => bases.try_for_each(|(_, base)| base.spec.absorb(&supplement, path))?,
            None => units.push((path, alone?)),
        }
    }
    units.sort_by_cached_key(|(path, it)| (it.name.clone(), Reverse(it.spec.files.len()), *path));
    let mut kept: Vec<(&PathBuf, Unit)> = Vec::new();
    for (path, unit) in units {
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

/// Does `work` for each of `inputs`, on a thread each.
pub(crate) fn side_by_side<I: Send, T: Send>(
    inputs: Vec<I>,
    work: impl Fn(I) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    thread::scope(|scope| {
        let mut inputs = inputs.into_iter();
        let first = inputs.next();
        let rest: Vec<_> = inputs.map(|input| scope.spawn(|| work(input))).collect();
        let first = first.map(&work);
        let rest =
            rest.into_iter().map(|job| job.join().unwrap_or_else(|p| panic::resume_unwind(p)));
        first.into_iter().chain(rest).collect()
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
