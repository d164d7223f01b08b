//! The public items of a generated Rust file.

use super::gates::{AnyOf, features, implies, predicate, targets};
use super::items::numbers_the_spec;
use super::sameness::{Aliases, backwards};
use quote::{ToTokens, quote};
use std::collections::HashSet;
use syn::{Attribute, FnArg, ImplItem, Item, LitStr, Signature, TraitItem, Visibility};

/// A public item, without its documentation and its body.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct PublicItem {
    /// Its name, after its type's if it has one: `MemFlags::READ_ONLY`.
    pub path: String,
    /// Its `doc(alias)`, or else its own name. In `sys` that is the C name.
    pub name: String,
    /// Whether `name` is from a `doc(alias)`.
    pub has_alias: bool,
    /// The tokens of a declaration that stands alone.
    declaration: String,
    /// All that a caller depends on, but for `unsafe` and `const`.
    shape: String,
    /// Where it is, one bit for each target.
    pub targets: u8,
    /// Each must be met.
    features: Vec<AnyOf>,
    /// That of a constant, also where it is no part of `shape`.
    value: String,
    is_unsafe: bool,
    is_const: bool,
}

impl PublicItem {
    /// Whether code that uses `old` does the same with this, on the targets that have both.
    pub fn can_replace(&self, old: &Self, aliases: &[Aliases; 2]) -> bool {
        implies(&old.features, &self.features) && self.is_like(old, aliases)
    }

    /// The same, given the features of both.
    pub fn is_like(&self, old: &Self, [before, after]: &[Aliases; 2]) -> bool {
        // An alias whose meaning has changed is a change of its own.
        let is_same = |new: &str, old: &str| {
            let is_expanded = |aliases: &Aliases| aliases.expand(old) == after.expand(new);
            new == old || is_expanded(after) || is_expanded(before)
        };
        (self.path == old.path
            || after.expand(&self.path) == after.expand(&old.path)
                && !old.shape.starts_with(" type"))
            // A struct at which a chain can now start has only gained.
            && (is_same(&self.shape, &old.shape)
                || is_same(&self.shape, &old.shape.replace("p_next : Link", "p_next : Next")))
            && (self.name == old.name || self.value == old.value)
            && (old.is_unsafe || !self.is_unsafe)
            && (self.is_const || !old.is_const)
    }

    /// Whether it offers no more than `old`, which it can replace.
    pub fn only_respells(&self, old: &Self) -> bool {
        (self.is_unsafe, self.is_const, self.targets) == (old.is_unsafe, old.is_const, old.targets)
    }

    /// The features that it takes beside its unit's own.
    pub fn features(&self) -> String {
        let any = |names: &AnyOf| Vec::from_iter(names.iter().map(String::as_str)).join(" or ");
        Vec::from_iter(self.features.iter().map(any)).join(", and ")
    }

    /// The type that it is, or is a part of.
    pub fn owner(&self) -> &str {
        self.path.split("::").next().unwrap_or_default()
    }

    /// Whether it is a constant of a type.
    pub fn is_member(&self) -> bool {
        self.path.contains("::") && self.declaration.starts_with("const ") && !self.is_const
    }

    /// The declaration on one line, with the item's path in place of its name.
    pub fn text(&self, module: &str) -> String {
        let printed = syn::parse_str(&self.declaration).map(|file| prettyplease::unparse(&file));
        let printed = printed.as_ref().unwrap_or(&self.declaration);
        let mut line = Vec::from_iter(printed.split_whitespace()).join(" ");
        for (noise, rest) in [("( ", "("), (", )", ")"), (", }", " }"), (" {}", ""), (" = _", "")] {
            line = line.replace(noise, rest);
        }
        let name = self.path.rsplit("::").next().unwrap_or_default();
        line.trim_end_matches(';').replacen(
            &format!(" {name}"),
            &format!(" {module}{}", self.path),
            1,
        )
    }
}

/// Every public item of `items`, those in `impl` blocks and inline modules included.
/// `gates` are the `cfg`s of their module, and `private` the types and traits that users cannot name.
/// `with_values` is whether the values of constants and the bodies of `const fn`s count.
pub fn public_items(
    items: &[Item],
    gates: &[Attribute],
    private: &HashSet<&str>,
    with_values: bool,
) -> Vec<PublicItem> {
    let mut found = Found { items: Vec::new(), owner: None, gates, private, with_values };
    items.iter().for_each(|item| found.item(item));
    found.items
}

struct Found<'p> {
    gates: &'p [Attribute],
    private: &'p HashSet<&'p str>,
    with_values: bool,
    items: Vec<PublicItem>,
    /// The `impl` or trait that is being read: its type's name, its header and its `cfg`s.
    owner: Option<(String, String, Vec<Attribute>)>,
}

impl Found<'_> {
    fn item(&mut self, item: &Item) {
        match item {
            Item::Mod(module) if is_public(&module.vis) => {
                module.content.iter().flat_map(|(_, items)| items).for_each(|item| self.item(item));
            }
            Item::Fn(f) if is_public(&f.vis) => self.function(&f.attrs, &f.sig, Some(&f.block)),
            Item::Const(c) if is_public(&c.vis) => {
                self.constant(&c.attrs, &c.ident, &c.ty, &c.expr)
            }
            Item::Type(syn::ItemType { attrs, vis, ident, generics, ty, .. }) if is_public(vis) => {
                // The type that tells one group or handle from another is hidden.
                let is_family = |of: &&syn::Ident| {
                    ["Flags", "Value", "Properties", "Handle"].iter().any(|it| of == it)
                };
                let (ty, shape) = match last_name(ty).filter(is_family) {
                    Some(of) => (quote!(#of<_>), quote!(#of #generics)),
                    None => (quote!(#ty), quote!(type #generics = #ty)),
                };
                self.push(
                    attrs,
                    ident,
                    quote!(type #ident #generics = #ty;),
                    shape,
                    (false, false),
                );
            }
            Item::Struct(syn::ItemStruct { attrs, vis, ident, generics, fields, .. })
                if is_public(vis) =>
            {
                self.record(attrs, ident, quote!(struct #ident #generics), fields);
            }
            Item::Union(syn::ItemUnion { attrs, vis, ident, fields, .. }) if is_public(vis) => {
                let mut fields = Vec::from_iter(&fields.named);
                fields.sort_by_key(|field| &field.ident);
                self.record(attrs, ident, quote!(union #ident), fields);
            }
            Item::Enum(syn::ItemEnum { attrs, vis, ident, generics, variants, .. })
                if is_public(vis) =>
            {
                self.add(attrs, ident, quote!(enum #ident #generics {}));
                self.within(attrs, ident, ident, |found| {
                    for syn::Variant { attrs, ident, fields, .. } in variants {
                        found.add(attrs, ident, quote!(variant #ident #fields));
                    }
                });
            }
            Item::Trait(t) if is_public(&t.vis) => {
                let syn::ItemTrait { attrs, unsafety, ident, generics, supertraits, .. } = t;
                self.add(attrs, ident, quote!(#unsafety trait #ident #generics: #supertraits {}));
                self.within(attrs, ident, ident, |found| {
                    for item in &t.items {
                        if let TraitItem::Fn(f) = item {
                            found.function(&f.attrs, &f.sig, None);
                        }
                    }
                });
            }
            Item::Impl(block) => self.implementation(block),
            _ => {}
        }
    }

    fn implementation(&mut self, block: &syn::ItemImpl) {
        let syn::ItemImpl { attrs, generics, self_ty, items, .. } = block;
        let Some(ident) = last_name(self_ty) else { return };
        if let Some((name, _)) = &block.trait_ {
            let types = items.iter().filter(|item| matches!(item, ImplItem::Type(_)));
            return match name.segments.last().map(|last| last.ident.to_string()).as_deref() {
                Some("Keys" | "Sealed") => {}
                Some(name)
                    if self.private.contains(name)
                        || self.private.contains(&*ident.to_string()) => {}
                // It gives the C type of the flag or value type that it names.
                Some("Group") => items.iter().filter_map(name_given).for_each(|ident| {
                    let types = types.clone();
                    self.add(attrs, &ident, quote!(impl Group for #ident { #(#types)* }));
                }),
                // Its lifetimes follow from whether a chain can start at the struct.
                Some("Extends") => {
                    let root = name.segments.last().map(|last| last.arguments.to_token_stream());
                    let root = root.into_iter().flatten().nth(1);
                    self.add(attrs, ident, quote!(impl Extends<#root> for #ident {}));
                }
                _ => {
                    self.add(attrs, ident, quote!(impl #generics #name for #self_ty { #(#types)* }))
                }
            };
        }
        // The members that a theme adds stand in another module, which names the type by its path.
        let header = quote!(#generics #self_ty).to_string().replace("of :: ", "");
        self.within(attrs, ident, header, |found| {
            for item in items {
                match item {
                    ImplItem::Fn(f) if is_public(&f.vis) => {
                        found.function(&f.attrs, &f.sig, Some(&f.block))
                    }
                    ImplItem::Const(c) if is_public(&c.vis) => {
                        found.constant(&c.attrs, &c.ident, &c.ty, &c.expr)
                    }
                    _ => {}
                }
            }
        });
    }

    fn within(
        &mut self,
        attrs: &[Attribute],
        name: &syn::Ident,
        header: impl ToString,
        read: impl FnOnce(&mut Self),
    ) {
        let cfgs = attrs.iter().filter(|attr| attr.path().is_ident("cfg")).cloned().collect();
        self.owner = Some((name.to_string(), header.to_string(), cfgs));
        read(self);
        self.owner = None;
    }

    /// Where a program can write a value of it, its fields count as a whole.
    fn record<'a>(
        &mut self,
        attrs: &[Attribute],
        name: &syn::Ident,
        head: impl ToTokens,
        fields: impl IntoIterator<Item = &'a syn::Field>,
    ) {
        let fields = fields.into_iter().enumerate().map(|(index, field)| {
            let name = field.ident.clone().unwrap_or_else(|| quote::format_ident!("_{index}"));
            let ty = &field.ty;
            is_public(&field.vis).then(|| quote!(#name: #ty))
        });
        let fields = Vec::from_iter(fields);
        let is_open = attrs.iter().any(|attr| attr.path().is_ident("non_exhaustive"));
        if !is_open && fields.iter().all(Option::is_some) {
            return self.add(attrs, name, quote!(#head { #(#fields),* }));
        }
        self.add(attrs, name, quote!(#head {}));
        fields.iter().flatten().for_each(|field| self.add(&[], name, quote!(#head { #field })));
    }

    fn constant(
        &mut self,
        attrs: &[Attribute],
        name: &syn::Ident,
        ty: &syn::Type,
        value: &syn::Expr,
    ) {
        let shown = match self.with_values && !numbers_the_spec(&name.to_string()) {
            true => quote!(#value),
            false => quote!(_),
        };
        let known = self.items.len();
        self.add(attrs, name, quote!(const #name: #ty = #shown;));
        if let Some(added) = self.items.get_mut(known).filter(|it| it.has_alias) {
            added.value = quote!(#value).to_string();
        }
    }

    fn function(&mut self, attrs: &[Attribute], signature: &Signature, body: Option<&syn::Block>) {
        let Signature { constness, ident, generics, inputs, output, .. } = signature;
        let body = body.filter(|_| self.with_values && constness.is_some());
        let body = body.to_token_stream().to_string();
        let body = backwards(&body).into_iter().map(|token| {
            let is_it = |it: &FnArg| matches!(it, FnArg::Typed(it) if it.pat.to_token_stream().to_string() == token);
            inputs.iter().position(is_it).map_or(token.to_owned(), |index| format!("${index}"))
        });
        let inputs = inputs.iter().map(|input| match input {
            FnArg::Receiver(receiver) => receiver.to_token_stream(),
            FnArg::Typed(param) => param.ty.to_token_stream(),
        });
        let bounds = &generics.where_clause;
        let shape = quote!(#generics (#(#inputs),*) #output #bounds #(#body)*);
        let is_unsafe = matches!(signature.safety, syn::Safety::Unsafe(_));
        self.push(attrs, ident, quote!(#signature {}), shape, (is_unsafe, constness.is_some()));
    }

    fn add(&mut self, attrs: &[Attribute], name: &syn::Ident, declaration: impl ToTokens) {
        self.push(attrs, name, &declaration, &declaration, (false, false));
    }

    fn push(
        &mut self,
        attrs: &[Attribute],
        name: &syn::Ident,
        declaration: impl ToTokens,
        shape: impl ToTokens,
        (is_unsafe, is_const): (bool, bool),
    ) {
        let is_hidden =
            |attr: &Attribute| attr.parse_args::<syn::Ident>().is_ok_and(|it| it == "hidden");
        if attrs.iter().any(is_hidden) {
            return;
        }
        let (path, header, cfgs) = match &self.owner {
            Some((owner, header, cfgs)) => (format!("{owner}::{name}"), header.as_str(), &cfgs[..]),
            None => (name.to_string(), "", &[][..]),
        };
        let matters = |attr: &&Attribute| {
            ["cfg", "derive", "repr"].iter().any(|name| attr.path().is_ident(name))
        };
        let kept: Vec<_> = cfgs.iter().chain(attrs).filter(matters).collect();
        let targets_of = |attr: &Attribute| targets(&predicate(attr)?);
        let features_of = |attr: &Attribute| features(&predicate(attr)?);
        let others = kept.iter().filter(|it| targets_of(it).is_none() && features_of(it).is_none());
        let alias = attribute_values(attrs, "doc", "alias").into_iter().next();
        self.items.push(PublicItem {
            path,
            has_alias: alias.is_some(),
            name: alias.unwrap_or_else(|| name.to_string()),
            declaration: quote!(#(#kept)* #declaration).to_string(),
            shape: format!("{header} {}", quote!(#(#others)* #shape)),
            targets: kept
                .iter()
                .filter_map(|attr| targets_of(attr))
                .fold(u8::MAX, |all, it| all & it),
            features: self.gates.iter().chain(kept).filter_map(features_of).collect(),
            value: String::new(),
            is_unsafe,
            is_const,
        });
    }
}

/// The value of each `#[attribute(key = "value")]`, and the first of each `#[attribute(key("value", …))]`.
pub fn attribute_values(attrs: &[Attribute], attribute: &str, key: &str) -> Vec<String> {
    let value = |attr: &Attribute| {
        match attr.parse_args::<syn::Meta>().ok().filter(|meta| meta.path().is_ident(key))? {
            syn::Meta::NameValue(pair) => syn::parse2(pair.value.into_token_stream()).ok(),
            syn::Meta::List(list) => syn::parse2(list.tokens.into_iter().take(1).collect()).ok(),
            syn::Meta::Path(_) => None,
        }
        .map(|value: LitStr| value.value())
    };
    attrs.iter().filter(|attr| attr.path().is_ident(attribute)).filter_map(value).collect()
}

pub(super) fn last_name(ty: &syn::Type) -> Option<&syn::Ident> {
    let syn::Type::Path(path) = ty else { return None };
    Some(&path.path.segments.last()?.ident)
}

/// The text of `const NAME`.
fn name_given(item: &ImplItem) -> Option<syn::Ident> {
    let ImplItem::Const(constant) = item else { return None };
    syn::parse2::<LitStr>(constant.expr.to_token_stream()).ok()?.parse().ok()
}

fn is_public(visibility: &Visibility) -> bool {
    matches!(visibility, Visibility::Public(_))
}
