//! How a kernel's parameter keeps its object alive.
//!
//! Counting on each change would take longer than the driver's own call. So a parameter leaves a
//! [`Claim`] with an object when it first gets it, and from then on only writes down which object
//! it has. Whoever is about to end an object looks at the claims on it.

use super::{Entry, Kept, Key, hash_of, with_entry};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

/// The object of one parameter.
#[derive(Default)]
pub(super) struct Hold {
    claim: Option<Arc<Claim>>,
    /// The objects that `claim` was left with, each at its hash or soon after. Most of it
    /// is zeros. So finding one is a few instructions, beside a driver's call of a few nanoseconds.
    claimed: Vec<Key>,
    count: usize,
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
    /// What makes `key` the parameter's object, if it has had this very object before. The caller
    /// has a handle of it, so whoever ends it later sees what was stored.
    #[inline(always)]
    pub(super) fn claim_on(&self, key: Key) -> Option<&Claim> {
        self.current().filter(|_| self.find(key).is_ok())
    }

    #[inline(always)]
    fn current(&self) -> Option<&Claim> {
        // A new object at an old address was entered under the lock under which this was set.
        self.claim.as_deref().filter(|claim| !claim.is_outdated.load(Ordering::Relaxed))
    }

    /// Where `key` is, or else belongs. Zero is always found.
    #[inline(always)]
    fn find(&self, key: Key) -> Result<usize, usize> {
        let mut place = hash_of(key) as usize;
        loop {
            place &= self.claimed.len().wrapping_sub(1);
            match self.claimed.get(place) {
                Some(&found) if found == key => return Ok(place),
                Some(0) | None => return Err(place),
                Some(_) => place += 1,
            }
        }
    }

    /// Keeps `key` in place of its object. One that has no entry is not kept.
    #[cold]
    pub(super) fn take(&mut self, key: Key) {
        // It may be all that keeps the new object, so it goes last.
        let _last = self.current().is_none().then(|| std::mem::take(self));
        if key != 0 && self.find(key).is_err() {
            let claim = self.claim.get_or_insert_default();
            if with_entry(key, |entry| entry.notes.claims.push(claim.clone())).is_some() {
                self.add(key);
            }
        }
        if self.claim.as_ref().is_some_and(|claim| !claim.point_at(key)) {
            self.take(key);
        }
    }

    fn add(&mut self, key: Key) {
        self.count += 1;
        let mut moved = Vec::new();
        if 8 * self.count > self.claimed.len() {
            moved = vec![0; (16 * self.count).next_power_of_two()];
            std::mem::swap(&mut moved, &mut self.claimed);
        }
        for &key in moved.iter().chain([&key]) {
            if let Err(place) = self.find(key) {
                self.claimed[place] = key;
            }
        }
    }
}

impl Claim {
    /// If this gives `false`, another thread may just have handed over the last object: [`Hold::take`]
    /// lets it go. One that does so in the very instant of the store leaves it for the next argument.
    #[inline]
    #[must_use]
    pub(super) fn point_at(&self, key: Key) -> bool {
        self.key.store(key, Ordering::Release);
        !self.is_outdated.load(Ordering::Relaxed)
    }
}

impl Clone for Hold {
    #[inline]
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.take(self.claim.as_ref().map_or(0, |claim| claim.key.load(Ordering::Relaxed)));
        copy
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        let Some(claim) = &self.claim else { return };
        for &key in self.claimed.iter().filter(|&&key| key != 0) {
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
