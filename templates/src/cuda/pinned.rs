//! Host memory that a device can copy to and from by itself.

use super::sys::Command;
use super::{Context, Element, Held, HostAllocFlags, Result, enter, invalid};
use std::ops::{Deref, DerefMut};
use std::{fmt, marker::PhantomData, slice};

/// Elements of `T` in page-locked host memory. It is used as a slice.
///
/// When it is dropped, it waits for its context's work, and is then freed.
#[doc(alias = "cuMemAllocHost")]
pub struct Pinned<T> {
    pub(super) allocation: Held,
    len: usize,
    element: PhantomData<T>,
}

impl<T: Element> Pinned<T> {
    /// `len` elements whose bytes are all zero.
    #[doc(alias = "cuMemHostAlloc")]
    pub fn zeroed(context: &Context, len: usize) -> Result<Self> {
        let command = Command::cuMemHostAlloc;
        let size = enter(command, &[])?.bytes::<T>(len)?;
        // For a size of zero the driver gives null, which no slice may start at.
        let start = context.mem_host_alloc(size.max(1), HostAllocFlags::empty())?;
        // SAFETY: the memory is new, and this command frees it.
        let allocation =
            unsafe { Held::new(start, &context.owner(), None, Some(Command::cuMemFreeHost)) };
        if !start.cast::<T>().is_aligned() {
            let explanation =
                format!("the driver does not align memory to {} bytes", align_of::<T>());
            return Err(invalid(command, explanation));
        }
        // SAFETY: it has this many bytes.
        unsafe { start.cast::<u8>().write_bytes(0, size) };
        Ok(Self { allocation, len, element: PhantomData })
    }

    /// A copy of `data`.
    pub fn from_slice(context: &Context, data: &[T]) -> Result<Self> {
        let mut pinned = Self::zeroed(context, data.len())?;
        pinned.copy_from_slice(data);
        Ok(pinned)
    }
}

impl<T> Deref for Pinned<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: the elements are initialised, and no copy runs while anybody can reach `self`.
        unsafe { slice::from_raw_parts(self.allocation.as_raw().cast(), self.len) }
    }
}

impl<T> DerefMut for Pinned<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as above, and `self` is their only owner.
        unsafe { slice::from_raw_parts_mut(self.allocation.as_raw().cast(), self.len) }
    }
}

impl<T: fmt::Debug> fmt::Debug for Pinned<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}
