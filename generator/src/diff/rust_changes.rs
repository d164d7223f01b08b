//! Changes to the generated crate's public items, under the C names that they stand for.

use super::gates::module_gates;
use super::rust_api::{PublicItem, public_items};
use super::sameness::Aliases;
use super::{Change, Detail, Files, Impact, Kind, Side};
use khronogen_registry::{Diagnostic, Result, ir::Registry};
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

/// The `api` of what belongs to no API's module.
const COMMON: &str = "common";

/// The part of a [`Detail`] that says which of a unit's themes have an item.
const FEATURE: &str = "needed feature";

/// A public item, and the module that users find it in.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    api: String,
    is_raw: bool,
    item: PublicItem,
}

/// Has the code say which of `changes`, the specs', break a program, and adds what else differs.
pub(super) fn judge(changes: &mut Vec<Change>, sides: [Side; 2]) -> Result<()> {
    let (old, new) = std::thread::scope(|scope| {
        let new = scope.spawn(|| entries(sides[1], sides[0].files));
        (entries(sides[0], sides[1].files), new.join().expect("reading code does not panic"))
    });
    let (old, new) = (old?, new?);
    let mut names = BTreeMap::<_, [Vec<&Entry>; 2]>::new();
    for (side, (these, others)) in [(&old, &new), (&new, &old)].into_iter().enumerate() {
        for entry in these.difference(others) {
            names.entry((&*entry.api, entry.name())).or_default()[side].push(entry);
        }
    }
    let apis = BTreeSet::from_iter(names.keys().map(|key| key.0));
    let aliases = apis.into_iter().map(|api| (api, sides.map(|side| Aliases::of(side, api))));
    let aliases = HashMap::<_, _>::from_iter(aliases);

    // The setters and traits that come or move with a type are no news of their own.
    let old_types = named_types(&old);
    let new_types = &named_types(&new) - &old_types;

    let mut told = HashSet::new();
    for change in changes.iter_mut() {
        let key = names.get_key_value(&(&*change.api, &*change.name)).map(|it| it.1);
        let differences = key.map_or(Vec::new(), |it| differences(it, &aliases[&*change.api]));
        told.insert((change.api.clone(), change.name.clone()));
        confirm(change, differences, sides[0]);
    }
    for ((api, name), entries @ [old, new]) in &names {
        let details =
            Vec::from_iter(differences(entries, &aliases[api]).into_iter().map(|it| it.0));
        let is_of = |types: &HashSet<_>, all: &[&Entry]| {
            all.iter().all(|it| !it.item.has_alias && types.contains(&(*api, it.item.owner())))
        };
        let is_of_new_type = old.is_empty() && is_of(&new_types, new);
        let moved_with_its_type =
            details.iter().all(|it| it.part == FEATURE) && is_of(&old_types, old);
        if details.is_empty()
            || is_of_new_type
            || moved_with_its_type
            || told.contains(&(api.to_string(), name.to_string()))
        {
            continue;
        }
        let kind = sides[1].registry(api).and_then(|it| kind_in(it, name)).unwrap_or(Kind::Item);
        // What has a C name stays in `sys`, or the spec's change would have told of it.
        let text = |all: &[&Entry]| {
            let text = Vec::from_iter(all.iter().map(|entry| entry.text())).join("; ");
            (kind != Kind::Item || !all.is_empty()).then_some(text)
        };
        let (old, new, provider) = (text(old), text(new), Some("the typed layer".to_owned()));
        let details = if old.is_some() && new.is_some() { details } else { Vec::new() };
        let (api, name) = (api.to_string(), name.to_string());
        changes.push(Change { api, kind, name, provider, old, new, details });
    }
    Ok(())
}

/// Keeps the weight of the spec's details only where the code bears it out, and adds the code's.
fn confirm(change: &mut Change, differences: Vec<(Detail, bool)>, old: Side) {
    if change.old.is_none() || change.new.is_none() && change.is_breaking() {
        return;
    }
    let breaks_sys =
        differences.iter().any(|(it, is_raw)| *is_raw && it.impact != Impact::Compatible);
    // An extension's value refuses a driver that has another revision.
    let alias = format!("\"{}\"", change.name);
    let has_value = || old.files_of(&change.api, "extensions").any(|it| it.contains(&alias));
    let holds = breaks_sys || change.kind == Kind::Extension && has_value();
    // These change what a driver gets, and no declaration.
    let has_function = || old.files_of(&change.api, "methods/").any(|it| it.contains(&alias));
    let is_undeclared = |part: &str| {
        ["order", "symbol"].contains(&part) || part.ends_with("'s length") && has_function()
    };
    for detail in change.details.iter_mut().filter(|it| it.impact != Impact::Compatible) {
        if !holds && !is_undeclared(&detail.part) {
            detail.impact = Impact::Compatible;
        }
    }
    let is_told = change.is_breaking();
    let is_news =
        |(it, is_raw): &(Detail, bool)| !is_raw || !is_told && it.impact != Impact::Compatible;
    change.details.extend(differences.into_iter().filter(is_news).map(|it| it.0));
}

/// The API and the Rust name of each item that has a C name and no owner.
fn named_types(entries: &BTreeSet<Entry>) -> HashSet<(&str, &str)> {
    let named = entries.iter().filter(|it| it.item.has_alias && it.item.owner() == it.item.path);
    named.map(|it| (&*it.api, &*it.item.path)).collect()
}

fn kind_in(registry: &Registry, name: &str) -> Option<Kind> {
    (registry.command(name).map(|_| Kind::Command))
        .or(registry.constant(name).map(|_| Kind::Constant))
        .or(registry.type_def(name).map(|_| Kind::Type))
}

/// Each with whether it is in `sys`.
fn differences([old, new]: &[Vec<&Entry>; 2], aliases: &[Aliases; 2]) -> Vec<(Detail, bool)> {
    let (mut added, mut found) = (new.clone(), Vec::new());
    for old in old {
        let replaces =
            |it: &&Entry| it.is_raw == old.is_raw && it.item.can_replace(&old.item, aliases);
        // A type may have become an alias of its like, and a member's name that of its twin.
        let moved = aliases[1].items_of(old.item.owner()).iter();
        let moved = moved.filter(|it| it.can_replace(&old.item, aliases));
        let successors = new.iter().copied().filter(replaces).map(|it| &it.item).chain(moved);
        let successors = Vec::from_iter(successors);
        let covered = successors.iter().fold(0, |all, it| all | it.targets);
        let impact = Impact::breaking_if(old.item.targets & !covered != 0);
        let regated = new.iter().map(|it| &it.item).chain(aliases[1].items_of(old.item.owner()));
        if let Some(new) =
            { regated }.find(|it| successors.is_empty() && it.is_like(&old.item, aliases))
        {
            added.retain(|it| it.item != *new);
            let detail = Detail::between(FEATURE, &old.item.features(), &new.features(), impact);
            found.extend(detail.map(|it| (it, false)).filter(|it| !found.contains(it)));
            continue;
        }
        let is_like = |it: &&Entry| {
            it.is_raw == old.is_raw && (it.item.path == old.item.path || !it.item.is_member())
        };
        let successor = added.iter().position(replaces);
        let has_its_path = |it: &&Entry| is_like(it) && it.item.path == old.item.path;
        let successor =
            successor.or(added.iter().position(has_its_path)).or(added.iter().position(is_like));
        let new = successor.map(|index| added.remove(index).text()).unwrap_or_default();
        if successors.iter().any(|it| it.only_respells(&old.item)) {
            continue;
        }
        let (old, is_raw) = (old.text(), old.is_raw);
        // The line of a function does not show its body.
        let new =
            if new == old && impact != Impact::Compatible { "another body".into() } else { new };
        found.extend(Detail::between("Rust", &old, &new, impact).map(|it| (it, is_raw)));
    }
    for new in added {
        let detail = Detail::between("Rust", "", &new.text(), Impact::Compatible);
        found.extend(detail.map(|it| (it, new.is_raw)));
    }
    found
}

impl Entry {
    /// The C name, if it has one.
    fn name(&self) -> &str {
        match self.item.path.split_once("::") {
            // The methods that stand for bit-fields are a part of their struct.
            Some((owner, _))
                if self.is_raw && owner != "Command" && !owner.ends_with("Commands") =>
            {
                owner
            }
            _ if self.is_raw || self.item.has_alias => &self.item.name,
            _ => &self.item.path,
        }
    }

    fn text(&self) -> String {
        self.item.text(if self.is_raw { "sys::" } else { "" })
    }
}

/// The public items of those of the side's files that differ from `others`.
fn entries(side: Side, others: &Files) -> Result<BTreeSet<Entry>> {
    let (files, apis) = (side.files, BTreeMap::from_iter(side.modules()));
    let (mut entries, mut private) = (BTreeSet::new(), BTreeMap::new());
    for (name, text) in files.iter().filter(|&(name, text)| others.get(name) != Some(text)) {
        let Some(path) = name.strip_suffix(".rs") else { continue };
        let mut modules = path.split('/');
        let api = modules.next().and_then(|module| apis.get(module)).map_or(COMMON, |api| *api);
        let is_raw = modules.next() == Some("sys");
        let with_values =
            is_raw && matches!(modules.next(), Some("constants" | "macros" | "types"));
        let file = syn::parse_file(text);
        let file =
            file.map_err(|error| Diagnostic::error(format!("{name} is not Rust: {error}")))?;
        let private = private.entry(api).or_insert_with(|| private_types(files, path));
        let items = public_items(&file.items, &module_gates(files, name), private, with_values);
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
