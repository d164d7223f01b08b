//! The types of a registry that has `<type category="enum">`, and their members.

use super::document::{Document, Enumerant};
use super::index::Index;
use crate::c::{Error, Result, Span, Target};
use crate::ir::{self, Deprecation, Primitive, Registry, Type, TypeDef, TypeKind, Value};
use crate::{Map, Set};

/// The definition of each enum. An enum of bits is another name of its flags.
pub fn definitions<'a>(document: &Document<'a>) -> Vec<(&'a str, TypeDef, Span)> {
    let types = &document.types;
    let flags_of = Map::from_iter(types.flags.iter().filter_map(|it| Some((it.1?, it.0))));
    let flags = Set::from_iter(types.flags.iter().map(|it| it.0));
    let wide =
        Set::from_iter(document.blocks.iter().filter(|it| it.is_64_bit).map(|it| it.name.text));
    let definitions = types.enums.iter().map(|name| {
        let by_name =
            || flags.get(&*name.text.replace("FlagBits", "Flags")).filter(|it| **it != name.text);
        let kind = match flags_of.get(name.text).or_else(by_name) {
            Some(&flags) => TypeKind::Alias(Type::Named(flags.into())),
            None if wide.contains(name.text) => TypeKind::Enum(Primitive::U64),
            None => TypeKind::Enum(Primitive::UInt),
        };
        (name.text, TypeDef::new(name.text, kind), name.span)
    });
    definitions.collect()
}

/// The enum that the document puts `enumerant` in.
pub fn owner<'a>(
    enumerant: &Enumerant<'a>,
    document: &Document<'a>,
    enums: &Set<&str>,
) -> Option<&'a str> {
    let block = enumerant.block.map(|block| document.blocks[block].name.text);
    enumerant.extends.map(|it| it.text).or(block.filter(|name| enums.contains(name)))
}

/// Gives each member its enum as its type and its group. As in gcc, a negative one makes that signed.
pub fn add_members(
    registry: &mut Registry,
    base: &Registry,
    index: &Index,
    document: &Document,
) -> Result<()> {
    let enums = Set::from_iter(document.types.enums.iter().map(|it| it.text));
    let mut members = Vec::new();
    for enumerant in &document.enumerants {
        let owner =
            owner(enumerant, document, &enums).and_then(|it| Some((it, root(it, registry, base)?)));
        if let Some(extends) =
            enumerant.extends.filter(|_| owner.is_none() && !enumerant.is_reserved)
        {
            let error = extends.is_not("an enum of this registry");
            return Err(error.suggest(extends.text, enums.iter().copied()));
        }
        for place in index.constants.all(enumerant.name.text) {
            let constant = &mut registry.constants[place];
            constant.is_alias |= enumerant.is_alias;
            if enumerant.is_deprecated {
                constant.deprecated = Some(Deprecation { since: None });
            }
            let Some((owner, group)) = &owner else { continue };
            let Value::Int(value) = constant.value else {
                let message = format!("`{}` is in `{owner}`, and is no integer", constant.name);
                return Err(Error::new(enumerant.name.span, message));
            };
            constant.ty = Type::Named((*owner).into());
            constant.groups.push(group.clone());
            members.push((enumerant.name, *owner, value));
            let places = if value < 0 { ir::entries(&registry.types, group) } else { 0..0 };
            for def in registry.types[places]
                .iter_mut()
                .filter(|it| it.kind == TypeKind::Enum(Primitive::UInt))
            {
                def.kind = TypeKind::Enum(Primitive::Int);
            }
        }
    }
    for (name, owner, value) in members {
        let repr = chain(owner, registry, base).last().and_then(|def| match def.kind {
            TypeKind::Enum(repr) | TypeKind::Alias(Type::Primitive(repr)) => Some(repr),
            _ => None,
        });
        if !repr.is_some_and(|repr| Target::Linux64.class_of(repr).holds(value)) {
            return Err(Error::new(
                name.span,
                format!("`{}` is {value:#x}, which `{owner}` cannot hold", name.text),
            ));
        }
    }
    Ok(())
}

/// The flags or the enum that `name` stands for.
fn root(name: &str, registry: &Registry, base: &Registry) -> Option<String> {
    let is_root = |def: &&TypeDef| def.is_flags || matches!(def.kind, TypeKind::Enum(_));
    chain(name, registry, base).find(is_root).map(|def| def.name.clone())
}

/// `name`, what it is an alias of, and so on. A cycle, which is reported later, is cut off.
fn chain<'r>(
    name: &str,
    registry: &'r Registry,
    base: &'r Registry,
) -> impl Iterator<Item = &'r TypeDef> {
    let find = move |name: &str| {
        registry
            .type_def(name)
            .filter(|it| it.kind != TypeKind::Foreign)
            .or_else(|| base.type_def(name))
    };
    let next = move |def: &&TypeDef| match &def.kind {
        TypeKind::Alias(Type::Named(inner)) => find(inner),
        _ => None,
    };
    std::iter::successors(find(name), next).take(crate::limits::NESTING)
}
