//! What the runtime needs to know before it lets a command be called.

use super::{Layer, PRELUDE};
use crate::emit::code::{Code, alias, ident};
use foldhash::HashMap;
use khronogen_registry::ir::{ProviderKind, Version};
use proc_macro2::Literal;
use quote::quote;
use std::collections::BTreeSet;

impl Layer<'_> {
    pub(super) fn extensions(self) -> String {
        let mut code = Code::new(PRELUDE);
        for value in &self.typed.extensions {
            let (name, c_name) = (ident(&value.name), &value.provider.name);
            let (alias, experimental) = (alias(c_name, &value.name), value.extension.experimental);
            let mut docs = format!(
                "The commands of {}, where a driver has it.\n\n",
                self.docs.provider(value.provider)
            );
            docs += &format!(
                "Get it as an [`Extension`]. `sys::extensions::{c_name}` lists all that it adds.\n"
            );
            docs += &self.docs.extension_page(value.provider);
            code.item(
                &docs,
                quote!(#alias #[derive(Clone, Copy)] pub struct #name(pub(super) Owner);),
            );
            let revision =
                value.extension.revision.map_or(quote!(None), |Version { major, minor, patch }| {
                    let numbers = [major, minor, patch.unwrap_or(0)].map(Literal::u16_unsuffixed);
                    quote!(Some([#(#numbers),*]))
                });
            code.item(
                "",
                quote! {
                    impl Extension for #name {
                        const NAME: &str = #c_name;
                        const REVISION: Option<[u32; 3]> = #revision;
                        const EXPERIMENTAL: bool = #experimental;
                        #[inline]
                        fn from_proof(proof: Proof<Self>) -> Self { Self(proof.owner()) }
                        #[inline]
                        fn owner(&self) -> &Owner { &self.0 }
                    }
                },
            );
        }
        code.finish()
    }

    /// Selected or not: a driver may have a command through any of them, or only as an alias.
    pub(super) fn providers(self) -> String {
        let registry = &self.model.spec.registry;
        let mut by_command: HashMap<&str, BTreeSet<String>> = HashMap::default();
        for provider in &registry.providers {
            for section in provider.sections.iter().filter(|section| !section.removes) {
                let name = match (&provider.kind, &section.api) {
                    (ProviderKind::Version { api, number }, _) if *api == registry.api => {
                        number.to_string()
                    }
                    (ProviderKind::Version { api, number }, _) => format!("{api}:{number}"),
                    (ProviderKind::Extension(_), Some(api)) => format!("{api}:{}", provider.name),
                    (ProviderKind::Extension(_), None) => provider.name.clone(),
                    (ProviderKind::Header, _) => continue,
                };
                for command in &section.commands {
                    by_command.entry(command).or_default().insert(name.clone());
                }
            }
        }
        let of_symbol = |symbol: &str| {
            by_command
                .get(symbol)
                .into_iter()
                .flatten()
                .map(String::as_str)
                .collect::<Vec<_>>()
                .join(" ")
        };
        let lines = self.model.slots().map(|command| {
            let of_symbols = || command.symbols().map(of_symbol).collect::<Vec<_>>().join(";");
            (command.since.map_or_else(of_symbols, |since| since.to_string()), Some(&*command.name))
        });
        let mut code = Code::default();
        let docs = "A line for each command: the versions and extensions that have it, with `;`\nbefore those of each further symbol. `api:` before one says that it counts in that API alone.";
        code.lines(docs, "pub(super) const PROVIDERS", lines);
        code.finish()
    }
}
