//! Puts constants into groups, which gives them their C types.

use super::types::{Bare, Integer};
use super::{LeftOut, Model};
use foldhash::{HashMap, HashSet};
use khronogen_registry::ir::{self, Condition, Primitive, Type, Value};
use khronogen_registry::overrides::{GroupFacts, GroupKind, matches};
use khronogen_registry::{Diagnostic, Result};

pub(crate) struct Constant<'a> {
    pub ir: &'a ir::Constant,
    /// Its type in `sys`.
    pub ty: Type,
    pub groups: Vec<GroupId>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct GroupId(pub usize);

pub(crate) struct Group<'a> {
    /// The typedef's name, or the one that the spec or the overrides use.
    pub name: &'a str,
    pub raw: Type,
    pub is_flags: bool,
    pub facts: GroupFacts,
    /// Indexes of constants.
    pub members: Vec<usize>,
    /// The commands that take it, each with the parameter's name; the foremost provider's first.
    pub accepted_by: Vec<(&'a str, &'a str)>,
}

#[derive(Default)]
pub(crate) struct Groups<'a> {
    pub all: Vec<Group<'a>>,
    /// `None` for a name that was looked at and is no group.
    by_name: HashMap<&'a str, Option<GroupId>>,
}

impl<'a> Groups<'a> {
    pub fn id(&self, name: &str) -> Option<GroupId> {
        *self.by_name.get(name)?
    }
}

impl<'a> std::ops::Index<GroupId> for Groups<'a> {
    type Output = Group<'a>;

    fn index(&self, id: GroupId) -> &Group<'a> {
        &self.all[id.0]
    }
}

impl<'a> Model<'a> {
    pub(super) fn resolve_constants(&mut self) -> Result<()> {
        self.drop_groups_of_other_commands();
        // Flags that have no member yet are flags all the same.
        for def in self.selected.types.clone() {
            if self.is_flags_typedef(&def.name) {
                self.group_named(&def.name);
            }
        }
        // So is a property list with no known key: it can still be built.
        for entry in
            self.overrides.groups.entries().iter().filter(|entry| entry.facts.list.is_some())
        {
            self.group_named(&entry.key);
        }
        let mut renamed = HashMap::default();
        for constant in self.selected.constants.clone() {
            let mut groups = Vec::new();
            for name in self.group_names(constant, &mut renamed) {
                let Some(id) = self.group_named(name).filter(|id| !groups.contains(id)) else {
                    continue;
                };
                if self.admits(id, constant)? {
                    groups.push(id);
                }
            }
            let ty = groups
                .first()
                .map_or_else(|| self.ungrouped_type(constant), |&id| self.groups[id].raw.clone());
            if let Some(reason) = self.constant_obstacle(constant, &ty) {
                self.left_out.push(LeftOut { name: &constant.name, reason });
                continue;
            }
            for id in groups.iter().filter(|_| constant.condition.is_none()) {
                self.groups.all[id.0].members.push(self.constants.len());
            }
            self.constants.push(Constant { ir: constant, ty, groups });
        }
        Ok(())
    }

    /// A group that only commands outside the selection take is no use, whatever members it has.
    fn drop_groups_of_other_commands(&mut self) {
        let labels = |command: &'a ir::Command| {
            let of_params =
                command.signature.params.iter().filter_map(|param| param.group.as_deref());
            of_params.chain(command.signature.returns_group.as_deref())
        };
        let taken: HashSet<_> = self.selected.commands.iter().copied().flat_map(labels).collect();
        for label in self.spec.registry.commands.iter().flat_map(labels) {
            if !taken.contains(label) && self.types.def(label).is_none() {
                self.groups.by_name.insert(label, None);
            }
        }
    }

    /// The names under which `constant` may be in a group: the spec's, then the overrides'.
    fn group_names(
        &self,
        constant: &'a ir::Constant,
        renamed: &mut HashMap<&'a str, Option<&'a str>>,
    ) -> Vec<&'a str> {
        let mut rename = |hint: &'a str| {
            *renamed.entry(hint).or_insert_with(|| {
                let mut entries = self.overrides.groups.entries().iter();
                let entry = entries.rfind(|entry| {
                    entry.facts.from.iter().flatten().any(|from| matches(from, hint))
                });
                entry.map(|entry| entry.key.as_str())
            })
        };
        let mut names = Vec::new();
        if self.overrides.constants.get(&constant.name).is_none() {
            names.extend(constant.groups.iter().map(|hint| rename(hint).unwrap_or(hint)));
            // Any other block is a range of numbers, whatever it is called.
            names.extend(
                constant.block.as_ref().and_then(|block| {
                    rename(&block.name).or(block.is_bitmask.then_some(&block.name))
                }),
            );
        }
        for entry in self.overrides.members.matching(&constant.name) {
            names.extend(entry.facts.iter().map(|name| &**name));
        }
        names
    }

    fn group_named(&mut self, name: &'a str) -> Option<GroupId> {
        if let Some(&known) = self.groups.by_name.get(name) {
            return known;
        }
        let group = self.new_group(name);
        let id = group.is_some().then_some(GroupId(self.groups.all.len()));
        self.groups.all.extend(group);
        self.groups.by_name.insert(name, id);
        id
    }

    fn new_group(&self, name: &'a str) -> Option<Group<'a>> {
        let facts: GroupFacts =
            self.overrides.groups.matching(name).map(|entry| &entry.facts).collect();
        let is_typedef = self.types.def(name).is_some();
        let is_flags = match facts.kind {
            Some(GroupKind::None) => return None,
            Some(kind) => kind == GroupKind::Flags,
            None if is_typedef => self.is_flags_typedef(name),
            None => self.bitmask_blocks.contains(name),
        };
        let raw = match &facts.ty {
            Some(ty) => ty.0.clone(),
            None if is_typedef => Type::Named(name.to_owned()),
            None if !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') => {
                return None;
            }
            None => {
                let values = self.api.constant_type.as_ref()?;
                Type::Named(
                    self.api.flags_type.as_ref().filter(|_| is_flags).unwrap_or(values).to_string(),
                )
            }
        };
        self.types.integer(&raw)?;
        Some(Group { name, raw, is_flags, facts, members: Vec::new(), accepted_by: Vec::new() })
    }

    fn is_flags_typedef(&self, name: &str) -> bool {
        self.types.chain(name).skip(1).any(|def| self.api.flags_type.as_deref() == Some(&def.name))
    }

    /// Whether the group's type can hold the constant.
    fn admits(&self, id: GroupId, constant: &ir::Constant) -> Result<bool> {
        let group = &self.groups[id];
        let (Value::Int(value), Some(integer)) =
            (&constant.value, self.integer_for(constant, &group.raw))
        else {
            return Ok(false);
        };
        // A wrong sign means a wrong hint, such as a terminator among keys. So does any misfit
        // where the type is only our assumption.
        if *value >> integer.bits > 0 && self.types.def(group.name).is_some() {
            let message = format!(
                "`{}` is {value:#x}, too large for `{}`, which has {} bits",
                constant.name, group.name, integer.bits
            );
            let help = format!(
                "if it is not a `{}`, say what it is under `[constants]` in an overrides file",
                group.name
            );
            return Err(Diagnostic::error(message)
                .at(self.spec.place_of(&constant.name))
                .help(help));
        }
        Ok(integer.range().contains(value) && self.types.integer(&constant.ty).is_some())
    }

    fn integer_for(&self, constant: &ir::Constant, ty: &Type) -> Option<Integer> {
        let Bare::Primitive(primitive) = self.types.bare(ty) else { return None };
        Integer::of(
            primitive,
            self.api.only_64_bit || constant.condition == Some(Condition::Pointer64),
        )
    }

    fn ungrouped_type(&self, constant: &ir::Constant) -> Type {
        let (Value::Int(value), Some(_)) = (&constant.value, self.types.integer(&constant.ty))
        else {
            return constant.ty.clone();
        };
        let given = self.overrides.constants.get(&constant.name).map(|ty| ty.0.clone());
        let is_plain = matches!(constant.ty, Type::Primitive(Primitive::Int | Primitive::UInt));
        let usual = self
            .api
            .constant_type
            .as_ref()
            .filter(|_| is_plain)
            .map(|name| Type::Named(name.to_string()));
        let candidates = given
            .into_iter()
            .chain(usual)
            .chain([constant.ty.clone(), Type::Primitive(Primitive::I64)]);
        let holds = |ty: &Type| {
            self.integer_for(constant, ty).is_some_and(|integer| integer.range().contains(value))
        };
        { candidates }.find(holds).unwrap_or(Type::Primitive(Primitive::U64))
    }

    fn constant_obstacle(&self, constant: &ir::Constant, ty: &Type) -> Option<String> {
        match (&constant.value, self.types.bare(ty)) {
            (Value::Text(text), _) => {
                text.contains('\0').then(|| "its text has a NUL in it".to_owned())
            }
            (Value::Float(_), Bare::Primitive(Primitive::Float | Primitive::Double)) => None,
            (Value::Int(_), Bare::Pointer { .. } | Bare::Varying) => None,
            (Value::Int(_), _) if self.types.integer(ty).is_some() => None,
            _ => Some(format!("its type `{ty}` is not known to be a number or an address")),
        }
    }

    /// The group that values of `ty` are from, by its typedefs.
    pub fn group_of_type(&self, ty: &Type) -> Option<GroupId> {
        self.types.names_of(ty).find_map(|def| self.groups.id(&def.name))
    }

    /// Tells each group which parameters take it.
    pub(super) fn resolve_acceptance(&mut self) {
        let mut commands: Vec<_> = self.commands.iter().collect();
        commands.sort_by_cached_key(|command| {
            (command.ir.deprecated.is_some(), self.rank(&command.ir.name))
        });
        for command in commands {
            for (param, facts) in command.ir.signature.params.iter().zip(&command.params) {
                let (ty, is_input) = match &param.ty {
                    Type::Pointer { to, is_const } => (&**to, *is_const),
                    ty => (ty, true),
                };
                let named = facts
                    .ty
                    .as_deref()
                    .or(param.group.as_deref())
                    .and_then(|name| self.groups.id(name));
                if let Some(id) = named.or_else(|| self.group_of_type(ty)).filter(|_| is_input) {
                    self.groups.all[id.0].accepted_by.push((&command.ir.name, &param.name));
                }
            }
        }
    }
}
