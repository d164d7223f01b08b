//! Cuts a registry down to the versions and extensions that were asked for.

mod providers;

pub(crate) use providers::{Choice, is_of, main_api, names_in, vendor};

use crate::plan::Origins;
use foldhash::HashSet;
use khronogen_registry::ir::{self, Registry, Type, TypeKind, Version};
use khronogen_registry::{Overrides, Result};

/// Which part of a registry to generate. The default is all of its main API.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Selection {
    /// One of the APIs that the registry describes, such as `gles2` in gl.xml.
    pub api: Option<String>,
    /// The newest version to include.
    pub version: Option<Version>,
    /// A profile, such as `core`. Without one, nothing is removed.
    pub profile: Option<String>,
    /// Names of extensions, or patterns with `*`. `None` is all of them.
    pub extensions: Option<Vec<String>>,
}

/// The items of a registry that a [`Selection`] takes, in the registry's order.
pub(crate) struct Selected<'a> {
    pub choice: Choice<'a>,
    pub origins: Origins<'a>,
    pub types: Vec<&'a ir::TypeDef>,
    pub constants: Vec<&'a ir::Constant>,
    pub macros: Vec<&'a ir::Macro>,
    pub commands: Vec<&'a ir::Command>,
}

impl<'a> Selected<'a> {
    /// Applies `selection`. The names in `needed` come too, whoever provides them. What the
    /// headers in `imported` declare does not, but for the types in use.
    pub fn new(
        registry: &'a Registry,
        overrides: &'a Overrides,
        selection: &Selection,
        needed: &HashSet<&str>,
        imported: &[&str],
    ) -> Result<Self> {
        let mut choice = Choice::new(registry, selection)?;
        choice.providers.retain(|provider| !imported.contains(&&*provider.name));
        let provided = choice.provided();
        let has_enums = registry.has_typed_enums();
        let claimed = (choice.is_everything || has_enums).then(|| claimed_names(registry, &choice));
        let is_unclaimed =
            |name: &str| claimed.as_ref().is_some_and(|claimed| !claimed.contains(name));
        let takes = |name: &str| {
            provided.contains_key(name)
                || needed.contains(name)
                || choice.is_everything && !has_enums && is_unclaimed(name)
        };

        // Nothing lists `XR_MAKE_VERSION`: C gets it through the macros that use it.
        let macros = Vec::from_iter(
            registry
                .macros
                .iter()
                .filter(|it| takes(&it.name) || has_enums && is_unclaimed(&it.name)),
        );
        let mut in_macros = HashSet::default();
        for item in &macros {
            item.body.visit_names(&mut |name| _ = in_macros.insert(name));
        }
        let of_api = registry
            .constants
            .iter()
            .filter(|it| it.api.as_ref().is_none_or(|api| *api == choice.api));
        let (constants, others): (Vec<_>, Vec<_>) =
            of_api.partition(|item| takes(&item.name) || in_macros.contains(item.name.as_str()));
        let types = registry.types.iter().filter(|item| takes(&item.name)).collect();
        let commands = registry.commands.iter().filter(|item| takes(&item.name)).collect();
        let origins = Origins { providers: choice.providers.clone(), by_name: provided };
        let mut selected = Self { choice, origins, types, constants, macros, commands };
        selected.add_types_in_use(registry, overrides);
        if has_enums {
            selected.add_members(others.into_iter().filter(|it| is_unclaimed(&it.name)));
            selected.add_types_in_use(registry, overrides);
        }
        Ok(selected)
    }

    /// An enum's own members come with it, from whoever provides it.
    fn add_members(&mut self, unclaimed: impl Iterator<Item = &'a ir::Constant>) {
        for constant in unclaimed {
            let (Type::Named(ty), [group]) = (&constant.ty, &constant.groups[..]) else { continue };
            if self.types.binary_search_by(|def| def.name.cmp(group)).is_ok() {
                let by_name = &mut self.origins.by_name;
                let providers = by_name.get(&**ty).or(by_name.get(&**group)).cloned();
                by_name.extend(providers.map(|it| (&*constant.name, it)));
                self.constants.push(constant);
            }
        }
        self.constants.sort_by_key(|constant| &constant.name);
    }

    fn add_types_in_use(&mut self, registry: &'a Registry, overrides: &'a Overrides) {
        let mut used = TypesInUse::default();
        self.types.iter().for_each(|def| used.name(&def.name));
        self.commands.iter().for_each(|command| used.signature(&command.signature));
        for constant in &self.constants {
            used.ty(&constant.ty);
            constant.groups.iter().for_each(|group| used.name(group));
            for entry in overrides.members.matching(&constant.name) {
                entry.facts.iter().for_each(|group| used.name(group));
            }
            if let Some(query) = overrides.queries.get(&constant.name) {
                used.ty(&query.answer().item);
            }
            overrides
                .properties
                .get(&constant.name)
                .into_iter()
                .for_each(|value| used.ty(&value.item));
            overrides.constants.get(&constant.name).into_iter().for_each(|ty| used.ty(&ty.0));
        }
        self.macros
            .iter()
            .filter_map(|item| overrides.macros.get(&item.name))
            .for_each(|ty| used.ty(&ty.0));
        overrides
            .groups
            .entries()
            .iter()
            .filter_map(|entry| entry.facts.ty.as_ref())
            .for_each(|ty| used.ty(&ty.0));
        if let Some(api) = &overrides.api {
            api.constant_type.iter().chain(&api.flags_type).for_each(|name| used.name(name));
        }

        while let Some(name) = used.unvisited.pop() {
            for def in registry.type_defs(name) {
                match &def.kind {
                    TypeKind::Alias(ty) => used.ty(ty),
                    TypeKind::Record(record) => {
                        record.fields.iter().for_each(|field| used.ty(&field.ty))
                    }
                    TypeKind::Foreign => {
                        overrides
                            .types
                            .get(name)
                            .into_iter()
                            .flat_map(|ty| ty.all())
                            .for_each(|ty| used.ty(ty));
                    }
                    TypeKind::Enum(_) | TypeKind::Opaque => {}
                }
            }
        }
        self.types =
            registry.types.iter().filter(|def| used.names.contains(def.name.as_str())).collect();
    }
}

/// The names that some provider adds, or that a chosen one removes.
fn claimed_names<'a>(registry: &'a Registry, choice: &Choice<'a>) -> HashSet<&'a str> {
    let added = registry.providers.iter().flat_map(|it| &it.sections).filter(|it| !it.removes);
    let removed = choice.providers.iter().flat_map(|it| &it.sections).filter(|it| it.removes);
    added.chain(removed.filter(|it| choice.applies(it))).flat_map(names_in).collect()
}

#[derive(Default)]
struct TypesInUse<'a> {
    names: HashSet<&'a str>,
    unvisited: Vec<&'a str>,
}

impl<'a> TypesInUse<'a> {
    fn name(&mut self, name: &'a str) {
        if self.names.insert(name) {
            self.unvisited.push(name);
        }
    }

    fn ty(&mut self, ty: &'a Type) {
        ty.visit_names(&mut |name| self.name(name));
    }

    fn signature(&mut self, signature: &'a ir::Signature) {
        signature.types().for_each(|ty| self.ty(ty));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_selection_has_its_version_and_what_is_needed() {
        let unit = crate::Unit::built_in("gles").unwrap();
        let selection = Selection {
            version: "2.0".parse().ok(),
            extensions: Some(Vec::new()),
            ..unit.selection
        };
        let needed = HashSet::from_iter(["glFenceSync"]);
        let selected =
            Selected::new(&unit.spec.registry, &unit.overrides, &selection, &needed, &[]).unwrap();
        let has = |name| selected.commands.iter().any(|command| command.name == name);
        assert_eq!(
            ["glClear", "glFenceSync", "glClientWaitSync", "glBegin"].map(has),
            [true, true, false, false]
        );
        assert!(selected.types.iter().any(|def| def.name == "__GLsync"));
    }
}
