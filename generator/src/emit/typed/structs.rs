//! Twins of C structs: the same layout, with typed fields.

use super::Layer;
use crate::emit::code::{Code, alias, ident, safety};
use proc_macro2::Literal;
use quote::quote;

impl Layer<'_> {
    pub(super) fn structs(self) -> String {
        let mut code = Code::new("use super::support::TextField;\nuse super::*;");
        for twin in &self.typed.structs {
            let (name, c_name, alias) = (
                self.id(&twin.id),
                ident(twin.c_name),
                alias(twin.c_name, self.typed.shown(&twin.id)),
            );
            let fields = twin.fields.iter().map(|field| {
                let (name, ty) = (ident(&field.0), self.shape_type(&field.1));
                quote!(pub #name: #ty)
            });
            let align =
                twin.align.map(Literal::u32_unsuffixed).map(|align| quote!(, align(#align)));
            code.item(
                &format!(
                    "`{}`, with typed fields.\n\n{}",
                    twin.c_name,
                    self.docs.origin(twin.c_name)
                ),
                quote! {
                    #alias
                    #[derive(Debug, Clone, Copy, PartialEq)]
                    #[repr(C #align)]
                    pub struct #name { #(#fields),* }
                },
            );
            let safety = safety("the two have one layout, and any bytes are a value of either.");
            code.implement(quote!(#name), |code| {
                code.item(
                    "From the C struct.",
                    quote! {
                        #[inline]
                        pub const fn from_raw(raw: sys::#c_name) -> Self {
                            #safety
                            unsafe { std::mem::transmute::<sys::#c_name, Self>(raw) }
                        }
                    },
                );
                code.item(
                    "The C struct.",
                    quote! {
                        #[inline]
                        pub const fn as_raw(&self) -> sys::#c_name {
                            #safety
                            unsafe { std::mem::transmute::<Self, sys::#c_name>(*self) }
                        }
                    },
                );
            });
        }
        code.finish()
    }
}
