//! A program that uses every generated item as it is, so that the compiler can judge a change.

use khronogen::diff::Files;
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Attribute, Expr, FnArg, ImplItem, Item, Signature, Visibility};

const GENERATED: &str = "sys/constants/ sys/types/ sys/commands/ sys/macros.rs groups/ methods/ \
    queries/ lists.rs structs.rs";

/// A module for the root of a crate. It compiles where all that `module` has in `files` is intact.
pub fn of(files: &Files, module: &str) -> String {
    let mut text = String::from("#![allow(warnings)]\n");
    for (index, (name, code)) in files.iter().enumerate() {
        let Some(path) = name.strip_prefix(&format!("{module}/")) else { continue };
        if GENERATED.split(' ').any(|start| path.starts_with(start)) {
            let layer = if path.starts_with("sys/") { "::sys" } else { "" };
            text += &format!(
                "mod m{index} {{ use crate::{module}{layer}::*; use {{crate::support::*, std::ffi::*}};\n"
            );
            for item in syn::parse_file(code).unwrap().items {
                text += &format!("{}\n", probe(&item));
            }
            text += "}\n";
        }
    }
    text
}

fn cfgs(attrs: &[Attribute]) -> TokenStream {
    let cfgs = attrs.iter().filter(|attr| attr.path().is_ident("cfg"));
    quote!(#(#cfgs)*)
}

fn is_public(visibility: &Visibility) -> bool {
    matches!(visibility, Visibility::Public(_))
}

fn probe(item: &Item) -> TokenStream {
    let (attrs, body) = match item {
        Item::Const(syn::ItemConst { attrs, ident, ty, expr, .. }) => {
            let is_number = matches!(**expr, Expr::Lit(_) | Expr::Unary(_))
                && !matches!(**ty, syn::Type::Reference(_));
            let value = is_number.then(|| quote!(assert!(#ident == #expr);));
            (attrs, quote!(let _: &#ty = &#ident; #value))
        }
        Item::Type(syn::ItemType { attrs, ident, ty, .. }) => {
            let ty = match quote!(#ty).to_string().split_once(" < of") {
                Some((kind, _)) => format!("crate::support::{kind}<_>").parse().unwrap(),
                None => quote!(#ty),
            };
            (attrs, quote!(let _: Option<&#ty> = None::<&#ident>;))
        }
        Item::Struct(syn::ItemStruct { attrs, ident, fields, .. })
            if fields.iter().all(|field| is_public(&field.vis) && field.ident.is_some()) =>
        {
            let names = Vec::from_iter(fields.iter().map(|field| &field.ident));
            let (types, later) = (fields.iter().map(|field| &field.ty), names.iter().skip(1));
            let earlier = &names[..names.len() - 1];
            let body = quote! {
                let _ = |#ident { #(#names),* }| { #(let _: &#types = &#names;)* };
                #(assert!(std::mem::offset_of!(#ident, #earlier) <= std::mem::offset_of!(#ident, #later));)*
            };
            (attrs, body)
        }
        Item::Struct(syn::ItemStruct { attrs, ident, .. })
        | Item::Union(syn::ItemUnion { attrs, ident, .. }) => {
            (attrs, quote!(let _: Option<&#ident> = None;))
        }
        Item::Fn(function) => (&function.attrs, pointer(&function.sig, quote!())),
        Item::Impl(block) if block.trait_.is_none() => {
            let syn::ItemImpl { attrs, generics, self_ty, items, .. } = block;
            let (cfgs, items) = (cfgs(attrs), items.iter().map(member));
            return quote!(#cfgs impl #generics #self_ty { #(#items)* });
        }
        _ => return quote!(),
    };
    let cfgs = cfgs(attrs);
    let generics = if let Item::Fn(it) = item { Some(&it.sig.generics) } else { None };
    match generics {
        Some(generics) => quote!(#cfgs const _: () = { fn probe #generics() { #body } };),
        None => quote!(#cfgs const _: () = { #body };),
    }
}

fn member(item: &ImplItem) -> TokenStream {
    let (attrs, name, generics, body) = match item {
        ImplItem::Const(syn::ImplItemConst { attrs, vis, ident, .. }) if is_public(vis) => {
            (attrs, ident, None, quote!(let _: Self = Self::#ident;))
        }
        ImplItem::Fn(syn::ImplItemFn { attrs, vis, sig, .. }) if is_public(vis) => {
            (attrs, &sig.ident, Some(&sig.generics), pointer(sig, quote!(Self::)))
        }
        _ => return quote!(),
    };
    let (cfgs, name) = (cfgs(attrs), format_ident!("probe_{}", name));
    quote!(#cfgs fn #name #generics() { #body })
}

/// Takes the function as a pointer of the type that it has now.
fn pointer(signature: &Signature, path: TokenStream) -> TokenStream {
    let Signature { safety, ident, generics, inputs, output, .. } = signature;
    let inputs = inputs.iter().map(|input| match input {
        FnArg::Typed(param) if matches!(*param.ty, syn::Type::ImplTrait(_)) => quote!(i32),
        FnArg::Typed(syn::PatType { ty, .. }) => quote!(#ty),
        FnArg::Receiver(this) => quote!(#this)
            .to_string()
            .replace("mut self", "mut Self")
            .replace("self", "Self")
            .trim_start_matches("mut ")
            .parse()
            .unwrap(),
    });
    let arguments = generics.type_params().map(|param| &param.ident);
    quote!(let _: #safety fn(#(#inputs),*) #output = #path #ident::<#(#arguments),*>;)
}
