//! Declarations at file scope.

use super::declarator::{Declarator, Shape};
use super::specifiers::{standard_type, taken_name};
use super::{Declared, Error, Kind, Parser, Result, Span, Token, is_identifier, literal};
use crate::ir::{Command, Constant, Type, TypeDef, TypeKind, Value};

impl<'a> Parser<'_, 'a> {
    /// Adds all the declarations to the scope.
    pub fn declarations(&mut self) -> Result<()> {
        while self.peek(0).is_some() {
            if !self.skip_what_declares_nothing()? {
                self.declaration()?;
            }
        }
        Ok(())
    }

    pub(super) fn skip_what_declares_nothing(&mut self) -> Result<bool> {
        if self.eat("_Static_assert") || self.eat("static_assert") {
            return self.skip_group("(", ")");
        }
        Ok(self.eat(";"))
    }

    fn declaration(&mut self) -> Result<()> {
        let (start, without_stdcall) = (self.span(), self.scope.without_stdcall);
        let specifiers = self.specifiers()?;
        let of_all = self.take_obstacle()?;
        if specifiers.attributes.align.is_some() && self.text(0) == ";" {
            match &specifiers.base {
                Shape::Object(Type::Named(tag)) if self.scope.is_header => {
                    self.scope.leave_out_again(tag, AMBIGUOUS)
                }
                _ => return Err(ambiguous_alignment(start)),
            }
        }
        while self.text(0) != ";" {
            let mut declarator = self.declarator(specifiers.clone())?;
            let name = declarator.name.ok_or_else(|| self.expected("a name"))?;
            let symbol = self.assembler_name()?;
            self.attributes(&mut declarator.attributes)?;
            let obstacle = self.take_obstacle()?.or(of_all.clone());
            if specifiers.is_typedef {
                self.typedef(name, declarator, obstacle)?;
            } else if let Shape::Function(signature) = declarator.shape {
                let has_body = self.skip_group("{", "}")?;
                let reason = match obstacle {
                    _ if has_body || specifiers.is_static => {
                        Some("a function with a body, not a symbol".into())
                    }
                    _ if declarator.is_variadic => Some(crate::ir::Skipped::VARIADIC.into()),
                    _ if declarator.attributes.vector_size.is_some() => {
                        Some("it has a vector as its result".into())
                    }
                    obstacle => obstacle,
                };
                if let Some(reason) = reason {
                    self.scope.skip(name.text, reason, name.span);
                    self.scope.without_stdcall = without_stdcall;
                } else {
                    let deprecated = declarator.attributes.deprecation();
                    let item =
                        Command { deprecated, symbol, ..Command::new(name.text, *signature) };
                    self.scope.items.commands.push(Declared { item, span: name.span });
                }
                if has_body {
                    return Ok(());
                }
            } else {
                self.variable(name, declarator, specifiers.is_const)?;
            }
            if !self.eat(",") {
                break;
            }
            self.scope.count_copy(specifiers.base.weight(), name.span)?;
        }
        self.expect(";")
    }

    /// The symbol in `__asm__("symbol")`, if that comes next.
    fn assembler_name(&mut self) -> Result<Option<String>> {
        if !(self.eat("__asm__") || self.eat("__asm") || self.eat("asm")) {
            return Ok(None);
        }
        self.expect("(")?;
        let (span, mut symbol) = (self.span(), String::new());
        while let Some(piece) = self.eat_kind(Kind::String) {
            symbol += &literal::text(piece)?;
        }
        if !is_identifier(&symbol) {
            self.note_obstacle(span, "a symbol that is no identifier");
        }
        self.expect(")").map(|()| Some(symbol))
    }

    fn typedef(
        &mut self,
        name: Token<'a>,
        declarator: Declarator<'a>,
        mut obstacle: Option<String>,
    ) -> Result<()> {
        let Declarator { shape, attributes, is_const, is_variadic, .. } = declarator;
        if let Some(standard) = standard_type(name.text) {
            // Headers stand in for a missing <stdint.h> in this way.
            let class = self.scope.target.class_of(standard);
            let agrees = matches!(&shape, Shape::Object(ty) if self.scope.class_of(ty) == class);
            return match shape {
                _ if agrees => Ok(()),
                Shape::Object(ty @ (Type::Primitive(_) | Type::Named(_)))
                    if self.scope.is_header =>
                {
                    self.scope.own_standard_types.insert(name.text, ty);
                    Ok(())
                }
                _ => Err(taken_name(&name)),
            };
        }
        let is_itself = matches!(&shape, Shape::Object(Type::Named(same)) if same == name.text);
        self.scope.names.typedef(name.text, is_itself);
        self.scope.const_types.extend(is_const.then_some(name.text));
        if let (Some(align), Shape::Object(ty)) = (attributes.align, &shape)
            && (is_itself || matches!(ty, Type::Record(_)))
            && self.scope.layout_of(ty).is_some_and(|layout| layout.size % u64::from(align) != 0)
        {
            if !self.scope.is_header {
                return Err(ambiguous_alignment(name.span));
            }
            obstacle = Some(AMBIGUOUS.into());
        }
        if is_variadic {
            obstacle = Some("a function with variable arguments".into());
        }
        if let (Some(bytes), Shape::Object(lane), None) =
            (attributes.vector_size, &shape, &obstacle)
        {
            match self.scope.vector(name.text, lane.clone(), bytes.into()) {
                Some(vector) => {
                    let align = attributes.align;
                    return self.scope.define(name.text, TypeDef { align, ..vector }, name.span);
                }
                None => {
                    obstacle =
                        Some("a vector whose alignment depends on the compiler's options".into())
                }
            }
        }
        if let Some(reason) = obstacle {
            self.scope.leave_out(name.text, &reason, name.span);
            return Ok(());
        }
        let kind = match shape {
            Shape::Function(signature) => {
                let reason = "a function type; pointers to it are written out";
                self.scope.skip(name.text, reason, name.span);
                self.scope.function_types.insert(name.text, *signature);
                return Ok(());
            }
            Shape::OpenArray(item) => TypeKind::Alias(Type::Array(Box::new(item), 0)),
            Shape::Object(Type::Record(record)) => TypeKind::Record(*record),
            Shape::Object(Type::Array(item, length)) if matches!(*item, Type::Record(_)) => {
                let Type::Record(record) = *item else { unreachable!("it was just matched") };
                let item = self.name_record(*record, Some(name), name.span)?;
                TypeKind::Alias(Type::Array(Box::new(item), length))
            }
            Shape::Object(_) if is_itself && self.scope.is_settled(name.text) => {
                self.scope.annotate(name.text, attributes);
                return Ok(());
            }
            Shape::Object(ty) => TypeKind::Alias(ty),
        };
        let is_opaque = |known: &TypeDef| known.kind == TypeKind::Opaque;
        if !self.scope.is_header && self.scope.type_def(name.text).is_some_and(is_opaque) {
            let message = format!("`{}` is both a tag and a typedef of another type", name.text);
            return Err(Error::new(name.span, message).help("rename the tag"));
        }
        let (align, deprecated) = (attributes.align, attributes.deprecation());
        let definition = TypeDef { align, deprecated, ..TypeDef::new(name.text, kind) };
        self.scope.define(name.text, definition, name.span)
    }

    /// One that is `const` and has a value is a constant. So is a pointer to a string literal.
    fn variable(
        &mut self,
        name: Token<'a>,
        declarator: Declarator<'a>,
        is_base_const: bool,
    ) -> Result<()> {
        if !self.eat("=") {
            self.scope.skip(name.text, "a variable", name.span);
            if self.peek(0).is_some_and(|next| next.kind == Kind::Word) {
                let help = "if a word of this declaration is a macro, define it with `-D`";
                return Err(self.expected("`;`").help(help));
            }
            return Ok(());
        }
        let is_text = self.peek(0).is_some_and(|next| next.kind == Kind::String);
        let value = match &declarator.shape {
            _ if !(declarator.is_const || is_text && is_base_const) => Err("a variable".to_owned()),
            _ if self.text(0) == "{" => Err("a constant with several parts".into()),
            Shape::Object(ty) | Shape::OpenArray(ty) => self
                .attempt(|parser| match parser.constant_of(ty)? {
                    value if matches!(parser.text(0), "," | ";") => Ok(value),
                    _ => Err(parser.expected("`;`")),
                })
                .map_err(|error| format!("its value is no constant: {}", error.message())),
            Shape::Function(_) => unreachable!("a function is no variable"),
        };
        match value {
            Ok(operand) => {
                let constant = Constant::new(name.text, operand.value.clone(), operand.ty.clone());
                let item = Constant { deprecated: declarator.attributes.deprecation(), ..constant };
                self.scope.items.constants.push(Declared { item, span: name.span });
                if !matches!(operand.value, Value::Text(_)) {
                    self.scope.enumerators.insert(name.text, operand);
                }
            }
            Err(reason) => self.scope.skip(name.text, reason, name.span),
        }
        while !matches!(self.text(0), "" | "," | ";") {
            if !self.skip_group("{", "}")? && !self.skip_group("(", ")")? {
                self.advance();
            }
        }
        self.obstacle = None;
        Ok(())
    }
}

/// Microsoft's compiler pads a struct to such an alignment, and gcc does not.
const AMBIGUOUS: &str = "compilers disagree on the size that this alignment gives";

fn ambiguous_alignment(span: Span) -> Error {
    Error::new(span, AMBIGUOUS).help("put the alignment after `struct`, or on a field")
}
