//! Versions and extensions, and what their `<require>` comments say of the names in them.

use super::cursor::{Cursor, Element, Text};
use super::document::{Document, List, NameKind};
use super::index::Index;
use crate::c::{self, Error, Result, Warnings};
use crate::ir::{self, Deprecation, Extension, Provider, ProviderKind, Registry, Section, Version};
use crate::limits;
use std::collections::{BTreeMap, btree_map::Entry};

/// A provider's sections, in the IR's order: whether they add, their API and their profile.
type Sections<'a> = BTreeMap<(bool, Option<&'a str>, Option<&'a str>), Section>;

pub fn add<'a>(
    registry: &mut Registry,
    index: &Index,
    document: &Document<'a>,
    cursor: &Cursor<'a>,
    warnings: &mut Warnings,
) -> Result<()> {
    let mut providers: BTreeMap<&str, (ProviderKind, Sections)> = BTreeMap::new();
    for provider in &document.providers {
        let (name, kind) = describe(&provider.element, cursor)?;
        let sections = match providers.entry(name.identifier()?) {
            Entry::Vacant(new) => &mut new.insert((kind, Sections::new())).1,
            Entry::Occupied(known) if known.get().0 == kind => &mut known.into_mut().1,
            Entry::Occupied(_) => return Err(Error::defined_twice(name.span, name.text)),
        };
        for list in &provider.lists {
            let section =
                sections.entry((!list.removes, list.api, list.profile)).or_insert_with(|| {
                    let (api, profile) =
                        (list.api.map(String::from), list.profile.map(String::from));
                    Section { removes: list.removes, api, profile, ..Section::default() }
                });
            add_names(registry, index, list, section, warnings)?;
        }
    }
    let providers = providers.into_iter().map(|(name, (kind, sections))| {
        Provider::sorted(name.into(), kind, sections.into_values().collect())
    });
    registry.providers = providers.collect();
    Ok(())
}

pub fn describe<'a>(
    element: &Element<'a>,
    cursor: &Cursor<'a>,
) -> Result<(Text<'a>, ProviderKind)> {
    if element.name == "feature" {
        let [name, api, number] = cursor.attributes(element, ["name", "api", "number"])?;
        let api = element.require(api, "api")?.identifier()?.into();
        let number = version(element.require(number, "number")?)?;
        return Ok((element.require(name, "name")?, ProviderKind::Version { api, number }));
    }
    let keys = ["name", "supported", "revision", "promotedto", "obsoletedby"];
    let [name, supported, revision, promoted_to, obsoleted_by] =
        cursor.attributes(element, keys)?;
    // Older registries have the second name of each pair.
    let keys = ["depends", "requires", "experimental", "provisional"];
    let [depends, requires, experimental, provisional] = cursor.attributes(element, keys)?;
    let owned = |name: Text| name.identifier().map(String::from);
    let supported =
        supported.iter().flat_map(|apis| apis.split('|')).flat_map(|apis| apis.split(','));
    let mut supported = supported.map(owned).collect::<Result<Vec<_>>>()?;
    supported.sort();
    supported.dedup();
    let depends = match (depends, requires) {
        (Some(depends), _) => super::depends::parse(depends)?,
        (None, Some(requires)) => vec![requires.split(',').map(owned).collect::<Result<_>>()?],
        (None, None) => Vec::new(),
    };
    let extension = Extension {
        supported,
        revision: revision.map(version).transpose()?,
        experimental: experimental.or(provisional).is_some_and(|flag| flag.text == "true"),
        depends,
        promoted_to: promoted_to.filter(|name| !name.text.is_empty()).map(owned).transpose()?,
        obsoleted_by: obsoleted_by.filter(|name| !name.text.is_empty()).map(owned).transpose()?,
    };
    Ok((element.require(name, "name")?, ProviderKind::Extension(extension)))
}

fn version(number: Text) -> Result<Version> {
    number.text.parse().map_err(|_| number.is_not("a version such as `1.2` or `0.9.8`"))
}

fn add_names(
    registry: &mut Registry,
    index: &Index,
    list: &List,
    section: &mut Section,
    warnings: &mut Warnings,
) -> Result<()> {
    let comment = if list.removes { "" } else { list.comment };
    let deprecation = deprecation_in(comment);
    let words = comment.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let hints = words.filter(|word| word.contains('_') && c::is_identifier(word));
    let hints: Vec<_> = hints.take(limits::GROUP_HINTS).collect();
    let deprecate = |known: &mut Option<Deprecation>| {
        if deprecation.is_some() && known.as_ref().is_none_or(|known| known.since.is_none()) {
            known.clone_from(&deprecation);
        }
    };
    for &(kind, name) in &list.names {
        if kind == NameKind::Command {
            let Some(place) = index.commands.first(name.text) else {
                return Err(undefined("command", name, &registry.commands));
            };
            deprecate(&mut registry.commands[place].deprecated);
            section.commands.push(name.text.into());
            continue;
        }
        // A `#define` among the types is required as a type or as an enum, whatever it became.
        let constants = index.constants.all(name.text);
        let types =
            if constants.is_empty() { ir::entries(&registry.types, name.text) } else { 0..0 };
        if !constants.is_empty() {
            for constant in &mut registry.constants[constants] {
                deprecate(&mut constant.deprecated);
                constant.groups.extend(hints.iter().map(|&hint| hint.into()));
            }
            section.constants.push(name.text.into());
        } else if !types.is_empty() || registry.macro_def(name.text).is_some() {
            registry.types[types].iter_mut().for_each(|ty| deprecate(&mut ty.deprecated));
            section.types.push(name.text.into());
        } else if ir::find(&registry.skipped, name.text).is_some() {
            continue;
        } else if kind == NameKind::Enum {
            return Err(undefined("constant", name, &registry.constants));
        } else if c::can_name_type(name.text) {
            let message = format!("the type `{}` is not defined, and is left out", name.text);
            warnings.add(name.span, message);
        }
    }
    Ok(())
}

fn undefined<T: ir::Named>(what: &str, name: Text, known: &[T]) -> Error {
    name.is_not(&format!("a {what} of this registry")).suggest(name.text, known.iter().map(T::name))
}

/// Reads "… that were deprecated in OpenCL 1.2" and "deprecated, use … instead".
fn deprecation_in(comment: &str) -> Option<Deprecation> {
    let comment = comment.to_ascii_lowercase();
    let after = comment
        .strip_prefix("deprecated")
        .or(comment.split_once(" deprecated in ").map(|parts| parts.1))?;
    let mut words = after.split_ascii_whitespace().take(3);
    Some(Deprecation {
        since: words.find_map(|word| word.trim_end_matches(['.', ',']).parse().ok()),
    })
}
