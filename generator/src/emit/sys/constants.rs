//! Constants.

use super::Printer;
use crate::emit::code::{Code, number};
use crate::plan::Constant;
use khronogen_registry::ir::{Primitive, Value};
use proc_macro2::Literal;
use std::ffi::CString;

impl Printer<'_> {
    pub(super) fn constants(self, constants: &[&Constant]) -> String {
        let mut code = Code::new("use super::super::types::*;");
        for constant @ Constant { ir, groups, .. } in constants {
            let cfg = ir.condition.map(|it| format!("#[cfg({})]\n", it.predicate()));
            let attributes =
                cfg.unwrap_or_default() + &self.docs.deprecated_line(ir.deprecated.as_ref());
            let docs = self.docs.constant(constant, groups) + &self.docs.typed_form(&ir.name);
            let (ty, value) = self.type_and_value(constant);
            code.printed(&docs, &format!("{attributes}pub const {}: {ty} = {value};", ir.name));
        }
        code.finish()
    }

    fn type_and_value(self, constant: &Constant) -> (String, String) {
        let types = &self.sys.types;
        let ty = self.speller.spell(&constant.ty).to_string().replace("* ", "*");
        let value = match &constant.ir.value {
            Value::Int(value) if types.integer(&constant.ty).is_some() => number(*value),
            Value::Int(value) if types.is(&constant.ty, Primitive::Bool) => {
                (*value != 0).to_string()
            }
            // An address, or what is one on some targets. On 32-bit ones, this is no `isize`.
            Value::Int(value @ 0x8000_0000..=0xFFFF_FFFF) => format!("{value:#X}usize as {ty}"),
            Value::Int(value) => format!("{}isize as {ty}", *value as isize),
            Value::Float(bits) => {
                float(f64::from_bits(*bits), types.is(&constant.ty, Primitive::Float))
            }
            Value::Text(text) => {
                let text = CString::new(text.as_str()).expect("text with a NUL is left out");
                return ("&::core::ffi::CStr".to_owned(), Literal::c_string(&text).to_string());
            }
        };
        (ty, value)
    }
}

fn float(value: f64, is_single: bool) -> String {
    let (ty, value) = if is_single { ("f32", f64::from(value as f32)) } else { ("f64", value) };
    match value {
        _ if value.is_nan() => format!("{ty}::NAN"),
        f64::INFINITY => format!("{ty}::INFINITY"),
        f64::NEG_INFINITY => format!("{ty}::NEG_INFINITY"),
        // The shortest digits that read back as the same number.
        _ if is_single => format!("{:?}", value as f32),
        _ => format!("{value:?}"),
    }
}
