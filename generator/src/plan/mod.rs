//! What is to be generated, with every decision made. `resolve` makes plans, and `emit` prints them.
//!
//! A plan refers to the IR, and to nothing of the overrides or the selection.

mod function;
mod shape;
mod sys;
mod typed;
mod types;

pub(crate) use {function::*, shape::*, sys::*, typed::*, types::*};

use khronogen_templates::Template;

/// The module that the units share.
pub(crate) const SUPPORT: &str = "support";

/// One unit's module.
pub(crate) struct Api<'a> {
    pub feature: &'a str,
    pub module: &'a str,
    pub sys: Sys<'a>,
    pub typed: Option<Typed<'a>>,
    /// The shared templates that it uses.
    pub support: Vec<&'static Template>,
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
