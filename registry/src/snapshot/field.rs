//! Reads and checks the fields of a snapshot's lines.

use super::line::{FactLists, Text};
use crate::c::{self, Target};
use crate::ir::{Condition, Deprecation, Facts, Signature, Type, TypeKind, Value, Version};
use crate::validate::is_plain_text;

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

/// The identifiers between `separator`s.
pub fn joined(text: &str, separator: char) -> Result<Vec<String>> {
    text.split(separator).map(|name| identifier(Text(name.into()))).collect()
}

pub fn plain(text: Text) -> Result<String> {
    checked(text, is_plain_text, "plain text")
}

pub fn version(text: Text) -> Result<Version> {
    Ok(text.0.parse()?)
}

pub fn condition(text: Option<Text>) -> Result<Option<Condition>> {
    Ok(text.map(|text| text.0.parse()).transpose()?)
}

pub fn deprecation(text: Option<Text>) -> Result<Option<Deprecation>> {
    let Some(text) = text else { return Ok(None) };
    let since = (text.0 != "yes").then(|| version(text)).transpose()?;
    Ok(Some(Deprecation { since }))
}

pub fn type_kind(text: &str, facts: FactLists) -> Result<TypeKind> {
    let invalid = || Err(format!("`{}` is not a kind of type", text.escape_debug()));
    match text.split_once(' ').unwrap_or((text, "")) {
        ("opaque", "") => Ok(TypeKind::Opaque),
        ("foreign", "") => Ok(TypeKind::Foreign),
        ("typedef", ty) => Ok(TypeKind::Alias(ty.parse()?)),
        ("enum", ty) => match ty.parse()? {
            Type::Primitive(ty) if Target::Linux64.class_of(ty).range().is_some() => {
                Ok(TypeKind::Enum(ty))
            }
            _ => invalid(),
        },
        _ => match text.parse()? {
            Type::Record(mut record) => {
                let fields = record.fields.iter_mut();
                let fields = fields.filter_map(|it| Some((it.name.as_deref()?, &mut it.facts)));
                add_facts(fields.collect(), facts, "field").map(|()| TypeKind::Record(*record))
            }
            _ => invalid(),
        },
    }
}

pub fn signature(text: &str, mut facts: FactLists) -> Result<Signature> {
    let mut signature = c::signature(text)?;
    signature.returns_group =
        facts.groups.remove(&Text("return".into())).map(identifier).transpose()?;
    let params = signature.params.iter_mut().map(|param| (&*param.name, &mut param.facts));
    add_facts(params.collect(), facts, "parameter").map(|()| signature)
}

fn add_facts(mut members: Vec<(&str, &mut Facts)>, facts: FactLists, noun: &str) -> Result<()> {
    let mut edit = |Text(name), edit: &dyn Fn(&mut Facts)| {
        let member = members.iter_mut().find(|member| member.0 == name);
        let missing = || format!("there is no {noun} `{}`", name.escape_debug());
        member.map(|member| edit(member.1)).ok_or_else(missing)
    };
    for (name, group) in facts.groups {
        let group = identifier(group)?;
        edit(name, &|facts| facts.group = Some(group.clone()))?;
    }
    for (name, len) in facts.lens {
        let len = plain(len)?;
        edit(name, &|facts| facts.len = Some(len.as_str().into()))?;
    }
    for (name, value) in facts.values {
        let value = identifier(value)?;
        edit(name, &|facts| facts.value = Some(value.clone()))?;
    }
    for name in facts.conditional {
        edit(name, &|facts| facts.is_conditional = true)?;
    }
    facts.optional.into_iter().try_for_each(|name| edit(name, &|facts| facts.is_optional = true))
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
