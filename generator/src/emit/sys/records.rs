//! Structs and unions, and the methods that stand for bit-fields.

use super::Printer;
use crate::emit::code::{Code, ident, safety};
use crate::plan::{BitField, Field, Record, Role};
use khronogen_registry::ir::Primitive;
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

impl Printer<'_> {
    pub(super) fn record(
        self,
        name: &Ident,
        cfg: Option<&TokenStream>,
        record: &Record,
        docs: &str,
        code: &mut Code,
    ) {
        let fields = record.fields.iter().map(|field| {
            let (name, ty) = (ident(&field.name), self.speller.spell(&field.ty));
            match field.role {
                Role::Aligning(align) => {
                    let ty = format_ident!("Align{align}");
                    quote!(pub #name: [#ty; 0])
                }
                Role::Unaligned => quote!(pub #name: Unaligned<#ty>),
                _ => quote!(pub #name: #ty),
            }
        });
        let align = record.align.map(Literal::u32_unsuffixed).map(|align| quote!(, align(#align)));
        let pack = record.pack.map(Literal::u32_unsuffixed).map(|pack| quote!(, packed(#pack)));
        let keyword = if record.is_union { quote!(union) } else { quote!(struct) };
        let attributes = quote!(#cfg #[repr(C #align #pack)] #[derive(Clone, Copy)]);
        code.item(docs, quote!(#attributes pub #keyword #name { #(#fields),* }));
        if record.has_default {
            let safety = safety("zero is a value of every C type.");
            let zeroed =
                quote!(#[inline] fn default() -> Self { #safety unsafe { ::core::mem::zeroed() } });
            code.item("", quote!(#cfg impl Default for #name { #zeroed }));
        }
        let bits = record
            .fields
            .iter()
            .flat_map(|field| field.bit_fields().iter().map(move |it| (field, it)));
        let methods =
            Vec::from_iter(bits.map(|(field, it)| self.accessors(field, it, record.is_union)));
        if !methods.is_empty() {
            code.item("", quote!(#cfg impl #name { #(#methods)* }));
        }
    }

    fn accessors(self, storage: &Field, field: &BitField, is_in_union: bool) -> TokenStream {
        let (getter, setter, bytes) =
            (ident(&field.getter), ident(&field.setter), ident(&storage.name));
        let (start, width) =
            (Literal::u64_unsuffixed(field.start), Literal::u32_unsuffixed(field.width));
        let ty = self.speller.spell(&field.ty);
        let mut get = match self.sys.types.is(&field.ty, Primitive::Bool) {
            true => quote!(bit_fields::get(&self.#bytes, #start, #width, false) != 0),
            false => quote!(bit_fields::get(&self.#bytes, #start, #width, #ty::MIN != 0) as #ty),
        };
        let mut set = quote!(bit_fields::set(&mut self.#bytes, #start, #width, value as u64));
        let (mut unsafety, mut condition) = (None, None);
        if is_in_union {
            let safety = safety("the caller's promise.");
            (get, set) = (quote!(#safety unsafe { #get }), quote!(#safety unsafe { #set }));
            let text = format!(" All the bytes of `{bytes}` are initialised.");
            (unsafety, condition) =
                (Some(quote!(unsafe)), Some(quote!(#[doc = " # Safety"] #[doc = #text])));
        }
        let about_getter =
            format!(" The bit-field `{} : {}`.", field.ty.declare(&field.getter), field.width);
        let about_setter = format!(" Sets `{}` to the low bits of `value`.", field.getter);
        quote! {
            #[doc = #about_getter] #condition #[inline]
            pub const #unsafety fn #getter(&self) -> #ty { #get }
            #[doc = #about_setter] #condition #[inline]
            pub const #unsafety fn #setter(&mut self, value: #ty) { #set }
        }
    }
}
