//! What a typed function does up to its call, and the call.

use super::Layer;
use super::convert::local;
use crate::emit::code::ident;
use crate::plan::{Amount, Argument, Bare, Dispatch, Failure, Function, HandleKind, Object, Step};
use heck::ToSnakeCase;
use khronogen_registry::ir::Type;
use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};

/// An argument as a `&dyn Object`.
pub(super) fn object(object: &Object) -> TokenStream {
    let name = local(&object.local);
    if object.is_reference && !object.is_slice { quote!(#name) } else { quote!(&#name) }
}

/// As a `usize`.
fn amount_of(amount: &Amount) -> TokenStream {
    match amount {
        Amount::Count(count) => Some(local(count)).map(|it| quote!(#it as _)),
        Amount::Field(param, field) => {
            Some((local(param), ident(field))).map(|(it, field)| quote!(#it.#field as _))
        }
    }
    .unwrap_or_default()
}

impl Layer<'_> {
    /// The statements up to the call, and the call itself.
    pub(super) fn entry_and_call(self, function: &Function) -> (TokenStream, TokenStream) {
        let (name, can_refuse) =
            (ident(&function.command.name), function.dispatch != Dispatch::Table);
        let steps = function.steps.iter().map(|step| self.step(step, can_refuse));
        let arguments = function.arguments.iter().zip(&function.command.signature.params);
        let arguments = arguments.map(|(argument, param)| self.argument(argument, &param.ty));
        if !can_refuse {
            let call = (!matches!(function.failure, Failure::Never))
                .then(|| quote!(let call = Call(Command::#name);));
            return (quote!(#call #(#steps)*), quote!(self.table.#name(#(#arguments),*)));
        }
        let carrier = (function.dispatch == Dispatch::Carried).then(|| quote!(self.0.));
        let objects = function.objects.iter().map(object);
        let (mut objects, mut named) = (quote!(&[#(#objects),*]), None);
        if let Some(Step::Enqueue(_)) = function.steps.last() {
            (named, objects) =
                (Some(quote!(let all_objects: &[&dyn Object] = #objects;)), quote!(all_objects));
        }
        let entry = quote!(#named let call = #carrier enter(Command::#name, #objects)?; #(#steps)*);
        (entry, quote!(call.#name(#(#arguments),*)))
    }

    fn step(self, step: &Step, can_refuse: bool) -> TokenStream {
        let rebind = |name: &str, value: &dyn Fn(&proc_macro2::Ident) -> TokenStream| {
            let name = local(name);
            let value = value(&name);
            quote!(let #name = #value;)
        };
        match step {
            Step::Check(hook, given) => {
                let (hook, given) = (ident(hook), given.iter().map(|name| local(name)));
                quote!(#hook(call.command, #(#given),*)?;)
            }
            Step::MayBlock(None) => quote!(call.may_block()?;),
            Step::MayBlock(Some(flag)) => {
                let flag = local(flag);
                quote!(if #flag { call.may_block()?; })
            }
            Step::ToText(name, by) => {
                let by = ident(by);
                rebind(name, &|name| {
                    if can_refuse { quote!(call.#by(#name)?) } else { quote!(#by(#name)) }
                })
            }
            Step::PadTo(name, room) => {
                let room = Literal::usize_unsuffixed(*room);
                rebind(name, &|name| quote!(&convert::padded::<_, #room>(#name)))
            }
            Step::ToBytes(name) => rebind(name, &|name| quote!(call.bytes::<T>(#name)?)),
            Step::ToRawHandles(name) => rebind(
                name,
                &|name| quote!(Vec::from_iter(#name.iter().map(|handle| handle.as_raw()))),
            ),
            Step::RefuseFlaw { list, is_optional } => match (local(list), is_optional) {
                (list, true) => quote!(call.refuse(#list.and_then(|list| list.flaw()))?;),
                (list, false) => quote!(call.refuse(#list.flaw())?;),
            },
            Step::Zeroed(name, ty) => {
                let (name, zero) = (local(name), self.zero(ty));
                quote!(let mut #name = #zero;)
            }
            Step::Blank(name, shape, amount) => {
                let (name, ty) = (local(name), self.shape_type(shape));
                match amount.as_ref().map(amount_of) {
                    Some(len) => quote!(let mut #name = blank_items::<#ty>(#len);),
                    None => quote!(let mut #name = <#ty>::default();),
                }
            }
            Step::Expect { of: text, amount, is_optional } => {
                let (of, len) = (local(text), amount_of(amount));
                let check = quote!(check_count(#text, #of.len(), #len, true););
                if *is_optional { quote!(if let Some(#of) = &#of { #check }) } else { check }
            }
            Step::Room { count, of } => {
                let (count, of) = (local(count), local(of));
                quote!(let mut #count = convert::count(#of.len());)
            }
            Step::ToStarts(name) => rebind(name, &|name| quote!(starts_of(#name))),
            Step::Count { count, of: text, in_bytes, first, is_optional } => {
                let (count, of) = (local(count), local(text));
                let len = if *in_bytes { quote!(mem::size_of_val(#of)) } else { quote!(#of.len()) };
                let check = match first
                    .as_ref()
                    .map(|first| format!("`{text}` must be as long as `{first}`"))
                {
                    None => return quote!(let #count = #len;),
                    Some(_) if can_refuse => quote!(call.same_len(#text, #len, #count)?;),
                    Some(message) => quote!(assert_eq!(#len, #count, #message);),
                };
                if *is_optional { quote!(if let Some(#of) = &#of { #check }) } else { check }
            }
            Step::Register { runs_once: true } => quote!(let closure = CLOSURES.once(closure);),
            Step::Register { runs_once: false } => {
                quote!(let closure = CLOSURES.repeating(closure);)
            }
            Step::Enqueue(request) => {
                let raw = format_ident!("raw_{request}");
                quote!(let mut #raw = call.enqueue(all_objects)?;)
            }
        }
    }

    pub(super) fn argument(self, argument: &Argument, ty: &Type) -> TokenStream {
        let of = argument.local().map(local);
        match argument {
            Argument::Zero => self.zero(ty),
            Argument::One => quote!(1),
            Argument::Lent(_) => quote!(&#of),
            Argument::Value(_, shape) => self.lower(shape, quote!(#of), ty),
            Argument::OptionalHandle(_) => {
                quote!(#of.map_or(ptr::null_mut(), |handle| handle.as_raw()))
            }
            Argument::InertHandle(_, HandleKind::Owned) => quote!(#of.0.peek().cast()),
            Argument::InertHandle(..) => quote!(#of.0),
            Argument::Count(_) => quote!(convert::count(#of)),
            Argument::SizeOf(item) => {
                let item = self.shape_type(item);
                quote!(convert::count(mem::size_of::<#item>()))
            }
            Argument::Text(_) => quote!(#of.as_ptr()),
            Argument::CStr { is_optional: true, .. } => {
                quote!(#of.map_or(ptr::null(), CStr::as_ptr))
            }
            Argument::CStr { .. } => quote!(#of.as_ptr()),
            Argument::Place { is_vec: true, .. } => quote!(#of.as_mut_ptr().cast()),
            Argument::Place { .. } => quote!((&raw mut #of).cast()),
            Argument::Cast(_) => quote!(#of.cast()),
            Argument::Address { is_optional, is_mut, .. } => {
                let item = if *is_optional { quote!(#of) } else { quote!(Some(#of)) };
                if *is_mut {
                    quote!(convert::address_mut(#item))
                } else {
                    quote!(convert::address(#item))
                }
            }
            Argument::Items { is_optional, is_mut, never_null, .. } => {
                let items =
                    if *is_optional { quote!(#of.unwrap_or_default()) } else { quote!(#of) };
                match (never_null, is_mut) {
                    (true, true) => quote!(#items.as_mut_ptr().cast()),
                    (true, false) => quote!(#items.as_ptr().cast_mut().cast()),
                    (false, true) => quote!(convert::start_mut(#items)),
                    (false, false) => quote!(convert::start(#items)),
                }
            }
            Argument::RawHandles(_) => quote!(convert::start(&#of)),
            Argument::List { list, is_optional, never_null, .. } => {
                match (self.id(&list.id), is_optional, never_null) {
                    (list, true, true) => {
                        quote!(convert::start(#of.map_or(&#list::EMPTY, #list::as_raw)))
                    }
                    (list, true, false) => quote!(convert::start(#of.map_or(&[], #list::as_raw))),
                    (_, false, _) => quote!(convert::start(#of.as_raw())),
                }
            }
            Argument::Out(_) => quote!(&mut #of),
            Argument::Request(request) => {
                let raw = format_ident!("raw_{request}");
                quote!(#raw.target(#of))
            }
            Argument::Trampoline(callback) => {
                let trampoline = ident(&callback.to_snake_case());
                quote!(Some(#trampoline::<F>))
            }
            Argument::Token => quote!(closure.token()),
        }
    }

    fn zero(self, ty: &Type) -> TokenStream {
        match self.sys.types.bare(ty) {
            Bare::Pointer { is_const: true, .. } => quote!(ptr::null()),
            Bare::Pointer { .. } => quote!(ptr::null_mut()),
            Bare::Function(_) => quote!(None),
            _ if self.sys.types.integer(ty).is_some() => quote!(0),
            _ => quote!(Default::default()),
        }
    }
}
