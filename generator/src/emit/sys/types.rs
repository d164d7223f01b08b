//! Typedefs, structs and unions.

use super::Sys;
use crate::emit::code::{Code, ident, safety};
use crate::emit::rust_type::cfg;
use khronogen_registry::ir::{Record, Type, TypeDef, TypeKind};
use khronogen_registry::overrides::ForeignType;
use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};
use std::collections::BTreeSet;

impl Sys<'_> {
    pub(super) fn types(self, defs: &[&TypeDef]) -> String {
        let mut code = Code::new("use super::*;");
        for def in defs {
            self.type_def(def, &mut code);
        }
        code.finish()
    }

    fn type_def(self, def: &TypeDef, code: &mut Code) {
        let model = self.model;
        let name = ident(&def.name);
        let (cfg, deprecated) = (cfg(def.condition), self.docs.deprecated(def.deprecated.as_ref()));
        let mut docs = self.docs.origin(&def.name) + &self.docs.typed_form(&def.name);
        if let Some(id) = model.groups.id(&def.name) {
            docs += &self.docs.group(&model.groups[id]);
        }
        let mut alias = |cfg: &Option<TokenStream>, ty: &Type| {
            let declaration =
                matches!(ty, Type::Function(_)).then(|| format!("`{}`\n\n", ty.declare(&def.name)));
            let ty = self.speller.spell(ty);
            code.item(
                &(declaration.unwrap_or_default() + &docs),
                quote!(#cfg #deprecated pub type #name = #ty;),
            );
        };
        match (&def.kind, model.overrides.types.get(&def.name)) {
            _ if model.types.is_opaque(&def.name) => {
                let fields = quote! {
                    _private: [u8; 0],
                    _unmovable: std::marker::PhantomData<(*mut u8, std::marker::PhantomPinned)>
                };
                code.item(
                    &format!("Opaque.\n{docs}"),
                    quote!(#cfg #deprecated #[repr(C)] pub struct #name { #fields }),
                );
            }
            (TypeKind::Alias(ty), _) => alias(&cfg, ty),
            (TypeKind::Enum(repr), _) => alias(&cfg, &Type::Primitive(*repr)),
            (TypeKind::Record(record), _) => {
                let record = Record { align: record.align.max(def.align), ..record.clone() };
                self.record(&def.name, &record, &docs, &cfg, code);
            }
            (TypeKind::Foreign, Some(ForeignType::Everywhere(ty))) => alias(&cfg, &ty.0),
            (TypeKind::Foreign, Some(ForeignType::BySystem { other, windows, apple, android })) => {
                let systems = [
                    (quote!(windows), windows),
                    (quote!(target_vendor = "apple"), apple),
                    (quote!(target_os = "android"), android),
                ];
                let systems: Vec<_> = systems
                    .iter()
                    .filter_map(|(system, ty)| Some((system, &ty.as_ref()?.0)))
                    .collect();
                for (system, ty) in &systems {
                    alias(&Some(quote!(#[cfg(#system)])), ty);
                }
                let named = systems.iter().map(|(system, _)| system);
                let any =
                    if systems.len() == 1 { quote!(#(#named)*) } else { quote!(any(#(#named),*)) };
                alias(&Some(quote!(#[cfg(not(#any))])), &other.0);
            }
            (TypeKind::Foreign | TypeKind::Opaque, _) => unreachable!("these are opaque"),
        }
    }

    /// Emits the record, then each that it holds without a name, as `<name>_<field>`.
    fn record(
        self,
        name: &str,
        record: &Record,
        docs: &str,
        cfg: &Option<TokenStream>,
        code: &mut Code,
    ) {
        let (mut fields, mut inner) = (Vec::new(), Vec::new());
        let mut anonymous = 0..;
        for (index, field) in record.fields.iter().enumerate() {
            if let Some(align) = self.model.types.marker_alignment(record, index) {
                let (marker, ty) = (format_ident!("_align{index}"), format_ident!("Align{align}"));
                fields.push(quote!(pub #marker: [#ty; 0]));
            }
            let field_name = field
                .name
                .clone()
                .unwrap_or_else(|| format!("anon{}", anonymous.next().unwrap_or_default()));
            let mut inner_name = format!("{name}_{field_name}");
            while self.model.types.def(&inner_name).is_some() {
                inner_name.push('_');
            }
            let ty = self.speller.spell(&with_item_named(&field.ty, &inner_name));
            if let Type::Record(record) = field.ty.array_item() {
                inner.push((inner_name, format!("The type of `{name}::{field_name}`."), record));
            }
            let field_name = ident(&field_name);
            fields.push(quote!(pub #field_name: #ty));
        }

        let align = self.model.types.extra_record_alignment(record);
        let align = align.map(Literal::u32_unsuffixed).map(|align| quote!(, align(#align)));
        let keyword = if record.is_union { quote!(union) } else { quote!(struct) };
        let name = ident(name);
        code.item(
            docs,
            quote! {
                #cfg
                #[repr(C #align)]
                #[derive(Clone, Copy)]
                pub #keyword #name { #(#fields),* }
            },
        );
        let safety = safety("zero is a value of every C type.");
        let zeroed =
            quote!(#[inline] fn default() -> Self { #safety unsafe { std::mem::zeroed() } });
        code.item("", quote!(#cfg impl Default for #name { #zeroed }));
        for (name, docs, record) in inner {
            self.record(&name, record, &docs, cfg, code);
        }
    }

    /// The types of the empty fields that align others.
    pub(super) fn alignments(self) -> String {
        let mut records: Vec<_> = self
            .model
            .selected
            .types
            .iter()
            .filter(|def| !self.model.types.is_opaque(&def.name))
            .filter_map(|def| match &def.kind {
                TypeKind::Record(record) => Some(record),
                _ => None,
            })
            .collect();
        let mut alignments = BTreeSet::new();
        while let Some(record) = records.pop() {
            alignments.extend(
                (0..record.fields.len())
                    .filter_map(|index| self.model.types.marker_alignment(record, index)),
            );
            for field in &record.fields {
                if let Type::Record(inner) = field.ty.array_item() {
                    records.push(inner);
                }
            }
        }
        let mut code = Code::default();
        for align in alignments {
            let (name, bytes) = (format_ident!("Align{align}"), Literal::u32_unsuffixed(align));
            let docs = "In an empty array, it gives the next field the alignment that C does.";
            code.item(
                docs,
                quote!(#[repr(C, align(#bytes))] #[derive(Clone, Copy)] pub struct #name(u8);),
            );
        }
        code.finish()
    }
}

/// `ty`, with `name` in place of the record that it is or is an array of.
fn with_item_named(ty: &Type, name: &str) -> Type {
    match ty {
        Type::Record(_) => Type::Named(name.to_owned()),
        Type::Array(item, len) => Type::Array(Box::new(with_item_named(item, name)), *len),
        other => other.clone(),
    }
}
