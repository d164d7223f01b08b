//! Constants.

use super::Printer;
use crate::emit::code::{Code, ident, integer};
use crate::emit::rust_type::cfg;
use crate::plan::Constant;
use khronogen_registry::ir::{Primitive, Value};
use proc_macro2::{Literal, TokenStream};
use quote::quote;
use std::ffi::CString;

impl Printer<'_> {
    pub(super) fn constants(self, constants: &[&Constant]) -> String {
        let mut code = Code::new("use super::super::types::*;");
        for constant in constants {
            let name = ident(&constant.ir.name);
            let (cfg, deprecated) =
                (cfg(constant.ir.condition), self.docs.deprecated(constant.ir.deprecated.as_ref()));
            let docs = self.docs.constant(constant, &constant.groups)
                + &self.docs.typed_form(&constant.ir.name);
            let (ty, value) = self.type_and_value(constant);
            code.item(&docs, quote!(#cfg #deprecated pub const #name: #ty = #value;));
        }
        code.finish()
    }

    fn type_and_value(self, constant: &Constant) -> (TokenStream, TokenStream) {
        let types = &self.sys.types;
        let ty = self.speller.spell(&constant.ty);
        let value = match &constant.ir.value {
            Value::Int(value) if types.integer(&constant.ty).is_some() => {
                let value = integer(*value);
                quote!(#value)
            }
            // An address, or what is one on some targets.
            Value::Int(value) => {
                let value = Literal::isize_suffixed(*value as isize);
                quote!(#value as #ty)
            }
            Value::Float(bits) => {
                float(f64::from_bits(*bits), types.is(&constant.ty, Primitive::Float))
            }
            Value::Text(text) => {
                let text = Literal::c_string(
                    &CString::new(text.as_str()).expect("text with a NUL is left out"),
                );
                return (quote!(&std::ffi::CStr), quote!(#text));
            }
        };
        (ty, value)
    }
}

fn float(value: f64, is_single: bool) -> TokenStream {
    let ty = if is_single { quote!(f32) } else { quote!(f64) };
    match value {
        _ if value.is_nan() => quote!(#ty::NAN),
        f64::INFINITY => quote!(#ty::INFINITY),
        f64::NEG_INFINITY => quote!(#ty::NEG_INFINITY),
        // The shortest digits that read back as the same number.
        _ if is_single => format!("{:?}", value as f32).parse().expect("a literal"),
        _ => format!("{value:?}").parse().expect("a literal"),
    }
}
