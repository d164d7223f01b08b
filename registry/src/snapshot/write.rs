//! From a registry to lines.

use super::line::{FactLists, Head, Line, Text, VERSION};
use crate::Map;
use crate::ir::{
    Command, Condition, Constant, Deprecation, Facts, Primitive, Provider, ProviderKind, Registry,
    Section, Type, TypeDef, TypeKind, Value,
};
use serde::Serialize;

/// The snapshot of `registry`, which [`Spec`](crate::Spec) reads back the same.
pub fn write(registry: &Registry) -> String {
    let mut out = String::new();
    let not_on = registry.not_on.iter().filter_map(|&it| condition(Some(it))).collect();
    push(&mut out, &Head { khronogen_snapshot: VERSION, api: text(&registry.api), not_on });
    push_items(&mut out, registry);
    for variant in &registry.variants {
        push(&mut out, &Line::Variant { api: text(&variant.api) });
        push_items(&mut out, variant);
    }
    push(&mut out, &Line::End {});
    out
}

fn push_items(out: &mut String, registry: &Registry) {
    let types = Sections::of(registry, |section| &section.types);
    let constants = Sections::of(registry, |section| &section.constants);
    let commands = Sections::of(registry, |section| &section.commands);
    let macros = registry.macros.iter().map(|item| Line::Macro {
        name: text(&item.name),
        params: texts(&item.params),
        body: printed(&item.body),
        ty: item.ty.as_ref().map(printed),
        by: types.naming(&item.name),
    });
    let skipped = registry.skipped.iter();
    (registry.providers.iter().map(provider))
        .chain(registry.types.iter().map(|item| type_def(item, types.naming(&item.name))))
        .chain(registry.constants.iter().map(|item| constant(item, constants.naming(&item.name))))
        .chain(macros)
        .chain(registry.commands.iter().map(|item| command(item, commands.naming(&item.name))))
        .chain(
            skipped
                .map(|item| Line::Skipped { name: text(&item.name), reason: text(&item.reason) }),
        )
        .chain(registry.formats.iter().cloned().map(Line::Format))
        .for_each(|line| push(out, &line));
}

fn push(out: &mut String, line: &impl Serialize) {
    *out += &serde_json::to_string(line).expect("a line has only strings for keys");
    out.push('\n');
}

/// For each name, the sections that list it.
struct Sections<'r>(Map<&'r str, Vec<String>>);

impl<'r> Sections<'r> {
    fn of(registry: &'r Registry, list: impl Fn(&Section) -> &Vec<String>) -> Self {
        let mut by_name: Map<&str, Vec<String>> = Map::default();
        for provider in &registry.providers {
            for section in &provider.sections {
                let mut words = vec![provider.name.clone()];
                words.extend(section.removes.then(|| "removes".into()));
                words.extend(section.api.iter().map(|api| format!("api={api}")));
                words.extend(section.profile.iter().map(|profile| format!("profile={profile}")));
                let depends = Vec::from_iter(section.depends.iter().map(|all| all.join("+")));
                words.extend((!depends.is_empty()).then(|| format!("if={}", depends.join(","))));
                for name in list(section) {
                    by_name.entry(name).or_default().push(words.join(" "));
                }
            }
        }
        Self(by_name)
    }

    fn naming(&self, name: &str) -> Vec<Text<'_>> {
        self.0.get(name).map_or_else(Vec::new, |sections| texts(sections))
    }
}

fn text(text: &str) -> Text<'_> {
    Text(text.into())
}

fn texts(texts: &[String]) -> Vec<Text<'_>> {
    texts.iter().map(|each| text(each)).collect()
}

fn printed(value: impl ToString) -> Text<'static> {
    Text(value.to_string().into())
}

fn condition(condition: Option<Condition>) -> Option<Text<'static>> {
    condition.map(|condition| printed(condition.to_string().to_lowercase()))
}

fn deprecation(deprecated: &Option<Deprecation>) -> Option<Text<'static>> {
    deprecated.as_ref().map(|deprecation| deprecation.since.map_or(text("yes"), printed))
}

fn facts<'a>(members: impl Iterator<Item = (&'a str, &'a Facts)>) -> FactLists<'a> {
    let mut lists = FactLists::default();
    for (name, facts) in members {
        lists.groups.extend(facts.group.as_ref().map(|group| (text(name), text(group))));
        lists.lens.extend(facts.len.as_ref().map(|len| (text(name), printed(len))));
        lists.optional.extend(facts.is_optional.then(|| text(name)));
        lists.conditional.extend(facts.is_conditional.then(|| text(name)));
        lists.values.extend(facts.value.as_ref().map(|value| (text(name), text(value))));
    }
    lists
}

fn provider(provider: &Provider) -> Line<'_> {
    let name = text(&provider.name);
    match &provider.kind {
        ProviderKind::Version { apis, number, base } => {
            let base = base.as_deref().map(text);
            Line::Version { name, api: printed(apis.join(",")), number: printed(number), base }
        }
        ProviderKind::Extension(extension) => Line::Extension {
            name,
            supported: texts(&extension.supported),
            revision: extension.revision.map(printed),
            experimental: extension.experimental,
            depends: extension.depends.iter().map(|names| texts(names)).collect(),
            promoted_to: extension.promoted_to.as_deref().map(text),
            obsoleted_by: extension.obsoleted_by.as_deref().map(text),
            level: extension.level.as_deref().map(text),
            platform: extension.platform.as_deref().map(text),
        },
        ProviderKind::Header => Line::Header { name },
    }
}

fn type_def<'a>(item: &'a TypeDef, by: Vec<Text<'a>>) -> Line<'a> {
    let fields = if let TypeKind::Record(record) = &item.kind { &record.fields[..] } else { &[] };
    let FactLists { groups, lens, optional, conditional, values } =
        facts(fields.iter().filter_map(|field| Some((field.name.as_deref()?, &field.facts))));
    Line::Type {
        name: text(&item.name),
        is: match &item.kind {
            TypeKind::Alias(ty) => printed(format_args!("typedef {ty}")),
            TypeKind::Record(record) => printed(record),
            TypeKind::Enum(ty) => printed(format_args!("enum {}", ty.c_name())),
            TypeKind::Opaque => text("opaque"),
            TypeKind::Foreign => text("foreign"),
        },
        groups,
        lens,
        optional,
        conditional,
        values,
        handle: item.handle.clone(),
        flags: item.is_flags,
        returned: item.is_returned,
        extends: texts(&item.extends),
        align: item.align,
        on: condition(item.condition),
        deprecated: deprecation(&item.deprecated),
        by,
    }
}

fn constant<'a>(item: &'a Constant, by: Vec<Text<'a>>) -> Line<'a> {
    Line::Constant {
        name: text(&item.name),
        value: match &item.value {
            Value::Int(value @ ..10) => printed(value),
            Value::Int(value) => printed(format_args!("{value:#X}")),
            Value::Float(bits) => printed(format_args!("{:?}", f64::from_bits(*bits))),
            Value::Text(string) => printed(format_args!("\"{string}\"")),
        },
        ty: (item.ty != Type::Primitive(Primitive::Int)).then(|| printed(&item.ty)),
        groups: texts(&item.groups),
        block: item.block.as_ref().map(|block| text(&block.name)),
        bitmask: item.block.as_ref().is_some_and(|block| block.is_bitmask),
        listed_as_type: item.listed_as_type,
        alias: item.is_alias,
        api: item.api.as_deref().map(text),
        on: condition(item.condition),
        deprecated: deprecation(&item.deprecated),
        by,
    }
}

fn command<'a>(item: &'a Command, by: Vec<Text<'a>>) -> Line<'a> {
    let signature = &item.signature;
    let FactLists { mut groups, lens, optional, conditional, values } =
        facts(signature.params.iter().map(|param| (&*param.name, &param.facts)));
    groups.extend(signature.returns_group.as_ref().map(|group| (text("return"), text(group))));
    Line::Command {
        name: text(&item.name),
        is: Text(signature.declare("").into()),
        groups,
        lens,
        optional,
        conditional,
        values,
        successes: texts(&item.successes),
        symbol: item.symbol.as_deref().map(text),
        fallbacks: texts(&item.fallbacks),
        since: item.since.map(printed),
        on: condition(item.condition),
        deprecated: deprecation(&item.deprecated),
        by,
    }
}
