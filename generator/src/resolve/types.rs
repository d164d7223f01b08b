//! Gives each C type its meaning and its Rust definitions, once the overrides have defined the
//! foreign ones.

use super::Model;
use crate::plan::{Bare, Definition, Field, Form, Meaning};
use foldhash::HashSet;
use khronogen_registry::Diagnostic;
use khronogen_registry::ir::{self, Primitive, ProviderKind, Record, Type, TypeDef, TypeKind};
use khronogen_registry::overrides::ForeignType;

impl<'a> Model<'a> {
    /// A definition that Rust cannot follow becomes opaque, and is listed as left out.
    pub(super) fn resolve_types(&mut self, defs: &[&'a TypeDef]) {
        for &def in defs {
            let meaning = match (&def.kind, self.overrides.types.get(&def.name)) {
                _ if self.types.def(&def.name).is_some() => Meaning::Is(Bare::Varying),
                (TypeKind::Alias(ty), _) => Meaning::Alias(ty),
                (TypeKind::Record(record), _) => Meaning::Is(Bare::Record(record)),
                (TypeKind::Enum(repr), _) => Meaning::Is(Bare::Primitive(*repr)),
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

        // A type that becomes opaque takes those that hold it by value with it.
        loop {
            let known = self.dropped.len();
            for &def in defs {
                let obstacle = match (&def.kind, self.overrides.types.get(&def.name)) {
                    _ if self.types.is_opaque(&def.name) => None,
                    (TypeKind::Record(record), _) => self.types.record_obstacle(record),
                    (TypeKind::Alias(ty), _) => self.types.inner_obstacle(ty),
                    (TypeKind::Foreign, Some(ForeignType::Everywhere(ty))) => {
                        self.types.inner_obstacle(&ty.0)
                    }
                    (TypeKind::Foreign, Some(by_system)) => {
                        by_system.all().find_map(|ty| self.types.value_obstacle(ty))
                    }
                    _ => None,
                };
                if let Some(reason) = obstacle {
                    self.sys.types.define(def, Meaning::Is(Bare::Opaque));
                    self.dropped.push((&def.name, format!("opaque, as {reason}")));
                }
            }
            if self.dropped.len() == known {
                return defs.iter().for_each(|def| self.define(def));
            }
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
            Type::Record(_) if seen.is_empty() => {
                return Some(
                    "a struct cannot be defined here: name a Rust type with `rust`".into(),
                );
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

    fn define(&mut self, def: &'a TypeDef) {
        let form = match (&def.kind, self.overrides.types.get(&def.name)) {
            _ if self.types.is_opaque(&def.name) => Form::Opaque,
            (TypeKind::Alias(ty), _) => Form::Alias(ty.clone()),
            (TypeKind::Enum(repr), _) => Form::Alias(Type::Primitive(*repr)),
            (TypeKind::Record(record), _) => {
                return self.define_record(def, &def.name, None, record);
            }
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

    fn add_definition(&mut self, ir: &'a TypeDef, form: Form<'a>) -> &mut Definition<'a> {
        // A registry has few types, and they belong to many providers each.
        let is_from_header = self.home(&ir.name).is_some_and(|it| it.kind == ProviderKind::Header);
        let topic = if is_from_header { self.topic(&ir.name) } else { "other".to_owned() };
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

    /// Defines the record, then each that it holds without a name, as `<name>_<field>`.
    fn define_record(
        &mut self,
        def: &'a TypeDef,
        name: &str,
        field: Option<String>,
        record: &'a Record,
    ) {
        let (mut fields, mut inner, mut anonymous) = (Vec::new(), Vec::new(), 0..);
        for (index, field) in record.fields.iter().enumerate() {
            let unnamed = || format!("anon{}", anonymous.next().unwrap_or_default());
            let (field_name, mut ty) =
                (field.name.clone().unwrap_or_else(unnamed), field.ty.clone());
            if let Type::Record(record) = field.ty.array_item() {
                let mut inner_name = format!("{name}_{field_name}");
                while self.types.def(&inner_name).is_some() {
                    inner_name.push('_');
                }
                ty = with_item_named(&ty, &inner_name);
                inner.push((inner_name, format!("{name}::{field_name}"), record));
            }
            fields.push(Field {
                name: field_name,
                ty,
                marker: self.marker_alignment(record, index),
            });
        }
        let align = self.extra_record_alignment(record).max(def.align.filter(|_| field.is_none()));
        let has_default = !self.holds_rust_type(record);
        let form = Form::Record { is_union: record.is_union, align, has_default, fields };
        let added = self.add_definition(def, form);
        (added.name, added.field) = (name.to_owned(), field);
        for (name, field, record) in inner {
            self.define_record(def, &name, Some(field), record);
        }
    }

    /// Whether a value of it has one of a type that the overrides name by its Rust path.
    fn holds_rust_type(&self, record: &'a Record) -> bool {
        let mut held = Vec::from_iter(record.fields.iter().map(|field| &field.ty));
        let mut seen = HashSet::default();
        while let Some(ty) = held.pop() {
            match ty.array_item() {
                Type::Named(name) if seen.insert(name) => {
                    for def in self.spec.registry.type_defs(name) {
                        match (&def.kind, self.overrides.types.get(name)) {
                            (TypeKind::Alias(ty), _) => held.push(ty),
                            (TypeKind::Record(it), _) => {
                                held.extend(it.fields.iter().map(|it| &it.ty))
                            }
                            (TypeKind::Foreign, Some(ForeignType::Imported { .. })) => return true,
                            (TypeKind::Foreign, Some(given)) => held.extend(given.all()),
                            _ => {}
                        }
                    }
                }
                ty @ Type::Record(_) => held.extend(ty.parts()),
                _ => {}
            }
        }
        false
    }

    /// The alignment that C gives the record, where Rust would give it less on some target.
    fn extra_record_alignment(&self, record: &Record) -> Option<u32> {
        record
            .fields
            .iter()
            .filter_map(|field| self.extra_alignment(field))
            .chain(record.align)
            .max()
    }

    /// The alignment of the empty field that must go before this one to give it C's offset.
    fn marker_alignment(&self, record: &Record, index: usize) -> Option<u32> {
        let align = self.extra_alignment(&record.fields[index]).filter(|_| !record.is_union)?;
        let fills_units = |field: &ir::Field| {
            self.types
                .integer(field.ty.array_item())
                .is_some_and(|integer| !integer.varies && (integer.bits / 8) % align == 0)
        };
        (!record.fields[..index].iter().all(fills_units)).then_some(align)
    }

    /// The alignment that C gives a field of this type, where Rust would give it less on some target.
    fn extra_alignment(&self, field: &ir::Field) -> Option<u32> {
        let item = field.ty.array_item();
        let align = self
            .types
            .names_of(item)
            .filter_map(|def| def.align)
            .filter(|_| !self.api.unaligned_typedefs)
            .chain(field.align)
            .max()?;
        let bytes = match self.types.bare(item) {
            Bare::Primitive(Primitive::Float) => 4,
            Bare::Primitive(Primitive::Double) => 8,
            _ => self.types.integer(item).map_or(1, |integer| integer.bits / 8),
        };
        // 32-bit x86 aligns nothing to more than four bytes by itself.
        (align > if self.api.only_64_bit { bytes } else { bytes.min(4) }).then_some(align)
    }
}

/// `ty`, with `name` in place of the record that it is or is an array of.
fn with_item_named(ty: &Type, name: &str) -> Type {
    match ty {
        Type::Array(item, len) => Type::Array(Box::new(with_item_named(item, name)), *len),
        _ => Type::Named(name.to_owned()),
    }
}
