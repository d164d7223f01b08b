//! Parts of buffers.

use super::sys::{self, Command};
use super::{Buffer, BufferCreateType, Element, MemFlags, Result, enter, invalid, plain_flags};
use std::ops::Range;

impl<T: Element> Buffer<T> {
    /// The elements in `range`, as a buffer that shares this one's memory and keeps it alive.
    /// Empty `flags` are inherited.
    ///
    /// # Errors
    /// Among others, if the start is not at a multiple of a device's `mem_base_addr_align` bits.
    #[doc(alias = "clCreateSubBuffer")]
    pub fn sub_buffer(&self, flags: MemFlags, range: Range<usize>) -> Result<Self> {
        let call = enter(Command::clCreateSubBuffer, &[self])?;
        plain_flags(call.command, flags)?;
        let len = self.len()?;
        if range.start > range.end || range.end > len {
            return Err(invalid(
                call.command,
                format!("{range:?} is not a range of {len} elements"),
            ));
        }
        let region = sys::cl_buffer_region {
            origin: call.bytes::<T>(range.start)?,
            size: call.bytes::<T>(range.len())?,
        };
        // SAFETY: a region is what this type of creation takes.
        unsafe {
            self.create_sub_buffer(flags, BufferCreateType::REGION, (&raw const region).cast())
        }
    }
}
