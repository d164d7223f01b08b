//! What is to be generated, with every decision made. `resolve` makes plans, and `emit` prints them.
//!
//! A plan refers to the IR, and to nothing of the overrides or the selection.

mod builder;
mod function;
mod shape;
mod sys;
pub(crate) mod trace;
mod typed;
mod types;

pub(crate) use {builder::*, function::*, shape::*, sys::*, typed::*, types::*};

use khronogen_templates::Template;

/// The module that the units share.
pub(crate) const SUPPORT: &str = "support";

/// The feature that traces calls, and its module within that.
pub(crate) const TRACE: &str = "trace";

/// One unit's module.
pub(crate) struct Api<'a> {
    pub feature: &'a str,
    pub module: &'a str,
    pub sys: Sys<'a>,
    pub typed: Option<Typed<'a>>,
    /// The shared templates that it uses.
    pub support: Vec<&'static Template>,
}

impl Api<'_> {
    /// Those of which each turns its module on.
    pub fn features(&self) -> Vec<String> {
        [self.feature.to_owned()]
            .into_iter()
            .chain(self.sys.core.iter().map(|it| it.feature.clone()))
            .collect()
    }
}

/// One Rust namespace that is filled from C's names. Where two would meet, the name that Rust can
/// have as it is wins, and the other gets underscores.
#[derive(Clone)]
pub(crate) struct Underscorer(foldhash::HashSet<String>);

impl Underscorer {
    pub fn new<'n>(c_names: impl Iterator<Item = &'n str>) -> Self {
        Self(c_names.map(str::to_owned).collect())
    }

    /// The form of one of the C names. It may need to be a raw identifier.
    pub fn keep(&mut self, c_name: &str, reserved: &[&str]) -> String {
        let is_free = !["_", "crate", "self", "Self", "super"].contains(&c_name)
            && !reserved.contains(&c_name);
        if is_free { c_name.to_owned() } else { self.add(c_name.to_owned()) }
    }

    /// A name that C does not have.
    pub fn add(&mut self, mut name: String) -> String {
        while !self.0.insert(name.clone()) {
            name.push('_');
        }
        name
    }
}

pub(crate) fn is_keyword(name: &str) -> bool {
    #[rustfmt::skip]
    return matches!(name,
        "_" | "abstract" | "as" | "async" | "await" | "become" | "box" | "break" | "const"
        | "continue" | "crate" | "do" | "dyn" | "else" | "enum" | "extern" | "false" | "final"
        | "fn" | "for" | "gen" | "if" | "impl" | "in" | "let" | "loop" | "macro" | "match" | "mod"
        | "move" | "mut" | "override" | "priv" | "pub" | "ref" | "return" | "self" | "Self"
        | "static" | "struct" | "super" | "trait" | "true" | "try" | "type" | "typeof" | "unsafe"
        | "unsized" | "use" | "virtual" | "where" | "while" | "yield");
}
