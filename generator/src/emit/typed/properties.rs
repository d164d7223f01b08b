//! Property lists, with a method for each key whose value has a known type.

use super::Layer;
use super::convert::declared;
use crate::emit::code::{Code, ident};
use crate::plan::{Key, Shape};
use quote::quote;

impl Layer<'_> {
    pub(super) fn lists(self) -> String {
        let mut code = Code::new("use super::support::{Keys, Properties};\nuse super::*;");
        let mut lists = Vec::from_iter(&self.typed.lists);
        lists.sort_by_key(|list| &list.id);
        for list in lists {
            let (name, keys) = (self.id(&list.id), self.id(&self.typed.groups[list.group].id));
            let accepted = self.docs.group(&self.sys.groups[list.group]);
            let docs = format!("A property list with the keys of [`{keys}`].\n\n{accepted}");
            code.item(&docs, quote!(pub type #name = Properties<of::#keys>;));
            let end =
                list.end.as_deref().map(ident).map_or(quote!(0), |end| quote!(sys::#end as _));
            code.item("", quote!(impl Keys for of::#keys { const END: Self::Raw = #end; }));
            code.implement(quote!(#name), |code| {
                list.keys.iter().for_each(|key| self.key(list.group, key, code))
            });
        }
        code.finish()
    }

    fn key(self, group: usize, key: &Key, code: &mut Code) {
        let (method, c_name) = (ident(&key.name.rust), ident(key.name.c_name));
        let mut docs = format!("Sets `{c_name}`. ");
        docs.extend(self.sys.constant(key.name.c_name).map(|it| self.docs.constant(it, &[group])));
        if key.is_unsafe {
            docs += "# Safety\nThe value is valid, and stays so while the list or anything made with it uses it.";
        }
        let ((alias, visibility), ty) = (declared(&key.name), self.ty(&key.shape.input()));
        let qualifier = key.is_unsafe.then(|| quote!(unsafe));
        let raw = match key.shape {
            Shape::Plain(_) | Shape::Bool => quote!(value),
            _ => quote!(value.as_raw()),
        };
        let (param, body) = match key.is_list {
            true => (
                quote!(values: &[#ty]),
                quote!(with_list(sys::#c_name as _, values.iter().map(|&value| #raw as _))),
            ),
            false => (quote!(value: #ty), quote!(with(sys::#c_name as _, &[#raw as _]))),
        };
        let attributes = quote!(#alias #[inline] #[must_use] #visibility #qualifier);
        code.item(&docs, quote!(#attributes fn #method(self, #param) -> Self { self.#body }));
    }
}
