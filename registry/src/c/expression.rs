//! The grammar of constant expressions.

use super::{Class, Error, Kind, Parser, Result, Span, Target, Token, literal};
use crate::ir::{BinaryOp, Expr, Primitive, Type, UnaryOp, Value};
use crate::limits;
use std::cmp::Ordering;

pub struct Node<'a> {
    pub span: Span,
    pub form: Form<'a>,
}

pub enum Form<'a> {
    /// A number, a character or a name.
    Atom(Token<'a>),
    Text(String),
    Prefix(Prefix, Box<Node<'a>>),
    Infix(Box<Node<'a>>, Infix, Box<Node<'a>>),
    Choice(Box<[Node<'a>; 3]>),
    Cast(Type, Box<Node<'a>>),
    SizeOf(Type),
    SizeOfValue(Box<Node<'a>>),
    AlignOf(Type),
}

#[derive(Clone, Copy)]
pub enum Prefix {
    Arithmetic(UnaryOp),
    Plus,
    Not,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Infix {
    Arithmetic(BinaryOp),
    /// True for these orders of the operands, where `None` is that of a NaN.
    Compare(&'static [Option<Ordering>]),
    And,
    Or,
}

/// The operator that `text` spells, and how tightly it binds.
fn infix(text: &str) -> Option<(Infix, u8)> {
    use {BinaryOp::*, Infix::Arithmetic, Infix::Compare, Ordering::*};
    Some(match text {
        "||" => (Infix::Or, 1),
        "&&" => (Infix::And, 2),
        "|" => (Arithmetic(Or), 3),
        "^" => (Arithmetic(Xor), 4),
        "&" => (Arithmetic(And), 5),
        "==" => (Compare(&[Some(Equal)]), 6),
        "!=" => (Compare(&[Some(Less), Some(Greater), None]), 6),
        "<" => (Compare(&[Some(Less)]), 7),
        ">" => (Compare(&[Some(Greater)]), 7),
        "<=" => (Compare(&[Some(Less), Some(Equal)]), 7),
        ">=" => (Compare(&[Some(Greater), Some(Equal)]), 7),
        "<<" => (Arithmetic(ShiftLeft), 8),
        ">>" => (Arithmetic(ShiftRight), 8),
        "+" => (Arithmetic(Add), 9),
        "-" => (Arithmetic(Subtract), 9),
        "*" => (Arithmetic(Multiply), 10),
        "/" => (Arithmetic(Divide), 10),
        "%" => (Arithmetic(Remainder), 10),
        _ => return None,
    })
}

/// How tightly the operator that `text` spells binds.
pub(super) fn precedence(text: &str) -> u8 {
    infix(text).map_or(0, |(_, precedence)| precedence)
}

impl<'a> Parser<'_, 'a> {
    pub(super) fn expression(&mut self) -> Result<Node<'a>> {
        let outer = self.operands;
        let node = self.choice();
        self.operands = outer;
        node
    }

    /// The body of a function-like macro, if it is integer arithmetic over names.
    pub(super) fn formula(&mut self) -> Result<Expr> {
        self.expression()?.to_formula(&mut Vec::new(), false)
    }

    /// The same with casts, if all but an outermost one are to the unsigned type that it computes in.
    pub(super) fn typed_formula(&mut self) -> Result<(Expr, Option<Type>)> {
        let (whole, mut types) = (self.expression()?, Vec::new());
        let (outer, inner) = match &whole.form {
            Form::Cast(ty, inner) => (Some(ty), &**inner),
            _ => (None, &whole),
        };
        let mut body = inner.to_formula(&mut types, true)?;
        let bits = |ty: &Type| match ty {
            Type::Primitive(Primitive::U8) => Some(8),
            Type::Primitive(Primitive::U16) => Some(16),
            Type::Primitive(Primitive::U32) => Some(32),
            Type::Primitive(Primitive::U64) => Some(64),
            _ => None,
        };
        let widest = types.iter().map(|it| &it.0).max_by_key(|ty| bits(ty));
        let is_alike = types.iter().all(|(ty, is_cast)| !is_cast || Some(ty) == widest);
        match (widest.map(bits), outer.map(bits)) {
            (None, None) => {}
            (Some(Some(32..)), None) if is_alike => {}
            (Some(Some(own @ 32..)), Some(Some(kept))) if is_alike && kept <= own => {
                if kept < own {
                    body =
                        Expr::Binary(body.into(), BinaryOp::And, Expr::Int((1 << kept) - 1).into());
                }
            }
            _ => return Err(Error::mismatch(whole.span, "not arithmetic in one type")),
        }
        Ok((body, widest.cloned()))
    }

    fn choice(&mut self) -> Result<Node<'a>> {
        let condition = self.operation(0)?;
        let span = self.span();
        if !self.eat("?") {
            return Ok(condition);
        }
        let yes = self.nested(Self::choice)?;
        self.expect(":")?;
        let no = self.nested(Self::choice)?;
        Ok(Node { span, form: Form::Choice(Box::new([condition, yes, no])) })
    }

    /// Operands joined by operators that bind tighter than `floor`.
    fn operation(&mut self, floor: u8) -> Result<Node<'a>> {
        let mut left = self.nested(Self::operand)?;
        while let Some((op, precedence)) = infix(self.text(0)).filter(|op| op.1 > floor) {
            let span = self.span();
            self.advance();
            let right = self.operation(precedence)?;
            left = Node { span, form: Form::Infix(Box::new(left), op, Box::new(right)) };
        }
        Ok(left)
    }

    fn operand(&mut self) -> Result<Node<'a>> {
        let span = self.span();
        self.operands += 1;
        if self.operands > limits::OPERANDS {
            let message = format!("this expression has more than {} operands", limits::OPERANDS);
            return Err(Error::new(span, message));
        }
        let token = self.peek(0).ok_or_else(|| self.expected("a value"))?;
        let form = match (token.kind, token.text) {
            (_, "-") => self.prefixed(Prefix::Arithmetic(UnaryOp::Negate))?,
            (_, "~") => self.prefixed(Prefix::Arithmetic(UnaryOp::Complement))?,
            (_, "+") => self.prefixed(Prefix::Plus)?,
            (_, "!") => self.prefixed(Prefix::Not)?,
            (_, "(") if self.starts_type(1) => {
                Form::Cast(self.type_in_parentheses()?, Box::new(self.nested(Self::operand)?))
            }
            (_, "(") => {
                self.advance();
                let inner = self.choice()?;
                self.expect(")")?;
                return Ok(inner);
            }
            (_, "sizeof") if !(self.text(1) == "(" && self.starts_type(2)) => {
                self.advance();
                Form::SizeOfValue(Box::new(self.nested(Self::operand)?))
            }
            (_, "sizeof" | "_Alignof" | "alignof" | "__alignof__" | "__alignof") => {
                self.advance();
                let ty = self.type_in_parentheses()?;
                let is_wide_number = matches!(
                    self.scope.class_of(self.scope.underlying(&ty).array_item()),
                    Class::Int { bits: 64, .. } | Class::Float { bits: 64 }
                );
                // gcc's own spelling gives what it prefers, not what 32-bit x86 demands.
                match token.text {
                    "sizeof" => Form::SizeOf(ty),
                    "__alignof__" | "__alignof"
                        if is_wide_number
                            && self.scope.layout_of(&ty).is_some_and(|it| it.asked == 0) =>
                    {
                        Form::SizeOf(Type::Primitive(Primitive::I64))
                    }
                    _ => Form::AlignOf(ty),
                }
            }
            (Kind::String, _) => {
                let mut bytes = Vec::new();
                while let Some(piece) = self.eat_kind(Kind::String) {
                    bytes.append(&mut literal::bytes(piece)?);
                }
                Form::Text(literal::utf8(bytes, token)?)
            }
            (_, "L" | "u" | "U" | "u8") if self.text(1).starts_with(['"', '\'']) => {
                if token.text != "u8" {
                    return Err(Error::mismatch(span, "wide characters are not read"));
                }
                self.advance();
                return self.operand();
            }
            (_, "__extension__") => self.prefixed(Prefix::Plus)?,
            (Kind::Word, name) if self.text(1) == "(" => {
                return Err(Error::mismatch(span, format!("it calls `{name}`")));
            }
            (_, "&") => return Err(Error::mismatch(span, "it takes an address")),
            (Kind::Punctuation, _) => return Err(self.expected("a value")),
            _ => {
                self.advance();
                Form::Atom(*token)
            }
        };
        Ok(Node { span, form })
    }

    fn prefixed(&mut self, op: Prefix) -> Result<Form<'a>> {
        self.advance();
        Ok(Form::Prefix(op, Box::new(self.nested(Self::operand)?)))
    }

    pub(super) fn type_in_parentheses(&mut self) -> Result<Type> {
        self.expect("(")?;
        if !self.starts_type(0) {
            return Err(self.expected("a type"));
        }
        let ty = self.type_name()?;
        self.expect(")")?;
        Ok(ty)
    }
}

impl Node<'_> {
    /// Adds to `types` that of each cast and each unsigned literal, with whether it is a cast's.
    fn to_formula(&self, types: &mut Vec<(Type, bool)>, has_casts: bool) -> Result<Expr> {
        let other = || Error::mismatch(self.span, "not integer arithmetic");
        let mut of = |inner: &Self| inner.to_formula(types, has_casts).map(Box::new);
        Ok(match &self.form {
            Form::Atom(token) if token.kind == Kind::Word => Expr::Name(token.text.into()),
            Form::Atom(token) if token.kind == Kind::Number => {
                let number = literal::number(token, Target::Linux64)?;
                let Value::Int(value) = number.value else { return Err(other()) };
                let ty = match number.ty {
                    _ if !token.text.contains(['u', 'U']) => None,
                    Type::Primitive(Primitive::UInt) => Some(Primitive::U32),
                    Type::Primitive(Primitive::ULongLong) => Some(Primitive::U64),
                    _ => None,
                };
                types.extend(ty.map(|ty| (Type::Primitive(ty), false)));
                Expr::Int(value as u64)
            }
            Form::Prefix(Prefix::Plus, inner) => *of(inner)?,
            Form::Prefix(Prefix::Arithmetic(op), inner) => Expr::Unary(*op, of(inner)?),
            Form::Infix(left, Infix::Arithmetic(op), right) => {
                Expr::Binary(of(left)?, *op, of(right)?)
            }
            Form::Cast(ty, inner) if has_casts => {
                let inner = of(inner)?;
                types.push((ty.clone(), true));
                *inner
            }
            _ => return Err(other()),
        })
    }
}
