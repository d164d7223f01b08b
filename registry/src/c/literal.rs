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
    let invalid = || Error::arithmetic(token.span, format!("`{text}` is not a number"));
    let too_large =
        || Error::arithmetic(token.span, format!("`{text}` is too large for any integer type"));
    if text.matches('.').count() > 1 {
        return Err(Error::mismatch(token.span, format!("`{text}` is not a number")));
    }
    let exponent = if radix == 16 { b'p' } else { b'e' };
    if digits.bytes().any(|byte| byte == b'.' || byte.to_ascii_lowercase() == exponent) {
        if text.ends_with(['l', 'L']) {
            return Err(Error::mismatch(token.span, "`long double` has no form in Rust"));
        }
        return float(if radix == 16 { digits } else { text }, radix == 16).ok_or_else(invalid);
    }
    let spelled_out = digits.strip_suffix("i64").map(|digits| [digits, "ll"].concat());
    let digits = spelled_out.as_deref().unwrap_or(digits);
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

/// The text of a string literal.
pub fn text(token: &Token) -> Result<String> {
    utf8(bytes(token)?, token)
}

pub fn utf8(bytes: Vec<u8>, token: &Token) -> Result<String> {
    String::from_utf8(bytes).map_err(|_| Error::mismatch(token.span, "its bytes are not UTF-8"))
}

/// The value of a character literal. Several characters are the digits of a number in base 256.
pub fn character(token: &Token, target: Target) -> Result<Operand> {
    let value = match bytes(token)?[..] {
        [byte] if target != Target::LinuxArm => byte.cast_signed().into(),
        ref all @ [_, ..] if all.len() <= 4 => {
            all.iter().fold(0, |sum, &it| sum << 8 | i32::from(it))
        }
        _ => return Err(Error::mismatch(token.span, "this is not one to four characters")),
    };
    Ok(Operand::int(value.into(), Primitive::Int, target))
}

/// What stands between the quotes of a string or character literal, with escapes resolved.
pub fn bytes(token: &Token) -> Result<Vec<u8>> {
    let (quote, mut rest) = token.text.split_at(1);
    let mut bytes = Vec::new();
    loop {
        let unclosed = || Error::new(token.span, "this string is never closed");
        let end = rest.find(|c| c == '\\' || quote.starts_with(c)).ok_or_else(unclosed)?;
        if rest[..end].contains(char::REPLACEMENT_CHARACTER) {
            return Err(Error::new(token.span, "this string is not valid UTF-8"));
        }
        bytes.extend(rest[..end].bytes());
        let Some(escaped) = rest[end..].strip_prefix('\\') else { return Ok(bytes) };
        let invalid = || Error::mismatch(token.span, "this escape is not one of C's");
        rest = &escaped[unescape(escaped, &mut bytes).ok_or_else(invalid)?..];
    }
}

/// Appends what `text` stands for after a backslash, and returns how much of it that takes.
fn unescape(text: &str, bytes: &mut Vec<u8>) -> Option<usize> {
    let (skipped, radix, most) = match text.bytes().next()? {
        b'0'..=b'7' => (0, 8, 3),
        b'x' => (1, 16, usize::MAX),
        b'u' => (1, 16, 4),
        b'U' => (1, 16, 8),
        b'\n' => return Some(1),
        letter => {
            let index = br#"abefnrtv\"'?"#.iter().position(|&it| it == letter)?;
            bytes.push(b"\x07\x08\x1b\x0c\n\r\t\x0b\\\"'?"[index]);
            return Some(1);
        }
    };
    let digits = text[skipped..].chars().take(most).take_while(|c| c.is_digit(radix)).count();
    let value = u32::from_str_radix(&text[skipped..][..digits], radix).ok()?;
    if text.starts_with(['u', 'U']) {
        let character = char::from_u32(value).filter(|_| digits == most)?;
        bytes.extend(character.encode_utf8(&mut [0; 4]).bytes());
    } else {
        bytes.push(value.try_into().ok()?);
    }
    Some(skipped + digits)
}
