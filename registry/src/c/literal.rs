//! The values and types of literals.

use super::{Class, Error, Operand, Result, Target, Token};
use crate::ir::{Primitive, Type, Value};
use std::num::IntErrorKind;

/// The value of a number, with the first type of C's list for its form that holds it.
pub fn number(token: &Token, target: Target) -> Result<Operand> {
    let text = token.text;
    let (radix, digits) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &text[2..]),
        [b'0', b'b' | b'B', ..] => (2, &text[2..]),
        [b'0', ..] => (8, text),
        _ => (10, text),
    };
    let invalid = || Error::new(token.span, format!("`{text}` is not a number"));
    let too_large =
        || Error::new(token.span, format!("`{text}` is too large for any integer type"));
    let exponent = if radix == 16 { b'p' } else { b'e' };
    if digits.bytes().any(|byte| byte == b'.' || byte.to_ascii_lowercase() == exponent) {
        if text.ends_with(['l', 'L']) {
            return Err(Error::mismatch(token.span, "`long double` has no form in Rust"));
        }
        return float(if radix == 16 { digits } else { text }, radix == 16).ok_or_else(invalid);
    }
    let bare = digits.trim_end_matches(['u', 'U', 'l', 'L']);
    let value = i128::from(u64::from_str_radix(bare, radix).map_err(|error| {
        if *error.kind() == IntErrorKind::PosOverflow { too_large() } else { invalid() }
    })?);
    // Where C would pick a 64-bit `long` for want of a suffix, `long long` is the same type in
    // all but name, and is so on every target.
    use Primitive::*;
    let candidates: &[Primitive] = match (digits[bare.len()..].to_ascii_lowercase().as_str(), radix)
    {
        ("", 10) => &[Int, LongLong],
        ("", _) => &[Int, UInt, LongLong, ULongLong],
        ("u", _) => &[UInt, ULongLong],
        ("l", 10) => &[Long, LongLong],
        ("l", _) => &[Long, ULong, LongLong, ULongLong],
        ("ul" | "lu", _) => &[ULong, ULongLong],
        ("ll", 10) => &[LongLong],
        ("ll", _) => &[LongLong, ULongLong],
        ("ull" | "llu", _) => &[ULongLong],
        _ => return Err(invalid()),
    };
    integer(value, candidates, target).ok_or_else(too_large)
}

/// `value` as the first of `candidates` that holds it.
pub fn integer(value: i128, candidates: &[Primitive], target: Target) -> Option<Operand> {
    let ty = candidates.iter().find(|&&ty| target.class_of(ty).holds(value))?;
    Some(Operand::int(value, *ty, target))
}

fn float(text: &str, is_hexadecimal: bool) -> Option<Operand> {
    let single = text.strip_suffix(['f', 'F']);
    let value = match (single, is_hexadecimal) {
        (Some(text), true) => f64::from(hexadecimal_float(text)? as f32),
        (Some(text), false) => f64::from(text.parse::<f32>().ok()?),
        (None, true) => hexadecimal_float(text)?,
        (None, false) => text.parse().ok()?,
    };
    let (ty, bits) = single.map_or((Primitive::Double, 64), |_| (Primitive::Float, 32));
    let value = Value::Float(value.to_bits());
    Some(Operand { value, ty: Type::Primitive(ty), class: Class::Float { bits } })
}

fn hexadecimal_float(text: &str) -> Option<f64> {
    let (digits, exponent) = text.split_once(['p', 'P'])?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let mantissa = u128::from_str_radix(&[whole, fraction].concat(), 16).ok()?;
    let exponent = i32::from(exponent.parse::<i16>().ok()?) - 4 * fraction.len() as i32;
    // In two steps, since the power alone may be out of range where the product is not.
    let power = |exponent: i32| f64::from_bits(((exponent.clamp(-1022, 1023) + 1023) as u64) << 52);
    Some(mantissa as f64 * power(exponent / 2) * power(exponent - exponent / 2))
}

/// What stands between the quotes of a string or character literal, with escapes resolved.
pub fn unquote(token: &Token) -> Result<String> {
    let mut characters = token.text.chars();
    let quote = characters.next();
    let mut text = String::new();
    loop {
        text.push(match characters.next() {
            None => return Err(Error::new(token.span, "this string is never closed")),
            end if end == quote => return Ok(text),
            Some(char::REPLACEMENT_CHARACTER) => {
                return Err(Error::new(token.span, "this string is not valid UTF-8"));
            }
            Some('\\') => match characters.next() {
                Some('n') => '\n',
                Some('r') => '\r',
                Some('t') => '\t',
                Some(same @ ('\\' | '"' | '\'' | '?')) => same,
                _ => return Err(Error::mismatch(token.span, "this escape is not supported")),
            },
            Some(plain) => plain,
        });
    }
}
