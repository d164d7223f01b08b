//! Puts constants into groups, which gives them their C types.

use super::{Model, obstacles::Obstacle};
use crate::plan::{Bare, Constant, Group, Integer};
use crate::select::{Selected, vendor};
use foldhash::{HashMap, HashSet};
use khronogen_registry::Diagnostic;
use khronogen_registry::ir::{self, Condition, Primitive, Type, Value};
use khronogen_registry::overrides::{GroupFacts, GroupKind, matches};

impl<'a> Model<'a> {
    pub(super) fn resolve_constants(&mut self, selected: &Selected<'a>) {
        self.drop_groups_of_other_commands(&selected.commands);
        // Flags that have no member yet are flags all the same.
        for def in &selected.types {
            let is_enum = self.has_typed_enums && matches!(def.kind, ir::TypeKind::Enum(_));
            if is_enum || self.is_flags_typedef(&def.name) {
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
        for &constant in &selected.constants {
            let mut groups = Vec::new();
            for name in self.group_names(constant, &mut renamed) {
                let Some(id) = self.group_named(name).filter(|id| !groups.contains(id)) else {
                    continue;
                };
                if self.admits(id, constant) {
                    groups.push(id);
                }
            }
            let ty = groups
                .first()
                .map_or_else(|| self.ungrouped_type(constant), |&id| self.groups[id].raw.clone());
            if self.is_stopped_by(&constant.name, self.constant_obstacles(constant, &ty)) {
                continue;
            }
            for &id in groups.iter().filter(|_| constant.condition.is_none()) {
                self.sys.groups[id].members.push(self.sys.constants.len());
            }
            let topic = self.topic(&constant.name);
            self.sys.constants.push(Constant { ir: constant, ty, groups, topic });
        }
    }

    /// A group that only commands outside the selection take is no use, whatever members it has.
    fn drop_groups_of_other_commands(&mut self, commands: &[&'a ir::Command]) {
        let labels = |command: &'a ir::Command| {
            let of_params =
                command.signature.params.iter().filter_map(|param| param.facts.group.as_deref());
            of_params.chain(command.signature.returns_group.as_deref())
        };
        let mut taken: HashSet<_> = commands.iter().copied().flat_map(labels).collect();
        for entry in self.overrides.params.entries() {
            let ty = entry.facts.ty.as_deref().filter(|ty| !taken.contains(ty));
            taken.extend(
                ty.filter(|_| commands.iter().any(|it| matches(entry.subject(), &it.name))),
            );
        }
        for label in self.spec.registry.commands.iter().flat_map(labels) {
            if !taken.contains(label) && self.types.def(label).is_none() {
                self.group_ids.insert(label, None);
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
                constant.block.as_ref().filter(|_| !self.has_typed_enums).and_then(|block| {
                    rename(&block.name).or(block.is_bitmask.then_some(&block.name))
                }),
            );
        }
        for entry in self.overrides.members.matching(&constant.name) {
            names.extend(entry.facts.iter().map(|name| &**name));
        }
        if let Some(twin) = self.unsuffixed(constant) {
            names.extend(self.group_names(twin, renamed));
        }
        names
    }

    /// `X` for an extension's `X_KHR` of the same value, where groups are no types of C's.
    fn unsuffixed(&self, constant: &ir::Constant) -> Option<&'a ir::Constant> {
        self.api.constant_type.as_ref()?;
        let (name, suffix) = constant.name.rsplit_once('_')?;
        let twin = self.spec.registry.constant(name).filter(|it| it.value == constant.value)?;
        let is_vendor =
            self.providers_of(&constant.name).iter().any(|it| vendor(&it.name) == suffix);
        (is_vendor && self.overrides.constants.get(&constant.name).is_none()).then_some(twin)
    }

    fn group_named(&mut self, name: &'a str) -> Option<usize> {
        if let Some(&known) = self.group_ids.get(name) {
            return known;
        }
        let group = self.new_group(name);
        let id = group.is_some().then_some(self.groups.len());
        self.sys.groups.extend(group);
        self.group_ids.insert(name, id);
        id
    }

    pub fn group_facts(&self, name: &str) -> GroupFacts {
        self.overrides.groups.matching(name).map(|entry| &entry.facts).collect()
    }

    /// Of two names for one value, the first is printed.
    pub fn members_by_preference(&self, group: &Group, facts: &GroupFacts) -> Vec<usize> {
        let mut constants = group.members.clone();
        constants.sort_by_cached_key(|&index| {
            let constant = self.constants[index].ir;
            let is_alias = facts.aliases.iter().flatten().any(|it| matches(it, &constant.name));
            (
                is_alias || constant.is_alias,
                constant.deprecated.is_some(),
                self.rank(&constant.name),
            )
        });
        constants
    }

    /// The index of the group called `name`.
    pub fn group_id(&self, name: &str) -> Option<usize> {
        *self.group_ids.get(name)?
    }

    fn new_group(&self, name: &'a str) -> Option<Group<'a>> {
        let facts = self.group_facts(name);
        if !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
            return None;
        }
        let is_typedef = self.types.def(name).is_some();
        // Values of a typedef are taken for its group's, which only numbers can be.
        if is_typedef && self.types.integer(&Type::Named(name.to_owned())).is_none() {
            return None;
        }
        let is_flags = match facts.kind {
            Some(GroupKind::None) => return None,
            Some(kind) => kind == GroupKind::Flags,
            None if is_typedef => self.is_flags_typedef(name),
            None => self.bitmask_blocks.contains(name),
        };
        let raw = match &facts.ty {
            Some(ty) => ty.0.clone(),
            None if is_typedef => Type::Named(name.to_owned()),
            None => {
                let values = self.api.constant_type.as_ref()?;
                Type::Named(
                    self.api.flags_type.as_ref().filter(|_| is_flags).unwrap_or(values).to_string(),
                )
            }
        };
        self.types.integer(&raw)?;
        Some(Group { name, raw, is_flags, members: Vec::new(), accepted_by: Vec::new() })
    }

    fn is_flags_typedef(&self, name: &str) -> bool {
        self.types.def(name).is_some_and(|def| def.is_flags)
            || self
                .types
                .chain(name)
                .skip(1)
                .any(|def| self.api.flags_type.as_deref() == Some(&def.name))
    }

    /// Whether the group's type can hold the constant.
    fn admits(&mut self, id: usize, constant: &ir::Constant) -> bool {
        let group = &self.groups[id];
        let (Value::Int(value), Some(integer)) =
            (&constant.value, self.integer_for(constant, &group.raw))
        else {
            return false;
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
            self.flaws
                .push(Diagnostic::error(message).at(self.spec.place_of(&constant.name)).help(help));
        }
        integer.range().contains(value) && self.types.integer(&constant.ty).is_some()
    }

    fn integer_for(&self, constant: &ir::Constant, ty: &Type) -> Option<Integer> {
        let Bare::Primitive(primitive) = self.types.bare(ty) else { return None };
        Integer::of(
            primitive,
            self.api.only_64_bit
                || constant.condition.is_some_and(|on| on.implies(Condition::POINTER_64)),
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

    fn constant_obstacles(&self, constant: &ir::Constant, ty: &Type) -> Vec<Obstacle<'a>> {
        let own = |reason| vec![Obstacle::Own(reason)];
        match (&constant.value, self.types.bare(ty)) {
            (Value::Text(text), _) if text.contains('\0') => own("its text has a NUL in it".into()),
            (Value::Text(_), _)
            | (Value::Float(_), Bare::Primitive(Primitive::Float | Primitive::Double))
            | (Value::Int(_), Bare::Pointer { .. } | Bare::Primitive(Primitive::Bool)) => {
                Vec::new()
            }
            (Value::Int(_), Bare::Varying) if self.is_scalar_everywhere(ty) => Vec::new(),
            (Value::Int(_), _) if self.types.integer(ty).is_some() => Vec::new(),
            (_, Bare::Opaque) => self.value_obstacles(ty),
            _ => own(format!("its type `{ty}` is not known to be a number or an address")),
        }
    }

    /// Whether `as` can make a `ty` of a number, whatever it is on each target.
    pub fn is_scalar_everywhere(&self, ty: &Type) -> bool {
        let is_scalar = |ty| self.types.is_pointer(ty) || self.types.integer(ty).is_some();
        let Some(last) = self.types.names_of(ty).last() else { return false };
        let is_alias_of_scalar = |def: &'a ir::TypeDef| match &def.kind {
            ir::TypeKind::Alias(ty) => is_scalar(ty),
            ir::TypeKind::Enum(_) => true,
            _ => false,
        };
        match self.overrides.types.get(&last.name) {
            Some(given) => given.all().next().is_some() && given.all().all(is_scalar),
            None => self.spec.registry.type_defs(&last.name).iter().all(is_alias_of_scalar),
        }
    }

    /// The group that values of `ty` are from, by its typedefs.
    pub fn group_of_type(&self, ty: &Type) -> Option<usize> {
        self.types.names_of(ty).find_map(|def| self.group_id(&def.name))
    }

    /// Tells each group which parameters take it.
    pub(super) fn resolve_acceptance(&mut self) {
        let mut commands: Vec<_> = self.described.iter().collect();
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
                    .or(facts.group.as_deref())
                    .and_then(|name| self.group_id(name));
                if let Some(id) = named.or_else(|| self.group_of_type(ty)).filter(|_| is_input) {
                    self.sys.groups[id].accepted_by.push((&command.ir.name, &param.name));
                }
            }
        }
    }
}
