//! When two spellings in generated code mean the same.

use super::Side;
use super::gates::module_gates;
use super::rust_api::{PublicItem, last_name, public_items};
use crate::plan::primitive_names;
use khronogen_registry::ir::Primitive;
use quote::ToTokens;
use std::collections::{HashMap, HashSet};
use syn::Item;

/// Aliases of function pointers can describe a type of exponential size.
const EXPANSIONS: usize = 4096;

/// The type aliases of one API that hold on every target: those of `sys`, and the typed layer's
/// second names for a type.
pub(super) struct Aliases {
    meanings: HashMap<String, String>,
    /// The items of each type, which a program reaches through its aliases too.
    owned: HashMap<String, Vec<PublicItem>>,
}

impl Aliases {
    pub fn of(side: Side, api: &str) -> Self {
        use Primitive::*;
        let numbers = [SChar, UChar, Short, UShort, Int, UInt, LongLong, ULongLong];
        let numbers = numbers.map(primitive_names).map(|it| (it.0.to_owned(), it.1.to_owned()));
        let mut aliases = Self { meanings: HashMap::from(numbers), owned: HashMap::new() };
        let has_synonyms = side.paths_of(api, "synonyms/").next().is_some();
        let typed = ["synonyms/", "groups/", "handles/", "members/", "structs/"];
        for folder in typed.into_iter().filter(|_| has_synonyms).chain(["sys/types"]) {
            for (path, text) in side.paths_of(api, folder) {
                let items = syn::parse_file(text).map(|file| file.items).unwrap_or_default();
                aliases.meanings.extend(items.iter().filter_map(|item| meaning(item, folder)));
                let gates = module_gates(side.files, path);
                for item in public_items(&items, &gates, &HashSet::new(), folder == "sys/types") {
                    aliases.owned.entry(item.owner().to_owned()).or_default().push(item);
                }
            }
        }
        aliases
    }

    /// What a program finds in the type that it calls `owner`, with that type itself.
    pub fn items_of(&self, owner: &str) -> &[PublicItem] {
        self.owned.get(&self.expand(owner).concat()).map_or(&[], Vec::as_slice)
    }

    /// The tokens of `code` without aliases and modules, and without the commas that wrapping a line adds.
    pub fn expand<'a>(&'a self, code: &'a str) -> Vec<&'a str> {
        let (mut left, mut expanded, mut budget) = (backwards(code), Vec::new(), 0..EXPANSIONS);
        while let Some(token) = left.pop() {
            match self.meanings.get(token) {
                Some(meaning) if budget.next().is_some() => left.extend(backwards(meaning)),
                _ if ["sys", "super"].contains(&token) && left.ends_with(&[":", ":"]) => {
                    left.truncate(left.len() - 2);
                }
                _ if token == "," && matches!(left.last(), Some(&(")" | ">" | "}"))) => {}
                _ => expanded.push(token),
            }
        }
        expanded
    }
}

/// The name and the meaning of `item`, if it is an alias.
fn meaning(item: &Item, folder: &str) -> Option<(String, String)> {
    let Item::Type(alias) = item else { return None };
    let meaning = match folder {
        _ if alias.attrs.iter().any(|attr| attr.path().is_ident("cfg")) => return None,
        "sys/types" => alias.ty.to_token_stream().to_string(),
        // Its lifetime stays where it is written.
        "synonyms/" => last_name(&alias.ty)?.to_string(),
        _ => return None,
    };
    Some((alias.ident.to_string(), meaning))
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
