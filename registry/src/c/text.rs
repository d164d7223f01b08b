//! Reads single types, prototypes and formulas, with no declarations around them.

use super::declarator::{Declarator, Shape};
use super::{Error, Parser, Result, Scope, Span, Target, lex};
use crate::Diagnostic;
use crate::ir::{Expr, Signature, Type};
use std::str::FromStr;

fn parse<T>(text: &str, rule: impl FnOnce(&mut Parser) -> Result<T>) -> Result<T, Diagnostic> {
    let mut tokens = Vec::new();
    let mut scope = Scope::detached(Target::Linux64);
    lex(text, 0, &mut tokens)
        .and_then(|()| Parser::new(&tokens, Span::default(), &mut scope).whole(rule))
        .map_err(|error| Diagnostic::error(error.message()))
}

/// Reads a type as a cast has it, such as `const char *` or `void (*)(int code)`.
impl FromStr for Type {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self, Diagnostic> {
        parse(text, |parser| parser.type_name())
    }
}

/// Reads integer arithmetic over names.
impl FromStr for Expr {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self, Diagnostic> {
        parse(text, |parser| parser.formula())
    }
}

/// Reads a prototype that has no name, such as `void *(size_t size)`.
pub fn signature(text: &str) -> Result<Signature, Diagnostic> {
    parse(text, |parser| match parser.declaration_of_one()? {
        Declarator { name: None, shape: Shape::Function(signature), .. } => Ok(*signature),
        _ => Err(Error::new(Span::default(), "this is not a prototype without a name")),
    })
}
