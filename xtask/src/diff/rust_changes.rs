//! Changes to the generated crate's public items, under the C names that they stand for.

use super::{
    Files,
    rust_api::{PublicItem, attribute_values, public_items},
};
use anyhow::{Context, Result};
use khronogen::{
    Unit,
    diff::{Change, Detail, Event, Impact, Kind},
};
use khronogen_registry::ir::Registry;
use std::collections::{BTreeMap, BTreeSet, HashSet};

/// The `api` of what belongs to no API's module.
const COMMON: &str = "common";

/// A public item, and the module that users find it in.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    api: String,
    is_raw: bool,
    item: PublicItem,
}

/// Adds to `changes`, which are the specs', what else differs from the old files to the new.
/// `words` are the identifiers of each side.
pub fn add(
    changes: &mut Vec<Change>,
    files: [&Files; 2],
    words: &[HashSet<&str>; 2],
    units: &[Unit],
) -> Result<()> {
    let (old, new) = (entries(files[0], files[1])?, entries(files[1], files[0])?);
    let mut names = BTreeMap::<_, [Vec<&Entry>; 2]>::new();
    for (side, (these, others)) in [(&old, &new), (&new, &old)].into_iter().enumerate() {
        for entry in these.difference(others) {
            names.entry((&entry.api, entry.name())).or_default()[side].push(entry);
        }
    }

    for ((api, name), [old, new]) in names {
        if let Some(change) = changes.iter_mut().find(|c| c.api == *api && c.name == name) {
            // `sys` follows the spec, so a break there has been told already.
            let is_told = change.is_breaking();
            let untold = |all: Vec<_>| {
                Vec::from_iter(all.into_iter().filter(|e: &&Entry| !(is_told && e.is_raw)))
            };
            if let Event::Changed { details: all, .. } = &mut change.event {
                all.extend(details(&untold(old), &untold(new)));
            }
            continue;
        }
        let registry = units.iter().map(|unit| &unit.spec.registry).find(|r| r.api == *api);
        let kind = registry.and_then(|registry| kind_in(registry, name)).unwrap_or(Kind::Item);
        let text = |all: &[&Entry]| Vec::from_iter(all.iter().map(|entry| entry.text())).join("; ");
        let stays = words.iter().all(|words| words.contains(name));
        let event = match (old.is_empty(), new.is_empty()) {
            (true, _) if !stays => Event::Added(text(&new)),
            (_, true) if !stays => Event::Removed(text(&old)),
            _ => Event::Changed { old: text(&old), new: text(&new), details: details(&old, &new) },
        };
        let provider = Some("the generator".to_owned());
        changes.push(Change { api: api.clone(), kind, name: name.into(), provider, event });
    }
    Ok(())
}

fn kind_in(registry: &Registry, name: &str) -> Option<Kind> {
    (registry.command(name).map(|_| Kind::Command))
        .or(registry.constant(name).map(|_| Kind::Constant))
        .or(registry.type_def(name).map(|_| Kind::Type))
}

fn details(old: &[&Entry], new: &[&Entry]) -> Vec<Detail> {
    let detail = |old: &str, new: &str, impact| Detail::between("Rust", old, new, impact);
    let mut added = new.to_vec();
    let mut details = Vec::new();
    for old in old {
        let successor = added.iter().position(|new| new.can_replace(old));
        let successor = successor.or_else(|| added.iter().position(|new| new.is_raw == old.is_raw));
        let new = successor.map(|index| added.remove(index));
        let impact = Impact::breaking_if(!new.is_some_and(|new| new.can_replace(old)));
        details.extend(detail(&old.text(), &new.map(Entry::text).unwrap_or_default(), impact));
    }
    details.extend(added.iter().filter_map(|new| detail("", &new.text(), Impact::Compatible)));
    details
}

impl Entry {
    /// The C name, if it has one.
    fn name(&self) -> &str {
        if self.is_raw || self.item.has_alias { &self.item.name } else { &self.item.path }
    }

    fn can_replace(&self, old: &Self) -> bool {
        self.is_raw == old.is_raw && self.item.can_replace(&old.item)
    }

    fn text(&self) -> String {
        self.item.text(if self.is_raw { "sys::" } else { "" })
    }
}

/// The public items of those of `files` that differ from `others`.
fn entries(files: &Files, others: &Files) -> Result<BTreeSet<Entry>> {
    let parse = |name: &str| {
        let text = files.get(name).with_context(|| format!("generated/src/{name} is missing"))?;
        syn::parse_file(text).with_context(|| format!("generated/src/{name} is not Rust"))
    };
    let feature = |item: &syn::Item| match item {
        syn::Item::Mod(module) => Some((
            module.ident.to_string(),
            attribute_values(&module.attrs, "cfg", "feature").pop()?,
        )),
        _ => None,
    };
    let apis: BTreeMap<_, _> = parse("lib.rs")?.items.iter().filter_map(feature).collect();

    let (mut entries, mut private) = (BTreeSet::new(), BTreeMap::new());
    for (name, _) in files.iter().filter(|&(name, text)| others.get(name) != Some(text)) {
        let Some(path) = name.strip_suffix(".rs") else { continue };
        let mut modules = path.split('/');
        let api = modules.next().and_then(|module| apis.get(module)).map_or(COMMON, String::as_str);
        let is_raw = modules.next() == Some("sys");
        let items = public_items(
            &parse(name)?.items,
            private.entry(api).or_insert_with(|| private_types(files, path)),
        );
        entries.extend(items.into_iter().map(|item| Entry { api: api.into(), is_raw, item }));
    }
    Ok(entries)
}

/// The types and traits that are visible only inside the crate, in the module that `path` is in.
fn private_types<'f>(files: &'f Files, path: &str) -> HashSet<&'f str> {
    let module = path.split('/').next();
    let texts = files.iter().filter(|(name, _)| name.split('/').next() == module);
    let declared = |line: &'f str| {
        let mut words = line.strip_prefix("pub(")?.split(|c: char| !c.is_alphanumeric());
        words.find(|word| ["struct", "enum", "trait"].contains(word))?;
        words.next()
    };
    texts.flat_map(|(_, text)| text.lines()).filter_map(declared).collect()
}
