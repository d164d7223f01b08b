//! Lists of keys and values that end in a terminator.

use super::{Group, Value};
use std::fmt;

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
    /// Where each key stands in `words`.
    keys: Vec<usize>,
    /// The keys that were left out, as the terminator was among their values.
    flawed: Vec<G::Raw>,
}

impl<G: Keys> Properties<G> {
    /// An empty list.
    pub fn new() -> Self {
        // Room for the usual few keys, so that building a list does not move it.
        let mut words = Vec::with_capacity(16);
        words.push(G::END);
        Self { words, keys: Vec::new(), flawed: Vec::new() }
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
        self.position(key.0).map(|index| self.words[self.keys[index] + 1])
    }

    /// The list as C takes it, terminator included.
    pub fn as_raw(&self) -> &[G::Raw] {
        &self.words
    }

    pub(crate) fn with(mut self, key: G::Raw, values: &[G::Raw]) -> Self {
        self.flawed.retain(|flawed| *flawed != key);
        if let Some(index) = self.position(key) {
            let removed = self.words.drain(self.span(index)).len();
            self.keys.remove(index);
            self.keys[index..].iter_mut().for_each(|start| *start -= removed);
        }
        self.words.pop();
        self.keys.push(self.words.len());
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

    fn position(&self, key: G::Raw) -> Option<usize> {
        self.keys.iter().position(|&start| self.words[start] == key)
    }

    fn span(&self, index: usize) -> std::ops::Range<usize> {
        self.keys[index]..self.keys.get(index + 1).copied().unwrap_or(self.words.len() - 1)
    }
}

impl<G: Keys> Default for Properties<G> {
    fn default() -> Self {
        Self::new()
    }
}

impl<G: Keys> Clone for Properties<G> {
    fn clone(&self) -> Self {
        Self { words: self.words.clone(), keys: self.keys.clone(), flawed: self.flawed.clone() }
    }
}

impl<G: Keys> fmt::Debug for Properties<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut map = f.debug_map();
        for index in 0..self.keys.len() {
            let words = &self.words[self.span(index)];
            let values: Vec<_> = words[1..].iter().map(ToString::to_string).collect();
            map.entry(&Value::<G>(words[0]), &format_args!("{}", values.join(" ")));
        }
        map.finish()
    }
}
