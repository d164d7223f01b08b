//! The objects that extensions make.

use super::sys::Command;
use super::{Call, Kept, Key, Object, Owner, Platform, Result};
use std::{ffi::c_void, fmt};

/// An object that an extension made, with the table that releases it.
pub(super) struct OwnedHandle {
    raw: *mut c_void,
    owner: Owner,
    retain: Option<Command>,
    release: Option<Command>,
    /// What it was made from.
    parent: Kept,
}

// SAFETY: OpenCL may be called from any thread. A handle that must not be shared is not `Sync` by
// a field of its own.
unsafe impl Send for OwnedHandle {}
// SAFETY: as above.
unsafe impl Sync for OwnedHandle {}

impl OwnedHandle {
    /// # Safety
    /// The caller gives up a reference to `raw`, an object of `owner` that these commands count.
    #[inline]
    pub(super) unsafe fn new(
        raw: *mut c_void,
        owner: &Owner,
        retain: Option<Command>,
        release: Option<Command>,
    ) -> Self {
        let parent = Kept::new(owner.parent).unwrap_or_default();
        Self { raw, owner: Owner::without_parent(owner), retain, release, parent }
    }

    #[inline]
    pub(super) fn as_raw(&self) -> *mut c_void {
        self.raw
    }

    /// For `inert` parameters. Nothing here notes who has seen a handle.
    #[inline]
    #[allow(dead_code, reason = "only a user's overrides make one of these inert")]
    pub(super) fn peek(&self) -> *mut c_void {
        self.raw
    }

    #[inline]
    pub(super) fn into_raw(self) -> *mut c_void {
        let mut held = std::mem::ManuallyDrop::new(self);
        held.parent = Kept::default();
        held.raw
    }

    #[inline]
    pub(super) fn parent(&self) -> Key {
        self.parent.0
    }

    #[inline]
    pub(super) fn platform(&self) -> Platform {
        self.owner.platform
    }

    #[inline]
    pub(super) fn enter(&self, command: Command, objects: &[&dyn Object]) -> Result<Call> {
        self.owner.enter(command, objects)
    }

    #[inline]
    fn count_reference(&self, command: Option<Command>) -> Result<()> {
        // SAFETY: `new`'s promise.
        command.map_or(Ok(()), |command| unsafe {
            self.enter(command, &[])?.count_reference(self.raw)
        })
    }
}

impl Clone for OwnedHandle {
    #[inline]
    fn clone(&self) -> Self {
        assert!(
            self.retain.is_some() || self.release.is_none(),
            "this kind of object cannot be retained"
        );
        self.count_reference(self.retain).unwrap_or_else(|error| panic!("{error}"));
        Self { parent: self.parent.clone(), ..*self }
    }
}

impl Drop for OwnedHandle {
    #[inline]
    fn drop(&mut self) {
        // A failure could only leak the object.
        let _ = self.count_reference(self.release);
    }
}

impl PartialEq for OwnedHandle {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.raw == other.raw
    }
}

impl Eq for OwnedHandle {}

impl fmt::Debug for OwnedHandle {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.raw.fmt(f)
    }
}
