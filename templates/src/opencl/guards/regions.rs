//! Copies within one allocation, and copies of sub-buffers.

use super::sys::Command;
use super::{Buffer, CallError, CommandQueue, Element, Error, Event, Key, Mem, MemInfo, Result};
use super::{Entry, Fault, Part, Turn, failure, key_of, raw_at, with_entry};
use std::ffi::c_void;

impl Mem {
    /// The buffer that it is part of, or itself, and the byte where it starts in that.
    #[inline]
    pub(super) fn place(&self) -> (Key, usize) {
        // SAFETY: the answer is a handle.
        match unsafe { self.info_as::<*mut c_void>(MemInfo::ASSOCIATED_MEMOBJECT) } {
            Ok(whole) if !whole.is_null() => (key_of(whole), self.offset().unwrap_or(0)),
            _ => (key_of(self.0), 0),
        }
    }
}

impl<T: Element> Buffer<T> {
    /// The sub-buffer that `create` makes. On two drivers it lives as long as this buffer, and serves
    /// again for the same range.
    ///
    /// NVIDIA's crashes unless those that overlap are released newest first. For a command on a
    /// buffer, PoCL 7 retains them all, even one that another of its threads is freeing. Where a
    /// driver would fill gaps, the first covers the whole.
    pub(super) fn part(&self, part: Part, create: &dyn Fn(Part) -> Result<Self>) -> Result<Self> {
        let (key, driver) = (key_of(self.as_raw()), self.driver());
        if !driver.has(Fault::LosesSubBuffers) {
            return create(part);
        }
        // The list must be in the driver's order.
        let _turn = Turn::take();
        let find_or_create = |part: Part| {
            let find =
                |entry: &mut Entry| entry.notes.parts.iter().find(|old| old.0 == part).copied();
            if let Some((_, old)) = with_entry(key, find).flatten() {
                // SAFETY: the list has a reference to it, and this buffer keeps the list.
                return Ok(Self::of_mem(Mem::clone(&*unsafe { Mem::lent(raw_at(old)) })));
            }
            let new = create(part)?;
            let kept = key_of(new.clone().into_raw());
            with_entry(key, |entry| entry.notes.parts.push((part, kept)));
            Ok(new)
        };
        if driver.has(Fault::FillsSubBufferGaps) {
            find_or_create((0, 0, self.size()?))?;
        }
        find_or_create(part)
    }

    /// Where the driver must be told that it is. One without the fault gets the sub-buffer, as other
    /// queues may be using the rest.
    pub(super) fn for_shaped_copy(&self) -> Result<(Buffer<u8>, usize)> {
        let whole = match self.driver().has(Fault::ShapedCopyOfSubBuffer) {
            true => self.associated_memobject()?,
            false => None,
        };
        Ok(match whole {
            Some(whole) => (Buffer::of_mem(whole), self.offset()?),
            None => (self.clone().cast(), 0),
        })
    }
}

#[cold]
pub(super) fn overlap(command: Command) -> CallError {
    failure(command, Error::MEM_COPY_OVERLAP).explained("the source and the target share memory")
}

/// PoCL checks a sub-buffer's range against the whole buffer.
fn within<T: Element>(
    command: Command,
    buffer: &Buffer<T>,
    offset: usize,
    len: usize,
) -> Result<()> {
    let refuse = |why: String| Err(failure(command, Error::INVALID_VALUE).explained(&why));
    buffer.why_outside(offset, len).map_or(Ok(()), refuse)
}

#[inline]
fn refuse_nothing(command: Command, queue: &CommandQueue, len: usize) -> Result<()> {
    if len == 0 && queue.driver().has(Fault::EmptyRange) {
        return Err(failure(command, Error::INVALID_VALUE).explained("the range is empty"));
    }
    Ok(())
}

pub(super) fn range_to_fill<T: Element>(
    command: Command,
    queue: &CommandQueue,
    buffer: &Buffer<T>,
    _pattern: &T,
    offset: usize,
    len: usize,
    _: &[Event],
) -> Result<()> {
    refuse_nothing(command, queue, len)?;
    within(command, buffer, offset, len)
}

/// Few drivers see that a buffer and its sub-buffer overlap.
#[allow(clippy::too_many_arguments)]
pub(super) fn ranges_apart<T: Element>(
    command: Command,
    queue: &CommandQueue,
    source: &Buffer<T>,
    target: &Buffer<T>,
    from: usize,
    to: usize,
    len: usize,
    _: &[Event],
) -> Result<()> {
    refuse_nothing(command, queue, len)?;
    within(command, source, from, len)?;
    within(command, target, to, len)?;
    let ((source, source_start), (target, target_start)) = (source.place(), target.place());
    let bytes = |elements: usize| elements.saturating_mul(size_of::<T>());
    let (from, to) =
        (source_start.saturating_add(bytes(from)), target_start.saturating_add(bytes(to)));
    if source == target && from.abs_diff(to) < bytes(len) { Err(overlap(command)) } else { Ok(()) }
}

/// Whether any rows of `width` bytes meet. Each side gives the starts of its rows in rising order.
#[inline]
pub(super) fn rows_meet(
    width: usize,
    ours: &mut dyn Iterator<Item = usize>,
    theirs: &mut dyn Iterator<Item = usize>,
) -> bool {
    let (mut our, mut their) = (ours.next(), theirs.next());
    while let Some((left, right)) = our.zip(their) {
        if left.abs_diff(right) < width {
            return true;
        }
        if left < right { our = ours.next() } else { their = theirs.next() }
    }
    false
}
