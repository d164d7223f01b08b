//! The way from specs to source text.

use crate::emit::{self, Api};
use crate::{Todo, Unit, manifest::Manifest, resolve, specs::side_by_side};
use khronogen_registry::{Diagnostic, Overrides, Place, Result, Unmatched};
use std::{borrow::Cow, collections::BTreeMap, fmt};

/// How much to generate for each API.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Layers {
    /// `sys` alone.
    Raw,
    /// `sys`, and the typed layer over it where the overrides describe one.
    Typed,
}

/// Generated code, in memory.
pub struct Bindings {
    /// What was asked for and left out.
    pub warnings: Vec<Diagnostic>,
    /// Where the overrides lag behind the spec.
    pub todo: Vec<Todo>,
    /// How much of each API is bound, by the names of their features.
    pub coverage: Vec<Coverage>,
    apis: Vec<Api>,
}

/// How much of what was selected of one API is bound.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Coverage {
    /// Its cargo feature.
    pub api: String,
    /// The commands that are in `sys`.
    pub commands: usize,
    /// Those, and the ones that cannot be bound.
    pub selected_commands: usize,
    /// The hand-written parts of the typed layer that the spec or the selection has no place for.
    pub helpers_left_out: Vec<&'static str>,
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let selected = crate::prose::counted(self.selected_commands, "command");
        write!(f, "{}: {} of {selected}", self.api, self.commands)?;
        match self.helpers_left_out.join(", ").as_str() {
            "" => Ok(()),
            helpers => write!(f, ", without the helpers {helpers}"),
        }
    }
}

/// Generates one module for each of `units`, whatever their order.
///
/// # Errors
/// If a selection names what its spec lacks, a constant does not fit its type, two C names become
/// one Rust name, or a user's override changes what the typed layer's own code rests on.
pub fn generate(units: &[Unit], layers: Layers) -> Result<Bindings> {
    let varied = units.iter().map(Unit::in_its_api).collect::<Result<Vec<_>>>()?;
    let mut units =
        Vec::from_iter(units.iter().zip(&varied).map(|it| it.1.as_ref().unwrap_or(it.0)));
    units.sort_by_key(|unit| unit.precedence());
    let overrides =
        units.iter().map(|unit| with_users(unit, (usize::MAX, 0))).collect::<Result<Vec<_>>>()?;
    let mut bindings =
        Bindings { warnings: Vec::new(), todo: Vec::new(), coverage: Vec::new(), apis: Vec::new() };
    let resolve = |index: usize| {
        // A module that a user names must not be a later unit's either.
        let (unit, earlier) = (units[index], units[..index].iter().zip(&overrides));
        let later = units[index + 1..].iter().map(|it| it.module(&it.overrides));
        let later = later.filter(|it| *it != unit.module(&unit.overrides));
        let taken =
            Vec::from_iter(earlier.map(|(unit, overrides)| unit.module(overrides)).chain(later));
        resolve::unit(unit, &overrides[index], layers, &taken)
            .map_err(|error| blame(error, unit, layers, &taken))
    };
    let mut plans = Vec::new();
    for resolved in side_by_side((0..units.len()).collect(), resolve)? {
        bindings.warnings.extend(resolved.warnings);
        bindings.todo.extend(resolved.todo);
        bindings.coverage.push(resolved.coverage);
        plans.push(resolved.plan);
    }
    let prefixes = overrides.iter().map(|it| it.api.as_ref().map_or(&[][..], |api| &api.prefixes));
    resolve::share_types(&mut plans, &Vec::from_iter(prefixes));
    resolve::drop_broken_bridges(&mut plans);
    bindings.coverage.sort_by(|a, b| a.api.cmp(&b.api));
    plans.sort_by_key(|plan| plan.feature);
    bindings.apis = side_by_side(plans.iter().collect(), |plan| Ok(emit::api(plan)))?;
    Ok(bindings)
}

/// The unit's overrides, with the user's up to `end`: a file's index, and a byte in it.
fn with_users(unit: &Unit, end: (usize, usize)) -> Result<Cow<'_, Overrides>> {
    let mut all = Cow::Borrowed(&unit.overrides);
    for (index, source) in unit.users_overrides.iter().enumerate().filter(|it| it.0 <= end.0) {
        let end = if index == end.0 { end.1 } else { usize::MAX };
        all.to_mut().extend(Overrides::parse_up_to(source, Unmatched::Report, end)?);
    }
    Ok(all)
}

/// Points `error` at the line of the user's overrides that brings it about, if one does.
fn blame(error: Diagnostic, unit: &Unit, layers: Layers, taken: &[&str]) -> Diagnostic {
    let files = unit.users_overrides.iter().enumerate();
    let keys = Vec::from_iter(
        files.flat_map(|(file, it)| Overrides::keys(it).into_iter().map(move |key| (file, key))),
    );
    let fails_before = |(file, key): &(usize, Place)| {
        let outcome = with_users(unit, (*file, key.span.start))
            .and_then(|it| resolve::unit(unit, &it, layers, taken).map(drop));
        outcome.is_err_and(|other| other.message() == error.message())
    };
    // Whichever the search ends on, the error is not there before it and is there after it.
    if keys.first().is_none_or(fails_before) {
        return error;
    }
    let (mut fine, mut failing) = (0, keys.len());
    while failing - fine > 1 {
        let middle = fine.midpoint(failing);
        *(if fails_before(&keys[middle]) { &mut failing } else { &mut fine }) = middle;
    }
    error.at(keys[fine].1.clone())
}

impl Bindings {
    /// The files of a crate, by their paths below `src/`. Each API is behind a feature.
    pub fn source_files(&self) -> BTreeMap<String, String> {
        emit::crate_files(&self.apis)
    }

    /// The `Cargo.toml` of a crate called `package` with those files.
    pub fn manifest(&self, package: &str) -> String {
        self.needs(Some(package)).fresh()
    }

    pub(crate) fn needs<'a>(&'a self, package: Option<&'a str>) -> Manifest<'a> {
        emit::manifest(&self.apis, package)
    }

    /// All the modules in one file, to `include!`. No API is behind a feature.
    pub fn single_file(&self) -> String {
        emit::single_file(&self.apis)
    }
}
