//! What fills the table: the commands' names and symbols, and the library's names.

use super::{Sys, has_loader};
use crate::emit::code::{Code, ident, safety};
use khronogen_registry::ir::Command;
use quote::{format_ident, quote};
use std::collections::BTreeSet;

impl Sys<'_> {
    pub(super) fn loader(self) -> String {
        let mut code = Code::new("use super::Commands;");
        let commands: Vec<_> = self.model.slots().collect();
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
        let docs =
            "A line for each command: its name, then its symbols unless the name is the only one.";
        code.lines(
            docs,
            "pub(super) const SYMBOLS",
            commands.iter().map(|command| (symbols_line(command), None)),
        );
        self.callers(&mut code);
        if has_loader(self.model) {
            self.libraries(&mut code);
        }
        code.finish()
    }

    /// `call0`, `call1`, …, so that no method has to spell its signature twice.
    fn callers(self, code: &mut Code) {
        let arities: BTreeSet<_> =
            self.model.commands.iter().map(|command| command.ir.signature.params.len()).collect();
        code.implement(quote!(Commands), |code| {
            for arity in arities {
                let name = format_ident!("call{arity}");
                let args: Vec<_> = (0..arity).map(|index| format_ident!("a{index}")).collect();
                let types: Vec<_> = (0..arity).map(|index| format_ident!("A{index}")).collect();
                let function = quote!(unsafe extern "system" fn(#(#types),*) -> R);
                let safety = safety("the caller's promise.");
                code.item(
                    "# Safety\nThe types are those of `command`, and the call is sound.",
                    quote! {
                        #[inline(always)]
                        pub(super) unsafe fn #name<#(#types,)* R>(
                            &self, command: Command, #(#args: #types),*
                        ) -> R {
                            #safety
                            unsafe { self.function::<#function>(command)(#(#args),*) }
                        }
                    },
                );
            }
        });
    }

    fn libraries(self, code: &mut Code) {
        let api = self.model.api;
        let (title, install) = (self.model.title(), &api.install);
        code.item("", quote!(pub(crate) const TITLE: &str = #title;));
        code.item("", quote!(pub(super) const INSTALL: &str = #install;));
        let other = api.libraries.get("other").map_or(&[][..], Vec::as_slice);
        let systems = api.libraries.iter().filter(|(system, _)| *system != "other");
        let choices = systems
            .map(|(system, names)| quote!(if cfg!(target_os = #system) { &[#(#names),*] } else));
        code.item(
            "The names of the system's library, in the order to try them.",
            quote! {
                pub(super) const LIBRARIES: &[&str] = #(#choices)* { &[#(#other),*] };
            },
        );
    }
}

fn symbols_line(command: &Command) -> String {
    let mut line = format!("{}\0", command.name);
    if command.symbol.is_some() || !command.fallbacks.is_empty() {
        command.symbols().for_each(|symbol| line.extend([symbol, "\0"]));
    }
    line
}
