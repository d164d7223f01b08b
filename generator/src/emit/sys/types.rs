//! Named types.

use super::Printer;
use crate::emit::code::{Code, ident};
use crate::emit::rust_type::{cfg_line, cfg_of};
use crate::plan::{Definition, Field, Form, Role};
use khronogen_registry::ir::Type;
use proc_macro2::Literal;
use quote::{format_ident, quote};
use std::collections::BTreeSet;

impl Printer<'_> {
    pub(super) fn types(self, definitions: &[&Definition]) -> String {
        let mut code = Code::new("use super::*;");
        definitions.iter().for_each(|definition| self.definition(definition, &mut code));
        code.finish()
    }

    /// The same types, from the unit that defines them.
    pub(super) fn imports(self, definitions: &[&Definition]) -> String {
        let mut code = Code::default();
        for Definition { name, predicate, defined_by, .. } in definitions {
            let (name, module) =
                (ident(name), defined_by.as_ref().map(|(_, module)| ident(module)));
            let cfg = cfg_of(predicate.as_deref());
            code.item("", quote!(#cfg pub use super::super::super::super::#module::sys::#name;));
        }
        code.finish()
    }

    fn definition(self, definition: &Definition, code: &mut Code) {
        let (name, cfg) = (ident(&definition.name), cfg_of(definition.predicate.as_deref()));
        let deprecated = self.docs.deprecated(definition.ir.deprecated.as_ref());
        let cfg_text = cfg_line(definition.predicate.as_deref());
        let mut docs = self.docs.definition(definition);
        match &definition.form {
            Form::Opaque => {
                let fields = quote! {
                    _private: [u8; 0],
                    _unmovable: ::core::marker::PhantomData<(*mut u8, ::core::marker::PhantomPinned)>
                };
                code.item(
                    &format!("Opaque.\n{docs}"),
                    quote!(#cfg #deprecated #[repr(C)] pub struct #name { #fields }),
                );
            }
            Form::Alias(ty) => {
                let Type::Function(_) = ty else {
                    let deprecated = self.docs.deprecated_line(definition.ir.deprecated.as_ref());
                    let alias = format!("pub type {name} = {};", self.speller.text(ty));
                    return code.printed(&docs, &(cfg_text + &deprecated + &alias));
                };
                docs = format!("`{}`\n\n{docs}", ty.declare(&definition.name));
                let ty = self.speller.spell(ty);
                code.item(&docs, quote!(#cfg #deprecated pub type #name = #ty;));
            }
            Form::Imported(path) => {
                let path = path
                    .split("::")
                    .map(|part| if part == "crate" { format_ident!("crate") } else { ident(part) });
                code.item(&docs, quote!(#cfg pub type #name = #(#path)::*;));
            }
            Form::Record(record) => self.record(&name.to_string(), &cfg_text, record, &docs, code),
        }
    }

    /// The types that put fields where C has them.
    pub(super) fn alignments(self) -> String {
        let fields = self.sys.definitions.iter().flat_map(|definition| definition.form.fields());
        let alignment =
            |field: &Field| if let Role::Aligning(align) = field.role { Some(align) } else { None };
        let mut code = Code::default();
        if fields.clone().any(|field| field.role == Role::Unaligned) {
            let docs = "A field at an offset that is no multiple of its type's alignment.";
            code.item(
                docs,
                quote!(
                    #[repr(C, packed)]
                    #[derive(Clone, Copy)]
                    pub struct Unaligned<T: Copy>(pub T);
                ),
            );
        }
        for align in BTreeSet::from_iter(fields.filter_map(alignment)) {
            let (name, bytes) = (format_ident!("Align{align}"), Literal::u32_unsuffixed(align));
            let docs = "In an empty array, it gives the next field the alignment that C does.";
            code.item(
                docs,
                quote!(#[repr(C, align(#bytes))] #[derive(Clone, Copy)] pub struct #name(u8);),
            );
        }
        code.finish()
    }
}
