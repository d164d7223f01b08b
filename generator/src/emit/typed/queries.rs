//! The commands that answer queries, and a method for each query.

use super::commands::{safety_comment, safety_section};
use super::convert::{declared, local};
use super::{Layer, PRELUDE};
use crate::emit::code::{Code, ident, integer, safety};
use crate::plan::{
    Answers, Argument, Bare, Function, Query, QueryArgument, Safety, Shape, Signature, Ty,
};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use std::collections::BTreeMap;

/// The function that reads the answers of the one called `name`.
fn reader(name: &str, signature: &Signature) -> TokenStream {
    let (receiver, name) = (signature.receiver.map(|_| quote!(self.)), format_ident!("{name}_as"));
    quote!(#receiver #name)
}

impl Layer<'_> {
    /// `info`, for bytes; `info_text`; and `info_as`, which reads any type of answer.
    pub(super) fn info_functions(self, function: &Function, answers: &Answers, code: &mut Code) {
        let (name, mut signature) = (&function.name.rust, function.signature.clone());
        let (reader, given) =
            (reader(name, &signature), signature.params.iter().map(|it| local(&it.0)));
        let docs = format!(
            "The answer to a query, as bytes.\n\n{}{}",
            self.docs.command(function.command),
            safety_section(function.safety)
        );
        let (attributes, head) =
            (self.attributes(function), self.head(name, &signature, function.safety));
        let comment = safety_comment(function.safety);
        code.item(&docs, quote!(#attributes #head -> Result<Vec<u8>> { #comment unsafe { #reader(#(#given),*) } }));
        if !answers.types.is_empty() && function.name.is_public {
            self.info_text(function, &answers.types, &reader, code);
        }

        let (entry, call) = self.entry_and_call(function);
        let filled =
            function.filling.iter().flat_map(|it| it.room.iter().chain([&it.items, &it.total]));
        let filled = filled.map(|name| local(name));
        let selector = &function.arguments[answers.selector];
        let inner = matches!(selector, Argument::Value(_, Shape::Group(..))).then(|| quote!(.0));
        let query = selector.local().map(local).map_or(quote!(0), |name| quote!(#name #inner));
        signature.generics.push(("A", Some("Answer".to_owned())));
        let head = self.head(&format!("{name}_as"), &signature, Safety::Unsafe(None));
        let comment = safety("the caller's promise; `read` gives room for as much as it says.");
        let body =
            quote!(#entry #comment unsafe { A::read(&call, #query as _, |#(#filled),*| #call) });
        let docs = "# Safety\n`A` is the answer's type, or bytes; the call is otherwise sound.";
        code.item(docs, quote!(#[inline] pub(crate) #head -> Result<A> { #body }));
    }

    /// Queries with one type of answer share an arm.
    fn info_text(
        self,
        function: &Function,
        types: &[(i128, Ty)],
        reader: &TokenStream,
        code: &mut Code,
    ) {
        let mut by_type = BTreeMap::new();
        for (value, ty) in types.iter().map(|(value, ty)| (integer(*value), self.ty(ty))) {
            by_type.entry(ty.to_string()).or_insert((ty, Vec::new())).1.push(value);
        }
        let query = local(&function.signature.params[0].0);
        let arms = by_type
            .values()
            .map(|(ty, values)| quote!(#(#values)|* => show(#reader::<#ty>(#query))));
        let head =
            self.head(&format!("{}_text", function.name.rust), &function.signature, Safety::Safe);
        let comment = safety("each query is read as its own type, or as bytes.");
        let docs = "The answer to a query as text, with spaces in a list; as bytes if its type is not known.";
        let body = quote!(match #query.0 { #(#arms,)* _ => show(#reader::<Vec<u8>>(#query)) });
        let attributes = quote!(#[inline] #[allow(clippy::manual_range_patterns)]);
        code.item(
            docs,
            quote!(#attributes pub #head -> Result<String> { #comment unsafe { #body } }),
        );
    }

    pub(super) fn queries(self, queries: &[&Query]) -> String {
        self.by_owner(queries, |it| &it.signature, |query, code| self.query(query, code))
    }

    fn query(
        self,
        Query { name, signature, safety: judged, by, arguments, .. }: &Query,
        code: &mut Code,
    ) {
        let arguments = arguments.iter().map(|argument| match argument {
            QueryArgument::Passed(name) => quote::ToTokens::into_token_stream(local(name)),
            QueryArgument::Selector(group, member) => {
                let (group, member) = (self.id(&group.id), ident(member));
                quote!(#group::#member)
            }
            QueryArgument::Input(one) => {
                let one = one.as_deref().map(local);
                quote!(&[#one])
            }
        });
        let (c_name, origin) = (name.c_name, self.docs.origin(name.c_name));
        let docs = format!("`{c_name}`, by `{}`. {origin}{}", by.c_name, safety_section(*judged));
        let deprecated = self
            .docs
            .deprecated(self.sys.constant(c_name).and_then(|it| it.ir.deprecated.as_ref()));
        let ((alias, visibility), head) =
            (declared(name), self.head(&name.rust, signature, *judged));
        let (ty, reader) = (self.ty(&signature.results[0]), reader(&by.rust, signature));
        let comment = safety("this is the type of its answer.");
        let body = quote!(#comment unsafe { #reader(#(#arguments),*) });
        code.item(
            docs.trim_end(),
            quote!(#alias #deprecated #[inline] #visibility #head -> Result<#ty> { #body }),
        );
    }

    /// Marks the generated types that an answer may be read into.
    pub(super) fn answers(self) -> String {
        let mut code = Code::new(PRELUDE);
        let in_text =
            self.typed.functions.iter().flat_map(Function::answers).flat_map(|it| &it.types);
        let types = self
            .typed
            .queries
            .iter()
            .map(|it| &it.signature.results[0])
            .chain(in_text.map(|it| &it.1));
        let shapes =
            BTreeMap::from_iter(types.filter_map(Ty::shape).map(|it| (it.ty().to_string(), it)));
        for shape in shapes.into_values() {
            let ty = self.shape_type(shape);
            let plain = safety("it is laid out as in C, and any bytes are a value of it.");
            match shape {
                Shape::Handle(name, _) => {
                    let raw = self
                        .typed
                        .handles
                        .iter()
                        .find(|it| it.id == name.id)
                        .map(|it| ident(it.c_names[0]));
                    let own = match shape.is_lent() {
                        true => quote! {
                            Self::COUNTER.admit(raw.cast())?;
                            ManuallyDrop::into_inner(Self::lent(raw))
                        },
                        false => quote!(Self::from_raw(raw)),
                    };
                    let comment = safety("the caller's promise.");
                    let admit = quote! {
                        #[inline]
                        unsafe fn admit(raw: sys::#raw) -> Result<Option<Self>> {
                            if raw.is_null() {
                                return Ok(None);
                            }
                            #comment
                            Ok(Some(unsafe { #own }))
                        }
                    };
                    code.item("", quote!(impl Item for #ty { type Raw = sys::#raw; #admit }));
                }
                Shape::Wrapped(name) => {
                    let text =
                        self.typed.structs.iter().find(|twin| twin.id == name.id).map(|twin| {
                            // A name comes first, as in clinfo's `name:version`.
                            let mut fields: Vec<_> = twin.fields.iter().collect();
                            fields.sort_by_key(|field| field.0 != "name");
                            let parts = fields.iter().map(|(name, shape)| {
                                match (ident(name), shape.named()) {
                                    (field, Some(of)) if of.id == "TextField" => {
                                        quote!(self.#field.to_string())
                                    }
                                    (field, _) => quote!(format!("{:?}", self.#field)),
                                }
                            });
                            quote!(#[inline] fn text(&self) -> String { [#(#parts),*].join(":") })
                        });
                    code.item("", quote!(#plain unsafe impl Data for #ty { #text }));
                }
                Shape::Plain(c_type) if matches!(self.sys.types.bare(c_type), Bare::Record(_)) => {
                    code.item("", quote!(#plain unsafe impl Data for #ty {}));
                    let name = c_type.to_string();
                    let print = quote! {
                        #[inline]
                        fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                            f.debug_struct(#name).finish_non_exhaustive()
                        }
                    };
                    code.item("", quote!(impl std::fmt::Debug for #ty { #print }));
                }
                _ => {}
            }
        }
        code.finish()
    }
}
