//! Versions and extensions, and what their `<require>` comments say of the names in them.

use super::cursor::{Cursor, Element, Text};
use super::document::{Document, List, NameKind};
use super::{depends::Alternatives, enums, index::Index, versions::Versions};
use crate::c::{self, Error, Result, Warnings};
use crate::ir::{self, Deprecation, Extension, Provider, ProviderKind, Registry, Section, Version};
use crate::{Set, limits};
use std::collections::{BTreeMap, btree_map::Entry};

/// A provider's sections, by whether they add, their API, their profile and what they depend on.
type Sections<'a> = BTreeMap<(bool, Option<&'a str>, Option<&'a str>, Alternatives), Section>;

pub fn add<'a>(
    registry: &mut Registry,
    index: &Index,
    document: &Document<'a>,
    cursor: &Cursor<'a>,
    warnings: &mut Warnings,
) -> Result<()> {
    let versions = Versions::of(document, cursor)?;
    let directives = Set::from_iter(document.types.directives.iter().copied());
    let mut providers: BTreeMap<&str, (ProviderKind, Sections)> = BTreeMap::new();
    for provider in &document.providers {
        let (name, mut kind) = describe(&provider.element, cursor)?;
        let whole = versions.wholes.get(name.identifier()?).unwrap_or(&name.text);
        match &mut kind {
            ProviderKind::Version { base, .. } => {
                *base = versions.bases.get(whole).map(|it| it.to_string())
            }
            ProviderKind::Extension(it) => it.depends = versions.in_public_names(&it.depends),
            ProviderKind::Header => {}
        }
        let sections = match providers.entry(whole) {
            Entry::Vacant(new) => &mut new.insert((kind, Sections::new())).1,
            Entry::Occupied(known) if known.get().0 == kind => &mut known.into_mut().1,
            Entry::Occupied(_) => return Err(Error::defined_twice(name.span, name.text)),
        };
        for list @ &List { removes, profile, .. } in &provider.lists {
            let apis = list.apis.into_iter().flat_map(|apis| apis.split(',')).map(Some);
            for api in apis.chain(list.apis.is_none().then_some(None)) {
                let (api, depends) = (
                    api.map(Text::identifier).transpose()?,
                    versions.in_public_names(&list.depends),
                );
                let section = sections
                    .entry((!removes, api, profile, depends.clone()))
                    .or_insert_with(|| {
                        let (api, profile) = (api.map(String::from), profile.map(String::from));
                        Section { removes, api, profile, depends, ..Section::default() }
                    });
                add_names(registry, index, &directives, list, section, warnings)?;
            }
        }
    }
    add_unlisted_constants(&mut providers, document);
    let providers = providers.into_iter().map(|(name, (kind, sections))| {
        Provider::sorted(name.into(), kind, sections.into_values().collect())
    });
    registry.providers = providers.collect();
    Ok(())
}

/// Where enums are types, the other constants need not be listed: they come with the first version.
fn add_unlisted_constants(
    providers: &mut BTreeMap<&str, (ProviderKind, Sections)>,
    document: &Document,
) {
    let enums = Set::from_iter(document.types.enums.iter().map(|it| it.text));
    let versions = providers.values_mut().filter_map(|(kind, sections)| match kind {
        ProviderKind::Version { number, base: None, .. } if !enums.is_empty() => {
            Some((*number, sections))
        }
        _ => None,
    });
    let Some((_, sections)) = versions.min_by_key(|it| it.0) else { return };
    let lists = document.providers.iter().flat_map(|provider| &provider.lists);
    let listed = Set::from_iter(lists.flat_map(|list| &list.names).map(|it| it.1.text));
    let unlisted = (document.enumerants.iter()).filter(|it| {
        !listed.contains(it.name.text) && enums::owner(it, document, &enums).is_none()
    });
    let section = sections.entry((true, None, None, Vec::new())).or_default();
    section.constants.extend(unlisted.map(|it| it.name.text.into()));
}

pub fn describe<'a>(
    element: &Element<'a>,
    cursor: &Cursor<'a>,
) -> Result<(Text<'a>, ProviderKind)> {
    if element.name == "feature" {
        let [name, api, number] = cursor.attributes(element, ["name", "api", "number"])?;
        let apis = element.require(api, "api")?;
        let apis = apis.split(',').chain(apis.split(',').next().is_none().then_some(apis));
        let apis = apis.map(|it| it.identifier().map(String::from)).collect::<Result<_>>()?;
        let number = version(element.require(number, "number")?)?;
        let kind = ProviderKind::Version { apis, number, base: None };
        return Ok((element.require(name, "name")?, kind));
    }
    let keys = ["name", "supported", "revision", "promotedto", "obsoletedby", "type", "platform"];
    let [name, supported, revision, promoted_to, obsoleted_by, level, platform] =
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
        (Some(depends), _) => super::depends::parse([depends])?,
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
        level: level.filter(|name| !name.text.is_empty()).map(owned).transpose()?,
        platform: platform.filter(|name| !name.text.is_empty()).map(owned).transpose()?,
    };
    Ok((element.require(name, "name")?, ProviderKind::Extension(extension)))
}

fn version(number: Text) -> Result<Version> {
    number.text.parse().map_err(|_| number.is_not("a version such as `1.2` or `0.9.8`"))
}

fn add_names(
    registry: &mut Registry,
    index: &Index,
    directives: &Set<&str>,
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
                if list.is_reserved {
                    continue;
                }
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
        } else if ir::find(&registry.skipped, name.text).is_some() || directives.contains(name.text)
        {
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
