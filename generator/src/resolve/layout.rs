//! Compares Rust's layout of a record with C's on each target.

use crate::plan::{self, Role};
use foldhash::HashMap;
use khronogen_registry::ir::{
    Condition, Layout, Placement, Primitive, Record, Target, Type, TypeDef, TypeKind,
};
use khronogen_registry::overrides::{ApiFacts, ForeignType};
use khronogen_registry::{Overrides, Spec};
use std::cell::RefCell;

pub(super) struct Layouts<'a> {
    spec: &'a Spec,
    overrides: &'a Overrides,
    api: &'a ApiFacts,
    /// Whether the spec has anything that `repr(C)` alone might get wrong.
    has_attributes: bool,
    /// Whether any of that is more than a bit-field, so that it bears on the records around it.
    has_alignments: bool,
    known: RefCell<HashMap<(&'a str, Target), Option<Measure>>>,
}

/// What a type is on one target.
#[derive(Clone, Copy)]
pub(super) struct Measure {
    pub in_c: Layout,
    /// A Rust alias has no alignment of its own.
    pub rust_align: u64,
    /// Whether it has or holds a `repr(align)`, which nothing packed may.
    pub has_repr_align: bool,
    has_float: bool,
    has_padding: bool,
}

/// Whether its fields cannot be Rust's one for one.
fn is_irregular(record: &Record) -> bool {
    record.is_packed
        || record.pack.is_some()
        || record.fields.iter().any(|it| it.is_packed || it.bits.is_some())
}

/// Those without names that it holds.
fn inner_records(record: &Record) -> impl Iterator<Item = &Record> {
    record.fields.iter().filter_map(|field| match field.ty.array_item() {
        Type::Record(inner) => Some(&**inner),
        _ => None,
    })
}

/// Whether `test` holds for it, or for one without a name in it.
fn has(record: &Record, test: fn(&Record) -> bool) -> bool {
    test(record) || inner_records(record).any(|inner| has(inner, test))
}

fn asks_for_alignment(record: &Record) -> bool {
    record.is_packed
        || record.pack.is_some()
        || record.fields.iter().any(|it| it.is_packed || it.align.is_some())
}

impl<'a> Layouts<'a> {
    pub fn new(spec: &'a Spec, overrides: &'a Overrides, api: &'a ApiFacts) -> Self {
        let any = |test| {
            spec.registry
                .types
                .iter()
                .any(|def| matches!(&def.kind, TypeKind::Record(it) if has(it, test)))
        };
        let mut given = overrides.types.entries().iter().flat_map(|entry| entry.facts.all());
        let has_alignments = any(asks_for_alignment)
            || !api.unaligned_typedefs && spec.registry.types.iter().any(|def| def.align.is_some())
            || given.any(|ty| matches!(ty, Type::Record(it) if has(it, asks_for_alignment) || has(it, is_irregular)));
        let has_attributes = has_alignments || any(is_irregular);
        Self { spec, overrides, api, has_attributes, has_alignments, known: RefCell::default() }
    }

    pub fn targets_of(&self, def: &TypeDef) -> impl Iterator<Item = Target> {
        let wide = self.api.only_64_bit.then_some(Condition::POINTER_64);
        Target::ALL.iter().copied().filter(move |target| {
            def.condition.into_iter().chain(wide).all(|on| target.meets(on))
                && !self.spec.registry.not_on.iter().any(|&on| target.meets(on))
        })
    }

    /// Why Rust cannot be given the layout of `record`, which is `def` or is in it.
    pub fn obstacle(&self, def: &TypeDef, record: &'a Record) -> Option<String> {
        if is_irregular(record)
            && self.targets_of(def).any(|target| self.place(record, target).is_none())
        {
            return Some(
                "compilers disagree on where its fields are, or their sizes are not known".into(),
            );
        }
        inner_records(record).find_map(|inner| self.obstacle(def, inner))
    }

    /// Outside Windows, a small record's floats go in registers of their own.
    pub fn is_passed_otherwise(&self, def: &'a TypeDef) -> bool {
        let mut targets = self
            .targets_of(def)
            .filter(|it| self.has_attributes && it.meets(Condition::NOT_WINDOWS));
        targets.any(|it| {
            self.named(&def.name, it)
                .is_some_and(|it| it.has_float && it.has_padding && it.in_c.size <= 64)
        })
    }

    /// Whether `form` has C's layout wherever that is known. `own_align` is that of its typedef.
    pub fn agrees(
        &self,
        def: &TypeDef,
        record: &'a Record,
        form: &plan::Record,
        own_align: Option<u32>,
    ) -> bool {
        let agrees_on = |target| {
            let (placement, measures) = self.place(record, target)?;
            let mut in_c = placement.starts.iter().zip(measures);
            let (mut end, mut align) = (0u64, form.align.map_or(1, u64::from));
            for field in &form.fields {
                if let Role::Aligning(marker) = field.role {
                    (end, align) = (end.next_multiple_of(marker.into()), align.max(marker.into()));
                    continue;
                }
                let (start, measure) = in_c.next()?;
                if !form.is_union && end.next_multiple_of(measure.rust_align) != start / 8 {
                    return Some(false);
                }
                (end, align) = (start / 8 + measure.in_c.size, align.max(measure.rust_align));
            }
            Some(align == placement.layout.align.max(own_align.map_or(1, u64::from)))
        };
        !is_irregular(record)
            && (!self.has_alignments || self.targets_of(def).all(|it| agrees_on(it) != Some(false)))
    }

    pub(super) fn place(
        &self,
        record: &'a Record,
        target: Target,
    ) -> Option<(Placement, Vec<Measure>)> {
        let measures =
            record.fields.iter().map(|it| self.measure(&it.ty, target)).collect::<Option<_>>()?;
        let known = |name: &str| {
            Some(
                (*self
                    .known
                    .borrow()
                    .get(&(self.spec.registry.type_def(name)?.name.as_str(), target))?)?
                .in_c,
            )
        };
        Some((target.lay_out(record, &known)?, measures))
    }

    pub(super) fn measure(&self, ty: &'a Type, target: Target) -> Option<Measure> {
        match ty {
            Type::Named(name) => self.named(name, target),
            Type::Record(record) => self.of_record(record, target),
            Type::Array(item, length) => {
                let item = self.measure(item, target)?;
                Some(Measure {
                    in_c: Layout { size: item.in_c.size.checked_mul(*length)?, ..item.in_c },
                    ..item
                })
            }
            _ => scalar(ty, target),
        }
    }

    fn named(&self, name: &'a str, target: Target) -> Option<Measure> {
        if let Some(&known) = self.known.borrow().get(&(name, target)) {
            return known;
        }
        let mut defs = self.spec.registry.type_defs(name).iter();
        let def = defs.find(|def| def.condition.is_none_or(|on| target.meets(on)))?;
        // An override may lead back here, which is reported elsewhere.
        self.known.borrow_mut().insert((name, target), None);
        let natural = match (&def.kind, self.overrides.types.get(name)) {
            (TypeKind::Alias(ty), _) => self.measure(ty, target),
            (TypeKind::Enum(repr), _) => scalar(&Type::Primitive(*repr), target),
            (TypeKind::Record(record), _) => self.of_record(record, target).map(|it| Measure {
                rust_align: it.rust_align.max(def.align.map_or(1, u64::from)),
                has_repr_align: it.has_repr_align || def.align.is_some(),
                ..it
            }),
            (TypeKind::Foreign, Some(ForeignType::Everywhere(ty))) => self.measure(&ty.0, target),
            _ => None,
        };
        let align = def.align.filter(|_| !self.api.unaligned_typedefs);
        let measure = natural.map(|it| Measure { in_c: it.in_c.aligned(align), ..it });
        self.known.borrow_mut().insert((name, target), measure);
        measure
    }

    fn of_record(&self, record: &'a Record, target: Target) -> Option<Measure> {
        let (Placement { layout, starts }, measures) = self.place(record, target)?;
        let any = |test: fn(&Measure) -> bool| measures.iter().any(test);
        let (mut end, mut has_gap, mut is_aligned) = (0u64, false, layout.align == 1);
        for ((field, start), measure) in record.fields.iter().zip(starts).zip(&measures) {
            let align = if field.bits.is_some() { 1 } else { measure.rust_align.min(layout.align) };
            let align = if (start / 8) % align == 0 { align } else { 1 };
            has_gap |= start / 8 > end.next_multiple_of(align);
            is_aligned |= align == layout.align;
            end =
                end.max((start + field.bits.map_or(measure.in_c.size * 8, u64::from)).div_ceil(8));
        }
        let is_wrapped = any(|it| it.has_repr_align)
            || record.fields.iter().any(|it| it.is_packed)
            || layout.asked > 0;
        Some(Measure {
            in_c: layout,
            rust_align: layout.align,
            has_repr_align: is_wrapped || !is_aligned,
            has_float: any(|it| it.has_float),
            has_padding: any(|it| it.has_padding)
                || (has_gap || end.next_multiple_of(layout.align) != layout.size)
                    && (is_irregular(record) || any(|it| it.in_c.align < it.rust_align)),
        })
    }
}

fn scalar(ty: &Type, target: Target) -> Option<Measure> {
    let in_c = target.layout_of(ty, &|_| None)?;
    let has_float = matches!(ty, Type::Primitive(Primitive::Float | Primitive::Double));
    Some(Measure {
        in_c,
        rust_align: in_c.align,
        has_repr_align: false,
        has_float,
        has_padding: false,
    })
}
