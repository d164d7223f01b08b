//! Handles, and who gives them up.

use super::{Layer, PRELUDE};
use crate::emit::code::{Code, alias, ident, indented, safety};
use crate::plan::{Handle, HandleKind};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

impl Layer<'_> {
    pub(super) fn handles(self) -> String {
        let mut code = Code::new(PRELUDE);
        for handle in &self.typed.handles {
            match handle.kind {
                HandleKind::Plain => self.plain(handle, &mut code),
                HandleKind::Counted => self.counted(handle, &mut code),
                HandleKind::Owned => self.owned(handle, &mut code),
            }
            threads(handle, self.id(&handle.id), &mut code);
        }
        code.finish()
    }

    /// Each is the runtime's `Handle` over a marker.
    pub(super) fn generic_handles(self, handles: &[&Handle]) -> String {
        let mut code = Code::new("use super::super::{Handle, Kind, of, sys};");
        for Handle { id, c_names, generic, .. } in handles {
            let (name, c_name) = (self.typed.shown(id), c_names[0]);
            let docs = format!("A `{c_name}`.\n\n{}", self.docs.origin(c_name));
            code.printed(
                &docs,
                &format!("#[doc(alias = \"{c_name}\")]\npub type {name} = Handle<of::{name}>;"),
            );
            let object_type = generic.as_ref().map_or(0, |it| it.1);
            let items = format!(
                "type Raw = sys::{c_name};\nconst NAME: &str = \"{name}\";\nconst OBJECT_TYPE: u32 = {object_type};"
            );
            code.printed("", &format!("impl Kind for of::{name} {{\n{}}}", indented(&items)));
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
        let (name, c_name) = (self.id(&handle.id), handle.c_names[0]);
        let mut docs = match handle.release {
            Some(release) => format!("An owned `{c_name}`. Dropping it calls `{release}`"),
            None => format!("A `{c_name}`"),
        };
        docs += &match (handle.retain, handle.release) {
            _ if handle.is_exclusive => {
                ". It has one owner, as its commands must not race.".to_owned()
            }
            (Some(retain), _) if handle.kind == HandleKind::Owned => {
                format!(", and cloning it `{retain}`.")
            }
            (_, Some(_)) => ", once its clones and all that depends on it are gone.".to_owned(),
            _ => ".".to_owned(),
        };
        docs += &format!("\n\n{}{}", self.docs.origin(c_name), handle.example);
        let c_names = handle.c_names.iter().chain(&handle.retain).chain(&handle.release);
        let aliases = c_names.map(|c_name| alias(c_name, self.typed.shown(&handle.id)));
        code.item(&docs, quote!(#(#aliases)* #attributes pub struct #name #fields));
    }

    fn plain(self, handle: &Handle, code: &mut Code) {
        let (name, raw) = (self.id(&handle.id), ident(handle.c_names[0]));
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

    /// The runtime counts these handles, and holds one reference of the driver's for them all.
    fn counted(self, handle: &Handle, code: &mut Code) {
        let (name, raw) = (self.id(&handle.id), ident(handle.c_names[0]));
        let state = handle.state.as_deref().map(ident);
        let (layout, field, fresh, hand_out) = match &state {
            Some(state) => {
                let hand_out = quote!(self.1.hand_out(););
                (quote!(), quote!(, pub(super) #state), quote!(, #state::new()), hand_out)
            }
            None => (quote!(#[repr(transparent)]), quote!(), quote!(), quote!()),
        };
        let attributes = quote!(#[derive(Debug, PartialEq, Eq, Hash)] #layout);
        self.declare(handle, attributes, quote!((pub(super) sys::#raw #field);), code);
        let [retain, release] =
            [handle.retain.or(handle.release), handle.release].map(|command| command.map(ident));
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
        if handle.retain.is_some() && !handle.is_exclusive {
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

    fn owned(self, handle: &Handle, code: &mut Code) {
        let (name, raw) = (self.id(&handle.id), ident(handle.c_names[0]));
        let clone = (!handle.is_exclusive).then(|| quote!(Clone,));
        let unshared =
            handle.is_exclusive.then(|| quote!(, std::marker::PhantomData<std::cell::Cell<()>>));
        self.declare(
            handle,
            quote!(#[derive(Debug, #clone PartialEq, Eq)]),
            quote!((pub(super) OwnedHandle #unshared);),
            code,
        );
        let [retain, release] =
            [handle.retain, handle.release].map(|command| match command.map(ident) {
                Some(command) => quote!(Some(Command::#command)),
                None => quote!(None),
            });
        let unshared = handle.is_exclusive.then(|| quote!(, std::marker::PhantomData));
        code.implement(quote!(#name), |code| {
            let safety = safety("the caller's promise; the commands are this kind of handle's.");
            code.item(
                &(from_raw_docs(handle) + " It belongs to `owner`."),
                quote! {
                    #[inline]
                    pub unsafe fn from_raw(raw: sys::#raw, owner: &Owner) -> Self {
                        #safety
                        Self(unsafe { OwnedHandle::new(raw.cast(), owner, #retain, #release) } #unshared)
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
                    fn owned(&self) -> Option<&OwnedHandle> { Some(&self.0) }
                }
            },
        );
    }
}

const AS_RAW: &str = "The C handle, which stays owned by `self`.";
const INTO_RAW: &str = "The C handle, which the caller is now to release.";

fn from_raw_docs(handle: &Handle) -> String {
    let alone = if handle.is_exclusive { " Nothing else uses it." } else { "" };
    format!(
        "Takes a C handle over.\n\n# Safety\n\
            `raw` is valid, and the caller gives up a reference to it.{alone}"
    )
}

/// An owned handle is `Send` and `Sync` through its fields.
fn threads(handle: &Handle, name: Ident, code: &mut Code) {
    if handle.kind == HandleKind::Owned {
        return;
    }
    let reason = safety("the API may be called from any thread.");
    code.item("", quote!(#reason unsafe impl Send for #name {}));
    if !handle.is_exclusive {
        let reason = safety("the commands that take it are thread-safe.");
        code.item("", quote!(#reason unsafe impl Sync for #name {}));
    }
}
