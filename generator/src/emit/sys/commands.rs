//! A method of the table for each command.

use super::Printer;
use crate::emit::code::{Code, ident, safety};
use crate::emit::rust_type::cfg;
use crate::plan::Underscorer;
use khronogen_registry::ir::Command;
use proc_macro2::Ident;
use quote::{format_ident, quote};

impl Printer<'_> {
    pub(super) fn commands(self, commands: &[&Command]) -> String {
        let mut code = Code::new("use super::super::{Command, Commands, types::*};");
        code.implement(quote!(Commands), |code| {
            commands.iter().for_each(|command| self.command(command, code))
        });
        code.finish()
    }

    fn command(self, command: &Command, code: &mut Code) {
        let name = ident(&command.name);
        let params = &command.signature.params;
        let names: Vec<_> = param_names(params.iter().map(|param| &*param.name));
        let types = params.iter().map(|param| self.speller.spell(&param.ty));
        let returns = self.speller.returns(&command.signature);
        let (cfg, deprecated) =
            (cfg(command.condition), self.docs.deprecated(command.deprecated.as_ref()));
        let call = format_ident!("call{}", params.len());
        let safety = safety("this is its C signature.");
        code.item(
            &(self.docs.command(command)
                + &self.docs.typed_form(&command.name)
                + "# Safety\nAs in C."),
            quote! {
                #cfg
                #deprecated
                #[inline]
                pub unsafe fn #name(&self, #(#names: #types),*) #returns {
                    #safety
                    unsafe { self.#call(Command::#name, #(#names),*) }
                }
            },
        );
    }
}

/// C's own names, unless Rust would read one as a pattern.
pub(super) fn param_names<'n>(c_names: impl Iterator<Item = &'n str> + Clone) -> Vec<Ident> {
    const PATTERNS: &[&str] = &["None", "Some", "Ok", "Err", "Commands", "Unaligned"];
    let mut names = Underscorer::new(c_names.clone());
    c_names.map(|name| ident(&names.keep(name, PATTERNS))).collect()
}
