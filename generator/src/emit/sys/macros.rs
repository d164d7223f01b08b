//! Function-like macros, as `const fn`.

use super::{Printer, commands::param_names};
use crate::emit::code::{Code, ident, integer};
use khronogen_registry::ir::{BinaryOp, Expr, Macro, Type, UnaryOp};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

impl Printer<'_> {
    pub(super) fn macros(self) -> String {
        let mut code = Code::new("use super::{constants, types::*};");
        for &(item, ty) in &self.sys.macros {
            let (name, spelled) = (ident(&item.name), self.speller.spell(ty));
            let params = param_idents(item);
            let body = self.expression(&item.body, item, ty);
            let docs = format!(
                "`{}({})`\n\n{}",
                item.name,
                item.params.join(", "),
                self.docs.origin(&item.name)
            );
            code.item(
                &docs,
                quote! {
                    #[inline]
                    #[allow(unused_variables)]
                    pub const fn #name(#(#params: #spelled),*) -> #spelled { #body }
                },
            );
        }
        code.finish()
    }

    /// Arithmetic wraps, as it does on C's unsigned types.
    fn expression(self, expr: &Expr, item: &Macro, ty: &Type) -> TokenStream {
        let spelled = self.speller.spell(ty);
        let types = &self.sys.types;
        let needs_cast = |name: &String| {
            !item.params.contains(name)
                && self
                    .sys
                    .constant(name)
                    .is_some_and(|constant| types.bare(&constant.ty) != types.bare(ty))
        };
        let is_operator = |expr: &Expr| match expr {
            Expr::Name(name) => needs_cast(name),
            _ => matches!(expr, Expr::Binary(_, BinaryOp::And | BinaryOp::Or | BinaryOp::Xor, _)),
        };
        let whole = |expr: &Expr| self.expression(expr, item, ty);
        let operand = |expr: &Expr| {
            let tokens = whole(expr);
            if is_operator(expr) { quote!((#tokens)) } else { tokens }
        };
        match expr {
            Expr::Int(value) => {
                let value = integer(i128::from(*value));
                quote!(#value)
            }
            Expr::Name(name) if item.params.contains(name) => {
                let names = param_idents(item);
                let name = names.iter().zip(&item.params).filter(|it| it.1 == name).map(|it| it.0);
                quote!(#(#name)*)
            }
            Expr::Name(name) => {
                let (cast, name) = (needs_cast(name).then(|| quote!(as #spelled)), ident(name));
                quote!(constants::#name #cast)
            }
            Expr::Unary(UnaryOp::Complement, inner) => {
                let inner = operand(inner);
                quote!(!#inner)
            }
            Expr::Unary(UnaryOp::Negate, inner) => {
                let inner = whole(inner);
                quote!(#spelled::wrapping_neg(#inner))
            }
            Expr::Binary(left, op, right) => {
                let method = match op {
                    BinaryOp::And | BinaryOp::Or | BinaryOp::Xor => {
                        let (left, right) = (operand(left), operand(right));
                        return match op {
                            BinaryOp::And => quote!(#left & #right),
                            BinaryOp::Or => quote!(#left | #right),
                            _ => quote!(#left ^ #right),
                        };
                    }
                    BinaryOp::Add => "add",
                    BinaryOp::Subtract => "sub",
                    BinaryOp::Multiply => "mul",
                    BinaryOp::Divide => "div",
                    BinaryOp::Remainder => "rem",
                    BinaryOp::ShiftLeft => "shl",
                    BinaryOp::ShiftRight => "shr",
                };
                let is_u32 = self.sys.types.integer(ty).is_some_and(|integer| {
                    !integer.signed && integer.bits == 32 && !integer.varies
                });
                let right = if method.starts_with("sh") && !is_u32 {
                    let right = operand(right);
                    quote!(#right as u32)
                } else {
                    whole(right)
                };
                let (method, left) = (format_ident!("wrapping_{method}"), whole(left));
                quote!(#spelled::#method(#left, #right))
            }
        }
    }
}

fn param_idents(item: &Macro) -> Vec<TokenStream> {
    let names = param_names(item.params.iter().map(String::as_str));
    names.iter().map(|name| name.parse().expect("a name")).collect()
}
