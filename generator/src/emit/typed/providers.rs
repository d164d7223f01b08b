//! What the runtime needs to know before it lets a command be called.

use super::{Layer, PRELUDE};
use crate::emit::code::{Code, alias};
use crate::plan::ExtensionValue;
use khronogen_registry::ir::Version;
use proc_macro2::Literal;
use quote::quote;

impl Layer<'_> {
    pub(super) fn extensions(self, values: &[&ExtensionValue]) -> String {
        let mut code = Code::new(PRELUDE);
        for value in values {
            let (name, c_name) = (self.id(&value.id), &value.provider.name);
            let (alias, experimental) =
                (alias(c_name, self.typed.shown(&value.id)), value.extension.experimental);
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
                    impl support::seal::Sealed for #name {}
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

    pub(super) fn providers(self) -> String {
        let rows = self.typed.providers.iter().map(|it| {
            let (api, extension) = (it.api, it.extension);
            let version = it.version.map(|version| (version.major, version.minor));
            let commands = String::from_iter(it.commands.iter().map(|name| format!("    {name},\n")));
            let aliases = it.aliases.iter().map(|(name, rank, symbol)| {
                let twin = if it.commands.contains(symbol) { format!("Some({symbol})") } else { "None".into() };
                format!("    ({name}, {rank}, c\"{symbol}\", {twin}),\n")
            });
            let aliases = String::from_iter(aliases);
            let aliases = if aliases.is_empty() { aliases } else { format!("\n{aliases}") };
            format!("Provider {{ api: {api:?}, version: {version:?}, extension: {extension:?}, commands: &[\n{commands}], aliases: &[{aliases}] }}")
        });
        let mut code = Code::new(
            "use super::support::provider::Provider;\nuse super::sys::Command::{self, *};",
        );
        code.array(
            "Versions, oldest first, then extensions.",
            "PROVIDERS: &[Provider<Command>]",
            rows,
        );
        if let Some(proofs) = &self.typed.proofs {
            let proofs = proofs.iter().map(|pair| format!("{pair:?}"));
            code.array(
                "An extension, and another that cannot be without it.",
                "PROOFS: &[(&str, &str)]",
                proofs,
            );
        }
        code.finish()
    }
}
