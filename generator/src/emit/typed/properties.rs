//! Property lists, with a method for each key whose value has a known type.

use super::Layer;
use crate::emit::code::{Code, alias, ident};
use crate::resolve::GroupId;
use crate::resolve::typed::{HandleKind, Key, Shape};
use quote::{format_ident, quote};

impl Layer<'_> {
    pub(super) fn lists(self) -> String {
        let mut code = Code::new("use super::support::{Keys, Properties};\nuse super::*;");
        let mut groups: Vec<_> = self.typed.groups.iter().enumerate().collect();
        groups.sort_by_key(|(_, typed)| &typed.list);
        for (index, typed) in groups {
            let Some(list) = &typed.list else { continue };
            let group = &self.model.groups[GroupId(index)];
            let (name, marker) = (ident(list), format_ident!("{}Group", typed.name));
            let docs = format!(
                "A property list with the keys of [`{}`].\n\n{}",
                typed.name,
                self.docs.group(group)
            );
            code.item(&docs, quote!(pub type #name = Properties<#marker>;));
            let end = group
                .facts
                .end
                .as_deref()
                .map(ident)
                .map_or(quote!(0), |end| quote!(sys::#end as _));
            code.item("", quote!(impl Keys for #marker { const END: Self::Raw = #end; }));
            code.implement(quote!(#name), |code| {
                typed.keys.iter().for_each(|key| self.key(GroupId(index), key, code))
            });
        }
        code.finish()
    }

    fn key(self, id: GroupId, key: &Key, code: &mut Code) {
        let constant = &self.model.constants[key.constant];
        let (method, c_name, alias) =
            (ident(&key.method), ident(&constant.ir.name), alias(&constant.ir.name, &key.method));
        let mut docs =
            format!("Sets `{}`. {}", constant.ir.name, self.docs.constant(constant, &[id]));
        // The list keeps nothing alive.
        let is_unsafe = self.typed.carries_address(&key.shape)
            || self.typed.handle_kind(&key.shape).is_some_and(|kind| kind != HandleKind::Plain);
        if is_unsafe {
            docs += "# Safety\nThe value is valid, and stays so while the list or anything made with it uses it.";
        }
        let qualifier = is_unsafe.then(|| quote!(unsafe));
        let ty = self.input_type(&key.shape);
        let raw = match key.shape {
            Shape::Plain(_) | Shape::Bool => quote!(value),
            _ => quote!(value.as_raw()),
        };
        let (param, body) = if key.is_list {
            (
                quote!(values: &[#ty]),
                quote!(self.with_list(sys::#c_name as _, values.iter().map(|&value| #raw as _))),
            )
        } else {
            (quote!(value: #ty), quote!(self.with(sys::#c_name as _, &[#raw as _])))
        };
        code.item(
            &docs,
            quote! {
                #alias
                #[inline]
                #[must_use]
                pub #qualifier fn #method(self, #param) -> Self { #body }
            },
        );
    }
}
