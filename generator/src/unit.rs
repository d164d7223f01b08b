//! What one module is made from.

use crate::Selection;
use khronogen_registry::ir::{ProviderKind, Registry, TypeDef, TypeKind};
use khronogen_registry::{
    BUILT_IN, BuiltIn, Diagnostic, Overrides, Result, Source, Spec, Unmatched,
};
use khronogen_templates::ApiTemplates;
use std::{collections::BTreeMap, sync::Arc};

/// One module to generate.
#[derive(Clone)]
pub struct Unit {
    /// Its cargo feature, and its module unless the overrides name another.
    pub name: String,
    /// What its files say.
    pub spec: Spec,
    /// Which part of that is wanted.
    pub selection: Selection,
    /// What the spec leaves out. The templates are written for these.
    pub overrides: Overrides,
    /// The user's own overrides files, which win.
    pub users_overrides: Vec<Arc<Source>>,
    /// The headers that it includes and another unit binds, each with that unit's name.
    pub imported_headers: BTreeMap<String, String>,
    /// The hand-written code of its typed layer.
    pub templates: &'static ApiTemplates,
}

impl Unit {
    /// All of `spec`, named by its content, with these `overrides`.
    pub fn new(mut spec: Spec, overrides: Overrides) -> Self {
        if spec.registry.is_of_headers() {
            spec.registry.avoid_names(crate::resolve::is_taken_in_sys);
        }
        add_types_named_by(&overrides, &mut spec.registry);
        Self {
            name: spec.registry.api.clone(),
            templates: khronogen_templates::of_api(&spec.registry.api),
            selection: Selection::default(),
            users_overrides: Vec::new(),
            imported_headers: BTreeMap::new(),
            spec,
            overrides,
        }
    }

    /// The unit of a file that is given bare: the built-in one of its API, if there is one.
    pub fn of_spec(spec: Spec) -> Result<Self> {
        let built_in = BUILT_IN.iter().find(|built_in| built_in.name == spec.registry.api);
        let overrides = built_in.map(|it| parse_built_in(it.name, it.overrides)).transpose()?;
        Ok(Self::new(spec, overrides.unwrap_or_default()))
    }

    /// The built-in unit called `name`, from its snapshot.
    pub fn built_in(name: &str) -> Result<Self> {
        let built_in = BUILT_IN.iter().find(|built_in| built_in.name == name);
        let built_in =
            built_in.ok_or_else(|| Diagnostic::error(format!("`{name}` is not built in")))?;
        let mut unit = Self::of_spec(snapshot(built_in)?)?;
        unit.become_variant(built_in)?;
        Ok(unit)
    }

    fn become_variant(&mut self, built_in: &BuiltIn) -> Result<()> {
        if let Some((api, overrides)) = built_in.variant {
            (self.name, self.selection.api) = (built_in.name.to_owned(), Some(api.to_owned()));
            self.overrides.extend(parse_built_in(built_in.name, overrides)?);
        }
        Ok(())
    }

    /// Where `other` is a second unit of this one's registry, as `gles` is, makes a file the same.
    #[cfg(feature = "cli")]
    pub(crate) fn follow(&mut self, other: &Self) -> Result<()> {
        let is_meant = |it: &&BuiltIn| it.name == other.name && it.registry == self.name;
        let built_in = BUILT_IN.iter().find(is_meant).filter(|_| !self.spec.files.is_empty());
        built_in.map_or(Ok(()), |built_in| self.become_variant(built_in))
    }

    /// The same with the definitions of the API that it selects, if those are not the spec's usual ones.
    pub(crate) fn in_its_api(&self) -> Result<Option<Self>> {
        let Some(api) = self.selection.api.as_deref().filter(|api| self.spec.varies_in(api)) else {
            return Ok(None);
        };
        let mut unit = self.clone();
        unit.spec.become_of(api)?;
        Ok(Some(unit))
    }

    pub(crate) fn module<'a>(&'a self, overrides: &'a Overrides) -> &'a str {
        overrides.api.as_ref().and_then(|api| api.module.as_deref()).unwrap_or(&self.name)
    }

    /// A unit may import from those before it: the built-in ones, then those with fewer files.
    pub(crate) fn precedence(&self) -> (usize, usize, &str) {
        let built_in = BUILT_IN.iter().position(|built_in| built_in.name == self.name);
        (built_in.unwrap_or(usize::MAX), self.spec.files.len(), &self.name)
    }

    /// Leaves to `other` the headers that both have, if that is built in or this includes it.
    pub(crate) fn import_from(&mut self, other: &Self) {
        let is_built_in = other.precedence().0 != usize::MAX;
        if is_built_in || crate::specs::includes(&self.spec, &other.spec) {
            let headers =
                other.spec.registry.providers.iter().filter(|it| it.kind == ProviderKind::Header);
            for header in headers.filter(|it| self.spec.registry.provider(&it.name).is_some()) {
                self.imported_headers
                    .entry(header.name.clone())
                    .or_insert_with(|| other.name.clone());
            }
        }
    }
}

/// A definition in `[types]` may rest on a type that the spec never names, and that has a line too.
fn add_types_named_by(overrides: &Overrides, registry: &mut Registry) {
    let is_foreign =
        |name: &&str| registry.type_def(name).is_some_and(|it| it.kind == TypeKind::Foreign);
    let mut names =
        Vec::from_iter(overrides.types.entries().iter().map(|it| &*it.key).filter(is_foreign));
    while let Some(name) = names.pop() {
        for ty in overrides.types.get(name).into_iter().flat_map(|it| it.all()) {
            ty.visit_names(&mut |name| {
                let place = registry.types.binary_search_by(|it| it.name.as_str().cmp(name));
                if let (Err(place), Some(_)) = (place, overrides.types.get(name)) {
                    registry.types.insert(place, TypeDef::new(name, TypeKind::Foreign));
                    names.push(name);
                }
            });
        }
    }
}

pub(crate) fn snapshot(built_in: &BuiltIn) -> Result<Spec> {
    Spec::parse(&Source::new(
        format!("<built-in {} snapshot>", built_in.registry),
        built_in.snapshot,
    ))
}

/// They were written for the built-in snapshot, so those that match nothing in another spec of the
/// API are no fault of the user's.
fn parse_built_in(unit: &str, text: &str) -> Result<Overrides> {
    Overrides::parse(&Source::new(format!("<built-in {unit} overrides>"), text), Unmatched::Ignore)
}
