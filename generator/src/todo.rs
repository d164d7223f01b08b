//! What a maintainer should add to the overrides, or take out of them.

use khronogen_registry::Place;

/// One line of an overrides file to add or to remove.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Todo {
    /// The API whose overrides it is about.
    pub api: String,
    /// What is wrong.
    pub kind: TodoKind,
    /// The C name, or the key of the stale line.
    pub name: String,
    /// The section of the file that `line` is for.
    pub section: &'static str,
    /// A line of TOML.
    pub line: String,
    /// Where a line to remove stands.
    pub place: Option<Place>,
}

/// Why the overrides need work.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum TodoKind {
    /// A constant is in no group, so it is in `sys` alone.
    UngroupedConstant,
    /// Nothing says whether a command is safe, so it is `unsafe`.
    CommandWithoutFacts,
    /// Nothing gives a query's result type, so it can be had as bytes alone.
    QueryWithoutType,
    /// A safe command's parameters have changed, so it is `unsafe` until it is judged again.
    LapsedSafety,
    /// A line matches nothing in the spec.
    StaleOverride,
}
