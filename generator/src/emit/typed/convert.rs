//! A shape's Rust type, and the expressions that take a value to C and back.

use super::Layer;
use crate::emit::code::{ident, type_name};
use crate::resolve::GroupId;
use crate::resolve::typed::{HandleKind, Shape};
use heck::ToSnakeCase;
use khronogen_registry::ir::Type;
use khronogen_registry::overrides::ParamFacts;
use proc_macro2::{Ident, TokenStream};
use quote::quote;

/// A C parameter's name in the typed layer.
pub(super) fn param_name(c_name: &str) -> Ident {
    let name = c_name.to_snake_case();
    // The functions and locals that generated bodies use.
    let is_taken = matches!(&*name, "call" | "result" | "closure" | "enter" | "text" | "texts");
    match &*name {
        "type" => ident("kind"),
        _ if !name.starts_with(|c: char| c.is_ascii_alphabetic()) => ident(&format!("arg{name}")),
        _ if is_taken => ident(&format!("{name}_")),
        _ => ident(&name),
    }
}

impl Layer<'_> {
    /// The template's function that the overrides name, if the selection has that template.
    pub(super) fn hook(self, name: Option<&str>) -> Option<Ident> {
        name.filter(|name| self.typed.is_in_templates(name)).map(ident)
    }

    pub(super) fn shape_type(self, shape: &Shape) -> TokenStream {
        match shape {
            Shape::Plain(ty) => self.speller.spell(ty),
            Shape::Bool => quote!(bool),
            Shape::Element => quote!(T),
            Shape::ElementPointer { is_const: true } => quote!(*const T),
            Shape::ElementPointer { is_const: false } => quote!(*mut T),
            Shape::Text => quote!(String),
            Shape::Group(id) => type_name(&self.typed.groups[id.0].name),
            Shape::Wrapped(name) | Shape::Handle(_, name) => type_name(name),
        }
    }

    /// The type of a parameter: an owned handle is lent.
    pub(super) fn input_type(self, shape: &Shape) -> TokenStream {
        let ty = self.shape_type(shape);
        if self.is_lent(shape) { quote!(&#ty) } else { ty }
    }

    pub(super) fn is_lent(self, shape: &Shape) -> bool {
        self.typed.handle_kind(shape).is_some_and(|kind| kind != HandleKind::Plain)
    }

    /// `as _`, where a group's type is not the one that C has here.
    fn cast(self, id: GroupId, ty: &Type) -> Option<TokenStream> {
        let types = &self.model.types;
        (types.integer(&self.model.groups[id].raw) != types.integer(ty)).then(|| quote!(as _))
    }

    /// `value`, as the C type `ty`.
    pub(super) fn lower(self, shape: &Shape, value: &TokenStream, ty: &Type) -> TokenStream {
        match shape {
            Shape::Plain(_) | Shape::Element | Shape::Text => value.clone(),
            Shape::ElementPointer { .. } => quote!(#value.cast()),
            Shape::Bool => quote!(#value as _),
            Shape::Group(id) => {
                let cast = self.cast(*id, ty);
                quote!(#value.0 #cast)
            }
            Shape::Wrapped(_) | Shape::Handle(..) => quote!(#value.as_raw()),
        }
    }

    /// `raw`, of the C type `ty`, in its shape. A handle takes the reference over. It may be `unsafe`.
    pub(super) fn lift(self, shape: &Shape, raw: &TokenStream, ty: &Type) -> TokenStream {
        let path = self.path(shape);
        match shape {
            Shape::Plain(_) | Shape::Element => raw.clone(),
            Shape::ElementPointer { .. } => quote!(#raw.cast()),
            Shape::Bool => quote!(#raw != 0),
            Shape::Text => quote!(convert::text_at(#raw)),
            Shape::Group(id) => {
                let cast = self.cast(*id, ty);
                quote!(#path::from_raw(#raw #cast))
            }
            Shape::Wrapped(_) | Shape::Handle(..) => quote!(#path::from_raw(#raw)),
        }
    }

    /// The shape's type, without its arguments.
    pub(super) fn path(self, shape: &Shape) -> TokenStream {
        match shape {
            Shape::Wrapped(name) | Shape::Handle(_, name) => {
                type_name(name.split_once('<').map_or(name, |(name, _)| name))
            }
            _ => self.shape_type(shape),
        }
    }

    /// The type of a result and the expression for it, which keeps `parents` alive if it is held.
    pub(super) fn result(
        self,
        shape: &Shape,
        raw: &TokenStream,
        ty: &Type,
        facts: &ParamFacts,
        parents: &[TokenStream],
    ) -> (TokenStream, TokenStream) {
        let (rust_type, mut value) = (self.shape_type(shape), self.lift(shape, raw, ty));
        let is_borrowed = facts.borrowed == Some(true);
        match self.typed.handle_kind(shape) {
            Some(HandleKind::Counted) if is_borrowed => {
                let path = self.path(shape);
                value = quote!(#path::clone(&#path::lent(#raw)));
            }
            Some(HandleKind::Held) => {
                let (path, owner) = (self.path(shape), owner(facts, parents));
                value = quote!(#path::from_raw(#raw, #owner));
            }
            _ => {}
        }
        if facts.nullable == Some(true) && (shape.handle().is_some() || *shape == Shape::Text) {
            return (
                quote!(Option<#rust_type>),
                quote!(if #raw.is_null() { None } else { Some(#value) }),
            );
        }
        (rust_type, value)
    }
}

/// The `Owner` of a held result: the call's, with what the facts add to it.
fn owner(facts: &ParamFacts, parents: &[TokenStream]) -> TokenStream {
    let mut steps: Vec<_> = parents.iter().map(|parent| quote!(.keeping(#parent))).collect();
    steps.extend(facts.release.as_deref().map(ident).map(|by| quote!(.released_by(Command::#by))));
    steps.extend((facts.borrowed == Some(true)).then(|| quote!(.lending())));
    if steps.is_empty() { quote!(call.owner()) } else { quote!(&call.owner() #(#steps)*) }
}
