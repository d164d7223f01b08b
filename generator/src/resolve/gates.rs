//! Puts each item behind the features and platforms whose extensions bring it, or use it.
//!
//! What an item uses is compiled whenever the item is, so any set of features compiles.

use super::{Model, core_feature::CORE};
use crate::Unit;
use crate::plan::Gate;
use crate::select::{Selected, names_in, vendor};
use foldhash::{HashMap, HashSet};
use khronogen_registry::ir::{Provider, ProviderKind, Type, TypeKind};
use khronogen_registry::overrides::{Entry, matches};
use khronogen_registry::{Diagnostic, Place};

/// The key in `[features]` of the unit's own feature, and the last word of the one that has all.
const BASE: &str = "base";
const ALL: &str = "all";

/// Themes or platforms, one bit each.
type Set = u64;
const ALWAYS: Set = Set::MAX;
/// Among features: no theme has it. It is a bit, so that it spreads as the others do.
const ONLY_IN_ALL: Set = 1 << 63;

type Sets<'a> = HashMap<&'a str, Set>;

impl<'a> Model<'a> {
    pub(super) fn resolve_gates(&mut self, unit: &'a Unit, selected: &Selected<'a>) {
        // Whoever names the extensions wants them all.
        let (core, themes): (Vec<_>, Vec<_>) =
            self.overrides.features.latest().partition(|it| it.key == CORE);
        let is_themed = unit.selection.extensions.is_none() && !themes.is_empty();
        let themes = Vec::from_iter(themes.into_iter().filter(|it| is_themed && it.key != BASE));
        let platforms = Vec::from_iter(self.overrides.platforms.latest());
        if let Some((place, message)) = flaw(&themes, &platforms) {
            return self.flaws.push(Diagnostic::error(message).at(place.clone()));
        }
        if !is_themed && platforms.is_empty() {
            return core.iter().for_each(|core| self.resolve_core(unit, selected, &core.facts));
        }
        let uses = self.uses(selected);

        let mut by_provider = Sets::default();
        let base =
            self.overrides.features.latest().filter(|it| it.key == BASE).flat_map(|it| &it.facts);
        let mut add = |patterns: &[&String], set: Set| {
            for provider in selected.choice.narrowed(patterns.iter().copied()) {
                *by_provider.entry(&provider.name).or_default() |= set;
            }
        };
        add(&Vec::from_iter(base), ALWAYS);
        themes
            .iter()
            .zip(0..)
            .for_each(|(theme, bit)| add(&Vec::from_iter(&theme.facts), 1 << bit));
        let of_feature = |it: &Provider| by_provider.get(&*it.name).copied().unwrap_or(ONLY_IN_ALL);
        let features = is_themed.then(|| {
            spread(selected, &uses, &self.always_compiled(unit, selected), &of_feature, ONLY_IN_ALL)
        });

        // A template has `cfg`s of its own for platforms.
        let mut systems = spread(
            selected,
            &uses,
            &[],
            &|provider| match &provider.kind {
                ProviderKind::Extension(extension) => {
                    let is_its = |it: &&Entry<String>| extension.platform.as_ref() == Some(&it.key);
                    platforms.iter().position(is_its).map_or(ALWAYS, |bit| 1 << bit)
                }
                _ => ALWAYS,
            },
            ALWAYS,
        );
        // As in C, so that a program can match on an error of another platform's.
        for constant in &selected.constants {
            let of_type =
                if let Type::Named(ty) = &constant.ty { systems.get(&**ty) } else { None };
            systems.insert(&constant.name, of_type.copied().unwrap_or(ALWAYS));
        }

        let feature = |theme: &str| format!("{}-{theme}", unit.name);
        if is_themed {
            let each = themes.iter().map(|it| (feature(&it.key), vec![unit.name.clone()]));
            self.sys.features = each.collect();
            let all = [&unit.name].into_iter().chain(self.features.iter().map(|it| &it.0));
            let all = (feature(ALL), all.cloned().collect());
            self.sys.features.push(all);
        }
        let mut by_name = Vec::from_iter(systems);
        by_name.sort_unstable();
        let mut topics = HashMap::default();
        for (name, systems) in by_name {
            let features = features.as_ref().map_or(ALWAYS, |it| it[name]);
            if features & systems == ALWAYS {
                continue;
            }
            let features = if features & !ONLY_IN_ALL == 0 || features == ALWAYS {
                features
            } else {
                features & !ONLY_IN_ALL
            };
            // The largest part is split by vendor.
            let home = self.home(name).filter(|_| features == ONLY_IN_ALL && systems == ALWAYS);
            let vendor = home
                .map(|it| vendor(&it.name).to_lowercase())
                .filter(|it| ["khr", "ext"].contains(&&**it));
            let topic = topics.entry((features, systems, vendor.clone())).or_insert_with(|| {
                let mut themes = Vec::from_iter(members(&themes, features).map(|it| &*it.key));
                themes.extend((features == ONLY_IN_ALL).then_some(ALL));
                let systems = Vec::from_iter(members(&platforms, systems));
                let words = themes
                    .iter()
                    .copied()
                    .chain(systems.iter().map(|it| &*it.key))
                    .chain(vendor.as_deref());
                let mut topic = format!("in_{}", Vec::from_iter(words).join("_").replace('-', "_"));
                while self.gates.contains_key(&topic) {
                    topic.push('_');
                }
                let mut predicates = Vec::from_iter(systems.iter().map(|it| &*it.facts));
                predicates.sort_unstable();
                predicates.dedup();
                let platforms = match &predicates[..] {
                    [] => None,
                    [one] => Some(one.to_string()),
                    many => Some(format!("any({})", many.join(", "))),
                };
                let gate = Gate { features: themes.into_iter().map(feature).collect(), platforms };
                self.sys.gates.insert(topic.clone(), gate);
                topic
            });
            self.sys.gated.insert(name, topic.clone());
        }
    }

    /// Each selected item, with the names that must be there when it is.
    fn uses(&self, selected: &Selected<'a>) -> HashMap<&'a str, Vec<&'a str>> {
        let mut uses = HashMap::<&str, Vec<&str>>::default();
        let mut add =
            |name: &'a str, types: &mut dyn Iterator<Item = &'a Type>, more: &[&'a str]| {
                let used = uses.entry(name).or_default();
                used.extend(more);
                types.for_each(|ty| ty.visit_names(&mut |name| used.push(name)));
            };
        for def in &selected.types {
            match &def.kind {
                TypeKind::Alias(ty) => add(&def.name, &mut [ty].into_iter(), &[]),
                TypeKind::Record(it) => add(&def.name, &mut it.fields.iter().map(|it| &it.ty), &[]),
                _ => {
                    let given =
                        self.overrides.types.get(&def.name).into_iter().flat_map(|it| it.all());
                    add(&def.name, &mut { given }, &[]);
                }
            }
        }
        for command in &selected.commands {
            add(&command.name, &mut command.signature.types(), &[]);
        }
        let listed = selected
            .choice
            .providers
            .iter()
            .flat_map(|it| &it.sections)
            .flat_map(|it| &it.constants);
        let listed = HashSet::from_iter(listed);
        for constant in &selected.constants {
            let given = self.overrides.constants.get(&constant.name).map(|it| &it.0);
            add(&constant.name, &mut [&constant.ty].into_iter().chain(given), &[]);
            for group in constant.groups.iter().filter(|_| !listed.contains(&constant.name)) {
                add(group, &mut std::iter::empty(), &[&constant.name]);
            }
        }
        uses
    }

    /// What code that is in no topic's file may name: the templates, and the typed layer's tables.
    fn always_compiled(&self, unit: &'a Unit, selected: &Selected<'a>) -> Vec<&'a str> {
        let overrides = self.overrides;
        let mut names = Vec::from_iter(unit.templates.all().flat_map(|it| it.needs()));
        for item in &selected.macros {
            item.body.visit_names(&mut |name| names.push(name));
            overrides
                .macros
                .get(&item.name)
                .inspect(|ty| ty.0.visit_names(&mut |name| names.push(name)));
        }
        for facts in overrides.callbacks.entries().iter().map(|it| &it.facts) {
            names.extend(facts.otherwise.as_deref());
            facts.ty.iter().for_each(|ty| ty.0.visit_names(&mut |name| names.push(name)));
        }
        names.extend(overrides.groups.entries().iter().filter_map(|it| it.facts.end.as_deref()));
        names.extend(
            overrides
                .commands
                .entries()
                .iter()
                .flat_map(|it| it.facts.successes.iter().flatten())
                .map(|it| &**it),
        );
        let is_in_typed_layer = |name: &&str| {
            overrides.queries.get(name).is_some() || overrides.properties.get(name).is_some()
        };
        names.extend(selected.constants.iter().map(|it| &*it.name).filter(is_in_typed_layer));
        for entry in overrides.params.entries().iter().filter(|it| it.facts.query.is_some()) {
            names.extend(
                selected
                    .commands
                    .iter()
                    .map(|it| &*it.name)
                    .filter(|it| matches(entry.subject(), it)),
            );
        }
        // Other registries have few types, and groups that are no types.
        if !self.has_typed_enums {
            names.extend(selected.types.iter().map(|it| &*it.name));
            names.extend(selected.commands.iter().flat_map(|it| &it.successes).map(String::as_str));
        }
        names
    }
}

/// The set of each item: what `seed` says of its providers, and the sets of those that use it.
/// One that neither gives gets `rest`.
fn spread<'a>(
    selected: &Selected<'a>,
    uses: &HashMap<&'a str, Vec<&'a str>>,
    always: &[&str],
    seed: &dyn Fn(&Provider) -> Set,
    rest: Set,
) -> Sets<'a> {
    let mut sets = Sets::from_iter(uses.keys().map(|name| (*name, 0)));
    let add = |sets: &mut Sets<'a>, name: &str, set: Set| {
        let mut unvisited = vec![name];
        while let Some(name) = unvisited.pop() {
            if let Some(known) = sets.get_mut(name).filter(|known| **known & set != set) {
                *known |= set;
                unvisited.extend(&uses[name]);
            }
        }
    };
    always.iter().for_each(|name| add(&mut sets, name, ALWAYS));
    let mut providers = Vec::from_iter(selected.choice.providers.iter().map(|it| (seed(it), it)));
    providers.sort_by_key(|it| it.0.count_zeros());
    for (set, provider) in providers {
        let sections =
            provider.sections.iter().filter(|it| !it.removes && selected.choice.applies(it));
        sections.flat_map(names_in).for_each(|name| add(&mut sets, name, set));
    }
    for name in Vec::from_iter(sets.iter().filter(|it| *it.1 == 0).map(|it| *it.0)) {
        add(&mut sets, name, rest);
    }
    sets
}

fn members<'e, T>(all: &'e [&'e Entry<T>], set: Set) -> impl Iterator<Item = &'e Entry<T>> {
    all.iter().zip(0..).filter(move |it| set != ALWAYS && set >> it.1 & 1 == 1).map(|it| *it.0)
}

fn flaw<'e>(
    themes: &[&'e Entry<Vec<String>>],
    platforms: &[&'e Entry<String>],
) -> Option<(&'e Place, String)> {
    let is_word = |key: &str| {
        !key.is_empty()
            && key
                .bytes()
                .all(|it| it.is_ascii_lowercase() || it.is_ascii_digit() || b"-_".contains(&it))
    };
    let keys = themes.iter().map(|it| (&it.key, &it.place)).enumerate();
    let mut keys = keys.chain(platforms.iter().map(|it| (&it.key, &it.place)).enumerate());
    let of_key = keys.find_map(|(index, (key, place))| match () {
        _ if index >= 32 => Some((place, "a section may have at most 32 of these".to_owned())),
        _ if !is_word(key) || key == ALL => {
            Some((place, format!("`{}` cannot be such a name", key.escape_debug())))
        }
        _ => None,
    });
    let odd = platforms.iter().find(|it| {
        !syn::parse_str(&it.facts).is_ok_and(|it| is_predicate(&it))
            || it.facts.contains(['/', '\n'])
    });
    of_key.or(odd.map(|it| {
        (&it.place, "this is not what a `cfg` takes, such as `target_os = \"android\"`".to_owned())
    }))
}

fn is_predicate(meta: &syn::Meta) -> bool {
    type List = syn::punctuated::Punctuated<syn::Meta, syn::Token![,]>;
    let Some(name) = meta.path().get_ident().map(ToString::to_string) else { return false };
    match meta {
        syn::Meta::Path(_) => true,
        syn::Meta::NameValue(it) => {
            matches!(it.value, syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(_), .. }))
        }
        syn::Meta::List(list) => list.parse_args_with(List::parse_terminated).is_ok_and(|parts| {
            (["all", "any"].contains(&&*name) || name == "not" && parts.len() == 1)
                && parts.iter().all(is_predicate)
        }),
    }
}
