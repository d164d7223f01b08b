//! What fills the table: the commands' names and symbols, and the library's names.

use super::Printer;
use crate::emit::code::{Code, ident, safety};
use crate::plan::{Library, Table};
use quote::{format_ident, quote};
use std::collections::BTreeSet;

impl Printer<'_> {
    pub(super) fn loader(self) -> String {
        let mut code = Code::new("use super::Commands;\nuse ::core::ffi::CStr;");
        let commands: Vec<_> = self.sys.slots().collect();
        let names: Vec<_> = commands.iter().map(|command| ident(&command.name)).collect();
        let last = &names[names.len() - 1];
        code.item(
            "The name of a command, and its slot in [`Commands`].",
            quote! {
                #[derive(Clone, Copy, PartialEq, Eq, Hash)]
                #[repr(u32)]
                #[non_exhaustive]
                pub enum Command { #(#names),* }
            },
        );
        code.implement(quote!(Command), |code| {
            code.item("", quote!(pub(crate) const COUNT: usize = Self::#last as usize + 1;))
        });
        let names = commands.iter().map(|command| format!("c\"{}\"", command.name));
        code.array("The name of each command.", "NAMES: &[&CStr]", names);
        let others = commands.iter().filter(|it| it.symbol.is_some() || !it.fallbacks.is_empty());
        let symbols = others.flat_map(|it| {
            it.symbols().map(|symbol| format!("(Command::{}, c\"{symbol}\")", it.name))
        });
        let docs = "The symbols of each command whose name is not its only one, best first.";
        code.array(docs, "SYMBOLS: &[(Command, &CStr)]", symbols);
        self.tables(&mut code);
        self.callers(&mut code);
        self.sys.library.iter().for_each(|library| self.libraries(library, &mut code));
        code.finish()
    }

    /// The tables of handles. With those, a command that is missing tells what would bring it.
    fn tables(self, code: &mut Code) {
        let needs = self.sys.slots().filter(|_| !self.sys.tables.is_empty()).map(|command| {
            let providers = command.symbols().flat_map(|symbol| self.sys.providers_of(symbol));
            let mut names =
                Vec::from_iter(providers.map(|it| self.docs.provider(it).replace('`', "")));
            names.dedup();
            format!("{:?}", names.join(" or "))
        });
        code.array(
            "Who provides each command, where a program has to ask for that.",
            "PROVIDED_BY: &[&str]",
            needs,
        );
        if !self.sys.tables.is_empty() {
            let level = |name: &str| {
                self.sys.tables.iter().position(|it| it.commands.binary_search(&name).is_ok())
            };
            let rows = self
                .sys
                .slots()
                .map(|it| format!("/* {} */ {}", it.name, level(&it.name).unwrap_or(0)));
            code.array("The index of each command's level.", "LEVELS: &[u8]", rows);
        }
        for (index, Table { name, handle, .. }) in self.sys.tables.iter().enumerate() {
            let docs = match handle {
                Some(handle) => format!(
                    "The commands whose first parameter is a `{handle}`, or is made from one."
                ),
                None => "The commands that no handle dispatches.".to_owned(),
            };
            code.printed(
                &docs,
                &format!("pub type {name}Commands = super::CommandTable<{name}Level>;"),
            );
            code.printed(
                &format!("What tells [`{name}Commands`] from the other tables."),
                &format!("pub enum {name}Level {{}}"),
            );
            code.printed("", &format!("impl super::CommandLevel for {name}Level {{\n    const INDEX: u8 = {index};\n}}"));
        }
    }

    pub(super) fn arities(self) -> BTreeSet<usize> {
        self.sys.commands.iter().map(|command| command.0.signature.params.len()).collect()
    }

    /// `call0`, `call1`, …, so that no method has to spell its signature twice.
    fn callers(self, code: &mut Code) {
        code.implement(quote!(Commands), |code| {
            for arity in self.arities() {
                let name = format_ident!("call{arity}");
                let args: Vec<_> = (0..arity).map(|index| format_ident!("a{index}")).collect();
                let types: Vec<_> = (0..arity).map(|index| format_ident!("A{index}")).collect();
                let function = quote!(unsafe extern "system" fn(#(#types),*) -> R);
                let safety = safety("the caller's promise.");
                code.item(
                    "# Safety\nThe types are those of `command`, and the call is sound.",
                    quote! {
                        #[inline(always)]
                        pub(crate) unsafe fn #name<#(#types,)* R>(
                            &self, command: Command, #(#args: #types),*
                        ) -> R {
                            #[cfg(feature = "trace")]
                            if !super::traced_calls::is_quiet() {
                                #safety
                                return unsafe { super::traced_calls::#name(self, command, #(#args),*) };
                            }
                            #safety
                            unsafe { ::core::mem::transmute::<*const ::core::ffi::c_void, #function>(self.callable(command))(#(#args),*) }
                        }
                    },
                );
            }
        });
    }

    fn libraries(self, library: &Library, code: &mut Code) {
        let (title, install) = (&self.sys.title, library.install);
        code.item("", quote!(pub(crate) const TITLE: &str = #title;));
        code.item("", quote!(pub(crate) const INSTALL: &str = #install;));
        let (folders, companions) = (library.folders, library.companions);
        code.item("", quote!(pub(super) const COMPANIONS: &[&str] = &[#(#companions),*];));
        code.item("", quote!(pub(super) const FOLDERS: &[&str] = &[#(#folders),*];));
        let extras = library.extras;
        if self.sys.tables.is_empty() {
            code.item("", quote!(pub(super) const EXTRA_LIBRARIES: &[&str] = &[#(#extras),*];));
        }
        let other = library.names.get("other").map_or(&[][..], Vec::as_slice);
        let systems = library.names.iter().filter(|(system, _)| *system != "other");
        let choices = systems
            .map(|(system, names)| quote!(if cfg!(target_os = #system) { &[#(#names),*] } else));
        let choice = match Vec::from_iter(choices).as_slice() {
            [] => quote!(&[#(#other),*]),
            choices => quote!(#(#choices)* { &[#(#other),*] }),
        };
        code.item(
            "The names of the system's library, in the order to try them.",
            quote! {
                pub(super) const LIBRARIES: &[&str] = #choice;
            },
        );
    }
}
