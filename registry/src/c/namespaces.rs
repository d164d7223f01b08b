//! C keeps tags and typedefs apart, and Rust has one name for each type.

use super::Arena;
use crate::{Map, Set};

/// A tag that is also a typedef of another type gives way, and becomes `struct_tag` or the like.
/// That shows only when the second of the two comes, so the input is then read again.
#[derive(Default)]
pub struct Namespaces<'a> {
    /// Only a header has one, and only its names are changed.
    arena: Option<&'a Arena>,
    /// The name that each tag has in the IR.
    tags: Map<&'a str, &'a str>,
    typedefs: Set<&'a str>,
    giving_way: Set<&'a str>,
    /// The typedefs of earlier passes, and the names that were made up in this one.
    taken: Set<&'a str>,
    has_news: bool,
    passes: usize,
}

impl<'a> Namespaces<'a> {
    pub fn new(arena: &'a Arena) -> Self {
        Self { arena: Some(arena), ..Self::default() }
    }

    /// What to start again with, if this pass has let two names meet.
    pub fn for_another_pass(&self) -> Option<Self> {
        self.is_doomed().then(|| Self {
            arena: self.arena,
            giving_way: self.giving_way.clone(),
            taken: self.typedefs.iter().chain(self.tags.keys()).copied().collect(),
            passes: self.passes + 1,
            ..Self::default()
        })
    }

    /// Whether the rest of this pass is only a search for more such names.
    pub fn is_doomed(&self) -> bool {
        self.has_news && self.passes < 8
    }

    /// The name in the IR of `tag`, which follows `keyword`.
    pub fn tag(&mut self, keyword: &str, tag: &'a str) -> &'a str {
        if let Some(name) = self.tags.get(tag) {
            return name;
        }
        if self.typedefs.contains(tag) {
            self.give_way(tag);
        }
        let name = match self.giving_way.contains(tag) {
            true => self.invent(&format!("{keyword}_{tag}")).unwrap_or(tag),
            false => tag,
        };
        self.tags.insert(tag, name);
        name
    }

    /// Notes a typedef, which may be one of the tag that has its name.
    pub fn typedef(&mut self, name: &'a str, is_of_its_tag: bool) {
        let meets_another = self.tags.get(name) == Some(&name) && !is_of_its_tag;
        if self.typedefs.insert(name) && meets_another {
            self.give_way(name);
        }
        self.has_news |= self.passes == 0 && self.taken.contains(name);
    }

    /// Notes that the typedef `name` differs from a tag of that name, though it is of that tag.
    pub fn part_from_tag(&mut self, name: &'a str) {
        if self.tags.get(name) == Some(&name) {
            self.give_way(name);
        }
    }

    pub fn is_typedef(&self, name: &str) -> bool {
        self.typedefs.contains(name)
    }

    pub fn is_only_a_tag(&self, name: &str) -> bool {
        self.arena.is_some() && self.tags.contains_key(name) && !self.is_typedef(name)
    }

    /// A name for a type that has none in C: `wanted`, with more after it until it is free.
    pub fn invent(&mut self, wanted: &str) -> Option<&'a str> {
        let mut name = wanted.to_owned();
        while self.taken.contains(&*name)
            || self.is_typedef(&name)
            || self.tags.contains_key(&*name)
        {
            // A number keeps many of one name apart without their growing longer.
            name = if name == wanted {
                format!("{name}_")
            } else {
                format!("{name}{}", self.taken.len())
            };
        }
        let name = self.arena?.alloc_str(&name);
        self.taken.insert(name);
        Some(name)
    }

    fn give_way(&mut self, tag: &'a str) {
        self.has_news |= self.arena.is_some() && self.giving_way.insert(tag);
    }
}
