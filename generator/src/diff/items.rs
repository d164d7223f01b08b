//! What can differ in a constant, a command, a type and a macro.

use super::{
    Detail, Impact, Kind,
    members::{alignment, optional, typing},
    spec::{Item, Scope, Sides},
};
use khronogen_registry::ir::{
    Command, Constant, Deprecation, Macro, Type, TypeDef, TypeKind, Value,
};
use std::collections::BTreeSet;

impl Item for Constant {
    fn name(&self) -> &str {
        &self.name
    }

    fn kind(&self) -> Kind {
        if self.listed_as_type { Kind::Type } else { Kind::Constant }
    }

    fn definition(&self) -> String {
        match &self.value {
            Value::Int(number) => number.to_string(),
            Value::Float(bits) => format!("{:?}", f64::from_bits(*bits)),
            Value::Text(text) => format!("{text:?}"),
        }
    }

    fn differences(&self, new: &Self, sides: &Sides) -> Vec<Detail> {
        let groups = |constant: &Self| -> BTreeSet<&str> {
            // A member of a C enum has its type wherever it is written down.
            let block = constant.block.as_ref().filter(|_| !sides.has_typed_enums);
            let all = constant.groups.iter().chain(block.map(|block| &block.name));
            all.filter_map(|group| sides.groups.get(group.as_str()).copied()).collect()
        };
        let (before, after) = (groups(self), groups(new));
        let only_in = |a: &BTreeSet<&str>, b| Vec::from_iter(a.difference(b).copied()).join(", ");
        // Registries write all but small numbers in hexadecimal.
        let value = |constant: &Self| match constant.value {
            Value::Int(number @ 256..) => format!("{number} ({number:#X})"),
            _ => constant.definition(),
        };
        let impact = if numbers_the_spec(&self.name) { Impact::Compatible } else { Impact::Abi };
        let details = [
            Detail::between("value", &value(self), &value(new), impact),
            Detail::between("type", &self.ty.to_string(), &new.ty.to_string(), Impact::Compatible),
            Detail::between("group", &only_in(&before, &after), "", Impact::Compatible),
            Detail::between("group", "", &only_in(&after, &before), Impact::Compatible),
            deprecation(&self.deprecated, &new.deprecated),
        ];
        details.into_iter().flatten().collect()
    }

    fn scope(&self) -> Scope<'_> {
        (self.condition, self.api.as_deref())
    }
}

impl Item for Command {
    fn name(&self) -> &str {
        &self.name
    }

    fn kind(&self) -> Kind {
        Kind::Command
    }

    fn definition(&self) -> String {
        self.signature.declare(symbol(self))
    }

    fn differences(&self, new: &Self, sides: &Sides) -> Vec<Detail> {
        let mut details = Vec::new();
        details.extend(Detail::between("symbol", symbol(self), symbol(new), Impact::Abi));
        details.extend(sides.signature_differences(&self.signature, &new.signature));
        let successes = [self, new].map(|command| Some(command.successes.join(", ")));
        details.extend(typing("successes", &successes[0], &successes[1]));
        details.extend(deprecation(&self.deprecated, &new.deprecated));
        if symbol(self) == symbol(new) {
            // An alias that came or went with its command is reported as that command.
            let fallbacks = |command: &Self| {
                let stays = |name: &&String| {
                    sides.old.command(name).is_some() == sides.new.command(name).is_some()
                };
                Vec::from_iter(command.fallbacks.iter().filter(stays).cloned()).join(", ")
            };
            let (before, after) = (fallbacks(self), fallbacks(new));
            details.extend(Detail::between("fallbacks", &before, &after, Impact::Compatible));
        }
        details
    }

    fn scope(&self) -> Scope<'_> {
        (self.condition, None)
    }
}

impl Item for TypeDef {
    fn name(&self) -> &str {
        &self.name
    }

    fn kind(&self) -> Kind {
        Kind::Type
    }

    fn definition(&self) -> String {
        match &self.kind {
            TypeKind::Alias(target) => target.to_string(),
            TypeKind::Record(record) => Type::Record(Box::new(record.clone())).to_string(),
            TypeKind::Enum(underlying) => format!("enum : {}", Type::Primitive(*underlying)),
            TypeKind::Opaque => "an opaque struct".to_owned(),
            TypeKind::Foreign => "left to another header".to_owned(),
        }
    }

    fn differences(&self, new: &Self, sides: &Sides) -> Vec<Detail> {
        let whole = |impact| {
            Vec::from_iter(Detail::between(
                "definition",
                &self.definition(),
                &new.definition(),
                impact,
            ))
        };
        let target = std::iter::successors(Some(new), |def| match &def.kind {
            TypeKind::Alias(Type::Named(name)) => sides.new.type_def(name),
            _ => None,
        });
        let mut details = match (&self.kind, &new.kind) {
            // It has a new name, and keeps the old one.
            (TypeKind::Record(_) | TypeKind::Enum(_), TypeKind::Alias(Type::Named(_))) => {
                let target =
                    target.last().filter(|it| !matches!(it.kind, TypeKind::Alias(Type::Named(_))));
                let differences = target.map(|it| self.differences(it, sides)).unwrap_or_default();
                [whole(Impact::Compatible), differences].concat()
            }
            (TypeKind::Record(old), TypeKind::Record(new)) => sides.record_differences(old, new),
            (TypeKind::Alias(Type::Function(old)), TypeKind::Alias(Type::Function(new))) => {
                sides.signature_differences(old, new)
            }
            (TypeKind::Alias(old), TypeKind::Alias(new)) => whole(sides.retyping(old, new)),
            // It had no layout to change.
            (TypeKind::Opaque | TypeKind::Foreign, _) => whole(Impact::Compatible),
            _ => whole(Impact::Abi),
        };
        let handles = [self, new].map(|def| def.handle.as_ref());
        details.extend(typing("handle", &handles[0], &handles[1]));
        details.extend(alignment(self.align, new.align));
        details.extend(deprecation(&self.deprecated, &new.deprecated));
        details
    }

    fn scope(&self) -> Scope<'_> {
        (self.condition, None)
    }
}

impl Item for Macro {
    fn name(&self) -> &str {
        &self.name
    }

    fn kind(&self) -> Kind {
        Kind::Type
    }

    fn definition(&self) -> String {
        format!("#define {}({}) {}", self.name, self.params.join(", "), self.body)
    }

    fn differences(&self, new: &Self, _: &Sides) -> Vec<Detail> {
        let (old, new) = (self.definition(), new.definition());
        Vec::from_iter(Detail::between("definition", &old, &new, Impact::Abi))
    }
}

/// Whether a constant is the revision of a registry or of an extension, which is there to change.
pub(super) fn numbers_the_spec(name: &str) -> bool {
    ["_SPEC_VERSION", "_HEADER_VERSION", "_HEADER_VERSION_COMPLETE", "_CURRENT_API_VERSION"]
        .iter()
        .any(|end| name.ends_with(end))
}

fn symbol(command: &Command) -> &str {
    command.symbol.as_deref().unwrap_or(&command.name)
}

fn deprecation(old: &Option<Deprecation>, new: &Option<Deprecation>) -> Option<Detail> {
    let text = |deprecation: &Option<Deprecation>| {
        optional(deprecation.as_ref().map(|Deprecation { since }| match since {
            Some(version) => format!("deprecated since {version}"),
            None => "deprecated".to_owned(),
        }))
    };
    Detail::between("deprecation", &text(old), &text(new), Impact::Compatible)
}
