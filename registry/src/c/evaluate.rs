//! Gives constant expressions their values and types, as the target's compiler would.

use super::arithmetic::Fault;
use super::expression::{Form, Infix, Node, Prefix};
use super::{Class, Error, Kind, Operand, Parser, Result, Scope, Span, Token, literal};
use crate::ir::{BinaryOp, Primitive, Type, TypeKind, UnaryOp, Value};

impl Parser<'_, '_> {
    pub(super) fn constant(&mut self) -> Result<Operand> {
        let node = self.expression()?;
        Evaluator { scope: self.scope, is_directive: false, is_used: true }.evaluate(&node)
    }

    /// The initialiser of a constant of the type `ty`.
    pub(super) fn constant_of(&mut self, ty: &Type) -> Result<Operand> {
        let (span, operand) = (self.span(), self.constant()?);
        let evaluator = Evaluator { scope: self.scope, is_directive: false, is_used: true };
        if let Value::Text(_) = operand.value {
            Ok(operand)
        } else {
            evaluator.cast(ty, &operand, span)
        }
    }

    /// The expression of an `#if`, where all integers have 64 bits and unknown names are 0.
    pub(super) fn directive_condition(&mut self) -> Result<bool> {
        let node = self.expression()?;
        let evaluator = Evaluator { scope: self.scope, is_directive: true, is_used: true };
        Ok(evaluator.evaluate(&node)?.is_true())
    }

    /// An integer constant that is to be used as `what`.
    pub(super) fn integer<T: TryFrom<i128>>(&mut self, what: &str) -> Result<T> {
        let span = self.span();
        match self.constant()? {
            Operand { value: Value::Int(value), class: Class::Int { .. }, .. } => {
                T::try_from(value)
                    .map_err(|_| Error::new(span, format!("{value} cannot be {what}")))
            }
            _ => Err(Error::new(span, format!("{what} must be an integer"))),
        }
    }
}

#[derive(Clone, Copy)]
struct Evaluator<'s, 'a> {
    scope: &'s Scope<'a>,
    is_directive: bool,
    /// False in the operand that `&&`, `||` or `?:` passes over, where only types matter.
    is_used: bool,
}

impl Evaluator<'_, '_> {
    fn evaluate(self, node: &Node) -> Result<Operand> {
        let span = node.span;
        match &node.form {
            Form::Atom(token) => self.atom(token).map(|operand| self.widen(operand)),
            Form::Text(text) => Ok(string(text)),
            Form::Prefix(op, inner) => self.prefix(*op, self.evaluate(inner)?, span),
            Form::Infix(left, op, right) => self.infix(self.evaluate(left)?, *op, right, span),
            Form::Choice(parts) => self.choice(parts, span),
            Form::Cast(ty, inner) => self.cast(ty, &self.evaluate(inner)?, span),
            Form::SizeOf(ty) | Form::AlignOf(ty) => self.measure(ty, node),
            Form::SizeOfValue(inner) => match self.used_if(false).evaluate(inner)? {
                Operand { value: Value::Text(text), .. } if matches!(inner.form, Form::Text(_)) => {
                    Ok(Operand::int(text.len() as i128 + 1, Primitive::Size, self.scope.target))
                }
                Operand { value: Value::Text(_), .. } => {
                    Err(Error::mismatch(span, "the size of this text is not known"))
                }
                // An enumerator is an `int`, whatever its enum is.
                Operand { class: Class::Int { bits, .. }, .. } => {
                    Ok(Operand::int((bits / 8).into(), Primitive::Size, self.scope.target))
                }
                Operand { ty, .. } => self.measure(&ty, node),
            },
        }
    }

    fn atom(self, token: &Token) -> Result<Operand> {
        let target = self.scope.target;
        match token.kind {
            Kind::Number => literal::number(token, target).map(|mut number| {
                let is_signed = !token.text.contains(['u', 'U']);
                if self.is_directive
                    && is_signed
                    && number.class == target.class_of(Primitive::UInt)
                {
                    number.class = target.class_of(Primitive::LongLong);
                }
                number
            }),
            Kind::Character => literal::character(token, target),
            _ => match self.scope.value_of(token.text) {
                Some(operand) => Ok(operand),
                None if self.is_directive => Ok(self.truth(false)),
                None if token.is_recursive => {
                    let message = format!("`{}` is defined in terms of itself", token.text);
                    Err(Error::new(token.span, message))
                }
                None => {
                    Err(Error::mismatch(token.span, format!("`{}` is not a constant", token.text)))
                }
            },
        }
    }

    fn prefix(self, op: Prefix, operand: Operand, span: Span) -> Result<Operand> {
        if let Prefix::Not = op {
            return Ok(self.truth(!operand.is_true()));
        }
        let operand = self.promote(operand, span)?;
        let value = match op {
            Prefix::Arithmetic(UnaryOp::Negate) => operand.negated(),
            Prefix::Arithmetic(UnaryOp::Complement) => operand.complemented(),
            Prefix::Plus | Prefix::Not => return Ok(operand),
        };
        self.replace(operand, value, span)
    }

    fn infix(self, left: Operand, op: Infix, right: &Node, span: Span) -> Result<Operand> {
        match op {
            Infix::And | Infix::Or => {
                let is_decided = left.is_true() == (op == Infix::Or);
                let right = self.used_if(!is_decided).evaluate(right)?;
                Ok(self.truth(if is_decided { left.is_true() } else { right.is_true() }))
            }
            Infix::Compare(orders) => {
                let (left, right) = self.balance(left, self.evaluate(right)?, span)?;
                Ok(self.truth(orders.contains(&left.compare(&right))))
            }
            Infix::Arithmetic(op) => {
                let right = self.evaluate(right)?;
                let (left, right) = match op {
                    BinaryOp::ShiftLeft | BinaryOp::ShiftRight => {
                        (self.promote(left, span)?, self.promote(right, span)?)
                    }
                    _ => self.balance(left, right, span)?,
                };
                let value = left.apply(op, &right);
                self.replace(left, value, span)
            }
        }
    }

    fn choice(self, [condition, yes, no]: &[Node; 3], span: Span) -> Result<Operand> {
        let holds = self.evaluate(condition)?.is_true();
        let (yes, no) = (self.used_if(holds).evaluate(yes)?, self.used_if(!holds).evaluate(no)?);
        let (yes, no) = self.balance(yes, no, span)?;
        Ok(if holds { yes } else { no })
    }

    fn cast(self, ty: &Type, operand: &Operand, span: Span) -> Result<Operand> {
        let (class, target) = (self.scope.class_of(ty), self.scope.target);
        let underlying = self.scope.underlying(ty);
        if *underlying == Type::Primitive(Primitive::Bool) {
            let value = Value::Int(operand.is_true().into());
            return Ok(Operand { value, ty: ty.clone(), class });
        }
        match operand.convert(ty.clone(), class, target) {
            Ok(Operand { value: Value::Int(..0), .. })
                if *underlying == Type::Primitive(Primitive::Char) =>
            {
                Err(Error::mismatch(span, "the value depends on the sign of `char`"))
            }
            Ok(converted) => Ok(converted),
            Err(fault) => {
                let zero = Operand { value: Value::Int(0), ty: ty.clone(), class };
                self.replace(zero, Err(fault), span)
            }
        }
    }

    fn measure(self, ty: &Type, node: &Node) -> Result<Operand> {
        let unknown = || Error::mismatch(node.span, format!("the size of `{ty}` is not known"));
        let layout = self.scope.layout_of(ty).ok_or_else(unknown)?;
        let bytes = if let Form::AlignOf(_) = node.form { layout.align } else { layout.size };
        literal::integer(bytes.into(), &[Primitive::Size], self.scope.target).ok_or_else(unknown)
    }

    fn promote(self, mut operand: Operand, span: Span) -> Result<Operand> {
        // What is computed from an enumerator is an integer, no longer one of the enum.
        if let Some(TypeKind::Enum(_)) = self.scope.kind_of(&operand.ty) {
            operand.ty = Type::Primitive(integer_type(operand.class));
        }
        let ty = operand.ty.clone();
        operand.promote(self.scope.target).map_err(|fault| describe(fault, &ty, span))
    }

    fn balance(self, left: Operand, right: Operand, span: Span) -> Result<(Operand, Operand)> {
        let (left, right) = (self.promote(left, span)?, self.promote(right, span)?);
        let ty = left.ty.clone();
        left.balance(right, self.scope.target).map_err(|fault| describe(fault, &ty, span))
    }

    /// Gives `operand` the value that was computed from it.
    fn replace(self, operand: Operand, value: Result<Value, Fault>, span: Span) -> Result<Operand> {
        match value {
            Ok(value) => Ok(Operand { value, ..operand }),
            Err(fault) if !self.is_used && fault != Fault::Operands => Ok(operand),
            Err(fault) => Err(describe(fault, &operand.ty, span)),
        }
    }

    fn used_if(self, is_used: bool) -> Self {
        Self { is_used: self.is_used && is_used, ..self }
    }

    fn truth(self, holds: bool) -> Operand {
        self.widen(Operand::int(holds.into(), Primitive::Int, self.scope.target))
    }

    fn widen(self, operand: Operand) -> Operand {
        match operand.class {
            Class::Int { signed, .. } if self.is_directive => {
                let class = Class::Int { bits: 64, signed };
                Operand { ty: Type::Primitive(integer_type(class)), class, ..operand }
            }
            _ => operand,
        }
    }
}

pub fn string(text: &str) -> Operand {
    let ty = Type::Pointer { to: Box::new(Type::Primitive(Primitive::Char)), is_const: true };
    Operand { value: Value::Text(text.into()), ty, class: Class::Other }
}

fn integer_type(class: Class) -> Primitive {
    match class {
        Class::Int { bits: 64, signed: true } => Primitive::LongLong,
        Class::Int { bits: 64, signed: false } => Primitive::ULongLong,
        Class::Int { bits: 32, signed: false } => Primitive::UInt,
        _ => Primitive::Int,
    }
}

fn describe(fault: Fault, ty: &Type, span: Span) -> Error {
    match fault {
        Fault::Overflow => Error::arithmetic(span, format!("the result is too large for `{ty}`")),
        Fault::DivisionByZero => Error::arithmetic(span, "division by zero"),
        Fault::ShiftCount => {
            Error::arithmetic(span, format!("this shift is past the width of `{ty}`"))
        }
        Fault::Operands => Error::mismatch(span, format!("this does not apply to a `{ty}`")),
    }
}
