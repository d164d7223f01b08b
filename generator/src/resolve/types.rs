//! Gives each C type its meaning and its Rust definitions, once the overrides have defined the
//! foreign ones.

use super::{Model, layout::Layouts, obstacles::Obstacle};
use crate::plan::{Bare, Definition, Form, Meaning};
use foldhash::HashSet;
use khronogen_registry::Diagnostic;
use khronogen_registry::ir::{self, ProviderKind, Type, TypeDef, TypeKind};
use khronogen_registry::overrides::{CType, ForeignType};

impl<'a> Model<'a> {
    /// A definition that Rust cannot follow becomes opaque, and is listed as left out.
    pub(super) fn resolve_types(&mut self, defs: &[&'a TypeDef]) {
        for &def in defs {
            let meaning = match (&def.kind, self.overrides.types.get(&def.name)) {
                _ if self.types.def(&def.name).is_some() => Meaning::Is(Bare::Varying),
                (TypeKind::Alias(ty), _) => Meaning::Alias(ty),
                (TypeKind::Record(record), _) => Meaning::Is(Bare::Record(record)),
                (TypeKind::Enum(repr), _) => Meaning::Is(Bare::Primitive(*repr)),
                (TypeKind::Foreign, Some(ForeignType::Everywhere(CType(Type::Record(record))))) => {
                    Meaning::Is(Bare::Record(record))
                }
                (TypeKind::Foreign, Some(ForeignType::Everywhere(ty))) => Meaning::Alias(&ty.0),
                (TypeKind::Foreign, Some(_)) => Meaning::Is(Bare::Varying),
                (TypeKind::Foreign | TypeKind::Opaque, _) => Meaning::Is(Bare::Opaque),
            };
            self.sys.types.define(def, meaning);
        }
        for &def in defs.iter().filter(|def| def.kind == TypeKind::Foreign) {
            let Some(entry) = self.overrides.types.matching(&def.name).next_back() else {
                continue;
            };
            let seen = &mut HashSet::default();
            if let Some(flaw) =
                entry.facts.all().find_map(|ty| self.flaw(&def.name, ty, true, seen))
            {
                self.flaws.push(Diagnostic::error(flaw).at(entry.place.clone()));
                self.sys.types.define(def, Meaning::Is(Bare::Opaque));
            }
        }

        let layouts = &Layouts::new(self.spec, self.overrides, self.api);
        let registry = &self.spec.registry;
        for skipped in
            registry.skipped.iter().filter(|it| self.overrides.types.get(&it.name).is_none())
        {
            let variants = registry.type_defs(&skipped.name);
            if let Some(def) = variants.first().filter(|_| self.types.def(&skipped.name).is_some())
            {
                self.sys.types.define(def, Meaning::Is(Bare::Opaque));
                self.sys.types.left_out.insert(&def.name);
            }
        }
        let padded = defs.iter().filter(|def| layouts.is_passed_otherwise(def));
        self.sys.types.passed_otherwise.extend(padded.map(|def| &*def.name));

        // A type that becomes opaque takes those that hold it by value with it.
        loop {
            let known = self.dropped.len();
            for &def in defs {
                let obstacles =
                    match (&def.kind, self.overrides.types.get(&def.name), self.record_of(def)) {
                        _ if self.types.is_opaque(&def.name) => Vec::new(),
                        (.., Some(record)) => match self.record_obstacles(record) {
                            none if none.is_empty() => layouts
                                .obstacle(def, record)
                                .map(Obstacle::Own)
                                .into_iter()
                                .collect(),
                            obstacles => obstacles,
                        },
                        (TypeKind::Alias(ty), ..) => self.inner_obstacles(ty),
                        (TypeKind::Foreign, Some(ForeignType::Everywhere(ty)), _) => {
                            self.inner_obstacles(&ty.0)
                        }
                        (TypeKind::Foreign, Some(by_system), _) => {
                            by_system.all().flat_map(|ty| self.value_obstacles(ty)).collect()
                        }
                        _ => Vec::new(),
                    };
                if self.is_stopped_by(&def.name, obstacles) {
                    self.sys.types.define(def, Meaning::Is(Bare::Opaque));
                    self.sys.types.left_out.insert(&def.name);
                }
            }
            if self.dropped.len() == known {
                return defs.iter().for_each(|def| self.define(def, layouts));
            }
        }
    }

    /// The struct or union that it is, by the spec or by the overrides.
    fn record_of(&self, def: &'a TypeDef) -> Option<&'a ir::Record> {
        match (&def.kind, self.overrides.types.get(&def.name)) {
            (TypeKind::Record(record), _) => Some(record),
            (TypeKind::Foreign, Some(ForeignType::Everywhere(CType(Type::Record(it))))) => Some(it),
            _ => None,
        }
    }

    /// An override may name only types that exist, and not lead back to the one that it defines.
    fn flaw(
        &self,
        name: &str,
        ty: &'a Type,
        by_value: bool,
        seen: &mut HashSet<(&'a str, bool)>,
    ) -> Option<String> {
        let (parts, by_value): (Vec<&Type>, _) = match ty {
            Type::Primitive(_) => return None,
            Type::Record(record) => {
                let names = HashSet::from_iter(record.fields.iter().flat_map(|it| &it.name));
                if names.len() < record.fields.len() {
                    return Some("each field needs a name of its own".into());
                }
                (ty.parts().collect(), by_value)
            }
            Type::Named(used) if used == name => {
                return Some(format!("`{name}` is defined in terms of itself"));
            }
            Type::Named(used) if !seen.insert((used, by_value)) => return None,
            Type::Named(used) => match self.types.def(used).map(|def| &def.kind) {
                None => return Some(format!("the spec has no type `{used}`")),
                Some(TypeKind::Alias(ty)) => (vec![ty], by_value),
                Some(TypeKind::Record(record)) if by_value => {
                    let held = record.fields.iter().map(|field| &field.ty);
                    (held.filter(|ty| matches!(ty.array_item(), Type::Named(_))).collect(), true)
                }
                Some(TypeKind::Foreign) => {
                    (self.overrides.types.get(used)?.all().collect(), by_value)
                }
                Some(_) => return None,
            },
            _ => (ty.parts().collect(), by_value && matches!(ty, Type::Array(..))),
        };
        parts.into_iter().find_map(|ty| self.flaw(name, ty, by_value, seen))
    }

    fn define(&mut self, def: &'a TypeDef, layouts: &Layouts<'a>) {
        if let Some(record) = self.record_of(def).filter(|_| !self.types.is_opaque(&def.name)) {
            return self.define_record(def, &def.name, None, record, layouts);
        }
        let form = match (&def.kind, self.overrides.types.get(&def.name)) {
            _ if self.types.is_opaque(&def.name) => Form::Opaque,
            (TypeKind::Alias(ty), _) => Form::Alias(ty.clone()),
            (TypeKind::Enum(repr), _) => Form::Alias(Type::Primitive(*repr)),
            (_, Some(ForeignType::Everywhere(ty))) => Form::Alias(ty.0.clone()),
            (_, Some(ForeignType::Imported { rust, version, package })) => {
                let flaw = self.depend(rust, version.as_deref(), package.as_deref());
                self.flaws.extend(flaw.map(Diagnostic::error));
                Form::Imported(rust)
            }
            (_, Some(ForeignType::BySystem { other, windows, apple, android })) => {
                let systems = [
                    ("windows", windows),
                    ("target_vendor = \"apple\"", apple),
                    ("target_os = \"android\"", android),
                ];
                let mut named = Vec::new();
                for (system, ty) in systems.iter().filter_map(|it| Some((it.0, it.1.as_ref()?))) {
                    self.add_definition(def, Form::Alias(ty.0.clone())).predicate =
                        Some(system.into());
                    named.push(system);
                }
                let any = if named.len() == 1 {
                    named.concat()
                } else {
                    format!("any({})", named.join(", "))
                };
                self.add_definition(def, Form::Alias(other.0.clone())).predicate =
                    Some(format!("not({any})"));
                return;
            }
            (_, None) => Form::Opaque,
        };
        self.add_definition(def, form);
    }

    /// Adds the crate that `path` starts with to the manifest, or says why it cannot be there.
    fn depend(
        &mut self,
        path: &'a str,
        version: Option<&'a str>,
        package: Option<&'a str>,
    ) -> Option<String> {
        let Some(version) = version else {
            return package.map(|_| "`package` needs a `version`".into());
        };
        let name = path.split_once("::").map_or("core", |parts| parts.0);
        let package = package.unwrap_or(name);
        let parts = Vec::from_iter(version.split('.'));
        let is_number = |part: &&str| part.parse::<u32>().is_ok_and(|it| it.to_string() == *part);
        if ["std", "core", "alloc", "crate", "libloading", "bytemuck"].contains(&name) {
            Some(format!("`{name}` cannot be added as a dependency"))
        } else if package.replace('-', "_") != name {
            Some(format!("the package `{}` is not the crate `{name}`", package.escape_debug()))
        } else if parts.len() > 3 || !parts.iter().all(is_number) {
            Some(format!("`{}` is not a version such as 0.2", version.escape_debug()))
        } else {
            let other = self.sys.dependencies.insert(package, version).filter(|it| *it != version);
            other.map(|other| format!("`{package}` has two versions, {other} and {version}"))
        }
    }

    pub(super) fn add_definition(
        &mut self,
        ir: &'a TypeDef,
        form: Form<'a>,
    ) -> &mut Definition<'a> {
        // Other registries have few types, and those belong to many providers each.
        let is_from_header = self.home(&ir.name).is_some_and(|it| it.kind == ProviderKind::Header);
        let topic = if is_from_header || self.has_typed_enums {
            self.topic(&ir.name)
        } else {
            "other".to_owned()
        };
        let (name, predicate) = (ir.name.clone(), ir.condition.map(ir::Condition::predicate));
        let index = self.definitions.len();
        self.sys.definitions.push(Definition {
            name,
            ir,
            field: None,
            predicate,
            form,
            topic,
            defined_by: None,
        });
        &mut self.sys.definitions[index]
    }
}
