//! Turns the macros that are left at the end of an input into constants, types and formulas.

use super::expansion::Placement;
use super::specifiers::{Keyword, keyword};
use super::{
    Cause, Declared, Definition, Kind, Macros, Operand, Parser, Result, Scope, Span, Token,
};
use crate::Set;
use crate::ir::{Constant, Expr, Macro, Type, TypeDef, TypeKind, Value};

/// The value of `text`, in which an error points at the definition that is at fault.
pub fn evaluate_value<'a>(
    text: &[Token<'a>],
    place: Span,
    macros: &mut Macros<'a>,
    scope: &mut Scope<'a>,
) -> Result<Operand> {
    Parser::new(&expand(text, macros)?, place, scope).whole(Parser::constant)
}

fn expand<'a>(text: &[Token<'a>], macros: &mut Macros<'a>) -> Result<Vec<Token<'a>>> {
    let mut expanded = Vec::new();
    let result = macros.expand_placed(text, Placement::AtDefinition, &mut expanded);
    macros.recover();
    result.map(|()| expanded)
}

/// Adds each macro that the input has defined to the scope's items, or to what it skips.
/// Those for which `is_bound` holds already stand there as something else.
pub fn declare_macros<'a>(
    macros: &mut Macros<'a>,
    scope: &mut Scope<'a>,
    is_bound: impl Fn(&str) -> bool,
) -> Result<()> {
    let mut definitions = macros.declared();
    definitions.retain(|definition| !is_bound(definition.name.text));
    for definition in definitions.iter().filter(|definition| definition.params.is_none()) {
        declare_object(definition, macros, scope)?;
    }
    let constants = scope.items.constants.iter().map(|constant| &constant.item);
    let integers = constants.filter(|constant| matches!(constant.value, Value::Int(_)));
    let integers: Set<String> = integers.map(|constant| constant.name.clone()).collect();
    for definition in &definitions {
        let Definition { name, params: Some(params), body, .. } = &**definition else { continue };
        let mut apart = Scope::detached(scope.target);
        let formula = Parser::new(body, name.span, &mut apart).whole(Parser::typed_formula);
        let is_known = |used: &str| {
            params.contains(&used) || integers.contains(used) || scope.has_shared_integer(used)
        };
        match formula {
            Ok((body @ (Expr::Unary(..) | Expr::Binary(..)), ty)) if body.names_all(&is_known) => {
                let params = params.iter().map(|&param| param.into()).collect();
                let item = Macro { name: name.text.into(), params, body, ty };
                scope.items.macros.push(Declared { item, span: name.span });
            }
            Err(error)
                if error.cause == Cause::Other
                    || error.cause == Cause::Arithmetic && !scope.is_header =>
            {
                return Err(error);
            }
            _ => scope.skip(name.text, "a macro that is not integer arithmetic", name.span),
        }
    }
    Ok(())
}

fn declare_object<'a>(
    definition: &Definition<'a>,
    macros: &mut Macros<'a>,
    scope: &mut Scope<'a>,
) -> Result<()> {
    let name = definition.name;
    // `#define A A` only lets `#ifdef` see what is declared in another way.
    if matches!(&definition.body[..], [only] if only.text == name.text) {
        return Ok(());
    }
    let (meaning, first) = match expand(&[name], macros) {
        Ok(tokens) => (meaning(&tokens, name.span, scope), tokens.first().map(|token| token.text)),
        Err(error) => (Err(error), Some("")),
    };
    match meaning {
        Ok(Meaning::Value(Operand { value, .. }))
            if scope.enumerators.get(name.text).is_some_and(|known| known.value == value) => {}
        Ok(Meaning::Type(_)) if !super::can_name_type(name.text) => {
            scope.skip(name.text, "a macro that replaces a word of C", name.span);
        }
        Ok(Meaning::Value(Operand { value, ty, .. })) => {
            let item = Constant::new(name.text, value, ty);
            scope.items.constants.push(Declared { item, span: name.span });
        }
        Ok(Meaning::Type(ty)) => {
            scope.define(name.text, TypeDef::new(name.text, TypeKind::Alias(ty)), name.span)?;
        }
        Err(error) if error.cause == Cause::Arithmetic && scope.is_header => {
            scope.skip(
                name.text,
                format!("a macro that is no constant: {}", error.message()),
                name.span,
            );
            scope
                .warnings
                .add(error.span, format!("`{}` is left out: {}", name.text, error.message()));
        }
        Err(error) if error.cause != Cause::Mismatch => return Err(error),
        Err(error) => match &definition.body[..] {
            [Token { kind: Kind::Word, text, .. }] if !text.starts_with("__") => {
                scope.skip(name.text, format!("a macro that stands for {text}"), name.span);
            }
            _ if first.is_none() => scope.skip(name.text, "a macro without a value", name.span),
            _ if first.and_then(keyword).is_some_and(|it| it != Keyword::Statement) => {
                scope.skip(name.text, "a macro for a part of a declaration", name.span)
            }
            _ => scope.skip(
                name.text,
                format!("a macro that is no constant: {}", error.message()),
                name.span,
            ),
        },
    }
    Ok(())
}

enum Meaning {
    Value(Operand),
    Type(Type),
}

fn meaning<'a>(tokens: &[Token<'a>], place: Span, scope: &mut Scope<'a>) -> Result<Meaning> {
    // Parsing a type declares the names in it, so only what is certain to be one is tried.
    let parser = Parser::new(tokens, place, scope);
    let is_type = |(index, token): (usize, &Token)| token.text == "*" || parser.starts_type(index);
    if tokens.is_empty() || !tokens.iter().enumerate().all(is_type) {
        return parser.whole(Parser::constant).map(Meaning::Value);
    }
    parser.whole(Parser::type_name).map(Meaning::Type)
}

/// Where each macro of the input's is defined, and what one without parameters expands to.
pub fn expansions<'a>(macros: &mut Macros<'a>) -> Vec<(Span, Vec<&'a str>)> {
    let declared = macros.declared();
    let expansion = |definition: &std::rc::Rc<Definition<'a>>| {
        let tokens = expand(&[definition.name], macros).unwrap_or_default();
        (definition.name.span, tokens.iter().map(|token| token.text).collect())
    };
    declared.iter().map(expansion).collect()
}

/// Each macro that stands for one word, with that word.
pub fn renames<'a>(macros: &mut Macros<'a>) -> Result<Vec<(&'a str, &'a str)>> {
    let mut renames = Vec::new();
    for definition in macros.declared().iter().filter(|definition| definition.params.is_none()) {
        match expand(&[definition.name], macros) {
            Ok(tokens) => {
                if let [Token { kind: Kind::Word, text, .. }] = tokens[..] {
                    renames.push((definition.name.text, text));
                }
            }
            Err(error) if error.cause == Cause::Mismatch => {}
            Err(error) => return Err(error),
        }
    }
    Ok(renames)
}
