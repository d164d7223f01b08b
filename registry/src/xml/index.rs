//! Finds items by hash. A large registry names each of them several times.

use crate::Map;
use crate::ir::{Named, Registry};
use std::ops::Range;

pub struct Index {
    pub constants: Places,
    pub commands: Places,
}

/// Where the entries of each name are in one sorted list.
pub struct Places(Map<Box<str>, Range<usize>>);

impl Index {
    pub fn of(registry: &Registry) -> Self {
        Self {
            constants: Places::of(&registry.constants),
            commands: Places::of(&registry.commands),
        }
    }
}

impl Places {
    fn of<T: Named>(items: &[T]) -> Self {
        let mut places = Map::with_capacity_and_hasher(items.len(), Default::default());
        for (index, item) in items.iter().enumerate() {
            places.entry(item.name().into()).or_insert(index..index).end = index + 1;
        }
        Self(places)
    }

    pub fn all(&self, name: &str) -> Range<usize> {
        self.0.get(name).cloned().unwrap_or_default()
    }

    pub fn first(&self, name: &str) -> Option<usize> {
        self.all(name).next()
    }
}
