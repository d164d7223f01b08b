//! C's types and conditions in Rust's syntax.

use super::code::ident;
use crate::plan::{Bare, Types, primitive_names};
use khronogen_registry::ir::{Condition, Primitive, Signature, Type};
use proc_macro2::{Literal, TokenStream};
use quote::quote;

/// The `use` line that brings in every type that [`primitive`] names.
pub(super) const FFI_TYPES: &str =
    "use ::core::ffi::{c_char, c_int, c_long, c_longlong, c_schar, c_short, c_void};
use ::core::ffi::{c_uchar, c_uint, c_ulong, c_ulonglong, c_ushort};";

/// Spells types for one layer.
#[derive(Clone, Copy)]
pub(super) struct Speller<'a> {
    pub types: &'a Types<'a>,
    /// Whether the code stands outside `sys`, where numbers go by their Rust names.
    pub outside_sys: bool,
}

impl Speller<'_> {
    pub fn spell(self, ty: &Type) -> TokenStream {
        match ty {
            Type::Primitive(primitive) => self.primitive(*primitive),
            Type::Named(name) if self.outside_sys => self.number(ty).unwrap_or_else(|| {
                let name = ident(name);
                quote!(sys::#name)
            }),
            Type::Named(name) => {
                let name = ident(name);
                quote!(#name)
            }
            Type::Pointer { to, is_const } => {
                let to = self.spell(to);
                if *is_const { quote!(*const #to) } else { quote!(*mut #to) }
            }
            Type::Array(item, len) => {
                let (item, len) = (self.spell(item), Literal::u64_unsuffixed(*len));
                quote!([#item; #len])
            }
            Type::Function(signature) => {
                let params = signature.params.iter().map(|param| self.spell(&param.ty));
                let returns = self.returns(signature);
                quote!(Option<unsafe extern "system" fn(#(#params),*) #returns>)
            }
            Type::Record(_) => unreachable!("a record without a name is given one, or left out"),
        }
    }

    /// `-> T`, or nothing for `void`.
    pub fn returns(self, signature: &Signature) -> Option<TokenStream> {
        let returns = (!self.types.is(&signature.returns, Primitive::Void))
            .then(|| self.spell(&signature.returns))?;
        Some(quote!(-> #returns))
    }

    fn number(self, ty: &Type) -> Option<TokenStream> {
        match self.types.bare(ty) {
            Bare::Primitive(primitive) => Some(self.primitive(primitive)),
            _ => None,
        }
    }

    fn primitive(self, primitive: Primitive) -> TokenStream {
        let (in_sys, everywhere) = primitive_names(primitive);
        let name = ident(if self.outside_sys { everywhere } else { in_sys });
        quote!(#name)
    }
}

pub(super) fn cfg(condition: Option<Condition>) -> Option<TokenStream> {
    cfg_of(condition.map(Condition::predicate).as_deref())
}

pub(super) fn cfg_of(predicate: Option<&str>) -> Option<TokenStream> {
    Some(format!("#[cfg({})]", predicate?).parse().expect("a plan has whole predicates"))
}
