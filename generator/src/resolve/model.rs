//! Plans the `sys` layer, and keeps what planning the typed one needs to know.

use super::names::{Namer, is_taken_in_sys};
use super::obstacles::{Dropped, Obstacle};
use crate::plan::{Library, Pages, Sys, is_keyword};
use crate::select::{Selected, vendor};
use crate::{Coverage, Unit};
use foldhash::{HashMap, HashSet};
use khronogen_registry::ir::{self, Facts, ProviderKind, Signature, Type};
use khronogen_registry::overrides::{ApiFacts, CommandFacts, ParamFacts, matches};
use khronogen_registry::{Diagnostic, Overrides, Result, Spec};
use std::sync::LazyLock;

pub(super) struct Model<'a> {
    pub sys: Sys<'a>,
    pub spec: &'a Spec,
    pub overrides: &'a Overrides,
    pub api: &'a ApiFacts,
    pub namer: Namer<'a>,
    /// Whether the registry is in vk.xml's manner.
    pub has_typed_enums: bool,
    pub described: Vec<Command<'a>>,
    pub dropped: Vec<Dropped<'a>>,
    /// The index of each of those.
    pub dropped_at: HashMap<&'a str, usize>,
    /// The spec's names that the selection lacks.
    pub unselected: HashSet<&'a str>,
    pub coverage: Coverage,
    /// Why this plan must not be emitted.
    pub flaws: Vec<Diagnostic>,
    /// `None` for a name that was looked at and is no group.
    pub group_ids: HashMap<&'a str, Option<usize>>,
    pub bitmask_blocks: HashSet<&'a str>,
    /// The field that each record without a name of its own is the type of, by its Rust name.
    pub inner_records: HashMap<String, String>,
    ranks: HashMap<&'a str, usize>,
}

/// A command with its facts.
pub(super) struct Command<'a> {
    pub ir: &'a ir::Command,
    pub facts: CommandFacts,
    pub params: Vec<ParamFacts>,
    pub returns: ParamFacts,
}

/// The plan so far is most of what a model knows.
impl<'a> std::ops::Deref for Model<'a> {
    type Target = Sys<'a>;

    fn deref(&self) -> &Sys<'a> {
        &self.sys
    }
}

impl<'a> Model<'a> {
    /// The names in `needed` are added to the unit's selection.
    pub fn new(unit: &'a Unit, overrides: &'a Overrides, needed: &HashSet<&str>) -> Result<Self> {
        static NO_FACTS: LazyLock<ApiFacts> = LazyLock::new(ApiFacts::default);
        let (spec, api) = (&unit.spec, overrides.api.as_ref().unwrap_or(&NO_FACTS));
        let imported: Vec<_> = unit.imported_headers.keys().map(String::as_str).collect();
        let mut selected =
            Selected::new(&spec.registry, overrides, &unit.selection, needed, &imported)?;
        let origins = std::mem::take(&mut selected.origins);
        let blocks = spec.registry.constants.iter().filter_map(|constant| constant.block.as_ref());
        let not_on = spec.registry.not_on.iter().copied();
        let mut model = Self {
            ranks: origins.providers.iter().map(|provider| &*provider.name).zip(0..).collect(),
            sys: Sys {
                title: api.title.as_ref().unwrap_or(&unit.name).replace(char::is_control, " "),
                is_64_bit_only: api.only_64_bit,
                not_on: not_on
                    .filter(|on| !(api.only_64_bit && on.implies(ir::Condition::POINTER_32)))
                    .collect(),
                origins,
                ..Sys::default()
            },
            namer: Namer { api, chosen: &overrides.names },
            bitmask_blocks: blocks.filter(|it| it.is_bitmask).map(|it| &*it.name).collect(),
            group_ids: HashMap::default(),
            inner_records: HashMap::default(),
            has_typed_enums: spec.registry.has_typed_enums(),
            described: Vec::with_capacity(selected.commands.len()),
            dropped: Vec::new(),
            dropped_at: HashMap::default(),
            unselected: HashSet::default(),
            coverage: Coverage::default(),
            flaws: Vec::new(),
            spec,
            overrides,
            api,
        };
        model.sys.types.pointers_are_64_bit = api.only_64_bit;
        let is_narrow = |on: ir::Condition| on.implies(ir::Condition::POINTER_32);
        selected.types.retain(|def| !(api.only_64_bit && def.condition.is_some_and(is_narrow)));
        model.resolve_gates(unit, &selected);
        model.resolve_types(&selected.types);
        for (index, definition) in model.sys.definitions.iter().enumerate() {
            model.sys.definitions_by_name.entry(definition.name.clone()).or_default().push(index);
        }
        model.resolve_constants(&selected);
        selected.macros.iter().for_each(|item| model.resolve_macro(item));
        selected.commands.iter().for_each(|command| model.resolve_command(command));
        model.resolve_tables();
        model.resolve_acceptance();
        model.check_sys_names();
        model.list_left_out(unit, &selected);
        model.coverage = Coverage {
            api: unit.name.clone(),
            commands: model.slots().count(),
            selected_commands: selected.commands.chunk_by(|a, b| a.name == b.name).count()
                + spec
                    .registry
                    .skipped
                    .iter()
                    .filter(|it| it.reason == ir::Skipped::VARIADIC)
                    .count(),
            helpers_left_out: Vec::new(),
        };
        model.sys.pages = model.pages();
        model.sys.library =
            (!model.commands.is_empty() && !api.libraries.is_empty()).then_some(Library {
                names: &api.libraries,
                extras: &api.extra_libraries,
                folders: &api.library_folders,
                companions: &api.library_companions,
                install: &api.install,
            });
        Ok(model)
    }

    fn resolve_macro(&mut self, item: &'a ir::Macro) {
        let ty = self.overrides.macros.get(&item.name).map(|ty| &ty.0).or(item.ty.as_ref());
        let reason = match ty.filter(|ty| self.types.integer(ty).is_some()) {
            Some(ty) if self.is_computable(&item.body, item, ty) => {
                return self.sys.macros.push((item, ty));
            }
            Some(ty) => format!("it uses a name or a number that is no `{ty}`"),
            None => "a macro needs an integer type (see `[macros]` in the overrides)".to_owned(),
        };
        self.is_stopped_by(&item.name, vec![Obstacle::Own(reason)]);
    }

    fn is_computable(&self, expr: &ir::Expr, item: &ir::Macro, ty: &Type) -> bool {
        let integer = |ty| self.types.integer(ty);
        match expr {
            ir::Expr::Int(value) => {
                integer(ty).is_some_and(|it| it.range().contains(&(*value).into()))
            }
            ir::Expr::Name(name) => {
                item.params.contains(name)
                    || self.constant(name).is_some_and(|it| integer(&it.ty).is_some())
            }
            ir::Expr::Unary(_, operand) => self.is_computable(operand, item, ty),
            ir::Expr::Binary(left, _, right) => {
                self.is_computable(left, item, ty) && self.is_computable(right, item, ty)
            }
        }
    }

    fn resolve_command(&mut self, ir: &'a ir::Command) {
        if self.is_stopped_by(&ir.name, self.signature_obstacles(&ir.signature)) {
            return;
        }
        let (params, returns) = self.signature_facts(&ir.name, &ir.signature);
        let facts = self.overrides.commands.matching(&ir.name).map(|entry| &entry.facts).collect();
        self.described.push(Command { ir, facts, params, returns });
        let topic = self.topic(&ir.name);
        self.sys.commands.push((ir, topic));
    }

    /// Gives the facts of each part of the command, callback or struct `name`, from the spec's.
    pub fn facts_within(&self, name: &str) -> impl Fn(&str, &Facts) -> ParamFacts {
        let lines =
            Vec::from_iter(self.overrides.params.matching(name).map(|it| (it.part(), &it.facts)));
        move |part, spec| {
            // No pattern is about a result.
            let lines = lines
                .iter()
                .filter(|it| if part == "return" { it.0 == part } else { matches(it.0, part) });
            ParamFacts::new(spec, lines.map(|it| it.1).collect())
        }
    }

    /// The facts of each parameter, and of the result.
    pub fn signature_facts(
        &self,
        name: &str,
        signature: &Signature,
    ) -> (Vec<ParamFacts>, ParamFacts) {
        let of = self.facts_within(name);
        let result = Facts { group: signature.returns_group.clone(), ..Facts::default() };
        (signature.params.iter().map(|it| of(&it.name, &it.facts)).collect(), of("return", &result))
    }

    /// `sys` keeps C's names, so a spec can take one that the generated code relies on.
    fn check_sys_names(&mut self) {
        let mut names = (self.definitions.iter().map(|it| &it.ir.name))
            .chain(self.constants.iter().map(|it| &it.ir.name))
            .chain(self.macros.iter().map(|it| &it.0.name))
            .chain(self.commands.iter().map(|it| &it.0.name));
        let error = names.find(|name| is_taken_in_sys(name)).map(|name| {
            let why = "cannot keep its name: Rust or the generated code has a use for it";
            Diagnostic::error(format!("`{name}` {why}")).at(self.spec.place_of(name))
        });
        self.flaws.extend(error);
    }

    fn list_left_out(&mut self, unit: &'a Unit, selected: &Selected<'a>) {
        macro_rules! names {
            ($providers:expr, $of:expr) => {
                ($providers.iter().map(|item| item.name.as_str()))
                    .chain($of.types.iter().map(|item| item.name.as_str()))
                    .chain($of.constants.iter().map(|item| item.name.as_str()))
                    .chain($of.macros.iter().map(|item| item.name.as_str()))
                    .chain($of.commands.iter().map(|item| item.name.as_str()))
            };
        }
        let registry = &unit.spec.registry;
        let mut seen: HashSet<_> = names!(self.origins.providers, selected).collect();
        let unselected: Vec<_> =
            names!(registry.providers, registry).filter(|name| seen.insert(name)).collect();
        self.unselected.extend(&unselected);
        let reason = match unit.imported_headers.values().next() {
            Some(other) => format!("in the bindings of {other}"),
            None => "not in the selected versions and extensions".to_owned(),
        };
        self.sys.left_out.extend((!unselected.is_empty()).then_some((reason, unselected)));
        let skipped = registry.skipped.iter().map(|it| (&*it.name, it.reason.clone()));
        for (name, reason) in
            skipped.chain(self.dropped.iter().map(|it| (it.name, it.reason.clone())))
        {
            self.sys.left_out.entry(reason).or_default().push(name);
        }
    }

    fn pages(&self) -> Pages<'a> {
        let pages = &self.api.extension_pages;
        let page = |name: &'a str| {
            let page = pages.get(vendor(name)).or(pages.get("other"))?.replace("{}", name);
            let page = page.replace("{short}", self.namer.without_prefix(name));
            Some((name, page.replace("{vendor}", vendor(name))))
        };
        let extensions = self
            .origins
            .providers
            .iter()
            .filter(|it| matches!(it.kind, ProviderKind::Extension(_)));
        Pages {
            reference: self.api.reference.as_deref(),
            of_command: self.api.command_page.as_deref(),
            of_extension: extensions.filter_map(|it| page(&it.name)).collect(),
        }
    }

    /// Orders names by their foremost provider: core before extensions, old before new.
    pub fn rank(&self, name: &str) -> usize {
        self.home(name).map_or(usize::MAX, |home| self.ranks[home.name.as_str()])
    }

    /// The name of the file that `name` goes into.
    pub fn topic(&self, name: &str) -> String {
        if let Some(topic) = self.gated.get(name) {
            return topic.clone();
        }
        match self.home(name).map(|home| (&home.kind, &home.name)) {
            Some((ProviderKind::Version { number, .. }, _)) => {
                format!("v{}_{}", number.major, number.minor)
            }
            Some((ProviderKind::Extension(_), extension)) => {
                format!("ext_{}", vendor(extension).to_lowercase())
            }
            Some((ProviderKind::Header, _)) => self.topic_by_name(name),
            None => "other".to_owned(),
        }
    }

    /// A file's module stands beside the types.
    pub fn topic_by_name(&self, name: &str) -> String {
        let topic = self.namer.topic(name).to_lowercase();
        let is_taken = is_keyword(&topic) || topic == "std" || topic.starts_with("c_");
        if is_taken || self.types.def(&topic).is_some() { topic + "_" } else { topic }
    }
}
