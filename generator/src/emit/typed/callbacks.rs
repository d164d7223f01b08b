//! For each callback, the bound of its closures and the function that the driver calls.

use super::{Layer, PRELUDE};
use crate::emit::code::{Code, ident, safety};
use crate::plan::{Callback, Given, Shape};
use crate::prose::list;
use heck::ToSnakeCase;
use khronogen_registry::ir::Type;
use quote::quote;

impl Layer<'_> {
    pub(super) fn callbacks(self) -> String {
        let mut code = Code::new(PRELUDE);
        for callback in &self.typed.callbacks {
            self.closure_trait(callback, &mut code);
            self.trampoline(callback, &mut code);
        }
        code.finish()
    }

    fn closure_trait(self, callback: &Callback, code: &mut Code) {
        let passed = callback.signature.params.iter().zip(&callback.arguments);
        let passed = passed
            .filter_map(|(param, it)| Some((format!("`{}`", param.name), self.ty(&it.1.ty()?))));
        let (names, types): (Vec<_>, Vec<_>) = passed.unzip();
        let docs = format!(
            "A closure that the driver calls {}.\n\nIn C: `{}`\n\nIt gets {}. It is taken by {}.\n\n\
             A panic in it is reported as usual, and goes no further.",
            callback.when,
            Type::Function(Box::new(callback.signature.clone())),
            if names.is_empty() { "no arguments".to_owned() } else { list(&names) },
            list(&Vec::from_iter(callback.taken_by.iter().map(|name| format!("`{name}`")))),
        );
        let returns =
            callback.returns.as_ref().map(|it| self.shape_type(&it.0)).map(|ty| quote!(-> #ty));
        let bound = match callback.runs_once {
            true => quote!(FnOnce(#(#types),*) #returns + Send + 'static),
            false => quote!(Fn(#(#types),*) #returns + Send + Sync + 'static),
        };
        let (name, alias) =
            (ident(callback.id), callback.c_name.map(|it| quote!(#[doc(alias = #it)])));
        code.item(&docs, quote!(#alias pub trait #name: #bound {}));
        code.item("", quote!(impl<F: #bound> #name for F {}));
    }

    fn trampoline(self, callback: &Callback, code: &mut Code) {
        let (mut params, mut setup, mut values, mut token) =
            (Vec::new(), quote!(), Vec::new(), None);
        for (param, (name, given)) in callback.signature.params.iter().zip(&callback.arguments) {
            let (name, ty) = (ident(name), self.speller.spell(&param.ty));
            params.push(if *given == Given::Nothing { quote!(_: #ty) } else { quote!(#name: #ty) });
            let count = match given {
                Given::Text { count: Some(count) } | Given::Slice { count, .. } => {
                    Some(ident(&callback.arguments[*count].0))
                }
                _ => None,
            };
            values.push(match given {
                Given::Token | Given::Count | Given::Nothing => {
                    token = token.or((*given == Given::Token).then_some(name));
                    continue;
                }
                Given::Text { count: None } => quote!(&convert::text_at(#name)),
                Given::Text { .. } => quote!(&convert::counted_text_at(#name, #count)),
                Given::Slice { .. } => quote!(convert::slice_at(#name, #count)),
                Given::Reference(_) => quote!(#name.as_ref()),
                // The handle is the driver's: it is lent, and never released here.
                Given::Value { shape: shape @ Shape::Handle(handle, _), is_nullable }
                    if shape.is_lent() =>
                {
                    let path = self.id(&handle.id);
                    let lent = quote!((!#name.is_null()).then(|| #path::lent(#name)));
                    setup.extend(if *is_nullable {
                        quote!(let #name = #lent;)
                    } else {
                        quote!(let Some(#name) = #lent else { return };)
                    });
                    if *is_nullable { quote!(#name.as_deref()) } else { quote!(&#name) }
                }
                Given::Value { shape, .. } => self.lift(shape, &quote!(#name), &param.ty),
            });
        }
        let (run, closure) = if callback.runs_once {
            (quote!(run_once), quote!(F))
        } else {
            (quote!(run_repeating), quote!(&F))
        };
        let (mut before, mut call, mut after) = (None, quote!(closure(#(#values),*)), None);
        if let Some((shape, otherwise)) = &callback.returns {
            let (otherwise, result) =
                (ident(otherwise), self.lower(shape, call, &callback.signature.returns));
            (before, after) =
                (Some(quote!(let mut result = sys::#otherwise;)), Some(quote!(result)));
            call = quote!(result = #result);
        }
        let (name, bound) = (ident(&callback.id.to_snake_case()), ident(callback.id));
        let returns = self.speller.returns(callback.signature);
        let safety = safety("the driver's arguments are valid until this returns.");
        code.item(
            "# Safety\nThe arguments are as the driver gives them. The token may be anything.",
            quote! {
                #[allow(unused_unsafe)]
                pub(super) unsafe extern "system" fn #name<F: #bound>(#(#params),*) #returns {
                    #before
                    #safety
                    CLOSURES.#run(#token, |closure: #closure| unsafe { #setup #call; });
                    #after
                }
            },
        );
    }
}
