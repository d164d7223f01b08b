//! The named things that a spec declares.

use super::{Condition, Expr, Primitive, Record, Signature, Type};

/// The spec advises against an item.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Deprecation {
    /// The version of the API that deprecated it, if the spec says.
    pub since: Option<super::Version>,
}

/// A named type.
#[derive(Debug, Clone, PartialEq)]
pub struct TypeDef {
    /// The typedef's name, or the tag of a struct, union or enum.
    pub name: String,
    /// What it is.
    pub kind: TypeKind,
    /// What kind of handle the spec says that it is.
    pub handle: Option<Handle>,
    /// Whether the spec says that it is a set of bits.
    pub is_flags: bool,
    /// Whether only drivers fill it in.
    pub is_returned: bool,
    /// The structs in whose chains it may stand, sorted.
    pub extends: Vec<String>,
    /// An alignment asked for on the typedef.
    pub align: Option<u32>,
    /// Where it holds; `None` is everywhere.
    pub condition: Option<Condition>,
    /// Whether it is deprecated.
    pub deprecated: Option<Deprecation>,
}

/// A typedef that stands for one of the driver's objects.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Handle {
    /// Whether a loader finds the driver through it.
    pub is_dispatchable: bool,
    /// The kind of handle that it is made from.
    pub parent: Option<String>,
    /// The constant that stands for its kind.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub object_type: Option<String>,
}

impl std::fmt::Display for Handle {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(if self.is_dispatchable { "dispatchable" } else { "not dispatchable" })?;
        self.parent.iter().try_for_each(|parent| write!(f, ", made from {parent}"))
    }
}

/// What a [`TypeDef`] is.
///
/// `typedef struct tag { … } name;` is one `Record` called `name`, and `tag` is an `Alias` of it.
/// Enums go the same way.
#[derive(Debug, Clone, PartialEq)]
pub enum TypeKind {
    /// Another name for a type. A handle is an alias of a pointer to an `Opaque`.
    Alias(Type),
    /// A struct or union.
    Record(Record),
    /// A C enum with this underlying type. Its enumerators are constants of this type.
    Enum(Primitive),
    /// A struct that is declared and never defined.
    Opaque,
    /// A name that the spec uses and leaves to another header, such as `HANDLE`.
    Foreign,
}

/// An evaluated constant expression.
#[derive(Debug, Clone, PartialEq)]
pub enum Value {
    /// An integer, in the range of the constant's type; or an address, if that is a pointer.
    Int(i128),
    /// The bits of an `f64`, so that a NaN equals itself. A `float` has been rounded to one.
    Float(u64),
    /// A string literal.
    Text(String),
}

/// A named value.
#[derive(Debug, Clone, PartialEq)]
pub struct Constant {
    /// Its C name.
    pub name: String,
    /// Its value.
    pub value: Value,
    /// The type that C gives the expression: that of a cast, a suffix or the enum, if any.
    pub ty: Type,
    /// The groups that the spec puts it in, sorted: `group` attributes, its C enum, and the words
    /// with an underscore in the `comment` of each `<require>` that names it. Those words are
    /// hints: they may be misspelled, or name no type.
    pub groups: Vec<String>,
    /// The `<enums>` block that defines it.
    pub block: Option<Block>,
    /// Whether an XML registry has it as a `#define` among its types, not as an `<enum>`.
    pub listed_as_type: bool,
    /// Whether the spec defines it as another name of a constant.
    pub is_alias: bool,
    /// The only API of the registry (`gl`, `gles2`, …) in which it has this value.
    pub api: Option<String>,
    /// Where it holds; `None` is everywhere.
    pub condition: Option<Condition>,
    /// Whether it is deprecated.
    pub deprecated: Option<Deprecation>,
}

/// An `<enums>` block that has a `name` or a `group`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Block {
    /// That name, trimmed. Not always an identifier: `ErrorCodes.1000`.
    pub name: String,
    /// Whether the spec calls it a bitmask.
    pub is_bitmask: bool,
}

/// A function-like macro that computes an integer.
#[derive(Debug, Clone, PartialEq)]
pub struct Macro {
    /// Its C name.
    pub name: String,
    /// The names of its parameters.
    pub params: Vec<String>,
    /// Its body, over those parameters and the registry's constants.
    pub body: Expr,
    /// The type that it computes in, where its casts and literals tell.
    pub ty: Option<Type>,
}

/// A function that a driver exports.
#[derive(Debug, Clone, PartialEq)]
pub struct Command {
    /// Its documented name.
    pub name: String,
    /// The symbol that the name binds to, where that is not the name itself.
    pub symbol: Option<String>,
    /// Other symbols with the same signature and meaning, best first: a registry's aliases, in
    /// both directions, or a header's older versions of the symbol.
    pub fallbacks: Vec<String>,
    /// The oldest driver that has the symbol or a fallback, where no provider tells.
    pub since: Option<super::Version>,
    /// What it takes and returns.
    pub signature: Signature,
    /// The constants that it may return when it has not failed, where the spec lists them.
    pub successes: Vec<String>,
    /// Where it exists; `None` is everywhere.
    pub condition: Option<Condition>,
    /// Whether it is deprecated.
    pub deprecated: Option<Deprecation>,
}

/// A name that the IR has no form for.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Skipped {
    /// Its C name.
    pub name: String,
    /// Why, in the reader's words.
    pub reason: String,
}

impl Skipped {
    /// The reason for a function that a driver exports and Rust cannot call through a table.
    pub const VARIADIC: &str = "a function with variable arguments";
}

impl TypeDef {
    /// A type that holds everywhere, with nothing else said of it.
    pub fn new(name: impl Into<String>, kind: TypeKind) -> Self {
        Self {
            name: name.into(),
            kind,
            handle: None,
            is_flags: false,
            is_returned: false,
            extends: Vec::new(),
            align: None,
            condition: None,
            deprecated: None,
        }
    }
}

impl Constant {
    /// A constant that holds everywhere, with nothing else said of it.
    pub fn new(name: impl Into<String>, value: Value, ty: Type) -> Self {
        Self {
            name: name.into(),
            value,
            ty,
            groups: Vec::new(),
            block: None,
            listed_as_type: false,
            is_alias: false,
            api: None,
            condition: None,
            deprecated: None,
        }
    }
}

impl Command {
    /// The symbol that it binds to, then its fallbacks.
    pub fn symbols(&self) -> impl Iterator<Item = &str> {
        std::iter::once(self.symbol.as_ref().unwrap_or(&self.name))
            .chain(&self.fallbacks)
            .map(String::as_str)
    }

    /// A command that exists everywhere, with nothing else said of it.
    pub fn new(name: impl Into<String>, signature: Signature) -> Self {
        Self {
            name: name.into(),
            symbol: None,
            fallbacks: Vec::new(),
            since: None,
            signature,
            successes: Vec::new(),
            condition: None,
            deprecated: None,
        }
    }
}
