//! The typed layer. Each `id` is as in [`TypeRef`](super::TypeRef).

use super::{Builder, Function, HandleKind, Query, Shape, Ty, TypeRef};
use foldhash::HashMap;
use khronogen_registry::ir::{self, Version};
use khronogen_templates::Template;

#[derive(Default)]
pub(crate) struct Typed<'a> {
    pub introduction: &'static str,
    /// In the order of the groups of `sys`.
    pub groups: Vec<TypedGroup<'a>>,
    pub synonyms: Vec<Synonym<'a>>,
    pub lists: Vec<List<'a>>,
    pub structs: Vec<Struct<'a>>,
    pub builders: Vec<Builder<'a>>,
    pub handles: Vec<Handle<'a>>,
    /// The tables that the runtime reads.
    pub catalogue: Catalogue<'a>,
    pub extensions: Vec<ExtensionValue<'a>>,
    pub callbacks: Vec<Callback<'a>>,
    pub functions: Vec<Function<'a>>,
    pub queries: Vec<Query<'a>>,
    pub providers: Vec<Provision<'a>>,
    /// The commands that a template's method stands for, each with its path.
    pub in_templates: Vec<(&'a str, &'a str)>,
    /// The names that users see, by id, where the two differ.
    pub renamed: HashMap<String, String>,
    /// Those of their ids that templates use.
    pub aliases: Vec<String>,
    /// The templates that need another unit's feature, each with that.
    pub bridges: &'static [(&'static str, &'static str)],
    /// The packages that templates use if the feature of that name is on, each with its version.
    pub packages: Vec<(&'static str, &'static str)>,
    /// Whether the runtime asks who provides a command.
    pub lists_providers: bool,
    /// An extension, and another that cannot be without it.
    pub proofs: Option<Vec<(&'a str, &'a str)>>,
    /// Without any there are groups alone.
    pub templates: Vec<&'static Template>,
    /// Whether calls go through the process's table, and so can fail.
    pub has_process_table: bool,
}

/// The name of a function or a constant.
#[derive(Clone)]
pub(crate) struct Name<'a> {
    pub c_name: &'a str,
    pub rust: String,
    /// It is not where it is a second name, for templates, of what a user has renamed.
    pub is_public: bool,
}

pub(crate) struct TypedGroup<'a> {
    pub id: String,
    /// Its own, and those of the typedefs that mean the same.
    pub c_names: Vec<&'a str>,
    pub topic: String,
    /// By value, and among equals the one that is printed first.
    pub members: Vec<Member<'a>>,
    /// The masks of the bits that together hold one of several alternatives.
    pub fields: Vec<u64>,
    /// The first of each run of indexed constants, with how many there are.
    pub runs: Vec<(i128, u32)>,
    /// Each member that asks for a list, with the value that asks for its length, and a factor.
    pub lists: Vec<(i128, i128, u8)>,
}

#[derive(Clone)]
pub(crate) struct Member<'a> {
    pub name: Name<'a>,
    pub value: i128,
    /// An index of constants.
    pub constant: usize,
}

/// Another name of a type, or one without its prefix for an item of `sys`.
pub(crate) struct Synonym<'a> {
    pub name: String,
    pub c_name: &'a str,
    /// `None` for the item of `sys`.
    pub of: Option<TypeRef>,
    pub topic: String,
}

#[derive(Default)]
pub(crate) struct Catalogue<'a> {
    /// By C name, each with its constant's name.
    pub extensions: Vec<(&'a ir::Provider, &'a ir::Extension, String)>,
    /// The number of each version.
    pub versions: HashMap<&'a str, Version>,
    /// Ascending, each with its value and those of its planes' formats.
    pub formats: Vec<(i128, &'a ir::Format, Vec<i128>)>,
    /// The indexes of the builders that hold only truth values.
    pub switches: Vec<usize>,
}

/// A property list.
pub(crate) struct List<'a> {
    pub id: String,
    /// The index of the group of its keys.
    pub group: usize,
    /// The constant that ends it, where that is not zero.
    pub end: Option<String>,
    pub keys: Vec<Key<'a>>,
}

/// A method of a property list.
#[derive(Clone)]
pub(crate) struct Key<'a> {
    pub name: Name<'a>,
    pub shape: Shape,
    pub is_list: bool,
    pub is_unsafe: bool,
}

/// The twin of a C struct: the same layout, with typed fields.
#[derive(PartialEq)]
pub(crate) struct Struct<'a> {
    pub id: String,
    pub c_name: &'a str,
    pub fields: Vec<(String, Shape)>,
    pub align: Option<u32>,
}

pub(crate) struct Handle<'a> {
    pub id: String,
    /// Its own, and those of the typedefs that mean the same.
    pub c_names: Vec<&'a str>,
    pub kind: HandleKind,
    pub retain: Option<&'a str>,
    pub release: Option<&'a str>,
    pub is_exclusive: bool,
    /// The template's type that a counted handle carries beside C's.
    pub state: Option<String>,
    /// Where it is an alias of the runtime's generic type: its file, and the value for its kind.
    pub generic: Option<(String, i128)>,
    /// For its documentation.
    pub example: &'static str,
}

/// The value whose methods are an extension's commands.
pub(crate) struct ExtensionValue<'a> {
    pub id: String,
    pub provider: &'a ir::Provider,
    pub extension: &'a ir::Extension,
}

pub(crate) struct Callback<'a> {
    pub id: &'a str,
    /// The typedef of its C type, if that has one.
    pub c_name: Option<&'a str>,
    pub signature: &'a ir::Signature,
    pub runs_once: bool,
    pub when: &'a str,
    /// One for each C parameter, with its Rust name.
    pub arguments: Vec<(String, Given)>,
    /// What the closure returns, with the constant for when it cannot.
    pub returns: Option<(Shape, &'a str)>,
    /// The commands or the constant that take it.
    pub taken_by: Vec<&'a str>,
}

/// What a closure gets of one argument. A `count` is a parameter's index.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Given {
    Value {
        shape: Shape,
        is_nullable: bool,
    },
    Text {
        count: Option<usize>,
    },
    Slice {
        item: Shape,
        count: usize,
    },
    /// One struct, unless the pointer is null.
    Reference(Shape),
    /// Nothing: it is the `user_data`.
    Token,
    /// Nothing: it counts another.
    Count,
    Nothing,
}

/// The commands that a version or an extension gives, whether that is selected or not.
#[derive(Default)]
pub(crate) struct Provision<'a> {
    /// The only API in which it counts.
    pub api: &'a str,
    pub version: Option<Version>,
    pub extension: &'a str,
    pub commands: Vec<&'a str>,
    /// The commands that it gives under another symbol, each with that one's rank.
    pub aliases: Vec<(&'a str, u8, &'a str)>,
}

impl Given {
    pub fn ty(&self) -> Option<Ty> {
        Some(match self {
            Self::Value { shape, is_nullable } => shape.input().optional_if(*is_nullable),
            Self::Text { .. } => Ty::text(),
            Self::Slice { item, .. } => item.ty().slice(false),
            Self::Reference(item) => item.ty().borrowed(false).optional_if(true),
            Self::Token | Self::Count | Self::Nothing => return None,
        })
    }
}

impl Handle<'_> {
    pub fn is_like(&self, other: &Self) -> bool {
        (&self.id, self.kind, self.retain, self.release, self.is_exclusive)
            == (&other.id, other.kind, other.retain, other.release, other.is_exclusive)
    }
}

impl Typed<'_> {
    /// The name that users see.
    pub fn shown<'n>(&'n self, id: &'n str) -> &'n str {
        self.renamed.get(id).map_or(id, String::as_str)
    }
}
