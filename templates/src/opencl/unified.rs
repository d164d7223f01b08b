//! Memory that kernels and the host know by one address.

use super::sys::Command;
use super::{Addressed, ArgKind, CommandQueue, Context, Element, Event, Given, Kernel, Sort};
use super::{Kept, raw_at};
use super::{
    KernelArg, Key, Result, WithEvent, invalid, key_of, size_of_elements, with_entry, zeros,
};
use std::sync::{Arc, Mutex, PoisonError};
use std::{any::type_name, ffi::c_void, fmt, marker::PhantomData, ptr};

/// The commands of one kind of such memory. Sizes are in bytes.
pub(super) trait Allocator: Send + Sync {
    /// Copies, and waits until that is done.
    ///
    /// # Safety
    /// Each side has `size` bytes, in this allocator's memory or the host's.
    unsafe fn copy(
        &self,
        queue: &CommandQueue,
        to: *mut u8,
        from: *const u8,
        size: usize,
        wait_for: &[Event],
    ) -> Result<()>;

    /// # Safety
    /// `start` has `size` bytes of this allocator's, a multiple of 16, until the queue is finished.
    unsafe fn zero(&self, queue: &CommandQueue, start: *mut u8, size: usize) -> Result<()>;

    /// # Safety
    /// The parameter is a pointer, and `start` lives while it is set.
    unsafe fn set_as_argument(
        &self,
        kernel: &mut Kernel,
        index: u32,
        start: *const u8,
    ) -> Result<()>;

    /// # Safety
    /// `start` is from this allocator and `context`, and nothing uses it again.
    unsafe fn free(&self, context: &Context, start: *mut u8);
}

/// Dropping it frees it at once.
struct Block {
    allocator: Box<dyn Allocator>,
    context: Context,
    start: *mut u8,
}

// SAFETY: only the driver follows the address, on any thread.
unsafe impl Send for Block {}
// SAFETY: as above.
unsafe impl Sync for Block {}

impl Drop for Block {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: its commands have ended.
        unsafe { self.allocator.free(&self.context, self.start) }
    }
}

/// A block, and the queues that have launched kernels with it.
struct Allocation {
    block: Arc<Block>,
    users: Mutex<Vec<Kept>>,
}

impl Addressed for Allocation {
    #[inline]
    fn context(&self) -> Key {
        key_of(self.block.context.0)
    }

    #[inline]
    unsafe fn set_as_argument(&self, kernel: &mut Kernel, index: u32) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.block.allocator.set_as_argument(kernel, index, self.block.start) }
    }

    #[inline]
    fn note_use(&self, queue: &CommandQueue) {
        let mut users = self.users.lock().unwrap_or_else(PoisonError::into_inner);
        if !users.iter().any(|user| user.0 == key_of(queue.0)) {
            users.extend(Kept::new(key_of(queue.0)));
        }
    }
}

impl Drop for Allocation {
    /// A driver keeps a buffer for the commands that use it, but frees this memory when told to.
    #[inline]
    fn drop(&mut self) {
        for user in self.users.get_mut().unwrap_or_else(PoisonError::into_inner) {
            // SAFETY: it is kept.
            let queue = unsafe { CommandQueue::lent(raw_at(user.0)) };
            let block = Box::new(self.block.clone());
            match queue.enqueue_marker_with_wait_list(&[], WithEvent) {
                Ok(marker) => {
                    let _ = queue.flush();
                    marker.outlast(block);
                }
                Err(_) => std::mem::forget(block),
            }
        }
    }
}

/// Elements of `T` in shared virtual memory or in Intel's unified shared memory, all zero at first.
///
/// It is a kernel's argument as a buffer is. A clone is another reference to the same memory. When
/// the last goes, and no kernel has it as an argument, the memory is freed after the launches that
/// had it. That waits for their queues, except inside a callback or behind a user event.
///
/// # Example
/// ```no_run
/// # use gpu_bindings::cl::{self, *};
/// # fn example(context: Context, queue: CommandQueue) -> Result<(), Box<dyn std::error::Error>> {
/// let shared = Unified::<f32>::svm(&context, SvmMemFlags::READ_WRITE, 2)?;
/// queue.write_unified(&shared, 1, &[4.0], &[])?;
/// # Ok(()) }
/// ```
pub struct Unified<T> {
    allocation: Arc<dyn Addressed>,
    block: Arc<Block>,
    size: usize,
    elements: PhantomData<T>,
}

impl<T: Element> Unified<T> {
    /// `allocate` takes a size and an alignment in bytes, and its memory is `allocator`'s.
    pub(super) fn new(
        command: Command,
        context: &Context,
        len: usize,
        allocator: Box<dyn Allocator>,
        allocate: impl FnOnce(usize, u32) -> Result<*mut u8>,
    ) -> Result<Self> {
        let size = size_of_elements::<T>(command, len)?;
        if size == 0 {
            return Err(invalid(command, "unified memory cannot be empty".to_owned()));
        }
        // Zero asks for the alignment of the device's largest type, which is at least 64 bytes.
        let alignment = if align_of::<T>() <= 64 { 0 } else { align_of::<T>() as u32 };
        let room = size.next_multiple_of(16);
        let start = allocate(room, alignment)?;
        if start.is_null() {
            return Err(invalid(command, format!("there is no memory for {size} bytes")));
        }
        let block = Arc::new(Block { allocator, context: context.clone(), start });
        // SAFETY: it has that room, and the work is waited for.
        context.on_own_queue(&|queue| unsafe { block.allocator.zero(queue, start, room) })?;
        let allocation = Arc::new(Allocation { block: block.clone(), users: Mutex::default() });
        Ok(Self { allocation, block, size, elements: PhantomData })
    }

    /// How many elements it holds.
    #[allow(clippy::len_without_is_empty)]
    pub fn len(&self) -> usize {
        self.size.checked_div(size_of::<T>()).unwrap_or(0)
    }

    /// The address of the first element. Keep `self` until the commands that were given it have ended.
    pub fn as_ptr(&self) -> *mut T {
        self.block.start.cast()
    }

    /// The elements, where the host can reach them.
    ///
    /// # Safety
    /// The memory is fine-grained, of the host, shared, or mapped. While the slice lives no command
    /// writes there, nor does a clone.
    pub unsafe fn as_slice(&self) -> &[T] {
        // SAFETY: the caller's promise.
        unsafe { std::slice::from_raw_parts(self.as_ptr(), self.len()) }
    }

    /// # Safety
    /// As for [`as_slice`](Self::as_slice); and nothing else reads there either.
    pub unsafe fn as_mut_slice(&mut self) -> &mut [T] {
        // SAFETY: the caller's promise.
        unsafe { std::slice::from_raw_parts_mut(self.as_ptr(), self.len()) }
    }

    /// The same memory, as elements of another type. Bytes after the last whole one are out of reach.
    ///
    /// # Errors
    /// If it is not aligned for `U`.
    pub fn cast<U: Element>(self) -> Result<Unified<U>> {
        let Self { allocation, block, size, .. } = self;
        if !block.start.cast::<U>().is_aligned() {
            let explanation = format!("the memory is not aligned for `{}`", type_name::<U>());
            return Err(invalid(Command::clSetKernelArg, explanation));
        }
        Ok(Unified { allocation, block, size, elements: PhantomData })
    }

    /// Copies between `len` elements from `offset` on and the host, in the direction that `ends`
    /// gives for their address.
    ///
    /// # Safety
    /// The other end has `len` elements, for the whole call.
    unsafe fn copy(
        &self,
        queue: &CommandQueue,
        (offset, len): (usize, usize),
        ends: impl FnOnce(*mut u8) -> (*mut u8, *const u8),
        wait_for: &[Event],
    ) -> Result<()> {
        let refuse = |explanation| Err(invalid(Command::clEnqueueSVMMemcpy, explanation));
        if with_entry(key_of(queue.0), |entry| entry.context) != Some(self.allocation.context()) {
            return refuse("the memory is from another context than the queue".to_owned());
        }
        if offset.saturating_add(len) > self.len() {
            return refuse(format!("{len} elements at {offset} are not within {}", self.len()));
        }
        let (to, from) = ends(self.as_ptr().wrapping_add(offset).cast());
        match len * size_of::<T>() {
            0 => queue.enqueue_marker_with_wait_list(wait_for, WithEvent)?.wait(),
            size if to.addr().abs_diff(from.addr()) < size => {
                refuse("the slice is part of the memory".to_owned())
            }
            // SAFETY: the caller's promise, and the check above.
            size => unsafe { self.block.allocator.copy(queue, to, from, size, wait_for) },
        }
    }
}

impl CommandQueue {
    /// Fills `data` from `memory`, starting at the element `offset`, and waits until that is done.
    pub fn read_unified<T: Element>(
        &self,
        memory: &Unified<T>,
        offset: usize,
        data: &mut [T],
        wait_for: &[Event],
    ) -> Result<()> {
        let (len, host) = (data.len(), data.as_mut_ptr().cast());
        // SAFETY: `data` has that many.
        unsafe { memory.copy(self, (offset, len), |ours| (host, ours), wait_for) }
    }

    /// All the elements of `memory`.
    pub fn read_unified_to_vec<T: Element>(
        &self,
        memory: &Unified<T>,
        wait_for: &[Event],
    ) -> Result<Vec<T>> {
        let mut data = zeros(Command::clEnqueueSVMMemcpy, memory.len())?;
        self.read_unified(memory, 0, &mut data, wait_for).map(|()| data)
    }

    /// Copies `data` into `memory`, starting at the element `offset`, and waits until that is done.
    pub fn write_unified<T: Element>(
        &self,
        memory: &Unified<T>,
        offset: usize,
        data: &[T],
        wait_for: &[Event],
    ) -> Result<()> {
        // SAFETY: `data` has that many.
        unsafe {
            memory.copy(self, (offset, data.len()), |ours| (ours, data.as_ptr().cast()), wait_for)
        }
    }
}

impl<T> Clone for Unified<T> {
    fn clone(&self) -> Self {
        Self { allocation: self.allocation.clone(), block: self.block.clone(), ..*self }
    }
}

impl<T> fmt::Debug for Unified<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Unified").field(&self.block.start).finish()
    }
}

// SAFETY: the address is null. A kernel is given the memory by `Addressed`.
unsafe impl<T: Element> KernelArg for Unified<T> {
    fn size_and_address(&self) -> (usize, *const c_void) {
        (size_of::<usize>(), ptr::null())
    }

    fn given(&self) -> Given<'_> {
        Given {
            unified: Some(&self.allocation),
            ..Given::new(&const { Sort::new::<T>(ArgKind::Buffer) }, 0)
        }
    }
}
