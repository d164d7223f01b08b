//! Declarations at file scope.

use super::declarator::{Declarator, Shape};
use super::specifiers::{standard_type, taken_name};
use super::{Declared, Error, Kind, Parser, Result, Span, Token};
use crate::ir::{Command, Type, TypeDef, TypeKind};

impl<'a> Parser<'_, 'a> {
    /// Adds all the declarations to the scope.
    pub fn declarations(&mut self) -> Result<()> {
        while self.peek(0).is_some() {
            if matches!(self.text(0), "_Static_assert" | "static_assert") {
                self.advance();
                self.skip_group("(", ")")?;
            } else if !self.eat(";") {
                self.declaration()?;
            }
        }
        Ok(())
    }

    fn declaration(&mut self) -> Result<()> {
        let start = self.span();
        let specifiers = self.specifiers()?;
        if specifiers.attributes.align.is_some() && self.text(0) == ";" {
            return Err(ambiguous_alignment(start));
        }
        while self.text(0) != ";" {
            let declarator = self.declarator(specifiers.clone())?;
            let name = declarator.name.ok_or_else(|| self.expected("a name"))?;
            if specifiers.is_typedef {
                self.typedef(name, declarator)?;
            } else if let Shape::Function(signature) = declarator.shape {
                let has_body = self.skip_group("{", "}")?;
                let is_variadic = self.ellipsis.take().is_some();
                if has_body || specifiers.is_static {
                    self.scope.skip(name.text, "a function with a body, not a symbol", name.span);
                } else if is_variadic {
                    self.scope.skip(name.text, "a function with variable arguments", name.span);
                } else {
                    let deprecated = declarator.attributes.deprecation();
                    let item = Command { deprecated, ..Command::new(name.text, *signature) };
                    self.scope.items.commands.push(Declared { item, span: name.span });
                }
                if has_body {
                    return Ok(());
                }
            } else {
                self.variable(name)?;
            }
            if !self.eat(",") {
                break;
            }
            self.scope.count_copy(specifiers.base.weight(), name.span)?;
        }
        self.refuse_ellipsis()?;
        self.expect(";")
    }

    fn typedef(&mut self, name: Token<'a>, declarator: Declarator<'a>) -> Result<()> {
        if let Some(standard) = standard_type(name.text) {
            // Headers stand in for a missing <stdint.h> in this way.
            let class = self.scope.target.class_of(standard);
            let agrees =
                matches!(&declarator.shape, Shape::Object(ty) if self.scope.class_of(ty) == class);
            return if agrees { Ok(()) } else { Err(taken_name(&name)) };
        }
        let attributes = declarator.attributes;
        if let (Some(align), Shape::Object(ty)) = (attributes.align, &declarator.shape)
            && self.scope.layout_of(ty).is_some_and(|layout| layout.size % u64::from(align) != 0)
        {
            return Err(ambiguous_alignment(name.span));
        }
        let kind = match declarator.shape {
            Shape::Function(signature) => {
                let reason = "a function type; pointers to it are written out";
                self.scope.skip(name.text, reason, name.span);
                self.scope.function_types.insert(name.text, *signature);
                return Ok(());
            }
            shape => match shape.into_object(name.span)? {
                Type::Record(record) => TypeKind::Record(*record),
                Type::Named(same) if same == name.text => match self.scope.type_def(&same) {
                    Some(known) if known.kind != TypeKind::Foreign => {
                        self.scope.annotate(name.text, attributes);
                        return Ok(());
                    }
                    _ => TypeKind::Alias(Type::Named(same)),
                },
                ty => TypeKind::Alias(ty),
            },
        };
        if self.scope.type_def(name.text).is_some_and(|known| known.kind == TypeKind::Opaque) {
            let message = format!("`{}` is both a tag and a typedef of another type", name.text);
            return Err(Error::new(name.span, message).help("rename the tag"));
        }
        let (align, deprecated) = (attributes.align, attributes.deprecation());
        let definition = TypeDef { align, deprecated, ..TypeDef::new(name.text, kind) };
        self.scope.define(name.text, definition, name.span)
    }

    fn variable(&mut self, name: Token<'a>) -> Result<()> {
        self.scope.skip(name.text, "a variable", name.span);
        self.ellipsis = None;
        if self.eat("=") {
            while !matches!(self.text(0), "" | "," | ";") {
                if !self.skip_group("{", "}")? && !self.skip_group("(", ")")? {
                    self.advance();
                }
            }
        } else if self.peek(0).is_some_and(|next| next.kind == Kind::Word) {
            let help = "if a word of this declaration is a macro, define it with `-D`";
            return Err(self.expected("`;`").help(help));
        }
        Ok(())
    }
}

/// Microsoft's compiler pads a struct to such an alignment, and gcc does not.
fn ambiguous_alignment(span: Span) -> Error {
    Error::new(span, "compilers disagree on the size that this alignment gives")
        .help("put the alignment after `struct`, or on a field")
}
