//! Lists of keys and values that end in a terminator.

use super::{Group, Value};
use std::{fmt, ops::Range};

/// A group whose members are the keys of a property list.
pub trait Keys: Group {
    /// What ends the list.
    const END: Self::Raw;
}

/// A property list with the keys of the group `G`. It has a method for each key whose value is
/// plain, and [`set`](Self::set) for the others. Giving a key again replaces its value.
///
/// # Example
/// ```no_run
/// # #[cfg(feature = "opencl")] {
/// use gpu_bindings::cl::{CommandQueueProperties, QueuePropertyList};
///
/// let list = QueuePropertyList::new().properties(CommandQueueProperties::PROFILING_ENABLE);
/// assert_eq!(list.as_raw(), [0x1093, 2, 0]);
/// # }
/// ```
pub struct Properties<G: Keys> {
    /// Keys and values, then the terminator.
    words: Vec<G::Raw>,
    /// Each key that has not exactly one value, with how many. Most lists have none.
    counts: Vec<(G::Raw, usize)>,
    /// The keys that were left out, as the terminator was among their values.
    flawed: Vec<G::Raw>,
}

impl<G: Keys> Properties<G> {
    /// What `as_raw` gives for an empty list.
    pub(crate) const EMPTY: [G::Raw; 1] = [G::END];

    /// An empty list.
    pub fn new() -> Self {
        // Room for the usual few keys, so that building a list does not move it.
        let mut words = Vec::with_capacity(16);
        words.push(G::END);
        Self { words, counts: Vec::new(), flawed: Vec::new() }
    }

    /// Adds any key, followed by `values` as they are.
    ///
    /// # Safety
    /// `values` are as many as the key takes, with their own terminator if it takes a list. A
    /// handle or an address among them is valid for as long as the driver may use it.
    #[must_use]
    pub unsafe fn set(self, key: Value<G>, values: &[G::Raw]) -> Self {
        self.with(key.0, values)
    }

    /// The value of `key`, or the first of its values.
    pub fn get(&self, key: Value<G>) -> Option<G::Raw> {
        self.find(key.0).map(|span| self.words[span.start + 1])
    }

    /// The list as C takes it, terminator included.
    pub fn as_raw(&self) -> &[G::Raw] {
        &self.words
    }

    #[inline]
    pub(crate) fn with(mut self, key: G::Raw, values: &[G::Raw]) -> Self {
        self.flawed.retain(|flawed| *flawed != key);
        if let Some(span) = self.find(key) {
            self.words.drain(span);
            self.counts.retain(|it| it.0 != key);
        }
        if values.len() != 1 {
            self.counts.push((key, values.len()));
        }
        self.words.pop();
        self.words.push(key);
        self.words.extend_from_slice(values);
        self.words.push(G::END);
        self
    }

    /// Adds a key that takes a list of its own. If a value is the terminator, the driver would read
    /// those after it as keys, so the list gets a [`flaw`](Self::flaw) instead.
    pub(crate) fn with_list(mut self, key: G::Raw, values: impl Iterator<Item = G::Raw>) -> Self {
        let mut values: Vec<_> = values.collect();
        if values.contains(&G::END) {
            self.flawed.push(key);
            return self;
        }
        values.push(G::END);
        self.with(key, &values)
    }

    /// Why no call may take this list.
    pub(crate) fn flaw(&self) -> Option<String> {
        let key = Value::<G>(*self.flawed.first()?);
        Some(format!("{} cannot be a value of {key}", G::END))
    }

    /// Where `key` stands in `words`, with its values.
    #[inline]
    fn find(&self, key: G::Raw) -> Option<Range<usize>> {
        let mut span = self.span_at(0)?;
        while self.words[span.start] != key {
            span = self.span_at(span.end)?;
        }
        Some(span)
    }

    /// The same for the key at `start`, unless the terminator is there.
    #[inline]
    fn span_at(&self, start: usize) -> Option<Range<usize>> {
        let (key, _) = self.words[start..].split_first().filter(|it| !it.1.is_empty())?;
        let count = self.counts.iter().find(|it| it.0 == *key).map_or(1, |it| it.1);
        Some(start..start + 1 + count)
    }
}

impl<G: Keys> Default for Properties<G> {
    fn default() -> Self {
        Self::new()
    }
}

impl<G: Keys> Clone for Properties<G> {
    fn clone(&self) -> Self {
        Self { words: self.words.clone(), counts: self.counts.clone(), flawed: self.flawed.clone() }
    }
}

impl<G: Keys> fmt::Debug for Properties<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut map = f.debug_map();
        for span in std::iter::successors(self.span_at(0), |span| self.span_at(span.end)) {
            let words = &self.words[span];
            let values: Vec<_> = words[1..].iter().map(ToString::to_string).collect();
            map.entry(&Value::<G>(words[0]), &format_args!("{}", values.join(" ")));
        }
        map.finish()
    }
}
