//! Types and signatures in Rust's syntax, and the expressions that take a value to C and back.

use super::Layer;
use crate::emit::code::{Code, alias, ident, word};
use crate::plan::{Integer, Name, Safety, Shape, Signature, Ty, TypeArgument, TypeRef};
use khronogen_registry::ir::Type;
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

pub(super) fn local(name: &str) -> Ident {
    if name == "self" { format_ident!("self") } else { ident(name) }
}

/// One item alone, and otherwise a tuple.
pub(super) fn tuple(items: impl Iterator<Item = TokenStream>) -> TokenStream {
    let mut items = Vec::from_iter(items);
    if items.len() == 1 { items.remove(0) } else { quote!((#(#items),*)) }
}

/// The alias that leads from the C name to the item, and its visibility.
pub(super) fn declared(name: &Name) -> (Option<TokenStream>, TokenStream) {
    let visibility = if name.is_public { quote!(pub) } else { quote!(pub(crate)) };
    (alias(name.c_name, &name.rust), visibility)
}

impl Layer<'_> {
    /// A generated type's name, or a template's.
    pub(super) fn id(self, id: &str) -> Ident {
        ident(self.typed.shown(id))
    }

    fn type_ref(self, name: &TypeRef) -> TokenStream {
        self.type_text(name).parse().expect("a type")
    }

    pub(super) fn type_text(self, TypeRef { id, argument }: &TypeRef) -> String {
        let name = word(self.typed.shown(id));
        match argument {
            None => name.into(),
            Some(TypeArgument::Impl) => format!("impl {name}"),
            Some(TypeArgument::Element) => format!("{name}<T>"),
            Some(TypeArgument::Lifetime(lifetime)) => format!("{name}<{lifetime}>"),
            Some(TypeArgument::Len(len)) => format!("{name}<{len}>"),
        }
    }

    pub(super) fn shape_type(self, shape: &Shape) -> TokenStream {
        self.shape_text(shape).parse().expect("a type")
    }

    pub(super) fn shape_text(self, shape: &Shape) -> String {
        match shape {
            Shape::Plain(ty) => self.speller.text(ty),
            Shape::Bool => "bool".into(),
            Shape::Element => "T".into(),
            Shape::ElementPointer { is_const: true } => "*const T".into(),
            Shape::ElementPointer { is_const: false } => "*mut T".into(),
            Shape::Text => "String".into(),
            Shape::Group(name, _) | Shape::Wrapped(name) | Shape::Handle(name, _) => {
                self.type_text(name)
            }
        }
    }

    pub(super) fn ty(self, ty: &Ty) -> TokenStream {
        let (inner, around): (&Ty, &dyn Fn(TokenStream) -> TokenStream) = match ty {
            Ty::Of(shape) => return self.shape_type(shape),
            Ty::Other(name) => return self.type_ref(name),
            Ty::Requested => return quote!(R::Output),
            Ty::Ref { to, is_mut: true } => (to, &|to| quote!(&mut #to)),
            Ty::Ref { to, is_mut: false } => (to, &|to| quote!(&#to)),
            Ty::Slice(item) => (item, &|item| quote!([#item])),
            Ty::Array(item, len) => (item, &|item| {
                let len = Literal::usize_unsuffixed(*len);
                quote!([#item; #len])
            }),
            Ty::Option(inner) => (inner, &|inner| quote!(Option<#inner>)),
            Ty::Vec(item) => (item, &|item| quote!(Vec<#item>)),
        };
        around(self.ty(inner))
    }

    /// From `fn` to the closing parenthesis.
    pub(super) fn head(self, name: &str, signature: &Signature, safety: Safety) -> TokenStream {
        let (name, qualifier) = (ident(name), (safety != Safety::Safe).then(|| quote!(unsafe)));
        let generics = signature.generics.iter().map(|(name, bound)| {
            let bound = bound.iter().map(|bound| {
                let (id, argument) = bound.split_at(bound.find('<').unwrap_or(bound.len()));
                let (id, argument) = (self.id(id), argument.parse::<TokenStream>().ok());
                quote!(#id #argument)
            });
            let name = ident(name);
            quote!(#name #(: #bound)*)
        });
        let generics = (!signature.generics.is_empty()).then(|| quote!(<#(#generics),*>));
        let receiver = signature
            .receiver
            .map(|is_mut| if is_mut { quote!(&mut self,) } else { quote!(&self,) });
        let params = signature.params.iter().map(|(name, ty)| {
            let (name, ty) = (ident(name), self.ty(ty));
            quote!(#name: #ty)
        });
        quote!(#qualifier fn #name #generics(#receiver #(#params),*))
    }

    /// Calls `emit` for each item, inside an `impl` of its owner.
    pub(super) fn by_owner<T: Copy>(
        self,
        items: &[T],
        signature: fn(&T) -> &Signature,
        emit: impl Fn(T, &mut Code),
    ) -> String {
        let (mut code, mut items) = (Code::new(super::NESTED_PRELUDE), items.to_vec());
        items.sort_by(|a, b| signature(a).owner.cmp(&signature(b).owner));
        for owned in items.chunk_by(|a, b| signature(a).owner == signature(b).owner) {
            let emit_all = |code: &mut Code| owned.iter().for_each(|&item| emit(item, code));
            match &signature(&owned[0]).owner {
                None => emit_all(&mut code),
                Some(owner) => {
                    let (generics, name) =
                        (owner.is_generic().then(|| quote!(<T: Element>)), self.type_ref(owner));
                    code.implement(quote!(#generics #name), emit_all);
                }
            }
        }
        code.finish()
    }

    /// `as _`, where a group's type is not the one that C has here.
    fn cast(self, raw: Integer, ty: &Type) -> Option<TokenStream> {
        (Some(raw) != self.sys.types.integer(ty)).then(|| quote!(as _))
    }

    /// `value`, as the C type `ty`.
    pub(super) fn lower(self, shape: &Shape, value: TokenStream, ty: &Type) -> TokenStream {
        match shape {
            Shape::Plain(_) | Shape::Element | Shape::Text => value,
            Shape::ElementPointer { .. } => quote!(#value.cast()),
            Shape::Bool => quote!(#value as _),
            Shape::Group(_, raw) => {
                let cast = self.cast(*raw, ty);
                quote!(#value.0 #cast)
            }
            Shape::Wrapped(_) | Shape::Handle(..) => quote!(#value.as_raw()),
        }
    }

    /// `raw`, of the C type `ty`, in its shape. A handle takes the reference over. It may be `unsafe`.
    pub(super) fn lift(self, shape: &Shape, raw: &TokenStream, ty: &Type) -> TokenStream {
        let path = shape.named().map(|name| self.id(&name.id));
        match shape {
            Shape::Plain(_) | Shape::Element => raw.clone(),
            Shape::ElementPointer { .. } => quote!(#raw.cast()),
            Shape::Bool => quote!(#raw != 0),
            Shape::Text => quote!(convert::text_at(#raw)),
            Shape::Group(_, integer) => {
                let cast = self.cast(*integer, ty);
                quote!(#path::from_raw(#raw #cast))
            }
            Shape::Wrapped(_) | Shape::Handle(..) => quote!(#path::from_raw(#raw)),
        }
    }
}
