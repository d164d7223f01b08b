//! What each C type name stands for.

use foldhash::{HashMap, HashSet};
use khronogen_registry::ir::{Primitive, Record, Signature, Type, TypeDef};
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
    /// It differs between targets or is a Rust type, so it can only be passed along.
    Varying,
    /// Nothing is known of it, so it can only be pointed to.
    Opaque,
}

#[derive(Clone, Copy)]
pub(crate) enum Meaning<'a> {
    Alias(&'a Type),
    Is(Bare<'a>),
}

#[derive(Default)]
pub(crate) struct Types<'a> {
    by_name: HashMap<&'a str, (&'a TypeDef, Meaning<'a>)>,
    pub pointers_are_64_bit: bool,
    /// The records that have C's layout only through padding, which Rust takes for integers.
    pub passed_otherwise: HashSet<&'a str>,
    /// Those that are opaque though C defines them.
    pub left_out: HashSet<&'a str>,
}

impl<'a> Types<'a> {
    pub fn define(&mut self, def: &'a TypeDef, meaning: Meaning<'a>) {
        self.by_name.insert(&def.name, (def, meaning));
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

    /// The Rust type of the number that `ty` stands for.
    pub fn number(&self, ty: &Type) -> Option<&'static str> {
        match self.bare(ty) {
            Bare::Primitive(primitive) => Some(primitive_names(primitive).1),
            _ => None,
        }
    }

    pub fn is_pointer(&self, ty: &Type) -> bool {
        matches!(self.bare(ty), Bare::Pointer { .. })
    }

    pub fn is_void_pointer(&self, ty: &Type) -> bool {
        matches!(self.bare(ty), Bare::Pointer { to, .. } if self.is(to, Primitive::Void))
    }

    pub fn integer(&self, ty: &Type) -> Option<Integer> {
        let Bare::Primitive(primitive) = self.bare(ty) else { return None };
        Integer::of(primitive, self.pointers_are_64_bit)
    }
}

/// The name that says what C says, and the plainest one that is right on every target with `std`.
pub(crate) fn primitive_names(primitive: Primitive) -> (&'static str, &'static str) {
    let same = |name| (name, name);
    match primitive {
        Primitive::Void => same("c_void"),
        Primitive::Bool => same("bool"),
        Primitive::Char => same("c_char"),
        Primitive::SChar => ("c_schar", "i8"),
        Primitive::UChar => ("c_uchar", "u8"),
        Primitive::Short => ("c_short", "i16"),
        Primitive::UShort => ("c_ushort", "u16"),
        Primitive::Int => ("c_int", "i32"),
        Primitive::UInt => ("c_uint", "u32"),
        Primitive::Long => same("c_long"),
        Primitive::ULong => same("c_ulong"),
        Primitive::LongLong => ("c_longlong", "i64"),
        Primitive::ULongLong => ("c_ulonglong", "u64"),
        Primitive::Float => same("f32"),
        Primitive::Double => same("f64"),
        Primitive::I8 => same("i8"),
        Primitive::U8 => same("u8"),
        Primitive::I16 => same("i16"),
        Primitive::U16 => same("u16"),
        Primitive::I32 => same("i32"),
        Primitive::U32 => same("u32"),
        Primitive::I64 => same("i64"),
        Primitive::U64 => same("u64"),
        Primitive::Size | Primitive::UIntPtr => same("usize"),
        Primitive::PtrDiff | Primitive::IntPtr => same("isize"),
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
