//! The typed layer's types: flags and values, property lists, structs, handles and extensions.

use super::{Kind, Planner};
use crate::TodoKind;
use crate::plan::{Bare, ExtensionValue, Form, Group, Handle, HandleKind, Key, List, Member, Name};
use crate::plan::{Provision, Record, Role, Shape, Struct, TypeArgument, TypeRef, TypedGroup};
use crate::resolve::names::{Scope, without_leading_words};
use foldhash::{HashMap, HashSet};
use heck::{ToSnakeCase, ToUpperCamelCase};
use khronogen_registry::Unmatched;
use khronogen_registry::ir::{Primitive, ProviderKind, Type, TypeKind, Value};
use khronogen_registry::overrides::{Count, GroupFacts, HandleFacts, Series, is_identifier};
use std::collections::{BTreeMap, BTreeSet};

impl<'a> Planner<'_, 'a> {
    pub(super) fn resolve_groups(&mut self) {
        let model = self.model;
        // Without `[typed]` nobody has asked for these types, so they must not fail for a name.
        let prefix = model.overrides.typed.is_none().then(|| model.spec.registry.prefix());
        for group in &model.groups {
            let guessed = prefix.as_ref().and_then(|prefix| {
                let own = self.tagged.as_ref().map(|_| self.type_name(group.name));
                let own = own.filter(|it| it.starts_with(char::is_uppercase));
                own.into_iter()
                    .chain(model.namer.guessed_type_names(group.name, prefix))
                    .find(|it| !self.type_names.has(it))
            });
            let mut name = guessed.unwrap_or_else(|| self.type_name(group.name));
            // A name that was chosen for another release of the spec yields to this one's own.
            let chosen = model.overrides.names.matching(group.name).next_back();
            if chosen.is_some_and(|it| it.unmatched == Unmatched::Ignore)
                && name != group.name
                && model.group_id(&name).is_some()
            {
                name = model.namer.snake(group.name).to_upper_camel_case();
            }
            let facts = model.group_facts(group.name);
            let members = self.members(group, &facts, &name);
            let fits = |mask: &u64| {
                model
                    .types
                    .integer(&group.raw)
                    .is_some_and(|it| it.range().contains(&(*mask).into()))
            };
            let fields = facts.fields.into_iter().flatten().filter(fits).collect();
            let (runs, lists) = self.series(group, &members);
            let id = self.claim_type(group.name, Kind::Itself, name);
            let topic = if model.has_typed_enums {
                model.topic(group.name)
            } else {
                model.topic_by_name(group.name)
            };
            self.plan.groups.push(TypedGroup {
                id,
                c_names: self.c_names_of(group.name),
                topic,
                members,
                fields,
                runs,
                lists,
            });
        }
        for constant in model.constants.iter().filter(|constant| constant.groups.is_empty()) {
            let name = &constant.ir.name;
            if matches!((&constant.ir.value, &constant.ir.ty), (Value::Int(_), Type::Primitive(_)))
                && model.overrides.constants.get(name).is_none()
                && !model.has_typed_enums
            {
                self.add_todo(TodoKind::UngroupedConstant, name, "<group>");
            }
        }
    }

    /// The runs and the lists among `members`, which go by value: any name of one will do.
    #[allow(clippy::type_complexity)]
    fn series(
        &self,
        group: &Group,
        members: &[Member],
    ) -> (Vec<(i128, u32)>, Vec<(i128, i128, u8)>) {
        let (model, mut runs, mut lists) = (self.model, Vec::new(), Vec::new());
        let value_of = |name: &str| match model.spec.registry.constant(name)?.value {
            Value::Int(value @ 0..=0xFFFF_FFFF) => Some(value),
            _ => None,
        };
        let is_of_names = !group.is_flags && model.types.number(&group.raw) == Some("u32");
        for entry in model.overrides.series.latest().filter(|_| is_of_names) {
            let is_member =
                |value: &i128| members.binary_search_by_key(value, |it| it.value).is_ok();
            let Some(value) = value_of(&entry.key).filter(is_member) else { continue };
            match &entry.facts {
                Series::Run { run } => runs.push((value, *run)),
                Series::List { counted_by, times } => {
                    lists.extend(value_of(counted_by).map(|by| (value, by, times.unwrap_or(1))))
                }
            }
        }
        (runs, lists)
    }

    /// `name`, and the struct or enum tags and other typedefs that mean the same.
    fn c_names_of(&self, name: &'a str) -> Vec<&'a str> {
        let aliases = self.aliases.get(name).into_iter().flatten().copied();
        let synonyms = aliases.filter(|it| self.model.group_id(it).is_none());
        let mut names = Vec::from_iter([name].into_iter().chain(synonyms));
        // One that differs between targets is there for each.
        names.dedup();
        names
    }

    fn members(&mut self, group: &Group, facts: &GroupFacts, type_name: &str) -> Vec<Member<'a>> {
        let (model, constants) = (self.model, self.model.members_by_preference(group, facts));
        let words = format!("{}_{}", model.namer.snake(group.name), type_name.to_snake_case());
        let (mut scope, mut members) = (Scope::default(), Vec::with_capacity(constants.len()));
        for constant in constants {
            let ir = model.constants[constant].ir;
            let Value::Int(value) = ir.value else { continue };
            let claimed = match (&self.tagged, &model.overrides.typed) {
                (Some(names), _) => {
                    let by_rule = names.member_names(&ir.name, group.name, facts.prefix.as_deref());
                    scope.claim(
                        &ir.name,
                        model.namer.chosen(&ir.name).map_or(by_rule, |it| vec![it]),
                    )
                }
                (_, Some(_)) => scope.claim(
                    &ir.name,
                    model.namer.member_names(&ir.name, &words, facts.prefix.as_deref()),
                ),
                (_, None) => {
                    scope.claim(&ir.name, model.namer.guessed_member_names(&ir.name, &words))
                }
            };
            let rust = self.claim(&ir.name, claimed);
            members.push(Member {
                name: Name { c_name: &ir.name, rust, is_public: true },
                value,
                constant,
            });
        }
        members.sort_by_key(|member| member.value);
        members
    }

    pub(super) fn resolve_handles(&mut self) {
        static PLAIN: HandleFacts = HandleFacts {
            retain: None,
            release: None,
            held: false,
            exclusive: false,
            words: Vec::new(),
        };
        let model = self.model;
        for def in model
            .definitions
            .iter()
            .filter(|it| it.predicate.is_none() && it.field.is_none())
            .map(|it| it.ir)
        {
            let Some(facts) =
                model.overrides.handles.get(&def.name).or(def.handle.as_ref().map(|_| &PLAIN))
            else {
                continue;
            };
            let ty = Type::Named(def.name.clone());
            let can =
                |runtime_type| self.offers.contains(runtime_type) && model.types.is_pointer(&ty);
            let kind = match facts {
                HandleFacts { held: true, .. } => can("OwnedHandle").then_some(HandleKind::Owned),
                HandleFacts { release: Some(_), .. } => {
                    can("Counter").then_some(HandleKind::Counted)
                }
                _ => (model.types.is_pointer(&ty) || model.types.integer(&ty).is_some())
                    .then_some(HandleKind::Plain),
            };
            let has_commands =
                facts.retain.iter().chain(&facts.release).all(|it| model.command(it).is_some());
            let Some(kind) = kind.filter(|_| has_commands && model.group_id(&def.name).is_none())
            else {
                continue;
            };
            let id = self.claim_type(&def.name, Kind::Itself, self.type_name(&def.name));
            let object_type = def.handle.as_ref().and_then(|it| it.object_type.as_ref());
            let generic = self.has_builders().then(|| {
                (model.topic(&def.name), object_type.and_then(|it| self.value_of(it)).unwrap_or(0))
            });
            let state = Some(format!("{id}State"))
                .filter(|it| kind == HandleKind::Counted && self.offers.contains(&**it));
            let (retain, release) = (facts.retain.as_deref(), facts.release.as_deref());
            let (c_names, is_exclusive) = (self.c_names_of(&def.name), facts.exclusive);
            let example = self.unit.templates.example_of(&id);
            self.plan.handles.push(Handle {
                id,
                c_names,
                kind,
                retain,
                release,
                is_exclusive,
                state,
                generic,
                example,
            });
        }
    }

    pub(super) fn resolve_structs(&mut self) {
        let model = self.model;
        for definition in
            model.definitions.iter().filter(|it| it.predicate.is_none() && it.field.is_none())
        {
            let c_name = definition.ir.name.as_str();
            let Some(name) = model.overrides.structs.get(c_name).filter(|_| !self.has_builders())
            else {
                continue;
            };
            let (
                Form::Record(Record {
                    is_union: false,
                    align,
                    pack: None,
                    fields,
                    has_default: true,
                }),
                TypeKind::Record(record),
            ) = (&definition.form, &definition.ir.kind)
            else {
                continue;
            };
            let is_plain = fields.iter().all(|field| field.role == Role::Plain);
            let (facts_of, mut names) = (model.facts_within(c_name), HashSet::default());
            let fields = record.fields.iter().map(|field| {
                let is_plain_data = !self.carries_address(&Shape::Plain(field.ty.clone()))
                    && !matches!(model.types.bare(field.ty.array_item()), Bare::Record(_));
                let c_name = field.name.as_deref().filter(|_| is_plain_data)?;
                let shape = match &field.ty {
                    Type::Array(item, len) if model.types.is(item, Primitive::Char) => {
                        Shape::Wrapped(TypeRef {
                            id: "TextField".into(),
                            argument: Some(TypeArgument::Len(*len)),
                        })
                    }
                    ty => self.shape_in_memory(ty, &facts_of(c_name, &field.facts)),
                };
                let name = c_name.to_snake_case();
                (is_identifier(&name) && names.insert(name.clone())).then_some((name, shape))
            });
            if let Some(fields) = fields.collect::<Option<_>>().filter(|_| is_plain) {
                let id = self.claim_type(c_name, Kind::Itself, name.to_string());
                self.plan.structs.push(Struct { id, c_name, fields, align: *align });
            }
        }
    }

    pub(super) fn resolve_lists(&mut self) {
        let model = self.model;
        for (index, group) in model.groups.iter().enumerate().filter(|it| !it.1.is_flags) {
            let GroupFacts { list: Some(name), end, .. } = model.group_facts(group.name) else {
                continue;
            };
            if end.as_ref().is_some_and(|end| {
                model.constant(end).is_none_or(|it| model.types.integer(&it.ty).is_none())
            }) {
                continue;
            }
            let (id, mut keys) =
                (self.claim_type(group.name, Kind::List, name.to_string()), Vec::new());
            for c_name in group.members.iter().map(|&constant| &model.constants[constant].ir.name) {
                let Some(value) = model.overrides.properties.get(c_name) else { continue };
                let is_word = matches!(
                    model.types.bare(&value.item),
                    Bare::Primitive(_) | Bare::Pointer { .. }
                );
                let Some(shape) = self
                    .shape_of_data(&value.item, false)
                    .filter(|it| is_word || matches!(it, Shape::Group(..)))
                else {
                    continue;
                };
                let long = model.namer.without_prefix(c_name);
                let names = [without_leading_words(long, &model.namer.snake(group.name)), long];
                let name = self.claim_method(
                    Some(&id.as_str().into()),
                    c_name,
                    names.map(str::to_lowercase).into(),
                );
                // The list keeps nothing alive.
                let is_unsafe = self.carries_address(&shape) || shape.is_lent();
                keys.push(Key { name, shape, is_list: value.count == Count::Any, is_unsafe });
            }
            self.plan.lists.push(List {
                id,
                group: index,
                end: end.map(|end| end.to_string()),
                keys,
            });
        }
    }

    pub(super) fn resolve_extensions(&mut self) {
        let model = self.model;
        if !self.offers.contains("Extension")
            || model.overrides.typed.as_ref().is_none_or(|it| !it.extension_values)
        {
            return;
        }
        let homes = model.commands.iter().filter_map(|it| model.home(&it.0.name));
        let homes = HashSet::from_iter(homes.map(|home| &home.name));
        for &provider in &model.origins.providers {
            if let ProviderKind::Extension(extension) = &provider.kind
                && homes.contains(&provider.name)
            {
                let id = self.claim_type(
                    &provider.name,
                    Kind::Extension,
                    model.namer.type_name(&provider.name),
                );
                self.plan.extensions.push(ExtensionValue { id, provider, extension });
            }
        }
    }

    /// An extension proves those that each of its ways to be met needs, directly or not.
    pub(super) fn resolve_proofs(&mut self) {
        let extensions =
            self.model.spec.registry.providers.iter().filter_map(|it| match &it.kind {
                ProviderKind::Extension(extension) if !extension.depends.is_empty() => {
                    Some((&*it.name, &extension.depends))
                }
                _ => None,
            });
        let depends = Vec::from_iter(extensions);
        let mut needs = BTreeMap::<&str, BTreeSet<&str>>::new();
        // A chain of dependencies is no longer than this, and a cycle ends here.
        for _ in 0..8 {
            for &(name, ways) in &depends {
                let with_theirs = |way: &'a Vec<String>| {
                    let theirs = way.iter().filter_map(|it| needs.get(&**it)).flatten().copied();
                    BTreeSet::from_iter(way.iter().map(String::as_str).chain(theirs))
                };
                let needed = ways.iter().map(with_theirs).reduce(|one, other| &one & &other);
                needs.insert(name, needed.unwrap_or_default());
            }
        }
        let registry = &self.model.spec.registry;
        let is_extension = |name: &&str| {
            registry.provider(name).is_some_and(|it| matches!(it.kind, ProviderKind::Extension(_)))
        };
        let proofs = needs
            .into_iter()
            .flat_map(|(by, all)| all.into_iter().filter(is_extension).map(move |it| (it, by)));
        self.plan.proofs = Some(proofs.collect());
    }

    /// Selected or not: a driver may have a command through any of them, or only as an alias.
    pub(super) fn resolve_providers(&mut self) {
        let (mut by_symbol, mut all) = (HashMap::<&str, Vec<_>>::default(), BTreeMap::new());
        for command in self.model.slots() {
            match command.since {
                Some(_) => all
                    .entry(("", command.since, ""))
                    .or_insert_with(Provision::default)
                    .commands
                    .push(&command.name),
                None => command.symbols().zip(0..=u8::MAX).for_each(|(symbol, rank)| {
                    by_symbol.entry(symbol).or_default().push((&*command.name, rank))
                }),
            }
        }
        for provider in &self.model.spec.registry.providers {
            for section in provider.sections.iter().filter(|section| !section.removes) {
                let key = match &provider.kind {
                    ProviderKind::Version { apis, number, .. } => {
                        ("", Some(*number), if let [only] = &apis[..] { only } else { "" })
                    }
                    ProviderKind::Extension(_) => {
                        (&*provider.name, None, section.api.as_deref().unwrap_or(""))
                    }
                    ProviderKind::Header => continue,
                };
                for symbol in &section.commands {
                    for &(command, rank) in by_symbol.get(&**symbol).into_iter().flatten() {
                        let provision = all.entry(key).or_default();
                        if rank == 0 {
                            provision.commands.push(command)
                        } else {
                            provision.aliases.push((command, rank, symbol))
                        }
                    }
                }
            }
        }
        let keyed =
            |((extension, version, api), lists)| Provision { api, version, extension, ..lists };
        self.plan.providers = all.into_iter().map(keyed).collect();
    }
}
