//! What a registry says of its items beyond their C: blocks, groups, aliases and deprecation.

use super::cursor::Text;
use super::types::{Apis, Record};
use super::{document::Document, index::Index};
use crate::c::{Error, Result, Warnings};
use crate::equivalence::same_signature;
use crate::ir::{self, Block, Deprecation, ProviderKind, Registry, Version};
use crate::{Map, Set, limits};
use std::collections::BTreeSet;

/// Copies from `base` what the document names and does not define.
pub fn borrow_from(base: &Registry, registry: &mut Registry, document: &Document) {
    fn borrow<T: ir::Named + Clone>(from: &[T], into: &mut Vec<T>, names: &BTreeSet<&str>) {
        let wanted = names.iter().filter(|name| ir::find(into, name).is_none());
        let wanted = Vec::from_iter(wanted.flat_map(|name| &from[ir::entries(from, name)]));
        into.extend(wanted.into_iter().cloned());
        into.sort_by(|a, b| a.name().cmp(b.name()));
    }
    if base.api.is_empty() {
        return;
    }
    let lists = document.providers.iter().flat_map(|provider| &provider.lists);
    let names = (lists.flat_map(|list| &list.names).map(|it| it.1))
        .chain(document.commands.iter().filter_map(|command| command.alias))
        .chain(document.synonyms.iter().map(|it| it.1))
        .chain(document.memberships.iter().map(|it| it.1));
    let names = names.map(|name| name.text).collect();
    borrow(&base.constants, &mut registry.constants, &names);
    borrow(&base.commands, &mut registry.commands, &names);
    borrow(&base.macros, &mut registry.macros, &names);
    borrow(&base.skipped, &mut registry.skipped, &names);
}

pub fn add_blocks_and_groups(
    registry: &mut Registry,
    index: &Index,
    document: &Document,
) -> Result<()> {
    let constants = &mut registry.constants;
    for enumerant in &document.enumerants {
        let places = index.constants.all(enumerant.name.text);
        let api = enumerant.api.map(|api| api.text);
        for constant in constants[places].iter_mut().filter(|found| found.api.as_deref() == api) {
            if let Some(block) = enumerant.block.filter(|_| constant.block.is_none()) {
                let block = &document.blocks[block];
                let name = block.name.plain("a name for a block")?.into();
                constant.block = Some(Block { name, is_bitmask: block.is_bitmask });
            }
            for group in enumerant.groups.iter().flat_map(|groups| groups.split(',')) {
                constant.groups.push(group.identifier()?.into());
            }
        }
    }
    for (group, member) in &document.memberships {
        let places = index.constants.all(member.text);
        for constant in &mut constants[places] {
            constant.groups.push(group.identifier()?.into());
        }
    }
    Ok(())
}

/// Dates the deprecations that only a macro such as `CL_API_SUFFIX__VERSION_1_1_DEPRECATED` tells
/// of. It names the last version that did not deprecate the command.
pub fn date_deprecations(registry: &mut Registry, document: &Document, names: &[String]) {
    let mut versions: Vec<Version> = (registry.providers.iter())
        .filter_map(|provider| match provider.kind {
            ProviderKind::Version { number, .. } => Some(number),
            _ => None,
        })
        .collect();
    versions.sort();
    for (command, name) in document.commands.iter().zip(names) {
        let last_good = command.affixes.iter().flatten().find_map(|affix| {
            let (_, number) = affix.text.strip_suffix("_DEPRECATED")?.split_once("VERSION_")?;
            number.replace('_', ".").parse::<Version>().ok()
        });
        if let Some(last_good) = last_good
            && let Some(index) = ir::position(&registry.commands, name)
            && let Some(Deprecation { since: since @ None }) =
                &mut registry.commands[index].deprecated
        {
            *since = versions.get(versions.partition_point(|&known| known <= last_good)).copied();
        }
    }
}

/// Makes each command fall back on the others of its family of aliases that it can be called as.
pub fn add_fallbacks(
    registry: &mut Registry,
    index: &Index,
    document: &Document,
    names: &[String],
    warnings: &mut Warnings,
) -> Result<()> {
    let all = || {
        names
            .iter()
            .zip(&document.commands)
            .filter_map(|(name, command)| Some((name.as_str(), command.alias?)))
            .chain(document.synonyms.iter().map(|(name, original)| (name.text, *original)))
    };
    for (name, alias) in all().filter(|(name, alias)| *name == alias.text) {
        warnings.add(alias.span, format!("`{name}` is an alias of itself, which is passed over"));
    }
    let aliases = || all().filter(|(name, alias)| *name != alias.text);
    let targets: Map<&str, Text> = aliases().collect();
    let mut families: Map<&str, Vec<&str>> = Map::default();
    for (name, alias) in aliases() {
        if index.commands.first(alias.text).is_none() {
            let known = registry.commands.iter().map(|command| command.name.as_str());
            return Err(alias.is_not("a command of this registry").suggest(alias.text, known));
        }
        let chain = std::iter::successors(Some(alias), |link| targets.get(link.text).copied());
        let root = chain.take(limits::ALIASES).last().unwrap_or(alias).text;
        if targets.contains_key(root) {
            return Err(Error::new(alias.span, format!("the aliases of `{name}` form a cycle")));
        }
        let family = families.entry(root).or_insert_with(|| vec![root]);
        family.push(name);
        if family.len() > limits::ALIASES {
            let message = format!("`{root}` has more than {} aliases", limits::ALIASES);
            return Err(Error::new(alias.span, message));
        }
    }
    for mut family in families.into_values() {
        family[1..].sort_by_key(|&name| (standing(name), name));
        family.dedup();
        let places: Vec<_> = family.iter().filter_map(|name| index.commands.first(name)).collect();
        for &own in &places {
            let commands = &registry.commands;
            let others =
                places.iter().filter(|&&other| other != own).map(|&other| &commands[other]);
            let alike = others.filter(|other| {
                same_signature(registry, &commands[own].signature, &other.signature)
            });
            registry.commands[own].fallbacks = alike.map(|other| other.name.clone()).collect();
        }
    }
    Ok(())
}

/// Khronos's own extensions come before those of several vendors, and those before the rest.
fn standing(name: &str) -> usize {
    let suffixes = ["ARB", "KHR", "OES", "EXT"];
    suffixes.iter().position(|suffix| name.ends_with(suffix)).unwrap_or(suffixes.len())
}

/// Gives structs the facts of their members, and handles and flags their kinds.
pub fn add_type_facts(registry: &mut Registry, document: &Document) {
    let mut edit = |name: &str, edit: &dyn Fn(&mut ir::TypeDef)| {
        let defs = ir::entries(&registry.types, name);
        registry.types[defs].iter_mut().for_each(edit);
    };
    // Of two for different APIs, the lens's is the last.
    let (others, own): (Vec<_>, Vec<_>) =
        document.types.records.iter().partition(|it| it.definition.apis == Apis::Others);
    for Record { name, members, extends, is_returned, .. } in others.into_iter().chain(own) {
        edit(name.text, &|def| {
            def.is_returned = *is_returned;
            def.extends = BTreeSet::from_iter(extends).into_iter().cloned().collect();
            if let ir::TypeKind::Record(record) = &mut def.kind
                && record.fields.len() == members.len()
            {
                let named = record.fields.iter_mut().zip(members).filter(|it| it.0.name.is_some());
                named.for_each(|(field, facts)| field.facts.clone_from(facts));
            }
        });
    }
    for (name, handle) in &document.types.handles {
        edit(name, &|def| def.handle = Some(handle.clone()));
    }
    let enums = Set::from_iter(document.types.enums.iter().map(|it| it.text));
    for (name, _) in &document.types.flags {
        edit(name, &|def| def.is_flags = true);
    }
    for block in document.blocks.iter().filter(|it| it.is_bitmask && enums.contains(it.name.text)) {
        edit(block.name.text, &|def| def.is_flags = matches!(def.kind, ir::TypeKind::Enum(_)));
    }
}

pub fn add_formats(registry: &mut Registry, document: &Document) -> Result<()> {
    let mut formats = Vec::from_iter(&document.formats);
    formats.sort_by_key(|it| &it.0.name);
    if let Some([_, (format, span)]) = formats.windows(2).find(|it| it[0].0.name == it[1].0.name) {
        return Err(Error::defined_twice(*span, &format.name));
    }
    registry.formats = formats.into_iter().map(|it| it.0.clone()).collect();
    Ok(())
}
