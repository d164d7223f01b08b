//! Handles, and who gives them up.

use super::{Layer, PRELUDE};
use crate::emit::code::{Code, alias, ident, safety};
use crate::resolve::typed::{Handle, HandleKind};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

impl Layer<'_> {
    pub(super) fn handles(self) -> String {
        let mut code = Code::new(PRELUDE);
        for handle in &self.typed.handles {
            match handle.kind {
                HandleKind::Plain => self.plain(handle, &mut code),
                HandleKind::Counted => self.counted(handle, &mut code),
                HandleKind::Held => self.held(handle, &mut code),
            }
            threads(handle, &mut code);
        }
        code.finish()
    }

    fn declare(
        self,
        handle: &Handle,
        attributes: TokenStream,
        fields: TokenStream,
        code: &mut Code,
    ) {
        let facts = handle.facts;
        let mut docs = match &facts.release {
            Some(release) => {
                format!("An owned `{}`. Dropping it calls `{}`", handle.c_name, &**release)
            }
            None => format!("A `{}`", handle.c_name),
        };
        docs += &match &facts.retain {
            _ if facts.exclusive => ". It has one owner, as its commands must not race.".to_owned(),
            Some(retain) if facts.held => format!(", and cloning it `{}`.", &**retain),
            _ if facts.release.is_some() => {
                ", once its clones and all that depends on it are gone.".to_owned()
            }
            _ => ".".to_owned(),
        };
        docs += &format!("\n\n{}", self.docs.origin(handle.c_name));
        let c_names = self
            .model
            .c_names_of(handle.c_name)
            .chain(facts.retain.as_deref())
            .chain(facts.release.as_deref());
        let aliases = c_names.map(|c_name| alias(c_name, &handle.name));
        let name = ident(&handle.name);
        code.item(&docs, quote!(#(#aliases)* #attributes pub struct #name #fields));
    }

    fn plain(self, handle: &Handle, code: &mut Code) {
        let (name, raw) = (ident(&handle.name), ident(handle.c_name));
        let attributes =
            quote!(#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)] #[repr(transparent)]);
        self.declare(handle, attributes, quote!((sys::#raw);), code);
        code.implement(quote!(#name), |code| {
            let docs = "Wraps a C handle.\n\n# Safety\n\
                The driver gave `raw` out, and it stays valid while it is used.";
            code.item(
                docs,
                quote! {
                    #[inline]
                    pub const unsafe fn from_raw(raw: sys::#raw) -> Self { Self(raw) }
                },
            );
            code.item(
                "The C handle.",
                quote! {
                    #[inline]
                    pub const fn as_raw(&self) -> sys::#raw { self.0 }
                },
            );
        });
    }

    /// The template's type that a counted handle carries beside the C handle, if there is one.
    pub(super) fn state_of(self, handle_name: &str) -> Option<Ident> {
        self.hook(Some(&format!("{handle_name}State")))
    }

    /// The runtime counts these handles, and holds one reference of the driver's for them all.
    fn counted(self, handle: &Handle, code: &mut Code) {
        let (name, raw) = (ident(&handle.name), ident(handle.c_name));
        let state = self.state_of(&handle.name);
        let (layout, field, fresh, hand_out) = match &state {
            Some(state) => {
                let hand_out = quote!(self.1.hand_out(););
                (quote!(), quote!(, pub(super) #state), quote!(, #state::new()), hand_out)
            }
            None => (quote!(#[repr(transparent)]), quote!(), quote!(), quote!()),
        };
        let attributes = quote!(#[derive(Debug, PartialEq, Eq, Hash)] #layout);
        self.declare(handle, attributes, quote!((pub(super) sys::#raw #field);), code);
        let (retain, release) = (handle.facts.retain.as_deref(), handle.facts.release.as_deref());
        let [retain, release] = [retain.or(release), release].map(|command| command.map(ident));
        let (promised, is_ours) = (safety("the caller's promise."), safety("the handle is valid."));
        code.implement(quote!(#name), |code| {
            let counter = quote!(Counter { retain: Command::#retain, release: Command::#release });
            code.item("", quote!(pub(super) const COUNTER: Counter = #counter;));
            code.item(
                &from_raw_docs(handle),
                quote! {
                    #[inline]
                    pub unsafe fn from_raw(raw: sys::#raw) -> Self {
                        #promised
                        unsafe { Self::COUNTER.adopt(raw.cast()) };
                        Self(raw #fresh)
                    }
                },
            );
            code.item(
                "A handle that is not counted.\n\n# Safety\n`raw` is valid while it is used.",
                quote! {
                    #[inline]
                    pub(super) unsafe fn lent(raw: sys::#raw) -> ManuallyDrop<Self> {
                        ManuallyDrop::new(Self(raw #fresh))
                    }
                },
            );
            let as_raw = quote!(pub const fn as_raw(&self) -> sys::#raw { #hand_out self.0 });
            code.item(AS_RAW, quote!(#[inline] #as_raw));
            code.item(
                INTO_RAW,
                quote! {
                    #[inline]
                    pub fn into_raw(self) -> sys::#raw {
                        #is_ours
                        unsafe { Self::COUNTER.give_away(self.0.cast()) };
                        self.0
                    }
                },
            );
        });
        if handle.facts.retain.is_some() && !handle.facts.exclusive {
            code.item(
                "",
                quote! {
                    impl Clone for #name {
                        #[inline]
                        fn clone(&self) -> Self {
                            #is_ours
                            unsafe { Self::COUNTER.add_handle(self.0.cast()) };
                            Self(self.0 #fresh)
                        }
                    }
                },
            );
        }
        let is_counted = safety("this handle was counted, and is not used again.");
        code.item(
            "",
            quote! {
                impl Drop for #name {
                    #[inline]
                    fn drop(&mut self) {
                        #is_counted
                        unsafe { drop_handle(self.0.cast()) }
                    }
                }
            },
        );
    }

    fn held(self, handle: &Handle, code: &mut Code) {
        let (name, raw) = (ident(&handle.name), ident(handle.c_name));
        let clone = (!handle.facts.exclusive).then(|| quote!(Clone,));
        let unshared =
            handle.facts.exclusive.then(|| quote!(, std::marker::PhantomData<std::cell::Cell<()>>));
        self.declare(
            handle,
            quote!(#[derive(Debug, #clone PartialEq, Eq)]),
            quote!((pub(super) Held #unshared);),
            code,
        );
        let [retain, release] = [&handle.facts.retain, &handle.facts.release].map(|command| {
            match command.as_deref().map(ident) {
                Some(command) => quote!(Some(Command::#command)),
                None => quote!(None),
            }
        });
        let unshared = handle.facts.exclusive.then(|| quote!(, std::marker::PhantomData));
        code.implement(quote!(#name), |code| {
            let safety = safety("the caller's promise; the commands are this kind of handle's.");
            code.item(
                &(from_raw_docs(handle) + " It belongs to `owner`."),
                quote! {
                    #[inline]
                    pub unsafe fn from_raw(raw: sys::#raw, owner: &Owner) -> Self {
                        #safety
                        Self(unsafe { Held::new(raw.cast(), owner, #retain, #release) } #unshared)
                    }
                },
            );
            code.item(
                AS_RAW,
                quote!(#[inline] pub fn as_raw(&self) -> sys::#raw { self.0.as_raw().cast() }),
            );
            code.item(
                INTO_RAW,
                quote!(#[inline] pub fn into_raw(self) -> sys::#raw { self.0.into_raw().cast() }),
            );
        });
        code.item(
            "",
            quote! {
                impl Object for #name {
                    #[inline]
                    fn held(&self) -> Option<&Held> { Some(&self.0) }
                }
            },
        );
    }
}

const AS_RAW: &str = "The C handle, which stays owned by `self`.";
const INTO_RAW: &str = "The C handle, which the caller is now to release.";

fn from_raw_docs(handle: &Handle) -> String {
    let alone = if handle.facts.exclusive { " Nothing else uses it." } else { "" };
    format!(
        "Takes a C handle over.\n\n# Safety\n\
            `raw` is valid, and the caller gives up a reference to it.{alone}"
    )
}

/// A held handle is `Send` and `Sync` through its fields.
fn threads(handle: &Handle, code: &mut Code) {
    if handle.kind == HandleKind::Held {
        return;
    }
    let name = ident(&handle.name);
    let reason = safety("the API may be called from any thread.");
    code.item("", quote!(#reason unsafe impl Send for #name {}));
    if !handle.facts.exclusive {
        let reason = safety("the commands that take it are thread-safe.");
        code.item("", quote!(#reason unsafe impl Sync for #name {}));
    }
}
