//! Reading, writing and copying rectangles and boxes of a buffer.

use super::sys::Command;
use super::{Buffer, CommandQueue, Element, Event, EventRequest, NoEvent, Result, invalid};
use super::{Fault, MemFlags, WithEvent, overlap, rows_meet};
use std::ptr;

/// Where a box lies in memory that is laid out in rows and slices. All counts are in elements.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Rect {
    /// The box's first column, row and slice.
    pub origin: [usize; 3],
    /// The length of a row of the memory; zero for the box's own.
    pub row_pitch: usize,
    /// The length of a slice of the memory; zero for the box's height in rows.
    pub slice_pitch: usize,
}

impl Rect {
    /// The same in bytes, after checking that a box of `region` lies within `len` elements.
    fn in_bytes<T>(self, command: Command, region: [usize; 3], len: usize) -> Result<Self> {
        let checked = || {
            let row_pitch = if self.row_pitch == 0 { region[0] } else { self.row_pitch };
            let slice_pitch = if self.slice_pitch == 0 {
                row_pitch.checked_mul(region[1])?
            } else {
                self.slice_pitch
            };
            // Rows or slices that run into each other are no box, and not every driver says so.
            if row_pitch < region[0] || slice_pitch < row_pitch.checked_mul(region[1])? {
                return None;
            }
            let mut last = 0usize;
            for ((origin, extent), pitch) in
                self.origin.into_iter().zip(region).zip([1, row_pitch, slice_pitch])
            {
                last = last
                    .checked_add(origin.checked_add(extent.checked_sub(1)?)?.checked_mul(pitch)?)?;
            }
            let [column, row, slice] = self.origin;
            let bytes = |elements: usize| elements.checked_mul(size_of::<T>());
            (last < len).then_some(Self {
                origin: [bytes(column)?, row, slice],
                row_pitch: bytes(row_pitch)?,
                slice_pitch: bytes(slice_pitch)?,
            })
        };
        checked().ok_or_else(|| {
            invalid(
                command,
                format!("a box of {region:?} at {self:?} is not within {len} elements"),
            )
        })
    }

    /// The same box, in memory that starts `bytes` earlier.
    #[inline]
    fn shifted(mut self, bytes: usize) -> Self {
        self.origin[0] += bytes;
        self
    }

    /// Where each row of a box that has been checked begins, in memory that begins at `start`.
    #[inline]
    fn rows(self, start: usize, [_, height, depth]: [usize; 3]) -> impl Iterator<Item = usize> {
        let [column, row, slice] = self.origin;
        let start = start + column + row * self.row_pitch + slice * self.slice_pitch;
        (0..height * depth).map(move |index| {
            start + index % height * self.row_pitch + index / height * self.slice_pitch
        })
    }
}

fn region_in_bytes<T>([width, height, depth]: [usize; 3]) -> [usize; 3] {
    [width * size_of::<T>(), height, depth]
}

impl CommandQueue {
    /// Copies a box of `region` elements, rows and slices out of `buffer`, and waits until that is done.
    #[doc(alias = "clEnqueueReadBufferRect")]
    pub fn read_buffer_rect<T: Element>(
        &self,
        buffer: &Buffer<T>,
        from: Rect,
        data: &mut [T],
        to: Rect,
        region: [usize; 3],
        wait_for: &[Event],
    ) -> Result<()> {
        let command = Command::clEnqueueReadBufferRect;
        let (from, to) = (
            from.in_bytes::<T>(command, region, buffer.len()?)?,
            to.in_bytes::<T>(command, region, data.len())?,
        );
        let (region, data) = (region_in_bytes::<T>(region), data.as_mut_ptr());
        // SAFETY: the box is within both, and the call blocks.
        unsafe {
            self.enqueue_read_buffer_rect(
                buffer,
                true,
                &from.origin,
                &to.origin,
                &region,
                from.row_pitch,
                from.slice_pitch,
                to.row_pitch,
                to.slice_pitch,
                data,
                wait_for,
                NoEvent,
            )
        }
    }

    /// Copies a box of `region` elements, rows and slices into `buffer`, and waits until that is done.
    #[doc(alias = "clEnqueueWriteBufferRect")]
    pub fn write_buffer_rect<T: Element>(
        &self,
        buffer: &Buffer<T>,
        to: Rect,
        data: &[T],
        from: Rect,
        region: [usize; 3],
        wait_for: &[Event],
    ) -> Result<()> {
        let command = Command::clEnqueueWriteBufferRect;
        let (to, from) = (
            to.in_bytes::<T>(command, region, buffer.len()?)?,
            from.in_bytes::<T>(command, region, data.len())?,
        );
        let (region, data) = (region_in_bytes::<T>(region), data.as_ptr());
        // SAFETY: the box is within both, and the call blocks.
        unsafe {
            self.enqueue_write_buffer_rect(
                buffer,
                true,
                &to.origin,
                &from.origin,
                &region,
                to.row_pitch,
                to.slice_pitch,
                from.row_pitch,
                from.slice_pitch,
                data,
                wait_for,
                NoEvent,
            )
        }
    }

    /// Enqueues a copy of a box of `region` elements, rows and slices.
    #[doc(alias = "clEnqueueCopyBufferRect")]
    pub fn copy_buffer_rect<T: Element, R: EventRequest>(
        &self,
        source: &Buffer<T>,
        from: Rect,
        target: &Buffer<T>,
        to: Rect,
        region: [usize; 3],
        wait_for: &[Event],
        event: R,
    ) -> Result<R::Output> {
        let command = Command::clEnqueueCopyBufferRect;
        let (from, to) = (
            from.in_bytes::<T>(command, region, source.len()?)?,
            to.in_bytes::<T>(command, region, target.len()?)?,
        );
        let region = region_in_bytes::<T>(region);
        let ((whole, source_start), (other, target_start)) = (source.place(), target.place());
        let (mut ours, mut theirs) =
            (from.rows(source_start, region), to.rows(target_start, region));
        if whole == other && rows_meet(region[0], &mut ours, &mut theirs) {
            return Err(overlap(command));
        }
        let ((source, source_start), (target, target_start)) =
            (source.for_shaped_copy()?, target.for_shaped_copy()?);
        let (from, to) = (from.shifted(source_start), to.shifted(target_start));
        let is_plain = !self.driver().has(Fault::ImaginesOverlaps)
            && (from.row_pitch, from.slice_pitch) == (to.row_pitch, to.slice_pitch);
        if *source != *target || is_plain {
            return self.copy_bytes_rect(&source, from, &target, to, region, wait_for, event);
        }
        // Within one buffer, drivers demand equal pitches.
        let size = region.iter().product();
        let packed = Rect::default().in_bytes::<u8>(command, region, size)?;
        // SAFETY: there is no pointer, and the host never reads it.
        let between = unsafe {
            source.context()?.create_buffer(MemFlags::READ_WRITE, size, ptr::null_mut())
        }?;
        let out =
            self.copy_bytes_rect(&source, from, &between, packed, region, wait_for, WithEvent)?;
        self.copy_bytes_rect(&between, packed, &target, to, region, &[out], event)
    }

    /// The box is within both.
    fn copy_bytes_rect<R: EventRequest>(
        &self,
        source: &Buffer<u8>,
        from: Rect,
        target: &Buffer<u8>,
        to: Rect,
        region: [usize; 3],
        wait_for: &[Event],
        event: R,
    ) -> Result<R::Output> {
        // SAFETY: the one caller has checked the box.
        unsafe {
            self.enqueue_copy_buffer_rect(
                source,
                target,
                &from.origin,
                &to.origin,
                &region,
                from.row_pitch,
                from.slice_pitch,
                to.row_pitch,
                to.slice_pitch,
                wait_for,
                event,
            )
        }
    }
}
