//! From lines to a registry. A snapshot may have been edited or merged, so nothing is trusted.

use super::field::{
    self, Result, checked, condition, deprecation, identifier, identifiers, joined, plain,
    signature, type_kind, version,
};
use super::line::{FactLists, Head, Line, Text, VERSION};
use crate::c::{self, Target};
use crate::ir::{
    Block, Command, Condition, Constant, Extension, Macro, Primitive, Provider, ProviderKind,
    Registry, Section, Skipped, Type, TypeDef, Value,
};
use crate::{Diagnostic, Map, Source, ir, limits};
use serde::Deserialize;
use std::{borrow::Cow, sync::Arc};

const REMEDY: &str = "a snapshot is never edited: restore it, or read its spec again";

pub fn read(source: &Arc<Source>) -> crate::Result<Registry> {
    let fault = |line: &str, message: String| {
        let start = line.as_ptr().addr() - source.text.as_ptr().addr();
        Diagnostic::error(message).at(source.place(start..start + 1)).help(REMEDY)
    };
    let mut lines = source.text.lines().filter(|line| !line.trim_ascii().is_empty());
    let mut last = lines.next().unwrap_or(&source.text);
    let head: Head =
        parse(last).map_err(|(at, cause)| fault(at, format!("this is not a snapshot: {cause}")))?;
    if head.khronogen_snapshot != VERSION {
        let found = head.khronogen_snapshot;
        let message =
            format!("this snapshot has format {found}, and khronogen reads format {VERSION}");
        return Err(fault(last, message).help("read its spec again with this khronogen"));
    }
    let mut reader = Reader::default();
    let is_api = |api: &str| c::is_identifier(api) && api == api.to_ascii_lowercase();
    reader.registry.api =
        checked(head.api, is_api, "a name in lower case").map_err(|cause| fault(last, cause))?;
    for text in head.not_on {
        reader.registry.not_on.extend(condition(Some(text)).map_err(|cause| fault(last, cause))?);
    }
    while let Some(line) = lines.next() {
        match parse(line).map_err(|(at, cause)| fault(at, cause))? {
            Line::End {} => {
                return match lines.next() {
                    Some(extra) => Err(fault(extra, "this line stands after the end".into())),
                    None => Ok(reader.finish()),
                };
            }
            parsed => reader.add(parsed).map_err(|cause| fault(line, cause))?,
        }
        last = line;
    }
    Err(fault(last, "the snapshot is cut short after this line".into()))
}

/// An error has the rest of the line from where it was found.
fn parse<'a, T: Deserialize<'a>>(line: &'a str) -> std::result::Result<T, (&'a str, String)> {
    serde_json::from_str(line).map_err(|error| {
        let message = error.to_string();
        let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
        (line.get(error.column().saturating_sub(1)..).unwrap_or(line), cause.into())
    })
}

#[derive(Default)]
struct Reader<'a> {
    /// The main one, or else the variant that is being read.
    registry: Registry,
    /// The main one, once it is whole.
    main: Option<Registry>,
    /// The places of each section that has been named: among the providers, and in its provider.
    sections: Map<Cow<'a, str>, (usize, usize)>,
}

impl<'a> Reader<'a> {
    fn add(&mut self, line: Line<'a>) -> Result<()> {
        match line {
            Line::Version { name, api, number, base } => {
                let (apis, base) = (joined(&api.0, ',')?, base.map(identifier).transpose()?);
                let kind = ProviderKind::Version { apis, number: version(number)?, base };
                self.add_provider(identifier(name)?, kind)
            }
            Line::Extension {
                name,
                supported,
                revision,
                experimental,
                depends,
                promoted_to,
                obsoleted_by,
                level,
                platform,
            } => {
                let extension = Extension {
                    supported: identifiers(supported)?,
                    revision: revision.map(version).transpose()?,
                    experimental,
                    depends: depends.into_iter().map(identifiers).collect::<Result<_>>()?,
                    promoted_to: promoted_to.map(identifier).transpose()?,
                    obsoleted_by: obsoleted_by.map(identifier).transpose()?,
                    level: level.map(identifier).transpose()?,
                    platform: platform.map(identifier).transpose()?,
                };
                self.add_provider(identifier(name)?, ProviderKind::Extension(extension))
            }
            Line::Header { name } => {
                let is_name = |name: &str| Provider::header_name(name) == name;
                self.add_provider(checked(name, is_name, "a header's name")?, ProviderKind::Header)
            }
            Line::Type {
                name,
                is,
                groups,
                lens,
                optional,
                conditional,
                values,
                handle,
                flags,
                returned,
                extends,
                align,
                on,
                deprecated,
                by,
            } => {
                if align.is_some_and(|align| !align.is_power_of_two()) {
                    return Err("an alignment must be a power of two".into());
                }
                let name = checked(name, c::can_name_type, "a type's name")?;
                let (condition, deprecated) = (condition(on)?, deprecation(deprecated)?);
                for name in handle.iter().flat_map(|it| it.parent.iter().chain(&it.object_type)) {
                    identifier(Text(name.into()))?;
                }
                let kind =
                    type_kind(&is.0, FactLists { groups, lens, optional, conditional, values })?;
                let (is_flags, extends) = (flags, identifiers(extends)?);
                let item = TypeDef {
                    name,
                    kind,
                    handle,
                    is_flags,
                    is_returned: returned,
                    extends,
                    align,
                    condition,
                    deprecated,
                };
                self.list(&item.name, by, |section| &mut section.types)?;
                append(&mut self.registry.types, item, |item| (None, item.condition))
            }
            Line::Constant {
                name,
                value,
                ty,
                groups,
                block,
                bitmask,
                listed_as_type,
                alias,
                api,
                on,
                deprecated,
                by,
            } => {
                let ty = ty.map_or(Ok(Type::Primitive(Primitive::Int)), |ty| ty.0.parse())?;
                let item = Constant {
                    name: identifier(name)?,
                    value: field::value(&value.0)?,
                    ty,
                    groups: identifiers(groups)?,
                    block: block
                        .map(plain)
                        .transpose()?
                        .map(|name| Block { name, is_bitmask: bitmask }),
                    listed_as_type,
                    is_alias: alias,
                    api: api.map(identifier).transpose()?,
                    condition: condition(on)?,
                    deprecated: deprecation(deprecated)?,
                };
                self.list(&item.name, by, |section| &mut section.constants)?;
                append(&mut self.registry.constants, item, |item| {
                    (item.api.as_deref(), item.condition)
                })
            }
            Line::Macro { name, params, body, ty, by } => {
                let (name, params) = (identifier(name)?, identifiers(params)?);
                let ty = ty.map(|ty| ty.0.parse()).transpose()?;
                let item = self.checked(Macro { name, params, body: body.0.parse()?, ty })?;
                self.list(&item.name, by, |section| &mut section.types)?;
                append(&mut self.registry.macros, item, |_| (None, None))
            }
            Line::Command {
                name,
                is,
                groups,
                lens,
                optional,
                conditional,
                values,
                successes,
                symbol,
                fallbacks,
                since,
                on,
                deprecated,
                by,
            } => {
                let item = Command {
                    name: identifier(name)?,
                    symbol: symbol.map(identifier).transpose()?,
                    fallbacks: identifiers(fallbacks)?,
                    since: since.map(version).transpose()?,
                    signature: signature(
                        &is.0,
                        FactLists { groups, lens, optional, conditional, values },
                    )?,
                    successes: identifiers(successes)?,
                    condition: condition(on)?,
                    deprecated: deprecation(deprecated)?,
                };
                self.list(&item.name, by, |section| &mut section.commands)?;
                append(&mut self.registry.commands, item, |item| (None, item.condition))
            }
            Line::Skipped { name, reason } => {
                let item = Skipped { name: identifier(name)?, reason: plain(reason)? };
                append(&mut self.registry.skipped, item, |_| (None, None))
            }
            Line::Format(item) => append(&mut self.registry.formats, item, |_| (None, None)),
            Line::Variant { api } => {
                self.begin(Registry { api: identifier(api)?, ..Registry::default() });
                Ok(())
            }
            Line::End {} => Ok(()),
        }
    }

    /// Ends the registry that is being read.
    fn begin(&mut self, next: Registry) {
        let whole = std::mem::replace(&mut self.registry, next);
        self.sections.clear();
        match &mut self.main {
            Some(main) => main.variants.push(whole),
            None => self.main = Some(whole),
        }
    }

    fn add_provider(&mut self, name: String, kind: ProviderKind) -> Result<()> {
        let item = Provider { name, kind, sections: Vec::new() };
        append(&mut self.registry.providers, item, |_| (None, None))
    }

    /// Adds `name` to one list of each of the sections `by`.
    fn list(
        &mut self,
        name: &str,
        by: Vec<Text<'a>>,
        list: fn(&mut Section) -> &mut Vec<String>,
    ) -> Result<()> {
        for Text(key) in by {
            let (provider, section) = match self.sections.get(&key) {
                Some(&places) => places,
                None => {
                    let places = self.add_section(&key)?;
                    *self.sections.entry(key).or_insert(places)
                }
            };
            list(&mut self.registry.providers[provider].sections[section]).push(name.into());
        }
        Ok(())
    }

    fn add_section(&mut self, key: &str) -> Result<(usize, usize)> {
        let unknown = || format!("`{}` names no version, extension or header", key.escape_debug());
        let mut words = key.split(' ').peekable();
        let provider = words.next().and_then(|name| ir::position(&self.registry.providers, name));
        let provider = provider.ok_or_else(unknown)?;
        let removes = words.next_if_eq(&"removes").is_some();
        let [api, profile] = ["api=", "profile="].map(|label| {
            let word = words.next_if(|word| word.strip_prefix(label).is_some_and(c::is_identifier));
            word.map(|word| word[label.len()..].into())
        });
        let depends = words.next_if(|word| word.starts_with("if="));
        let depends = depends.into_iter().flat_map(|word| word["if=".len()..].split(','));
        let depends = depends.map(|all| joined(all, '+')).collect::<Result<_>>()?;
        if words.next().is_some() {
            return Err(unknown());
        }
        let sections = &mut self.registry.providers[provider].sections;
        sections.push(Section { removes, api, profile, depends, ..Section::default() });
        Ok((provider, sections.len() - 1))
    }

    fn checked(&self, item: Macro) -> Result<Macro> {
        let is_known = |used: &str| {
            let constant =
                self.main.iter().chain([&self.registry]).find_map(|it| it.constant(used));
            item.params.iter().any(|param| param == used)
                || matches!(constant, Some(Constant { value: Value::Int(_), .. }))
        };
        if item.params.len() > limits::PARAMETERS || !item.body.names_all(&is_known) {
            return Err(format!(
                "`{}` is not arithmetic over its parameters and constants",
                item.name
            ));
        }
        Ok(item)
    }

    fn finish(mut self) -> Registry {
        self.begin(Registry::default());
        let main = self.main.unwrap_or_default();
        let sorted = (main.providers.into_iter())
            .map(|Provider { name, kind, sections }| Provider::sorted(name, kind, sections));
        Registry { providers: sorted.collect(), ..main }
    }
}

/// Appends `item`, which must come after the last in order of name and then of `variant`.
fn append<T: ir::Named>(
    items: &mut Vec<T>,
    item: T,
    variant: fn(&T) -> (Option<&str>, Option<Condition>),
) -> Result<()> {
    if let Some(last) = items.last() {
        let (old, new) = (variant(last), variant(&item));
        let has_both = |target: &Target| old.1.into_iter().chain(new.1).all(|on| target.meets(on));
        if (last.name(), old.0) == (item.name(), new.0) && Target::ALL.iter().any(has_both) {
            return Err(format!("`{}` is defined twice", item.name()));
        }
        if (last.name(), old) > (item.name(), new) {
            return Err(format!("`{}` is out of order", item.name()));
        }
    }
    items.push(item);
    Ok(())
}
