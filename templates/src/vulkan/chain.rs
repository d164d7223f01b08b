//! `sType` and `pNext`.
//!
//! Safe code can follow a chain, which rests on three rules. A tag cannot be forged. Only a struct
//! that is being pushed is written to, so copies of a root stay as they were. And a link is followed
//! from its own struct only if that one's lifetime covers what it leads to: that makes a `Next`.

use super::twin::zeroed;
use super::{StructureType, Twin};
use std::{ffi::c_void, fmt, marker::PhantomData, ptr};

/// A struct that starts with `sType` and `pNext`. `'a` is its own lifetime.
///
/// # Safety
/// Those are a [`Tag`] of `TAG`, which no other type has, and a [`Next`] if `IS_ROOT`, else a [`Link`].
pub unsafe trait Structure<'a>: Twin {
    /// The value of its `sType`.
    const TAG: u32;
    /// Whether a chain can start at it.
    const IS_ROOT: bool = false;
}

/// A struct that may stand in the chain of a `Root`.
///
/// # Safety
/// If it is a root itself, its lifetime is that of `Root`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot stand in the chain of `{Root}`",
    label = "the registry does not list it as extending that"
)]
pub unsafe trait Extends<Root> {}

/// The `sType` of a `T`. It is always right.
#[repr(transparent)]
pub struct Tag<T>(StructureType, PhantomData<fn() -> T>);

impl<T> Tag<T> {
    /// Its value.
    pub const fn get(self) -> StructureType {
        self.0
    }
}

impl<T> Clone for Tag<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Tag<T> {}

impl<T> fmt::Debug for Tag<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[repr(C)]
struct Header {
    tag: StructureType,
    next: *mut Header,
}

/// The `pNext` of a struct that only ever stands in the chains of others. `push_next` sets it.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Link<'a>(*mut Header, PhantomData<&'a ()>);

/// The `pNext` of a struct at which a chain starts: the structs that were pushed, the last first.
///
/// `push_next` takes those that the registry lists as extending the struct, and borrows them while
/// the result is used. A struct that has a chain of its own brings that along; it panics unless that
/// one is pushed first.
///
/// # Example
/// ```no_run
/// use gpu_bindings::vk;
///
/// let mut newer = vk::PhysicalDeviceVulkan13Features::default().dynamic_rendering(true);
/// let features = vk::PhysicalDeviceFeatures2::default().push_next(&mut newer);
/// let found = features.p_next.find::<vk::PhysicalDeviceVulkan13Features>();
/// assert!(found.is_some_and(|it| it.dynamic_rendering.get()));
/// ```
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Next<'a>(*mut Header, PhantomData<&'a ()>);

// SAFETY: safe code never follows it from here.
unsafe impl Send for Link<'_> {}
// SAFETY: as above.
unsafe impl Sync for Link<'_> {}
// SAFETY: safe code only reads through it, and every struct is `Sync`.
unsafe impl Send for Next<'_> {}
// SAFETY: as above.
unsafe impl Sync for Next<'_> {}

impl Next<'_> {
    /// A chain from C, or one with structs that are newer than these bindings.
    ///
    /// # Safety
    /// `first` is null, or starts a valid chain that stays as it is for the lifetime of the result.
    #[inline]
    pub const unsafe fn from_raw(first: *const c_void) -> Self {
        Self(first.cast_mut().cast(), PhantomData)
    }

    /// The address of the first struct, or null.
    #[inline]
    pub const fn as_raw(&self) -> *const c_void {
        self.0.cast_const().cast()
    }

    /// The type and the address of each struct.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (StructureType, *const c_void)> + '_ {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            let node = Some(rest).filter(|node| !node.is_null())?;
            // SAFETY: each struct of the chain is borrowed, and starts with a header.
            let Header { tag, next } = unsafe { node.read() };
            rest = next;
            Some((tag, node.cast_const().cast()))
        })
    }

    /// A copy of the first struct that is a `T`. A driver may yet write to that one, through a copy of the root.
    pub fn find<'s, T: Structure<'s>>(&'s self) -> Option<T> {
        let (_, node) = self.iter().find(|(tag, _)| tag.as_raw() == T::TAG)?;
        // SAFETY: only a `T` has this tag, and all that it borrows outlives `self`.
        Some(unsafe { node.cast::<T>().read() })
    }
}

impl fmt::Debug for Next<'_> {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter().map(|(tag, _)| tag)).finish()
    }
}

/// All zero, but for its tag.
#[inline]
pub(super) fn tagged<'a, T: Structure<'a>>() -> T {
    let mut blank = zeroed();
    // SAFETY: it starts with its tag.
    unsafe { ptr::from_mut::<T>(&mut blank).cast::<u32>().write(T::TAG) };
    blank
}

/// `root`, with `next` first in its chain.
///
/// # Safety
/// The result does not outlive the borrow of `next`, which [`Extends`] it.
#[inline]
#[track_caller]
pub(super) unsafe fn pushed<'r, 't, R: Structure<'r>, T: Structure<'t>>(
    mut root: R,
    next: &mut T,
) -> R {
    let (first, node) =
        (ptr::from_mut(&mut root).cast::<Header>(), ptr::from_mut(next).cast::<Header>());
    // SAFETY: both start with a header.
    unsafe {
        if !T::IS_ROOT || (*node).next.is_null() {
            (*node).next = (*first).next;
        } else {
            let tag = (*node).tag;
            assert!((*first).next.is_null(), "push {tag} first, since it has a chain of its own");
        }
        (*first).next = node;
    }
    root
}
