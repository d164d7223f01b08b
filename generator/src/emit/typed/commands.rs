//! The typed function of each command.

use super::Layer;
use super::arguments::object;
use super::convert::{declared, local, tuple};
use crate::emit::code::{Code, ident, safety};
use crate::emit::rust_type::cfg;
use crate::plan::{
    Argument, Dispatch, Failure, Fetching, Function, HandleKind, Output, Safety, Shape, Source,
    Step, Undo,
};
use crate::prose::list;
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};

impl Layer<'_> {
    pub(super) fn commands(self, functions: &[&Function]) -> String {
        self.by_owner(
            functions,
            |it| &it.signature,
            |function, code| match function.answers() {
                Some(answers) => self.info_functions(function, answers, code),
                None => self.function(function, code),
            },
        )
    }

    fn function(self, function: &Function, code: &mut Code) {
        let docs = self.docs.command(function.command)
            + &notes(function)
            + &safety_section(function.safety);
        let (attributes, head) = (
            self.attributes(function),
            self.head(&function.name.rust, &function.signature, function.safety),
        );
        let results = tuple(function.signature.results.iter().map(|ty| self.ty(ty)));
        let returns = match (function.dispatch, &function.failure) {
            (_, Failure::Graded(_)) => Some(quote!(-> Result<Outcome<#results>>)),
            (Dispatch::Table, Failure::Never) => {
                (!function.outputs.is_empty()).then(|| quote!(-> #results))
            }
            _ => Some(quote!(-> Result<#results>)),
        };
        let (entry, call) = self.entry_and_call(function);
        let (comment, block) = (safety_comment(function.safety), self.block(function, call));
        code.item(&docs, quote!(#attributes #head #returns { #entry #comment unsafe { #block } }));
    }

    /// All that stands before `unsafe` or `fn`.
    pub(super) fn attributes(self, function: &Function) -> TokenStream {
        let (cfg, (alias, visibility)) =
            (cfg(function.command.condition), declared(&function.name));
        let deprecated = self.docs.deprecated(function.command.deprecated.as_ref());
        quote!(#cfg #alias #deprecated #[inline] #visibility)
    }

    /// Makes the call, checks it, and gives the outputs.
    fn block(self, function: &Function, call: TokenStream) -> TokenStream {
        let on_error = function.on_error.as_ref().map(|(hook, subject)| {
            let (hook, subject) =
                (ident(hook), tuple(subject.iter().map(|it| local(it)).map(|it| quote!(#it))));
            quote!(.map_err(|error| #hook(error, #subject)))
        });
        let (mut returned, outputs) = (quote!(result), &function.outputs[..]);
        if let Some(Fetching { by, query, locals, items }) = &function.fetching {
            let (by, items, query) = (ident(by), local(items), query.iter().map(|it| local(it)));
            let locals = locals.iter().map(|it| it.as_deref().map_or(format_ident!("_"), local));
            let fetch = quote!(#by(#(self, #query,)* |#(#locals),*| #call));
            let values = tuple(outputs.iter().map(|it| self.output(function, it, &returned)));
            return if outputs.len() == 1 { fetch } else { quote!(let #items = #fetch; #values) };
        }
        let (is_infallible, is_graded) = (
            function.dispatch == Dispatch::Table && matches!(function.failure, Failure::Never),
            matches!(function.failure, Failure::Graded(_)),
        );
        let mut steps = match (&function.failure, &function.filling, outputs) {
            _ if is_graded || function.listing.is_some() || function.undo.is_some() => {
                self.status(function, call)
            }
            (_, Some(filling), _) => {
                let [items, total] = [&filling.items, &filling.total].map(|name| local(name));
                let room = filling.room.as_deref().map_or(format_ident!("_"), local);
                quote!(let #items = convert::count_then_fill(|#room, #items, #total| call.check(#call)) #on_error?;)
            }
            (Failure::Returned(_), _, []) if function.until.is_none() => {
                return quote!(call.check(#call) #on_error);
            }
            (Failure::Returned(codes), ..) if codes.is_empty() => {
                quote!(call.check(#call) #on_error?;)
            }
            (Failure::Returned(codes), ..) => {
                let codes = codes.iter().map(|code| ident(code));
                quote! {
                    let result = #call;
                    if let Err(error) = call.check(result) #on_error && ![#(sys::#codes),*].contains(&result) {
                        return Err(error);
                    }
                }
            }
            (Failure::Never, _, [])
                if function.dispatch == Dispatch::Table && function.until.is_none() =>
            {
                return call;
            }
            (Failure::Never, _, [only])
                if only.source == Source::Returned
                    && !only.is_nullable
                    && function.until.is_none() =>
            {
                returned = call;
                quote!()
            }
            _ if outputs.first().is_some_and(|first| first.source == Source::Returned) => {
                quote!(let result = #call;)
            }
            _ => quote!(#call;),
        };
        steps.extend(match &function.failure {
            Failure::Written(status) => {
                Some(local(status)).map(|status| quote!(call.check(#status) #on_error?;))
            }
            Failure::Null if self.sys.types.is_pointer(outputs[0].c_type) => {
                Some(quote!(call.check_not_null(result.is_null())?;))
            }
            Failure::Null => Some(quote!(call.check_not_null(result == 0)?;)),
            Failure::Never | Failure::Returned(_) | Failure::Graded(_) => None,
        });

        let mut values =
            Vec::from_iter(outputs.iter().map(|output| self.output(function, output, &returned)));
        match (function.until.map(|hook| hook.map(ident)), values.first_mut()) {
            (None, _) => {}
            (Some(None), _) => steps.extend(quote!(closure.keep();)),
            (Some(Some(until)), Some(made)) => *made = quote!(#until(#made, closure)),
            (Some(Some(until)), None) => steps.extend(quote!(#until(self, closure);)),
        }
        if let Some((hook, made)) = function.on_made.map(ident).zip(values.first_mut()) {
            let parents = function.parents.iter().map(|parent| local(&parent.local));
            *made = quote!(#hook(#made #(, #parents)*));
        }
        let value = tuple(values.into_iter());
        match (function.dispatch, outputs) {
            _ if is_graded => quote!(#steps call.outcome(result, #value)),
            (_, []) if is_infallible => steps,
            _ if is_infallible => quote!(#steps #value),
            // That is a `Result` already.
            (_, [Output { source: Source::Requested(request), .. }]) => {
                let raw = format_ident!("raw_{request}");
                quote!(#steps #raw.output::<R>())
            }
            _ => quote!(#steps Ok(#value)),
        }
    }

    /// Makes the call, for `result`, and what must follow if that tells of failure.
    fn status(self, function: &Function, call: TokenStream) -> TokenStream {
        let has_status = !matches!(function.failure, Failure::Never);
        let result = if has_status { quote!(result) } else { quote!(_) };
        let mut steps = match &function.listing {
            Some((total, arrays)) => {
                let (total, names) =
                    (local(total), tuple(arrays.iter().map(|it| local(&it.0).into_token_stream())));
                let types = arrays.iter().map(|it| self.shape_type(&it.1));
                let params = function.arguments.iter().zip(&function.command.signature.params);
                let count = params.filter(|it| it.0.local().map(local).as_ref() == Some(&total));
                let count = count.flat_map(|it| it.1.ty.parts()).map(|it| self.speller.spell(it));
                let call = if has_status { call } else { quote!(#call; 0) };
                let lent = function.arguments.iter().filter(|it| {
                    matches!(it, Argument::Address { is_optional: true, is_mut: true, .. })
                });
                let lent = Vec::from_iter(lent.filter_map(Argument::local).map(local));
                let lists = tuple(types.map(|ty| quote!(Vec<#ty>)));
                quote!(#(let mut #lent = #lent;)* let (#result, #names) = list_all::<#(#count)*, #lists>(&mut |#total, #names| {
                    #(let #lent = #lent.as_deref_mut();)*
                    #call
                });)
            }
            None => quote!(let #result = #call;),
        };
        if let Some(Undo { made, command, arguments }) =
            function.undo.as_ref().filter(|_| has_status)
        {
            let (made, name) = (local(made), ident(&command.name));
            let arguments = arguments.iter().map(|index| match *index {
                Some(index) => self.argument(
                    &function.arguments[index],
                    &function.command.signature.params[index].ty,
                ),
                None => quote!(made.as_raw()),
            });
            steps.extend(quote! {
                for made in #made.iter().filter(|made| result < 0 && !made.is_null()) {
                    self.table.#name(#(#arguments),*);
                }
            });
        }
        if let Failure::Returned(_) = function.failure {
            steps.extend(quote!(call.check(result)?;));
        }
        steps
    }

    fn output(self, function: &Function, output: &Output, returned: &TokenStream) -> TokenStream {
        let raw = match &output.source {
            Source::Returned => returned.clone(),
            Source::Filled(_) if !matches!(output.shape, Shape::Plain(_)) => quote!(raw),
            Source::Written(name) | Source::Filled(name) | Source::Fetched(name) => {
                Some(local(name)).map(|it| quote!(#it)).unwrap_or_default()
            }
            Source::Length(count) => {
                return Some(local(count)).map(|it| quote!(#it as _)).unwrap_or_default();
            }
            Source::Requested(request) => {
                let raw = format_ident!("raw_{request}");
                return quote!(#raw.output::<R>()?);
            }
        };
        let path = output.shape.named().map(|name| self.id(&name.id));
        let mut value = match output.shape.handle() {
            Some(HandleKind::Counted) if output.is_borrowed => {
                quote!(#path::clone(&#path::lent(#raw)))
            }
            Some(HandleKind::Owned) => {
                let parents = function
                    .parents
                    .iter()
                    .filter(|it| output.keeps_parents && !it.is_slice)
                    .map(object);
                let by = output.released_by.iter().map(|command| ident(command));
                let lending = output.is_borrowed.then(|| quote!(.lending()));
                let changes =
                    quote!(#(.keeping(#parents))* #(.released_by(Command::#by))* #lending);
                let borrow = (!changes.is_empty()).then(|| quote!(&));
                quote!(#path::from_raw(#raw, #borrow call.owner() #changes))
            }
            _ => self.lift(&output.shape, &raw, output.c_type),
        };
        if output.is_nullable {
            value = quote!(if #raw.is_null() { None } else { Some(#value) });
        }
        match &output.source {
            Source::Filled(items) if !matches!(output.shape, Shape::Plain(_)) => {
                let items = local(items);
                quote!(convert::lift_all(#items, |raw| #value))
            }
            _ => value,
        }
    }
}

fn notes(function: &Function) -> String {
    let in_elements = function.steps.iter().filter_map(|step| match step {
        Step::ToBytes(name) => Some(format!("`{name}`")),
        _ => None,
    });
    let in_elements = Some(list(&Vec::from_iter(in_elements))).filter(|names| !names.is_empty());
    let mut notes = String::from_iter(
        in_elements.map(|it| format!("\nIn elements of `T`, not in bytes: {it}.\n")),
    );
    if function.fetching.as_ref().is_some_and(|it| it.by.starts_with("ask")) {
        notes += "\nIt gives a number, a constant, an array or a `Vec`: see `Answer`.\n";
    }
    if let Failure::Graded(codes) = &function.failure {
        notes += &format!(
            "\nWithout failing, it may give {}.\n",
            list(&Vec::from_iter(codes.iter().map(|it| format!("`{it}`"))))
        );
    }
    if function.steps.iter().any(|step| matches!(step, Step::Room { .. })) {
        notes += "\nIt gives how many items it wrote; with no room, how many there are.\n";
    }
    if let Some(Step::MayBlock(None)) = function.steps.first() {
        notes += "\nIt may wait, so inside a callback it is an error.\n";
    }
    notes
}

pub(super) fn safety_section(safety: Safety) -> String {
    let Safety::Unsafe(contract) = safety else { return String::new() };
    format!(
        "# Safety\n{}",
        contract.unwrap_or("As in C: nobody has judged yet when this command is safe.")
    )
}

pub(super) fn safety_comment(of: Safety) -> TokenStream {
    safety(match of {
        Safety::Safe => "the overrides judge it sound for all such arguments.",
        Safety::Unsafe(_) => "the caller's promise.",
    })
}
