//! What each type name stands for, once the overrides have defined the foreign ones.

use super::LeftOut;
use foldhash::{HashMap, HashSet};
use khronogen_registry::ir::{Field, Primitive, Record, Signature, Type, TypeDef, TypeKind};
use khronogen_registry::overrides::{ApiFacts, ForeignType};
use khronogen_registry::{Diagnostic, Overrides, Result};
use std::ops::RangeInclusive;

/// A type with its typedefs taken away.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Bare<'a> {
    Primitive(Primitive),
    Pointer {
        to: &'a Type,
        is_const: bool,
    },
    Array(&'a Type),
    Function(&'a Signature),
    Record(&'a Record),
    /// It differs between targets, so it can only be passed along.
    Varying,
    /// Nothing is known of it, so it can only be pointed to.
    Opaque,
}

#[derive(Clone, Copy)]
enum Meaning<'a> {
    Alias(&'a Type),
    Is(Bare<'a>),
}

pub(crate) struct Types<'a> {
    by_name: HashMap<&'a str, (&'a TypeDef, Meaning<'a>)>,
    api: &'a ApiFacts,
}

impl<'a> Types<'a> {
    /// A definition that Rust cannot follow becomes opaque, and is added to `left_out`.
    pub fn new(
        defs: &[&'a TypeDef],
        overrides: &'a Overrides,
        api: &'a ApiFacts,
        left_out: &mut Vec<LeftOut<'a>>,
    ) -> Result<Self> {
        let mut types = Self { by_name: HashMap::default(), api };
        for &def in defs {
            let meaning = match (&def.kind, overrides.types.get(&def.name)) {
                _ if types.by_name.contains_key(def.name.as_str()) => Meaning::Is(Bare::Varying),
                (TypeKind::Alias(ty), _) => Meaning::Alias(ty),
                (TypeKind::Record(record), _) => Meaning::Is(Bare::Record(record)),
                (TypeKind::Enum(repr), _) => Meaning::Is(Bare::Primitive(*repr)),
                (TypeKind::Foreign, Some(ForeignType::Everywhere(ty))) => Meaning::Alias(&ty.0),
                (TypeKind::Foreign, Some(_)) => Meaning::Is(Bare::Varying),
                (TypeKind::Foreign | TypeKind::Opaque, _) => Meaning::Is(Bare::Opaque),
            };
            types.by_name.insert(&def.name, (def, meaning));
        }
        for def in defs.iter().filter(|def| def.kind == TypeKind::Foreign) {
            types.check_override(&def.name, overrides)?;
        }

        // A type that becomes opaque takes those that hold it by value with it.
        loop {
            let known = left_out.len();
            for &def in defs {
                let obstacle = match &def.kind {
                    _ if types.is_opaque(&def.name) => None,
                    TypeKind::Record(record) => types.record_obstacle(record),
                    TypeKind::Alias(ty) => types.inner_obstacle(ty),
                    _ => None,
                };
                if let Some(reason) = obstacle {
                    types.by_name.insert(&def.name, (def, Meaning::Is(Bare::Opaque)));
                    left_out
                        .push(LeftOut { name: &def.name, reason: format!("opaque, as {reason}") });
                }
            }
            if left_out.len() == known {
                return Ok(types);
            }
        }
    }

    /// An override may name only types that exist, and not lead back to the one it defines.
    fn check_override(&self, name: &'a str, overrides: &'a Overrides) -> Result<()> {
        let Some(entry) = overrides.types.matching(name).next_back() else { return Ok(()) };
        let (mut unvisited, mut seen) = (Vec::new(), HashSet::default());
        entry.facts.all().for_each(|ty| ty.visit_names(&mut |name| unvisited.push(name)));
        while let Some(used) = unvisited.pop() {
            let problem = match self.by_name.get(used) {
                None => format!("the spec has no type `{used}`"),
                Some(_) if used == name => format!("`{name}` is defined in terms of itself"),
                Some((_, Meaning::Alias(ty))) if seen.insert(used) => {
                    ty.visit_names(&mut |name| unvisited.push(name));
                    continue;
                }
                Some(_) => continue,
            };
            return Err(Diagnostic::error(problem).at(entry.place.clone()));
        }
        Ok(())
    }

    pub fn def(&self, name: &str) -> Option<&'a TypeDef> {
        self.by_name.get(name).map(|(def, _)| *def)
    }

    /// Whether `name` itself is emitted as an opaque struct.
    pub fn is_opaque(&self, name: &str) -> bool {
        matches!(self.by_name.get(name), Some((_, Meaning::Is(Bare::Opaque))))
    }

    /// Whether every name in `ty` is a type of the selection.
    pub fn has_all(&self, ty: &Type) -> bool {
        let mut found = true;
        ty.visit_names(&mut |name| found &= self.by_name.contains_key(name));
        found
    }

    /// `name`, the typedef that it is an alias of, and so on.
    pub fn chain(&self, name: &str) -> impl Iterator<Item = &'a TypeDef> {
        let next = |(_, meaning): &&(&TypeDef, Meaning)| match meaning {
            Meaning::Alias(Type::Named(name)) => self.by_name.get(name.as_str()),
            _ => None,
        };
        std::iter::successors(self.by_name.get(name), next).map(|(def, _)| *def)
    }

    /// As [`chain`](Self::chain), for a type that may not be a name.
    pub fn names_of(&self, ty: &Type) -> impl Iterator<Item = &'a TypeDef> {
        self.chain(if let Type::Named(name) = ty { name } else { "" })
    }

    pub fn bare<'t>(&self, mut ty: &'t Type) -> Bare<'t>
    where
        'a: 't,
    {
        loop {
            return match ty {
                Type::Primitive(primitive) => Bare::Primitive(*primitive),
                Type::Pointer { to, is_const } => Bare::Pointer { to, is_const: *is_const },
                Type::Array(item, _) => Bare::Array(item),
                Type::Function(signature) => Bare::Function(signature),
                Type::Record(record) => Bare::Record(record),
                Type::Named(name) => match self.by_name.get(name.as_str()) {
                    Some((_, Meaning::Alias(target))) => {
                        ty = target;
                        continue;
                    }
                    Some((_, Meaning::Is(bare))) => *bare,
                    None => Bare::Opaque,
                },
            };
        }
    }

    pub fn is(&self, ty: &Type, primitive: Primitive) -> bool {
        self.bare(ty) == Bare::Primitive(primitive)
    }

    pub fn is_void_pointer(&self, ty: &Type) -> bool {
        matches!(self.bare(ty), Bare::Pointer { to, .. } if self.is(to, Primitive::Void))
    }

    pub fn integer(&self, ty: &Type) -> Option<Integer> {
        let Bare::Primitive(primitive) = self.bare(ty) else { return None };
        Integer::of(primitive, self.api.only_64_bit)
    }

    /// Why a command with this signature cannot be bound.
    pub fn signature_obstacle(&self, signature: &Signature) -> Option<String> {
        let returns = Some(&signature.returns).filter(|ty| !self.is(ty, Primitive::Void));
        signature
            .params
            .iter()
            .map(|param| &param.ty)
            .chain(returns)
            .find_map(|ty| self.value_obstacle(ty))
    }

    pub fn value_obstacle(&self, ty: &Type) -> Option<String> {
        match (self.bare(ty), ty) {
            (Bare::Opaque | Bare::Primitive(Primitive::Void), _) => Some(format!(
                "it takes `{ty}` by value, which has no definition (see `[types]` in the overrides)"
            )),
            _ => self.inner_obstacle(ty),
        }
    }

    fn inner_obstacle(&self, ty: &Type) -> Option<String> {
        match ty {
            Type::Primitive(_) | Type::Named(_) => None,
            Type::Pointer { to, .. } => self.inner_obstacle(to),
            Type::Array(item, _) => self.value_obstacle(item),
            Type::Function(signature) => self.signature_obstacle(signature),
            Type::Record(_) => Some("it uses a struct or union that has no name".to_owned()),
        }
    }

    fn record_obstacle(&self, record: &Record) -> Option<String> {
        if record.fields.is_empty() {
            return Some("it has no fields".to_owned());
        }
        record.fields.iter().find_map(|field| match field.ty.array_item() {
            _ if field.bits.is_some() => Some("it has a bit-field".to_owned()),
            Type::Record(inner) => self.record_obstacle(inner),
            item => self.value_obstacle(item),
        })
    }

    /// The alignment that C gives the record, where Rust would give it less on some target.
    pub fn extra_record_alignment(&self, record: &Record) -> Option<u32> {
        record
            .fields
            .iter()
            .filter_map(|field| self.extra_alignment(field))
            .chain(record.align)
            .max()
    }

    /// The alignment of the empty field that must go before this one to give it C's offset.
    pub fn marker_alignment(&self, record: &Record, index: usize) -> Option<u32> {
        let align = self.extra_alignment(&record.fields[index]).filter(|_| !record.is_union)?;
        let fills_units = |field: &Field| {
            self.integer(field.ty.array_item())
                .is_some_and(|integer| !integer.varies && (integer.bits / 8) % align == 0)
        };
        (!record.fields[..index].iter().all(fills_units)).then_some(align)
    }

    /// The alignment that C gives a field of this type, where Rust would give it less on some target.
    fn extra_alignment(&self, field: &Field) -> Option<u32> {
        let item = field.ty.array_item();
        let align = self
            .names_of(item)
            .filter_map(|def| def.align)
            .filter(|_| !self.api.unaligned_typedefs)
            .chain(field.align)
            .max()?;
        let bytes = match self.bare(item) {
            Bare::Primitive(Primitive::Float) => 4,
            Bare::Primitive(Primitive::Double) => 8,
            _ => self.integer(item).map_or(1, |integer| integer.bits / 8),
        };
        // 32-bit x86 aligns nothing to more than four bytes by itself.
        (align > if self.api.only_64_bit { bytes } else { bytes.min(4) }).then_some(align)
    }
}

/// What an integer type is on every target.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Integer {
    pub signed: bool,
    /// The least that it has.
    pub bits: u32,
    /// Whether it is as wide as a pointer, or as `long`.
    pub varies: bool,
}

impl Integer {
    pub fn of(primitive: Primitive, pointers_are_64_bit: bool) -> Option<Self> {
        use Primitive::*;
        let pointer = if pointers_are_64_bit { 64 } else { 32 };
        let (signed, bits, varies) = match primitive {
            Void | Bool | Float | Double => return None,
            // Its sign is the target's, so only seven bits are sure.
            Char => (false, 7, true),
            SChar | I8 => (true, 8, false),
            UChar | U8 => (false, 8, false),
            Short | I16 => (true, 16, false),
            UShort | U16 => (false, 16, false),
            Int | I32 => (true, 32, false),
            UInt | U32 => (false, 32, false),
            LongLong | I64 => (true, 64, false),
            ULongLong | U64 => (false, 64, false),
            Long => (true, 32, true),
            ULong => (false, 32, true),
            PtrDiff | IntPtr => (true, pointer, true),
            Size | UIntPtr => (false, pointer, true),
        };
        Some(Self { signed, bits, varies })
    }

    pub fn range(self) -> RangeInclusive<i128> {
        if self.signed {
            -(1 << (self.bits - 1))..=(1 << (self.bits - 1)) - 1
        } else {
            0..=(1 << self.bits) - 1
        }
    }

    /// Whether the two have one layout, so that an array of one is an array of the other.
    pub fn is_as_wide_as(self, other: Self) -> bool {
        (self.bits, self.varies) == (other.bits, other.varies)
    }
}
