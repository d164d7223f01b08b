//! How each command's calls are shown by the feature `trace`. `templates/src/trace/signature.rs` has the
//! meaning of each part.

use khronogen_registry::ir::Primitive;
use std::collections::BTreeMap;

#[derive(Default)]
pub(crate) struct Trace<'a> {
    /// By slot.
    pub commands: Vec<TracedCommand<'a>>,
    /// By the name of their group.
    pub names: BTreeMap<&'a str, Names<'a>>,
    /// Whether a constant is looked for in all groups, when its own lacks it.
    pub mixes_groups: bool,
    pub error_query: Option<(&'a str, Option<[&'a str; 2]>)>,
}

#[derive(PartialEq)]
pub(crate) struct TracedCommand<'a> {
    pub name: &'a str,
    pub params: Vec<(&'a str, Shown<'a>)>,
    pub result: Shown<'a>,
}

#[derive(Default)]
pub(crate) struct Names<'a> {
    pub is_flags: bool,
    pub fields: Vec<i64>,
    pub members: Vec<(i64, &'a str)>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Shown<'a> {
    Unseen,
    Is(Notation<'a>),
    Status(Notation<'a>),
    Text(Option<usize>),
    Texts(usize, Option<(usize, Item<'a>)>),
    Reads(Item<'a>, Extent),
    Writes(Item<'a>, Extent),
    Reports(Item<'a>),
}

/// With a type of its size.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Item<'a>(pub Notation<'a>, pub Primitive);

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Extent {
    Fixed(usize),
    By(usize, usize),
    With(usize, usize),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Notation<'a> {
    /// Perhaps with the group that names it.
    Integer {
        is_signed: bool,
        group: Option<&'a str>,
    },
    Float,
    Address,
}
