//! One section of an overrides file: facts by name or by pattern.

use super::Unmatched;
use crate::{Place, Source};
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use toml::Spanned;

/// Whether `key` has `*` or `{a,b}` in it.
pub fn is_pattern(key: &str) -> bool {
    key.contains(['*', '{'])
}

/// Whether `name` is `pattern`, in which `*` stands for any text and `{a,b}` for either.
pub fn matches(pattern: &str, name: &str) -> bool {
    // Most patterns begin or end with text that rules most names out.
    let is_literal = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let (mut from_start, mut from_end) = (name.bytes(), name.bytes().rev());
    pattern.bytes().take_while(is_literal).all(|byte| from_start.next() == Some(byte))
        && pattern.bytes().rev().take_while(is_literal).all(|byte| from_end.next() == Some(byte))
        && fast_glob::glob_match(pattern, name)
}

/// One line of a section.
#[derive(Debug, Clone)]
pub struct Entry<T> {
    /// The name or pattern on the left.
    pub key: String,
    /// The facts on the right.
    pub facts: T,
    /// Where the key stands.
    pub place: Place,
    /// Whether to report the line if it matches nothing.
    pub unmatched: Unmatched,
}

/// The lines of a section, in the order of their files.
#[derive(Debug, Clone)]
pub struct Table<T> {
    entries: Vec<Entry<T>>,
    by_name: HashMap<String, Vec<usize>>,
    /// The index of each entry whose subject is a pattern, with the length of that.
    patterns: Vec<(usize, usize)>,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self { entries: Vec::new(), by_name: HashMap::new(), patterns: Vec::new() }
    }
}

impl<T> Table<T> {
    pub(super) fn new(
        lines: BTreeMap<Spanned<String>, T>,
        source: &Arc<Source>,
        unmatched: Unmatched,
    ) -> Self {
        let mut lines: Vec<_> = lines.into_iter().collect();
        lines.sort_by_key(|(key, _)| key.span().start);
        let mut table = Self::default();
        for (key, facts) in lines {
            let place = source.place(key.span());
            table.push(Entry { key: key.into_inner(), facts, place, unmatched });
        }
        table
    }

    pub(super) fn extend(&mut self, later: Self) {
        later.entries.into_iter().for_each(|entry| self.push(entry));
    }

    fn push(&mut self, entry: Entry<T>) {
        let subject = entry.subject();
        if is_pattern(subject) {
            self.patterns.push((self.entries.len(), subject.len()));
        } else {
            self.by_name.entry(subject.to_owned()).or_default().push(self.entries.len());
        }
        self.entries.push(entry);
    }

    pub(super) fn reports_unmatched(&self) -> bool {
        self.entries.iter().any(|entry| entry.unmatched == Unmatched::Report)
    }

    /// Every line.
    pub fn entries(&self) -> &[Entry<T>] {
        &self.entries
    }

    /// The lines whose subject matches `name`, from the weakest to the one that wins: patterns
    /// before names, and each of those in the order of the files.
    pub fn matching(&self, name: &str) -> impl DoubleEndedIterator<Item = &Entry<T>> {
        let patterns = self.patterns.iter().map(|&(index, len)| (&self.entries[index], len));
        let named = self.by_name.get(name).into_iter().flatten().map(|&index| &self.entries[index]);
        patterns
            .filter(move |(entry, len)| matches(&entry.key[..*len], name))
            .map(|it| it.0)
            .chain(named)
    }

    /// The lines that no later one with the same key replaces.
    pub fn latest(&self) -> impl Iterator<Item = &Entry<T>> {
        let is_last = |entry: &&Entry<T>| {
            self.entries
                .iter()
                .rfind(|it| it.key == entry.key)
                .is_some_and(|it| std::ptr::eq(it, *entry))
        };
        self.entries.iter().filter(is_last)
    }

    /// The facts that win for `name`.
    pub fn get(&self, name: &str) -> Option<&T> {
        self.matching(name).next_back().map(|entry| &entry.facts)
    }
}

impl<T> Entry<T> {
    /// The key, up to a dot.
    pub fn subject(&self) -> &str {
        self.key.split_once('.').map_or(&self.key, |(subject, _)| subject)
    }

    /// The line as it is written.
    pub fn line(&self) -> &str {
        self.place.source.text[self.place.span.start..].lines().next().unwrap_or_default()
    }

    /// What follows the dot in the key: a parameter's name or pattern.
    pub fn part(&self) -> &str {
        self.key.split_once('.').map_or("", |(_, part)| part)
    }
}
