//! For each callback, the bound of its closures and the function that the driver calls.

use super::convert::param_name;
use super::{Layer, PRELUDE};
use crate::emit::code::{Code, ident, safety};
use crate::emit::docs::list;
use crate::resolve::typed::{Argument, Callback};
use heck::ToSnakeCase;
use khronogen_registry::ir::{Param, Type};
use khronogen_registry::overrides::Runs;
use proc_macro2::TokenStream;
use quote::quote;

/// One argument of a closure.
struct Passed {
    c_name: String,
    ty: TokenStream,
    /// A statement that comes before the closure is called.
    setup: TokenStream,
    value: TokenStream,
}

impl Layer<'_> {
    pub(super) fn callbacks(self) -> String {
        let mut code = Code::new(PRELUDE);
        for callback in &self.typed.callbacks {
            let params = callback.signature.params.iter().zip(&callback.arguments);
            let passed: Vec<_> = params
                .filter_map(|(param, argument)| self.passed(callback, param, argument))
                .collect();
            self.closure_trait(callback, &passed, &mut code);
            self.trampoline(callback, &passed, &mut code);
        }
        code.finish()
    }

    fn passed(self, callback: &Callback, param: &Param, argument: &Argument) -> Option<Passed> {
        let name = param_name(&param.name);
        let count = |index: &usize| param_name(&callback.signature.params[*index].name);
        let (ty, setup, value) = match argument {
            Argument::Token | Argument::Unused => return None,
            Argument::Text { count: None } => {
                (quote!(&str), quote!(), quote!(&convert::text_at(#name)))
            }
            Argument::Text { count: Some(index) } => {
                let count = count(index);
                (quote!(&str), quote!(), quote!(&convert::counted_text_at(#name, #count)))
            }
            Argument::Slice { item, count: index } => {
                let (item, count) = (self.shape_type(item), count(index));
                (quote!(&[#item]), quote!(), quote!(convert::slice_at(#name, #count)))
            }
            Argument::Reference(item) => {
                let item = self.speller.spell(item);
                (quote!(Option<&#item>), quote!(), quote!(#name.as_ref()))
            }
            // The handle is the driver's: it is lent, and never released here.
            Argument::Value { shape, nullable } if self.is_lent(shape) => {
                let (ty, path) = (self.input_type(shape), self.path(shape));
                let lent = quote!((!#name.is_null()).then(|| #path::lent(#name)));
                match nullable {
                    true => {
                        (quote!(Option<#ty>), quote!(let #name = #lent;), quote!(#name.as_deref()))
                    }
                    false => (ty, quote!(let Some(#name) = #lent else { return };), quote!(&#name)),
                }
            }
            Argument::Value { shape, .. } => {
                (self.shape_type(shape), quote!(), self.lift(shape, &quote!(#name), &param.ty))
            }
        };
        Some(Passed { c_name: param.name.clone(), ty, setup, value })
    }

    fn closure_trait(self, callback: &Callback, passed: &[Passed], code: &mut Code) {
        let quoted = |names: &mut dyn Iterator<Item = &str>| {
            list(&names.map(|name| format!("`{name}`")).collect::<Vec<_>>())
        };
        let given = match quoted(&mut passed.iter().map(|passed| passed.c_name.as_str())) {
            names if names.is_empty() => "no arguments".to_owned(),
            names => names,
        };
        let c_type = Type::Function(Box::new(callback.signature.clone()));
        let docs = format!(
            "A closure that the driver calls {}.\n\nIn C: `{c_type}`\n\n\
                It gets {given}. It is taken by {}.\n\n\
             A panic in it is reported as usual, and goes no further.",
            callback.facts.when,
            quoted(&mut callback.taken_by.iter().copied()),
        );
        let types = passed.iter().map(|passed| &passed.ty);
        let returns = callback
            .returns
            .as_ref()
            .map(|(shape, _)| self.shape_type(shape))
            .map(|ty| quote!(-> #ty));
        let bound = match callback.facts.runs {
            Runs::Once => quote!(FnOnce(#(#types),*) #returns + Send + 'static),
            Runs::Repeatedly => quote!(Fn(#(#types),*) #returns + Send + Sync + 'static),
        };
        let name = ident(callback.name);
        let aliases = callback.c_name.map(|c_name| quote!(#[doc(alias = #c_name)]));
        code.item(&docs, quote!(#aliases pub trait #name: #bound {}));
        code.item("", quote!(impl<F: #bound> #name for F {}));
    }

    fn trampoline(self, callback: &Callback, passed: &[Passed], code: &mut Code) {
        let signature = callback.signature;
        let names: Vec<_> = signature.params.iter().map(|param| param_name(&param.name)).collect();
        let is_count = |index: usize| {
            callback.arguments.iter().any(|argument| argument.count() == Some(index))
        };
        let params = signature.params.iter().enumerate().map(|(index, param)| {
            let (name, ty) = (&names[index], self.speller.spell(&param.ty));
            if callback.arguments[index] == Argument::Unused && !is_count(index) {
                quote!(_: #ty)
            } else {
                quote!(#name: #ty)
            }
        });
        let token = callback
            .arguments
            .iter()
            .position(|argument| *argument == Argument::Token)
            .map(|index| &names[index]);
        let (run, closure) = if callback.facts.runs == Runs::Once {
            (quote!(run_once), quote!(F))
        } else {
            (quote!(run_repeating), quote!(&F))
        };
        let (setup, values) =
            (passed.iter().map(|passed| &passed.setup), passed.iter().map(|passed| &passed.value));
        let mut call = quote!(closure(#(#values),*));
        let (mut before, mut after) = (None, None);
        if let Some((shape, otherwise)) = &callback.returns {
            let (otherwise, result) =
                (ident(otherwise), self.lower(shape, &call, &signature.returns));
            (before, call, after) = (
                Some(quote!(let mut result = sys::#otherwise;)),
                quote!(result = #result),
                Some(quote!(result)),
            );
        }
        let (name, bound, returns) = (
            ident(&callback.name.to_snake_case()),
            ident(callback.name),
            self.speller.returns(signature),
        );
        let safety = safety("the driver's arguments are valid until this returns.");
        code.item(
            "# Safety\nThe arguments are as the driver gives them. The token may be anything.",
            quote! {
                #[allow(unused_unsafe)]
                pub(super) unsafe extern "system" fn #name<F: #bound>(#(#params),*) #returns {
                    #before
                    #safety
                    CLOSURES.#run(#token, |closure: #closure| unsafe { #(#setup)* #call; });
                    #after
                }
            },
        );
    }
}
