//! Copies between buffers, and between buffers and slices.

use super::sys::{self, Command};
use super::{Access, Buffer, Element, Origin, Result, Span, Stream, Timeline, Work};
use super::{admit, driver, invalid, lock, same_len, zeros};
use std::sync::Arc;
use std::{mem::MaybeUninit, ptr, slice};

/// Up to this size a read goes through page-locked memory of ours, which is quicker.
const STAGING_SIZE: usize = 64 << 10;
/// Up to this size, copying a slice is quicker than asking the driver what memory it is.
const TINY_SIZE: usize = 3 << 10;

pub(super) const NO_SLICES: &str = "and the graph would outlast the slice";

impl<T: Element> Buffer<T> {
    /// Waits for the streams that have used it, then copies `data` in, which must be as long as the
    /// buffer. Whatever uses it next, on any stream, finds the new elements.
    #[doc(alias = "cuMemcpyHtoD")]
    pub fn write(&self, data: &[T]) -> Result<()> {
        same_len(Command::cuMemcpyHtoD, "data", data.len(), self.len())?;
        self.span.change(Command::cuMemcpyHtoD, &|work| work.upload(&self.span, bytes_of(data)))
    }

    /// Waits for the streams that have used it, then copies into `data`, which must be as long as the
    /// buffer.
    #[doc(alias = "cuMemcpyDtoH")]
    pub fn read(&self, data: &mut [T]) -> Result<()> {
        same_len(Command::cuMemcpyDtoH, "data", data.len(), self.len())?;
        self.span.read(bytes_of_mut(data))
    }

    /// Waits for the streams that have used it, then gives the elements.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        let mut data = zeros(Command::cuMemcpyDtoH, self.len())?;
        self.read(&mut data)?;
        Ok(data)
    }
}

impl Stream {
    /// Enqueues a copy of `data` into `buffer`, which is as long, and in the stream's context.
    ///
    /// `data` has been read on return. That may wait for the stream if it is page-locked or larger than
    /// a few megabytes; [`start_write`](Self::start_write) never does.
    pub fn write<T: Element>(&self, buffer: &Buffer<T>, data: &[T]) -> Result<()> {
        let work = self.timeline().begin(Command::cuMemcpyHtoDAsync)?;
        same_len(work.command, "data", data.len(), buffer.len())?;
        work.refuse_capture(NO_SLICES)?;
        work.touch_own("buffer", &buffer.span, Access::Write)?;
        work.upload(&buffer.span, bytes_of(data))
    }

    /// Copies `buffer` into `data` after this stream's work so far, and waits for that. They have one
    /// length, and the buffer is in the stream's context.
    pub fn read<T: Element>(&self, buffer: &Buffer<T>, data: &mut [T]) -> Result<()> {
        same_len(Command::cuMemcpyDtoHAsync, "data", data.len(), buffer.len())?;
        admit(Command::cuMemcpyDtoHAsync)?;
        buffer.span.read_on(self.timeline(), bytes_of_mut(data))
    }

    /// As [`read`](Self::read), into a new `Vec`.
    pub fn download<T: Element>(&self, buffer: &Buffer<T>) -> Result<Vec<T>> {
        let mut data = zeros(Command::cuMemcpyDtoHAsync, buffer.len())?;
        self.read(buffer, &mut data)?;
        Ok(data)
    }

    /// Enqueues a copy between buffers of one length in the stream's context, which do not overlap.
    #[doc(alias = "cuMemcpyDtoDAsync")]
    pub fn copy<T: Element>(&self, from: &Buffer<T>, to: &Buffer<T>) -> Result<()> {
        let work = self.timeline().begin(Command::cuMemcpyDtoDAsync)?;
        same_len(work.command, "to", to.len(), from.len())?;
        work.copy(&from.span, &to.span)
    }
}

impl Span {
    /// Has a stream of ours do `change`, after a wait for the program's.
    pub(super) fn change(
        &self,
        command: Command,
        change: &dyn Fn(&Work) -> Result<()>,
    ) -> Result<()> {
        admit(command)?;
        let is_handed_out = self.memory.wait_to_write(self.bytes())?;
        let errand = self.memory.home().filler()?;
        let work = errand.begin_admitted(command)?;
        work.touch(self, Access::Write)?;
        change(&work)?;
        if is_handed_out { work.finish() } else { Ok(()) }
    }

    fn read(&self, data: &mut [u8]) -> Result<()> {
        admit(Command::cuMemcpyDtoH)?;
        self.read_on(&*self.memory.home().reader()?, data)
    }

    /// `data` is as long as `self`.
    fn read_on(&self, timeline: &Arc<Timeline>, data: &mut [u8]) -> Result<()> {
        let work = timeline.begin_admitted(Command::cuMemcpyDtoHAsync)?;
        work.refuse_capture(NO_SLICES)?;
        work.check_family("buffer", self.memory.family)?;
        if self.memory.is_handed_out() {
            self.memory.home().wait()?;
        }
        work.touch(self, Access::Read)?;
        let (idle, is_staged) = (&self.memory.home().staging, data.len() <= STAGING_SIZE);
        let mut target = data.as_mut_ptr().cast();
        if is_staged {
            let found = lock(idle).pop();
            target = found.unwrap_or_default();
            if found.is_none() {
                // SAFETY: it writes one address.
                unsafe { driver!(work.scope, cuMemHostAlloc(&mut target, STAGING_SIZE, 0)) }?;
            }
        }
        let mut outcome = Ok(());
        if self.size > 0 {
            let (from, size, stream) = (self.address, self.size, work.stream());
            // SAFETY: both ranges have this size, and are left alone until the wait below.
            outcome = unsafe { driver!(work.scope, cuMemcpyDtoHAsync(target, from, size, stream)) };
        }
        outcome = outcome.and(work.finish());
        if is_staged {
            if outcome.is_ok() {
                // SAFETY: the copy has filled this much of it.
                data.copy_from_slice(unsafe { slice::from_raw_parts(target.cast(), self.size) });
            }
            lock(idle).push(target);
        }
        outcome.map_err(|error| copying(error, self.size))
    }
}

impl Work<'_> {
    /// Copies `data` to `to`, which is as long and has been touched. It has been read on return.
    pub(super) fn upload(&self, to: &Span, data: &[u8]) -> Result<()> {
        if data.is_empty() {
            return Ok(());
        }
        let (mut from, stream) = (data.as_ptr(), self.stream());
        // The driver reads ordinary memory at once, and what it knows only when the stream gets there.
        let mut must_wait = !to.memory.home().pool()?.stages_host_memory;
        let mut on_stack = MaybeUninit::<[u8; TINY_SIZE]>::uninit();
        // SAFETY: each copy is within its ranges, and has read them when this ends. The attribute is a
        // 32-bit number.
        unsafe {
            if data.len() <= TINY_SIZE {
                on_stack.as_mut_ptr().cast::<u8>().copy_from_nonoverlapping(from, data.len());
                from = on_stack.as_ptr().cast();
            } else {
                let (mut attribute, mut kind) = (sys::CU_POINTER_ATTRIBUTE_MEMORY_TYPE, 0u32);
                let (mut answer, at) = ((&raw mut kind).cast(), from.addr() as sys::CUdeviceptr);
                driver!(self.scope, cuPointerGetAttributes(1, &mut attribute, &mut answer, at))?;
                must_wait |= kind != 0;
            }
            if self.timeline.origin == Origin::Errands && data.len() > STAGING_SIZE {
                // So that no stream that needs our earlier work must wait for this too.
                self.timeline.mark(&self.scope, &mut lock(&self.timeline.state))?;
            }
            driver!(self.scope, cuMemcpyHtoDAsync(to.address, from.cast(), to.size, stream))
                .map_err(|error| copying(error, to.size))?;
            if must_wait {
                driver!(self.scope, cuStreamSynchronize(stream))?;
            }
        }
        Ok(())
    }

    /// They have one size.
    fn copy(&self, from: &Span, to: &Span) -> Result<()> {
        if from.address.abs_diff(to.address) < from.size as u64 {
            return Err(invalid(self.command, "the buffers overlap".to_owned()));
        }
        self.touch_own("from", from, Access::Read)?;
        self.touch_own("to", to, Access::Write)?;
        if to.size == 0 {
            return Ok(());
        }
        let stream = self.stream();
        // SAFETY: the ranges are the spans', whose memory is freed after this work.
        unsafe { driver!(self.scope, cuMemcpyDtoDAsync(to.address, from.address, to.size, stream)) }
            .map_err(|error| copying(error, to.size))
    }
}

#[cold]
pub(super) fn copying(error: super::CallError, size: usize) -> super::CallError {
    error.about(&format!("copying {size} bytes"))
}

pub(super) fn bytes_of<T: Element>(data: &[T]) -> &[u8] {
    // SAFETY: an element has no padding.
    unsafe { slice::from_raw_parts(data.as_ptr().cast(), size_of_val(data)) }
}

fn bytes_of_mut<T: Element>(data: &mut [T]) -> &mut [u8] {
    // SAFETY: as above, and any bytes are an element.
    unsafe { &mut *ptr::slice_from_raw_parts_mut(data.as_mut_ptr().cast(), size_of_val(data)) }
}
