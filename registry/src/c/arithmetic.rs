//! C's conversions and operators, on typed values.

use super::Target;
use crate::ir::{BinaryOp, Primitive, Type, Value};
use std::{cmp::Ordering, ops::RangeInclusive};

/// How a type computes on one target.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Int {
        bits: u32,
        signed: bool,
    },
    Float {
        bits: u32,
    },
    Pointer,
    /// The spec leaves the type to another header, so a cast to it converts nothing.
    Foreign,
    /// Nothing can be computed with it.
    Other,
}

impl Class {
    pub fn range(self) -> Option<RangeInclusive<i128>> {
        match self {
            Self::Int { bits, signed: true } => Some(-(1 << (bits - 1))..=(1 << (bits - 1)) - 1),
            Self::Int { bits, signed: false } => Some(0..=(1 << bits) - 1),
            _ => None,
        }
    }

    pub fn holds(self, value: i128) -> bool {
        self.range().is_some_and(|range| range.contains(&value))
    }

    /// Of two operands, both are converted to the class for which this is greater.
    fn dominance(self) -> (bool, u32, bool) {
        match self {
            Self::Int { bits, signed } => (false, bits, !signed),
            Self::Float { bits } => (true, bits, false),
            _ => (false, 0, false),
        }
    }
}

/// Why an operation has no result.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    Overflow,
    DivisionByZero,
    ShiftCount,
    /// The operator does not apply to such operands.
    Operands,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Operand {
    pub value: Value,
    /// The type by the best name that the spec gave it.
    pub ty: Type,
    pub class: Class,
}

fn wrap(value: i128, bits: u32, signed: bool) -> i128 {
    let top = value << (128 - bits);
    if signed { top >> (128 - bits) } else { (top as u128 >> (128 - bits)) as i128 }
}

fn float(value: f64, bits: u32) -> Value {
    let value = if bits == 32 { f64::from(value as f32) } else { value };
    // The sign of a computed NaN depends on the processor.
    Value::Float(if value.is_nan() { 0x7ff8 << 48 } else { value.to_bits() })
}

impl Operand {
    pub fn int(value: i128, ty: Primitive, target: Target) -> Self {
        Self { value: Value::Int(value), ty: Type::Primitive(ty), class: target.class_of(ty) }
    }

    pub fn is_true(&self) -> bool {
        match self.value {
            Value::Int(value) => value != 0,
            Value::Float(bits) => f64::from_bits(bits) != 0.0,
            Value::Text(_) => true,
        }
    }

    pub fn convert(&self, ty: Type, class: Class, target: Target) -> Result<Self, Fault> {
        let value = match (&self.value, class) {
            (&Value::Int(value), Class::Int { bits, signed }) => {
                Value::Int(wrap(value, bits, signed))
            }
            (&Value::Int(value), Class::Float { bits: 32 }) => float(f64::from(value as f32), 32),
            (&Value::Int(value), Class::Float { bits }) => float(value as f64, bits),
            (&Value::Int(value), Class::Pointer) => {
                Value::Int(wrap(value, target.pointer_bits(), false))
            }
            (&Value::Int(value), Class::Foreign) => Value::Int(value),
            (&Value::Float(value), Class::Float { bits }) => float(f64::from_bits(value), bits),
            (&Value::Float(value), Class::Int { .. }) => match f64::from_bits(value) {
                value if !value.is_nan() && class.holds(value as i128) => Value::Int(value as i128),
                _ => return Err(Fault::Overflow),
            },
            _ => return Err(Fault::Operands),
        };
        Ok(Self { value, ty, class })
    }

    /// The integer promotions.
    pub fn promote(self, target: Target) -> Result<Self, Fault> {
        match (&self.value, self.class) {
            (&Value::Int(value), Class::Int { bits: ..32, .. }) => {
                Ok(Self::int(value, Primitive::Int, target))
            }
            (_, Class::Int { .. } | Class::Float { .. }) => Ok(self),
            _ => Err(Fault::Operands),
        }
    }

    /// The usual arithmetic conversions, of promoted operands.
    pub fn balance(self, other: Self, target: Target) -> Result<(Self, Self), Fault> {
        // Among types that compute alike here, keep the one that says more about other targets.
        let key = |operand: &Self| {
            let preference = match operand.ty {
                Type::Primitive(Primitive::Int | Primitive::UInt) => 0,
                Type::Primitive(Primitive::Long | Primitive::ULong) => 1,
                Type::Primitive(Primitive::LongLong | Primitive::ULongLong) => 2,
                Type::Primitive(_) => 3,
                _ => 4,
            };
            (operand.class.dominance(), preference)
        };
        if key(&self) >= key(&other) {
            let other = other.convert(self.ty.clone(), self.class, target)?;
            Ok((self, other))
        } else {
            Ok((self.convert(other.ty.clone(), other.class, target)?, other))
        }
    }

    /// The order of balanced operands; `None` if one is a NaN.
    pub fn compare(&self, other: &Self) -> Option<Ordering> {
        match (&self.value, &other.value) {
            (Value::Int(left), Value::Int(right)) => Some(left.cmp(right)),
            (&Value::Float(left), &Value::Float(right)) => {
                f64::from_bits(left).partial_cmp(&f64::from_bits(right))
            }
            _ => None,
        }
    }

    pub fn negated(&self) -> Result<Value, Fault> {
        match (&self.value, self.class) {
            (&Value::Float(value), Class::Float { bits }) => {
                Ok(float(-f64::from_bits(value), bits))
            }
            (&Value::Int(value), _) => self.result(-value),
            _ => Err(Fault::Operands),
        }
    }

    pub fn complemented(&self) -> Result<Value, Fault> {
        match self.value {
            Value::Int(value) => self.result(!value),
            _ => Err(Fault::Operands),
        }
    }

    /// The value of `self op other`, in the type of `self`. Unless `op` shifts, they are balanced.
    pub fn apply(&self, op: BinaryOp, other: &Self) -> Result<Value, Fault> {
        use BinaryOp::*;
        match (&self.value, &other.value, self.class) {
            (&Value::Float(left), &Value::Float(right), Class::Float { bits }) => {
                let (left, right) = (f64::from_bits(left), f64::from_bits(right));
                let value = match op {
                    Add => left + right,
                    Subtract => left - right,
                    Multiply => left * right,
                    Divide => left / right,
                    _ => return Err(Fault::Operands),
                };
                Ok(float(value, bits))
            }
            (&Value::Int(left), &Value::Int(right), Class::Int { bits, signed }) => {
                self.result(match op {
                    Divide | Remainder if right == 0 => return Err(Fault::DivisionByZero),
                    ShiftLeft | ShiftRight if !(0..i128::from(bits)).contains(&right) => {
                        return Err(Fault::ShiftCount);
                    }
                    Add => left + right,
                    Subtract => left - right,
                    Multiply => left.wrapping_mul(right),
                    Divide => left / right,
                    Remainder => left % right,
                    // Compilers let a bit move into the sign, and specs rely on it: `0xFF << 24`.
                    ShiftLeft if (left << right) >> bits == 0 => wrap(left << right, bits, signed),
                    ShiftLeft => left << right,
                    ShiftRight => left >> right,
                    And => left & right,
                    Or => left | right,
                    Xor => left ^ right,
                })
            }
            _ => Err(Fault::Operands),
        }
    }

    /// An exact result in this operand's type: unsigned types wrap, signed ones must hold it.
    fn result(&self, exact: i128) -> Result<Value, Fault> {
        match self.class {
            Class::Int { bits, signed: false } => Ok(Value::Int(wrap(exact, bits, false))),
            class if class.holds(exact) => Ok(Value::Int(exact)),
            _ => Err(Fault::Overflow),
        }
    }
}
