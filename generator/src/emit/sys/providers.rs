//! A page for each extension, listing all that it adds.

use super::Printer;
use crate::emit::code::{Code, ident};
use khronogen_registry::ir::{Extension, Provider, ProviderKind, Section};
use std::collections::BTreeSet;

impl Printer<'_> {
    pub(super) fn extensions(self) -> String {
        let mut code = Code::default();
        for provider in &self.sys.origins.providers {
            if let ProviderKind::Extension(extension) = &provider.kind {
                let name = ident(&provider.name);
                code.printed(&self.extension(provider, extension), &format!("pub mod {name} {{}}"));
            }
        }
        code.finish()
    }

    fn extension(self, provider: &Provider, extension: &Extension) -> String {
        let sys = self.sys;
        let mut docs = format!("The extension {}", self.docs.provider(provider));
        docs.extend(extension.revision.map(|revision| format!(", revision {revision}")));
        docs += ".\n\n";
        let needs: Vec<_> =
            extension.depends.iter().map(|all| format!("`{}`", all.join("` and `"))).collect();
        if !needs.is_empty() {
            docs += &format!("Needs {}.\n", needs.join(", or "));
        }
        docs.extend(extension.promoted_to.iter().map(|name| format!("Promoted to `{name}`.\n")));
        docs.extend(extension.obsoleted_by.iter().map(|name| format!("Replaced by `{name}`.\n")));
        docs += &self.docs.extension_page(provider);

        // Each gives the path of a name that is emitted, or an empty one if not on every target.
        let command = |name: &str| {
            sys.command(name).map(|command| command.condition.map_or("super::Commands::", |_| ""))
        };
        let constant = |name: &str| sys.constant(name).map(|_| "const@super::");
        let ty = |name: &str| sys.types.def(name).map(|_| "type@super::");
        type Kind<'k> =
            (&'k str, fn(&Section) -> &[String], &'k dyn Fn(&str) -> Option<&'static str>);
        let kinds: [Kind; 3] = [
            ("Commands", |section| &section.commands, &command),
            ("Constants", |section| &section.constants, &constant),
            ("Types", |section| &section.types, &ty),
        ];
        for (heading, names_in, path_of) in kinds {
            let names: BTreeSet<_> = provider
                .sections
                .iter()
                .filter(|section| !section.removes)
                .flat_map(names_in)
                .collect();
            let items = names.into_iter().filter_map(|name| match path_of(name)? {
                path if path.is_empty()
                    || sys.gate_of(name).is_some()
                    || sys.table_of(name).is_some() =>
                {
                    Some(format!("- `{name}`\n"))
                }
                path => Some(format!("- [`{name}`]({path}{name})\n")),
            });
            let items: String = items.collect();
            if !items.is_empty() {
                docs += &format!("\n# {heading}\n{items}");
            }
        }
        docs
    }
}
