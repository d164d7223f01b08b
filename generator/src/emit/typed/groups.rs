//! Flag and value types: each is a table, and a name for `Flags` or `Value` over that table.

use super::Layer;
use crate::emit::code::{Code, alias, ident, integer};
use crate::resolve::GroupId;
use quote::{format_ident, quote};

impl Layer<'_> {
    pub(super) fn groups(self, ids: &[GroupId]) -> String {
        let mut code = Code::new(
            "use super::super::support::{Flags, Group, Value};\n\
                use std::ffi::{c_char, c_long, c_ulong};",
        );
        let mut ids = ids.to_vec();
        ids.sort_by_key(|id| &self.typed.groups[id.0].name);
        ids.into_iter().for_each(|id| self.group(id, &mut code));
        code.finish()
    }

    fn group(self, id: GroupId, code: &mut Code) {
        let (group, typed) = (&self.model.groups[id], &self.typed.groups[id.0]);
        let (name, marker) = (ident(&typed.name), format_ident!("{}Group", typed.name));
        let (generic, kind) =
            if group.is_flags { (quote!(Flags), "Flags") } else { (quote!(Value), "Values") };

        let mut docs = match self.model.types.def(group.name) {
            Some(_) => format!("{kind} of `{}`.\n\n{}", group.name, self.docs.origin(group.name)),
            None => format!("{kind} that are `{}` in C.\n\n", group.raw),
        };
        docs += &self.docs.group(group);
        docs.extend(
            typed
                .list
                .iter()
                .map(|list| format!("They are the keys of a [`{list}`](super::super::{list}).\n")),
        );
        let aliases = self.model.c_names_of(group.name).map(|c_name| alias(c_name, &typed.name));
        code.item(&docs, quote!(#(#aliases)* pub type #name = #generic<#marker>;));

        code.implement(quote!(#name), |code| {
            for member in &typed.members {
                let constant = &self.model.constants[member.constant];
                let (name, value) = (ident(&member.name), integer(member.value));
                let (alias, deprecated) = (
                    alias(&constant.ir.name, &member.name),
                    self.docs.deprecated(constant.ir.deprecated.as_ref()),
                );
                let docs =
                    format!("`{}`. {}", constant.ir.name, self.docs.constant(constant, &[id]));
                code.item(
                    docs.trim_end(),
                    quote!(#alias #deprecated pub const #name: Self = Self(#value);),
                );
            }
        });

        code.item("", quote!(#[doc(hidden)] #[derive(PartialEq)] pub enum #marker {}));
        let (raw, type_name) = (self.speller.spell(&group.raw), &typed.name);
        let rows = typed.members.iter().map(|member| {
            let (value, c_name) =
                (integer(member.value), &self.model.constants[member.constant].ir.name);
            quote!((#value, #c_name))
        });
        let fields = group.facts.fields.as_ref().map(|masks| {
            let masks = masks.iter().map(|&mask| integer(mask.into()));
            quote!(const FIELDS: &[#raw] = &[#(#masks),*];)
        });
        code.item(
            "",
            quote! {
                impl Group for #marker {
                    type Raw = #raw;
                    const NAME: &str = #type_name;
                    const MEMBERS: &[(#raw, &str)] = &[#(#rows),*];
                    #fields
                }
            },
        );
    }
}
