//! A parameter's facts, whether its spec or an override gives them.

use super::{Identifier, ParamKeys, TypeName};
use crate::ir::{Facts, Length};

/// All that is known of a parameter, a field or a result.
#[derive(Debug, Clone, Default)]
#[allow(missing_docs)]
pub struct ParamFacts {
    pub passing: Passing,
    /// The type that an override gives it.
    pub ty: Option<TypeName>,
    /// The group that its spec gives it.
    pub group: Option<String>,
    pub len: Option<Length>,
    pub padded_to: Option<usize>,
    pub null: Null,
    pub ownership: Ownership,
    pub mutates: Option<bool>,
    pub blocks: Option<bool>,
    pub is_in_elements: bool,
    pub is_inert: bool,
    pub is_parent: bool,
    pub check: Option<Identifier>,
    pub undo: Option<Identifier>,
    /// Its facts in the second function for its command.
    pub other: Option<Box<ParamFacts>>,
}

/// How it goes between Rust and C.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum Passing {
    /// As its type and its length suggest.
    #[default]
    ByRule,
    /// The same, but it is no result.
    In,
    /// One value, which is returned.
    Out,
    /// As in C.
    Raw,
    /// Zero or null.
    Hidden,
    /// The call's status.
    Status,
    /// What some queries take.
    QueryInput,
    /// A closure of this type.
    Closure(Identifier),
    /// A result that the caller asks for through this trait.
    Request(Identifier),
    /// One value, whose size goes into this parameter.
    SizedBy(Identifier),
    /// An array whose length the driver tells through `total`, perhaps in answer to a `query`.
    #[allow(missing_docs)]
    Filled { total: Identifier, query: Option<Identifier> },
    /// A few numbers, which are returned. Perhaps a parameter names them.
    Asked(Option<Identifier>),
    /// An array that is returned, of which this parameter tells how much is filled.
    Grown(Identifier),
    /// An array of one, which is given or returned as that value.
    Single,
}

/// What null means.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Null {
    #[default]
    Unsaid,
    Never,
    Allowed,
    Fails,
}

/// Who gives a handle up.
#[derive(Debug, Clone, Default, PartialEq)]
#[allow(missing_docs)]
pub enum Ownership {
    #[default]
    Caller,
    Borrowed,
    ReleasedBy(Identifier),
}

impl ParamFacts {
    /// The facts in `spec`, and those in `keys`, which win.
    pub fn new(spec: &Facts, keys: ParamKeys) -> Self {
        let other = keys.or.as_deref().map(|or| {
            Box::new(Self::new(spec, ParamKeys { or: None, ..[&keys, or].into_iter().collect() }))
        });
        let passing = match keys {
            ParamKeys { raw: Some(true), .. } => Passing::Raw,
            ParamKeys { hidden: Some(true), .. } => Passing::Hidden,
            ParamKeys { callback: Some(name), .. } => Passing::Closure(name),
            ParamKeys { status: Some(true), .. } => Passing::Status,
            ParamKeys { request: Some(name), .. } => Passing::Request(name),
            ParamKeys { answer: Some(true), query, .. } => Passing::Asked(query),
            ParamKeys { written: Some(written), .. } => Passing::Grown(written),
            ParamKeys { single: Some(true), .. } => Passing::Single,
            ParamKeys { total: Some(total), query, .. } => Passing::Filled { total, query },
            ParamKeys { size: Some(size), .. } => Passing::SizedBy(size),
            ParamKeys { input: Some(true), .. } => Passing::QueryInput,
            ParamKeys { out: Some(true), .. } => Passing::Out,
            ParamKeys { out: Some(false), .. } => Passing::In,
            _ => Passing::ByRule,
        };
        // A fixed length in gl.xml is often only the least of several.
        let distrusted = |len: &Length| match len {
            Length::Fixed(len) => Length::Formula(len.to_string()),
            other => other.clone(),
        };
        Self {
            passing,
            ty: keys.ty,
            group: spec.group.clone(),
            len: keys.len.or_else(|| spec.len.as_ref().map(distrusted)),
            padded_to: keys.padded_to,
            null: match keys.nullable.or(spec.is_optional.then_some(true)) {
                _ if keys.null_fails == Some(true) => Null::Fails,
                Some(true) => Null::Allowed,
                Some(false) => Null::Never,
                None => Null::Unsaid,
            },
            ownership: match (keys.release, keys.borrowed) {
                (Some(command), _) => Ownership::ReleasedBy(command),
                (None, Some(true)) => Ownership::Borrowed,
                (None, _) => Ownership::Caller,
            },
            mutates: keys.mutates,
            blocks: keys.blocks,
            is_in_elements: keys.elements == Some(true),
            is_inert: keys.inert == Some(true),
            is_parent: keys.parent == Some(true),
            check: keys.check,
            undo: keys.undo,
            other,
        }
    }

    /// Whether a handle that it gives is not the caller's, or those in it are references.
    pub fn is_borrowed(&self) -> bool {
        self.ownership == Ownership::Borrowed
    }

    /// Whether null is a value of it.
    pub fn is_nullable(&self) -> bool {
        self.null == Null::Allowed
    }
}
