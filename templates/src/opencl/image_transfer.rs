//! Reading, writing, filling and copying regions of images.
//!
//! Drivers leave bounds unchecked, those of an array's layers above all, so each is checked here.

use super::sys::Command;
use super::{Buffer, ChannelType, CommandQueue, Element, Event, EventRequest, FillColor, Image};
use super::{NoEvent, Result, invalid, overlap, same_size};

impl Image {
    /// The bytes that `region` takes, after checking that at `origin` it is inside the image.
    #[inline]
    fn bytes_in(&self, command: Command, origin: [usize; 3], region: [usize; 3]) -> Result<usize> {
        let whole = self.region()?;
        if (0..3).any(|axis| origin[axis].saturating_add(region[axis]) > whole[axis]) {
            let explanation =
                format!("{region:?} at {origin:?} is not within an image of {whole:?}");
            return Err(invalid(command, explanation));
        }
        self.format()?.size_of(command, Some(region))
    }
}

impl<T: Element> Buffer<T> {
    /// Checks that the buffer has `bytes` from the element `offset` on.
    fn holds(&self, command: Command, offset: usize, bytes: usize) -> Result<()> {
        let room = self.size()?.saturating_sub(offset.saturating_mul(size_of::<T>()));
        if bytes <= room {
            return Ok(());
        }
        let explanation =
            format!("the pixels take {bytes} bytes, and the buffer has {room} from {offset} on");
        Err(invalid(command, explanation))
    }
}

impl CommandQueue {
    /// Fills `pixels`, tightly packed, from a `region` of `image`, and waits until that is done.
    #[doc(alias = "clEnqueueReadImage")]
    pub fn read_image<T: Element>(
        &self,
        image: &Image,
        origin: [usize; 3],
        region: [usize; 3],
        pixels: &mut [T],
        wait_for: &[Event],
    ) -> Result<()> {
        let command = Command::clEnqueueReadImage;
        same_size(command, size_of_val(pixels), image.bytes_in(command, origin, region)?)?;
        let pixels = pixels.as_mut_ptr();
        // SAFETY: `pixels` has the region's size, and the call blocks.
        unsafe {
            self.enqueue_read_image(image, true, &origin, &region, 0, 0, pixels, wait_for, NoEvent)
        }
    }

    /// Copies `pixels`, tightly packed, into a `region` of `image`, and waits until that is done.
    #[doc(alias = "clEnqueueWriteImage")]
    pub fn write_image<T: Element>(
        &self,
        image: &Image,
        origin: [usize; 3],
        region: [usize; 3],
        pixels: &[T],
        wait_for: &[Event],
    ) -> Result<()> {
        let command = Command::clEnqueueWriteImage;
        same_size(command, size_of_val(pixels), image.bytes_in(command, origin, region)?)?;
        let pixels = pixels.as_ptr();
        // SAFETY: `pixels` has the region's size, and the call blocks.
        unsafe {
            self.enqueue_write_image(image, true, &origin, &region, 0, 0, pixels, wait_for, NoEvent)
        }
    }

    /// Enqueues a fill of a `region` of `image`. The `color` is red, green, blue and alpha: four
    /// integers for a format of plain integers, and four floats for any other.
    #[doc(alias = "clEnqueueFillImage")]
    pub fn fill_image<R: EventRequest>(
        &self,
        image: &Image,
        color: impl Into<FillColor>,
        origin: [usize; 3],
        region: [usize; 3],
        wait_for: &[Event],
        event: R,
    ) -> Result<R::Output> {
        use ChannelType as Type;
        let (command, color, format) = (Command::clEnqueueFillImage, color.into(), image.format()?);
        image.bytes_in(command, origin, region)?;
        let takes_integers = matches!(
            format.image_channel_data_type,
            Type::SIGNED_INT8
                | Type::SIGNED_INT16
                | Type::SIGNED_INT32
                | Type::UNSIGNED_INT8
                | Type::UNSIGNED_INT16
                | Type::UNSIGNED_INT32
        );
        if color.is_float == takes_integers {
            let kind = if takes_integers { "integers" } else { "floats" };
            return Err(invalid(command, format!("an image of {format} is filled with {kind}")));
        }
        // SAFETY: the region is within the image.
        unsafe { self.enqueue_fill_image(image, color, &origin, &region, wait_for, event) }
    }

    /// Enqueues a copy of a `region` of `source` at `from`, to `target` at `to`.
    #[doc(alias = "clEnqueueCopyImage")]
    pub fn copy_image<R: EventRequest>(
        &self,
        source: &Image,
        from: [usize; 3],
        target: &Image,
        to: [usize; 3],
        region: [usize; 3],
        wait_for: &[Event],
        event: R,
    ) -> Result<R::Output> {
        source.bytes_in(Command::clEnqueueCopyImage, from, region)?;
        target.bytes_in(Command::clEnqueueCopyImage, to, region)?;
        if **source == **target && (0..3).all(|axis| from[axis].abs_diff(to[axis]) < region[axis]) {
            return Err(overlap(Command::clEnqueueCopyImage));
        }
        // SAFETY: the region is within both.
        unsafe { self.enqueue_copy_image(source, target, &from, &to, &region, wait_for, event) }
    }

    /// Enqueues a copy of a `region` of `source` at `from`, tightly packed, to `target` from its
    /// element `to` on.
    #[doc(alias = "clEnqueueCopyImageToBuffer")]
    pub fn copy_image_to_buffer<T: Element, R: EventRequest>(
        &self,
        source: &Image,
        from: [usize; 3],
        target: &Buffer<T>,
        to: usize,
        region: [usize; 3],
        wait_for: &[Event],
        event: R,
    ) -> Result<R::Output> {
        let command = Command::clEnqueueCopyImageToBuffer;
        target.holds(command, to, source.bytes_in(command, from, region)?)?;
        let (target, start) = target.for_shaped_copy()?;
        let to = start + to * size_of::<T>();
        // SAFETY: the region is within both.
        unsafe {
            self.enqueue_copy_image_to_buffer(source, &target, &from, &region, to, wait_for, event)
        }
    }

    /// Enqueues a copy of pixels, tightly packed in `source` from its element `from` on, to a
    /// `region` of `target` at `to`.
    #[doc(alias = "clEnqueueCopyBufferToImage")]
    pub fn copy_buffer_to_image<T: Element, R: EventRequest>(
        &self,
        source: &Buffer<T>,
        from: usize,
        target: &Image,
        to: [usize; 3],
        region: [usize; 3],
        wait_for: &[Event],
        event: R,
    ) -> Result<R::Output> {
        let command = Command::clEnqueueCopyBufferToImage;
        source.holds(command, from, target.bytes_in(command, to, region)?)?;
        let (source, start) = source.for_shaped_copy()?;
        let from = start + from * size_of::<T>();
        // SAFETY: the region is within both.
        unsafe {
            self.enqueue_copy_buffer_to_image(&source, target, from, &to, &region, wait_for, event)
        }
    }
}
