//! Structs and unions: their fields' names, and the form that gives them C's layout.

use super::{Model, layout::Layouts};
use crate::plan::{self, Bare, Field, Form, Role, Underscorer};
use foldhash::HashSet;
use khronogen_registry::ir::{self, Condition, Primitive, Record, Target, Type, TypeDef, TypeKind};
use khronogen_registry::overrides::ForeignType;

impl<'a> Model<'a> {
    /// Defines the record, then each that it holds without a name, as `<name>_<field>`.
    pub(super) fn define_record(
        &mut self,
        def: &'a TypeDef,
        name: &str,
        field: Option<String>,
        record: &'a Record,
        layouts: &Layouts<'a>,
    ) {
        let mut names = Underscorer::new(record.fields.iter().filter_map(|it| it.name.as_deref()));
        let (mut fields, mut inner, mut anonymous) = (Vec::new(), Vec::new(), 0..);
        for field in &record.fields {
            let field_name = match (&field.name, field.bits) {
                (Some(name), None) => names.keep(name, &[]),
                (Some(name), Some(_)) => names.keep(name, &["clone", "default"]),
                (None, Some(_)) => String::new(),
                (None, None) => names.add(format!("anon{}", anonymous.next().unwrap_or_default())),
            };
            let mut ty = field.ty.clone();
            if let Type::Record(record) = field.ty.array_item() {
                let path = format!("{name}::{field_name}");
                let inner_name = self.name_inner(format!("{name}_{field_name}"), &path);
                ty = with_item_named(&ty, &inner_name);
                inner.push((inner_name, path, record));
            }
            fields.push(Field { name: field_name, ty, role: Role::Plain });
        }
        let own_align = def.align.filter(|_| field.is_none());
        let plain = plan::Record {
            is_union: record.is_union,
            has_default: !self.holds_rust_type(record),
            align: own_align,
            pack: None,
            fields,
        };
        for (predicate, form) in self.forms(def, record, plain, &names, layouts) {
            let added = self.add_definition(def, Form::Record(form));
            (added.name, added.field) = (name.to_owned(), field.clone());
            added.predicate = predicate.or(added.predicate.take());
        }
        for (name, field, record) in inner {
            self.define_record(def, &name, Some(field), record, layouts);
        }
    }

    /// `wanted`, with underscores while another type has it.
    fn name_inner(&mut self, mut wanted: String, path: &str) -> String {
        while self.spec.registry.type_def(&wanted).is_some()
            || super::names::is_taken_in_sys(&wanted)
            || self.inner_records.entry(wanted.clone()).or_insert_with(|| path.into()) != path
        {
            wanted.push('_');
        }
        wanted
    }

    /// One form for all targets if `repr(C)` can do, and else one for each that differs. `plain`
    /// has a field for each of C's.
    fn forms(
        &self,
        def: &TypeDef,
        record: &'a Record,
        plain: plan::Record,
        names: &Underscorer,
        layouts: &Layouts<'a>,
    ) -> Vec<(Option<String>, plan::Record)> {
        let aligned = self.with_alignments(record, &plain, names.clone());
        if layouts.agrees(def, record, &aligned, plain.align) {
            return vec![(None, aligned)];
        }
        let exact = |target| Some((target, layouts.exact(record, &plain, names.clone(), target)?));
        let all = Vec::from_iter(layouts.targets_of(def).filter_map(exact));
        let form_on = |target: Target| {
            let nearest = target.nearest(all.iter().map(|it| it.0));
            all.iter().find(|it| Some(it.0) == nearest).map(|it| &it.1)
        };
        let mut forms: Vec<(Option<String>, plan::Record)> = Vec::new();
        for (_, form) in &all {
            if forms.iter().any(|known| known.1 == *form) {
                continue;
            }
            let is_for = |target| form_on(target) == Some(form);
            let predicate = (!Target::ALL.iter().copied().all(is_for)).then(|| {
                let cases =
                    Vec::from_iter(Condition::cover(is_for).into_iter().map(Condition::predicate));
                let any = if let [one] = &cases[..] {
                    one.clone()
                } else {
                    format!("any({})", cases.join(", "))
                };
                def.condition.map_or(any.clone(), |on| format!("all({}, {any})", on.predicate()))
            });
            forms.push((predicate, form.clone()));
        }
        forms
    }

    /// `plain`, with the alignments that attributes add.
    fn with_alignments(
        &self,
        record: &Record,
        plain: &plan::Record,
        mut names: Underscorer,
    ) -> plan::Record {
        let mut fields = Vec::with_capacity(plain.fields.len());
        for (index, field) in plain.fields.iter().enumerate() {
            fields.extend(self.marker_alignment(record, index).map(|align| Field {
                name: names.add(format!("_align{index}")),
                ty: Type::Array(Box::new(Type::Primitive(Primitive::U8)), 0),
                role: Role::Aligning(align),
            }));
            fields.push(field.clone());
        }
        plan::Record {
            align: self.extra_record_alignment(record).max(plain.align),
            fields,
            ..*plain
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
