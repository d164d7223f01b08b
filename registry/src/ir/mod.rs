//! One description for every API. It says what C says, and who provides each name.
//!
//! Every reader guarantees that each name is a C identifier, that lists are in the order that
//! their documentation gives whatever the order of the spec, and that typedefs have no cycles.

mod condition;
mod expr;
mod facts;
mod format;
mod items;
mod layout;
mod lookup;
mod provider;
mod rename;
mod types;
mod variants;

pub use crate::c::Target;
pub use condition::Condition;
pub use expr::{BinaryOp, Expr, UnaryOp};
pub use facts::{Facts, Length};
pub use format::{Component, Format, Plane};
pub use items::{
    Block, Command, Constant, Deprecation, Handle, Macro, Skipped, TypeDef, TypeKind, Value,
};
pub use layout::{Layout, Placement};
pub(crate) use lookup::{Named, entries, find, position};
pub use provider::{Extension, Provider, ProviderKind, Section, Version};
pub use types::{Field, Param, Primitive, Record, Signature, Type};

/// All that one spec declares.
///
/// Each list is sorted by name. A name stands more than once only with different [`Condition`]s
/// or, for constants, different [`Constant::api`]s.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Registry {
    /// Which API this is: `opencl`, `cuda`, `gl`, `egl`, or a lower-case identifier that the
    /// reader derived from the content of another registry, such as `glx`.
    pub api: String,
    /// Every named type, those that are used and never defined included.
    pub types: Vec<TypeDef>,
    /// Enumerants and object-like macros that have a value.
    pub constants: Vec<Constant>,
    /// Function-like macros that compute an integer.
    pub macros: Vec<Macro>,
    /// Functions that a driver exports.
    pub commands: Vec<Command>,
    /// Versions, extensions and headers.
    pub providers: Vec<Provider>,
    /// Names that the spec has and the IR has no form for. A type among them is `Foreign`.
    pub skipped: Vec<Skipped>,
    /// What the registry says of each format of texels.
    pub formats: Vec<Format>,
    /// For each other API of the registry, under its name, the items that it defines in another way.
    pub variants: Vec<Registry>,
    /// The targets that it says nothing of, as its header cannot be read or called there.
    pub not_on: Vec<Condition>,
}
