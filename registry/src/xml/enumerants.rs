//! From `<enum>` elements to constants.

use super::cursor::Text;
use super::document::{Document, Enumerant, Value};
use crate::c::{self, Class, Declared, Error, Kind, Operand, Result, Scope, Span, Target, Token};
use crate::ir::{self, Constant, Primitive, Registry, Type};
use crate::merge::unique;

/// The constants that are the same on every target at a glance, sorted. Most are.
pub fn literals(document: &Document) -> Result<Vec<Constant>> {
    let mut literals = Vec::with_capacity(document.enumerants.len());
    for enumerant in &document.enumerants {
        let operand = match enumerant.value {
            Value::Literal(Text { text, span }) => {
                c::number(&Token::new(Kind::Number, text, span), Target::Linux64)?
            }
            Value::Name(name) => c::string(name),
            Value::Number(value) => c::integer(value, &[Primitive::Int], Target::Linux64)
                .ok_or_else(|| {
                    Error::new(enumerant.name.span, format!("{value} is too large for an enum"))
                })?,
            Value::Bit(position) => bit(position)?,
            Value::Expression(_) => continue,
        };
        literals.push(constant(enumerant, operand)?);
    }
    unique(literals)
}

fn bit(position: Text) -> Result<Operand> {
    use Primitive::{Int, UInt, ULongLong};
    let index: u32 = position.text.parse().map_err(|_| position.is_not("a bit's position"))?;
    1u64.checked_shl(index)
        .and_then(|value| c::integer(value.into(), &[Int, UInt, ULongLong], Target::Linux64))
        .ok_or_else(|| Error::new(position.span, format!("no integer type has a bit {index}")))
}

/// Checks each `bitpos` in a block that is named after a type.
pub fn check_bit_positions(document: &Document, scope: &Scope) -> Result<()> {
    for enumerant in &document.enumerants {
        let (Value::Bit(position), Some(block)) = (&enumerant.value, enumerant.block) else {
            continue;
        };
        let ty = Type::Named(document.blocks[block].name.text.into());
        if let Class::Int { bits, .. } = scope.class_of(&ty)
            && position.text.parse().is_ok_and(|index: u32| index >= bits)
        {
            let message = format!("`{ty}` has {bits} bits, so it has no bit {}", position.text);
            return Err(Error::new(position.span, message));
        }
    }
    Ok(())
}

pub fn constant(enumerant: &Enumerant, mut operand: Operand) -> Result<Declared<Constant>> {
    let name = enumerant.name;
    if let Some(suffix) = enumerant.suffix.filter(|it| !["float", "double"].contains(&it.text)) {
        let ty = match suffix.text {
            "i" => Primitive::Int,
            "u" => Primitive::UInt,
            "ull" => Primitive::ULongLong,
            other => match other.parse() {
                Ok(Type::Primitive(ty)) => ty,
                _ => {
                    let help = "use `i`, `u`, `ull`, or a type such as `uint32_t`";
                    return Err(suffix.is_not("a type of constants").help(help));
                }
            },
        };
        let converted = match operand.value {
            ir::Value::Int(value) => c::integer(value, &[ty], Target::Linux64),
            _ => None,
        };
        operand = converted.ok_or_else(|| {
            Error::new(
                name.span,
                format!("the value of `{}` does not fit `{}`", name.text, ty.c_name()),
            )
        })?;
    }
    let api = enumerant.api.map(Text::identifier).transpose()?.map(String::from);
    if let (Some(Text { text: "float", .. }), ir::Value::Int(value)) =
        (enumerant.suffix, &operand.value)
    {
        operand.value = ir::Value::Float(f64::from(*value as f32).to_bits());
        operand.ty = Type::Primitive(Primitive::Float);
    }
    let item = Constant { api, ..Constant::new(name.text, operand.value, operand.ty) };
    Ok(Declared { item, span: name.span })
}

/// Joins the constants that needed no evaluation with those that did.
pub fn add_literals(
    registry: &mut Registry,
    mut literals: Vec<Constant>,
    document: &Document,
) -> Result<()> {
    let mut computed = std::mem::take(&mut registry.constants);
    let twin = |constant: &Constant| {
        let twins = &literals[ir::entries(&literals, &constant.name)];
        twins.iter().find(|twin| twin.api == constant.api)
    };
    if let Some(clash) =
        computed.iter().find(|&constant| twin(constant).is_some_and(|twin| twin != constant))
    {
        let names = document.enumerants.iter().map(|enumerant| enumerant.name);
        let last = names.rev().find(|name| name.text == clash.name);
        return Err(Error::defined_twice(
            last.map_or(Span::default(), |name| name.span),
            &clash.name,
        ));
    }
    computed.retain(|constant| twin(constant).is_none());
    literals.append(&mut computed);
    literals.sort_by(|a, b| (&a.name, &a.api).cmp(&(&b.name, &b.api)));
    registry.constants = literals;
    Ok(())
}
