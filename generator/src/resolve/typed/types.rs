//! The typed layer's types: flags and values, property lists, structs, handles and extensions.

use super::{Shape, Typed};
use crate::TodoKind;
use crate::resolve::names::{Scope, without_leading_words};
use crate::resolve::types::Bare;
use crate::resolve::{Command, Constant, Group};
use heck::ToSnakeCase;
use khronogen_registry::Result;
use khronogen_registry::ir::{Extension, Primitive, Provider, ProviderKind, Type, Value};
use khronogen_registry::overrides::{Count, HandleFacts, matches};

pub(crate) struct TypedGroup {
    pub name: String,
    /// By value, and among equals the one that is printed first.
    pub members: Vec<Member>,
    /// The name of the property list whose keys these are.
    pub list: Option<String>,
    pub keys: Vec<Key>,
}

pub(crate) struct Member {
    pub name: String,
    pub value: i128,
    /// An index of the model's constants.
    pub constant: usize,
}

/// A method of a property list.
pub(crate) struct Key {
    pub method: String,
    pub constant: usize,
    pub shape: Shape,
    pub is_list: bool,
}

/// The twin of a C struct: the same layout, with typed fields.
pub(crate) struct Struct<'a> {
    pub c_name: &'a str,
    pub name: String,
    pub fields: Vec<StructField<'a>>,
    pub align: Option<u32>,
}

pub(crate) struct StructField<'a> {
    pub c_name: &'a str,
    pub shape: Shape,
}

pub(crate) struct Handle<'a> {
    pub c_name: &'a str,
    pub name: String,
    pub kind: HandleKind,
    pub facts: &'a HandleFacts,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum HandleKind {
    /// Nobody owns it: it is `Copy`.
    Plain,
    /// It is the C handle and no more, and is released through the process's table.
    Counted,
    /// It carries a `Held`, which a template defines.
    Held,
}

/// The value whose methods are an extension's commands.
pub(crate) struct ExtensionValue<'a> {
    pub provider: &'a Provider,
    pub extension: &'a Extension,
    pub name: String,
}

impl<'a> Typed<'a> {
    pub(super) fn resolve_groups(&mut self) -> Result<()> {
        let model = self.model;
        for group in &model.groups.all {
            let name = self.claim_type(group.name, model.namer.type_name(group.name))?;
            let members = self.members(group, &name)?;
            self.groups.push(TypedGroup { name, members, list: None, keys: Vec::new() });
        }
        for constant in
            model.constants.iter().filter(|constant| self.lacks_group(constant)).collect::<Vec<_>>()
        {
            let name = &constant.ir.name;
            self.add_todo(
                TodoKind::UngroupedConstant,
                name,
                format!("[members] {name} = \"<group>\""),
            );
        }
        Ok(())
    }

    fn lacks_group(&self, constant: &Constant) -> bool {
        constant.groups.is_empty()
            && matches!((&constant.ir.value, &constant.ir.ty), (Value::Int(_), Type::Primitive(_)))
            && self.model.overrides.constants.get(&constant.ir.name).is_none()
    }

    fn members(&self, group: &Group, type_name: &str) -> Result<Vec<Member>> {
        let model = self.model;
        let mut constants = group.members.clone();
        constants.sort_by_cached_key(|&index| {
            let constant = model.constants[index].ir;
            let is_alias = group
                .facts
                .aliases
                .iter()
                .flatten()
                .any(|pattern| matches(pattern, &constant.name));
            (is_alias, constant.deprecated.is_some(), model.rank(&constant.name))
        });
        let words = format!("{}_{}", model.namer.snake(group.name), type_name.to_snake_case());
        let mut scope = Scope::default();
        let mut members = Vec::with_capacity(constants.len());
        for index in constants {
            let constant = model.constants[index].ir;
            let Value::Int(value) = constant.value else { continue };
            let names =
                model.namer.member_names(&constant.name, &words, group.facts.prefix.as_deref());
            members.push(Member {
                name: scope.claim(&constant.name, names, model.spec)?,
                value,
                constant: index,
            });
        }
        members.sort_by_key(|member| member.value);
        Ok(members)
    }

    pub(super) fn resolve_handles(&mut self) -> Result<()> {
        let model = self.model;
        for def in &model.selected.types {
            let Some(facts) = model.overrides.handles.get(&def.name) else { continue };
            if facts.retain.iter().chain(&facts.release).any(|name| model.command(name).is_none()) {
                continue;
            }
            let kind = match facts {
                HandleFacts { held: true, .. } => HandleKind::Held,
                HandleFacts { release: Some(_), .. } => HandleKind::Counted,
                _ => HandleKind::Plain,
            };
            let name = self.claim_type(&def.name, model.namer.type_name(&def.name))?;
            self.handles.push(Handle { c_name: &def.name, name, kind, facts });
        }
        Ok(())
    }

    pub(super) fn resolve_structs(&mut self) -> Result<()> {
        let model = self.model;
        let mut records = Vec::new();
        for def in &model.selected.types {
            let Some(name) = model.overrides.structs.get(&def.name) else { continue };
            let khronogen_registry::ir::TypeKind::Record(record) = &def.kind else { continue };
            let is_plain_data = |ty: &Type| {
                !self.carries_address(&Shape::Plain(ty.clone()))
                    && !matches!(model.types.bare(ty.array_item()), Bare::Record(_))
            };
            let is_simple = record.fields.iter().enumerate().all(|(index, field)| {
                field.name.is_some()
                    && is_plain_data(&field.ty)
                    && model.types.marker_alignment(record, index).is_none()
            });
            if is_simple && !record.is_union && !model.types.is_opaque(&def.name) {
                records.push((def, record, name));
            }
        }
        for (def, record, name) in records {
            let field = |field: &'a khronogen_registry::ir::Field| {
                let shape = match &field.ty {
                    Type::Array(item, len) if model.types.is(item, Primitive::Char) => {
                        Shape::Wrapped(format!("TextField<{len}>"))
                    }
                    ty => self.shape_in_memory(ty, None, None),
                };
                StructField { c_name: field.name.as_deref().unwrap_or_default(), shape }
            };
            let fields = record.fields.iter().map(field).collect();
            let name = self.claim_type(&def.name, name.to_string())?;
            let align = model.types.extra_record_alignment(record).max(def.align);
            self.structs.push(Struct { c_name: &def.name, name, fields, align });
        }
        Ok(())
    }

    pub(super) fn resolve_lists(&mut self) -> Result<()> {
        let model = self.model;
        for (index, group) in model.groups.all.iter().enumerate() {
            let Some(list) = &group.facts.list else { continue };
            if group.is_flags
                || group.facts.end.as_ref().is_some_and(|end| model.constant(end).is_none())
            {
                continue;
            }
            let list = self.claim_type(group.name, list.to_string())?;
            for &constant in &group.members {
                let c_name = &model.constants[constant].ir.name;
                let Some(value) = model.overrides.properties.get(c_name) else { continue };
                let Some(shape) = self.shape_of_data(&value.item, false) else { continue };
                let long = model.namer.without_prefix(c_name);
                let short = without_leading_words(long, &model.namer.snake(group.name));
                let method = self.claim_method(
                    &list,
                    c_name,
                    vec![short.to_lowercase(), long.to_lowercase()],
                )?;
                self.groups[index].keys.push(Key {
                    method,
                    constant,
                    shape,
                    is_list: value.count == Count::Any,
                });
            }
            self.groups[index].list = Some(list);
        }
        Ok(())
    }

    pub(super) fn resolve_extensions(&mut self) -> Result<()> {
        let model = self.model;
        for &provider in model.selected.providers.iter().filter(|_| self.facts.extension_values) {
            let ProviderKind::Extension(extension) = &provider.kind else { continue };
            let is_its_own = |command: &Command| {
                model.home(&command.ir.name).is_some_and(|home| home.name == provider.name)
            };
            if model.commands.iter().any(is_its_own) {
                let name =
                    self.claim_type(&provider.name, model.namer.type_name(&provider.name))?;
                self.extensions.push(ExtensionValue { provider, extension, name });
            }
        }
        Ok(())
    }
}
