//! Memory that both the host and the device address.

use super::sys::{self, Command};
use super::{Argument, Buffer, Context, Element, ErrorKind, KernelArg, MemAttachFlags, Memory};
use super::{Owner, Result, Scope, Source, Span, admit, check_aligned, device_has};
use super::{bytes_of, lock, refusal, size_of_elements};
use std::ops::{Deref, DerefMut};
use std::{ffi::c_void, fmt, ptr, slice, sync::Arc};

/// Elements of `T` in managed memory, whose pages move to whoever uses them.
///
/// It is a [`Buffer`] to kernels, copies and graphs, and [`on_host`](Self::on_host) makes it a slice.
/// When the last handle is dropped, it waits for all the context's work.
#[doc(alias = "cuMemAllocManaged")]
#[derive(Debug)]
pub struct Managed<T>(Buffer<T>);

impl<T: Element> Managed<T> {
    /// `len` elements whose bytes are all zero.
    ///
    /// It is `Unsupported` where the host may not touch managed memory while any kernel runs, as on
    /// Windows.
    pub fn zeroed(context: &Context, len: usize) -> Result<Self> {
        let size = size_of_elements::<T>(Command::cuMemAllocManaged, len)?;
        let managed = Self(Buffer::over(allocate_managed(context, size)?, len));
        managed.0.span.fill(&[0])?;
        Ok(managed)
    }

    /// A copy of `data`.
    pub fn from_slice(context: &Context, data: &[T]) -> Result<Self> {
        let span = allocate_managed(context, size_of_val(data))?;
        // SAFETY: the memory is new, is this large, and the host may touch it.
        unsafe { host_address::<u8>(&span).copy_from(bytes_of(data).as_ptr(), span.size) };
        Ok(Self(Buffer::over(span, data.len())))
    }

    /// As [`Buffer::from_raw`].
    ///
    /// # Safety
    /// As there. The memory is managed, on a device with `CONCURRENT_MANAGED_ACCESS`.
    pub unsafe fn from_raw(address: sys::CUdeviceptr, len: usize, owner: &Owner) -> Self {
        // SAFETY: the caller's promise.
        Self(unsafe { Buffer::from_raw(address, len, owner) })
    }

    /// As [`Buffer::into_raw`].
    pub fn into_raw(self) -> sys::CUdeviceptr {
        self.0.into_raw()
    }

    /// Waits for the streams that have used it, and gives its elements to the host. Until the result
    /// is dropped, any work with this memory is an error.
    pub fn on_host(&mut self) -> Result<OnHost<'_, T>> {
        let Span { memory, address, .. } = &self.0.span;
        admit(Command::cuMemAllocManaged)?;
        check_aligned::<T>(Command::cuMemAllocManaged, *address)?;
        lock(&memory.record).is_on_host = true;
        let view = OnHost(&self.0);
        memory.wait_for_all()?;
        Ok(view)
    }
}

#[inline]
fn allocate_managed(context: &Context, size: usize) -> Result<Span> {
    let (command, device) = (Command::cuMemAllocManaged, context.device()?.as_raw());
    let is_concurrent = sys::CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS;
    if !device_has(&Scope::open(context.as_raw())?, device, is_concurrent) {
        let explanation = "the device has no concurrent access to managed memory".to_owned();
        return Err(refusal(command, ErrorKind::Unsupported, explanation));
    }
    // The driver refuses a size of zero.
    let allocate = || context.mem_alloc_managed(size.max(1), MemAttachFlags::GLOBAL);
    let address = context.0.home().with_room(size, allocate)?;
    // SAFETY: the memory is new.
    let source = unsafe { Source::freed_by_address(address, &context.owner()) };
    Ok(Span { memory: Arc::new(Memory::new(Some(&context.0), source, false)), address, size })
}

fn host_address<T>(span: &Span) -> *mut T {
    ptr::with_exposed_provenance_mut(span.address as usize)
}

impl<T> Deref for Managed<T> {
    type Target = Buffer<T>;

    fn deref(&self) -> &Buffer<T> {
        &self.0
    }
}

// SAFETY: they are a buffer's.
unsafe impl<T> KernelArg for Managed<T> {
    fn size_and_address(&self) -> (usize, *const c_void) {
        self.0.size_and_address()
    }

    fn argument(&self) -> Argument<'_> {
        self.0.argument()
    }
}

/// The elements of a [`Managed`], while the host has them. It is used as a slice.
pub struct OnHost<'a, T>(&'a Buffer<T>);

impl<T: Element> Deref for OnHost<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: they are aligned and initialised; all work on them is done, and none can begin.
        unsafe { slice::from_raw_parts(host_address(&self.0.span), self.0.len()) }
    }
}

impl<T: Element> DerefMut for OnHost<'_, T> {
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as above, and `self` borrows the only `Managed` of them.
        unsafe { slice::from_raw_parts_mut(host_address(&self.0.span), self.0.len()) }
    }
}

impl<T: Element + fmt::Debug> fmt::Debug for OnHost<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}

impl<T> Drop for OnHost<'_, T> {
    fn drop(&mut self) {
        lock(&self.0.span.memory.record).is_on_host = false;
    }
}
