//! Which table each command is in, where handles have tables of their own.

use super::Model;
use crate::plan::Table;
use khronogen_registry::Diagnostic;
use khronogen_registry::ir::{Command, TypeDef};

const GLOBAL: &str = "Global";

impl<'a> Model<'a> {
    pub(super) fn resolve_tables(&mut self) {
        let has_handle = |name: &str| self.types.def(name).is_some_and(|def| def.handle.is_some());
        let entries = Vec::from_iter(
            self.overrides.tables.latest().filter(|it| has_handle(&it.key)).take(u8::MAX.into()),
        );
        if entries.is_empty() || self.commands.is_empty() {
            return;
        }
        let mut tables = vec![Table { name: GLOBAL, handle: None, commands: Vec::new() }];
        for entry in entries {
            let (name, ty) = (&*entry.facts, format!("{}Commands", &*entry.facts));
            if tables.iter().any(|it| it.name == name) || self.types.def(&ty).is_some() {
                self.flaws
                    .push(Diagnostic::error(format!("`{ty}` is taken")).at(entry.place.clone()));
            }
            tables.push(Table { name, handle: Some(&entry.key), commands: Vec::new() });
        }
        for command in self.slots() {
            let table =
                |handle: &TypeDef| tables.iter().position(|it| it.handle == Some(&handle.name));
            let index = self.dispatchers(command).find_map(table).unwrap_or(0);
            tables[index].commands.push(&command.name);
        }
        self.sys.tables = tables;
    }

    /// The handle that is its first parameter, then the one which that is made from, and so on.
    fn dispatchers(&self, command: &'a Command) -> impl Iterator<Item = &'a TypeDef> {
        let is_dispatchable =
            |def: &&TypeDef| def.handle.as_ref().is_some_and(|it| it.is_dispatchable);
        let first = command.signature.params.first();
        let first = first.and_then(|it| self.types.names_of(&it.ty).find(is_dispatchable));
        let registry = &self.spec.registry;
        let parent = move |def: &&TypeDef| registry.type_def(def.handle.as_ref()?.parent.as_ref()?);
        // Parents may form a cycle.
        std::iter::successors(first, parent).take(registry.types.len())
    }
}
