//! Joins the selected part of the IR with the overrides, into all that the emitters need to know.

mod groups;
pub(crate) mod names;
mod stale;
mod templates;
pub(crate) mod typed;
pub(crate) mod types;

pub(crate) use groups::{Constant, Group, GroupId};
pub(crate) use stale::stale_overrides;
pub(crate) use templates::Misfit;

use crate::select::{Selected, vendor};
use foldhash::{HashMap, HashSet};
use groups::Groups;
use khronogen_registry::ir::{self, Provider, ProviderKind, Signature, Type};
use khronogen_registry::overrides::{ApiFacts, CommandFacts, ParamFacts, matches};
use khronogen_registry::{Diagnostic, Overrides, Result, Spec};
use names::Namer;
use std::sync::LazyLock;
use types::Types;

/// The `sys` layer of one API.
pub(crate) struct Model<'a> {
    pub spec: &'a Spec,
    pub overrides: &'a Overrides,
    pub api: &'a ApiFacts,
    pub namer: Namer<'a>,
    pub selected: Selected<'a>,
    pub types: Types<'a>,
    pub constants: Vec<Constant<'a>>,
    pub groups: Groups<'a>,
    /// Each macro with the type that it computes in.
    pub macros: Vec<(&'a ir::Macro, &'a Type)>,
    pub commands: Vec<Command<'a>>,
    /// What was selected and cannot be emitted as it is.
    pub left_out: Vec<LeftOut<'a>>,
    bitmask_blocks: HashSet<&'a str>,
    ranks: HashMap<&'a str, usize>,
}

pub(crate) struct Command<'a> {
    pub ir: &'a ir::Command,
    pub facts: CommandFacts,
    pub params: Vec<ParamFacts>,
    pub returns: ParamFacts,
}

pub(crate) struct LeftOut<'a> {
    pub name: &'a str,
    pub reason: String,
}

fn is_as_recorded(signature: &Signature, recorded: &str) -> bool {
    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    squeezed(recorded) == squeezed(&signature.declare_params())
}

impl<'a> Model<'a> {
    pub fn new(spec: &'a Spec, overrides: &'a Overrides, selected: Selected<'a>) -> Result<Self> {
        static NO_FACTS: LazyLock<ApiFacts> = LazyLock::new(ApiFacts::default);
        let api = overrides.api.as_ref().unwrap_or(&NO_FACTS);
        let blocks = spec.registry.constants.iter().filter_map(|constant| constant.block.as_ref());
        let mut left_out = Vec::new();
        let mut model = Self {
            types: Types::new(&selected.types, overrides, api, &mut left_out)?,
            namer: Namer { api, chosen: &overrides.names },
            bitmask_blocks: blocks
                .filter(|block| block.is_bitmask)
                .map(|block| &*block.name)
                .collect(),
            ranks: selected
                .providers
                .iter()
                .enumerate()
                .map(|(rank, provider)| (&*provider.name, rank))
                .collect(),
            constants: Vec::with_capacity(selected.constants.len()),
            groups: Groups::default(),
            macros: Vec::new(),
            commands: Vec::with_capacity(selected.commands.len()),
            spec,
            overrides,
            api,
            selected,
            left_out,
        };
        model.resolve_constants()?;
        model.resolve_macros();
        model.resolve_commands();
        model.resolve_acceptance();
        model.check_sys_names()?;
        Ok(model)
    }

    fn resolve_macros(&mut self) {
        for &item in &self.selected.macros {
            let ty = self.overrides.macros.get(&item.name).map(|ty| &ty.0);
            let reason = match ty.filter(|ty| self.types.integer(ty).is_some()) {
                Some(ty) if self.is_computable(&item.body, item, ty) => {
                    self.macros.push((item, ty));
                    continue;
                }
                Some(ty) => format!("it uses a name or a number that is no `{ty}`"),
                None => {
                    "a macro needs an integer type (see `[macros]` in the overrides)".to_owned()
                }
            };
            self.left_out.push(LeftOut { name: &item.name, reason });
        }
    }

    fn is_computable(&self, expr: &ir::Expr, item: &ir::Macro, ty: &Type) -> bool {
        match expr {
            ir::Expr::Int(value) => self
                .types
                .integer(ty)
                .is_some_and(|integer| integer.range().contains(&i128::from(*value))),
            ir::Expr::Name(name) => {
                item.params.contains(name)
                    || self
                        .constant(name)
                        .is_some_and(|constant| self.types.integer(&constant.ty).is_some())
            }
            ir::Expr::Unary(_, operand) => self.is_computable(operand, item, ty),
            ir::Expr::Binary(left, _, right) => {
                self.is_computable(left, item, ty) && self.is_computable(right, item, ty)
            }
        }
    }

    fn resolve_commands(&mut self) {
        for &command in &self.selected.commands {
            if let Some(reason) = self.types.signature_obstacle(&command.signature) {
                self.left_out.push(LeftOut { name: &command.name, reason });
                continue;
            }
            let (mut params, returns) = self.param_facts(&command.name, &command.signature);
            for (param, facts) in command.signature.params.iter().zip(&mut params) {
                facts.elements.take_if(|_| !self.types.is(&param.ty, ir::Primitive::Size));
            }
            let facts =
                self.overrides.commands.matching(&command.name).map(|entry| &entry.facts).collect();
            self.commands.push(Command { ir: command, facts, params, returns });
        }
    }

    /// The facts about each parameter of the command or callback `name`, and about its result.
    pub fn param_facts(&self, name: &str, signature: &Signature) -> (Vec<ParamFacts>, ParamFacts) {
        let lines: Vec<_> = self
            .overrides
            .params
            .matching(name)
            .map(|entry| (entry.part(), &entry.facts))
            .collect();
        let of_param = |name: &str| {
            lines.iter().filter(|(part, _)| matches(part, name)).map(|(_, facts)| *facts).collect()
        };
        let of_result = lines.iter().filter(|(part, _)| *part == "return").map(|(_, facts)| *facts);
        (signature.params.iter().map(|param| of_param(&param.name)).collect(), of_result.collect())
    }

    /// `sys` keeps C's names, so a spec can take one that the generated code relies on.
    fn check_sys_names(&self) -> Result<()> {
        let types = self.selected.types.iter().map(|def| &def.name);
        let values = self.constants.iter().map(|constant| &constant.ir.name);
        let functions = self
            .macros
            .iter()
            .map(|(item, _)| &item.name)
            .chain(self.commands.iter().map(|command| &command.ir.name));
        match types
            .chain(values)
            .chain(functions)
            .find(|name| names::is_keyword(name) || crate::emit::is_taken_in_sys(name))
        {
            Some(name) => {
                let message = format!(
                    "`{name}` cannot keep its name: Rust or the generated code has a use for it"
                );
                Err(Diagnostic::error(message).at(self.spec.place_of(name)))
            }
            None => Ok(()),
        }
    }

    pub fn constant(&self, name: &str) -> Option<&Constant<'a>> {
        let index = self.constants.binary_search_by(|constant| constant.ir.name.as_str().cmp(name));
        index.ok().map(|index| &self.constants[index])
    }

    pub fn command(&self, name: &str) -> Option<&Command<'a>> {
        let index = self.commands.binary_search_by(|command| command.ir.name.as_str().cmp(name));
        index.ok().map(|index| &self.commands[index])
    }

    /// The commands of the table. One that differs between targets has one slot.
    pub fn slots(&self) -> impl Iterator<Item = &'a ir::Command> {
        self.commands.chunk_by(|a, b| a.ir.name == b.ir.name).map(|same| same[0].ir)
    }

    /// `name`, and the struct or enum tags and other typedefs that mean the same.
    pub fn c_names_of(&self, name: &'a str) -> impl Iterator<Item = &'a str> {
        let is_synonym = move |def: &&&ir::TypeDef| {
            matches!(&def.kind, ir::TypeKind::Alias(Type::Named(target)) if target == name)
                && self.groups.id(&def.name).is_none()
        };
        [name]
            .into_iter()
            .chain(self.selected.types.iter().filter(is_synonym).map(|def| def.name.as_str()))
    }

    /// The API's name in prose.
    pub fn title(&self) -> &str {
        self.api.title.as_deref().unwrap_or(&self.spec.registry.api)
    }

    /// The name of the API's module.
    pub fn module(&self) -> &str {
        self.api.module.as_deref().unwrap_or(&self.spec.registry.api)
    }

    /// The foremost provider of `name`.
    pub fn home(&self, name: &str) -> Option<&'a Provider> {
        self.selected.providers_of(name).first().copied()
    }

    /// Orders names by their foremost provider: core before extensions, old before new.
    pub fn rank(&self, name: &str) -> usize {
        self.home(name).map_or(usize::MAX, |home| self.ranks[home.name.as_str()])
    }

    /// The name of the file that `name` goes into.
    pub fn topic(&self, name: &str) -> String {
        match self.home(name).map(|home| (&home.kind, &home.name)) {
            Some((ProviderKind::Version { number, .. }, _)) => {
                format!("v{}_{}", number.major, number.minor)
            }
            Some((ProviderKind::Extension(_), extension)) => {
                format!("ext_{}", vendor(extension).to_lowercase())
            }
            Some((ProviderKind::Header, _)) => self.namer.topic(name).to_owned(),
            None => "other".to_owned(),
        }
    }
}
