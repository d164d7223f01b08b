//! Structs and unions, and the methods that stand for bit-fields.

use super::Printer;
use crate::emit::code::{Code, ident, safety, word};
use crate::emit::rust_type::{copy_impls, record_head};
use crate::plan::{BitField, Field, Record, Role};
use khronogen_registry::ir::Primitive;
use proc_macro2::{Literal, TokenStream};
use quote::quote;

const ZEROED: &str = "    #[inline]
    fn default() -> Self {
        // SAFETY: zero is a value of every C type.
        unsafe { ::core::mem::zeroed() }
    }
";

impl Printer<'_> {
    /// `cfg` is a line, or nothing.
    pub(super) fn record(
        self,
        name: &str,
        cfg: &str,
        record: &Record,
        docs: &str,
        code: &mut Code,
    ) {
        let fields = record.fields.iter().map(|field| {
            let ty = match field.role {
                Role::Aligning(align) => format!("[Align{align}; 0]"),
                Role::Unaligned => format!("Unaligned<{}>", self.speller.text(&field.ty)),
                _ => self.speller.text(&field.ty),
            };
            format!("    pub {}: {ty},\n", word(&field.name))
        });
        let (head, fields) = (record_head(record), String::from_iter(fields));
        code.printed(docs, &format!("{cfg}{head} {name} {{\n{fields}}}"));
        let default =
            record.has_default.then(|| format!("{cfg}impl Default for {name} {{\n{ZEROED}}}"));
        code.printed("", &(copy_impls(cfg, name) + &default.unwrap_or_default()));
        let bits = record
            .fields
            .iter()
            .flat_map(|field| field.bit_fields().iter().map(move |it| (field, it)));
        let methods =
            Vec::from_iter(bits.map(|(field, it)| self.accessors(field, it, record.is_union)));
        if !methods.is_empty() {
            let head: TokenStream = format!("{cfg}impl {name}").parse().expect("a name");
            code.item("", quote!(#head { #(#methods)* }));
        }
    }

    fn accessors(self, storage: &Field, field: &BitField, is_in_union: bool) -> TokenStream {
        let (getter, setter, bytes) =
            (ident(&field.getter), ident(&field.setter), ident(&storage.name));
        let (start, width) =
            (Literal::u64_unsuffixed(field.start), Literal::u32_unsuffixed(field.width));
        let ty = self.speller.spell(&field.ty);
        // The sign of `char` is the target's.
        let is_signed = match self.sys.types.integer(&field.ty).map(|it| it.signed) {
            Some(is_signed) if !self.sys.types.is(&field.ty, Primitive::Char) => quote!(#is_signed),
            _ => quote!(#ty::MIN != 0),
        };
        let mut get = match self.sys.types.is(&field.ty, Primitive::Bool) {
            true => quote!(bit_fields::get(&self.#bytes, #start, #width, false) != 0),
            false => quote!(bit_fields::get(&self.#bytes, #start, #width, #is_signed) as #ty),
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
