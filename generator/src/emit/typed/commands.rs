//! The typed function of each command.

use super::arguments::{Parts, pointee};
use super::{Layer, NESTED_PRELUDE};
use crate::emit::code::{Code, alias, ident, safety, type_name};
use crate::emit::rust_type::cfg;
use crate::resolve::typed::{Function, Owner, Receiver, Returns, Role, Safety, Shape};
use proc_macro2::{TokenStream, TokenTree};
use quote::{format_ident, quote};

impl<'a> Layer<'a> {
    pub(super) fn commands(self, functions: &[&'a Function<'a>]) -> String {
        let mut code = Code::new(NESTED_PRELUDE);
        by_owner(functions, &mut code, |function, code| {
            let closure = function.params().find(|(_, role, _)| matches!(role, Role::Closure(_)));
            match closure {
                Some((.., facts)) if facts.nullable == Some(true) => {
                    self.function(function, &function.name, false, code);
                    self.function(
                        function,
                        &format!("{}_with_callback", function.name),
                        true,
                        code,
                    );
                }
                _ => self.function(function, &function.name, closure.is_some(), code),
            }
        });
        code.finish()
    }

    fn function(self, function: &'a Function<'a>, name: &str, with_closure: bool, code: &mut Code) {
        let command = function.command.ir;
        let parts = Parts::new(self, function, with_closure);
        if function.answers_queries() {
            return self.info_functions(function, parts, code);
        }
        let (returns, body) = self.body(function, &parts, with_closure);
        let docs =
            self.docs.command(command) + &self.notes(function, &parts) + &safety_section(function);
        let attributes = self.attributes(function, name);
        let signature = signature(&parts, name, function.safety != Safety::Safe);
        code.item(&docs, quote!(#attributes pub #signature #returns { #body }));
    }

    pub(super) fn attributes(self, function: &Function, name: &str) -> TokenStream {
        let command = function.command.ir;
        let (cfg, alias, deprecated) = (
            cfg(command.condition),
            alias(&command.name, name),
            self.docs.deprecated(command.deprecated.as_ref()),
        );
        quote!(#cfg #alias #deprecated #[inline])
    }

    fn notes(self, function: &Function, parts: &Parts) -> String {
        let in_elements = function
            .params()
            .filter(|(.., facts)| facts.elements == Some(true) && function.is_generic());
        let in_elements: Vec<_> =
            in_elements.map(|(index, ..)| format!("`{}`", parts.name(index))).collect();
        let mut notes = String::new();
        if !in_elements.is_empty() {
            notes += &format!(
                "\nIn elements of `T`, not in bytes: {}.\n",
                crate::emit::docs::list(&in_elements)
            );
        }
        if parts.blocks() {
            notes += "\nIt may wait, so inside a callback it is an error.\n";
        }
        notes
    }

    /// The statements up to the call, and the call itself.
    pub(super) fn entry_and_call(
        self,
        function: &Function,
        parts: &Parts,
    ) -> (TokenStream, TokenStream) {
        let name = ident(&function.command.ir.name);
        let Parts { objects, setup, last_setup, arguments, .. } = parts;
        if !self.typed.is_fallible() {
            return (quote!(#(#setup)*), quote!(self.table.#name(#(#arguments),*)));
        }
        let carrier = function.owner.is_carrier().then(|| quote!(self.0.));
        let may_block = parts.blocks().then(|| quote!(call.may_block()?;));
        let check = self.hook(function.command.facts.check.as_deref()).map(|check| {
            let given = parts.given();
            quote!(#check(call.command, #(#given),*)?;)
        });
        let (mut objects, mut named) = (quote!(&[#(#objects),*]), None);
        if last_setup.is_some() {
            named = Some(quote!(let all_objects: &[&dyn Object] = #objects;));
            objects = quote!(all_objects);
        }
        let entry = quote! {
            #named
            let call = #carrier enter(Command::#name, #objects)?;
            #may_block
            #check
            #(#setup)*
            #last_setup
        };
        (entry, quote!(call.#name(#(#arguments),*)))
    }

    /// `-> T`, and the statements.
    fn body(
        self,
        function: &Function,
        parts: &Parts,
        with_closure: bool,
    ) -> (Option<TokenStream>, TokenStream) {
        let (entry, call) = self.entry_and_call(function, parts);
        let (mut steps, mut results) = self.outcome(function, parts, call.clone());
        let closure = function.roles.iter().find_map(|role| match role {
            Role::Closure(index) => Some(&self.typed.callbacks[*index]),
            _ => None,
        });
        match (
            closure.map(|callback| self.hook(callback.facts.until.as_deref())),
            results.first_mut(),
        ) {
            (Some(None), _) if with_closure => steps.push(quote!(closure.keep())),
            (Some(Some(until)), Some((_, made))) if with_closure => {
                *made = quote!(#until(#made, closure))
            }
            (Some(Some(until)), None) if with_closure => steps.push(quote!(#until(self, closure))),
            _ => {}
        }

        let on_made = self.hook(function.command.facts.on_made.as_deref());
        if let Some((on_made, (_, made))) = on_made.zip(results.first_mut()) {
            let parents = &parts.parents;
            *made = quote!(#on_made(#made #(, #parents)*));
        }

        let (types, values): (Vec<_>, Vec<_>) = results.into_iter().unzip();
        let tuple = |items: &[TokenStream]| {
            if let [one] = items { one.clone() } else { quote!((#(#items),*)) }
        };
        let (ty, value) = (tuple(&types), tuple(&values));
        let only_checks =
            values.is_empty() && steps.len() == 1 && function.returns == Returns::Status;
        let (returns, block) = match self.typed.is_fallible() {
            // The check's own result is the function's.
            true if only_checks => (Some(quote!(-> Result<()>)), self.check(function, &call)),
            true => {
                // A request's result alone is a `Result` already.
                let mut tokens: Vec<_> = value.clone().into_iter().collect();
                let last = match tokens.pop() {
                    Some(TokenTree::Punct(end)) if end.as_char() == '?' => quote!(#(#tokens)*),
                    _ => quote!(Ok(#value)),
                };
                (Some(quote!(-> Result<#ty>)), quote!(#(#steps;)* #last))
            }
            false if values.is_empty() => (None, quote!(#(#steps);*)),
            false => (Some(quote!(-> #ty)), quote!(#(#steps;)* #value)),
        };
        let safety = safety_comment(function);
        (returns, quote!(#entry #safety unsafe { #block }))
    }

    /// The `Result` that `status` stands for.
    fn check(self, function: &Function, status: &TokenStream) -> TokenStream {
        let on_error = self.on_error(function);
        quote!(call.check(#status) #on_error)
    }

    /// The `map_err` that lets the command's hook amend an error.
    fn on_error(self, function: &Function) -> Option<TokenStream> {
        let amend = self.hook(function.command.facts.on_error.as_deref())?;
        let subject = match (&function.returns, function.receiver) {
            (Returns::Value(_), _) => quote!(result),
            (_, Receiver::Param(_)) => quote!(self),
            _ => quote!(()),
        };
        Some(quote!(.map_err(|error| #amend(error, #subject))))
    }

    /// The statements that make the call and check it, and each result's type and expression.
    fn outcome(
        self,
        function: &Function,
        parts: &Parts,
        call: TokenStream,
    ) -> (Vec<TokenStream>, Vec<(TokenStream, TokenStream)>) {
        let command = function.command;
        let signature = &command.ir.signature;
        let check = |status: &TokenStream| {
            let checked = self.check(function, status);
            quote!(#checked?)
        };

        let (mut steps, mut results) = (Vec::new(), Vec::new());
        let fill = function.params().find_map(|(index, role, _)| match role {
            Role::Fill { room, total, .. } => Some([*room, index, *total]),
            _ => None,
        });
        match (&function.returns, fill) {
            (Returns::Status, Some(indexes @ [room, _, total])) => {
                let [room_name, items, total_name] = indexes.map(|index| parts.name(index));
                let room_name = if room == total { quote!(_) } else { quote!(#room_name) };
                let on_error = self.on_error(function);
                steps.push(quote! {
                    let #items = convert::count_then_fill(|#room_name, #items, #total_name| call.check(#call))
                    #on_error?
                });
            }
            (Returns::Status, None) => steps.push(check(&call)),
            (Returns::Nothing, _) => steps.push(call),
            (Returns::Value(shape), _) => {
                let status = function
                    .roles
                    .iter()
                    .position(|role| *role == Role::Status)
                    .map(|index| parts.name(index));
                let null_fails =
                    command.returns.null_fails == Some(true) && self.typed.is_fallible();
                let is_alone = status.is_none()
                    && !null_fails
                    && command.returns.nullable != Some(true)
                    && !function.roles.iter().any(|role| {
                        matches!(role, Role::Out(_) | Role::Request(_) | Role::Closure(_))
                    });
                let raw = if is_alone { call.clone() } else { quote!(result) };
                if !is_alone {
                    steps.push(quote!(let result = #call));
                }
                steps.extend(status.map(|status| check(&quote!(#status))));
                let is_number = self.model.types.integer(&signature.returns).is_some();
                let is_null =
                    if is_number { quote!(result == 0) } else { quote!(result.is_null()) };
                steps.extend(null_fails.then(|| quote!(call.check_not_null(#is_null)?)));
                results.push(self.result(
                    shape,
                    &raw,
                    &signature.returns,
                    &command.returns,
                    &parts.parents,
                ));
            }
        }

        let mut requested = None;
        for (index, role, facts) in function.params() {
            let (name, ty) = (parts.name(index), pointee(&signature.params[index].ty));
            match role {
                Role::Out(shape) => {
                    results.push(self.result(shape, &quote!(#name), ty, facts, &parts.parents))
                }
                Role::Fill { item: shape, .. } => {
                    let (item, value) = self.result(shape, &quote!(raw), ty, facts, &parts.parents);
                    let all = if matches!(shape, Shape::Plain(_)) {
                        quote!(#name)
                    } else {
                        quote!(convert::lift_all(#name, |raw| #value))
                    };
                    results.push((quote!(Vec<#item>), all));
                }
                Role::Request(_) => {
                    let raw = format_ident!("raw_{name}");
                    requested = Some((quote!(R::Output), quote!(#raw.output::<R>()?)));
                }
                _ => {}
            }
        }
        results.extend(requested);
        (steps, results)
    }
}

/// Calls `emit` for each function, inside an `impl` of its owner.
pub(super) fn by_owner<'a>(
    functions: &[&'a Function<'a>],
    code: &mut Code,
    emit: impl Fn(&'a Function<'a>, &mut Code),
) {
    let mut functions = functions.to_vec();
    functions.sort_by_key(|function| function.owner.name());
    for owned in functions.chunk_by(|a, b| a.owner.name() == b.owner.name()) {
        let emit_all = |code: &mut Code| owned.iter().for_each(|function| emit(function, code));
        match &owned[0].owner {
            Owner::Free => emit_all(code),
            Owner::Type(name) | Owner::Carrier(name) => {
                let (generics, name) =
                    (owned[0].owner.is_generic().then(|| quote!(<T: Element>)), type_name(name));
                code.implement(quote!(#generics #name), emit_all);
            }
        }
    }
}

/// From `fn` to the closing parenthesis.
pub(super) fn signature(parts: &Parts, name: &str, is_unsafe: bool) -> TokenStream {
    let (name, qualifier) = (ident(name), is_unsafe.then(|| quote!(unsafe)));
    let generics = &parts.generics;
    let generics = (!generics.is_empty()).then(|| quote!(<#(#generics),*>));
    let params = parts
        .receiver
        .iter()
        .cloned()
        .chain(parts.params.iter().map(|(_, name, ty)| quote!(#name: #ty)));
    quote!(#qualifier fn #name #generics(#(#params),*))
}

pub(super) fn safety_section(function: &Function) -> String {
    match function.safety {
        Safety::Safe => String::new(),
        Safety::Unsafe(Some(contract)) => format!("# Safety\n{contract}"),
        Safety::Unsafe(None) | Safety::Lapsed => {
            "# Safety\nAs in C: nobody has judged yet when this command is safe.".to_owned()
        }
    }
}

pub(super) fn safety_comment(function: &Function) -> TokenStream {
    safety(if function.safety == Safety::Safe {
        "the overrides judge it sound for all such arguments."
    } else {
        "the caller's promise."
    })
}
