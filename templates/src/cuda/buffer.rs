//! Typed memory on the device.

use super::sys::{self, Command};
use super::{Context, Element, Held, Owner, Result, enter, invalid, zeros};
use std::ops::{Bound, RangeBounds};
use std::{fmt, marker::PhantomData, ptr};

/// Elements of `T` in device memory. Clones and slices share that memory.
///
/// When the last of them is dropped, it waits for its context's work, and is then freed.
#[doc(alias = "CUdeviceptr")]
#[derive(Clone)]
pub struct Buffer<T> {
    pub(super) allocation: Held,
    pub(super) address: sys::CUdeviceptr,
    len: usize,
    element: PhantomData<T>,
}

impl<T: Element> Buffer<T> {
    /// `len` elements whose bytes are all zero.
    #[doc(alias = "cuMemAlloc")]
    pub fn zeroed(context: &Context, len: usize) -> Result<Self> {
        let buffer = Self::allocate(context, len)?;
        if buffer.size() > 0 {
            // SAFETY: the range is the buffer's.
            unsafe { context.memset_d8(buffer.address, 0, buffer.size()) }?;
            finish_default_stream(context)?;
        }
        Ok(buffer)
    }

    /// A copy of `data`.
    pub fn from_slice(context: &Context, data: &[T]) -> Result<Self> {
        let buffer = Self::allocate(context, data.len())?;
        buffer.write_now(data)?;
        Ok(buffer)
    }

    fn allocate(context: &Context, len: usize) -> Result<Self> {
        let size = enter(Command::cuMemAlloc, &[])?.bytes::<T>(len)?;
        // The driver refuses a size of zero.
        let address = context.mem_alloc(size.max(1))?;
        // SAFETY: the memory is new, and each caller fills it.
        Ok(unsafe { Self::from_raw(address, len, &context.owner()) })
    }

    /// Takes over what `cuMemAlloc` gave, or with [`Owner::lending`] borrows any device memory.
    ///
    /// # Safety
    /// `address` has `len` elements of `T` in `owner`'s context, and no Rust reference covers them.
    /// If they are lent, they outlive the result and the work that uses it.
    pub unsafe fn from_raw(address: sys::CUdeviceptr, len: usize, owner: &Owner) -> Self {
        let raw = ptr::without_provenance_mut(address as usize);
        // SAFETY: the caller's promise. An address is passed as a handle is.
        let allocation = unsafe { Held::new(raw, owner, None, Some(Command::cuMemFree)) };
        Self { allocation, address, len, element: PhantomData }
    }

    /// The address of its first element.
    pub fn as_raw(&self) -> sys::CUdeviceptr {
        self.address
    }

    /// The number of its elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether it has no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Its size in bytes.
    pub fn size(&self) -> usize {
        self.len * size_of::<T>()
    }

    /// The context that it is in.
    pub fn context(&self) -> Context {
        Context(self.allocation.context().expect("device memory has a context").clone())
    }

    /// The elements in `range`, which stay a part of this buffer; `None` if it has not all of them.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Option<Self> {
        let start = match range.start_bound() {
            Bound::Included(&start) => start,
            Bound::Excluded(&before) => before.checked_add(1)?,
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(&last) => last.checked_add(1)?,
            Bound::Excluded(&end) => end,
            Bound::Unbounded => self.len,
        };
        let len = end.checked_sub(start).filter(|_| end <= self.len)?;
        let address = self.address + (start * size_of::<T>()) as sys::CUdeviceptr;
        Some(Self { address, len, ..self.clone() })
    }

    /// Waits for all the context's work, then copies `data` in. It must be as long as the buffer.
    #[doc(alias = "cuMemcpyHtoD")]
    pub fn write(&self, data: &[T]) -> Result<()> {
        enter(Command::cuMemcpyHtoD, &[])?.same_len("data", data.len(), self.len)?;
        self.context().synchronize()?;
        self.write_now(data)
    }

    fn write_now(&self, data: &[T]) -> Result<()> {
        if self.size() == 0 {
            return Ok(());
        }
        let context = self.context();
        // SAFETY: both callers give a slice of the buffer's length.
        unsafe { context.memcpy_htod(self.address, data) }?;
        finish_default_stream(&context)
    }

    /// Waits for all the context's work, then copies into `data`. It must be as long as the buffer.
    #[doc(alias = "cuMemcpyDtoH")]
    pub fn read(&self, data: &mut [T]) -> Result<()> {
        enter(Command::cuMemcpyDtoH, &[])?.same_len("data", data.len(), self.len)?;
        let context = self.context();
        context.synchronize()?;
        if self.size() == 0 {
            return Ok(());
        }
        // SAFETY: the lengths are equal, and this copy has ended when it returns.
        unsafe { context.memcpy_dtoh(data, self.address) }
    }

    /// Waits for all the context's work, then gives the elements.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        let mut data = zeros(Command::cuMemcpyDtoH, self.len)?;
        self.read(&mut data)?;
        Ok(data)
    }

    /// A view of `size` bytes at `address`, which `owner` lends.
    ///
    /// # Safety
    /// As for [`from_raw`](Self::from_raw).
    pub(super) unsafe fn over_bytes(
        command: Command,
        (address, size): (sys::CUdeviceptr, usize),
        owner: &Owner,
    ) -> Result<Self> {
        if size.checked_rem(size_of::<T>()) != Some(0) {
            let name = std::any::type_name::<T>();
            return Err(invalid(command, format!("{size} bytes are no whole number of `{name}`")));
        }
        // SAFETY: the caller's promise.
        Ok(unsafe { Self::from_raw(address, size / size_of::<T>(), &owner.lending()) })
    }
}

/// A copy or a fill may return early, and `NON_BLOCKING` streams would not wait for it.
#[inline]
fn finish_default_stream(context: &Context) -> Result<()> {
    context.default_stream().synchronize()
}

impl<T> fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Buffer({} elements at {:#x})", self.len, self.address)
    }
}
