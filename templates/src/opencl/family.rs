//! Who keeps each object alive.
//!
//! The bindings hold one reference of the driver's to each object, for all its handles and all that
//! was made from it. Drivers need not let a parent be used through its child once the program's own
//! references are gone, and not all of them keep it at all.

use super::sys::Command;
use super::{Claim, CommandQueue, Context, Cot, Event, IN_CALLBACK, Result};
use super::{count_on, count_reference, invalid, parent_of, settle_claims};
use std::collections::{HashMap, hash_map};
use std::ffi::c_void;
use std::hash::{BuildHasherDefault, Hasher};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// An object's address.
pub(super) type Key = usize;

/// The commands that count one kind of object.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Counter {
    pub(super) retain: Command,
    pub(super) release: Command,
}

pub(super) struct Entry {
    pub(super) counter: Counter,
    pub(super) handles: usize,
    /// Its children, and the [`Kept`]s of it.
    pub(super) dependents: usize,
    /// What it was made from, or zero.
    pub(super) parent: Key,
    /// Its context, or zero.
    pub(super) context: Key,
    pub(super) notes: Notes,
}

impl Entry {
    #[inline]
    fn new(counter: Counter, parent: Key, context: Key) -> Self {
        Self { counter, handles: 1, dependents: 0, parent, context, notes: Notes::default() }
    }
}

/// What the driver cannot be asked.
#[derive(Default)]
pub(super) struct Notes {
    /// An event or a queue: a user event that it is, or is behind, has failed.
    pub(super) has_failed: bool,
    /// An event: its callback has been told that it is complete.
    pub(super) is_synchronised: bool,
    /// No other library has a reference.
    pub(super) is_ours_alone: bool,
    /// A program from binaries, which may look built before it is.
    pub(super) awaits_build: bool,
    /// A program: how many calls are fetching its binaries.
    pub(super) readers: u32,
    /// A program: the number of the build that is being started, or zero.
    pub(super) build: usize,
    /// A context: a queue for the bindings' own work, or zero. It is released with the context.
    pub(super) own_queue: Key,
    /// A buffer: a reference to each sub-buffer that is to live as long as it, oldest first.
    pub(super) parts: Vec<(Part, Key)>,
    /// The parameters of kernels that have had it.
    pub(super) claims: Vec<Arc<Claim>>,
}

/// The flags, the start and the size of a sub-buffer.
pub(super) type Part = (u64, usize, usize);

/// One multiplication: the default hasher takes longer than many calls of a driver.
#[inline]
pub(super) fn hash_of(key: Key) -> u64 {
    (key as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(26)
}

#[derive(Default)]
struct AddressHasher(u64);

impl Hasher for AddressHasher {
    fn write(&mut self, _: &[u8]) {
        unreachable!("a key is an address");
    }

    #[inline]
    fn write_usize(&mut self, address: usize) {
        self.0 = hash_of(address);
    }

    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }
}

struct Family {
    entries: HashMap<Key, Entry, BuildHasherDefault<AddressHasher>>,
    /// Queues and contexts whose last dependent went inside a callback, where a release may wait
    /// for the very command that is calling. The next drop elsewhere lets them go.
    put_off: Vec<Key>,
}

/// For a drop that takes no lock.
static IS_ANY_PUT_OFF: AtomicBool = AtomicBool::new(false);

impl Family {
    /// Zero if there is none, or this is no place to let it go.
    fn next_put_off(&mut self) -> Key {
        if self.put_off.is_empty() || IN_CALLBACK.get() {
            return 0;
        }
        IS_ANY_PUT_OFF.store(self.put_off.len() > 1, Ordering::Relaxed);
        self.put_off.pop().unwrap_or(0)
    }

    /// Gives an event that is in a cot its entry. It has one already if a driver gave it out twice.
    fn take_in(&mut self, key: Key) {
        let cot = if self.entries.contains_key(&key) { None } else { Cot::take(key) };
        let Some((queue, is_counted)) = cot.map(Cot::leave) else { return };
        let mut entry = Entry::new(Event::COUNTER, 0, 0);
        if let Some(parent) = self.entries.get_mut(&queue)
            && parent.counter == CommandQueue::COUNTER
        {
            parent.dependents += usize::from(!is_counted);
            (entry.parent, entry.context) = (queue, parent.context);
        }
        self.entries.insert(key, entry);
    }
}

/// The family, with an entry for `key` if that has a handle.
fn family_with(key: Key) -> MutexGuard<'static, Family> {
    let mut all = family();
    if Cot::has(key) {
        all.take_in(key);
    }
    all
}

fn family() -> MutexGuard<'static, Family> {
    static FAMILY: Mutex<Family> = Mutex::new(Family {
        entries: HashMap::with_hasher(BuildHasherDefault::new()),
        put_off: Vec::new(),
    });
    FAMILY.lock().unwrap_or_else(PoisonError::into_inner)
}

#[inline]
pub(super) fn key_of<T>(raw: *mut T) -> Key {
    raw.expose_provenance()
}

#[inline]
pub(super) fn raw_at<T>(key: Key) -> *mut T {
    std::ptr::with_exposed_provenance_mut(key)
}

/// What `look` makes of the object's entry, if it has one. `look` makes no call and drops no handle.
pub(super) fn with_entry<R>(key: Key, look: impl FnOnce(&mut Entry) -> R) -> Option<R> {
    family_with(key).entries.get_mut(&key).map(look)
}

impl Counter {
    /// Counts a new handle, which brings a reference.
    ///
    /// # Safety
    /// `raw` is a valid object of this kind, and the caller gives up a reference to it.
    pub(super) unsafe fn adopt(self, raw: *mut c_void) {
        // SAFETY: the caller's promise.
        unsafe { self.adopt_from(raw, parent_of(self, raw)) }
    }

    /// # Safety
    /// As for [`adopt`](Self::adopt); and `raw` was made from `parent`.
    pub(super) unsafe fn adopt_from(self, raw: *mut c_void, parent: Option<(Self, *mut c_void)>) {
        let key = key_of(raw);
        let mut all = family_with(key);
        let (mut parent_key, mut context) = (0, if self == Context::COUNTER { key } else { 0 });
        if let Some((counter, parent)) = parent {
            let Some(entry) = all.entries.get_mut(&key_of(parent)) else {
                drop(all);
                // SAFETY: the driver has just named the parent, and the handle is dropped once.
                unsafe {
                    let is_kept = counter.share(parent).is_ok();
                    self.adopt_from(raw, is_kept.then_some((counter, parent)));
                    if is_kept {
                        drop_handle(parent);
                    }
                }
                return;
            };
            entry.dependents += 1;
            (parent_key, context) = (key_of(parent), entry.context);
        }
        match all.entries.entry(key) {
            hash_map::Entry::Vacant(place) => {
                _ = place.insert(Entry::new(self, parent_key, context))
            }
            hash_map::Entry::Occupied(known) => {
                let entry = known.into_mut();
                (entry.handles, entry.notes.is_ours_alone) = (entry.handles + 1, false);
                drop(all);
                // SAFETY: the entry has a reference of its own.
                let _ = unsafe { count_reference(self, self.release, raw) };
                drop(Kept(parent_key));
            }
        }
    }

    /// Counts a new handle, which brings no reference.
    ///
    /// # Safety
    /// `raw` is a valid object of this kind.
    unsafe fn share(self, raw: *mut c_void) -> Result<()> {
        if with_entry(key_of(raw), |entry| entry.handles += 1).is_none() {
            // SAFETY: the caller's promise.
            unsafe { count_reference(self, self.retain, raw).map(|()| self.adopt(raw)) }?;
        }
        Ok(())
    }

    /// Counts a handle that a query has answered with.
    ///
    /// # Safety
    /// `raw` is an object of this kind, and valid unless it is a queue: nothing keeps one alive for
    /// those that name it.
    pub(super) unsafe fn admit(self, raw: *mut c_void) -> Result<()> {
        if self != CommandQueue::COUNTER {
            // SAFETY: the caller's promise.
            return unsafe { self.share(raw) };
        }
        let count = |entry: &mut Entry| (entry.counter == self).then(|| entry.handles += 1);
        with_entry(key_of(raw), count).flatten().ok_or_else(|| {
            invalid(self.retain, "the queue may be gone: no handle of it is left".to_owned())
        })
    }

    /// # Safety
    /// `raw` is a valid object of this kind.
    ///
    /// # Panics
    /// If it has no handle but one that a callback was lent, and the driver will not retain it.
    pub(super) unsafe fn add_handle(self, raw: *mut c_void) {
        // SAFETY: the caller's promise.
        unsafe { self.share(raw) }.unwrap_or_else(|error| panic!("{error}"));
    }

    /// Takes a reference for the caller to release.
    ///
    /// # Safety
    /// `raw` has a handle.
    pub(super) unsafe fn give_away(self, raw: *mut c_void) {
        let key = key_of(raw);
        // SAFETY: the caller's promise.
        let is_retained = unsafe { count_reference(self, self.retain, raw) }.is_ok();
        with_entry(key, |entry| {
            entry.notes.is_ours_alone = false;
            // Ours is then the one that is given away.
            entry.dependents += usize::from(!is_retained);
        });
    }
}

/// # Safety
/// A handle of `raw` was counted, and is not used again.
#[inline]
pub(super) unsafe fn drop_handle(raw: *mut c_void) {
    let Some(cot) = Cot::take(key_of(raw)) else { return let_go(key_of(raw), true) };
    // SAFETY: the reference was the cot's. A failure could only leak the event.
    let _ = unsafe { count_on(&*Event::lent(raw.cast()), Event::COUNTER.release, raw) };
    if let (queue, true) = cot.leave() {
        let_go(queue, false);
    } else if IS_ANY_PUT_OFF.load(Ordering::Relaxed) {
        let next = family().next_put_off();
        let_go(next, false);
    }
}

/// Keeps an object alive, without being a handle of it. Zero keeps nothing.
#[derive(Default)]
pub(super) struct Kept(pub(super) Key);

impl Kept {
    /// `None` if the object has no entry.
    #[inline]
    pub(super) fn new(key: Key) -> Option<Self> {
        with_entry(key, |entry| entry.dependents += 1).map(|()| Self(key))
    }
}

impl Clone for Kept {
    #[inline]
    fn clone(&self) -> Self {
        Self::new(self.0).unwrap_or_default()
    }
}

impl Drop for Kept {
    #[inline]
    fn drop(&mut self) {
        let_go(self.0, false);
    }
}

/// Takes a handle or a dependent from an object, and ends it and its parents as they fall out of use.
fn let_go(mut key: Key, mut is_handle: bool) {
    while key != 0 {
        let mut all = family();
        let Some(entry) = all.entries.get_mut(&key) else { return };
        let is_queue = entry.counter == CommandQueue::COUNTER;
        *(if is_handle { &mut entry.handles } else { &mut entry.dependents }) -= 1;
        if is_queue && entry.handles == 0 {
            entry.dependents += Cot::count_for(key);
        }
        if entry.handles + entry.dependents == 0 {
            settle_claims(key, entry);
        }
        if entry.handles + entry.dependents > 0 {
            if is_queue && is_handle && entry.handles == 0 {
                // Releasing a queue flushes it, and its events may be waited for in any way.
                entry.dependents += 1;
                drop(all);
                // SAFETY: it is kept until the next round.
                let _ = unsafe { CommandQueue::lent(raw_at(key)) }.flush();
                is_handle = false;
                continue;
            }
            (key, is_handle) = (all.next_put_off(), false);
            continue;
        }
        if !is_handle && (is_queue || entry.counter == Context::COUNTER) && IN_CALLBACK.get() {
            entry.dependents = 1;
            IS_ANY_PUT_OFF.store(true, Ordering::Relaxed);
            return all.put_off.push(key);
        }
        let Some(Entry { counter, parent, notes, .. }) = all.entries.remove(&key) else { return };
        let len = all.entries.len();
        if all.entries.capacity() > 16 * len + 256 {
            all.entries.shrink_to(2 * len);
        }
        drop(all);
        // SAFETY: these references were the entry's. A failure could only leak the object.
        unsafe {
            if notes.own_queue != 0 {
                let queues = CommandQueue::COUNTER;
                let _ = count_reference(queues, queues.release, raw_at(notes.own_queue));
            }
            for (_, part) in notes.parts.into_iter().rev() {
                let _ = count_reference(counter, counter.release, raw_at(part));
            }
            let _ = count_reference(counter, counter.release, raw_at(key));
        }
        (key, is_handle) = (parent, false);
        if key == 0 {
            key = family().next_put_off();
        }
    }
}
