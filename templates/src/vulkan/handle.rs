//! The one type of all handles.

use super::support::seal::Sealed;
use super::{ObjectType, sys};
use std::{cmp::Ordering, fmt, hash, ptr};

/// What tells one kind of [`Handle`] from another.
pub trait Kind: Sealed + 'static {
    /// Its type in C.
    type Raw: RawHandle;
    /// The name of the Rust type.
    const NAME: &'static str;
    /// The value of its `VkObjectType`.
    const OBJECT_TYPE: sys::VkObjectType;
}

/// A pointer, or for a handle that dispatches nothing, a `u64`.
pub trait RawHandle: Copy {
    /// `VK_NULL_HANDLE`.
    const NULL: Self;
    /// As Vulkan has it where any handle may stand.
    fn to_bits(self) -> u64;
    /// The reverse.
    fn from_bits(bits: u64) -> Self;
}

impl RawHandle for u64 {
    const NULL: Self = 0;

    #[inline]
    fn to_bits(self) -> u64 {
        self
    }

    #[inline]
    fn from_bits(bits: u64) -> Self {
        bits
    }
}

impl<T> RawHandle for *mut T {
    const NULL: Self = ptr::null_mut();

    fn to_bits(self) -> u64 {
        self.expose_provenance() as u64
    }

    fn from_bits(bits: u64) -> Self {
        ptr::with_exposed_provenance_mut(bits as usize)
    }
}

/// One of the driver's objects, or null. It owns nothing: a command destroys the object.
#[repr(transparent)]
pub struct Handle<K: Kind>(K::Raw);

impl<K: Kind> Handle<K> {
    /// `VK_NULL_HANDLE`.
    pub const NULL: Self = Self(K::Raw::NULL);
    /// Its kind, as in `DebugUtilsObjectNameInfoEXT`.
    pub const TYPE: ObjectType = ObjectType::from_raw(K::OBJECT_TYPE);

    /// Wraps a C handle. The commands that take it are `unsafe`.
    #[inline]
    pub const fn from_raw(raw: K::Raw) -> Self {
        Self(raw)
    }

    /// The C handle.
    #[inline]
    pub const fn as_raw(self) -> K::Raw {
        self.0
    }

    /// From a number, such as ash's `Handle::as_raw` gives.
    #[inline]
    pub fn from_bits(bits: u64) -> Self {
        Self(K::Raw::from_bits(bits))
    }

    /// As a number, such as ash's `Handle::from_raw` and `object_handle` take.
    #[inline]
    pub fn to_bits(self) -> u64 {
        self.0.to_bits()
    }

    /// Whether it is `VK_NULL_HANDLE`.
    #[inline]
    pub fn is_null(self) -> bool {
        self.to_bits() == 0
    }
}

// SAFETY: safe code can do nothing with the pointer.
unsafe impl<K: Kind> Send for Handle<K> {}
// SAFETY: as above.
unsafe impl<K: Kind> Sync for Handle<K> {}

impl<K: Kind> Clone for Handle<K> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<K: Kind> Copy for Handle<K> {}

impl<K: Kind> Default for Handle<K> {
    fn default() -> Self {
        Self::NULL
    }
}

impl<K: Kind> PartialEq for Handle<K> {
    fn eq(&self, other: &Self) -> bool {
        self.to_bits() == other.to_bits()
    }
}

impl<K: Kind> Eq for Handle<K> {}

impl<K: Kind> PartialOrd for Handle<K> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<K: Kind> Ord for Handle<K> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.to_bits().cmp(&other.to_bits())
    }
}

impl<K: Kind> hash::Hash for Handle<K> {
    fn hash<H: hash::Hasher>(&self, state: &mut H) {
        self.to_bits().hash(state);
    }
}

impl<K: Kind> fmt::Debug for Handle<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}({:#x})", K::NAME, self.to_bits())
    }
}
