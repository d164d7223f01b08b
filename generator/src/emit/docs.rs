//! Documentation, made from the IR's facts.
//!
//! Bulk items have no `[links]`: the compiler resolves those in every build, not only for rustdoc.

use crate::resolve::{Constant, Group, GroupId, Model, typed::Typed};
use crate::select::vendor;
use foldhash::HashMap;
use khronogen_registry::ir::{self, Deprecation, Provider, ProviderKind};
use proc_macro2::TokenStream;
use quote::quote;

/// How many commands a constant's documentation names. Its group's names them all.
const COMMANDS_NAMED: usize = 3;

pub(super) struct Documenter<'a> {
    model: &'a Model<'a>,
    /// For each group, the short form of where it is accepted.
    accepted: Vec<Option<String>>,
    /// For each C name, its path in the typed layer.
    typed_paths: HashMap<&'a str, String>,
}

impl<'a> Documenter<'a> {
    pub fn new(model: &'a Model<'a>, typed: Option<&Typed<'a>>) -> Self {
        let accepted = model.groups.all.iter().map(|group| accepted(group, COMMANDS_NAMED));
        Self {
            model,
            accepted: accepted.collect(),
            typed_paths: typed.map(typed_paths).unwrap_or_default(),
        }
    }

    /// ``Typed: `Context::create_buffer`.``, as a line for an item of `sys`; or nothing.
    pub fn typed_form(&self, c_name: &str) -> String {
        self.typed_paths.get(c_name).map_or_else(String::new, |path| format!("Typed: `{path}`.\n"))
    }

    /// `From OpenCL 1.2.`, as a line; or nothing.
    pub fn origin(&self, name: &str) -> String {
        let providers = self.model.selected.providers_of(name);
        let is_version =
            |provider: &&&Provider| matches!(provider.kind, ProviderKind::Version { .. });
        let oldest_version = providers.iter().find(is_version);
        let names: Vec<_> = oldest_version
            .into_iter()
            .chain(providers.iter().filter(|provider| !is_version(provider)))
            .map(|provider| self.provider(provider))
            .collect();
        if names.is_empty() { String::new() } else { format!("From {}.\n", list(&names)) }
    }

    pub fn provider(&self, provider: &Provider) -> String {
        match &provider.kind {
            ProviderKind::Version { number, .. } => format!("{} {number}", self.model.title()),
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
            docs += &format!("Needs a driver for {} {since}.\n", self.model.title());
        }
        if let Some(symbol) = &command.symbol {
            docs += &format!("Binds to `{symbol}`.\n");
        }
        docs + &self.see(self.page(&command.name, Some(&command.name)))
    }

    /// Who provides the constant, and where it is accepted as a member of `groups`.
    pub fn constant(&self, constant: &Constant, groups: &[GroupId]) -> String {
        let name = &constant.ir.name;
        let mut docs = self.origin(name);
        docs.extend(
            groups.iter().filter_map(|id| self.accepted[id.0].as_deref()).take(COMMANDS_NAMED),
        );
        let command = groups
            .iter()
            .find_map(|&id| self.model.groups[id].accepted_by.first())
            .map(|(command, _)| *command);
        docs + &self.see(self.page(name, command))
    }

    /// Every parameter that takes the group's members.
    pub fn group(&self, group: &Group) -> String {
        accepted(group, usize::MAX).unwrap_or_default()
    }

    pub fn extension_page(&self, provider: &Provider) -> String {
        self.see(self.page_of_extension(provider))
    }

    fn see(&self, page: Option<String>) -> String {
        page.map_or_else(String::new, |page| format!("See <{page}>.\n"))
    }

    /// The page of the extension that `name` is from, or else that of `command`.
    fn page(&self, name: &str, command: Option<&str>) -> Option<String> {
        match self.model.home(name) {
            Some(home) if matches!(home.kind, ProviderKind::Extension(_)) => {
                self.page_of_extension(home)
            }
            _ => Some(self.model.api.command_page.as_ref()?.replace("{}", command?)),
        }
    }

    fn page_of_extension(&self, Provider { name, .. }: &Provider) -> Option<String> {
        let pages = &self.model.api.extension_pages;
        let page = pages.get(vendor(name)).or(pages.get("other"))?;
        Some(
            page.replace("{}", name)
                .replace("{short}", self.model.namer.without_prefix(name))
                .replace("{vendor}", vendor(name)),
        )
    }

    pub fn deprecated(&self, deprecation: Option<&Deprecation>) -> Option<TokenStream> {
        let note = deprecation?.since.map(|since| format!("since {} {since}", self.model.title()));
        Some(note.map_or(quote!(#[deprecated]), |note| quote!(#[deprecated = #note])))
    }
}

/// A constant that is a query leads to its method, and any other to its first group.
fn typed_paths<'a>(typed: &Typed<'a>) -> HashMap<&'a str, String> {
    let model = typed.model;
    let constant = |index: usize| model.constants[index].ir.name.as_str();
    let mut paths = HashMap::default();
    for (index, (group, names)) in model.groups.all.iter().zip(&typed.groups).enumerate() {
        paths.insert(group.name, names.name.clone());
        for member in &names.members {
            if model.constants[member.constant].groups[0] == GroupId(index) {
                paths.insert(constant(member.constant), format!("{}::{}", names.name, member.name));
            }
        }
    }
    paths.extend(typed.handles.iter().map(|handle| (handle.c_name, handle.name.clone())));
    paths.extend(typed.structs.iter().map(|twin| (twin.c_name, twin.name.clone())));
    for command in &model.commands {
        paths.extend(typed.template_for(command).map(|path| (&*command.ir.name, path.to_owned())));
    }
    for function in &typed.functions {
        let path = |method: &str| match function.owner.name() {
            "" => method.to_owned(),
            owner => format!("{owner}::{method}"),
        };
        paths.insert(&function.command.ir.name, path(&function.name));
        paths.extend(
            function.queries.iter().map(|query| (constant(query.constant), path(&query.method))),
        );
    }
    paths
}

/// ``Accepted in `flags` of `clCreateBuffer` and `clCreateImage`.``
fn accepted(group: &Group, most: usize) -> Option<String> {
    let mut by_param: Vec<(&str, Vec<String>)> = Vec::new();
    for &(command, param) in group.accepted_by.iter().take(most) {
        let command = format!("`{command}`");
        match by_param.iter_mut().find(|(name, _)| *name == param) {
            Some((_, commands)) => commands.push(command),
            None => by_param.push((param, vec![command])),
        }
    }
    let places: Vec<_> = by_param
        .iter()
        .map(|(param, commands)| format!("in `{param}` of {}", list(commands)))
        .collect();
    let rest = if group.accepted_by.len() > most { ", among others" } else { "" };
    (!places.is_empty()).then(|| format!("Accepted {}{rest}.\n", places.join("; ")))
}

/// `a, b and c`. A long list has an item on each line, so that a new one changes only its own.
pub(super) fn list(items: &[String]) -> String {
    let space = if items.len() > COMMANDS_NAMED { "\n" } else { " " };
    match items {
        [rest @ .., last] if !rest.is_empty() => {
            format!("{} and{space}{last}", rest.join(&format!(",{space}")))
        }
        _ => items.concat(),
    }
}
