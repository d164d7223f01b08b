//! C's types and conditions in Rust's syntax.

use super::code::word;
use crate::plan::{Bare, Record, Types, primitive_names};
use khronogen_registry::ir::{Condition, Primitive, Signature, Type};
use proc_macro2::TokenStream;

/// The `use` line that brings in every type that a `Speller` names.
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
        self.text(ty).parse().expect("a type")
    }

    pub fn text(self, ty: &Type) -> String {
        match (ty, self.types.bare(ty)) {
            (_, Bare::Primitive(primitive)) if self.outside_sys => {
                primitive_names(primitive).1.into()
            }
            (Type::Primitive(primitive), _) => primitive_names(*primitive).0.into(),
            (Type::Named(name), _) if self.outside_sys => format!("sys::{}", word(name)),
            (Type::Named(name), _) => word(name).into(),
            (Type::Pointer { to, is_const }, _) => {
                format!("*{} {}", if *is_const { "const" } else { "mut" }, self.text(to))
            }
            (Type::Array(item, len), _) => format!("[{}; {len}]", self.text(item)),
            (Type::Function(signature), _) => {
                let params =
                    Vec::from_iter(signature.params.iter().map(|param| self.text(&param.ty)));
                format!(
                    "Option<unsafe extern \"system\" fn({}){}>",
                    params.join(", "),
                    self.arrow(signature)
                )
            }
            (Type::Record(_), _) => {
                unreachable!("a record without a name is given one, or left out")
            }
        }
    }

    /// ` -> T`, or nothing for `void`.
    pub fn arrow(self, signature: &Signature) -> String {
        match self.types.is(&signature.returns, Primitive::Void) {
            true => String::new(),
            false => format!(" -> {}", self.text(&signature.returns)),
        }
    }

    pub fn returns(self, signature: &Signature) -> TokenStream {
        self.arrow(signature).parse().expect("a type")
    }
}

/// The attribute as a line; or nothing.
pub(super) fn cfg_line(predicate: Option<&str>) -> String {
    predicate.map_or(String::new(), |it| format!("#[cfg({it})]\n"))
}

pub(super) fn cfg(condition: Option<Condition>) -> Option<TokenStream> {
    cfg_of(condition.map(Condition::predicate).as_deref())
}

pub(super) fn cfg_of(predicate: Option<&str>) -> Option<TokenStream> {
    Some(format!("#[cfg({})]", predicate?).parse().expect("a plan has whole predicates"))
}

/// All that stands before a record's name, but for derives.
pub(super) fn record_head(record: &Record) -> String {
    let align = record.align.map(|it| format!(", align({it})")).unwrap_or_default();
    let pack = record.pack.map(|it| format!(", packed({it})")).unwrap_or_default();
    format!("#[repr(C{align}{pack})]\npub {}", if record.is_union { "union" } else { "struct" })
}

/// `Copy` for the type `name`. A derive takes longer to compile, as it checks each field twice.
pub(super) fn copy_impls(cfg: &str, name: &str) -> String {
    format!(
        "{cfg}impl Copy for {name} {{}}\n{cfg}impl Clone for {name} {{ #[inline] fn clone(&self) -> Self {{ *self }} }}\n"
    )
}
