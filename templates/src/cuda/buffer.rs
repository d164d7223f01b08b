//! Typed memory on the device.

use super::sys::{self, Command};
use super::{Access, Context, Element, Memory, OwnedHandle, Owner, Result, Source, Span, Stream};
use super::{admit, allocate_unpooled, invalid, size_of_elements};
use std::ops::{Bound, Range, RangeBounds};
use std::sync::Arc;
use std::{fmt, marker::PhantomData, mem};

/// Elements of `T` in device memory. Clones and slices share that memory.
///
/// It remembers which streams have used it. A copy or a fill is ordered after those, and so is the
/// drop of its last handle, for which the host does not wait.
///
/// # Example
/// ```no_run
/// # use gpu_bindings::cuda::{self, *};
/// # fn example(context: Context) -> Result<(), Box<dyn std::error::Error>> {
/// let numbers = Buffer::from_slice(&context, &[1u32, 2, 3])?;
/// assert_eq!(numbers.to_vec()?, [1, 2, 3]);
/// # Ok(()) }
/// ```
#[doc(alias = "CUdeviceptr")]
#[derive(Clone)]
pub struct Buffer<T> {
    pub(super) span: Span,
    len: usize,
    element: PhantomData<T>,
}

impl<T: Element> Buffer<T> {
    /// `len` elements whose bytes are all zero. [`Stream::zeroed`] is quicker for a temporary.
    #[doc(alias = "cuMemAlloc")]
    pub fn zeroed(context: &Context, len: usize) -> Result<Self> {
        Self::create(&context.0, len, Contents::Zero)
    }

    /// A copy of `data`.
    pub fn from_slice(context: &Context, data: &[T]) -> Result<Self> {
        Self::create(&context.0, data.len(), Contents::of(data))
    }

    /// `len` elements that hold whatever was there.
    ///
    /// # Safety
    /// No element is read before it has been written.
    pub unsafe fn uninit(context: &Context, len: usize) -> Result<Self> {
        Self::create(&context.0, len, Contents::Any)
    }

    /// As [`zeroed`](Self::zeroed), from `cuMemAlloc` and not from a pool, as `cuIpcGetMemHandle`
    /// needs. Dropping it waits for all the context's work.
    pub fn unpooled(context: &Context, len: usize) -> Result<Self> {
        let size = size_of_elements::<T>(Command::cuMemAlloc, len)?;
        admit(Command::cuMemAlloc)?;
        let span = allocate_unpooled(&context.0, size)?;
        span.fill(&[0])?;
        Ok(Self::over(span, len))
    }

    /// `owner` is a context, or a stream to allocate on.
    pub(super) fn create(owner: &OwnedHandle, len: usize, contents: Contents) -> Result<Self> {
        let size = size_of_elements::<T>(Command::cuMemAlloc, len)?;
        Ok(Self::over(Span::new(owner, size, contents)?, len))
    }

    /// `span` has `len` elements.
    pub(super) fn over(span: Span, len: usize) -> Self {
        Self { span, len, element: PhantomData }
    }

    /// Takes over what `cuMemFree` can free, or with [`Owner::lending`] borrows any device memory.
    /// It counts as handed out: see [`as_raw`](Self::as_raw).
    ///
    /// # Safety
    /// `address` has `len` elements of `T` in `owner`'s context, and no Rust reference covers them.
    /// If they are lent, they outlive the result and the work that uses it.
    pub unsafe fn from_raw(address: sys::CUdeviceptr, len: usize, owner: &Owner) -> Self {
        // SAFETY: the caller's promise.
        let source = unsafe { Source::freed_by_address(address, owner) };
        let memory = Arc::new(Memory::new(owner.context.as_ref(), source, true));
        Self::over(Span { memory, address, size: len * size_of::<T>() }, len)
    }

    /// The address of its first element, for use anywhere. [`with_raw`](Self::with_raw) costs less.
    ///
    /// From now on the memory is *handed out*: [`read`](Self::read), [`write`](Self::write) and its
    /// drop wait for all the context's work. What was done to it without naming a stream is waited
    /// for here, or from inside a callback by the next call. Work on your own streams is yours to follow.
    pub fn as_raw(&self) -> sys::CUdeviceptr {
        // After a failure the context runs nothing more.
        let _ = self.span.memory.hand_out();
        self.span.address
    }

    /// As [`as_raw`](Self::as_raw), but we never free the memory, nor its context, whatever clones there are.
    /// `cuMemFree` frees it by the address of the whole, and [`from_raw`](Self::from_raw) takes it
    /// back.
    pub fn into_raw(self) -> sys::CUdeviceptr {
        let address = self.as_raw();
        if let Some(context) = &mem::ManuallyDrop::new(self).span.memory.context {
            context.keep_context_for_good();
        }
        address
    }

    /// Lends its address to `body`, for another library's work on `stream`. That is followed as a
    /// launch is, so the memory is not handed out.
    ///
    /// Using the address is `unsafe` in any case, and sound only for work that `body` enqueues on
    /// `stream`.
    pub fn with_raw<R>(
        &self,
        stream: &Stream,
        body: impl FnOnce(sys::CUdeviceptr) -> R,
    ) -> Result<R> {
        Loan::note(&self.span, stream)?;
        let _loan = Loan(&self.span, stream);
        Ok(body(self.span.address))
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
        self.span.size
    }

    /// The context that it is in.
    pub fn context(&self) -> Context {
        Context(self.span.memory.context.clone().expect("device memory has a context"))
    }

    /// The elements in `range`, which stay a part of this buffer; `None` if it has not all of them.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Option<Self> {
        let range = within(range, self.len)?;
        let address = self.span.address + (range.start * size_of::<T>()) as sys::CUdeviceptr;
        let (memory, size) = (self.span.memory.clone(), range.len() * size_of::<T>());
        Some(Self::over(Span { memory, address, size }, range.len()))
    }

    /// The same memory as elements of `U`. Its size and its address must suit those.
    pub fn cast<U: Element>(&self) -> Result<Buffer<U>> {
        let len = elements_in::<U>(Command::cuMemAlloc, self.span.address, self.span.size)?;
        Ok(Buffer::over(self.span.clone(), len))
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
        let len = whole_elements::<T>(command, size)?;
        // SAFETY: the caller's promise.
        Ok(unsafe { Self::from_raw(address, len, &owner.lending()) })
    }
}

impl Stream {
    /// Allocates `len` elements in this stream's order, and zeroes their bytes.
    ///
    /// In a capture the memory is allocated once, and zeroed then and at each replay.
    #[doc(alias = "cuMemAllocAsync")]
    pub fn zeroed<T: Element>(&self, len: usize) -> Result<Buffer<T>> {
        Buffer::create(&self.0, len, Contents::Zero)
    }

    /// Allocates in this stream's order, and copies `data` there as [`write`](Self::write) does.
    pub fn upload<T: Element>(&self, data: &[T]) -> Result<Buffer<T>> {
        Buffer::create(&self.0, data.len(), Contents::of(data))
    }

    /// Allocates `len` elements in this stream's order, which hold whatever was there.
    ///
    /// # Safety
    /// No element is read before it has been written.
    pub unsafe fn uninit<T: Element>(&self, len: usize) -> Result<Buffer<T>> {
        Buffer::create(&self.0, len, Contents::Any)
    }
}

/// What new memory holds.
#[derive(Clone, Copy)]
pub(super) enum Contents<'a> {
    Any,
    Zero,
    Bytes(&'a [u8]),
}

impl<'a> Contents<'a> {
    fn of<T: Element>(data: &'a [T]) -> Self {
        Self::Bytes(super::bytes_of(data))
    }
}

impl Span {
    fn new(owner: &OwnedHandle, size: usize, contents: Contents) -> Result<Self> {
        admit(Command::cuMemAlloc)?;
        let Some(context) = owner.context() else {
            return Err(invalid(Command::cuMemAlloc, "the stream has no context".to_owned()));
        };
        let errand;
        let timeline = match owner.timeline() {
            Some(timeline) => timeline,
            None => {
                errand = context.home().filler()?;
                &*errand
            }
        };
        let work = timeline.begin_admitted(Command::cuMemAlloc)?;
        if let Contents::Bytes(_) = contents {
            work.refuse_capture(super::NO_SLICES)?;
        }
        let span = match work.is_captured() {
            true => Self::new(context, size, contents)?,
            false => work.allocate(context, size)?,
        };
        work.touch(&span, Access::Write)?;
        match contents {
            Contents::Any => {}
            Contents::Zero => work.fill(&span, &[0])?,
            Contents::Bytes(bytes) => work.upload(&span, bytes)?,
        }
        Ok(span)
    }
}

/// Memory that another library uses on a stream. Its work is noted before it, for its order, and
/// after it, for what follows.
struct Loan<'a>(&'a Span, &'a Stream);

impl Loan<'_> {
    #[inline]
    fn note(span: &Span, stream: &Stream) -> Result<()> {
        stream.timeline().begin(Command::cuLaunchKernel)?.touch(span, Access::Kernel)
    }
}

impl Drop for Loan<'_> {
    #[inline]
    fn drop(&mut self) {
        if Self::note(self.0, self.1).is_err() {
            let _ = self.0.memory.hand_out();
        }
    }
}

/// `range` as indexes, if it lies within `len`.
pub(super) fn within(range: impl RangeBounds<usize>, len: usize) -> Option<Range<usize>> {
    let start = match range.start_bound() {
        Bound::Included(&start) => start,
        Bound::Excluded(&before) => before.checked_add(1)?,
        Bound::Unbounded => 0,
    };
    let end = match range.end_bound() {
        Bound::Included(&last) => last.checked_add(1)?,
        Bound::Excluded(&end) => end,
        Bound::Unbounded => len,
    };
    (start <= end && end <= len).then_some(start..end)
}

fn whole_elements<T>(command: Command, size: usize) -> Result<usize> {
    if size.checked_rem(size_of::<T>()) != Some(0) {
        let name = std::any::type_name::<T>();
        return Err(invalid(command, format!("{size} bytes are no whole number of `{name}`")));
    }
    Ok(size / size_of::<T>())
}

/// How many of `T` are in `size` bytes at `address`.
pub(super) fn elements_in<T>(command: Command, address: u64, size: usize) -> Result<usize> {
    check_aligned::<T>(command, address)?;
    whole_elements::<T>(command, size)
}

pub(super) fn check_aligned<T>(command: Command, address: u64) -> Result<()> {
    if !address.is_multiple_of(align_of::<T>() as u64) {
        let name = std::any::type_name::<T>();
        return Err(invalid(command, format!("{address:#x} is not aligned for `{name}`")));
    }
    Ok(())
}

impl<T> fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Buffer({} elements at {:#x})", self.len, self.span.address)
    }
}
