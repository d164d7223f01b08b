//! What all handles of one context share: its streams, its memory pool, and the wait for all its
//! work.

use super::sys::{self, Command};
use super::{Error, OwnedHandle, Owner, Pool, Result, Scope, Timeline, driver, lock, release_by};
use std::sync::{Arc, Mutex, OnceLock, Weak};
use std::{ffi::c_void, mem, ops::Deref, ptr};

/// How much may wait to be released, before a drop waits for the context to make room.
const MOST_PARKED_BYTES: usize = 64 << 20;
const MOST_PARKED_OBJECTS: usize = 256;

/// Each home, after the address of its context.
static HOMES: Mutex<Vec<(usize, Weak<Home>)>> = Mutex::new(Vec::new());

/// What a handle of a context knows.
pub(super) struct ContextState {
    /// The context whose memory it works on: itself, or for a green context the primary one.
    pub(super) family: sys::CUcontext,
    pub(super) green: Option<OwnedHandle>,
    home: OnceLock<Arc<Home>>,
}

impl ContextState {
    pub(super) fn new(raw: sys::CUcontext, owner: &Owner) -> Self {
        let same = owner.context.as_ref().filter(|other| other.peek() == raw.cast());
        match same.and_then(OwnedHandle::context_state) {
            Some(same) => Self::in_family(same.family, same.green.clone()),
            None => Self::in_family(raw, None),
        }
    }

    #[inline]
    pub(super) fn in_family(family: sys::CUcontext, green: Option<OwnedHandle>) -> Self {
        Self { family, green, home: OnceLock::new() }
    }

    pub(super) fn home(&self) -> &Arc<Home> {
        self.home.get_or_init(|| Home::of(self.family))
    }

    /// For when a handle is leaked, though the context is not ours to keep. It may then end unseen, and its address come again.
    #[inline]
    pub(super) fn outlive_us(&self) {
        let home = Arc::as_ptr(self.home());
        lock(&HOMES).retain(|(_, other)| other.as_ptr() != home);
    }

    /// Ends a handle. After the last, work is waited for if the context may now go.
    pub(super) fn close(mut self, is_owned: bool) {
        if let Some(home) = self.home.take().and_then(Arc::into_inner) {
            home.close(is_owned || self.green.is_some());
        }
    }
}

/// It holds no handle of its context, and is closed before the last of those gives that up.
pub(super) struct Home {
    pub(super) context: sys::CUcontext,
    timelines: Mutex<Vec<Weak<Timeline>>>,
    pub(super) null_stream: OnceLock<Arc<Timeline>>,
    /// Idle streams of ours. Those that fill memory never wait for another stream, so that what
    /// follows them does not either; those that read do, and are waited for before they come back.
    fillers: Mutex<Vec<Arc<Timeline>>>,
    readers: Mutex<Vec<Arc<Timeline>>>,
    /// Idle page-locked memory for small reads.
    pub(super) staging: Mutex<Vec<*mut c_void>>,
    pub(super) pool: OnceLock<Pool>,
    /// An allocation that keeps the driver's smallest heap mapped, which makes a fence 20 times
    /// quicker.
    anchor: Mutex<sys::CUdeviceptr>,
    parked: Mutex<Vec<(Command, *mut c_void, usize)>>,
}

// SAFETY: the pointers are the driver's, which may be called from any thread.
unsafe impl Send for Home {}
// SAFETY: as above.
unsafe impl Sync for Home {}

impl Home {
    pub(super) fn of(context: sys::CUcontext) -> Arc<Self> {
        let mut homes = lock(&HOMES);
        homes.retain(|(_, home)| home.strong_count() > 0);
        for (address, home) in &*homes {
            if *address == context.addr()
                && let Some(home) = home.upgrade()
            {
                return home;
            }
        }
        let home = Arc::new(Self {
            context,
            timelines: Mutex::default(),
            null_stream: OnceLock::new(),
            fillers: Mutex::default(),
            readers: Mutex::default(),
            staging: Mutex::default(),
            pool: OnceLock::new(),
            anchor: Mutex::new(0),
            parked: Mutex::default(),
        });
        homes.push((context.addr(), Arc::downgrade(&home)));
        home
    }

    pub(super) fn add(&self, timeline: Timeline) -> Arc<Timeline> {
        let (timeline, mut all) = (Arc::new(timeline), lock(&self.timelines));
        all.retain(|other| other.strong_count() > 0);
        all.push(Arc::downgrade(&timeline));
        timeline
    }

    pub(super) fn timelines(&self) -> Vec<Arc<Timeline>> {
        let mut all = Vec::new();
        for timeline in &*lock(&self.timelines) {
            all.extend(timeline.upgrade());
        }
        all
    }

    /// A stream for work that waits for nothing.
    #[inline]
    pub(super) fn filler(&self) -> Result<Errand<'_>> {
        self.errand(&self.fillers)
    }

    /// A stream for work that the caller waits for.
    #[inline]
    pub(super) fn reader(&self) -> Result<Errand<'_>> {
        self.errand(&self.readers)
    }

    fn errand<'a>(&self, idle: &'a Mutex<Vec<Arc<Timeline>>>) -> Result<Errand<'a>> {
        let found = lock(idle).pop();
        let timeline = match found {
            Some(timeline) => timeline,
            None => self.add(Timeline::of_our_own(self.context)?),
        };
        Ok(Errand { timeline: Some(timeline), idle })
    }

    /// Waits for all the work in the context, whoever enqueued it.
    ///
    /// `cuCtxSynchronize` would break every capture, and may crash while one begins or ends.
    pub(super) fn wait(&self) -> Result<()> {
        let parked = mem::take(&mut *lock(&self.parked));
        let timelines = self.timelines();
        let (mut outcome, mut ends, mut blocks) = (Ok(()), Vec::new(), Vec::new());
        // Ours first, since the fence keeps other threads out of the driver while it waits.
        for timeline in &timelines {
            let mut state = lock(&timeline.state);
            ends.push(state.enqueued());
            blocks.append(&mut state.spares.to_free);
            drop(state);
            outcome = outcome.and(timeline.wait_for_all());
        }
        let scope = Scope::open(self.context)?;
        let fenced = self.fence(&scope);
        if has_ended(&fenced) {
            for (timeline, end) in timelines.iter().zip(ends) {
                if fenced.is_ok() {
                    timeline.progress.reach(end);
                }
            }
            for (command, raw, _) in parked {
                // SAFETY: it was dropped before this wait began.
                let _ = unsafe { release_by(&scope, command, raw) };
            }
            if !blocks.is_empty() {
                let errand = self.filler()?;
                for block in blocks {
                    errand.take_back(block, false);
                }
            }
        } else {
            lock(&self.parked).extend(parked);
        }
        outcome.and(fenced)
    }

    /// As [`wait`](Self::wait), but it fails only if work may still run.
    pub(super) fn wait_to_release(&self) -> Result<()> {
        let outcome = self.wait();
        if has_ended(&outcome) { Ok(()) } else { outcome }
    }

    /// Freeing memory that is not from a pool waits for every stream, and passes captures by.
    fn fence(&self, scope: &Scope) -> Result<()> {
        let (mut device, mut host) = (0, ptr::null_mut());
        // SAFETY: what is freed was allocated here, and never used.
        unsafe {
            if let anchor @ 0 = &mut *lock(&self.anchor) {
                let _ = driver!(scope, cuMemAlloc(anchor, 1));
            }
            if driver!(scope, cuMemAlloc(&mut device, 1)).is_ok() {
                return driver!(scope, cuMemFree(device));
            }
            driver!(scope, cuMemHostAlloc(&mut host, 1, 0))?;
            driver!(scope, cuMemFreeHost(host))
        }
    }

    /// Keeps an object of `size` bytes for `command` to give up after the next wait.
    ///
    /// # Safety
    /// As for [`release_by`].
    pub(super) unsafe fn release_later(
        &self,
        command: Command,
        raw: *mut c_void,
        size: usize,
    ) -> Result<()> {
        let mut parked = lock(&self.parked);
        parked.push((command, raw, size));
        let mut bytes = 0usize;
        for (.., size) in &*parked {
            bytes = bytes.saturating_add(*size);
        }
        let is_full = bytes > MOST_PARKED_BYTES || parked.len() > MOST_PARKED_OBJECTS;
        drop(parked);
        if is_full { self.wait_to_release() } else { Ok(()) }
    }

    fn close(self, must_wait: bool) {
        let has_parked = !lock(&self.parked).is_empty();
        if must_wait || has_parked {
            let _ = self.wait();
        }
        for timeline in self.timelines() {
            timeline.retire();
        }
        let Ok(scope) = Scope::open(self.context) else { return };
        // SAFETY: all of these are ours and idle, but for the pool, which the driver keeps while
        // any of its memory is in use.
        unsafe {
            for &block in &*lock(&self.staging) {
                let _ = driver!(scope, cuMemFreeHost(block));
            }
            if let anchor @ 1.. = *lock(&self.anchor) {
                let _ = driver!(scope, cuMemFree(anchor));
            }
            if let Some(raw) = self.pool.get().and_then(|pool| pool.raw) {
                let _ = driver!(scope, cuMemPoolDestroy(raw));
            }
        }
    }
}

/// Whether no work runs after a wait that ended so. After a fault a context runs nothing more.
fn has_ended(outcome: &Result<()>) -> bool {
    outcome.as_ref().err().is_none_or(|error| {
        error.code().is_some_and(|code| code.as_raw() != Error::OUT_OF_MEMORY.as_raw())
    })
}

/// A stream of ours, which nobody else enqueues on until this is dropped.
pub(super) struct Errand<'a> {
    timeline: Option<Arc<Timeline>>,
    idle: &'a Mutex<Vec<Arc<Timeline>>>,
}

impl Deref for Errand<'_> {
    type Target = Arc<Timeline>;

    #[inline]
    fn deref(&self) -> &Arc<Timeline> {
        self.timeline.as_ref().expect("only its drop takes it")
    }
}

impl Drop for Errand<'_> {
    fn drop(&mut self) {
        if let Some(timeline) = self.timeline.take() {
            lock(self.idle).push(timeline);
        }
    }
}
