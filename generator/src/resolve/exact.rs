//! A record field by field where one target's C compiler has them, for when `repr(C)` cannot do.

use super::layout::{Layouts, Measure};
use crate::plan::{self, BitField, Field, Role, Underscorer};
use khronogen_registry::ir::{self, Placement, Primitive, Record, Target, Type};

impl<'a> Layouts<'a> {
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
        let is_free_of_align = |field: &'a ir::Field| {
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

fn bytes(name: String, count: u64, role: Role) -> Field {
    Field { name, ty: Type::Array(Box::new(Type::Primitive(Primitive::U8)), count), role }
}
