//! When two spellings in generated code mean the same.

use super::Side;
use super::rust_api::{PublicItem, public_items};
use crate::plan::primitive_names;
use khronogen_registry::ir::{Condition, Primitive, Target};
use quote::ToTokens;
use std::collections::{HashMap, HashSet};
use syn::{Item, Meta, Token, punctuated::Punctuated};

/// Aliases of function pointers can describe a type of exponential size.
const EXPANSIONS: usize = 4096;

/// The type aliases of one `sys` that hold on every target.
pub(super) struct Aliases {
    meanings: HashMap<String, String>,
    /// The items of each type that an alias names, which a program reaches through the alias too.
    pub targets: HashMap<String, Vec<PublicItem>>,
}

impl Aliases {
    pub fn of(side: Side, api: &str) -> Self {
        use Primitive::*;
        let numbers = [SChar, UChar, Short, UShort, Int, UInt, LongLong, ULongLong];
        let numbers = numbers.map(primitive_names).map(|it| (it.0.to_owned(), it.1.to_owned()));
        let files = side.files_of(api, "sys/types").filter_map(|text| syn::parse_file(text).ok());
        let items = Vec::from_iter(files.flat_map(|file| file.items));
        let aliases = items.iter().filter_map(|item| match item {
            Item::Type(it) if !it.attrs.iter().any(|attr| attr.path().is_ident("cfg")) => {
                Some((it.ident.to_string(), it.ty.to_token_stream().to_string()))
            }
            _ => None,
        });
        let meanings: HashMap<_, _> = aliases.chain(numbers).collect();
        let mut targets = HashMap::from_iter(meanings.values().map(|it| (it.clone(), Vec::new())));
        for item in public_items(&items, &HashSet::new(), true) {
            let owner = item.path.split("::").next().unwrap_or_default();
            targets.get_mut(owner).into_iter().for_each(|items| items.push(item.clone()));
        }
        Self { meanings, targets }
    }

    /// The tokens of `code` without aliases, and without the commas that wrapping a line adds.
    pub fn expand<'a>(&'a self, code: &'a str) -> Vec<&'a str> {
        let (mut left, mut expanded, mut budget) = (backwards(code), Vec::new(), 0..EXPANSIONS);
        while let Some(token) = left.pop() {
            match self.meanings.get(token) {
                Some(meaning) if budget.next().is_some() => {
                    expanded.truncate(
                        expanded.strip_suffix(&["sys", ":", ":"]).unwrap_or(&expanded).len(),
                    );
                    left.extend(backwards(meaning));
                }
                _ if token == "," && matches!(left.last(), Some(&(")" | ">" | "}"))) => {}
                _ => expanded.push(token),
            }
        }
        expanded
    }
}

/// Words, marks and the insides of strings, the last first.
pub(super) fn backwards(code: &str) -> Vec<&str> {
    let (mut tokens, mut rest) = (Vec::new(), code.trim_start());
    while let Some(first) = rest.chars().next() {
        let mut is_escaped = true;
        let ends_string = |c| {
            !std::mem::replace(&mut is_escaped, false) && {
                is_escaped = c == '\\';
                c == '"'
            }
        };
        let end = match first {
            '"' => rest.find(ends_string).map(|quote| quote + 1),
            _ => rest.find(|c: char| !c.is_alphanumeric() && c != '_'),
        };
        let (token, after) = rest.split_at(end.unwrap_or(rest.len()).max(first.len_utf8()));
        tokens.push(token);
        rest = after.trim_start();
    }
    tokens.reverse();
    tokens
}

/// The targets that meet a `cfg` predicate, one bit each, if it asks about nothing else.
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
    let parts = list.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated).ok()?;
    let mut parts = parts.iter().map(targets);
    match &*list.path.get_ident()?.to_string() {
        "all" => parts.try_fold(u8::MAX, |all, part| Some(all & part?)),
        "any" => parts.try_fold(0, |any, part| Some(any | part?)),
        _ => parts.next()?.map(|part| !part),
    }
}
