//! Making buffers, and moving data in and out of them.

use super::sys::Command;
use super::{Buffer, CommandQueue, Context, Element, Event, MemFlags, NoEvent, Result, WithEvent};
use super::{CallError, Error, ErrorKind, IN_CALLBACK, enter, failure, invalid, plain_flags};
use super::{CommandQueueProperties, size_of_elements, zeros};

/// Up to this many bytes, copying zeros takes less than a round trip to the device.
const MOST_FROM_THE_HOST: usize = 64 << 10;

/// Drivers fill fastest with a wide pattern.
#[inline]
fn zero(queue: &CommandQueue, bytes: &Buffer<u8>, size: usize) -> Result<()> {
    let (wide, rest) = (size / 16, size % 16);
    queue.enqueue_fill_buffer(bytes.as_cast(), &[0u32; 4], 0, wide, &[], NoEvent)?;
    if rest == 0 {
        return Ok(());
    }
    queue.enqueue_fill_buffer(bytes, &0, size - rest, rest, &[], NoEvent)
}

/// # Safety
/// The caller fills it.
#[inline]
unsafe fn unfilled(context: &Context, flags: MemFlags, size: usize) -> Result<Buffer<u8>> {
    plain_flags(Command::clCreateBuffer, flags)?;
    // SAFETY: there is no pointer.
    unsafe { context.create_buffer(flags - MemFlags::COPY_HOST_PTR, size, std::ptr::null_mut()) }
}

impl<T: Element> Buffer<T> {
    /// A buffer of `len` elements, all zero. A large one is filled on the device, which is waited for:
    /// [`CommandQueue::zeroed_buffer`] does not wait.
    ///
    /// # Errors
    /// As for [`from_slice`](Self::from_slice).
    #[doc(alias = "clCreateBuffer")]
    pub fn zeroed(context: &Context, flags: MemFlags, len: usize) -> Result<Self> {
        let command = Command::clCreateBuffer;
        let size = size_of_elements::<T>(command, len)?;
        if size > MOST_FROM_THE_HOST && !IN_CALLBACK.get() {
            // SAFETY: it is returned only once it is filled.
            let bytes = unsafe { unfilled(context, flags, size) }?;
            match context.on_own_queue(&|queue| zero(queue, &bytes, size)) {
                // OpenCL 1.1 has no fill.
                Err(error) if error.kind() == ErrorKind::Unsupported => {}
                outcome => return outcome.map(|()| bytes.cast()),
            }
        }
        Self::from_slice(context, flags, &zeros(command, len)?)
    }

    /// A buffer with a copy of `data`.
    ///
    /// # Errors
    /// Beside the driver's: if `flags` has `USE_HOST_PTR` or a vendor's bit, which may make the
    /// driver keep a pointer. [`Context::create_buffer`] takes those.
    #[doc(alias = "clCreateBuffer")]
    pub fn from_slice(context: &Context, flags: MemFlags, data: &[T]) -> Result<Self> {
        plain_flags(Command::clCreateBuffer, flags)?;
        if size_of_val(data) == 0 {
            return Err(invalid(Command::clCreateBuffer, "a buffer cannot be empty".to_owned()));
        }
        // SAFETY: the driver copies `data` before it returns, and writes nothing there.
        unsafe {
            context.create_buffer(
                flags | MemFlags::COPY_HOST_PTR,
                data.len(),
                data.as_ptr().cast_mut(),
            )
        }
    }

    /// Says why the driver refused a transfer of `len` elements, if they are the reason.
    pub(super) fn explain(&self, error: CallError, offset: usize, len: usize) -> CallError {
        match self.why_outside(offset, len) {
            Some(why) if error.code() == Some(Error::INVALID_VALUE) => error.explained(&why),
            _ => error,
        }
    }
}

impl CommandQueue {
    /// A buffer of `len` elements that this queue's later commands see as zero. Another queue must
    /// wait for this one first, as after any write.
    ///
    /// # Errors
    /// As for [`Buffer::from_slice`].
    pub fn zeroed_buffer<T: Element>(&self, flags: MemFlags, len: usize) -> Result<Buffer<T>> {
        let (context, size) =
            (self.context()?, size_of_elements::<T>(Command::clCreateBuffer, len)?);
        let any_order = CommandQueueProperties::OUT_OF_ORDER_EXEC_MODE_ENABLE;
        if size > MOST_FROM_THE_HOST && !self.properties()?.contains(any_order) {
            // SAFETY: the fill comes before this queue's other commands.
            let bytes = unsafe { unfilled(&context, flags, size) }?;
            if zero(self, &bytes, size).is_ok() {
                return Ok(bytes.cast());
            }
        }
        Buffer::zeroed(&context, flags, len)
    }

    /// Fills `data` from `buffer`, starting at the element `offset`, and waits until that is done.
    #[doc(alias = "clEnqueueReadBuffer")]
    pub fn read_buffer<T: Element>(
        &self,
        buffer: &Buffer<T>,
        offset: usize,
        data: &mut [T],
        wait_for: &[Event],
    ) -> Result<()> {
        match size_of_val(data) {
            0 => self
                .move_nothing(Command::clEnqueueReadBuffer, buffer, offset, wait_for)
                .and_then(|event| event.wait()),
            // SAFETY: the call blocks, so the driver is done with `data` when it returns.
            _ => unsafe { self.enqueue_read_buffer(buffer, true, offset, data, wait_for, NoEvent) },
        }
        .map_err(|error| buffer.explain(error, offset, data.len()))
    }

    /// All the elements of `buffer`.
    pub fn read_to_vec<T: Element>(
        &self,
        buffer: &Buffer<T>,
        wait_for: &[Event],
    ) -> Result<Vec<T>> {
        let mut data = zeros(Command::clEnqueueReadBuffer, buffer.len()?)?;
        self.read_buffer(buffer, 0, &mut data, wait_for)?;
        Ok(data)
    }

    /// Copies `data` into `buffer`, starting at the element `offset`, and waits until that is done.
    #[doc(alias = "clEnqueueWriteBuffer")]
    pub fn write_buffer<T: Element>(
        &self,
        buffer: &Buffer<T>,
        offset: usize,
        data: &[T],
        wait_for: &[Event],
    ) -> Result<()> {
        match size_of_val(data) {
            0 => self
                .move_nothing(Command::clEnqueueWriteBuffer, buffer, offset, wait_for)
                .and_then(|event| event.wait()),
            // SAFETY: the call blocks, so the driver is done with `data` when it returns.
            _ => unsafe {
                self.enqueue_write_buffer(buffer, true, offset, data, wait_for, NoEvent)
            },
        }
        .map_err(|error| buffer.explain(error, offset, data.len()))
    }

    /// A transfer of no bytes, which some drivers refuse: it keeps its place in the order.
    pub(super) fn move_nothing<T: Element>(
        &self,
        command: Command,
        buffer: &Buffer<T>,
        offset: usize,
        wait_for: &[Event],
    ) -> Result<Event> {
        enter(command, &[self, buffer])?;
        if offset > buffer.len()? {
            return Err(failure(command, Error::INVALID_VALUE));
        }
        self.enqueue_marker_with_wait_list(wait_for, WithEvent)
    }
}
