//! Host memory that a device can copy to and from by itself.

use super::sys::Command;
use super::{Context, Element, HostAllocFlags, OwnedHandle, Owner, Release, Result};
use super::{allocating, check_aligned, elements_in, size_of_elements};
use std::ops::{Deref, DerefMut};
use std::{fmt, ptr::NonNull, slice};

/// Elements of `T` in page-locked host memory. It is used as a slice.
///
/// The driver frees such memory only after all the context's work. So a drop leaves that to the next
/// wait for the context, and itself waits only when more than 64 MiB would be left.
///
/// # Example
/// ```no_run
/// # use gpu_bindings::cuda::{self, *};
/// # fn example(context: Context, stream: Stream, numbers: Buffer<f32>) -> Result<(), Box<dyn std::error::Error>> {
/// let mut host = Pinned::zeroed(&context, numbers.len())?;
/// host.fill(3.0);
/// let host = stream.start_write(&numbers, host)?.wait()?;
/// # Ok(()) }
/// ```
#[doc(alias = "cuMemAllocHost")]
pub struct Pinned<T> {
    pub(super) allocation: OwnedHandle,
    start: NonNull<T>,
    len: usize,
}

// SAFETY: it owns its elements, as a `Box<[T]>` does.
unsafe impl<T: Send> Send for Pinned<T> {}
// SAFETY: as above.
unsafe impl<T: Sync> Sync for Pinned<T> {}

impl<T: Element> Pinned<T> {
    /// `len` elements whose bytes are all zero.
    #[doc(alias = "cuMemHostAlloc")]
    pub fn zeroed(context: &Context, len: usize) -> Result<Self> {
        let command = Command::cuMemHostAlloc;
        let size = size_of_elements::<T>(command, len)?;
        // For a size of zero the driver gives null, which no slice may start at.
        let start = context.mem_host_alloc(size.max(1), HostAllocFlags::empty());
        let start = start.map_err(|error| allocating(error, size))?.cast::<T>();
        // SAFETY: the memory is new, has this many bytes, and is not used unless it is aligned.
        let pinned = unsafe {
            start.cast::<u8>().write_bytes(0, size);
            Self::from_raw(start, len, &context.owner())
        };
        check_aligned::<T>(command, start.addr() as u64)?;
        Ok(pinned)
    }

    /// A copy of `data`.
    pub fn from_slice(context: &Context, data: &[T]) -> Result<Self> {
        let mut pinned = Self::zeroed(context, data.len())?;
        pinned.copy_from_slice(data);
        Ok(pinned)
    }

    /// Takes over what `cuMemHostAlloc` gave, or with [`Owner::lending`] borrows any page-locked
    /// memory.
    ///
    /// # Safety
    /// `start` has `len` initialised elements in `owner`'s context, which nothing else uses. If they
    /// are lent, they outlive the result and the work that uses it.
    pub unsafe fn from_raw(start: *mut T, len: usize, owner: &Owner) -> Self {
        let owner = match owner.is_lending() {
            true => owner.clone(),
            false => owner.released(Release::Later(Command::cuMemFreeHost, len * size_of::<T>())),
        };
        // SAFETY: the caller's promise.
        unsafe {
            let allocation =
                OwnedHandle::new(start.cast(), &owner, None, Some(Command::cuMemFreeHost));
            Self { allocation, start: NonNull::new_unchecked(start), len }
        }
    }

    /// The address of its first element, which kernels can use too.
    pub fn as_raw(&self) -> *mut T {
        self.start.as_ptr()
    }

    /// As [`as_raw`](Self::as_raw), but the memory is never freed by us, nor are parts that were split
    /// off. `cuMemFreeHost` frees it by the address of the whole.
    pub fn into_raw(self) -> *mut T {
        self.allocation.into_raw();
        self.start.as_ptr()
    }

    /// Keeps the first `at` elements, and gives the others, so that each part can be in a transfer of
    /// its own. Nothing is copied.
    ///
    /// # Panics
    /// If it has fewer elements.
    pub fn split_off(&mut self, at: usize) -> Self {
        let len = self[at..].len();
        self.len = at;
        // SAFETY: it is within the elements, or at their end.
        Self { allocation: self.allocation.clone(), start: unsafe { self.start.add(at) }, len }
    }

    /// Undoes [`split_off`](Self::split_off). If `rest` does not begin where this ends, it comes back.
    pub fn unsplit(&mut self, rest: Self) -> Result<(), Self> {
        let end = self.as_raw().wrapping_add(self.len);
        match self.len.checked_add(rest.len) {
            Some(len) if self.allocation == rest.allocation && end == rest.as_raw() => {
                self.len = len;
                Ok(())
            }
            _ => Err(rest),
        }
    }

    /// The same memory as elements of `U`. If its size or address does not suit those, it comes back.
    pub fn cast<U: Element>(self) -> Result<Pinned<U>, Self> {
        let address = self.start.addr().get() as u64;
        match elements_in::<U>(Command::cuMemHostAlloc, address, size_of_val(&*self)) {
            Ok(len) => Ok(Pinned { allocation: self.allocation, start: self.start.cast(), len }),
            Err(_) => Err(self),
        }
    }
}

impl<T> Deref for Pinned<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: the elements are initialised, and no copy runs while anybody can reach `self`.
        unsafe { slice::from_raw_parts(self.start.as_ptr(), self.len) }
    }
}

impl<T> DerefMut for Pinned<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as above, and `self` is their only owner.
        unsafe { slice::from_raw_parts_mut(self.start.as_ptr(), self.len) }
    }
}

impl<T: fmt::Debug> fmt::Debug for Pinned<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}
