//! How a kernel's parameter keeps its object alive.
//!
//! Counting on each change would take longer than the driver's own call. So a parameter leaves a
//! [`Claim`] with an object when it first gets it, and from then on only writes down which object
//! it has. Whoever is about to end an object looks at the claims on it.

use super::{Entry, Kept, Key, with_entry};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

/// A parameter that has had more objects starts afresh, so that adding one stays quick.
const MOST_CLAIMED: usize = 4096;

/// The object of one parameter.
#[derive(Default)]
pub(super) struct Hold {
    /// Zero for none.
    key: Key,
    /// The objects that `claim` was left with, in order.
    claimed: Vec<Key>,
    claim: Option<Arc<Claim>>,
}

/// What the objects that a parameter has had know of it.
#[derive(Default)]
pub(super) struct Claim {
    key: AtomicUsize,
    /// One of them has fallen out of use, so its address may now be another object's.
    is_outdated: AtomicBool,
    /// Those that fell out of use while the parameter had them.
    orphans: Mutex<Vec<Kept>>,
}

impl Hold {
    #[inline]
    pub(super) fn key(&self) -> Key {
        self.key
    }

    /// Whether the parameter has had this very object.
    #[inline]
    pub(super) fn has_claimed(&self, key: Key) -> bool {
        self.is_current() && self.claimed.binary_search(&key).is_ok()
    }

    #[inline]
    fn is_current(&self) -> bool {
        // A new object at an old address was entered under the lock under which this was set.
        self.claim.as_ref().is_some_and(|claim| !claim.is_outdated.load(Ordering::Relaxed))
    }

    /// Keeps `key`, which it [has claimed](Self::has_claimed), in place of its object. The caller
    /// has a handle of it, so whoever ends it later sees this.
    #[inline]
    pub(super) fn go_back_to(&mut self, key: Key) {
        self.key = key;
        if let Some(claim) = &self.claim {
            claim.key.store(key, Ordering::Release);
        }
    }

    /// Keeps `key` in place of its object. One that has no entry is not kept.
    pub(super) fn take(&mut self, mut key: Key) {
        let is_spent = !self.is_current() || self.claimed.len() == MOST_CLAIMED;
        // It may be all that keeps the new object, so it goes last.
        let _last = is_spent.then(|| std::mem::take(self));
        if let (1.., Err(place)) = (key, self.claimed.binary_search(&key)) {
            let claim = self.claim.get_or_insert_default();
            match with_entry(key, |entry| entry.notes.claims.push(claim.clone())) {
                Some(()) => self.claimed.insert(place, key),
                None => key = 0,
            }
        }
        self.go_back_to(key);
    }
}

impl Clone for Hold {
    #[inline]
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.take(self.key);
        copy
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        let Some(claim) = &self.claim else { return };
        for &key in &self.claimed {
            with_entry(key, |entry| entry.notes.claims.retain(|it| !Arc::ptr_eq(it, claim)));
        }
    }
}

/// Hands an object that has fallen out of use to the parameters that have it. A [`Hold`] outlives
/// its claims, so no orphan is dropped here, under the lock.
pub(super) fn settle_claims(key: Key, entry: &mut Entry) {
    while let Some(claim) = entry.notes.claims.pop() {
        claim.is_outdated.store(true, Ordering::Relaxed);
        if claim.key.load(Ordering::Acquire) == key {
            entry.dependents += 1;
            claim.orphans.lock().unwrap_or_else(PoisonError::into_inner).push(Kept(key));
        }
    }
}
