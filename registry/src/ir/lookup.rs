//! Finding items by name.

use super::{Command, Constant, Macro, Provider, Registry, Skipped, Type, TypeDef, TypeKind};
use std::ops::Range;

/// An entry of one of a registry's lists.
pub(crate) trait Named {
    fn name(&self) -> &str;
}

macro_rules! named {
    ($($item:ty),*) => {$(
        impl Named for $item {
            fn name(&self) -> &str {
                &self.name
            }
        }
    )*};
}
named!(TypeDef, Constant, Macro, Command, Provider, Skipped, super::Format);

/// The index of the first of the sorted `items` that is called `name`.
pub(crate) fn position<T: Named>(items: &[T], name: &str) -> Option<usize> {
    let index = items.partition_point(|item| item.name() < name);
    items.get(index).is_some_and(|item| item.name() == name).then_some(index)
}

/// The places of all the sorted `items` that are called `name`.
pub(crate) fn entries<T: Named>(items: &[T], name: &str) -> Range<usize> {
    let start = items.partition_point(|item| item.name() < name);
    start..start + items[start..].iter().take_while(|item| item.name() == name).count()
}

pub(crate) fn find<'i, T: Named>(items: &'i [T], name: &str) -> Option<&'i T> {
    position(items, name).map(|index| &items[index])
}

/// Each of these finds by binary search: the first entry with the name, unless it says otherwise.
impl Registry {
    /// The type called `name`.
    pub fn type_def(&self, name: &str) -> Option<&TypeDef> {
        find(&self.types, name)
    }

    /// Every entry for the type called `name`.
    pub fn type_defs(&self, name: &str) -> &[TypeDef] {
        &self.types[entries(&self.types, name)]
    }

    /// The constant called `name`.
    pub fn constant(&self, name: &str) -> Option<&Constant> {
        find(&self.constants, name)
    }

    /// The function-like macro called `name`.
    pub fn macro_def(&self, name: &str) -> Option<&Macro> {
        find(&self.macros, name)
    }

    /// The command called `name`.
    pub fn command(&self, name: &str) -> Option<&Command> {
        find(&self.commands, name)
    }

    /// The version, extension or header called `name`.
    pub fn provider(&self, name: &str) -> Option<&Provider> {
        find(&self.providers, name)
    }

    /// What `ty` stands for on all targets, if it names a typedef.
    pub(crate) fn alias_of(&self, ty: &Type) -> Option<&Type> {
        let Type::Named(name) = ty else { return None };
        match self.type_def(name)? {
            TypeDef { kind: TypeKind::Alias(inner), condition: None, .. } => Some(inner),
            _ => None,
        }
    }

    /// Whether a type, constant, macro or command is called `name`.
    pub(crate) fn declares(&self, name: &str) -> bool {
        self.type_def(name).is_some()
            || self.constant(name).is_some()
            || self.macro_def(name).is_some()
            || self.command(name).is_some()
    }

    /// Whether it was read from C headers, or is a snapshot of such.
    pub fn is_of_headers(&self) -> bool {
        self.providers.first().is_some_and(|it| it.kind == super::ProviderKind::Header)
    }

    /// Whether it is in vk.xml's manner: XML in which enums are types, as in C.
    pub fn has_typed_enums(&self) -> bool {
        !self.is_of_headers()
            && self.types.iter().any(|def| def.is_flags || matches!(def.kind, TypeKind::Enum(_)))
    }

    /// The first word of the names, in lower case: `cu` for `cuInit` and `CU_SUCCESS`.
    pub fn prefix(&self) -> String {
        let commands = self.commands.iter().map(Named::name);
        let mut names = commands.chain(self.constants.iter().map(Named::name));
        let word = names.find_map(|name| {
            let case = name.bytes().next().filter(u8::is_ascii_alphabetic)?.is_ascii_lowercase();
            name.split(|c: char| !c.is_ascii_alphabetic() || c.is_ascii_lowercase() != case).next()
        });
        word.unwrap_or("api").to_ascii_lowercase()
    }
}
