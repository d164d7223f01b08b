//! The part of a spec that one side's code binds.

use super::Side;
use crate::select::Choice;
use khronogen_registry::{Result, ir::Provider, ir::Registry};
use std::collections::HashSet;

impl<'a> Side<'a> {
    pub(super) fn registry(self, api: &str) -> Option<&'a Registry> {
        self.units.iter().find(|unit| unit.name == api).map(|unit| &unit.spec.registry)
    }

    /// Each API's module, with its feature.
    pub(super) fn modules(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        let root = self.files.get("lib.rs").map_or("", String::as_str);
        root.split("#[cfg(").skip(1).filter_map(|declaration| {
            let module = declaration.split_once("pub mod ")?.1.split_once(';')?.0;
            Some((module, declaration.split('"').nth(1)?))
        })
    }

    /// The files of `api` whose paths in its module start with `prefix`, each after its whole path.
    pub(super) fn paths_of(
        self,
        api: &str,
        prefix: &str,
    ) -> impl Iterator<Item = (&'a String, &'a String)> {
        let module = self.modules().find(|it| it.1 == api).map_or("", |it| it.0);
        let prefix = format!("{module}/{prefix}");
        self.files.iter().filter(move |(name, _)| name.starts_with(&prefix))
    }

    pub(super) fn files_of(self, api: &str, prefix: &str) -> impl Iterator<Item = &'a String> {
        self.paths_of(api, prefix).map(|it| it.1)
    }

    pub(super) fn bound(self, api: &str) -> Result<Registry> {
        let Some(unit) = self.units.iter().find(|unit| unit.name == api) else {
            return Ok(Registry::default());
        };
        let (whole, choice) =
            (&unit.spec.registry, Choice::new(&unit.spec.registry, &unit.selection)?);
        let lines = self.files_of(api, "sys/").flat_map(|text| text.lines());
        let names = HashSet::<_>::from_iter(lines.filter_map(declared_name));
        macro_rules! declared {
            ($items:expr) => {
                $items.iter().filter(|it| names.contains(&*it.name)).cloned()
            };
        }
        let mut providers = Vec::from_iter(choice.providers.iter().map(|&provider| Provider {
            sections: provider.sections.iter().filter(|it| choice.applies(it)).cloned().collect(),
            ..provider.clone()
        }));
        providers.sort_by(|a, b| a.name.cmp(&b.name));
        let constants = declared!(whole.constants)
            .filter(|it| it.api.as_ref().is_none_or(|api| *api == choice.api));
        Ok(Registry {
            types: declared!(whole.types).collect(),
            constants: constants.collect(),
            macros: declared!(whole.macros).collect(),
            commands: declared!(whole.commands).collect(),
            providers,
            ..Registry::default()
        })
    }
}

/// The name that a line of `sys` declares. To parse those files would take many times as long.
fn declared_name(line: &str) -> Option<&str> {
    let words = line.trim_start().strip_prefix("pub ")?.split([' ', ':', '(']);
    let is_keyword =
        |word: &&str| ["const", "fn", "struct", "type", "union", "unsafe"].contains(word);
    let mut words = words.peekable();
    words.next_if(is_keyword)?;
    words.find(|word| !is_keyword(word))
}
