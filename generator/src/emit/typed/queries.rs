//! The commands that answer queries, and a method for each query.

use super::arguments::Parts;
use super::commands::{by_owner, safety_comment, safety_section, signature};
use super::{Layer, NESTED_PRELUDE, PRELUDE};
use crate::emit::code::{Code, alias, ident, safety};
use crate::resolve::typed::{Answer, Function, Input, Query, Role, Safety, Shape};
use crate::resolve::types::Bare;
use heck::ToSnakeCase;
use khronogen_registry::overrides::Count;
use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};
use std::collections::BTreeMap;

impl<'a> Layer<'a> {
    /// `info_as`, which reads any type of answer; `info`, for bytes; and `info_text`.
    pub(super) fn info_functions(
        self,
        function: &'a Function<'a>,
        mut parts: Parts<'a>,
        code: &mut Code,
    ) {
        let name = &function.name;
        let Some((index, &Role::Answer { query, room, total }, _)) =
            function.params().find(|(_, role, _)| matches!(role, Role::Answer { .. }))
        else {
            return;
        };
        let is_unsafe = function.safety != Safety::Safe;
        let ask = self.ask(function, &parts, |_| None);
        let docs = format!(
            "The answer to a query, as bytes.\n\n{}{}",
            self.docs.command(function.command.ir),
            safety_section(function)
        );
        let (attributes, bytes, comment) = (
            self.attributes(function, name),
            signature(&parts, name, is_unsafe),
            safety_comment(function),
        );
        code.item(
            &docs,
            quote!(#attributes pub #bytes -> Result<Vec<u8>> { #comment unsafe { #ask } }),
        );
        if parts.params.len() == 1 && !is_unsafe && !function.queries.is_empty() {
            self.info_text(function, &parts, query, code);
        }

        let (entry, call) = self.entry_and_call(function, &parts);
        let [room, target, total] = [room, index, total].map(|index| parts.name(index));
        let query = parts.arguments[query].clone();
        parts.generics.push(quote!(A: Answer));
        let typed = signature(&parts, &format!("{name}_as"), true);
        let comment = safety("the caller's promise; `read` gives room for as much as it says.");
        let docs = "# Safety\n`A` is the answer's type, or bytes; the call is otherwise sound.";
        code.item(
            docs,
            quote! {
                #[inline]
                pub(crate) #typed -> Result<A> {
                    #entry
                    #comment
                    unsafe { A::read(&call, #query as _, |#room, #target, #total| #call) }
                }
            },
        );
    }

    /// Queries with one type of answer share an arm.
    fn info_text(self, function: &Function, parts: &Parts, query: usize, code: &mut Code) {
        let mut by_type: BTreeMap<String, (TokenStream, Vec<Literal>)> = BTreeMap::new();
        let mut seen = Vec::new();
        for query in function.queries.iter().filter(|query| query.answer != Answer::Buffers) {
            let khronogen_registry::ir::Value::Int(value) =
                self.model.constants[query.constant].ir.value
            else {
                continue;
            };
            if !seen.contains(&value) {
                seen.push(value);
                let ty = self.answer_type(&query.answer);
                by_type
                    .entry(ty.to_string())
                    .or_insert((ty, Vec::new()))
                    .1
                    .push(crate::emit::code::integer(value));
            }
        }
        let (receiver, query) = (parts.receiver.as_ref().map(|_| quote!(self.)), parts.name(query));
        let info_as = format_ident!("{}_as", function.name);
        let arms = by_type
            .values()
            .map(|(ty, values)| quote!(#(#values)|* => show(#receiver #info_as::<#ty>(#query))));
        let signature = signature(parts, &format!("{}_text", function.name), false);
        let comment = safety("each query is read as its own type, or as bytes.");
        let docs = "The answer to a query as text, with spaces in a list; as bytes if its type is not known.";
        code.item(docs, quote! {
            #[inline]
            #[allow(clippy::manual_range_patterns)]
            pub #signature -> Result<String> {
                #comment
                unsafe {
                    match #query.0 { #(#arms,)* _ => show(#receiver #info_as::<Vec<u8>>(#query)) }
                }
            }
        });
    }

    /// The call of `info_as`, with `replace`'s arguments in place of the function's own.
    fn ask(
        self,
        function: &Function,
        parts: &Parts,
        replace: impl Fn(usize) -> Option<TokenStream>,
    ) -> TokenStream {
        let (receiver, info_as) =
            (parts.receiver.as_ref().map(|_| quote!(self.)), format_ident!("{}_as", function.name));
        let arguments = parts
            .params
            .iter()
            .map(|(index, name, _)| replace(*index).unwrap_or_else(|| quote!(#name)));
        quote!(#receiver #info_as(#(#arguments),*))
    }

    pub(super) fn queries(self, functions: &[&'a Function<'a>]) -> String {
        let mut code = Code::new(NESTED_PRELUDE);
        by_owner(functions, &mut code, |function, code| {
            for query in function.queries.iter().filter(|query| query.answer != Answer::Buffers) {
                self.query(function, query, code);
            }
        });
        code.finish()
    }

    fn query(self, function: &'a Function<'a>, query: &Query, code: &mut Code) {
        let constant = &self.model.constants[query.constant];
        let mut parts = Parts::new(self, function, false);
        let selector = function.selector();
        let input = function
            .params()
            .find(|(.., facts)| facts.input == Some(true))
            .map(|(index, ..)| index);
        let Some(Role::Value(Shape::Group(group))) = selector.map(|index| &function.roles[index])
        else {
            return;
        };
        let member = self.typed.groups[group.0]
            .members
            .iter()
            .find(|member| member.constant == query.constant)
            .map(|member| ident(&member.name));
        let group_name = ident(&self.typed.groups[group.0].name);

        let ask = self.ask(function, &parts, |index| match query.input {
            _ if Some(index) == selector => Some(quote!(#group_name::#member)),
            Input::Nothing if Some(index) == input => Some(quote!(&[])),
            Input::One if Some(index) == input => {
                let name = parts.name(index);
                Some(quote!(&[#name]))
            }
            _ => None,
        });
        parts.params.retain(|(index, ..)| {
            Some(*index) != selector && (Some(*index) != input || query.input != Input::Nothing)
        });
        for (index, _, ty) in parts
            .params
            .iter_mut()
            .filter(|(index, ..)| Some(*index) == input && query.input == Input::One)
        {
            *ty = function.roles[*index]
                .input()
                .map(|item| self.shape_type(item))
                .unwrap_or_default();
        }

        let c_name = &constant.ir.name;
        let docs = format!(
            "`{c_name}`, by `{}`. {}{}",
            function.command.ir.name,
            self.docs.origin(c_name),
            safety_section(function)
        );
        let (alias, deprecated) =
            (alias(c_name, &query.method), self.docs.deprecated(constant.ir.deprecated.as_ref()));
        let (signature, ty) = (
            signature(&parts, &query.method, function.safety != Safety::Safe),
            self.answer_type(&query.answer),
        );
        let comment = safety("this is the type of its answer.");
        code.item(
            docs.trim_end(),
            quote! {
                #alias
                #deprecated
                #[inline]
                pub #signature -> Result<#ty> { #comment unsafe { #ask } }
            },
        );
    }

    fn answer_type(self, answer: &Answer) -> TokenStream {
        let Answer::Items(shape, count) = answer else {
            return if *answer == Answer::Text { quote!(String) } else { quote!(Vec<String>) };
        };
        let item = self.shape_type(shape);
        match count {
            Count::Optional if shape.handle().is_some() => quote!(Option<#item>),
            Count::One | Count::Optional => item,
            Count::Any => quote!(Vec<#item>),
            Count::Exactly(len) => {
                let len = Literal::usize_unsuffixed(*len);
                quote!([#item; #len])
            }
        }
    }

    /// Marks the generated types that an answer may be read into.
    pub(super) fn answers(self) -> String {
        let mut code = Code::new(PRELUDE);
        let mut by_type = BTreeMap::new();
        for query in self.typed.functions.iter().flat_map(|function| &function.queries) {
            if let Answer::Items(shape, _) = &query.answer {
                by_type.insert(self.shape_type(shape).to_string(), shape);
            }
        }
        for shape in by_type.into_values() {
            let ty = self.shape_type(shape);
            let plain = safety("it is laid out as in C, and any bytes are a value of it.");
            match shape {
                Shape::Handle(id, _) => {
                    let raw = ident(self.typed.handles[id.0].c_name);
                    let own = match self.is_lent(shape) {
                        true => quote! {
                            Self::COUNTER.admit(raw.cast())?;
                            ManuallyDrop::into_inner(Self::lent(raw))
                        },
                        false => quote!(Self::from_raw(raw)),
                    };
                    let comment = safety("the caller's promise.");
                    code.item(
                        "",
                        quote! {
                            impl Item for #ty {
                                type Raw = sys::#raw;

                                #[inline]
                                unsafe fn admit(raw: sys::#raw) -> Result<Option<Self>> {
                                    if raw.is_null() {
                                        return Ok(None);
                                    }
                                    #comment
                                    Ok(Some(unsafe { #own }))
                                }
                            }
                        },
                    );
                }
                Shape::Wrapped(name) => {
                    let twin = self.typed.structs.iter().find(|twin| twin.name == *name);
                    let text = twin.map(|twin| {
                        // A name comes first, as in clinfo's `name:version`.
                        let mut fields: Vec<_> = twin.fields.iter().collect();
                        fields.sort_by_key(|field| field.c_name != "name");
                        let parts = fields.iter().map(|field| {
                            let name = ident(&field.c_name.to_snake_case());
                            match field.c_name {
                                "name" => quote!(self.#name.to_string()),
                                _ => quote!(format!("{:?}", self.#name)),
                            }
                        });
                        quote!(#[inline] fn text(&self) -> String { [#(#parts),*].join(":") })
                    });
                    code.item("", quote!(#plain unsafe impl Data for #ty { #text }));
                }
                Shape::Plain(c_type)
                    if matches!(self.model.types.bare(c_type), Bare::Record(_)) =>
                {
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
