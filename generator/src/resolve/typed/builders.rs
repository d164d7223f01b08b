//! The typed form of every struct, where a registry says what their pointers mean.

use super::{Kind, Planner};
use crate::plan::{Bare, Builder, BuilderField, Chain, Definition, FieldTy, Form, Record, Role};
use crate::plan::{Shape, Shown, TypeArgument, TypeRef, Underscorer};
use foldhash::{HashMap, HashSet};
use khronogen_registry::ir::{self, Length, Primitive, Type, TypeDef, TypeKind};
use khronogen_registry::overrides::ParamFacts;

/// Larger structs are seldom compared, and each derive costs every build.
const MOST_COMPARED_FIELDS: usize = 6;

impl<'a> Planner<'_, 'a> {
    /// Whether the runtime is one for builders, generic handles and graded results.
    pub(super) fn has_builders(&self) -> bool {
        self.tagged.is_some() && self.offers.contains("Twin")
    }

    pub(super) fn builder(&self, shape: &Shape) -> Option<&Builder<'a>> {
        self.plan.builders.get(*self.builders.get(&shape.named()?.id)?)
    }

    pub(super) fn has_lifetime(&self, shape: &Shape) -> bool {
        shape.named().is_some_and(|name| self.lifetimes.contains(&name.id))
    }

    pub(super) fn resolve_builders(&mut self) {
        let model = self.model;
        let Some(tagged) = self.tagged.as_ref().filter(|_| self.has_builders()) else { return };
        let is_plain = |field: &crate::plan::Field| {
            matches!(field.role, Role::Plain | Role::Padding | Role::Bits(_))
        };
        let as_builder = |it: &'_ Definition<'a>| match (&it.form, &it.ir.kind) {
            (Form::Record(record), TypeKind::Record(ir)) => {
                it.field.is_none()
                    && record.has_default
                    && record.pack.is_none()
                    && record.fields.iter().all(is_plain)
                    && it.ir.condition.is_none()
                    && ir.fields.iter().all(|it| !matches!(it.ty.array_item(), Type::Record(_)))
                    && (!record.is_union || ir.fields.iter().all(|it| it.bits.is_none()))
                    && tagged.type_name(&it.name) != it.name
            }
            _ => false,
        };
        let names = model.definitions.chunk_by(|a, b| a.name == b.name);
        let chosen = Vec::from_iter(names.filter(|forms| forms.iter().all(as_builder)));
        for def in chosen.iter().map(|forms| forms[0].ir) {
            self.claim_type(&def.name, Kind::Itself, self.type_name(&def.name));
        }
        let (mut tags, mut taken) = (HashMap::default(), HashSet::default());
        for def in chosen.iter().map(|forms| forms[0].ir) {
            // A search of a chain trusts that no two structs have one tag.
            tags.extend(
                self.tag_of(def).filter(|tag| taken.insert(*tag)).map(|tag| (&*def.name, tag)),
            );
        }
        let mut known = HashMap::default();
        for def in chosen.iter().map(|forms| forms[0].ir) {
            if self.borrows(def, &tags, &mut known) {
                self.lifetimes.insert(self.ids[&(&*def.name, Kind::Itself)].clone());
            }
        }
        let (roots, extended) = self.roots();
        for definition in chosen.into_iter().flatten() {
            let (def, Form::Record(record)) = (definition.ir, &definition.form) else { continue };
            let chain = tags.get(&*def.name).map(|&tag| {
                let bases = def.extends.iter().filter_map(|name| model.types.chain(name).last());
                let mut bases = Vec::from_iter(
                    bases.filter(|it| tags.contains_key(&*it.name)).map(|it| &*it.name),
                );
                bases.sort_unstable();
                bases.dedup();
                let is_extended = extended.contains(&*def.name);
                let extends = bases
                    .into_iter()
                    .map(|it| (it, self.ids[&(it, Kind::Itself)].clone()))
                    .collect();
                Chain {
                    tag,
                    is_root: is_extended || roots.contains(&*def.name),
                    is_extended,
                    extends,
                }
            });
            let builder = self.plan_builder(definition, record, chain, &tags);
            self.builders.insert(builder.id.clone(), self.plan.builders.len());
            self.plan.builders.push(builder);
        }
    }

    fn tag_of(&self, def: &TypeDef) -> Option<i128> {
        let TypeKind::Record(ir::Record { fields, is_union: false, .. }) = &def.kind else {
            return None;
        };
        let [tag, link, ..] = &fields[..] else { return None };
        let fits = self.model.types.number(&tag.ty) == Some("u32")
            && tag.bits.is_none()
            && matches!(link.ty, Type::Pointer { .. });
        self.value_of(tag.facts.value.as_ref().filter(|_| fits)?)
    }

    /// The structs that something holds or points to, and those that others extend.
    fn roots(&self) -> (HashSet<&'a str>, HashSet<&'a str>) {
        let (registry, mut roots) = (&self.model.spec.registry, HashSet::default());
        let own_name =
            |name: &'a str| self.model.types.chain(name).last().map_or(name, |it| &it.name);
        let fields = registry.types.iter().flat_map(|def| match &def.kind {
            TypeKind::Record(record) => &record.fields[..],
            _ => &[],
        });
        let types = fields
            .map(|it| &it.ty)
            .chain(registry.commands.iter().flat_map(|it| it.signature.types()));
        types.for_each(|ty| ty.visit_names(&mut |name| _ = roots.insert(own_name(name))));
        (roots, registry.types.iter().flat_map(|def| &def.extends).map(|it| own_name(it)).collect())
    }

    /// The builder that a value of `ty` is, or is an array of.
    fn held(&self, ty: &Type) -> Option<&'a TypeDef> {
        let def = self.model.types.names_of(ty.array_item()).last()?;
        (matches!(def.kind, TypeKind::Record(_))
            && self.ids.contains_key(&(&*def.name, Kind::Itself)))
        .then_some(def)
    }

    fn borrows(
        &self,
        def: &'a TypeDef,
        tags: &HashMap<&str, i128>,
        known: &mut HashMap<&'a str, bool>,
    ) -> bool {
        if let Some(&answer) = known.get(&*def.name) {
            return answer;
        }
        let TypeKind::Record(record) = &def.kind else { return false };
        let facts = self.model.facts_within(&def.name);
        let answer = tags.contains_key(&*def.name)
            || record.fields.iter().any(|field| match field.ty.array_item() {
                Type::Pointer { to, .. } => self.is_borrowed(
                    to,
                    &facts(field.name.as_deref().unwrap_or_default(), &field.facts),
                ),
                ty => self.held(ty).is_some_and(|def| self.borrows(def, tags, known)),
            });
        *known.entry(&def.name).or_insert(answer)
    }

    /// Whether a pointer to a `ty` can be made from a reference.
    pub(super) fn is_borrowed(&self, ty: &Type, facts: &ParamFacts) -> bool {
        match self.model.types.bare(ty) {
            Bare::Opaque => false,
            Bare::Primitive(Primitive::Void) => matches!(facts.len, Some(Length::Counted(_, None))),
            _ => true,
        }
    }

    fn holds_tag(&self, ty: &Type, tags: &HashMap<&str, i128>) -> bool {
        self.held(ty).is_some_and(|def| match &def.kind {
            TypeKind::Record(it) if !it.is_union => {
                tags.contains_key(&*def.name)
                    || it.fields.iter().any(|it| self.holds_tag(&it.ty, tags))
            }
            _ => false,
        })
    }

    /// `lifetime` is that of the builders in it.
    pub(super) fn field_ty(
        &self,
        ty: &Type,
        facts: &ParamFacts,
        lifetime: &'static str,
    ) -> FieldTy {
        match ty {
            Type::Array(item, len) if self.model.types.is(item, Primitive::Char) => {
                FieldTy::Of(Shape::Wrapped(TypeRef {
                    id: "TextField".into(),
                    argument: Some(TypeArgument::Len(*len)),
                }))
            }
            Type::Array(item, len) => {
                FieldTy::Array(self.field_ty(item, facts, lifetime).into(), *len)
            }
            // Behind `*mut`, a lifetime could not be shortened.
            Type::Pointer { to, is_const } => {
                let to = self.field_ty(to, facts, if *is_const { lifetime } else { "'static" });
                FieldTy::Pointer { to: to.into(), is_const: *is_const }
            }
            _ => FieldTy::Of(match self.shape_in_memory(ty, facts) {
                shape if shape.is_generic() => Shape::Plain(ty.clone()),
                shape => shape.living(lifetime),
            }),
        }
    }

    fn plan_builder(
        &self,
        definition: &Definition<'a>,
        record: &Record,
        chain: Option<Chain<'a>>,
        tags: &HashMap<&str, i128>,
    ) -> Builder<'a> {
        let (model, def) = (self.model, definition.ir);
        let in_c = if let TypeKind::Record(it) = &def.kind { &it.fields[..] } else { &[] };
        let facts_of = model.facts_within(&def.name);
        let in_c = Vec::from_iter(
            record.fields.iter().map(|it| in_c.iter().find(|c| c.name.as_ref() == Some(&it.name))),
        );
        let facts = record.fields.iter().zip(&in_c).map(|(field, in_c)| {
            in_c.map_or_else(ParamFacts::default, |it| facts_of(&field.name, &it.facts))
        });
        let (facts, mut names) = (Vec::from_iter(facts), Underscorer::new(["_marker"].into_iter()));
        let mut fields = Vec::from_iter(record.fields.iter().enumerate().map(|(index, field)| {
            let is_linking = chain.is_some() && index < 2;
            let is_printable =
                !matches!(model.types.bare(field.ty.array_item()), Bare::Record(_) | Bare::Varying)
                    || self.held(&field.ty).is_some();
            BuilderField {
                name: names.add(if field.role == Role::Plain {
                    self.field_name(&field.name)
                } else {
                    field.name.clone()
                }),
                ty: match index {
                    0 if is_linking => FieldTy::Tag,
                    1 if is_linking => FieldTy::Link,
                    _ => self.field_ty(&field.ty, &facts[index], "'a"),
                },
                has_tag: !record.is_union && self.holds_tag(&field.ty, tags),
                shown: match field.role {
                    Role::Plain if is_printable && !is_linking && !record.is_union => Shown::Whole,
                    _ => Shown::Not,
                },
            }
        }));
        let counts = Vec::from_iter(facts.iter().map(|it| self.count_among(record, &fields, it)));
        for (field, count) in fields.iter_mut().zip(&counts) {
            if let (FieldTy::Array(..), Some(count), Shown::Whole) =
                (&field.ty, count, &field.shown)
            {
                field.shown = Shown::Counted(*count);
            }
        }
        let id = self.ids[&(&*def.name, Kind::Itself)].clone();
        let mut builder = Builder {
            has_lifetime: self.lifetimes.contains(&id),
            derives: self.derives(def).unwrap_or_default(),
            topic: definition.topic.clone(),
            predicate: definition.predicate.clone(),
            record: record.clone(),
            setters: Vec::new(),
            ir: def,
            id,
            chain,
            fields,
        };
        let is_needed = in_c
            .iter()
            .zip(&facts)
            .map(|it| !it.1.is_nullable() && !it.0.is_some_and(|it| it.facts.is_conditional));
        builder.setters = self.setters(&builder, &facts, &counts, &Vec::from_iter(is_needed));
        builder
    }

    pub(super) fn field_name(&self, c_name: &str) -> String {
        Some(self.model.namer.snake(c_name)).filter(|it| it != "type").unwrap_or("ty".into())
    }

    /// The integer field that counts what a field with these `facts` has.
    fn count_among(
        &self,
        record: &Record,
        fields: &[BuilderField],
        facts: &ParamFacts,
    ) -> Option<usize> {
        let Some(Length::Counted(name, None)) = &facts.len else { return None };
        let index =
            record.fields.iter().position(|it| it.name == *name && it.role == Role::Plain)?;
        let is_count = |ty| {
            matches!(self.model.types.number(ty), Some("u8" | "u16" | "u32" | "u64" | "usize"))
        };
        matches!(&fields[index].ty, FieldTy::Of(Shape::Plain(ty)) if is_count(ty)).then_some(index)
    }

    /// For a small struct of numbers and such structs.
    fn derives(&self, def: &TypeDef) -> Option<&'static str> {
        let TypeKind::Record(record @ ir::Record { is_union: false, .. }) = &def.kind else {
            return None;
        };
        let (all, partial) = ("PartialEq, Eq, Hash", "PartialEq");
        let of_field = |field: &ir::Field| match self.model.types.bare(field.ty.array_item()) {
            _ if field.bits.is_some() || field.facts.len.is_some() => None,
            Bare::Primitive(Primitive::Char | Primitive::Void) => None,
            Bare::Primitive(Primitive::Float | Primitive::Double) => Some(partial),
            Bare::Primitive(_) => Some(all),
            _ => self.derives(self.held(&field.ty)?),
        };
        let mut fields =
            record.fields.iter().filter(|_| record.fields.len() <= MOST_COMPARED_FIELDS).peekable();
        fields.peek()?;
        fields.try_fold(all, |least, field| Some(least.min(of_field(field)?)))
    }
}
