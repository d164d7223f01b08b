//! Finds the lines of an overrides file that no longer say anything about the spec.

use crate::{Todo, TodoKind, Unit};
use khronogen_registry::ir::{Field, Length, ProviderKind, Registry, Signature, Type, TypeKind};
use khronogen_registry::overrides::{
    Entry, Identifier, ParamKeys, Series, Table, is_pattern, matches,
};
use khronogen_registry::{Overrides, Unmatched};
use std::collections::BTreeSet;

type Names<'a> = BTreeSet<&'a str>;

/// Judged against the whole registry, so that a smaller selection makes no line stale.
pub(crate) fn stale_overrides(unit: &Unit, overrides: &Overrides) -> Vec<Todo> {
    let registry = &unit.spec.registry;
    if !overrides.reports_unmatched() {
        return Vec::new();
    }
    let constants: Names = registry.constants.iter().map(|item| &*item.name).collect();
    let commands: Names = registry.commands.iter().map(|item| &*item.name).collect();
    let types: Names = registry.types.iter().map(|item| &*item.name).collect();
    let foreign: Names = registry
        .types
        .iter()
        .filter(|item| item.kind == TypeKind::Foreign)
        .map(|item| &*item.name)
        .collect();
    let macros: Names = registry.macros.iter().map(|item| &*item.name).collect();
    let providers: Names = registry.providers.iter().map(|item| &*item.name).collect();
    let blocks =
        registry.constants.iter().filter_map(|item| item.block.as_ref()).map(|block| &block.name);
    let hints: Names = registry
        .constants
        .iter()
        .flat_map(|item| &item.groups)
        .chain(blocks)
        .map(String::as_str)
        .collect();
    let given: Names = overrides
        .members
        .entries()
        .iter()
        .flat_map(|entry| entry.facts.iter())
        .map(|name| &**name)
        .collect();
    let defined: Names = overrides.groups.entries().iter().map(|entry| &*entry.key).collect();
    let callbacks: Names = overrides
        .params
        .entries()
        .iter()
        .filter_map(|entry| entry.facts.callback.as_deref())
        .collect();

    let in_templates: Names =
        unit.templates.all().flat_map(|it| it.offers.iter().copied()).collect();

    let mut stale = Stale { api: &unit.name, found: Vec::new() };
    stale.names("types", &overrides.types, &[&foreign]);
    stale.section("features", &overrides.features, |entry| {
        entry.facts.iter().all(|it| {
            it.strip_prefix('!').map_or(finds(it, &[&providers]), |it| finds(it, &[&commands]))
        })
    });
    stale.section("platforms", &overrides.platforms, |entry| {
        let is_its = |kind: &ProviderKind| matches!(kind, ProviderKind::Extension(it) if it.platform.as_ref() == Some(&entry.key));
        registry.providers.iter().any(|it| is_its(&it.kind))
    });
    stale.section("tables", &overrides.tables, |entry| {
        registry.type_def(&entry.key).is_some_and(|it| it.handle.is_some())
    });
    stale.names("macros", &overrides.macros, &[&macros]);
    stale.names(
        "names",
        &overrides.names,
        &[&types, &commands, &constants, &hints, &defined, &providers],
    );
    stale.section("series", &overrides.series, |entry| {
        let counter = match &entry.facts {
            Series::List { counted_by, .. } => counted_by,
            Series::Run { .. } => &*entry.key,
        };
        constants.contains(&*entry.key) && constants.contains(counter)
    });
    stale.names("structs", &overrides.structs, &[&types]);
    stale.names("safe", &overrides.safe, &[&commands]);
    stale.section("relied_on", &overrides.relied_on, |entry| {
        registry.command(&entry.key).is_some_and(|command| {
            super::templates::is_as_recorded(&command.signature, &entry.facts)
        })
    });
    // A line that names what does not exist would be passed over without a word.
    let has_types = |ty: &Type| {
        let mut found = true;
        ty.visit_names(&mut |name| found &= finds(name, &[&types, &hints, &given, &defined]));
        found
    };
    let is_type = |name: &str| {
        let name = name.split_once('<').map_or(name, |(name, _)| name).trim_start_matches("impl ");
        ["bool", "str", "T"].contains(&name)
            || in_templates.contains(name)
            || name.parse().is_ok_and(|ty| has_types(&ty))
    };
    let is_hook =
        |name: &Option<Identifier>| name.as_deref().is_none_or(|name| in_templates.contains(name));
    stale.section("constants", &overrides.constants, |entry| {
        finds(&entry.key, &[&constants]) && has_types(&entry.facts.0)
    });
    stale.section("wrappers", &overrides.wrappers, |entry| {
        finds(&entry.key, &[&types]) && is_type(&entry.facts)
    });
    stale.section("properties", &overrides.properties, |entry| {
        finds(&entry.key, &[&constants]) && has_types(&entry.facts.item)
    });
    stale.section("queries", &overrides.queries, |entry| {
        finds(&entry.key, &[&constants]) && has_types(&entry.facts.answer().item)
    });
    stale.section("commands", &overrides.commands, |entry| {
        let receiver = entry.facts.receiver.as_deref().filter(|name| *name != "none");
        let has_receiver = |signature: &Signature| {
            receiver
                .is_none_or(|name| signature.params.iter().any(|param| matches(name, &param.name)))
        };
        [&entry.facts.on_error, &entry.facts.check, &entry.facts.on_made].into_iter().all(is_hook)
            && entry.facts.template.as_deref().is_none_or(|path| in_templates.contains(path))
            && registry.commands.iter().any(|command| {
                matches(&entry.key, &command.name) && has_receiver(&command.signature)
            })
    });
    stale.section("groups", &overrides.groups, |entry| match &entry.facts.from {
        Some(from) => from.iter().all(|pattern| finds(pattern, &[&hints])),
        None => entry.facts.ty.is_some() || finds(&entry.key, &[&types, &hints, &given]),
    });
    let takes_any_name = overrides.api.as_ref().is_some_and(|api| api.constant_type.is_some());
    stale.section("members", &overrides.members, |entry| {
        finds(&entry.key, &[&constants])
            && (takes_any_name
                || entry.facts.iter().all(|group| finds(group, &[&types, &hints, &defined])))
    });
    stale.section("handles", &overrides.handles, |entry| {
        let mut used = entry.facts.retain.iter().chain(&entry.facts.release);
        finds(&entry.key, &[&types]) && used.all(|command| finds(command, &[&commands]))
    });
    stale.section("callbacks", &overrides.callbacks, |entry| match &entry.facts.taken_by {
        Some(taker) => finds(taker, &[&commands, &constants]),
        None => finds(&entry.key, &[&callbacks]),
    });
    let signatures = signatures(registry, overrides);
    stale.section("params", &overrides.params, |entry| {
        let facts = &entry.facts;
        facts.ty.as_deref().is_none_or(is_type)
            && is_hook(&facts.check)
            && is_hook(&facts.request)
            && facts.undo.as_deref().is_none_or(|it| commands.contains(it))
            && (signatures.iter().any(|(name, signature)| {
                matches(entry.subject(), name) && describes(entry, signature)
            }) || registry.types.iter().any(|def| {
                let is_meant =
                    |field: &Field| field.name.as_ref().is_some_and(|it| matches(entry.part(), it));
                matches!(&def.kind, TypeKind::Record(it) if it.fields.iter().any(is_meant))
                    && matches(entry.subject(), &def.name)
            }))
    });
    stale.found
}

struct Stale<'a> {
    api: &'a str,
    found: Vec<Todo>,
}

impl Stale<'_> {
    fn names<T>(&mut self, section: &'static str, table: &Table<T>, among: &[&Names]) {
        self.section(section, table, |entry| finds(&entry.key, among));
    }

    fn section<T>(
        &mut self,
        section: &'static str,
        table: &Table<T>,
        holds: impl Fn(&Entry<T>) -> bool,
    ) {
        for entry in table
            .entries()
            .iter()
            .filter(|entry| entry.unmatched == Unmatched::Report && !holds(entry))
        {
            self.found.push(Todo {
                api: self.api.to_owned(),
                kind: TodoKind::StaleOverride,
                name: entry.key.clone(),
                section,
                line: entry.line().to_owned(),
                place: Some(entry.place.clone()),
            });
        }
    }
}

fn finds(key: &str, among: &[&Names]) -> bool {
    let is_in = |names: &&Names| {
        if is_pattern(key) {
            names.iter().any(|name| matches(key, name))
        } else {
            names.contains(key)
        }
    };
    among.iter().any(is_in)
}

/// Every command and closure type, with its signature.
fn signatures<'a>(
    registry: &'a Registry,
    overrides: &'a Overrides,
) -> Vec<(&'a str, &'a Signature)> {
    let function = |ty: &'a Type| {
        let aliased = |ty: &&'a Type| match ty {
            Type::Named(name) => match &registry.type_def(name)?.kind {
                TypeKind::Alias(ty) => Some(ty),
                _ => None,
            },
            _ => None,
        };
        match std::iter::successors(Some(ty), aliased).last()? {
            Type::Function(signature) => Some(&**signature),
            _ => None,
        }
    };
    let mut all: Vec<_> =
        registry.commands.iter().map(|command| (&*command.name, &command.signature)).collect();
    for entry in overrides.callbacks.entries() {
        all.extend(
            entry
                .facts
                .ty
                .as_ref()
                .and_then(|ty| function(&ty.0))
                .map(|signature| (&*entry.key, signature)),
        );
    }
    for entry in overrides.params.entries() {
        let Some(callback) = entry.facts.callback.as_deref() else { continue };
        let commands =
            registry.commands.iter().filter(|command| matches(entry.subject(), &command.name));
        let params = commands
            .flat_map(|command| &command.signature.params)
            .filter(|param| matches(entry.part(), &param.name));
        all.extend(
            params.filter_map(|param| function(&param.ty)).map(|signature| (callback, signature)),
        );
    }
    all
}

/// Whether `signature` has the parameter that the line is about, and each that the line names.
fn describes(entry: &Entry<ParamKeys>, signature: &Signature) -> bool {
    let has = |pattern: &str| signature.params.iter().any(|param| matches(pattern, &param.name));
    let facts = &entry.facts;
    let len = match &facts.len {
        Some(Length::Counted(name, _) | Length::Formula(name)) => Some(&**name),
        _ => None,
    };
    let mut named = [len, facts.size.as_deref(), facts.total.as_deref(), facts.query.as_deref()]
        .into_iter()
        .flatten();
    (entry.part() == "return" || has(entry.part())) && named.all(has)
}
