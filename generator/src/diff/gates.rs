//! On which targets, and with which features, an item of generated code exists.

use super::Files;
use khronogen_registry::ir::{Condition, Target};
use quote::ToTokens;
use std::collections::BTreeSet;
use syn::{Attribute, Item, LitStr, Meta, Token, punctuated::Punctuated};

/// Features of which one is enough.
pub(super) type AnyOf = BTreeSet<String>;

/// The predicate, if `attr` is a `cfg`.
pub(super) fn predicate(attr: &Attribute) -> Option<Meta> {
    attr.path().is_ident("cfg").then(|| attr.parse_args().ok())?
}

/// The features that meet a predicate, if it asks for nothing but one of them.
pub(super) fn features(predicate: &Meta) -> Option<AnyOf> {
    match predicate {
        Meta::NameValue(pair) if pair.path.is_ident("feature") => {
            Some([syn::parse2::<LitStr>(pair.value.to_token_stream()).ok()?.value()].into())
        }
        Meta::List(list) if list.path.is_ident("any") => {
            parts(list)?.iter().try_fold(AnyOf::new(), |any, part| Some(&any | &features(part)?))
        }
        _ => None,
    }
}

/// Whether a program that meets each of `old` meets each of `new`.
pub(super) fn implies(old: &[AnyOf], new: &[AnyOf]) -> bool {
    let turns_on = |old: &String, new: &AnyOf| {
        let is_theme = |unit| new.iter().any(|theme| theme.starts_with(unit));
        new.contains(old) || old.strip_suffix("all").is_some_and(is_theme)
    };
    new.iter().all(|new| old.iter().any(|old| old.iter().all(|old| turns_on(old, new))))
}

/// The `cfg`s that put the file at `path` into some of its unit's themes.
pub(super) fn module_gates(files: &Files, path: &str) -> Vec<Attribute> {
    let gates = || {
        let (folder, file) = path.rsplit_once('/')?;
        let name = file.strip_suffix(".rs").filter(|name| name.starts_with("in_"))?;
        let parent = syn::parse_file(files.get(&format!("{folder}/mod.rs"))?).ok()?;
        parent.items.into_iter().find_map(|item| match item {
            Item::Mod(module) if module.ident == name => Some(module.attrs),
            _ => None,
        })
    };
    let mut gates = gates().unwrap_or_default();
    // A unit's own feature is no theme.
    let has_themes = |features: AnyOf| features.iter().all(|it| it.contains('-'));
    gates.retain(|attr| predicate(attr).and_then(|it| features(&it)).is_some_and(has_themes));
    gates
}

/// The targets that meet a predicate, one bit each, if it asks about nothing else.
pub(super) fn targets(predicate: &Meta) -> Option<u8> {
    let Meta::List(list) = predicate else {
        let text = predicate.to_token_stream().to_string();
        let facts = [Condition::WINDOWS, Condition::APPLE, Condition::POINTER_32];
        let facts = facts.into_iter().chain([Condition::POINTER_64, Condition::AARCH64]);
        let x86 = |width| Some(Condition::targets(Some(Condition::X86.and(width))));
        return match &*text {
            "target_arch = \"x86\"" => x86(Condition::POINTER_32),
            "target_arch = \"x86_64\"" => x86(Condition::POINTER_64),
            _ => { facts }.find(|it| it.predicate() == text).map(|it| Condition::targets(Some(it))),
        };
    };
    const { assert!(Target::ALL.len() == u8::BITS as usize) };
    let parts = parts(list)?;
    let mut parts = parts.iter().map(targets);
    match &*list.path.get_ident()?.to_string() {
        "all" => parts.try_fold(u8::MAX, |all, part| Some(all & part?)),
        "any" => parts.try_fold(0, |any, part| Some(any | part?)),
        _ => parts.next()?.map(|part| !part),
    }
}

fn parts(list: &syn::MetaList) -> Option<Punctuated<Meta, Token![,]>> {
    list.parse_args_with(Punctuated::parse_terminated).ok()
}
