//! Pairs the names of two registries. What is marked `Abi` here stays so only if the code agrees.

use super::{Change, Detail, Impact, Kind};
use khronogen_registry::ir::{Command, Condition, ProviderKind, Registry};
use std::collections::{BTreeMap, HashMap, HashSet};

/// The two registries, and what is worked out once about both.
pub(super) struct Sides<'a> {
    api: &'a str,
    pub old: &'a Registry,
    pub new: &'a Registry,
    /// The groups that something takes, on both sides. Other words are only a spec's comments.
    pub groups: HashSet<&'a str>,
    pub has_typed_enums: bool,
}

/// Where one of a name's definitions holds: on which targets, and in which API of the registry.
pub(super) type Scope<'a> = (Option<Condition>, Option<&'a str>);

/// An entry of one of a registry's lists.
pub(super) trait Item: PartialEq {
    fn name(&self) -> &str;
    fn kind(&self) -> Kind;
    /// What it is, on one line.
    fn definition(&self) -> String;
    fn differences(&self, new: &Self, sides: &Sides) -> Vec<Detail>;
    fn scope(&self) -> Scope<'_> {
        (None, None)
    }
}

pub(super) fn changes(api: &str, old: &Registry, new: &Registry) -> Vec<Change> {
    let sides = Sides {
        api,
        old,
        new,
        groups: &groups(old) & &groups(new),
        has_typed_enums: new.has_typed_enums(),
    };
    let mut changes = sides.compare(&old.providers, &new.providers);
    changes.extend(sides.compare(&old.commands, &new.commands));
    changes.extend(sides.compare(&old.types, &new.types));
    changes.extend(sides.compare(&old.macros, &new.macros));
    changes.extend(sides.compare(&old.constants, &new.constants));

    let mut providers = providers(old);
    providers.extend(self::providers(new));
    for change in &mut changes {
        change.provider = providers.get(change.name.as_str()).map(|&name| name.to_owned());
    }
    changes
}

impl Sides<'_> {
    fn compare<T: Item>(&self, old: &[T], new: &[T]) -> Vec<Change> {
        let mut names = BTreeMap::<_, [Vec<&T>; 2]>::new();
        for (side, items) in [old, new].into_iter().enumerate() {
            for item in items {
                names.entry((item.kind(), item.name())).or_default()[side].push(item);
            }
        }
        let changed = names.into_iter().filter(|(_, [old, new])| old != new);
        changed
            .filter_map(|((kind, name), [old, new])| self.change(kind, name, &old, &new))
            .collect()
    }

    fn change<T: Item>(&self, kind: Kind, name: &str, old: &[&T], new: &[&T]) -> Option<Change> {
        let change = |old, new, details| {
            let (api, name) = (self.api.into(), name.into());
            Some(Change { api, kind, name, provider: None, old, new, details })
        };
        if old.is_empty() || new.is_empty() {
            let [old, new] = [old, new].map(|it| (!it.is_empty()).then(|| definitions(it)));
            return change(old, new, Vec::new());
        }
        let mut details = Vec::new();
        for old in old {
            for new in new.iter().filter(|new| overlap(old.scope(), new.scope())) {
                for detail in old.differences(new, self) {
                    if !details.contains(&detail) {
                        details.push(detail);
                    }
                }
            }
        }
        details.extend(Detail::between("scope", &scopes(old), &scopes(new), Impact::Compatible));
        if details.is_empty() {
            return None;
        }

        let (mut old, mut new) = (definitions(old), definitions(new));
        if old == new {
            // The difference is in something that a definition doesn't show.
            old = listed(details.iter().map(|detail| (&detail.part, &detail.old)));
            new = listed(details.iter().map(|detail| (&detail.part, &detail.new)));
        }
        change(Some(old), Some(new), details)
    }
}

fn listed<'a>(parts: impl Iterator<Item = (&'a String, &'a Option<String>)>) -> String {
    let parts = parts.map(|(part, text)| format!("{part}: {}", text.as_deref().unwrap_or("none")));
    parts.collect::<Vec<_>>().join("; ")
}

fn definitions<T: Item>(items: &[&T]) -> String {
    let definitions = items.iter().map(|item| match item.scope() {
        (None, None) => item.definition(),
        scope => format!("{} ({})", item.definition(), scope_name(scope)),
    });
    definitions.collect::<Vec<_>>().join("; ")
}

fn scopes<T: Item>(items: &[&T]) -> String {
    items.iter().map(|item| scope_name(item.scope())).collect::<Vec<_>>().join(", ")
}

fn scope_name((condition, api): Scope) -> String {
    match (condition, api) {
        (Some(targets), Some(api)) => format!("{api} on {targets}"),
        (Some(targets), None) => targets.to_string(),
        (None, _) => api.unwrap_or("everywhere").to_owned(),
    }
}

/// Whether some user gets the one definition before and the other after.
fn overlap(a: Scope, b: Scope) -> bool {
    Condition::targets(a.0) & Condition::targets(b.0) != 0
        && a.1.zip(b.1).is_none_or(|(a, b)| a == b)
}

fn groups(registry: &Registry) -> HashSet<&str> {
    let taken = registry.commands.iter().flat_map(|Command { signature, .. }| {
        signature.params.iter().map(|param| &param.facts.group).chain([&signature.returns_group])
    });
    taken.flatten().chain(registry.types.iter().map(|ty| &ty.name)).map(String::as_str).collect()
}

/// Who provides each name: a version before an extension, and of those the first by name. A
/// provider provides itself.
fn providers(registry: &Registry) -> HashMap<&str, &str> {
    let mut ranked: Vec<_> = registry.providers.iter().collect();
    ranked.sort_by_key(|provider| !matches!(provider.kind, ProviderKind::Version { .. }));
    let mut providers = HashMap::new();
    for provider in ranked {
        let sections = provider.sections.iter().filter(|section| !section.removes);
        let names = sections.flat_map(|s| s.types.iter().chain(&s.constants).chain(&s.commands));
        for name in names.chain([&provider.name]) {
            providers.entry(name.as_str()).or_insert(provider.name.as_str());
        }
    }
    // The members that an enum has from the start are listed by nobody.
    for constant in &registry.constants {
        if let Some(&provider) = constant.block.as_ref().and_then(|it| providers.get(&*it.name)) {
            providers.entry(&constant.name).or_insert(provider);
        }
    }
    providers
}
