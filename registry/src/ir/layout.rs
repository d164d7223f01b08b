//! Where a target's C compiler puts each field.

use super::{Condition, Field, Primitive, Record, Target, Type};
use crate::c::Class;

/// The size and the alignment of a type, in bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Layout {
    pub size: u64,
    pub align: u64,
    /// The greatest alignment that an attribute asks for in it, or 0.
    pub asked: u64,
}

/// A record, laid out.
#[derive(Debug, Clone)]
pub struct Placement {
    /// That of the whole.
    pub layout: Layout,
    /// Where each field starts, in bits.
    pub starts: Vec<u64>,
}

/// Gives the layout of a named type.
type Named<'n> = &'n dyn Fn(&str) -> Option<Layout>;

/// So that bits can be counted without overflow.
const MOST_BYTES: u64 = 1 << 40;

impl Layout {
    /// That of a typedef of this. Its attribute may lower the alignment too.
    pub fn aligned(self, align: Option<u32>) -> Self {
        align.map_or(self, |align| Self { align: align.into(), asked: align.into(), ..self })
    }
}

impl Target {
    /// `None` for a type that is incomplete or absurdly large, or on which compilers disagree.
    pub fn layout_of(self, ty: &Type, named: Named) -> Option<Layout> {
        let size = match ty {
            Type::Primitive(primitive) => match self.class_of(*primitive) {
                Class::Int { bits, .. } | Class::Float { bits } => u64::from(bits / 8),
                _ => return None,
            },
            Type::Pointer { .. } | Type::Function(_) => {
                return self.layout_of(&Type::Primitive(Primitive::UIntPtr), named);
            }
            Type::Named(name) => return named(name),
            Type::Record(record) => return Some(self.lay_out(record, named)?.layout),
            Type::Array(element, length) => {
                let element = self.layout_of(element, named)?;
                let size = element.size.checked_mul(*length).filter(|&size| size < MOST_BYTES)?;
                return Some(Layout { size, ..element });
            }
        };
        let align = if self == Self::Linux32 { size.min(4) } else { size };
        Some(Layout { size, align, asked: 0 })
    }

    /// `None` as for [`layout_of`](Self::layout_of).
    pub fn lay_out(self, record: &Record, named: Named) -> Option<Placement> {
        let asked = record.align.map_or(0, u64::from);
        let mut cursor = Cursor { target: self, record, end: 0, align: asked.max(1), unit: None };
        let (mut starts, mut bits, mut asked) = (Vec::new(), 0, asked);
        let (mut align_without_bits, mut widest) = (cursor.align, 0);
        for field in &record.fields {
            if record.is_union {
                (cursor.end, cursor.unit) = (0, None);
            }
            let layout = self.layout_of(&field.ty, named)?;
            let own = layout.asked.max(field.align.map_or(0, u64::from));
            // Microsoft's compiler lets an attribute win over the pragma, and MinGW does not.
            if cursor.is_windows() && record.pack.is_some_and(|pack| own > pack.into()) {
                return None;
            }
            asked = asked.max(own);
            starts.push(match field.bits.map(u64::from) {
                Some(width) if own > 0 || width > layout.size * 8 => return None,
                // Microsoft has no `packed`, and gcc and clang each make their own of these.
                Some(_) if cursor.is_windows() && field.is_packed && !record.is_packed => {
                    return None;
                }
                Some(0) if cursor.unit.is_some() && cursor.is_packed(field) => return None,
                Some(width) if cursor.is_windows() => {
                    cursor.add_bits_as_microsoft(field, layout, width)
                }
                Some(width) => cursor.add_bits(field, layout, width),
                None => {
                    align_without_bits = align_without_bits.max(cursor.align_of(field, layout));
                    cursor.add(field, layout)
                }
            });
            widest = widest.max(field.bits.map_or(layout.size, |width| width.div_ceil(8).into()));
            bits = Some(cursor.end.max(bits)).filter(|bits| bits / 8 < MOST_BYTES)?;
        }
        let size = bits.div_ceil(8).next_multiple_of(cursor.align);
        // Nor do they agree on whether a bit-field aligns a union, or takes all of its type there.
        let otherwise = (widest.next_multiple_of(align_without_bits), align_without_bits);
        if cursor.is_windows() && record.is_union && (size, cursor.align) != otherwise {
            return None;
        }
        Some(Placement { layout: Layout { size, align: cursor.align, asked }, starts })
    }
}

/// A record as far as its fields have been placed. Each `add` returns the field's first bit.
struct Cursor<'r> {
    target: Target,
    record: &'r Record,
    /// In bits.
    end: u64,
    align: u64,
    /// On Windows, the size of the integer that the last bit-field is in, and its unused bits.
    unit: Option<(u64, u64)>,
}

impl Cursor<'_> {
    fn is_windows(&self) -> bool {
        self.target.meets(Condition::WINDOWS)
    }

    fn is_packed(&self, field: &Field) -> bool {
        self.record.is_packed || field.is_packed
    }

    fn capped(&self, align: u64) -> u64 {
        self.record.pack.map_or(align, |pack| align.min(pack.into()))
    }

    fn align_of(&self, field: &Field, layout: Layout) -> u64 {
        let natural = if self.is_packed(field) { 1 } else { layout.align };
        self.capped(natural.max(field.align.map_or(1, u64::from)))
    }

    fn take(&mut self, align: u64, bits: u64) -> u64 {
        let start = self.end.next_multiple_of(align);
        self.end = start + bits;
        start
    }

    fn add(&mut self, field: &Field, layout: Layout) -> u64 {
        let align = self.align_of(field, layout);
        (self.align, self.unit) = (self.align.max(align), None);
        self.take(align * 8, layout.size * 8)
    }

    fn add_bits(&mut self, field: &Field, layout: Layout, width: u64) -> u64 {
        let is_tight = self.is_packed(field) || self.record.pack.is_some();
        if field.name.is_some() || self.target == Target::LinuxArm {
            self.align = self.align.max(match self.record.pack {
                _ if width == 0 => layout.align,
                Some(_) => self.capped(layout.align),
                None => self.align_of(field, layout),
            });
        }
        let straddles = self.end % (layout.align * 8) + width > layout.size * 8;
        self.take(if width == 0 || straddles && !is_tight { layout.align * 8 } else { 1 }, width)
    }

    /// Neighbours share an integer only if their types have one size.
    fn add_bits_as_microsoft(&mut self, field: &Field, layout: Layout, width: u64) -> u64 {
        match self.unit {
            None if width == 0 => self.end,
            Some(_) if width == 0 => self.add(field, Layout { size: 0, ..layout }),
            Some((size, free)) if size == layout.size && width <= free => {
                self.unit = Some((size, free - width));
                self.end - free
            }
            _ => {
                let start = self.add(field, layout);
                self.unit = Some((layout.size, layout.size * 8 - width));
                start
            }
        }
    }
}
