//! Compares Rust's layout of a record with C's on each target, and mends it where they differ.

use crate::plan::{self, BitField, Field, Role, Underscorer};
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
    known: RefCell<HashMap<(&'a str, Target), Option<Measure>>>,
}

/// What a type is on one target.
#[derive(Clone, Copy)]
struct Measure {
    in_c: Layout,
    /// A Rust alias has no alignment of its own.
    rust_align: u64,
    /// Whether it has or holds a `repr(align)`, which nothing packed may.
    has_repr_align: bool,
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

fn has_attributes(record: &Record) -> bool {
    is_irregular(record)
        || record.fields.iter().any(|it| it.align.is_some())
        || inner_records(record).any(has_attributes)
}

fn bytes(name: String, count: u64, role: Role) -> Field {
    Field { name, ty: Type::Array(Box::new(Type::Primitive(Primitive::U8)), count), role }
}

impl<'a> Layouts<'a> {
    pub fn new(spec: &'a Spec, overrides: &'a Overrides, api: &'a ApiFacts) -> Self {
        let has_attributes = spec.registry.types.iter().any(|def| {
            def.align.is_some() && !api.unaligned_typedefs
                || matches!(&def.kind, TypeKind::Record(record) if has_attributes(record))
        });
        Self { spec, overrides, api, has_attributes, known: RefCell::default() }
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
        !self.has_attributes
            || !is_irregular(record) && self.targets_of(def).all(|it| agrees_on(it) != Some(false))
    }

    /// A form that has C's layout on `target`. `plain` has a field for each of C's.
    pub fn exact(
        &self,
        record: &'a Record,
        plain: &plan::Record,
        mut names: Underscorer,
        target: Target,
    ) -> Option<plan::Record> {
        let (placement, measures) = self.place(record, target)?;
        let align = placement.layout.align.max(plain.align.map_or(1, u64::from));
        let mut slots = slots(record, &plain.fields, &placement, &measures, &mut names);
        let fits = |slot: &Slot, most: u64| slot.bytes.start.is_multiple_of(slot.align.min(most));
        let is_free_of_align = |field: &'a khronogen_registry::ir::Field| {
            Target::ALL
                .iter()
                .all(|&it| self.measure(&field.ty, it).is_none_or(|it| !it.has_repr_align))
        };
        let is_packed = slots.iter().any(|slot| slot.align > align)
            && slots.iter().all(|slot| fits(slot, align))
            && record.fields.iter().all(is_free_of_align);
        for slot in &mut slots {
            if is_packed {
                slot.align = slot.align.min(align);
            } else if slot.align > align || !fits(slot, align) {
                (slot.align, slot.field.role) = (1, Role::Unaligned);
            }
        }
        let is_aligned = slots.iter().any(|slot| slot.align == align);
        let (mut fields, mut end, mut pads) = (Vec::new(), 0u64, 0..);
        let mut pad = |count| {
            bytes(
                names.add(format!("_pad{}", pads.next().unwrap_or_default())),
                count,
                Role::Padding,
            )
        };
        for slot in slots {
            if !plain.is_union && end.next_multiple_of(slot.align) != slot.bytes.start {
                fields.push(pad(slot.bytes.start - end));
            }
            end = end.max(slot.bytes.end);
            fields.push(slot.field);
        }
        if end.next_multiple_of(align) != placement.layout.size || fields.is_empty() {
            fields.push(pad(placement.layout.size - if plain.is_union { 0 } else { end }));
        }
        let align = u32::try_from(align).ok();
        Some(plan::Record {
            align: align.filter(|&it| !is_aligned && it > 1),
            pack: align.filter(|_| is_packed),
            fields,
            ..*plain
        })
    }

    fn place(&self, record: &'a Record, target: Target) -> Option<(Placement, Vec<Measure>)> {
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

    fn measure(&self, ty: &'a Type, target: Target) -> Option<Measure> {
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

/// A Rust field, and the bytes that it must have.
struct Slot {
    field: Field,
    bytes: std::ops::Range<u64>,
    align: u64,
}

/// A slot for each field, and one for each run of bit-fields.
fn slots(
    record: &Record,
    plain: &[Field],
    placement: &Placement,
    measures: &[Measure],
    names: &mut Underscorer,
) -> Vec<Slot> {
    let (mut slots, mut runs) = (Vec::<Slot>::new(), 0..);
    for (index, field) in plain.iter().enumerate() {
        let (start, measure) = (placement.starts[index], measures[index]);
        let width = match record.fields[index].bits {
            Some(0) => continue,
            Some(width) => width,
            None => {
                let bytes = start / 8..start / 8 + measure.in_c.size;
                slots.push(Slot { field: field.clone(), bytes, align: measure.rust_align });
                continue;
            }
        };
        let (first, mut bit_fields, name) =
            match slots.pop_if(|it| matches!(it.field.role, Role::Bits(_))) {
                Some(Slot { field: Field { name, role: Role::Bits(all), .. }, bytes, .. }) => {
                    (bytes, all, name)
                }
                _ => (
                    start / 8..0,
                    Vec::new(),
                    names.add(format!("_bits{}", runs.next().unwrap_or_default())),
                ),
            };
        let range = first.start..first.end.max((start + u64::from(width)).div_ceil(8));
        bit_fields.extend((!field.name.is_empty()).then(|| BitField {
            getter: field.name.clone(),
            setter: names.add(format!("set_{}", field.name)),
            ty: field.ty.clone(),
            start: start - range.start * 8,
            width,
        }));
        let field = bytes(name, range.end - range.start, Role::Bits(bit_fields));
        slots.push(Slot { field, bytes: range, align: 1 });
    }
    slots
}
