//! Reads and checks the fields of a snapshot's lines.

use super::line::{CONDITIONS, Text};
use crate::c::{self, Target};
use crate::ir::{Condition, Deprecation, Signature, Type, TypeKind, Value, Version};
use crate::validate::is_plain_text;
use std::collections::BTreeMap;

/// An error is the cause of a fault in one line.
pub type Result<T> = std::result::Result<T, String>;

pub fn checked(Text(text): Text, test: impl Fn(&str) -> bool, what: &str) -> Result<String> {
    if test(&text) {
        Ok(text.into_owned())
    } else {
        Err(format!("`{}` is not {what}", text.escape_debug()))
    }
}

pub fn identifier(text: Text) -> Result<String> {
    checked(text, c::is_identifier, "a C identifier")
}

pub fn identifiers(texts: Vec<Text>) -> Result<Vec<String>> {
    texts.into_iter().map(identifier).collect()
}

pub fn plain(text: Text) -> Result<String> {
    checked(text, is_plain_text, "plain text")
}

pub fn version(text: Text) -> Result<Version> {
    text.0.parse()
}

pub fn condition(text: Option<Text>) -> Result<Option<Condition>> {
    let Some(Text(text)) = text else { return Ok(None) };
    match CONDITIONS.iter().find(|(_, name)| *name == text) {
        Some(&(condition, _)) => Ok(Some(condition)),
        None => Err(format!("`{}` is not a kind of target", text.escape_debug())),
    }
}

pub fn deprecation(text: Option<Text>) -> Result<Option<Deprecation>> {
    let Some(text) = text else { return Ok(None) };
    let since = (text.0 != "yes").then(|| version(text)).transpose()?;
    Ok(Some(Deprecation { since }))
}

pub fn type_kind(text: &str) -> Result<TypeKind> {
    let invalid = || Err(format!("`{}` is not a kind of type", text.escape_debug()));
    match text.split_once(' ').unwrap_or((text, "")) {
        ("opaque", "") => Ok(TypeKind::Opaque),
        ("foreign", "") => Ok(TypeKind::Foreign),
        ("typedef", ty) => ty.parse().map(TypeKind::Alias),
        ("enum", ty) => match ty.parse()? {
            Type::Primitive(ty) if Target::Linux64.class_of(ty).range().is_some() => {
                Ok(TypeKind::Enum(ty))
            }
            _ => invalid(),
        },
        _ => match text.parse()? {
            Type::Record(record) => Ok(TypeKind::Record(*record)),
            _ => invalid(),
        },
    }
}

pub fn signature(
    text: &str,
    groups: BTreeMap<Text, Text>,
    lens: BTreeMap<Text, Text>,
) -> Result<Signature> {
    let mut signature = c::signature(text)?;
    let position = |signature: &Signature, Text(name)| {
        let position = signature.params.iter().position(|param| param.name == name);
        position.ok_or_else(|| format!("there is no parameter `{}`", name.escape_debug()))
    };
    for (name, group) in groups {
        let group = Some(identifier(group)?);
        if name.0 == "return" {
            signature.returns_group = group;
        } else {
            let index = position(&signature, name)?;
            signature.params[index].group = group;
        }
    }
    for (name, len) in lens {
        let index = position(&signature, name)?;
        signature.params[index].len = Some(plain(len)?);
    }
    Ok(signature)
}

pub fn value(text: &str) -> Result<Value> {
    let value = if let Some(string) = text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'))
    {
        Some(Value::Text(string.into()))
    } else if let Some(digits) = text.strip_prefix("0x") {
        u64::from_str_radix(digits, 16).ok().map(|value| Value::Int(value.into()))
    } else if text.contains(['.', 'e', 'i']) || text == "NaN" {
        text.parse().ok().map(|value: f64| Value::Float(value.to_bits()))
    } else {
        text.parse().ok().map(|value: i64| Value::Int(value.into()))
    };
    value.ok_or_else(|| format!("`{}` is not a value", text.escape_debug()))
}
