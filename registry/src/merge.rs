//! Joins what was read for each target into one list. What differs gets a [`Condition`].

use crate::c::{Declared, Error, Items, Result, Target};
use crate::ir::{Command, Condition, Constant, Macro, Named, Registry, Skipped, TypeDef};
use crate::limits;

/// A set of targets, by their places in the list that was read for.
type Targets = u32;

pub trait Item: Named + PartialEq {
    /// Entries with the same key describe one thing.
    fn key(&self) -> (&str, Option<&str>) {
        (self.name(), None)
    }

    fn restrict(&mut self, condition: Condition);
}

impl Item for TypeDef {
    fn restrict(&mut self, condition: Condition) {
        self.condition = Some(condition);
    }
}

impl Item for Command {
    fn restrict(&mut self, condition: Condition) {
        self.condition = Some(condition);
    }
}

impl Item for Constant {
    fn key(&self) -> (&str, Option<&str>) {
        (&self.name, self.api.as_deref())
    }

    fn restrict(&mut self, condition: Condition) {
        self.condition = Some(condition);
    }
}

/// Joins `readings`, one for each of `targets`, into a registry that has no providers yet.
pub fn merge(targets: &[Target], readings: Vec<Items>) -> Result<Registry> {
    let (mut types, mut constants, mut commands) = (Vec::new(), Vec::new(), Vec::new());
    let (mut macros, mut skipped): (Vec<Macro>, Vec<Skipped>) = Default::default();
    for (index, items) in readings.into_iter().enumerate() {
        let target = 1 << index;
        types.extend(items.types.into_iter().map(|entry| (target, entry)));
        constants.extend(items.constants.into_iter().map(|entry| (target, entry)));
        commands.extend(items.commands.into_iter().map(|entry| (target, entry)));
        macros.extend(items.macros.into_iter().map(|entry| entry.item));
        skipped.extend(items.skipped.into_iter().map(|entry| entry.item));
    }
    macros.sort_by(|a, b| a.name.cmp(&b.name));
    let mut registry = Registry {
        types: join(targets, types)?,
        constants: join(targets, constants)?,
        commands: join(targets, commands)?,
        ..Registry::default()
    };
    for versions in macros.chunk_by(|a, b| a.name == b.name) {
        if versions.len() == targets.len() && versions.iter().all(|other| *other == versions[0]) {
            registry.macros.push(versions[0].clone());
        } else {
            let reason = "a macro that differs between targets".into();
            skipped.push(Skipped { name: versions[0].name.clone(), reason });
        }
    }
    skipped.sort();
    skipped.dedup_by(|a, b| a.name == b.name);
    skipped.retain(|skipped| !registry.declares(&skipped.name));
    Ok(Registry { skipped, ..registry })
}

/// Sorts items that hold on every target, and drops the repeats among them.
pub fn unique<T: Item>(mut entries: Vec<Declared<T>>) -> Result<Vec<T>> {
    entries.sort_by_cached_key(|entry| owned_key(&entry.item));
    let differ = |pair: &&[Declared<T>]| {
        pair[0].item.key() == pair[1].item.key() && pair[0].item != pair[1].item
    };
    if let Some([_, later]) = entries.windows(2).find(differ) {
        return Err(Error::defined_twice(later.span, later.item.name()));
    }
    entries.dedup_by(|a, b| a.item.key() == b.item.key());
    refuse_crowds(&entries)?;
    Ok(entries.into_iter().map(|entry| entry.item).collect())
}

/// Items are large, and sorting by a cached key moves each of them only once.
fn owned_key<T: Item>(item: &T) -> (Box<str>, Option<Box<str>>) {
    let (name, api) = item.key();
    (name.into(), api.map(Box::from))
}

/// Whoever looks a name up walks all its entries, so there must be few.
fn refuse_crowds<T: Item>(sorted: &[Declared<T>]) -> Result<()> {
    let mut names = sorted.chunk_by(|a, b| a.item.name() == b.item.name());
    match names.find_map(|entries| entries.get(limits::ALIASES)) {
        Some(Declared { item, span }) => Err(Error::new(
            *span,
            format!("`{}` has more than {} values", item.name(), limits::ALIASES),
        )),
        None => Ok(()),
    }
}

fn join<T: Item>(targets: &[Target], mut entries: Vec<(Targets, Declared<T>)>) -> Result<Vec<T>> {
    entries.sort_by_cached_key(|(_, entry)| owned_key(&entry.item));
    let mut sorted = entries.into_iter().peekable();
    let (mut joined, mut variants) = (Vec::new(), Vec::new());
    while let Some(first) = sorted.next() {
        variants.push(first);
        while let Some((target, entry)) =
            sorted.next_if(|(_, next)| next.item.key() == variants[0].1.item.key())
        {
            let conflicts =
                |(on, known): &(Targets, Declared<T>)| on & target != 0 && known.item != entry.item;
            if variants.iter().any(conflicts) {
                return Err(Error::defined_twice(entry.span, entry.item.name()));
            }
            match variants.iter_mut().find(|(_, known)| known.item == entry.item) {
                Some((on, _)) => *on |= target,
                None => variants.push((target, entry)),
            }
        }
        variants.sort_by_key(|(on, _)| condition_of(targets, *on));
        for (on, Declared { mut item, span }) in variants.drain(..) {
            if on.count_ones() as usize != targets.len() {
                let inexpressible = || {
                    let message =
                        format!("`{}` differs between targets in too many ways", item.name());
                    Error::new(span, message).help(
                        "it may depend on Windows, Apple and the width of pointers, joined by `&&`",
                    )
                };
                let condition = condition_of(targets, on).ok_or_else(inexpressible)?;
                item.restrict(condition);
            }
            joined.push(Declared { item, span });
        }
    }
    refuse_crowds(&joined)?;
    Ok(joined.into_iter().map(|entry| entry.item).collect())
}

/// The condition that exactly the targets in `set` meet.
fn condition_of(targets: &[Target], set: Targets) -> Option<Condition> {
    Condition::simplest(|&condition| {
        let mut places = targets.iter().enumerate();
        places.all(|(index, target)| target.meets(condition) == (set & 1 << index != 0))
    })
}
