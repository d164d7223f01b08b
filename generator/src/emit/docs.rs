//! Documentation, made from the IR's facts.
//!
//! Bulk items have no `[links]`: the compiler resolves those in every build, not only for rustdoc.

use crate::plan::{Constant, Definition, Group, Name, Sys, TypeRef, Typed};
use crate::prose::list;
use foldhash::HashMap;
use khronogen_registry::ir::{self, Deprecation, Provider, ProviderKind};
use proc_macro2::TokenStream;

/// How many commands a constant's documentation names. Its group's names them all.
const COMMANDS_NAMED: usize = 3;

pub(super) struct Documenter<'a> {
    sys: &'a Sys<'a>,
    /// For each group, the short form of where it is accepted.
    accepted: Vec<Option<String>>,
    /// The index of each group, by its name.
    groups: HashMap<&'a str, usize>,
    /// For each C name, its path in the typed layer.
    typed_paths: HashMap<&'a str, String>,
}

impl<'a> Documenter<'a> {
    pub fn new(sys: &'a Sys<'a>, typed: Option<&Typed<'a>>) -> Self {
        let accepted = sys.groups.iter().map(|group| accepted(group, COMMANDS_NAMED));
        Self {
            sys,
            accepted: accepted.collect(),
            groups: sys.groups.iter().map(|group| group.name).zip(0..).collect(),
            typed_paths: typed.map(|typed| typed_paths(sys, typed)).unwrap_or_default(),
        }
    }

    /// ``Typed: `Context::create_buffer`.``, as a line for an item of `sys`; or nothing.
    pub fn typed_form(&self, c_name: &str) -> String {
        self.typed_paths.get(c_name).map_or_else(String::new, |path| format!("Typed: `{path}`.\n"))
    }

    /// `From OpenCL 1.2.`, as a line; or nothing.
    pub fn origin(&self, name: &str) -> String {
        let providers = self.sys.providers_of(name);
        let is_version =
            |provider: &&&Provider| matches!(provider.kind, ProviderKind::Version { .. });
        let oldest_version = providers.iter().find(is_version);
        let names: Vec<_> = oldest_version
            .into_iter()
            .chain(providers.iter().filter(|provider| !is_version(provider)))
            .map(|provider| self.provider(provider))
            .collect();
        let features =
            self.sys.gate_of(name).map(|it| it.features.join("` or `")).filter(|it| !it.is_empty());
        let features = features.map_or(String::new(), |it| format!("Needs the feature `{it}`.\n"));
        if names.is_empty() { features } else { format!("From {}.\n{features}", list(&names)) }
    }

    pub fn provider(&self, provider: &Provider) -> String {
        match &provider.kind {
            ProviderKind::Version { number, .. } => format!("{} {number}", self.sys.title),
            ProviderKind::Extension(extension) if extension.experimental => {
                format!("`{}` (experimental)", provider.name)
            }
            ProviderKind::Extension(_) | ProviderKind::Header => format!("`{}`", provider.name),
        }
    }

    /// The C signature, who provides the command, and its page.
    pub fn command(&self, command: &ir::Command) -> String {
        let mut docs = format!(
            "`{}`\n\n{}",
            command.signature.declare(&command.name),
            self.origin(&command.name)
        );
        if let Some(since) = command.since {
            docs += &format!("Needs a driver for {} {since}.\n", self.sys.title);
        }
        if let Some(symbol) = &command.symbol {
            docs += &format!("Binds to `{symbol}`.\n");
        }
        docs + &self.see(self.page(&command.name, Some(&command.name)))
    }

    /// Who provides the constant, and where it is accepted as a member of `groups`.
    pub fn constant(&self, constant: &Constant, groups: &[usize]) -> String {
        let name = &constant.ir.name;
        let mut docs = self.origin(name);
        docs.extend(
            groups.iter().filter_map(|&id| self.accepted[id].as_deref()).take(COMMANDS_NAMED),
        );
        let command = groups
            .iter()
            .find_map(|&id| self.sys.groups[id].accepted_by.first())
            .map(|(command, _)| *command);
        docs + &self.see(self.page(name, command))
    }

    pub fn definition(&self, Definition { ir, field, .. }: &Definition) -> String {
        if let Some(field) = field {
            return format!("The type of `{field}`.");
        }
        let mut docs = self.origin(&ir.name) + &self.typed_form(&ir.name);
        docs.extend(ir.handle.iter().map(|handle| format!("A handle: {handle}.\n")));
        docs.extend(self.groups.get(&*ir.name).map(|&it| self.group(&self.sys.groups[it])));
        docs
    }

    /// Every parameter that takes the group's members.
    pub fn group(&self, group: &Group) -> String {
        accepted(group, usize::MAX).unwrap_or_default()
    }

    pub fn extension_page(&self, provider: &Provider) -> String {
        self.see(self.sys.pages.of_extension.get(&*provider.name).cloned())
    }

    fn see(&self, page: Option<String>) -> String {
        page.map_or_else(String::new, |page| format!("See <{page}>.\n"))
    }

    /// The page of the extension that `name` is from, or else that of `command`.
    fn page(&self, name: &str, command: Option<&str>) -> Option<String> {
        match self.sys.home(name) {
            Some(Provider { name, kind: ProviderKind::Extension(_), .. }) => {
                self.sys.pages.of_extension.get(&**name).cloned()
            }
            _ => Some(self.sys.pages.of_command?.replace("{}", command?)),
        }
    }

    /// The attribute as a line; or nothing.
    pub fn deprecated_line(&self, deprecation: Option<&Deprecation>) -> String {
        match deprecation
            .map(|it| it.since.map(|since| format!("since {} {since}", self.sys.title)))
        {
            Some(Some(note)) => format!("#[deprecated = {note:?}]\n"),
            Some(None) => "#[deprecated]\n".to_owned(),
            None => String::new(),
        }
    }

    pub fn deprecated(&self, deprecation: Option<&Deprecation>) -> Option<TokenStream> {
        deprecation.and_then(|_| self.deprecated_line(deprecation).parse().ok())
    }
}

/// A constant that is a query leads to its method, and any other to its first group.
fn typed_paths<'a>(sys: &Sys<'a>, typed: &Typed<'a>) -> HashMap<&'a str, String> {
    let mut paths = HashMap::default();
    let mut add = |owner: Option<&str>, name: &Name<'a>| {
        let owner = owner.map_or(String::new(), |id| format!("{}::", typed.shown(id)));
        paths.extend(name.is_public.then(|| (name.c_name, owner + &name.rust)));
    };
    for (index, group) in typed.groups.iter().enumerate() {
        let own = group.members.iter().filter(|it| sys.constants[it.constant].groups[0] == index);
        own.for_each(|member| add(Some(&group.id), &member.name));
    }
    // Of a command's two functions, the first.
    let functions = typed.functions.iter().rev().map(|it| (&it.signature.owner, &it.name));
    for (owner, name) in
        functions.chain(typed.queries.iter().map(|it| (&it.signature.owner, &it.name)))
    {
        add(owner.as_ref().map(|TypeRef { id, .. }| &**id), name);
    }
    let types = (typed.groups.iter().map(|it| (it.c_names[0], &it.id)))
        .chain(typed.handles.iter().map(|it| (it.c_names[0], &it.id)))
        .chain(typed.builders.iter().map(|it| (&*it.ir.name, &it.id)))
        .chain(typed.structs.iter().map(|it| (it.c_name, &it.id)));
    paths.extend(types.map(|(c_name, id)| (c_name, typed.shown(id).to_owned())));
    paths.extend(typed.in_templates.iter().map(|&(c_name, path)| (c_name, path.to_owned())));
    paths
}

/// ``Accepted in `flags` of `clCreateBuffer` and `clCreateImage`.``
fn accepted(group: &Group, most: usize) -> Option<String> {
    let (mut by_param, mut places) = (Vec::<(&str, Vec<String>)>::new(), HashMap::default());
    for &(command, param) in group.accepted_by.iter().take(most) {
        let place = *places.entry(param).or_insert_with(|| {
            by_param.push((param, Vec::new()));
            by_param.len() - 1
        });
        by_param[place].1.push(format!("`{command}`"));
    }
    let places: Vec<_> = by_param
        .iter()
        .map(|(param, commands)| format!("in `{param}` of {}", list(commands)))
        .collect();
    let rest = if group.accepted_by.len() > most { ", among others" } else { "" };
    (!places.is_empty()).then(|| format!("Accepted {}{rest}.\n", places.join("; ")))
}
