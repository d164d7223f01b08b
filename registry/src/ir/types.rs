//! C's types.

use super::Facts;

/// A C type, as written: typedef names are not expanded.
#[derive(Debug, Clone, PartialEq)]
pub enum Type {
    /// A type that C or its standard headers define.
    Primitive(Primitive),
    /// The [`TypeDef`](super::TypeDef) of this name. `struct x` and `enum x` are `x`.
    Named(String),
    /// A pointer. Only the constness of what is pointed to is kept.
    Pointer {
        /// What is pointed to.
        to: Box<Type>,
        /// Whether that is `const`.
        is_const: bool,
    },
    /// An array with its evaluated length. An array parameter has become a pointer.
    Array(Box<Type>, u64),
    /// A *pointer* to a function.
    Function(Box<Signature>),
    /// A struct or union without a name, as the type of a field.
    Record(Box<Record>),
}

/// The types that need no definition. The widths of `long`, `size_t` and their kin, and the sign
/// of `char`, are the target's.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Primitive {
    Void,
    Bool,
    Char,
    SChar,
    UChar,
    Short,
    UShort,
    Int,
    UInt,
    Long,
    ULong,
    LongLong,
    ULongLong,
    Float,
    Double,
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    /// `size_t`
    Size,
    /// `ptrdiff_t`, `ssize_t`
    PtrDiff,
    /// `intptr_t`
    IntPtr,
    /// `uintptr_t`
    UIntPtr,
}

/// What a function takes and returns.
#[derive(Debug, Clone, PartialEq)]
pub struct Signature {
    /// The return type.
    pub returns: Type,
    /// The group of constants that the spec says the result is one of.
    pub returns_group: Option<String>,
    /// The parameters, in order.
    pub params: Vec<Param>,
}

/// One parameter of a function.
#[derive(Debug, Clone, PartialEq)]
pub struct Param {
    /// Its name; `arg0`, `arg1`, … by position where the spec gives none.
    pub name: String,
    /// Its type.
    pub ty: Type,
    /// What the spec says of it.
    pub facts: Facts,
}

/// The body of a struct or union.
#[derive(Debug, Clone, PartialEq)]
pub struct Record {
    /// Whether the fields overlap.
    pub is_union: bool,
    /// The fields, in order.
    pub fields: Vec<Field>,
    /// An alignment asked for on the whole record.
    pub align: Option<u32>,
    /// Whether it has the attribute `packed`.
    pub is_packed: bool,
    /// The most that `#pragma pack` lets a field be aligned to.
    pub pack: Option<u32>,
}

/// One member of a [`Record`].
#[derive(Debug, Clone, PartialEq)]
pub struct Field {
    /// `None` for an anonymous struct or union, and for a bit-field that only pads.
    pub name: Option<String>,
    /// Its type.
    pub ty: Type,
    /// An alignment asked for on this field.
    pub align: Option<u32>,
    /// Whether it has the attribute `packed`.
    pub is_packed: bool,
    /// The width, if this is a bit-field.
    pub bits: Option<u32>,
    /// What the spec says of it.
    pub facts: Facts,
}

impl Type {
    /// The innermost item of an array; any other type itself.
    pub fn array_item(&self) -> &Self {
        if let Self::Array(item, _) = self { item.array_item() } else { self }
    }

    /// Calls `visit` with each typedef name in this type.
    pub fn visit_names<'a>(&'a self, visit: &mut impl FnMut(&'a str)) {
        match self {
            Self::Named(name) => visit(name),
            _ => self.parts().for_each(|part| part.visit_names(visit)),
        }
    }

    /// The types that this one is directly made from.
    pub fn parts(&self) -> impl Iterator<Item = &Type> {
        let (first, params, fields): (_, &[Param], &[Field]) = match self {
            Self::Primitive(_) | Self::Named(_) => (None, &[], &[]),
            Self::Pointer { to: inner, .. } | Self::Array(inner, _) => (Some(&**inner), &[], &[]),
            Self::Function(signature) => (Some(&signature.returns), &signature.params, &[]),
            Self::Record(record) => (None, &[], &record.fields),
        };
        let params = params.iter().map(|param| &param.ty);
        first.into_iter().chain(params).chain(fields.iter().map(|field| &field.ty))
    }

    pub(crate) fn depth(&self) -> usize {
        1 + self.parts().map(Self::depth).max().unwrap_or(0)
    }

    /// How many types are written in this one, itself included.
    pub(crate) fn weight(&self) -> usize {
        1 + self.parts().map(Self::weight).sum::<usize>()
    }
}

impl Signature {
    /// The type of the result, then those of the parameters.
    pub fn types(&self) -> impl Iterator<Item = &Type> {
        std::iter::once(&self.returns).chain(self.params.iter().map(|param| &param.ty))
    }
}
