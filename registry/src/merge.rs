//! Joins what was read for each target into one list. What differs gets a [`Condition`].

use crate::c::{Declared, Error, Items, Result, Target};
use crate::ir::{Command, Condition, Constant, Macro, Named, Registry, Skipped, TypeDef, TypeKind};
use crate::{Map, limits};

/// A set of readings, by their places in the list.
type Readings = u32;

/// What a spec declares on some targets.
pub struct Reading {
    pub targets: Vec<Target>,
    pub items: Items,
}

pub trait Item: Named + PartialEq + Clone {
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

/// Joins `readings` into a registry that has no providers yet. A target that was not read for
/// goes with the nearest that was.
pub fn merge(readings: Vec<Reading>) -> Result<Registry> {
    let place_of = |target: &Target| {
        let nearest = target.nearest(readings.iter().flat_map(|it| &it.targets).copied());
        readings.iter().position(|it| nearest.is_some_and(|target| it.targets.contains(&target)))
    };
    let places = Vec::from_iter(Target::ALL.iter().filter_map(place_of));
    let (count, mut known) = (readings.len(), Map::default());
    let conditions = &mut |set: Readings| {
        let cover = || Condition::cover(|target| set >> places[target as usize] & 1 == 1);
        let is_all = set.count_ones() as usize == count;
        (!is_all).then(|| known.entry(set).or_insert_with(cover).clone())
    };
    let (mut types, mut constants, mut commands) = (Vec::new(), Vec::new(), Vec::new());
    let (mut macros, mut skipped): (Vec<Macro>, Vec<Skipped>) = Default::default();
    for (index, Reading { items, .. }) in readings.into_iter().enumerate() {
        let target = 1 << index;
        types.extend(items.types.into_iter().map(|entry| (target, entry)));
        constants.extend(items.constants.into_iter().map(|entry| (target, entry)));
        commands.extend(items.commands.into_iter().map(|entry| (target, entry)));
        macros.extend(items.macros.into_iter().map(|entry| entry.item));
        skipped.extend(items.skipped.into_iter().map(|entry| entry.item));
    }
    macros.sort_by(|a, b| a.name.cmp(&b.name));
    let mut registry = Registry {
        types: join(conditions, types)?,
        constants: join(conditions, constants)?,
        commands: join(conditions, commands)?,
        ..Registry::default()
    };
    for versions in macros.chunk_by(|a, b| a.name == b.name) {
        if versions.len() == count && versions.iter().all(|other| *other == versions[0]) {
            registry.macros.push(versions[0].clone());
        } else {
            let reason = "a macro that differs between targets".into();
            skipped.push(Skipped { name: versions[0].name.clone(), reason });
        }
    }
    skipped.sort();
    skipped.dedup_by(|a, b| a.name == b.name);
    skipped.retain(|Skipped { name, .. }| {
        !registry.declares(name)
            || registry.type_defs(name).iter().any(|it| it.kind == TypeKind::Foreign)
    });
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

/// `conditions` gives those of a set of readings, unless that is all of them.
fn join<T: Item>(
    conditions: &mut impl FnMut(Readings) -> Option<Vec<Condition>>,
    mut entries: Vec<(Readings, Declared<T>)>,
) -> Result<Vec<T>> {
    entries.sort_by_cached_key(|(_, entry)| owned_key(&entry.item));
    let mut sorted = entries.into_iter().peekable();
    let (mut joined, mut variants) = (Vec::new(), Vec::new());
    while let Some(first) = sorted.next() {
        variants.push(first);
        while let Some((target, entry)) =
            sorted.next_if(|(_, next)| next.item.key() == variants[0].1.item.key())
        {
            let conflicts = |(on, known): &(Readings, Declared<T>)| {
                on & target != 0 && known.item != entry.item
            };
            if variants.iter().any(conflicts) {
                return Err(Error::defined_twice(entry.span, entry.item.name()));
            }
            match variants.iter_mut().find(|(_, known)| known.item == entry.item) {
                Some((on, _)) => *on |= target,
                None => variants.push((target, entry)),
            }
        }
        let mut cases = Vec::new();
        for (on, entry) in variants.drain(..) {
            match conditions(on) {
                Some(all) => cases.extend(all.into_iter().map(|it| (it, entry.clone()))),
                None => joined.push(entry),
            }
        }
        cases.sort_by_key(|case| case.0);
        for (condition, mut entry) in cases {
            entry.item.restrict(condition);
            joined.push(entry);
        }
    }
    refuse_crowds(&joined)?;
    Ok(joined.into_iter().map(|entry| entry.item).collect())
}
