//! Decides what the typed layer looks like. The emitters only write it down.

mod callbacks;
mod functions;
mod queries;
mod roles;
mod shape;
mod types;

pub(crate) use callbacks::{Argument, Callback};
pub(crate) use functions::{Function, Owner, Receiver, Returns, Safety};
pub(crate) use queries::{Answer, Input, Query};
pub(crate) use roles::Role;
pub(crate) use shape::{HandleId, Shape};
pub(crate) use types::{ExtensionValue, Handle, HandleKind, Key, Struct, TypedGroup};

use super::names::Scope;
use super::{Command, Model};
use crate::{Todo, TodoKind};
use foldhash::HashMap;
use khronogen_registry::ir::Type;
use khronogen_registry::overrides::TypedFacts;
use khronogen_registry::{Result, Unmatched};
use khronogen_templates::Template;

/// The typed layer of one API.
pub(crate) struct Typed<'a> {
    pub model: &'a Model<'a>,
    pub facts: &'a TypedFacts,
    /// In the order of the model's groups.
    pub groups: Vec<TypedGroup>,
    pub structs: Vec<Struct<'a>>,
    pub handles: Vec<Handle<'a>>,
    pub extensions: Vec<ExtensionValue<'a>>,
    pub callbacks: Vec<Callback<'a>>,
    pub functions: Vec<Function<'a>>,
    pub todo: Vec<Todo>,
    template_names: Vec<&'static str>,
    /// Each after the name of the type that has it.
    template_methods: Vec<(&'static str, &'static str)>,
    type_names: Scope<'a>,
    /// By the name of the type that has them; free functions by the empty name.
    method_names: HashMap<String, Scope<'a>>,
}

impl<'a> Typed<'a> {
    /// The flag and value types alone. They need no template of the API's own.
    pub fn with_groups(
        model: &'a Model<'a>,
        facts: &'a TypedFacts,
        templates: &[&'static Template],
    ) -> Result<Self> {
        let template_names: Vec<_> =
            templates.iter().flat_map(|template| template.names()).collect();
        let mut typed = Self {
            model,
            facts,
            groups: Vec::new(),
            structs: Vec::new(),
            handles: Vec::new(),
            extensions: Vec::new(),
            callbacks: Vec::new(),
            functions: Vec::new(),
            todo: Vec::new(),
            type_names: Scope::reserving(
                template_names.iter().chain(crate::emit::TAKEN_IN_TYPED).copied(),
            ),
            template_names,
            template_methods: templates.iter().flat_map(|template| template.methods()).collect(),
            method_names: HashMap::default(),
        };
        for (owner, method) in typed.template_methods.clone() {
            typed.methods_of(owner).reserve(method);
        }
        typed.resolve_groups()?;
        Ok(typed)
    }

    /// Adds handles, commands and all that goes with them.
    pub fn add_commands(&mut self) -> Result<()> {
        self.resolve_handles()?;
        self.resolve_structs()?;
        self.resolve_lists()?;
        self.resolve_extensions()?;
        self.resolve_callbacks()?;
        self.resolve_functions()?;
        self.resolve_queries()
    }

    /// Whether calls return a `Result`.
    pub fn is_fallible(&self) -> bool {
        self.facts.status.is_some()
    }

    pub fn is_status(&self, ty: &Type) -> bool {
        matches!(ty, Type::Named(name) if self.facts.status.as_deref() == Some(name))
    }

    /// The template's method that stands for `command`, if this layer has that template.
    pub fn template_for(&self, command: &'a Command) -> Option<&'a str> {
        let is_there = |path: &&str| {
            path.split_once("::").is_some_and(|method| self.template_methods.contains(&method))
        };
        // One that the overrides rename is wanted under that name.
        let is_renamed = self.model.namer.chosen(&command.ir.name).is_some();
        command.facts.template.as_deref().filter(is_there).filter(|_| !is_renamed)
    }

    fn claim_type(&mut self, c_name: &'a str, name: String) -> Result<String> {
        self.type_names.claim(c_name, [name], self.model.spec)
    }

    fn claim_method(
        &mut self,
        owner: &str,
        c_name: &'a str,
        candidates: Vec<String>,
    ) -> Result<String> {
        let candidates = self
            .model
            .namer
            .chosen(c_name)
            .map_or(candidates, |chosen| vec![chosen.to_lowercase()]);
        let spec = self.model.spec;
        self.methods_of(owner).claim(c_name, candidates, spec)
    }

    fn methods_of(&mut self, owner: &str) -> &mut Scope<'a> {
        let usual = ["new", "from_raw", "as_raw", "into_raw", "clone", "drop", "get", "set"];
        self.method_names.entry(owner.to_owned()).or_insert_with(|| Scope::reserving(usual))
    }

    /// A type or a constant that `template` names and this layer lacks, as after a removal from
    /// the spec or a new name in the overrides.
    pub fn lacks(&self, template: &Template) -> Option<String> {
        let is_type =
            |name: &&str| name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase);
        let import = template.imports().filter(is_type).find(|name| !self.type_names.has(name));
        let is_missing = |&(left, right): &(&str, &str)| match left {
            "sys" | "Command" => {
                self.model.namer.without_prefix(right) != right && !self.model.has(right)
            }
            _ if !right.starts_with(char::is_uppercase) => false,
            _ => self.groups.iter().any(|group| {
                group.name == left && group.members.iter().all(|member| member.name != right)
            }),
        };
        import.map(str::to_owned).or_else(|| {
            template.paths().find(is_missing).map(|(left, right)| format!("{left}::{right}"))
        })
    }

    fn add_todo(&mut self, kind: TodoKind, name: &str, line: String) {
        let api = self.model.spec.registry.api.clone();
        let judged = self.model.overrides.safe.matching(name).next_back();
        let lapsed = judged.filter(|entry| entry.unmatched == Unmatched::Report);
        let place = lapsed.map(|entry| entry.place.clone());
        self.todo.push(Todo { api, kind, name: name.to_owned(), line, place });
    }
}
