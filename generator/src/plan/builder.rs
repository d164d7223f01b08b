//! A struct of C's with typed fields, a lifetime for what it points to, and setters.

use super::{Record, Shape};
use khronogen_registry::ir;

pub(crate) struct Builder<'a> {
    pub id: String,
    pub ir: &'a ir::TypeDef,
    pub topic: String,
    /// What goes into its `#[cfg(…)]`.
    pub predicate: Option<String>,
    /// Its form in `sys`.
    pub record: Record,
    pub has_lifetime: bool,
    pub chain: Option<Chain<'a>>,
    /// One for each of the record's.
    pub fields: Vec<BuilderField>,
    pub setters: Vec<Setter>,
    /// The standard traits that compare it.
    pub derives: &'static str,
}

/// A struct whose first field tells its type, and whose second leads to another such.
pub(crate) struct Chain<'a> {
    pub tag: i128,
    /// Whether a chain may start at it. The link of any other is never followed from itself.
    pub is_root: bool,
    pub is_extended: bool,
    /// The C name and the id of each struct in whose chain it may stand.
    pub extends: Vec<(&'a str, String)>,
}

pub(crate) struct BuilderField {
    pub name: String,
    pub ty: FieldTy,
    /// Whether it holds a struct with a tag, so that it is not all zero by default.
    pub has_tag: bool,
    pub shown: Shown,
}

#[derive(Clone, PartialEq)]
pub(crate) enum FieldTy {
    Of(Shape),
    Array(Box<FieldTy>, u64),
    Pointer {
        to: Box<FieldTy>,
        is_const: bool,
    },
    /// The two fields of a [`Chain`].
    Tag,
    Link,
}

/// How `Debug` prints a field.
#[derive(Clone, PartialEq)]
pub(crate) enum Shown {
    Whole,
    /// An array, as far as this field counts. A method of its own name gives that part.
    Counted(usize),
    Not,
}

/// Fields are named by their index.
pub(crate) struct Setter {
    pub name: String,
    pub kind: SetterKind,
}

pub(crate) enum SetterKind {
    Value(usize),
    /// `bool` for the runtime's type.
    Switch(usize),
    Reference(usize),
    Text(usize),
    /// Arrays that are of no use without one another, with what counts them.
    Arrays {
        arrays: Vec<Array>,
        count: Option<Count>,
    },
    /// A count that has a meaning without the arrays that it counts.
    Count {
        field: usize,
        arrays: Vec<usize>,
    },
    /// The methods of `sys` for a bit-field, and its type.
    Bits {
        getter: String,
        setter: String,
        shape: Shape,
    },
}

pub(crate) struct Array {
    pub field: usize,
    pub param: String,
    pub item: Item,
}

pub(crate) enum Item {
    Value(FieldTy),
    Reference(FieldTy),
}

pub(crate) struct Count {
    pub field: usize,
    pub in_bytes: bool,
    /// Whether the array may be left out.
    pub is_optional: bool,
    /// The other arrays that it counts.
    pub others: Vec<usize>,
}

impl FieldTy {
    /// The innermost item of an array; any other type itself.
    pub fn array_item(&self) -> &Self {
        if let Self::Array(item, _) = self { item.array_item() } else { self }
    }
}
